//! `gfxlint.toml`.

use crate::support::{DOT, Sandbox, fixtures, run_in, utf16, with_bom_and_crlf};

#[test]
fn the_nearest_one_applies_with_paths_from_its_folder() {
    let sandbox = Sandbox::with(&[
        ("gfxlint.toml", "arch = ['gfx900']\ninclude = ['inc']\ndefine = ['ON=1']\n"),
        ("inc/dot.h", &format!("#if ON\n{DOT}#endif\n")),
        ("src/deep/a.cl", "#include <dot.h>\n"),
        ("src/other/gfxlint.toml", "arch = 'gfx1010, gfx906'"),
        ("src/other/b.cl", DOT),
    ]);
    let findings =
        ["inc/dot.h:2 error missing-feature gfx900", "src/other/b.cl:1 error missing-feature gfx1010"];
    assert_eq!(sandbox.findings("src"), findings);
    run_in(&sandbox.path("src/deep"), "check a.cl", "").expect(1, "on gfx900");
}

#[test]
fn the_command_line_outranks_it() {
    let sandbox = Sandbox::with(&[
        ("gfxlint.toml", "arch = 'gfx900'\nrocm = 6.4\nrules.missing-feature = 'warning'"),
        ("other.toml", "arch = 'gfx803'"),
        ("k.cl", DOT),
    ]);
    sandbox.run("check").expect(0, "with Clang 19 for gfx900").expect(0, "approximate");
    sandbox
        .run("check --arch gfx1010 --clang 20 --deny missing-feature")
        .expect(1, "with Clang 20 for gfx1010");
    sandbox.run("check --config other.toml").expect(1, "with Clang 22 for gfx803");
    sandbox.run("check --isolated").expect(1, "with Clang 22 for gfx906, gfx908");
}

#[test]
fn overrides_set_gpus_and_levels_by_path() {
    let config = "arch = ['gfx900', 'gfx906']\n\
                  [[override]]\npaths = ['vega20/**']\narch = 'gfx906'\n\
                  [[override]]\npaths = ['theirs']\nrules = { missing-feature = 'warning' }\n";
    let sandbox = Sandbox::with(&[
        ("gfxlint.toml", config),
        ("a.cl", DOT),
        ("b.cl", "#include \"theirs/dot.h\""),
        ("theirs/dot.h", DOT),
        ("vega20/k.cl", DOT),
    ]);
    assert_eq!(
        sandbox.findings(""),
        ["a.cl:1 error missing-feature gfx900", "theirs/dot.h:1 warning missing-feature gfx900"]
    );
}

#[test]
fn an_excluded_file_is_checked_only_when_named() {
    let sandbox = Sandbox::with(&[
        ("gfxlint.toml", "exclude = ['old']"),
        ("old/k.cl", DOT),
        ("new.cl", ""),
        ("host.cpp", "#error"),
    ]);
    sandbox.run("check").expect(0, "Checked 1 file");
    sandbox.run("check old/k.cl").expect(1, "old/k.cl:1");
    sandbox.run("check --force-exclude old/k.cl host.cpp").expect(0, "Checked 0 files");
}

#[test]
fn its_encoding_does_not_matter_or_is_named() {
    let sandbox =
        Sandbox::with(&[("gfxlint.toml", &with_bom_and_crlf("# 注释\narch = 'gfx906'\n")), ("k.cl", DOT)]);
    sandbox.run("check").expect(0, "for gfx906:");
    sandbox.write("gfxlint.toml", b"# caf\xe9\narch = 'gfx906'");
    sandbox.run("check").expect(0, "for gfx906:");
    sandbox.write("gfxlint.toml", utf16("arch = 'gfx906'"));
    sandbox.run("check").expect(2, "UTF-16");
}

#[test]
fn a_mistake_stops_the_run() {
    let sandbox = Sandbox::with(&[("gfxlint.toml", "defines = []"), ("k.cl", "")]);
    sandbox.run("check").expect(2, "gfxlint.toml:1: unknown key 'defines'; did you mean 'define'?");
}

#[test]
fn every_released_key_is_still_read() {
    let run = run_in(&fixtures().join("formats"), "check known.cl --config every-key.toml", "");
    run.expect(0, "with Clang 19, 21 for gfx900, gfx1010").expect(0, "baseline-1.json hides 1 finding");
}

#[test]
fn a_bundled_projects_own_stops_nothing_else() {
    let sandbox = Sandbox::with(&[
        ("k.cl", DOT),
        ("vendor/broken/gfxlint.toml", "future-key = 1"),
        ("vendor/broken/k.cl", ""),
        ("vendor/sound/gfxlint.toml", ""),
        ("vendor/sound/k.cl", DOT),
    ]);
    sandbox.run("check").expect(2, "unknown key 'future-key'").expect(2, "2 errors");
    sandbox.write("gfxlint.toml", "exclude = 'vendor'");
    sandbox.run("check").expect(1, "Checked 1 file");
    sandbox.run("check vendor/sound").expect(1, "vendor/sound/k.cl:1");
}
