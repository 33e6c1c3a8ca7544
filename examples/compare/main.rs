//! Runs gfxlint and real Clang side by side over a `compile_commands.json`, and reports their agreement, CPU
//! time and peak memory. `docs/dev/comparing.md` describes the method.

mod agreement;
mod database;
mod measure;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use regex::Regex;

use agreement::Tally;
use database::Entry;
use measure::Cost;
use tools::{Depth, Tools};

/// Compares gfxlint with Clang. Exits with 1 if they disagree.
#[derive(Parser)]
struct Arguments {
    /// The folder that holds compile_commands.json
    build_dir: PathBuf,
    /// The GPUs, or `none`: Clang runs once for each, and gfxlint once for all
    #[arg(long, required = true, value_delimiter = ',')]
    arch: Vec<String>,
    /// Only the files whose path matches
    #[arg(long, value_name = "REGEX")]
    files: Option<Regex>,
    /// Only every Nth file
    #[arg(long, value_name = "N", default_value = "1")]
    every: std::num::NonZeroUsize,
    /// Also compile to an object file, to confirm back-end findings
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    tools: Tools,
    /// More flags for both, such as a wrong -D__gfx942__ to force errors
    #[arg(last = true)]
    flags: Vec<String>,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let entries = arguments.entries()?;
    let mut tally = Tally::default();
    let mut costs = Vec::new();
    println!(
        "{:>10} {:>10} {:>7} {:>9} {:>10}  file",
        "Clang ms", "gfxlint ms", "ratio", "Clang MB", "gfxlint MB"
    );
    for entry in &entries {
        let (clang, ours) = arguments.compare(entry, &mut tally)?;
        print_costs(clang, ours, &entry.file.display().to_string());
        costs.push((clang, ours));
    }

    let clang: Cost = costs.iter().map(|&(clang, _)| clang).sum();
    print_costs(clang, costs.iter().map(|&(_, ours)| ours).sum(), "(all, gfxlint run once a file)");
    print_costs(clang, arguments.tools.check(&entries, &arguments.arch)?.1, "(all, gfxlint run once)");
    let ratios = || costs.iter().map(|(clang, ours)| clang.cpu.div_duration_f64(ours.cpu));
    let geometric_mean = (ratios().map(f64::ln).sum::<f64>() / costs.len() as f64).exp();
    let least = ratios().fold(f64::INFINITY, f64::min);
    println!("\nCPU ratio of a file: geometric mean {geometric_mean:.1}x, least {least:.1}x\n\n{tally}");
    Ok(if tally.agrees() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Arguments {
    fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = database::read(&self.build_dir, &self.flags)?;
        entries.retain(|entry| {
            self.files.as_ref().is_none_or(|pattern| pattern.is_match(&entry.file.to_string_lossy()))
        });
        ensure!(!entries.is_empty(), "no command for an AMD GPU was selected");
        Ok(entries.into_iter().step_by(self.every.get()).collect())
    }

    /// Returns the cost of Clang's cheapest runs, and of gfxlint's one.
    fn compare(&self, entry: &Entry, tally: &mut Tally) -> Result<(Cost, Cost)> {
        let (findings, our_cost) = self.tools.check(std::slice::from_ref(entry), &self.arch)?;
        let mut clang_costs = Vec::new();
        for gpu in &self.arch {
            let label = format!("{} on {gpu}", entry.file.display());
            let ours: Vec<_> = findings.iter().filter(|finding| finding.archs.contains(gpu)).collect();
            let (errors, cost) = self.tools.compile(entry, gpu, Depth::FrontEnd)?;
            clang_costs.push(cost);
            tally.add_front_end(&label, &errors, &ours);
            if self.full && errors.is_empty() {
                tally.add_back_end(&label, &self.tools.compile(entry, gpu, Depth::Object)?.0, &ours);
            }
        }
        Ok((clang_costs.into_iter().sum(), our_cost))
    }
}

fn print_costs(clang: Cost, ours: Cost, label: &str) {
    println!(
        "{:>10.1} {:>10.1} {:>6.1}x {:>9} {:>10}  {label}",
        clang.cpu.as_secs_f64() * 1e3,
        ours.cpu.as_secs_f64() * 1e3,
        clang.cpu.div_duration_f64(ours.cpu),
        clang.peak_bytes >> 20,
        ours.peak_bytes >> 20,
    );
}
