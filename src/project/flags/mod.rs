//! The Clang flags that matter here, from the driver or `-cc1`. All others are ignored.

mod arguments;
mod context;
mod effects;
mod implied;
mod languages;
mod offload;
mod windows;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use arguments::takes_value;
use arguments::{Argument, arguments};
pub use context::{Context, split_command};
use implied::Implied;
pub use languages::language_named;
use languages::{Standard, default_dialect};
pub use offload::is_amd_triple;
use offload::{Offload, host_named};
pub use windows::{Relocation, is_absolute_on_windows};

use crate::analysis::Action;
use crate::options::{CompileOptions, Dialect, Host, Language};
use crate::since;
use crate::toolchain::{PORTABLE, TargetError};

pub const PORTABLE_TRIPLE: &str = "spirv64-amd-amdhsa";

/// What a command line says, as far as it was read. Later flags apply on top of earlier ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Flags {
    /// The value of `-x`.
    pub language: Option<String>,
    pub triple: Option<String>,
    pub aux_triple: Option<String>,
    pub offload: Offload,
    /// `-mcpu` or `-target-cpu`.
    pub cpu: Option<String>,
    /// Each as `+name` or `-name`.
    pub features: Vec<String>,
    /// Whether they began with a compile command, and so are meant for this very file.
    pub is_from_command: bool,
    /// `-cc1`.
    pub is_front_end: bool,
    /// `-fcuda-is-device`.
    pub device_side: bool,
    pub action: Action,
    pub inputs: Vec<PathBuf>,
    /// The value of `-x` at each of `inputs`.
    input_languages: Vec<Option<String>>,
    /// The values of `-march`, which may be the host's or a GPU's.
    architectures: Vec<String>,
    /// The last that suits the language counts.
    standards: Vec<Standard>,
    /// `-idirafter`, which follows every `-isystem` wherever it stands.
    last_dirs: Vec<PathBuf>,
    /// `-Wa,-I`.
    assembler_dirs: Vec<PathBuf>,
    implied: Implied,
    /// For each GPU that `-Xarch_gfx90a` names, all the flags that apply to it.
    by_gpu: BTreeMap<String, Self>,
    /// Those of them that the compile command names.
    commands_gpus: BTreeSet<String>,
    /// Its dialect is a placeholder, as the language is settled later.
    options: CompileOptions,
}

impl Default for Flags {
    fn default() -> Self {
        Self {
            language: None,
            triple: None,
            aux_triple: None,
            offload: Offload::default(),
            cpu: None,
            features: Vec::new(),
            is_from_command: false,
            is_front_end: false,
            device_side: false,
            action: Action::SyntaxOnly,
            inputs: Vec::new(),
            input_languages: Vec::new(),
            architectures: Vec::new(),
            standards: Vec::new(),
            last_dirs: Vec::new(),
            assembler_dirs: Vec::new(),
            implied: Implied::default(),
            by_gpu: BTreeMap::new(),
            commands_gpus: BTreeSet::new(),
            options: CompileOptions::new(Language::C),
        }
    }
}

impl Flags {
    /// Reads more arguments, whose relative paths start at `directory`.
    pub fn read(&mut self, words: &[String], directory: &Path) -> Result<()> {
        if words.is_empty() { Ok(()) } else { self.read_in(words, &Context::new(directory)) }
    }

    /// The response files and configuration files that [`Self::read`] would read.
    pub fn argument_files(words: &[String], directory: &Path) -> Vec<PathBuf> {
        Context::new(directory).argument_files(words)
    }

    pub fn read_in(&mut self, words: &[String], context: &Context) -> Result<()> {
        let mut words = context.expand(words)?;
        if context.is_cl {
            words = windows::from_cl(&words);
        }
        for argument in arguments(&words)? {
            if let Argument::ForGpu { gpu, flag } = argument {
                let so_far = Self { by_gpu: BTreeMap::new(), ..self.clone() };
                self.by_gpu.entry(gpu.into()).or_insert(so_far).read_in(&[flag.into()], context)?;
            } else {
                self.for_all_gpus(|flags| flags.apply(&argument, context));
            }
        }
        Ok(())
    }

    /// Makes a change to the common flags and to those of each GPU.
    pub fn for_all_gpus(&mut self, change: impl Fn(&mut Self)) {
        self.by_gpu.values_mut().for_each(&change);
        change(self);
    }

    /// Ends a compile command. It forgets the inputs, and keeps the `-x` that precedes `file`.
    pub fn narrow_to(&mut self, file: &Path) {
        self.commands_gpus = self.by_gpu.keys().cloned().collect();
        let inputs =
            std::mem::take(&mut self.inputs).into_iter().zip(std::mem::take(&mut self.input_languages));
        if let Some((_, language)) = inputs.rev().find(|(input, _)| input.file_name() == file.file_name()) {
            self.language = language;
        }
    }

