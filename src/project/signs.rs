//! Tells a file's language, and whether it is GPU code, from its text.

use std::sync::Arc;

use super::paths::BYTE_ORDER_MARK;
use crate::options::{Dialect, Language};
use crate::source::{self, Place, SourceFile};

pub const LINE_ENDS: [char; 2] = ['\n', '\r'];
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
const AMD_DIRECTIVE_PREFIXES: &[&str] = &["amdgcn_", "amdgpu_", "amdhsa_", "amd_kernel_code"];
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
    cpp: bool,
    opencl: bool,
    amd: bool,
}

impl Signs {
    pub fn of(file: &Arc<SourceFile>) -> Self {
        let code = without_comments(file);
        let mut signs = Self::default();
        let mut has_asm = false;
        let mut previous = "";
        // Keywords count only outside strings: host code often carries a kernel's source in one.
        for (index, part) in code.split(LINE_ENDS).flat_map(|line| line.split('"').enumerate()) {
            if index % 2 == 1 {
                signs.amd |= has_asm && words(part).any(is_mnemonic);
                continue;
            }
            // A launch, but not the marker of a merge conflict.
            signs.hip |= part.contains("<<<") && !part.contains("<<<<");
            for word in words(part) {
                signs.hip |= HIP_WORDS.contains(&word)
                    || matches!((previous, word), ("__attribute__", "global" | "device"));
                signs.cpp |= CPP_WORDS.contains(&word);
                signs.opencl |= OPENCL_WORDS.contains(&word) || (previous, word) == ("kernel", "void");
                signs.amd |= AMD_PREFIXES.iter().any(|prefix| word.starts_with(prefix));
                has_asm |= word.trim_matches('_') == "asm";
                previous = word;
            }
        }
        signs
    }

    pub fn language(self) -> Option<Language> {
        if self.hip || self.cpp { Some(Language::Hip) } else { self.opencl.then_some(Language::OpenCl) }
    }

    pub fn is_hip(self) -> bool {
        self.hip
    }

    pub fn is_gpu_code(self) -> bool {
        self.hip || self.amd || (self.opencl && !self.cpp)
    }
}

/// Whether an assembly file has a directive or an instruction of AMD's GPUs.
pub fn is_amd_assembly(file: &Arc<SourceFile>) -> bool {
    without_comments(file).split(LINE_ENDS).map(statement_of).any(is_amd_statement)
}

/// A line of assembly without its label and comment.
fn statement_of(line: &str) -> &str {
    let code = line.split(';').next().unwrap_or_default().trim_start_matches(BYTE_ORDER_MARK).trim();
    code.split_once(": ").or(code.split_once(":\t")).map_or(code, |(_label, rest)| rest.trim())
}

fn is_amd_statement(statement: &str) -> bool {
    if let Some(directive) = statement.strip_prefix('.') {
        return AMD_DIRECTIVE_PREFIXES.iter().any(|prefix| directive.starts_with(prefix));
    }
    // Another processor's labels, macros and symbols may be named like our instructions.
    let first_word = statement.split_whitespace().next().unwrap_or_default();
    is_mnemonic(first_word) && !first_word.contains([':', '(']) && !statement.contains('=')
}

/// The target ID in an assembly file's `.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"`.
pub fn assembly_target(file: &Arc<SourceFile>) -> Option<String> {
    let code = without_comments(file);
    let operand = code.split(LINE_ENDS).find_map(|line| statement_of(line).strip_prefix(".amdgcn_target"))?;
    Some(operand.split('"').nth(1)?.split_once("--")?.1.into())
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

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn is_mnemonic(word: &str) -> bool {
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
    }

    #[test]
    fn other_processors_assembly_is_not_ours() {
        assert!(is_amd_assembly(&snippet("start: v_mov_b32 v0, v[1:1]\n")));
        assert!(is_amd_assembly(&snippet("\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n")));
        assert!(!is_amd_assembly(&snippet(
            "s_loop:\n  movq %rax, %rbx ; v_mov_b32\n  jmp s_loop\ns_size = 4\n"
        )));
    }
}
