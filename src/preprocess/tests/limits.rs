//! Input that is huge, deep or no text at all.

use super::Project;
use crate::preprocess::{Error, Limit};

#[track_caller]
fn check_limit(project: &Project, text: String, expected: Limit) {
    let error = project.try_main(text).err().expect("a refusal");
    assert!(matches!(error, Error::Limit { limit, .. } if limit == expected), "{error}");
    assert!(error.is_limit() && error.to_string().contains("limit"));
}

/// Each macro uses the one before it as `body` says.
fn chain(head: &str, body: &str, length: usize) -> String {
    (1..=length)
        .map(|n| format!("#define M{n}{head} {}\n", body.replace('@', &format!("M{}", n - 1))))
        .collect()
}

#[test]
fn a_file_that_includes_itself_twice_is_refused() {
    check_limit(&Project::c(), "#include \"main\"\n#include \"main\"".into(), Limit::IncludeDepth);
}

#[test]
fn headers_that_double_are_refused() {
    let project = Project::c();
    for level in 0..40 {
        project.write(&format!("{level}.h"), format!("#include \"{}.h\"\n", level + 1).repeat(2));
    }
    project.write("40.h", "");
    check_limit(&project, "#include \"0.h\"".into(), Limit::IncludeCount);
}

#[test]
fn macros_that_double_are_refused() {
    check_limit(
        &Project::c(),
        format!("#define M0 {}\n{}M60", "x ".repeat(500), chain("", "@ @", 60)),
        Limit::Expansion,
    );
    let pastes = format!("#define M0(x) x\n{}M60(a)", chain("(x)", "@(x ## x)", 60));
    check_limit(&Project::c(), pastes, Limit::Expansion);
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |open: &str, count: usize| format!("{}1{}", open.repeat(count), ")".repeat(count));
    check_limit(&Project::c(), format!("#if {}\n#endif", nested("(", 200_000)), Limit::Nesting);
    check_limit(&Project::c(), format!("#define F(x) x\n{}", nested("F(", 1_100)), Limit::Nesting);
    check_limit(&Project::c(), "#if 1\n".repeat(2_000), Limit::Nesting);
}

#[test]
fn long_input_that_is_flat_is_simply_read() {
    Project::c().check(&format!("#if 0{} == 100000\nyes\n#endif", "+1".repeat(100_000)), "yes");
    let lines = Project::c().main(format!("#define M0\n{}M20000", chain("", "@ __LINE__", 20_000)));
    assert_eq!(lines.tokens[19_999].sym.text(), "20002");
    Project::c().check(&format!("#define M0 end\n{}M20000", chain("", "@", 20_000)), "end");
}

#[test]
fn what_is_not_text_is_refused_by_its_cause() {
    let refusal = |text: &[u8]| Project::c().try_main(text).err().expect("a refusal").to_string();
    assert!(refusal(b"\xff\xfei\0n\0t\0").contains("UTF-16"));
    assert!(refusal(b"i\0n\0t\0").contains("UTF-16"));
    assert!(refusal(b"\x7fELF\x02\x01\0\0").contains("binary"));
    #[cfg(unix)]
    assert!(
        refusal(b"#include \"/dev/null\"")
            .ends_with("main:1: it is a folder, a device or a pipe, not a regular file")
    );
}

#[test]
fn a_huge_file_is_refused_unread() {
    let project = Project::c();
    std::fs::File::create(project.path("huge.h")).unwrap().set_len(crate::source::MAX_FILE_SIZE + 1).unwrap();
    assert!(project.try_main("#include \"huge.h\"").is_err_and(|error| error.is_limit()));
}

#[test]
fn line_directives_do_not_pile_up_over_includes() {
    let project = Project::c();
    let unit = project.write("h.h", "").main("#line 7\n#include \"h.h\"\n".repeat(100) + "__LINE__");
    assert_eq!(unit.tokens[0].sym.text(), "8");
    assert!(unit.spans.iter().all(|span| span.stretch.end.line_markers.len() <= 1));
}
