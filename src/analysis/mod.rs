//! Runs every stage on one file.
//!
//! The file is preprocessed and skimmed once for all targets. It is then analysed as one target
//! sees it, which settles every target that would have read the same tokens, until none is left.
//! Later passes reuse the answers of earlier ones.

mod as_clang;
mod asm;
mod assertions;
mod chain;
mod emitted;
mod event;
mod pass;
mod sites;
mod suspects;
#[cfg(test)]
mod tests;
mod written;

use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bumpalo::Bump;

use self::event::{Event, Timing};
use self::pass::{Audience, Found, Pass};
use self::sites::Sites;
use crate::assembly::{Assembler, Includes};
use crate::findings::{Code, Finding, Level, Report};
use crate::options::{CompileOptions, Language};
use crate::preprocess::{self, Input, Unit, Workspace};
use crate::rules::problem::Problem;
use crate::rules::{unsupported_instruction, warning_flags};
use crate::sema::{Program, Sema};
use crate::source::Place;
use crate::syntax::ast::{Pos, Specifiers};
use crate::syntax::{self, Outline, SkimError, Stream};
use crate::target_set::TargetSet;
use crate::toolchain::{Target, Toolchain};

/// One file under one set of options and one Clang version.
#[derive(Clone, Debug)]
pub struct Job {
    pub path: PathBuf,
    pub options: CompileOptions,
    pub toolchain: Arc<Toolchain>,
    /// At most `TargetSet::CAPACITY`; a finding's targets index them.
    pub targets: Vec<Target>,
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
#[derive(Default)]
struct Outcome {
    events: Vec<Event>,
    unchecked: Vec<Pos>,
    outline: Option<Outline>,
}

/// Reports every failing call.
pub fn check(workspace: &Workspace, job: &Job) -> Result<Report, preprocess::Error> {
    let Job { toolchain, targets, .. } = job;
    let mut unit = preprocessed(workspace, job)?;
    let mut report = Report { findings: std::mem::take(&mut unit.findings), ..Report::default() };
    match job.options.dialect.language {
        language @ (Language::Assembly | Language::AssemblyWithPreprocessor) => {
            let read = |path: &Path| workspace.read(path);
            let includes = Includes::new(&job.path, &job.options, &read);
            let assembler = Assembler::with_includes(toolchain, &includes);
            if language == Language::Assembly {
                report.findings = unsupported_instruction::check_file(&unit.files[0], &assembler, targets);
            } else {
                report.findings.extend(unsupported_instruction::check_unit(&unit, &assembler, targets));
            }
            let unreadable = |(path, cause)| preprocess::Error::Read { path, cause, included_at: None };
            unit.files.extend(includes.into_files().map_err(unreadable)?);
        }
        _ => {
            let Outcome { mut events, mut unchecked, outline } = analyse(&unit, job, Audience::User);
            events.retain(|event| !event.problem.only_for_verify);
            report.findings.extend(event::merged(events, &unit));
            unchecked.sort_unstable();
            unchecked.dedup();
            unchecked.retain(|&at| !unit.in_system_header(at));
            report.unchecked_calls = unchecked.into_iter().map(|at| unit.token_place(at)).collect();
            report.kernels = outline.map(|outline| kernel_names(&outline, &unit)).unwrap_or_default();
        }
    }
    Ok(Report { files: unit.files, used_stand_ins: unit.used_stand_ins, ..report })
}

/// Copies Clang's phases, its stop after the first error and its repeats, for a job with one target.
pub fn as_clang(workspace: &Workspace, job: &Job, action: Action) -> Result<Compilation, preprocess::Error> {
    let unit = preprocessed(workspace, job)?;
    let mut findings = [&unit.findings[..], &unit.clang_warnings].concat();
    findings.retain(|finding| finding.code != Code::StaleGuard);
    if action != Action::Preprocess {
        let Outcome { events, outline, .. } = analyse(&unit, job, Audience::Verifier);
        let has_failed = findings.iter().any(|it| it.level == Level::Error);
        let emits_code = action == Action::EmitCode && !has_failed;
        let printed = as_clang::printed(events, outline.as_ref(), job.toolchain.version, emits_code);
        findings.extend(printed.into_iter().map(|event| event.into_finding(&unit)));
    }
    Ok(Compilation { findings, comments: unit.comments().into_iter().map(|(place, _)| place).collect() })
}

fn preprocessed(workspace: &Workspace, job: &Job) -> Result<Unit, preprocess::Error> {
    let Job { path, options, toolchain, targets } = job;
    preprocess::preprocess(workspace, &Input { path, options, toolchain, targets })
}

fn analyse(unit: &Unit, job: &Job, audience: Audience) -> Outcome {
    let Job { options, toolchain, targets, .. } = job;
    let all = TargetSet::all(targets.len());
    let stream = Stream { tokens: &unit.tokens, variations: &unit.variations, dialect: options.dialect };
    let mut outcome = Outcome::default();
    match syntax::outline(stream, all) {
        Ok(outline) => {
            let program = Program { stream, outline: &outline, options, toolchain, targets, unit };
            let sites = Sites::new(program);
            let mut passes = sites.batches(&outline).into_iter().map(|batch| Pass {
                program,
                sites: &sites,
                batch,
                audience,
            });
            let _ = passes.try_for_each(|pass| settle_every_target(&pass, &mut outcome));
            outcome.outline = Some(outline);
        }
        Err(SkimError::Limit { at, message }) => outcome.events.push(past_limit(at, message, all)),
    }
    warning_flags::apply(&mut outcome.events, unit, options);
    outcome
}

/// Stops at the first limit, since the other targets would most likely spend as long to reach it.
fn settle_every_target(pass: &Pass<'_>, outcome: &mut Outcome) -> ControlFlow<()> {
    let mut left = TargetSet::all(pass.program.targets.len());
    let (arena, alike) = (Bump::new(), Cell::new(left));
    let mut sema = Sema::new(pass.program, &arena, &alike);
    while !left.is_empty() {
        sema.turn_to(left);
        let Found { events, unchecked } = pass.run(&mut sema);
        if let Some((at, message)) = sema.limit() {
            outcome.events.push(past_limit(at, message, left));
            return ControlFlow::Break(());
        }
        for mut event in events {
            event.problem.targets &= alike.get();
            outcome.events.extend(Some(event).filter(|it| !it.problem.targets.is_empty()));
        }
        outcome.unchecked.extend(unchecked);
        left = left - alike.get();
    }
    ControlFlow::Continue(())
}

fn past_limit(at: Pos, message: String, targets: TargetSet) -> Event {
    Event::new(Problem::error(at, Code::Limit, message, targets), Timing::Parsed)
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
