//! Reads the parts of one directive.

use std::ops::RangeInclusive;
use std::path::Path;

use super::{Line, Where};

/// The unread part of a comment.
pub struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    fn peek_while(&self, test: impl Fn(char) -> bool) -> &'a str {
        &self.0[..self.0.find(|c| !test(c)).unwrap_or(self.0.len())]
    }

    fn eat(&mut self, text: &str) -> bool {
        self.0.strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    fn number(&mut self) -> Option<u32> {
        let digits = self.peek_while(|c| c.is_ascii_digit());
        self.take(digits.len()).parse().ok()
    }

    fn name(&self) -> &'a str {
        self.peek_while(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
    }

    /// A word without the count that may be attached to it, as in `expected-error2`.
    pub fn directive_word(&mut self) -> &'a str {
        self.take(self.name().trim_end_matches(|c: char| c.is_ascii_digit() || c == '-').len())
    }

    pub fn marker(&mut self) -> Option<&'a str> {
        self.eat("#").then(|| self.take(self.name().len())).filter(|name| !name.is_empty())
    }

    /// `@LOCATION` or nothing, in a comment that starts at `start`.
    pub fn place(&mut self, start: &Line) -> Option<Where> {
        let here = |line: Option<u32>| Where::File(start.file.clone(), line);
        let on = |line: u32| (line > 0).then(|| here(Some(line)));
        if !self.eat("@") {
            on(start.number)
        } else if self.eat("+") {
            on(start.number.checked_add(self.number()?)?)
        } else if self.eat("-") {
            on(start.number.checked_sub(self.number()?)?)
        } else if let Some(line) = self.number() {
            on(line)
        } else if let Some(name) = self.marker() {
            Some(Where::Marker(name.into()))
        } else if self.eat("*:*") {
            Some(Where::Anywhere)
        } else if self.eat("*") {
            (!self.eat(":")).then(|| here(None))
        } else {
            self.place_in_file(start)
        }
    }

    /// `file:N` or `file:*`
    fn place_in_file(&mut self, start: &Line) -> Option<Where> {
        let name = self.take(self.peek_while(|c| c != ':' && c != '{').len());
        if !self.eat(":") {
            return None;
        }
        let line = if self.eat("*") { None } else { Some(self.number()?) };
        let nearby = start.file.parent().unwrap_or(Path::new("")).join(name);
        Some(Where::File(if nearby.is_file() { nearby } else { name.into() }, line))
    }

    /// `N`, `N+`, `+`, `N-M` or nothing.
    pub fn count(&mut self) -> Option<RangeInclusive<u32>> {
        self.0 = self.0.trim_start();
        let least = self.number();
        if self.eat("+") {
            return Some(least.unwrap_or(1)..=u32::MAX);
        }
        let Some(least) = least else { return Some(1..=1) };
        let most = if self.eat("-") { self.number()? } else { least };
        (least <= most).then_some(least..=most)
    }

    /// The text between `{{` and its `}}`. A plain directive may use more braces than two.
    pub fn braced(&mut self, is_regex: bool, noun: &str) -> Result<&'a str, String> {
        self.0 = self.0.trim_start();
        let braces = self.peek_while(|c| c == '{').len();
        if braces < 2 {
            return Err(format!("cannot find start ('{{{{') of expected {noun}"));
        }
        let open = self.take(if is_regex { 2 } else { braces });
        let close = "}".repeat(open.len());
        let body = self.0;
        let mut depth = 1;
        while depth > 0 {
            if self.eat(open) {
                depth += 1;
            } else if self.eat(&close) {
                depth -= 1;
            } else {
                let next =
                    self.0.chars().next().ok_or(format!("cannot find end ('{close}') of expected {noun}"))?;
                self.take(next.len_utf8());
            }
        }
        Ok(&body[..body.len() - self.0.len() - close.len()])
    }
}
