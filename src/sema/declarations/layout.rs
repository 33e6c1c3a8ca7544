//! Sizes and alignments on the GPU.

use crate::sema::templates::arguments::Given;
use crate::sema::{Env, Kind, Node, Op, Res, Sema, Space, Storage, Ty};
use crate::source::sym;
use crate::syntax::ast::{Decl, OpenClSpace, Scalar, TypeOrExpr};

/// What `aligned` means without an argument.
const DEFAULT_ALIGNMENT: u64 = 16;
const MAX_ALIGNMENT: i128 = 1 << 32;

/// In bytes.
#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

impl Layout {
    pub const POINTER: Self = Self::natural(8);

    const fn natural(size: u64) -> Self {
        Self { size, align: size }
    }

    fn times(self, count: u64) -> Self {
        Self { size: self.size.saturating_mul(count), ..self }
    }

    fn of_bits(bits: u32) -> Self {
        Self::natural(u64::from(bits).div_ceil(8).next_power_of_two())
    }
}

impl<'a> Sema<'a> {
    pub fn layout(&mut self, ty: Ty<'a>) -> Res<'a, Layout> {
        let own = self.own_layout(ty)?;
        Ok(Layout { align: ty.alias_alignment().unwrap_or(Ok(own.align))?, ..own })
    }

    fn own_layout(&mut self, ty: Ty<'a>) -> Res<'a, Layout> {
        Ok(match ty.known()?.kind() {
            Kind::Scalar(Scalar::Void) | Kind::Function(_) | Kind::Array(_, None) if self.is_cpp => {
                return self.invalid("the type has no size");
            }
            _ if let Some(size) = ty.scalar_size() => Layout::natural(size),
            Kind::BitInt { bits: bits @ ..=64, .. } => Layout::of_bits(bits),
            Kind::BitInt { .. } => Layout::natural(8).times(2),
            Kind::Complex(part) => self.layout(part)?.times(2),
            Kind::Pointer(pointee) if is_narrow(pointee.quals.space) => Layout::natural(4),
            Kind::MemberPointer { pointee, .. } if matches!(pointee.kind(), Kind::Function(_)) => {
                Layout::POINTER.times(2)
            }
            Kind::Pointer(_) | Kind::Null | Kind::Reference(..) | Kind::MemberPointer { .. } => {
                Layout::POINTER
            }
            Kind::Array(element, Some(length)) => crate::deep(|| self.layout(element))?.times(length),
            Kind::Vector(element, count, _) if element.is(Scalar::Bool) => Layout::of_bits(count),
            Kind::Vector(element, count, _) => {
                Layout::natural(self.layout(element)?.times(count.into()).size.next_power_of_two())
            }
            Kind::Enum(it) => {
                let (stored, written) =
                    (self.storage_type(it)?, self.written_alignment(it.declared.decl, it.declared.home)?);
                let own = self.layout(stored)?;
                Layout { align: written.unwrap_or(own.align), ..own }
            }
            Kind::Class(class) => {
                self.class_scope(class)?;
                self.record(class)?.layout
            }
            Kind::Opaque(name) if name.text() == "__amdgpu_buffer_rsrc_t" => Layout::natural(16),
            _ => return self.unknown("the size of a type is not known"),
        })
    }

    /// What `sizeof` and `alignof` say. A variable can have an alignment of its own.
    pub(in crate::sema) fn operand_layout(
        &mut self,
        operand: TypeOrExpr<'a>,
        scope: Env<'a>,
    ) -> Res<'a, Layout> {
        let given = self.given(operand, scope)?;
        let Some(ty) = given.ty() else { return self.unknown("a type was expected") };
        let own = self.layout(ty.without_reference())?;
        let Given::Expr(Node { op: Op::Variable(variable) | Op::Field(_, variable), .. }) = given else {
            return Ok(own);
        };
        let align = match (variable.storage, variable.decl) {
            (Storage::Field(class), _) => self.field_layout(class, variable)?.align,
            (_, Some(decl)) => self.written_alignment(decl, variable.scope)?.unwrap_or(own.align),
            (_, None) => own.align,
        };
        Ok(Layout { align, ..own })
    }

    /// The strictest that the declaration's `aligned` attributes ask for.
    pub(in crate::sema) fn written_alignment(
        &mut self,
        decl: &'a Decl<'a>,
        scope: Env<'a>,
    ) -> Res<'a, Option<u64>> {
        let mut strictest = None;
        for attribute in decl.attributes.iter().filter(|it| it.name == sym::ALIGNED) {
            let align = match attribute.args.first().map(|&arg| self.given(arg, scope)).transpose()? {
                Some(Given::Expr(node)) => self.required_integer(node)?.clamp(1, MAX_ALIGNMENT) as u64,
                Some(Given::Type(ty)) => self.layout(ty)?.align,
                _ => DEFAULT_ALIGNMENT,
            };
            strictest = strictest.max(Some(align));
        }
        Ok(strictest)
    }
}

/// Local and private memory have 32-bit addresses.
fn is_narrow(space: Space) -> bool {
    matches!(
        space,
        Space::Numbered(3 | 5) | Space::Hip(3) | Space::OpenCl(OpenClSpace::Local | OpenClSpace::Private)
    )
}
