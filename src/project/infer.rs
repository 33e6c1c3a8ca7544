//! Works out how a HIP source is compiled when no command says so.

use std::collections::BTreeSet;
use std::path::Path;

use super::assumptions::InferredFlag;
use super::build::{Recipe, macro_of};
use super::checkout::{Checkout, Digest, Reach};
use super::paths::shown;
use super::platform::{Platform, is_cuda_header, is_nvidia_only_header, is_pytorch_header};
use super::signs::{contains_any, is_amd_name};
use crate::options::CompileOptions;
use crate::source::Symbol;

/// hipcc and CMake's HIP package define it, as HIP's headers do.
const PLATFORM_MACRO: &str = "__HIP_PLATFORM_AMD__";
pub const RUNTIME_HEADER: &str = "hip/hip_runtime.h";
const PYTORCH_FLAGS: [&str; 2] = ["-DUSE_ROCM", "-DTORCH_EXTENSION_NAME=extension"];

/// What is known of a source without compiling it.
pub struct Evidence<'a> {
    pub checkout: &'a Checkout,
    pub text: &'a str,
    pub reach: &'a Reach,
    pub recipe: &'a Recipe,
}

#[derive(Default)]
pub struct Inference {
    pub flags: Vec<String>,
    /// Those of the flags that are worth telling the user.
    pub notable: Vec<InferredFlag>,
}

impl Inference {
    pub fn add_prelude(&mut self, prelude: &Path) {
        self.include_first(Path::new(RUNTIME_HEADER), None);
        self.include_first(prelude, Some("which defines the macro for kernels".into()));
    }

    fn include_first(&mut self, header: &Path, reason: Option<String>) {
        self.flags.extend(["-include".into(), header.to_string_lossy().into()]);
        let flag = format!("-include {}", shown(header));
        self.notable.extend(reason.map(|reason| InferredFlag { flag, reason }));
    }

    /// The user's own flags win, and then the earlier of the inferred ones.
    fn add(&mut self, flag: &str, reason: Option<String>, given: &CompileOptions) {
        let is_settled = match macro_of(flag) {
            Some(name) => {
                given.mentions_macro(name) || self.flags.iter().any(|known| macro_of(known) == Some(name))
            }
            None => self.flags.iter().any(|known| known.split('=').next() == flag.split('=').next()),
        };
        if !is_settled {
            self.flags.push(flag.into());
            self.notable.extend(reason.map(|reason| InferredFlag { flag: flag.into(), reason }));
        }
    }
}

