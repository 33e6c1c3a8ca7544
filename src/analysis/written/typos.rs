//! What Clang does about a misspelt builtin, which depends on those that it has already seen.

use super::Reader;
use crate::rules::problem::Problem;
use crate::rules::{bad_argument, unknown_builtin};
use crate::sema::BuiltinCall;
use crate::source::Symbol;

/// The first version in which a suggestion alone does not declare a builtin beforehand.
const NOTES_ONLY_EARLIER_USES: u8 = 19;

impl<'a> Reader<'_, 'a> {
    /// Adds the suggestion's note, and what Clang says of the call once it has corrected the name.
    pub(super) fn correct(&mut self, call: &'a BuiltinCall<'a>, mut problem: Problem) {
        let (toolchain, name) = (self.sema.toolchain, call.name.text());
        let meant = if self.sema.is_cpp {
            toolchain.closest_callable(name, call.args.len())
        } else if problem.group.is_none() && self.statement_start == call.at {
            // C only finds a builtin that is declared, and only looks at the start of a statement.
            toolchain.closest_among(name, |it| self.first_uses.contains_key(&Symbol::identifier(&it.name)))
        } else {
            None
        };
        let Some(meant) = meant else { return self.written.problems.push(problem) };
        problem.message = unknown_builtin::misspelt(name, meant);
        let declared_at = *self.first_uses.entry(Symbol::identifier(&meant.name)).or_insert(call.at);
        if declared_at != call.at || toolchain.version < NOTES_ONLY_EARLIER_USES {
            problem.notes.push((declared_at, format!("'{}' declared here", meant.name)));
        }
        let corrected = bad_argument::check_against(self.sema, call, meant).problems;
        self.written.problems.push(problem);
        self.written.problems.extend(corrected.into_iter().map(|it| Problem { only_for_verify: true, ..it }));
    }
}
