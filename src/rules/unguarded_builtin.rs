//! A builtin with features that is called for `amdgcnspirv` with nothing to show that the GPU will have them.
//!
//! ```cpp
//! if (__builtin_amdgcn_is_invocable(__builtin_amdgcn_sdot4)) sum = __builtin_amdgcn_sdot4(a, b, sum, false);
//! ```
//!
//! Clang goes by how the call is written, in dead and unused code too. An early return is no guard.

use super::check::{Check, Construct, File, Output, Rule, Site};
use super::problem::{Phase, Problem};
use super::typed_code::{Piece, TypedCode};
use crate::findings::{Code, Subject};
use crate::reach::{Use, Used};
use crate::sema::{BuiltinCall, Node, Op, Sema, last_part, without_parens};
use crate::since;
use crate::source::{Symbol, sym};
use crate::syntax::ast::{ExprKind, Pos, Span, StmtKind};
use crate::target_set::TargetSet;
use crate::toolchain::{FeatureSet, NO_PROCESSOR};

pub const RULE: Rule = Rule::under(Code::MissingFeature, start);

#[derive(Clone)]
enum Predicate {
    ProcessorIs(String),
    IsInvocable(Symbol),
}

/// Code that runs only where a predicate holds.
#[derive(Clone)]
struct Guarded {
    tokens: Span,
    predicate: Predicate,
    at: Pos,
    /// A guard does not reach into a lambda.
    function: Option<Span>,
}

#[derive(Clone)]
struct UnguardedBuiltins {
    sites: Vec<Pos>,
    portable: TargetSet,
    /// The outer before the inner.
    guarded: Vec<Guarded>,
}

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    let program = file.program;
    let portable = TargetSet::all(program.targets.len()).filter(|index| program.targets[index].is_portable());
    let applies = !portable.is_empty() && program.toolchain.version >= since::DEMANDS_GUARDS;
    let mut sites = if applies { file.builtins().to_vec() } else { Vec::new() };
    // The headers that come with such a Clang guard their calls, which the stand-ins for all releases cannot.
    sites.retain(|&at| !program.unit.used_stand_ins || !program.unit.in_system_header(at));
    Box::new(UnguardedBuiltins { sites, portable, guarded: Vec::new() })
}

impl<'f> Check<'f> for UnguardedBuiltins {
    fn sites(&self) -> &[Pos] {
        &self.sites
    }

    fn reads_syntax(&self) -> bool {
        true
    }

    fn start_pass(&mut self) {
        self.guarded.clear();
    }

    fn with_notes(&self) -> Option<Box<dyn Check<'f> + 'f>> {
        Some(Box::new(self.clone()))
    }

    fn as_written<'s>(&mut self, sema: &mut Sema<'s>, construct: Construct<'s>, out: &mut Output) {
        if !sema.split_by(self.portable) {
            return;
        }
        match construct {
            Construct::BuiltinCall(written)
                if written.call.scope.doubt().is_some() && has_unknown_argument(written.call) =>
            {
                let may_fail = self.problem(sema, written.call).is_some();
                if may_fail {
                    out.follow(written.call.at, Phase::Semantic);
                }
            }
            Construct::BuiltinCall(written) => out.problems.extend(self.problem(sema, written.call)),
            _ if let Some(piece) =
                Piece::written(sema, construct).filter(|it| it.owns_any(sema, &self.sites)) =>
            {
                self.add_guards(sema, piece, out);
            }
            _ => {}
        }
    }

    fn in_instance<'s>(&mut self, sema: &mut Sema<'s>, used: Use<'s>, out: &mut Output) {
        if let Used::Builtin(call, _) = used.what {
            out.problems.extend(self.problem(sema, call));
        }
    }

    fn if_reached<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        out.problems.extend(site.call().and_then(|call| self.problem(sema, call)));
    }
}

