//! The several declarations of one function, and which of them has the body.

use smallvec::SmallVec;

use super::declare::is_definition;
use super::out_of_line::split_heads;
use crate::sema::{Declared, Function, Res, ScopeKind, Sema, all};
use crate::source::sym;
use crate::syntax::ast::{Decl, Specifiers};

impl<'a> Sema<'a> {
    /// The declaration of the function that has its body: an explicit specialisation if there is one.
    pub fn definition(&mut self, function: &'a Function<'a>) -> Res<'a, Option<&'a Function<'a>>> {
        self.force(&function.facts.definition, |sema| {
            let Declared { decl, home, head } = function.declared;
            let stands_apart = head.is_some_and(|head| head.params.is_empty())
                || decl.name.is_some_and(|name| name.parts.len() > 1);
            if function.is_lambda() || stands_apart && is_definition(decl) {
                return Ok(Some(function));
            }
            let is_specialization = |it: &Declared<'a>| it.head.is_some_and(|head| head.params.is_empty());
            let is_of_template =
                |it: &Declared<'a>| split_heads(it.decl).0.iter().any(|head| !head.params.is_empty());
            let mut others = SmallVec::<[_; 8]>::from_slice(sema.declared_elsewhere(function.name(), home));
            others.sort_by_key(|it| (!is_specialization(it), !is_definition(it.decl), is_of_template(it)));
            if !is_definition(decl) {
                others.extend(
                    sema.decls_named(home, function.name()).iter().map(|decl| Declared::new(decl, home)),
                );
            }
            let mut unsure = None;
            for other in others {
                let is_specialization = is_specialization(&other);
                let same = match is_specialization {
                    true if function.args.is_empty() => continue,
                    true => sema.specializes(other, function),
                    false if !is_definition(other.decl) => continue,
                    false => sema.redeclares(other, function),
                };
                match same {
                    Ok(true) if !is_definition(other.decl) => return Ok(None),
                    Ok(true) => {
                        return Ok(Some(
                            sema.function_instance(
                                other,
                                if is_specialization { &[] } else { function.args },
                            ),
                        ));
                    }
                    Ok(false) => {}
                    Err(fail) if is_specialization || unsure.is_some() => return Err(fail),
                    Err(_) => unsure = Some(sema.function_instance(other, function.args)),
                }
            }
            Ok(if is_definition(decl) { Some(function) } else { unsure })
        })
    }

    /// Every declaration of a function in its own scope, and itself. Attributes carry between them.
    pub fn redeclarations(&mut self, function: &'a Function<'a>) -> SmallVec<[&'a Decl<'a>; 2]> {
        let own = function.declared;
        let mut all = SmallVec::from_slice(&[own.decl]);
        let Some(home) = own.home.chain().find(|it| !matches!(it.kind, ScopeKind::Template(..))) else {
            return all;
        };
        for decl in self.decls_named(home, own.name()) {
            if !std::ptr::eq(decl, own.decl)
                && self.redeclares(Declared::new(decl, home), function).unwrap_or(true)
            {
                all.push(decl);
            }
        }
        all
    }

    pub(in crate::sema) fn redeclares(
        &mut self,
        other: Declared<'a>,
        function: &'a Function<'a>,
    ) -> Res<'a, bool> {
        let own = function.declared;
        let (Some(a), Some(b)) = (own.signature(), other.signature()) else { return Ok(false) };
        if !self.is_cpp && !is_overloadable(own) && !is_overloadable(other) {
            return Ok(true);
        }
        let sides = |it: Declared<'a>| it.decl.specifiers & (Specifiers::DEVICE | Specifiers::HOST);
        let is_apart = |a: Specifiers, b: Specifiers| {
            a == Specifiers::DEVICE && !b.contains(a) && own.home.class().is_none()
        };
        let kinds = |it: Declared<'a>| {
            it.params().iter().map(|param| (std::mem::discriminant(&param.kind), param.is_pack))
        };
        if a.params.len() != b.params.len()
            || a.this_qualifiers != b.this_qualifiers
            || a.this_reference != b.this_reference
            || !kinds(own).eq(kinds(other))
            || is_apart(sides(own), sides(other))
            || is_apart(sides(other), sides(own))
        {
            return Ok(false);
        }
        let other = self.function_instance(other, function.args);
        if self.viability(other).is_err_and(|fail| !fail.is_doubt()) {
            return Ok(false);
        }
        self.same_parameters(other, function)
    }

    pub(in crate::sema) fn same_parameters(
        &mut self,
        a: &'a Function<'a>,
        b: &'a Function<'a>,
    ) -> Res<'a, bool> {
        let (of_a, of_b) = (self.parameter_types(a)?, self.parameter_types(b)?);
        if a.name() == sym::CONVERSION && !self.function_result(a)?.same(self.function_result(b)?)? {
            return Ok(false);
        }
        Ok(of_a.len() == of_b.len() && all(of_a.iter().zip(of_b).map(|(a, b)| a.same(b)))?)
    }
}

pub fn is_overloadable(declared: Declared<'_>) -> bool {
    declared.decl.attributes.iter().any(|attribute| attribute.name.text() == "overloadable")
}
