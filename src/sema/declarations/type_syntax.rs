//! From written types to types.

use smallvec::SmallVec;

use crate::sema::names::lookup::{Want, last_part};
use crate::sema::types::FunctionType;
use crate::sema::{Entity, Env, FailureKind, Kind, Node, Op, Quals, Res, Sema, Space, Ty, VectorKind};
use crate::syntax::Outline;
use crate::syntax::ast::{
    self, Decl, DeclKind, Expr, ExprKind, Members, Name, OpenClSpace, Param, Pos, RefKind, Scalar, Signature,
    Tag, Type, TypeKind, TypeOrExpr,
};

impl<'a> Sema<'a> {
    pub fn resolve_type(&mut self, written: &'a Type<'a>, scope: Env<'a>) -> Res<'a, Ty<'a>> {
        self.resolve_type_with(written, None, scope)
    }

    /// The same, with `auto` standing for `placeholder`.
    pub(in crate::sema) fn resolve_type_with(
        &mut self,
        written: &'a Type<'a>,
        placeholder: Option<Ty<'a>>,
        scope: Env<'a>,
    ) -> Res<'a, Ty<'a>> {
        let part = |sema: &mut Self, inner| {
            let ty = crate::deep(|| sema.resolve_type_with(inner, placeholder, scope));
            ty.or_else(|fail| Ok(sema.types.unknown(sema.tolerate(fail)?)))
        };
        let ty = match written.kind {
            TypeKind::Scalar(scalar) => self.types.scalar(scalar),
            TypeKind::Named(name) => self.named_type(name, scope, Want::Any)?,
            TypeKind::Tagged(tag, name) => self.tagged_type(tag, name, scope)?,
            TypeKind::Defined(decl) => self.defined_type(decl, scope)?,
            TypeKind::Auto | TypeKind::DecltypeAuto => match placeholder {
                Some(ty) => ty,
                None => return self.unknown("'auto' has nothing to be deduced from"),
            },
            TypeKind::Decltype(operand) => {
                let node = self.expr(operand, scope)?;
                self.declared_type(node, operand)?
            }
            TypeKind::TypeOf(operand) => self.type_of_arg(operand, scope)?,
            TypeKind::Pointer(pointee) | TypeKind::BlockPointer(pointee) => {
                let pointee = part(self, pointee)?;
                if pointee.reference().is_some() {
                    return self.invalid("a pointer to a reference");
                }
                let pointee = self.in_default_space(pointee);
                self.types.pointer(pointee)
            }
            TypeKind::Reference(target) | TypeKind::RvalueReference(target) => {
                let target = part(self, target)?;
                if target.is(Scalar::Void) {
                    return self.invalid("a reference to void");
                }
                let is_lvalue = matches!(written.kind, TypeKind::Reference(_));
                self.types.reference(target, if is_lvalue { RefKind::Lvalue } else { RefKind::Rvalue })
            }
            TypeKind::MemberPointer { class, pointee } => {
                let class = self.named_type(class, scope, Want::Scope)?.known()?;
                if class.class().is_none() {
                    return self.invalid("a member pointer into something that is no class");
                }
                let pointee = part(self, pointee)?;
                self.types.get(Kind::MemberPointer { class, pointee })
            }
            TypeKind::Array(element, length) => {
                let element = part(self, element)?;
                let length = match length.map(|length| self.constant_integer(length, scope)).transpose() {
                    Ok(Some(..=0)) if self.probing => return self.invalid("an array has no elements"),
                    Ok(length) => length.map(|length| length.max(0) as u64),
                    Err(fail) if fail.kind != FailureKind::NotConstant || self.probing => return Err(fail),
                    Err(_) => None,
                };
                self.types.array(element, length)
            }
            TypeKind::Function(signature) => {
                let result = part(self, signature.result)?;
                let mut params = SmallVec::<[_; 8]>::new();
                for param in signature.params {
                    params.extend(self.param_types(param, scope)?.into_iter().map(Ty::unqualified));
                }
                let is_noexcept = self.is_noexcept_type(signature, scope)?;
                self.types.function(FunctionType {
                    result,
                    is_noexcept,
                    params: self.arena.alloc_slice_copy(&params),
                    variadic: signature.variadic,
                    this_quals: signature.this_qualifiers.into(),
                    this_reference: signature.this_reference,
                })
            }
            TypeKind::ExtVector { element, count } => {
                let element = part(self, element)?;
                let count = self.constant_integer(count, scope)?;
                self.vector_type(element, count, VectorKind::Ext)?
            }
            TypeKind::SizedVector { element, bytes } => {
                let element = part(self, element)?;
                let count =
                    self.constant_integer(bytes, scope)? / i128::from(self.layout(element)?.size.max(1));
                self.vector_type(element, count, VectorKind::Sized)?
            }
            TypeKind::InSpace(inner, number) => {
                let space = Space::Numbered(self.constant_integer(number, scope)? as u8);
                part(self, inner)?.qualified(Quals { space, ..Quals::NONE })
            }
            TypeKind::BitInt { signed, bits } => {
                let bits = self.constant_integer(bits, scope)?.clamp(1, 128) as u32;
                self.types.get(Kind::BitInt { signed, bits })
            }
            TypeKind::Transform(name, operand) => {
                let operand = part(self, operand)?;
                self.transform_type(name, operand)?
            }
            TypeKind::Unknown => return self.unknown("a type was not understood"),
        };
        Ok(ty.qualified(written.qualifiers.into()))
    }

