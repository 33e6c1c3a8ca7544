//! One run of `check`, `matrix` or `port`: finding its files, and checking them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, bail};
use clap::ArgMatches;

use super::inputs::Inputs;
use super::terminal::{Progress, STDIN_NAME, Terminal, read_stdin};
use super::{Status, workspace_until_exit};
use crate::analysis::{self, Control, Job};
use crate::findings::{Level, Report, Work};
use crate::preprocess::{self, Workspace};
use crate::project::cache::DiskCache;
use crate::project::{Analyse, Project, Provenance, Results, RunOptions, Source, Sources};

/// How many of the reasons are given when there is nothing to check.
const REASONS_SHOWN: usize = 3;

pub struct Session<'a> {
    inputs: &'a Inputs,
    pub project: Project,
    pub workspace: &'static Workspace,
    /// The first path that the user gave, else the working directory.
    pub start: PathBuf,
    pub sources: Sources,
    pub cache: DiskCache,
}

impl<'a> Session<'a> {
    pub fn new(inputs: &'a Inputs, matches: &ArgMatches) -> Result<Self> {
        let project = Project::new(inputs.request(matches)?);
        let workspace = workspace_until_exit();
        let given = given_sources(inputs, workspace)?;
        let start = given.first().map_or(Path::new("."), |source| &source.path).to_owned();
        let sources =
            if given.is_empty() { project.default_sources()? } else { project.sources_at(given)? };
        let count = sources.files.len();
        if count == 1 {
            workspace.expect_one_file();
        }
        if let Some(jobs) = inputs.jobs {
            rayon::ThreadPoolBuilder::new().num_threads(jobs.get().min(count.max(1))).build_global()?;
        }
        Ok(Self { inputs, project, workspace, start, sources, cache: DiskCache::of_user() })
    }

    /// The baselines that the configurations name, each once, beginning with that of the run's starting place.
    pub fn configured_baselines(&self) -> Result<Vec<PathBuf>> {
        let mut baselines = Vec::from_iter(self.project.config_for(&self.start)?.baseline.clone());
        // Checking its files will report a configuration that is broken.
        let configs =
            self.sources.files.iter().filter_map(|source| self.project.config_for(&source.path).ok());
        for config in configs {
            baselines.extend(config.baseline.clone().filter(|path| !baselines.contains(path)));
        }
        Ok(baselines)
    }

    pub fn run(&self) -> Result<Results> {
        let work = Mutex::new(Work::default());
        let kind = if self.inputs.unfiltered { "unfiltered" } else { "check" };
        let results = self.run_cached(kind, |workspace, job| {
            let control = Control { filters: !self.inputs.unfiltered, ..Control::default() };
            let report = analysis::check_with(workspace, job, control)?;
            *work.lock().unwrap_or_else(PoisonError::into_inner) += report.work;
            Ok(report)
        });
        if self.inputs.work {
            let Work { tokens, passes, vertices, steps } =
                work.into_inner().unwrap_or_else(PoisonError::into_inner);
            eprintln!("work: {tokens} tokens, {passes} passes, {vertices} vertices, {steps} steps");
        }
        results
    }

    /// `analyse` does each job that the disk cache has no report of this `kind` for.
    pub fn run_cached(
        &self,
        kind: &str,
        analyse: impl Fn(&Workspace, &Job) -> Result<Report, preprocess::Error> + Sync,
    ) -> Result<Results> {
        self.run_with(&|job| self.cache.get_or_analyse(self.workspace, job, kind, &analyse))
    }

    /// `analyse` does one job.
    pub fn run_with(&self, analyse: &Analyse) -> Result<Results> {
        let progress = Progress::new(self.sources.files.len());
        let options = RunOptions { analyse, on_progress: &|| progress.advance() };
        let mut results = self.project.run(&self.sources, &options);
        results.notes.extend(results.assumptions.notes(self.inputs.verbose));
        if results.files == 0 && results.failures.is_empty() && !self.inputs.force_exclude {
            bail!(
                "found no file to check{}; folders are searched for GPU code that is not ignored or excluded, \
                 so name a file, or try -x hip if C++ files are HIP",
                reasons(&results)
            );
        }
        results.is_verbose = self.inputs.verbose;
        Ok(results)
    }
}

/// Prints why any files could not be checked, and gives the exit status.
pub fn conclude(results: &Results, terminal: &Terminal) -> Status {
    results.failures.iter().for_each(|failure| terminal.error(failure));
    if !results.is_complete() {
        Status::NotDone
    } else if results.count(Level::Error) > 0 {
        Status::ErrorsFound
    } else if results.has_doubts() {
        Status::Undecided
    } else {
        Status::Clean
    }
}

/// The files and folders on the command line, and standard input.
fn given_sources(inputs: &Inputs, workspace: &Workspace) -> Result<Vec<Source>> {
    let provenance = if inputs.force_exclude { Provenance::Found } else { Provenance::Named };
    let (dashes, paths): (Vec<_>, Vec<_>) =
        inputs.source_paths()?.into_iter().partition(|path| path == Path::new("-"));
    let mut sources: Vec<_> = paths.into_iter().map(|path| Source::new(path, provenance)).collect();
    if !dashes.is_empty() || inputs.stdin_filename.is_some() {
        let path = inputs.stdin_filename.clone().unwrap_or(STDIN_NAME.into());
        let file = read_stdin(path.clone())?;
        workspace.set_buffer(&path, file.text.clone());
        sources.insert(0, Source { path, provenance, text: Some(Arc::new(file)) });
    }
    Ok(sources)
}

/// A database from another machine has a note for every one of its files.
fn reasons(results: &Results) -> String {
    let mut reasons: String =
        results.notes.iter().take(REASONS_SHOWN).map(|note| format!(" ({note})")).collect();
    if results.notes.len() > REASONS_SHOWN {
        reasons += &format!(" (and {} more)", results.notes.len() - REASONS_SHOWN);
    }
    reasons
}
