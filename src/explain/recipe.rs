//! Working code for a GPU that lacks a builtin or an instruction, from `recipes.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::counterpart::matrix_input;
use crate::findings::Subject;
use crate::options::Language;
use crate::since;
use crate::toolchain::{BUILTIN_PREFIX, Instruction, Target, Toolchain};

#[derive(Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// Builtins without their prefix, mnemonics, DPP modifiers and `matrix of TYPE`. A last `*` stands for any ending.
    pub replaces: Vec<String>,
    /// What the code does, to follow "on gfx1201".
    pub says: String,
    code: String,
    /// How the names of the GPUs begin, where the builtins in the code do not settle that.
    on: Option<Vec<String>>,
    wave: Option<u8>,
    /// The first version of Clang that builds it.
    since: Option<u8>,
}

#[derive(Deserialize)]
struct File {
    recipe: Vec<Recipe>,
}

static RECIPES: LazyLock<File> =
    LazyLock::new(|| toml::from_str(include_str!("recipes.toml")).expect("the recipes are well-formed"));

impl Recipe {
    pub fn all() -> &'static [Self] {
        &RECIPES.recipe
    }

    /// The one to write on `target` in place of a name of [`Self::replaces`].
    pub fn replacing(name: &str, toolchain: &Toolchain, target: &Target) -> Option<&'static Self> {
        let is_meant = |pattern: &String| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == pattern,
        };
        Self::all().iter().find(|it| it.replaces.iter().any(is_meant) && it.fits(toolchain, target))
    }

    fn fits(&self, toolchain: &Toolchain, target: &Target) -> bool {
        let Some(processor) = target.processor() else { return false };
        // The sixth generation has no plain pointers.
        if processor.starts_with("gfx6")
            || processor == "gfx1250" && toolchain.version < since::HAS_GFX1250_BACK_END
        {
            return false;
        }
        let words = self.code.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let builds = |name| toolchain.builtin(name).is_some_and(|builtin| toolchain.builds(builtin, target));
        self.on.as_ref().is_none_or(|starts| starts.iter().any(|start| processor.starts_with(start)))
            && self.wave.is_none_or(|size| target.wave_size() == Some(size))
            && self.since.is_none_or(|first| toolchain.version >= first)
            && words.filter(|word| word.starts_with(BUILTIN_PREFIX)).all(builds)
    }

    pub fn code(&self, language: Language) -> String {
        if language == Language::Hip {
            return self.code.clone();
        }
        let code = self.code.replace("__device__ ", "");
        if language == Language::OpenCl && code.contains("_Float16") {
            return format!(
                "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{}",
                code.replace("_Float16", "half")
            );
        }
        code
    }
}

/// The name that the recipes know a subject by.
fn name_of(subject: &Subject) -> Option<String> {
    let name = match subject {
        Subject::Builtin(name) => name.strip_prefix(BUILTIN_PREFIX)?,
        Subject::Instruction(name) => Instruction::find(&name.to_ascii_lowercase())?.mnemonic,
        Subject::Modifier { modifier, .. } => modifier,
        Subject::Immediate { builtin, value, .. } if builtin.ends_with("_dpp") => dpp_modifier(*value)?,
        _ => return None,
    };
    Some(
        matrix_input(name.trim_start_matches("v_")).map_or(name.into(), |input| format!("matrix of {input}")),
    )
}

/// The controls that only some GPUs have, each with the assembler's name for it.
const DPP_CONTROLS: [(i128, i128, &str); 7] = [
    (0x130, 0x130, "wave_shl"),
    (0x134, 0x134, "wave_rol"),
    (0x138, 0x138, "wave_shr"),
    (0x13c, 0x13c, "wave_ror"),
    (0x142, 0x143, "row_bcast"),
    (0x150, 0x15f, "row_share"),
    (0x160, 0x16f, "row_xmask"),
];

fn dpp_modifier(control: i128) -> Option<&'static str> {
    DPP_CONTROLS.iter().find(|(first, last, _)| (*first..=*last).contains(&control)).map(|&(.., name)| name)
}

/// The recipes for a subject on some targets, each with those that it is for.
pub fn for_targets<'t>(
    subject: &Subject,
    targets: impl IntoIterator<Item = &'t Target>,
    toolchain: &Toolchain,
) -> Vec<(&'static Recipe, Vec<&'t Target>)> {
    let mut groups: Vec<(&Recipe, Vec<&Target>)> = Vec::new();
    let Some(name) = name_of(subject) else { return groups };
    for target in targets {
        let Some(recipe) = Recipe::replacing(&name, toolchain, target) else { continue };
        match groups.iter_mut().find(|(known, _)| *known == recipe) {
            Some((_, group)) => group.push(target),
            None => groups.push((recipe, vec![target])),
        }
    }
    groups
}
