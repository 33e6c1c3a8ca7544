//! The preprocessor: one pass for many targets, giving one merged stream of tokens.
//!
//! Each target sees exactly what `clang -E` gives for it. Targets move through a file together until a
//! macro on which they disagree splits them, and join again where their positions meet (`scanner`).
//! A file is scanned in stretches that end at an `#include`; a header's stretch is replayed wherever the
//! macros that it read have the same definitions (`stretch`, `run`). `docs/dev/preprocessor.md` has more.

mod absent_header;
mod arguments;
mod binding;
mod builtin_macros;
mod comments;
mod conditional;
mod configuration;
mod definition;
mod directive;
mod divergence;
mod error;
mod expand;
mod expander;
mod expression;
mod file;
mod guards;
mod guesses;
mod hidden_code;
mod include;
mod journal;
pub(crate) mod libraries;
mod line_marker;
mod macro_table;
mod origin;
mod pragma;
mod report;
mod run;
mod scanner;
mod search;
mod stale_guard;
mod stretch;
mod substitute;
#[cfg(test)]
mod tests;
mod unit;
mod workspace;

use std::path::Path;

pub use error::Error;
pub(crate) use error::Limit;
pub(crate) use guards::{Dependence, Guard, Guards, is_device_word};
pub(crate) use journal::Question;
pub(crate) use search::is_standard_header;
pub(crate) use stale_guard::{is_stale_gpu_macro, resembles_processor_macro};
pub use unit::Unit;
pub use workspace::Workspace;

use crate::options::CompileOptions;
use crate::toolchain::{Target, Toolchain};

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub path: &'a Path,
    pub options: &'a CompileOptions,
    pub toolchain: &'a Toolchain,
    /// From one to [`TargetSet::CAPACITY`](crate::target_set::TargetSet::CAPACITY).
    pub targets: &'a [Target],
}

pub fn preprocess(workspace: &Workspace, input: &Input<'_>) -> Result<Unit, Error> {
    let mut unit = run::run(&workspace.snapshot(), input)?;
    unit.workspace = Some(workspace.clone());
    Ok(unit)
}
