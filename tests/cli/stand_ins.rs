//! What the stand-ins let gfxlint decide on a machine with nothing installed.

use crate::support::Sandbox;

const DOT: &str = "__builtin_amdgcn_sdot4(1, 2, 3, false)";

/// The level and rule of each finding in a HIP file, with no system headers.
fn findings(source: &str, arguments: &str) -> Vec<String> {
    let all = Sandbox::with(&[("k.hip", source)]).findings(&format!("{arguments} -- --sysroot=."));
    all.iter().map(|found| found.split_once(' ').unwrap().1.into()).collect()
}

#[test]
fn a_dispatch_macro_instantiates_the_kernel_for_its_own_types_only() {
    let source = |dispatch: &str| {
        format!(
            "#include <torch/extension.h>
             template <class T> __global__ void k(T *p) {{ if constexpr (std::is_same_v<T, at::Half>) *p = {DOT}; }}
             void run(torch::Tensor t) {{
               TORCH_CHECK(t.is_cuda(), \"not on a GPU\")
               {dispatch} t.scalar_type(), \"run\", [&] {{ k<<<1, 1>>>(t.data_ptr<scalar_t>()); }});
             }}
             PYBIND11_MODULE(example, m) {{ m.def(\"run\", &run); }}"
        )
    };
    for with_half in
        ["AT_DISPATCH_FLOATING_TYPES_AND_HALF(", "AT_DISPATCH_ALL_TYPES_AND2(at::kBool, at::kHalf,"]
    {
        assert_eq!(findings(&source(with_half), "--arch gfx1100"), ["error missing-feature gfx1100"]);
    }
    for without in ["AT_DISPATCH_ALL_TYPES(", "AT_DISPATCH_FLOATING_TYPES_AND(at::kBFloat16,"] {
        assert_eq!(findings(&source(without), "--arch gfx1100"), [""; 0]);
    }
}

#[test]
fn a_library_calls_the_operator_that_it_is_given() {
    let kernel = |body: &str| format!("__global__ void k(int *p) {{ {body}; }}");
    let uses = [
        ("hipcub/hipcub.hpp", kernel("*p = hipcub::BlockReduce<int, 64>().Reduce(*p, Op())")),
        (
            "hipcub/block/block_scan.hpp",
            kernel("hipcub::BlockScan<int, 64>().ExclusiveScan(*p, *p, 0, Op())"),
        ),
        (
            "rocprim/rocprim.hpp",
            kernel(
                "using R = rocprim::block_reduce<int, 64>; __shared__ R::storage_type s; R().reduce(*p, *p, s, Op())",
            ),
        ),
        (
            "thrust/reduce.h",
            "void f(thrust::device_vector<int> &v) { thrust::reduce(v.begin(), v.end(), 0, Op()); }".into(),
        ),
    ];
    for (header, code) in uses {
        let source = format!(
            "#include <{header}>\nstruct Op {{ __device__ int operator()(int, int) const {{ return {DOT}; }} }};\n{code}"
        );
        assert_eq!(findings(&source, "--arch gfx942,gfx1100"), ["error missing-feature gfx1100"], "{header}");
    }
}

#[test]
fn visiting_variants_instantiates_every_combination() {
    let source = format!(
        "#include <variant>
         template <bool A, bool B> __global__ void k(int *p) {{ if constexpr (!A && B) *p = {DOT}; }}
         using Flag = std::variant<std::true_type, std::false_type>;
         void run(Flag x, Flag y) {{ std::visit([](auto a, auto b) {{ k<a, b><<<1, 1>>>(nullptr); }}, x, y); }}"
    );
    assert_eq!(findings(&source, "--arch gfx1100"), ["error missing-feature gfx1100"]);
}

#[test]
fn versions_follow_the_release() {
    let source = "#include <hip/hip_runtime.h>\n#include <rocm-core/rocm_version.h>\n\
                  #if HIP_VERSION >= 60300000 && ROCM_VERSION_MAJOR >= 6 && __HIP_ARCH_HAS_WARP_SHUFFLE__\n#error new\n#endif\n";
    for (release, is_new) in
        [("--rocm 6.2", false), ("--rocm 6.3", true), ("--clang 17", false), ("--clang 22", true)]
    {
        assert_eq!(
            findings(source, &format!("--arch gfx942 {release}")).len(),
            usize::from(is_new),
            "{release}"
        );
    }
}

/// Real Clang builds the first two, and the third for some ways of making the value.
#[test]
fn a_pair_of_bfloat16_can_be_added_atomically() {
    let source = "#include <hip/hip_bf16.h>\n__global__ void add(__hip_bfloat162 *sum, __hip_bfloat162 v) {\n\
                  __builtin_amdgcn_global_atomic_fadd_v2bf16(sum, v);\n}\n";
    assert_eq!(findings(source, "--arch gfx942"), [""; 0]);
    assert_eq!(findings(source, "--arch gfx942 --rocm 6.4"), [""; 0]);
    let flat = source.replace("#include <hip/hip_bf16.h>", "struct __hip_bfloat162 { short x, y; };");
    assert_eq!(findings(&flat, "--arch gfx942"), ["warning backend-unsupported gfx942"]);
}

#[test]
fn a_test_or_a_benchmark_instantiates_its_kernel_for_each_type() {
    let fixture =
        "template <class T> struct Dot : testing::Test { T *p; };\nusing Elements = testing::Types<TYPES>;";
    let body = "{ k<<<1, 1>>>(this->p); EXPECT_EQ(*this->p, 0) << \"not zero\"; }";
    let typed = format!("{fixture} TYPED_TEST_SUITE(Dot, Elements); TYPED_TEST(Dot, Runs) {body}");
    let registered = format!(
        "{fixture} TYPED_TEST_SUITE_P(Dot); TYPED_TEST_P(Dot, Idles) {{}} TYPED_TEST_P(Dot, Runs) {body}
         REGISTER_TYPED_TEST_SUITE_P(Dot, Idles, Runs); INSTANTIATE_TYPED_TEST_SUITE_P(All, Dot, Elements);"
    );
    let benchmark = "template <class, class T> void run(benchmark::State &state) { for (auto _ : state) k<T><<<1, 1>>>(0); }";
    for (header, code) in [
        ("gtest/gtest.h", &*typed),
        ("gtest/gtest.h", &registered),
        (
            "catch2/catch_all.hpp",
            "TEMPLATE_TEST_CASE(\"\", \"\", TYPES) { SECTION(\"\") { k<TestType><<<1, 1>>>(0); } }",
        ),
        ("benchmark/benchmark.h", &format!("{benchmark} BENCHMARK(run<TYPES>)->UseManualTime();")),
        (
            "benchmark/benchmark.h",
            &format!("{benchmark} int main() {{ benchmark::RegisterBenchmark(\"\", &run<TYPES>); }}"),
        ),
        (
            "hip/hip_runtime.h",
            "void f() { hipLaunchKernelGGL(k<std::tuple_element_t<1, std::tuple<TYPES>>>, 1, 1, 0, 0, nullptr); }",
        ),
    ] {
        let source = |types: &str| {
            format!(
                "#define HIP_TEMPLATE_KERNEL_LAUNCH\n#include <{header}>\n#include <tuple>
                 template <class T> __global__ void k(T *p) {{ if constexpr (sizeof(T) == 1) *p = {DOT}; }}\n{}",
                code.replace("TYPES", types)
            )
        };
        assert_eq!(
            findings(&source("int, char"), "--arch gfx1100"),
            ["error missing-feature gfx1100"],
            "{code}"
        );
        assert_eq!(findings(&source("int, float"), "--arch gfx1100"), [""; 0], "{code}");
    }
}
