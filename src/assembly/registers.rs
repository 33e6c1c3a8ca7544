//! The ways to write a register: `v0`, `s[4:7]`, `v1.h`, `[s0, s1]`, `vcc`.
//!
//! An operand of an `asm` statement is written `%2@v4` here: operand 2, in four vector registers.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::kind::{File, Kind};
use super::operands::{Reader, Value};
use super::statements::first_word;
use super::words;

/// How the names of numbered registers start; a longer one comes before its own start.
const PREFIXES: [(&str, File); 5] = [
    ("v", File::Vector),
    ("s", File::Scalar),
    ("ttmp", File::Scalar),
    ("acc", File::Accumulator),
    ("a", File::Accumulator),
];

/// Names, the kind under which the forms list them, and the word that tells which GPUs have them.
const NAMED: [(&str, &str, &str); 27] = [
    ("vcc", "vcc", ""),
    ("vcc_lo", "vcc_lo", ""),
    ("vcc_hi", "s1", ""),
    ("exec", "exec", ""),
    ("exec_lo exec_hi", "exec_lo", ""),
    ("m0", "m0", ""),
    ("null", "null", "null"),
    ("flat_scratch", "s2", "flat_scratch_lo"),
    ("flat_scratch_lo flat_scratch_hi", "s1", "flat_scratch_lo"),
    ("xnack_mask", "s2", "xnack_mask_lo"),
    ("xnack_mask_lo xnack_mask_hi", "s1", "xnack_mask_lo"),
    ("tba", "s2", "tba_lo"),
    ("tba_lo tba_hi", "s1", "tba_lo"),
    ("tma", "s2", "tma_lo"),
    ("tma_lo tma_hi", "s1", "tma_lo"),
    ("lds_direct src_lds_direct", "v1", "lds_direct"),
    ("scc src_scc", "src_scc", "src_scc"),
    ("vccz src_vccz", "src_scc", "src_vccz"),
    ("execz src_execz", "src_scc", "src_execz"),
    ("pops_exiting_wave_id src_pops_exiting_wave_id", "src_scc", "src_pops_exiting_wave_id"),
    ("shared_base src_shared_base", "src_scc", "src_shared_base"),
    ("shared_limit src_shared_limit", "src_scc", "src_shared_limit"),
    ("private_base src_private_base", "src_scc", "src_private_base"),
    ("private_limit src_private_limit", "src_scc", "src_private_limit"),
    ("src_flat_scratch_base_lo", "src_scc", "src_flat_scratch_base_lo"),
    ("src_flat_scratch_base_hi", "src_scc", "src_flat_scratch_base_hi"),
    ("pc", "pc", ""),
];

