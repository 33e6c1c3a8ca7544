//! How one file is compiled, apart from the GPU and the Clang version.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    C,
    OpenCl,
    Hip,
    /// A `.s` file.
    Assembly,
    /// A `.S` file.
    AssemblyWithPreprocessor,
}

/// A language and its standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    pub language: Language,
    /// The year for C and C++ (2017); the version times 100 for OpenCL C (120).
    pub standard: u16,
    /// `-std=gnu*` as opposed to `-std=c*`.
    pub gnu: bool,
}

impl Dialect {
    /// What Clang picks when no standard is named.
    pub fn default_for(language: Language) -> Self {
        let standard = if language == Language::OpenCl { 120 } else { 2017 };
        Self { language, standard, gnu: language != Language::OpenCl }
    }

    pub fn is_cpp(self) -> bool {
        self.language == Language::Hip
    }

    pub fn is_opencl(self) -> bool {
        self.language == Language::OpenCl
    }
}

/// `-flax-vector-conversions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaxVectors {
    None,
    Integer,
    All,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MacroFlag {
    /// `-D`, as written: `NAME`, `NAME=VALUE` or `NAME(a)=VALUE`.
    Define(String),
    /// `-U`.
    Undefine(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CompileOptions {
    pub dialect: Dialect,
    /// `-iquote`.
    pub quote_dirs: Vec<PathBuf>,
    /// `-I`.
    pub include_dirs: Vec<PathBuf>,
    /// `-isystem` and `-idirafter`.
    pub system_dirs: Vec<PathBuf>,
    /// `-include`.
    pub forced_includes: Vec<PathBuf>,
    /// In command-line order.
    pub macros: Vec<MacroFlag>,
    /// Whether the driver's defaults apply (host macros, standard and HIP headers), which `-cc1` lacks.
    pub driver_defaults: bool,
    /// `-nogpuinc`: the driver leaves out its HIP runtime wrapper.
    pub no_gpu_includes: bool,
    /// `--rocm-path`.
    pub rocm_path: Option<PathBuf>,
    /// `--sysroot`: where the host's headers are looked for in place of `/`.
    pub sysroot: Option<PathBuf>,
    /// `-finclude-default-header` or `-cl-no-stdinc`; `None` follows `driver_defaults`.
    pub opencl_header: Option<bool>,
    /// `-aux-triple` on `-cc1`: the types of the other side of a HIP compile are known.
    pub has_aux_triple: bool,
    /// The host side of a HIP compile.
    pub hip_host_side: bool,
    /// C++ for the GPU alone, in which no function is the host's.
    pub plain_cpp: bool,
    /// `None` is the language's default.
    pub lax_vectors: Option<LaxVectors>,
    /// Whether the level is above `-O0`; `None` when no flag says.
    pub optimize: Option<bool>,
    /// `-munsafe-fp-atomics`.
    pub unsafe_fp_atomics: bool,
    /// `-W` flags without that prefix, in order: `no-unused-value`, `error`.
    pub warning_flags: Vec<String>,
}

impl CompileOptions {
    pub fn new(language: Language) -> Self {
        Self {
            dialect: Dialect::default_for(language),
            quote_dirs: Vec::new(),
            include_dirs: Vec::new(),
            system_dirs: Vec::new(),
            forced_includes: Vec::new(),
            macros: Vec::new(),
            driver_defaults: true,
            no_gpu_includes: false,
            rocm_path: None,
            sysroot: None,
            opencl_header: None,
            has_aux_triple: false,
            hip_host_side: false,
            plain_cpp: false,
            lax_vectors: None,
            optimize: None,
            unsafe_fp_atomics: false,
            warning_flags: Vec::new(),
        }
    }
}
