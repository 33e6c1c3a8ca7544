//! Initialisation from a braced list: by a constructor, or part by part.

use smallvec::SmallVec;

use super::init::first_parameter_name;
use crate::sema::conversions::implicit::{Allow, Conversion, Rank};
use crate::sema::expressions::overload::CallSite;
use crate::sema::failure::unless_invalid;
use crate::sema::names::lookup::{Want, last_part};
use crate::sema::node::Nodes;
use crate::sema::{Arg, Class, Kind, Mistake, Node, Op, Res, Sema, Ty};
use crate::source::sym;
use crate::syntax::ast::RefKind;

impl<'a> Sema<'a> {
    pub(in crate::sema) fn list_conversion(
        &mut self,
        items: Nodes<'a>,
        to: Ty<'a>,
        allow: Allow,
    ) -> Res<'a, Conversion<'a>> {
        let ty = to.without_reference();
        if let &[only] = items
            && !matches!(only.op, Op::List(_) | Op::Designated(..))
            && (only.ty.unqualified() == ty.unqualified()
                || ty.class().is_some() && self.base_path(only.ty, ty)?.is_some())
        {
            return self.conversion(only, to, allow);
        }
        if matches!(to.reference(), Some((target, RefKind::Lvalue)) if !target.quals.is_const) {
            return self.invalid("a reference cannot bind");
        }
        let (node, rank) = match (ty.kind(), items) {
            (Kind::Class(class), _) if let Some(element) = initializer_list_element(class) => {
                (self.initializer_list(ty, element, items)?, Rank::Exact)
            }
            (Kind::Class(class), _) if !self.is_aggregate(class)? => {
                (self.list_by_constructor(class, items, allow)?, Rank::User)
            }
            (Kind::Array(element, _), &[text])
                if matches!(text.op, Op::String(_)) && element.is_integer() =>
            {
                (self.copy_initialize(text, ty)?, Rank::Exact)
            }
            (Kind::Class(_), _) => (self.aggregate(ty, items)?, Rank::User),
            (Kind::Array(..) | Kind::Vector(..), _) => (self.aggregate(ty, items)?, Rank::Conversion),
            (_, []) => (self.default_object(ty, true)?, Rank::Exact),
            (Kind::Enum(_), &[only]) if only.ty.is_integer() && allow == Allow::Explicit => {
                (self.prvalue(ty, Op::Convert(only)), Rank::Conversion)
            }
            (_, &[only]) => {
                let conversion = self.conversion(only, to, allow)?;
                self.without_narrowing(conversion.node)?;
                return Ok(conversion);
            }
            _ => return self.invalid("there are too many initialisers"),
        };
        Ok(Conversion::new(node, to, rank))
    }

