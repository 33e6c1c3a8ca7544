//! The work list as a checklist in GitHub-flavoured Markdown.

use std::io::{self, Write};

use super::{doubts, groups, numbered, opening, sections_with_work, weight};
use crate::output::escape::{escape_markdown, printable};
use crate::output::text::{Counts, ShownHelp, remark_line, summary_notes, verdict_line};
use crate::port::WorkList;
use crate::project::Results;

pub fn write(out: &mut dyn Write, results: &Results, work: &WorkList) -> io::Result<()> {
    writeln!(out, "{}", escape_markdown(&opening(results, work)))?;
    let mut shown = ShownHelp::default();
    for (section, heading) in sections_with_work(work) {
        writeln!(out, "\n## {heading}")?;
        for (number, cause) in numbered(work, section) {
            writeln!(out, "\n### {number}. {}\n\n{}.", with_code_spans(&cause.title), weight(cause))?;
            for group in groups(cause, results) {
                writeln!(out)?;
                for (found, remarks) in group.findings {
                    let place = code_span(&found.newest().location.to_string());
                    writeln!(
                        out,
                        "- [ ] {place}: {} (`{}`)",
                        escape_markdown(&found.key.message),
                        found.key.code.name()
                    )?;
                    remarks.iter().try_for_each(|remark| {
                        writeln!(out, "  - Note: {}", escape_markdown(&remark_line(remark)))
                    })?;
                }
                group.help.iter().try_for_each(|help| write_help(out, &shown.shorten(help)))?;
            }
        }
    }
    for note in doubts(work).into_iter().chain(summary_notes(results)) {
        writeln!(out, "\nNote: {}", with_code_spans(&note))?;
    }
    writeln!(out, "\n{}", verdict_line(results, Counts::of(results.diagnostics())))
}

/// The lines after the first are indented, which makes a code block that nothing in them can end.
fn write_help(out: &mut dyn Write, help: &str) -> io::Result<()> {
    match help.split_once('\n') {
        None => writeln!(out, "\nHelp: {}", with_code_spans(help)),
        Some((first, rest)) => {
            writeln!(out, "\nHelp: {}\n", with_code_spans(first))?;
            rest.lines().try_for_each(|line| {
                writeln!(out, "    {}", printable(line.strip_prefix("  ").unwrap_or(line)))
            })
        }
    }
}

/// For a sentence that puts code between backticks.
fn with_code_spans(sentence: &str) -> String {
    let parts = sentence.split('`').enumerate().filter(|(_, part)| !part.is_empty());
    parts.map(|(index, part)| if index % 2 == 1 { code_span(part) } else { escape_markdown(part) }).collect()
}

/// Nothing in a code span is markup, so long as it has no backtick.
fn code_span(code: &str) -> String {
    if code.contains('`') { escape_markdown(code) } else { format!("`{}`", printable(code)) }
}
