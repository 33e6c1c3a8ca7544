//! What the compiler puts in place of `%0` before an `asm` statement reaches the assembler.

use std::ops::Range;

use super::constants::INLINE_INTEGERS;
use crate::toolchain::table::{Table, embedded};
use crate::toolchain::{Target, Toolchain};

static CONSTRAINTS: Table<4> = embedded!("constraints");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// One that the register allocator chooses. Operands that may share it have the same `number`.
    Allocated {
        number: usize,
        /// `v`, `s` or `a`, after `=` for an output.
        constraint: String,
        /// As LLVM spells it: `i32`, `<4 x float>`.
        ty: String,
    },
    /// One that the constraint names, as `{v[0:1]}` does.
    Named(String),
    Number(i64),
    Unknown,
}

/// The kind of register that an operand gets, as the tables spell it, or the compiler's error.
pub fn allocation(
    toolchain: &Toolchain,
    constraint: &str,
    ty: &str,
    target: &Target,
) -> Option<Result<&'static str, &'static str>> {
    let key = format!("{constraint} {ty}");
    let [_, outcome, ..] =
        CONSTRAINTS.find(&key).find(|&[.., clang, on]| toolchain.row_applies([clang, on, "*"], target))?;
    Some(outcome.strip_prefix("error: ").map_or(Ok(outcome), Err))
}

/// Whether the text starts with what [`Bindings::fill`] has written for a register or an unknown, and not with the
/// operator `%`.
pub fn starts_with_placeholder(text: &str) -> bool {
    text.strip_prefix('%')
        .is_some_and(|rest| rest.trim_start_matches(char::is_numeric).starts_with(['@', '?']))
}

/// A use of an operand in a template: `%0`, `%c1` or `%[name]`.
pub struct Reference<'a> {
    pub range: Range<usize>,
    pub letter: Option<char>,
    pub to: Referent<'a>,
}

pub enum Referent<'a> {
    Number(usize),
    Name(&'a str),
    /// What follows the `%` is neither.
    Nothing,
}

pub fn references(template: &str) -> impl Iterator<Item = Reference<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + template[at..].find('%')?;
            let rest = &template[start + 1..];
            if rest.starts_with(['%', '=', '{', '|', '}']) {
                at = start + 2;
                continue;
            }
            let letter = rest.chars().next().filter(char::is_ascii_alphabetic);
            let rest = &rest[usize::from(letter.is_some())..];
            let after_digits = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let (to, after) = match rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                Some((name, after)) => (Referent::Name(name), after),
                None => (
                    rest[..rest.len() - after_digits.len()]
                        .parse()
                        .map_or(Referent::Nothing, Referent::Number),
                    after_digits,
                ),
            };
            at = template.len() - after.len();
            return Some(Reference { range: start..at, letter, to });
        }
    })
}

/// The operands of a statement, outputs first, each with its name or an empty one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bindings(pub Vec<(&'static str, Binding)>);

impl Bindings {
    fn index(&self, referent: &Referent) -> Option<usize> {
        match *referent {
            Referent::Number(index) => (index < self.0.len()).then_some(index),
            Referent::Name(name) => self.0.iter().position(|(known, _)| *known == name),
            Referent::Nothing => None,
        }
    }

    /// The back end's error for a letter, as in `%x0`, with which it cannot print the operand.
    pub fn letter_error(&self, template: &str) -> Option<String> {
        let (mut text, mut copied, mut is_refused) = (String::new(), 0, false);
        for Reference { range, letter, to } in references(template) {
            let index = self.index(&to)?;
            text += &template[copied..range.start];
            text += &letter.map_or(format!("${index}"), |letter| format!("${{{index}:{letter}}}"));
            copied = range.end;
            let is_register = matches!(self.0[index].1, Binding::Allocated { .. } | Binding::Named(_));
            is_refused |= letter.is_some_and(|it| !if is_register { "ar" } else { "acnrs" }.contains(it));
        }
        is_refused.then(|| format!("invalid operand in inline asm: '{text}{}'", &template[copied..]))
    }

    /// The template as the assembler gets it for the target, with its lines where they were. An allocated register is
    /// written `%2@v4`, and what is not known `%?`.
    pub fn fill(&self, template: &str, toolchain: &Toolchain, target: &Target) -> String {
        let (mut text, mut copied) = (String::new(), 0);
        for Reference { range, letter, to } in references(template) {
            let binding = self.index(&to).map(|index| &self.0[index]);
            text += &template[copied..range.start].replace("%%", "%");
            text +=
                &binding.and_then(|(_, it)| it.text(letter, toolchain, target)).unwrap_or("%?".to_owned());
            copied = range.end;
        }
        text + &template[copied..].replace("%%", "%")
    }
}

impl Binding {
    fn text(&self, letter: Option<char>, toolchain: &Toolchain, target: &Target) -> Option<String> {
        match (self, letter) {
            (Self::Allocated { number, constraint, ty }, None) => {
                Some(format!("%{number}@{}", allocation(toolchain, constraint, ty, target)?.ok()?))
            }
            (Self::Named(register), None) => Some(register.clone()),
            (Self::Number(value), None) if !INLINE_INTEGERS.contains(value) => Some(format!("{value:#x}")),
            (Self::Number(value), None | Some('c')) => Some(value.to_string()),
            (Self::Number(value), Some('n')) => Some(value.wrapping_neg().to_string()),
            _ => None,
        }
    }
}
