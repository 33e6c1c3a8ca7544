//! Why a question about the program has no answer.

use std::fmt;

use super::{Mistake, Sema, Ty};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{ItemId, Pos};

/// How deep instantiations and constant calls may nest. Clang allows 1,024 instantiations, each of
/// which takes a few levels here.
pub const MAX_DEPTH: u32 = 4096;
/// How much memory the instantiations and constants of one file may take.
pub const MAX_BYTES: usize = 1 << 30;

/// How many lookups, substitutions and statements the analysis of one file may go through.
pub const MAX_WORK: u64 = 40_000_000;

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

/// What went wrong. Each cause is about the failure's `name`.
#[derive(Clone, Copy)]
pub enum Cause<'a> {
    Undeclared,
    NotInNamespace(ItemId),
    NoMember(Ty<'a>),
    /// The class is only declared.
    Undefined(Ty<'a>),
    /// `for_count` if each overload takes another number of arguments.
    NoViableOverload {
        for_count: bool,
    },
    ArgumentCount,
    Deleted,
    /// A call's name may yet be found through its arguments, and a template may well ask whether it is.
    NotFoundByArguments,
    /// A constant expression reads the variable, or calls the function, of that name. Other reasons have no name.
    NotConstant,
    /// No overload is viable, since one has a template argument that is not constant for the sake of that name.
    NoConstantForTemplate,
    Mistake(&'a Mistake<'a>),
    /// A reason that nothing needs to tell from the others, in which `{}` stands for the name.
    Other(&'static str),
}

pub struct Failure<'a> {
    pub kind: FailureKind,
    pub cause: Cause<'a>,
    pub at: Pos,
    pub name: Symbol,
}

impl Failure<'_> {
    pub fn reason(&self) -> String {
        let reason = match self.cause {
            Cause::Undeclared | Cause::NotInNamespace(_) | Cause::NotFoundByArguments => {
                "'{}' is not declared"
            }
            Cause::NoMember(_) => "no member '{}' was found",
            Cause::Undefined(_) => "'{}' is not defined",
            Cause::ArgumentCount => "the number of arguments is wrong",
            Cause::NoViableOverload { .. } => "no overload of '{}' is viable",
            Cause::Deleted => "'{}' is deleted",
            Cause::NotConstant if self.name == sym::EMPTY => "the expression is not constant",
            Cause::NotConstant | Cause::NoConstantForTemplate => "'{}' is not constant",
            Cause::Mistake(Mistake::Ambiguous(_)) => "a call of '{}' is ambiguous",
            Cause::Mistake(_) => "the operation does not apply to these types",
            Cause::Other(reason) => reason,
        };
        reason.replace("{}", self.name.text())
    }

    /// The name that no declaration was found for, if that is the cause.
    pub fn undeclared(&self) -> Option<Symbol> {
        matches!(self.cause, Cause::Undeclared | Cause::NotInNamespace(_) | Cause::NotFoundByArguments)
            .then_some(self.name)
    }

    /// Whether the failure is ours rather than the program's.
    pub fn is_doubt(&self) -> bool {
        matches!(self.kind, FailureKind::Unknown | FailureKind::Dependent)
    }
}

impl fmt::Debug for Failure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {}: {}", self.kind, self.at, self.reason())
    }
}

pub type Fail<'a> = &'a Failure<'a>;
pub type Res<'a, T> = Result<T, Fail<'a>>;

/// Turns a failure of the program into `None`, and keeps a doubt.
pub(super) fn unless_invalid<T>(result: Res<'_, T>) -> Res<'_, Option<T>> {
    result.map(Some).or_else(|fail| if fail.is_doubt() { Err(fail) } else { Ok(None) })
}

impl<'a> Sema<'a> {
    /// Runs `work` for the token at `at`, where its failures and the calls that nobody writes are placed.
    pub(super) fn located<T>(&mut self, at: Pos, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.at, at);
        let result = work(self);
        self.at = outer;
        result
    }

    pub(super) fn failure_by(&self, kind: FailureKind, cause: Cause<'a>, name: Symbol) -> Fail<'a> {
        self.arena.alloc(Failure { kind, cause, at: self.at, name })
    }

    pub(super) fn failure(&self, kind: FailureKind, reason: &'static str, name: Symbol) -> Fail<'a> {
        self.failure_by(kind, Cause::Other(reason), name)
    }

    /// A failure of the analysis, where the program may well be right.
    pub fn doubt_at(&self, at: Pos, reason: &'static str) -> Fail<'a> {
        self.doubt_at_name(at, reason, sym::EMPTY)
    }

    /// The same, where `{}` in the reason stands for `name`.
    pub fn doubt_at_name(&self, at: Pos, reason: &'static str, name: Symbol) -> Fail<'a> {
        self.arena.alloc(Failure { kind: FailureKind::Unknown, cause: Cause::Other(reason), at, name })
    }

    pub(super) fn doubt(&self, reason: &'static str) -> Fail<'a> {
        self.doubt_about(reason, sym::EMPTY)
    }

    pub(super) fn doubt_about(&self, reason: &'static str, name: Symbol) -> Fail<'a> {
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

    pub(super) fn invalid_by<T>(&self, cause: Cause<'a>, name: Symbol) -> Res<'a, T> {
        Err(self.failure_by(FailureKind::Invalid, cause, name))
    }

    pub(super) fn not_constant<T>(&self) -> Res<'a, T> {
        Err(self.failure_by(FailureKind::NotConstant, Cause::NotConstant, sym::EMPTY))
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
        if self.work.is_multiple_of(1024) && self.bytes_used() > MAX_BYTES {
            self.pass_limit(format!(
                "instantiations and constants pass the limit of {} MiB",
                MAX_BYTES >> 20
            ));
        }
        if self.limit.is_some() {
            return self.unknown("a limit was passed");
        }
        let outer = std::mem::replace(&mut self.probing, probing);
        self.depth += 1;
        let result = crate::deep(|| work(self));
        self.depth -= 1;
        self.probing = outer;
        result
    }

    pub(super) fn pass_limit(&mut self, message: String) {
        self.pass_limit_at(self.at, message);
    }

    pub fn pass_limit_at(&mut self, at: Pos, message: String) {
        self.limit.get_or_insert((at, message));
    }
}
