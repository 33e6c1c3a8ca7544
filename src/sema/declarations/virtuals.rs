//! Virtual functions, and what decides where their table is emitted.

use crate::sema::names::declare::is_definition;
use crate::sema::{Class, Declared, Res, Sema};
use crate::source::sym;
use crate::syntax::ast::Specifiers;

const VIRTUAL: Specifiers = Specifiers::VIRTUAL.union(Specifiers::OVERRIDE);

impl<'a> Sema<'a> {
    /// What the class's table holds: its own virtual functions, and those of its bases that it leaves as they are.
    pub fn final_overriders(&mut self, class: &'a Class<'a>) -> Res<'a, &'a [Declared<'a>]> {
        self.force(&class.facts.overriders, |sema| {
            let mut inherited = Vec::new();
            for base in sema.bases(class)? {
                if let Some(base) = base.known()?.class() {
                    inherited.extend_from_slice(sema.final_overriders(base)?);
                }
            }
            let shape = |it: &Declared<'a>| {
                (it.name(), it.signature().map(|it| (it.params.len(), it.this_qualifiers)))
            };
            let scope = sema.class_scope(class)?;
            let mut own = sema
                .member_functions(scope, |item| item.specifiers.intersects(VIRTUAL) || !inherited.is_empty());
            own.retain(|it| it.has(VIRTUAL) || inherited.iter().any(|other| shape(other) == shape(it)));
            inherited.retain(|it| own.iter().all(|other| shape(other) != shape(it)));
            Ok(&*sema.arena.alloc_slice_copy(&[&own[..], &inherited].concat()))
        })
    }

    /// The first virtual function that is defined outside the class. The table goes with that definition.
    pub fn key_function(&mut self, class: &'a Class<'a>) -> Option<Declared<'a>> {
        if class.template.is_some() || class.declared.home.in_template() {
            return None;
        }
        let mut own = self.final_overriders(class).ok()?.iter().filter(|it| it.home.class() == Some(class));
        own.find(|it| !is_definition(it.decl) && !it.has(Specifiers::INLINE | Specifiers::PURE)).copied()
    }

    pub fn is_polymorphic(&mut self, class: &'a Class<'a>) -> Res<'a, bool> {
        Ok(!self.final_overriders(class)?.is_empty())
    }

    /// Whether its objects point to a table.
    pub(in crate::sema) fn is_dynamic(&mut self, class: &'a Class<'a>) -> Res<'a, bool> {
        Ok(self.is_polymorphic(class)?
            || self.class_definition(class)?.is_some_and(|it| it.has_virtual_base()))
    }

    pub fn has_virtual_destructor(&mut self, class: &'a Class<'a>) -> Res<'a, bool> {
        Ok(self.final_overriders(class)?.iter().any(|it| it.name() == sym::DESTRUCTOR))
    }

    pub(in crate::sema) fn is_abstract(&mut self, class: &'a Class<'a>) -> Res<'a, bool> {
        // Every class has a destructor of its own.
        let is_pure = |it: &Declared<'a>| {
            it.has(Specifiers::PURE) && (it.name() != sym::DESTRUCTOR || it.home.class() == Some(class))
        };
        Ok(self.final_overriders(class)?.iter().any(is_pure))
    }
}
