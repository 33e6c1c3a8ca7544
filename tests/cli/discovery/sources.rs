//! Which files of a bare clone are for AMD's GPUs, and for which of them.

use super::{KERNEL, found};
use crate::support::Sandbox;

const NONE: [&str; 0] = [];

#[test]
fn cpp_that_includes_gpu_code_at_any_depth_is_checked() {
    let kernel =
        format!("template <class T> {KERNEL}template <class T> void run(T) {{ dot<T><<<1, 1>>>(0); }}\n");
    let sandbox = Sandbox::with(&[
        ("app/main.cpp", "#include <lib/api.h>\nint main() { run(1); }\n"),
        ("include/lib/api.h", "#include \"dot.ipp\"\n"),
        ("include/lib/dot.ipp", &kernel),
        ("app/host.cpp", "#include <lib/shared.h>\n#error for the host\n"),
        ("app/plain.c", "#include <lib/shared.h>\n#error for the host\n"),
        ("include/lib/shared.h", "#ifdef __HIPCC__\n__host__ __device__ inline void f() {}\n#endif\n"),
    ]);
    assert_eq!(found(&sandbox, ""), ["include/lib/dot.ipp:1 missing-feature"]);
    sandbox.run("check --arch gfx906").expect(0, "passed over 2 files with no code for AMD GPUs");
    sandbox.run("check --arch gfx906 --verbose").expect(0, "passed over app/plain.c");
}

#[test]
fn a_file_for_nvidia_only_is_passed_over_with_its_headers() {
    let ptx = "__global__ void k(float x) { asm(\"cvt.rn.f16.f32 %0, %0;\" : \"+f\"(x)); }\n";
    let sandbox = Sandbox::with(&[
        ("gemm.cu", "#include <cutlass/cutlass.h>\n#include \"tile.cuh\"\n"),
        ("tile.cuh", "#error needs CUTLASS\n"),
        ("ptx.cu", &format!("#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\n#else\n{ptx}#endif\n")),
        ("plain.cu", "#include <cuda_runtime.h>\n__global__ void k() {}\n"),
        ("both.cu", &format!("#ifdef __CUDA_ARCH__\n{ptx}#else\n{KERNEL}#endif\n")),
    ]);
    assert_eq!(sandbox.findings("--arch gfx900"), ["both.cu:4 error missing-feature gfx900"]);
    sandbox.run("check --arch gfx906").expect(0, "passed over 4 files for NVIDIA GPUs only");
}

#[test]
fn cmake_tells_which_files_only_the_cuda_build_has() {
    let cmake = "project(p)\nset(SOURCES a.cu)\nif(RUNTIME STREQUAL \"CUDA\")\n list(APPEND SOURCES b.cu)\nendif()\n\
                 enable_language(HIP)\nadd_library(l ${SOURCES})\n";
    let sandbox = Sandbox::with(&[("CMakeLists.txt", cmake), ("a.cu", "#error a\n"), ("b.cu", "#error b\n")]);
    assert_eq!(found(&sandbox, ""), ["a.cu:1 compile-error"]);
    assert_eq!(found(&sandbox, "b.cu"), ["b.cu:1 compile-error"]);
}

#[test]
fn cuda_sources_are_checked_where_the_hip_build_lists_only_their_translations() {
    let cmake = "project(p)\nif(USE_CUDA)\nadd_library(c a.cu)\nendif()\nif(USE_ROCM)\ninclude(Hipify.cmake)\n\
                 add_library(h ${PROJECT_BINARY_DIR}/a.hip)\nendif()\n";
    let sandbox = Sandbox::with(&[("CMakeLists.txt", cmake), ("a.cu", "#error a\n")]);
    assert_eq!(found(&sandbox, ""), ["a.cu:1 compile-error"]);
}

#[test]
fn the_hip_build_may_take_files_out_of_a_list() {
    let cmake = "project(p)\nset(SOURCES a.cu b.cu)\nif(WITH_CUDA)\nadd_library(l ${SOURCES})\nelseif(WITH_HIP)\n\
                 list(REMOVE_ITEM SOURCES b.cu)\nadd_library(l ${SOURCES})\nendif()\n";
    let sandbox = Sandbox::with(&[("CMakeLists.txt", cmake), ("a.cu", "#error a\n"), ("b.cu", "#error b\n")]);
    assert_eq!(found(&sandbox, ""), ["a.cu:1 compile-error"]);
}

