//! Finding headers, sharing them between runs, and noticing their changes.

use std::sync::Arc;

use super::{Project, position_of};
use crate::options::{Language, MacroFlag};
use crate::preprocess::{Unit, Workspace};

#[test]
fn includes_search_beside_the_file_and_then_along_the_path() {
    let mut project = Project::c();
    project.options.include_dirs = vec![project.path("first"), project.path("system")];
    project.options.system_dirs = vec![project.path("second"), project.path("system")];
    project.write("h.h", "beside").write("first/h.h", "first\n#include_next <h.h>");
    project.write("second/h.h", "second\n#if __has_include_next(<h.h>)\n#include_next <h.h>\n#endif");
    project.write("system/h.h", "last").write("first/folder/x", "").write("second/folder", "file");
    project.check(
        "#include \"h.h\"\n#define H <h.h>\n#include H\n#include <folder>",
        "beside first second last file",
    );

    let unit = project.main("#include <h.h>");
    assert_eq!(["first", "last"].map(|it| unit.in_system_header(position_of(&unit, it))), [false, true]);
    let includes = unit.origin(position_of(&unit, "last")).includes;
    assert_eq!(
        includes.iter().map(|it| it.line_and_column()).collect::<Vec<_>>(),
        [(1, 10), (2, 15), (3, 15)]
    );
}

#[cfg(unix)]
#[test]
fn pragma_once_sees_through_links() {
    let project = Project::c();
    project.write("real/h.h", "#pragma once\nh");
    std::os::unix::fs::symlink(project.path("real"), project.path("link")).unwrap();
    project.check("#include \"real/h.h\"\n#include \"link/h.h\"", "h");
}

#[test]
fn a_guard_with_text_outside_it_is_no_guard() {
    let project = Project::c();
    project
        .write("h.h", "#ifndef H\n#define H\nin\n#endif\nout")
        .write("e.h", "#ifndef E\n#define E\n#else\nagain\n#endif");
    project
        .check("#include \"h.h\"\n#include \"h.h\"\n#include \"e.h\"\n#include \"e.h\"", "in out out again");
}

/// Whether the first token that is spelled so comes from the same scan in both units.
fn shares_scan(units: [&Unit; 2], spelling: &str) -> bool {
    let [ours, theirs] = units.map(|unit| &unit.spans[unit.span_at(position_of(unit, spelling))].stretch);
    Arc::ptr_eq(ours, theirs)
}

#[test]
fn a_header_is_scanned_again_only_for_macros_that_it_read() {
    let mut project = Project::c();
    project.write("h.h", "h USED\n#define MADE made");
    let first = project.main("#define USED 1\n#include \"h.h\"");
    project.options.macros.push(MacroFlag::Define("UNUSED".into()));
    let moved = project.main("\n\n#define USED 1\n#include \"h.h\"\nMADE");
    assert!(shares_scan([&first, &moved], "h"));
    assert_eq!(moved.origin(position_of(&moved, "1")).macros[0].1.line_and_column(), (3, 14));
    project.check("#define USED 2\n#include \"h.h\"\nMADE", "h 2 made");
}

#[test]
fn a_buffer_replaces_one_header_and_leaves_the_others() {
    let project = Project::c();
    project.write("outer.h", "outer\n#include \"inner.h\"\nVALUE").write("inner.h", "#define VALUE saved");
    let main = "#include \"outer.h\"";
    let before = project.main(main);
    project.workspace.set_buffer(&project.path("inner.h"), "#define VALUE unsaved".into());
    project.check(main, "outer unsaved");
    assert!(shares_scan([&before, &project.main(main)], "outer"));
    project.workspace.clear_buffer(&project.path("inner.h"));
    project.check(main, "outer saved");
}

#[test]
fn only_shared_headers_stay_in_memory() {
    let project = Project::c();
    project.write("own.h", "").write("shared.h", "");
    let files = project.main("#include \"own.h\"\n#include \"shared.h\"").files;
    let weak: Vec<_> = files.into_iter().map(|file| Arc::downgrade(&file)).collect();
    for _ in 0..200 {
        project.main("#include \"shared.h\"");
    }
    assert_eq!(weak.iter().map(|file| file.upgrade().is_some()).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn a_refresh_notices_changed_and_new_headers() {
    let mut project = Project::c();
    project.options.include_dirs.push(project.path("made-later"));
    project.write("h.h", "old").write("asks.h", "#if __has_include(<new.h>)\nfound\n#endif");
    let main = "#include \"h.h\"\n#include \"asks.h\"";
    project.check(main, "old");
    assert!(!project.workspace.refresh());
    project.write("h.h", "longer").write("made-later/new.h", "");
    assert!(project.workspace.refresh());
    project.check(main, "longer found");
}

#[test]
fn a_refresh_notices_a_header_in_a_new_folder() {
    let project = Project::c();
    let main = "#if __has_include(\"later/h.h\")\nfound\n#endif";
    project.check(main, "");
    project.write("later/h.h", "");
    assert!(project.workspace.refresh());
    project.check(main, "found");
}

#[test]
fn a_workspace_in_memory_reads_no_file() {
    let project = Project { workspace: Workspace::in_memory(), ..Project::c() };
    project.workspace.set_buffer(&project.path("main"), "#include \"h.h\"".into());
    project.write("h.h", "on disk");
    project.check_findings("", &["1:10 MissingInclude [0] 'h.h' file not found"]);
}

#[test]
fn hip_and_plain_cpp_do_not_share_predefined_macros() {
    let mut project = Project::new(Language::Hip);
    project.check("__HIP__", "1");
    project.options.plain_cpp = true;
    project.check("__HIP__", "__HIP__");
}
