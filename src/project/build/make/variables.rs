//! Make's variables and functions, as far as reading tells their values.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use crate::project::build::{Truth, UNKNOWN};

/// Variables that double or name themselves must fill neither the memory nor the stack.
const MOST_BYTES: usize = 1 << 24;
const MOST_DEPTH: usize = 40;
/// Our own function, which marks each word of its text as uncertain.
const MAYBE: &str = "?";

/// Each holds text that is expanded when it is used.
#[derive(Default)]
pub struct Variables {
    values: FxHashMap<String, String>,
    bytes_expanded: Cell<usize>,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: String) {
        self.values.insert(name.into(), value);
    }

    /// `operator` is what stands before the `=`, such as `+`.
    pub fn assign(&mut self, name: &str, operator: &str, text: &str, holds: Truth) {
        let old = self.get(name);
        if holds == Truth::No || operator == "?" && old.is_some() {
            return;
        }
        let new = match operator {
            "!" => UNKNOWN.into(),
            ":" | "::" => self.expand(text),
            _ => text.into(),
        };
        let value = match (old, operator, holds) {
            (None, _, Truth::Yes) => new,
            (Some(old), "+", Truth::Yes) => format!("{old} {new}"),
            (Some(_), _, Truth::Yes) => new,
            (old, "+", _) => format!("{} $({MAYBE} {new})", old.unwrap_or_default()),
            (old, ..) => self.either(old.unwrap_or_default(), &new),
        };
        self.set(name, value);
    }

    /// The words that both values have stay certain, as in `FLAGS := $(FLAGS) -DFAST` under an unknown condition.
    fn either(&self, old: &str, new: &str) -> String {
        let old_words = self.expand(old);
        match self.expand(new).strip_prefix(&old_words) {
            Some(added) => format!("{old} $({MAYBE} {added})"),
            None => format!("$({MAYBE} {old} {new})"),
        }
    }

    pub fn expand(&self, text: &str) -> String {
        self.expand_at(text, 0)
    }

    fn expand_at(&self, mut text: &str, depth: usize) -> String {
        self.bytes_expanded.set(self.bytes_expanded.get() + text.len() + 1);
        if depth > MOST_DEPTH || self.bytes_expanded.get() > MOST_BYTES {
            return UNKNOWN.into();
        }
        let mut result = String::new();
        while let Some((before, after)) = text.split_once('$') {
            let (reference, rest) = match after.strip_prefix(['(', '{']) {
                Some(inner) => split_outside_brackets(inner, &[')', '}']).unwrap_or((inner, "")),
                None => after.split_at(after.chars().next().map_or(0, char::len_utf8)),
            };
            result += before;
            result += &self.value_of(reference, depth + 1).unwrap_or(UNKNOWN.into());
            text = rest;
        }
        result + text
    }

    /// `reference` is what stands in `$( )`. A variable that nothing sets is empty, as in a plain `make`.
    fn value_of(&self, reference: &str, depth: usize) -> Option<String> {
        if let Some((function, arguments)) = reference.split_once([' ', '\t']) {
            return self.call(function, arguments, depth);
        }
        let name = self.expand_at(reference, depth);
        let is_plain = !name.contains([UNKNOWN, ':', '$']);
        is_plain.then(|| self.expand_at(self.get(&name).unwrap_or_default(), depth))
    }

    fn call(&self, function: &str, arguments: &str, depth: usize) -> Option<String> {
        let expand = |text: &str| self.expand_at(text, depth);
        let known = |text: &str| Some(expand(text)).filter(|value| !value.contains(UNKNOWN));
        let each = |text: &str, change: &dyn Fn(&str) -> Option<String>| {
            Vec::from_iter(expand(text).split_whitespace().filter_map(change)).join(" ")
        };
        let (first, rest) = split_outside_brackets(arguments, &[',']).unwrap_or((arguments, ""));
        Some(match function {
            "strip" | "abspath" | "realpath" | "sort" => expand(arguments).trim().into(),
            MAYBE | "wildcard" => each(arguments, &|word| Some(format!("{word}{UNKNOWN}"))),
            "addprefix" => each(rest, &|word| Some(expand(first.trim()) + word)),
            "findstring" => {
                let part = known(first)?;
                if known(rest)?.contains(&part) { part } else { String::new() }
            }
            "filter" | "filter-out" => {
                let patterns = known(first)?;
                let is_listed = |word: &str| patterns.split_whitespace().any(|it| matches(it, word));
                let is_kept =
                    |word: &str| word.contains(UNKNOWN) || is_listed(word) == (function == "filter");
                each(rest, &|word| is_kept(word).then(|| word.into()))
            }
            "if" => {
                let (then, otherwise) = split_outside_brackets(rest, &[',']).unwrap_or((rest, ""));
                match known(first) {
                    Some(condition) => expand(if condition.trim().is_empty() { otherwise } else { then }),
                    None => self.call(MAYBE, &format!("{then} {otherwise}"), depth)?,
                }
            }
            "info" | "warning" | "error" | "eval" => String::new(),
            _ => return None,
        })
    }
}

fn matches(pattern: &str, word: &str) -> bool {
    pattern
        .split_once('%')
        .map_or(pattern == word, |(start, end)| word.starts_with(start) && word.ends_with(end))
}

/// Splits at the first of some characters that is in no brackets.
pub fn split_outside_brackets<'a>(text: &'a str, separators: &[char]) -> Option<(&'a str, &'a str)> {
    let mut depth = 0;
    text.split_once(|character| {
        let is_separator = depth == 0 && separators.contains(&character);
        depth += i32::from("({".contains(character)) - i32::from(")}".contains(character));
        is_separator
    })
}
