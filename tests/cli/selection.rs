//! Choosing GPUs, versions and flags on the command line.

use crate::support::{DOT, Sandbox, fixtures, joined, run_in};

fn checked(arguments: &str) -> String {
    let json = Sandbox::with(&[("k.cl", "")]).run(&format!("check k.cl --format json {arguments}")).json();
    format!("{}: {}", joined(&json["summary"]["clang"]), joined(&json["summary"]["archs"]))
}

#[test]
fn defaults_are_the_gpus_that_the_version_knows() {
    assert_eq!(checked(""), "22: gfx906,gfx908,gfx90a,gfx942,gfx950,gfx1030,gfx1100,gfx1151,gfx1201");
    assert_eq!(checked("--clang 16"), "16: gfx906,gfx908,gfx90a,gfx1030,gfx1100");
}

#[test]
fn families_products_and_target_ids() {
    assert_eq!(
        checked("--arch rdna3,MI300X --arch gfx90a:xnack+"),
        "22: gfx90a:xnack+,gfx942,gfx1100,gfx1101,gfx1102,gfx1103"
    );
    assert_eq!(checked("--arch cdna3 --rocm 6.4.1"), "19: gfx940,gfx941,gfx942");
    assert_eq!(checked("--arch 'gfx906;gfx900;gfx906'"), "22: gfx900,gfx906");
    assert_eq!(checked("--arch 'gfx906 gfx900, RX 7600' --clang '21;22'"), "21,22: gfx900,gfx906,gfx1102");
    assert_eq!(checked("--arch none --clang all"), "16,17,18,19,20,21,22,23: none");
    assert_eq!(checked("--arch all").split(',').count(), 53);
}

#[test]
fn driver_flags_name_gpus_unless_arch_does() {
    assert_eq!(checked("-- --offload-arch=gfx900 -mcpu=gfx803"), "22: gfx803,gfx900");
    assert_eq!(checked("--arch gfx906 -- --offload-arch=gfx900"), "22: gfx906");
}

#[test]
fn a_gpu_is_skipped_only_where_another_version_has_it() {
    let sandbox = Sandbox::with(&[("k.cl", "")]);
    sandbox.run("check k.cl --arch gfx950,gfx906 --clang 18,22").expect(0, "Clang 18 has no gfx950");
    sandbox.run("check k.cl --arch gfx950,gfx906 --clang 18").expect(2, "try one of --clang 20,21,22,23");
    sandbox.run("check k.cl --arch gfx950 --clang 16,18").expect(2, "Clang 16,18 has no GPU 'gfx950'");
}

#[test]
fn each_version_has_its_own_json_entry() {
    let run = Sandbox::with(&[("k.cl", DOT)])
        .run("check k.cl --arch gfx900,gfx906,gfx1010 --clang 18,22 --format json");
    assert_eq!(run.findings(), ["k.cl:1 error missing-feature gfx900,gfx1010"; 2]);
    assert_eq!(run.json()["diagnostics"][0]["clang"], 18);
    assert_eq!(run.json()["summary"]["errors"], 2);
}

#[test]
fn flags_that_a_gpu_refuses_fail_on_that_gpu_alone() {
    let sandbox = Sandbox::with(&[("k.cl", "")]);
    let findings = sandbox.findings("k.cl --arch gfx1100,gfx1250 -- -mwavefrontsize64");
    assert_eq!(findings, ["k.cl:1 error compile-error gfx1250"]);
}

#[test]
fn macros_apply_in_order() {
    let sandbox = Sandbox::with(&[("k.cl", &format!("#if ON\n{DOT}#endif"))]);
    let fails = |flags| sandbox.run(&format!("check k.cl --arch gfx900 {flags}")).status == 1;
    assert!(fails("-UON -DON") && fails("-D ON=0 -- -UON -DON=1"));
    assert!(!fails("-DON -UON") && !fails("-DON=0"));
}

#[test]
fn an_overlay_adds_builtins_and_features() {
    let source = "int f(int a) { return __builtin_amdgcn_vendor_sum(a, a); }";
    let run = run_in(
        &fixtures(),
        "check - -x c --arch gfx900,gfx1010 --builtins formats/vendor.def --format json",
        source,
    );
    assert_eq!(run.findings(), ["<stdin>:1 error missing-feature gfx900"]);
}

#[test]
fn an_overlay_may_shorten_a_builtin_with_a_special_check() {
    let sandbox = Sandbox::with(&[
        ("k.cl", "void f(global unsigned long *p) { __builtin_amdgcn_atomic_dec64(p, 1); }"),
        ("short.def", r#"BUILTIN(__builtin_amdgcn_atomic_dec64, "UWiUWiD*UWi", "n")"#),
    ]);
    sandbox.run("check k.cl --builtins short.def").expect(0, "0 errors, 0 warnings.");
    sandbox.run("check k.cl").expect(1, "too few arguments");
}

#[test]
fn a_broken_overlay_names_its_line() {
    let sandbox = Sandbox::with(&[("k.cl", DOT), ("bad.def", "\nBUILTIN(x)")]);
    sandbox.run("check k.cl --builtins bad.def").expect(2, "bad.def:2: ");
}

#[test]
fn rule_levels() {
    let sandbox = Sandbox::with(&[("k.cl", &format!("#if __gfx11__\n#endif\n{DOT}"))]);
    sandbox.run("check k.cl --arch gfx906").expect(0, "0 errors, 1 warning.");
    sandbox.run("check k.cl --arch gfx906 --deny warnings").expect(1, "1 error, 0 warnings.");
    sandbox.run("check k.cl --arch gfx906 --deny stale-guard").expect(1, "error[stale-guard]");
    sandbox
        .run("check k.cl --arch gfx906 --deny warnings --allow stale-guard")
        .expect(0, "0 errors, 0 warnings.");
    sandbox.run("check k.cl --arch gfx900 --warn missing-feature").expect(0, "0 errors, 2 warnings.");
}
