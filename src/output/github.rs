//! Workflow commands that GitHub Actions shows as annotations.

pub mod repository;

use std::io::{self, Write};
use std::path::MAIN_SEPARATOR;

use repository::{Anchor, Repository};

use super::escape::{log_line, printable};
use super::text::{counted, gpus_of, level_name, remark_line, short_line};
use crate::findings::Level;
use crate::project::{Diagnostic, Results};

/// GitHub shows this many errors of a step, and as many warnings, and drops the rest without a word.
const ANNOTATIONS_SHOWN: usize = 10;

/// What does not fit goes to the log as plain lines.
pub fn write(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let repository = Repository::of(results);
    // The command line prints every failure to the log too.
    for failure in results.failures.iter().take(ANNOTATIONS_SHOWN) {
        writeln!(out, "::error title=gfxlint::{}", escape(failure))?;
    }
    let (mut errors, mut warnings) = (results.failures.len(), 0);
    for diagnostic in results.diagnostics() {
        let count = if diagnostic.key.level == Level::Error { &mut errors } else { &mut warnings };
        *count += 1;
        if *count <= ANNOTATIONS_SHOWN {
            annotate(out, diagnostic, results, &repository)?;
        } else {
            // A line that began with a file's name could be taken for a command.
            writeln!(out, "- {}", log_line(&short_line(diagnostic, results)))?;
        }
    }
    let [errors, warnings] = [errors, warnings].map(|count| count.saturating_sub(ANNOTATIONS_SHOWN));
    if errors + warnings > 0 {
        writeln!(
            out,
            "::notice title=gfxlint::{} and {} were left out of the annotations, as GitHub shows only \
             {ANNOTATIONS_SHOWN} of each. The log lists them.",
            counted(errors, "error"),
            counted(warnings, "warning"),
        )?;
    }
    Ok(())
}

fn annotate(
    out: &mut dyn Write,
    diagnostic: Diagnostic,
    results: &Results,
    repository: &Repository,
) -> io::Result<()> {
    let (Anchor { path, line, columns }, headline) = repository.place(diagnostic, results);
    writeln!(
        out,
        "::{} file={},line={line},col={},endColumn={},title=gfxlint ({})::{}",
        level_name(diagnostic.key.level),
        escape_property(&path.to_string_lossy().replace(MAIN_SEPARATOR, "/")),
        columns.start,
        columns.end,
        diagnostic.key.code.name(),
        escape(&message(headline, diagnostic, results)),
    )
}

fn message(headline: String, diagnostic: Diagnostic, results: &Results) -> String {
    let occurrence = diagnostic.newest();
    let mut lines = vec![headline, format!("on {}", gpus_of(diagnostic, results))];
    lines.extend(occurrence.remarks.iter().map(|remark| format!("note: {}", remark_line(remark))));
    for help in &occurrence.help {
        lines.extend(format!("help: {help}").lines().map(String::from));
    }
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

fn escape(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into()
}

fn escape_property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}
