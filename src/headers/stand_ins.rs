//! Small substitutes for HIP's and the standard libraries' headers, for machines that lack them.

use super::{EMPTY, Embedded, compiler_header, embed, find};
use crate::options::{CompileOptions, Language};

const HIP: &[Embedded] = &embed!("stand_ins":
    "hip/device_functions.h" "hip/hip_bf16.h" "hip/hip_bfloat16.h" "hip/hip_common.h" "hip/hip_ext.h"
    "hip/hip_fp16.h" "hip/hip_fp8.h" "hip/hip_runtime.h" "hip/hip_runtime_api.h" "hip/hip_vector_types.h"
    "hip/hip_version.h" "hip/small_float.h"
);

const C: &[Embedded] = &embed!("stand_ins/c": "assert.h" "inttypes.h" "math.h" "stdlib.h");

const CPP: &[Embedded] = &embed!("stand_ins/cpp":
    "algorithm" "array" "bit" "concepts" "cstddef" "cstdint" "functional" "initializer_list" "limits" "memory"
    "new" "numeric" "string" "thread" "tuple" "type_traits" "utility" "vector"
);

/// The remaining standard and POSIX C headers.
const OTHER_C: &str = "\
    aio.h alloca.h complex.h ctype.h dirent.h dlfcn.h endian.h errno.h execinfo.h fcntl.h fenv.h getopt.h \
    glob.h libgen.h locale.h malloc.h memory.h netdb.h poll.h pthread.h pwd.h regex.h sched.h semaphore.h \
    setjmp.h signal.h stdatomic.h strings.h syslog.h termios.h tgmath.h threads.h time.h uchar.h unistd.h \
    wchar.h wctype.h";

/// The remaining standard C++ headers.
const OTHER_CPP: &str = "\
    any atomic barrier bitset charconv chrono codecvt compare complex condition_variable coroutine cxxabi.h \
    deque exception execution expected filesystem flat_map flat_set format forward_list fstream future \
    generator iomanip ios iosfwd iostream istream latch list locale map mdspan memory_resource mutex numbers \
    optional ostream print queue random ranges ratio regex scoped_allocator semaphore set shared_mutex \
    source_location span spanstream sstream stack stacktrace stdexcept stdfloat stop_token streambuf \
    string_view syncstream system_error typeindex typeinfo unordered_map unordered_set valarray \
    variant version";

/// Folders of the operating system's headers.
const SYSTEM_FOLDERS: &str = "arpa linux netinet sys";

/// ROCm's libraries, whose headers are `NAME/...` or, in old releases, `NAME.h`.
const ROCM_LIBRARIES: &str = "\
    amd_smi hip hipblas hipblas-common hipblaslt hipcub hipfft hiprand hipsolver hipsparse hipsparselt \
    hiptensor hsa miopen rccl rocblas rocfft rocm-core rocm_smi rocprofiler rocprofiler-sdk \
    rocprofiler-sdk-roctx rocprim rocrand rocsolver rocsparse roctracer rocwmma thrust";

/// The last resort for a header that no directory holds.
pub fn stand_in(name: &str, options: &CompileOptions) -> Option<Embedded> {
    match options.dialect.language {
        Language::C => c_header(name),
        Language::Hip => c_header(name).or_else(|| cpp_header(name)).or_else(|| rocm_header(name, options)),
        _ => None,
    }
}

fn c_header(name: &str) -> Option<Embedded> {
    if matches!(name, "stdio.h" | "string.h") {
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

fn rocm_header(name: &str, options: &CompileOptions) -> Option<Embedded> {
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
    }

    #[test]
    fn known_libraries_are_empty_and_a_projects_headers_stay_missing() {
        for name in ["iostream", "cerrno", "sys/stat.h", "hipblas/hipblas.h", "rocblas.h"] {
            assert_eq!(resolved(name, Language::Hip), Some(EMPTY.name), "{name}");
        }
        for name in ["config.h", "common", "torch/extension.h", "src/hip/kernel.h"] {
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
    fn each_language_gets_only_its_own_headers() {
        assert_eq!(resolved("stdlib.h", Language::C), Some("stdlib.h"));
        assert_eq!(resolved("vector", Language::C), None);
        assert_eq!(resolved("stdlib.h", Language::OpenCl), None);
    }

    #[test]
    fn every_include_of_a_stand_in_resolves() {
        for header in HIP.iter().chain(C).chain(CPP) {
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
