//! One error-tolerant parser for C, OpenCL C and HIP C++.
//!
//! [`outline`] skims a whole token stream once, for all targets, and lists its declarations.
//! A [`Parser`] then builds the tree of one declaration or body on demand, as one target sees it.
//! `docs/dev/parser.md` has the design.

pub(crate) mod ast;
mod extents;
mod keywords;
mod meaning;
mod name_index;
mod outline;
mod parse;
mod pragmas;
mod skim;
mod stream;
#[cfg(test)]
mod tests;
mod undefined_macros;

pub(crate) use keywords::{Keywords, spellings_of};
pub(crate) use outline::Item;
pub use outline::{ItemKind, Outline};
pub use parse::Parser;
pub(crate) use skim::SkimError;
pub use skim::outline;
pub use stream::Stream;

/// How deep brackets may nest. Clang stops at 256, or 2048 in later versions.
pub const MAX_NESTING: usize = 2048;

/// How deep a tree may be. Each operator of a sum, `else if` and `case` label adds a level.
pub const MAX_TREE_DEPTH: usize = 20_000;

/// How many steps, on average, the parser may spend on a token to settle what it means.
pub const MAX_STEPS_PER_TOKEN: usize = 64;

fn nesting_limit_message() -> String {
    format!("brackets nest deeper than the limit of {MAX_NESTING}")
}
