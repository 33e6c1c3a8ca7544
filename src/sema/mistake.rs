//! An ill-formed operation, in enough detail to say what Clang says of it.
//!
//! Substitution only asks whether an operation is valid, and gets a short reason. Elsewhere the failure is told apart
//! at the operation that Clang would blame, for the rule that reports what fails on some GPUs only.

use super::{Cause, FailureKind, Kind, Node, Op, Res, Sema, Ty};
use crate::source::{Symbol, sym};
use crate::syntax::ast::Scalar;

#[derive(Clone, Copy)]
pub enum Mistake<'a> {
    Unary(Symbol, Ty<'a>),
    Binary(Symbol, Ty<'a>, Ty<'a>),
    Subscript(Ty<'a>),
    Callee(Ty<'a>),
    /// None of an object's call operators is viable.
    Call {
        callee: Ty<'a>,
        for_count: bool,
    },
    /// Between vectors of different sizes.
    VectorCast(Ty<'a>, Ty<'a>),
    Swizzle(Ty<'a>),
    Conversion(Conversion, &'a Node<'a>, Ty<'a>),
    Constructor(Ty<'a>),
    DeletedConstructor(Ty<'a>),
    ExcessElements(Ty<'a>),
    Designator(Symbol, Ty<'a>),
    Ambiguous(Symbol),
}

/// Where a value has to be converted.
#[derive(Clone, Copy)]
pub enum Conversion {
    Assignment,
    Initialization,
    Return,
    Cast,
}

impl<'a> Mistake<'a> {
    /// Those whose declarations decide that it is a mistake.
    pub fn types(self) -> impl Iterator<Item = Ty<'a>> {
        let types = match self {
            Self::Binary(_, left, right) | Self::VectorCast(left, right) => [Some(left), Some(right)],
            Self::Conversion(_, from, to) => [Some(from.ty), Some(to)],
            Self::Unary(_, ty) | Self::Designator(_, ty) => [Some(ty), None],
            Self::Subscript(ty) | Self::Callee(ty) | Self::Call { callee: ty, .. } | Self::Swizzle(ty) => {
                [Some(ty), None]
            }
            Self::Constructor(ty) | Self::DeletedConstructor(ty) | Self::ExcessElements(ty) => {
                [Some(ty), None]
            }
            Self::Ambiguous(_) => [None, None],
        };
        types.into_iter().flatten()
    }

    /// Whether all that Clang allows on these types is followed here, extensions included.
    fn is_sure(self) -> bool {
        let is_followed = |ty: Ty<'a>| {
            ty.doubt().is_none() && !matches!(ty.kind(), Kind::Pending | Kind::Complex(_) | Kind::Opaque(_))
        };
        self.types().all(is_followed)
            && match self {
                Self::Unary(sym::STAR, ty) => ty.pointee().is_none(),
                Self::Unary(op, _) => matches!(op, sym::PLUS | sym::MINUS | sym::TILDE | sym::BANG),
                Self::Binary(op, left, _) if is_assignment(op) => {
                    left.class().is_some() || left.quals.is_const
                }
                Self::Binary(op, ..) => op != sym::SPACESHIP,
                _ => true,
            }
    }

    pub fn message(self, sema: &Sema<'a>) -> String {
        let quoted = |ty| sema.quoted_type(ty);
        match self {
            Self::Unary(_, ty) => format!("invalid argument type {} to unary expression", quoted(ty)),
            Self::Binary(op, left, _) if is_assignment(op) && left.class().is_some() => {
                format!("no viable overloaded '{op}'")
            }
            Self::Binary(op, left, _) if is_assignment(op) && left.quals.is_const => {
                "read-only variable is not assignable".into()
            }
            Self::Binary(_, left, right) => {
                format!("invalid operands to binary expression ({} and {})", quoted(left), quoted(right))
            }
            Self::Subscript(ty) if ty.class().is_some() => {
                format!("type {} does not provide a subscript operator", quoted(ty))
            }
            Self::Subscript(_) => "subscripted value is not an array, pointer, or vector".into(),
            Self::Callee(ty) => format!("type {} does not provide a call operator", quoted(ty)),
            Self::Call { callee, .. } => {
                format!("no matching function for call to object of type {}", quoted(callee))
            }
            Self::VectorCast(from, to) => {
                format!(
                    "C-style cast from vector {} to vector {} of different size",
                    quoted(from),
                    quoted(to)
                )
            }
            Self::Swizzle(ty) => format!("vector component access exceeds type {}", quoted(ty)),
            Self::Conversion(place, from, to) => place.message(sema, from, to),
            Self::Constructor(ty) => format!("no matching constructor for initialization of {}", quoted(ty)),
            Self::DeletedConstructor(ty) => format!("call to deleted constructor of {}", quoted(ty)),
            Self::ExcessElements(ty) => {
                let kind = match ty.kind() {
                    Kind::Array(..) => "array",
                    Kind::Vector(..) => "vector",
                    _ => "struct",
                };
                format!("excess elements in {kind} initializer")
            }
            Self::Designator(name, ty) => {
                format!("field designator '{name}' does not refer to any field in type {}", quoted(ty))
            }
            Self::Ambiguous(name) => format!("call to '{name}' is ambiguous"),
        }
    }
}

impl Conversion {
    fn message<'a>(self, sema: &Sema<'a>, node: &Node<'a>, to: Ty<'a>) -> String {
        let has_class = node.ty.class().is_some() || to.class().is_some();
        let value = if node.is_lvalue() { "an lvalue" } else { "an rvalue" };
        let (is_object, from, to) = (to.class().is_some(), sema.quoted_type(node.ty), sema.quoted_type(to));
        match self {
            Self::Assignment if is_object && sema.is_cpp => "no viable overloaded '='".into(),
            Self::Assignment => format!("assigning to {to} from incompatible type {from}"),
            Self::Cast if is_object => format!("no matching conversion for C-style cast from {from} to {to}"),
            Self::Cast => format!("cannot convert {from} to {to} without a conversion operator"),
            Self::Initialization if !sema.is_cpp => {
                format!("initializing {to} with an expression of incompatible type {from}")
            }
            Self::Initialization if has_class => format!("no viable conversion from {from} to {to}"),
            Self::Initialization => {
                format!("cannot initialize a variable of type {to} with {value} of type {from}")
            }
            Self::Return if !sema.is_cpp => {
                format!("returning {from} from a function with incompatible result type {to}")
            }
            Self::Return if has_class => format!(
                "no viable conversion from returned value of type {from} to function return type {to}"
            ),
            Self::Return => {
                format!("cannot initialize return object of type {to} with {value} of type {from}")
            }
        }
    }
}

fn is_assignment(op: Symbol) -> bool {
    op == sym::ASSIGN || super::expressions::operators::assigned_operator(op).is_some()
}

impl<'a> Sema<'a> {
    pub(super) fn mistaken<T>(&self, mistake: Mistake<'a>) -> Res<'a, T> {
        self.invalid_by(Cause::Mistake(self.arena.alloc(mistake)), sym::EMPTY)
    }

    /// Gives this mistake as the cause, if the operation is ill-formed for a reason that says no more.
    pub(super) fn blame<T>(&self, result: Res<'a, T>, mistake: Mistake<'a>) -> Res<'a, T> {
        let is_vague = |cause| {
            matches!(
                cause,
                Cause::Other(_) | Cause::NoMember(_) | Cause::NoViableOverload { .. } | Cause::Deleted
            )
        };
        match result {
            Err(why)
                if !self.probing
                    && why.kind == FailureKind::Invalid
                    && is_vague(why.cause)
                    && mistake.is_sure() =>
            {
                self.mistaken(mistake)
            }
            result => result,
        }
    }

    /// The same for a conversion. Those of numbers, pointers and the compiler's own types have extensions that are not
    /// all followed.
    pub(super) fn blame_conversion<T>(
        &self,
        result: Res<'a, T>,
        place: Conversion,
        from: &'a Node<'a>,
        to: Ty<'a>,
    ) -> Res<'a, T> {
        let is_strict = match (from.ty.kind(), to.without_reference().kind()) {
            _ if matches!(from.op, Op::String(_)) => false,
            (Kind::Class(_), _) | (_, Kind::Class(_)) => self.is_cpp || !matches!(place, Conversion::Cast),
            _ if matches!(place, Conversion::Cast) => false,
            (Kind::Scalar(Scalar::Void), _) | (Kind::Vector(..), Kind::Vector(..) | Kind::Scalar(_)) => true,
            (Kind::Pointer(a), Kind::Pointer(b)) => self.is_cpp && a.is_number() && b.is_number(),
            _ => false,
        };
        if is_strict { self.blame(result, Mistake::Conversion(place, from, to)) } else { result }
    }

    /// For a conversion that the program is taken to get right.
    pub(super) fn convert_in(&mut self, place: Conversion, from: &'a Node<'a>, to: Ty<'a>) -> &'a Node<'a> {
        let converted = self.convert(from, to);
        let converted = self.blame_conversion(converted, place, from, to);
        converted.unwrap_or_else(|why| self.unclear(to, &[from], self.as_doubt(why)))
    }
}
