//! Signatures, flags and features of the builtins.

use std::fs;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, anyhow};
use gfxlint::toolchain::{BUILTIN_PREFIX, Builtin, Overlay};
use memchr::memmem;

use crate::compiler::Compiler;
use crate::row;
use crate::tables::{Layout, Tables, VERSIONS};

const BUILTINS: Layout = Layout {
    name: "builtins",
    about: "The AMDGPU builtins, in the notation of Clang's Builtins.def.",
    fact: &["name", "signature", "flags", "features"],
    conditions: &[],
};

pub fn derive(tables: &mut Tables) -> Result<()> {
    let versions = tables.versions();
    tables.update(&VERSIONS, &versions, |_, compiler, _| Ok(vec![row![compiler.release]]))?;
    tables.update(&BUILTINS, &versions, |_, compiler, _| {
        let builtins = match in_library(&compiler.library("libclang-cpp")?) {
            Some(builtins) => builtins,
            None => in_def_file(compiler)?,
        };
        let ours = builtins.iter().filter(|builtin| builtin.name.starts_with(BUILTIN_PREFIX));
        Ok(ours
            .map(|builtin| row![builtin.name, builtin.type_string, builtin.flags, builtin.features])
            .collect())
    })
}

pub fn of_version(tables: &Tables, version: &str) -> Result<Vec<Builtin>> {
    let builtin = |it: Vec<String>| Builtin::new(&it[0], &it[1], &it[2], &it[3]).map_err(|why| anyhow!(why));
    tables.facts_at(&BUILTINS, &[version]).into_iter().map(builtin).collect()
}

fn in_def_file(compiler: &Compiler) -> Result<Vec<Builtin>> {
    let path = compiler.prefix()?.join("include/clang/Basic/BuiltinsAMDGPU.def");
    let text = fs::read_to_string(&path).with_context(|| {
        format!("libclang-cpp holds no table that can be read, and {} is not installed", path.display())
    })?;
    Ok(Overlay::parse(&text)?.builtins)
}

/// From Clang 21 the library has one block of NUL-terminated strings, and an array of records that start with four
/// 32-bit offsets into it: name, signature, flags and features. The gaps between the names give the array away.
fn in_library(library: &[u8]) -> Option<Vec<Builtin>> {
    const WIDEST_GAP: usize = 400;
    const FEWEST_BUILTINS: usize = 100;
    /// A few short strings may come before the first name.
    const LONGEST_LEAD: usize = 64;
    const WORD: usize = size_of::<u32>();
    const RECORD_SIZES: RangeInclusive<usize> = 4 * WORD..=16 * WORD;

    let names = regex::bytes::Regex::new(r"\x00__builtin_(amdgcn|r600)_").ok()?;
    let names: Vec<_> = names.find_iter(library).map(|found| found.start() + 1).collect();
    let block = names.chunk_by(|a, b| b - a < WIDEST_GAP).max_by_key(|run| run.len())?;
    let last = *block.get(FEWEST_BUILTINS..)?.last()?;
    let word = |at: usize| Some(u32::from_le_bytes(*library.get(at..)?.first_chunk()?) as usize);
    let string = |at: usize| std::ffi::CStr::from_bytes_until_nul(library.get(at..)?).ok()?.to_str().ok();
    (block[0] - LONGEST_LEAD..block[0]).rev().filter(|&start| library[start] == 0).find_map(|start| {
        let last_offset = u32::try_from(last - start).ok()?.to_le_bytes();
        let mut layouts = memmem::find_iter(library, &last_offset)
            .flat_map(|at| RECORD_SIZES.step_by(WORD).map(move |size| (at, size)));
        layouts.find_map(|(last_record, size)| {
            let records = (0..block.len()).map_while(|back| last_record.checked_sub(back * size));
            let builtin = |(name, record): (&usize, usize)| {
                word(record).filter(|offset| start + offset == *name)?;
                let field = |index: usize| string(start + word(record + WORD * index)?);
                Builtin::new(field(0)?, field(1)?, field(2)?, field(3)?).ok()
            };
            block.iter().rev().zip(records).map(builtin).collect()
        })
    })
}
