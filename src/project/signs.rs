//! Tells a file's language, and whether it is GPU code, from its text.

use std::sync::Arc;

use super::platform::Platform;
use crate::options::{Dialect, Language};
use crate::source::{self, Place, SourceFile, Symbol};

pub const LINE_ENDS: [char; 2] = ['\n', '\r'];
/// They keep `f(cl_kernel kernel, void *data)` from being read as `kernel void`.
const PHRASE_ENDS: [char; 2] = [',', ';'];
const HIP_WORDS: &[&str] = &[
    "__global__",
    "__device__",
    "__shared__",
    "__constant__",
    "__managed__",
    "__launch_bounds__",
    "__syncthreads",
    "threadIdx",
    "hipLaunchKernelGGL",
    "__HIP_DEVICE_COMPILE__",
];
const CUDA_CALLS: &[&str] = &["cudaMalloc", "cudaMemcpy", "cudaDeviceSynchronize"];
const CPP_WORDS: &[&str] = &["template", "namespace", "constexpr", "typename", "static_cast", "decltype"];
const OPENCL_WORDS: &[&str] = &[
    "__kernel",
    "__global",
    "__local",
    "__constant",
    "__private",
    "OPENCL",
    "get_global_id",
    "get_local_id",
];
const AMD_PREFIXES: &[&str] = &["__builtin_amdgcn_", "__gfx", "__GFX", "__AMDGCN", "__AMDGPU", "__amdgcn"];
const MNEMONIC_PREFIXES: &[&str] = &[
    "v_",
    "s_",
    "ds_",
    "flat_",
    "global_load_",
    "global_store_",
    "global_atomic_",
    "buffer_load_",
    "buffer_store_",
    "buffer_atomic_",
    "scratch_load_",
    "scratch_store_",
];

/// What the words of a C-family file, outside its comments, give away.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signs {
    hip: bool,
    /// Leaving out what host code shares, such as `__host__ __device__` and `#define TABLE __constant__`.
    hip_statements: bool,
    names_hip: bool,
    calls_cuda: bool,
    cpp: bool,
    opencl: bool,
    amd: bool,
    openmp_target: bool,
    /// The macro in `KERNEL void f(`.
    kernel_macro: Option<Symbol>,
}

#[derive(Clone, Copy)]
struct Line {
    in_directive: bool,
    is_for_host_too: bool,
}

impl Signs {
    pub fn of(file: &Arc<SourceFile>) -> Self {
        let code = without_raw_strings(without_comments(file));
        let mut signs = Self::default();
        let mut has_asm = false;
        let mut previous = "";
        for line in code.split(LINE_ENDS) {
            let context = Line {
                in_directive: line.trim_start().starts_with('#'),
                is_for_host_too: line.contains("__host__"),
            };
            // Keywords count only outside strings: host code often carries a kernel's source in one.
            for (index, part) in line.split('"').enumerate() {
                if index % 2 == 1 {
                    signs.amd |= has_asm && has_instruction(part);
                    signs.names_hip |= context.in_directive && words(part).any(names_hip);
                    continue;
                }
                // A launch, but not the marker of a merge conflict.
                signs.hip_statements |= part.contains("<<<") && !part.contains("<<<<");
                for phrase in part.split_inclusive(PHRASE_ENDS) {
                    for word in words(phrase) {
                        signs.add_word(previous, word, context);
                        has_asm |= word.trim_matches('_') == "asm";
                        previous = word;
                    }
                    if phrase.ends_with(PHRASE_ENDS) {
                        previous = "";
                    }
                }
            }
        }
        signs.hip |= signs.hip_statements;
        signs
    }

    fn add_word(&mut self, previous: &str, word: &str, line: Line) {
        let Line { in_directive, is_for_host_too } = line;
        let is_shared = in_directive || is_for_host_too;
        if HIP_WORDS.contains(&word) || matches!((previous, word), ("__attribute__", "global" | "device")) {
            self.hip = true;
            self.hip_statements |= !is_shared || matches!(word, "__global__" | "global" | "threadIdx");
        }
        self.openmp_target |= in_directive && matches!((previous, word), ("omp" | "declare", "target"));
        if word == "void" && previous.contains("KERNEL") {
            self.kernel_macro = Some(Symbol::identifier(previous));
        }
        self.calls_cuda |= CUDA_CALLS.iter().any(|start| word.starts_with(start));
        self.cpp = self.cpp || CPP_WORDS.contains(&word);
        self.opencl |= OPENCL_WORDS.contains(&word) || (previous, word) == ("kernel", "void");
        self.amd |= is_amd_name(word);
        self.names_hip = self.names_hip || (in_directive || word.starts_with("hip")) && names_hip(word);
    }

