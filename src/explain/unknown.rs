//! What `explain` says of a name that it does not know.

use std::fmt;

use super::fleet::Fleet;
use super::wording::listed;
use crate::assembly::words;
use crate::findings::Code;
use crate::gpu_names;
use crate::suggest::nearest;
use crate::toolchain::{BUILTIN_PREFIX, Instruction, Toolchain};

/// A name that no version of Clang knows.
#[derive(Debug)]
pub struct Unknown {
    query: String,
    suggestions: Vec<String>,
}

impl Unknown {
    pub(super) fn new(query: &str, toolchain: &Toolchain) -> Self {
        Self { query: query.into(), suggestions: suggestions(query, toolchain) }
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suggestions: Vec<_> = self.suggestions.iter().map(|name| format!("'{name}'")).collect();
        write!(f, "'{}' is not a builtin, feature, GPU, instruction or rule", self.query)?;
        if !suggestions.is_empty() {
            write!(f, "; did you mean {}?", listed(&suggestions, "or"))?;
        }
        Ok(())
    }
}

impl std::error::Error for Unknown {}

/// The nearest name, then the shortest few that contain the query.
fn suggestions(query: &str, toolchain: &Toolchain) -> Vec<String> {
    const MOST: usize = 5;

    let fleet = Fleet::new(toolchain);
    let mut names: Vec<&str> = toolchain.builtins().iter().map(|builtin| builtin.short_name()).collect();
    let prefix = if query.starts_with("__builtin") { BUILTIN_PREFIX } else { "" };
    let mut gpus: Vec<&str> = Vec::new();
    if prefix.is_empty() {
        names.extend(Vec::from_iter(crate::rules::codes().map(Code::name)));
        names.extend(fleet.features());
        names.extend(Instruction::mnemonics().map(|name| -> &str { name }));
        names.extend(super::operand::names().map(|name| -> &str { name }));
        for processor in toolchain.processors() {
            gpus.push(processor.name);
            gpus.extend(&processor.aliases);
            gpus.extend(gpu_names::names_for(processor.name).map(|name| -> &str { name }));
        }
        names.extend(&gpus);
    }
    let query = query.trim_start_matches(BUILTIN_PREFIX);
    let query = if words::family(query).is_some() { query.to_owned() } else { query.to_ascii_lowercase() };
    // Comparing with thousands of names would take longer than any page does.
    let is_similar = |name: &&str| {
        name.len().abs_diff(query.len()) <= 2
            && (name.get(..2) == query.get(..2) || name.chars().last() == query.chars().last())
    };
    let is_no_other_gpu =
        |name: &&str| !gpus.contains(name) || gpu_names::may_mean(&gpu_names::compact(&query), name);
    let closest = nearest(&query, names.iter().copied().filter(is_similar).filter(is_no_other_gpu));
    names.retain(|name| name.contains(&query) && Some(*name) != closest);
    names.sort_by_key(|name| (name.len(), *name));
    names.dedup();
    closest.into_iter().chain(names).take(MOST).map(|name| format!("{prefix}{name}")).collect()
}
