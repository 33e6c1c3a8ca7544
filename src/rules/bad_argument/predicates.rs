//! `processor_is` and `is_invocable`, which take a name where other builtins take a value.

use super::{Check, Step, Stop};
use crate::sema::{Op, last_part, without_parens};
use crate::syntax::ast::ExprKind;

impl Check<'_, '_> {
    pub(super) fn processor_is(&mut self) -> Step {
        let &(_, syntax) = self.call.args.first().ok_or(Stop)?;
        let ExprKind::String(name) = without_parens(syntax).kind else {
            return self.reject(self.start, self.demand("a string literal"));
        };
        let name = String::from_utf8_lossy(name);
        if self.sema.toolchain.processor(&name).is_some() {
            return Ok(());
        }
        let demand = self.demand("a valid AMDGCN processor identifier");
        self.reject(self.start, format!("{demand}; '{name}' is not valid"))
    }

    pub(super) fn is_invocable(&mut self) -> Step {
        let &(node, syntax) = self.call.args.first().ok_or(Stop)?;
        // A reserved name that nothing declares is taken for a builtin.
        if let ExprKind::Name(name) = without_parens(syntax).kind
            && matches!(node.op, Op::Unresolved(..))
            && last_part(name).id.text().starts_with("__")
        {
            return Ok(());
        }
        let demand = self.demand("either a target agnostic builtin or an AMDGCN target specific builtin");
        self.reject(syntax.span.start, demand)
    }

    fn demand(&self, what: &str) -> String {
        format!("the argument to {} must be {what}", self.builtin.name)
    }
}
