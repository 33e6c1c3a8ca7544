//! A project as a table of files or kernels by GPU.

mod grid;
mod html;
mod json;
mod markdown;
mod sheet;
mod table;
mod terminal;

use std::io;

use codespan_reporting::term::termcolor::WriteColor;
use grid::Grid;
use table::Matrix;

use super::causes::Cause;
use crate::project::Results;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A table for the terminal
    #[value(alias = "terminal")]
    Human,
    /// A Markdown table
    #[value(alias = "md")]
    Markdown,
    /// One JSON object
    Json,
    /// One self-contained page
    Html,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Rows {
    /// A row for each source file
    #[value(alias = "files")]
    File,
    /// A row for each kernel
    #[value(alias = "kernels")]
    Kernel,
}

pub fn write(out: &mut dyn WriteColor, results: &Results, rows: Rows, format: Format) -> io::Result<()> {
    let by_cause = || Matrix::new(results, rows, |findings| Cause::all_of(findings.into_iter()));
    match format {
        Format::Human => terminal::write(out, &Grid::new(&by_cause())),
        Format::Markdown => markdown::write(out, &Grid::new(&by_cause())),
        Format::Html => html::write(out, &Grid::new(&by_cause())),
        Format::Json => json::write(
            out,
            &Matrix::new(results, rows, |findings| findings.into_iter().map(Cause::alone).collect()),
        ),
    }
}
