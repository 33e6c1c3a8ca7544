//! The matrix as aligned text.

use std::collections::BTreeSet;
use std::io;

use codespan_reporting::term::termcolor::{Color, ColorSpec, WriteColor};
use textwrap::WordSplitter;
use unicode_width::UnicodeWidthStr;

use super::grid::{Entry, Grid};
use super::sheet::{Field, Sheet};
use super::table::{Cell, Status};
use crate::output::escape::printable;
use crate::output::text::counted;
use crate::output::write_summary;

/// Titles wrap to keep the table within this width, where the names of the rows leave room.
const TABLE_WIDTH: usize = 100;
const COLUMN_GAP: usize = 2;
const NARROWEST_TITLE: usize = "gfx1100, gfx1101,".len();

pub fn write(out: &mut dyn WriteColor, grid: &Grid) -> io::Result<()> {
    write_table(out, &Sheet::new(grid))?;
    writeln!(out)?;
    write_blockers(out, grid)?;
    grid.notes().iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
    write_summary(out, grid.matrix.results, grid.matrix.counts())
}

/// Those that cells only count, as in `+3`, are left out.
fn write_blockers(out: &mut dyn WriteColor, grid: &Grid) -> io::Result<()> {
    let matrix = grid.matrix;
    let cells = || grid.entries.iter().flat_map(Entry::cells);
    let mut left_out = BTreeSet::new();
    if !matrix.results.is_verbose {
        left_out.extend(cells().flat_map(|cell| cell.blockers.iter().copied()));
        for number in cells().flat_map(Cell::named_blockers) {
            left_out.remove(&number);
        }
    }
    for (blocker, number) in matrix.blockers.iter().zip(1..).filter(|(_, number)| !left_out.contains(number))
    {
        writeln!(out, "[{number}] {}", printable(&blocker.headline()))?;
        if let Some(gpus) = blocker.gpus(matrix.results) {
            writeln!(out, "    on {gpus}")?;
        }
    }
    if !left_out.is_empty() {
        writeln!(out, "note: --verbose lists {}", counted(left_out.len(), "more finding"))?;
    }
    Ok(())
}

fn write_table(out: &mut dyn WriteColor, sheet: &Sheet) -> io::Result<()> {
    let header = header(sheet);
    let lines = || header.iter().chain(&sheet.body).chain(&sheet.totals);
    let width = |index: usize| lines().map(|line| printable(&line[index].text).width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..sheet.headings.len()).map(width).collect();
    let rule = [widths.iter().map(|&width| Field::plain("─".repeat(width))).collect()];
    let parts = [&header[..], &rule, &sheet.body, &rule, &sheet.totals];
    parts.into_iter().flatten().try_for_each(|line| write_line(out, line, &widths))
}

fn header(sheet: &Sheet) -> Vec<Vec<Field>> {
    let names = sheet.body.iter().map(|line| line[0].text.width()).max().unwrap_or(0);
    let width = NARROWEST_TITLE.max(TABLE_WIDTH.saturating_sub(names) / (sheet.headings.len() - 1).max(1));
    let titles: Vec<_> = sheet.headings.iter().map(|heading| wrap(heading, width)).collect();
    let height = titles.iter().map(Vec::len).max().unwrap_or(1);
    let line = |index: usize| {
        titles.iter().map(|title| Field::plain(title.get(index).cloned().unwrap_or_default())).collect()
    };
    (0..height).map(line).collect()
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

/// Padding is written only before text, so that no line ends with spaces.
fn write_line(out: &mut dyn WriteColor, fields: &[Field], widths: &[usize]) -> io::Result<()> {
    let mut padding = 0;
    for (Field { text, status, .. }, width) in fields.iter().zip(widths) {
        let text = printable(text);
        if !text.is_empty() {
            out.set_color(ColorSpec::new().set_fg(status.and_then(color)))?;
            write!(out, "{}{text}", " ".repeat(std::mem::take(&mut padding)))?;
        }
        padding += width - text.width() + COLUMN_GAP;
    }
    out.reset()?;
    writeln!(out)
}

fn color(status: Status) -> Option<Color> {
    match status {
        Status::Passes => Some(Color::Green),
        Status::Stub => Some(Color::Cyan),
        Status::Fails => Some(Color::Red),
        Status::Undecided => Some(Color::Yellow),
        Status::Skipped => None,
    }
}
