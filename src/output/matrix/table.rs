//! The matrix before any format: its rows, merged columns, cells and numbered blockers.

use std::collections::{BTreeMap, BTreeSet};

use super::Rows;
use crate::output::text::{describe, gpus_of, headline, list};
use crate::project::{Coverage, Diagnostic, FileOutcome, Gpu, Key, Obstacle, Results, add_coverage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Passes,
    Fails,
    Undecided,
    /// The file is not meant for this GPU or version.
    Skipped,
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Passes => "passes",
            Self::Fails => "fails",
            Self::Undecided => "undecided",
            Self::Skipped => "skipped",
        }
    }
}

pub struct Cell {
    pub status: Status,
    /// Numbers of blockers, from 1.
    pub blockers: BTreeSet<usize>,
}

impl Cell {
    /// How many blockers a cell of a text table names.
    const NAMED_BLOCKERS: usize = 4;

    pub fn text(&self) -> String {
        if self.blockers.is_empty() {
            return self.status.word().into();
        }
        let more = self.blockers.len().checked_sub(Self::NAMED_BLOCKERS).filter(|&more| more > 0);
        let more = more.map(|more| format!(" +{more}")).unwrap_or_default();
        format!("{} [{}{more}]", self.status.word(), list(self.blockers.iter().take(Self::NAMED_BLOCKERS)))
    }
}

pub struct Row<'a> {
    pub outcome: &'a FileOutcome,
    pub kernel: Option<&'a str>,
    obstacles: Vec<&'a Obstacle>,
}

impl<'a> Row<'a> {
    pub fn name(&self) -> String {
        self.kernel
            .map_or_else(|| self.outcome.file.clone(), |kernel| format!("{}: {kernel}", self.outcome.file))
    }

    /// What is tied to no kernel, such as an `#error`, stands in the way of them all.
    fn all_of(outcome: &'a FileOutcome, by: Rows) -> Vec<Self> {
        let mut by_kernel: BTreeMap<_, _> =
            outcome.kernels.iter().map(|kernel| (kernel.as_str(), Vec::new())).collect();
        for obstacle in &outcome.obstacles {
            obstacle.kernels.iter().for_each(|kernel| by_kernel.entry(kernel).or_default().push(obstacle));
        }
        if by == Rows::File || by_kernel.is_empty() {
            return vec![Self { outcome, kernel: None, obstacles: outcome.obstacles.iter().collect() }];
        }
        let shared: Vec<_> =
            outcome.obstacles.iter().filter(|obstacle| obstacle.kernels.is_empty()).collect();
        let row = |(kernel, own): (&'a str, Vec<_>)| Self {
            outcome,
            kernel: Some(kernel),
            obstacles: [&shared[..], &own].concat(),
        };
        by_kernel.into_iter().map(row).collect()
    }
}

/// GPUs and versions on which every row has the same status.
pub struct Column {
    pub coverage: Coverage,
    cells: Vec<Cell>,
}

impl Column {
    fn all_of(rows: &[Row], checked: &Coverage, numbers: &Numbers) -> Vec<Self> {
        let pairs = checked.iter().flat_map(|(&clang, gpus)| gpus.iter().map(move |gpu| (gpu, clang)));
        let mut columns = Vec::<Self>::new();
        for (gpu, clang) in BTreeSet::from_iter(pairs) {
            let cells: Vec<_> = rows.iter().map(|row| numbers.cell(row, clang, gpu)).collect();
            match columns.iter_mut().find(|column| column.agrees_with(&cells)) {
                Some(column) => column.absorb(clang, gpu, cells),
                None => columns.push(Self { coverage: [(clang, [gpu.clone()].into())].into(), cells }),
            }
        }
        columns
    }

    fn agrees_with(&self, cells: &[Cell]) -> bool {
        self.cells.iter().zip(cells).all(|(own, other)| own.status == other.status)
    }

    fn absorb(&mut self, clang: u8, gpu: &Gpu, cells: Vec<Cell>) {
        add_coverage(&mut self.coverage, clang, [gpu.clone()]);
        self.cells.iter_mut().zip(cells).for_each(|(own, other)| own.blockers.extend(other.blockers));
    }

