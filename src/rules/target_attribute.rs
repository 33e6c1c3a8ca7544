//! `target` attributes that Clang ignores or refuses.

use rustc_hash::FxHashSet;

use super::check::{Check, Construct, File, Output, Rule};
use super::problem::{Phase, Problem};
use super::warning_flags::IGNORED_ATTRIBUTES;
use crate::findings::Code;
use crate::sema::{Function, Sema, Side, target_text};
use crate::since;
use crate::source::{Symbol, TokenKind};
use crate::syntax::ast::{BodyRef, Pos, TypeOrExpr};
use crate::target_set::TargetSet;
use crate::toolchain::{AttributeProblem, BUILTIN_PREFIX};

pub const RULE: Rule = Rule::under(Code::CompileError, start);

struct TargetAttributes {
    sites: Vec<Pos>,
    /// A pragma gives one attribute to many functions, and Clang warns of it once.
    seen: FxHashSet<Pos>,
}

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    Box::new(TargetAttributes { sites: sites(file), seen: FxHashSet::default() })
}

/// Whether features may differ between the functions of the file.
pub fn is_used(file: &File<'_>) -> bool {
    !sites(file).is_empty()
}

/// A token in each function that may have the attribute. Under a pragma, those are the ones that call a builtin.
pub fn sites(file: &File<'_>) -> Vec<Pos> {
    let mut sites = file.positions_of(["target", "__target__"].map(Symbol::identifier));
    sites.retain(|&at| file.program.stream.symbol_at(at + 2).kind() == TokenKind::String);
    if file.pragmas().any(|pragma| pragma.text().contains("attribute") && pragma.text().contains("target")) {
        sites.extend(file.builtins());
        sites.sort_unstable();
    }
    sites
}

impl Check<'_> for TargetAttributes {
    fn sites(&self) -> &[Pos] {
        &self.sites
    }

    fn reads_syntax(&self) -> bool {
        true
    }

    fn start_pass(&mut self) {
        self.seen.clear();
    }

    fn as_written<'s>(&mut self, sema: &mut Sema<'s>, construct: Construct<'s>, out: &mut Output) {
        let Construct::Function(function, _) = construct else { return };
        for attribute in function.declared.decl.attributes {
            let (Some(text), [TypeOrExpr::Expr(string)]) = (target_text(attribute), attribute.args) else {
                continue;
            };
            let is_new = self.seen.insert(attribute.at);
            for index in sema.alike.get().iter() {
                let error = |message| {
                    Problem::error(string.span.start, Code::CompileError, message, TargetSet::only(index))
                };
                match sema.toolchain.with_target_attribute(&sema.targets[index], &text).1 {
                    Some(AttributeProblem::Warning(message)) if is_new => {
                        out.report(error(message)).warn(IGNORED_ATTRIBUTES);
                    }
                    Some(AttributeProblem::Error(message))
                        if let Some(phase) = settling_phase(sema, function) =>
                    {
                        out.report(error(message)).phase = phase;
                    }
                    _ => {}
                }
            }
        }
    }
}

/// When Clang is sure to work out the function's features.
fn settling_phase<'a>(sema: &Sema<'a>, function: &Function<'a>) -> Option<Phase> {
    let mut tokens = sema.tokens(function.declared.decl.span).iter();
    let is_early = sema.toolchain.version >= since::SETTLES_FEATURES_EARLY
        && !function.scope.in_template()
        && tokens.any(|token| token.sym.text().starts_with(BUILTIN_PREFIX));
    let is_emitted = function.is_always_emitted()
        && !matches!(function.body_ref(), BodyRef::None)
        && sema.side(function.declared) != Side::Host;
    if is_early { Some(Phase::Semantic) } else { is_emitted.then_some(Phase::CodeGeneration) }
}
