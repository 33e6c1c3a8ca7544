//! The matrix as GitHub-flavoured Markdown.

use std::io::{self, Write};

use super::grid::Grid;
use super::sheet::{Field, Sheet};
use crate::output::escape::{escape_markdown, printable};
use crate::output::text::{summary_notes, verdict_line};

pub fn write(out: &mut dyn Write, grid: &Grid) -> io::Result<()> {
    let (matrix, sheet) = (grid.matrix, Sheet::new(grid));
    let texts = |fields: &[Field]| Vec::from_iter(fields.iter().map(|field| field.text.clone()));
    write_row(out, sheet.headings.clone())?;
    write_row(out, vec!["---".into(); sheet.headings.len()])?;
    for line in &sheet.body {
        let mut fields = texts(line);
        if line[0].is_name {
            fields[0] = literal(&fields[0]);
        }
        write_row(out, fields)?;
    }
    for line in &sheet.totals {
        let mut fields = texts(line);
        if !fields[0].is_empty() {
            fields[0] = format!("**{}**", fields[0]);
        }
        write_row(out, fields)?;
    }

    if !matrix.blockers.is_empty() {
        writeln!(out)?;
    }
    for (blocker, number) in matrix.blockers.iter().zip(1..) {
        let gpus = blocker.gpus(matrix.results).map(|gpus| format!(" on {gpus}")).unwrap_or_default();
        writeln!(out, "{number}. {}{gpus}", literal(&blocker.headline()))?;
    }
    for note in grid.notes().iter().chain(&summary_notes(matrix.results)) {
        writeln!(out, "\nNote: {}", escape_markdown(note))?;
    }
    writeln!(out, "\n{}", verdict_line(matrix.results, matrix.counts()))
}

fn write_row(out: &mut dyn Write, fields: Vec<String>) -> io::Result<()> {
    writeln!(out, "| {} |", fields.join(" | "))
}

/// A code span where every renderer keeps that intact, else escaped text.
fn literal(text: &str) -> String {
    let shown = printable(text);
    if shown.contains(['`', '|', '<', '[', '\\']) {
        inline(escape_markdown(text))
    } else {
        format!("`{shown}`")
    }
}

/// After a list's number, an indent or another marker would open a block of its own.
fn inline(escaped: String) -> String {
    let opens_block = |c: &char| c.is_ascii_digit() || matches!(c, ' ' | '\t' | '-' | '+');
    match escaped.chars().next().filter(opens_block) {
        Some(first) => format!("&#{};{}", u32::from(first), &escaped[1..]),
        None => escaped,
    }
}
