//! Casts, and the type that the two arms of `?:` meet in.

use super::implicit::Allow;
use crate::sema::mistake::{Conversion, Mistake};
use crate::sema::{Category, Class, Kind, Node, Op, Res, Sema, Ty};
use crate::syntax::ast::{CastKind, Scalar};

impl<'a> Sema<'a> {
    pub(in crate::sema) fn conditional(
        &mut self,
        condition: &'a Node<'a>,
        then: &'a Node<'a>,
        otherwise: &'a Node<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        if matches!(condition.ty.kind(), Kind::Vector(..)) {
            let ty = if matches!(then.ty.kind(), Kind::Vector(..)) { then.ty } else { otherwise.ty };
            return Ok(self.prvalue(ty, Op::Runtime(self.nodes(&[condition, then, otherwise]))));
        }
        let condition = self.converted_to_bool(condition)?;
        if then.ty.unqualified() == otherwise.ty.unqualified()
            && then.category == otherwise.category
            && self.is_cpp
        {
            return Ok(self.node(
                then.ty.qualified(otherwise.ty.quals),
                then.category,
                Op::Conditional(condition, then, otherwise),
            ));
        }
        let ty =
            self.common_type(then, otherwise).or_else(|fail| Ok(self.types.unknown(self.tolerate(fail)?)))?;
        let [then, otherwise] = [then, otherwise]
            .map(|arm| if arm.ty.is(Scalar::Void) { arm } else { self.convert_or_unclear(arm, ty) });
        Ok(self.prvalue(ty, Op::Conditional(condition, then, otherwise)))
    }

    fn common_type(&mut self, then: &'a Node<'a>, otherwise: &'a Node<'a>) -> Res<'a, Ty<'a>> {
        let (a, b) = (self.types.decayed(then.ty).known()?, self.types.decayed(otherwise.ty).known()?);
        if a.same(b)? || b.is(Scalar::Void) {
            return Ok(a);
        }
        if a.is(Scalar::Void) {
            return Ok(b);
        }
        if a.is_number() && b.is_number() {
            return self.common_number(a, b);
        }
        if let (Some(class), Some(_)) = (a.class(), b.class().and_then(Class::lambda))
            && let Some(call) = self.call_operator(class)?
        {
            let function = self.function_instance(call, &[]);
            let function = self.function_type(function)?;
            return Ok(self.types.pointer(function));
        }
        for (from, to) in [(otherwise, a), (then, b)] {
            match self.convert(from, to) {
                Ok(_) if !(to.is(Scalar::Bool) && from.ty.pointee().is_some()) => return Ok(to),
                Err(fail) if fail.is_doubt() => return Err(fail),
                _ => {}
            }
        }
        let (then, otherwise) = (self.builtin_operand(then)?, self.builtin_operand(otherwise)?);
        self.common_number(then.ty, otherwise.ty)
    }

    pub(in crate::sema) fn cast(
        &mut self,
        kind: CastKind,
        from: &'a Node<'a>,
        to: Ty<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        if to.known()?.is(Scalar::Void) {
            let void = self.void();
            return Ok(self.prvalue(to, Op::Comma(from, void)));
        }
        if kind == CastKind::Const {
            return Ok(self.result_node(to, Op::Same(from)));
        }
        let reinterprets = |sema: &Self| sema.result_node(to, Op::Runtime(sema.nodes(&[from])));
        if !matches!(kind, CastKind::Static | CastKind::CStyle) {
            return Ok(reinterprets(self));
        }
        match self.static_cast(from, to) {
            Ok(node)
                if node.ty.alias() == to.alias() && node.ty == to && node.category == Category::Prvalue =>
            {
                Ok(node)
            }
            Ok(node) => Ok(self.result_node(to, Op::Same(node))),
            Err(fail) if !fail.is_doubt() && kind == CastKind::CStyle && self.differ_in_size(from.ty, to) => {
                let mistake = self.mistaken(Mistake::VectorCast(from.ty, to));
                mistake.or_else(|fail| Ok(self.unclear(to, &[from], self.tolerate(fail)?)))
            }
            Err(fail)
                if !fail.is_doubt()
                    && kind == CastKind::CStyle
                    && to.class().is_none()
                    && (from.ty.class().is_none() || to.reference().is_some()) =>
            {
                Ok(reinterprets(self))
            }
            failed => self
                .blame_conversion(failed, Conversion::Cast, from, to)
                .or_else(|fail| Ok(self.unclear(to, &[from], self.tolerate(fail)?))),
        }
    }

    /// For two vectors.
    fn differ_in_size(&mut self, a: Ty<'a>, b: Ty<'a>) -> bool {
        let mut size = |ty: Ty<'a>| {
            matches!(ty.kind(), Kind::Vector(..)).then(|| self.layout(ty).ok())?.map(|it| it.size)
        };
        size(a).zip(size(b)).is_some_and(|(a, b)| a != b)
    }

    fn static_cast(&mut self, from: &'a Node<'a>, to: Ty<'a>) -> Res<'a, &'a Node<'a>> {
        if let Some((target, _)) = to.reference() {
            if let Some(path) = self.base_path(from.ty, target)? {
                return Ok(self.base_of(from, &path, to).node);
            }
            if let Some(path) = self.base_path(target, from.ty)? {
                return Ok(self.result_node(to, Op::Derived(from, path.len())));
            }
            return Ok(self.conversion(from, to, Allow::Explicit)?.node);
        }
        let direct = self.construct(to, &[from]);
        if direct.is_ok() || direct.is_err_and(|fail| fail.is_doubt()) {
            return direct;
        }
        let is_numeric = |ty: Ty<'a>| ty.is_number() || ty.is_enum();
        match (self.types.decayed(from.ty).pointee(), to.pointee()) {
            _ if is_numeric(from.ty) && is_numeric(to) => Ok(self.prvalue(to, Op::Convert(from))),
            (Some(source), Some(_)) if source.is(Scalar::Void) => Ok(self.prvalue(to, Op::Convert(from))),
            (Some(source), Some(target)) if let Some(path) = self.base_path(target, source)? => {
                let base = self.node(source, Category::Lvalue, Op::Deref(from));
                Ok(self.prvalue(
                    to,
                    Op::AddressOf(self.node(target, Category::Lvalue, Op::Derived(base, path.len()))),
                ))
            }
            _ => direct,
        }
    }
}