    /// Gives the compiler's own choices, which hold where no flag says otherwise.
    pub fn fall_back_on(&mut self, optimize: Option<bool>, host: Host) {
        self.for_all_gpus(|flags| {
            flags.options.optimize = flags.options.optimize.or(optimize);
            flags.options.host = host;
        });
    }

    /// Leaves the file undecided, as the command uses something that is not read.
    pub fn leave_unread(&mut self, model: &'static str) {
        self.for_all_gpus(|flags| flags.offload.unread_model = Some(model));
    }

    /// Makes C++ mean C++ alone, all of which runs on the GPU.
    pub fn leave_out_hip(&mut self) {
        self.for_all_gpus(|flags| flags.options.plain_cpp = true);
    }

    /// Makes the compile the device side of OpenMP offloading.
    pub fn offload_with_openmp(&mut self, language: Language) {
        self.for_all_gpus(|flags| {
            flags.options.openmp_offload = true;
            flags.options.plain_cpp = language == Language::Hip;
        });
    }

    /// The flags that `-Xarch_` makes particular to a GPU, if it does. To Clang, gfx90a is not `gfx90a:xnack+`, but
    /// the user's own settings for a processor are meant for its target IDs too.
    pub fn particular_to(&self, gpu: &str) -> Option<&Self> {
        let processor = gpu.split(':').next().filter(|&name| !self.commands_gpus.contains(name));
        self.by_gpu.get(gpu).or_else(|| self.by_gpu.get(processor?))
    }

    /// The AMD GPUs that the flags name.
    pub fn gpus(&self) -> Vec<String> {
        if self.triple.as_deref() == Some(PORTABLE_TRIPLE) {
            return vec![PORTABLE.into()];
        }
        let is_gpu = |name: &&String| name.starts_with("gfx") || self.has_amd_triple();
        let named = self.architectures.iter().chain(&self.cpu).rfind(is_gpu);
        self.offload.gpus(named.cloned().or_else(|| self.triple_processor()))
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

    /// Whether the triple is an AMD GPU's, or that of AMD's SPIR-V.
    pub fn has_gpu_triple(&self) -> bool {
        self.has_amd_triple() || self.triple.as_deref() == Some(PORTABLE_TRIPLE)
    }

    /// Whether `-cl-std` asks for C++ for OpenCL.
    pub fn is_opencl_cpp(&self) -> bool {
        self.standards.iter().any(Standard::is_opencl_cpp)
    }

    pub fn rocm_path(&self) -> Option<&Path> {
        self.options.rocm_path.as_deref()
    }

    fn standard(&self, language: Language) -> Option<&Standard> {
        self.standards.iter().rfind(|standard| standard.is_for(language))
    }

    /// The options as far as they are the same for every version of Clang.
    pub fn options(&self, language: Language) -> CompileOptions {
        let mut options = self.options.clone();
        let named = self.standard(language).and_then(Standard::dialect);
        options.dialect = named.map_or(Dialect::default_for(language), |(dialect, _)| dialect);
        options.system_dirs.extend_from_slice(&self.last_dirs);
        if matches!(language, Language::Assembly | Language::AssemblyWithPreprocessor) {
            options.include_dirs.extend_from_slice(&self.assembler_dirs);
        }
        options.has_other_abi |=
            self.has_amd_triple() && self.triple.as_ref().is_some_and(|it| !it.contains("amdhsa"));
        options.unread_model = self.offload.unread_model;
        let named_host = self.triple.iter().chain(&self.aux_triple).find_map(|triple| host_named(triple));
        options.host = if options.has_host() { named_host.unwrap_or(options.host) } else { Host::default() };
        options.macros.splice(..0, self.implied.macros(&options));
        options
    }

    /// Fails, in Clang's words, if this version's driver refuses the flags.
    pub fn options_under(&self, language: Language, clang: u8) -> Result<CompileOptions, String> {
        if self.offload.has_empty_arch && clang < since::TAKES_TRAILING_COMMA {
            return Err(TargetError::InvalidTargetId(String::new()).to_string());
        }
        let mut options = self.options(language);
        match self.standard(language) {
            Some(standard) => standard.refusal(clang).map_or(Ok(()), Err)?,
            None => options.dialect = default_dialect(&options, clang),
        }
        Ok(options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::MacroFlag;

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
        assert_eq!(
            macros,
            ["__FINITE_MATH_ONLY__", "__FAST_MATH__"].map(|name| MacroFlag::Define(name.into()))
        );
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
