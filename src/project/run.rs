//! Checks many sources in parallel over one workspace.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Project;
use super::assumptions::PassedOver;
use super::discovery::{Provenance, Source, Sources};
use super::file_check::FileCheck;
use super::file_kind::FileKind;
use super::includers::next_batch;
use super::paths::{absolute, identity, read_source, shown};
use super::plan::Plan;
use super::results::Results;
use super::signs::Signs;
use crate::analysis::Job;
use crate::findings::Report;
use crate::preprocess;

/// Does one job.
pub type Analyse<'a> = dyn Fn(&Job) -> Result<Report, preprocess::Error> + Sync + 'a;

pub struct RunOptions<'a> {
    pub analyse: &'a Analyse<'a>,
    /// Called as each source is finished.
    pub on_progress: &'a (dyn Fn() + Sync),
}

/// Turns a panic into an error, so that one input cannot take the others with it.
pub fn contain_faults<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(anyhow!("internal fault, which is a bug in gfxlint: {}", message.unwrap_or("no message")))
    })
}

/// A source, with its position among those of the run.
type Numbered<'a> = (usize, &'a Source);

struct Run<'a> {
    project: &'a Project,
    options: &'a RunOptions<'a>,
    results: Results,
    /// The headers that were read, as they were spelled.
    files_read: FxHashSet<PathBuf>,
}

impl Project {
    /// A header is checked through the sources that include it, and alone only if none does.
    pub fn run(&self, sources: &Sources, options: &RunOptions) -> Results {
        let mut run =
            Run { project: self, options, results: Results::default(), files_read: FxHashSet::default() };
        let is_header = |(_, source): &Numbered| FileKind::of(&source.path).is_some_and(FileKind::is_header);
        let (headers, others): (Vec<_>, Vec<_>) = sources.files.iter().enumerate().partition(is_header);
        let turns: FxHashMap<_, _> = sources.includers.iter().zip(0..).collect();
        let (mut includers, others): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|(_, source)| turns.contains_key(&source.path));
        includers.sort_by_key(|(_, source)| turns[&source.path]);
        let left_out = run.check_includers(&includers);
        run.check_all(&others, Project::plan);
        if !headers.is_empty() {
            let headers = run.keep_judged(headers, left_out);
            run.check_headers(headers, sources);
        }
        run.results.failures.extend(sources.failures.iter().cloned());
        run.results.outcomes.sort_by(|a, b| a.file.cmp(&b.file));
        run.results
    }
}

