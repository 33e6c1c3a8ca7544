//! The fields of the matrix in the two text formats, with the rows that pass folded.

use std::collections::BTreeMap;

use super::grid::{Entry, Grid, Line};
use super::table::{Cell, Status};
use crate::output::text::counted;

/// Rows that pass alike are folded into one from this many on.
const FEWEST_FOLDED: usize = 4;

pub struct Field {
    pub text: String,
    pub status: Option<Status>,
    /// Whether the text is the name of a file or a kernel, and so the user's.
    pub is_name: bool,
}

impl Field {
    pub fn plain(text: String) -> Self {
        Self { text, status: None, is_name: false }
    }
}

pub struct Sheet {
    pub headings: Vec<String>,
    pub body: Vec<Vec<Field>>,
    pub totals: Vec<Vec<Field>>,
}

impl Sheet {
    pub fn new(grid: &Grid) -> Self {
        let mut headings = vec![grid.heading()];
        if grid.has_several_versions() {
            headings.push("Clang".into());
        }
        headings.extend(grid.columns.iter().map(|column| column.title()));

        let totals =
            fields(grid, Field::plain("Passing".into()), &grid.totals(), |tally| Field::plain(tally.text()));
        Self { headings, body: body(grid), totals }
    }
}

fn body(grid: &Grid) -> Vec<Vec<Field>> {
    let is_verbose = grid.matrix.results.is_verbose;
    let pattern = |entry: &Entry| {
        let versions = Vec::from_iter(entry.lines.iter().map(|line| line.versions.clone()));
        (versions, Vec::from_iter(entry.cells().map(|cell| cell.status)))
    };
    let may_fold =
        |entry: &Entry| !is_verbose && entry.passes() && entry.cells().all(|cell| cell.lds.is_none());
    let mut folded = BTreeMap::<_, Vec<&Entry>>::new();
    for entry in grid.entries.iter().filter(|entry| may_fold(entry)) {
        folded.entry(pattern(entry)).or_default().push(entry);
    }
    folded.retain(|_, alike| alike.len() >= FEWEST_FOLDED);

    let cell = |cell: &Cell| Field { status: Some(cell.status), ..Field::plain(cell.text()) };
    let mut body = Vec::new();
    for entry in grid.entries.iter().filter(|entry| !may_fold(entry) || !folded.contains_key(&pattern(entry)))
    {
        body.extend(fields(
            grid,
            Field { is_name: true, ..Field::plain(entry.row.name()) },
            &entry.lines,
            cell,
        ));
    }
    for alike in folded.values().rev() {
        let name = format!("({})", counted(alike.len(), grid.matrix.noun));
        body.extend(fields(grid, Field::plain(name), &alike[0].lines, cell));
    }
    body
}

/// The name stands on the first line only.
fn fields<T>(grid: &Grid, name: Field, lines: &[Line<T>], field: impl Fn(&T) -> Field) -> Vec<Vec<Field>> {
    if lines.is_empty() {
        return vec![vec![name]];
    }
    let mut name = Some(name);
    let mut all = Vec::new();
    for line in lines {
        let mut fields = vec![name.take().unwrap_or(Field::plain(String::new()))];
        if grid.has_several_versions() {
            fields.push(Field::plain(grid.versions_text(line)));
        }
        fields.extend(line.cells.iter().map(&field));
        all.push(fields);
    }
    all
}
