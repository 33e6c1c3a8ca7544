//! Runs each tool and reads its diagnostics.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use serde::Deserialize;

use crate::database::Entry;
use crate::measure::{self, Cost};

#[derive(clap::Args)]
pub struct Tools {
    /// The major version of Clang
    #[arg(long, default_value_t = gfxlint::toolchain::DEFAULT_VERSION)]
    clang: u8,
    /// The compiler to run in place of the database's [default: clang-VERSION]
    #[arg(long)]
    compiler: Option<PathBuf>,
    /// The binary under test
    #[arg(long, default_value = "target/release/gfxlint")]
    gfxlint: PathBuf,
}

#[derive(Clone, Copy)]
pub enum Depth {
    /// The cheapest mode that reports missing features: IR, with no LLVM pass.
    FrontEnd,
    Object,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub file: PathBuf,
    pub line: u32,
}

#[derive(Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub site: Site,
    pub level: String,
    pub code: String,
    pub message: String,
    pub archs: Vec<String>,
}

pub struct ClangError {
    pub site: Option<Site>,
    pub text: String,
}

impl Tools {
    pub fn check(&self, entries: &[Entry], gpus: &[String]) -> Result<(Vec<Finding>, Cost)> {
        #[derive(Deserialize)]
        struct Report {
            diagnostics: Vec<Finding>,
        }

        let build_dir = tempfile::tempdir()?;
        fs::write(build_dir.path().join("compile_commands.json"), serde_json::to_vec(entries)?)?;
        let mut command = Command::new(&self.gfxlint);
        command.env("GFXLINT_NO_CACHE", "1").args([
            "check",
            "--format=json",
            "--clang",
            &self.clang.to_string(),
            "--arch",
            &gpus.join(","),
        ]);
        let (output, cost) = measure::run(command.arg("-p").arg(build_dir.path()))?;
        let mut report: Report = serde_json::from_slice(&output.stdout).with_context(|| {
            format!("gfxlint gave no report: {}", String::from_utf8_lossy(&output.stderr))
        })?;
        for finding in &mut report.diagnostics {
            finding.site.file = resolved(&finding.site.file);
        }
        Ok((report.diagnostics, cost))
    }

    pub fn compile(&self, entry: &Entry, gpu: &str, depth: Depth) -> Result<(Vec<ClangError>, Cost)> {
        let default_compiler = || format!("clang-{}", self.clang).into();
        let mut command = Command::new(self.compiler.clone().unwrap_or_else(default_compiler));
        command.current_dir(&entry.directory).args(&entry.arguments[1..]);
        command.args("-S -o /dev/null -w -nogpulib -ferror-limit=0 -fno-caret-diagnostics".split(' '));
        command.args(["-fno-color-diagnostics", "-fno-crash-diagnostics"]);
        if entry.is_hip() {
            command.args(["--cuda-device-only", &format!("--offload-arch={gpu}")]);
        } else if gpu != gfxlint::toolchain::NO_PROCESSOR {
            command.arg(format!("-mcpu={gpu}"));
        }
        match depth {
            Depth::FrontEnd => command.args(["-emit-llvm", "-Xclang", "-disable-llvm-passes"]),
            // With `-c`, HIP's driver would go on to link against the device libraries.
            Depth::Object => command.args(["-Xclang", "-emit-obj"]),
        };
        let (output, cost) = measure::run(&mut command)?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let mut errors: Vec<_> =
            stderr.lines().filter_map(|line| clang_error(line, &entry.directory)).collect();
        if errors.is_empty() && !output.status.success() {
            errors.push(ClangError { site: None, text: output.status.to_string() });
        }
        Ok((errors, cost))
    }
}

fn clang_error(line: &str, directory: &Path) -> Option<ClangError> {
    static ERROR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:(.+):(\d+):\d+: )?(?:fatal )?error: ").expect("a valid pattern"));

    let parts = ERROR.captures(line)?;
    let site = parts.get(1).and_then(|file| {
        Some(Site { file: resolved(&directory.join(file.as_str())), line: parts[2].parse().ok()? })
    });
    Some(ClangError { site, text: line.to_owned() })
}

/// Built-in headers have names but no place on disk.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
