//! Arguments that must be constant.

use std::ops::RangeInclusive;

use super::constant_forms::{
    first_variable_part, is_always_constant, is_constant_in_c, may_depend, only_folds,
};
use super::fit::Argument;
use super::{Check, Step};
use crate::sema::{FailureKind, Node, Res, Ty, Value};
use crate::syntax::ast::{ExprKind, Scalar};

/// What is known of an argument that should be a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constant {
    Is(i128),
    IsNot,
    /// It has a value in each instantiation, if it has one at all.
    Dependent,
    Unknown,
}

impl<'a> Check<'_, 'a> {
    /// Those that the signature marks.
    pub(super) fn constants(&mut self) -> Step {
        for (index, param) in self.builtin.signature().params.iter().enumerate().take(self.call.args.len()) {
            if param.constant && !(self.is_pattern && is_always_constant(self.argument(index).node)) {
                self.require_constant(index)?;
            }
        }
        Ok(())
    }

    /// The value, where it is known.
    pub(super) fn require_constant(&mut self, index: usize) -> Step<Option<i128>> {
        match self.constant(index) {
            Constant::Is(value) => Ok(Some(value)),
            Constant::IsNot => {
                let message = format!("argument to '{}' must be a constant integer", self.builtin.name);
                self.reject(self.start, message)
            }
            Constant::Dependent | Constant::Unknown => Ok(None),
        }
    }

    /// The value, where it is known.
    pub(super) fn require_within(&mut self, index: usize, range: RangeInclusive<i128>) -> Step<Option<i128>> {
        match self.require_constant(index)? {
            Some(value) if !range.contains(&value) => {
                let (low, high) = range.into_inner();
                let message = format!("argument value {value} is outside the valid range [{low}, {high}]");
                self.reject(self.start, message)
            }
            value => Ok(value),
        }
    }

    /// Clang's general wording, for an argument that the signature does not mark as constant.
    pub(super) fn reject_as_constant_expression(&mut self, index: usize) -> Step {
        let Argument { node, syntax, scope } = self.argument(index);
        let (kind, wanted) = if self.sema.is_cpp {
            ("integral", "integral or unscoped enumeration")
        } else {
            ("integer", "integer")
        };
        if self.lacks_integer_type(node) {
            let given = self.promoted(node.ty);
            let given = self.sema.quoted_type(given);
            let message = format!("{kind} constant expression must have {wanted} type, not {given}");
            return self.reject(syntax.span.start, message);
        }
        let culprit = match syntax.kind {
            ExprKind::Call(_, [dependent, ..]) if self.is_pattern => dependent,
            _ if self.sema.is_cpp => syntax,
            _ => first_variable_part(self.sema, syntax, scope),
        };
        self.reject(culprit.span.start, format!("expression is not an {kind} constant expression"))
    }

    /// Whether the node is known to be neither an integer nor an object that converts to one.
    pub(super) fn lacks_integer_type(&mut self, node: &'a Node<'a>) -> bool {
        if node.ty.doubt().is_some() {
            return false;
        }
        if node.ty.class().is_none() {
            return node.ty.is_floating() || !node.ty.is_number();
        }
        let int = self.sema.types.scalar(Scalar::Int);
        self.sema.convert(node, int).is_err_and(|fail| !fail.is_doubt())
    }

    /// The type of an argument that is passed for `...`.
    fn promoted(&mut self, ty: Ty<'a>) -> Ty<'a> {
        if ty.is(Scalar::Float) || ty.is(Scalar::Half) {
            self.sema.types.scalar(Scalar::Double)
        } else {
            self.sema.types.decayed(ty).unqualified()
        }
    }

    /// The argument as an integer constant expression of the language.
    pub(super) fn constant(&mut self, index: usize) -> Constant {
        self.evaluate(index, |check, node| {
            let is_integral = node.ty.known()?.is_number() && !node.ty.is_floating();
            let Argument { syntax, scope, .. } = check.argument(index);
            let has_the_form = if check.sema.is_cpp {
                !only_folds(check.sema, node)
            } else {
                is_constant_in_c(check.sema, syntax, scope)?
            };
            if !is_integral || !has_the_form {
                return Ok(None);
            }
            check.sema.required_constant(node).map(Value::int)
        })
    }

    /// The argument as Clang folds it, which takes more than the language promises.
    pub(super) fn folded(&mut self, index: usize) -> Constant {
        self.evaluate(index, |check, node| check.sema.fold_value(node).map(Value::int))
    }

    /// `value` gives `None` for an argument that is not constant.
    pub(super) fn evaluate(
        &mut self,
        index: usize,
        value: impl FnOnce(&mut Self, &'a Node<'a>) -> Res<'a, Option<i128>>,
    ) -> Constant {
        if self.is_dependent(index) {
            self.found.is_complete = false;
            return Constant::Dependent;
        }
        match self.converted(index).and_then(|node| value(self, node)) {
            Ok(Some(value)) => Constant::Is(value),
            Ok(None) => Constant::IsNot,
            Err(fail) if fail.kind == FailureKind::NotConstant => Constant::IsNot,
            Err(_) => {
                self.found.is_complete = false;
                Constant::Unknown
            }
        }
    }

    /// The argument as the builtin receives it.
    fn converted(&mut self, index: usize) -> Res<'a, &'a Node<'a>> {
        let node = self.argument(index).node;
        let Some(to) = self.receives_as(index) else { return Ok(node) };
        match self.sema.convert(node, to) {
            // Clang goes on past some conversions that it reports.
            Err(fail) if !fail.is_doubt() => Ok(node),
            converted => converted,
        }
    }

    pub(super) fn is_dependent(&mut self, index: usize) -> bool {
        self.is_pattern && may_depend(self.sema, self.argument(index).node)
    }
}
