//! Lookup in a namespace, and in those that it makes visible.

use super::lookup::{Found, Want};
use crate::sema::{Entity, Env, Kind, Scope, ScopeKind, Sema};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{ItemId, Pos, Specifiers};
use crate::syntax::{ItemKind, Outline};

impl<'a> Sema<'a> {
    pub fn namespace_scope(&mut self, namespace: ItemId) -> Env<'a> {
        if let Some(&scope) = self.memo.namespaces.get(&namespace) {
            return scope;
        }
        let parent =
            (namespace != Outline::ROOT).then(|| self.namespace_scope(self.outline.item(namespace).parent));
        let scope = &*self.arena.alloc(Scope {
            parent,
            past_block: parent,
            locals: Default::default(),
            kind: ScopeKind::Namespace(namespace),
        });
        self.memo.namespaces.insert(namespace, scope);
        scope
    }

    /// For the parts of the language that rest on the standard library.
    pub(in crate::sema) fn find_in_std(&mut self, name: &str) -> Found<'a> {
        match self.find_in_namespace(Outline::ROOT, sym::STD, Pos::MAX, Want::Scope)? {
            Some(Entity::Namespace(std)) => {
                self.find_in_namespace(std, Symbol::identifier(name), Pos::MAX, Want::Any)
            }
            _ => Ok(None),
        }
    }

    /// Also sees into inline namespaces and those that `using namespace` names.
    pub(in crate::sema) fn find_in_namespace(
        &mut self,
        namespace: ItemId,
        name: Symbol,
        at: Pos,
        want: Want,
    ) -> Found<'a> {
        let mut result = None;
        for &(scope, since) in self.declaring(namespace, name) {
            if since > at {
                continue;
            }
            let found = match scope.kind {
                ScopeKind::Enum(it) => self.enumerator(it, name)?,
                _ => self.own_member(scope, name, at, want)?,
            };
            result = match (result, found) {
                (Some(Entity::Functions(a)), Some(Entity::Functions(b))) => {
                    Some(Entity::Functions(self.merge(a, b)))
                }
                (None, Some(Entity::Functions(_))) => found,
                (None, Some(_)) => return Ok(found),
                _ => result,
            };
        }
        Ok(result)
    }

    /// Those of `nominated` that may declare the name.
    fn declaring(&mut self, namespace: ItemId, name: Symbol) -> &'a [(Env<'a>, Pos)] {
        let cell = self.cell(|memo| &mut memo.declaring, (namespace, name));
        if let Some(Ok(known)) = self.recall(cell) {
            return known;
        }
        if cell.is_busy(self.target) || self.cell(|memo| &mut memo.nominated, namespace).is_busy(self.target)
        {
            return self.nominated(namespace);
        }
        let declaring = self.track(cell, |sema| {
            let all = sema.nominated(namespace).iter().copied();
            let may_declare = |&(scope, _): &(Env<'a>, Pos)| {
                matches!(scope.kind, ScopeKind::Enum(_)) || sema.may_declare(scope, name)
            };
            Ok(bumpalo::collections::Vec::from_iter_in(all.filter(may_declare), sema.arena).into_bump_slice())
        });
        declaring.unwrap_or_default()
    }

    /// A namespace and all that it makes visible, each with the position from which it does.
    fn nominated(&mut self, namespace: ItemId) -> &'a [(Env<'a>, Pos)] {
        let all = self.memoized(
            |memo| &mut memo.nominated,
            namespace,
            |sema| Ok(sema.follow_directives(namespace)),
        );
        // A directive's own name is looked up among what the earlier ones made visible.
        all.unwrap_or_else(|_| self.memo.nominated_so_far[&namespace])
    }

    fn follow_directives(&mut self, namespace: ItemId) -> &'a [(Env<'a>, Pos)] {
        let mut all = vec![(self.namespace_scope(namespace), 0)];
        let mut next = 0;
        while let Some(&(scope, since)) = all.get(next) {
            next += 1;
            let ScopeKind::Namespace(inner) = scope.kind else { continue };
            for &directive in self.outline.using_directives(inner) {
                self.memo.nominated_so_far.insert(namespace, self.arena.alloc_slice_copy(&all));
                if let Some(named) = self.directive_target(directive, scope)
                    && all.iter().all(|&(known, _)| known != named)
                {
                    all.push((named, since.max(self.outline.item(directive).span.start)));
                }
            }
        }
        self.arena.alloc_slice_copy(&all)
    }

    fn directive_target(&mut self, directive: ItemId, scope: Env<'a>) -> Option<Env<'a>> {
        if self.outline.item(directive).kind == ItemKind::Namespace {
            return Some(self.namespace_scope(directive));
        }
        let name = self.split_by_item(directive).then(|| self.declarations(directive))?.first()?.name?;
        match self.nested(false, |sema| sema.resolve(name, scope, Want::Scope)).ok()? {
            Entity::Namespace(namespace) => Some(self.namespace_scope(namespace)),
            Entity::Type(ty) => match ty.kind() {
                Kind::Enum(it) => Some(self.scope(scope, ScopeKind::Enum(it))),
                _ => None,
            },
            _ => None,
        }
    }

    pub(in crate::sema) fn outside_inline(&self, mut namespace: ItemId) -> ItemId {
        while self.outline.item(namespace).specifiers.contains(Specifiers::INLINE) {
            namespace = self.outline.item(namespace).parent;
        }
        namespace
    }
}
