//! The assembler's words for a mismatch, and ours for what would be taken instead.

use std::ops::{Range, RangeInclusive};

use super::constants::INLINE_INTEGERS;
use super::forms::{Class, Form};
use super::kind::{File, Kind};
use super::matching::{Mismatch, is_branch, is_of_class};
use super::modifier_names::{ANY_DPP_CONTROL, is_listed, other_spellings, shown};
use super::operands::{Reading, Value};

pub const INVALID_OPERAND: &str = "invalid operand for instruction";
pub const OF_ANOTHER_GPU: &str = "operands are not valid for this GPU or mode";

/// A statement that no form of some GPU suits.
pub struct Miss<'a> {
    pub mnemonic: &'a str,
    pub text: &'a str,
    pub reading: &'a Reading,
    pub mismatch: Mismatch,
    /// The forms that it came nearest to. There is at least one.
    pub nearest: Vec<&'a Form>,
    /// Whether its operands and modifiers are those of a form that some other GPU has.
    pub suits_another_gpu: bool,

    /// Of Clang.
    pub version: u8,
}

impl Miss<'_> {
    pub fn range(&self) -> Option<Range<usize>> {
        match self.mismatch {
            Mismatch::Operand(index)
            | Mismatch::Number(index)
            | Mismatch::SecondLiteral(index)
            | Mismatch::ConstantBus(index) => Some(self.reading.operands.get(index)?.range.clone()),
            Mismatch::Modifier(index) | Mismatch::Order(index) | Mismatch::ModifierValue(index) => {
                Some(self.reading.modifiers[index].range.clone())
            }
            Mismatch::Missing(_) => None,
        }
    }

    fn written(&self) -> String {
        as_written(&self.text[self.range().unwrap_or_default()])
    }

    pub fn message(&self) -> String {
        let form = self.nearest[0];
        let is_vop3 = self.nearest.iter().all(|it| it.encoding != "e32") && form.encoding == "e64";
        let is_inline_only = |index: usize| form.operands[index].integers == Some(INLINE_INTEGERS);
        match self.mismatch {
            _ if self.mnemonic.starts_with("buffer_store")
                && self.reading.modifier("tfe").is_some()
                && self.has_data_for_tfe() =>
            {
                "TFE modifier has no meaning for store instructions"
            }
            Mismatch::Operand(0)
                if form.operands.first().is_some_and(|it| it.kinds == [Kind::Word("null")])
                    && self.is_about_scalar() =>
            {
                "src0 must be null"
            }
            Mismatch::Operand(_) if let Some(message) = self.message_for_accumulators() => message,
            Mismatch::Operand(index)
                if self.version >= 18 && self.is_half(index) && self.has_halves_somewhere() =>
            {
                OF_ANOTHER_GPU
            }
            Mismatch::Operand(index) if self.is_one_scalar_too_many(index) => BUS,
            Mismatch::Operand(_)
                if self.reading.modifiers.iter().any(|it| is_of_extension(&it.key))
                    && self.is_about_scalar() =>
            {
                INVALID_OPERAND
            }
            Mismatch::Missing(key @ ("glc" | "sc0")) => return format!("instruction must use {key}"),
            Mismatch::Modifier(index)
                if let key @ ("glc" | "sc0") = &*self.reading.modifiers[index].key
                    && self.mnemonic.contains("atomic") =>
            {
                return format!("instruction must not use {key}");
            }
            Mismatch::Missing("th_return") => "instruction must use th:TH_ATOMIC_RETURN",
            Mismatch::Missing("dim") if self.version >= 19 => "missing dim operand",
            Mismatch::Modifier(index) if self.reading.modifiers[index].key.starts_with("th_") => {
                return format!("invalid th value for {} instructions", self.access());
            }
            Mismatch::Operand(_) | Mismatch::Modifier(_) | Mismatch::Missing(_) if self.suits_another_gpu => {
                OF_ANOTHER_GPU
            }
            Mismatch::Operand(index) if index == self.reading.operands.len() => TOO_FEW,
            Mismatch::Missing(_) => TOO_FEW,

            Mismatch::Number(_) if is_branch(self.mnemonic) => "expected a 16-bit signed jump offset",
            Mismatch::Number(index) if is_inline_only(index) && is_vop3 && self.is_literal(index) => {
                "literal operands are not supported"
            }
            Mismatch::Number(index)
                if form.allowed("glc").or(form.allowed("scope")).is_some() && !is_inline_only(index) =>
            {
                return self
                    .expected_offset(form.operands[index].integers.as_ref().unwrap_or(&INLINE_INTEGERS));
            }
            Mismatch::ModifierValue(index) => {
                return self.message_for_value(&self.reading.modifiers[index].key);
            }
            Mismatch::SecondLiteral(_) => SECOND_LITERAL,
            Mismatch::ConstantBus(_) => BUS,
            Mismatch::Operand(_) | Mismatch::Modifier(_) | Mismatch::Order(_) | Mismatch::Number(_) => {
                INVALID_OPERAND
            }
        }
        .to_owned()
    }

    fn is_about_scalar(&self) -> bool {
        let Mismatch::Operand(index) = self.mismatch else { return false };
        let register = self.reading.operands.get(index).and_then(|operand| operand.register());
        register.is_some_and(|it| {
            matches!(it.kind, Kind::Registers(File::Scalar, _) | Kind::Word("m0" | "exec_lo"))
        })
    }

    /// A load with `tfe` has one more register than without.
    fn has_data_for_tfe(&self) -> bool {
        self.mismatch == Mismatch::Operand(0)
    }

    fn is_literal(&self, index: usize) -> bool {
        matches!(self.reading.operands[index].value, Value::Integer(_) | Value::Float(_))
    }

    /// Clang 18 and 19 have them for a few instructions, in a mode that no GPU is in.
    fn has_halves_somewhere(&self) -> bool {
        self.mnemonic.contains("16") && (self.version >= 20 || !self.mnemonic.starts_with("v_c"))
    }

    fn is_half(&self, index: usize) -> bool {
        self.reading
            .operands
            .get(index)
            .and_then(|operand| operand.register())
            .is_some_and(|it| it.kind == Kind::HALF)
    }

    /// For a memory instruction that has any.
    fn message_for_accumulators(&self) -> Option<&'static str> {
        let registers = self.reading.operands.iter().filter_map(|operand| operand.register());
        let count = registers.filter(|it| matches!(it.kind, Kind::Registers(File::Accumulator, _))).count();
        Some(match count {
            0 => return None,
            _ if self.mnemonic.starts_with("v_") => return None,
            _ if !self.suits_another_gpu => INVALID_OPERAND,
            _ if self.version < 22 => {
                "invalid register class: agpr loads and stores not supported on this GPU"
            }
            2.. if self.mnemonic.starts_with("ds_") => OF_ANOTHER_GPU,
            _ => INVALID_OPERAND,
        })
    }

    /// A source that takes numbers but no scalar register has lost them to a mask of lanes or a constant, which fills the bus.
    fn is_one_scalar_too_many(&self, index: usize) -> bool {
        let suits_otherwise =
            |form: &&Form| {
                let mut slots = self.reading.operands.iter().zip(&form.operands).enumerate();
                form.operands.len() == self.reading.operands.len()
                    && slots.all(|(slot, (it, class))| {
                        if slot == index { class.integers.is_some() } else { is_of_class(it, class) }
                    })
            };
        let fills_bus = ["cndmask", "addc", "subb", "fmas", "ak_f", "mk_f", "movreld"]
            .iter()
            .any(|it| self.mnemonic.contains(it));
        self.is_about_scalar()
            && fills_bus
            && self.mnemonic.starts_with("v_")
            && self.nearest.iter().any(suits_otherwise)
    }

    fn access(&self) -> &'static str {
        ["atomic", "store"].into_iter().find(|access| self.mnemonic.contains(access)).unwrap_or("load")
    }

    fn message_for_value(&self, key: &str) -> String {
        match self.nearest[0].allowed(key) {
            Some(allowed) if key == "offset" && *allowed.values.end() <= 0 => {
                "flat offset modifier is not supported on this GPU".to_owned()
            }
            _ if self.mnemonic.starts_with("ds_swizzle") => "expected a 16-bit offset".to_owned(),
            // Before Clang 18 the offset of these is only an operand that does not suit.
            _ if key.starts_with("offset") && self.version < 18 && self.is_of_ds_or_buffer() => {
                INVALID_OPERAND.to_owned()
            }
            Some(allowed) if key == "offset" => self.expected_offset(&allowed.values),
            _ if key == "index_key" => "out of range index_key".to_owned(),
            _ if is_listed("op_sel op_sel_hi neg_lo neg_hi", key) => format!("invalid {key} operand"),
            _ => format!("invalid {key} value."),
        }
    }

    fn is_of_ds_or_buffer(&self) -> bool {
        ["ds_", "buffer_", "tbuffer_"].iter().any(|start| self.mnemonic.starts_with(start))
    }

    fn expected_offset(&self, range: &RangeInclusive<i64>) -> String {
        let (bits, is_signed) = (i64::BITS - range.end().leading_zeros(), *range.start() < 0);
        let (bits, sign) = if is_signed { (bits + 1, "signed") } else { (bits, "unsigned") };
        let family = if bits == 23 && self.mnemonic.contains("buffer") { " for buffer ops" } else { "" };
        format!("expected a {bits}-bit {sign} offset{family}")
    }

    /// What the GPU takes at that place.
    pub fn help(&self) -> String {
        let (form, written) = (self.nearest[0], self.written());
        match self.mismatch {
            Mismatch::Operand(index) | Mismatch::Number(index) => {
                let classes: Vec<_> =
                    self.nearest.iter().filter_map(|form| form.operands.get(index)).collect();
                let (ordinal, taken) = (index + 1, describe_classes(&classes));
                match self.reading.operands.get(index) {
                    None => format!("operand {ordinal} is missing; it may be {taken}"),
                    Some(_) if classes.is_empty() => {
                        format!(
                            "operand {ordinal}, {written}, is one too many: the instruction takes {index}"
                        )
                    }
                    Some(_) => format!("operand {ordinal} is {written}; it may be {taken}"),
                }
            }
            Mismatch::Modifier(index) => {
                let taken = self.nearest.iter().flat_map(|form| &form.modifiers).map(|allowed| allowed.key);
                modifier_help(&self.reading.modifiers[index].key, &written, taken)
            }
            Mismatch::Order(index)
                if self.reading.modifiers[index - 1].key == self.reading.modifiers[index].key =>
            {
                format!("{written} is given twice")
            }
            Mismatch::Order(index) => {
                format!("{written} must come before {}", quoted(&self.reading.modifiers[index - 1].key))
            }
            Mismatch::Missing(key) => format!("with these operands the instruction needs {}", quoted(key)),
            Mismatch::ModifierValue(index) => match form.allowed(&self.reading.modifiers[index].key) {
                Some(allowed) if allowed.bits == -1 => {
                    format!("{written} may be {}", describe_range(&allowed.values))
                }
                allowed => {
                    let elements = (0..4).filter(|bit| allowed.is_some_and(|it| it.bits >> bit & 1 == 0));
                    let elements: Vec<_> = elements.map(|bit| (bit + 1).to_string()).collect();
                    format!("element {} of {written} must be 0", listed(&elements, "and"))
                }
            },
            Mismatch::SecondLiteral(_) => format!("{written} is a second literal; put one in a register"),
            Mismatch::ConstantBus(_) => format!(
                "{written} is one too many: {} of the sources may be a scalar register or a literal; put it in a VGPR",
                ["none", "one", "two"][form.bus.unwrap_or(0).min(2)]
            ),
        }
    }
}

