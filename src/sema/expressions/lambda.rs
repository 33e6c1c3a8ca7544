//! Lambdas and their captures.

use super::typing::Arguments;
use crate::sema::names::lookup::Want;
use crate::sema::{Class, Declared, Entity, Env, Node, Op, Res, Sema, Storage};
use crate::source::{Symbol, sym};
use crate::syntax::ast::Decl;

impl<'a> Sema<'a> {
    pub(super) fn lambda(
        &mut self,
        call: &'a Decl<'a>,
        init_captures: &'a [&'a Decl<'a>],
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let (mut home, mut captured) = (scope, Arguments::new());
        for &capture in init_captures {
            let variable = self.variable(Declared::new(capture, home));
            captured.push(self.variable_node(variable));
            home = self.declare_local(capture, home);
        }
        let (declared, arena) = (Declared { decl: call, home, head: None }, self.arena);
        let class = *self
            .memo
            .classes
            .entry(declared.key())
            .or_insert_with(|| arena.alloc(Class::plain(declared, sym::EMPTY, None)));
        if !self.is_cpp {
            // A block is a function that is emitted where it is written.
            let function = self.function_instance(Declared::new(call, home), &[]);
            return self.function_node(function);
        }
        let ty = self.class_type(class);
        Ok(self.prvalue(ty, Op::Closure(self.nodes(&captured))))
    }

    /// `None` for a class that is no lambda's.
    pub fn call_operator(&mut self, class: &'a Class<'a>) -> Res<'a, Option<Declared<'a>>> {
        class.lambda().map(|call| Ok(Declared::new(call, self.class_scope(class)?))).transpose()
    }

    /// The copies that a lambda makes of the variables called `names`.
    pub fn copied_captures(&mut self, lambda: &'a Class<'a>, names: &[Symbol]) -> Arguments<'a> {
        let Declared { decl, home, .. } = lambda.declared;
        let mut copies = Arguments::new();
        for &name in names {
            if self.captures_by_copy(lambda, name)
                && let Ok(Some(Entity::Variable(variable))) =
                    self.find(name, decl.span.start, home, Want::Any)
                && matches!(variable.storage, Storage::Automatic | Storage::Parameter)
                && variable.decl.is_none_or(|it| it.span.start < decl.span.start)
            {
                let source = self.variable_node(variable);
                copies.push(self.prvalue(source.ty, Op::Copy(source)));
            }
        }
        copies
    }

    pub(in crate::sema) fn captures_by_copy(&self, lambda: &Class<'a>, name: Symbol) -> bool {
        let is_by_copy =
            |name| lambda.captures().iter().find(|it| it.name == name).map(|it| !it.by_reference);
        is_by_copy(name).unwrap_or_else(|| {
            is_by_copy(sym::EMPTY) == Some(true) && self.mentions(lambda.declared.decl.span, name)
        })
    }
}
