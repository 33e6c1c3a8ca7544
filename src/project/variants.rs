//! The distinct ways in which a file's commands compile it. Each takes one pass, for all its GPUs.

use std::collections::BTreeMap;

use anyhow::Result;

use super::flags::Flags;
use super::gpus::Gpu;
use crate::options::{CompileOptions, Language};

/// All that flags decide, apart from the GPUs.
#[derive(PartialEq)]
pub struct Setup {
    pub options: CompileOptions,
    /// Each as `+name` or `-name`.
    pub features: Vec<String>,
}

impl Setup {
    fn new(flags: &Flags, language: Language) -> Self {
        Self { options: flags.options(language), features: flags.features.clone() }
    }
}

pub struct Variant {
    common: Setup,
    /// For the GPUs that `-Xarch_` gives flags of their own.
    by_gpu: BTreeMap<String, Setup>,
    /// The GPUs that the commands name.
    pub gpus: Vec<String>,
}

impl Variant {
    /// Commands that differ only in their GPUs become one variant.
    pub fn all_of(commands: &[Flags], language: Language) -> Result<Vec<Self>> {
        let mut variants = Vec::<Self>::new();
        for flags in commands {
            let mut by_gpu = BTreeMap::new();
            for (gpu, own_flags) in flags.by_gpu()? {
                by_gpu.insert(gpu, Setup::new(&own_flags, language));
            }
            let common = Setup::new(flags, language);
            match variants.iter_mut().find(|known| known.common == common && known.by_gpu == by_gpu) {
                Some(known) => known.gpus.extend(flags.gpus()),
                None => variants.push(Self { common, by_gpu, gpus: flags.gpus() }),
            }
        }
        Ok(variants)
    }

    /// Sorts `gpus` by the setup that each is compiled with.
    pub fn divide(&self, gpus: Vec<Gpu>) -> Vec<(&Setup, Vec<Gpu>)> {
        let (special, common): (Vec<_>, Vec<_>) =
            gpus.into_iter().partition(|gpu| self.by_gpu.contains_key(gpu.name()));
        let special = special.into_iter().map(|gpu| (&self.by_gpu[gpu.name()], vec![gpu]));
        std::iter::once((&self.common, common)).chain(special).collect()
    }
}
