//! Checks one source under all its jobs, and turns the reports into results.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::discovery::Source;
use super::gpus::Gpu;
use super::location::{Location, Locator, start_of_file};
use super::paths::shown;
use super::plan::Plan;
use super::results::{FileOutcome, KernelMark, Key, Obstacle, Occurrence, Remark, Results, add_coverage};
use super::review::Reviewer;
use super::run::{RunOptions, contain_faults};
use super::targets::Rejection;
use super::trail::trail;
use crate::analysis::Job;
use crate::explain::Advisor;
use crate::findings::{Code, Effect, Finding, Kernels, Level, Report};
use crate::preprocess;
use crate::source::{Origin, SourceFile};
use crate::target_set::TargetSet;

const STAND_INS_NOTE: &str = "built-in declarations stood in for HIP or C++ headers that were not found; \
                              --rocm-path names the real ones";

pub struct FileCheck<'a> {
    source: &'a Source,
    /// Its position among the sources of the run.
    index: usize,
    options: &'a RunOptions<'a>,
    results: Results,
    outcome: FileOutcome,
    headers: Vec<Arc<SourceFile>>,
    locator: Locator,
}

impl<'a> FileCheck<'a> {
    pub fn new(source: &'a Source, index: usize, options: &'a RunOptions) -> Self {
        Self {
            source,
            index,
            options,
            results: Results::default(),
            outcome: FileOutcome { file: shown(&source.path), ..FileOutcome::default() },
            headers: Vec::new(),
            locator: Locator::default(),
        }
    }

    /// Returns the results and the headers that were read.
    pub fn run(mut self, plan: impl FnOnce(&Source) -> Result<Plan>) -> (Results, Vec<Arc<SourceFile>>) {
        self.outcome.failure = self.check(plan).err().map(|error| format!("{error:#}"));
        self.results.failures.extend(self.outcome.failure.clone());
        self.results.checked = self.outcome.checked.clone();
        let is_checked = self.outcome.failure.is_none() && !self.outcome.checked.is_empty();
        self.results.files = is_checked.into();
        if is_checked || self.outcome.failure.is_some() {
            self.results.outcomes.push(self.outcome);
        }
        (self.results, self.headers)
    }

    fn check(&mut self, plan: impl FnOnce(&Source) -> Result<Plan>) -> Result<()> {
        let heading = format!("cannot check '{}'", self.outcome.file);
        // A flaw in the settings goes without the heading, so that it is told once for all files.
        let plan = contain_faults(|| Ok(plan(self.source))).with_context(|| heading.clone())??;
        contain_faults(|| self.follow(&plan)).context(heading)
    }

    fn follow(&mut self, plan: &Plan) -> Result<()> {
        self.results.notes.extend(plan.notes.iter().cloned());
        self.add_assumptions(plan);
        plan.rejections.iter().for_each(|rejection| self.add_rejection(rejection));
        // Coverage comes first, so that a failure leaves the file in doubt on all its GPUs.
        let reviewers: Vec<_> = plan.jobs.iter().map(|job| plan.reviewer(job)).collect();
        for reviewer in &reviewers {
            add_coverage(&mut self.outcome.checked, reviewer.clang(), reviewer.gpus.iter().cloned());
        }
        for (job, reviewer) in plan.jobs.iter().zip(reviewers) {
            let report = match &plan.doubt {
                Some(doubt) if job.options.inferred.literal.is_none() => undecided(job, doubt),
                _ => self.analyse(job)?,
            };
            self.add_report(report, job, reviewer);
        }
        Ok(())
    }

    fn add_assumptions(&mut self, plan: &Plan) {
        let (assumptions, file) = (&mut self.results.assumptions, &self.outcome.file);
        if let Some(why) = plan.passed_over.filter(|_| plan.jobs.is_empty()) {
            assumptions.passed_over.insert(file.clone(), why);
        }
        assumptions.hipified_files = plan.jobs.iter().any(|job| job.options.hipify).into();
        for flag in &plan.inferred_flags {
            assumptions.flags.insert(flag.clone(), [file.clone()].into());
        }
    }

