//! The forms of each instruction: what its operands and modifiers may be.
//!
//! `search` finds statements that assemble, `slots` changes one thing in them at a time, and `sharing` writes each
//! result once.

mod modifiers;
mod search;
mod seed;
mod sharing;
mod slots;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use gfxlint::toolchain::IsaVersion;
use gfxlint::toolchain::table::rank;

use crate::assembler::{Assembler, INSTRUCTIONS};
use crate::compiler::{PROCESSOR, VERSION, WAVE_SIZE};
use crate::processors::with_wave_sizes;
use crate::row;
use crate::tables::{Fact, Tables};
use search::Searches;
use seed::{Gpu, Name};
use slots::Form;

/// Processors with the same mnemonics have the same forms too, unless one of these statements tells them apart.
const TELLTALES: [&str; 6] = [
    "v_accvgpr_read_b32 v0, a0",
    "buffer_load_format_d16_xy v0, off, s[0:3], s4",
    "v_min_f16 v0, v1, v2",
    "v_min_f16 v0.l, v1.l, v2.l",
    "v_add_f32_e64_dpp v0, v1, s0 row_shl:1",
    "v_mov_b64 v[0:1], v[2:3] row_share:1",
];

type Forms = HashMap<Name, Vec<Form>>;

pub fn derive(tables: &mut Tables) -> Result<()> {
    let points = with_wave_sizes(tables);
    let mut searches = Searches::default();
    let mut by_instruction_set: HashMap<_, Vec<Fact>> = HashMap::new();
    let mut previous = (Vec::new(), Forms::new());
    let rows = tables.merge(&sharing::FORMS, sharing::read(tables), &points, |tables, compiler, point| {
        let assembler = Assembler { compiler, point };
        let (names, isa) =
            (names(tables.facts_at(&INSTRUCTIONS, point), tables), IsaVersion::of(&point[PROCESSOR]));
        let telltales = assembler.accepts(&TELLTALES.map(String::from))?;
        // Clang 17 reads `v0.l`, and then crashes.
        let has_halves = isa.major >= 11 && rank(&point[VERSION]) >= 18;
        let gpu = Gpu {
            generation: isa.major,
            minor: isa.minor.unwrap_or(0),
            has_accumulators: telltales[0],
            has_halves,
        };
        let key = (row![point[VERSION], point[WAVE_SIZE]], gpu, telltales, names.clone());
        if let Some(facts) = by_instruction_set.get(&key) {
            return Ok(facts.clone());
        }
        let other_wave_size = (previous.0 == point[..WAVE_SIZE]).then_some(&previous.1);
        let forms = forms(&assembler, gpu, &names, other_wave_size, &mut searches)?;
        let facts = facts(&names, &forms);
        previous = (point[..WAVE_SIZE].to_vec(), forms);
        by_instruction_set.insert(key, facts.clone());
        Ok(facts)
    })?;
    sharing::write(tables, rows)
}

/// Each mnemonic with each of its encodings, and the one whose forms it has.
fn names(instructions: BTreeSet<Fact>, tables: &Tables) -> BTreeMap<Name, Name> {
    let mut first_alike = HashMap::new();
    let mut names = BTreeMap::new();
    for fact in instructions
        .iter()
        .filter(|fact| tables.is_wanted_mnemonic(&fact[0]) && !fact[1].starts_with("error: "))
    {
        let (mnemonic, encodings) = (&fact[0], if fact[0].starts_with("v_") { &fact[1] } else { "" });
        // A dual issue has rules of its own.
        let is_searched = !mnemonic.starts_with("v_dual_");
        for encoding in encodings.split(',').filter(|_| is_searched) {
            let name = Name { mnemonic: mnemonic.clone(), encoding: encoding.to_owned() };
            let first = first_alike.entry((without_condition(mnemonic), encoding)).or_insert(name.clone());
            names.insert(name, first.clone());
        }
    }
    names
}

/// `v_cmp_lt_f32` and `v_cmp_ge_f32` take the same operands, and comparisons are a third of all forms.
fn without_condition(mnemonic: &str) -> String {
    match mnemonic.split('_').collect::<Vec<_>>()[..] {
        ["v", compare, condition, ty]
            if compare.starts_with("cmp") && !["class", "f", "t", "tru"].contains(&condition) =>
        {
            format!("v_{compare}_*_{ty}")
        }
        _ => mnemonic.to_owned(),
    }
}

fn forms(
    assembler: &Assembler,
    gpu: Gpu,
    names: &BTreeMap<Name, Name>,
    other_wave_size: Option<&Forms>,
    searches: &mut Searches,
) -> Result<Forms> {
    // The wave size matters only to instructions whose statements for the other size do not all assemble.
    let mut forms = other_wave_size.cloned().unwrap_or_default();
    // Up to Clang 18, asking for 64 lanes leaves the forms for 32, so those with a mask or a matrix are searched anyway.
    let masks = ["vcc_lo", "vcc"].map(|mask| format!("v_cmp_eq_u32_e32 {mask}, v0, v0"));
    if assembler.accepts(&masks)? == [true; 2] {
        forms.retain(|name, forms| {
            !name.is_matrix() && !forms.iter().any(|form| form.seed.may_have_narrow_mask())
        });
    }
    let known: Vec<_> = forms.values().flatten().map(|form| form.seed.clone()).collect();
    let lines: Vec<_> = known.iter().map(seed::Seed::line).collect();
    for (seed, is_accepted) in known.iter().zip(assembler.accepts(&lines)?) {
        if !is_accepted {
            forms.remove(&seed.name);
        }
    }
    let wanted: BTreeSet<_> = names.values().filter(|name| !forms.contains_key(name)).collect();
    forms.retain(|name, _| !wanted.contains(name));
    for form in slots::probe(assembler, gpu, searches.seeds(assembler, gpu, &wanted)?)? {
        forms.entry(form.seed.name.clone()).or_default().push(form);
    }
    Ok(forms)
}

fn facts(names: &BTreeMap<Name, Name>, forms: &Forms) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (name, probed) in names {
        for form in forms.get(probed).into_iter().flatten() {
            facts.push(row![name.mnemonic, name.encoding, form.operands(), form.modifiers(), form.bus()]);
        }
    }
    facts
}
