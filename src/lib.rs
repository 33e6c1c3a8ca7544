//! Checks `__builtin_amdgcn_*` calls and inline assembly as Clang would, for many GPUs at once.
//!
//! `docs/dev/architecture.md` has the code map.

pub mod analysis;

pub mod assembly;

pub mod cli;

pub mod explain;

pub mod findings;

pub mod gpu_names;

pub mod headers;

pub mod lsp;

pub mod options;

pub mod output;

pub mod port;

pub mod preprocess;

pub mod project;

pub mod reach;

pub mod rules;

mod since;

pub mod source;

mod suggest;

pub mod syntax;

pub mod target_set;

pub mod toolchain;

pub mod verify;

pub mod sema;

/// Runs one level of a recursion that only the input bounds.
#[inline]
pub(crate) fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}
