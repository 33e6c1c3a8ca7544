//! Divides a command line into flags, their values and inputs.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::project::paths::read_text;

const RESPONSE_FILE_DEPTH_LIMIT: usize = 16;

/// Flags that take a value, attached or as the next argument. A name precedes those that it starts with.
const FLAGS_WITH_VALUE: &[&str] = &[
    "-D",
    "-U",
    "-I",
    "-x",
    "--define-macro",
    "--undefine-macro",
    "--language",
    "--include-directory",
    "-iquote",
    "-isystem-after",
    "-isystem",
    "-idirafter",
    "-cxx-isystem",
    "-internal-isystem",
    "-internal-externc-isystem",
    "-include-pch",
    "-include",
    "--include",
    "-imacros",
    "-target-cpu",
    "-target-feature",
    "-target-abi",
    "-target",
    "--target",
    "-triple",
    "-aux-triple",
    "--offload-arch",
    "--std",
    "--rocm-path",
    "--hip-path",
    "--sysroot",
];

/// Ignored flags whose next argument is their value, and so is neither a flag nor an input.
const IGNORED_WITH_VALUE: &[&str] = &[
    "-o",
    "-MF",
    "-MT",
    "-MQ",
    "-MJ",
    "-L",
    "-B",
    "-F",
    "-arch",
    "-ccbin",
    "-mllvm",
    "-Xlinker",
    "-Xassembler",
    "-Xcompiler",
    "-Xarch_host",
    "-Xoffload-linker",
    "-Xcuda-ptxas",
    "-isysroot",
    "-iprefix",
    "-ivfsoverlay",
    "-resource-dir",
    "-main-file-name",
    "-dependency-file",
    "-aux-target-cpu",
    "-aux-target-feature",
    "-tune-cpu",
    "-mlink-builtin-bitcode",
    "-mlink-bitcode-file",
    "-mrelocation-model",
    "-pic-level",
    "-ferror-limit",
    "-fcuda-include-gpubinary",
    "-fopenmp-host-ir-file-path",
    "-ast-dump-filter",
    "--serialize-diagnostics",
];

/// Flags that only hand the next argument on to the compiler proper.
const FORWARDERS: &[&str] = &["-Xclang", "-Xpreprocessor", "-Xarch_device", "-Xarch_amdgcn"];

pub enum Argument<'a> {
    Switch(&'a str),
    Valued {
        flag: &'a str,
        value: &'a str,
    },
    /// `-Xarch_gfx90a FLAG`.
    ForGpu {
        gpu: &'a str,
        flag: &'a str,
    },
    Input(&'a str),
}

/// `words` have been through [`expand`].
pub fn arguments(words: &[String]) -> Result<Vec<Argument<'_>>> {
    let mut arguments = Vec::new();
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let mut next_word = || words.next().with_context(|| format!("argument to '{word}' is missing"));
        arguments.push(if let Some((flag, attached)) = split_value(word) {
            Argument::Valued { flag, value: attached.map_or_else(next_word, Ok)? }
        } else if IGNORED_WITH_VALUE.contains(&word) {
            words.next();
            continue;
        } else if let Some(gpu) = word.strip_prefix("-Xarch_") {
            Argument::ForGpu { gpu, flag: next_word()? }
        } else if word == "-" || !word.starts_with('-') {
            Argument::Input(word)
        } else if let Some((flag, value)) = word.split_once('=').filter(|_| !word.starts_with("-W")) {
            Argument::Valued { flag, value }
        } else {
            Argument::Switch(word)
        });
    }
    Ok(arguments)
}

/// Whether the word after this one belongs to it.
pub fn takes_value(word: &str) -> bool {
    [FLAGS_WITH_VALUE, IGNORED_WITH_VALUE].iter().any(|flags| flags.contains(&word)) || word.starts_with("-X")
}

/// Splits one of [`FLAGS_WITH_VALUE`] from the value attached to it, if any.
fn split_value(word: &str) -> Option<(&'static str, Option<&str>)> {
    FLAGS_WITH_VALUE.iter().find_map(|&flag| {
        let rest = word.strip_prefix(flag)?;
        let joins_directly = flag.len() == "-I".len() || flag.starts_with("-i");
        match rest.strip_prefix('=') {
            _ if rest.is_empty() => Some((flag, None)),
            Some(value) => Some((flag, Some(value))),
            None => joins_directly.then_some((flag, Some(rest))),
        }
    })
}

/// Replaces response files and `-Wp,` lists by their contents, and drops [`FORWARDERS`].
pub fn expand(words: &[String], directory: &Path) -> Result<Vec<String>> {
    expand_at_depth(words, directory, 0)
}

fn expand_at_depth(words: &[String], directory: &Path, depth: usize) -> Result<Vec<String>> {
    let mut expanded = Vec::new();
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let response_file = match word {
            // nvcc's commands only lend their flags, so a file of theirs that is missing is no reason to stop.
            "--options-file" => words.next().filter(|name| directory.join(name).exists()),
            _ => word.strip_prefix('@'),
        };
        if let Some(name) = response_file {
            expanded.extend(read_response_file(name, directory, depth)?);
        } else if let Some(list) = word.strip_prefix("-Wp,") {
            expanded.extend(list.split(',').map(String::from));
        } else if !FORWARDERS.contains(&word) {
            expanded.push(word.strip_prefix("-Xclang=").unwrap_or(word).into());
        }
    }
    Ok(expanded)
}

fn read_response_file(name: &str, directory: &Path, depth: usize) -> Result<Vec<String>> {
    // CMake writes these during the build, and they hold only flags for C++ modules.
    if name.ends_with(".modmap") {
        return Ok(Vec::new());
    }
    if depth == RESPONSE_FILE_DEPTH_LIMIT {
        bail!("response file '{name}' is nested past the limit of {RESPONSE_FILE_DEPTH_LIMIT}");
    }
    let text = read_text(&directory.join(name)).context("response file")?;
    let words = split_command(&text).with_context(|| format!("response file '{name}'"))?;
    expand_at_depth(&words, directory, depth + 1)
}

/// Splits a command into words as a POSIX shell would.
pub fn split_command(command: &str) -> Result<Vec<String>> {
    shlex::split(&command.replace("\r\n", "\n")).context("a quotation mark is not closed")
}
