//! How one file is compiled, apart from the GPU and the Clang version.

mod inferred;

use std::path::PathBuf;

pub use inferred::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

/// A release of ROCm, which is also the major and minor version of its HIP.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RocmRelease {
    pub major: u8,
    pub minor: u8,
}

impl std::fmt::Display for RocmRelease {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}

/// The machine that launches the kernels. HIP and OpenMP give the GPU its macros and the sizes of its types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Host {
    #[default]
    X86Linux,
    Arm64Linux,
    PowerLinux,
    /// Windows with Microsoft's libraries.
    Msvc,
    MinGw,
}

impl Host {
    /// There `long` has 32 bits, `wchar_t` is an unsigned 16, and `size_t` is `unsigned long long`.
    pub fn is_windows(self) -> bool {
        matches!(self, Self::Msvc | Self::MinGw)
    }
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
    /// `-imacros`: read before `forced_includes`, for their macros alone.
    pub macro_includes: Vec<PathBuf>,
    /// In command-line order.
    pub macros: Vec<MacroFlag>,
    /// Whether the driver's defaults apply (host macros, standard and HIP headers), which `-cc1` lacks.
    pub driver_defaults: bool,
    /// `-nogpuinc`: the driver leaves out its HIP runtime wrapper.
    pub no_gpu_includes: bool,
    /// `-nogpulib`: the device libraries and their control constants, such as `__oclc_ISA_version`, are not linked in.
    pub no_gpu_libraries: bool,
    /// `-emit-llvm`, `-flto`, `-fgpu-rdc` and their like: code is selected only after other files have been linked in.
    pub links_bitcode: bool,
    /// `--hip-path`, else `--rocm-path`, else the installation that holds the compiler.
    pub rocm_path: Option<PathBuf>,
    /// From `--rocm`, or from the compiler's path or version file.
    pub rocm_release: Option<RocmRelease>,
    /// The default in code for the GPU alone, which has no host.
    pub host: Host,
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
    /// The device side of OpenMP offloading, in C or `plain_cpp`. It has the host's macros and headers, and only its
    /// `target` regions, its `declare target` entities and what they use are emitted.
    pub openmp_offload: bool,
    /// CUDA's headers and names stand for HIP's, as they do after PyTorch's hipify.
    pub hipify: bool,
    /// A way of offloading that is not read, such as `SYCL`. It leaves the file undecided.
    pub unread_model: Option<&'static str>,
    /// `-fno-exceptions`.
    pub no_exceptions: bool,
    /// `-fno-rtti`.
    pub no_rtti: bool,
    pub inferred: Inferred,
    /// `-Wa,-defsym,NAME=VALUE`.
    pub assembler_symbols: Vec<(String, String)>,
    /// Whether the triple names another system than HSA, or the code object is older than version 4.
    pub has_other_abi: bool,
    /// `None` is the language's default.
    pub lax_vectors: Option<LaxVectors>,
    /// Whether the level is above `-O0`; `None` when no flag says.
    pub optimize: Option<bool>,
    /// `-munsafe-fp-atomics`.
    pub unsafe_fp_atomics: bool,
    /// Whether to work out the LDS of the kernels that fit too, for the matrix.
    pub measures_lds: bool,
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
            macro_includes: Vec::new(),
            macros: Vec::new(),
            driver_defaults: true,
            no_gpu_includes: false,
            no_gpu_libraries: false,
            links_bitcode: false,
            rocm_path: None,
            rocm_release: None,
            host: Host::default(),
            sysroot: None,
            opencl_header: None,
            has_aux_triple: false,
            hip_host_side: false,
            plain_cpp: false,
            openmp_offload: false,
            hipify: false,
            unread_model: None,
            no_exceptions: false,
            no_rtti: false,
            assembler_symbols: Vec::new(),
            has_other_abi: false,
            inferred: Inferred::default(),
            lax_vectors: None,
            optimize: None,
            unsafe_fp_atomics: false,
            measures_lds: false,
            warning_flags: Vec::new(),
        }
    }

    /// Whether the back end gets this file's code and nothing else.
    pub fn is_compiled_alone(&self) -> bool {
        self.no_gpu_libraries && !self.links_bitcode
    }

    /// Whether a host compiles the file too, and so lends the GPU its macros, types and headers.
    pub fn has_host(&self) -> bool {
        self.openmp_offload || self.dialect.language == Language::Hip && !self.plain_cpp
    }
}
