//! Code that builds for one GPU or release and not for another, for a reason other than a builtin or an instruction.
//!
//! A fixture's first line has the arguments, and each line that is reported ends in `// LEVEL on GPUS: words`. Real
//! Clang gives the same errors.

use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, fixtures, run_in};

/// The line, `LEVEL on GPUS`, and the message.
type Finding = (u64, String, String);

fn findings(arguments: &str) -> Vec<Finding> {
    let separator = if arguments.contains(" -- ") { "" } else { "--" };
    let output = run_in(
        &fixtures().join("differences"),
        &format!("check --format json {arguments} {separator} --sysroot=."),
        "",
    )
    .json();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let finding = |it: &Value| {
        let gpus: Vec<_> = it["archs"].as_array().unwrap().iter().map(text).collect();
        (
            it["line"].as_u64().unwrap(),
            format!("{} on {}", text(&it["level"]), gpus.join(",")),
            text(&it["message"]),
        )
    };
    output["diagnostics"].as_array().unwrap().iter().map(finding).collect()
}

/// Each GPU is checked with the others, and alone.
fn check(name: &str) {
    let text = fs::read_to_string(fixtures().join("differences").join(name)).unwrap();
    let words: Vec<_> = text.lines().next().unwrap().split(' ').collect();
    let (gpus, rest) = (words[3], words[4..].join(" "));
    let together = findings(&format!("{name} --arch {gpus} {rest}"));
    for gpu in gpus.split(',') {
        let is_on_gpu = |verdict: &str| verdict.split([' ', ',']).any(|it| it == gpu);
        let level = |verdict: &str| verdict.split(' ').next().unwrap().to_owned();
        let on_gpu = |all: &[Finding]| -> Vec<Finding> {
            all.iter().filter(|it| is_on_gpu(&it.1)).map(|it| (it.0, level(&it.1), it.2.clone())).collect()
        };
        let found = on_gpu(&together);
        assert_eq!(
            found,
            on_gpu(&findings(&format!("{name} --arch {gpu} {rest}"))),
            "{name} for {gpu} alone"
        );

        let marks = (1..).zip(text.lines().map(|line| line.split_once(" // ")?.1.split_once(':')));
        let marks: Vec<_> = marks
            .filter_map(|(line, mark)| Some((line, mark?.0.to_owned(), mark?.1.trim().to_owned())))
            .collect();
        let expected = on_gpu(&marks);
        let lines = |all: &[Finding]| Vec::from_iter(all.iter().map(|it| (it.0, it.1.clone())));
        assert_eq!(lines(&found), lines(&expected), "{name} for {gpu}: {found:#?}");
        for ((line, _, message), (.., words)) in found.iter().zip(&expected) {
            assert!(message.contains(words), "{name}:{line}: {message}");
        }
    }
}

#[test]
fn names_that_a_guard_leaves_out() {
    check("names.hip");
}

#[test]
fn functions_that_a_gpu_cannot_call() {
    check("functions.hip");
}

#[test]
fn constants_that_are_none() {
    check("constants.hip");
}

#[test]
fn code_that_is_ill_formed_for_one_gpu() {
    check("ill-formed.hip");
}

#[test]
fn generic_pointers_without_flat_instructions() {
    check("generic-pointers.cl");
}

#[test]
fn lds() {
    check("lds.hip");
}

#[test]
fn intrinsics_declared_by_label() {
    check("intrinsics.hip");
}

#[test]
fn the_portable_target() {
    check("portable.hip");
}

#[test]
fn results_of_opencls_library() {
    check("library.cl");
}

const GUARDED: &str =
    "#ifdef __gfx90a__\n#define LANES 64\n#endif\n__global__ void k(int *out) { *out = LANES; }\n";

#[test]
fn a_note_points_at_the_guard() {
    let output = Sandbox::with(&[("k.hip", GUARDED)]).run("check --format json --arch gfx1100 k.hip").json();
    let note = &output["diagnostics"][0]["notes"][0];
    assert_eq!(note["line"], 1);
    assert_eq!(note["message"], "it is declared under this guard, which leaves this GPU out");
}

#[test]
fn a_missing_header_could_declare_the_name() {
    let project = Sandbox::with(&[("k.hip", &format!("#include \"absent.h\"\n{GUARDED}"))]);
    assert_eq!(project.run("check --arch gfx1100 k.hip").status, 3);
}

#[test]
fn a_call_that_only_guarded_code_instantiates_takes_too_many_arguments() {
    let source = "
        struct Dot { __device__ int operator()(int a) { return __builtin_amdgcn_sdot4(a, a, a, false); } };
        template <class F> __device__ int apply(int a) { return F{}(a, a); }
        #ifdef __gfx1100__
        __global__ void k(int *out) { *out = apply<Dot>(*out); }
        #endif";
    let project = Sandbox::with(&[("k.hip", source)]);
    project
        .run("check --arch gfx1100 k.hip")
        .expect(1, "no matching function for call to object of type 'Dot'");
}

#[test]
fn a_failed_assertion_quotes_its_first_false_term() {
    let message = |condition: &str| {
        let source = format!(
            "template <class T> struct Lanes {{ static constexpr int count = 32; }};
             template <unsigned N, class T> __global__ void k() {{ static_assert({condition}, \"no\"); }}
             template __global__ void k<12, float>();"
        );
        let output =
            Sandbox::with(&[("k.hip", &source)]).run("check --format json --arch gfx1100 k.hip").json();
        output["diagnostics"][0]["message"].as_str().unwrap().replace("static assertion failed", "")
    };
    assert_eq!(
        message("N>0 && (N+1)*sizeof(T)<=0x20 && true"),
        " due to requirement '(12U + 1) * sizeof(float) <= 32': no"
    );
    assert_eq!(message("(Lanes<T>::count == 64)"), " due to requirement 'Lanes<float>::count == 64': no");
    assert_eq!(message("(0)"), ": no");
}

#[test]
fn a_constant_from_another_file_is_open_unless_that_is_linked_in() {
    let source = "extern const constant int __oclc_ISA_version;
                  void flush(void) { if (__oclc_ISA_version < 10000) __builtin_amdgcn_s_dcache_wb(); }";
    let project = Sandbox::with(&[("k.cl", source)]);
    let status = |flags| project.run(&format!("check --arch gfx1100 k.cl -- -O3 {flags}")).status;
    assert_eq!(["-nogpulib", "", "-nogpulib -emit-llvm"].map(status), [1, 3, 3]);
}

#[test]
fn a_header_that_the_release_lacks() {
    let command = r#"[{"directory": ".", "file": "k.hip", "command": "clang++ --rocm-path=rocm -c k.hip"}]"#;
    let project = Sandbox::with(&[
        ("k.hip", "#include <hip/hip_fp8.h>\n"),
        ("rocm/include/hip/hip_runtime.h", ""),
        ("compile_commands.json", command),
    ]);
    project.run("check --arch gfx90a -p .").expect(1, "'hip/hip_fp8.h' file not found");

    let project = Sandbox::with(&[("k.hip", "#include <hip/hip_fp8.h>\n")]);
    let status =
        |release| project.run(&format!("check --arch gfx90a --rocm {release} k.hip -- --sysroot=.")).status;
    assert_eq!(["6.1", "6.2"].map(status), [1, 0]);
}
