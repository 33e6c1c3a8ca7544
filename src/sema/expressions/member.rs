//! Member access, swizzles and subscripts.

use crate::sema::names::lookup::{Want, last_part};
use crate::sema::{Category, Entity, Env, Kind, Mistake, Node, Op, Quals, Res, Sema, Storage, Ty, Variable};
use crate::source::sym;
use crate::syntax::ast::{Name, NamePart, Scalar, Specifiers};

/// How many `operator->` one access may go through, as in Clang.
const MAX_ARROWS: u32 = 256;

impl<'a> Sema<'a> {
    pub(in crate::sema) fn member(
        &mut self,
        object: &'a Node<'a>,
        arrow: bool,
        name: Name<'a>,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let object = self.accessed_object(object, arrow, scope)?;
        if let Kind::Vector(element, count, kind) = object.ty.kind() {
            let Some(length) = swizzle_length(last_part(name).id.text(), count) else {
                return self.invalid("a swizzle is not valid");
            };
            if reaches_past(last_part(name).id.text(), count) {
                return self.mistaken(Mistake::Swizzle(object.ty));
            }
            let ty = if length == 1 { element } else { self.vector_type(element, length.into(), kind)? };
            let op = match "xyzw".find(last_part(name).id.text()) {
                Some(index) if length == 1 => Op::Element(object, self.integer(index as i128, Scalar::Int)),
                _ => Op::Unclear(self.nodes(&[object]), self.doubt("a swizzle is not evaluated")),
            };
            return Ok(self.node(ty.qualified(object.ty.quals), object.category, op));
        }
        let entity = self.member_entity(object.ty, name, scope)?;

        self.entity_node(entity, last_part(name), Some(object), scope)
    }

    /// What stands before `.`, or what the operand of `->` leads to.
    pub(in crate::sema) fn accessed_object(
        &mut self,
        mut object: &'a Node<'a>,
        arrow: bool,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        if arrow {
            for step in 0.. {
                if object.ty.class().is_none() {
                    break;
                }
                if step == MAX_ARROWS {
                    return self.unknown("'->' leads from class to class without end");
                }
                object =
                    self.nested(self.probing, |sema| sema.call_member(object, sym::ARROW, &[], scope))?;
            }
            object = self.prefix(sym::STAR, object, scope)?;
        }
        object.ty.known()?;
        Ok(object)
    }

    pub(in crate::sema) fn member_entity(
        &mut self,
        class: Ty<'a>,
        name: Name<'a>,
        scope: Env<'a>,
    ) -> Res<'a, Entity<'a>> {
        let part = last_part(name);
        let class = match name.parts {
            [_] => class,
            // The qualifier may be a base's own name, which needs no template arguments.
            [base @ NamePart { args: None, .. }, _]
                if let Ok(Some(Entity::Type(base))) = self.find_in_type(class, base.id, Want::Scope) =>
            {
                base
            }
            _ => return self.resolve(name, scope, Want::Any),
        };
        let entity = self.located(part.at, |sema| sema.find_member(class, part.id, scope, Want::Any))?;
        self.apply_written_args(entity, part, scope)
    }

    pub(in crate::sema) fn field_of(
        &mut self,
        object: &'a Node<'a>,
        field: &'a Variable<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let ty = self.variable_type(field).unwrap_or_else(|why| self.types.unknown(why));
        let owner = self.owner_of(object, field)?;
        if let Some((target, _)) = ty.reference() {
            return Ok(self.node(target, Category::Lvalue, Op::Field(owner, field)));
        }
        let quals = Quals {
            is_const: object.ty.quals.is_const && !field.has(Specifiers::MUTABLE),
            ..object.ty.quals
        };
        let category = if object.is_lvalue() {
            Category::Lvalue
        } else if self.is_cpp {
            Category::Xvalue
        } else {
            Category::Prvalue
        };
        Ok(self.node(ty.qualified(quals), category, Op::Field(owner, field)))
    }

    /// The base or anonymous member of `object` that declares the field.
    fn owner_of(&mut self, object: &'a Node<'a>, field: &'a Variable<'a>) -> Res<'a, &'a Node<'a>> {
        let Storage::Field(owner) = field.storage else { return Ok(object) };
        if object.ty.class() == Some(owner) {
            return Ok(object);
        }
        let ty = self.class_type(owner);
        if let (sym::EMPTY, Some(outer)) = (owner.name, owner.declared.home.class())
            && let Some(anonymous) = self
                .fields(outer)?
                .iter()
                .find(|it| it.name == sym::EMPTY && it.ty.answers().flatten().any(|own| own == ty))
        {
            return self.field_of(object, anonymous);
        }
        Ok(match self.base_path(object.ty, ty) {
            Ok(Some(path)) => self.base_of(object, &path, ty).node,
            _ => self.unclear(ty, &[object], self.doubt_about("'{}' is not a base", owner.name)),
        })
    }

    pub(in crate::sema) fn subscript(
        &mut self,
        array: &'a Node<'a>,
        index: &'a Node<'a>,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let element = match array.ty.known()?.kind() {
            Kind::Class(_) => match self.call_member(array, sym::L_BRACKET, &[index], scope) {
                Err(fail) if !fail.is_doubt() => {
                    let array = self.builtin_operand(array)?;
                    return self.subscript(array, index, scope);
                }
                node => return node,
            },
            Kind::Array(element, _) | Kind::Vector(element, ..) => element.qualified(array.ty.quals),
            Kind::Pointer(pointee) => {
                let offset = self.as_index(index)?;
                let address = self.prvalue(array.ty, Op::Binary(sym::PLUS, array, offset));
                return Ok(self.node(pointee, Category::Lvalue, Op::Deref(address)));
            }
            _ if array.ty.is_integer() && !index.ty.is_integer() => {
                return self.subscript(index, array, scope);
            }
            _ => return self.invalid("the operand of a subscript is no array"),
        };
        let index = self.as_index(index)?;
        let category = if array.is_lvalue() { Category::Lvalue } else { Category::Xvalue };
        Ok(self.node(element, category, Op::Element(array, index)))
    }

    pub(in crate::sema) fn as_index(&mut self, index: &'a Node<'a>) -> Res<'a, &'a Node<'a>> {
        if index.ty.is_integer() {
            return Ok(index);
        }
        let ty = self.types.scalar(self.types.difference_scalar());
        self.convert(index, ty).or_else(|fail| Ok(self.unclear(ty, &[index], self.tolerate(fail)?)))
    }
}

/// Whether a swizzle by letters names an element that a vector of `count` lacks.
fn reaches_past(name: &str, count: u32) -> bool {
    ["xyzw", "rgba"].into_iter().any(|letters| {
        let (_, lacking) = letters.split_at(count.min(4) as usize);
        name.chars().all(|it| letters.contains(it)) && name.chars().any(|it| lacking.contains(it))
    })
}

/// How many elements a swizzle of a vector of `count` selects.
fn swizzle_length(name: &str, count: u32) -> Option<u32> {
    match name {
        "lo" | "hi" | "even" | "odd" => Some(count.div_ceil(2)),
        _ if name.bytes().all(|letter| b"xyzwrgba".contains(&letter)) => Some(name.len() as u32),
        _ => name
            .strip_prefix(['s', 'S'])
            .filter(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_hexdigit()))
            .map(|it| it.len() as u32),
    }
}