impl Evidence<'_> {
    /// `given` holds the user's flags.
    pub fn flags(&self, given: &CompileOptions) -> Inference {
        let digests = || self.reach.files.iter().map(|file| &file.digest);
        let mut tested: Vec<_> = digests().flat_map(|digest| digest.tested.iter().copied()).collect();
        tested.sort_unstable();
        tested.dedup();
        let tested: BTreeSet<_> = tested.into_iter().map(Symbol::text).collect();
        let mut inference = Inference::default();

        if self.takes_runtime_for_granted() {
            inference.include_first(Path::new(RUNTIME_HEADER), None);
        }
        for (flag, file) in &self.recipe.flags {
            if let Some(header) = flag.strip_prefix("-include ") {
                inference.include_first(Path::new(header), Some(format!("from {}", shown(file))));
                continue;
            }
            let name = macro_of(flag);
            // Such macros choose among the features of the host's C library, unless the project tests them.
            let is_systems =
                |name: &str| name.starts_with('_') && !name.starts_with("__HIP") && !tested.contains(name);
            // The flag is meant for other sources if this one has a constant of that name.
            let is_declared =
                |name: &str| !tested.contains(name) && self.text.contains(&format!("int {name} ="));
            // The GPU that the build is for must not stand in for the one that is checked.
            if name.is_some_and(|name| is_systems(name) || is_declared(name) || is_amd_name(name)) {
                continue;
            }
            let is_notable = name.is_none_or(|name| tested.contains(name) || self.text.contains(name));
            if !name.is_some_and(|name| chooses_cuda_instead(name, given)) {
                inference.add(flag, is_notable.then(|| format!("from {}", shown(file))), given);
            }
        }
        if self.is_hipified() {
            let reason = |flag: &str| flag.contains("ROCM").then(|| "as PyTorch defines it".into());
            PYTORCH_FLAGS.iter().for_each(|flag| inference.add(flag, reason(flag), given));
            for name in tested.iter().filter(|name| self.selects_pytorch_gpus(name, &tested)) {
                inference.add(&format!("-D{name}"), Some("which selects PyTorch's GPUs".into()), given);
            }
        }
        if tested.contains(PLATFORM_MACRO) {
            inference.add(&format!("-D{PLATFORM_MACRO}"), None, given);
        }
        let by_structure = digests().flat_map(|digest| &digest.hip_selectors).map(|name| name.text());
        let by_name = tested.iter().copied().filter(|name| selects_hip(name, &tested));
        for name in by_structure.chain(by_name).filter(|name| !name.starts_with("__HIP")) {
            let is_open = !given.mentions_macro(name) && !chooses_cuda_instead(name, given);
            let is_new = inference.flags.iter().all(|known| macro_of(known) != Some(name));
            if is_open && is_new && !self.sources_define(Symbol::identifier(name)) {
                inference.add(&format!("-D{name}"), Some("which selects HIP".into()), given);
            }
        }
        // Code that asks whether there are concepts does without them too.
        let files =
            if tested.contains("__cpp_concepts") { self.reach.certain_files() } else { &self.reach.files };
        if files.iter().any(|file| file.digest.has_concepts) {
            inference.add("-std=gnu++20", Some("as the code has concepts".into()), given);
        }
        inference
    }

    /// Run-time compilers have HIP's runtime built in, hipify adds its header, and so may an includer.
    fn takes_runtime_for_granted(&self) -> bool {
        let any = |holds: fn(&Digest) -> bool| self.reach.files.iter().any(|file| holds(&file.digest));
        any(|it| it.uses_runtime)
            && !any(|it| it.has_own_runtime)
            && !any(|it| it.includes.iter().any(|line| line.name == RUNTIME_HEADER && !line.is_conditional))
    }

    /// PyTorch calls AMD's GPUs CUDA too, so the build defines `WITH_CUDA` for them unless it has a `WITH_HIP`.
    fn selects_pytorch_gpus(&self, name: &str, tested: &BTreeSet<&str>) -> bool {
        let is_known =
            |name: &str| tested.contains(name) || self.checkout.build().mentioned_macros.contains(name);
        name.ends_with("_CUDA")
            && !name.starts_with('_')
            && Platform::is_switched_off_by(name)
            && self.checkout.build().mentioned_macros.contains(name)
            && !["HIP", "ROCM"].iter().any(|word| is_known(&name.replace("CUDA", word)))
    }

    /// The source's own headers are asked first, which spares reading the whole checkout.
    fn sources_define(&self, name: Symbol) -> bool {
        self.reach.files.iter().any(|file| file.digest.defined.contains(&name)) || self.checkout.defines(name)
    }

    /// Whether the source defines kernels and leaves launching them to another file.
    pub fn has_only_kernels(&self) -> bool {
        self.text.contains("__global__")
            && !contains_any(self.text, &["<<<", "Launch", "launch(", "launch<", " main("])
    }

    /// Whether the build translates CUDA's names to HIP's.
    pub fn is_hipified(&self) -> bool {
        let includes = |is_header: fn(&str) -> bool| {
            self.reach.files.iter().flat_map(|file| &file.digest.includes).any(|line| is_header(&line.name))
        };
        let is_loaded =
            || self.reach.files.first().is_some_and(|source| self.checkout.pytorch_loads(&source.path));
        self.recipe.hipifies || includes(is_pytorch_header) || includes(is_cuda_header) && is_loaded()
    }

    /// Whether no build for AMD's GPUs could compile the source, and none is meant to.
    pub fn is_for_nvidia_only(&self) -> bool {
        let Some(source) = self.reach.files.first() else { return false };
        let certain = self.reach.certain_files();
        let includes = |is_header: fn(&str) -> bool| {
            let mut lines = certain.iter().flat_map(|file| &file.digest.includes);
            lines.any(|line| !line.is_conditional && is_header(&line.name))
        };
        let has_ptx = || certain.iter().any(|file| file.digest.has_ptx && !file.signs().names_hip());
        let is_plain_cuda = || {
            (includes(is_cuda_header) || source.signs().calls_cuda())
                && !self.is_hipified()
                && !self.reach.files.iter().any(|it| it.signs().names_hip())
        };
        let looks_so = match self.recipe.listed_for {
            Some(platform) => platform == Platform::Nvidia,
            None => {
                (includes(is_nvidia_only_header) || has_ptx()) && !source.signs().names_hip()
                    || is_plain_cuda()
            }
        };
        looks_so && !source.signs().has_amd_code()
    }
}

/// `AMD` alone may mean the processor's maker, so it counts only where NVIDIA has a macro of the same form.
fn selects_hip(name: &str, tested: &BTreeSet<&str>) -> bool {
    let has_counterpart =
        || ["NVIDIA", "CUDA"].iter().any(|other| tested.contains(&*name.replace("AMD", other)));
    Platform::switched_on_by(name) == Some(Platform::Amd) && (!name.contains("AMD") || has_counterpart())
}

/// Whether the user defines `USE_CUDA`, which rules out `USE_HIP`.
fn chooses_cuda_instead(name: &str, given: &CompileOptions) -> bool {
    let counterpart = name.replace("HIP", "CUDA").replace("ROCM", "CUDA");
    counterpart != name && given.defines_macro(&counterpart)
}
