//! The ways in which dialects split text into tokens differently.

use crate::options::{Dialect, Language};
use crate::since;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lexicon {
    pub(super) cpp: bool,
    pub(super) spaceship: bool,
    pub(super) raw_strings: bool,
    pub(super) unicode_strings: bool,
    pub(super) utf8_characters: bool,
    pub(super) digit_separators: bool,
    pub assembly: bool,
}

impl Lexicon {
    pub fn new(dialect: Dialect, clang_version: u8) -> Self {
        let newest = Self::from(dialect);
        Self {
            raw_strings: newest.raw_strings && (newest.cpp || clang_version >= since::HAS_RAW_STRINGS_IN_C),
            ..newest
        }
    }
}

/// As the newest Clang has it.
impl From<Dialect> for Lexicon {
    fn from(dialect: Dialect) -> Self {
        let cpp = dialect.is_cpp();
        let c_since = |year| dialect.language == Language::C && dialect.standard >= year;
        let cpp_since = |year| cpp && dialect.standard >= year;
        let assembly = matches!(dialect.language, Language::Assembly | Language::AssemblyWithPreprocessor);
        Self {
            cpp,
            spaceship: cpp_since(2020),
            raw_strings: cpp_since(2011) || c_since(1999) && dialect.gnu,
            unicode_strings: cpp_since(2011) || c_since(2011),
            utf8_characters: cpp_since(2017) || c_since(2023),
            digit_separators: cpp_since(2014) || c_since(2023),
            assembly,
        }
    }
}
