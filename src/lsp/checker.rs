//! Checks one document at a time, on a thread of its own.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, thread};

use crossbeam_channel::{Receiver, Sender, unbounded};
use gen_lsp_types::Uri;
use rustc_hash::{FxHashMap, FxHashSet};

use super::diagnostics::{Problem, Problems};
use super::known::NewFindings;
use super::settings::{Buffer, Planned, Settings, source};
use super::text::Encoding;
use crate::analysis::{self, History, Job};
use crate::findings::{Code, Finding, Level, Report};
use crate::preprocess::{self, Input, Workspace, preprocess};
use crate::project::{Plan, contain_faults, identity, start_of_file};
use crate::source::{Origin, SourceFile};
use crate::target_set::TargetSet;

/// That of a main thread, on which the command line checks a single file.
const STACK_SIZE: usize = 8 << 20;
/// Each closed source that might include a header has to be preprocessed.
const MOST_INCLUDERS_TRIED: usize = 48;
/// For how many main files the last check is kept, at some megabytes each.
const MOST_HISTORIES: usize = 4;

pub struct Task {
    pub uri: Uri,
    pub file: Arc<SourceFile>,
    pub is_header: bool,
    /// Open sources that included it when they were last checked.
    pub includers: Vec<PathBuf>,
    /// Every open document.
    pub buffers: Vec<Buffer>,
    pub revision: u64,
    /// Set once there is a later revision, so that the check can end early.
    pub is_outdated: Arc<AtomicBool>,
    pub settings: Arc<Settings>,
    /// Whether files may have changed on disk since the last task.
    pub disk_changed: bool,
    pub encoding: Encoding,
}

impl Task {
    fn is_wanted(&self) -> bool {
        !self.is_outdated.load(Ordering::Relaxed)
    }

    pub fn buffer(&self, path: &Path) -> Option<&Buffer> {
        self.buffers.iter().find(|buffer| buffer.file.path == path)
    }
}

#[derive(Default)]
pub struct Outcome {
    pub problems: Vec<Problem>,
    /// The document itself, or the sources that it was checked through.
    pub main_files: Vec<PathBuf>,
    /// By identity.
    pub files_read: FxHashSet<Arc<Path>>,
    pub complaints: Vec<String>,
    /// Whether a header was not found, and so might appear anywhere.
    pub lacks_header: bool,
    /// What else it depends on: files of arguments, and header folders that do not exist yet.
    pub to_watch: Vec<PathBuf>,
}

/// The checks of one main file.
pub struct Run {
    pub path: PathBuf,
    pub plan: Plan,
    /// For each job, before levels and suppressions apply.
    pub findings: Vec<Vec<Finding>>,
    /// `None` without a baseline.
    pub new_findings: Option<NewFindings>,
    files_read: FxHashSet<Arc<Path>>,
    complaint: Option<String>,
}

pub type Outcomes = Receiver<(Task, Outcome)>;

pub fn spawn(workspace: Arc<Workspace>) -> io::Result<(Sender<Task>, Outcomes)> {
    let ((task_sender, tasks), (outcomes, outcome_receiver)) = (unbounded::<Task>(), unbounded());
    thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let mut checker = Checker { workspace, ..Checker::default() };
        tasks.into_iter().try_for_each(|task| {
            let outcome = contain_faults(|| Ok(checker.check(&task))).unwrap_or_else(|fault| {
                let complaint = format!("gfxlint cannot check {}: {fault}", task.file.path.display());
                Outcome { complaints: vec![complaint], ..Outcome::default() }
            });
            outcomes.send((task, outcome)).ok()
        })
    })?;
    Ok((task_sender, outcome_receiver))
}

