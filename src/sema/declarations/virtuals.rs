//! Virtual functions, and what decides where their table is emitted.

use smallvec::SmallVec;

use crate::sema::names::declare::is_definition;
use crate::sema::{Class, Declared, Res, Sema};
use crate::source::sym;
use crate::syntax::ItemKind;
use crate::syntax::ast::{Decl, Specifiers};

impl<'a> Sema<'a> {
    /// The member functions that are declared `virtual` or `override`.
    pub fn virtual_functions(&mut self, class: &'a Class<'a>) -> Res<'a, SmallVec<[Declared<'a>; 4]>> {
        const VIRTUAL: Specifiers = Specifiers::VIRTUAL.union(Specifiers::OVERRIDE);
        let scope = self.class_scope(class)?;
        let mut inherited = SmallVec::<[_; 4]>::new();
        for base in self.bases(class)?.iter().filter_map(|base| base.class()) {
            inherited
                .extend(self.nested(false, |sema| sema.virtual_functions(base))?.iter().map(|it| it.name()));
        }
        let decls = self.member_decls(scope, |item| {
            item.kind == ItemKind::Function && (item.specifiers.intersects(VIRTUAL) || !inherited.is_empty())
        });
        let overrides = |it: &Declared<'a>| inherited.contains(&it.name()) && it.params().is_empty();
        Ok(decls
            .iter()
            .map(|decl| Declared::new(decl, scope))
            .filter(|it| it.has(VIRTUAL) || overrides(it))
            .collect())
    }

    /// The first virtual function that is defined outside the class. The table goes with that definition.
    pub fn key_function(&mut self, class: &'a Class<'a>) -> Option<Declared<'a>> {
        let is_pure = |sema: &Self, it: &Declared<'a>| {
            sema.tokens(it.decl.span).iter().rev().take(3).any(|it| it.sym == sym::ASSIGN)
        };
        let all = self
            .virtual_functions(class)
            .ok()
            .filter(|_| class.template.is_none() && !class.declared.home.in_template())?;
        all.into_iter()
            .find(|it| !is_definition(it.decl) && !it.has(Specifiers::INLINE) && !is_pure(self, it))
    }

    pub(in crate::sema) fn is_polymorphic(&mut self, class: &'a Class<'a>) -> Res<'a, bool> {
        let mut found = !self.virtual_functions(class)?.is_empty();
        for base in self.bases(class)?.iter().filter_map(|base| base.class()) {
            found = found || self.nested(false, |sema| sema.is_polymorphic(base))?;
        }
        Ok(found)
    }

    pub fn is_final(&self, decl: &Decl<'a>) -> bool {
        self.tokens(decl.span).iter().take_while(|it| it.sym != sym::L_BRACE).any(|it| it.sym == sym::FINAL)
    }
}
