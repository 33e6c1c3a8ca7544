//! What the flags of one `clang -cc1` command ask for.

use std::path::Path;

use anyhow::{Result, bail};

use super::directives::KINDS;
use crate::options::{CompileOptions, Language};
use crate::project::{FileKind, Flags, PORTABLE_TRIPLE, is_amd_triple, language_named};
use crate::since;
use crate::toolchain::{NO_PROCESSOR, PORTABLE, Target, TargetError, Toolchain};

const ACTIONS: [&str; 12] = [
    "-E",
    "-Eonly",
    "-S",
    "-ast-dump",
    "-ast-print",
    "-emit-codegen-only",
    "-emit-llvm",
    "-emit-llvm-bc",
    "-emit-llvm-only",
    "-emit-obj",
    "-emit-pch",
    "-fsyntax-only",
];

pub struct Invocation {
    arguments: Vec<String>,
    pub(super) flags: Flags,
    /// The prefixes of `-verify`; none without it.
    pub(super) prefixes: Vec<String>,
    /// The kinds of diagnostic that may be unexpected.
    pub(super) ignored_kinds: Vec<String>,
}

impl Invocation {
    pub fn parse(arguments: &[String]) -> Result<Self> {
        let mut flags = Flags::default();
        flags.read(arguments, Path::new(""))?;
        Ok(Self {
            arguments: arguments.to_vec(),
            flags,
            prefixes: list_after("-verify", arguments, &["expected"]),
            ignored_kinds: list_after("-verify-ignore-unexpected", arguments, &KINDS),
        })
    }

    /// `None` stands for standard input.
    pub fn input(&self) -> Result<Option<&Path>> {
        let inputs = &self.flags.inputs[..];
        // An unknown flag's value looks like an input, but is no source file.
        let sources: Vec<_> = inputs.iter().filter(|path| FileKind::of(path).is_some()).collect();
        match (inputs, &sources[..]) {
            ([], _) => Ok(None),
            ([only], _) if only == Path::new("-") => Ok(None),
            ([only], _) | (_, &[only]) => Ok(Some(only)),
            _ => bail!("expected one input file"),
        }
    }

    pub(super) fn verifies(&self) -> bool {
        !self.prefixes.is_empty()
    }

    /// Whether the code is for no GPU in particular.
    fn is_portable(&self) -> bool {
        self.flags.triple.as_deref() == Some(PORTABLE_TRIPLE)
    }

    /// Fails, with the reason, for a compile that gfxlint knows nothing of.
    pub(super) fn options(&self, input: &Path, version: u8) -> Result<CompileOptions, &'static str> {
        let flags = &self.flags;
        if self.arguments.iter().any(|argument| argument == "-verify-directives") {
            return Err("it has -verify-directives");
        }
        let language = self.language(input).ok_or("the language is not C, C++, OpenCL C or HIP")?;
        let mut options = flags.options(language);
        options.driver_defaults = false;
        options.has_aux_triple = flags.aux_triple.is_some();
        options.plain_cpp = self.is_plain_cpp(input);
        options.hip_host_side = language == Language::Hip && !options.plain_cpp && !flags.device_side;
        let has_builtins = |triple: &Option<String>| {
            triple.as_deref().is_some_and(|triple| {
                is_amd_triple(triple) || triple == PORTABLE_TRIPLE && version >= since::HAS_PORTABLE_TRIPLE
            })
        };
        let is_host_of_gpu = options.hip_host_side && has_builtins(&flags.aux_triple);
        if !has_builtins(&flags.triple) && !is_host_of_gpu {
            return Err("the triple is not an AMD GPU's");
        }
        Ok(options)
    }

    fn language(&self, input: &Path) -> Option<Language> {
        let language = match &self.flags.language {
            Some(name) => language_named(name)?,
            None => FileKind::of(input).and_then(FileKind::language).unwrap_or(Language::C),
        };
        let is_c_family = matches!(language, Language::C | Language::OpenCl | Language::Hip);
        (is_c_family && !self.flags.is_opencl_cpp()).then_some(language)
    }

    /// Whether the language is C++ as opposed to HIP.
    fn is_plain_cpp(&self, input: &Path) -> bool {
        match &self.flags.language {
            Some(name) => name.starts_with("c++"),
            None => matches!(FileKind::of(input), Some(FileKind::Cpp | FileKind::CppHeader)),
        }
    }

    /// Fails, in Clang's words, if Clang refuses the flags.
    pub(super) fn target(&self, toolchain: &Toolchain) -> Result<Target, String> {
        let flags = &self.flags;
        if toolchain.version >= since::TAKES_ONE_ACTION {
            self.require_one_action()?;
        }
        self.require_valid_verify_flags()?;
        let mut triples = flags.triple.iter().chain(&flags.aux_triple);
        if toolchain.version < since::HAS_AMDGPU_TRIPLES
            && let Some(unknown) = triples.find(|triple| triple.starts_with("amdgpu"))
        {
            return Err(format!("unknown target triple '{unknown}'"));
        }
        let target = match flags.cpu.clone().or_else(|| flags.triple_processor()) {
            _ if self.is_portable() => toolchain.target(PORTABLE, &flags.features),
            _ if !flags.has_amd_triple() => toolchain.target(NO_PROCESSOR, &[]),
            // Target IDs belong to the driver.
            Some(cpu) if toolchain.processor(&cpu).is_none() => Err(TargetError::UnknownProcessor(cpu)),
            cpu => toolchain.target(cpu.as_deref().unwrap_or(NO_PROCESSOR), &flags.features),
        };
        target.map_err(|error| error.to_string())
    }

    fn require_valid_verify_flags(&self) -> Result<(), String> {
        let is_word = |prefix: &str| {
            prefix.starts_with(|c: char| c.is_ascii_alphabetic())
                && prefix.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
        };
        if let Some(prefix) = self.prefixes.iter().find(|prefix| !is_word(prefix)) {
            return Err(format!("invalid value '{prefix}' in '-verify='"));
        }
        match self.ignored_kinds.iter().find(|kind| !KINDS.contains(&kind.as_str())) {
            Some(kind) => Err(format!("invalid value '{kind}' in '-verify-ignore-unexpected='")),
            None => Ok(()),
        }
    }

    /// The driver puts `-main-file-name` after its own action, so that `-Xclang` can name another.
    fn require_one_action(&self) -> Result<(), String> {
        let is_action = |argument: &&String| ACTIONS.contains(&argument.as_str());
        let Some(last) = self.arguments.iter().rfind(is_action).filter(|&last| last != "-ast-dump") else {
            return Ok(());
        };
        for part in self.arguments.split(|argument| argument == "-main-file-name") {
            if let [first, _, ..] = part.iter().filter(is_action).collect::<Vec<_>>()[..] {
                return Err(format!("'{first}' action ignored; '{last}' action specified previously"));
            }
        }
        Ok(())
    }
}

/// The items of each `FLAG=a,b`, and `default` for each bare `FLAG`.
fn list_after(flag: &str, arguments: &[String], default: &[&str]) -> Vec<String> {
    let mut items = Vec::new();
    for rest in arguments.iter().filter_map(|argument| argument.strip_prefix(flag)) {
        match rest.strip_prefix('=') {
            Some(list) => items.extend(list.split_terminator(',')),
            None if rest.is_empty() => items.extend(default),
            None => {}
        }
    }
    items.into_iter().map(String::from).collect()
}
