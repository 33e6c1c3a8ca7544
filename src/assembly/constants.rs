//! Which numbers an instruction holds in itself. Any other is a literal, which follows it.

use std::f64::consts::TAU;
use std::ops::{Range, RangeInclusive};

use super::forms::Class;
use super::kind::Kind;
use super::modifier_names::is_listed;
use super::operands::Value;
use crate::since;

pub const INLINE_INTEGERS: RangeInclusive<i64> = -16..=64;

/// 0.5, 1.0, 2.0 and 4.0, which may be negated, and 1/2π.
type Patterns = [u64; 5];
const HALVES: Patterns = [0x3800, 0x3c00, 0x4000, 0x4400, 0x3118];
const BFLOATS: Patterns = [0x3f00, 0x3f80, 0x4000, 0x4080, 0x3e22];
const FLOATS: Patterns = [0x3f00_0000, 0x3f80_0000, 0x4000_0000, 0x4080_0000, 0x3e22_f983];
const DOUBLES: Patterns = [0x3fe << 52, 0x3ff << 52, 0x400 << 52, 0x401 << 52, 0x3fc4_5f30_6dc9_c882];

const NORMAL_HALVES: Range<f64> = 1.0 / 16384.0..65520.0;

/// The type of a source, as far as its registers and the mnemonic tell.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Bits32,
    Integer64,
    Double,
    /// A 16-bit float, or an integer that may be written like one.
    Half,
    Integer16,
    /// Two 16-bit numbers.
    Packed,
    /// The instruction has sources of several types.
    Unsure,
}

impl Source {
    pub fn of(mnemonic: &str, class: &Class, version: u8) -> Self {
        let is_pair = class.kinds.iter().any(|kind| matches!(kind, Kind::Registers(_, 2)));
        let is_packed = mnemonic.starts_with("v_pk_");
        let is_matrix = ["mfma", "wmma", "mmac"].iter().any(|name| mnemonic.contains(name));
        match (mnemonic.contains("16"), is_pair) {
            _ if is_matrix => Self::Unsure,
            (_, false) if mnemonic.contains("k_f64") => Self::Double,
            (true, false)
                if is_packed
                    && !mnemonic.contains("fmac")
                    && version >= since::PACKED_CONSTANTS_HAVE_32_BITS =>
            {
                Self::Packed
            }
            (true, _) if !has_only_16_bit_sources(mnemonic) => Self::Unsure,
            (true, _) if mnemonic.ends_with("f16") || version < since::SHORTS_TAKE_NO_FLOAT_BITS => {
                Self::Half
            }
            (true, _) => Self::Integer16,
            (false, true) if mnemonic.contains("f64") => Self::Double,
            (false, true) if !mnemonic.contains("pk") => Self::Integer64,
            (false, true) => Self::Unsure,
            (false, false) => Self::Bits32,
        }
    }

    pub fn may_be_inline(self, value: &Value) -> bool {
        match *value {
            Value::Integer(value) => self.may_hold_integer(value),
            Value::Float(value) => self.may_hold_float(value),
            _ => true,
        }
    }

    fn may_hold_integer(self, value: i64) -> bool {
        let is_16_bit = |value| is_inline(value, 16, HALVES) || is_inline(value, 16, BFLOATS);
        match self {
            Self::Bits32 => is_inline(value, 32, FLOATS),
            Self::Half => is_inline(value, 16, HALVES),
            Self::Integer16 => INLINE_INTEGERS.contains(&value),
            Self::Integer64 => is_inline(value, 64, DOUBLES),
            // A double may be given by its upper half.
            Self::Double => {
                is_inline(value, 64, DOUBLES) || value >> 32 == 0 && is_inline(value << 32, 64, DOUBLES)
            }
            Self::Packed => is_inline(value, 32, FLOATS) || (0..0xfff0).contains(&value) && is_16_bit(value),
            Self::Unsure => {
                let is_doubled = (value >> 16) as i16 == value as i16 && value >> 32 <= 0;
                is_16_bit(if is_doubled { value & 0xffff } else { value })
                    || Self::Bits32.may_hold_integer(value)
                    || Self::Double.may_hold_integer(value)
            }
        }
    }

    /// It is rounded to the source's type first.
    fn may_hold_float(self, value: f64) -> bool {
        match self {
            Self::Bits32 => is_inline((value as f32).to_bits().into(), 32, FLOATS),
            Self::Integer64 | Self::Double => is_inline(value.to_bits().cast_signed(), 64, DOUBLES),
            Self::Half | Self::Integer16 | Self::Packed | Self::Unsure => {
                let is_near = |inline: f64| (value.abs() - inline).abs() <= inline / 128.0;
                [0.5, 1.0, 2.0, 4.0, 1.0 / TAU].into_iter().any(is_near) || value.abs() < 1e-5
            }
        }
    }

    /// Whether a 32-bit literal can stand for the float.
    pub fn takes_float(self, value: f64) -> bool {
        match self {
            Self::Bits32 => (value as f32).is_normal() || f64::from(value as f32) == value,
            Self::Half | Self::Integer16 if value.abs() < NORMAL_HALVES.start => {
                self == Self::Integer16 || (value * 16_777_216.0).fract() == 0.0
            }
            Self::Half | Self::Integer16 => NORMAL_HALVES.contains(&value.abs()),
            Self::Integer64 => self.may_hold_float(value),
            _ => true,
        }
    }

    /// Whether the linker can fill it in.
    pub fn may_take_symbol(self) -> bool {
        matches!(self, Self::Bits32 | Self::Unsure)
    }

    /// The 32 bits of a number that is surely a literal.
    pub fn literal(self, value: &Value) -> Option<u32> {
        match *value {
            _ if self.may_be_inline(value) => None,
            Value::Integer(value) => Some(value as u32),
            Value::Float(value) if self == Self::Bits32 => Some((value as f32).to_bits()),
            Value::Float(value) if self == Self::Double => Some((value.to_bits() >> 32) as u32),
            _ => None,
        }
    }
}

fn has_only_16_bit_sources(mnemonic: &str) -> bool {
    const OTHER_TYPES: [&str; 11] =
        ["dot", "32", "64", "8", "bf16", "pk", "ldexp", "class", "mix", "sad", "interp"];
    let is_arithmetic = mnemonic.starts_with("v_") || mnemonic.starts_with("s_") && mnemonic.ends_with("f16");
    let is_widening = is_listed("v_cvt_f32_f16 v_cvt_i32_i16 v_cvt_u32_u16", mnemonic);
    is_widening || is_arithmetic && !OTHER_TYPES.iter().any(|part| mnemonic.contains(part))
}

/// For a source of that many bits, which may be written signed or unsigned.
fn is_inline(value: i64, bits: u32, patterns: Patterns) -> bool {
    let unused = 64 - bits;
    let (signed, unsigned) = (value << unused >> unused, value.cast_unsigned() << unused >> unused);
    let fits = signed == value || unsigned.cast_signed() == value;
    let magnitude = unsigned & !(1 << (bits - 1));
    fits && (INLINE_INTEGERS.contains(&signed)
        || patterns[..4].contains(&magnitude)
        || patterns[4] == unsigned)
}
