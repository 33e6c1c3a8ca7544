//! Where the Itanium ABI puts the bases and fields of a class.

use smallvec::SmallVec;

use super::class::is_user_provided;
use super::layout::Layout;
use crate::sema::objects::copies::takes_rvalue;
use crate::sema::objects::init::copies_own_class;
use crate::sema::{Class, ClassDefinition, Env, Kind, Res, Sema, Ty, Variable, all, has_attribute};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Designator, Specifiers, Type};

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub layout: Layout,
    /// The size without the padding at the end, which a derived class may use.
    data_size: u64,
    /// Of each field, in bytes.
    offsets: &'a [u64],
    /// The empty classes at the very start, itself included. No two of one type may share an address.
    empty_at_start: &'a [&'a Class<'a>],
}

/// The parts that have been placed so far.
#[derive(Default)]
struct Placement<'a> {
    is_union: bool,
    end_bits: u64,
    size: u64,
    align: u64,
    empty_at_start: SmallVec<[&'a Class<'a>; 4]>,
    /// Whether a part has been moved off the start for an empty class that is already there.
    has_clashed: bool,
}

/// A base, or a field that is no bit-field.
struct Part<'a> {
    layout: Layout,
    /// How much of it the next part must stay clear of.
    room: u64,
    empty_at_start: &'a [&'a Class<'a>],
}

impl<'a> Placement<'a> {
    /// Returns the part's offset.
    fn add(&mut self, part: &Part<'a>) -> u64 {
        let Layout { size, align } = part.layout;
        let clashes = !self.is_union && part.empty_at_start.iter().any(|it| self.empty_at_start.contains(it));
        let earliest = if self.is_union || part.room == 0 && size > 0 && !clashes {
            0
        } else {
            self.end_bits.div_ceil(8)
        };
        let offset = earliest.max(clashes.into()).checked_next_multiple_of(align).unwrap_or(u64::MAX);
        if offset == 0 {
            self.empty_at_start.extend_from_slice(part.empty_at_start);
        }
        if part.room > 0 || size == 0 {
            self.end_bits = self.end_bits.max(offset.saturating_add(part.room).saturating_mul(8));
        }
        self.size = self.size.max(offset.saturating_add(if part.room == 0 { size } else { part.room }));
        self.align = self.align.max(align);
        offset
    }

    /// A bit-field stays inside one unit of its type, unless it is packed.
    fn add_bits(&mut self, unit: Layout, width: u64, is_named: bool) {
        let unit_bits = unit.align * 8;
        let fits = width > 0
            && (unit.align == 1 && unit.size > 1 || self.end_bits % unit_bits + width <= unit.size * 8);
        let start = match (self.is_union, fits) {
            (true, _) => 0,
            (false, true) => self.end_bits,
            (false, false) => self.end_bits.checked_next_multiple_of(unit_bits).unwrap_or(u64::MAX),
        };
        self.end_bits = self.end_bits.max(start.saturating_add(width));
        self.size = self.size.max(self.end_bits.div_ceil(8));
        if is_named {
            self.align = self.align.max(unit.align);
        }
    }
}

