//! The compiler's intrinsics that take types, on which the standard traits are built.

use smallvec::SmallVec;

use super::transforms::element_of;
use crate::sema::constants::arithmetic::is_unsigned;
use crate::sema::templates::arguments::Given;
use crate::sema::{Category, Class, Entity, Env, Kind, Node, Op, Quals, Res, Sema, Ty};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{RefKind, Scalar, TemplateArg};

impl<'a> Sema<'a> {
    pub(in crate::sema) fn type_intrinsic(
        &mut self,
        name: Symbol,
        written: &'a [TemplateArg<'a>],
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let givens = self.givens(written, scope)?;
        let mut types = SmallVec::<[_; 4]>::new();
        for given in &givens {
            types.push(match *given {
                Given::Unknown(why) => self.types.unknown(why),
                given => given.ty().map_or_else(|| self.invalid("a type was expected"), Ok)?,
            });
        }
        let count = match (name.text(), &givens[..]) {
            ("__builtin_bit_cast", [_, Given::Expr(value)]) => {
                return Ok(self.prvalue(types[0], Op::BitCast(value)));
            }
            (
                "__builtin_convertvector" | "__builtin_astype" | "__builtin_va_arg",
                [Given::Expr(value), _],
            ) => {
                return Ok(self.prvalue(types[1], Op::Runtime(self.nodes(&[value]))));
            }
            // The operand holds whatever could not be resolved, which must not get lost.
            (
                "__builtin_bit_cast" | "__builtin_convertvector" | "__builtin_astype" | "__builtin_va_arg",
                _,
            ) => {
                return Err(types
                    .iter()
                    .find_map(|ty| ty.doubt())
                    .unwrap_or_else(|| self.doubt_about("'{}' was not understood", name)));
            }
            ("vec_step" | "__builtin_vectorelements", [_]) => types[0].known().map(|ty| match ty.kind() {
                Kind::Vector(_, 3, _) if name.text() == "vec_step" => 4,
                Kind::Vector(_, count, _) => count.into(),
                _ => 1,
            }),
            ("__array_rank", [_]) => types[0]
                .known()
                .map(|ty| std::iter::successors(element_of(ty), |&ty| element_of(ty)).count() as i128),
            ("__builtin_offsetof" | "__array_extent", _) => self.unknown_about("'{}' is not evaluated", name),
            ("typeid", _) => {
                let Some(Entity::Type(ty)) = self.find_in_std("type_info")? else {
                    return self.unknown_about("the type of '{}' is not declared", name);
                };
                return Ok(self.node(ty.qualified(Quals::CONST), Category::Lvalue, Op::Runtime(&[])));
            }
            _ => {
                let holds = self.type_trait(name, &types, scope);
                return self.constant_or_unclear(holds.map(i128::from), Scalar::Bool);
            }
        };
        self.constant_or_unclear(count, Scalar::UnsignedLong)
    }

    fn type_trait(&mut self, name: Symbol, types: &[Ty<'a>], scope: Env<'a>) -> Res<'a, bool> {
        types.iter().try_for_each(|ty| ty.without_reference().known().map(drop))?;
        let question = name.text().trim_start_matches('_');
        match (question, types) {
            ("is_same" | "is_same_as", &[a, b]) => a.same(b),
            ("builtin_types_compatible_p", &[a, b]) => a.unqualified().same(b.unqualified()),
            ("is_base_of", &[base, derived]) => {
                Ok(base.class().is_some() && self.base_path(derived, base)?.is_some())
            }
            ("is_convertible" | "is_convertible_to" | "is_nothrow_convertible", &[from, to]) => {
                if from.is(Scalar::Void) || to.is(Scalar::Void) {
                    return Ok(from.is(Scalar::Void) == to.is(Scalar::Void));
                }
                let from = self.declval(from);
                self.is_valid(|sema| sema.convert(from, to))
            }
            (
                "is_constructible" | "is_nothrow_constructible" | "is_trivially_constructible",
                &[ty, ref args @ ..],
            ) => {
                if ty.is(Scalar::Void) || args.iter().any(|arg| arg.is(Scalar::Void)) {
                    return Ok(false);
                }
                let args: SmallVec<[_; 4]> = args.iter().map(|&arg| self.declval(arg)).collect();
                let is_valid = self.is_valid(|sema| sema.construct(ty, &args))?;
                self.with_promise(is_valid, question, ty, name)
            }
            ("is_assignable" | "is_nothrow_assignable" | "is_trivially_assignable", &[to, from]) => {
                let (target, value) = (self.declval(to), self.declval(from));
                let is_valid = self.is_valid(|sema| sema.binary(sym::ASSIGN, target, value, scope))?;
                self.with_promise(is_valid, question, to.without_reference(), name)
            }
            (
                "reference_binds_to_temporary"
                | "reference_constructs_from_temporary"
                | "reference_converts_from_temporary",
                &[to, from],
            ) => Ok(to.reference().is_some()
                && (from.reference().is_none()
                    || self.base_path(from.without_reference(), to.without_reference())?.is_none())),
            (_, &[ty]) => self.unary_trait(question, ty, name),
            _ => self.unknown_about("'{}' is not evaluated", name),
        }
    }

    /// An operation that is valid is also trivial and quiet where none of the user's code is behind it.
    fn with_promise(&mut self, is_valid: bool, question: &str, ty: Ty<'a>, name: Symbol) -> Res<'a, bool> {
        let promises = question.contains("nothrow") || question.contains("trivially");
        if !is_valid || !promises || self.lacks_own(ty, &[sym::CONSTRUCTOR, sym::DESTRUCTOR, sym::ASSIGN])? {
            return Ok(is_valid);
        }
        self.unknown_about("'{}' is not evaluated for this class", name)
    }

    fn unary_trait(&mut self, question: &str, ty: Ty<'a>, name: Symbol) -> Res<'a, bool> {
        let kind = ty.kind();
        let is_arithmetic = ty.is_integer() || ty.is_floating();
        let is_object = !matches!(kind, Kind::Reference(..) | Kind::Function(_) | Kind::Scalar(Scalar::Void));
        let is_unsigned =
            ty.scalar().is_some_and(is_unsigned) || matches!(kind, Kind::BitInt { signed: false, .. });
        let member_pointee =
            if let Kind::MemberPointer { pointee, .. } = kind { Some(pointee.kind()) } else { None };
        let mut of_class = |test: fn(&mut Self, &'a Class<'a>) -> Res<'a, bool>| {
            ty.class().map_or(Ok(false), |class| test(self, class))
        };
        Ok(match question {
            "is_void" => ty.is(Scalar::Void),
            "is_integral" => ty.is_integer(),
            "is_floating_point" => ty.is_floating(),
            "is_arithmetic" => is_arithmetic,
            "is_fundamental" => ty.scalar().is_some() || kind == Kind::Null,
            "is_compound" => ty.scalar().is_none() && kind != Kind::Null,
            "is_scalar" => {
                is_arithmetic
                    || matches!(
                        kind,
                        Kind::Enum(_) | Kind::Pointer(_) | Kind::MemberPointer { .. } | Kind::Null
                    )
            }
            "is_signed" => is_arithmetic && !is_unsigned,
            "is_unsigned" => is_unsigned,
            "is_nullptr" => kind == Kind::Null,
            "is_const" => ty.quals.is_const,
            "is_volatile" => ty.quals.is_volatile,
            "is_pointer" => ty.pointee().is_some(),
            "is_reference" => ty.reference().is_some(),
            "is_lvalue_reference" => matches!(kind, Kind::Reference(_, RefKind::Lvalue)),
            "is_rvalue_reference" => matches!(kind, Kind::Reference(_, RefKind::Rvalue)),
            "is_referenceable" => !ty.is(Scalar::Void),
            "is_array" => matches!(kind, Kind::Array(..)),
            "is_bounded_array" => matches!(kind, Kind::Array(_, Some(_))),
            "is_unbounded_array" => matches!(kind, Kind::Array(_, None)),
            "is_function" => matches!(kind, Kind::Function(_)),
            "is_object" | "is_destructible" | "is_nothrow_destructible" => {
                is_object || question != "is_object" && ty.reference().is_some()
            }
            "is_member_pointer" => member_pointee.is_some(),
            "is_member_function_pointer" => matches!(member_pointee, Some(Kind::Function(_))),
            "is_member_object_pointer" => member_pointee.is_some_and(|it| !matches!(it, Kind::Function(_))),
            "is_enum" => ty.is_enum(),
            "is_scoped_enum" => ty.is_enum() && !ty.is_number(),
            "is_class" => of_class(|_, class| Ok(!class.is_union()))?,
            "is_union" => of_class(|_, class| Ok(class.is_union()))?,
            "is_polymorphic" => of_class(Self::is_polymorphic)?,
            "is_aggregate" => {
                matches!(kind, Kind::Array(..) | Kind::Vector(..)) || of_class(Self::is_aggregate)?
            }
            "is_final" => of_class(|sema, class| {
                Ok(sema.class_definition(class)?.is_some_and(|it| sema.is_final(it.decl)))
            })?,
            "is_abstract" | "has_virtual_destructor" if !of_class(Self::is_polymorphic)? => false,
            "is_empty" if let Some(call) = ty.class().and_then(Class::lambda) => self.captures_nothing(call),
            "is_empty" => {
                ty.class().is_some() && !of_class(Self::is_polymorphic)? && self.layout(ty)?.is_empty
            }
            "is_trivially_destructible" | "has_trivial_destructor" | "is_literal_type" => {
                self.lacks_own(ty, &[sym::DESTRUCTOR])?
            }
            "is_trivially_copyable" | "has_trivial_copy" | "has_trivial_assign" => {
                is_object && self.is_trivial(ty, false)?
            }
            "is_trivial" | "is_pod" | "has_trivial_constructor" => is_object && self.is_trivial(ty, true)?,
            "is_standard_layout" if self.is_trivial(ty, false)? => is_object,
            _ => return self.unknown_about("'{}' is not evaluated for this type", name),
        })
    }
}
