//! `target` attributes that Clang ignores or refuses.

use super::Reader;
use crate::findings::Code;
use crate::rules::problem::Phase;
use crate::rules::warning_flags::IGNORED_ATTRIBUTES;
use crate::sema::{Function, Side, target_text};
use crate::syntax::ast::{Attribute, BodyRef, Specifiers, TypeOrExpr};
use crate::target_set::TargetSet;
use crate::toolchain::{AttributeProblem, BUILTIN_PREFIX};

/// The first version that settles a function's features at any builtin in it.
const SETTLES_FEATURES_EARLY: u8 = 20;

impl<'a> Reader<'_, 'a> {
    pub(super) fn attribute(&mut self, attribute: &Attribute<'a>, function: &Function<'a>) {
        let (Some(text), [TypeOrExpr::Expr(string)]) = (target_text(attribute), attribute.args) else {
            return;
        };
        // A pragma gives one attribute to many functions.
        let is_new = self.met.insert(attribute.at);
        for index in self.sema.alike.get().iter() {
            let outside = &self.sema.targets[index];
            let (inside, problem) = self.sema.toolchain.with_target_attribute(outside, &text);
            if function.has(Specifiers::ALWAYS_INLINE) && inside.features != outside.features {
                self.written.forced_inline.push(function.declared.decl.span.end - 1);
            }
            let problem = match problem {
                Some(AttributeProblem::Warning(message)) if is_new => {
                    self.report(string.span.start, Code::CompileError, message).warn(IGNORED_ATTRIBUTES)
                }
                Some(AttributeProblem::Error(message)) if let Some(phase) = self.settling_phase(function) => {
                    let problem = self.report(string.span.start, Code::CompileError, message);
                    problem.phase = phase;
                    problem
                }
                _ => continue,
            };
            problem.targets = TargetSet::only(index);
        }
    }

    /// When Clang is sure to work out the function's features.
    fn settling_phase(&self, function: &Function<'a>) -> Option<Phase> {
        let mut tokens = self.sema.tokens(function.declared.decl.span).iter();
        let is_early = self.sema.toolchain.version >= SETTLES_FEATURES_EARLY
            && !function.scope.in_template()
            && tokens.any(|token| token.sym.text().starts_with(BUILTIN_PREFIX));
        let is_emitted = function.is_always_emitted()
            && !matches!(function.body_ref(), BodyRef::None)
            && self.sema.side(function.declared) != Side::Host;
        if is_early { Some(Phase::Semantic) } else { is_emitted.then_some(Phase::CodeGeneration) }
    }
}
