//! Tells from a name whether a macro, a build option, a folder or a header is for AMD's GPUs or for something else.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Platform {
    Amd,
    Nvidia,
    /// Another maker's GPUs, or a system other than Linux.
    Other,
}

const AMD_WORDS: &str = "hip rocm hipcc amd amdgpu";
const NVIDIA_WORDS: &str = "cuda cudatoolkit nvcc nvidia";
const OTHER_WORDS: &str = "\
    android apple ascend cann cygwin darwin dpcpp emscripten macos metal mingw msvc musa oneapi sycl win32 win64 \
    windows xpu";
/// What may follow the platform in the name of a switch, as in `HIP_FOUND`.
const SWITCH_ENDINGS: &str = "available backend build enabled found platform support";
/// A name with one of these switches something else than the platform.
const OTHER_SUBJECTS: &str = "check cpu debug disable fake mock no skip test trace verbose without";

/// Folders and headers that HIP has no counterpart of.
const NVIDIA_ONLY_HEADERS: &str = "\
    cuda cuda_awbarrier.h cuda_pipeline.h cuda_pipeline_primitives.h cudatypedefs.h cudnn.h cute cutlass mma.h \
    nvml.h optix.h";
const CUDA_HEADER_PREFIXES: [&str; 7] = ["cuda.h", "cuda_", "cub/", "cublas", "cufft", "curand", "cusparse"];
pub const PYTORCH_FOLDERS: [&str; 3] = ["torch/", "ATen/", "c10/"];

/// The parts of a name between its `_`, `-`, `/` and the like.
fn words(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

impl Platform {
    pub fn named(word: &str) -> Option<Self> {
        let known = [(AMD_WORDS, Self::Amd), (NVIDIA_WORDS, Self::Nvidia), (OTHER_WORDS, Self::Other)];
        known.into_iter().find(|(list, _)| lists(list, word)).map(|(_, platform)| platform)
    }

    /// The platform that some word of a text names, AMD's before the others.
    pub fn mentioned_in(text: &str) -> Option<Self> {
        words(text).filter_map(Self::named).min()
    }

    /// The platform that `USE_ROCM`, `MYLIB_CUDA` or `HIP_FOUND` turns on, but not `NO_HIP` or `HIP_GRAPHS`.
    pub fn switched_on_by(name: &str) -> Option<Self> {
        let platform = Self::named(words(name).rfind(|word| !lists(SWITCH_ENDINGS, word))?)?;
        (!words(name).any(|word| lists(OTHER_SUBJECTS, word))).then_some(platform)
    }

    pub fn is_switched_off_by(name: &str) -> bool {
        Self::switched_on_by(name).is_some_and(|platform| platform != Self::Amd)
    }
}

pub fn is_nvidia_only_header(name: &str) -> bool {
    name.split('/').next().is_some_and(|first| lists(NVIDIA_ONLY_HEADERS, first))
}

pub fn is_cuda_header(name: &str) -> bool {
    CUDA_HEADER_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

pub fn is_pytorch_header(name: &str) -> bool {
    PYTORCH_FOLDERS.iter().any(|folder| name.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_ends_in_its_platform() {
        for name in ["USE_ROCM", "mylib_ENABLE_HIP", "HIP_FOUND", "GPU_HIP_BACKEND"] {
            assert_eq!(Platform::switched_on_by(name), Some(Platform::Amd), "{name}");
        }
        for name in ["NO_HIP", "DEBUG_HIP", "HIP_GRAPHS", "USE_CHIP", "CPU_AMD", "LIB_CUDA_FA"] {
            assert_eq!(Platform::switched_on_by(name), None, "{name}");
        }
        assert!(Platform::is_switched_off_by("WITH_CUDA") && Platform::is_switched_off_by("WIN32"));
    }
}
