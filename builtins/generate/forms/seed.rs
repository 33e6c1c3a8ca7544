//! Statements from which probes are made.

use gfxlint::assembly::{File, Kind};

use super::modifiers;

/// What decides which probes are worth making.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Gpu {
    pub generation: u32,
    pub minor: u32,
    pub has_accumulators: bool,
    pub has_halves: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    pub mnemonic: String,
    /// The suffix, or nothing.
    pub encoding: String,
}

impl Name {
    pub fn starts_with(&self, families: &str) -> bool {
        families.split(' ').any(|family| self.mnemonic.starts_with(family))
    }

    pub fn is_vector_alu(&self) -> bool {
        self.mnemonic.starts_with("v_")
    }

    /// Whether it has a shape such as `16x16x4` in it.
    pub fn is_matrix(&self) -> bool {
        self.starts_with("v_mfma v_smfmac v_wmma v_swmmac")
    }
}

#[derive(Clone)]
pub struct Seed {
    pub name: Name,
    pub operands: Vec<Kind>,
    /// The modifiers without which it does not assemble.
    pub required: Vec<&'static str>,
}

impl Seed {
    pub fn may_have_narrow_mask(&self) -> bool {
        let is_mask = |kind: &Kind| matches!(kind, Kind::Word("vcc_lo") | Kind::Registers(File::Scalar, 1));
        self.name.is_vector_alu() && self.operands.iter().any(is_mask)
    }

    pub fn line(&self) -> String {
        self.line_with(&[], None)
    }

    /// With other operands in some slots, and perhaps one more modifier.
    pub fn line_with(&self, changes: &[(usize, String)], modifier: Option<&str>) -> String {
        let mut line = self.name.mnemonic.clone();
        if !self.name.encoding.is_empty() {
            line.extend(["_", &self.name.encoding]);
        }
        for (slot, &kind) in self.operands.iter().enumerate() {
            line += if slot == 0 { " " } else { ", " };
            match changes.iter().find(|(changed, _)| *changed == slot) {
                Some((_, operand)) => line += operand,
                None => line += &sample(kind, slot),
            }
        }
        let mut all: Vec<_> = self.required.iter().copied().chain(modifier).collect();
        all.sort_by_key(|modifier| modifiers::position(modifier));
        line.extend(all.into_iter().flat_map(|modifier| [" ", modifier]));
        line
    }
}

/// Vector registers differ from slot to slot, since some may not overlap. Scalar ones are all the same, so that they
/// count once on the constant bus.
pub fn sample(kind: Kind, slot: usize) -> String {
    let first = (slot as u32 % 4) * 32 + (slot as u32 / 4) * 16;
    match kind {
        Kind::Registers(File::Scalar, count) => registers(File::Scalar, 0, count),
        Kind::Registers(file, count) => registers(file, first, count),
        Kind::HALF => format!("v{first}.l"),
        Kind::INTEGER => "1".to_owned(),
        Kind::FLOAT => "1.0".to_owned(),
        Kind::ATTRIBUTE => "attr0.x".to_owned(),
        Kind::Word(word) => word.to_owned(),
    }
}

pub fn registers(file: File, first: u32, count: u32) -> String {
    match count {
        1 => format!("{}{first}", file.letter()),
        _ => format!("{}[{first}:{}]", file.letter(), first + count - 1),
    }
}
