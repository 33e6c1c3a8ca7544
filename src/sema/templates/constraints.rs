//! Whether constraints hold, and which of two declarations is the more constrained.

use std::cmp::Ordering;

use super::arguments::Given;
use crate::sema::names::lookup::{Want, last_part};
use crate::sema::{Declared, Entity, Env, FailureKind, Res, ScopeKind, Sema};
use crate::source::sym;
use crate::syntax::ast::{DeclKind, Expr, ExprKind, Name, Param, Requirement, TemplateParamKind};

/// What one constraint counts for. A choice between two counts for a little less than either.
const ATOM: usize = 1 << 20;

impl<'a> Sema<'a> {
    /// The constraints in a template's head, for the arguments in `scope`.
    pub(in crate::sema) fn constraints_hold(
        &mut self,
        declared: Declared<'a>,
        scope: Env<'a>,
    ) -> Res<'a, bool> {
        let (Some(head), ScopeKind::Template(params, slots)) = (declared.head, &scope.kind) else {
            return Ok(true);
        };
        for (param, slot) in params.iter().zip(*slots) {
            let (TemplateParamKind::Type(Some(concept)), Some(arg)) = (param.kind, slot.get()) else {
                continue;
            };
            for &element in arg.elements() {
                if !self.models(self.arg_as_given(element), concept, scope)? {
                    return Ok(false);
                }
            }
        }
        head.requires.map_or(Ok(true), |clause| self.satisfies(clause, scope))
    }

    fn models(&mut self, subject: Given<'a>, concept: Name<'a>, scope: Env<'a>) -> Res<'a, bool> {
        self.holds(|sema| {
            let entity = sema.resolve_bare(concept, scope, Want::Any)?;
            let mut args = sema.givens(last_part(concept).args.unwrap_or_default(), scope)?;
            args.insert(0, subject);
            match sema.instantiate(sema.as_template(entity)?, &args)? {
                Entity::Expr(node) => Ok(sema.required_integer(node)? != 0),
                _ => sema.unknown("a constraint is not a concept"),
            }
        })
    }

    /// In a constraint, what is ill-formed is false.
    fn holds(&mut self, test: impl FnOnce(&mut Self) -> Res<'a, bool>) -> Res<'a, bool> {
        self.probe(test).or_else(|fail| if fail.kind == FailureKind::Invalid { Ok(false) } else { Err(fail) })
    }

    pub(in crate::sema) fn satisfies(&mut self, constraint: &'a Expr<'a>, scope: Env<'a>) -> Res<'a, bool> {
        self.holds(|sema| match constraint.kind {
            ExprKind::Paren(inner) => sema.satisfies(inner, scope),
            ExprKind::Binary(op @ (sym::AND_AND | sym::OR_OR), a, b) => {
                let stops_at = op == sym::OR_OR;
                match sema.satisfies(a, scope) {
                    Ok(value) if value == stops_at => Ok(value),
                    first => sema
                        .satisfies(b, scope)
                        .and_then(|second| if second == stops_at { Ok(second) } else { first }),
                }
            }
            _ => Ok(sema.constant_integer(constraint, scope)? != 0),
        })
    }

    /// The value of a `requires` expression.
    pub(in crate::sema) fn requirements_hold(
        &mut self,
        params: &'a [Param<'a>],
        all: &'a [Requirement<'a>],
        scope: Env<'a>,
    ) -> Res<'a, bool> {
        self.holds(|sema| {
            let scope = sema.declare_parameters(params, scope)?.scope;
            for requirement in all {
                let holds = match *requirement {
                    Requirement::Type(ty) => sema.resolve_type(ty, scope).map(|_| true)?,
                    Requirement::Nested(constraint) => sema.satisfies(constraint, scope)?,
                    Requirement::Expr { expr, is_noexcept, concept } => {
                        let node = sema.expr(expr, scope)?;
                        let ty = sema.type_with_category(node);
                        (!is_noexcept || sema.is_noexcept(expr, scope)?)
                            && concept
                                .map_or(Ok(true), |concept| sema.models(Given::Type(ty), concept, scope))?
                    }
                };
                if !holds {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    /// A program in which both are viable is only valid if one subsumes the other, and that one
    /// has more conjuncts.
    pub(in crate::sema) fn compare_constraints(&mut self, a: Declared<'a>, b: Declared<'a>) -> Ordering {
        self.count_constraints(a).cmp(&self.count_constraints(b))
    }

    fn count_constraints(&mut self, declared: Declared<'a>) -> usize {
        let clauses =
            declared.head.and_then(|head| head.requires).into_iter().chain(declared.trailing_requires());
        let mut count = clauses.map(|clause| self.count_conjuncts(clause, declared.home)).sum();
        for param in declared.params() {
            if let TemplateParamKind::Type(Some(concept)) = param.kind {
                count += self.count_in_concept(concept, declared.home);
            }
        }
        count
    }

    fn count_conjuncts(&mut self, constraint: &'a Expr<'a>, scope: Env<'a>) -> usize {
        match constraint.kind {
            ExprKind::Paren(inner) => self.count_conjuncts(inner, scope),
            ExprKind::Binary(sym::AND_AND, a, b) => {
                self.count_conjuncts(a, scope) + self.count_conjuncts(b, scope)
            }
            ExprKind::Binary(sym::OR_OR, a, b) => {
                self.count_conjuncts(a, scope).min(self.count_conjuncts(b, scope)) - 1
            }
            ExprKind::Name(name) => self.count_in_concept(name, scope),
            _ => ATOM,
        }
    }

    fn count_in_concept(&mut self, name: Name<'a>, scope: Env<'a>) -> usize {
        let count = self.probe(|sema| match sema.resolve_bare(name, scope, Want::Any)? {
            Entity::Template(it) if let DeclKind::Concept(constraint) = it.primary.decl.kind => {
                Ok(sema.count_conjuncts(constraint, it.primary.home))
            }
            _ => Ok(ATOM),
        });
        count.unwrap_or(ATOM)
    }
}
