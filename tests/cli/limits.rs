//! Input that is huge or endless, as `docs/limits.md` describes it.

use crate::support::{DOT, Sandbox};

const CALL: &str = "__builtin_amdgcn_sdot4(a, a, 0, 0)";

/// Checks `source` beside a small file, whose error must be reported whatever happens.
#[track_caller]
fn expect(source: &str, status: i32, text: &str) {
    let sandbox = Sandbox::with(&[("big.hip", source), ("small.cl", DOT)]);
    let run = sandbox.run("check --arch gfx900 --format short -- --sysroot=/nonexistent");
    run.expect(status, text).expect(status, "small.cl:1:25: error");
}

fn returning(value: &str) -> String {
    format!("__device__ int f(int a) {{ return {value}; }}\n")
}

#[test]
fn nested_parentheses() {
    for inner in ["a", CALL] {
        let nested = ["(".repeat(200_000), inner.into(), ")".repeat(200_000)].concat();
        expect(&returning(&nested), 2, "brackets nest deeper than the limit");
    }
}

#[test]
fn a_long_sum_matters_only_where_it_must_be_parsed() {
    let terms = "+a".repeat(500_000);
    expect(&returning(&format!("{CALL}{terms}")), 2, "operators or statements nest deeper than the limit");
    expect(&returning(&format!("a{terms}")), 1, "1 error");
}

#[test]
fn doubling_macros() {
    let macros: String = (0..60).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    expect(&(macros + &returning("M60")), 2, "macro expansion limit");
}

#[test]
fn endless_templates() {
    let kernel = "__global__ void k(int a) { f<0>(a); }\n";
    let function = format!("template <int N> {}", returning(&format!("f<N + 1>(a) + {CALL}")));
    expect(&(function + kernel), 2, "limit of 1024 levels");

    let class = "template <int N> struct S { static constexpr int value = S<N + 1>::value; };\n";
    expect(&format!("{class}static_assert(S<0>::value);\n"), 2, "nest past the limit");
}

#[cfg(unix)]
#[test]
fn an_included_device() {
    expect("#include \"/dev/zero\"\n", 2, "a device or a pipe");
}

#[test]
fn a_long_chain_of_calls_is_simply_checked() {
    const LENGTH: usize = 20_000;
    let link = |n| format!("static __device__ int f{}(int a) {{ return f{n}(a); }}\n", n + 1);
    let links: String = (0..LENGTH).map(link).collect();
    let first = format!("static __device__ int f0(int a) {{ return {CALL}; }}\n");
    expect(&[first, links, returning(&format!("f{LENGTH}(a)"))].concat(), 1, "big.hip:1:42: error");
}

#[test]
fn no_call_is_lost_between_the_batches_of_a_huge_file() {
    let calls = "__builtin_amdgcn_s_barrier();\n".repeat(1000);
    let kernel = |n| format!("__global__ void k{n}(int a) {{ {calls} a = {CALL}; }}\n");
    expect(&(0..101).map(kernel).collect::<String>(), 1, "102 errors");
}
