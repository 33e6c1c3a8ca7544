//! What the assembler checks across the operands and modifiers of an image instruction, which its form leaves open.

use std::ops::Range;

use super::kind::{File, Kind};
use super::messages::{INVALID_OPERAND, NOT_AN_OPERAND, OF_ANOTHER_GPU, TOO_FEW};
use super::modifier_names::value_name;
use super::operands::{Reading, Value};
use super::registers::Register;
use super::verdict::Fault;
use crate::since;
use crate::toolchain::IsaVersion;

/// `[v0, v4, v[8:9]]`: how long such an address may be, and whether its last element may be a tuple.
pub fn address_fault(mnemonic: &str, reading: &Reading, isa: IsaVersion) -> Option<Fault> {
    let address = reading.operands.get(1)?;
    if isa.major >= 12
        && address.register().is_some()
        && count_parts(mnemonic, &["o", "b", "c", "d", "cd"]) > 0
        && reading.modifiers.iter().any(|it| it.has_value)
    {
        let help = "the address must be a list, such as [v0, v1]".to_owned();
        return Some(Fault::new(Some(address.range.clone()), NOT_AN_OPERAND, Some(help)));
    }
    let Value::List { length, ends_in_tuple, is_consecutive, .. } = address.value else { return None };
    let refuse = |message, help: String| Some(Fault::new(Some(address.range.clone()), message, Some(help)));
    let has_sampler = reading.operands.len() > 3 || mnemonic.contains("msaa");
    let (longest, takes_tuple) = match (isa.major, isa.minor) {
        (..10, _) if is_consecutive => return None,
        (..10, _) => {
            let help = "the address must be consecutive registers, such as v[0:2]".to_owned();
            return refuse("registers in a list must have consecutive indices", help);
        }
        (10, Some(3)) => (13, false),
        (10, _) => (5, false),
        (12.., _) if has_sampler => (4, true),
        _ => (5, true),
    };
    let is_taken = length <= longest && (!ends_in_tuple || takes_tuple && length == longest);
    let tuple =
        if takes_tuple { format!(", and only element {longest} may be a tuple") } else { String::new() };
    if is_taken {
        None
    } else {
        refuse(OF_ANOTHER_GPU, format!("the list may have {longest} registers{tuple}"))
    }
}

/// What is wrong with an instruction that suits a form.
pub fn size_fault(mnemonic: &str, reading: &Reading, isa: IsaVersion) -> Option<Fault> {
    dimension_fault(mnemonic, reading)
        .or_else(|| data_fault(mnemonic, reading, isa))
        .or_else(|| address_size_fault(mnemonic, reading))
}

fn dimension_fault(mnemonic: &str, reading: &Reading) -> Option<Fault> {
    let dimension = reading.modifier("dim").filter(|_| mnemonic.contains("msaa"))?;
    let fault = Fault::new(Some(dimension.range.clone()), "invalid dim; must be MSAA type", None);
    (!value_name("dim", dimension.value?)?.contains("MSAA")).then_some(fault)
}

/// The data has a register for each channel in the `dmask`.
fn data_fault(mnemonic: &str, reading: &Reading, isa: IsaVersion) -> Option<Fault> {
    let data = reading.operands.first()?;
    let Kind::Registers(_, count) = data.register()?.kind else { return None };
    // These GPUs cannot report that a page is not resident.
    let lacks_tfe =
        isa.major == 9 && (isa.minor != Some(0) || isa.stepping == Some(10)) && isa.minor.is_some();
    if let Some(tfe) = reading.modifier("tfe").filter(|_| lacks_tfe) {
        let help = "'tfe' does not exist here".to_owned();
        return Some(Fault::new(Some(tfe.range.clone()), OF_ANOTHER_GPU, Some(help)));
    }
    let dmask = reading.modifier("dmask");
    let mask = dmask.map_or(Some(0), |it| it.value)? & 15;
    let gathers = mnemonic.contains("gather4") || mnemonic.contains("msaa") && isa.major >= 11;
    let packs = isa.major > 8 || isa.major == 8 && isa.minor == Some(1);
    let mut channels = if gathers { 4 } else { mask.count_ones().max(1) };
    if packs && reading.modifier("d16").is_some() {
        channels = channels.div_ceil(2);
    }
    let wanted = channels + u32::from(reading.modifier("tfe").is_some());
    if count != wanted {
        let modifiers = match (packs && !mnemonic.contains("atomic"), lacks_tfe) {
            (true, false) => "dmask, d16 and tfe",
            (false, false) => "dmask and tfe",
            (true, true) => "dmask and d16",
            (false, true) => "dmask",
        };
        let help = format!("with these modifiers the data takes {wanted} registers");
        return Some(Fault::new(None, format!("image data size does not match {modifiers}"), Some(help)));
    }
    let message = match mask {
        _ if gathers && mask.count_ones() != 1 => "invalid image_gather dmask: only one bit must be set",
        0 | 2 | 4..15 if mnemonic.contains("atomic") => "invalid atomic image dmask",
        _ => return None,
    };
    Some(Fault::new(dmask.map(|it| it.range.clone()), message, None))
}

