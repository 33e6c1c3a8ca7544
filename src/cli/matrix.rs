//! `gfxlint matrix`.

use anyhow::Result;
use clap::{ArgMatches, Args};

use super::Status;
use super::inputs::Inputs;
use super::session::{Session, conclude};
use super::terminal::Terminal;
use crate::analysis::{self, Job};
use crate::findings::Report;
use crate::output::matrix;
use crate::port;
use crate::preprocess::{self, Workspace};

#[derive(Args)]
pub struct Matrix {
    /// How to print the table
    #[arg(long, default_value = "human")]
    format: matrix::Format,
    /// What the rows are
    #[arg(long, value_name = "ROWS", default_value = "file")]
    by: matrix::Rows,
    #[command(flatten)]
    inputs: Inputs,
}

impl Matrix {
    pub fn run(self, matches: &ArgMatches, terminal: &Terminal) -> Result<Status> {
        let session = Session::new(&self.inputs, matches)?;
        let results = match self.by {
            matrix::Rows::Kernel => session.run_cached("kernels", check_and_mark_kernels)?,
            _ => session.run()?,
        };
        terminal.print(|out| matrix::write(out, &results, self.by, self.format))?;
        Ok(conclude(&results, terminal))
    }
}

fn check_and_mark_kernels(workspace: &Workspace, job: &Job) -> Result<Report, preprocess::Error> {
    let mut job = job.clone();
    job.options.measures_lds = true;
    let mut report = analysis::check(workspace, &job)?;
    report.marks.extend(port::stubs(workspace, &job)?);
    Ok(report)
}
