//! How the bases and fields of a new object are initialised.

use smallvec::SmallVec;

use crate::sema::names::lookup::Want;
use crate::sema::node::Nodes;
use crate::sema::templates::arguments::plain_name;
use crate::sema::{Class, Entity, Function, Op, Res, Sema, Value};
use crate::syntax::ast::{Init, Span, TypeOrExpr};

impl<'a> Sema<'a> {
    /// How each base and field is initialised when nothing says otherwise.
    pub fn default_members(&mut self, class: &'a Class<'a>) -> Res<'a, Nodes<'a>> {
        self.force(&class.facts.default_members, |sema| {
            let (scope, is_union) = (sema.class_scope(class)?, class.is_union());
            let written = sema
                .bases(class)?
                .iter()
                .map(|_| None)
                .chain(sema.fields(class)?.iter().map(|field| field.decl.zip(field.syntax())));
            let parts = sema.part_types(class)?.into_iter().zip(written).map(|(ty, written)| match written {
                Some((decl, syntax)) if !matches!(syntax.init, Init::None) => {
                    sema.deferred(ty, syntax.init, decl.span, scope)
                }
                _ if ty.class().is_some() && is_union => sema.prvalue(ty, Op::Constant(Value::Uninitialized)),
                _ if ty.class().is_some() => sema.deferred(ty, Init::Parens(&[]), Span::default(), scope),
                _ => sema.prvalue(ty, Op::Default { zeroed: false }),
            });
            Ok(sema.nodes(&parts.collect::<SmallVec<[_; 8]>>()))
        })
    }

    /// How a constructor initialises each base and field, or else the one call that it delegates to.
    pub fn member_inits(&mut self, constructor: &'a Function<'a>) -> Res<'a, Nodes<'a>> {
        self.force(&constructor.facts.member_inits, |sema| {
            let (Some(class), Some(body)) = (constructor.class(), sema.body(constructor)) else {
                return Ok(&[][..]);
            };
            let scope = sema.parameters(constructor)?.scope;
            let (bases, fields) = (sema.bases(class)?, sema.fields(class)?);
            let mut parts = SmallVec::<[_; 8]>::from_slice(sema.default_members(class)?);
            for written in body.member_inits {
                let name = plain_name(TypeOrExpr::Type(written.target));
                if let Some(index) = fields.iter().position(|field| Some(field.name) == name) {
                    let ty = sema.variable_type(fields[index])?;
                    parts[bases.len() + index] = sema.deferred(ty, written.init, written.span, scope);
                    continue;
                }
                if let Some(name) = name
                    && let Some(Entity::Variable(field)) = sema.find_in_class(class, name, Want::Any)?
                {
                    // A member of an anonymous union or struct has no part of its own.
                    let ty = sema.variable_type(field)?;
                    parts.push(sema.deferred(ty, written.init, written.span, scope));
                    continue;
                }
                let one = |sema: &mut Self, scope| {
                    Ok((sema.resolve_type(written.target, scope)?.unqualified(), scope))
                };
                let targets = if written.expands {
                    sema.expand(written.span, scope, one)?
                } else {
                    [one(sema, scope)?].into_iter().collect()
                };
                for (ty, scope) in targets {
                    let node = sema.deferred(ty, written.init, written.span, scope);
                    match bases.iter().position(|&base| base == ty) {
                        Some(index) => parts[index] = node,
                        None if ty.class() == Some(class) => return Ok(sema.nodes(&[node])),
                        // A virtual base.
                        None if ty.doubt().is_none() => parts.push(node),
                        None => return sema.unknown("a member initialiser was not understood"),
                    }
                }
            }
            Ok(sema.nodes(&parts))
        })
    }
}
