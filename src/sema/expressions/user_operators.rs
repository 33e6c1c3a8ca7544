//! Which of the user's operators an expression calls.

use smallvec::SmallVec;

use super::operators::{assigned_operator, is_comparison};
use super::overload::CallSite;
use crate::sema::declarations::class::is_user_provided;
use crate::sema::failure::unless_invalid;
use crate::sema::names::lookup::Want;
use crate::sema::objects::init::copies_own_class;
use crate::sema::{Class, Declared, Entity, Env, Kind, Node, Res, ScopeKind, Sema, all};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Pos, Scalar};

impl<'a> Sema<'a> {
    /// The call of the user's operator, unless the built-in one is meant.
    pub(super) fn user_operator(
        &mut self,
        op: Symbol,
        operands: &[&'a Node<'a>],
        scope: Env<'a>,
    ) -> Res<'a, Option<&'a Node<'a>>> {
        if !self.is_cpp || !operands.iter().any(|it| matches!(it.ty.kind(), Kind::Class(_) | Kind::Enum(_))) {
            return Ok(None);
        }
        let candidates = self.operator_candidates(op, operands, self.at, scope)?;
        let site = CallSite { is_operator: true, ..CallSite::new(operands, Some(scope)) };
        let best = match unless_invalid(self.best_candidate(candidates, &site)) {
            Ok(Some(best)) => best,
            Ok(None) => return Ok(None),
            // A tie among the user's operators is none if the built-in one beats them all.
            Err(why) => {
                let all_wrap = candidates.iter().all(|&it| match self.candidate(it, &site) {
                    Ok(candidate) => candidate.wraps_an_operand(operands),
                    Err(why) => !why.is_doubt(),
                });
                return if all_wrap && self.has_builtin_operator(op, operands)? {
                    Ok(None)
                } else {
                    Err(why)
                };
            }
        };
        let is_builtin_better = best.wraps_an_operand(operands) && self.has_builtin_operator(op, operands)?;
        match (op, operands) {
            _ if is_builtin_better => Ok(None),
            _ if is_user_provided(best.function.declared.decl) => self.call_candidate(&best).map(Some),
            (sym::EQ, &[left, right]) => self.equal_by_parts(left, right, scope).map(Some),
            (sym::SPACESHIP, _) => self.unknown("a defaulted '<=>' is not followed"),
            _ => Ok(None),
        }
    }

    fn has_builtin_operator(&mut self, op: Symbol, operands: &[&'a Node<'a>]) -> Res<'a, bool> {
        Ok(assigned_operator(op).is_none()
            && all(operands.iter().map(|it| Ok(unless_invalid(self.builtin_operand(it))?.is_some())))?)
    }

    fn operator_candidates(
        &mut self,
        op: Symbol,
        operands: &[&'a Node<'a>],
        at: Pos,
        scope: Env<'a>,
    ) -> Res<'a, &'a [Declared<'a>]> {
        let mut candidates: &[Declared<'a>] = &[];
        if op != sym::ASSIGN {
            let namespace = self.namespace_scope(scope.namespace());
            let imports = |it: Env<'a>| match &it.kind {
                ScopeKind::Local(local) => local.name == sym::USING || local.name == op,
                _ => false,
            };
            let from = if scope.chain().any(imports) { scope } else { namespace };
            if let Some(Entity::Functions(found)) = self.find(op, at, from, Want::Any)?
                && found.iter().all(|it| it.home.class().is_none())
            {
                candidates = self.declared_before(found, at);
            }
            candidates = self.with_argument_lookup(candidates, op, operands, at, scope)?;
        }
        if operands.iter().all(|it| it.ty.class().is_none()) {
            candidates = self.taking_enumerations(candidates);
        }
        if let Some(class) = operands[0].ty.class()
            && self.class_definition(class)?.is_some()
        {
            let members = match op {
                sym::ASSIGN => self.assignment_operators(class, operands[1])?,
                _ if let Some(Entity::Functions(members)) = self.find_in_class(class, op, Want::Any)? => {
                    members
                }
                _ => &[],
            };
            candidates = self.merge(members, candidates);
        }
        Ok(candidates)
    }

    /// None for a copy, unless the class has its own: the implicit one is then the best.
    fn assignment_operators(
        &mut self,
        class: &'a Class<'a>,
        value: &'a Node<'a>,
    ) -> Res<'a, &'a [Declared<'a>]> {
        let own = self.own_functions(class, sym::ASSIGN)?;
        let is_implicit =
            value.ty.class() == Some(class) && !own.iter().any(|&it| copies_own_class(class, it));
        Ok(if is_implicit { &[] } else { own })
    }

    /// Without a class among the operands, only an operator that is for an enumeration counts.
    fn taking_enumerations(&mut self, candidates: &'a [Declared<'a>]) -> &'a [Declared<'a>] {
        let mut kept = bumpalo::collections::Vec::new_in(self.arena);
        for &candidate in candidates {
            if self.patterns(candidate).iter().any(|param| param.may_be_enumeration()) {
                kept.push(candidate);
            }
        }
        kept.into_bump_slice()
    }

    /// From C++20, `==` also serves `!=` and `<=>` serves the orderings, with the operands either way round.
    pub(super) fn rewritten_comparison(
        &mut self,
        op: Symbol,
        left: &'a Node<'a>,
        right: &'a Node<'a>,
        scope: Env<'a>,
    ) -> Res<'a, Option<&'a Node<'a>>> {
        if self.stream.dialect.standard < 2020 || !is_comparison(op) {
            return Ok(None);
        }
        let basis = if matches!(op, sym::EQ | sym::NOT_EQ) { sym::EQ } else { sym::SPACESHIP };
        for (operands, is_reversed) in
            [([left, right], false), ([right, left], true)].into_iter().skip(usize::from(op == basis))
        {
            let Some(call) = self.user_operator(basis, &operands, scope)? else { continue };
            let zero = self.integer(0, Scalar::Int);
            let result = match op {
                sym::EQ => Ok(call),
                sym::NOT_EQ => self.prefix(sym::BANG, call, scope),
                _ if is_reversed => self.nested(self.probing, |sema| sema.binary(op, zero, call, scope)),
                _ => self.nested(self.probing, |sema| sema.binary(op, call, zero, scope)),
            };
            let ty = self.truth_type();
            return Ok(Some(result.unwrap_or_else(|fail| self.unclear(ty, &[call], self.as_doubt(fail)))));
        }
        Ok(None)
    }

    /// What a defaulted `==` comes to.
    pub(in crate::sema) fn equal_by_parts(
        &mut self,
        left: &'a Node<'a>,
        right: &'a Node<'a>,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let Some(class) = left.ty.class() else {
            return self.unknown("a defaulted comparison was not understood");
        };
        let mut pairs = SmallVec::<[_; 8]>::new();
        for (index, &base) in self.bases(class)?.iter().enumerate() {
            pairs.push([left, right].map(|side| self.base_of(side, &[index], base).node));
        }
        for field in self.fields(class)? {
            pairs.push([self.field_of(left, field)?, self.field_of(right, field)?]);
        }
        let start = self.boolean(true);
        pairs.into_iter().try_fold(start, |so_far, [a, b]| {
            if matches!(a.ty.kind(), Kind::Array(..)) {
                return self.unknown("arrays are compared by a defaulted operator");
            }
            let equal = self.nested(self.probing, |sema| sema.binary(sym::EQ, a, b, scope))?;
            self.binary(sym::AND_AND, so_far, equal, scope)
        })
    }
}