/// From gfx10 on, `dim` and the mnemonic's suffixes say how many registers the address takes.
fn address_size_fault(mnemonic: &str, reading: &Reading) -> Option<Fault> {
    /// The coordinates and the gradients for each `dim`.
    const DIMENSIONS: [(u32, u32); 8] = [(1, 2), (2, 4), (3, 6), (3, 4), (2, 2), (3, 4), (3, 4), (4, 4)];
    let (coordinates, gradients) = *DIMENSIONS.get(usize::try_from(reading.modifier("dim")?.value?).ok()?)?;
    let count = |parts: &[&str]| count_parts(mnemonic, parts);
    let mut wanted = if count(&["resinfo"]) > 0 { 1 } else { coordinates + count(&["l", "cl", "mip"]) };
    if reading.modifier("a16").is_some() {
        wanted = wanted.div_ceil(2);
    }
    let gradients = if count(&["g16"]) > 0 { (gradients / 2).next_multiple_of(2) } else { gradients };
    wanted += count(&["o", "b", "c"]) + gradients * count(&["d", "cd"]);
    let given = match &reading.operands.get(1)?.value {
        Value::List { registers, .. } => (*registers)?,
        Value::Register(Register { kind: Kind::Registers(_, count), .. }) => *count,
        _ => return None,
    };
    // A tuple may be the next size that there is, or was.
    let is_rounded_up = wanted < given && (given == 16 && wanted > 8 || given == 8 && wanted > 4);
    let help = format!("with this 'dim' the address takes {wanted} registers");
    let message = "image address size does not match dim and a16";
    (given != wanted && !is_rounded_up).then(|| Fault::new(None, message, Some(help)))
}

fn count_parts(mnemonic: &str, parts: &[&str]) -> u32 {
    mnemonic.split('_').filter(|part| parts.contains(part)).count() as u32
}

/// `image_bvh_intersect_ray` and its like, whose operands have fixed sizes and no forms in the table.
pub fn ray_fault(mnemonic: &str, reading: &Reading, isa: IsaVersion, version: u8) -> Option<Fault> {
    let [data, address, resource, ..] = &reading.operands[..] else {
        return Some(Fault::new(
            None,
            TOO_FEW,
            Some("it takes a result, an address and a resource".to_owned()),
        ));
    };
    // The address is a node, an extent, an origin, a direction and its inverse; `a16` packs the last two into one.
    let (results, full) = match mnemonic {
        _ if mnemonic.contains("dual") => (10, 12),
        _ if mnemonic.contains("bvh8") => (10, 11),
        _ => (4, if mnemonic.contains("bvh64") { 12 } else { 11 }),
    };
    let refuse = |range: &Range<usize>, message, help: String| {
        Some(Fault::new(Some(range.clone()), message, Some(help)))
    };
    if !data.may_be(Kind::Registers(File::Vector, results)) {
        return refuse(&data.range, INVALID_OPERAND, format!("the result takes {results} VGPRs"));
    }
    if !resource.may_be(Kind::Registers(File::Scalar, 4)) {
        return refuse(&resource.range, INVALID_OPERAND, "the resource takes 4 SGPRs".to_owned());
    }
    let (wanted, parts) = if reading.modifier("a16").is_some() { (full - 3, 4) } else { (full, 5) };
    let (given, is_of_gpu) = match address.value {
        Value::List { length, registers, .. } => {
            (registers?, length == if isa.major >= 11 { parts } else { registers? as usize })
        }
        Value::Register(Register { kind: Kind::Registers(_, count), .. }) => (count, isa.major < 12),
        _ => return None,
    };
    let shape =
        if isa.major >= 11 { format!("a list of {parts} parts") } else { "a list of single ones".to_owned() };
    let help = format!(
        "the address takes {wanted} VGPRs, as {}{shape}",
        if isa.major < 12 { "a tuple or " } else { "" }
    );
    match given {
        _ if given == wanted && is_of_gpu => None,
        _ if given == wanted => refuse(&address.range, OF_ANOTHER_GPU, help),
        // Clang 16 does not hold the size against `a16`.
        _ if version < since::CHECKS_RAY_AGAINST_A16 && given == full - 3 => None,
        _ if given == full - 3 => refuse(&address.range, "image address size does not match a16", help),
        _ => refuse(&address.range, INVALID_OPERAND, help),
    }
}
