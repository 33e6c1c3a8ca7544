//! Enumerations: the values of their enumerators, and the type that holds them.

use crate::sema::memo::Lazy;
use crate::sema::names::lookup::Found;
use crate::sema::{Declared, Entity, Enum, Kind, Op, Res, ScopeKind, Sema, Ty, Value};
use crate::source::Symbol;
use crate::syntax::ast::{self, Scalar};

impl<'a> Sema<'a> {
    pub(in crate::sema) fn enumeration(
        &mut self,
        declared: Declared<'a>,
        definition: &'a ast::Enum<'a>,
    ) -> &'a Enum<'a> {
        let arena = self.arena;
        self.memo.enums.entry(declared.key()).or_insert_with(|| {
            let values = arena.alloc_slice_fill_default(definition.enumerators.map_or(0, <[_]>::len));
            arena.alloc(Enum { declared, definition, underlying: Lazy::default(), values })
        })
    }

    pub(in crate::sema) fn enumerator(&mut self, it: &'a Enum<'a>, name: Symbol) -> Found<'a> {
        let enumerators = it.definition.enumerators.unwrap_or_default();
        let Some(index) = enumerators.iter().position(|&(own, _)| own == name) else { return Ok(None) };
        let value = self.enumerator_value(it, index)?;
        let ty = if self.is_cpp { self.types.get(Kind::Enum(it)) } else { self.types.scalar(Scalar::Int) };
        Ok(Some(Entity::Expr(self.prvalue(ty, Op::Constant(Value::Int(value))))))
    }

    /// Until its enumeration is complete, an enumerator is a plain integer.
    pub(in crate::sema) fn earlier_enumerator(&mut self, it: &'a Enum<'a>, name: Symbol) -> Found<'a> {
        let Some(Entity::Expr(node)) = self.enumerator(it, name)? else { return Ok(None) };
        let ty = self.underlying_type(it)?;
        Ok(Some(Entity::Expr(self.prvalue(ty, node.op))))
    }

    fn enumerator_value(&mut self, it: &'a Enum<'a>, index: usize) -> Res<'a, i128> {
        let enumerators = it.definition.enumerators.unwrap_or_default();
        let written = enumerators[..=index].iter().enumerate().rev().find_map(|(at, it)| Some((at, it.1?)));
        let Some((anchor, expr)) = written else { return Ok(index as i128) };
        let first = self.force(&it.values[anchor], |sema| {
            let inside = sema.scope(it.declared.home, ScopeKind::Enum(it));
            sema.constant_integer(expr, inside)
        })?;
        Ok(first + (index - anchor) as i128)
    }

    pub fn underlying_type(&mut self, it: &'a Enum<'a>) -> Res<'a, Ty<'a>> {
        match it.definition.underlying {
            Some(written) => self.force(&it.underlying, |sema| sema.resolve_type(written, it.declared.home)),
            None => {
                // Only the values worked out so far count, since an enumerator may use earlier ones.
                let fits = |value: &Lazy<'a, i128>| {
                    self.recall(value).is_none_or(|it| it.is_ok_and(|it| i32::try_from(it).is_ok()))
                };
                Ok(self.types.scalar(if it.values.iter().all(fits) { Scalar::Int } else { Scalar::Long }))
            }
        }
    }
}