/// Whether it makes the instruction SDWA or DPP.
pub fn is_of_extension(key: &str) -> bool {
    is_listed("dst_sel dst_unused src0_sel src1_sel dpp_ctrl dpp8 row_share row_newbcast", key)
}

pub const NOT_AN_OPERAND: &str = "not a valid operand.";
pub const SECOND_LITERAL: &str = "only one unique literal operand is allowed";
pub const TOO_FEW: &str = "too few operands for instruction";
pub const BUS: &str = "invalid operand (violates constant bus restrictions)";

/// `'v[0:1]'`, or for `%2@v2`, `%2 (2 VGPRs)`.
pub fn as_written(text: &str) -> String {
    let Some((operand, kind)) = text.split_once('@').filter(|_| text.contains('%')) else {
        return format!("'{text}'");
    };
    let count = kind.get(1..).map(|count| count.trim_end_matches([')', '|'])).and_then(|it| it.parse().ok());
    let kind =
        kind.chars().next().and_then(File::of).zip(count).map(|(file, count)| Kind::Registers(file, count));
    format!("{} ({})", operand.trim_start_matches(|c| c != '%'), describe(kind.unwrap_or(Kind::HALF)))
}

fn quoted(key: &str) -> String {
    if key == ANY_DPP_CONTROL { "a DPP control".to_owned() } else { format!("'{}'", shown(key)) }
}

