//! The names of languages and their standards.

use crate::options::{CompileOptions, Dialect, Host, Language};
use crate::since;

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

/// Each standard's spellings after `c` or `gnu`, its number, and the first Clang that takes those spellings.
const STANDARDS: &[(Language, &[&str], u16, u8)] = &[
    (Language::OpenCl, &["l", "l1.0"], 100, 16),
    (Language::OpenCl, &["l1.1"], 110, 16),
    (Language::OpenCl, &["l1.2"], 120, 16),
    (Language::OpenCl, &["l2.0"], 200, 16),
    (Language::OpenCl, &["l3.0"], 300, 16),
    (Language::C, &["89", "90", "iso9899:1990", "iso9899:199409"], 1989, 16),
    (Language::C, &["99", "9x", "iso9899:1999", "iso9899:199x"], 1999, 16),
    (Language::C, &["11", "1x", "iso9899:2011", "iso9899:201x"], 2011, 16),
    (Language::C, &["17", "18", "iso9899:2017", "iso9899:2018"], 2017, 16),
    (Language::C, &["2x"], 2023, 16),
    (Language::C, &["23"], 2023, 18),
    (Language::C, &["iso9899:2024"], 2023, 21),
    (Language::C, &["2y"], 2029, 19),
    (Language::Hip, &["++98", "++03"], 1998, 16),
    (Language::Hip, &["++11", "++0x"], 2011, 16),
    (Language::Hip, &["++14", "++1y"], 2014, 16),
    (Language::Hip, &["++17", "++1z"], 2017, 16),
    (Language::Hip, &["++20", "++2a"], 2020, 16),
    (Language::Hip, &["++2b"], 2023, 16),
    (Language::Hip, &["++23"], 2023, 17),
    (Language::Hip, &["++26", "++2c"], 2026, 17),
    (Language::Hip, &["++2d"], 2029, 23),
];

/// The value of a `-std` or `-cl-std` flag.
#[derive(Clone, Debug, PartialEq)]
pub struct Standard {
    pub flag: String,
    pub name: String,
}

impl Standard {
    /// The name without `c` or `gnu`, and whether it had `gnu`.
    fn spelling(&self) -> (String, bool) {
        let name = self.name.to_ascii_lowercase();
        let rest = name.strip_prefix("gnu").or(name.strip_prefix('c')).unwrap_or(&name);
        (rest.into(), name.starts_with("gnu"))
    }

    /// Whether it is meant for `language`, though it may be misspelt.
    pub fn is_for(&self, language: Language) -> bool {
        let (spelling, _) = self.spelling();
        match language {
            Language::Hip => spelling.starts_with("++"),
            Language::OpenCl => spelling.starts_with('l'),
            Language::C => spelling.starts_with(|c: char| c.is_ascii_digit() || c == 'i'),
            Language::Assembly | Language::AssemblyWithPreprocessor => false,
        }
    }

    pub fn is_opencl_cpp(&self) -> bool {
        self.spelling().0.starts_with("lc++")
    }

    /// The dialect, and the first Clang that knows it by this name.
    pub fn dialect(&self) -> Option<(Dialect, u8)> {
        let (spelling, gnu) = self.spelling();
        let known = STANDARDS.iter().find(|(_, spellings, ..)| spellings.contains(&spelling.as_str()));
        known.map(|&(language, _, standard, since)| (Dialect { language, standard, gnu }, since))
    }

    /// Clang's error, if it does not know the name.
    pub fn refusal(&self, clang: u8) -> Option<String> {
        let Self { flag, name } = self;
        let is_known = self.dialect().is_some_and(|(_, since)| since <= clang);
        (!is_known).then(|| format!("invalid value '{name}' in '{flag}={name}'"))
    }
}

/// What the driver picks when no standard is named.
pub fn default_dialect(options: &CompileOptions, clang: u8) -> Dialect {
    let usual = Dialect::default_for(options.dialect.language);
    if usual.is_cpp()
        && (options.host == Host::Msvc || !options.plain_cpp && clang < since::HIP_DEFAULTS_TO_CPP17)
    {
        Dialect { standard: 2014, gnu: false, ..usual }
    } else {
        usual
    }
}
