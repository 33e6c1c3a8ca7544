//! The assembler's words for a statement that suits no form.

use std::ops::{Range, RangeInclusive};

use super::constants::INLINE_INTEGERS;
use super::forms::Form;
use super::kind::{File, Kind};
use super::matching::{Mismatch, is_branch, is_of_class};
use super::modifier_names::{is_listed, is_of_extension};
use super::operands::{Reading, Value};
use crate::since;

pub const INVALID_OPERAND: &str = "invalid operand for instruction";
pub const OF_ANOTHER_GPU: &str = "operands are not valid for this GPU or mode";
pub const NOT_AN_OPERAND: &str = "not a valid operand.";
pub const SECOND_LITERAL: &str = "only one unique literal operand is allowed";
pub const TOO_FEW: &str = "too few operands for instruction";
pub const BUS: &str = "invalid operand (violates constant bus restrictions)";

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

    /// Whether some form of this GPU takes accumulators.
    pub has_accumulator_form: bool,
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
                if self.version >= since::READS_HALF_REGISTERS
                    && self.is_half(index)
                    && self.has_halves_somewhere() =>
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
            Mismatch::Missing("dim") if self.version >= since::NAMES_MISSING_DIM => "missing dim operand",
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
        self.mnemonic.contains("16")
            && (self.version >= since::MOST_FORMS_HAVE_HALVES || !self.mnemonic.starts_with("v_c"))
    }

    fn is_half(&self, index: usize) -> bool {
        self.reading
            .operands
            .get(index)
            .and_then(|operand| operand.register())
            .is_some_and(|it| it.kind == Kind::HALF)
    }

    /// Whether the operand is VGPRs where as many accumulators would do, or the other way round.
    fn is_of_other_vector_file(&self) -> bool {
        let Mismatch::Operand(index) = self.mismatch else { return false };
        let wanted = match self.reading.operands.get(index).and_then(|it| it.register()).map(|it| it.kind) {
            Some(Kind::Registers(File::Accumulator, count)) => Kind::Registers(File::Vector, count),
            Some(Kind::Registers(File::Vector, count)) => Kind::Registers(File::Accumulator, count),
            _ => return false,
        };
        self.nearest.iter().filter_map(|form| form.operands.get(index)).any(|class| class.has(wanted))
    }

    /// For a memory instruction that has any.
    fn message_for_accumulators(&self) -> Option<&'static str> {
        let registers = self.reading.operands.iter().filter_map(|operand| operand.register());
        let count = registers.filter(|it| matches!(it.kind, Kind::Registers(File::Accumulator, _))).count();
        Some(match count {
            0 => return None,
            _ if self.mnemonic.starts_with("v_") => return None,
            // Up to Clang 21 every GPU's form takes them, and they are refused afterwards.
            _ if self.version < since::MEMORY_FORMS_TELL_ACCUMULATORS && self.is_of_other_vector_file() => {
                match self.has_accumulator_form {
                    true => "invalid register class: data and dst should be all VGPR or AGPR",
                    false => "invalid register class: agpr loads and stores not supported on this GPU",
                }
            }
            2.. if self.suits_another_gpu => OF_ANOTHER_GPU,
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
            _ if key.starts_with("offset")
                && self.version < since::WORDS_BUFFER_OFFSETS
                && self.is_of_ds_or_buffer() =>
            {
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
}
