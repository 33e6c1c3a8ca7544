//! Finds statements that assemble, knowing only the mnemonic.
//!
//! The assembler says "too few operands" if those so far suit some form and "invalid operand" if they do not, so the
//! lists of operands can be grown from the left. Unlike a disassembler, that also finds the forms with operands left
//! out, and works for every processor.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use gfxlint::assembly::{File, Kind};

use super::modifiers::required_choices;
use super::seed::{Gpu, Name, Seed};
use crate::assembler::Assembler;
use crate::compiler::{PROCESSOR, VERSION, WAVE_SIZE};
use crate::row;
use crate::tables::Fact;

const MOST_OPERANDS: usize = 7;

const IMAGE_ADDRESSES: &str =
    "v1 v2 v3 v4 v5 v6 v7 [v8,v9] [v8,v9,v7] [v8,v9,v7,v6] [v8,v9,v7,v[4:5]] [v8,v9,v7,v[4:6]]";

/// How the errors start that say that no form has these operands.
const DEAD_ENDS: [&str; 8] = [
    "invalid operand for instruction",
    "not a valid operand",
    "failed parsing operand",
    "expected",
    "invalid counter",
    "invalid instruction",
    "invalid interpolation",
    "unknown token",
];

type Operands = Vec<Kind>;

/// The lists of operands that start a form, by version, wave size and group of processors.
#[derive(Default)]
pub struct Searches(HashMap<Fact, HashMap<Name, Vec<Operands>>>);

impl Searches {
    pub fn seeds(&mut self, assembler: &Assembler, gpu: Gpu, names: &BTreeSet<&Name>) -> Result<Vec<Seed>> {
        // A generation shares its lists, but for the processors that have added forms to old mnemonics.
        let group = match gpu.generation {
            _ if gpu.has_accumulators => assembler.point[PROCESSOR].clone(),
            12 => format!("12.{}", gpu.minor),
            generation => generation.to_string(),
        };
        let known =
            self.0.entry(row![assembler.point[VERSION], assembler.point[WAVE_SIZE], group]).or_default();
        let new: Vec<_> = names.iter().copied().filter(|name| !known.contains_key(name)).collect();
        known.extend(search(assembler, gpu, &new)?);

        let mut candidates = Vec::new();
        for &name in names {
            let choices = required_choices(name, gpu);
            for operands in known[name].iter().flat_map(|it| with_accumulators(name, it, gpu)) {
                let seed = |required: &Vec<_>| Seed {
                    name: name.clone(),
                    operands: operands.clone(),
                    required: required.clone(),
                };
                candidates.extend(choices.iter().map(seed));
            }
        }
        let lines: Vec<_> = candidates.iter().map(Seed::line).collect();
        let mut seeds: Vec<Seed> = Vec::new();
        for (seed, is_accepted) in candidates.into_iter().zip(assembler.accepts(&lines)?) {
            let mut of_name = seeds.iter().rev().take_while(|earlier| earlier.name == seed.name);
            if is_accepted && !of_name.any(|earlier| makes_needless(earlier, &seed)) {
                seeds.push(seed);
            }
        }
        Ok(seeds)
    }
}

/// Whether probes of the `earlier` seed will find out about the `later` one.
fn makes_needless(earlier: &Seed, later: &Seed) -> bool {
    if later.name.starts_with("image_") {
        return true;
    }
    // Where `quad_perm` is taken, so is every control that the GPU has.
    let is_implied = |required: &&str| {
        later.required.contains(required)
            || required.starts_with("quad_perm") && later.required.iter().any(|it| it.starts_with("row_"))
    };
    earlier.operands == later.operands && earlier.required.iter().all(is_implied)
}