/// The numbered registers that some GPUs lack start here, and none has those from the second number on.
const SCALAR_LIMITS: (u32, u32) = (102, 106);
const TRAP_LIMITS: (u32, u32) = (12, 16);
const VECTOR_LIMIT: u32 = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Register {
    pub kind: Kind,
    /// The number of the first, if it has one that is known.
    pub first: Option<u32>,
    /// Registers with different identities are surely different.
    pub identity: Identity,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Identity {
    Numbered(&'static str, u32),
    Named(&'static str),
    AsmOperand(u32),
}

/// The register's own spelling, its kind, and its word in the table of words.
pub fn named(name: &str) -> Option<(&'static str, Kind, &'static str)> {
    static ROWS: LazyLock<FxHashMap<&str, (&str, &str, &str)>> = LazyLock::new(|| {
        NAMED.into_iter().flat_map(|row| row.0.split(' ').map(move |name| (name, row))).collect()
    });
    let &(names, kind, word) = ROWS.get(name)?;
    let own = |it: &&str| *it == name || it.strip_prefix("src_") == Some(name);
    Some((names.rsplit(' ').find(own)?, Kind::parse(kind), word))
}

/// The prefix of `v12.l` or `v[`, and what follows it in the name.
fn numbered(text: &str) -> Option<(&'static str, File, &str)> {
    let (name, after) = first_word(text);
    PREFIXES.into_iter().find_map(|(prefix, file)| {
        let rest = name.strip_prefix(prefix)?;
        let digits = rest.strip_suffix(".l").or(rest.strip_suffix(".h")).unwrap_or(rest);
        let is_one = if rest.is_empty() { after.starts_with('[') } else { digits.parse::<u32>().is_ok() };
        is_one.then_some((prefix, file, rest))
    })
}

pub fn starts_with_one(text: &str) -> bool {
    let name = first_word(text).0;
    let is_asm_operand = name.starts_with('%') && name.contains('@');
    text.starts_with('[') || is_asm_operand || numbered(text).is_some() || named(name).is_some()
}

pub(super) fn read(reader: &mut Reader) -> Option<Value> {
    if reader.rest.starts_with('[') { list(reader) } else { single(reader) }
}

fn single(reader: &mut Reader) -> Option<Value> {
    let (start, name) = (reader.at(), first_word(reader.rest).0);
    let numbered = numbered(reader.rest);
    reader.eat(name);
    if let Some((spelling, kind, word)) = named(name) {
        if !word.is_empty() {
            reader.note_word(start, word, None);
        }
        return Some(Value::Register(Register { kind, first: None, identity: Identity::Named(spelling) }));
    }
    let Some((prefix, file, digits)) = numbered else {
        // Text that runs on after an operand, as in `%0.x`, makes it the name of a symbol.
        return Some(asm_operand(name).unwrap_or(if name.contains("%?") {
            Value::Unknown
        } else {
            Value::Symbol
        }));
    };
    let (first, last, is_half) = if digits.is_empty() {
        bracketed(reader)?
    } else {
        let number = digits.trim_end_matches(['.', 'l', 'h']).parse().ok();
        (number, number, digits.contains('.'))
    };
    let (Some(first), Some(last)) = (first, last) else { return Some(Value::Unknown) };
    let (Ok(first), Ok(last)) = (u32::try_from(first), u32::try_from(last)) else {
        return reader.fail(start, "invalid register index");
    };
    let Some(count) = last.checked_sub(first).map(|more| more.saturating_add(1)) else {
        return reader.fail(start, "first register index should not exceed second index");
    };
    check_range(reader, start, prefix, (first, count))?;
    let kind = if is_half { Kind::HALF } else { Kind::Registers(file, count) };
    Some(Value::Register(Register { kind, first: Some(first), identity: Identity::Numbered(prefix, first) }))
}

/// `[4:7]` or `[4].h`: the first, the last, and whether it is a half.
fn bracketed(reader: &mut Reader) -> Option<(Option<i64>, Option<i64>, bool)> {
    reader.eat("[");
    let first = reader.absolute()?;
    let last = if reader.eat(":") { reader.absolute()? } else { first };
    reader.expect("]", "expected a closing square bracket")?;
    Some((first, last, reader.eat(".l") || reader.eat(".h")))
}

fn check_range(reader: &mut Reader, start: usize, prefix: &str, (first, count): (u32, u32)) -> Option<()> {
    let limits = match prefix {
        "s" => Some(SCALAR_LIMITS),
        "ttmp" => Some(TRAP_LIMITS),
        _ => None,
    };
    if limits.is_some() && first % count.min(4).next_power_of_two() != 0 {
        return reader.fail(start, "invalid register alignment");
    }
    if !matches!(count, 1..=12 | 16 | 32) {
        return reader.fail(start, "invalid or unsupported register size");
    }
    let last = first + (count - 1);
    match limits {
        Some((_, end)) if last >= end => reader.note_word(start, &format!("{prefix}{end}"), None),
        Some(TRAP_LIMITS) if last >= TRAP_LIMITS.0 => reader.note_word(start, "ttmp12", None),
        Some(SCALAR_LIMITS) if last >= SCALAR_LIMITS.0 => reader.note_word(start, &format!("s{last}"), None),
        None if last >= VECTOR_LIMIT => reader.note_word(start, "v256", None),
        _ => {}
    }
    Some(())
}

/// `%2@v4`, `%2@half` or `%2@v1.h`
fn asm_operand(name: &str) -> Option<Value> {
    let (number, kind) = name.strip_prefix('%')?.split_once('@')?;
    let kind = match kind {
        "half" | "v1.l" | "v1.h" => Kind::HALF,
        _ => Kind::Registers(File::of(kind.chars().next()?)?, kind[1..].parse().ok()?),
    };
    Some(Value::Register(Register {
        kind,
        first: None,
        identity: Identity::AsmOperand(number.parse().ok()?),
    }))
}

/// `[s0, s1]` is `s[0:1]`, but the address of an image may have any registers.
fn list(reader: &mut Reader) -> Option<Value> {
    let is_image = reader.mnemonic.starts_with("image_") || reader.mnemonic.starts_with("bvh");
    reader.eat("[");
    let mut elements = Vec::new();
    loop {
        if !starts_with_one(reader.rest) {
            return reader.malformed(reader.at(), "expected a register or a list of registers");
        }
        // The address of an image may hold lists, which are left unread.
        if reader.rest.starts_with('[') {
            return None;
        }
        let (start, element) = (reader.at(), single(reader)?);
        if let Some(message) = list_error(elements.last(), &element).filter(|_| !is_image) {
            return reader.fail(start, message);
        }
        elements.push(element);
        if !reader.eat(",") {
            reader.expect("]", "expected a comma or a closing square bracket")?;
            break;
        }
    }
    Some(match &elements[..] {
        [only] => only.clone(),
        [_, .., last] if is_image => {
            let first = |value: &Value| if let Value::Register(it) = value { it.first } else { None };
            let count = |value: &Value| match value {
                Value::Register(Register { kind: Kind::Registers(_, count), .. }) => Some(*count),
                _ => None,
            };
            let follows = |pair: &[Value]| {
                first(&pair[0]).zip(first(&pair[1])).is_none_or(|(a, b)| b.checked_sub(a) == Some(1))
            };
            let ends_in_tuple =
                matches!(last, Value::Register(Register { kind: Kind::Registers(_, 2..), .. }));
            Value::List {
                length: elements.len(),
                registers: elements.iter().map(count).sum(),
                ends_in_tuple,
                is_consecutive: elements.windows(2).all(follows),
            }
        }
        [Value::Register(first @ Register { kind: Kind::Registers(file, 1), first: Some(_), .. }), ..] => {
            Value::Register(Register { kind: Kind::Registers(*file, elements.len() as u32), ..first.clone() })
        }
        _ => Value::Unknown,
    })
}

/// For the next element of a list that is one tuple.
fn list_error(previous: Option<&Value>, element: &Value) -> Option<&'static str> {
    let Value::Register(element) = element else { return None };
    if matches!(element.kind, Kind::Registers(_, 2..) | Kind::Word("vcc" | "exec")) {
        return Some("expected a single 32-bit register");
    }
    let Value::Register(previous) = previous? else { return None };
    match (previous.identity, element.identity) {
        (Identity::AsmOperand(_), _) | (_, Identity::AsmOperand(_)) => None,
        (Identity::Numbered(file, a), Identity::Numbered(other, b)) if file[..1] == other[..1] => {
            (b != a + 1).then_some("registers in a list must have consecutive indices")
        }
        (Identity::Named(low), Identity::Named(high)) => {
            let is_pair = low.strip_suffix("_lo").is_some_and(|it| Some(it) == high.strip_suffix("_hi"));
            (!is_pair).then_some("register does not fit in the list")
        }
        _ => Some("registers in a list must be of the same kind"),
    }
}

/// The words that the assembler checks after it has found a form.
pub fn late_word(mnemonic: &str, slot: usize, (first, count): (u32, u32)) -> Option<&'static str> {
    if first % 2 == 0 {
        return None;
    }
    if mnemonic.starts_with("ds_gws") {
        return Some(words::ODD_GWS_DATA);
    }
    // The 96-bit result of a transposing load is the one tuple that may start anywhere.
    let is_exempt = count == 3 && (mnemonic.contains("_tr_b6") || mnemonic.contains("_tr6_"));
    let word =
        if mnemonic.starts_with("v_") && slot > 0 { words::ODD_TUPLE } else { words::ODD_TUPLE_IN_MEMORY };
    (count > 1 && !is_exempt).then_some(word)
}
