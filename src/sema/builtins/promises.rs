//! What can be promised of an operation, going by all that it runs: the calls that are written, and
//! those that make, copy and destroy the parts of its objects.

use smallvec::smallvec;

use crate::sema::declarations::class::is_user_provided;
use crate::sema::failure::unless_invalid;
use crate::sema::objects::init::copies_own_class;
use crate::sema::{
    Category, Class, Declared, Env, Function, Kind, Node, Op, Quals, Res, Sema, Ty, Unresolved, all,
    has_attribute,
};
use crate::source::sym;
use crate::syntax::Outline;
use crate::syntax::ast::{BodyRef, Expr, Specifiers};

#[derive(Clone, Copy, PartialEq)]
pub enum Promise {
    /// Nothing that it needs is deleted, or private to its class.
    Valid,
    /// It cannot throw.
    NoThrow,
    /// It runs none of the user's code.
    Trivial,
}

impl<'a> Sema<'a> {
    pub(in crate::sema) fn is_noexcept(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) -> Res<'a, bool> {
        let node = self.operand(expr, scope)?;
        if self.mentions(expr.span, sym::THROW) {
            return self.unknown("it is not known whether 'throw' is evaluated");
        }
        self.keeps(Promise::NoThrow, node)
    }

    pub(super) fn keeps(&mut self, promise: Promise, node: &'a Node<'a>) -> Res<'a, bool> {
        let is_kept = self.nested(true, |sema| {
            let mut answers = vec![sema.own_operation_keeps(promise, node)];
            // An assignment takes its source as it is.
            let is_assignment = matches!(node.op, Op::Assign { .. });
            node.for_each_operand(|it| {
                answers.push(sema.keeps(promise, if is_assignment { it.copy_source() } else { it }))
            });
            if node.category == Category::Prvalue {
                answers.push(sema.destruction_keeps(promise, node.ty));
            }
            all(answers)
        });
        Ok(unless_invalid(is_kept)?.unwrap_or(false))
    }

    fn own_operation_keeps(&mut self, promise: Promise, node: &'a Node<'a>) -> Res<'a, bool> {
        let class = node.ty.innermost_element().class();
        if let Some(class) = class.filter(|_| promise != Promise::Valid)
            && self.is_choice_subtle(class, node)?
        {
            return self.unknown_about("it is not known which special member of '{}' is used", class.name);
        }
        let parts = match (node.op, class) {
            (Op::Call(call), _) => return self.function_keeps(promise, call.function),
            (Op::Deferred(deferred), _) => smallvec![self.resolve_deferred(deferred)?],
            (Op::Unclear(_, why) | Op::Unresolved(_, &Unresolved { why, .. }), _) => return Err(why),
            (Op::IndirectCall(callee, _), _) if promise == Promise::NoThrow => {
                let function = callee.ty.pointee().unwrap_or(callee.ty);
                return Ok(matches!(function.kind(), Kind::Function(it) if it.is_noexcept));
            }
            (Op::Statements(..), _) if promise == Promise::NoThrow => {
                return self.unknown("it is not known whether a statement can throw");
            }
            (Op::New { .. }, _) => return Ok(promise == Promise::Valid || !allocates(node)),
            (Op::Base(object, index), _) if promise == Promise::Valid => {
                return self.is_public_base(object.ty, index);
            }
            (Op::Default { .. } | Op::Copy(_) | Op::Assign { .. }, Some(class))
                if promise == Promise::Trivial && self.is_dynamic(class)? =>
            {
                return Ok(false);
            }
            (Op::Copy(_), Some(class)) if self.is_copy_withheld(class, sym::CONSTRUCTOR)? => {
                return Ok(false);
            }
            (Op::Assign { .. }, Some(class)) if self.is_copy_withheld(class, sym::ASSIGN)? => {
                return Ok(false);
            }
            (Op::Assign { .. }, Some(class)) if self.part_types(class)?.iter().any(cannot_be_assigned) => {
                return Ok(false);
            }
            (Op::Default { .. } | Op::Copy(_) | Op::Assign { .. }, Some(class)) if class.is_union() => {
                return self.variants_are_trivial(class, node);
            }
            (Op::Default { .. }, Some(class)) => return self.default_parts_keep(promise, class),
            (Op::Copy(source), Some(_)) => self.copy_operations(source.ty, source.category)?,
            (Op::Assign { value, .. }, Some(_)) => {
                let source = value.copy_source();
                self.assignment_operations(source.ty, source.category)?
            }
            _ => return Ok(true),
        };
        all(parts.into_iter().map(|part| self.keeps(promise, part)))
    }

    /// Whether the special member behind the node may be another than it seems, or say more than is followed.
    fn is_choice_subtle(&mut self, class: &'a Class<'a>, node: &Node<'a>) -> Res<'a, bool> {
        let (name, source) = match node.op {
            Op::Default { .. } => (sym::CONSTRUCTOR, None),
            Op::Copy(source) => (sym::CONSTRUCTOR, Some(source)),
            Op::Assign { value, .. } => (sym::ASSIGN, Some(value.copy_source())),
            _ => return Ok(false),
        };
        let members = self.own_functions(class, name)?;
        let has_move = self.declares_move(class, name)?;
        // An exact match beats any template.
        let is_exact = source.is_none_or(|it| match it.is_lvalue() {
            true => it.ty.quals == Quals::CONST,
            false => {
                it.ty.quals == Quals::NONE
                    && (has_move || !members.iter().any(|&it| copies_own_class(class, it)))
            }
        });
        let is_subtle = |it: &Declared<'a>| {
            let has_condition = it.signature().is_some_and(|it| it.noexcept.is_some());
            it.home.class() != Some(class)
                || has_condition && !is_user_provided(it.decl)
                || !is_exact && !it.params().is_empty()
        };
        Ok(members.iter().any(is_subtle)
            || source.is_some() && self.fields(class)?.iter().any(|it| it.has(Specifiers::MUTABLE)))
    }

    fn function_keeps(&mut self, promise: Promise, function: &'a Function<'a>) -> Res<'a, bool> {
        let condition = function.declared.signature().and_then(|it| it.noexcept);
        match (promise, condition) {
            _ if matches!(function.body_ref(), BodyRef::Deleted) => Ok(false),
            (Promise::Valid, _) => Ok(!function.has(Specifiers::PRIVATE)),
            (Promise::Trivial, _) => {
                Ok(!is_user_provided(function.declared.decl) && !function.has(Specifiers::VIRTUAL))
            }
            (Promise::NoThrow, Some(condition)) => {
                let scope = self.parameters(function)?.scope;
                self.constexpr_condition(condition, scope)
            }
            (Promise::NoThrow, None) => Ok(matches!(function.name(), sym::DESTRUCTOR | sym::DELETE)
                || has_attribute(function.declared.decl, "nothrow")),
        }
    }

    /// A union's implicit operation is deleted unless it is trivial for every member.
    fn variants_are_trivial(&mut self, union: &'a Class<'a>, operation: &Node<'a>) -> Res<'a, bool> {
        if self.fields(union)?.iter().any(|it| it.has_initializer()) {
            return self.unknown_about("the special members of '{}' are not followed", union.name);
        }
        let members =
            self.part_types(union)?.into_iter().filter(|ty| ty.innermost_element().class().is_some());
        all(members.map(|ty| {
            let like = |sema: &Self, it: &Node<'a>| sema.any_object(ty.qualified(it.ty.quals), it.category);
            let node = match operation.op {
                Op::Copy(source) => self.construct(ty.innermost_element(), &[like(self, source)])?,
                Op::Assign { target, value, .. } => {
                    let root = self.namespace_scope(Outline::ROOT);
                    self.binary(sym::ASSIGN, like(self, target), like(self, value.copy_source()), root)?
                }
                _ => self.construct(ty.innermost_element(), &[])?,
            };
            self.own_operation_keeps(Promise::Trivial, node)
        }))
    }

    fn default_parts_keep(&mut self, promise: Promise, class: &'a Class<'a>) -> Res<'a, bool> {
        let (bases, fields) = (self.bases(class)?.len(), self.fields(class)?);
        let parts = self.part_types(class)?.into_iter().zip(self.default_members(class)?).enumerate();
        all(parts.map(|(index, (ty, init))| match index.checked_sub(bases).map(|index| fields[index]) {
            Some(field) if field.has_initializer() => {
                Ok(promise != Promise::Trivial && (promise == Promise::Valid || self.keeps(promise, init)?))
            }
            Some(_) if ty.quals.is_const && ty.class().is_none() => Ok(false),
            _ => {
                let made = self.construct(ty.innermost_element(), &[])?;
                self.keeps(promise, made)
            }
        }))
    }

    pub(in crate::sema) fn destruction_keeps(&mut self, promise: Promise, ty: Ty<'a>) -> Res<'a, bool> {
        let Some(class) = ty.innermost_element().known()?.class() else { return Ok(true) };
        if let Some(&declared) = self.own_functions(class, sym::DESTRUCTOR)?.first() {
            let destructor = self.function_instance(declared, &[]);
            let is_kept = self.function_keeps(promise, destructor)?;
            if !is_kept || is_user_provided(declared.decl) {
                return Ok(is_kept);
            }
        }
        let parts = self.part_types(class)?.into_iter();
        self.nested(false, |sema| all(parts.map(|part| sema.destruction_keeps(promise, part))))
    }

    fn is_public_base(&mut self, derived: Ty<'a>, index: usize) -> Res<'a, bool> {
        let definition = derived.class().map_or(Ok(None), |class| self.class_definition(class))?;
        let written = definition.map(|it| it.syntax).filter(|it| it.bases.iter().all(|base| !base.expands));
        Ok(written.is_none_or(|it| {
            it.base_specifiers.get(index).is_none_or(|it| !it.intersects(Specifiers::ACCESS))
        }))
    }

    /// Whether the user provides none of the class's copies and moves, nor does any of its parts.
    pub(super) fn is_trivially_copyable(&mut self, ty: Ty<'a>) -> Res<'a, bool> {
        let Some(class) = ty.innermost_element().known()?.class() else { return Ok(true) };
        if class.has_captures() {
            return self.unknown("what a lambda captures is not known");
        }
        let mut members = self
            .own_functions(class, sym::CONSTRUCTOR)?
            .iter()
            .chain(self.own_functions(class, sym::ASSIGN)?);
        if members.any(|&it| copies_own_class(class, it) && is_user_provided(it.decl))
            || self.is_dynamic(class)?
            || !self.destruction_keeps(Promise::Trivial, ty)?
        {
            return Ok(false);
        }
        let parts = self.part_types(class)?.into_iter();
        self.nested(false, |sema| all(parts.map(|part| sema.is_trivially_copyable(part))))
    }
}

/// Whether a `new` expression asks for memory in a way that no declaration of the user's describes.
fn allocates(new: &Node<'_>) -> bool {
    matches!(new.op, Op::New { operands: [only], .. } if !matches!(only.op, Op::Call(_)))
}

/// A member of such a type deletes the assignment of its class, or of its union.
fn cannot_be_assigned(ty: &Ty<'_>) -> bool {
    ty.innermost_element().quals.is_const || ty.reference().is_some()
}
