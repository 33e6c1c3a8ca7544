//! Findings as the flat list of errors, warnings and notes that Clang has.

use std::path::PathBuf;

use super::directives::Line;
use crate::findings::{Finding, Level};
use crate::output::{counted, level_name, printable};
use crate::source::{Origin, Place};

pub struct Diagnostic<'a> {
    pub level: Level,
    pub message: &'a str,
    source: Source<'a>,
}

enum Source<'a> {
    Nowhere,
    Place(&'a Place),
    /// With the macros that lead there.
    Origin(&'a Origin),
}

impl Diagnostic<'_> {
    /// Where `-verify` expects it, which is where the outermost macro is used.
    pub fn line(&self) -> Option<Line> {
        match self.source {
            Source::Nowhere => None,
            Source::Place(place) => Some(line_of(place)),
            Source::Origin(origin) => Some(line_of(&origin.expansion)),
        }
    }
}

pub fn list<'a>(flag_warnings: &'a [String], findings: &'a [Finding]) -> Vec<Diagnostic<'a>> {
    let mut list = Vec::new();
    for message in flag_warnings {
        list.push(Diagnostic { level: Level::Warning, message, source: Source::Nowhere });
    }
    for Finding { level, message, origin, notes, .. } in findings {
        list.push(Diagnostic { level: *level, message, source: Source::Origin(origin) });
        for note in notes {
            let source = note.place.as_ref().map_or(Source::Nowhere, Source::Place);
            list.push(Diagnostic { level: Level::Note, message: &note.message, source });
        }
    }
    list
}

/// As Clang prints them with `-fno-caret-diagnostics`, and its count of them.
pub fn printed(diagnostics: &[Diagnostic]) -> String {
    let mut lines = Vec::new();
    for Diagnostic { level, message, source } in diagnostics {
        let text = format!("{}: {message}", level_name(*level));
        match source {
            Source::Nowhere => lines.push(text),
            Source::Place(place) => lines.push(format!("{}: {text}", position(place))),
            Source::Origin(origin) => {
                lines.push(format!("{}: {text}", position(&origin.place)));
                for (name, place) in &origin.macros {
                    lines.push(format!("{}: note: expanded from macro '{}'", position(place), name.text()));
                }
            }
        }
    }
    let total = |level| {
        let count = diagnostics.iter().filter(|diagnostic| diagnostic.level == level).count();
        (count > 0).then(|| counted(count, level_name(level)))
    };
    let totals: Vec<_> = [Level::Warning, Level::Error].into_iter().filter_map(total).collect();
    if !totals.is_empty() {
        lines.push(format!("{} generated.", totals.join(" and ")));
    }
    lines.iter().map(|line| format!("{}\n", printable(line))).collect()
}

pub fn line_of(place: &Place) -> Line {
    let (number, _) = place.line_and_column();
    Line { file: PathBuf::from(&place.file.path), number }
}

/// `file:line:column`
pub fn position(place: &Place) -> String {
    let (line, column) = place.line_and_column();
    format!("{}:{line}:{column}", place.file.path.display())
}
