//! A project as a table of files or kernels by GPU.

mod html;
mod json;
mod markdown;
mod table;
mod terminal;

use std::io;

use codespan_reporting::term::termcolor::WriteColor;
use table::Matrix;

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
    let matrix = Matrix::new(results, rows);
    match format {
        Format::Human => terminal::write(out, &matrix),
        Format::Markdown => markdown::write(out, &matrix),
        Format::Json => json::write(out, &matrix),
        Format::Html => html::write(out, &matrix),
    }
}
