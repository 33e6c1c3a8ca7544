//! Calls, by whatever names the callee.

use smallvec::SmallVec;

use super::overload::CallSite;
use crate::sema::builtins::promises::Promise;
use crate::sema::failure::unless_invalid;
use crate::sema::names::lookup::{Want, last_part, unqualified};
use crate::sema::templates::arguments::Given;
use crate::sema::{Cause, Declared, Entity, Env, FailureKind, Kind, Mistake, Node, Op, Res, ScopeKind, Sema};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Expr, ExprKind, Init, Name, NamePart, Pos, Scalar, Span};

impl<'a> Sema<'a> {
    pub(in crate::sema) fn call(
        &mut self,
        callee: &'a Expr<'a>,
        written: &'a [&'a Expr<'a>],
        span: Span,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let bare = without_parens(callee);
        let entity = match bare.kind {
            ExprKind::Name(name) => match self.resolve(name, scope, Want::Any) {
                Ok(Entity::Type(ty)) => return self.temporary(ty, Init::Parens(written), span, scope),
                Ok(Entity::Template(template)) => {
                    let ty = self.deduce_class(template, Init::Parens(written), scope)?;
                    return self.temporary(ty, Init::Parens(written), span, scope);
                }
                Err(_) if let Some(node) = self.builtin_call(last_part(name), written, span, scope) => {
                    return node;
                }
                entity => Some(entity),
            },
            _ => None,
        };
        let mut operands = self.arguments(written, scope)?;
        let (result, named_at) = match (bare.kind, entity) {
            (ExprKind::Name(name), Some(entity)) => {
                let takes_adl = self.is_cpp && std::ptr::eq(bare, callee) && unqualified(name).is_some();
                let call = |sema: &mut Self| sema.call_named(name, entity, takes_adl, &operands, scope);
                (self.located(last_part(name).at, call), callee.span)
            }
            (ExprKind::Member { object, arrow, name }, _) => {
                let node = self.operand(object, scope)?;
                let call = |sema: &mut Self| sema.call_through_object(node, arrow, name, &operands, scope);
                let result = self.located(last_part(name).at, call);
                operands.push(node);
                (result, Span { start: object.span.end, ..callee.span })
            }
            _ => {
                let node = self.operand(callee, scope)?;
                let result = self.call_value(node, &operands, scope);
                operands.push(node);
                (result, Span::default())
            }
        };
        self.or_unresolved(result, &operands, named_at, scope)
    }

    fn call_named(
        &mut self,
        name: Name<'a>,
        entity: Res<'a, Entity<'a>>,
        takes_adl: bool,
        args: &[&'a Node<'a>],
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let part = last_part(name);
        let mut candidates = match entity {
            Ok(Entity::Functions(candidates)) => self.declared_before(candidates, part.at),
            Ok(entity) => {
                let callee = self.entity_node(entity, part, None, scope)?;
                return self.call_value(callee, args, scope);
            }
            Err(_) if takes_adl && matches!(self.find(part.id, part.at, scope, Want::Any), Ok(None)) => &[],
            Err(fail) => return Err(fail),
        };
        let are_members = candidates.first().is_some_and(|it| it.home.class().is_some());
        if takes_adl && !are_members {
            candidates = self.with_argument_lookup(candidates, part.id, args, part.at, scope)?;
        }
        if let (Err(fail), []) = (entity, candidates) {
            // A template may well ask whether lookup by argument finds anything.
            let is_answer = self.probing
                && self.outline.named(part.id).next().is_some()
                && args.iter().all(|it| it.ty.doubt().is_none());
            let is_open = self.probing
                || args.iter().any(|it| it.ty.doubt().is_some_and(|why| why.kind == FailureKind::Dependent));
            let kind = if is_answer { FailureKind::Invalid } else { fail.kind };
            return Err(if is_open {
                self.failure_by(kind, Cause::NotFoundByArguments, part.id)
            } else {
                fail
            });
        }
        let object = if are_members { self.implicit_object(scope) } else { None };
        self.call_part(candidates, part, object, args, scope)
    }

