//! Whether a value of one type may be passed for a parameter of another.

use super::constant_forms::is_constant_in_c;
use crate::options::LaxVectors;
use crate::sema::{Env, Kind, Node, Op, Res, Sema, Space, Ty, Value, VectorKind, without_parens};
use crate::since;
use crate::syntax::ast::{Expr, ExprKind, OpenClSpace, Scalar};

/// The GPU's numbers for its address spaces.
pub const FLAT: u8 = 0;
pub const GLOBAL: u8 = 1;
const LOCAL: u8 = 3;
const CONSTANT: u8 = 4;
const PRIVATE: u8 = 5;

/// What C says of an argument. In C++ everything but `Fits` is one error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    Fits,
    Incompatible,
    PointerToInteger,
    IntegerToPointer,
    OtherPointee,
    OtherSign,
    OtherSpace,
    LosesQualifiers,
}

/// An argument as written.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub node: &'a Node<'a>,
    pub syntax: &'a Expr<'a>,
    pub scope: Env<'a>,
}

/// `from` is the argument's type, after any cast that Clang adds.
pub fn fit<'a>(sema: &mut Sema<'a>, argument: Argument<'a>, from: Ty<'a>, to: Ty<'a>) -> Res<'a, Fit> {
    let verdict = |fits| if fits { Fit::Fits } else { Fit::Incompatible };
    let from = sema.types.decayed(from.known()?);
    Ok(match (from.kind(), to.kind()) {
        (Kind::Class(_) | Kind::Pending, _) | (_, Kind::Reference(..)) => {
            match sema.convert(argument.node, to) {
                Err(fail) if fail.is_doubt() => return Err(fail),
                converted => verdict(converted.is_ok()),
            }
        }
        _ if from.same(to.unqualified())? => Fit::Fits,
        (_, Kind::Pointer(_)) if is_null(sema, argument)? => Fit::Fits,
        (Kind::Pointer(pointee), Kind::Pointer(target)) => pointer_fit(sema, pointee.known()?, target)?,
        (Kind::Pointer(_) | Kind::MemberPointer { .. }, Kind::Scalar(Scalar::Bool)) => Fit::Fits,
        (Kind::Scalar(Scalar::Float16), Kind::Scalar(Scalar::BFloat16)) => verdict(!sema.is_cpp),
        // What is wrong with these is found later, with the other lossy conversions.
        (Kind::Complex(_), Kind::Scalar(_)) => Fit::Fits,
        (Kind::Complex(_), Kind::Vector(_, _, VectorKind::Ext)) => {
            verdict(sema.toolchain.version >= since::SPREADS_COMPLEX_NUMBERS)
        }
        (Kind::Pointer(_), _) if to.is_integer() => Fit::PointerToInteger,
        (_, Kind::Pointer(_)) if from.is_integer() || from.is_enum() => Fit::IntegerToPointer,
        (Kind::Vector(..), Kind::Vector(..)) => verdict(vector_fits(sema, from, to)?),
        (_, Kind::Vector(_, _, VectorKind::Ext)) => verdict(from.is_number()),
        (Kind::Vector(element, 1, _), _) if to.is_number() && !sema.is_cpp => {
            let is_lax = sema.lax_vectors == LaxVectors::All
                || sema.lax_vectors == LaxVectors::Integer && element.is_integer() && to.is_integer();
            verdict(is_lax && sema.layout(element)?.size == sema.layout(to)?.size)
        }
        _ => verdict(from.is_number() && to.is_number()),
    })
}

fn vector_fits<'a>(sema: &mut Sema<'a>, from: Ty<'a>, to: Ty<'a>) -> Res<'a, bool> {
    if let (Kind::Vector(a, a_count, _), Kind::Vector(b, b_count, _)) = (from.kind(), to.kind())
        && [a, b].iter().all(|element| element.is(Scalar::Half) || element.is(Scalar::Float16))
        && a_count == b_count
        && sema.stream.dialect.is_opencl()
        && sema.toolchain.version >= since::MIXES_HALF_VECTORS
    {
        return Ok(true);
    }
    Ok(sema.vector_rank(from, to)?.is_some())
}