#[test]
fn kernels_in_strings_are_checked_at_their_lines() {
    let raw = format!("#error for the host\nauto a = R\"hip(\n{KERNEL})hip\";\n");
    let joined = "const char *b = \"#define DOT(x) \\\\\\n\"\n  \"__builtin_amdgcn_sdot4(x, x, 0, 0)\\n\" // why\n\
                  \"__kernel void k(__global int *p) { // \\\"note\\\"\\n\"\n  \"  *p = DOT(*p); }\";\n";
    let appended = "void f(std::string &s) {\n s = \"kernel void k(global int *p) {\";\n\
                    s += \"*p = __builtin_amdgcn_sdot4(1, 1, 0, 0); }\";\n}\n";
    let sandbox = Sandbox::with(&[
        ("raw.cpp", &raw),
        ("joined.c", joined),
        ("appended.cpp", appended),
        ("read.h", &format!("auto a = R\"(\n\n{KERNEL})\";\n")),
        ("user.hip", "#include \"read.h\"\n"),
        ("allowed.cpp", &format!("auto a = R\"(\n// gfxlint: allow missing-feature\n{KERNEL})\";\n")),
        ("message.cpp", "auto m = \"a __global__ function must return void\";\n"),
    ]);
    let expected = ["appended.cpp:3", "joined.c:4", "raw.cpp:3", "read.h:3"];
    assert_eq!(found(&sandbox, ""), expected.map(|place| format!("{place} missing-feature")));
    sandbox.run("check --arch gfx900 --format short").expect(1, "joined.c:4:11: error");
    sandbox.run("check --arch gfx906").expect(0, "passed over 1 file");
}

#[test]
fn a_kernel_macro_may_be_defined_by_a_file_that_the_host_puts_first() {
    let sandbox = Sandbox::with(&[
        ("hip/common.hip", "#define KERNEL extern \"C\" __global__\n"),
        ("shared/sum.cc", "KERNEL void sum(int *p) { *p = DOT(*p); }\n"),
    ]);
    assert_eq!(
        found(&sandbox, "'-DDOT(x)=__builtin_amdgcn_sdot4(x,x,0,0)'"),
        ["shared/sum.cc:1 missing-feature"]
    );
}

#[test]
fn assembly_is_checked_for_the_gpu_that_it_names() {
    let dot = "v_dot4_i32_i8 v0, v1, v2, v3\n";
    let sandbox = Sandbox::with(&[
        ("a.s", &format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n{dot}")),
        ("b_gfx908.s", dot),
        ("gfx90a/c.s", dot),
        ("gfx803/d.s", dot),
        ("gfx940/e.s", dot),
        ("clrx_gfx900.asm", &format!(".amdcl2\n.gpu GFX900\n{dot}")),
    ]);
    assert_eq!(sandbox.findings("--arch gfx900"), ["gfx803/d.s:1 error unsupported-instruction gfx803"]);
    sandbox
        .run("check")
        .expect(1, "1 file in another assembler's syntax, 1 file for a GPU that this Clang lacks");
    assert_eq!(found(&sandbox, "b_gfx908.s"), ["b_gfx908.s:1 unsupported-instruction"]);
}

#[test]
fn assembly_for_a_family_is_checked_for_the_chosen_gpus_in_it() {
    let sandbox = Sandbox::with(&[("k_gfx9.s", "v_dot4_i32_i8 v0, v1, v2, v3\n")]);
    assert_eq!(sandbox.findings(""), NONE);
    assert_eq!(
        sandbox.findings("--arch gfx900,gfx1010"),
        ["k_gfx9.s:1 error unsupported-instruction gfx900"]
    );
}

#[test]
fn assembly_is_checked_for_the_wave_size_that_it_names() {
    let compare = "v_cmp_eq_u32_e64 s[0:1], v0, v1\n";
    let wave64 = format!("{compare}.amdhsa_kernel k\n.amdhsa_wavefront_size32 0\n.end_amdhsa_kernel\n");
    let sandbox = Sandbox::with(&[("wave32.s", compare), ("wave64.s", &wave64)]);
    let findings = sandbox.findings("--arch gfx1030");
    let fails = |place: &str| findings.iter().any(|finding| finding.starts_with(place));
    assert!(fails("wave32.s:1 ") && !fails("wave64.s:1 "), "{findings:?}");
}

#[test]
fn an_opencl_file_may_be_one_raw_string() {
    let kernel = "R\"(\n__kernel void f(__global int *p) { *p = __builtin_amdgcn_sdot4(1, 2, 3, 0); }\n)\"\n";
    assert_eq!(found(&Sandbox::with(&[("k.opencl", kernel)]), ""), ["k.opencl:2 missing-feature"]);
}
