//! Results in the forms that people and programs read.

mod causes;
mod escape;
mod github;
mod human;
pub(crate) mod json;
pub(crate) mod matrix;
pub(crate) mod port;
mod sarif;
mod statistics;
pub(crate) mod text;

use std::io::{self, Write};

use codespan_reporting::term::termcolor::WriteColor;
pub use escape::file_uri;
pub(crate) use escape::{log_line, printable};
use text::{Counts, short_line, summary_notes, verdict_line};
pub(crate) use text::{counted, describe, level_name};

use crate::project::Results;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Source lines, notes and help
    Human,
    /// One line a finding, as Clang prints it
    Short,
    /// One JSON object
    Json,
    /// SARIF 2.1.0
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub fn write(out: &mut dyn WriteColor, results: &Results, format: Format) -> io::Result<()> {
    match format {
        Format::Json => return json::write(out, results),
        Format::Sarif => return sarif::write(out, results),
        Format::Human => return human::write(out, results),
        Format::Short => write_short(out, results)?,
        Format::Github => github::write(out, results)?,
    }
    write_summary(out, results, Counts::of(results.diagnostics()))
}

/// For `--statistics`. The counts replace the findings in text, and join them in JSON.
pub fn write_statistics(out: &mut dyn Write, results: &Results, format: Format) -> io::Result<()> {
    if format == Format::Json {
        let statistics = Some(statistics::count(results));
        return json::write_value(out, &json::Document { statistics, ..json::document(results) });
    }
    statistics::write(out, results)?;
    write_summary(out, results, Counts::of(results.diagnostics()))
}

fn write_short(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    results.diagnostics().try_for_each(|found| writeln!(out, "{}", printable(&short_line(found, results))))
}

fn write_summary(out: &mut dyn Write, results: &Results, counts: Counts) -> io::Result<()> {
    if results.checked.is_empty() && !results.is_complete() {
        // Nothing was even tried, and the error says why.
        return Ok(());
    }
    for note in summary_notes(results) {
        writeln!(out, "note: {}", log_line(&note))?;
    }
    writeln!(out, "{}", verdict_line(results, counts))
}
