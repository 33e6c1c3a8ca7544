//! Macros that no command gives: those that are inferred, and those that stay unknown.

use super::{KERNEL, found, guarded};
use crate::support::{DOT, Sandbox};

const NONE: [&str; 0] = [];
const FAILS: [&str; 1] = ["k.hip:2 missing-feature"];

/// What a kernel under a directive comes to beside one other file.
fn beside(name: &str, text: &str, directive: &str) -> Vec<String> {
    found(&Sandbox::with(&[(name, text), ("k.hip", &guarded(directive))]), "k.hip")
}

#[test]
fn a_switch_between_hip_and_cuda_is_set_to_hip() {
    let sandbox = Sandbox::with(&[("k.hip", &guarded("ifdef LIB_USE_HIP"))]);
    sandbox.run("check --arch gfx900").expect(1, "inferred flags: -DLIB_USE_HIP");
    assert_eq!(found(&sandbox, "-U LIB_USE_HIP"), NONE);
    assert_eq!(found(&sandbox, "-D LIB_USE_CUDA"), NONE);
    assert_eq!(beside("other.h", "#define LIB_USE_HIP\n", "ifdef LIB_USE_HIP"), NONE);
    assert_eq!(beside("other.h", "", "ifdef NO_HIP"), NONE);

    let by_headers =
        format!("#ifndef RED\n#include <cuda.h>\n#else\n#include <hip/hip_runtime.h>\n{KERNEL}#endif\n");
    assert_eq!(found(&Sandbox::with(&[("k.cu", &by_headers)]), ""), ["k.cu:5 missing-feature"]);
}

#[test]
fn a_compile_command_leaves_nothing_to_infer() {
    let database = r#"[{"directory": ".", "file": "k.hip", "command": "hipcc -c k.hip"}]"#;
    assert_eq!(beside("compile_commands.json", database, "ifdef USE_HIP"), NONE);
    let sandbox = Sandbox::with(&[("k.hip", &guarded("ifdef USE_HIP"))]);
    assert_eq!(found(&sandbox, "k.hip -D OTHER"), FAILS);
    assert_eq!(found(&sandbox, "k.hip -D OTHER -I ."), NONE);
}

#[test]
fn cmake_is_read_as_for_hip_with_default_options() {
    let defines = |cmake: &str| beside("CMakeLists.txt", &format!("project(p)\n{cmake}"), "if N == 2");
    for cmake in [
        "set(SIZE 2 CACHE STRING \"\")\nadd_definitions(-DN=${SIZE})",
        "option(USE_ROCM \"\" OFF)\nif(USE_ROCM AND NOT WIN32)\nadd_compile_definitions(N=2)\nendif()",
        "if(USE_CUDA)\nadd_definitions(-DN=1)\nelse()\nstring(APPEND CMAKE_HIP_FLAGS \" -DN=2\")\nendif()",
        "function(add name)\nadd_executable(${name} ${ARGN})\ntarget_compile_definitions(${name} PRIVATE N=2)\n\
         endfunction()\nadd(app k.hip)",
        "add_library(a INTERFACE)\ntarget_compile_definitions(a INTERFACE N=2)\nadd_library(p::a ALIAS a)\n\
         add_library(b k.hip)\ntarget_link_libraries(b PRIVATE p::a)",
        "option(TESTS \"\" OFF)\nif(TESTS)\nadd_executable(t k.hip)\ntarget_compile_definitions(t PRIVATE N=2)\nendif()",
        "add_compile_options($<$<COMPILE_LANGUAGE:HIP>:-DN=2>)",
        "set_source_files_properties(k.hip PROPERTIES COMPILE_FLAGS \"-O2 -DN=2\")",
    ] {
        assert_eq!(defines(cmake), FAILS, "{cmake}");
    }
    for cmake in [
        "option(FAST \"\" OFF)\nif(FAST)\nadd_definitions(-DN=2)\nendif()",
        "add_library(a k.hip)\nadd_library(b l.hip)\ntarget_compile_definitions(b PUBLIC N=2)",
        "add_executable(t k.hip)\noption(FAST \"\" OFF)\nif(FAST)\ntarget_compile_definitions(t PRIVATE N=2)\nendif()",
        "option(DL \"\" OFF)\nif(DL)\nadd_library(t MODULE k.hip)\ntarget_compile_definitions(t PRIVATE N=2)\n\
         else()\nadd_library(t k.hip)\nendif()",
        "option(MMA \"\" ON)\nif(NOT MMA)\nadd_compile_definitions(N=2)\nendif()",
        "function(unused)\nadd_definitions(-DN=2)\nendfunction() # add_definitions(-DN=2)",
        "function(again)\nagain()\nagain()\nendfunction()\nagain()\nif(\"(",
    ] {
        assert_eq!(defines(cmake), NONE, "{cmake}");
    }
    assert_eq!(defines("if(Foo_FOUND)\nadd_definitions(-DN=2)\nendif()"), ["k.hip:1 undecided"]);
}

