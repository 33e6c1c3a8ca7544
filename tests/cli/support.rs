//! A scratch project to run gfxlint in.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A function that builds on gfx906 and fails on gfx900, gfx1010 and gfx1100, in C and OpenCL C.
pub const DOT: &str = "int dot(int a) { return __builtin_amdgcn_sdot4(a, a, 0, 0); }\n";
/// The same in HIP.
pub const HIP_DOT: &str = "__device__ int dot(int a) { return __builtin_amdgcn_sdot4(a, a, 0, 0); }\n";

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &str, input: &str) -> Run {
        run_in(self.0.path(), arguments, input)
    }

    /// The findings of `check`, as [`Run::findings`] gives them.
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        self.run(&format!("check --format json {arguments}")).findings()
    }
}

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

pub fn command_in(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gfxlint"));
    command.current_dir(folder).args(shlex::split(arguments).unwrap()).env("GFXLINT_NO_CACHE", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run_in(folder: &Path, arguments: &str, input: &str) -> Run {
    run_command(&mut command_in(folder, arguments), input)
}

pub fn run_command(command: &mut Command, input: &str) -> Run {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Each JSON diagnostic as `file:line level code gpu,gpu`.
    pub fn findings(&self) -> Vec<String> {
        let describe = |found: &Value| {
            let text = |key: &str| found[key].as_str().unwrap().to_owned();
            format!(
                "{}:{} {} {} {}",
                text("file"),
                found["line"],
                text("level"),
                text("code"),
                joined(&found["archs"])
            )
        };
        self.json()["diagnostics"].as_array().unwrap().iter().map(describe).collect()
    }

    /// Asserts the exit status, and that `text` was printed on either stream.
    #[track_caller]
    pub fn expect(&self, status: i32, text: &str) -> &Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in {self:#?}");
        assert_eq!(self.status, status, "{self:#?}");
        self
    }
}

/// A JSON array of strings or numbers, separated by commas.
pub fn joined(array: &Value) -> String {
    let items = array.as_array().unwrap().iter().map(|item| item.to_string().replace('"', ""));
    items.collect::<Vec<_>>().join(",")
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// As Windows editors save it.
pub fn with_bom_and_crlf(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}