#[derive(Default)]
struct Checker {
    workspace: Arc<Workspace>,
    buffers: Vec<Buffer>,
    revision: u64,
    /// Those of this revision, which a source and its open headers share.
    runs: FxHashMap<PathBuf, Rc<Run>>,
    /// By main file, one for each job; the latest first.
    histories: VecDeque<(PathBuf, Vec<History>)>,
    identities: Identities,
    /// For each header, the closed source that was found to include it.
    closed_includers: FxHashMap<Arc<Path>, Option<PathBuf>>,
}

/// Resolving the links of several hundred headers anew would be felt on each keystroke.
#[derive(Default)]
pub struct Identities(FxHashMap<PathBuf, Arc<Path>>);

impl Identities {
    pub fn of(&mut self, path: &Path) -> Arc<Path> {
        match self.0.get(path) {
            Some(known) => known.clone(),
            None => self.0.entry(path.into()).or_insert(identity(path).into()).clone(),
        }
    }
}

impl Checker {
    fn check(&mut self, task: &Task) -> Outcome {
        self.catch_up(task);
        let mut runs = if task.is_header { self.runs_that_include(task) } else { Vec::new() };
        if runs.is_empty() {
            runs.push(self.run(&task.file.path, task));
        }
        let mut problems = Problems::new(task, &mut self.identities);
        runs.iter().for_each(|run| problems.add(run));
        let mut findings = runs.iter().flat_map(|run| run.findings.iter().flatten());
        let options = runs.iter().flat_map(|run| &run.plan.jobs).map(|job| &job.options);
        let header_folders = options.flat_map(|it| [&it.quote_dirs, &it.include_dirs, &it.system_dirs]);
        let mut to_watch: Vec<_> = header_folders.flatten().filter(|it| !it.exists()).cloned().collect();
        to_watch.extend(runs.iter().flat_map(|run| task.settings.argument_files(&run.path)));
        Outcome {
            problems: problems.finish(),
            lacks_header: findings.any(|finding| finding.code == Code::MissingInclude),
            to_watch,
            main_files: runs.iter().map(|run| run.path.clone()).collect(),
            files_read: runs.iter().flat_map(|run| run.files_read.iter().cloned()).collect(),
            complaints: runs.iter().filter_map(|run| run.complaint.clone()).collect(),
        }
    }

    /// Brings the workspace to the buffers of `task`.
    fn catch_up(&mut self, task: &Task) {
        if task.disk_changed {
            self.identities = Identities::default();
            self.closed_includers.clear();
        }
        if std::mem::replace(&mut self.revision, task.revision) == task.revision {
            return;
        }
        self.runs.clear();
        let old = std::mem::replace(&mut self.buffers, task.buffers.clone());
        for closed in old.iter().filter(|old| task.buffers.iter().all(|open| open.file.path != old.file.path))
        {
            self.workspace.clear_buffer(&closed.file.path);
        }
        for changed in
            task.buffers.iter().filter(|new| !old.iter().any(|old| Arc::ptr_eq(&old.file, &new.file)))
        {
            self.workspace.set_buffer(&changed.file.path, changed.file.text.clone());
        }
    }

    fn run(&mut self, path: &Path, task: &Task) -> Rc<Run> {
        if let Some(known) = self.runs.get(path) {
            return known.clone();
        }
        let buffer = task.buffer(path);
        let Planned { plan, mut complaint } = task.settings.plan(path, buffer);
        let (mut reports, mut files_read) = (Vec::new(), FxHashSet::from_iter([self.identities.of(path)]));
        let mut histories = self.take_histories(path);
        histories.resize_with(plan.jobs.len(), History::default);
        for (job, history) in plan.jobs.iter().zip(&mut histories).take_while(|_| task.is_wanted()) {
            let control = analysis::Control { is_wanted: &|| task.is_wanted(), ..Default::default() };
            let report = analysis::recheck(&self.workspace, job, control, history)
                .unwrap_or_else(|error| failure_report(&error, job));
            files_read.extend(report.files.iter().map(|file| self.identities.of(&file.path)));
            reports.push((job, report));
        }
        self.histories.push_front((path.into(), histories));
        self.histories.truncate(MOST_HISTORIES);
        let mut new_findings = None;
        if task.is_wanted() && complaint.is_none() && !(plan.jobs.is_empty() && plan.rejections.is_empty()) {
            match task.settings.baseline(path) {
                Ok(None) => {}
                Ok(Some(baseline)) => {
                    let project = task.settings.project(buffer.and_then(|buffer| buffer.language));
                    let source = source(path, buffer);
                    new_findings =
                        Some(NewFindings::of(source, &project, &baseline, &reports, &self.workspace));
                }
                Err(error) => {
                    complaint = Some(format!("gfxlint shows every finding until this is fixed: {error:#}"))
                }
            }
        }
        let findings = reports.into_iter().map(|(_, report)| report.findings).collect();
        let run = Rc::new(Run { path: path.into(), plan, findings, new_findings, files_read, complaint });
        self.runs.insert(path.into(), run.clone());
        run
    }