#[test]
fn an_option_is_unknown_where_the_projects_top_file_is_missing() {
    let cmake = "if(NOT WITH_DOT)\nadd_definitions(-DNO_DOT)\nendif()";
    let sandbox = Sandbox::with(&[("CMakeLists.txt", cmake), ("k.hip", &guarded("ifndef NO_DOT"))]);
    assert_eq!(found(&sandbox, ""), ["k.hip:2 undecided"]);
    assert_eq!(found(&sandbox, "-D OTHER"), FAILS);
}

#[test]
fn the_hip_build_of_cuda_sources_may_stand_beside_them() {
    let sandbox = Sandbox::with(&[
        ("CMakeLists.txt", "project(p)"),
        ("cuda/CMakeLists.txt", "add_definitions(-DN=1)"),
        ("cuda/k.cu", &guarded("if N == 2")),
        ("rocm/CMakeLists.txt", "find_package(hip)\nfile(GLOB S ../cuda/*.cu)\nadd_definitions(-DN=2)"),
    ]);
    assert_eq!(found(&sandbox, "cuda/k.cu"), ["cuda/k.cu:2 missing-feature"]);
    assert_eq!(found(&sandbox, "cuda/k.cu -DN=3"), NONE);
}

#[test]
fn gpu_flags_are_hints_too() {
    let kernel = "__global__ void k(long *p) { *p = __builtin_amdgcn_ballot_w32(true); }\n";
    let sandbox = Sandbox::with(&[("k.hip", kernel)]);
    sandbox.run("check --arch gfx1100").expect(0, "0 errors");
    sandbox.write("setup.py", "Extension(extra_compile_args=['-mwavefrontsize64'])");
    sandbox.run("check --arch gfx1100").expect(1, "wavefrontsize32");
}

#[test]
fn a_pytorch_extension_is_translated_to_hip() {
    assert_eq!(beside("setup.py", "CUDAExtension('k', ['k.hip'])", "ifdef TORCH_EXTENSION_NAME"), FAILS);
    let source =
        format!("#include <torch/extension.h>\n#include <cuda_runtime.h>\n{}", guarded("ifdef USE_ROCM"));
    let sandbox = Sandbox::with(&[("k.cu", &source)]);
    assert_eq!(sandbox.findings("--arch gfx900"), ["k.cu:4 error missing-feature gfx900"]);
}

#[test]
fn pytorch_takes_its_cuda_build_for_amds_gpus_too() {
    let sandbox = Sandbox::with(&[
        ("setup.py", "if cuda:\n  CUDAExtension(define_macros=[('WITH_CUDA', None)])"),
        ("CMakeLists.txt", "project(p)\nif(WITH_CUDA)\nadd_library(p k.cu)\nendif()"),
        ("k.cu", "#include \"dot_hip.cuh\"\n"),
        ("dot.cuh", &guarded("ifdef WITH_CUDA")),
        ("l.cu", "#include \"dot.cuh\"\n"),
    ]);
    assert_eq!(found(&sandbox, "l.cu"), ["dot.cuh:2 missing-feature"]);
    sandbox.run("check").expect(1, "Checked 2 files");
    assert_eq!(found(&sandbox, "k.cu -D WITH_CUDA"), ["dot.cuh:2 missing-feature"]);
}

#[test]
fn macros_that_hide_builtins_are_named() {
    let sandbox = Sandbox::with(&[("k.hip", &(guarded("ifdef FAST") + "#ifdef LOUD\nint x;\n#endif\n"))]);
    sandbox.run("check --arch gfx900").expect(0, "taken as undefined: FAST\n");
}

#[test]
fn a_missing_header_may_decide_a_condition() {
    let after = |header: &str, code: &str| {
        found(&Sandbox::with(&[("k.hip", &format!("#include {header}\n{code}"))]), "-- --sysroot=.")
    };
    assert_eq!(after("\"tuning.h\"", &guarded("if USE_DOT")), ["k.hip:2 undecided"]);
    assert_eq!(after("\"tuning.h\"", &guarded("ifndef NO_DOT")), ["k.hip:3 undecided"]);
    let through_macro = format!("#if FAST\n#define DOT\n#endif\n{}", guarded("ifdef DOT"));
    assert_eq!(after("\"tuning.h\"", &through_macro), ["k.hip:2 undecided"]);
    assert_eq!(after("\"tuning.h\"", "#if LOUD\nvoid say();\n#endif\n"), NONE);
    assert_eq!(after("<mpi.h>", &guarded("if USE_DOT")), NONE);
    assert_eq!(after("<mpi.h>", &guarded("if MPI_VERSION > 2")), ["k.hip:2 undecided"]);
    assert_eq!(after("<vector>", &guarded("if __has_include(<rocwmma/rocwmma.hpp>)")), ["k.hip:2 undecided"]);
    assert_eq!(after("<hip/hip_runtime.h>", "#ifndef MINE\n#error no\n#endif\n"), ["k.hip:3 compile-error"]);
}

