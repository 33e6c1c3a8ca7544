//! Runs every stage on one file.
//!
//! The file is preprocessed and skimmed once for all targets. It is then analysed as one target
//! sees it, which settles every target that would have read the same tokens, until none is left.
//! Later passes reuse the answers of earlier ones.

mod as_clang;
mod edit;
mod finding;
mod for_user;
mod pass;
mod recheck;
mod rounds;
#[cfg(test)]
mod tests;
mod written;

use std::path::PathBuf;
use std::sync::Arc;

use self::pass::{Pass, Presenter};
pub use self::recheck::History;
use self::recheck::Recheck;
use crate::findings::{Code, Finding, Level, Report, Work};
use crate::options::{CompileOptions, Language};
use crate::preprocess::{self, Input, Unit, Workspace};
use crate::rules::check::File;
use crate::rules::problem::Problem;
use crate::rules::{RULES, warning_flags};
use crate::sema::Program;
use crate::source::{Origin, Place};
use crate::syntax::ast::{Pos, Span, Specifiers};
use crate::syntax::{self, Outline, SkimError, Stream};
use crate::target_set::TargetSet;
use crate::toolchain::{Target, Toolchain};

/// How many builtins are followed at once. Each batch frees its memory before the next one starts.
const BATCH: usize = 100_000;

/// One file under one set of options and one Clang version.
#[derive(Clone, Debug)]
pub struct Job {
    pub path: PathBuf,
    pub options: CompileOptions,
    pub toolchain: Arc<Toolchain>,
    /// At most `TargetSet::CAPACITY`; a finding's targets index them.
    pub targets: Vec<Target>,
}

impl Job {
    pub fn input(&self) -> Input<'_> {
        Input { path: &self.path, options: &self.options, toolchain: &self.toolchain, targets: &self.targets }
    }
}

/// How far Clang is asked to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Preprocess,
    SyntaxOnly,
    EmitCode,
}

/// What Clang would print, and the comments that `-verify` would read.
#[derive(Debug)]
pub struct Compilation {
    pub findings: Vec<Finding>,
    pub comments: Vec<Place>,
}

/// What the analysis of a preprocessed file found.
struct Outcome<E> {
    told: Vec<E>,
    unchecked: Vec<Pos>,
    outline: Option<Outline>,
    work: Work,
}

/// How a check is run, which changes none of its findings.
#[derive(Clone, Copy)]
pub struct Control<'c> {
    /// Without the filter all code is looked into. That is far slower, and only there to test the filter.
    pub filters: bool,
    /// Asked before each group of like targets. Once it says no, the check ends as at a limit.
    pub is_wanted: &'c dyn Fn() -> bool,
    /// Once instances take more bytes than this, the file's parts are walked a share at a time.
    pub memory_budget: usize,
}

impl Default for Control<'_> {
    fn default() -> Self {
        Self { filters: true, is_wanted: &|| true, memory_budget: 400 << 20 }
    }
}

/// Reports every failing call.
pub fn check(workspace: &Workspace, job: &Job) -> Result<Report, preprocess::Error> {
    check_with(workspace, job, Control::default())
}

pub fn check_with(
    workspace: &Workspace,
    job: &Job,
    control: Control<'_>,
) -> Result<Report, preprocess::Error> {
    check_after(None, workspace, job, control)
}

/// The same findings, sooner where the job's `history` shows that an edit left much as it was. The report's counts
/// are only of what was walked.
pub fn recheck(
    workspace: &Workspace,
    job: &Job,
    control: Control<'_>,
    history: &mut History,
) -> Result<Report, preprocess::Error> {
    check_after(Some(history), workspace, job, control)
}

fn check_after(
    history: Option<&mut History>,
    workspace: &Workspace,
    job: &Job,
    control: Control<'_>,
) -> Result<Report, preprocess::Error> {
    let mut unit = preprocess::preprocess(workspace, &job.input())?;
    let (mut recheck, mut skimmed) = (history.map(|history| Recheck::new(history, job, &unit)), None);
    let mut report = Report { findings: std::mem::take(&mut unit.findings), ..Report::default() };
    report
        .findings
        .extend(warning_flags::of_preprocessor(&unit, &job.options).filter(|it| it.level == Level::Error));
    match job.options.dialect.language {
        _ if let Some(model) = job.options.unread_model => report.findings = vec![unread(&unit, job, model)],
        language @ (Language::Assembly | Language::AssemblyWithPreprocessor) => {
            if language == Language::Assembly {
                report.findings.clear();
            }
            for check in RULES.iter().filter_map(|rule| rule.assembly_check) {
                report.findings.extend(check(workspace, &job.input(), &mut unit)?);
            }
        }
        _ => {
            let Outcome { mut told, mut unchecked, outline, work } =
                analyse(&unit, job, control, recheck.as_mut(), for_user::present);
            report.marks = for_user::take_marks(&mut told, &unit);
            report.findings.extend(for_user::merged(told, &unit));
            report.work = work;
            unchecked.sort_unstable();
            unchecked.dedup();
            unchecked.retain(|&at| !unit.in_system_header(at));
            report.unchecked_calls = unchecked.into_iter().map(|at| unit.token_place(at)).collect();
            report.kernels = outline.as_ref().map(|outline| kernel_names(outline, &unit)).unwrap_or_default();
            skimmed = outline;
        }
    }
    unit.doubt_guesses(&mut report.findings, &job.options);
    if let (Some(recheck), Some(outline)) = (recheck, skimmed) {
        recheck.finish(&mut unit, outline);
    }
    Ok(Report {
        files: unit.files,
        inferences: unit.inferences,
        used_stand_ins: unit.used_stand_ins,
        ..report
    })
}

