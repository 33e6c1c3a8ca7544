//! Small substitutes for the headers of HIP, PyTorch and other libraries, for machines that lack them.

use super::{EMPTY, Embedded, compiler_header, embed, find};
use crate::options::{CompileOptions, Language, RocmRelease};

const HIP: &[Embedded] = &embed!("stand_ins":
    "hip/device_functions.h" "hip/hip_bf16.h" "hip/hip_bfloat16.h" "hip/hip_common.h" "hip/hip_complex.h"
    "hip/hip_cooperative_groups.h" "hip/hip_ext.h" "hip/hip_ext_ocp.h" "hip/hip_fp16.h" "hip/hip_fp8.h"
    "hip/hip_math_constants.h" "hip/hip_runtime.h" "hip/hip_runtime_api.h" "hip/hip_vector_types.h"
    "hip/hip_version.h" "hip/shared_macros.h" "hip/small_float.h" "hip/texture_functions.h"
    "hip/warp_functions.h"
);

/// The release that brought each of HIP's newer headers. Code asks for them with `__has_include`.
const INTRODUCED: &[(&str, RocmRelease)] = &[
    ("hip/hip_ext_ocp.h", RocmRelease { major: 7, minor: 0 }),
    ("hip/hip_fp8.h", RocmRelease { major: 6, minor: 2 }),
];

const LIBRARIES: &[Embedded] = &embed!("stand_ins":
    "benchmark/benchmark.h" "catch2/catch.hpp" "rccl/rccl.h" "rocrand/rocrand_kernel.h"
    "ATen/Dispatch.h" "c10/core/ScalarType.h" "c10/macros/Macros.h" "gtest/gtest.h" "hipcub/hipcub.hpp"
    "hiprand/hiprand_kernel.h" "pybind11/pybind11.h" "rocm-core/rocm_version.h" "rocprim/rocprim.hpp"
    "thrust/thrust.h" "torch/all.h" "torch/extension.h"
);

/// The one of `LIBRARIES` that serves the headers whose names start so. The first match counts.
const SERVED_BY: &[(&str, &str)] = &[
    ("ATen/", "torch/all.h"),
    ("THC/", "torch/all.h"),
    ("c10/macros/", "c10/macros/Macros.h"),
    ("c10/util/BFloat16", "c10/core/ScalarType.h"),
    ("c10/util/Float8", "c10/core/ScalarType.h"),
    ("c10/util/Half", "c10/core/ScalarType.h"),
    ("c10/", "torch/all.h"),
    ("catch2/", "catch2/catch.hpp"),
    ("doctest/", "catch2/catch.hpp"),
    ("gmock/", "gtest/gtest.h"),
    ("gtest/", "gtest/gtest.h"),
    ("hiprand_kernel.h", "hiprand/hiprand_kernel.h"),
    ("hipcub/", "hipcub/hipcub.hpp"),
    ("pybind11/", "pybind11/pybind11.h"),
    ("rccl.h", "rccl/rccl.h"),
    ("rocm_version.h", "rocm-core/rocm_version.h"),
    ("rocprim/", "rocprim/rocprim.hpp"),
    ("rocrand_kernel.h", "rocrand/rocrand_kernel.h"),
    ("thrust/", "thrust/thrust.h"),
    ("torch/python.h", "torch/extension.h"),
    ("torch/version.h", "c10/macros/Macros.h"),
    ("torch/", "torch/all.h"),
];

const C: &[Embedded] = &embed!("stand_ins/c": "assert.h" "inttypes.h" "math.h" "stdlib.h" "string.h");

const CPP: &[Embedded] = &embed!("stand_ins/cpp":
    "algorithm" "array" "bit" "complex" "concepts" "cstddef" "cstdint" "cstring" "functional" "initializer_list"
    "limits" "memory" "new" "numeric" "optional" "span" "string" "string_view" "thread" "tuple" "type_traits"
    "utility" "variant" "vector"
);

/// The remaining standard and POSIX C headers.
const OTHER_C: &str = "\
    aio.h alloca.h complex.h ctype.h dirent.h dlfcn.h endian.h errno.h execinfo.h fcntl.h fenv.h getopt.h \
    glob.h libgen.h locale.h malloc.h memory.h netdb.h poll.h pthread.h pwd.h regex.h sched.h semaphore.h \
    setjmp.h signal.h stdatomic.h strings.h syslog.h termios.h tgmath.h threads.h time.h uchar.h unistd.h \
    wchar.h wctype.h";

