//! The regular expressions of `-re` directives.

use regex::{Regex, RegexBuilder};

/// In a `-re` directive only the inner `{{...}}` parts are regular expressions.
pub fn compile(text: &str) -> Result<Regex, String> {
    if !text.contains("{{") {
        return Err(format!("cannot find start of regex ('{{{{') in {text}"));
    }
    let mut source = String::new();
    let mut rest = text;
    while let Some((literal, tail)) = rest.split_once("{{") {
        let (inner, tail) = tail.split_once("}}").unwrap_or((tail, ""));
        source += &format!("{}({})", regex::escape(literal), from_posix(inner));
        rest = tail;
    }
    source += &regex::escape(rest);
    let built = RegexBuilder::new(&source).dot_matches_new_line(true).build();
    built.map_err(|error| format!("invalid expected regex: {error}"))
}

/// Clang's expressions are POSIX's, in which `\w` is a plain `w`, and `\` and `[` are ordinary within brackets.
fn from_posix(expression: &str) -> String {
    let (mut translated, mut rest) = (String::new(), expression);
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        match (next, rest.chars().next()) {
            ('\\', Some(escaped)) => {
                let (escaped, after) = rest.split_at(escaped.len_utf8());
                translated += &regex::escape(escaped);
                rest = after;
            }
            ('[', _) => {
                let (members, after) = rest.split_at(bracket_length(rest));
                translated.push('[');
                translated += &members.replace('\\', r"\\").replace('[', r"\[").replace(r"\[:", "[:");
                rest = after;
            }
            _ => translated.push(next),
        }
    }
    translated
}

/// How far a bracket expression reaches after its `[`. A `]` does not end it where it comes first or ends a class.
fn bracket_length(text: &str) -> usize {
    let is_end = |&at: &usize| {
        let before = &text[..at];
        let ends_a_class = before.ends_with(':') && before.contains("[:");
        !matches!(before, "" | "^") && !ends_a_class
    };
    text.match_indices(']').map(|(at, _)| at).find(is_end).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_are_posix() {
        for (text, matching, other) in [
            (r"{{^[[:digit:][]+$}}", "[1", "a"),
            (r"{{^[^]\]$}}", "a", "\\"),
            (r"{{^\w\.$}}", "w.", "a."),
            (r"a.{{\[|x}}", "a.[", "ab["),
        ] {
            let pattern = compile(text).unwrap();
            assert!(pattern.is_match(matching) && !pattern.is_match(other), "{text}");
        }
    }
}
