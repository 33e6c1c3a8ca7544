//! Suppression comments.

use crate::support::{DOT, Sandbox, with_bom_and_crlf};

/// The findings when `body`, in which `CALL` fails on gfx900 and gfx1100, starts on line 2.
fn findings(body: &str) -> Vec<String> {
    let source =
        format!("void f(int a) {{\n{body}\n}}\n").replace("CALL", "__builtin_amdgcn_sdot4(a, a, 0, 0)");
    let sandbox = Sandbox::with(&[("k.cl", &with_bom_and_crlf(&source))]);
    let findings = sandbox.findings("k.cl --arch gfx900,gfx1100");
    findings.iter().map(|finding| finding.replace(" error missing-feature", "")).collect()
}

#[test]
fn a_comment_covers_its_own_line_or_the_next() {
    assert_eq!(findings("a = CALL; // gfxlint: allow missing-feature\na = CALL;"), ["k.cl:3 gfx900,gfx1100"]);
    let above =
        "/* gfxlint: allow undecided, missing-feature -- on purpose */\n\n// More.\na = CALL;\na = CALL;";
    assert_eq!(findings(above), ["k.cl:6 gfx900,gfx1100"]);
    assert_eq!(findings("// gfxlint: allow missing-feature\na = 1 +\nCALL;"), [""; 0]);
}

#[test]
fn it_can_cover_a_file_or_a_macro() {
    assert_eq!(findings("a = CALL;\na = CALL;\n// gfxlint: allow-file missing-feature"), [""; 0]);
    assert_eq!(findings("#define M CALL // gfxlint: allow missing-feature\na = M;"), [""; 0]);
}

#[test]
fn it_hides_only_its_rules_and_gpus() {
    assert_eq!(findings("a = CALL; // gfxlint: allow missing-feature on rdna3, gfx803"), ["k.cl:2 gfx900"]);
    assert_eq!(findings("a = CALL; // gfxlint: allow stale-guard"), ["k.cl:2 gfx900,gfx1100"]);
    assert_eq!(
        findings("a = CALL + sizeof \"// gfxlint: allow missing-feature\";"),
        ["k.cl:2 gfx900,gfx1100"]
    );
}

#[test]
fn a_faulty_one_hides_nothing_and_says_why() {
    for (order, reason) in [
        ("allow missing-featur", "did you mean 'missing-feature'?"),
        ("allow missing-feature on gfx9000", "unknown GPU 'gfx9000'"),
        ("allow missing-feature on", "names no GPU"),
        ("allow", "names no rule"),
        ("disable missing-feature", "expected 'allow'"),
    ] {
        let source = format!("// gfxlint: {order}\n{DOT}");
        Sandbox::with(&[("k.cl", &source)]).run("check --arch gfx900").expect(1, reason);
    }
}

#[test]
fn assembly_has_its_own_comments() {
    let source = "DOT ; gfxlint: allow unsupported-instruction\n\
                  ; gfxlint: allow unsupported-instruction -- isn't run\n; More; and more.\nDOT\n\
                  DOT ; why // gfxlint: allow unsupported-instruction\nDOT\n";
    let sandbox = Sandbox::with(&[("k.s", &source.replace("DOT", "v_dot4_i32_i8 v0, v1, v2, v3"))]);
    assert_eq!(sandbox.findings("k.s --arch gfx900"), ["k.s:6 error unsupported-instruction gfx900"]);
}
