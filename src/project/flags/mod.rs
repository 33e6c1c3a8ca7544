//! The Clang flags that matter here, from the driver or `-cc1`. All others are ignored.

mod arguments;
mod languages;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use arguments::{Argument, arguments, expand};
pub use arguments::{split_command, takes_value};
use languages::dialect_named;
pub use languages::language_named;

use crate::analysis::Action;
use crate::options::{CompileOptions, Dialect, Language, LaxVectors, MacroFlag};

const NVIDIA_PREFIXES: [&str; 2] = ["sm_", "compute_"];
/// Values of `--offload-arch` and `-mcpu` that leave the GPU open.
const PLACEHOLDERS: [&str; 3] = ["native", "amdgcnspirv", "generic"];

/// What a command line says, as far as it was read. Later flags apply on top of earlier ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Flags {
    /// The value of `-x`.
    pub language: Option<String>,
    pub triple: Option<String>,
    pub aux_triple: Option<String>,
    /// `--offload-arch`, including GPUs of other makers.
    pub offload_archs: Vec<String>,
    /// `-mcpu` or `-target-cpu`.
    pub cpu: Option<String>,
    /// Each as `+name` or `-name`.
    pub features: Vec<String>,
    /// `-fcuda-is-device`.
    pub device_side: bool,
    /// `--offload-host-only`.
    pub host_only: bool,
    pub action: Action,
    pub inputs: Vec<PathBuf>,
    /// The values of `-std` and `-cl-std`; the last that suits the language counts.
    standards: Vec<String>,
    /// `-idirafter`, which follows every `-isystem` wherever it stands.
    last_dirs: Vec<PathBuf>,
    gpu_flags: Vec<GpuFlag>,
    /// Its dialect is a placeholder, as the language is settled later.
    options: CompileOptions,
}

/// `-Xarch_gfx90a FLAG`.
#[derive(Clone, Debug, PartialEq)]
struct GpuFlag {
    gpu: String,
    flag: String,
    directory: PathBuf,
}

impl Default for Flags {
    fn default() -> Self {
        Self {
            language: None,
            triple: None,
            aux_triple: None,
            offload_archs: Vec::new(),
            cpu: None,
            features: Vec::new(),
            device_side: false,
            host_only: false,
            action: Action::SyntaxOnly,
            inputs: Vec::new(),
            standards: Vec::new(),
            last_dirs: Vec::new(),
            gpu_flags: Vec::new(),
            options: CompileOptions::new(Language::C),
        }
    }
}

impl Flags {
    /// Reads more arguments, whose relative paths start at `directory`.
    pub fn read(&mut self, words: &[String], directory: &Path) -> Result<()> {
        for argument in arguments(&expand(words, directory)?)? {
            match argument {
                Argument::Switch(flag) => self.switch_on(flag),
                Argument::Valued { flag, value } => self.set(flag, value, directory),
                Argument::ForGpu { gpu, flag } => self.gpu_flags.push(GpuFlag {
                    gpu: gpu.into(),
                    flag: flag.into(),
                    directory: directory.into(),
                }),
                Argument::Input(path) => self.inputs.push(path.into()),
            }
        }
        Ok(())
    }

    /// For each GPU that has flags of its own, these flags with those on top.
    pub fn by_gpu(&self) -> Result<BTreeMap<String, Self>> {
        let mut by_gpu = BTreeMap::new();
        for GpuFlag { gpu, flag, directory } in &self.gpu_flags {
            let own = by_gpu.entry(gpu.clone()).or_insert_with(|| self.clone());
            own.read(std::slice::from_ref(flag), directory)?;
        }
        Ok(by_gpu)
    }

