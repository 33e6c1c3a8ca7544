//! Which files are checked, and what happens to those that cannot be.

mod headers;
mod init;
mod macros;
mod make;
mod names;
mod sources;

use crate::support::{DOT, HIP_DOT, Sandbox, utf16, with_bom_and_crlf};

fn failing_files(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let findings = sandbox.findings(&format!("--arch gfx900 {arguments}"));
    findings.iter().map(|finding| finding.split(':').next().unwrap().into()).collect()
}

/// A kernel that builds on gfx906 and fails on gfx900, on one line.
const KERNEL: &str = "__global__ void dot(int *p) { *p = __builtin_amdgcn_sdot4(*p, *p, 0, 0); }\n";

/// Each finding on gfx900 as `file:line code`, leaving out missing headers.
fn found(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let findings = sandbox.findings(&format!("--arch gfx900 {arguments}"));
    let short = findings.iter().map(|finding| Vec::from_iter(finding.split(' ').step_by(2)).join(" "));
    short.filter(|finding| !finding.ends_with("missing-include")).collect()
}

/// [`KERNEL`] on the second line, under a directive such as `ifdef A`.
fn guarded(directive: &str) -> String {
    format!("#{directive}\n{KERNEL}#endif\n")
}

#[test]
fn a_folder_yields_only_gpu_code() {
    let sandbox = Sandbox::with(&[
        ("A.CL", DOT),
        ("b.c", DOT),
        ("c.cu", HIP_DOT),
        ("d.cpp", HIP_DOT),
        ("e.h", DOT),
        ("f.s", "v_dot4_i32_i8 v0, v1, v2, v3\n"),
        ("host.c", "#include <windows.h>\n#error Windows only\n"),
        ("host.cpp", "// __global__\n#error host only\n"),
        ("host.h", "#error host only\n"),
        ("notes.txt", DOT),
        ("x86.S", "#error x86 only\nmovq %rax, %rbx\n"),
    ]);
    assert_eq!(failing_files(&sandbox, "."), ["A.CL", "b.c", "c.cu", "d.cpp", "e.h", "f.s"]);
}

#[test]
fn a_plain_c_file_is_checked_for_its_headers() {
    let sandbox = Sandbox::with(&[("src/a.c", "#include \"../dot.inc\"\n"), ("dot.inc", DOT)]);
    assert_eq!(failing_files(&sandbox, "src"), ["dot.inc"]);
}

#[test]
fn a_language_option_claims_cpp_files() {
    let sandbox =
        Sandbox::with(&[("a.cpp", "#define NAME \"dot.txt\"\n#include NAME\n"), ("dot.txt", HIP_DOT)]);
    sandbox.run("check .").expect(2, "found no file to check");
    assert_eq!(failing_files(&sandbox, ". -x hip"), ["dot.txt"]);
    sandbox.run("check dot.txt").expect(2, "give -x c, cl or hip");
    assert_eq!(failing_files(&sandbox, "dot.txt -x hip"), ["dot.txt"]);
}

#[test]
fn ignore_files_hold_in_folders_but_not_for_named_files() {
    let ignores = [(".gitignore", "out/\n"), (".gfxlintignore", "b.cl\n")];
    let sandbox = Sandbox::with(&[
        ("a.cl", DOT),
        ("b.cl", DOT),
        ("out/c.cl", DOT),
        (".cache/d.cl", DOT),
        ignores[0],
        ignores[1],
    ]);
    assert_eq!(failing_files(&sandbox, ""), ["a.cl"]);
    assert_eq!(failing_files(&sandbox, "out/c.cl b.cl"), ["b.cl", "out/c.cl"]);
}

#[test]
fn a_shared_header_gives_one_finding() {
    let sandbox = Sandbox::with(&[
        ("inc/dot.h", &format!("#ifndef READY\n#error do not include this directly\n#endif\n{DOT}")),
        ("a/k.cl", "#define READY\n#include \"../inc/dot.h\"\n"),
        ("b/k.cl", "#define READY\n#include <dot.h>\n"),
    ]);
    let run = sandbox.run("check . a/k.cl -I inc --arch gfx900 --format json");
    assert_eq!(run.findings(), ["inc/dot.h:4 error missing-feature gfx900"]);
    assert_eq!(run.json()["summary"]["files"], 2);
    assert_eq!(run.json()["diagnostics"][0]["notes"][0]["file"], "a/k.cl");
}

#[test]
fn a_suspect_in_a_lone_headers_template_is_undecided() {
    let sandbox = Sandbox::with(&[("lib.hpp", &format!("template <class T> {HIP_DOT}"))]);
    sandbox.run("check lib.hpp --arch gfx900").expect(3, "no file includes this header");
    sandbox.run("check lib.hpp --arch gfx906").expect(0, "its templates are not instantiated");
}

#[test]
fn stand_ins_are_mentioned_once() {
    let source = "#include <hip/hip_runtime.h>\n";
    let sandbox = Sandbox::with(&[("a.hip", source), ("b.hip", source)]);
    assert_eq!(sandbox.run("check -- --sysroot=empty").stdout.matches("stood in for").count(), 1);
}

#[test]
fn unchecked_calls_are_counted_and_listed() {
    let sandbox = Sandbox::with(&[("k.cl", "void f(mystery_t a) {\n  __builtin_amdgcn_sinf(a);\n}\n")]);
    sandbox.run("check k.cl").expect(0, "1 unchecked call");
    sandbox.run("check k.cl --verbose").expect(0, "k.cl:2:3: unchecked call");
}