/// Whether the argument is a null pointer constant.
fn is_null<'a>(sema: &mut Sema<'a>, argument: Argument<'a>) -> Res<'a, bool> {
    let Argument { node, syntax, scope } = argument;
    if node.ty.kind() == Kind::Null {
        return Ok(true);
    }
    if sema.is_cpp {
        let is_zero =
            matches!(without_parens(syntax).kind, ExprKind::Integer(0, scalar) if scalar >= Scalar::Int);
        return Ok(is_zero);
    }
    let is_plain_void = |pointee: Ty<'a>| {
        let default = if sema.has_generic_space { OpenClSpace::Generic } else { OpenClSpace::Private };
        pointee.is(Scalar::Void)
            && !pointee.quals.is_const
            && [Space::Default, Space::OpenCl(default)].contains(&pointee.quals.space)
    };
    let (number, syntax) = match (node.op, without_parens(syntax).kind) {
        (Op::Convert(inner), ExprKind::Cast(_, _, operand))
            if node.ty.pointee().is_some_and(is_plain_void) =>
        {
            (inner, operand)
        }
        _ => (node, syntax),
    };
    if !number.ty.is_integer() || !is_constant_in_c(sema, syntax, scope)? {
        return Ok(false);
    }
    match sema.fold_value(number) {
        Err(fail) if fail.is_doubt() => Err(fail),
        value => Ok(value.is_ok_and(|value| value == Value::Int(0))),
    }
}

fn pointer_fit<'a>(sema: &mut Sema<'a>, from: Ty<'a>, to: Ty<'a>) -> Res<'a, Fit> {
    if !holds_space(sema, to.quals.space, from.quals.space) {
        return Ok(Fit::OtherSpace);
    }
    let by_qualifiers = if to.quals.covers(from.quals) { Fit::Fits } else { Fit::LosesQualifiers };
    let (from, to) = (from.unqualified(), to.unqualified());
    let is_function = matches!(from.kind(), Kind::Function(_));
    if to.is(Scalar::Void) && !(is_function && sema.is_cpp) || from.same(to)? {
        return Ok(by_qualifiers);
    }
    // The two kinds of vector are alike here.
    if lanes(from) == lanes(to) {
        return Ok(by_qualifiers);
    }
    if sema.is_cpp {
        return Ok(Fit::OtherPointee);
    }
    if from.is(Scalar::Void) || from.is_enum() && to.is(Scalar::UnsignedInt) {
        return Ok(by_qualifiers);
    }
    if unsigned_form(from).is_none() || unsigned_form(from) != unsigned_form(to) {
        return Ok(Fit::OtherPointee);
    }
    let sign_comes_first = by_qualifiers == Fit::Fits || sema.toolchain.version >= since::SIGN_COMES_FIRST;
    Ok(if sign_comes_first { Fit::OtherSign } else { by_qualifiers })
}

/// The element type, and the length of a vector.
pub fn lanes(ty: Ty<'_>) -> (Ty<'_>, Option<u32>) {
    if let Kind::Vector(element, count, _) = ty.kind() { (element, Some(count)) } else { (ty, None) }
}

fn unsigned_form(ty: Ty<'_>) -> Option<Scalar> {
    Some(match ty.scalar().filter(|_| ty.is_integer())? {
        Scalar::Char | Scalar::SignedChar => Scalar::UnsignedChar,
        Scalar::Short => Scalar::UnsignedShort,
        Scalar::Int => Scalar::UnsignedInt,
        Scalar::Long => Scalar::UnsignedLong,
        Scalar::LongLong => Scalar::UnsignedLongLong,
        Scalar::Int128 => Scalar::UnsignedInt128,
        unsigned => unsigned,
    })
}

/// Whether a pointer into `inner` converts to one into `outer`.
pub fn holds_space(sema: &Sema<'_>, outer: Space, inner: Space) -> bool {
    match (outer, inner) {
        _ if outer == inner => true,
        (Space::OpenCl(OpenClSpace::Generic), _) => inner != Space::OpenCl(OpenClSpace::Constant),
        (Space::Default, Space::Hip(_)) => true,
        (Space::Default | Space::Numbered(FLAT), Space::Numbered(number)) => {
            !sema.options.hip_host_side
                && sema.toolchain.version >= since::FLAT_HOLDS_OTHERS
                && [FLAT, GLOBAL, LOCAL, CONSTANT, PRIVATE].contains(&number)
        }
        _ => false,
    }
}

pub fn space_number(space: Space) -> u8 {
    match space {
        Space::Default | Space::OpenCl(OpenClSpace::Generic) => FLAT,
        Space::OpenCl(OpenClSpace::Global) => GLOBAL,
        Space::OpenCl(OpenClSpace::Local) => LOCAL,
        Space::OpenCl(OpenClSpace::Constant) => CONSTANT,
        Space::OpenCl(OpenClSpace::Private) => PRIVATE,
        Space::Hip(number) | Space::Numbered(number) => number,
    }
}
