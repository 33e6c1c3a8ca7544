//! Finding headers in the checkout, and checking them through their includers.

use super::{KERNEL, found, guarded};
use crate::support::Sandbox;

const NONE: [&str; 0] = [];

#[test]
fn the_nearest_header_of_a_name_is_taken_unless_a_flag_says_otherwise() {
    let sandbox = Sandbox::with(&[
        ("a/src/k.hip", &format!("#include \"mode.h\"\n{}", guarded("if MODE == 1"))),
        ("a/include/mode.h", "#define MODE 1\n"),
        ("b/include/mode.h", "#define MODE 2\n"),
    ]);
    assert_eq!(found(&sandbox, "a/src/k.hip"), ["a/src/k.hip:3 missing-feature"]);
    assert_eq!(found(&sandbox, "a/src/k.hip -I b/include"), NONE);
    sandbox.run("check --arch gfx906").expect(0, "inferred header folders: a/include");
    sandbox.write(
        "a/CMakeLists.txt",
        "project(p)\ninclude_directories(${CMAKE_CURRENT_SOURCE_DIR}/../b/include)",
    );
    assert_eq!(found(&sandbox, "a/src/k.hip"), NONE);
}

#[test]
fn an_open_choice_is_a_doubt_only_where_it_matters() {
    let sandbox = Sandbox::with(&[
        ("src/k.hip", &format!("#include \"mode.h\"\n{}", guarded("if MODE == 1"))),
        ("src/l.hip", "#include \"dot.h\"\n"),
        ("one/mode.h", "#define MODE 1\n"),
        ("two/mode.h", "#define MODE 2\n"),
        ("one/dot.h", KERNEL),
        ("two/dot.h", ""),
    ]);
    assert_eq!(found(&sandbox, "src"), ["src/k.hip:2 undecided", "src/l.hip:1 undecided"]);
    assert_eq!(sandbox.findings("src/k.hip --arch gfx906").len(), 1);
    sandbox.run("check src/k.hip --arch gfx900").expect(3, "it may be one/mode.h or two/mode.h");
    sandbox.write("two/dot.h", KERNEL);
    assert_eq!(found(&sandbox, "src/l.hip"), ["one/dot.h:1 missing-feature"]);
}

#[test]
fn a_system_header_is_not_a_projects_namesake() {
    let sandbox = Sandbox::with(&[
        ("src/k.hip", "#include <mpi.h>\n#include <string.h>\n#include \"hip/hip_runtime.h\"\n"),
        ("compat/mpi.h", "#error wrong\n"),
        ("include/string.h", "#error wrong\n"),
        ("include/hip/hip_runtime.h", "#error wrong\n"),
    ]);
    assert_eq!(found(&sandbox, "src"), NONE);
}

#[test]
fn hips_folder_may_be_left_out_of_a_name() {
    let sandbox = Sandbox::with(&[("k.hip", "#include <hip_fp16.h>\n#include <hip_helpers.h>\n")]);
    assert_eq!(sandbox.findings("--arch gfx900 -- --sysroot=."), ["k.hip:2 warning missing-include gfx900"]);
}

#[test]
fn a_header_that_git_ignores_by_accident_is_found() {
    let sandbox = Sandbox::with(&[
        (".gitignore", "lib/\n*.cuh\n"),
        ("src/k.hip", "#include \"lib/core.hpp\"\n"),
        ("include/lib/core.hpp", KERNEL),
        ("src/l.hip", "#include \"dot.cuh\"\n"),
        ("ops/dot/dot.cuh", KERNEL),
    ]);
    assert_eq!(
        found(&sandbox, ""),
        ["include/lib/core.hpp:1 missing-feature", "ops/dot/dot.cuh:1 missing-feature"]
    );
}

#[test]
fn a_template_stands_for_its_header() {
    let sandbox = Sandbox::with(&[
        ("cmake/config.h.in", "#define VERSION \"@V@\"\n#cmakedefine USE_DOT\n"),
        ("k.hip", &format!("#include \"config.h\"\n{}", guarded("ifdef USE_DOT"))),
    ]);
    assert_eq!(found(&sandbox, ""), ["k.hip:2 undecided"]);
    sandbox.run("check --arch gfx906").expect(0, "generated headers from: cmake/config.h.in");
    let cmake = |default| {
        format!("project(p)\noption(USE_DOT \"\" {default})\nconfigure_file(cmake/config.h.in config.h)")
    };
    sandbox.write("CMakeLists.txt", cmake("ON"));
    assert_eq!(found(&sandbox, ""), ["k.hip:3 missing-feature"]);
    sandbox.write("CMakeLists.txt", cmake("OFF"));
    sandbox.run("check --arch gfx900").expect(0, "taken as undefined: USE_DOT");
}

#[test]
fn a_template_leaves_the_switch_for_cuda_open_where_the_sources_are_translated() {
    let sandbox = Sandbox::with(&[
        ("config.h.in", "#cmakedefine01 LIB_USE_CUDA\n"),
        ("k.cu", "#include \"config.h\"\n#if !LIB_USE_CUDA\n#error only with CUDA\n#endif\n"),
        ("CMakeLists.txt", "project(p)"),
    ]);
    assert_eq!(found(&sandbox, ""), ["k.cu:3 compile-error"]);
    sandbox.write("CMakeLists.txt", "project(p)\ninclude(Hipify.cmake)");
    assert_eq!(found(&sandbox, ""), NONE);
}

#[test]
fn a_named_header_is_checked_through_its_includers() {
    let header = format!("#ifndef TILE\n#error define TILE\n#endif\ntemplate <int N> {KERNEL}");
    let sandbox = Sandbox::with(&[
        ("include/tile.cuh", &header),
        ("include/all.h", "#include \"tile.cuh\"\n"),
        ("src/k.hip", "#define TILE 4\n#include \"all.h\"\nvoid run() { dot<TILE><<<1, 1>>>(0); }\n"),
        ("src/other.hip", KERNEL),
    ]);
    for arguments in ["include/tile.cuh", "--force-exclude include/tile.cuh", "include"] {
        assert_eq!(found(&sandbox, arguments), ["include/tile.cuh:4 missing-feature"], "{arguments}");
    }
}

#[test]
fn a_lone_header_gets_no_error_that_an_includer_could_prevent() {
    let sandbox = Sandbox::with(&[
        ("a.cuh", "#ifndef TILE\n#error define TILE\n#endif\n"),
        ("b.cuh", &guarded("ifndef NO_DOT")),
        ("outer.cuh", "#define READY\n#include \"inner.cuh\"\n"),
        ("inner.cuh", &guarded("ifdef READY")),
    ]);
    assert_eq!(found(&sandbox, ""), ["b.cuh:2 undecided", "inner.cuh:2 missing-feature"]);
}

#[test]
fn a_lone_header_may_rely_on_the_macros_of_its_includer() {
    let sandbox = Sandbox::with(&[
        ("private.h", "#ifndef VIA_PUBLIC\nstatic_assert(false, \"private\");\n#endif\n"),
        ("public.h", "#define VIA_PUBLIC\n#include \"private.h\"\n"),
        ("a.cuh", "#include \"private.h\"\n#include \"public.h\"\n"),
        ("b.cuh", "#define JOIN(a) a##_test\n#define TEST(a) JOIN(a)\nint TEST(CATEGORY(x));\n"),
    ]);
    assert_eq!(found(&sandbox, "a.cuh"), ["private.h:2 undecided"]);
    assert_eq!(found(&sandbox, "b.cuh"), ["b.cuh:3 undecided"]);
}