    pub fn language(self) -> Option<Language> {
        if self.hip || self.cpp { Some(Language::Hip) } else { self.opencl.then_some(Language::OpenCl) }
    }

    pub fn has_openmp_target(self) -> bool {
        self.openmp_target
    }

    pub fn is_hip(self) -> bool {
        self.hip
    }

    pub fn kernel_macro(self) -> Option<Symbol> {
        self.kernel_macro
    }

    /// Whether it has AMD's builtins, macros or assembly.
    pub fn has_amd_code(self) -> bool {
        self.amd
    }

    /// Whether it was written with HIP or AMD's GPUs in mind.
    pub fn names_hip(self) -> bool {
        self.amd || self.names_hip
    }

    pub fn calls_cuda(self) -> bool {
        self.calls_cuda
    }

    /// Whether it makes a C++ file that includes it a GPU file.
    pub fn has_gpu_statements(self) -> bool {
        self.hip_statements || self.amd || self.openmp_target
    }

    pub fn is_gpu_code(self) -> bool {
        self.hip || self.amd || self.has_openmp_target() || (self.opencl && !self.cpp)
    }
}

/// The comments of a file in any of our languages.
pub fn comments(file: &Arc<SourceFile>) -> Vec<Place> {
    source::comments(file, Dialect::default_for(Language::Hip))
}

/// The text with a space in the place of each comment.
pub fn without_comments(file: &Arc<SourceFile>) -> String {
    let mut code = String::with_capacity(file.text.len());
    let mut from = 0;
    for Place { range, .. } in comments(file) {
        code.push_str(&file.text[from..range.start as usize]);
        code.push(' ');
        from = range.end as usize;
    }
    code + &file.text[from..]
}

/// Text that is no file's, such as one line.
pub fn snippet(text: &str) -> Arc<SourceFile> {
    Arc::new(SourceFile::new(Default::default(), text.into()))
}

/// Gives a raw string the form of an ordinary one, on a single line.
fn without_raw_strings(code: String) -> String {
    if !code.contains("R\"") {
        return code;
    }
    let strings = source::Strings::of(snippet(&code));
    strings.map_literals(|inside| inside.replace(['"', '\n', '\r'], ";"))
}

/// One of the compiler's builtins or macros for AMD's GPUs.
pub fn is_amd_name(word: &str) -> bool {
    word.starts_with("__") && AMD_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

/// `hipMalloc`, `USE_ROCM`, or the first word of `<hip/hip_runtime.h>`.
fn names_hip(word: &str) -> bool {
    word.strip_prefix("hip").is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || Platform::mentioned_in(word) == Some(Platform::Amd)
}

pub fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some())
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether a statement in the string of an `asm` starts with one of AMD's mnemonics.
fn has_instruction(literal: &str) -> bool {
    let mut statements = literal.split("\\n").flat_map(|line| line.split([';', '(', ':']));
    statements.any(|statement| is_mnemonic(statement.trim_start().trim_start_matches("\\t").trim_start()))
}

pub fn is_mnemonic(word: &str) -> bool {
    MNEMONIC_PREFIXES
        .iter()
        .any(|prefix| word.get(..prefix.len()).is_some_and(|s| s.eq_ignore_ascii_case(prefix)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_in_comments_and_strings_do_not_count() {
        assert!(
            !Signs::of(&snippet("// __global__\nconst char *source = \"__kernel void f() {}\";"))
                .is_gpu_code()
        );
    }

    #[test]
    fn hip_is_told_even_if_its_qualifiers_are_spelt_otherwise() {
        for code in [
            "void f() { k<<<1, 1>>>(); }",
            "KERNEL void k() { f(threadIdx.x); }",
            "__attribute__((global)) void k();",
        ] {
            assert!(Signs::of(&snippet(code)).is_hip(), "{code}");
        }
    }

    #[test]
    fn inline_assembly_is_told_by_its_mnemonics() {
        assert!(Signs::of(&snippet("void f() { __asm__(\"s_nop 0\"); }")).is_gpu_code());
        assert!(!Signs::of(&snippet("void f() { __asm__(\"cpuid\"); }")).is_gpu_code());
    }

    #[test]
    fn a_header_is_in_the_language_of_its_keywords() {
        assert_eq!(Signs::of(&snippet("kernel void f() {}")).language(), Some(Language::OpenCl));
        assert_eq!(Signs::of(&snippet("template <int N> int f();")).language(), Some(Language::Hip));
        assert_eq!(Signs::of(&snippet("int f(void);")).language(), None);
        assert_eq!(
            Signs::of(&snippet("void f(K kernel, void *p), g(K kernel);\nvoid h();")).language(),
            None
        );
    }
}