impl Run<'_> {
    /// Goes first, so that the run's work is all theirs. Returns those that it leaves out.
    fn check_includers<'i, 's>(&mut self, includers: &'i [Numbered<'s>]) -> &'i [Numbered<'s>] {
        let mut done = 0;
        while let count @ 1.. = next_batch(self.results.work, done, includers.len()) {
            self.check_all(&includers[done..done + count], Project::plan);
            done += count;
        }
        &includers[done..]
    }

    /// The others are undecided, as some of their includers were left out.
    fn keep_judged<'s>(&mut self, headers: Vec<Numbered<'s>>, left_out: &[Numbered]) -> Vec<Numbered<'s>> {
        let project = self.project;
        let paths = left_out.iter().map(|(_, source)| &source.path);
        let left_out: FxHashSet<_> = paths.filter(|path| project.may_be_for_gpus(path)).collect();
        if left_out.is_empty() {
            return headers;
        }
        let count = |header: &Source| {
            project.includers(&header.path).iter().filter(|it| left_out.contains(it)).count()
        };
        let (judged, sampled): (Vec<_>, Vec<_>) =
            headers.into_iter().partition(|(_, header)| count(header) == 0);
        self.check_all(&sampled, |project, header| project.plan_sampled(header, count(header)));
        judged
    }

    fn check_headers(&mut self, headers: Vec<Numbered>, sources: &Sources) {
        let unread = self.keep_unread(headers);
        let outside = self.project.outside_includers(unread.iter().map(|&(_, header)| header), sources);
        self.check_all(&Vec::from_iter((sources.files.len()..).zip(&outside)), Project::plan);

        // A header that another lone header includes may rely on that one.
        let mut unread = self.keep_unread(unread);
        unread.retain(|(_, header)| !self.passes_over_with_includers(header));
        let paths: FxHashSet<_> = unread.iter().map(|(_, header)| absolute(&header.path)).collect();
        let (inner, outermost): (Vec<_>, Vec<_>) = unread.into_iter().partition(|(_, header)| {
            let checkout = self.project.checkout_for(&header.path);
            paths.len() > 1
                && checkout.direct_includers(&absolute(&header.path)).iter().any(|it| paths.contains(it))
        });
        self.check_all(&outermost, Project::plan);
        let inner = self.keep_unread(inner);
        self.check_all(&inner, Project::plan);
    }

    /// All that is left to check in the others is the kernels in their strings.
    fn keep_unread<'s>(&mut self, headers: Vec<Numbered<'s>>) -> Vec<Numbered<'s>> {
        if headers.is_empty() {
            return headers;
        }
        let identities: FxHashSet<_> = self.files_read.iter().map(|path| identity(path)).collect();
        let is_read = |(_, header): &Numbered| identities.contains(&identity(&header.path));
        let (read, unread): (Vec<_>, Vec<_>) = headers.into_iter().partition(is_read);
        self.check_all(&read, Project::plan_strings);
        unread
    }

    /// Passes over a header that only sources for NVIDIA's GPUs include.
    fn passes_over_with_includers(&mut self, header: &Source) -> bool {
        let passed_over = &mut self.results.assumptions.passed_over;
        if header.provenance == Provenance::Named || passed_over.is_empty() {
            return false;
        }
        let includers = self.project.includers(&header.path);
        let is_for_nvidia = |path: &PathBuf| passed_over.get(&shown(path)) == Some(&PassedOver::NvidiaOnly);
        let has_amd_code =
            || read_source(&header.path).is_ok_and(|text| Signs::of(&text.into()).has_amd_code());
        let is_passed_over = !includers.is_empty() && includers.iter().all(is_for_nvidia) && !has_amd_code();
        if is_passed_over {
            passed_over.insert(shown(&header.path), PassedOver::NvidiaOnly);
        }
        is_passed_over
    }

    fn check_all(&mut self, sources: &[Numbered], plan: impl Fn(&Project, &Source) -> Result<Plan> + Sync) {
        let (project, options) = (self.project, self.options);
        let run = Mutex::new(self);
        let check = |&(index, source): &Numbered| {
            let (results, files) = FileCheck::new(source, index, options).run(|source| plan(project, source));
            let mut run = run.lock().unwrap_or_else(PoisonError::into_inner);
            run.results.merge(results);
            for file in files {
                if !run.files_read.contains(&file.path) {
                    run.files_read.insert(file.path.clone());
                }
            }
            (options.on_progress)();
        };
        if sources.len() > 1 {
            // Handed out one by one, since a few files can outweigh all the rest.
            sources.iter().par_bridge().for_each(check);
        } else {
            // Starting the threads would take a good part of a small file's time.
            sources.iter().for_each(check);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::findings::Work;
    use crate::project::Request;

    #[test]
    fn a_header_with_too_many_includers_is_checked_through_a_sample_and_never_passes() {
        let root = tempfile::tempdir().unwrap();
        let sources = (0..30).map(|index| format!("many/k{index}.hip")).chain(["other/k.hip".into()]);
        for (name, text) in sources
            .map(|it| (it, "#include \"../tile.cuh\""))
            .chain([("tile.cuh".into(), ""), (".git/HEAD".into(), "")])
        {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let run = |names: &[&str], steps| {
            let project = Project::new(Request { isolated: true, ..Request::default() });
            let given = names.iter().map(|name| Source::new(root.path().join(name), Provenance::Named));
            let analyse =
                |_: &Job| Ok(Report { work: Work { steps, ..Work::default() }, ..Report::default() });
            let sources = project.sources_at(given.collect()).unwrap();
            project.run(&sources, &RunOptions { analyse: &analyse, on_progress: &|| {} })
        };
        let sampled = run(&["tile.cuh"], 10_000_000);
        let messages = Vec::from_iter(sampled.findings.keys().map(|key| &key.message));
        assert!(matches!(messages[..], [message] if message.contains("23 were left out")), "{messages:?}");
        assert!(sampled.has_doubts() && sampled.outcomes.iter().any(|it| it.file.contains("other")));
        for whole in [run(&["tile.cuh"], 10_000), run(&["tile.cuh", "many"], 10_000_000)] {
            assert_eq!((whole.files, whole.has_doubts()), (32, false));
        }
    }

    #[test]
    fn a_fault_in_one_file_loses_no_other() {
        let files = ["a.cl", "b.cl", "c.cl"].map(|name| Source::new(name.into(), Provenance::Named)).into();
        let sources = Sources { files, ..Sources::default() };
        let analyse =
            |job: &Job| if job.path.ends_with("b.cl") { panic!("oops") } else { Ok(Report::default()) };
        let options = RunOptions { analyse: &analyse, on_progress: &|| {} };
        let results = Project::new(Request { isolated: true, ..Request::default() }).run(&sources, &options);
        assert_eq!(results.files, 2);
        assert!(!results.is_complete());
        assert_eq!(
            Vec::from_iter(results.failures),
            ["cannot check 'b.cl': internal fault, which is a bug in gfxlint: oops"]
        );
    }
}
