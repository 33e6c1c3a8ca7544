//! Private and protected members. The program is taken to respect them, so they count only where
//! validity is the question.

use crate::sema::{Class, Entity, Env, Res, ScopeKind, Sema};
use crate::source::Symbol;
use crate::syntax::ast::{Members, Specifiers};

impl<'a> Sema<'a> {
    /// Fails if a type or variable that was found under `name` in the class is out of reach of `scope`.
    pub(in crate::sema) fn check_member_access(
        &mut self,
        class: &'a Class<'a>,
        name: Symbol,
        found: Entity<'a>,
        scope: Env<'a>,
    ) -> Res<'a, ()> {
        if !self.probing || matches!(found, Entity::Functions(_)) || !scope.in_template() {
            return Ok(());
        }
        let Members::Skimmed(item) = Self::members_of(self.class_scope(class)?) else { return Ok(()) };
        let mut members =
            self.outline.lookup(item, name).map(|it| self.outline.item(it).specifiers).peekable();
        let is_hidden = members.peek().is_some() && members.all(|it| it.intersects(Specifiers::ACCESS));
        if is_hidden { self.check_access(class, scope) } else { Ok(()) }
    }

    /// Fails unless `scope` may be inside the class, a class derived from it, or one of its friends.
    pub(in crate::sema) fn check_access(&mut self, class: &'a Class<'a>, scope: Env<'a>) -> Res<'a, ()> {
        let (ty, inside) = (self.class_type(class), self.class_scope(class)?);
        for around in scope.chain() {
            if let ScopeKind::Class(outer) = around.kind {
                let outer = self.class_type(outer);
                if outer.class().is_some_and(|it| it.name == class.name)
                    || self.base_path(outer, ty)?.is_some()
                {
                    return Ok(());
                }
            }
        }
        let friends = self.member_decls(inside, |item| item.specifiers.contains(Specifiers::FRIEND));
        if friends.iter().any(|it| it.specifiers.contains(Specifiers::FRIEND)) {
            return Ok(());
        }
        self.invalid_about("a member of '{}' is not accessible", class.name)
    }
}
