//! One file a rule: its explanation, examples and check. [`check`] has the hooks that a check can use.

pub(crate) mod activity;
mod backend_unsupported;
pub(crate) mod bad_argument;
pub(crate) mod changed_meaning;
pub(crate) mod check;
mod compile_error;
mod forced_inlining;
pub(crate) mod function_body;
mod generic_pointer;
mod guarded_jump;
mod inline_assembly;
mod labelled_intrinsic;
mod lanes;
mod lds_overflow;
mod limit;
pub(crate) mod missing_branch;
mod missing_feature;
mod missing_include;
pub(crate) mod narrow_lane_mask;
pub(crate) mod problem;
mod risky_builtins;
mod stale_guard;
mod static_assertion;
mod struct_operand;
pub(crate) mod stub_kernel;
mod target_attribute;
mod typed_code;
mod unavailable_name;
mod undecided;
mod unguarded_builtin;
mod unknown_builtin;
mod unread_header;
mod unsupported_instruction;
pub(crate) mod vector_cast;
pub(crate) mod warning_flags;

use self::check::Rule;
use crate::findings::Code;

/// In the order of the rule reference.
pub const RULES: &[Rule] = &[
    missing_feature::RULE,
    forced_inlining::RULE,
    unguarded_builtin::RULE,
    unknown_builtin::RULE,
    bad_argument::RULE,
    backend_unsupported::RULE,
    labelled_intrinsic::RULE,
    generic_pointer::RULE,
    lds_overflow::RULE,
    unavailable_name::RULE,
    unsupported_instruction::RULE,
    inline_assembly::RULE,
    stale_guard::RULE,
    undecided::RULE,
    missing_include::RULE,
    unread_header::RULE,
    compile_error::RULE,
    static_assertion::RULE,
    target_attribute::RULE,
    guarded_jump::RULE,
    limit::RULE,
    narrow_lane_mask::RULE,
    stub_kernel::RULE,
    missing_branch::RULE,
    changed_meaning::RULE,
];

/// Every code that can be reported.
pub fn codes() -> impl Iterator<Item = Code> + Clone {
    RULES.iter().filter(|rule| rule.explanation.is_some()).map(|rule| rule.code)
}

pub fn explanation(code: Code) -> &'static str {
    RULES.iter().filter(|rule| rule.code == code).find_map(|rule| rule.explanation).unwrap_or_default()
}