    /// From C++17, `noexcept` is a part of a function's type.
    pub(super) fn is_noexcept_type(&mut self, signature: &Signature<'a>, scope: Env<'a>) -> Res<'a, bool> {
        match signature.noexcept {
            Some(condition) if self.stream.dialect.standard >= 2017 => {
                Ok(self.constant_integer(condition, scope)? != 0)
            }
            _ => Ok(false),
        }
    }

    pub(in crate::sema) fn type_or_unknown(
        &mut self,
        written: &'a Type<'a>,
        scope: Env<'a>,
    ) -> Res<'a, Ty<'a>> {
        self.resolve_type(written, scope).or_else(|fail| Ok(self.types.unknown(self.tolerate(fail)?)))
    }

    fn named_type(&mut self, name: Name<'a>, scope: Env<'a>, want: Want) -> Res<'a, Ty<'a>> {
        match self.resolve(name, scope, want)? {
            Entity::Type(ty) => Ok(ty),
            _ => self.invalid_about("'{}' is not a type", last_part(name).id),
        }
    }

    /// `struct S` declares the class if nothing has yet.
    fn tagged_type(&mut self, tag: Tag, name: Name<'a>, scope: Env<'a>) -> Res<'a, Ty<'a>> {
        let found = self.named_type(name, scope, Want::Tag);
        let id = last_part(name).id;
        if tag == Tag::Enum || !found.is_err_and(|fail| fail.undeclared() == Some(id)) {
            return found;
        }
        if let Some(Entity::Type(later)) = self.find(id, Pos::MAX, scope, Want::Tag)? {
            return Ok(later);
        }
        let (arena, home) = (self.arena, self.namespace_scope(Outline::ROOT));
        let decl = *self.memo.implicit_classes.entry(id).or_insert_with(|| {
            let kind = DeclKind::Class(arena.alloc(ast::Class {
                tag,
                bases: &[],
                base_specifiers: &[],
                members: Members::Undefined,
            }));
            arena.alloc(Decl {
                kind,
                name: Some(name),
                heads: &[],
                specifiers: ast::Specifiers::empty(),
                attributes: &[],
                span: ast::Span::default(),
            })
        });
        self.defined_type(decl, home)
    }

    pub(in crate::sema) fn vector_type(
        &mut self,
        element: Ty<'a>,
        count: i128,
        kind: VectorKind,
    ) -> Res<'a, Ty<'a>> {
        match u32::try_from(count) {
            Ok(count @ 1..) if element.known()?.is_number() => {
                Ok(self.types.get(Kind::Vector(element.unqualified(), count, kind)).with_quals(element.quals))
            }
            _ => self.invalid("a vector type is not valid"),
        }
    }

    /// What OpenCL takes a pointer with no address space to point into.
    fn in_default_space(&self, pointee: Ty<'a>) -> Ty<'a> {
        let dialect = self.stream.dialect;
        if !dialect.is_opencl() || pointee.quals.space != Space::Default {
            return pointee;
        }
        let space = if self.has_generic_space { OpenClSpace::Generic } else { OpenClSpace::Private };
        pointee.qualified(Quals { space: Space::OpenCl(space), ..Quals::NONE })
    }

    /// The types of one written parameter: several if it is a pack.
    pub(in crate::sema) fn param_types(
        &mut self,
        param: &'a Param<'a>,
        scope: Env<'a>,
    ) -> Res<'a, SmallVec<[Ty<'a>; 4]>> {
        let one = |sema: &mut Self, scope| {
            let ty = sema.type_or_unknown(param.ty, scope)?;
            Ok(match ty.kind() {
                Kind::Array(element, _) => {
                    let element = sema.in_default_space(element.qualified(ty.quals));
                    sema.types.pointer(element)
                }
                Kind::Function(_) => sema.types.pointer(ty),
                _ => ty,
            })
        };
        if param.is_pack {
            self.expand(param.span, scope, one)
        } else {
            Ok([one(self, scope)?].into_iter().collect())
        }
    }

    /// What `decltype` says of an expression.
    pub(in crate::sema) fn declared_type(
        &mut self,
        node: &'a Node<'a>,
        written: &Expr<'a>,
    ) -> Res<'a, Ty<'a>> {
        node.ty.known()?;
        let is_name = matches!(written.kind, ExprKind::Name(_) | ExprKind::Member { .. });
        match node.op {
            Op::Static(_, member) if is_name => self.declared_type(member, written),
            Op::Variable(variable) | Op::Field(_, variable) if is_name => self.variable_type(variable),
            Op::Overloads(_) | Op::List(_) => self.invalid("the expression has no type"),
            _ if is_name => Ok(node.ty),
            _ => Ok(self.type_with_category(node)),
        }
    }

    /// The type that an operand of `sizeof` or `typeof` is or has.
    pub(in crate::sema) fn type_of_arg(
        &mut self,
        operand: TypeOrExpr<'a>,
        scope: Env<'a>,
    ) -> Res<'a, Ty<'a>> {
        self.given(operand, scope)?.ty().map_or_else(|| self.unknown("a type was expected"), Ok)
    }
}
