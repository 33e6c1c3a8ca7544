//! The compile options that decide what is predefined, as the tables spell them.

use super::Toolchain;
use super::table::{Table, admits, embedded, rank};
use crate::options::{CompileOptions, Language};

static MODES: Table<3> = embedded!("modes");

/// Version, language, standard, dialect and invocation.
pub(super) struct Mode([&'static str; 5]);

impl Mode {
    pub fn meets(&self, conditions: &[&str]) -> bool {
        conditions.iter().zip(self.0).all(|(condition, value)| admits(condition, value))
    }
}

pub(super) fn language_name(options: &CompileOptions) -> &'static str {
    match options.dialect.language {
        Language::C => "c",
        Language::OpenCl => "opencl",
        Language::Hip if options.plain_cpp => "cpp",
        Language::Hip if options.hip_host_side => "hip-host",
        Language::Hip => "hip-device",
        Language::Assembly | Language::AssemblyWithPreprocessor => "assembly",
    }
}

impl Toolchain {
    /// A standard that this version lacks counts as the nearest that it has.
    pub(super) fn mode(&self, options: &CompileOptions) -> Mode {
        let language = language_name(options);
        let standards = MODES.find(language).filter(|[_, _, clang, ..]| self.is_among(clang));
        let nearest = standards
            .min_by_key(|[_, standard, ..]| rank(standard).abs_diff(options.dialect.standard.into()));
        let is_gnu = match options.dialect.language {
            Language::C | Language::Hip => options.dialect.gnu,
            Language::OpenCl => false,
            Language::Assembly | Language::AssemblyWithPreprocessor => true,
        };
        let dialect = if is_gnu { "gnu" } else { "strict" };
        let invocation = if options.driver_defaults { "driver" } else { "cc1" };
        Mode([self.major, language, nearest.map_or("", |row| row[1]), dialect, invocation])
    }
}