fn search(assembler: &Assembler, gpu: Gpu, names: &[&Name]) -> Result<HashMap<Name, Vec<Operands>>> {
    let mut found: HashMap<Name, Vec<Operands>> = HashMap::new();
    let mut growing = Vec::new();
    for &name in names {
        let given = given_operands(name);
        if given.is_none() {
            growing.push(Seed { name: name.clone(), operands: Vec::new(), required: Vec::new() });
        }
        found.insert(name.clone(), given.unwrap_or(vec![Vec::new()]));
    }
    for _ in 0..MOST_OPERANDS {
        let longer: Vec<Vec<_>> = growing.iter().map(|seed| extensions(seed, gpu)).collect();
        let lines: Vec<_> = longer.iter().flatten().map(Seed::line).collect();
        let mut errors = assembler.errors(&lines)?.into_iter();
        let is_dead = |error: String| DEAD_ENDS.iter().any(|start| error.starts_with(start));
        growing.clear();
        for mut siblings in longer {
            siblings.retain(|_| !errors.next().flatten().is_some_and(is_dead));
            let kinds: Vec<_> = siblings.iter().filter_map(|seed| seed.operands.last().copied()).collect();
            for (seed, &kind) in siblings.into_iter().zip(&kinds) {
                if decides_the_form(&seed) || !kinds.iter().any(|&other| stands_for(other, kind, &seed.name))
                {
                    let lists = found.entry(seed.name.clone()).or_default();
                    // A buffer instruction has no optional operand, and many modifiers to try on each list.
                    let shorter = &seed.operands[..seed.operands.len() - 1];
                    if seed.name.starts_with("buffer_ tbuffer_") {
                        lists.retain(|list| list != shorter);
                    }
                    lists.push(seed.operands.clone());
                    growing.push(seed);
                }
            }
        }
    }
    Ok(found)
}

/// For the instructions with too many forms to search, or with operands that have a syntax of their own.
fn given_operands(name: &Name) -> Option<Vec<Operands>> {
    let parse = |text: &'static str| text.split(' ').map(Kind::parse).collect::<Operands>();
    if name.starts_with("image_") {
        let mut lists = Vec::new();
        for resources in ["s8", "s8 s4"].map(parse) {
            for data in parse("v1 v2 v4") {
                let list = |&address: &Kind| [&[data, address], &resources[..]].concat();
                lists.extend(parse(IMAGE_ADDRESSES).iter().map(list));
            }
        }
        return Some(lists);
    }
    if name.starts_with("s_waitcnt_") && !name.starts_with("s_waitcnt_depctr") {
        return Some(["s1 int", "null int"].map(parse).to_vec());
    }
    // The search would take their offset for a register.
    if name.mnemonic.ends_with("_pc_rel") {
        return Some(vec![parse("int s1 int")]);
    }
    // With fewer operands after `vcc` these crash the assembler.
    if name.encoding == "sdwa" && name.mnemonic.ends_with("_co_ci_u32") {
        return Some(["v1 v1 v1", "v1 vcc v1 v1 vcc", "v1 vcc_lo v1 v1 vcc_lo"].map(parse).to_vec());
    }
    // On gfx8 the error for these comes from gfx9's form, which has no `vcc`.
    if name.encoding == "sdwa" && ["v_add_u32", "v_sub_u32", "v_subrev_u32"].contains(&name.mnemonic.as_str())
    {
        return Some(["v1 v1 v1", "v1 vcc v1 v1"].map(parse).to_vec());
    }
    name.starts_with("exp").then(|| vec![parse("mrt0 v1 v1 v1 v1")])
}

