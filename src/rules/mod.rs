//! One file a rule: its explanation, examples and check.
//!
//! [`problem`] is what a check gives, and [`warning_flags`] settles its level. [`forced_inlining`] and [`guarded_jump`]
//! report under the codes of other rules. The rules that the preprocessor finds have only their explanation here.

pub mod backend_unsupported;
pub mod bad_argument;
pub mod compile_error;
pub mod forced_inlining;
pub mod guarded_jump;
pub mod limit;
pub mod missing_feature;
pub mod missing_include;
pub mod problem;
pub mod stale_guard;
pub mod undecided;
pub mod unknown_builtin;
pub mod unsupported_instruction;
pub mod warning_flags;
