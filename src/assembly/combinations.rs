//! What the assembler checks across operands and modifiers once it has found a form, but for images and dual issues.

use super::kind::{File, Kind};
use super::messages::{INVALID_OPERAND, NOT_AN_OPERAND};
use super::modifier_names::{named_values, value_name};
use super::operands::{Operand, Reading, Value};
use super::registers::Identity;
use super::verdict::Fault;
use crate::toolchain::IsaVersion;

pub fn fault(mnemonic: &str, reading: &Reading) -> Option<Fault> {
    if !mnemonic.starts_with("v_") {
        return scope_fault(mnemonic, reading).or_else(|| two_offsets_fault(mnemonic, reading));
    }
    if mnemonic.starts_with("v_mfma") || mnemonic.starts_with("v_wmma") {
        return overlap_fault(mnemonic, reading).or_else(|| format_fault(mnemonic, reading));
    }
    lds_direct_fault(mnemonic, reading)
}

pub fn depends_on_gpu(mnemonic: &str) -> bool {
    mnemonic.starts_with("tbuffer_") || matches!(mnemonic, "v_pk_add_f32" | "v_pk_mul_f32" | "v_pk_fma_f32")
}

/// For an instruction of which [`depends_on_gpu`] holds.
pub fn gpu_fault(text: &str, reading: &Reading, isa: IsaVersion) -> Option<Fault> {
    match reading.modifiers.iter().find(|it| text[it.range.clone()].ends_with("fmt")) {
        Some(part) if isa.major >= 10 => {
            let help = "the format is one name here, such as 'format:[BUF_FMT_32_FLOAT]'".to_owned();
            Some(Fault::new(Some(part.range.clone()), NOT_AN_OPERAND, Some(help)))
        }
        _ => packed_scalar_fault(reading).filter(|_| isa.major >= 12 && text.starts_with(['v', 'V'])),
    }
}

/// Newer GPUs read only the first of a pair of SGPRs.
fn packed_scalar_fault(reading: &Reading) -> Option<Fault> {
    let bits = |key, default| reading.modifier(key).map_or(Some(default), |it| it.value);
    let upper = bits("op_sel", 0)? | bits("op_sel_hi", -1)?;
    let is_scalar =
        |it: &Operand| it.register().is_some_and(|it| it.kind == Kind::Registers(File::Scalar, 2));
    let (slot, source) = reading
        .operands
        .iter()
        .skip(1)
        .enumerate()
        .find(|&(slot, it)| is_scalar(it) && upper >> slot & 1 == 1)?;
    let help = format!("for a scalar source, element {} of 'op_sel' and 'op_sel_hi' must be 0", slot + 1);
    refuse(source, "invalid op_sel operand", help)
}

/// `offset:` is added to an offset in a register.
fn two_offsets_fault(mnemonic: &str, reading: &Reading) -> Option<Fault> {
    let last = reading
        .operands
        .last()
        .filter(|_| mnemonic.starts_with("s_") && reading.modifier("offset").is_some())?;
    let help = "with 'offset' this must be an SGPR; add the two numbers".to_owned();
    refuse(last, INVALID_OPERAND, help).filter(|_| matches!(last.value, Value::Integer(_)))
}

fn refuse(operand: &Operand, message: &str, help: String) -> Option<Fault> {
    Some(Fault::new(Some(operand.range.clone()), message, Some(help)))
}

fn overlap_fault(mnemonic: &str, reading: &Reading) -> Option<Fault> {
    let sum = reading.operands.get(3).filter(|_| mnemonic.starts_with("v_mfma"))?;
    let ((result, count), (first, _)) = (reading.operands[0].vectors()?, sum.vectors()?);
    let is_same_file = reading.operands[0].register()?.kind == sum.register()?.kind;
    if count <= 4 || !is_same_file || result == first || result.abs_diff(first) >= count {
        return None;
    }
    let help = "operand 4 must be the registers of the result, or none of them".to_owned();
    refuse(sum, "source 2 operand must not partially overlap with dst", help)
}

/// A matrix of 8-bit, 6-bit or 4-bit floats takes the registers that its format needs.
fn format_fault(mnemonic: &str, reading: &Reading) -> Option<Fault> {
    let is_mfma = mnemonic.starts_with("v_mfma");
    let keys = if is_mfma { ["cbsz", "blgp"] } else { ["matrix_a_fmt", "matrix_b_fmt"] };
    let matrices = reading.operands.get(1..3).filter(|_| mnemonic.contains("f8f6f4"))?;
    matrices.iter().zip(keys).find_map(|(matrix, key)| {
        let format = usize::try_from(reading.modifier(key).map_or(Some(0), |it| it.value)?).ok()?;
        let wanted = [8, 8, 6, 6, 4].get(format)? * if is_mfma { 1 } else { 2 };
        let Kind::Registers(_, count) = matrix.register()?.kind else { return None };
        let name = match named_values(key) {
            Some(_) => value_name(key, format as i64)?.to_owned(),
            None => format!("{key} value {format}"),
        };
        let help = format!("in this format the matrix takes {wanted} registers, not {count}");
        refuse(matrix, &format!("wrong register tuple size for {name}"), help).filter(|_| count != wanted)
    })
}

fn lds_direct_fault(mnemonic: &str, reading: &Reading) -> Option<Fault> {
    let is_it =
        |it: &Operand| it.register().is_some_and(|it| it.identity == Identity::Named("src_lds_direct"));
    let slot = reading.operands.iter().position(is_it)?;
    let first_source = if mnemonic.contains("_co_") || mnemonic.contains("div_scale") { 2 } else { 1 };
    let message = if mnemonic.contains("rev_") && !mnemonic.contains("bfrev")
        || reading.modifiers.iter().any(|it| it.key.ends_with("0_sel"))
    {
        "lds_direct cannot be used with this instruction"
    } else if slot > first_source && reading.operands[1].vectors().is_some() {
        "lds_direct may be used as src0 only"
    } else {
        return None;
    };
    refuse(&reading.operands[slot], message, "move it to a VGPR first".to_owned())
}

/// One value of `th` means `BYPASS` in the system's scope, and `LU` or `WB` in the others.
fn scope_fault(mnemonic: &str, reading: &Reading) -> Option<Fault> {
    let hint = reading.modifier("th_load").or(reading.modifier("th_store"))?;
    let name = value_name("th", hint.value?)?;
    let is_system = reading.modifier("scope").map_or(Some(0), |it| it.value)? == 3;
    let (message, help) = match name.splitn(3, '_').last()? {
        "NT_RT" | "RT_NT" | "NT_HT" if mnemonic.starts_with("s_") => {
            ("invalid th value for SMEM instruction", format!("a scalar load does not take '{name}'"))
        }
        "BYPASS" if !is_system => {
            ("scope and th combination is not valid", format!("'{name}' needs 'scope:SCOPE_SYS'"))
        }
        "LU" | "WB" | "RT_WB" if is_system => {
            ("scope and th combination is not valid", format!("'{name}' needs another scope"))
        }
        _ => return None,
    };
    Some(Fault::new(Some(hint.range.clone()), message, Some(help)))
}