/// Copies Clang's phases, its stop after the first error and its repeats, for a job with one target.
pub fn as_clang(workspace: &Workspace, job: &Job, action: Action) -> Result<Compilation, preprocess::Error> {
    let unit = preprocess::preprocess(workspace, &job.input())?;
    let mut findings = unit.findings.clone();
    findings.extend(warning_flags::of_preprocessor(&unit, &job.options));
    findings.retain(|finding| finding.code != Code::StaleGuard);
    if action != Action::Preprocess {
        let Outcome { told, outline, .. } = analyse(&unit, job, Control::default(), None, as_clang::present);
        let has_failed = findings.iter().any(|it| it.level == Level::Error);
        let emits_code = action == Action::EmitCode && !has_failed;
        let printed = as_clang::printed(told, outline.as_ref(), job.toolchain.version, emits_code);
        findings.extend(printed.into_iter().map(|event| finding::into_finding(event.problem, &unit)));
    }
    Ok(Compilation { findings, comments: unit.comments().into_iter().map(|(place, _)| place).collect() })
}

/// The doubt about a file for an offloading model such as SYCL.
fn unread(unit: &Unit, job: &Job, model: &str) -> Finding {
    let message = format!("{model} is not supported, so the file was not checked");
    let origin = Origin::at(Place { file: unit.files[0].clone(), range: 0..0 });
    Finding::new(Code::Undecided, Level::Warning, message, origin, TargetSet::all(job.targets.len()))
}

fn analyse<E: From<Problem> + AsMut<Problem>>(
    unit: &Unit,
    job: &Job,
    control: Control<'_>,
    recheck: Option<&mut Recheck<'_>>,
    present: Presenter<E>,
) -> Outcome<E> {
    let Job { options, toolchain, targets, .. } = job;
    let all = TargetSet::all(targets.len());
    let stream = Stream { tokens: &unit.tokens, variations: &unit.variations, dialect: options.dialect };
    let mut outcome = Outcome {
        told: Vec::new(),
        unchecked: Vec::new(),
        outline: None,
        work: Work { tokens: unit.tokens.len() as u64, ..Work::default() },
    };
    match syntax::outline(stream, all) {
        Ok(outline) => {
            run_checks(
                &File::new(Program { stream, outline: &outline, options, toolchain, targets, unit }),
                control,
                recheck,
                present,
                &mut outcome,
            );
            outcome.outline = Some(outline);
        }
        Err(SkimError::Limit { at, message }) => {
            outcome.told.push(Problem::error(at, Code::Limit, message, all).into())
        }
    }
    warning_flags::apply(&mut outcome.told, unit, options);
    outcome
}

fn run_checks<'f, E: From<Problem> + AsMut<Problem>>(
    file: &'f File<'f>,
    control: Control<'_>,
    recheck: Option<&mut Recheck<'_>>,
    present: Presenter<E>,
    outcome: &mut Outcome<E>,
) {
    let mut checks: Vec<_> = RULES.iter().filter_map(|rule| Some(rule.check?(file))).collect();
    checks.retain(|check| !check.sites().is_empty());
    if checks.is_empty() {
        return;
    }
    let batches = batches(file);
    let mut recheck = recheck.filter(|_| batches.len() == 1);
    for batch in batches {
        let pass = Pass { file, checks: &mut checks, batch, control };
        if let Err(limit) = rounds::settle_every_target(pass, recheck.take(), present, outcome) {
            return outcome.told.push((*limit).into());
        }
    }
}

/// The parts of the file that are analysed apart, which is all of it at once unless it is huge.
fn batches(file: &File<'_>) -> Vec<Span> {
    let outline = file.program.outline;
    let cuts =
        file.builtins().iter().step_by(BATCH).skip(1).map(|&at| outline.item(outline.item_at(at)).span.start);
    let mut bounds: Vec<_> = cuts.chain([0, Pos::MAX]).collect();
    bounds.sort_unstable();
    bounds.windows(2).map(|pair| Span { start: pair[0], end: pair[1] }).collect()
}

fn kernel_names(outline: &Outline, unit: &Unit) -> Vec<String> {
    let kernels = outline.items().filter(|(_, item)| {
        item.specifiers.contains(Specifiers::KERNEL)
            && item.body.is_some()
            && !unit.in_system_header(item.span.start)
    });
    let mut names: Vec<_> =
        kernels.filter_map(|(id, _)| outline.names(id).first()).map(|name| name.text()).collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(String::from).collect()
}