impl UnguardedBuiltins {
    fn add_guards<'s>(&mut self, sema: &mut Sema<'s>, piece: Piece<'s>, out: &mut Output) {
        if let Piece::Statement(statement, scope) = piece
            && let StmtKind::If { condition, then, otherwise, .. } = statement.kind
        {
            let node = sema.full_expr(condition, scope);
            self.add_guard(sema, node, condition.span, [Some(then.span), otherwise.map(|it| it.span)], out);
        }
        for node in TypedCode::of(sema, piece).nodes {
            if let Op::Conditional(condition, then, otherwise) = node.op {
                let arms = [then, otherwise].map(|arm| span_of_builtins(sema, arm));
                self.add_guard(sema, condition, Span::default(), arms, out);
            }
        }
    }

    /// Clang looks at nothing else in a condition that has a predicate.
    fn add_guard<'s>(
        &mut self,
        sema: &Sema<'s>,
        condition: &'s Node<'s>,
        written: Span,
        arms: [Option<Span>; 2],
        out: &mut Output,
    ) {
        let Some((call, holds)) = first_predicate(condition) else { return };
        let Some(predicate) = Predicate::of(call) else { return };
        if let (Predicate::ProcessorIs(inner), Some((outer, at))) = (&predicate, self.processor_at(call))
            && inner != outer
        {
            let message = format!(
                "conflicting check for AMDGCN processor '{}(\"{inner}\")' found in a scope already controlled by a check for AMDGCN processor",
                call.name
            );
            out.report(Problem::error(call.at, Code::CompileError, message, sema.alike.get()))
                .notes
                .push(guard_note(at));
        }
        for tokens in [Some(written), arms[usize::from(!holds)]].into_iter().flatten() {
            self.guarded.push(Guarded {
                tokens,
                predicate: predicate.clone(),
                at: call.at,
                function: function_of(call),
            });
        }
    }

    fn guards_of(&self, call: &BuiltinCall<'_>) -> impl DoubleEndedIterator<Item = &Guarded> {
        let (at, function) = (call.at, function_of(call));
        self.guarded.iter().filter(move |it| it.tokens.contains(at) && it.function == function && it.at != at)
    }

    fn processor_at(&self, call: &BuiltinCall<'_>) -> Option<(&str, Pos)> {
        self.guards_of(call).rev().find_map(|it| match &it.predicate {
            Predicate::ProcessorIs(name) => Some((name.as_str(), it.at)),
            Predicate::IsInvocable(_) => None,
        })
    }

    fn problem<'s>(&self, sema: &mut Sema<'s>, call: &BuiltinCall<'s>) -> Option<Problem> {
        let (toolchain, name) = (sema.toolchain, call.name);
        let needed = &toolchain.builtin(name.text())?.features;
        let is_asked_for =
            |it: &Guarded| matches!(it.predicate, Predicate::IsInvocable(asked) if asked == name);
        if needed.is_empty() || self.guards_of(call).any(is_asked_for) {
            return None;
        }
        let attribute = call
            .scope
            .function()
            .and_then(|it| sema.target_attribute(it))
            .map(|(_, text)| text)
            .unwrap_or_default();
        let guard = self.processor_at(call);
        let processor = guard
            .map(|(name, _)| name)
            .or(attribute.split(',').find_map(|it| it.trim().strip_prefix("arch=")));
        let mut given: Vec<_> = attribute.split(',').map(str::trim).filter(|_| guard.is_none()).collect();
        let target = toolchain.target(processor.unwrap_or(NO_PROCESSOR), &[]).ok()?;
        if processor.is_some() {
            given.extend(target.features.iter().chain(["wavefrontsize64"]));
        }
        if needed.satisfied_by(&given.into_iter().map(String::from).collect::<FeatureSet>()) {
            return None;
        }
        let lack = processor.map(|it| format!(", which '{it}' does not provide")).unwrap_or_default();
        let message = format!(
            "'{name}' cannot be invoked in the current context, as it requires the '{needed}' feature(s){lack}"
        );
        let help = (
            call.at,
            format!("a call for amdgcnspirv belongs inside 'if (__builtin_amdgcn_is_invocable({name}))'"),
        );
        Some(Problem {
            notes: if sema.options.driver_defaults && guard.is_none() {
                vec![help]
            } else {
                Vec::from_iter(guard.map(|(_, at)| guard_note(at)))
            },
            subject: Subject::None,
            ..Problem::error(call.at, Code::MissingFeature, message, sema.alike.get())
        })
    }
}

impl Predicate {
    fn of(call: &BuiltinCall<'_>) -> Option<Self> {
        match without_parens(call.args.first()?.1).kind {
            ExprKind::String(name) => Some(Self::ProcessorIs(String::from_utf8_lossy(name).into_owned())),
            ExprKind::Name(name) => Some(Self::IsInvocable(last_part(name).id)),
            _ => None,
        }
    }
}

/// With whether the condition is true where it holds. Clang takes `||` for a guard as it does `&&`.
fn first_predicate<'s>(condition: &'s Node<'s>) -> Option<(&'s BuiltinCall<'s>, bool)> {
    crate::deep(|| match condition.op {
        Op::Builtin(call)
            if ["_processor_is", "_is_invocable"].iter().any(|it| call.name.text().ends_with(it)) =>
        {
            Some((call, true))
        }
        Op::Convert(inner) => first_predicate(inner),
        Op::Unary(sym::BANG, inner) => {
            first_predicate(inner).filter(|&(_, holds)| holds).map(|(call, _)| (call, false))
        }
        Op::Logical { left, right, .. } => first_predicate(left).or_else(|| first_predicate(right)),
        _ => None,
    })
}

/// From the first builtin's call in an expression to the last.
fn span_of_builtins<'s>(sema: &mut Sema<'s>, node: &'s Node<'s>) -> Option<Span> {
    let mut code = TypedCode::default();
    code.add_node(sema, node);
    let calls =
        code.nodes.iter().filter_map(|it| if let Op::Builtin(call) = it.op { Some(call.span) } else { None });
    calls.reduce(|a, b| Span { start: a.start.min(b.start), end: a.end.max(b.end) })
}

fn has_unknown_argument(call: &BuiltinCall<'_>) -> bool {
    call.args.iter().any(|(node, _)| node.ty.doubt().is_some())
}

fn function_of(call: &BuiltinCall<'_>) -> Option<Span> {
    call.scope.function().map(|function| function.declared.decl.span)
}

fn guard_note(at: Pos) -> (Pos, String) {
    (at, "predicate guard, with establishes the context, inserted here".into())
}
