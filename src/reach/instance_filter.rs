//! Which instances, types and statements are worth looking into.
//!
//! The name filter cannot see that `apply(f)` leads to a suspect, since `template <class F> void apply(F f) { f(); }`
//! names nothing relevant. Here a template's parameter or a local is relevant if what it stands for is.
//!
//! A type that is not known is not relevant: whatever it might have been has escaped where it was written.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::{Emittable, NameFilter, Watch};
use crate::sema::{Arg, Class, Entity, Env, Function, Kind, Local, ScopeKind, Sema, Shared, Ty, is_deduced};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{BodyRef, Pos, Span};
use crate::target_set::TargetSet;

/// Up to how many tokens it is quicker to read them than to look a name up.
const SHORT_SPAN: u32 = 48;

/// The names in a scope that stand for something relevant.
#[derive(Clone, Copy, Default)]
struct Carried<'a> {
    /// Inside a carrier's member, any expression may use it.
    is_all: bool,
    names: &'a [Symbol],
}

pub struct InstanceFilter<'h, 'a> {
    pub names: &'h NameFilter<'h>,
    /// By their bounds, whether statements may jump, which is the same in every instance.
    pub jumping_statements: FxHashMap<(Pos, Pos), bool>,
    classes: Shared<&'a Class<'a>, bool>,
    scopes: Shared<Env<'a>, Carried<'a>>,
}

impl<'h, 'a> InstanceFilter<'h, 'a> {
    pub fn new(names: &'h NameFilter<'h>) -> Self {
        Self {
            names,
            jumping_statements: FxHashMap::default(),
            classes: Shared::default(),
            scopes: Shared::default(),
        }
    }

    /// Whether a declaration of the function, or what it is instantiated with, may lead to a suspect.
    pub fn is_relevant_function(&mut self, sema: &mut Sema<'a>, function: &'a Function<'a>) -> bool {
        if self.names.is_off {
            return true;
        }
        let carried = self.carried(sema, function.scope);
        match function.body_ref() {
            BodyRef::Parsed(_) => {
                self.is_relevant(sema, function.declared.decl.span, function.scope)
                    || function.args.iter().any(|&arg| self.is_relevant_arg(sema, arg))
            }
            BodyRef::Skimmed(item) if self.names.is_relevant(item) => true,
            // The body may be in another declaration, or in a specialisation.
            _ => {
                carried.is_all
                    || !carried.names.is_empty()
                    || self.names.is_relevant_name(function.name())
                    || !function.name().is_identifier() && function.class().is_none()
            }
        }
    }

    /// The same where it is referred to from a statement, which may hold a suspect.
    pub fn is_relevant_callee(
        &mut self,
        sema: &mut Sema<'a>,
        function: &'a Function<'a>,
        by_suspect: bool,
    ) -> bool {
        self.is_relevant_function(sema, function) || by_suspect && self.names.holds_suspect(function.name())
    }

    pub fn is_relevant(&mut self, sema: &mut Sema<'a>, span: Span, scope: Env<'a>) -> bool {
        if self.names.is_off || self.names.is_mentioned_in(span) {
            return true;
        }
        let carried = self.carried(sema, scope);
        let is_short = span.end.saturating_sub(span.start) <= SHORT_SPAN;
        let is_mentioned = |&name: &Symbol| {
            if is_short { sema.mentions(span, name) } else { self.names.mentions.is_in(name, span) }
        };
        carried.is_all || carried.names.iter().any(is_mentioned)
    }

    /// Whether instantiating the class's definition may instantiate a suspect. What its arguments bring can only be a
    /// construct, since a call waits for a use.
    pub fn is_relevant_definition(
        &mut self,
        sema: &mut Sema<'a>,
        class: &'a Class<'a>,
        by_suspect: bool,
    ) -> bool {
        let by_arguments = self.names.is_off || self.names.suspects.has_any(Watch::CONSTRUCT);
        class.lambda().is_none()
            && (by_suspect && self.holds_suspect(sema, class)
                || self.names.is_carrier(class.name)
                || by_arguments && self.is_relevant_class(sema, class))
            && self.may_instantiate(sema, Emittable::Definition(class))
    }

