//! Reads the directives of Clang's `-verify` from comments.
//!
//! ```text
//! PREFIX-(error|warning|note|remark)[-re][@LOCATION] [COUNT] {{text}}
//! PREFIX-no-diagnostics
//! ```

mod cursor;
mod pattern;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use regex::Regex;

use self::cursor::Cursor;

/// The kinds of diagnostic, as directives and Clang's reports spell them.
pub const KINDS: [&str; 4] = ["error", "warning", "remark", "note"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub file: PathBuf,
    pub number: u32,
}

#[derive(Clone, Debug)]
pub struct Comment<'a> {
    pub start: Line,
    pub text: &'a str,
}

/// Where a diagnostic is expected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Where {
    Anywhere,
    /// On the given line of a file, or on any. `@file:N` gives only the end of the path.
    File(PathBuf, Option<u32>),
    /// Only until all comments have been read.
    Marker(String),
}

#[derive(Clone, Debug)]
pub struct Directive {
    pub written_at: Line,
    pub kind: &'static str,
    pub place: Where,
    pub count: RangeInclusive<u32>,
    pub text: String,
    pattern: Option<Regex>,
}

impl Directive {
    pub fn matches_text(&self, message: &str) -> bool {
        self.pattern
            .as_ref()
            .map_or_else(|| message.contains(&self.text), |pattern| pattern.is_match(message))
    }
}

#[derive(Debug, Default)]
pub struct Expectations {
    /// With their markers resolved.
    pub directives: Vec<Directive>,
    /// Faults in the directives, in Clang's words.
    pub errors: Vec<(Option<Line>, String)>,
}

/// There must be at least one prefix.
pub fn read(comments: &[Comment], prefixes: &[String]) -> Expectations {
    let mut reader = DirectiveReader {
        prefixes,
        found: Expectations::default(),
        markers: Vec::new(),
        expects_nothing: false,
    };
    for comment in comments {
        let spliced = comment.text.replace("\\\r\n", "").replace("\\\n", "").replace("\\\r", "");
        reader.markers_in(&spliced, &comment.start);
        reader.directives_in(&spliced, &comment.start);
    }
    reader.finish()
}

struct DirectiveReader<'a> {
    prefixes: &'a [String],
    found: Expectations,
    markers: Vec<(String, Line)>,
    /// Whether `no-diagnostics` was seen.
    expects_nothing: bool,
}

impl DirectiveReader<'_> {
    fn markers_in(&mut self, text: &str, start: &Line) {
        for (at, _) in text.match_indices('#').filter(|&(at, _)| starts_word(text, at)) {
            self.markers.extend(Cursor(&text[at..]).marker().map(|name| (name.into(), start.clone())));
        }
    }

    fn directives_in(&mut self, text: &str, start: &Line) {
        let mut at = 0;
        while let Some(letter) = text[at..].find(|c: char| c.is_ascii_alphabetic()).map(|skip| at + skip) {
            let mut cursor = Cursor(&text[letter..]);
            let word = cursor.directive_word();
            if starts_word(text, letter)
                && let Err(message) = self.directive(word, &mut cursor, start)
            {
                self.found.errors.push((Some(start.clone()), message));
            }
            at = text.len() - cursor.0.len();
        }
    }

    /// Does nothing if `word` does not start a directive.
    fn directive(&mut self, word: &str, cursor: &mut Cursor, start: &Line) -> Result<(), String> {
        let (word, is_regex) = word.strip_suffix("-re").map_or((word, false), |word| (word, true));
        let has_kind = |kind: &str| {
            let prefix = word.strip_suffix(kind).and_then(|rest| rest.strip_suffix('-'));
            prefix.is_some_and(|prefix| self.prefixes.iter().any(|selected| selected == prefix))
        };
        if !is_regex && has_kind("no-diagnostics") {
            if !self.found.directives.is_empty() {
                return Err(format!("'{word}' directive cannot follow other expected directives"));
            }
            self.expects_nothing = true;
            return Ok(());
        }
        let Some(kind) = KINDS.into_iter().find(|kind| has_kind(kind)) else { return Ok(()) };
        if self.expects_nothing {
            return Err(format!(
                "expected directive cannot follow '{}-no-diagnostics' directive",
                self.prefixes[0]
            ));
        }

        let noun = if is_regex { "regex" } else { "string" };
        let place = cursor
            .place(start)
            .ok_or(format!("missing or invalid line number following '@' in expected {noun}"))?;
        let count = cursor.count().ok_or(format!("invalid range following '-' in expected {noun}"))?;
        let text = cursor.braced(is_regex, noun)?.replace("\\n", "\n");
        let pattern = is_regex.then(|| pattern::compile(&text)).transpose()?;
        self.found.directives.push(Directive {
            written_at: start.clone(),
            kind,
            place,
            count,
            text,
            pattern,
        });
        Ok(())
    }

    fn finish(self) -> Expectations {
        let Expectations { mut directives, mut errors } = self.found;
        if directives.is_empty() && !self.expects_nothing {
            let advice = format!("consider use of '{}-no-diagnostics'", self.prefixes[0]);
            errors.push((None, format!("no expected directives found: {advice}")));
        }
        directives.retain_mut(|directive| {
            let Where::Marker(name) = &directive.place else { return true };
            let mut lines = self.markers.iter().filter(|(marker, _)| marker == name).map(|(_, line)| line);
            let message = match (lines.next(), lines.next()) {
                (Some(line), None) => {
                    directive.place = Where::File(line.file.clone(), Some(line.number));
                    return true;
                }
                (None, _) => format!("use of undefined marker '#{name}'"),
                _ => format!("reference to marker '#{name}' is ambiguous"),
            };
            errors.push((Some(directive.written_at.clone()), message));
            false
        });
        Expectations { directives, errors }
    }
}

