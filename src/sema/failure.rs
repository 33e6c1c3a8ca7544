//! Why a question about the program has no answer.

use super::Sema;
use crate::source::{Symbol, sym};
use crate::syntax::ast::Pos;

/// How deep instantiations and constant calls may nest. Clang allows 1,024 instantiations, each of
/// which takes a few levels here.
pub const MAX_DEPTH: u32 = 4096;
/// How much memory the instantiations and constants of one file may take.
pub const MAX_BYTES: usize = 1 << 30;

/// How many lookups, substitutions and statements the analysis of one file may go through.
pub const MAX_WORK: u64 = 40_000_000;

pub(super) const UNDECLARED: &str = "'{}' is not declared";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The construct is ill-formed, which is an answer where substitution may fail.
    Invalid,
    /// The expression is well-formed and has no value before run time.
    NotConstant,
    /// It names a template parameter that is still being deduced, or an element of an empty pack.
    Unbound,
    /// It depends on a parameter of a template that is not being instantiated.
    Dependent,
    Unknown,
}

#[derive(Debug)]
pub struct Failure {
    pub kind: FailureKind,
    pub at: Pos,
    /// `{}` stands for `name`.
    reason: &'static str,
    name: Symbol,
}

impl Failure {
    pub fn reason(&self) -> String {
        self.reason.replace("{}", self.name.text())
    }

    /// The name that no declaration was found for, if that is the reason.
    pub fn undeclared(&self) -> Option<Symbol> {
        (self.reason == UNDECLARED).then_some(self.name)
    }

    /// Whether the failure is ours rather than the program's.
    pub fn is_doubt(&self) -> bool {
        matches!(self.kind, FailureKind::Unknown | FailureKind::Dependent)
    }
}

pub type Fail<'a> = &'a Failure;
pub type Res<'a, T> = Result<T, Fail<'a>>;

/// Turns a failure of the program into `None`, and keeps a doubt.
pub(super) fn unless_invalid<T>(result: Res<'_, T>) -> Res<'_, Option<T>> {
    result.map(Some).or_else(|fail| if fail.is_doubt() { Err(fail) } else { Ok(None) })
}

impl<'a> Sema<'a> {
    pub(super) fn failure(&self, kind: FailureKind, reason: &'static str, name: Symbol) -> Fail<'a> {
        self.arena.alloc(Failure { kind, at: self.at, reason, name })
    }

    /// A failure of the analysis, where the program may well be right.
    pub fn doubt(&self, reason: &'static str) -> Fail<'a> {
        self.doubt_about(reason, sym::EMPTY)
    }

    pub fn doubt_about(&self, reason: &'static str, name: Symbol) -> Fail<'a> {
        self.failure(FailureKind::Unknown, reason, name)
    }

    pub(super) fn unknown<T>(&self, reason: &'static str) -> Res<'a, T> {
        self.unknown_about(reason, sym::EMPTY)
    }

    pub(super) fn unknown_about<T>(&self, reason: &'static str, name: Symbol) -> Res<'a, T> {
        Err(self.doubt_about(reason, name))
    }

    pub(super) fn invalid<T>(&self, reason: &'static str) -> Res<'a, T> {
        self.invalid_about(reason, sym::EMPTY)
    }

    pub(super) fn invalid_about<T>(&self, reason: &'static str, name: Symbol) -> Res<'a, T> {
        Err(self.failure(FailureKind::Invalid, reason, name))
    }

    pub(super) fn not_constant<T>(&self) -> Res<'a, T> {
        Err(self.failure(FailureKind::NotConstant, "the expression is not constant", sym::EMPTY))
    }

    /// Outside substitution the program is taken to be well-formed, so any failure is our own.
    pub fn as_doubt(&self, fail: Fail<'a>) -> Fail<'a> {
        if fail.is_doubt() { fail } else { self.arena.alloc(Failure { kind: FailureKind::Unknown, ..*fail }) }
    }

    /// Lets the analysis go on with an unknown part, except where validity is the question.
    pub(super) fn tolerate(&self, fail: Fail<'a>) -> Res<'a, Fail<'a>> {
        if self.probing || fail.kind == FailureKind::Unbound { Err(fail) } else { Ok(self.as_doubt(fail)) }
    }

    /// Runs `work` where a failure is an answer: substitution, `requires` and the type traits.
    pub(super) fn probe<T>(&mut self, work: impl FnOnce(&mut Self) -> Res<'a, T>) -> Res<'a, T> {
        self.nested(true, work)
    }

    pub(super) fn nested<T>(
        &mut self,
        probing: bool,
        work: impl FnOnce(&mut Self) -> Res<'a, T>,
    ) -> Res<'a, T> {
        if self.depth >= MAX_DEPTH {
            self.pass_limit(format!("templates or constant calls nest past the limit of {MAX_DEPTH} levels"));
        }
        self.work += 1;
        if self.work > MAX_WORK {
            self.pass_limit(format!("templates and constants pass the limit of {MAX_WORK} steps"));
        }
        if self.work.is_multiple_of(1024)
            && self.arena.allocated_bytes() - self.arena.chunk_capacity() > MAX_BYTES
        {
            self.pass_limit(format!(
                "instantiations and constants pass the limit of {} MiB",
                MAX_BYTES >> 20
            ));
        }
        if self.limit.is_some() {
            return self.unknown("a limit was passed");
        }
        let outer = (self.probing, self.at);
        self.probing = probing;
        self.depth += 1;
        let result = crate::deep(|| work(self));
        self.depth -= 1;
        (self.probing, self.at) = outer;
        result
    }

    pub fn pass_limit(&mut self, message: String) {
        self.limit.get_or_insert((self.at, message));
    }
}
