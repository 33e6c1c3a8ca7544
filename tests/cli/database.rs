//! `compile_commands.json`.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{DOT, HIP_DOT, Sandbox, utf16, with_bom_and_crlf};

/// A project whose database, in `out`, has the given files and commands.
fn project(files: &[(&str, &str)], commands: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    let entry = |(file, command): &(&str, &str)| {
        let file = format!("../{file}");
        json!({"directory": sandbox.path("out"), "file": file, "command": format!("{command} -c {file}")})
    };
    sandbox.write("out/compile_commands.json", Value::from_iter(commands.iter().map(entry)).to_string());
    sandbox
}

#[test]
fn both_forms_launchers_and_response_files() {
    let database = r#"[
        {"directory": "..", "file": "a.cpp", "arguments": ["ccache", "hipcc", "@out/a.rsp", "-c", "a.cpp"]},
        {"directory": "..", "file": "b.cl", "command": "clang -mcpu=gfx1010 \"-DON=2 - 1\" -I'my inc' -c b.cl"}
    ]"#;
    let sandbox = Sandbox::with(&[
        ("out/compile_commands.json", &with_bom_and_crlf(database)),
        ("out/a.rsp", &with_bom_and_crlf("-DON\n--offload-arch=gfx900 --offload-arch=gfx906\n")),
        ("a.cpp", &format!("#if ON\n{HIP_DOT}#endif\n")),
        ("b.cl", "#include <dot.h>\n"),
        ("my inc/dot.h", &format!("#if ON\n{DOT}#endif\n")),
    ]);
    let findings = ["a.cpp:2 error missing-feature gfx900", "my inc/dot.h:2 error missing-feature gfx1010"];
    for arguments in ["-p out", "-p out/compile_commands.json", "out/compile_commands.json"] {
        assert_eq!(sandbox.findings(arguments), findings);
    }
}

#[test]
fn duplicate_entries_are_one_file() {
    let commands = [
        ("k.cl", "clang -mcpu=gfx900"),
        ("k.cl", "clang -mcpu=gfx900"),
        ("./k.cl", "clang -mcpu=gfx1010 -DX"),
    ];
    let run = project(&[("k.cl", DOT)], &commands).run("check -p out --format json");
    assert_eq!(run.findings(), ["k.cl:1 error missing-feature gfx900,gfx1010"]);
    assert_eq!(run.json()["summary"]["files"], 1);
}

#[test]
fn other_languages_and_missing_files_are_passed_over() {
    let files = [("k.cl", DOT), ("a.cpp", "#error"), ("b.c", "#error"), ("c.cu", "#error"), ("d.f90", "end")];
    let commands = [
        ("k.cl", "clang -mcpu=gfx906"),
        ("gone.cl", "clang"),
        ("a.cpp", "g++ @gone.rsp"),
        ("b.c", "cc"),
        ("c.cu", "nvcc"),
        ("d.f90", "gfortran"),
    ];
    let run = project(&files, &commands).run("check -p out");
    run.expect(0, "Checked 1 file").expect(0, "'gone.cl' in out/compile_commands.json does not exist");
}

#[test]
fn a_cuda_build_lends_its_flags_to_a_folder() {
    let sandbox = project(
        &[("src/k.cu", &format!("#if ON\n{HIP_DOT}#endif\n"))],
        &[("src/k.cu", "nvcc -DON -arch sm_80")],
    );
    assert_eq!(sandbox.findings("src -p out --arch gfx900"), ["src/k.cu:2 error missing-feature gfx900"]);
}

#[test]
fn the_command_line_applies_on_top() {
    let source = format!("#if ON\n{DOT}#endif\n");
    let sandbox = project(
        &[("k.cl", &source), ("other.cl", "#error"), ("gfxlint.toml", "arch = 'gfx803'")],
        &[("k.cl", "clang -DON -mcpu=gfx900"), ("other.cl", "clang")],
    );
    assert_eq!(sandbox.findings("k.cl -p out"), ["k.cl:2 error missing-feature gfx900"]);
    assert_eq!(sandbox.findings("k.cl -p out --arch gfx1010"), ["k.cl:2 error missing-feature gfx1010"]);
    assert_eq!(sandbox.findings("k.cl -p out -UON"), [""; 0]);
    assert_eq!(sandbox.findings("k.cl -p out -- -Xclang -target-feature -Xclang +dot1-insts"), [""; 0]);
    assert_eq!(sandbox.findings("other.cl -p out"), ["other.cl:1 error compile-error gfx803"]);
}

