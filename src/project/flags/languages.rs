//! The names of languages and their standards.

use crate::options::{Dialect, Language};

/// The language that `-x` names, if it is one of ours. C++ and CUDA are read as HIP, and `rocm` is what Bazel's
/// compiler wrappers call it.
pub fn language_named(name: &str) -> Option<Language> {
    Some(match name {
        "c" | "c-header" | "cpp-output" => Language::C,
        "cl" | "cl-header" => Language::OpenCl,
        "hip" | "hip-cpp-output" | "rocm" | "cuda" | "cu" | "c++" | "c++-header" => Language::Hip,
        "assembler" => Language::Assembly,
        "assembler-with-cpp" => Language::AssemblyWithPreprocessor,
        _ => return None,
    })
}

/// The dialect that `-std` or `-cl-std` names, if it is one of `language`.
pub fn dialect_named(name: &str, language: Language) -> Option<Dialect> {
    let name = name.to_ascii_lowercase();
    let gnu = name.starts_with("gnu");
    let rest = name.strip_prefix("gnu").or_else(|| name.strip_prefix('c'))?;
    let standard = match (language, rest) {
        (Language::OpenCl, "l" | "l1.0") => 100,
        (Language::OpenCl, "l1.1") => 110,
        (Language::OpenCl, "l1.2") => 120,
        (Language::OpenCl, "l2.0") => 200,
        (Language::OpenCl, "l3.0") => 300,
        (Language::C, "89" | "90") => 1989,
        (Language::C, "99" | "9x") => 1999,
        (Language::C, "11" | "1x") | (Language::Hip, "++11" | "++0x") => 2011,
        (Language::C, "17" | "18") | (Language::Hip, "++17" | "++1z") => 2017,
        (Language::C, "23" | "2x") | (Language::Hip, "++23" | "++2b") => 2023,
        (Language::C, "2y") | (Language::Hip, "++26" | "++2c") => 2026,
        (Language::Hip, "++98" | "++03") => 1998,
        (Language::Hip, "++14" | "++1y") => 2014,
        (Language::Hip, "++20" | "++2a") => 2020,
        _ => return None,
    };
    Some(Dialect { language, standard, gnu })
}