    fn analyse(&self, job: &Job) -> Result<Report> {
        (self.options.analyse)(job).map_err(|error| match error {
            // The heading names the file.
            preprocess::Error::Read { cause, included_at: None, .. } => anyhow!(cause),
            other => anyhow!(other),
        })
    }

    fn add_report(&mut self, report: Report, job: &Job, mut reviewer: Reviewer) {
        let mut advisor = Advisor::new(job);
        for finding in report.findings {
            if let Some(finding) = reviewer.review(finding) {
                let help = advisor.way_out(&finding).help.clone();
                self.add_finding(finding, help, &reviewer);
            }
        }
        for place in &report.unchecked_calls {
            let Location { file, line, column, .. } = self.locator.locate(place);
            self.results.unchecked_calls.insert((file, line, column));
        }
        self.results.notes.extend(report.used_stand_ins.then(|| STAND_INS_NOTE.into()));
        self.results.assumptions.add_inferences(report.inferences);
        for (kernel, mark, targets) in report.marks {
            self.outcome.marks.push(KernelMark {
                kernel,
                clang: reviewer.clang(),
                gpus: reviewer.gpus_in(targets),
                mark,
            });
        }
        self.results.work += report.work;
        self.outcome.kernels.extend(report.kernels);
        self.headers.extend(report.files.into_iter().skip(1));
    }

    /// Clang gives these no place, so they stand at the start of the file.
    fn add_rejection(&mut self, &Rejection { clang, ref gpu, ref message }: &Rejection) {
        let location = Locator::default().locate(&start_of_file(&self.source.path));
        let key = Key::new(&location, Level::Error, Code::CompileError, message.clone());
        let gpus = BTreeSet::from([gpu.clone()]);
        add_coverage(&mut self.outcome.checked, clang, gpus.clone());
        self.add_obstacle(&key, Effect::Fails, clang, gpus.clone(), Vec::new());
        self.results.add(
            key,
            Occurrence {
                clang,
                location,
                gpus,
                remarks: Vec::new(),
                help: Vec::new(),
                fix: Vec::new(),
                source_index: self.index,
            },
        );
    }

    fn add_finding(&mut self, finding: Finding, help: Vec<String>, reviewer: &Reviewer) {
        let (clang, effect) = (reviewer.clang(), finding.effect);
        let remarks = trail(&finding).map(|step| Remark {
            kind: step.kind,
            message: step.message,
            location: step.place.map(|place| self.locator.locate(place)),
        });
        let occurrence = Occurrence {
            clang,
            remarks: remarks.collect(),
            location: self.locator.locate(&finding.origin.place),
            gpus: reviewer.gpus_in(finding.targets),
            help,
            fix: finding.fix.clone(),
            source_index: self.index,
        };
        let key = Key::new(&occurrence.location, finding.level, finding.code, finding.message);
        let mut without_kernel = finding.targets;
        for Kernels { names, targets } in finding.kernels {
            without_kernel = without_kernel - targets;
            self.add_obstacle(&key, effect, clang, reviewer.gpus_in(targets & finding.targets), names);
        }
        self.add_obstacle(&key, effect, clang, reviewer.gpus_in(without_kernel), Vec::new());
        self.results.add(key, occurrence);
    }

    fn add_obstacle(
        &mut self,
        key: &Key,
        effect: Effect,
        clang: u8,
        gpus: BTreeSet<Gpu>,
        kernels: Vec<&'static str>,
    ) {
        if effect != Effect::Harmless && !gpus.is_empty() {
            let proven = effect == Effect::Fails;
            self.outcome.obstacles.push(Obstacle { key: key.clone(), proven, clang, gpus, kernels });
        }
    }
}

fn undecided(job: &Job, doubt: &str) -> Report {
    let (origin, targets) = (Origin::at(start_of_file(&job.path)), TargetSet::all(job.targets.len()));
    let finding = Finding::new(Code::Undecided, Level::Warning, doubt.into(), origin, targets);
    Report { findings: vec![finding], ..Report::default() }
}
