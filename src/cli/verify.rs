//! `gfxlint verify` and `gfxlint cc1`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use rayon::prelude::*;

use super::terminal::{STDIN_NAME, Terminal, print_to_stderr, read_stdin};
use super::{Status, workspace_until_exit};
use crate::output::printable;
use crate::project::{Version, require_existing, walk};
use crate::toolchain::Toolchain;
use crate::verify::{Invocation, Outcome, Verdict, compile, run_test};

#[derive(Args)]
pub struct Compiler {
    /// The major version of Clang [default: 22]
    #[arg(long, value_name = "N")]
    clang: Option<String>,
    /// Lay a table of builtins and features over the version's own
    #[arg(long, value_name = "FILE.def")]
    builtins: Vec<PathBuf>,
}

impl Compiler {
    pub fn toolchain(&self) -> Result<Arc<Toolchain>> {
        self.builtins.iter().try_for_each(|path| require_existing(path))?;
        let version = self.clang.as_deref().map(Version::parse_clang).transpose()?;
        version.unwrap_or_default().toolchain(&self.builtins)
    }
}

#[derive(Args)]
pub struct Verify {
    /// Tests, and folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    compiler: Compiler,
    /// List the RUN lines that pass as well
    #[arg(short, long)]
    verbose: bool,
}

impl Verify {
    pub fn run(self, terminal: &Terminal) -> Result<Status> {
        let toolchain = self.compiler.toolchain()?;
        let tests = self.tests()?;
        let workspace = workspace_until_exit();
        let run = |path: &PathBuf| match run_test(workspace, &toolchain, path) {
            Ok(lines) if lines.is_empty() && self.paths.contains(path) => {
                Err(anyhow!("'{}' has no RUN line", path.display()))
            }
            verdicts => verdicts,
        };
        // Starting the threads takes longer than one test does.
        let outcomes: Vec<_> = if tests.len() > 1 {
            tests.par_iter().map(run).collect()
        } else {
            tests.iter().map(run).collect()
        };

        let mut status = Status::Clean;
        let mut lines = Vec::new();
        for (path, outcome) in tests.iter().zip(outcomes) {
            match outcome {
                Ok(verdicts) => {
                    lines.extend(verdicts.into_iter().map(|(line, verdict)| (path.as_path(), line, verdict)))
                }
                Err(error) => {
                    terminal.error(&format!("{error:#}"));
                    status = Status::NotDone;
                }
            }
        }
        if lines.is_empty() && status == Status::Clean {
            bail!("found no test with a RUN line");
        }
        if lines.iter().any(|(.., verdict)| matches!(verdict, Verdict::Failed(_))) {
            status = status.max(Status::ErrorsFound);
        }
        terminal.print(|out| self.write(out, &lines))?;
        Ok(status)
    }

    fn tests(&self) -> Result<Vec<PathBuf>> {
        let mut tests = Vec::new();
        for path in &self.paths {
            require_existing(path)?;
            tests.extend(if path.is_dir() { walk(path)? } else { vec![path.clone()] });
        }
        Ok(tests)
    }

    fn write(&self, out: &mut dyn Write, lines: &[(&Path, usize, Verdict)]) -> io::Result<()> {
        let (mut passed, mut failed, mut skipped) = (0, 0, 0);
        for (path, line, verdict) in lines {
            let place = format!("{}:{line}", printable(&path.to_string_lossy()));
            match verdict {
                Verdict::Passed => {
                    passed += 1;
                    if self.verbose {
                        writeln!(out, "PASS {place}")?;
                    }
                }
                Verdict::Failed(report) => {
                    failed += 1;
                    writeln!(out, "FAIL {place}\n{report}")?;
                }
                Verdict::Skipped(reason) => {
                    skipped += 1;
                    writeln!(out, "SKIP {place}: {}", printable(reason))?;
                }
            }
        }
        writeln!(out, "{passed} passed, {failed} failed, {skipped} skipped")
    }
}

#[derive(Args)]
pub struct Cc1 {
    #[command(flatten)]
    compiler: Compiler,
    /// The flags and the input of `clang -cc1`
    #[arg(
        value_name = "CLANG_CC1_FLAGS",
        required = true,
        allow_hyphen_values = true,
        trailing_var_arg = true
    )]
    arguments: Vec<String>,
}

impl Cc1 {
    pub fn run(mut self) -> Result<Status> {
        self.take_own_options();
        let invocation = Invocation::parse(&self.arguments)?;
        let workspace = workspace_until_exit();
        let input = invocation.input()?;
        match input {
            Some(path) => require_existing(path)?,
            None => workspace.set_buffer(Path::new(STDIN_NAME), read_stdin(STDIN_NAME.into())?.text),
        }
        let input = input.unwrap_or(Path::new(STDIN_NAME));
        let (status, report) = match compile(workspace, &self.compiler.toolchain()?, &invocation, input)? {
            Outcome::Succeeds(report) => (Status::Clean, report),
            Outcome::Fails(report) => (Status::ErrorsFound, report),
            Outcome::Unknown(reason) => bail!("cannot tell what Clang would do: {reason}"),
        };
        print_to_stderr(&report);
        Ok(status)
    }

    /// clap leaves everything after Clang's first flag to Clang, so later `--clang` and `--builtins` are read here.
    fn take_own_options(&mut self) {
        let mut rest = std::mem::take(&mut self.arguments).into_iter();
        while let Some(argument) = rest.next() {
            let (name, attached) =
                argument.split_once('=').map_or((&*argument, None), |(name, value)| (name, Some(value)));
            let mut value = || attached.map(String::from).or_else(|| rest.next()).unwrap_or_default();
            match name {
                "--clang" => self.compiler.clang = Some(value()),
                "--builtins" => self.compiler.builtins.push(value().into()),
                _ => self.arguments.push(argument),
            }
        }
    }
}
