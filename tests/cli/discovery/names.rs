//! Names that no file which was read declares.

use super::found;
use crate::support::Sandbox;

const RUNTIME: &str = "#include <hip/hip_runtime.h>\n";
const USES_REAL: &str = "__global__ void scale(real *p) { p[threadIdx.x] = SQRT(*p); }\n";

fn expect(files: &[(&str, &str)], status: i32, text: &str) {
    Sandbox::with(files).run("check --arch gfx900 -- --sysroot=empty").expect(status, text);
}

#[test]
fn a_name_that_nothing_could_supply_is_a_doubt() {
    expect(
        &[("k.hip", &format!("{RUNTIME}{USES_REAL}"))],
        3,
        "'SQRT', which is declared in no file that was read",
    );
}

#[test]
fn a_host_program_or_an_includer_may_supply_a_name() {
    let kernel = format!("{RUNTIME}{USES_REAL}");
    expect(&[("k.hip", &kernel), ("host.py", "hiprtcCreateProgram(text)")], 0, "1 passed");
    expect(&[("k.cuh", &kernel)], 0, "1 passed");
    let part = format!("#ifndef SQRT\n#error define SQRT first\n#endif\n{kernel}");
    let whole = "typedef float real;\n#define SQRT(x) x\n#include \"part.hip\"\n";
    expect(&[("part.hip", &part), ("whole.hip", whole)], 0, "2 passed");
    expect(&[("k.cuh", &format!("#include <fast/math.h>\n{kernel}"))], 3, "from a header that was not read");
}

#[test]
fn hips_runtime_is_there_for_code_that_takes_it_for_granted() {
    let kernel =
        "#include <stdio.h>\n__global__ void k(float4 *p) { p[threadIdx.x] = make_float4(0, 0, 0, 0); }\n";
    expect(&[("k.cu", kernel)], 0, "1 passed");
    expect(
        &[("k.cu", &format!("{kernel}void f(void **p) {{ cudaMalloc(p, 4); }}"))],
        2,
        "1 file for NVIDIA GPUs only",
    );
}

#[test]
fn what_is_the_same_for_every_gpu_is_no_doubt() {
    for code in [
        "#include <glm/glm.hpp>\nusing V = glm::vec3;\n__global__ void k(V *p) { p[0] = glm::cross(p[1], p[2]); }",
        "#include <hipblas/hipblas.h>\nusing Handle = hipblasHandle_t;\n__global__ void k() {}",
        "#include <rocsparse/rocsparse.h>\n#include <vendor.h>\n__global__ void k(rocsparse_int *p) { rocsparse_int n = *p; }",
        "#include \"lib/export.hpp\"\nLIB_EXPORT void f();\n__global__ void k(int *p) { *p = LIB_VERSION; }",
        "#include <vendor.h>\nvoid run(void (*kernel)(int)) { kernel<<<1, 1>>>(0); }",
        "#include <hwloc.h>\n#if HWLOC_AT_LEAST(2)\nint depth;\n#endif\n__global__ void k() {}",
        "#include <rccl/rccl.h>\n#if NCCL_VERSION_CODE < NCCL_VERSION(2, 13, 0)\n#error too old\n#endif",
    ] {
        expect(&[("k.hip", &format!("{RUNTIME}{code}\n"))], 0, "1 passed");
    }
    let offloaded = "#include <mpi.h>\nvoid f(int *p) {\n#pragma omp target\n*p = 0;\n}\n";
    expect(&[("k.c", offloaded)], 0, "1 passed");
}

#[test]
fn a_missing_function_like_macro_still_matters_where_it_hides_a_failure() {
    let code = format!("#include <vendor.h>\n#if AT_LEAST(2)\n{}#endif\n", super::KERNEL);
    assert_eq!(found(&Sandbox::with(&[("k.hip", &code)]), ""), ["k.hip:2 undecided"]);
}

#[test]
fn a_value_that_the_build_works_out_is_no_doubt() {
    let kernel = format!("{RUNTIME}__global__ void k(int *p) {{ *p = threadIdx.x % LANES; }}\n");
    expect(&[("k.hip", &kernel)], 3, "'LANES'");
    expect(&[("k.hip", &kernel), ("builder.py", "flags.append('-DLANES=%s' % lanes())")], 0, "1 passed");
}

#[test]
fn a_gpu_library_gets_one_warning_that_names_its_header() {
    let code = "#include <rocwmma/rocwmma.hpp>\n__global__ void k(float *p) {\n  rocwmma::fragment<float> sum;\n  \
                rocwmma::fill_fragment(sum, 0.f);\n  rocwmma::store_matrix_sync(p, sum);\n}\n";
    assert_eq!(found(&Sandbox::with(&[("k.hip", code)]), "-- --sysroot=empty"), ["k.hip:3 undecided"]);
    expect(&[("k.hip", code)], 3, "'rocwmma/rocwmma.hpp', a header that was not read");
}
