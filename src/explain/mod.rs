//! Reference text in light Markdown, and the way out of a finding. The terminal, SARIF, the rule reference and
//! the language server all show what this module writes.

mod builtin;
mod counterpart;
mod fleet;
mod forms;
mod gpu;
mod guard;
mod instruction;
mod operand;
mod page;
mod prototype;
pub mod recipe;
mod rule;
mod unknown;
mod way_out;
mod wording;

use std::sync::Arc;

use fleet::Fleet;
pub(crate) use prototype::Prototype;
pub(crate) use rule::{rule_summary, rule_text};
pub(crate) use unknown::Unknown;
pub(crate) use way_out::{Advisor, WayOut};

use crate::toolchain::{BUILTIN_PREFIX, Toolchain, VERSIONS};

/// Everything that `query` names: a builtin without its prefix may be an instruction as well.
pub fn explain(query: &str, toolchain: &Toolchain) -> Result<String, Unknown> {
    if let Some(code) = crate::rules::codes().find(|code| code.name().eq_ignore_ascii_case(query)) {
        return Ok(rule::page(code, "#"));
    }
    let pages = |fleet: &Fleet| {
        let full_name = format!("{BUILTIN_PREFIX}{}", query.trim_start_matches(BUILTIN_PREFIX));
        let name = query.to_ascii_lowercase();
        let pages = [
            builtin::page(&full_name, fleet),
            gpu::processor_page(&name, fleet).or_else(|| gpu::family_page(&name, fleet)),
            gpu::feature_page(name.trim_start_matches('+'), fleet),
            instruction::page(&name, fleet).map(|page| page + &instruction::forms(&name, fleet)),
        ];
        let pages: Vec<_> = pages.into_iter().flatten().collect();
        if pages.is_empty() { operand::page(query, fleet) } else { Some(pages.join("\n")) }
    };
    in_any_version(toolchain, pages).ok_or_else(|| Unknown::new(query, toolchain))
}

/// The page for a builtin's full name.
pub fn explain_builtin(name: &str, toolchain: &Toolchain) -> Option<String> {
    in_any_version(toolchain, |fleet| builtin::page(name, fleet))
}

/// The page for a mnemonic.
pub fn explain_instruction(name: &str, toolchain: &Toolchain) -> Option<String> {
    in_any_version(toolchain, |fleet| instruction::page(&name.to_ascii_lowercase(), fleet))
}

/// The page under `toolchain`, or else under the newest version that has one.
fn in_any_version(toolchain: &Toolchain, page: impl Fn(&Fleet) -> Option<String>) -> Option<String> {
    page(&Fleet::new(toolchain)).or_else(|| {
        released_toolchains().rev().find_map(|other| {
            let page = page(&Fleet::new(&other))?;
            Some(format!(
                "{page}\nClang {} does not know this name; the above is for Clang {}.\n",
                toolchain.version, other.version
            ))
        })
    })
}

/// Oldest first.
fn released_toolchains() -> impl DoubleEndedIterator<Item = Arc<Toolchain>> {
    VERSIONS.iter().copied().filter_map(Toolchain::get)
}

#[cfg(test)]
mod tests;
