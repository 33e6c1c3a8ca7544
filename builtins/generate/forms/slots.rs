//! Learns what a form takes, by changing one operand or adding one modifier at a time.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gfxlint::assembly::{File, Kind, modifier_key};

use super::modifiers::optional;
use super::seed::{Gpu, Seed, registers, sample};
use crate::assembler::Assembler;

/// The first numbers past the ends of the fields that instructions have. 65 and -17 are the first literals.
const PAST_A_SOURCE: [i64; 6] = [65, 1 << 16, 1 << 32, -17, -(1 << 15) - 1, -(1 << 31) - 1];
const PAST_A_SMALL_FIELD: [i64; 6] = [2, 4, 8, 16, 256, -1];
const OFFSET_BITS: [u32; 8] = [8, 11, 12, 16, 19, 20, 23, 24];

fn past_an_offset() -> Vec<i64> {
    OFFSET_BITS.iter().flat_map(|bits| [1 << bits, -(1 << bits) - 1]).chain([1, -1]).collect()
}

/// The numbers that are taken lie between the nearest ones that were refused.
#[derive(Clone, Copy, PartialEq)]
struct Bounds(i64, i64);

impl Bounds {
    const ALL: Self = Self(i64::MIN, i64::MAX);

    fn refuse(&mut self, value: i64) {
        if value < 0 { self.0 = self.0.max(value + 1) } else { self.1 = self.1.min(value - 1) }
    }

    fn text(self) -> String {
        let end = |value: i64, open| if value == open { String::new() } else { value.to_string() };
        format!("{}..{}", end(self.0, i64::MIN), end(self.1, i64::MAX))
    }
}

#[derive(Clone)]
struct Slot {
    kinds: BTreeSet<Kind>,
    bounds: Bounds,
}

#[derive(Clone)]
struct Modifier {
    bounds: Bounds,
    /// Of a list such as `op_sel:[0,1]`, the elements that must be 0.
    refused_bits: u32,
}

#[derive(Clone)]
pub struct Form {
    pub seed: Seed,
    slots: Vec<Slot>,
    /// By sample.
    modifiers: BTreeMap<&'static str, Modifier>,
    /// How many of the sources may be different scalar registers, if not all.
    bus: Option<usize>,
}

