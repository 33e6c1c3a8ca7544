//! The command line: its commands and exit statuses.

mod check;
mod explain;
mod init;
mod inputs;
mod manual;
mod matrix;
mod port;
mod session;
mod terminal;
mod verify;

use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;
use terminal::{ColorChoice, Terminal};

use crate::lsp::{self, Ending};
use crate::preprocess::Workspace;

/// Checks AMD GPU builtins and inline assembly for every GPU and Clang version, without a compiler
#[derive(Parser)]
#[command(
    version,
    args_override_self = true,
    after_help = "Exit status: 0 every file passes, 1 errors found, 2 the run could not be done as asked, \
                  3 some file is undecided.\n\nResults are cached in your cache folder, unless GFXLINT_NO_CACHE=1 is set."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Report what would fail to build, on which GPUs
    Check(check::Check),
    /// Show a project as a table of files or kernels by GPU
    Matrix(matrix::Matrix),
    /// List what a project needs before it works on a new GPU
    Port(port::Port),
    /// Write what is inferred about a project to a new gfxlint.toml
    Init(init::Init),
    /// Describe a builtin, feature, GPU, instruction or rule
    Explain(explain::Explain),
    /// Run Clang-style -verify tests from their RUN lines
    Verify(verify::Verify),
    /// Stand in for `%clang_cc1` in a lit suite
    Cc1(verify::Cc1),
    /// Serve editors as a language server, on standard input and output
    Lsp {
        /// Some editors pass this, though it is the only transport
        #[arg(long, hide = true)]
        stdio: bool,
        /// End when this process does
        #[arg(long = "clientProcessId", value_name = "PID")]
        client_process: Option<u32>,
    },
    /// Print a shell's completion script
    Completions { shell: Shell },
    /// Print the man page
    Man,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    ErrorsFound = 1,
    NotDone = 2,
    Undecided = 3,
}

pub fn main() -> ExitCode {
    let matches = Arguments::command().get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let terminal = Terminal::new(arguments.color);
    let own_matches = matches.subcommand().map_or(&matches, |(_, own)| own);
    let status = run(arguments.command, own_matches, &terminal).unwrap_or_else(|error| {
        terminal.error(&format!("{error:#}"));
        Status::NotDone
    });
    ExitCode::from(status as u8)
}

fn run(command: Command, matches: &ArgMatches, terminal: &Terminal) -> Result<Status> {
    let clean = |()| Status::Clean;
    match command {
        Command::Check(check) => check.run(matches, terminal),
        Command::Matrix(matrix) => matrix.run(matches, terminal),
        Command::Port(port) => port.run(matches, terminal),
        Command::Init(init) => init.run(terminal).map(clean),
        Command::Explain(explain) => explain.run(terminal).map(clean),
        Command::Verify(verify) => verify.run(terminal),
        Command::Cc1(cc1) => cc1.run(),
        Command::Lsp { client_process, .. } => Ok(match lsp::run(client_process)? {
            Ending::Orderly => Status::Clean,
            Ending::Abrupt => Status::ErrorsFound,
        }),
        Command::Completions { shell } => {
            terminal.print(|out| manual::write_completions(out, Arguments::command(), shell)).map(clean)
        }
        Command::Man => terminal.print(|out| manual::write_man_page(out, Arguments::command())).map(clean),
    }
}

/// Never freed: the process is about to end, and tearing down every header takes time.
fn workspace_until_exit() -> &'static Workspace {
    Box::leak(Box::default())
}
