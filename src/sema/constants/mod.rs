//! Constant evaluation.

pub mod arithmetic;
pub mod calls;
pub mod eval;
pub mod intrinsics;
pub mod place;
pub mod statements;
