//! The matrix as aligned text.

use std::io;

use codespan_reporting::term::termcolor::{Color, ColorSpec, WriteColor};
use textwrap::WordSplitter;
use unicode_width::UnicodeWidthStr;

use super::table::{Matrix, Status};
use crate::output::escape::printable;
use crate::output::write_summary;

/// Titles wrap to keep the table within this width, where the names of the rows leave room.
const TABLE_WIDTH: usize = 100;
const COLUMN_GAP: usize = 2;
const NARROWEST_TITLE: usize = "gfx1100, gfx1101,".len();

#[derive(Clone)]
struct Field {
    text: String,
    color: Option<Color>,
}

impl Field {
    fn plain(text: String) -> Self {
        Self { text, color: None }
    }
}

pub fn write(out: &mut dyn WriteColor, matrix: &Matrix) -> io::Result<()> {
    write_table(out, matrix)?;
    writeln!(out)?;
    for blocker in matrix.blocker_texts() {
        writeln!(out, "[{}] {}", blocker.number, printable(&blocker.message))?;
        blocker.gpus.iter().try_for_each(|gpus| writeln!(out, "    on {gpus}"))?;
    }
    write_summary(out, matrix.results)
}

fn write_table(out: &mut dyn WriteColor, matrix: &Matrix) -> io::Result<()> {
    let mut header = header(matrix);
    let body = matrix.rows.iter().enumerate().map(|(index, row)| {
        let cells = matrix.cells(index).map(|cell| Field { text: cell.text(), color: color(cell.status) });
        std::iter::once(Field::plain(printable(&row.name()).into())).chain(cells).collect()
    });
    let totals = plain_line("Passing", matrix.columns.iter().map(|column| column.total()));
    let mut lines: Vec<Vec<Field>> = body.chain([totals]).collect();

    let width =
        |index: usize| header.iter().chain(&lines).map(|line| line[index].text.width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..=matrix.columns.len()).map(width).collect();
    let rule: Vec<_> = widths.iter().map(|&width| Field::plain("─".repeat(width))).collect();
    header.push(rule.clone());
    lines.insert(matrix.rows.len(), rule);
    header.iter().chain(&lines).try_for_each(|line| write_line(out, line, &widths))
}

fn header(matrix: &Matrix) -> Vec<Vec<Field>> {
    let names = matrix.rows.iter().map(|row| row.name().width()).max().unwrap_or(0);
    let width = NARROWEST_TITLE.max(TABLE_WIDTH.saturating_sub(names) / matrix.columns.len().max(1));
    let titles: Vec<_> = matrix.columns.iter().map(|column| wrap(&matrix.title(column), width)).collect();
    let height = titles.iter().map(Vec::len).max().unwrap_or(1);
    let line = |index: usize| {
        let corner = if index == 0 { matrix.heading } else { "" };
        plain_line(corner, titles.iter().map(|title| title.get(index).cloned().unwrap_or_default()))
    };
    (0..height).map(line).collect()
}

fn plain_line(first: &str, rest: impl Iterator<Item = String>) -> Vec<Field> {
    std::iter::once(first.into()).chain(rest).map(Field::plain).collect()
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

/// Padding is written only before text, so that no line ends with spaces.
fn write_line(out: &mut dyn WriteColor, fields: &[Field], widths: &[usize]) -> io::Result<()> {
    let mut padding = 0;
    for (Field { text, color }, width) in fields.iter().zip(widths) {
        if !text.is_empty() {
            out.set_color(ColorSpec::new().set_fg(*color))?;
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
        Status::Fails => Some(Color::Red),
        Status::Undecided => Some(Color::Yellow),
        Status::Skipped => None,
    }
}