/// For a modifier that is not among those `taken`.
pub fn modifier_help<'a>(key: &str, written: &str, taken: impl Iterator<Item = &'a str>) -> String {
    let mut taken: Vec<_> = taken.collect();
    if let Some((_, spelling)) = other_spellings(key).find(|(other, _)| taken.contains(other)) {
        return format!("{written} is spelt '{spelling}' here");
    }
    taken.sort_unstable();
    taken.dedup();
    let names: Vec<_> = taken.into_iter().map(quoted).collect();
    let others = if names.is_empty() { "no modifier".to_owned() } else { listed(&names, "and") };
    format!("{written} is not taken with these operands, which take {others}")
}

/// `a, b or c`
pub fn listed(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match &items[..] {
        [most @ .., last] if !most.is_empty() => format!("{} {conjunction} {last}", most.join(", ")),
        _ => items.concat(),
    }
}

pub fn describe_range(range: &RangeInclusive<i64>) -> String {
    match (*range.start(), *range.end()) {
        (low, high) if low == high => format!("only {low}"),
        (i64::MIN, high) => format!("at most {high}"),
        (low, i64::MAX) => format!("at least {low}"),
        (low, high) => format!("from {low} to {high}"),
    }
}

fn describe(kind: Kind) -> String {
    match kind {
        Kind::Registers(file, count) => {
            let name = format!("{}GPR", file.letter().to_ascii_uppercase());
            if count == 1 { format!("one {name}") } else { format!("{count} {name}s") }
        }
        Kind::HALF => "half a VGPR, such as v0.l".to_owned(),
        Kind::LIST => "a list of VGPRs".to_owned(),
        Kind::Word(word) => format!("'{word}'"),
    }
}

