//! Checks `__builtin_amdgcn_*` calls and inline assembly as Clang would, for many GPUs at once.
//!
//! `docs/dev/architecture.md` has the code map.

mod gpu_names;
mod lsp;
mod port;
mod reach;
mod sema;
mod since;
mod suggest;

// Public only as far as the binary, the tests, the examples, the benchmarks and the fuzz targets need.
pub mod analysis;
pub mod assembly;
pub mod cli;
pub mod explain;
pub mod findings;
pub mod headers;
pub mod options;
pub mod output;
pub mod preprocess;
pub mod project;
pub mod rules;
pub mod source;
pub mod syntax;
pub mod target_set;
pub mod toolchain;
pub mod verify;

/// Runs one level of a recursion that only the input bounds.
#[inline]
pub(crate) fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}
