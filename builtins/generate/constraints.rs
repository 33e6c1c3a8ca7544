//! The register that the back end gives an operand of inline assembly, by its constraint and its type.

use std::collections::HashMap;

use anyhow::Result;
use gfxlint::toolchain::IsaVersion;
use regex::Regex;

use crate::assembler::in_halves;
use crate::compiler::{Compiler, PROCESSOR, VERSION};
use crate::processors::with_processors;
use crate::row;
use crate::tables::{Fact, Layout, Tables};

const CONSTRAINTS: Layout = Layout {
    name: "constraints",
    about: "The kind of register that an asm operand of each LLVM type gets, or the error.",
    fact: &["constraint and type", "outcome"],
    conditions: &["processors"],
};

/// Element types, and the lengths of their vectors. 0 stands for the element itself.
const TYPES: [(&str, &[u32]); 10] = [
    ("i1", &[0]),
    ("i8", &[0, 2, 4, 8, 16, 32]),
    ("i16", &[0, 2, 3, 4, 8, 16, 32]),
    ("half", &[0, 2, 3, 4, 8, 16, 32, 64]),
    ("bfloat", &[0, 2, 4, 8, 16, 32]),
    ("i32", &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 32, 64]),
    ("float", &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 32, 64]),
    ("i64", &[0, 1, 2, 3, 4, 8, 16]),
    ("double", &[0, 1, 2, 3, 4, 8, 16]),
    ("i128", &[0]),
];

const AMPLE_SECONDS: u32 = 3;

/// Processors of a generation that agree on these agree on all.
const TELLTALES: [&str; 2] = ["v i16", "a i32"];

pub fn derive(tables: &mut Tables) -> Result<()> {
    let mut keys = Vec::new();
    for constraint in ["v", "s", "a", "=v", "=s", "=a"] {
        for (element, lengths) in TYPES {
            let spell =
                |&length| if length == 0 { element.to_owned() } else { format!("<{length} x {element}>") };
            keys.extend(lengths.iter().map(|length| format!("{constraint} {}", spell(length))));
        }
    }
    let mut known: HashMap<_, Vec<Fact>> = HashMap::new();
    tables.update(&CONSTRAINTS, &with_processors(tables), |_, compiler, point| {
        let processor = &point[PROCESSOR];
        if processor == gfxlint::toolchain::NO_PROCESSOR {
            return Ok(Vec::new());
        }
        let telltales = outcomes(compiler, processor, &TELLTALES.map(String::from))?;
        let group = (point[VERSION].clone(), IsaVersion::of(processor).major.max(7), telltales);
        if !known.contains_key(&group) {
            // Before gfx8 no register holds 16 bits, and some compilers loop for ever on such an operand.
            let is_short = |key: &String| ["i8", "i16", "half", "bfloat"].iter().any(|ty| key.contains(ty));
            let keys: Vec<_> = keys.iter().filter(|key| group.1 >= 8 || !is_short(key)).cloned().collect();
            let found = keys.iter().zip(outcomes(compiler, processor, &keys)?);
            known.insert(
                group.clone(),
                found.filter_map(|(key, outcome)| Some(row![key, outcome?])).collect(),
            );
        }
        Ok(known[&group].clone())
    })
}

/// Nothing where the compiler crashes.
fn outcomes(compiler: &Compiler, processor: &str, keys: &[String]) -> Result<Vec<Option<String>>> {
    let mut module = "define void @probe() {\n".to_owned();
    for key in keys {
        let (constraint, ty) = key.split_once(' ').unwrap_or_default();
        let (result, argument) =
            if constraint.starts_with('=') { (ty, String::new()) } else { ("void", format!("{ty} undef")) };
        module += &format!("call {result} asm sideeffect \"; {key}: $0\", \"{constraint}\"({argument})\n");
    }
    let output =
        compiler.cc1_for(AMPLE_SECONDS, processor, "-x ir -O1 -w -S -o -", &(module + "ret void\n}"))?;
    if !output.stdout.contains("s_setpc_b64") && !output.stdout.contains("s_set_pc_i64") {
        return in_halves(keys, None, |half| outcomes(compiler, processor, half));
    }
    let register = Regex::new(r"; (.+): ([vsa])(?:\d+(\.[lh])?|\[(\d+):(\d+)\])")?;
    let mut given = HashMap::new();
    for found in register.captures_iter(&output.stdout) {
        let index = |group| found.get(group).map_or(Ok(0), |it| it.as_str().parse::<u32>());
        let kind = if found.get(3).is_some() {
            "half".into()
        } else {
            format!("{}{}", &found[2], index(5)? - index(4)? + 1)
        };
        given.insert(found[1].to_owned(), kind);
    }
    let error = |key: &String| {
        let (direction, letter) =
            key.strip_prefix('=').map_or(("input", &key[..1]), |rest| ("output", &rest[..1]));
        let is_its =
            |message: &&str| message.contains(direction) && message.ends_with(&format!("'{letter}'"));
        output.errors().map(|(_, message)| message).find(is_its).map(|message| format!("error: {message}"))
    };
    Ok(keys.iter().map(|key| given.remove(key).or_else(|| error(key))).collect())
}