#[test]
fn a_header_borrows_from_the_nearest_gpu_file() {
    let header = format!("#if ON\n{HIP_DOT}#endif\n");
    let files = [("a/far.hip", ""), ("b/dot.cpp", ""), ("b/near.hip", ""), ("b/dot.hpp", &header)];
    let commands = [
        ("a/far.hip", "hipcc --offload-arch=gfx803"),
        ("b/dot.cpp", "g++"),
        ("b/near.hip", "hipcc -DON --offload-arch=gfx900"),
    ];
    assert_eq!(
        project(&files, &commands).findings("b/dot.hpp -p out"),
        ["b/dot.hpp:2 error missing-feature gfx900"]
    );
}

#[test]
fn it_is_found_in_a_build_folder_or_by_the_configuration() {
    let sandbox = project(&[("src/k.cl", DOT)], &[("src/k.cl", "clang -mcpu=gfx900")]);
    sandbox.write("gfxlint.toml", "compile-commands = 'out'");
    sandbox.run("check").expect(1, "for gfx900:");
    sandbox.write("gfxlint.toml", "");
    std::fs::create_dir(sandbox.path("build")).unwrap();
    std::fs::rename(sandbox.path("out/compile_commands.json"), sandbox.path("build/compile_commands.json"))
        .unwrap();
    sandbox.run("check src").expect(1, "for gfx900:").expect(1, "taken from build/compile_commands.json");
    sandbox.run("check src --isolated").expect(1, "for gfx906, gfx908");
}

#[cfg(unix)]
#[test]
fn nothing_that_it_names_is_run() {
    let sandbox = project(&[("k.cl", "")], &[("k.cl", "touch ran; clang -DX=$(touch ran) -fplugin=x.so")]);
    sandbox.run("check -p out").expect(0, "Checked 1 file");
    assert!(!sandbox.path("ran").exists() && !sandbox.path("out/ran").exists());
}

