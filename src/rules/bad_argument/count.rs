//! The number of arguments.

use std::ops::RangeInclusive;

use super::{Check, Step};
use crate::syntax::ast::Pos;

impl Check<'_, '_> {
    /// Against the signature.
    pub(super) fn count(&mut self) -> Step {
        let signature = self.builtin.signature();
        let (wanted, given) = (signature.params.len(), self.call.args.len());
        if given < wanted {
            let bound = if signature.variadic { "at least " } else { "" };
            self.wrong_count(self.closing_parenthesis(), "few", format!("{bound}{wanted}"))
        } else if given > wanted && !signature.variadic {
            self.wrong_count(self.start_of(wanted), "many", wanted.to_string())
        } else {
            Ok(())
        }
    }

    /// For a builtin that counts its own arguments, which Clang words a little differently.
    pub(super) fn count_within(&mut self, allowed: RangeInclusive<usize>) -> Step {
        let (given, at) = (self.call.args.len(), self.closing_parenthesis());
        if given < *allowed.start() {
            self.wrong_count(at, "few", allowed.start().to_string())
        } else if given > *allowed.end() {
            self.wrong_count(at, "many", format!("at most {}", allowed.end()))
        } else {
            Ok(())
        }
    }

    fn closing_parenthesis(&self) -> Pos {
        self.call.span.end - 1
    }

    fn wrong_count(&mut self, at: Pos, few_or_many: &str, expected: String) -> Step {
        let given = self.call.args.len();
        self.reject(
            at,
            format!("too {few_or_many} arguments to function call, expected {expected}, have {given}"),
        )
    }
}
