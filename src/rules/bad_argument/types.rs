//! The types of the arguments against those of the parameters, in Clang's words.

use super::fit::{Argument, Fit, fit, holds_space, lanes, space_number};
use super::{Check, Step};
use crate::findings::Level;
use crate::rules::warning_flags as flags;
use crate::sema::{Alias, Kind, Node, Op, Quals, Space, Ty, Value, last_part, without_parens};
use crate::since;
use crate::source::{Symbol, sym};
use crate::syntax::ast::{ExprKind, Scalar};

impl<'a> Check<'_, 'a> {
    pub(super) fn types(&mut self) -> Step {
        (0..self.builtin.signature().params.len()).try_for_each(|index| self.argument_type(index))
    }

    fn argument_type(&mut self, index: usize) -> Step {
        let (argument, to) = (self.argument(index), self.parameter_type(index));
        let cast = self.cast_into_space(argument.node.ty, to);
        let from = cast.unwrap_or(argument.node.ty);
        let may_become_null = to.pointee().is_some() && from.is_integer() && self.is_dependent(index);
        let fit = if may_become_null { None } else { fit(self.sema, argument, from, to).ok() };
        match fit {
            Some(Fit::Fits) => Ok(()),
            Some(_) if self.sema.is_cpp => self.misfit_in_cpp(argument, cast, to),
            Some(fit) => self.misfit_in_c(fit, argument, to),
            None => {
                self.found.is_complete = false;
                Ok(())
            }
        }
    }

    /// The type that an argument is converted to, if it is converted.
    pub(super) fn receives_as(&mut self, index: usize) -> Option<Ty<'a>> {
        let is_converted =
            !self.builtin.has_custom_type_check() && index < self.builtin.signature().params.len();
        is_converted.then(|| self.parameter_type(index))
    }

    /// A pointer with no address space of its own takes the argument's.
    pub(super) fn parameter_type(&mut self, index: usize) -> Ty<'a> {
        let declared = self.sema.builtin_type(&self.builtin.signature().params[index].ty);
        let Some(target) = declared.pointee().filter(|it| it.quals.space == Space::Default) else {
            return declared;
        };
        let given = self.sema.types.decayed(self.argument(index).node.ty).pointee();
        let space = given.map_or(Space::Default, |pointee| pointee.quals.space);
        self.sema.types.pointer(target.qualified(Quals { space, ..Quals::NONE }))
    }

    /// HIP casts a plain pointer, though not an array, to the parameter's address space.
    fn cast_into_space(&mut self, from: Ty<'a>, to: Ty<'a>) -> Option<Ty<'a>> {
        let (pointee, space) = (from.pointee()?, to.pointee()?.quals.space);
        let casts = self.sema.is_hip
            && (!self.sema.options.hip_host_side || self.version() >= since::CASTS_POINTERS_ON_HOST);
        let own = pointee.quals.space;
        let is_compatible = own == Space::Default || space_number(own) == space_number(space);
        if !casts || space == Space::Default || !is_compatible {
            return None;
        }
        Some(
            self.sema.types.pointer(pointee.qualified(Quals { space, ..Quals::NONE })).with_quals(from.quals),
        )
    }

    /// `cast` is the argument's type once it is in the parameter's address space, if it was moved there.
    fn misfit_in_cpp(&mut self, argument: Argument<'a>, cast: Option<Ty<'a>>, to: Ty<'a>) -> Step {
        let from = cast.unwrap_or(argument.node.ty);
        let (given, wanted) = (self.quoted(argument, from), self.sema.quoted_type(to));
        let is_lvalue = cast.is_none() && argument.node.is_lvalue() && !repeats_a_lane(argument);
        let category = if is_lvalue { "lvalue" } else { "rvalue" };
        let message = match from.kind() {
            Kind::Class(_) => format!("no viable conversion from {given} to {wanted}"),
            // Lists and overload sets have many ways to fail, each with its own words.
            Kind::Pending => return self.give_up(),
            _ => format!("cannot initialize a parameter of type {wanted} with an {category} of type {given}"),
        };
        self.reject(argument.syntax.span.start, message)
    }

    /// Most misfits have a flag in C, and Clang goes on after those even where they are errors.
    fn misfit_in_c(&mut self, fit: Fit, argument: Argument<'a>, to: Ty<'a>) -> Step {
        let (at, from) = (argument.syntax.span.start, argument.node.ty);
        let is_decayed = fit == Fit::OtherSpace && matches!(from.kind(), Kind::Array(..));
        let shown = if is_decayed { self.sema.types.decayed(from) } else { from };
        let (given, wanted) = (self.quoted(argument, shown), self.sema.quoted_type(to));
        let passing = format!("passing {given} to parameter of type {wanted}");
        let hint = self.hint(argument, to);
        let (level, group, message) = match fit {
            Fit::Fits => return Ok(()),
            Fit::Incompatible => {
                let message = format!("passing {given} to parameter of incompatible type {wanted}{hint}");
                return self.reject(at, message);
            }
            Fit::OtherSpace => return self.reject(at, format!("{passing} changes address space of pointer")),
            Fit::PointerToInteger => {
                let message = format!("incompatible pointer to integer conversion {passing}{hint}");
                (Level::Error, flags::INT_CONVERSION, message)
            }
            Fit::IntegerToPointer => {
                let message = format!("incompatible integer to pointer conversion {passing}{hint}");
                (Level::Error, flags::INT_CONVERSION, message)
            }
            Fit::OtherPointee => {
                let level = if self.version() >= since::REFUSES_OTHER_POINTEES {
                    Level::Error
                } else {
                    Level::Warning
                };
                (
                    level,
                    flags::INCOMPATIBLE_POINTER_TYPES,
                    format!("incompatible pointer types {passing}{hint}"),
                )
            }
            Fit::OtherSign => {
                let how = difference_in_sign(from, to);
                let message = format!("{passing} converts between pointers to integer types {how}");
                (Level::Warning, flags::POINTER_SIGN, message)
            }
            Fit::LosesQualifiers => {
                (Level::Warning, flags::DISCARDS_QUALIFIERS, format!("{passing} discards qualifiers"))
            }
        };
        let problem = self.report(at, message);
        (problem.level, problem.group) = (level, Some(group));
        Ok(())
    }

    /// An argument's type, with the name that Clang gives that of a swizzle or of `sizeof`.
    pub(super) fn quoted(&mut self, argument: Argument<'a>, ty: Ty<'a>) -> String {
        let named = match without_parens(argument.syntax).kind {
            ExprKind::SizeOf(_) if self.version() >= since::NAMES_SIZE_TYPE => {
                Some(self.sema.types.aliased(Alias {
                    name: Symbol::identifier("__size_t"),
                    meaning: ty,
                    alignment: None,
                }))
            }
            ExprKind::Member { .. } if ty.alias().is_none() && lanes(ty).1.is_some() => {
                self.sema.first_alias_of(ty, self.call.at)
            }
            _ => None,
        };
        self.sema.quoted_type(named.unwrap_or(ty))
    }

    /// The `*` or `&` that would make the argument fit.
    fn hint(&mut self, argument: Argument<'a>, to: Ty<'a>) -> &'static str {
        let from = argument.node.ty;
        let address = self.sema.types.pointer(from);
        let matches = |from: Ty<'a>, to: Ty<'a>| {
            let covers = |from: Ty<'a>, to: Ty<'a>| {
                to.quals.covers(from.quals) && holds_space(self.sema, to.quals.space, from.quals.space)
            };
            let (a, b) = from.pointee().zip(to.pointee()).unwrap_or((from, to));
            covers(from, to) && covers(a, b) && a.unqualified() == b.unqualified()
        };
        let prefix = if let ExprKind::Prefix(op, _) = argument.syntax.kind { op } else { sym::EMPTY };
        let is_null = matches!(argument.node.op, Op::Convert(Node { op: Op::Constant(Value::Int(0)), .. }));
        if !is_null && from.pointee().is_some_and(|pointee| matches(pointee, to)) {
            return if prefix == sym::AMP { "; remove &" } else { "; dereference with *" };
        }
        let is_lane = matches!(argument.node.op, Op::Element(whole, _) if lanes(whole.ty).1.is_some());
        if argument.node.is_lvalue() && !is_lane && to.pointee().is_some() && matches(address, to) {
            return if prefix == sym::STAR { "; remove *" } else { "; take the address with &" };
        }
        ""
    }
}

fn difference_in_sign(from: Ty<'_>, to: Ty<'_>) -> &'static str {
    let points_to_char = |ty: Ty<'_>| ty.pointee().is_some_and(|pointee| pointee.is(Scalar::Char));
    if points_to_char(from) || points_to_char(to) {
        "where one is of the unique plain 'char' type and the other is not"
    } else {
        "with different sign"
    }
}

/// Whether the argument is a swizzle such as `v.xx`, which cannot be assigned to.
fn repeats_a_lane(argument: Argument<'_>) -> bool {
    let (ExprKind::Member { name, .. }, Op::Runtime(_) | Op::Unclear(..) | Op::Element(..)) =
        (without_parens(argument.syntax).kind, argument.node.op)
    else {
        return false;
    };
    let lanes = last_part(name).id.text().as_bytes();
    !matches!(lanes, b"even" | b"odd") && (1..lanes.len()).any(|at| lanes[..at].contains(&lanes[at]))
}
