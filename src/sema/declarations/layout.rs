//! Sizes and alignments on the GPU.

use crate::sema::templates::arguments::Given;
use crate::sema::{Class, Env, Kind, Res, Sema, Space, Ty};
use crate::syntax::ast::{Decl, OpenClSpace, Scalar};

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    /// A class that takes no room as a base.
    pub is_empty: bool,
}

impl Layout {
    fn natural(size: u64) -> Self {
        Self { size, align: size, is_empty: false }
    }
}

pub fn scalar_size(scalar: Scalar) -> u64 {
    use Scalar::*;
    match scalar {
        Void | Bool | Char | SignedChar | UnsignedChar | Char8 => 1,
        Char16 | Short | UnsignedShort | Half | BFloat16 | Float16 => 2,
        Char32 | WideChar | Int | UnsignedInt | Float => 4,
        Long | UnsignedLong | LongLong | UnsignedLongLong | Double => 8,
        Int128 | UnsignedInt128 | LongDouble | Float128 => 16,
    }
}

impl<'a> Sema<'a> {
    pub fn layout(&mut self, ty: Ty<'a>) -> Res<'a, Layout> {
        Ok(match ty.known()?.kind() {
            Kind::Scalar(Scalar::Void) | Kind::Function(_) | Kind::Array(_, None) if self.is_cpp => {
                return self.invalid("the type has no size");
            }
            Kind::Scalar(scalar) => Layout::natural(scalar_size(scalar)),
            Kind::BitInt { bits, .. } => Layout::natural(u64::from(bits).div_ceil(8).next_power_of_two()),
            Kind::Pointer(pointee) => Layout::natural(match pointee.quals.space {
                Space::Numbered(2 | 3 | 5 | 6)
                | Space::Hip(3)
                | Space::OpenCl(OpenClSpace::Local | OpenClSpace::Private) => 4,
                _ => 8,
            }),
            Kind::Complex(part) => {
                let part = self.layout(part)?;
                Layout { size: 2 * part.size, ..part }
            }
            Kind::Null | Kind::Reference(..) | Kind::MemberPointer { .. } => Layout::natural(8),
            Kind::Array(element, length) => {
                let element = crate::deep(|| self.layout(element))?;
                Layout { size: element.size.saturating_mul(length.unwrap_or(0)), is_empty: false, ..element }
            }
            Kind::Vector(element, count, _) if element.is(Scalar::Bool) => {
                Layout::natural(u64::from(count).div_ceil(8).next_power_of_two())
            }
            Kind::Vector(element, count, _) => {
                Layout::natural((self.layout(element)?.size * u64::from(count)).next_power_of_two())
            }
            Kind::Enum(it) => {
                let underlying = self.underlying_type(it)?;
                self.layout(underlying)?
            }
            Kind::Class(class) => {
                self.class_scope(class)?;
                self.force(&class.facts.layout, |sema| sema.class_layout(class))?
            }
            Kind::Opaque(name) if name.text() == "__amdgpu_buffer_rsrc_t" => Layout::natural(16),
            _ => return self.unknown("the size of a type is not known"),
        })
    }

    fn class_layout(&mut self, class: &'a Class<'a>) -> Res<'a, Layout> {
        if class.lambda().is_some_and(|call| self.captures_nothing(call)) {
            return Ok(Layout { is_empty: true, ..Layout::natural(1) });
        }
        let Some(definition) = self.class_definition(class)?.filter(|_| class.lambda().is_none()) else {
            return self.unknown("the size of a lambda is not known");
        };
        let has = |decl: &Decl<'a>, name| decl.attributes.iter().any(|it| it.name.text() == name);
        if has(definition.decl, "pack") || self.is_polymorphic(class)? {
            return self.unknown_about("the layout of '{}' is not known", class.name);
        }
        let (is_packed, is_union) = (has(definition.decl, "packed"), class.is_union());
        let mut align = self.written_alignment(definition.decl, definition.scope)?;
        let (mut end_bits, mut is_empty) = (0u64, true);
        let mut add = |part: Layout, width: Option<u64>| {
            let unit = part.align * 8;
            let start = match width {
                _ if is_union => 0,
                Some(width @ 1..) if is_packed || end_bits % unit + width <= part.size * 8 => end_bits,
                _ => end_bits.checked_next_multiple_of(unit).unwrap_or(u64::MAX),
            };
            end_bits = end_bits.max(start.saturating_add(width.unwrap_or(part.size.saturating_mul(8))));
            align = align.max(part.align);
            is_empty = false;
        };
        for &base in self.bases(class)? {
            match self.layout(base)? {
                Layout { is_empty: true, .. } => {}
                base => add(base, None),
            }
        }
        for field in self.fields(class)? {
            let ty = self.variable_type(field)?;
            let mut part = self.layout(ty)?;
            if let Some(decl) = field.decl {
                if part.is_empty && has(decl, "no_unique_address") {
                    continue;
                }
                let natural = if is_packed || has(decl, "packed") { 1 } else { part.align };
                part.align = natural.max(self.written_alignment(decl, field.scope)?);
            }
            let width =
                field.syntax().and_then(|it| it.bit_width).map(|it| self.constant_integer(it, field.scope));
            add(part, width.transpose()?.map(|width| width.clamp(0, 128) as u64));
        }
        let size = end_bits.div_ceil(8).max(self.is_cpp.into()).next_multiple_of(align);
        Ok(Layout { size, align, is_empty })
    }

    fn written_alignment(&mut self, decl: &'a Decl<'a>, scope: Env<'a>) -> Res<'a, u64> {
        let mut align = 1;
        for attribute in decl.attributes.iter().filter(|it| it.name.text() == "aligned") {
            align =
                align.max(match attribute.args.first().map(|&arg| self.given(arg, scope)).transpose()? {
                    Some(Given::Expr(node)) => self.required_integer(node)?.clamp(1, 1 << 32) as u64,
                    Some(Given::Type(ty)) => self.layout(ty)?.align,
                    _ => 16,
                });
        }
        Ok(align)
    }
}
