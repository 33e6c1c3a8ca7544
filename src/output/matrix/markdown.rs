//! The matrix as GitHub-flavoured Markdown.

use std::io::{self, Write};

use super::table::{Cell, Matrix};
use crate::output::escape::printable;
use crate::output::text::{summary_notes, verdict_line};

pub fn write(out: &mut dyn Write, matrix: &Matrix) -> io::Result<()> {
    write_row(out, matrix.heading, matrix.columns.iter().map(|column| matrix.title(column)))?;
    write_row(out, "---", matrix.columns.iter().map(|_| "---".into()))?;
    for (index, row) in matrix.rows.iter().enumerate() {
        write_row(out, &literal(&row.name()), matrix.cells(index).map(Cell::text))?;
    }
    write_row(out, "**Passing**", matrix.columns.iter().map(|column| column.total()))?;

    if !matrix.blockers.is_empty() {
        writeln!(out)?;
    }
    for blocker in matrix.blocker_texts() {
        let gpus = blocker.gpus.map(|gpus| format!(" on {gpus}")).unwrap_or_default();
        writeln!(out, "{}. {}{gpus}", blocker.number, literal(&blocker.message))?;
    }
    for note in summary_notes(matrix.results) {
        writeln!(out, "\nNote: {}", escape(&note))?;
    }
    writeln!(out, "\n{}", verdict_line(matrix.results))
}

fn write_row(out: &mut dyn Write, first: &str, rest: impl Iterator<Item = String>) -> io::Result<()> {
    writeln!(out, "| {first} |{}", rest.map(|text| format!(" {text} |")).collect::<String>())
}

/// A code span where every renderer keeps that intact, else escaped text.
fn literal(text: &str) -> String {
    let shown = printable(text);
    if shown.contains(['`', '|', '<', '[', '\\']) { inline(escape(text)) } else { format!("`{shown}`") }
}

fn escape(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '!' | '$' | '@' | ':' => format!("\\{c}"),
        _ => c.to_string(),
    };
    printable(text).chars().map(escape).collect()
}

/// After a list's number, an indent or another marker would open a block of its own.
fn inline(escaped: String) -> String {
    let opens_block = |c: &char| c.is_ascii_digit() || matches!(c, ' ' | '\t' | '-' | '+');
    match escaped.chars().next().filter(opens_block) {
        Some(first) => format!("&#{};{}", u32::from(first), &escaped[1..]),
        None => escaped,
    }
}
