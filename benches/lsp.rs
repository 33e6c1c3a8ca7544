//! The time from an edit to its diagnostics, beside clangd's, and memory over many edits.
//!
//! ```sh
//! cargo bench --bench lsp -- FILE [--line N] [--clangd PATH]
//! ```
//!
//! Both servers find the file's `compile_commands.json` as they do under an editor.

#[path = "../tests/cli/lsp/connection.rs"]
mod connection;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Parser;
use connection::Connection;
use gfxlint::output::file_uri;
use serde_json::{Value, json};

#[derive(Parser)]
struct Arguments {
    /// A kernel file
    #[arg(default_value = "fixtures/verify/hip-static-for.hip")]
    file: PathBuf,
    #[arg(long, default_value_t = 10_000)]
    edits: usize,
    /// Edit a statement at the start of this line, and no kernel at the end of the file
    #[arg(long, value_name = "N")]
    line: Option<usize>,
    /// The binary under test
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_gfxlint"))]
    gfxlint: PathBuf,
    /// Time this clangd too
    #[arg(long, value_name = "PATH")]
    clangd: Option<PathBuf>,
    /// Where clangd finds its compile_commands.json, which names its one GPU
    #[arg(long, value_name = "BUILD_DIR")]
    clangd_commands: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

const CLANGD_EDITS: usize = 40;

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let file = arguments.file.canonicalize().context("cannot find the file")?;
    measure(Command::new(arguments.gfxlint).arg("lsp"), &file, arguments.line, arguments.edits)?;
    if let Some(clangd) = arguments.clangd {
        let commands =
            arguments.clangd_commands.map(|dir| format!("--compile-commands-dir={}", dir.display()));
        let mut clangd = Command::new(clangd);
        clangd.args(["--background-index=false", "--clang-tidy=false"]).args(commands).stderr(Stdio::null());
        measure(&mut clangd, &file, arguments.line, CLANGD_EDITS)?;
    }
    Ok(())
}

/// What it took from a message to its diagnostics.
#[derive(Debug)]
struct Sample {
    wall: Duration,
    cpu: Duration,
    diagnostics: usize,
}

/// Each edit rewrites a kernel or a statement, with a name and a call that no earlier edit had.
fn measure(command: &mut Command, file: &Path, line: Option<usize>, edits: usize) -> Result<()> {
    println!("{}", command.get_program().display());
    let (uri, text) = (file_uri(file), fs::read_to_string(file)? + "\n");
    let edited_line = line.map_or(text.matches('\n').count(), |line| line.saturating_sub(1));
    let mut server = Connection::spawn(command);
    server.initialize(json!({}));

    let document = json!({"uri": uri, "languageId": "cpp", "version": 0, "text": text});
    let opening = time(&mut server, "textDocument/didOpen", json!({"textDocument": document}));
    println!("  on opening: {opening:.1?}");

    let (mut samples, mut previous) = (Vec::new(), String::new());
    for version in 1..=edits {
        let call = |operand| format!("__builtin_amdgcn_sdot4({operand}, {version}, 0, false)");
        let code = match line {
            Some(_) => format!("volatile int edit{version} = {};", call("1")),
            None => format!("__global__ void edit{version}(int *p) {{ *p = {}; }}", call("*p")),
        };
        let at = |character| json!({"line": edited_line, "character": character});
        let parameters = json!({
            "textDocument": {"uri": uri, "version": version},
            "contentChanges": [{"range": {"start": at(0), "end": at(previous.len())}, "text": code}],
            // Turns off clangd's delay before it checks.
            "wantDiagnostics": true,
        });
        let sample = time(&mut server, "textDocument/didChange", parameters);
        if version.is_multiple_of(edits.div_ceil(4)) || version == edits.div_ceil(100) {
            let memory = resident_memory(server.process.id())?;
            println!("  after {version} edits: {memory} resident, {} diagnostics", sample.diagnostics);
        }
        samples.push(sample);
        previous = code;
    }
    print_percentiles("wall", samples.iter().map(|sample| sample.wall).collect());
    print_percentiles("CPU", samples.iter().map(|sample| sample.cpu).collect());
    Ok(())
}

fn time(server: &mut Connection, method: &str, parameters: Value) -> Sample {
    let (process, version) = (server.process.id(), parameters["textDocument"]["version"].clone());
    let (start, cpu_before) = (Instant::now(), cpu_time(process));
    server.notify(method, parameters);
    let published = server.notification("textDocument/publishDiagnostics", |it| it["version"] == version);
    let (wall, cpu) = (start.elapsed(), cpu_time(process).saturating_sub(cpu_before));
    server.backlog.clear();
    Sample { wall, cpu, diagnostics: published["diagnostics"].as_array().map_or(0, Vec::len) }
}

fn print_percentiles(clock: &str, mut times: Vec<Duration>) {
    times.sort();
    let [median, high] = [50, 95].map(|rank| times[(times.len() * rank).div_ceil(100) - 1]);
    println!("  an edit, {clock} time: median {median:.1?}, 95th percentile {high:.1?}");
}

/// Unlike wall time, this holds on a busy machine. Only Linux tells it; elsewhere it is zero.
fn cpu_time(process: u32) -> Duration {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let statistics = threads.filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
    statistics.filter_map(|line| line.split(' ').next()?.parse().ok()).map(Duration::from_nanos).sum()
}

fn resident_memory(process: u32) -> Result<String> {
    let output = Command::new("ps").args(["-o", "rss=", "-p", &process.to_string()]).output()?;
    let kibibytes: f64 = String::from_utf8(output.stdout)?.trim().parse()?;
    Ok(format!("{:.1} MiB", kibibytes / 1024.0))
}
