//! The copies and assignments that the language makes part by part, and those that it leaves out.

use smallvec::smallvec;

use super::init::copies_own_class;
use crate::sema::conversions::implicit::Allow;
use crate::sema::declarations::class::is_user_provided;
use crate::sema::expressions::overload::CallSite;
use crate::sema::expressions::typing::Arguments;
use crate::sema::{Category, Cause, Class, Declared, Node, Op, Res, Sema, Storage, Ty, Variable};
use crate::source::{Symbol, Token, sym};
use crate::syntax::Outline;
use crate::syntax::ast::{Expr, Span, TypeKind};

impl<'a> Sema<'a> {
    /// Some object of the type, or of its elements, whose making is of no concern.
    pub(in crate::sema) fn any_object(&self, ty: Ty<'a>, category: Category) -> &'a Node<'a> {
        let category = if category == Category::Lvalue { category } else { Category::Xvalue };
        self.node(ty.innermost_element(), category, Op::Runtime(&[]))
    }

    /// The parts of an object that are classes, an array standing for one of its elements.
    fn class_parts(&mut self, object: &'a Node<'a>) -> Res<'a, Arguments<'a>> {
        let Some(class) = object.ty.class().filter(|class| !class.is_union()) else {
            return Ok(Arguments::new());
        };
        let parts = self
            .part_types(class)?
            .into_iter()
            .map(|ty| self.any_object(ty.qualified(object.ty.quals), object.category));
        Ok(parts.filter(|part| part.ty.class().is_some()).collect())
    }

    /// The call of the user's copy or move constructor, or else the copies of the parts.
    pub fn copy_operations(&mut self, ty: Ty<'a>, category: Category) -> Res<'a, Arguments<'a>> {
        let source = self.any_object(ty, category);
        let Some(class) = source.ty.class() else { return Ok(Arguments::new()) };
        let copy = |sema: &mut Self| sema.by_constructor(class, &[source], true, Allow::Standard);
        let node = self.located(class.declared.decl.span.start, |sema| sema.nested(false, copy))?;
        if !matches!(node.op, Op::Copy(_)) {
            return Ok(smallvec![node]);
        }
        Ok(self.class_parts(source)?.iter().map(|part| self.prvalue(part.ty, Op::Copy(part))).collect())
    }

    /// The assignments of the parts that stand for assigning from a whole object.
    pub fn assignment_operations(&mut self, ty: Ty<'a>, category: Category) -> Res<'a, Arguments<'a>> {
        let source = self.any_object(ty, category);
        let root = self.namespace_scope(Outline::ROOT);
        let assign = |sema: &mut Self, part: &'a Node<'a>| {
            sema.binary(sym::ASSIGN, sema.any_object(part.ty.unqualified(), Category::Lvalue), part, root)
        };
        let Some(class) = source.ty.class() else { return Ok(Arguments::new()) };
        self.located(class.declared.decl.span.start, |sema| {
            sema.nested(false, |sema| {
                sema.class_parts(source)?.into_iter().map(|part| assign(sema, part)).collect()
            })
        })
    }

    /// Fails if the assignment that the compiler would write for a class is deleted, or is not declared.
    pub(in crate::sema) fn check_memberwise_assignment(
        &mut self,
        target: &'a Node<'a>,
        value: &'a Node<'a>,
    ) -> Res<'a, ()> {
        let Some(class) = target.ty.class() else { return Ok(()) };
        let own = self.own_functions(class, sym::ASSIGN)?;
        if own.iter().any(|&it| copies_own_class(class, it)) {
            self.best_candidate(
                own,
                &CallSite { is_operator: true, ..CallSite::new(&[target, value], None) },
            )?;
        } else if self.declares_move(class, sym::CONSTRUCTOR)? {
            return self.invalid_by(Cause::Deleted, sym::ASSIGN);
        }
        Ok(())
    }

    /// Whether a move of the user's keeps the compiler from copying or assigning an object part by part. For a part of
    /// another object, nothing else asks.
    pub(in crate::sema) fn is_copy_withheld(
        &mut self,
        class: &'a Class<'a>,
        member: Symbol,
    ) -> Res<'a, bool> {
        let own = self.own_functions(class, member)?;
        let is_defaulted = own.iter().any(|&it| copies_own_class(class, it) && !is_user_provided(it.decl));
        Ok(!is_defaulted
            && (self.declares_move(class, sym::CONSTRUCTOR)? || self.declares_move(class, sym::ASSIGN)?))
    }

    /// Whether the class has a move constructor or a move assignment, either of which deletes its implicit copies.
    pub(in crate::sema) fn declares_move(&mut self, class: &'a Class<'a>, member: Symbol) -> Res<'a, bool> {
        Ok(self
            .own_functions(class, member)?
            .iter()
            .any(|&it| copies_own_class(class, it) && takes_rvalue(it)))
    }

    /// A returned local is the result itself if nothing else is returned after its declaration, and
    /// is moved from otherwise.
    pub(in crate::sema) fn handed_over(
        &mut self,
        node: &'a Node<'a>,
        result: Ty<'a>,
        written: &Expr<'a>,
    ) -> Option<&'a Node<'a>> {
        let Op::Variable(variable @ Variable { storage: Storage::Automatic | Storage::Parameter, .. }) =
            node.op
        else {
            return None;
        };
        let ty = self.variable_type(variable).ok().filter(|ty| ty.class().is_some())?;
        let is_result = variable.decl.is_some_and(|decl| {
            let end = variable.scope.function().map_or(written.span.end, |it| it.declared.decl.span.end);
            let returns_other = |next: &[Token]| {
                next[0].sym == sym::RETURN && (next[1].sym != variable.name || next[2].sym != sym::SEMI)
            };
            let mut rest = self.tokens(Span { start: decl.span.end, end }).windows(3).zip(decl.span.end..);
            ty.class() == result.class()
                && !rest.any(|(next, at)| returns_other(next) && self.split_by_token(at))
        });
        Some(self.node(ty, if is_result { Category::Prvalue } else { Category::Xvalue }, Op::Same(node)))
    }
}

/// Tells a move from a copy.
pub fn takes_rvalue(member: Declared<'_>) -> bool {
    member.signature().is_some_and(|it| matches!(it.params[0].ty.kind, TypeKind::RvalueReference(_)))
}
