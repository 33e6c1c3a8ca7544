//! Reads a lit test's RUN lines, with their continuations and substitutions.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::project::split_command;

/// In bytes. Each definition can double a command.
const COMMAND_LENGTH_LIMIT: usize = 1 << 20;

/// One command, which may span several `RUN:` lines.
#[derive(Debug, PartialEq, Eq)]
pub struct RunLine {
    /// Where it starts.
    pub line: usize,
    pub command: Command,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Command {
    Cc1 {
        arguments: Vec<String>,
        /// Whether it is run through `not`.
        must_fail: bool,
    },
    /// Why the command cannot be judged.
    Other(String),
}

pub fn run_lines(path: &Path, text: &str) -> Result<Vec<RunLine>> {
    let mut script = Script { path, definitions: Vec::new() };
    let mut found = Vec::new();
    let mut excuse = None;
    let mut unfinished: Option<(usize, String)> = None;
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        let Some((keyword, value)) = keyword(line) else { continue };
        let (start, mut value) = match unfinished.take() {
            Some((start, before)) => (start, format!("{before} {value}")),
            None => (number, value.into()),
        };
        if value.ends_with('\\') {
            value.pop();
            unfinished = Some((start, value));
            continue;
        }
        match keyword {
            "RUN:" => {
                let text = script.expand(value).with_context(|| format!("line {start}"))?;
                found.push(RunLine { line: start, command: script.command(&text) });
            }
            "DEFINE:" | "REDEFINE:" => script.define(&value),
            "XFAIL:" | "UNSUPPORTED:" if value == "*" || value == "true" => excuse = Some(keyword),
            "END." if value.is_empty() => break,
            _ => {}
        }
    }
    if let Some((start, _)) = unfinished {
        bail!("line {start} ends with '\\' but is not continued");
    }
    if let Some(keyword) = excuse {
        for run in &mut found {
            run.command = Command::Other(format!("the test is marked {}", keyword.trim_end_matches(':')));
        }
    }
    Ok(found)
}

/// The first of lit's keywords on a line, and what follows it.
fn keyword(line: &str) -> Option<(&'static str, &str)> {
    let keywords = ["RUN:", "REDEFINE:", "DEFINE:", "XFAIL:", "UNSUPPORTED:", "END."];
    let (at, keyword) =
        keywords.into_iter().filter_map(|keyword| Some((line.find(keyword)?, keyword))).min()?;
    Some((keyword, line[at + keyword.len()..].trim()))
}

struct Script<'a> {
    path: &'a Path,
    /// `%{name}` and its value, in order of definition.
    definitions: Vec<(String, String)>,
}

