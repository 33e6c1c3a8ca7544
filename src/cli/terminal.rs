//! Standard streams: colour, progress, and a reader that goes away.

use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use codespan_reporting::term::termcolor::{Ansi, NoColor, WriteColor};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::output::log_line;
use crate::source::{MAX_FILE_SIZE, SourceFile};

/// What standard input is called when nothing names it.
pub const STDIN_NAME: &str = "<stdin>";

const OUTPUT_BUFFER_SIZE: usize = 64 << 10;

/// A run shorter than this shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ColorChoice {
    Auto,
    Always,
    Never,
}

pub struct Terminal {
    colored: bool,
}

impl Terminal {
    pub fn new(choice: ColorChoice) -> Self {
        let is_wanted = || {
            io::stdout().is_terminal()
                && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
        };
        Self { colored: choice == ColorChoice::Always || (choice == ColorChoice::Auto && is_wanted()) }
    }

    /// Writes to standard output, and stops quietly if the reader does.
    pub fn print(&self, write: impl FnOnce(&mut dyn WriteColor) -> io::Result<()>) -> Result<()> {
        let stream = BufWriter::with_capacity(OUTPUT_BUFFER_SIZE, io::stdout().lock());
        let out: &mut dyn WriteColor =
            if self.colored { &mut Ansi::new(stream) } else { &mut NoColor::new(stream) };
        match write(out).and_then(|()| out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot write the output"),
        }
    }

    pub fn error(&self, message: &str) {
        print_to_stderr(&format!("error: {}\n", log_line(message)));
    }
}

pub fn print_to_stderr(text: &str) {
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn read_stdin(path: PathBuf) -> Result<SourceFile> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    SourceFile::decode(path, bytes).context("cannot check standard input")
}

/// A bar on standard error, if that is a terminal and the run proves long. It clears itself when dropped.
pub struct Progress {
    bar: Option<ProgressBar>,
    start: Instant,
}

impl Progress {
    pub fn new(files: usize) -> Self {
        let bar = (files > 1 && io::stderr().is_terminal()).then(|| {
            let style = ProgressStyle::with_template("Checking {wide_bar} {pos}/{len} files")
                .expect("a valid template");
            let bar = ProgressBar::with_draw_target(Some(files as u64), ProgressDrawTarget::hidden());
            bar.with_style(style).with_finish(ProgressFinish::AndClear)
        });
        Self { bar, start: Instant::now() }
    }

    pub fn advance(&self) {
        let Some(bar) = &self.bar else { return };
        if bar.is_hidden() && self.start.elapsed() > PROGRESS_DELAY {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(1);
    }
}
