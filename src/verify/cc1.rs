//! One `clang -cc1` command, as far as it concerns AMD GPU builtins.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::diagnostics::{self, Diagnostic, line_of, position};
use super::directives::{self, Comment};
use super::invocation::Invocation;
use super::matching::mismatches;
use crate::analysis::{self, Action, Compilation, Job};
use crate::findings::{Code, Level};
use crate::output::printable;
use crate::preprocess::Workspace;
use crate::project::contain_faults;
use crate::source::Place;
use crate::toolchain::Toolchain;

/// What Clang would do.
#[derive(Debug)]
pub enum Outcome {
    /// With what it prints.
    Succeeds(String),
    Fails(String),
    /// Why gfxlint cannot say.
    Unknown(String),
}

pub fn compile(
    workspace: &Workspace,
    toolchain: &Arc<Toolchain>,
    invocation: &Invocation,
    input: &Path,
) -> Result<Outcome> {
    let options = match invocation.options(input, toolchain.version) {
        Ok(options) => options,
        Err(reason) => return Ok(Outcome::Unknown(reason.into())),
    };
    let target = match invocation.target(toolchain) {
        Ok(target) => target,
        Err(message) => return Ok(Outcome::Fails(format!("error: {}\n", printable(&message)))),
    };
    let job =
        Job { path: input.into(), options, toolchain: toolchain.clone(), targets: vec![target.clone()] };
    let Compilation { findings, comments } = run(workspace, &job, invocation.flags.action)?;
    if let Some(doubt) = findings.iter().find(|finding| finding.code == Code::Undecided) {
        return Ok(Outcome::Unknown(format!("{}: {}", position(&doubt.origin.place), doubt.message)));
    }
    let diagnostics = diagnostics::list(&target.warnings, &findings);
    Ok(if invocation.verifies() {
        verify(invocation, &diagnostics, &comments)
    } else if diagnostics.iter().any(|diagnostic| diagnostic.level == Level::Error) {
        Outcome::Fails(diagnostics::printed(&diagnostics))
    } else {
        Outcome::Succeeds(diagnostics::printed(&diagnostics))
    })
}

fn run(workspace: &Workspace, job: &Job, action: Action) -> Result<Compilation> {
    let compilation = contain_faults(|| Ok(analysis::as_clang(workspace, job, action)?))
        .with_context(|| format!("cannot check '{}'", job.path.display()))?;
    if let Some(limit) = compilation.findings.iter().find(|finding| finding.code == Code::Limit) {
        bail!("{}: {}", position(&limit.origin.place), limit.message);
    }
    Ok(compilation)
}

fn verify(invocation: &Invocation, diagnostics: &[Diagnostic], comments: &[Place]) -> Outcome {
    let comments: Vec<_> =
        comments.iter().map(|place| Comment { start: line_of(place), text: place.text() }).collect();
    let expectations = directives::read(&comments, &invocation.prefixes);
    let report = mismatches(&expectations, diagnostics, &invocation.ignored_kinds);
    if report.is_empty() { Outcome::Succeeds(report) } else { Outcome::Fails(report) }
}