impl Script<'_> {
    fn define(&mut self, definition: &str) {
        let Some((name, value)) = definition.split_once('=') else { return };
        let (name, value) = (name.trim(), value.trim());
        match self.definitions.iter_mut().find(|(known, _)| known == name) {
            Some((_, old)) => *old = value.into(),
            None => self.definitions.push((name.into(), value.into())),
        }
    }

    /// The latest definition goes first, so that it can use earlier ones.
    fn expand(&self, mut text: String) -> Result<String> {
        for (name, value) in self.definitions.iter().rev() {
            if text.len() + text.matches(name).count() * value.len() > COMMAND_LENGTH_LIMIT {
                bail!(
                    "the definitions make the command longer than the limit of {COMMAND_LENGTH_LIMIT} bytes"
                );
            }
            text = text.replace(name, value);
        }
        Ok(text)
    }

    fn command(&self, text: &str) -> Command {
        self.cc1_command(text).unwrap_or_else(|reason| Command::Other(reason.to_string()))
    }

    /// Fails, with the reason, for any other command.
    fn cc1_command(&self, text: &str) -> Result<Command> {
        let words = split_command(text)?;
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let (must_fail, words) =
            words.strip_prefix(&["not"]).map_or((false, &words[..]), |rest| (true, rest));
        let flags = match words {
            ["%clang_cc1", flags @ ..] | ["%clang" | "clang", "-cc1", flags @ ..] => flags,
            [program, ..] => bail!("it runs {program}"),
            [] => bail!("it is empty"),
        };
        Ok(Command::Cc1 { arguments: self.arguments(flags)?, must_fail })
    }

    /// Without redirections and the output file. A file that is redirected to standard input counts as the input.
    fn arguments(&self, flags: &[&str]) -> Result<Vec<String>> {
        let mut arguments = Vec::new();
        let mut rest = flags.iter().copied();
        while let Some(word) = rest.next() {
            match word {
                "2>&1" | "<" | "-" => {}
                ">" | ">>" | "2>" | "&>" | "-o" => drop(rest.next()),
                "|" | "||" | "&&" | ";" => bail!("it also runs {}", rest.next().unwrap_or_default()),
                _ if word.ends_with(';') || (word.contains('|') && !word.starts_with("-D")) => {
                    bail!("it runs several commands")
                }
                _ if word.starts_with('>') || word.starts_with("2>") => {}
                _ => arguments.push(self.substitute(word.trim_start_matches('<'))?),
            }
        }
        Ok(arguments)
    }

    /// Substitutes after the command is split, so that a path with spaces stays one word.
    fn substitute(&self, word: &str) -> Result<String> {
        let folder = self.path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let mut result = String::new();
        let mut rest = word;
        while let Some((before, after)) = rest.split_once('%') {
            // `%/s` is `%s` with forward slashes.
            let after = after.strip_prefix('/').unwrap_or(after);
            result += before;
            match after.chars().next() {
                Some('s') => result += &self.path.to_string_lossy(),
                Some('S' | 'p') => result += &folder.to_string_lossy(),
                Some('%') => result.push('%'),
                _ => bail!("it uses {word}"),
            }
            rest = &after[1..];
        }
        Ok(result + rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(text: &str) -> Vec<Command> {
        run_lines(Path::new("my tests/t.c"), text).unwrap().into_iter().map(|run| run.command).collect()
    }

    fn cc1(arguments: &[&str], must_fail: bool) -> Command {
        Command::Cc1 { arguments: arguments.iter().map(|&word| word.into()).collect(), must_fail }
    }

    #[test]
    fn continuation_and_substitution() {
        let text = "// RUN: %clang_cc1 -I%S/inc \\\r\n// RUN:   -o %t -verify %s 2>&1\r\n";
        for text in [text, &text.replace('\n', "")] {
            assert_eq!(commands(text), [cc1(&["-Imy tests/inc", "-verify", "my tests/t.c"], false)]);
        }
    }

    #[test]
    fn definitions_can_be_changed() {
        let text = "// DEFINE: %{cpu} = a\n// DEFINE: %{run} = %clang_cc1 -D%{cpu}\n// RUN: %{run}\n\
                    // REDEFINE: %{cpu} = b\n// RUN: not %{run}\n// END.\n// RUN: false";
        assert_eq!(commands(text), [cc1(&["-Da"], false), cc1(&["-Db"], true)]);
    }

    #[test]
    fn other_tools_cannot_be_judged() {
        let text = "// RUN: %clang_cc1 -verify %s | FileCheck %s\n// RUN: opt %t\n// RUN: %clang_cc1 %t/a.c";
        let reasons = ["it also runs FileCheck", "it runs opt", "it uses %t/a.c"];
        assert_eq!(commands(text), reasons.map(|reason| Command::Other(reason.into())));
    }

    #[test]
    fn doubling_definitions_meet_a_limit() {
        let double = |n: u32| format!("// DEFINE: %{{a{}}} = %{{a{n}}}%{{a{n}}}\n", n + 1);
        let text = (0..60).map(double).collect::<String>() + "// RUN: %{a60}";
        let error = run_lines(Path::new("t.c"), &text).unwrap_err();
        assert!(
            format!("{error:#}").contains("line 61: the definitions make the command longer than the limit")
        );
    }

    #[test]
    fn a_dangling_continuation_is_an_error() {
        assert!(run_lines(Path::new("t.c"), "// RUN: %clang_cc1 \\\nint x;").is_err());
    }
}