#[test]
fn the_host_program_may_define_a_kernels_macros() {
    let sandbox = Sandbox::with(&[
        ("divide.cl", "#if 64 / TILE > 4\n#endif\n#if N == 1\n#else\n#error N must be 1\n#endif\n"),
        ("switch.cl", &format!("#ifdef FAST\n{DOT}#endif\n")),
        ("value.cl", &format!("#if WIDTH < 4\n{DOT}#endif\n")),
    ]);
    assert_eq!(found(&sandbox, ""), ["value.cl:2 undecided"]);
    assert_eq!(found(&sandbox, "value.cl -DWIDTH=1"), ["value.cl:2 missing-feature"]);
    sandbox.write("host.c", "void f() { clBuildProgram(0); }\n");
    assert_eq!(found(&sandbox, "switch.cl"), ["switch.cl:1 undecided"]);
    sandbox.run("check --arch gfx906").expect(0, "0 warnings");

    let defaults = "#if WIDTH\n#endif\n#ifndef N\n#define N 0\n#endif\n#if !N\n#error N\n#endif\n\
                    #ifdef __gfx900__\n#error old\n#endif\n";
    sandbox.write("defaults.cl", defaults);
    assert_eq!(found(&sandbox, "defaults.cl"), ["defaults.cl:7 undecided", "defaults.cl:10 compile-error"]);
}

#[test]
fn the_configuration_defines_macros_for_some_gpus() {
    let config =
        "arch = ['gfx900', 'gfx1010', 'gfx1100']\ndefine-for = { rdna3 = 'DOT', gfx900 = ['DOT=1'] }";
    let sandbox = Sandbox::with(&[("gfxlint.toml", config), ("k.hip", &guarded("ifdef DOT"))]);
    assert_eq!(sandbox.findings(""), ["k.hip:2 error missing-feature gfx900,gfx1100"]);
    sandbox.write("gfxlint.toml", "\n[define-for]\nrdna33 = 'DOT'");
    sandbox.run("check").expect(2, "gfxlint.toml:3: unknown GPU 'rdna33'");
}

#[test]
fn imacros_gives_macros_and_no_code() {
    let sandbox =
        Sandbox::with(&[("m.txt", &format!("#define DOT\n{KERNEL}")), ("k.hip", &guarded("ifdef DOT"))]);
    assert_eq!(found(&sandbox, "-- -imacros m.txt"), FAILS);
}

#[test]
fn cuda_sources_are_translated_where_a_script_or_a_module_does_so() {
    let source = format!("#include <cuda_fp16.h>\n{}", guarded("ifdef USE_ROCM"));
    let with = |name, text| {
        Sandbox::with(&[("ops/k.cu", &source), (name, text)]).run("check --arch gfx900 ops/k.cu")
    };
    let import = "from torch.utils.cpp_extension import load\n";
    let (listed, globbed) =
        (format!("{import}load('e', ['ops/k.cu'])"), format!("{import}load('e', glob('ops/*.cu'))"));
    with("ops/build.py", &listed).expect(1, "k.cu:3");
    with("ops/build.py", &globbed).expect(1, "k.cu:3");
    with("CMakeLists.txt", "project(p)\ninclude(cmake/Hipify.cmake)").expect(1, "translates CUDA to HIP");
    with("ops/build.py", import).expect(1, "'cuda_fp16.h' file not found");
}

#[test]
fn concepts_in_a_header_that_may_be_included_mean_cpp20() {
    let concept = "template <class T>\nconcept Any = true;\n";
    let includer = |macro_name| {
        format!("#if {macro_name}\n#include \"any.h\"\n#endif\n{}", guarded("if __cplusplus > 201703"))
    };
    let found_with =
        |macro_name| found(&Sandbox::with(&[("any.h", concept), ("k.hip", &includer(macro_name))]), "");
    assert_eq!(found_with("1"), ["k.hip:5 missing-feature"]);
    assert_eq!(found_with("__cpp_concepts"), NONE);
}