    /// How many rows pass: `3 of 4`.
    pub fn total(&self) -> String {
        let count = |status| self.cells.iter().filter(|cell| cell.status == status).count();
        format!("{} of {}", count(Status::Passes), self.cells.len() - count(Status::Skipped))
    }
}

pub enum Blocker<'a> {
    Finding(Diagnostic<'a>),
    /// Why a file could not be checked.
    Failure(&'a str),
}

pub struct Matrix<'a> {
    pub results: &'a Results,
    /// What the rows are, for the table's corner.
    pub heading: &'static str,
    pub rows: Vec<Row<'a>>,
    pub columns: Vec<Column>,
    pub blockers: Vec<Blocker<'a>>,
}

impl<'a> Matrix<'a> {
    pub fn new(results: &'a Results, by: Rows) -> Self {
        let rows: Vec<_> = results.outcomes.iter().flat_map(|outcome| Row::all_of(outcome, by)).collect();
        let blocking: BTreeSet<_> =
            rows.iter().flat_map(|row| &row.obstacles).map(|obstacle| &obstacle.key).collect();
        let findings: Vec<_> = results.diagnostics().filter(|found| blocking.contains(found.key)).collect();
        let numbers = Numbers {
            findings: findings.iter().map(|found| found.key).zip(1..).collect(),
            failures: results.failures.iter().map(String::as_str).zip(findings.len() + 1..).collect(),
        };
        let failures = results.failures.iter().map(|failure| Blocker::Failure(failure));
        let blockers = findings.into_iter().map(Blocker::Finding).chain(failures).collect();

        let columns = Column::all_of(&rows, &results.checked, &numbers);
        let heading = if by == Rows::File { "File" } else { "Kernel" };
        Self { results, heading, rows, columns, blockers }
    }

    pub fn title(&self, column: &Column) -> String {
        describe(&column.coverage, &self.results.checked).replace(" only)", ")")
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &Cell> {
        self.columns.iter().map(move |column| &column.cells[row])
    }

    pub fn blocker_texts(&self) -> impl Iterator<Item = BlockerText<'_>> {
        self.blockers.iter().zip(1..).map(|(blocker, number)| match blocker {
            Blocker::Finding(found) => BlockerText {
                number,
                message: headline(*found),
                gpus: Some(gpus_of(*found, self.results)),
                help: &found.newest().help,
            },
            Blocker::Failure(reason) => {
                BlockerText { number, message: (*reason).into(), gpus: None, help: &[] }
            }
        })
    }
}

pub struct BlockerText<'a> {
    pub number: usize,
    pub message: String,
    pub gpus: Option<String>,
    pub help: &'a [String],
}

/// The number of each blocker.
struct Numbers<'a> {
    findings: BTreeMap<&'a Key, usize>,
    failures: BTreeMap<&'a str, usize>,
}

impl Numbers<'_> {
    fn cell(&self, row: &Row, clang: u8, gpu: &Gpu) -> Cell {
        let FileOutcome { checked, failure, .. } = row.outcome;
        // A file whose GPUs could not even be worked out is in doubt on all of them.
        if !checked.is_empty() && !checked.get(&clang).is_some_and(|gpus| gpus.contains(gpu)) {
            return Cell { status: Status::Skipped, blockers: BTreeSet::new() };
        }
        let obstacles: Vec<_> =
            row.obstacles.iter().filter(|it| it.clang == clang && it.gpus.contains(gpu)).collect();
        let fails = obstacles.iter().any(|obstacle| obstacle.proven);

        let failure = failure.iter().map(|reason| self.failures[reason.as_str()]);
        let blockers: BTreeSet<_> =
            obstacles.iter().map(|obstacle| self.findings[&obstacle.key]).chain(failure).collect();
        let status = match (fails, blockers.is_empty()) {
            (true, _) => Status::Fails,
            (false, false) => Status::Undecided,
            (false, true) => Status::Passes,
        };
        Cell { status, blockers }
    }
}
