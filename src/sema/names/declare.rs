//! From declarations to entities.

use super::lookup::{Found, Want};
use super::members::Decls;

use crate::sema::memo::Lazy;
use crate::sema::types::Alias;
use crate::sema::{
    Class, Declared, Entity, Env, Kind, Local, LocalRun, Res, Scope, ScopeKind, Sema, Storage, Template, Ty,
    Variable,
};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{self, Decl, DeclKind, Members, Scalar, Specifiers};

impl<'a> Sema<'a> {
    pub(in crate::sema) fn scope(&self, parent: Env<'a>, kind: ScopeKind<'a>) -> Env<'a> {
        let is_plain =
            matches!(parent.kind, ScopeKind::Local(Local { name, decl: Some(_), .. }) if name != sym::USING);
        let past_block = if is_plain { parent.past_block } else { Some(parent) };
        self.arena.alloc(Scope {
            parent: Some(parent),
            past_block,
            locals: LocalRun::new(parent, &kind),
            kind,
        })
    }

    /// The entity that one scope's declarations of `name` make.
    pub(in crate::sema) fn declare_all(
        &mut self,
        decls: &'a [&'a Decl<'a>],
        name: Symbol,
        home: Env<'a>,
    ) -> Found<'a> {
        if decls.iter().any(|decl| matches!(decl.kind, DeclKind::Unknown)) {
            return self.unknown_about("a declaration of '{}' was not understood", name);
        }
        let (usings, own): (Decls<'a>, Decls<'a>) =
            decls.iter().copied().partition(|decl| matches!(decl.kind, DeclKind::Using { .. }));
        let own = &*self.arena.alloc_slice_fill_iter(own.iter().map(|decl| Declared::new(decl, home)));
        let mut functions = match own.first() {
            Some(first) if !matches!(first.decl.kind, DeclKind::Function(_)) => {
                return self.declare(own, name).map(Some);
            }
            _ => own,
        };
        for using in usings {
            match self.import(using, home) {
                Ok(Entity::Functions(more)) => functions = self.merge(functions, more),
                other if functions.is_empty() => return other.map(Some),
                Err(fail) => return Err(self.as_doubt(fail)),
                Ok(_) => {}
            }
        }
        Ok(Some(Entity::Functions(functions)))
    }

    /// What a `using` declaration brings in.
    fn import(&mut self, using: &'a Decl<'a>, home: Env<'a>) -> Res<'a, Entity<'a>> {
        let (Some(name), DeclKind::Using { expands }) = (using.name, using.kind) else {
            return self.unknown("a using declaration was not understood");
        };
        if !expands {
            return self.resolve(name, home, Want::Any);
        }
        let mut functions: &[Declared<'a>] = &[];
        for entity in self.expand(using.span, home, |sema, scope| sema.resolve(name, scope, Want::Any))? {
            if let Entity::Functions(more) = entity {
                functions = self.merge(functions, more);
            }
        }
        Ok(Entity::Functions(functions))
    }

    /// The entity for one or more declarations of the same thing.
    pub(super) fn declare(&mut self, all: &'a [Declared<'a>], name: Symbol) -> Res<'a, Entity<'a>> {
        let declared = *all.iter().find(|it| is_definition(it.decl)).unwrap_or(&all[0]);
        self.located(declared.decl.span.start, |sema| sema.entity_of(declared, all, name))
    }

    fn entity_of(
        &mut self,
        declared: Declared<'a>,
        all: &'a [Declared<'a>],
        name: Symbol,
    ) -> Res<'a, Entity<'a>> {
        if !declared.params().is_empty() && declared.signature().is_none() {
            let arena = self.arena;
            return Ok(Entity::Template(self.memo.templates.entry(declared.key()).or_insert_with(|| {
                arena.alloc(Template {
                    name,
                    primary: declared,
                    declarations: all,
                    specializations: Lazy::default(),
                })
            })));
        }
        Ok(match declared.decl.kind {
            DeclKind::Function(_) => Entity::Functions(all),
            DeclKind::Variable(_) | DeclKind::Bindings(..) => Entity::Variable(self.variable(declared)),
            DeclKind::Alias(written) => {
                let meaning = self.type_or_unknown(written, declared.home)?;
                let alignment = self.written_alignment(declared.decl, declared.home).transpose();
                Entity::Type(self.types.aliased(Alias { name, meaning, alignment }))
            }
            DeclKind::Class(_) => {
                let class = self.plain_class(declared);
                Entity::Type(self.class_type(class))
            }
            DeclKind::Enum(definition) => {
                let it = self.enumeration(declared, definition);
                match self.enumerator(it, name)? {
                    Some(enumerator) if declared.name() != name => enumerator,
                    _ => Entity::Type(self.types.get(Kind::Enum(it))),
                }
            }
            DeclKind::NamespaceAlias(target) => self.resolve(target, declared.home, Want::Scope)?,
            DeclKind::UsingNamespace | DeclKind::UsingEnum if let Some(target) = declared.decl.name => {
                self.resolve(target, declared.home, Want::Scope)?
            }
            DeclKind::Using { .. } => self.import(declared.decl, declared.home)?,
            _ => return self.unknown_about("the declaration of '{}' was not understood", name),
        })
    }

    /// The type that `struct S { .. } x;` defines on the way.
    pub(in crate::sema) fn defined_type(&mut self, decl: &'a Decl<'a>, scope: Env<'a>) -> Res<'a, Ty<'a>> {
        let local = scope.chain().find(|it| it.declares(decl));
        let declared = Declared::new(decl, local.and_then(|it| it.parent).unwrap_or(scope));
        Ok(match decl.kind {
            DeclKind::Enum(definition) => {
                let it = self.enumeration(declared, definition);
                self.types.get(Kind::Enum(it))
            }
            _ => {
                let class = self.plain_class(declared);
                self.class_type(class)
            }
        })
    }

    pub fn plain_class(&mut self, declared: Declared<'a>) -> &'a Class<'a> {
        let class = || &*self.arena.alloc(Class::plain(declared, declared.name(), declared.home.doubt()));
        self.memo.classes.entry(declared.key()).or_insert_with(class)
    }

    pub fn class_type(&mut self, class: &'a Class<'a>) -> Ty<'a> {
        let ty = class.facts.ty.get().unwrap_or_else(|| self.types.get(Kind::Class(class)));
        class.facts.ty.set(Some(ty));
        ty
    }

    pub fn variable(&mut self, declared: Declared<'a>) -> &'a Variable<'a> {
        let arena = self.arena;
        self.memo.variables.entry(declared.key()).or_insert_with(|| {
            let is_static = declared.has(Specifiers::STATIC | Specifiers::EXTERN | Specifiers::SHARED)
                || declared.is_out_of_line();
            let storage = match declared.home.kind {
                ScopeKind::Class(class) if !is_static => Storage::Field(class),
                ScopeKind::Local(_) | ScopeKind::Function(_) | ScopeKind::Element { .. } if !is_static => {
                    Storage::Automatic
                }
                _ => Storage::Static,
            };
            arena.alloc(Variable {
                name: declared.name(),
                decl: Some(declared.decl),
                scope: declared.home,
                storage,
                ty: Lazy::default(),
                init: Lazy::default(),
                place: Lazy::default(),
                value: Lazy::default(),
            })
        })
    }

    /// A variable that has no declaration of its own, such as a parameter.
    pub(in crate::sema) fn typed_variable(
        &self,
        name: Symbol,
        ty: Ty<'a>,
        scope: Env<'a>,
        storage: Storage<'a>,
    ) -> &'a Variable<'a> {
        let (ty, init) = (self.ready(Ok(ty)), self.ready(Ok(None)));
        self.arena.alloc(Variable {
            name,
            decl: None,
            scope,
            storage,
            ty,
            init,
            place: Lazy::default(),
            value: Lazy::default(),
        })
    }

    /// Names that the compiler declares.
    pub(in crate::sema) fn predeclared(&mut self, name: Symbol) -> Option<Entity<'a>> {
        let ty = match name.text() {
            "__int128_t" => self.types.scalar(Scalar::Int128),
            "__uint128_t" => self.types.scalar(Scalar::UnsignedInt128),
            "__amdgpu_buffer_rsrc_t" | "__amdgpu_texture_t" | "__amdgpu_feature_predicate_t" => {
                self.types.get(Kind::Opaque(name))
            }
            _ => return None,
        };
        Some(Entity::Type(ty))
    }
}

pub fn is_definition(decl: &Decl<'_>) -> bool {
    match decl.kind {
        DeclKind::Class(class) => !matches!(class.members, Members::Undefined),
        DeclKind::Enum(it) => it.enumerators.is_some(),
        DeclKind::Variable(variable) => !matches!(variable.init, ast::Init::None),
        DeclKind::Function(function) => !matches!(function.body, ast::BodyRef::None),
        _ => true,
    }
}
