//! What Clang does about a misspelt builtin, which depends on those that it has already seen.

use rustc_hash::FxHashMap;

use super::check_against;
use crate::rules::check::{Output, WrittenCall};
use crate::rules::problem::Problem;
use crate::rules::{unknown_builtin, warning_flags};
use crate::sema::{BuiltinCall, Sema};
use crate::since;
use crate::source::Symbol;
use crate::syntax::ast::{Pos, Span};

#[derive(Clone, Default)]
pub struct Typos {
    /// Where Clang has declared each builtin.
    first_uses: FxHashMap<Symbol, Pos>,
    /// In C, the first call of an unknown name declares it for the rest of the block.
    implicitly_declared: FxHashMap<Symbol, Span>,
}

impl Typos {
    pub fn note_use(&mut self, call: &BuiltinCall<'_>) {
        self.first_uses.entry(call.name).or_insert(call.at);
    }

    /// Reports the call of an unknown builtin, with any suggestion and what Clang says of the corrected call.
    pub fn report<'a>(
        &mut self,
        sema: &mut Sema<'a>,
        written: WrittenCall<'a>,
        mut problem: Problem,
        out: &mut Output,
    ) {
        let call = written.call;
        if self.implicitly_declared.get(&call.name).is_some_and(|block| block.contains(call.at)) {
            return;
        }
        if problem.group == Some(warning_flags::IMPLICIT_DECLARATION) {
            self.implicitly_declared.insert(call.name, written.block);
        }
        let (toolchain, name) = (sema.toolchain, call.name.text());
        let is_declared = |name: &str| self.first_uses.contains_key(&Symbol::identifier(name));
        // C only finds a builtin that is declared. Inside an expression, that must be the nearest one of all.
        let meant = if sema.is_cpp {
            toolchain.closest_callable(name, call.args.len())
        } else if problem.group.is_some() {
            None
        } else if written.starts_statement {
            toolchain.closest_among(name, |it| is_declared(&it.name))
        } else {
            toolchain.closest_callable(name, call.args.len()).filter(|it| is_declared(&it.name))
        };
        let Some(meant) = meant else { return out.problems.push(problem) };
        problem.message = unknown_builtin::misspelt(name, meant);
        let declared_at = *self.first_uses.entry(Symbol::identifier(&meant.name)).or_insert(call.at);
        if declared_at != call.at || toolchain.version < since::NOTES_ONLY_EARLIER_USES {
            problem.notes.push((declared_at, format!("'{}' declared here", meant.name)));
        }
        let corrected = check_against(sema, call, meant).problems;
        out.problems.push(problem);
        out.problems.extend(corrected.into_iter().map(|it| Problem { only_for_verify: true, ..it }));
    }
}
