//! The other calls of a builtin that are worth trying once its plain call builds.

use std::ops::RangeInclusive;

use gfxlint::toolchain::NumberKind::{BFloat, Float, Integer};
use gfxlint::toolchain::{NumberKind, Operand, Trigger};

use crate::probe::{Probe, Variation};

/// A call, and what the table says if it fails.
pub type Trial<'a> = (Probe<'a>, Trigger);

/// The DPP controls from `wave_shl` on, and the gaps between the earlier ones. Each range is one kind of control.
const DPP_CONTROLS: &[RangeInclusive<i128>] = &[
    0x100..=0x100,
    0x110..=0x110,
    0x120..=0x120,
    0x130..=0x130,
    0x131..=0x133,
    0x134..=0x134,
    0x135..=0x137,
    0x138..=0x138,
    0x139..=0x13b,
    0x13c..=0x13c,
    0x13d..=0x13f,
    0x140..=0x141,
    0x142..=0x143,
    0x144..=0x14f,
    0x150..=0x15f,
    0x160..=0x16f,
    0x170..=0x1ff,
];
pub const LDS_COPY_SIZES: &[RangeInclusive<i128>] = &[2..=2, 4..=4, 12..=12, 16..=16];
const BYTE_SELECTORS: &[RangeInclusive<i128>] = &[1..=1, 2..=2, 3..=3];

/// The ranges of values that behave alike, where the valid values of the first constant argument depend on the processor.
pub fn immediate_values(short_name: &str) -> Option<&'static [RangeInclusive<i128>]> {
    match short_name {
        "mov_dpp" | "update_dpp" => Some(DPP_CONTROLS),
        "cvt_f32_fp8" | "cvt_f32_bf8" => Some(BYTE_SELECTORS),
        name if name.contains("load_lds") || name.starts_with("load_to_lds") => Some(LDS_COPY_SIZES),
        _ => None,
    }
}

/// Kind, bits and lanes.
const OPERANDS: [(NumberKind, u32, u32); 12] = [
    (Integer, 16, 1),
    (Integer, 32, 1),
    (Integer, 64, 1),
    (Integer, 16, 2),
    (Integer, 32, 2),
    (Float, 16, 1),
    (Float, 32, 1),
    (Float, 64, 1),
    (Float, 16, 2),
    (Float, 32, 2),
    (Float, 16, 4),
    (BFloat, 16, 2),
];

/// One value of each range that the builtin's immediate can be in.
pub fn with_other_immediates(plain: Probe) -> Vec<Trial> {
    let first_constant = plain.builtin.signature().params.iter().position(|param| param.constant);
    let Some((index, ranges)) = first_constant.zip(immediate_values(plain.builtin.short_name())) else {
        return Vec::new();
    };
    let trial = |values: &RangeInclusive<i128>| {
        let variation = Variation::Argument { index, value: *values.start() };
        (Probe { variation, ..plain }, Trigger::Argument { index, values: values.clone() })
    };
    ranges.iter().map(trial).collect()
}

/// Each type of operand, for the packed atomics whose arguments Clang does not check.
pub fn with_other_operands(plain: Probe) -> Vec<Trial> {
    if !plain.builtin.has_custom_type_check() || !plain.builtin.name.contains("_atomic_fadd_v2") {
        return Vec::new();
    }
    let numbers = OPERANDS.map(|(kind, bits, lanes)| Operand::Numbers { kind, bits, lanes });
    let trial = |operand| {
        (Probe { variation: Variation::Operand(operand), ..plain }, Trigger::Operand(operand.to_string()))
    };
    numbers.into_iter().chain([Operand::Struct]).map(trial).collect()
}

/// A run-time value for each constant of the plain call that the signature does not ask for.
pub fn with_run_time_values(plain: Probe) -> Vec<Trial> {
    let trial =
        |index| (Probe { variation: Variation::RunTime { index }, ..plain }, Trigger::RunTime { index });
    plain.unmarked_constants().map(trial).collect()
}