    fn list_by_constructor(
        &mut self,
        class: &'a Class<'a>,
        items: Nodes<'a>,
        allow: Allow,
    ) -> Res<'a, &'a Node<'a>> {
        let ty = self.class_type(class);
        if items.is_empty() {
            return self.default_object(ty, true);
        }
        let mut from_list = SmallVec::<[_; 2]>::from_slice(self.own_functions(class, sym::CONSTRUCTOR)?);
        from_list.retain(|it| {
            first_parameter_name(*it).is_some_and(|name| last_part(name).id.text() == "initializer_list")
        });
        if !from_list.is_empty() {
            let pending = self.types.get(Kind::Pending);
            let list = [self.prvalue(pending, Op::List(items))];
            if let Some(node) = unless_invalid(self.call_best(&from_list, &CallSite::new(&list, None)))? {
                return Ok(node);
            }
        }
        let node = self.nested(self.probing, |sema| match allow {
            Allow::Explicit => sema.construct(ty, items),
            _ => sema.by_constructor(class, items, false, Allow::Implicit),
        })?;
        if let Op::Call(call) = node.op {
            call.args.iter().try_for_each(|arg| self.without_narrowing(arg).map(drop))?;
        }
        Ok(node)
    }

    fn initializer_list(&mut self, ty: Ty<'a>, element: Ty<'a>, items: Nodes<'a>) -> Res<'a, &'a Node<'a>> {
        let converted =
            items.iter().map(|item| self.convert(item, element)).collect::<Res<'a, SmallVec<[_; 8]>>>()?;
        let array = self.types.array(element, Some(items.len() as u64));
        let pointer = self.types.pointer(element);
        let start =
            self.prvalue(pointer, Op::Convert(self.prvalue(array, Op::Aggregate(self.nodes(&converted)))));
        let length = self.integer(items.len() as i128, self.types.size_scalar());
        Ok(self.prvalue(ty, Op::Aggregate(self.nodes(&[start, length]))))
    }

    pub(super) fn aggregate(&mut self, ty: Ty<'a>, mut items: &[&'a Node<'a>]) -> Res<'a, &'a Node<'a>> {
        let is_known = items.iter().all(|it| it.ty.doubt().is_none());
        let node = self.take_parts(ty, &mut items)?;
        match items {
            [] => Ok(node),
            // C only warns, and an item of unknown type may have stood for a whole part.
            _ if !self.is_cpp || !is_known => self.invalid("there are too many initialisers"),
            _ => self.mistaken(Mistake::ExcessElements(ty)),
        }
    }

    /// Initialises an aggregate from the front of `items`, where inner braces may be left out.
    fn take_parts(&mut self, ty: Ty<'a>, items: &mut &[&'a Node<'a>]) -> Res<'a, &'a Node<'a>> {
        let mut parts = SmallVec::<[_; 8]>::new();
        match ty.kind() {
            Kind::Class(_) if items.is_empty() => return Ok(self.prvalue(ty, Op::Default { zeroed: true })),
            Kind::Class(class) => parts = self.take_members(class, items)?,
            Kind::Array(element, length) => {
                while !items.is_empty() && length.is_none_or(|length| (parts.len() as u64) < length) {
                    parts.push(self.take_one(element, items)?);
                }
            }
            Kind::Vector(..) if items.iter().any(|item| matches!(item.ty.kind(), Kind::Vector(..))) => {
                return Ok(self.prvalue(ty, Op::Runtime(self.nodes(std::mem::take(items)))));
            }
            Kind::Vector(element, count, _) => {
                while !items.is_empty() && parts.len() < count as usize {
                    parts.push(self.take_one(element, items)?);
                }
            }
            _ => return self.invalid("it is not an aggregate"),
        }
        Ok(self.prvalue(ty, Op::Aggregate(self.nodes(&parts))))
    }

    fn take_members(
        &mut self,
        class: &'a Class<'a>,
        items: &mut &[&'a Node<'a>],
    ) -> Res<'a, SmallVec<[&'a Node<'a>; 8]>> {
        let (types, bases, fields) = (self.part_types(class)?, self.bases(class)?.len(), self.fields(class)?);
        let defaults = self.default_members(class)?;
        let zeroed = |&default: &&'a Node<'a>| match default.op {
            Op::Default { .. } => &*self.arena.alloc(Node { op: Op::Default { zeroed: true }, ..*default }),
            _ => default,
        };
        let mut parts: SmallVec<[_; 8]> = defaults.iter().map(zeroed).collect();
        let is_padding = |index: usize| {
            index.checked_sub(bases).and_then(|it| fields.get(it)).is_some_and(|it| it.is_padding())
        };
        let mut next = 0;
        while let [item, rest @ ..] = *items {
            if let Op::Designated(name, value) = item.op {
                let Some(field) = fields.iter().position(|field| field.name == name) else {
                    if name != sym::EMPTY && self.find_in_class(class, name, Want::Any)?.is_none() {
                        let ty = self.class_type(class);
                        return self.mistaken(Mistake::Designator(name, ty));
                    }
                    return self.unknown_about("the designator '{}' was not understood", name);
                };
                (next, *items) = (bases + field, rest);
                parts[next] = self.copy_initialize(value, types[next])?;
            } else if next >= types.len() || next > 0 && class.is_union() {
                break;
            } else if !is_padding(next) {
                parts[next] = self.take_one(types[next], items)?;
            }
            next += 1;
        }
        Ok(parts)
    }

    /// How many elements a list gives an array, where inner braces may be left out.
    pub(in crate::sema) fn count_elements(&mut self, element: Ty<'a>, items: Nodes<'a>) -> Res<'a, usize> {
        let is_flat = !matches!(element.kind(), Kind::Class(_) | Kind::Array(..));
        if is_flat || items.iter().all(|it| matches!(it.op, Op::List(_)) || it.ty.unqualified() == element) {
            return Ok(items.len());
        }
        let (mut rest, mut count) = (items, 0);
        while !rest.is_empty() {
            self.take_one(element, &mut rest)?;
            count += 1;
        }
        Ok(count)
    }

    fn take_one(&mut self, ty: Ty<'a>, items: &mut &[&'a Node<'a>]) -> Res<'a, &'a Node<'a>> {
        let (item, before) = (items[0], items.len());
        let node = match self.copy_initialize(item, ty) {
            Ok(node) => self.without_narrowing(node)?,
            Err(fail) if fail.is_doubt() => self.unclear(ty, &[item], self.tolerate(fail)?),
            Err(fail) => {
                let has_parts = match ty.kind() {
                    Kind::Class(class) => self.is_aggregate(class)?,
                    kind => matches!(kind, Kind::Array(..) | Kind::Vector(..)),
                };
                if !has_parts || matches!(item.op, Op::List(_)) {
                    return Err(fail);
                }
                let node = self.nested(self.probing, |sema| sema.take_parts(ty, items))?;
                return if items.len() < before { Ok(node) } else { Err(fail) };
            }
        };
        *items = &items[1..];
        Ok(node)
    }
}

fn initializer_list_element<'a>(class: &Class<'a>) -> Option<Ty<'a>> {
    match class.args {
        [Arg::Type(element)] if class.name.text() == "initializer_list" => Some(*element),
        _ => None,
    }
}
