//! Findings with their source lines, for people.

use std::io;
use std::ops::Range;

use codespan_reporting::diagnostic::{self, Label, Severity};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::WriteColor;
use codespan_reporting::term::{self, Config, Styles, StylesWriter};
use rustc_hash::FxHashMap;

use super::causes::Cause;
use super::escape::printable;
use super::text::{Counts, ShownHelp, counted, describe, remark_line, version_ranges};
use super::write_summary;
use crate::findings::Level;
use crate::project::{Location, RemarkKind, Results};

/// How many findings of one file are shown without `--verbose`.
const SHOWN_PER_FILE: usize = 10;

pub fn write(out: &mut dyn WriteColor, results: &Results) -> io::Result<()> {
    let causes = Cause::all_of(results.diagnostics());
    let limit = if results.is_verbose { usize::MAX } else { SHOWN_PER_FILE };
    let mut printer = Printer { results, shown_help: ShownHelp::default() };
    for in_file in causes.chunk_by(|a, b| a.main.key.file == b.main.key.file) {
        let (shown, rest) = most_telling(in_file, limit);
        for cause in shown {
            printer.print(out, cause)?;
        }
        if let Some(first) = rest.first() {
            let file = printable(&first.main.newest().location.file);
            let (more, counts) =
                (counted(rest.len(), "more finding"), Counts::of(rest.iter().map(|it| it.main)));
            writeln!(out, "note: {file} has {more} ({counts}); --verbose shows them\n")?;
        }
    }
    write_summary(out, results, Counts::of(causes.iter().map(|cause| cause.main)))
}

/// Parts the causes to show from the rest. Errors go before warnings, and a new message before a repeated one.
fn most_telling<'c, 'a>(causes: &'c [Cause<'a>], limit: usize) -> (Vec<&'c Cause<'a>>, Vec<&'c Cause<'a>>) {
    let mut repeats = FxHashMap::<_, usize>::default();
    let mut ranked = Vec::new();
    for (position, cause) in causes.iter().enumerate() {
        let repeat = repeats.entry(&cause.main.key.message).or_default();
        ranked.push((cause.main.key.level, *repeat, position));
        *repeat += 1;
    }
    ranked.sort();
    let mut shown = Vec::from_iter(ranked.into_iter().map(|(_, _, position)| position));
    let rest = shown.split_off(limit.min(shown.len()));
    shown.sort();
    let at = |positions: Vec<usize>| positions.into_iter().map(|position| &causes[position]).collect();
    (at(shown), at(rest))
}

struct Printer<'a> {
    results: &'a Results,
    shown_help: ShownHelp<'a>,
}

impl<'a> Printer<'a> {
    fn print(&mut self, out: &mut dyn WriteColor, cause: &Cause<'a>) -> io::Result<()> {
        let (mut excerpts, styles) = (Excerpts::default(), Styles::default());
        let rendered = self.render(cause, &mut excerpts);
        let mut writer = StylesWriter::new(out, &styles);
        match term::emit_to_write_style(&mut writer, &Config::default(), &excerpts, &rendered) {
            // It keeps its kind, by which a closed pipe is told.
            Err(Error::Io(error)) => Err(error),
            emitted => emitted.map_err(io::Error::other),
        }
    }

    fn render(&mut self, cause: &Cause<'a>, excerpts: &mut Excerpts) -> diagnostic::Diagnostic<usize> {
        let (key, occurrence) = (cause.main.key, cause.main.newest());
        let severity = match key.level {
            Level::Error => Severity::Error,
            Level::Warning => Severity::Warning,
            Level::Note => Severity::Note,
        };
        let (id, range) = excerpts.add(&occurrence.location);
        let gpus = format!("on {}", describe(&cause.coverage(), &self.results.checked));
        let mut labels = vec![Label::primary(id, range).with_message(gpus)];
        let mut notes = Vec::new();
        for remark in &occurrence.remarks {
            match (&remark.location, remark.kind) {
                (Some(location), RemarkKind::Macro) => {
                    let (id, range) = excerpts.add(location);
                    labels.push(Label::secondary(id, range).with_message(printable(&remark.message)));
                }
                _ => notes.push(format!("note: {}", printable(&remark_line(remark)))),
            }
        }
        notes.extend(self.grouping_notes(cause).iter().map(|note| format!("note: {}", printable(note))));
        notes.extend(occurrence.help.iter().map(|help| self.help(help)));
        diagnostic::Diagnostic::new(severity)
            .with_code(key.code.name())
            .with_message(printable(&key.message))
            .with_labels(labels)
            .with_notes(notes)
    }

    /// What the cause's other findings add to the one that is shown.
    fn grouping_notes(&self, cause: &Cause) -> Vec<String> {
        let mut notes = Vec::new();
        for found in &cause.other_wordings {
            let versions = Vec::from_iter(found.occurrences.iter().map(|occurrence| occurrence.clang));
            notes.push(format!("in Clang {}: {}", version_ranges(&versions), found.key.message));
        }
        let places = cause.other_places.iter().map(|found| &found.newest().location);
        if self.results.is_verbose || places.len() == 1 {
            notes.extend(places.map(|place| format!("{place}: also included here")));
        } else if places.len() > 1 {
            notes.push(format!("also included in {} other places; --verbose lists them", places.len()));
        }
        notes
    }

    fn help(&mut self, help: &'a str) -> String {
        let help = self.shown_help.shorten(help);
        format!("help: {}", Vec::from_iter(help.lines().map(printable)).join("\n"))
    }
}

/// Presents each location's line as a file of its own.
#[derive(Default)]
struct Excerpts(Vec<Excerpt>);

struct Excerpt {
    name: String,
    line: usize,
    column: usize,
    text: String,
}

impl Excerpts {
    fn add(&mut self, location: &Location) -> (usize, Range<usize>) {
        let printed_length = |end: usize| printable(&location.excerpt[..end]).len();
        self.0.push(Excerpt {
            name: printable(&location.file).into(),
            line: location.line as usize,
            column: location.column as usize,
            text: printable(&location.excerpt).into(),
        });
        (self.0.len() - 1, printed_length(location.highlight.start)..printed_length(location.highlight.end))
    }
}

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.0[id].name)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.0[id].text)
    }

    fn line_index(&'a self, _id: usize, _byte: usize) -> Result<usize, Error> {
        Ok(0)
    }

    fn line_number(&'a self, id: usize, _line_index: usize) -> Result<usize, Error> {
        Ok(self.0[id].line)
    }

    fn column_number(&'a self, id: usize, _line_index: usize, _byte: usize) -> Result<usize, Error> {
        Ok(self.0[id].column)
    }

    fn line_range(&'a self, id: usize, line_index: usize) -> Result<Range<usize>, Error> {
        let only_line = (line_index == 0).then(|| 0..self.0[id].text.len());
        only_line.ok_or(Error::LineTooLarge { given: line_index, max: 0 })
    }
}
