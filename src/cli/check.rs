//! `gfxlint check`.

mod fix;
mod git;
mod since;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{ArgMatches, Args};
use fix::Fix;
use since::Since;

use super::Status;
use super::inputs::Inputs;
use super::session::{Session, conclude};
use super::terminal::Terminal;
use crate::analysis::{self, Job};
use crate::output::{self, Format, counted};
use crate::project::{Analyse, Baseline, Project, Provenance, Results, RunOptions, Source, Sources, shown};

/// A heading of `--help`.
const NEW_FINDINGS: &str = "Only what is new";

#[derive(Args)]
pub struct Check {
    /// How to print the findings
    #[arg(long, default_value = "human")]
    format: Format,
    /// Count the findings by rule and message, in place of listing them
    #[arg(long)]
    statistics: bool,
    #[command(flatten)]
    fix: Fix,
    #[command(flatten)]
    inputs: Inputs,
    /// Report only findings that are not in this file
    #[arg(long, value_name = "FILE", help_heading = NEW_FINDINGS)]
    baseline: Option<PathBuf>,
    /// Record today's findings in FILE, else in the baseline in use
    #[arg(long, value_name = "FILE", help_heading = NEW_FINDINGS)]
    write_baseline: Option<Option<PathBuf>>,
    #[command(flatten)]
    since: Since,
}

impl Check {
    pub fn run(self, matches: &ArgMatches, terminal: &Terminal) -> Result<Status> {
        if self.statistics && matches!(self.format, Format::Sarif | Format::Github) {
            bail!("--statistics needs --format human, short or json");
        }
        let session = Session::new(&self.inputs, matches)?;
        if self.fix.dry_run {
            return self.fix.print_diff(&session, terminal);
        }
        let fixed = self.fix.apply(&session)?;
        let in_use = match &self.baseline {
            Some(named) => vec![named.clone()],
            None => session.configured_baselines()?,
        };
        let mut results = match &self.write_baseline {
            Some(named) => {
                let path = named.as_ref().or(in_use.first());
                record(&session, path.context("--write-baseline needs a file, as no baseline is in use")?)?
            }
            None => self.find_new(&session, &in_use)?,
        };
        results.notes.extend(fixed);
        if self.statistics {
            terminal.print(|out| output::write_statistics(out, &results, self.format))?;
        } else {
            terminal.print(|out| output::write(out, &results, self.format))?;
        }
        Ok(conclude(&results, terminal))
    }

    /// Reads the baselines and asks git first, so that a mistake there does not waste a long run.
    fn find_new(&self, session: &Session, paths: &[PathBuf]) -> Result<Results> {
        let baselines = paths.iter().map(|path| Baseline::load(path)).collect::<Result<Vec<_>>>()?;
        let folder = session.start.ancestors().find(|path| path.is_dir()).unwrap_or(Path::new("."));
        let earlier = self.since.state(folder)?;

        let mut results = session.run()?;
        let mut newly_affected = BTreeSet::new();
        if let Some(earlier) = earlier {
            let name = earlier.name.clone();
            let hidden = earlier.baseline(&results, session).hide_known(&mut results);
            results
                .notes
                .insert(format!("left out {} that {name} has too", counted(hidden.count, "finding")));
            newly_affected = hidden.newly_affected;
        }
        for (baseline, path) in baselines.iter().zip(paths) {
            let (hidden, name) = (baseline.hide_known(&mut results), shown(path));
            results.notes.insert(format!("{name} hides {}", counted(hidden.count, "finding")));
            if baseline.is_version_1() {
                let advice =
                    "also hides a known finding where it breaks another file; --write-baseline renews it";
                results.notes.insert(format!("{name} is a baseline of version 1, which {advice}"));
            }
            newly_affected.extend(hidden.newly_affected);
        }
        if !newly_affected.is_empty() {
            let sources = sources_called(newly_affected.iter().map(String::as_str).collect(), session);
            let analyse =
                |job: &Job| session.cache.get_or_analyse(session.workspace, job, "check", analysis::check);
            take_trails(&mut results, check_files(sources, &session.project, &analyse));
        }
        Ok(results)
    }
}

/// The sources of some outcomes. Those that the session lacks were checked for the sake of a header.
fn sources_called(mut names: BTreeSet<&str>, session: &Session) -> Vec<Source> {
    let is_wanted = |source: &&Source| names.remove(shown(&source.path).as_str());
    let mut sources: Vec<_> = session.sources.files.iter().filter(is_wanted).cloned().collect();
    sources.extend(names.into_iter().map(|name| Source::new(name.into(), Provenance::Found)));
    sources
}

fn check_files(files: Vec<Source>, project: &Project, analyse: &Analyse) -> Results {
    let options = RunOptions { analyse, on_progress: &|| {} };
    project.run(&Sources { files, ..Sources::default() }, &options)
}

/// A finding's notes show the way to it from the first source that it affects, which a baseline may have excused.
fn take_trails(results: &mut Results, from: Results) {
    for (key, occurrences) in from.findings {
        for other in occurrences {
            let mut shown = results.findings.get_mut(&key).into_iter().flatten();
            if let Some(occurrence) = shown.find(|it| it.clang == other.clang) {
                occurrence.remarks = other.remarks;
            }
        }
    }
}

fn record(session: &Session, path: &Path) -> Result<Results> {
    let mut results = session.run()?;
    let note = if results.is_complete() {
        let hidden = Baseline::write(&results, path)?.hide_known(&mut results);
        format!("wrote {} to {}", counted(hidden.count, "finding"), shown(path))
    } else {
        format!("{} was not written, as the check is incomplete", shown(path))
    };
    results.notes.insert(note);
    Ok(results)
}
