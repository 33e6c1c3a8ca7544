//! `gfxlint verify` and `gfxlint cc1`.

use crate::support::{DOT, Sandbox, with_bom_and_crlf};

const FLAGS: &str = "-triple amdgcn-amd-amdhsa -target-cpu gfx900 -emit-llvm -o /dev/null";

/// A test whose line 2 fails to compile.
fn test_with(flags: &str, directives: &str) -> Sandbox {
    let source = format!("// RUN: %clang_cc1 {FLAGS} {flags} %s\n{DOT}{directives}\n");
    Sandbox::with(&[("my tests/t.c", &with_bom_and_crlf(&source))])
}

#[test]
fn a_spoiled_expectation_fails() {
    test_with("-verify", "// expected-error@-1 {{dot1-insts}}")
        .run("verify .")
        .expect(0, "1 passed, 0 failed, 0 skipped\n");
    for (directive, complaint) in [
        ("// expected-error@-1 {{dot2-insts}}", "expected but not seen"),
        ("// expected-error {{dot1-insts}}", "seen but not expected"),
        ("// expected-warning@2 {{dot1-insts}}", "'warning' diagnostics expected but not seen"),
        ("// expected-error@2 2 {{dot1-insts}}", "seen 1 of 2 times"),
        ("// expected-no-diagnostics", "seen but not expected"),
        ("#if 0\n// expected-error@2 {{dot1-insts}}\n#endif", "no expected directives found"),
    ] {
        test_with("-verify", directive)
            .run("verify .")
            .expect(1, complaint)
            .expect(1, "0 passed, 1 failed, 0 skipped\n");
    }
}

#[test]
fn unexpected_diagnostics_can_be_waived() {
    let run =
        |flag| test_with(&format!("-verify {flag}"), "// expected-no-diagnostics").run("verify .").status;
    assert_eq!(
        ["", "=error", "=note"].map(|kinds| run(format!("-verify-ignore-unexpected{kinds}"))),
        [0, 0, 1]
    );
}

#[test]
fn directives_reach_into_headers() {
    let source = format!(
        "// RUN: %clang_cc1 {FLAGS} -I %S/inc -verify %s\n#include <dot.h>\n// expected-error@dot.h:1 {{{{dot1}}}}"
    );
    Sandbox::with(&[("t.c", &source), ("inc/dot.h", DOT)])
        .run("verify .")
        .expect(0, "1 passed, 0 failed, 0 skipped");
}

#[test]
fn what_cannot_be_judged_is_skipped() {
    let lines = [
        "%clang_cc1 -triple amdgcn -verify %s | FileCheck %s",
        "%clang_cc1 -triple amdgcn -emit-llvm -o %t %s",
        "%clang_cc1 -triple x86_64 -verify %s",
        "%clang_cc1 -triple amdgcn -x clcpp -verify %s",
        "opt %t",
    ];
    let source = lines.map(|line| format!("// RUN: {line}\n")).concat() + "// expected-no-diagnostics";
    Sandbox::with(&[("t.c", &source)]).run("verify t.c").expect(0, "0 passed, 0 failed, 5 skipped");
}

#[test]
fn no_test_is_no_success() {
    let sandbox = Sandbox::with(&[("t.c", DOT)]);
    sandbox.run("verify t.c").expect(2, "has no RUN line");
    sandbox.run("verify .").expect(2, "found no test");
}

#[test]
fn cc1_verifies_and_takes_a_version_anywhere() {
    let sandbox = test_with("", "#if __clang_major__ == 17\n// expected-error@2 {{dot1-insts}}\n#endif");
    let status =
        |before, after| sandbox.run(&format!("cc1 {before} {FLAGS} -verify 'my tests/t.c' {after}")).status;
    assert_eq!([status("--clang 17", ""), status("", "--clang=17"), status("", "")], [0, 0, 1]);
}

#[test]
fn cc1_follows_clangs_phases_and_targets() {
    let run = |flags| Sandbox::with(&[]).run_with_input(&format!("cc1 {flags} -x c -"), DOT);
    run("-triple amdgcn -emit-llvm").expect(1, "<stdin>:1:25: error: ").expect(1, "1 error generated.");
    run("-triple amdgcn -fsyntax-only").expect(0, "");
    run("-triple amdgcn -S -target-feature +dot1-insts").expect(0, "");
    run("--clang 23 -triple amdgpu9.06-amd-amdhsa -S").expect(0, "");
    run("-triple amdgcn -target-cpu gfx90a:xnack+").expect(1, "unknown target CPU 'gfx90a:xnack+'");
    run("-triple x86_64").expect(2, "not an AMD GPU's");
}

#[test]
fn cc1_refuses_the_flags_that_clang_refuses() {
    let run = |flags| Sandbox::with(&[]).run_with_input(&format!("cc1 {flags} -x hip -"), "");
    run("-triple amdgcn -S -emit-llvm").expect(1, "'-S' action ignored; '-emit-llvm' action specified");
    run("-triple amdgcn -S -emit-llvm --clang 18").expect(0, "");
    run("-triple amdgcn -S -main-file-name a -emit-llvm").expect(0, "");
    run("-triple amdgcn -fsyntax-only -ast-dump").expect(0, "");
    run("-triple amdgcn -verify=a,b.c").expect(1, "invalid value 'b.c' in '-verify='");
    run("-triple amdgcn -verify-ignore-unexpected=notes").expect(1, "invalid value 'notes'");
    run("-triple x86_64 -aux-triple amdgpu").expect(1, "unknown target triple 'amdgpu'");
    run("-triple x86_64 -aux-triple amdgpu --clang 23").expect(0, "");
}

#[test]
fn spirv_has_the_features_and_the_rules_of_its_version() {
    let run = |version: u8, source| {
        let command = format!("cc1 --clang {version} -triple spirv64-amd-amdhsa -emit-llvm -x c -");
        Sandbox::with(&[]).run_with_input(&command, source)
    };
    run(22, "void f(int n) { __builtin_amdgcn_s_sleep(n); }").expect(1, "must be a constant integer");
    assert_eq!(run(22, DOT).status, 0);
    assert_eq!(run(23, DOT).status, 1);
}