    /// A suspect whose callers are not followed makes no carrier of its class.
    fn holds_suspect(&self, sema: &Sema<'a>, class: &Class<'a>) -> bool {
        let definition = sema.recall(&class.facts.definition);
        matches!(definition, Some(Ok(Some(it))) if !self.names.suspects.within(it.decl.span).is_empty())
    }

    pub fn relevant_locals(&mut self, sema: &mut Sema<'a>, scope: Env<'a>) -> &'a [Symbol] {
        self.carried(sema, scope).names
    }

    /// Whether code that is not emitted can still instantiate some of the user's. The standard library
    /// can only do so with templates that it is given: a plain lambda is instantiated where it is written.
    pub fn may_instantiate(&mut self, sema: &mut Sema<'a>, what: Emittable<'a>) -> bool {
        let (at, scope, args) = match what {
            Emittable::Function(function) => (function.declared.decl.span.start, function.scope, &[][..]),
            _ if let Some(class) = what.class() => {
                (class.declared.decl.span.start, class.declared.home, class.args)
            }
            _ => return true,
        };
        let around = scope
            .chain()
            .flat_map(|it| if let ScopeKind::Template(_, slots) = it.kind { slots } else { &[] });
        !self.names.program.is_standard_library(at)
            || around
                .filter_map(Cell::get)
                .chain(args.iter().copied())
                .any(|arg| self.holds_relevant_template(sema, arg))
    }

    fn holds_relevant_template(&mut self, sema: &mut Sema<'a>, arg: Arg<'a>) -> bool {
        self.is_relevant_arg(sema, arg)
            && match arg {
                Arg::Type(ty) => match ty.kind() {
                    Kind::Pointer(inner) | Kind::Reference(inner, _) => {
                        self.holds_relevant_template(sema, Arg::Type(inner))
                    }
                    Kind::Class(class) if let Some(call) = class.lambda() => !call.heads.is_empty(),
                    Kind::Class(class)
                        if self.names.program.is_standard_library(class.declared.decl.span.start) =>
                    {
                        class.args.iter().any(|&arg| self.holds_relevant_template(sema, arg))
                            || class.template.is_none()
                    }
                    _ => true,
                },
                Arg::Pack(args) => args.iter().any(|&arg| self.holds_relevant_template(sema, arg)),
                _ => false,
            }
    }

    pub fn is_relevant_type(&mut self, sema: &mut Sema<'a>, mut ty: Ty<'a>) -> bool {
        while let Kind::Pointer(inner) | Kind::Reference(inner, _) | Kind::Array(inner, _) = ty.kind() {
            ty = inner;
        }
        match ty.kind() {
            Kind::Class(class) => self.is_relevant_class(sema, class),
            Kind::Function(it) => it
                .params
                .iter()
                .chain([&it.result])
                .any(|&part| crate::deep(|| self.is_relevant_type(sema, part))),
            _ => false,
        }
    }

    pub fn is_relevant_class(&mut self, sema: &mut Sema<'a>, class: &'a Class<'a>) -> bool {
        if self.names.is_off {
            return true;
        }
        if let Some(known) = self.classes.get(sema, &class) {
            return known;
        }
        // A class may lead back to itself.
        self.classes.insert(class, (TargetSet::only(sema.target), false));
        let answer = sema.tracked(|sema| crate::deep(|| self.judge_class(sema, class)));
        self.classes.insert(class, answer)
    }

    fn judge_class(&mut self, sema: &mut Sema<'a>, class: &'a Class<'a>) -> bool {
        let declared = class.declared;
        match declared.home.function() {
            Some(_) => self.is_relevant(sema, declared.decl.span, declared.home),
            None if class.lambda().is_some() || !class.name.is_identifier() => {
                self.is_relevant(sema, declared.decl.span, declared.home)
            }
            None => {
                let around = self.carried(sema, declared.home);
                self.names.is_carrier(class.name)
                    || !around.names.is_empty()
                    || class.args.iter().any(|&arg| self.is_relevant_arg(sema, arg))
            }
        }
    }

    pub fn is_relevant_arg(&mut self, sema: &mut Sema<'a>, arg: Arg<'a>) -> bool {
        match arg {
            Arg::Type(ty) => self.is_relevant_type(sema, ty),
            Arg::Template(template) => self.names.is_carrier(template.name),
            Arg::Pack(args) => args.iter().any(|&arg| self.is_relevant_arg(sema, arg)),
            Arg::Value(ty, value) => {
                let mut is_relevant = self.is_relevant_type(sema, ty);
                value.for_each_function(&mut |function| {
                    is_relevant |= self.is_relevant_function(sema, function)
                });
                is_relevant
            }
            Arg::Unknown(_) => false,
        }
    }

    fn carried(&mut self, sema: &mut Sema<'a>, scope: Env<'a>) -> Carried<'a> {
        let (Some(parent), false) = (scope.parent, matches!(scope.kind, ScopeKind::Namespace(_))) else {
            return Carried::default();
        };
        self.scopes.get(sema, &scope).unwrap_or_else(|| {
            let answer = sema.tracked(|sema| crate::deep(|| self.carried_into(sema, scope, parent)));
            self.scopes.insert(scope, answer)
        })
    }

    fn carried_into(&mut self, sema: &mut Sema<'a>, scope: Env<'a>, parent: Env<'a>) -> Carried<'a> {
        let mut carried = self.carried(sema, parent);
        let mut added = Vec::new();
        match &scope.kind {
            ScopeKind::Class(class) if class.lambda().is_none() => {
                carried.is_all |= self.is_relevant_class(sema, class)
            }
            ScopeKind::Template(params, slots) => {
                let relevant = params
                    .iter()
                    .zip(*slots)
                    .filter(|(_, slot)| slot.get().is_some_and(|arg| self.is_relevant_arg(sema, arg)));
                added.extend(relevant.map(|(param, _)| param.name));
            }
            _ if carried.is_all => {}
            // `return {..};` makes an object without naming its class.
            ScopeKind::Function(function) if self.returns_relevant_object(sema, function) => {
                added.push(sym::RETURN)
            }
            ScopeKind::Local(local)
                if local.decl.is_none_or(|decl| self.is_relevant(sema, decl.span, parent)) =>
            {
                added.extend(self.is_relevant_local(sema, scope, local).then_some(local.name));
            }
            _ => {}
        }
        if !added.is_empty() {
            carried.names = sema.arena.alloc_slice_copy(&[carried.names, &added].concat());
        }
        carried
    }

    fn returns_relevant_object(&mut self, sema: &mut Sema<'a>, function: &'a Function<'a>) -> bool {
        let is_written =
            sema.is_cpp && function.declared.signature().is_some_and(|it| !is_deduced(it.result));
        is_written
            && sema
                .function_result(function)
                .ok()
                .and_then(Ty::class)
                .is_some_and(|class| self.is_relevant_class(sema, class))
    }

    fn is_relevant_local(&mut self, sema: &mut Sema<'a>, scope: Env<'a>, local: &Local<'a>) -> bool {
        match sema.local_entity(scope, local) {
            // A pointer to a function is relevant by the declaration that initialises it.
            Ok(Entity::Variable(variable)) => sema.variable_type(variable).is_ok_and(|ty| {
                self.is_relevant_type(sema, ty) || local.decl.is_some() && ty.is_function_pointer()
            }),
            Ok(Entity::Pack(pack)) => {
                pack.iter().any(|it| sema.variable_type(it).is_ok_and(|ty| self.is_relevant_type(sema, ty)))
            }
            Ok(Entity::Type(ty)) => self.is_relevant_type(sema, ty),
            Ok(Entity::Expr(node)) => self.is_relevant_type(sema, node.ty),
            _ => false,
        }
    }
}