    fn take_histories(&mut self, path: &Path) -> Vec<History> {
        let index = self.histories.iter().position(|(known, _)| known == path);
        index
            .and_then(|index| self.histories.remove(index))
            .map(|(_, histories)| histories)
            .unwrap_or_default()
    }

    /// Those of the open sources that include the header, or else of one closed source.
    fn runs_that_include(&mut self, task: &Task) -> Vec<Rc<Run>> {
        let header = self.identities.of(&task.file.path);
        let mut runs: Vec<_> = task.includers.iter().map(|path| self.run(path, task)).collect();
        runs.retain(|run| run.files_read.contains(&header));
        if runs.is_empty() && task.is_wanted() {
            if !self.closed_includers.contains_key(&header) {
                let candidates = task.settings.project(None).includers(&task.file.path);
                let found = candidates
                    .into_iter()
                    .take(MOST_INCLUDERS_TRIED)
                    .find(|source| self.includes(source, &header, task));
                self.closed_includers.insert(header.clone(), found);
            }
            let run = self.closed_includers[&header].clone().map(|path| self.run(&path, task));
            runs.extend(run.filter(|run| run.files_read.contains(&header)));
        }
        runs
    }

    fn includes(&mut self, source: &Path, header: &Path, task: &Task) -> bool {
        task.settings.plan(source, task.buffer(source)).plan.jobs.iter().any(
            |Job { path, options, toolchain, targets }| {
                let unit = preprocess(&self.workspace, &Input { path, options, toolchain, targets });
                unit.is_ok_and(|unit| {
                    unit.files.iter().any(|file| *self.identities.of(&file.path) == *header)
                })
            },
        )
    }
}

/// A file that cannot be checked must not look clean, so the reason becomes its finding.
fn failure_report(error: &preprocess::Error, job: &Job) -> Report {
    let place = error.place().cloned().unwrap_or_else(|| start_of_file(&job.path));
    let files = vec![place.file.clone()];
    let origin = Origin::at(place);
    let code = if error.is_limit() { Code::Limit } else { Code::CompileError };
    let finding =
        Finding::new(code, Level::Error, error.to_string(), origin, TargetSet::all(job.targets.len()));
    Report { findings: vec![finding], files, ..Report::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outdated_check_does_no_analysis() {
        let problems = |is_outdated| {
            let text = "int dot(int a) { return __builtin_amdgcn_sdot4(a, a, 0, 0); }";
            let file = Arc::new(SourceFile::new(identity(Path::new("unsaved.cl")), text.into()));
            let task = Task {
                uri: "untitled:unsaved.cl".into(),
                is_header: false,
                includers: Vec::new(),
                buffers: vec![Buffer { file: file.clone(), language: None }],
                file,
                revision: 1,
                is_outdated: Arc::new(AtomicBool::new(is_outdated)),
                settings: Arc::default(),
                disk_changed: false,
                encoding: Encoding::default(),
            };
            Checker::default().check(&task).problems.len()
        };
        assert_eq!([false, true].map(problems), [1, 0]);
    }
}
