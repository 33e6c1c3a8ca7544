//! Findings with their source lines, for people.

use std::io;
use std::ops::Range;

use codespan_reporting::diagnostic::{self, Label, Severity};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::WriteColor;
use codespan_reporting::term::{self, Config, Styles, StylesWriter};

use super::escape::printable;
use super::text::{gpus_of, remark_line};
use crate::findings::Level;
use crate::project::{Diagnostic, Location, RemarkKind, Results};

pub fn write(out: &mut dyn WriteColor, results: &Results) -> io::Result<()> {
    let (config, styles) = (Config::default(), Styles::default());
    for diagnostic in results.diagnostics() {
        let mut excerpts = Excerpts::default();
        let rendered = render(diagnostic, results, &mut excerpts);
        let mut writer = StylesWriter::new(&mut *out, &styles);
        match term::emit_to_write_style(&mut writer, &config, &excerpts, &rendered) {
            // It keeps its kind, by which a closed pipe is told.
            Err(Error::Io(error)) => return Err(error),
            emitted => emitted.map_err(io::Error::other)?,
        }
    }
    Ok(())
}

fn render(found: Diagnostic, results: &Results, excerpts: &mut Excerpts) -> diagnostic::Diagnostic<usize> {
    let occurrence = found.newest();
    let severity = match found.key.level {
        Level::Error => Severity::Error,
        Level::Warning => Severity::Warning,
        Level::Note => Severity::Note,
    };
    let (id, range) = excerpts.add(&occurrence.location);
    let gpus = format!("on {}", gpus_of(found, results));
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
    notes.extend(occurrence.help.iter().map(|help| format!("help: {}", printable(help))));
    diagnostic::Diagnostic::new(severity)
        .with_code(found.key.code.name())
        .with_message(printable(&found.key.message))
        .with_labels(labels)
        .with_notes(notes)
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
