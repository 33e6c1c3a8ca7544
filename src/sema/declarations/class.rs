//! What a class is made of: its definition, bases and fields.

use smallvec::SmallVec;

use crate::sema::names::declare::is_definition;
use crate::sema::names::lookup::Want;
use crate::sema::names::members::is_anonymous_member;
use crate::sema::templates::arguments::Given;
use crate::sema::{
    Cause, Class, ClassDefinition, Declared, Demand, Entity, Env, FailureKind, Kind, Res, ScopeKind, Sema,
    Storage, Ty, Variable,
};
use crate::source::{Symbol, sym};
use crate::syntax::ItemKind;
use crate::syntax::ast::{self, BodyRef, Decl, DeclKind, Members, Specifiers, Tag};

/// The indices of the direct bases that lead from a class to one of its bases.
pub type BasePath = SmallVec<[usize; 4]>;

impl<'a> Sema<'a> {
    pub fn class_definition(&mut self, class: &'a Class<'a>) -> Res<'a, Option<ClassDefinition<'a>>> {
        self.force(&class.facts.definition, |sema| {
            let (decl, outside) = match class.template {
                Some(template) => sema.choose_specialization(template, class.args)?,
                None => {
                    let declared = sema.defining_declaration(class.declared)?;
                    (declared.decl, declared.home)
                }
            };
            if class.template.is_some() || outside.in_template() {
                sema.demand(Demand::Class(class));
            }
            Ok(sema.definition_from(class, decl, outside))
        })
    }

