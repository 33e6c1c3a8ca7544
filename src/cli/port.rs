//! `gfxlint port`.

use anyhow::{Context, Result, ensure};
use clap::{ArgMatches, Args};

use super::Status;
use super::inputs::Inputs;
use super::session::{Session, conclude};
use super::terminal::Terminal;
use crate::output::port::{self as output, Format};
use crate::port;
use crate::project::GpuChoice;

#[derive(Args)]
#[command(mut_arg("arch", |arch| arch.hide(true)))]
pub struct Port {
    /// A GPU on which the code works
    #[arg(long, value_name = "GPU")]
    from: String,
    /// The GPU to add
    #[arg(long, value_name = "GPU")]
    to: String,
    /// How to print the work list
    #[arg(long, default_value = "human")]
    format: Format,
    #[command(flatten)]
    inputs: Inputs,
}

impl Port {
    pub fn run(mut self, matches: &ArgMatches, terminal: &Terminal) -> Result<Status> {
        ensure!(self.inputs.arch.is_empty(), "port takes its GPUs from --from and --to, and not from --arch");
        let from = one_gpu(&self.from).context("in --from")?;
        one_gpu(&self.to).context("in --to")?;
        self.inputs.arch = vec![self.to];
        let session = Session::new(&self.inputs, matches)?;
        let port = port::Port::new(session.workspace, &session.cache, from);
        let mut results = session.run_with(&|job| port.analyse(job))?;
        let work = port.finish(&mut results);
        terminal.print(|out| output::write(out, &results, &work, self.format))?;
        Ok(conclude(&results, terminal))
    }
}

fn one_gpu(name: &str) -> Result<GpuChoice> {
    ensure!(!name.contains(',') && !["all", "none"].contains(&name), "name one GPU, such as gfx942");
    GpuChoice::parse(name)
}
