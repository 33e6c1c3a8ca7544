//! The forms of an instruction, as the tables give them.

use std::ops::RangeInclusive;

use super::kind::{File, Kind};
use crate::toolchain::table::{Table, embedded};
use crate::toolchain::{Instruction, Target, Toolchain};

static FORMS: Table<8> = embedded!("forms");
static TWINS: Table<2> = embedded!("form-twins");
static CLASSES: Table<2> = embedded!("operand-classes");

/// What an operand may be.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub kinds: Vec<Kind>,
    pub integers: Option<RangeInclusive<i64>>,
}

/// A modifier that a form takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Allowed {
    pub key: &'static str,
    pub is_required: bool,
    pub values: RangeInclusive<i64>,
    /// Of a list such as `op_sel:[0,1]`, the elements that may be 1.
    pub bits: i64,
}

#[derive(Clone, Debug)]
pub struct Form {
    /// The suffix that asks for it, or nothing.
    pub encoding: &'static str,
    pub operands: Vec<Class>,
    pub modifiers: Vec<Allowed>,
    /// How many different scalar registers and literals its sources may be, if not all.
    pub bus: Option<usize>,
    conditions: Vec<[&'static str; 3]>,
}

impl Form {
    /// Those that the version has for any GPU.
    pub fn all(toolchain: &Toolchain, mnemonic: &str) -> Vec<Self> {
        let twin = TWINS.find(mnemonic).next().map_or(mnemonic, |[_, twin]| twin);
        Self::of_rows(toolchain, FORMS.find(twin)).into_iter().map(|(_, form)| form).collect()
    }

    /// Those of any instruction that take the modifier, each with a mnemonic that has it.
    pub fn with_modifier(toolchain: &Toolchain, key: &str) -> Vec<(&'static str, Self)> {
        let takes_it = |row: &[&'static str; 8]| row[3].split(' ').any(|it| Allowed::parse(it).key == key);
        Self::of_rows(toolchain, FORMS.rows().filter(|row| !key.is_empty() && takes_it(row)))
    }

    fn of_rows(
        toolchain: &Toolchain,
        rows: impl Iterator<Item = [&'static str; 8]>,
    ) -> Vec<(&'static str, Self)> {
        let rows: Vec<_> = rows.filter(|row| toolchain.has_rows_of(row[5])).collect();
        let form = |rows: &[[&'static str; 8]]| {
            let [_, encoding, operands, modifiers, bus, ..] = rows[0];
            Self {
                encoding,
                operands: operands.split_terminator(", ").map(Class::named).collect(),
                modifiers: modifiers.split_whitespace().map(Allowed::parse).collect(),
                bus: bus.parse().ok(),
                conditions: rows.iter().map(|&[.., clang, on, waves]| [clang, on, waves]).collect(),
            }
        };
        rows.chunk_by(|a, b| a[..5] == b[..5]).map(|rows| (rows[0][0], form(rows))).collect()
    }

    /// Whether the instruction's suffix, if it has one, allows the form.
    pub fn is_asked_for_by(&self, instruction: &Instruction) -> bool {
        self.encoding.is_empty() || instruction.encoding.is_none_or(|encoding| encoding == self.encoding)
    }

    pub fn is_on(&self, toolchain: &Toolchain, target: &Target) -> bool {
        self.conditions.iter().any(|&conditions| toolchain.row_applies(conditions, target))
    }

    /// Whether a mask of lanes in any SGPRs, if it has one, is that of a wave of this size.
    pub fn suits_wave_size(&self, mnemonic: &str, size: Option<u8>) -> bool {
        let other = Kind::Registers(File::Scalar, if size == Some(32) { 2 } else { 1 });
        let is_other_mask = |class: &Class| class.has(other) && class.integers.is_none();
        !mnemonic.starts_with("v_") || mnemonic.contains("lane") || !self.operands.iter().any(is_other_mask)
    }

    pub fn takes_accumulators(&self) -> bool {
        self.operands
            .iter()
            .flat_map(|class| &class.kinds)
            .any(|kind| matches!(kind, Kind::Registers(File::Accumulator, _)))
    }

    pub fn allowed(&self, key: &str) -> Option<&Allowed> {
        self.modifiers.iter().find(|allowed| allowed.key == key)
    }
}

impl Class {
    fn named(name: &'static str) -> Self {
        let words = CLASSES.find(name).next().map_or(name, |[_, words]| words).split(' ');
        let integers = words.clone().find_map(range);
        Self { kinds: words.filter(|word| !word.contains("..")).map(Kind::parse).collect(), integers }
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }
}

impl Allowed {
    /// `offen!`, `offset:0..4095` or `op_sel&7`
    fn parse(text: &'static str) -> Self {
        let (key, rest) = text.split_at(text.find(['!', ':', '&']).unwrap_or(text.len()));
        Self {
            key,
            is_required: rest == "!",
            values: rest.strip_prefix(':').and_then(range).unwrap_or(i64::MIN..=i64::MAX),
            bits: rest.strip_prefix('&').and_then(|bits| bits.parse().ok()).unwrap_or(-1),
        }
    }
}

/// `0..255`, where either end may be left open.
fn range(text: &str) -> Option<RangeInclusive<i64>> {
    let (low, high) = text.split_once("..")?;
    Some(low.parse().unwrap_or(i64::MIN)..=high.parse().unwrap_or(i64::MAX))
}
