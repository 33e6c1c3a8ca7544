//! What Clang refuses in the strings of an `asm` statement, whatever its operands are.

use super::constraint::Constraint;
use super::statement::{Entry, Place, Statement};
use crate::assembly::binding::{Reference, Referent, references};
use crate::assembly::modifier_names::is_listed;
use crate::sema::Program;

const NAMED_CLOBBERS: &str = "memory cc unwind exec exec_lo exec_hi vcc vcc_lo vcc_hi scc m0 flat_scratch \
                              flat_scratch_lo flat_scratch_hi";

/// The first error, since Clang gives no more.
pub fn error(program: Program<'_>, statement: &Statement) -> Option<(Place, String)> {
    let at_entry = |(entry, message): (&Entry, String)| Some(((entry.text.start()?, 0), message));
    match constraint_error(statement).or_else(|| clobber_error(statement)) {
        Some(error) => at_entry(error),
        None => reference_error(program, statement),
    }
}

fn constraint_error(statement: &Statement) -> Option<(&Entry, String)> {
    let (mut tied_outputs, mut first_count) = (Vec::new(), None);
    for (index, entry) in statement.operands().enumerate() {
        // A constant expression may stand for the string.
        entry.text.start()?;
        let (text, is_output) = (&entry.text.joined, index < statement.outputs.len());
        let invalid =
            || format!("invalid {} constraint '{text}' in asm", if is_output { "output" } else { "input" });
        let Some(constraint) = Constraint::parse(text).filter(|it| it.is_output == is_output) else {
            return Some((entry, invalid()));
        };
        if constraint.tied_to.is_some() {
            let tied = constraint.tied_output(statement.outputs.iter().map(|it| it.name));
            let Some(tied) = tied.filter(|&it| !statement.outputs[it].text.joined.starts_with('+')) else {
                return Some((entry, invalid()));
            };
            if tied_outputs.contains(&tied) {
                return Some((
                    entry,
                    format!("more than one input constraint matches the same output '{tied}'"),
                ));
            }
            tied_outputs.push(tied);
        }
        let (wanted, count) = (*first_count.get_or_insert(constraint.alternatives), constraint.alternatives);
        if wanted != count {
            return Some((
                entry,
                format!("asm constraint has an unexpected number of alternatives: {wanted} vs {count}"),
            ));
        }
        if !entry.name.is_empty() && statement.operands().take(index).any(|other| other.name == entry.name) {
            return Some((entry, format!("duplicate use of asm operand name \"{}\"", entry.name)));
        }
    }
    None
}

fn clobber_error(statement: &Statement) -> Option<(&Entry, String)> {
    let entry =
        statement.clobbers.iter().find(|it| it.text.start().is_some() && !is_clobber(&it.text.joined))?;
    Some((entry, format!("unknown register name '{}' in asm", entry.text.joined)))
}

fn is_clobber(clobber: &str) -> bool {
    let name = clobber.trim_start_matches(['%', '#']);
    let is_below = |file, end: u32| {
        let digits = name.strip_prefix(file).filter(|it| *it == "0" || !it.starts_with('0'));
        digits.and_then(|it| it.parse::<u32>().ok()).is_some_and(|it| it < end)
    };
    is_listed(NAMED_CLOBBERS, name)
        || is_below("v", 256)
        || is_below("a", 256)
        || is_below("s", 128)
        || is_below("", 640)
}

fn reference_error(program: Program<'_>, statement: &Statement) -> Option<(Place, String)> {
    // An operand that is both read and written has a second number.
    let tied = statement.outputs.iter().filter(|output| output.text.joined.starts_with('+')).count();
    let count = statement.operands().count() + tied + statement.labels.len();
    let is_named = |name| statement.operands().chain(&statement.labels).any(|entry| entry.name == name);
    let error = |Reference { range, letter, to }| match to {
        Referent::Number(number) if number >= count => {
            Some((range.end - 1, "invalid operand number in inline asm string"))
        }
        Referent::Name(name) if !is_named(name) => Some((
            range.end - name.len() - "[]".len(),
            "unknown symbolic operand name in inline assembly string",
        )),
        Referent::Nothing => {
            Some((range.start + usize::from(letter.is_some()), "invalid % escape in inline assembly string"))
        }
        _ => None,
    };
    let (offset, message) = references(&statement.template.joined).find_map(error)?;
    Some((statement.template.place_of(program, offset)?, message.to_owned()))
}