/// What a probe is about.
enum Question {
    Kind(usize, Kind),
    HighRegister(usize),
    Number(usize, i64),
    Modifier(&'static str),
    Value(&'static str, i64),
    Bit(&'static str, u32),
    Bus(usize),
}

type Probes = Vec<(Question, String)>;

pub fn probe(assembler: &Assembler, gpu: Gpu, seeds: Vec<Seed>) -> Result<Vec<Form>> {
    let mut forms: Vec<_> = seeds.into_iter().map(Form::new).collect();
    for round in [Form::first_probes, Form::second_probes, Form::third_probes] {
        let (mut questions, mut lines) = (Vec::new(), Vec::new());
        for (index, form) in forms.iter().enumerate() {
            for (question, line) in round(form, gpu) {
                questions.push((index, question));
                lines.push(line);
            }
        }
        for ((index, question), is_accepted) in questions.into_iter().zip(assembler.accepts(&lines)?) {
            forms[index].learn(question, is_accepted);
        }
    }
    // A GPU without `null` refuses it as a word, so its classes may as well be those of the GPUs that have it.
    for slot in forms.iter_mut().flat_map(|form| &mut form.slots).filter(|_| gpu.generation < 10) {
        if slot.kinds.contains(&Kind::Word("src_scc")) {
            slot.kinds.insert(Kind::Word("null"));
        }
    }
    Ok(forms.chunk_by(|a, b| a.seed.name == b.seed.name).flat_map(without_covered).collect())
}

fn without_covered(forms: &[Form]) -> Vec<Form> {
    let mut kept: Vec<Form> = Vec::new();
    for form in forms {
        if !kept.iter().any(|other| other.covers(form)) {
            kept.retain(|other| !form.covers(other));
            kept.push(form.clone());
        }
    }
    kept
}

impl Form {
    fn new(seed: Seed) -> Self {
        let slot = |&kind| Slot { kinds: BTreeSet::from([kind]), bounds: Bounds::ALL };
        Self { slots: seed.operands.iter().map(slot).collect(), seed, modifiers: BTreeMap::new(), bus: None }
    }

    /// Whether it takes all that the other takes.
    fn covers(&self, other: &Self) -> bool {
        let covers_slot = |(own, its): (&Slot, &Slot)| {
            own.kinds.is_superset(&its.kinds)
                && (own.bounds == its.bounds || !its.kinds.contains(&Kind::INTEGER))
        };
        self.slots.len() == other.slots.len()
            && self.slots.iter().zip(&other.slots).all(covers_slot)
            && self.modifiers() == other.modifiers()
    }

    fn learn(&mut self, question: Question, is_accepted: bool) {
        match (question, is_accepted) {
            (Question::Kind(slot, kind), true) => drop(self.slots[slot].kinds.insert(kind)),
            (Question::HighRegister(slot), false) => drop(self.slots[slot].kinds.insert(Kind::LOW_ONLY)),
            (Question::Number(slot, value), false) => self.slots[slot].bounds.refuse(value),
            (Question::Modifier(sample), true) => {
                self.modifiers.insert(sample, Modifier { bounds: Bounds::ALL, refused_bits: 0 });
            }
            (Question::Value(sample, value), false) => {
                self.modifiers.entry(sample).and_modify(|it| it.bounds.refuse(value));
            }
            (Question::Bit(sample, bit), false) => {
                self.modifiers.entry(sample).and_modify(|it| it.refused_bits |= 1 << bit);
            }
            (Question::Bus(count), false) => self.bus = self.bus.or(Some(count - 1)),
            _ => {}
        }
    }

    fn with(&self, slot: usize, operand: String) -> String {
        self.seed.line_with(&[(slot, operand)], None)
    }

    fn kind_probe(&self, slot: usize, kind: Kind) -> (Question, String) {
        (Question::Kind(slot, kind), self.with(slot, sample(kind, slot)))
    }

    /// Other register files, numbers, `-v0` and its like, and modifiers.
    fn first_probes(&self, gpu: Gpu) -> Probes {
        let (name, mut probes) = (&self.seed.name, Probes::new());
        let is_alu = name.is_vector_alu();
        for (slot, &kind) in self.seed.operands.iter().enumerate() {
            let count = if let Kind::Registers(_, count) = kind { count } else { 1 };
            let is_vector = matches!(kind, Kind::Registers(File::Vector | File::Accumulator, _) | Kind::HALF);
            // The first operand is the result, unless a comparison leaves that out or there is none.
            let is_source = is_alu
                && (slot > 0 || name.starts_with("v_cmp v_wmma_ld_scale"))
                && (is_vector || kind == Kind::INTEGER);
            let others = [
                (Kind::Registers(File::Accumulator, count), is_vector && gpu.has_accumulators),
                (Kind::Registers(File::Scalar, 1), is_source),
                (Kind::Registers(File::Scalar, 2), is_source && (count > 1 || !is_vector)),
                (Kind::Registers(File::Scalar, count), is_source && count > 2),
                (Kind::Registers(File::Vector, count), matches!(kind, Kind::Registers(File::Accumulator, _))),
                (Kind::INTEGER, is_source || !is_alu && !is_vector && matches!(kind, Kind::Registers(..))),
                (Kind::Word("off"), name.starts_with("exp") && slot > 0),
            ];
            let others = others.into_iter().filter(|&(other, applies)| applies && other != kind);
            probes.extend(others.map(|(other, _)| self.kind_probe(slot, other)));
            if is_source {
                let register = if is_vector { sample(kind, slot) } else { "s0".to_owned() };
                for wrapper in ["neg", "abs", "sext"] {
                    let line = self.with(slot, format!("{wrapper}({register})"));
                    probes.push((Question::Kind(slot, Kind::Word(wrapper)), line));
                }
            }
            if is_alu && is_vector && count == 1 && gpu.generation >= 11 && !name.encoding.starts_with("e64")
            {
                let high = if kind == Kind::HALF { "v200.l" } else { "v200" };
                probes.push((Question::HighRegister(slot), self.with(slot, high.to_owned())));
            }
        }
        let is_required = |sample| self.seed.required.iter().any(|required| key(required) == key(sample));
        for sample in optional(name).into_iter().filter(|sample| !is_required(sample)) {
            probes.push((Question::Modifier(sample), self.seed.line_with(&[], Some(sample))));
            if name.starts_with("buffer_store_lds") {
                probes.push((Question::Modifier(sample), format!("{} {sample}", self.seed.line())));
            }
        }
        probes
    }

    /// Named registers, the ranges of numbers, and the constant bus.
    fn second_probes(&self, gpu: Gpu) -> Probes {
        let mut probes = Probes::new();
        for (slot, Slot { kinds, .. }) in self.slots.iter().enumerate() {
            let takes_scalars = |count| kinds.contains(&Kind::Registers(File::Scalar, count));
            let takes_numbers = kinds.contains(&Kind::INTEGER);
            let has_scalars = kinds.iter().any(|kind| matches!(kind, Kind::Registers(File::Scalar, _)));
            let groups = [
                ("vcc_lo exec_lo m0", takes_scalars(1) || takes_numbers && !has_scalars),
                ("vcc exec", takes_scalars(2)),
                ("src_scc", takes_scalars(1) || takes_scalars(2)),
                ("null", gpu.generation >= 10 && (has_scalars || takes_numbers)),
                ("float", takes_numbers),
            ];
            let words = groups.into_iter().filter(|(_, applies)| *applies).flat_map(|(it, _)| it.split(' '));
            probes.extend(words.map(|word| self.kind_probe(slot, Kind::Word(word))));
            if takes_numbers {
                probes.extend(self.number_probes(slot, &PAST_A_SOURCE));
            }
        }
        for &sample in self.modifiers.keys() {
            let Some((name, value)) = sample.split_once(':') else { continue };
            let with = |value: &str| self.seed.line_with(&[], Some(&format!("{name}:{value}")));
            // The formats of a matrix decide the widths of its operands, so one cannot change alone.
            if value == "0" && !name.starts_with("matrix_") && !self.seed.name.mnemonic.contains("f8f6f4") {
                let values = if name == "offset" { past_an_offset() } else { PAST_A_SMALL_FIELD.to_vec() };
                probes.extend(values.iter().map(|&it| (Question::Value(sample, it), with(&it.to_string()))));
            } else if value == "[0]" && !self.seed.operands.contains(&Kind::HALF) {
                let lists = ["[1]", "[0,1]", "[0,0,1]", "[0,0,0,1]"];
                probes.extend((0..).zip(lists).map(|(bit, list)| (Question::Bit(sample, bit), with(list))));
            }
        }
        probes.extend(self.bus_probes());
        probes
    }

    /// The finer range of a number that is no source of an arithmetic instruction.
    fn third_probes(&self, _: Gpu) -> Probes {
        let values = [past_an_offset(), PAST_A_SMALL_FIELD.to_vec()].concat();
        let is_field =
            |slot: &Slot| slot.kinds.contains(&Kind::INTEGER) && (slot.bounds.0, slot.bounds.1) != (-16, 64);
        let slots = (0..self.slots.len())
            .filter(|&slot| self.seed.name.starts_with("s_") && is_field(&self.slots[slot]));
        slots.flat_map(|slot| self.number_probes(slot, &values)).collect()
    }

    fn number_probes(&self, slot: usize, values: &[i64]) -> Probes {
        values
            .iter()
            .map(|&value| (Question::Number(slot, value), self.with(slot, value.to_string())))
            .collect()
    }

    /// Different scalar registers in one source, then in two, and so on.
    fn bus_probes(&self) -> Probes {
        let scalar = |(slot, Slot { kinds, .. }): (usize, &Slot)| {
            let count = (1..=2).find(|&count| kinds.contains(&Kind::Registers(File::Scalar, count)))?;
            let is_source = self.seed.name.is_vector_alu() && kinds.contains(&Kind::INTEGER);
            is_source.then(|| (slot, registers(File::Scalar, 8 + 4 * slot as u32, count)))
        };
        let changes: Vec<_> = self.slots.iter().enumerate().filter_map(scalar).collect();
        (1..=changes.len())
            .map(|count| (Question::Bus(count), self.seed.line_with(&changes[..count], None)))
            .collect()
    }

    /// Each operand as the words of its class.
    pub fn operands(&self) -> String {
        let class = |(index, slot): (usize, &Slot)| {
            let mut kinds = slot.kinds.clone();
            if self.seed.name.starts_with("image_") {
                widen_image_operand(index, &mut kinds);
            } else if self.seed.name.mnemonic.contains("f8f6f4") && matches!(index, 1 | 2) {
                widen_matrix_operand(&mut kinds);
            }
            let mut kinds = Vec::from_iter(kinds);
            kinds.sort_by_key(|&kind| {
                (kind != Kind::HALF, matches!(kind, Kind::Word(_)), kind != Kind::INTEGER)
            });
            let word =
                |&kind: &Kind| if kind == Kind::INTEGER { slot.bounds.text() } else { kind.to_string() };
            kinds.iter().map(word).collect::<Vec<_>>().join(" ")
        };
        self.slots.iter().enumerate().map(class).collect::<Vec<_>>().join(", ")
    }

    /// `offen! offset:0..4095 op_sel&7`: one that is required, one with its range, and one with the bits that it has.
    pub fn modifiers(&self) -> String {
        // These were in the seed only to suit its operands.
        let mark = |sample| if matches!(key(sample), "dmask" | "op_sel_hi") { "" } else { "!" };
        let required = self.seed.required.iter().map(|sample| format!("{}{}", key(sample), mark(sample)));
        let optional = self.modifiers.iter().map(|(sample, modifier)| match modifier.bounds.text() {
            _ if modifier.refused_bits != 0 => format!("{}&{}", key(sample), 15 & !modifier.refused_bits),
            range if range != ".." => format!("{}:{range}", key(sample)),
            _ => key(sample).to_owned(),
        });
        // These change the widths of an image instruction's operands, so they may have been refused for that.
        let is_missing =
            |flag: &&str| self.seed.name.starts_with("image_") && !self.modifiers.contains_key(flag);
        let resizing = ["a16", "d16", "r128", "tfe"].into_iter().filter(is_missing).map(String::from);
        required.chain(optional).chain(resizing).collect::<Vec<_>>().join(" ")
    }

    pub fn bus(&self) -> String {
        self.bus.map(|count| count.to_string()).unwrap_or_default()
    }
}

fn key(sample: &str) -> &str {
    let (name, value) = sample.split_once(':').unwrap_or((sample, ""));
    modifier_key(name, value)
}

/// The seed has 8-bit elements. Modifiers can make them 6 or 4 bits.
fn widen_matrix_operand(kinds: &mut BTreeSet<Kind>) {
    for kind in kinds.clone() {
        if let Kind::Registers(file, count) = kind {
            kinds.extend([6, 4].map(|bits| Kind::Registers(file, count * bits / 8)));
        }
    }
}

/// The widths of an image instruction's data and address follow from its modifiers, so the class has them all.
fn widen_image_operand(slot: usize, kinds: &mut BTreeSet<Kind>) {
    for kind in kinds.clone() {
        match (slot, kind) {
            (0, Kind::Registers(file, _)) => kinds.extend((1..=5).map(|count| Kind::Registers(file, count))),
            (1, _) => {
                let tuples = (1..=12).chain([16]).map(|count| Kind::Registers(File::Vector, count));
                *kinds = tuples.chain([Kind::LIST]).collect();
            }

            _ => {}
        }
    }
}