/// The remaining standard C++ headers.
const OTHER_CPP: &str = "\
    any atomic barrier bitset charconv chrono codecvt compare condition_variable coroutine cxxabi.h \
    deque exception execution expected filesystem flat_map flat_set format forward_list fstream future \
    generator iomanip ios iosfwd iostream istream latch list locale map mdspan memory_resource mutex numbers \
    ostream print queue random ranges ratio regex scoped_allocator semaphore set shared_mutex \
    source_location spanstream sstream stack stacktrace stdexcept stdfloat stop_token streambuf \
    syncstream system_error typeindex typeinfo unordered_map unordered_set valarray version";

/// Folders of the operating system's headers.
const SYSTEM_FOLDERS: &str = "arpa linux netinet sys";

/// ROCm's other libraries, whose headers are `NAME/...` or, in old releases, `NAME.h`. Their names stay
/// undeclared, so device code that uses one is undecided.
const ROCM_LIBRARIES: &str = "\
    amd_smi hip hipblas hipblas-common hipblaslt hipfft hiprand hipsolver hipsparse hipsparselt hiptensor hsa \
    miopen rccl rocblas rocfft rocm-core rocm_smi rocprofiler rocprofiler-sdk rocprofiler-sdk-roctx rocrand \
    rocsolver rocsparse roctracer rocwmma";

/// How the macros start that the real headers define, other than those with reserved names.
const MACRO_PREFIXES: &str = "\
    AMDSMI_ AT_ BENCHMARK_ C10_ CATCH_ CAFFE2_ CUB_ GTEST_ HIP HSA_ MIOPEN_ NCCL_ PYBIND11_ PY_ RCCL_ ROCBLAS_ ROCFFT_ ROCM_ \
    ROCPRIM_ ROCPROFILER_ ROCRAND_ ROCSOLVER_ ROCSPARSE_ ROCTRACER_ ROCTX_ ROCWMMA_ THRUST_ TORCH_ hip roc";

/// The last resort for a header that no directory holds.
pub fn stand_in(name: &str, options: &CompileOptions) -> Option<Embedded> {
    match options.dialect.language {
        Language::C => c_header(name),
        Language::Hip => c_header(name)
            .or_else(|| cpp_header(name))
            .or_else(|| library_header(name))
            .or_else(|| rocm_header(name, options)),
        _ => None,
    }
}

/// Whether a real header could define this macro although its stand-in does not. A project's own it cannot.
pub fn may_define(name: &str) -> bool {
    name.starts_with('_') || MACRO_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
}

fn c_header(name: &str) -> Option<Embedded> {
    if name == "stdio.h" {
        return compiler_header("stddef.h");
    }
    let is_known = lists(OTHER_C, name) || folder(name).is_some_and(|folder| lists(SYSTEM_FOLDERS, folder));
    find(C, name).or(is_known.then_some(EMPTY))
}

fn cpp_header(name: &str) -> Option<Embedded> {
    let name = if name == "iterator" { "array" } else { name };
    let is_known = lists(OTHER_CPP, name) || folder(name) == Some("experimental");
    find(CPP, name).or(is_known.then_some(EMPTY)).or_else(|| {
        let wrapped = format!("{}.h", name.strip_prefix('c')?);
        compiler_header(&wrapped).or_else(|| c_header(&wrapped))
    })
}

fn library_header(name: &str) -> Option<Embedded> {
    if name == "Python.h" {
        return Some(EMPTY);
    }
    let serving = || SERVED_BY.iter().find(|(start, _)| name.starts_with(start));
    find(LIBRARIES, name).or_else(|| find(LIBRARIES, serving()?.1))
}

/// Whether one of HIP's headers came after the release that the options name.
pub fn is_newer_than_release(name: &str, options: &CompileOptions) -> bool {
    INTRODUCED
        .iter()
        .any(|&(header, since)| header == name && options.rocm_release.is_some_and(|it| it < since))
}