fn extensions(seed: &Seed, gpu: Gpu) -> Vec<Seed> {
    let name = &seed.name;
    let is_wide =
        name.is_matrix() || ["pk8", "pk16", "pk32", "qsad"].iter().any(|it| name.mnemonic.contains(it));
    let groups = [
        ("s1 s2 int", true),
        ("v1 v2", !name.starts_with("s_")),
        ("half", !name.starts_with("s_") && gpu.has_halves),
        ("vcc vcc_lo", name.is_vector_alu()),
        ("a1", name.starts_with("v_accvgpr")),
        ("v3 v4 v6 v8 v12 v16 v32", name.is_vector_alu() && is_wide),
        ("attr p10", name.starts_with("v_interp") || name.mnemonic.contains("param_load")),
        ("s3 s4 s8 s16 m0", name.starts_with("s_")),
        ("v8 v32", name.mnemonic.ends_with("_block") || name.starts_with("ds_bvh")),
        ("v3 v4 v5 s4 s8 off", !name.starts_with("s_ v_")),
    ];
    let kinds = groups.into_iter().filter(|(_, applies)| *applies).flat_map(|(kinds, _)| kinds.split(' '));
    kinds
        .map(|kind| Seed { operands: [&seed.operands[..], &[Kind::parse(kind)]].concat(), ..seed.clone() })
        .collect()
}

/// Whether the last operand is in a slot that forms use for different things, so that a scalar in it may need other
/// operands after it: `v_add_u32 v0, vcc, v1, v2` and `v_add_u32 v0, s0, v1`.
fn decides_the_form(seed: &Seed) -> bool {
    let mnemonic = &seed.name.mnemonic;
    let is_sum =
        seed.name.starts_with("v_add v_sub") && ["u32", "i32"].iter().any(|it| mnemonic.ends_with(it));
    match seed.operands[..] {
        [Kind::INTEGER] | [.., Kind::Word("m0")] => false,
        [_] => seed.name.starts_with("v_cmp"),
        [_, second] => is_sum && second != Kind::INTEGER || mnemonic.contains("prefetch"),
        _ => false,
    }
}

/// Whether a slot that takes both kinds is searched with the first only. Probes of the slot then find the second.
fn stands_for(first: Kind, second: Kind, name: &Name) -> bool {
    let is_scalar = |kind| matches!(kind, Kind::Registers(File::Scalar, _));
    let is_vector = |kind| matches!(kind, Kind::Registers(File::Vector, _) | Kind::HALF);
    match second {
        // Where a number is taken, so is any word, as a symbol.
        Kind::Word("off" | "p10") | Kind::ATTRIBUTE => first == Kind::INTEGER,
        Kind::Word("vcc") => first == Kind::Registers(File::Scalar, 2),
        Kind::Word("vcc_lo") => first == Kind::Registers(File::Scalar, 1),
        Kind::Word("m0") => is_scalar(first) || first == Kind::INTEGER,
        // A number leaves the constant bus free for the other slots.
        Kind::INTEGER => is_vector(first) || is_scalar(first) && !name.is_vector_alu(),
        Kind::Registers(File::Scalar, _) => name.is_vector_alu() && first == Kind::INTEGER,
        _ => false,
    }
}

/// The operands, and their variants with accumulators in the slots that must change together: the result and the sum of
/// a matrix instruction, or all but the address of a memory instruction.
fn with_accumulators(name: &Name, operands: &Operands, gpu: Gpu) -> Vec<Operands> {
    let vectors: Vec<_> = (0..operands.len())
        .filter(|&slot| matches!(operands[slot], Kind::Registers(File::Vector, _)))
        .collect();
    let together = match vectors[..] {
        _ if !gpu.has_accumulators => Vec::new(),
        [_, _, _, _, ..] if name.starts_with("v_mfma") => vec![vec![0, 3]],
        [_, _, _, ..] if name.starts_with("ds_ flat_ global_") => {
            vec![vectors[1..].to_vec(), [&vectors[..1], &vectors[2..]].concat()]
        }
        _ => Vec::new(),
    };
    let changed = |slots: Vec<usize>| {
        let change = |(slot, &kind): (usize, &Kind)| match kind {
            Kind::Registers(_, count) if slots.contains(&slot) => Kind::Registers(File::Accumulator, count),
            _ => kind,
        };
        operands.iter().enumerate().map(change).collect()
    };
    [operands.clone()].into_iter().chain(together.into_iter().map(changed)).collect()
}