impl<'a> Sema<'a> {
    pub(super) fn record(&mut self, class: &'a Class<'a>) -> Res<'a, &'a Record<'a>> {
        self.class_scope(class)?;
        self.force(&class.facts.record, |sema| sema.lay_out(class).map(|record| &*sema.arena.alloc(record)))
    }

    fn lay_out(&mut self, class: &'a Class<'a>) -> Res<'a, Record<'a>> {
        let is_plain = |it: &ClassDefinition<'a>| !has_attribute(it.decl, "pack") && !it.has_virtual_base();
        let Some(definition) =
            self.class_definition(class)?.filter(|it| is_plain(it) && !class.has_captures())
        else {
            return self.unknown_about("the layout of '{}' is not known", class.name);
        };
        let align = self.written_alignment(definition.decl, definition.scope)?.unwrap_or(1);
        let mut placement = Placement { is_union: class.is_union(), align, ..Placement::default() };
        self.place_bases(class, &mut placement)?;
        let offsets = self.fields(class)?.iter().map(|field| self.place_field(class, field, &mut placement));
        let offsets = offsets.collect::<Res<'a, SmallVec<[_; 8]>>>()?;
        if self.is_empty(class)? {
            placement.empty_at_start.push(class);
        }
        let Placement { size, align, .. } = placement;
        let layout = Layout {
            size: size.max(self.is_cpp.into()).checked_next_multiple_of(align).unwrap_or(u64::MAX),
            align,
        };
        let (offsets, empty_at_start) =
            (self.arena.alloc_slice_copy(&offsets), self.arena.alloc_slice_copy(&placement.empty_at_start));
        Ok(Record { layout, data_size: size, offsets, empty_at_start })
    }

    /// The pointer to the table of virtual functions comes first, in a base if one has it.
    fn place_bases(&mut self, class: &'a Class<'a>, placement: &mut Placement<'a>) -> Res<'a, ()> {
        let mut bases = SmallVec::<[_; 4]>::new();
        for &base in self.bases(class)? {
            let is_polymorphic = base.known()?.class().map_or(Ok(false), |it| self.is_polymorphic(it))?;
            bases.push((base, is_polymorphic));
        }
        match bases.iter().position(|&(_, is_polymorphic)| is_polymorphic) {
            Some(primary) => bases[..=primary].rotate_right(1),
            None if self.is_polymorphic(class)? => {
                let layout = if self.is_packed(class)? {
                    Layout { align: 1, ..Layout::POINTER }
                } else {
                    Layout::POINTER
                };
                placement.add(&Part { layout, room: layout.size, empty_at_start: &[] });
            }
            None => {}
        }
        for (base, _) in bases {
            let layout = self.layout(base)?;
            self.place_part(base, layout, true, placement)?;
        }
        Ok(())
    }

    fn place_field(
        &mut self,
        class: &'a Class<'a>,
        field: &'a Variable<'a>,
        placement: &mut Placement<'a>,
    ) -> Res<'a, u64> {
        let (ty, layout) = (self.variable_type(field)?, self.field_layout(class, field)?);
        let Some(width) = self.bit_width(field)? else {
            return self.place_part(ty, layout, may_overlap(field), placement);
        };
        let unit = if width == 0 { self.layout(ty)? } else { layout };
        placement.add_bits(unit, width.into(), !field.is_padding());
        Ok(0)
    }

    fn place_part(
        &mut self,
        ty: Ty<'a>,
        layout: Layout,
        may_overlap: bool,
        placement: &mut Placement<'a>,
    ) -> Res<'a, u64> {
        let Some(class) = ty.innermost_element().class() else {
            return Ok(placement.add(&Part { layout, room: layout.size, empty_at_start: &[] }));
        };
        let record = self.record(class)?;
        let room = match may_overlap && ty.class().is_some() {
            true if self.is_empty(class)? => 0,
            true if record.data_size < layout.size && !self.is_plain_data(ty)? => record.data_size,
            _ => layout.size,
        };
        // Only the start is kept track of, so a second part that is moved from there could meet the first.
        let moved = record.empty_at_start.iter().filter(|it| placement.empty_at_start.contains(it));
        if moved.count() > 0 && std::mem::replace(&mut placement.has_clashed, true) {
            return self.unknown_about("the layout of the empty class '{}' is not known", class.name);
        }
        Ok(placement.add(&Part { layout, room, empty_at_start: record.empty_at_start }))
    }

    /// With what `packed` and `aligned` make of it.
    pub(super) fn field_layout(&mut self, class: &'a Class<'a>, field: &'a Variable<'a>) -> Res<'a, Layout> {
        let ty = self.variable_type(field)?;
        let own = match ty.kind() {
            Kind::Array(element, None) => Layout { size: 0, ..self.layout(element)? },
            _ => self.layout(ty)?,
        };
        // A class does not pack a member that is more than plain data, unless that is packed itself.
        let is_packed = field.decl.is_some_and(|decl| has_attribute(decl, "packed"))
            || self.is_packed(class)?
                && match ty.class() {
                    Some(inner) => self.is_packed(inner)? || self.is_plain_data(ty)?,
                    None => true,
                };
        let written = field.decl.map_or(Ok(None), |decl| self.written_alignment(decl, field.scope))?;
        Ok(Layout { align: written.unwrap_or(1).max(if is_packed { 1 } else { own.align }), ..own })
    }

    fn is_packed(&mut self, class: &'a Class<'a>) -> Res<'a, bool> {
        Ok(self.class_definition(class)?.is_some_and(|it| has_attribute(it.decl, "packed")))
    }

    /// Whether the class takes no room as a base.
    pub(in crate::sema) fn is_empty(&mut self, class: &'a Class<'a>) -> Res<'a, bool> {
        if class.is_union() || class.has_captures() || self.is_dynamic(class)? {
            return Ok(false);
        }
        let mut parts = SmallVec::<[_; 4]>::from_slice(self.bases(class)?);
        for field in self.fields(class)? {
            if may_overlap(field) {
                parts.push(self.variable_type(field)?);
            } else if self.bit_width(field)? != Some(0) {
                return Ok(false);
            }
        }
        let is_empty =
            |sema: &mut Self, part: Ty<'a>| part.known()?.class().map_or(Ok(false), |it| sema.is_empty(it));
        self.nested(false, |sema| all(parts.into_iter().map(|part| is_empty(sema, part))))
    }

    /// Whether it is plain old data as C++03 has it, whose padding a derived class leaves alone.
    fn is_plain_data(&mut self, ty: Ty<'a>) -> Res<'a, bool> {
        let Some(class) = ty.innermost_element().class() else { return Ok(ty.reference().is_none()) };
        let is_special = |it: &&Variable<'a>| it.has(Specifiers::ACCESS) || it.has_initializer();
        let is_plain = self.bases(class)?.is_empty()
            && !self.is_polymorphic(class)?
            && !self.fields(class)?.iter().any(is_special)
            && !self.own_functions(class, sym::CONSTRUCTOR)?.iter().any(|it| is_user_provided(it.decl))
            && !self.own_functions(class, sym::DESTRUCTOR)?.iter().any(|it| is_user_provided(it.decl))
            && !self
                .own_functions(class, sym::ASSIGN)?
                .iter()
                .any(|&it| is_user_provided(it.decl) && copies_own_class(class, it) && !takes_rvalue(it));
        let parts = self.part_types(class)?.into_iter();
        Ok(is_plain && self.nested(false, |sema| all(parts.map(|part| sema.is_plain_data(part))))?)
    }

    pub(in crate::sema) fn offset_of(
        &mut self,
        written: &'a Type<'a>,
        path: &[Designator<'a>],
        scope: Env<'a>,
    ) -> Res<'a, i128> {
        let (mut ty, mut total) = (self.resolve_type(written, scope)?, 0i128);
        for step in path {
            let offset;
            (ty, offset) = match (*step, ty.known()?.kind()) {
                (Designator::Field(name), Kind::Class(class)) => self.field_offset(class, name)?,
                (Designator::Index(index), Kind::Array(element, _)) => (
                    element,
                    self.constant_integer(index, scope)?.saturating_mul(self.layout(element)?.size.into()),
                ),
                _ => return self.invalid("'offsetof' names no member"),
            };
            total = total.saturating_add(offset);
        }
        Ok(total)
    }

    /// The type and the offset of one of the class's own fields.
    fn field_offset(&mut self, class: &'a Class<'a>, name: Symbol) -> Res<'a, (Ty<'a>, i128)> {
        match self
            .fields(class)?
            .iter()
            .zip(self.record(class)?.offsets)
            .find(|(field, _)| field.name == name)
        {
            Some((field, &offset)) => Ok((self.variable_type(field)?, offset.into())),
            None => self.unknown_about("the offset of '{}' is not known", name),
        }
    }
}

fn may_overlap(field: &Variable<'_>) -> bool {
    field.decl.is_some_and(|decl| has_attribute(decl, "no_unique_address"))
}