/// Whether `at` follows white space or the opening of a comment.
fn starts_word(text: &str, at: usize) -> bool {
    let before = &text[..at];
    before.ends_with(char::is_whitespace) || before.ends_with("//") || before.ends_with("/*")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Reads each line as a comment of `t.c`.
    fn read_lines(lines: &[&str]) -> Expectations {
        let comment = |(&text, number)| Comment { start: Line { file: "t.c".into(), number }, text };
        read(&lines.iter().zip(1..).map(comment).collect::<Vec<_>>(), &["expected".into(), "a".into()])
    }

    fn only(text: &str) -> Directive {
        let mut found = read_lines(&["// #top", text]);
        assert_eq!((found.directives.len(), &found.errors), (1, &Vec::new()), "{text}");
        found.directives.remove(0)
    }

    #[test]
    fn places() {
        let at = |line| Where::File("t.c".into(), line);
        for (written, place) in [
            ("", at(Some(2))),
            ("@+3", at(Some(5))),
            ("@-1", at(Some(1))),
            ("@7", at(Some(7))),
            ("@#top", at(Some(1))),
            ("@*", at(None)),
            ("@*:*", Where::Anywhere),
            ("@inc/x.h:4", Where::File("inc/x.h".into(), Some(4))),
            ("@x.h:*", Where::File("x.h".into(), None)),
        ] {
            assert_eq!(only(&format!("// expected-error{written} {{{{a: b}}}}")).place, place);
        }
    }

    #[test]
    fn counts() {
        let any = u32::MAX;
        for (written, count) in
            [("", 1..=1), ("2", 2..=2), (" 0+", 0..=any), (" +", 1..=any), (" 1-3 ", 1..=3)]
        {
            assert_eq!(only(&format!("//a-note{written}{{{{}}}}")).count, count);
        }
    }

    #[test]
    fn texts() {
        assert_eq!(only("/* a-error {{{ }} }}} */").text, " }} ");
        assert_eq!(only("// a-\\\r\nerror {{x\\\ny}}").text, "xy");
        let directive = only("// a-error-re {{{{^}}(dot{{[0-9]+}})}}");
        assert!(directive.matches_text("(dot12)") && !directive.matches_text("dot12"));
    }

    #[test]
    fn a_prefix_starts_a_word() {
        assert_eq!(only("// xa-error {{1}} (a-error {{2}} b-a-error {{3}} a-error {{4}}").text, "4");
    }

    #[test]
    fn faults() {
        for (lines, message) in [
            (&["// nothing"][..], "no expected directives found"),
            (&["// a-error * {{x}}"], "cannot find start ('{{')"),
            (&["// a-error {{x"], "cannot find end ('}}')"),
            (&["// a-error@-1 {{x}}"], "invalid line number"),
            (&["// a-error 3-2 {{x}}"], "invalid range"),
            (&["// a-error-re {{x}}"], "cannot find start of regex"),
            (&["// a-error-re {{{{(}}}}"], "invalid expected regex"),
            (&["// a-error@#m {{x}}"], "undefined marker"),
            (&["// #m", "// #m a-error@#m {{x}}"], "is ambiguous"),
            (&["// a-error {{x}}", "// expected-no-diagnostics"], "cannot follow"),
            (&["// a-no-diagnostics", "// expected-error {{x}}"], "cannot follow"),
        ] {
            let errors = read_lines(lines).errors;
            assert!(errors[0].1.contains(message), "{lines:?}: {errors:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_comment_gives_a_directive_or_an_error(text in "( a-error| a-note-re|[@#*:+{}é\\\\ -]|[0-9]{1,12}|\\{\\{|\\}\\})*") {
            let found = read_lines(&[&text]);
            prop_assert!(!found.directives.is_empty() || !found.errors.is_empty());
        }
    }
}
