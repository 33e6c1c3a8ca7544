//! The directives that the assembler knows.

use std::collections::BTreeSet;

use anyhow::Result;
use gfxlint::assembly::is_structural;
use regex::bytes::Regex;

use crate::assembler::Assembler;
use crate::row;
use crate::tables::{Layout, Tables};

const DIRECTIVES: Layout = Layout {
    name: "directives",
    about: "The assembler's directives, but for those that open or close a block.",
    fact: &["directive"],
    conditions: &[],
};

pub fn derive(tables: &mut Tables) -> Result<()> {
    // The optimiser may have cut a name into pieces in one library, so each compiler is asked about all.
    let mut names = tables.keys(&DIRECTIVES);
    for compiler in tables.compilers {
        names.extend(names_in(&compiler.library("libLLVM")?)?);
    }
    names.retain(|name| !is_structural(name));
    // A directive of the GPU's own that fails at its first operand is called unknown too, so each is tried twice.
    let lines: Vec<_> = names.iter().flat_map(|name| [format!("{name} )"), format!("{name} 5")]).collect();
    tables.update(&DIRECTIVES, &tables.versions(), |_, compiler, point| {
        let point = [point[0].as_str(), "gfx900", "64"].map(String::from);
        let errors = Assembler { compiler, point: &point }.errors(&lines)?;
        let is_taken = |error: &Option<String>| error.as_deref() != Some("unknown directive");
        let known = names.iter().zip(errors.chunks(2)).filter(|(_, errors)| errors.iter().any(is_taken));
        Ok(known.map(|(name, _)| row![name]).collect())
    })
}

/// The strings that look like one.
fn names_in(library: &[u8]) -> Result<BTreeSet<String>> {
    let strings = Regex::new(r"(?-u)(\.(?:[0-9]byte|[a-z][a-z0-9_]+(?:\.[a-z]+)*))[\x00 \t\n]")?;
    Ok(strings.captures_iter(library).map(|it| String::from_utf8_lossy(&it[1]).into_owned()).collect())
}
