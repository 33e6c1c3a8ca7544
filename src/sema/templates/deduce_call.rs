//! Deduction from a call's arguments, which may differ from the parameters in small ways.

use std::cell::Cell;

use smallvec::SmallVec;

use super::arguments::Given;
use super::deduce::{Deduction, Parts};
use super::pattern::{Form, Pattern, Shape, param_bit};
use crate::sema::{Arg, Declared, Function, Kind, Node, Op, Res, Sema, Ty, Value};
use crate::syntax::ast::{RefKind, Scalar, Type};

impl<'a> Sema<'a> {
    /// Deduces from a call's arguments; `patterns` are the function's parameters.
    pub(in crate::sema) fn unify_call(
        &mut self,
        patterns: &[Pattern<'a>],
        args: &[&'a Node<'a>],
        d: &mut Deduction<'a>,
    ) -> bool {
        let mut rest = args;
        for (index, pattern) in patterns.iter().enumerate() {
            match (pattern.expanded(), rest) {
                (Some(inner), _) if index + 1 == patterns.len() => {
                    let written = d.pack_start.filter(|&(pack, _)| inner.deduces & param_bit(pack) != 0);
                    if written.is_some_and(|(_, start)| start.len() >= rest.len()) {
                        return true;
                    }
                    let one_turn = |sema: &mut Self, turn: usize, d: &mut Deduction<'a>| {
                        sema.unify_argument(inner, rest[turn], d)
                    };
                    return self.unify_expansion(inner, rest.len(), d, one_turn);
                }
                (Some(_), _) => {
                    rest = rest.get(d.pack_start.map_or(0, |(_, start)| start.len())..).unwrap_or_default()
                }
                (None, [arg, after @ ..]) => {
                    if !self.unify_argument(pattern, arg, d) {
                        return false;
                    }
                    rest = after;
                }
                (None, []) => {}
            }
        }
        true
    }

    fn unify_argument(&mut self, pattern: &Pattern<'a>, arg: &'a Node<'a>, d: &mut Deduction<'a>) -> bool {
        if pattern.deduces & !d.explicit == 0 {
            return true;
        }
        let (pattern, reference) = match pattern.unchecked().shape {
            Shape::Compound(Form::Reference(kind), [target]) => (target, Some(kind)),
            _ => (pattern, None),
        };
        let ty = match (arg.op, reference, pattern.shape) {
            (Op::List(items), ..) => return self.unify_braces(pattern, items, d),
            (Op::Overloads(_), ..) => return true,
            (_, Some(RefKind::Rvalue), Shape::Param(_)) if arg.is_lvalue() => {
                self.types.reference(arg.ty, RefKind::Lvalue)
            }
            (_, Some(_), _) => arg.ty,
            (_, None, _) => self.types.decayed(arg.ty),
        };
        self.unify_loosely(pattern, ty.without_aliases(), d)
    }

    fn unify_braces(&mut self, pattern: &Pattern<'a>, items: &[&'a Node<'a>], d: &mut Deduction<'a>) -> bool {
        let (element, length) = match pattern.unchecked().shape {
            Shape::Qualified(_, inner) => return self.unify_braces(inner, items, d),
            Shape::Compound(Form::Array, [element, length]) => (element, Some(length)),
            Shape::Compound(Form::Instance(template), [element])
                if template.name.text() == "initializer_list" =>
            {
                (element, None)
            }
            _ => return true,
        };
        let count = Arg::Value(self.types.scalar(Scalar::UnsignedLong), Value::Int(items.len() as i128));
        d.from_length |= length.map_or(0, |length| length.deduces);
        items.iter().all(|item| self.unify_argument(element, item, d))
            && length.is_none_or(|length| length.deduces == 0 || self.unify(length, count, d))
    }

    /// A parameter may have more qualifiers than its argument, or be a base of it.
    fn unify_loosely(&mut self, pattern: &Pattern<'a>, ty: Ty<'a>, d: &mut Deduction<'a>) -> bool {
        let pattern = pattern.unchecked();
        match (pattern.shape, ty.kind()) {
            (Shape::Qualified(quals, inner), _) => {
                self.unify_loosely(inner, ty.with_quals(ty.quals.without(quals)), d)
            }
            (Shape::Param(_), _) => self.unify(pattern, Arg::Type(ty), d),
            (Shape::Known(Arg::Type(known)), _) => {
                self.unify(pattern, Arg::Type(ty.with_quals(known.quals)), d)
            }
            (Shape::Compound(Form::Pointer, [inner]), Kind::Pointer(pointee)) => {
                self.unify_loosely(inner, pointee, d)
            }
            (Shape::Compound(Form::Array, [element, length]), Kind::Array(..)) => {
                let Some((_, parts)) = self.take_apart(ty) else { return false };
                d.from_length |= length.deduces;
                let [Arg::Type(ty), count] = parts[..] else { return false };
                (element.deduces == 0 || self.unify_loosely(element, ty, d)) && self.unify(length, count, d)
            }
            (
                Shape::Compound(form @ (Form::Instance(_) | Form::InstanceOfParam(_)), _),
                Kind::Class(class),
            ) => {
                if !matches!(form, Form::Instance(template) if class.template != Some(template)) {
                    let before: SmallVec<[_; 8]> = d.slots.iter().map(Cell::get).collect();
                    let (checks, doubt) = (d.checks.len(), d.doubt);
                    if self.unify(pattern, Arg::Type(ty.unqualified()), d) {
                        return true;
                    }
                    d.slots.iter().zip(before).for_each(|(slot, arg)| slot.set(arg));
                    d.checks.truncate(checks);
                    d.doubt = doubt;
                }
                match self.bases(class) {
                    Ok(bases) => self
                        .nested(true, |sema| {
                            Ok(bases.iter().any(|&base| sema.unify_loosely(pattern, base, d)))
                        })
                        .unwrap_or(false),
                    Err(why) => d.lose(pattern, why),
                }
            }
            _ => self.unify(pattern, Arg::Type(ty.unqualified()), d),
        }
    }

    /// The instance of a function template for which each written type is the one beside it.
    pub(in crate::sema) fn deduce_from_types(
        &mut self,
        declared: Declared<'a>,
        explicit: &[Given<'a>],
        params: Option<&[Ty<'a>]>,
        result: Option<(&'a Type<'a>, Ty<'a>)>,
    ) -> Res<'a, &'a Function<'a>> {
        let mut d = self.start_deduction(declared, explicit)?;
        let mut matches = true;
        if let Some(params) = params {
            let patterns: SmallVec<[_; 8]> = self
                .patterns(declared)
                .iter()
                .map(|it| match it.shape {
                    Shape::Qualified(_, inner) => *inner,
                    Shape::Known(_) | Shape::Written(_) => Pattern::new(Shape::Skipped),
                    _ => *it,
                })
                .collect();
            let params: Parts<'a> = params.iter().map(|ty| Arg::Type(ty.without_aliases())).collect();
            matches = self.unify_list(&patterns, &params, &mut d);
        }
        if let Some((written, ty)) = result {
            let pattern = self.type_pattern(declared, written);
            let pattern = if let Shape::Compound(Form::Reference(_), [target]) = pattern.shape {
                *target
            } else {
                pattern
            };
            matches &= pattern.deduces == 0
                || self.unify_loosely(&pattern, ty.without_reference().without_aliases(), &mut d);
        }
        if !matches {
            return self.invalid("template arguments cannot be deduced");
        }
        let args = self.finish_deduction(&mut d, &[declared])?;
        let function = self.function_instance(declared, &args);
        self.viability(function)?;
        Ok(function)
    }
}