impl Class {
    /// Without the named registers that go with the numbered ones, and what is no operand of its own.
    pub fn main_kinds(&self) -> impl Iterator<Item = Kind> {
        let has_registers = self.kinds.iter().any(|kind| matches!(kind, Kind::Registers(..) | &Kind::HALF));
        self.kinds.iter().copied().filter(move |&kind| match kind {
            Kind::Registers(..) | Kind::HALF | Kind::LIST | Kind::Word("off") => true,
            Kind::Word(word) => !has_registers && !is_listed("float neg abs sext lo128", word),
        })
    }
}

fn describe_classes(classes: &[&Class]) -> String {
    let mut kinds: Vec<_> = classes.iter().flat_map(|class| class.main_kinds()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let mut items: Vec<_> = kinds.into_iter().map(describe).collect();
    match classes.iter().filter_map(|class| class.integers.as_ref()).max_by_key(|range| *range.end()) {
        Some(&INLINE_INTEGERS) => {
            items.push("an inline constant (-16 to 64, ±0.5, ±1.0, ±2.0 or ±4.0)".to_owned())
        }
        Some(range) if *range.end() >= i64::from(u32::MAX) => items.push("a number".to_owned()),
        Some(range) => items.push(format!("a number {}", describe_range(range))),
        None => {}
    }
    let all_have = |kind| classes.iter().all(|class| class.has(kind));
    let any_has = |word| classes.iter().any(|class| class.has(Kind::Word(word)));
    let wrappers: Vec<_> = ["neg", "abs", "sext"].into_iter().filter(|it| any_has(it)).map(quoted).collect();
    let mut text = listed(&items, "or");
    if all_have(Kind::LOW_ONLY) {
        text += ", and no VGPR above v127";
    }
    if !wrappers.is_empty() {
        text += &format!(", with or without {}", listed(&wrappers, "or"));
    }
    text
}
