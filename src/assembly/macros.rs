//! The parameters and arguments of assembler macros.

use super::statements::{Statement, first_word, is_name_char, unquoted, without_labels};

pub struct Macro {
    /// With their defaults.
    params: Vec<(String, String)>,
    /// The last parameter takes all remaining arguments.
    variadic: bool,
    pub body: Vec<Statement>,
}

impl Macro {
    pub fn new(params: &str, body: &[Statement]) -> Self {
        let param = |text: &str| {
            let default = text.split_once('=').map_or("", |(_, default)| default.trim());
            (first_word(text).0.to_owned(), default.to_owned())
        };
        Self {
            params: arguments(params.trim_start_matches(',')).into_iter().map(param).collect(),
            variadic: params.contains(":vararg"),
            body: body.to_vec(),
        }
    }

    /// The value of each parameter in a use with these operands.
    pub fn bind<'a>(&'a self, operands: &'a str) -> Vec<(&'a str, &'a str)> {
        let mut bindings: Vec<_> =
            self.params.iter().map(|(name, default)| (name.as_str(), default.as_str())).collect();
        for (position, argument) in arguments(operands).into_iter().enumerate() {
            let (name, rest) = first_word(argument);
            let by_name = self.params.iter().position(|(param, _)| param == name).zip(rest.strip_prefix('='));
            let (index, value) = match by_name.filter(|(_, value)| !value.starts_with('=')) {
                Some((index, value)) => (index, value.trim_start()),
                None if self.variadic && position + 1 == self.params.len() => {
                    let start = argument.as_ptr().addr() - operands.as_ptr().addr();
                    (position, &operands[start..])
                }
                None => (position, argument),
            };
            if let Some(binding) = bindings.get_mut(index).filter(|_| !value.is_empty()) {
                binding.1 = unquoted(value);
            }
        }
        bindings
    }
}

/// Arguments end at a comma, or at a blank that is not beside an operator, outside parentheses and quotes.
pub fn arguments(text: &str) -> Vec<&str> {
    const JOINERS: &str = "+-*/=<>|&^!~,";
    let (mut arguments, mut start, mut depth, mut quoted) = (Vec::new(), 0, 0, false);
    let mut previous = ',';
    for (at, c) in text.char_indices() {
        let follows_blank = text[..at].ends_with([' ', '\t']);
        let starts_next =
            follows_blank && !c.is_whitespace() && !JOINERS.contains(c) && !JOINERS.contains(previous);
        if depth == 0 && !quoted && (c == ',' || starts_next) {
            arguments.push(text[start..at].trim());
            start = at + usize::from(c == ',');
        }
        quoted ^= c == '"';
        depth += i32::from(c == '(') - i32::from(c == ')');
        previous = if c.is_whitespace() { previous } else { c };
    }
    arguments.extend(Some(text[start..].trim()).filter(|last| !last.is_empty()));
    arguments
}

/// Replaces each `\name` and drops each `\()`. Values are left out once the text has grown by `room` bytes.
pub fn substitute(statement: &Statement, bindings: &[(&str, &str)], room: usize) -> Statement {
    let mut pieces = statement.text.split('\\');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    if text.len() == statement.text.len() {
        return statement.clone();
    }
    for piece in pieces {
        let rest = piece.trim_start_matches(|c| is_name_char(c) && c != '@');
        let bound = bindings.iter().find(|(name, _)| *name == &piece[..piece.len() - rest.len()]);
        match (bound, piece.strip_prefix("()")) {
            (_, Some(rest)) => text.push_str(rest),
            (Some((_, value)), _) if text.len() + value.len() <= statement.text.len() + room => {
                text.extend([value, rest])
            }
            _ => text.extend(["\\", piece]),
        }
    }
    // An argument may have brought in a label and an instruction, of which the second matters.
    let text = Some(without_labels(&text)).filter(|it| !it.is_empty()).unwrap_or(text.trim()).to_owned();
    Statement { text, origin: statement.origin.clone(), is_as_written: false }
}
