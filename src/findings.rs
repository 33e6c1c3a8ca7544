//! What an analysis reports, before any output format.

use std::ops::AddAssign;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::source::{Origin, Place, SourceFile, Symbol};
use crate::target_set::TargetSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Code {
    MissingFeature,
    UnknownBuiltin,
    BadArgument,
    BackendUnsupported,
    UnsupportedInstruction,
    StaleGuard,
    Undecided,
    MissingInclude,
    /// `#error`, a failed `static_assert`, or a malformed directive.
    CompileError,
    /// The input is past a stated limit, so the file was not checked.
    Limit,
    /// A code that only its own rule speaks of.
    Named(&'static str),
}

impl Code {
    /// As output, configuration and suppression comments spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::MissingFeature => "missing-feature",
            Self::UnknownBuiltin => "unknown-builtin",
            Self::BadArgument => "bad-argument",
            Self::BackendUnsupported => "backend-unsupported",
            Self::UnsupportedInstruction => "unsupported-instruction",
            Self::StaleGuard => "stale-guard",
            Self::Undecided => "undecided",
            Self::MissingInclude => "missing-include",
            Self::CompileError => "compile-error",
            Self::Limit => "limit",
            Self::Named(name) => name,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    Error,
    Warning,
    /// Only where `verify` and `cc1` copy a note that Clang prints alone.
    Note,
}

/// What a finding means for the build, whatever level the user gives its rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Effect {
    Harmless,
    /// The file is undecided.
    MayFail,
    Fails,
}

impl Effect {
    /// A warning leaves the file undecided if its rule is about something that stops a build.
    pub fn usual(code: Code, level: Level) -> Self {
        match (code, level) {
            (Code::Limit, _) => Self::MayFail,
            (_, Level::Error) => Self::Fails,
            (Code::StaleGuard | Code::BadArgument, _) => Self::Harmless,
            _ => Self::MayFail,
        }
    }
}

/// What a finding is about, for help lines and fixes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    None,
    /// A known builtin, by its full name.
    Builtin(String),
    /// A constant argument of a builtin; the index counts from 0.
    Immediate {
        builtin: String,
        index: usize,
        value: i128,
    },
    /// In lower case, with any encoding suffix.
    Instruction(String),
    /// A modifier such as `row_bcast`, on an instruction that the GPU has.
    Modifier {
        mnemonic: String,
        modifier: String,
    },
    /// A name to replace at the finding's place.
    Misspelling {
        replacement: String,
    },
}

#[derive(Clone, Debug)]
pub struct Note {
    pub message: String,
    pub place: Option<Place>,
}

/// The kernels that reach a finding on some of its targets.
#[derive(Clone, Debug)]
pub struct Kernels {
    pub names: Vec<&'static str>,
    pub targets: TargetSet,
}

/// Text to put into a file.
#[derive(Clone, Debug)]
pub struct Insertion {
    pub file: Arc<SourceFile>,
    pub offset: u32,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub code: Code,
    pub level: Level,
    pub effect: Effect,
    pub message: String,
    pub origin: Origin,
    pub targets: TargetSet,
    /// Clang's own notes, or the chain from the kernel to the call.
    pub notes: Vec<Note>,
    pub subject: Subject,
    /// The whole statement around the finding, where it can be wrapped in a guard.
    pub statement: Option<Place>,
    pub kernels: Vec<Kernels>,
    /// What `--fix` writes: together these mend the finding, and cannot change a result.
    pub fix: Vec<Insertion>,
}

impl Finding {
    pub fn new(code: Code, level: Level, message: String, origin: Origin, targets: TargetSet) -> Self {
        Self {
            code,
            level,
            effect: Effect::usual(code, level),
            message,
            origin,
            targets,
            notes: Vec::new(),
            subject: Subject::None,
            statement: None,
            kernels: Vec::new(),
            fix: Vec::new(),
        }
    }
}

/// What the preprocessor took from the checkout, beyond the flags.
#[derive(Clone, Debug, Default)]
pub struct Inferences {
    /// The folders in which headers were found.
    pub header_folders: Vec<PathBuf>,
    /// The files that stood for generated headers.
    pub templates: Vec<PathBuf>,
    /// Undefined macros whose conditions left out builtin calls.
    pub hiding_macros: Vec<Symbol>,
}

/// How much an analysis did, in counts that a busy machine cannot blur.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub tokens: u64,
    /// One for each group of targets that read the file alike.
    pub passes: u64,
    /// The functions and other pieces of code that were walked.
    pub vertices: u64,
    /// Lookups, substitutions and statements that were evaluated.
    pub steps: u64,
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.passes += other.passes;
        self.vertices += other.vertices;
        self.steps += other.steps;
    }
}

/// The result for one file, one Clang version and a list of targets.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Builtin calls with an argument whose type is not known.
    pub unchecked_calls: Vec<Place>,
    /// The kernels defined outside system headers.
    pub kernels: Vec<String>,
    /// Every file that was read, the main one first.
    pub files: Vec<Arc<SourceFile>>,
    /// Whether built-in declarations stood in for HIP's or the C++ library's headers.
    pub used_stand_ins: bool,
    pub inferences: Inferences,
    pub work: Work,
    /// For the matrix by kernel: each with the kernel's name and the targets that it holds for.
    pub marks: Vec<(&'static str, Mark, TargetSet)>,
}

/// What the matrix shows of a kernel that builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    /// It is empty or only aborts.
    Stub,
    /// The bytes of LDS that its largest instance takes.
    Lds(u64),
}