fn rocm_header(name: &str, options: &CompileOptions) -> Option<Embedded> {
    if is_newer_than_release(name, options) {
        return None;
    }
    // A build that searches ROCm's `include/hip` itself may leave out the folder's name.
    let searches_hip =
        || options.include_dirs.iter().chain(&options.system_dirs).any(|dir| dir.ends_with("include/hip"));
    if name.starts_with("hip_") && searches_hip() {
        return find(HIP, &format!("hip/{name}"));
    }
    let public_name = name.strip_prefix("hip/amd_detail/amd_").map(|rest| format!("hip/{rest}"));
    let library = folder(name).or(name.strip_suffix(".h"));
    let is_known = library.is_some_and(|library| lists(ROCM_LIBRARIES, library));
    find(HIP, public_name.as_deref().unwrap_or(name)).or(is_known.then_some(EMPTY))
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn folder(name: &str) -> Option<&str> {
    name.split_once('/').map(|(folder, _)| folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(name: &str, language: Language) -> Option<&'static str> {
        stand_in(name, &CompileOptions::new(language)).map(|header| header.name)
    }

    #[test]
    fn other_spellings_reach_the_same_header() {
        assert_eq!(resolved("cassert", Language::Hip), Some("assert.h"));
        assert_eq!(resolved("climits", Language::Hip), Some("limits.h"));
        assert_eq!(resolved("hip/amd_detail/amd_hip_bf16.h", Language::Hip), Some("hip/hip_bf16.h"));
        assert_eq!(resolved("c10/util/Half.h", Language::Hip), Some("c10/core/ScalarType.h"));
        assert_eq!(resolved("ATen/cuda/CUDAContext.h", Language::Hip), Some("torch/all.h"));
    }

    #[test]
    fn real_headers_define_only_their_own_macros() {
        assert!(["HIP_ENABLE_X", "__GLIBC__", "ROCWMMA_VERSION_MAJOR"].into_iter().all(may_define));
        assert!(!["USE_ROCM", "WAVE_SIZE", "GGML_USE_HIP"].into_iter().any(may_define));
    }

    #[test]
    fn known_libraries_are_empty_and_a_projects_headers_stay_missing() {
        for name in
            ["iostream", "cerrno", "sys/stat.h", "hipblas/hipblas.h", "rocblas.h", "rocwmma/rocwmma.hpp"]
        {
            assert_eq!(resolved(name, Language::Hip), Some(EMPTY.name), "{name}");
        }
        for name in ["config.h", "common", "cuda_runtime.h", "src/hip/kernel.h"] {
            assert_eq!(resolved(name, Language::Hip), None, "{name}");
        }
    }

    #[test]
    fn hips_folder_may_be_left_out_where_the_build_searches_it() {
        let mut options = CompileOptions::new(Language::Hip);
        assert_eq!(stand_in("hip_fp16.h", &options), None);
        options.include_dirs.push("/opt/rocm/include/hip".into());
        assert_eq!(stand_in("hip_fp16.h", &options).map(|header| header.name), Some("hip/hip_fp16.h"));
    }

    #[test]
    fn a_release_lacks_the_headers_that_came_after_it() {
        let has_fp8 = |minor| {
            let rocm_release = Some(RocmRelease { major: 6, minor });
            let options = CompileOptions { rocm_release, ..CompileOptions::new(Language::Hip) };
            stand_in("hip/hip_fp8.h", &options).is_some()
        };
        assert!(has_fp8(2) && !has_fp8(1));
    }

    #[test]
    fn each_language_gets_only_its_own_headers() {
        assert_eq!(resolved("stdlib.h", Language::C), Some("stdlib.h"));
        assert_eq!(resolved("vector", Language::C), None);
        assert_eq!(resolved("stdlib.h", Language::OpenCl), None);
    }

    #[test]
    fn every_include_of_a_stand_in_resolves() {
        for header in HIP.iter().chain(C).chain(CPP).chain(LIBRARIES) {
            for name in
                header.text.lines().filter_map(|line| line.strip_prefix("#include <")?.strip_suffix('>'))
            {
                let is_found = compiler_header(name).is_some() || resolved(name, Language::Hip).is_some();
                let is_optional = header.text.contains(&format!("__has_include(<{name}>)"));
                assert!(is_found || is_optional, "{} includes {name}", header.name);
            }
        }
    }
}