#[test]
fn faults_name_their_cause() {
    let sandbox = project(&[("k.cl", ""), ("out/loop.rsp", "@loop.rsp")], &[("k.cl", "clang @loop.rsp")]);
    sandbox.run("check -p out").expect(2, "limit");
    sandbox.run("check -p .").expect(2, "has no compile_commands.json");
    for (contents, cause) in [
        (utf16("[]"), "UTF-16"),
        (b"[".into(), "line 1 column 1"),
        (b"[]".into(), "found no file to check"),
        (br#"[{"file": "k.cl"}]"#.into(), "has no 'arguments' or 'command'"),
        (br#"[{"file": "../k.cl", "command": "clang 'k.cl"}]"#.into(), "quotation mark"),
        (br#"[{"file": "../k.cl", "command": "clang @gone.rsp"}]"#.into(), "gone.rsp"),
    ] {
        sandbox.write("out/compile_commands.json", contents);
        sandbox.run("check -p out").expect(2, cause);
    }
}

#[test]
fn flags_for_one_gpu_apply_to_it_alone() {
    let source = format!("#if ON\n{HIP_DOT}#endif\n");
    let command = "hipcc --offload-arch=gfx900,gfx1010 -Xarch_gfx1010 -DON";
    let sandbox = project(&[("k.hip", &source)], &[("k.hip", command)]);
    sandbox.run("check -p out").expect(1, "for gfx900, gfx1010:");
    assert_eq!(sandbox.findings("-p out"), ["k.hip:2 error missing-feature gfx1010"]);
    assert_eq!(sandbox.findings("-p out --arch gfx803,rdna1"), ["k.hip:2 error missing-feature gfx1010"]);
}

#[test]
fn steps_that_compile_nothing_for_the_gpu_do_not_count() {
    let sandbox = Sandbox::with(&[("k.hip", "#ifndef ON\n#error\n#endif\n")]);
    let commands = [
        "hipcc -DON --offload-arch=gfx900 -c k.hip",
        "",
        "clang-format -i k.hip",
        "clang -cc1 -triple x86_64-linux-gnu -aux-triple amdgcn-amd-amdhsa -x hip k.hip",
    ];
    let entries = commands.map(|command| json!({"file": "k.hip", "command": command}));
    sandbox.write("compile_commands.json", json!(entries).to_string());
    sandbox.run("check -p .").expect(0, "for gfx900: 0 errors");
}

#[test]
fn a_listed_header_is_checked_through_its_includers() {
    let header = format!("#ifndef READY\n#error include k.hip\n#endif\n{HIP_DOT}");
    let files = [("k.hip", "#define READY\n#include \"dot.h\"\n"), ("dot.h", &header)];
    let command = "wrapper -x rocm --amdgpu-target=gfx900";
    let sandbox = project(&files, &[("k.hip", command), ("dot.h", command)]);
    assert_eq!(sandbox.findings("-p out"), ["dot.h:4 error missing-feature gfx900"]);
}

#[cfg(unix)]
#[test]
fn a_linked_source_finds_the_headers_beside_the_link() {
    let files = [("store/blob", "#include \"dot.h\"\n"), ("src/dot.h", DOT)];
    let sandbox = project(&files, &[("src/k.cl", "clang -mcpu=gfx900")]);
    std::os::unix::fs::symlink("../store/blob", sandbox.path("src/k.cl")).unwrap();
    assert_eq!(sandbox.findings("-p out"), ["src/dot.h:1 error missing-feature gfx900"]);
}

#[test]
fn a_flawed_command_for_a_missing_file_does_not_matter() {
    let sandbox = project(&[("k.cl", "")], &[("k.cl", "clang"), ("gone.hip", "hipcc @gone.rsp")]);
    sandbox.run("check -p out").expect(0, "'gone.hip' in out/compile_commands.json does not exist");
}

#[test]
fn nvccs_options_file_is_read() {
    let files = [("src/k.cu", "#include <dot.h>\n"), ("inc/dot.h", HIP_DOT), ("out/inc.rsp", "-I\"../inc\"")];
    let sandbox = project(&files, &[("src/k.cu", "nvcc --options-file inc.rsp -x cu")]);
    assert_eq!(sandbox.findings("src -p out --arch gfx900"), ["inc/dot.h:1 error missing-feature gfx900"]);
}

#[test]
fn one_from_another_machine_gets_a_short_answer() {
    let entry = |number| {
        let file = format!(r"C:\src\k{number}.hip");
        json!({"directory": r"C:\build", "file": file, "command": r#"C:\ROCm\hipcc.exe "-IC:\inc\" -c"#})
    };
    let database = Value::from_iter((0..100).map(entry)).to_string();
    let run = Sandbox::with(&[("compile_commands.json", &database)]).run("check -p .");
    run.expect(2, "does not exist").expect(2, "(and 97 more)");
}

#[test]
fn cpp_for_a_gpu_needs_no_hip() {
    let command = "clang++ --target=amdgcn-amd-amdhsa -mcpu=gfx900";
    let sandbox =
        project(&[("bare.cpp", DOT), ("hip.cpp", HIP_DOT)], &[("bare.cpp", command), ("hip.cpp", command)]);
    let findings = ["bare.cpp:1 error missing-feature gfx900", "hip.cpp:1 error missing-feature gfx900"];
    assert_eq!(sandbox.findings("-p out"), findings);
}

#[test]
fn it_has_a_size_limit_of_its_own() {
    let sandbox = project(&[("k.cl", "")], &[("k.cl", "clang")]);
    let mut file =
        std::fs::File::options().append(true).open(sandbox.path("out/compile_commands.json")).unwrap();
    file.write_all(&vec![b' '; 65 << 20]).unwrap();
    sandbox.run("check -p out").expect(0, "Checked 1 file");
    file.set_len(1 << 30).unwrap();
    sandbox.run("check -p out").expect(2, "limit of 512 MiB");
}