    pub(in crate::sema) fn definition_from(
        &self,
        class: &'a Class<'a>,
        decl: &'a Decl<'a>,
        outside: Env<'a>,
    ) -> Option<ClassDefinition<'a>> {
        let syntax = match decl.kind {
            DeclKind::Class(syntax) => Some(syntax).filter(|_| is_definition(decl))?,
            _ => {
                let members = Members::Parsed(self.arena.alloc_slice_copy(&[decl]));
                self.arena.alloc(ast::Class { tag: Tag::Class, bases: &[], base_specifiers: &[], members })
            }
        };
        Some(ClassDefinition { decl, syntax, scope: self.scope(outside, ScopeKind::Class(class)) })
    }

    pub fn class_scope(&mut self, class: &'a Class<'a>) -> Res<'a, Env<'a>> {
        match self.class_definition(class)? {
            Some(definition) => Ok(definition.scope),
            None => {
                // A header that was not found may well define a class that is no template.
                let kind = if class.template.is_none() { FailureKind::Unknown } else { FailureKind::Invalid };
                let ty = self.class_type(class);
                Err(self.failure_by(kind, Cause::Undefined(ty), class.name))
            }
        }
    }

    /// Fails if the type is a class that has no definition.
    pub fn complete_at(&mut self, ty: Ty<'a>, at: ast::Pos) -> Res<'a, ()> {
        ty.class().map_or(Ok(()), |class| self.located(at, |sema| sema.class_scope(class)).map(drop))
    }

    /// The direct bases, of which some may be unknown.
    pub fn bases(&mut self, class: &'a Class<'a>) -> Res<'a, &'a [Ty<'a>]> {
        self.force(&class.facts.bases, |sema| {
            let Some(ClassDefinition { syntax, scope, .. }) = sema.class_definition(class)? else {
                return Ok(&[][..]);
            };
            let givens = sema.givens(syntax.bases, scope.parent.unwrap_or(scope))?;
            let bases = givens.iter().map(|given| match (given.ty(), given) {
                (Some(ty), _) => Ok(ty.unqualified().without_aliases()),
                (_, Given::Unknown(why)) => Ok(sema.types.unknown(why)),
                _ => sema.unknown("a base is not a class"),
            });
            Ok(&*sema.arena.alloc_slice_copy(&bases.collect::<Res<'a, SmallVec<[_; 4]>>>()?))
        })
    }

    /// How to get from `derived` to `base`; empty if they are the same.
    pub(in crate::sema) fn base_path(&mut self, derived: Ty<'a>, base: Ty<'a>) -> Res<'a, Option<BasePath>> {
        if derived.unqualified().same(base.unqualified())? {
            return Ok(Some(BasePath::new()));
        }
        let (Some(class), Some(_)) = (derived.class(), base.class()) else { return Ok(None) };
        let mut result = Ok(None);
        for (index, &direct) in self.bases(class)?.iter().enumerate() {
            match self.nested(self.probing, |sema| sema.base_path(direct, base)) {
                Ok(Some(mut path)) => {
                    path.insert(0, index);
                    return Ok(Some(path));
                }
                Ok(None) => {}
                doubt => result = doubt,
            }
        }
        result
    }

    pub fn fields(&mut self, class: &'a Class<'a>) -> Res<'a, &'a [&'a Variable<'a>]> {
        self.force(&class.facts.fields, |sema| {
            let scope = sema.class_scope(class)?;
            let decls = sema.member_decls(scope, |item| {
                matches!(item.kind, ItemKind::Variable | ItemKind::Class | ItemKind::Enum | ItemKind::Unknown)
                    && !item.is_template
                    && !item.specifiers.intersects(Specifiers::STATIC | Specifiers::FRIEND)
            });
            let mut fields = Vec::new();
            for &decl in &decls {
                match decl.kind {
                    DeclKind::Variable(_) if !decl.specifiers.contains(Specifiers::STATIC) => {
                        let field = sema.variable(Declared::new(decl, scope));
                        if sema.property(field).is_none() {
                            fields.push(field);
                        }
                    }
                    DeclKind::Class(_) if is_anonymous_member(decl, &decls) => {
                        let ty = sema.defined_type(decl, scope)?;
                        fields.push(sema.typed_variable(sym::EMPTY, ty, scope, Storage::Field(class)));
                    }
                    DeclKind::Unknown => {
                        return sema.unknown_about("a member of '{}' was not understood", class.name);
                    }
                    _ => {}
                }
            }
            Ok(&*sema.arena.alloc_slice_copy(&fields))
        })
    }

    /// The types of the bases and then of the fields.
    pub fn part_types(&mut self, class: &'a Class<'a>) -> Res<'a, SmallVec<[Ty<'a>; 8]>> {
        let mut parts = SmallVec::from_slice(self.bases(class)?);
        for field in self.fields(class)? {
            parts.push(self.variable_type(field)?);
        }
        Ok(parts)
    }

    /// The class's own member functions called `name`.
    pub fn own_functions(&mut self, class: &'a Class<'a>, name: Symbol) -> Res<'a, &'a [Declared<'a>]> {
        let scope = self.class_scope(class)?;
        if name == sym::CONSTRUCTOR {
            return self.constructors(class, scope);
        }
        Ok(match self.own_member(scope, name, ast::Pos::MAX, Want::Any)? {
            Some(Entity::Functions(functions)) => functions,
            _ => &[],
        })
    }

    /// With those that `using Base::Base;` inherits.
    fn constructors(&mut self, class: &'a Class<'a>, scope: Env<'a>) -> Res<'a, &'a [Declared<'a>]> {
        self.force(&class.facts.constructors, |sema| {
            let mut all = Vec::new();
            for decl in sema.decls_named(scope, sym::CONSTRUCTOR) {
                match (decl.kind, decl.name) {
                    (DeclKind::Function(_), _) => all.push(Declared::new(decl, scope)),
                    (DeclKind::Using { .. }, Some(name)) => {
                        if let Some(Entity::Type(base)) = sema.qualifier(name, scope)?
                            && let Some(base) = base.known()?.class()
                        {
                            all.extend_from_slice(sema.own_functions(base, sym::CONSTRUCTOR)?);
                        }
                    }
                    _ => return sema.unknown_about("a constructor of '{}' was not understood", class.name),
                }
            }
            Ok(&*sema.arena.alloc_slice_copy(&all))
        })
    }

    /// Those of the bases too.
    pub(in crate::sema) fn conversion_functions(
        &mut self,
        class: &'a Class<'a>,
    ) -> Res<'a, &'a [Declared<'a>]> {
        self.force(&class.facts.conversions, |sema| {
            if sema.class_definition(class)?.is_none() {
                return Ok(&[][..]);
            }
            let mut all = sema.own_functions(class, sym::CONVERSION)?;
            for base in sema.bases(class)? {
                if let Some(base) = base.known()?.class() {
                    let inherited = sema.conversion_functions(base)?;
                    all = sema.merge(all, inherited);
                }
            }
            Ok(all)
        })
    }

    pub(in crate::sema) fn is_aggregate(&mut self, class: &'a Class<'a>) -> Res<'a, bool> {
        let only_provided_count = self.stream.dialect.standard < 2020;
        let counts = |it: &Declared<'a>| {
            !only_provided_count || is_user_provided(it.decl) || it.has(Specifiers::EXPLICIT)
        };
        Ok(!self.is_cpp
            || class.lambda().is_none()
                && !self.own_functions(class, sym::CONSTRUCTOR)?.iter().any(counts)
                && !self.fields(class)?.iter().any(|field| field.has(Specifiers::ACCESS))
                && !self.class_definition(class)?.is_some_and(|it| {
                    it.syntax.base_specifiers.iter().any(|base| base.intersects(Specifiers::ACCESS))
                })
                && !self.is_dynamic(class)?)
    }

    /// Whether all objects of the type are alike, as those of `integral_constant` are.
    pub fn is_stateless(&mut self, ty: Ty<'a>) -> bool {
        let Kind::Class(class) = ty.kind() else { return false };
        let is_stateless = self.force(&class.facts.is_stateless, |sema| {
            Ok(class.lambda().is_none()
                && sema.part_types(class)?.into_iter().all(|part| sema.is_stateless(part)))
        });
        is_stateless.unwrap_or(false)
    }
}

pub fn is_user_provided(decl: &Decl<'_>) -> bool {
    matches!(decl.kind, DeclKind::Function(function) if !matches!(function.body, BodyRef::Defaulted | BodyRef::Deleted))
}
