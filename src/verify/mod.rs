//! Runs Clang-style `-verify` tests from their RUN lines.
//!
//! [`lit`] reads a test's commands, [`invocation`] the flags of one, and [`cc1`] does what Clang would. The
//! [`diagnostics`] that come of it are printed, or held against the [`directives`] by [`matching`].

mod cc1;
mod diagnostics;
mod directives;
mod invocation;
mod lit;
mod matching;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

pub use self::cc1::{Outcome, compile};
pub use self::invocation::Invocation;
use self::lit::{Command, RunLine};
use crate::preprocess::Workspace;
use crate::project::read_text;
use crate::toolchain::Toolchain;

#[derive(Debug)]
pub enum Verdict {
    Passed,
    /// With what went wrong, in whole lines.
    Failed(String),
    /// With the reason why the line cannot be judged.
    Skipped(String),
}

/// The line number and verdict of each RUN line in a test.
pub fn run_test(
    workspace: &Workspace,
    toolchain: &Arc<Toolchain>,
    path: &Path,
) -> Result<Vec<(usize, Verdict)>> {
    let lines = lit::run_lines(path, &read_text(path)?).with_context(|| path.display().to_string())?;
    let run = |RunLine { line, command }| {
        let verdict = judge(workspace, toolchain, command);
        Ok((line, verdict.with_context(|| format!("{}:{line}", path.display()))?))
    };
    lines.into_iter().map(run).collect()
}

fn judge(workspace: &Workspace, toolchain: &Arc<Toolchain>, command: Command) -> Result<Verdict> {
    let (invocation, must_fail) = match command {
        Command::Cc1 { arguments, must_fail } => (Invocation::parse(&arguments)?, must_fail),
        Command::Other(reason) => return Ok(Verdict::Skipped(reason)),
    };
    let Ok(Some(input)) = invocation.input() else {
        return Ok(Verdict::Skipped("it does not have exactly one input file".into()));
    };
    Ok(match compile(workspace, toolchain, &invocation, input)? {
        Outcome::Unknown(reason) => Verdict::Skipped(reason),
        // Finding no error about builtins does not show that Clang finds none at all.
        Outcome::Succeeds(_) if !invocation.verifies() => Verdict::Skipped("it has no -verify".into()),
        Outcome::Succeeds(_) if must_fail => {
            Verdict::Failed("error: the command after 'not' succeeds\n".into())
        }
        Outcome::Fails(report) if !must_fail => Verdict::Failed(report),
        Outcome::Succeeds(_) | Outcome::Fails(_) => Verdict::Passed,
    })
}