    /// A namespace's functions count from their declarations on.
    pub(in crate::sema) fn declared_before(
        &self,
        candidates: &'a [Declared<'a>],
        at: Pos,
    ) -> &'a [Declared<'a>] {
        let is_visible =
            |it: &Declared<'a>| it.decl.span.start <= at || !matches!(it.home.kind, ScopeKind::Namespace(_));
        match candidates.iter().position(|it| !is_visible(it)) {
            None => candidates,
            Some(end) if !candidates[end..].iter().any(is_visible) => &candidates[..end],
            _ => self
                .arena
                .alloc_slice_copy(&candidates.iter().copied().filter(is_visible).collect::<Vec<_>>()),
        }
    }

    pub(in crate::sema) fn with_argument_lookup(
        &mut self,
        found: &'a [Declared<'a>],
        name: Symbol,
        args: &[&'a Node<'a>],
        at: Pos,
        scope: Env<'a>,
    ) -> Res<'a, &'a [Declared<'a>]> {
        if args.is_empty() || self.outline.named(name).nth(found.len()).is_none() {
            return Ok(found);
        }
        let more =
            self.find_by_arguments(name, &args.iter().map(|arg| arg.ty).collect::<SmallVec<[_; 4]>>())?;
        // A template also sees what is declared between it and its instantiation.
        Ok(self.merge(found, if scope.in_template() { more } else { self.declared_before(more, at) }))
    }

    fn call_part(
        &mut self,
        candidates: &'a [Declared<'a>],
        part: &NamePart<'a>,
        object: Option<&'a Node<'a>>,
        args: &[&'a Node<'a>],
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let explicit = part.args.map(|written| self.givens(written, scope)).transpose()?;
        self.call_best(
            candidates,
            &CallSite { explicit: explicit.as_deref(), object, ..CallSite::new(args, Some(scope)) },
        )
    }

    fn call_through_object(
        &mut self,
        object: &'a Node<'a>,
        arrow: bool,
        name: Name<'a>,
        args: &[&'a Node<'a>],
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let (object, part) = (self.accessed_object(object, arrow, scope)?, last_part(name));
        if part.id == sym::DESTRUCTOR {
            if self.probing && !self.destruction_keeps(Promise::Valid, object.ty)? {
                return self.invalid_by(Cause::Deleted, sym::DESTRUCTOR);
            }
            // The copy stands for the object whose destructor runs.
            let destroyed = self.prvalue(object.ty, Op::Runtime(self.nodes(&[object])));
            return Ok(self.runtime(Scalar::Void, &[destroyed]));
        }
        let node = match self.member_entity(object.ty, name, scope)? {
            Entity::Functions(candidates) => self.call_part(candidates, part, Some(object), args, scope)?,
            entity => {
                let callee = self.entity_node(entity, part, Some(object), scope)?;
                return self.call_value(callee, args, scope);
            }
        };
        let is_static = matches!(node.op, Op::Call(call) if call.object.is_none());
        Ok(if is_static { self.node(node.ty, node.category, Op::Static(object, node)) } else { node })
    }

    pub(in crate::sema) fn call_member(
        &mut self,
        object: &'a Node<'a>,
        name: Symbol,
        args: &[&'a Node<'a>],
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        match self.find_in_type(object.ty, name, Want::Any)? {
            Some(Entity::Functions(candidates)) => self.call_best(
                candidates,
                &CallSite { object: Some(object), ..CallSite::new(args, Some(scope)) },
            ),
            _ => self.invalid_by(Cause::NoMember(object.ty), name),
        }
    }

    fn call_value(
        &mut self,
        callee: &'a Node<'a>,
        args: &[&'a Node<'a>],
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        if let Op::Overloads(set) = callee.op {
            return self.call_best(
                set.candidates,
                &CallSite { explicit: set.explicit, ..CallSite::new(args, Some(scope)) },
            );
        }
        let function = match callee.ty.pointee().unwrap_or(callee.ty).known()?.kind() {
            Kind::Class(_) if callee.ty.class().is_some() => {
                return match self.call_member(callee, sym::L_PAREN, args, scope) {
                    Err(fail)
                        if !fail.is_doubt()
                            && let Some(pointer) = unless_invalid(self.builtin_operand(callee))? =>
                    {
                        self.call_value(pointer, args, scope)
                    }
                    Err(fail) if matches!(fail.cause, Cause::NoMember(_)) => {
                        self.blame(Err(fail), Mistake::Callee(callee.ty))
                    }
                    Err(fail) if let Cause::NoViableOverload { for_count } = fail.cause => {
                        self.blame(Err(fail), Mistake::Call { callee: callee.ty, for_count })
                    }
                    call => call,
                };
            }
            Kind::Function(function) => function,
            _ => return self.invalid("the callee is not a function"),
        };
        if self.is_cpp
            && (args.len() < function.params.len()
                || args.len() > function.params.len() && !function.variadic)
        {
            return self.invalid("the number of arguments is wrong");
        }
        let mut converted = SmallVec::<[_; 8]>::from_slice(args);
        for (arg, &to) in converted.iter_mut().zip(function.params) {
            *arg = if self.probing { self.convert(arg, to)? } else { self.convert_or_unclear(arg, to) };
        }
        Ok(self.result_node(function.result, Op::IndirectCall(callee, self.nodes(&converted))))
    }

    pub(in crate::sema) fn user_literal(
        &mut self,
        suffix: Symbol,
        digits: &str,
        value: &'a Expr<'a>,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let Some(Entity::Functions(candidates)) = self.find(suffix, value.span.start, scope, Want::Any)?
        else {
            return self.unknown_about("the literal suffix '{}' is not declared", suffix);
        };
        let mut cooked: SmallVec<[_; 2]> = [self.expr(value, scope)?].into_iter().collect();
        if let Op::String(text) = cooked[0].op {
            cooked.push(self.integer(text.len() as i128, self.types.size_scalar()));
        }
        if let Some(call) = unless_invalid(self.call_best(candidates, &CallSite::new(&cooked, Some(scope))))?
        {
            return Ok(call);
        }
        let characters: SmallVec<[_; 4]> =
            digits.bytes().map(|digit| Given::Expr(self.integer(digit.into(), Scalar::Char))).collect();
        self.call_best(
            candidates,
            &CallSite { explicit: Some(&characters), ..CallSite::new(&[], Some(scope)) },
        )
    }
}

pub fn without_parens<'a>(mut expr: &'a Expr<'a>) -> &'a Expr<'a> {
    while let ExprKind::Paren(inner) = expr.kind {
        expr = inner;
    }
    expr
}