    fn set(&mut self, flag: &str, value: &str, directory: &Path) {
        let options = &mut self.options;
        match flag {
            "-D" | "--define-macro" => options.macros.push(MacroFlag::Define(value.into())),
            "-U" | "--undefine-macro" => options.macros.push(MacroFlag::Undefine(value.into())),
            "-I" | "--include-directory" => options.include_dirs.push(directory.join(value)),
            "-iquote" => options.quote_dirs.push(directory.join(value)),
            "-idirafter" | "-isystem-after" => self.last_dirs.push(directory.join(value)),
            "-isystem" | "-cxx-isystem" | "-internal-isystem" | "-internal-externc-isystem" => {
                options.system_dirs.push(directory.join(value))
            }
            "-include" | "--include" | "-imacros" => {
                // A name that is not in the working directory is looked up like any `#include`.
                let nearby = directory.join(value);
                options.forced_includes.push(if nearby.exists() { nearby } else { value.into() });
            }
            "--rocm-path" => options.rocm_path = Some(directory.join(value)),
            "--hip-path" if options.rocm_path.is_none() => options.rocm_path = Some(directory.join(value)),
            "--sysroot" => options.sysroot = Some(directory.join(value)),
            "-x" | "--language" => self.language = (value != "none").then(|| value.into()),
            "-std" | "--std" | "-cl-std" => self.standards.push(value.into()),
            "-target" | "--target" | "-triple" => self.triple = Some(value.into()),
            "-aux-triple" => self.aux_triple = Some(value.into()),
            "-mcpu" | "-target-cpu" => self.cpu = Some(value.into()),
            "-target-feature" => self.features.extend(value.split(',').map(String::from)),
            "--offload-arch" | "--cuda-gpu-arch" | "--amdgpu-target" => {
                self.offload_archs.extend(value.split(',').map(String::from));
            }
            "--no-offload-arch" | "--no-cuda-gpu-arch" => {
                self.offload_archs
                    .retain(|arch| value != "all" && !value.split(',').any(|name| name == arch));
            }
            "-flax-vector-conversions" => {
                options.lax_vectors = Some(match value {
                    "none" => LaxVectors::None,
                    "integer" => LaxVectors::Integer,
                    _ => LaxVectors::All,
                });
            }
            _ => {}
        }
    }

    fn switch_on(&mut self, flag: &str) {
        let options = &mut self.options;
        match flag {
            "-ffast-math" | "-fno-fast-math" => self.set_macro("__FAST_MATH__", flag == "-ffast-math"),
            "-cl-fast-relaxed-math" => self.set_macro("__FAST_RELAXED_MATH__", true),
            "-fgpu-rdc" | "-fno-gpu-rdc" => self.set_macro("__CLANG_RDC__", flag == "-fgpu-rdc"),
            "-E" | "-Eonly" => self.action = Action::Preprocess,
            "-fsyntax-only" | "-ast-dump" | "-ast-print" | "-emit-pch" => self.action = Action::SyntaxOnly,
            "-c" | "-S" | "-emit-llvm" | "-emit-llvm-bc" | "-emit-llvm-only" | "-emit-obj"
            | "-emit-codegen-only" => {
                self.action = Action::EmitCode;
            }
            "-fcuda-is-device" => self.device_side = true,
            "--offload-host-only" | "--cuda-host-only" => self.host_only = true,
            "-mwavefrontsize64" => self.features.push("+wavefrontsize64".into()),
            "-mno-wavefrontsize64" => self.features.retain(|feature| feature != "+wavefrontsize64"),
            "-mcumode" => self.features.push("+cumode".into()),
            "-mno-cumode" => self.features.push("-cumode".into()),
            "-finclude-default-header" => options.opencl_header = Some(true),
            "-cl-no-stdinc" => options.opencl_header = options.opencl_header.or(Some(false)),
            "-nogpuinc" | "-nocudainc" | "--no-offload-inc" => options.no_gpu_includes = true,
            "-flax-vector-conversions" => options.lax_vectors = Some(LaxVectors::Integer),
            "-fno-lax-vector-conversions" => options.lax_vectors = Some(LaxVectors::None),
            "-munsafe-fp-atomics" => options.unsafe_fp_atomics = true,
            "-mno-unsafe-fp-atomics" => options.unsafe_fp_atomics = false,
            "-O0" | "-cl-opt-disable" => options.optimize = Some(false),
            "-w" => options.warning_flags.push("no-everything".into()),
            _ if flag.starts_with("-O") => options.optimize = Some(true),
            _ if flag.starts_with("-Wl,") || flag.starts_with("-Wa,") => {}
            _ => options.warning_flags.extend(flag.strip_prefix("-W").map(String::from)),
        }
    }

    /// Defines or takes back a macro that the compiler defines for a flag.
    fn set_macro(&mut self, name: &str, is_defined: bool) {
        let definition = MacroFlag::Define(name.into());
        self.options.macros.retain(|known| *known != definition);
        self.options.macros.extend(is_defined.then_some(definition));
    }

    /// Makes C++ mean C++ alone, all of which runs on the GPU.
    pub fn leave_out_hip(&mut self) {
        self.options.plain_cpp = true;
    }

    /// The AMD GPUs that the flags name.
    pub fn gpus(&self) -> Vec<String> {
        let cpu = self.cpu.clone().filter(|cpu| cpu.starts_with("gfx") || self.has_amd_triple());
        let names = self.offload_archs.iter().cloned().chain(cpu.or_else(|| self.triple_processor()));
        names
            .filter(|name| !is_nvidia_gpu(name) && !PLACEHOLDERS.iter().any(|it| name.starts_with(it)))
            .collect()
    }