#[test]
fn an_assembly_file_may_name_its_gpu() {
    let sandbox = Sandbox::with(&[(
        "k.s",
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\nv_dot4_i32_i8 v0, v1, v2, v3\n",
    )]);
    sandbox.run("check").expect(0, "for gfx906: 0 errors");
}

#[test]
fn standard_input() {
    let sandbox =
        Sandbox::with(&[("src/gfxlint.toml", "arch = 'gfx900'"), ("src/k.cl", ""), ("src/dot.h", DOT)]);
    let findings = |arguments, input| {
        sandbox.run_with_input(&format!("check --format json {arguments}"), input).findings()
    };
    assert_eq!(findings("- --arch gfx900", HIP_DOT), ["<stdin>:1 error missing-feature gfx900"]);
    assert_eq!(findings("- --stdin-filename src/k.cl", DOT), ["src/k.cl:1 error missing-feature gfx900"]);
    assert_eq!(
        findings("--stdin-filename src/new.cl", "#include \"dot.h\""),
        ["src/dot.h:1 error missing-feature gfx900"]
    );
}

#[test]
fn files_as_editors_save_them() {
    let sandbox = Sandbox::with(&[("dé jà/k 1.cl", &with_bom_and_crlf(&format!("// 点积\n{DOT}")))]);
    sandbox.write("latin.cl", [b"// caf\xe9\n", DOT.trim_end().as_bytes()].concat());
    let run = sandbox.run("check --arch gfx900 --format short");
    run.expect(1, "dé jà/k 1.cl:2:25: error").expect(1, "latin.cl:2:25: error");
}

#[test]
fn a_file_that_cannot_be_checked_loses_no_other() {
    let sandbox = Sandbox::with(&[
        ("good.cl", DOT),
        ("binary.cl", "\0\0\x01"),
        ("endless.cl", "#include __FILE__\n#include __FILE__\n"),
    ]);
    sandbox.write("wide.cl", utf16(DOT));
    let run = sandbox.run("check --arch gfx900");
    run.expect(2, "good.cl:1:25")
        .expect(2, "UTF-16")
        .expect(2, "binary file")
        .expect(2, "include depth limit");
    run.expect(2, "The check is incomplete.");
}

#[cfg(unix)]
#[test]
fn links_are_followed_once() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::with(&[
        ("real/dot.h", DOT),
        ("a.cl", "#include <dot.h>"),
        ("b.cl", "#include \"real/dot.h\""),
    ]);
    for (target, link) in [("real", "linked"), (".", "circle"), ("nowhere", "dangling.cl"), ("a.cl", "c.cl")]
    {
        symlink(target, sandbox.path(link)).unwrap();
    }
    let run = sandbox.run("check -I linked --arch gfx900 --format json");
    assert_eq!(run.findings(), ["linked/dot.h:1 error missing-feature gfx900"]);
    assert_eq!(run.json()["summary"]["files"], 2);
}

#[cfg(unix)]
#[test]
fn a_file_goes_by_its_name_without_links() {
    let config = "[[override]]\npaths = 'src'\narch = 'gfx900'";
    let sandbox = Sandbox::with(&[("gfxlint.toml", config), ("src/k.cl", DOT)]);
    std::os::unix::fs::symlink("src", sandbox.path("bazel-project")).unwrap();
    assert_eq!(sandbox.findings(""), ["src/k.cl:1 error missing-feature gfx900"]);
}

/// Its path is too long to open, which unlike a permission also stops the superuser.
#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_cannot_be_read_loses_no_other() {
    let nest = vec!["d".repeat(200); 12].join("/");
    let sandbox = Sandbox::with(&[
        ("k.cl", DOT),
        (&format!("data/{nest}/.keep"), ""),
        (&format!("more/{nest}/k.cl"), ""),
    ]);
    std::fs::rename(sandbox.path("more"), sandbox.path(&format!("data/{nest}/more"))).unwrap();
    sandbox.run("check").expect(2, "cannot read 'data/").expect(2, "k.cl:1:25");
    sandbox.write("gfxlint.toml", "exclude = 'data'");
    sandbox.run("check").expect(1, "k.cl:1:25");
}

#[test]
fn a_gitignore_above_the_repository_has_no_say() {
    let sandbox = Sandbox::with(&[(".gitignore", "*.cl\n"), ("repo/.git/HEAD", ""), ("repo/k.cl", DOT)]);
    assert_eq!(failing_files(&sandbox, "repo"), ["repo/k.cl"]);
}

#[test]
fn a_hook_skips_what_a_search_would_skip() {
    let sandbox = Sandbox::with(&[
        (".gfxlintignore", "old/\n"),
        ("old/deep/a.cl", DOT),
        (".hidden/b.cl", DOT),
        ("src/c.cl", DOT),
    ]);
    assert_eq!(failing_files(&sandbox, "--force-exclude old/deep/a.cl .hidden/b.cl src/c.cl"), ["src/c.cl"]);
}

#[test]
fn files_may_follow_the_double_dash() {
    let sandbox = Sandbox::with(&[("a.cl", DOT), ("b.cl", DOT), ("c.cl", DOT)]);
    assert_eq!(failing_files(&sandbox, "-- b.cl"), ["b.cl"]);
    assert_eq!(failing_files(&sandbox, "a.cl -- clang -c b.cl -o c.cl"), ["a.cl", "b.cl"]);
}
