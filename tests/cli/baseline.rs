//! Baselines.

use std::fs;

use crate::support::{Sandbox, fixtures, run_in};

const CALL: &str = "a = __builtin_amdgcn_sdot4(a, a, 0, 0);";

fn recorded() -> Sandbox {
    let sandbox = Sandbox::with(&[("src/k.cl", &format!("void f(int a) {{\n{CALL}\n}}\n"))]);
    sandbox.run("check --arch gfx900 --write-baseline known.json").expect(0, "wrote 1 finding to known.json");
    sandbox
}

#[test]
fn it_survives_moved_lines_and_another_working_directory() {
    let sandbox = recorded();
    sandbox
        .write("src/k.cl", format!("\r\n\r\nvoid f(int a) {{\r\n\t{} // why\r\n}}", CALL.replace(' ', "")));
    sandbox.run("check --arch gfx900 --baseline known.json").expect(0, "hides 1 finding");
    run_in(&sandbox.path("src"), "check --arch gfx900 --baseline ../known.json", "")
        .expect(0, "hides 1 finding");
}

#[test]
fn a_new_gpu_or_a_second_copy_is_new() {
    let sandbox = recorded();
    let findings = sandbox.findings("--arch gfx900,gfx1010 --baseline known.json");
    assert_eq!(findings, ["src/k.cl:2 error missing-feature gfx1010"]);
    sandbox.write("src/k.cl", format!("void f(int a) {{\n{CALL}\n{CALL}\n}}\n"));
    assert_eq!(
        sandbox.findings("--arch gfx900 --baseline known.json"),
        ["src/k.cl:3 error missing-feature gfx900"]
    );
}

#[test]
fn version_1_is_read_and_written() {
    let folder = fixtures().join("formats");
    let sandbox = Sandbox::with(&[("known.cl", &fs::read_to_string(folder.join("known.cl")).unwrap())]);
    run_in(&folder, "check known.cl --arch gfx900 --baseline baseline-1.json", "")
        .expect(0, "hides 1 finding");
    sandbox.run("check --arch gfx900 --baseline new.json --write-baseline").expect(0, "wrote 1 finding");
    assert_eq!(
        fs::read(sandbox.path("new.json")).unwrap(),
        fs::read(folder.join("baseline-1.json")).unwrap()
    );
}

#[test]
fn it_is_replaced_whole_or_not_at_all() {
    let sandbox = recorded();
    let old = fs::read(sandbox.path("known.json")).unwrap();
    fs::hard_link(sandbox.path("known.json"), sandbox.path("old.json")).unwrap();
    sandbox.run("check --arch gfx803 --write-baseline known.json").expect(0, "wrote");
    assert_eq!(fs::read(sandbox.path("old.json")).unwrap(), old, "the file was written in place");

    sandbox.write("binary.cl", "\0");
    sandbox.run("check --arch gfx803 --write-baseline old.json").expect(2, "was not written");
    assert_eq!(fs::read(sandbox.path("old.json")).unwrap(), old);
}

#[test]
fn other_files_are_refused() {
    let sandbox = recorded();
    sandbox.run("check --write-baseline src/k.cl").expect(2, "was not overwritten");
    sandbox.run("check --baseline none.json").expect(2, "--write-baseline makes it");
    sandbox.write("known.json", r#"{"version": 2, "entries": {}}"#);
    sandbox.run("check --baseline known.json").expect(2, "baseline of version 2");
    sandbox.write("known.json", "[]");
    sandbox.run("check --baseline known.json").expect(2, "is not a baseline");
}

#[test]
fn each_configuration_brings_its_own() {
    let source = format!("void f(int a) {{ {CALL} }}");
    let sandbox = Sandbox::with(&[
        ("gfxlint.toml", "baseline = 'known.json'"),
        ("a/gfxlint.toml", ""),
        ("a/k.cl", &source),
        ("b/gfxlint.toml", "baseline = 'known.json'"),
        ("b/k.cl", &source),
        ("k.cl", &source),
    ]);
    sandbox.run("check --write-baseline").expect(0, "wrote 3 findings to known.json");
    sandbox.run("check b --write-baseline").expect(0, "wrote 1 finding to b/known.json");
    sandbox.run("check").expect(0, "note: known.json hides 3 findings");
    sandbox.run("check k.cl --write-baseline").expect(0, "wrote 1 finding to known.json");
    sandbox.run("check b/k.cl k.cl").expect(0, "0 errors");
}

#[test]
fn a_finding_on_the_command_line_is_known_in_any_folder() {
    let sandbox = Sandbox::with(&[("src/k.cl", "")]);
    sandbox.run("check --write-baseline known.json -- -include gone.h").expect(0, "wrote 1 finding");
    run_in(&sandbox.path("src"), "check --baseline ../known.json -- -include gone.h", "")
        .expect(0, "hides 1");
}

#[cfg(unix)]
#[test]
fn only_a_regular_file_is_replaced() {
    let sandbox = recorded();
    drop(std::os::unix::net::UnixListener::bind(sandbox.path("special")).unwrap());
    sandbox.run("check --write-baseline special").expect(2, "was not overwritten");
    assert!(!sandbox.path("special").is_file());
}