    pub fn offloads_only_to_nvidia(&self) -> bool {
        !self.offload_archs.is_empty() && self.offload_archs.iter().all(|name| is_nvidia_gpu(name))
    }

    /// Whether `-x` names a language that is only for our GPUs, unlike `c++` and `cuda`.
    pub fn names_gpu_language(&self) -> bool {
        matches!(self.language.as_deref(), Some("hip" | "rocm" | "cl"))
    }

    /// The processor that a triple fixes: `amdgpu9.0a-` is gfx90a, and `amdgpu10.3-` is gfx10-3-generic.
    pub fn triple_processor(&self) -> Option<String> {
        let model = self.triple.as_ref()?.split('-').next()?.strip_prefix("amdgpu")?;
        match model.split_once('.') {
            Some((major, rest)) if rest.len() == 2 => Some(format!("gfx{major}{rest}")),
            _ => (!model.is_empty()).then(|| format!("gfx{}-generic", model.replace('.', "-"))),
        }
    }

    pub fn has_amd_triple(&self) -> bool {
        self.triple.as_deref().is_some_and(is_amd_triple)
    }

    /// Whether `-cl-std` asks for C++ for OpenCL.
    pub fn is_opencl_cpp(&self) -> bool {
        self.standards.iter().any(|name| name.to_ascii_lowercase().starts_with("clc++"))
    }

    pub fn options(&self, language: Language) -> CompileOptions {
        let named = self.standards.iter().rev().find_map(|name| dialect_named(name, language));
        let mut options = self.options.clone();
        options.dialect = named.unwrap_or(Dialect::default_for(language));
        options.system_dirs.extend_from_slice(&self.last_dirs);
        options
    }
}

fn is_nvidia_gpu(name: &str) -> bool {
    NVIDIA_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

pub fn is_amd_triple(triple: &str) -> bool {
    triple.starts_with("amdgcn") || triple.starts_with("amdgpu")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(command: &str) -> Flags {
        let mut flags = Flags::default();
        flags.read(&split_command(command).unwrap(), Path::new("/build")).unwrap();
        flags
    }

    #[test]
    fn values_may_be_attached_or_separate() {
        let options = read("-Ia -I b -isystem/c -isystem=/d -DX=1 -D 'Y=a b' -Wp,-UZ").options(Language::C);
        assert_eq!(options.include_dirs, [Path::new("/build/a"), Path::new("/build/b")]);
        assert_eq!(options.system_dirs, [Path::new("/c"), Path::new("/d")]);
        let define = |text: &str| MacroFlag::Define(text.into());
        assert_eq!(options.macros, [define("X=1"), define("Y=a b"), MacroFlag::Undefine("Z".into())]);
    }

    #[test]
    fn values_of_ignored_flags_are_not_read() {
        let flags = read("-o out.o -mllvm -Ofoo -Xarch_host -DHOST -include-pch a.pch -c k.hip");
        assert_eq!(flags.inputs, [Path::new("k.hip")]);
        assert_eq!(flags.options(Language::C), CompileOptions::new(Language::C));
    }

    #[test]
    fn only_amd_gpus_count() {
        let flags = read("--offload-arch=gfx90a:xnack+,gfx906 --offload-arch=sm_80 --no-offload-arch=gfx906");
        assert_eq!(flags.gpus(), ["gfx90a:xnack+"]);
        assert_eq!(read("-target amdgcn-amd-amdhsa -mcpu=fiji").gpus(), ["fiji"]);
        assert!(read("-mcpu=power9 --offload-arch=native").gpus().is_empty());
    }

    #[test]
    fn forwarded_flags_are_read() {
        let flags =
            read("-Xclang -target-feature -Xclang -dot1-insts -mwavefrontsize64 -mno-wavefrontsize64");
        assert_eq!(flags.features, ["-dot1-insts"]);
    }

    #[test]
    fn a_later_flag_takes_back_an_earlier_one() {
        let macros = read("-fgpu-rdc -fno-fast-math -ffast-math -fno-gpu-rdc").options(Language::Hip).macros;
        assert_eq!(macros, [MacroFlag::Define("__FAST_MATH__".into())]);
    }

    #[test]
    fn idirafter_comes_last() {
        let options = read("-idirafter /a -Xclang=-isystem/b").options(Language::C);
        assert_eq!(options.system_dirs, [Path::new("/b"), Path::new("/a")]);
    }

    #[test]
    fn a_standard_applies_to_its_own_language() {
        let flags = read("-std=c++20 -cl-std=CL2.0 -std=gnu11");
        let standard = |language| flags.options(language).dialect.standard;
        assert_eq!([Language::Hip, Language::OpenCl, Language::C].map(standard), [2020, 200, 2011]);
    }
}
