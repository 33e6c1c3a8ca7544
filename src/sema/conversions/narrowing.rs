//! The conversions that braces forbid, which matters only where validity is the question.

use crate::sema::constants::arithmetic::{bits_and_sign, wrap};
use crate::sema::failure::unless_invalid;
use crate::sema::{Kind, Node, Op, Res, Sema, Ty, Value};
use crate::syntax::ast::Scalar;

impl<'a> Sema<'a> {
    /// Passes on the converted item of a braced list, unless the conversion may lose its value.
    pub(in crate::sema) fn without_narrowing(&mut self, item: &'a Node<'a>) -> Res<'a, &'a Node<'a>> {
        match item.op {
            Op::Convert(source) if self.probing && self.is_cpp && self.narrows(source, item.ty)? => {
                self.invalid("a value in braces is narrowed")
            }
            _ => Ok(item),
        }
    }

    fn narrows(&mut self, source: &'a Node<'a>, to: Ty<'a>) -> Res<'a, bool> {
        let from = if let Kind::Enum(it) = source.ty.kind() { self.underlying_type(it)? } else { source.ty };
        let is_wide_enough = match (bits_and_sign(from), bits_and_sign(to)) {
            (Some((from_bits, is_signed)), Some((to_bits, keeps_sign))) => {
                (keeps_sign || !is_signed) && to_bits >= from_bits + u32::from(keeps_sign && !is_signed)
            }
            (Some(_), None) => !to.is_floating(),
            (None, Some(_)) => {
                return Ok(from.is_floating() || from.pointee().is_some() && to.is(Scalar::Bool));
            }
            (None, None) => !from.is_floating() || from.scalar() <= to.scalar(),
        };
        Ok(!is_wide_enough
            && match unless_invalid(self.fold_value(source))? {
                Some(Value::Int(value)) => wrap(value, to) != value,
                constant => constant.is_none(),
            })
    }
}
