//! Our words for what a GPU would take instead.

use std::ops::RangeInclusive;

use super::constants::INLINE_INTEGERS;
use super::forms::Class;
use super::kind::{File, Kind};
use super::matching::Mismatch;
use super::messages::Miss;
use super::modifier_names::{ANY_DPP_CONTROL, is_listed, other_spellings, shown};

impl Miss<'_> {
    /// What the GPU takes at that place.
    pub fn help(&self) -> String {
        let (form, written) = (self.nearest[0], as_written(&self.text[self.range().unwrap_or_default()]));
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
