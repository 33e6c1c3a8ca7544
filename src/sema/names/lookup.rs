//! Name lookup: through blocks, classes and namespaces.

use smallvec::SmallVec;

use super::members::declares_tag;
use crate::sema::{
    Arg, Cause, Class, Declared, Entity, Env, FailureKind, Kind, Local, Op, Res, Scope, ScopeKind, Sema, Ty,
};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{DeclKind, ItemId, Name, NamePart, NameRoot, Pos, TemplateParamKind};
use crate::syntax::{ItemKind, Outline};

/// Which declarations a lookup can find.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Want {
    Any,
    /// The name before `::`.
    Scope,
    /// The name after `struct` or `enum`.
    Tag,
}

pub type Found<'a> = Res<'a, Option<Entity<'a>>>;

impl<'a> Sema<'a> {
    /// What a name stands for, with its template arguments applied unless it names functions.
    pub fn resolve(&mut self, name: Name<'a>, scope: Env<'a>, want: Want) -> Res<'a, Entity<'a>> {
        let qualifier = self.qualifier(name, scope)?;
        self.resolve_with_args(qualifier, last_part(name), scope, want)
    }

    fn resolve_with_args(
        &mut self,
        qualifier: Option<Entity<'a>>,
        part: &NamePart<'a>,
        scope: Env<'a>,
        want: Want,
    ) -> Res<'a, Entity<'a>> {
        match self.resolve_part(qualifier, part, scope, want) {
            Ok(entity) => self.apply_written_args(entity, part, scope),
            Err(fail) => self.builtin_template(part, scope).unwrap_or(Err(fail)),
        }
    }

    /// The same, ignoring the last part's template arguments.
    pub(in crate::sema) fn resolve_bare(
        &mut self,
        name: Name<'a>,
        scope: Env<'a>,
        want: Want,
    ) -> Res<'a, Entity<'a>> {
        let qualifier = self.qualifier(name, scope)?;
        self.resolve_part(qualifier, last_part(name), scope, want)
    }

    /// What stands before the name's last `::`.
    pub(in crate::sema) fn qualifier(&mut self, name: Name<'a>, scope: Env<'a>) -> Found<'a> {
        let mut qualifier = match name.root {
            NameRoot::Here => None,
            NameRoot::Global => Some(Entity::Namespace(Outline::ROOT)),
            NameRoot::Type(ty) => Some(Entity::Type(self.resolve_type(ty, scope)?)),
        };
        for part in &name.parts[..name.parts.len() - 1] {
            qualifier = Some(self.resolve_with_args(qualifier, part, scope, Want::Scope)?);
        }
        Ok(qualifier)
    }

    fn resolve_part(
        &mut self,
        qualifier: Option<Entity<'a>>,
        part: &NamePart<'a>,
        scope: Env<'a>,
        want: Want,
    ) -> Res<'a, Entity<'a>> {
        self.located(part.at, |sema| {
            let (found, cause) = match qualifier {
                None => (sema.find(part.id, part.at, scope, want)?, Cause::Undeclared),
                Some(Entity::Namespace(namespace)) => (
                    sema.find_in_namespace(namespace, part.id, Pos::MAX, want)?,
                    Cause::NotInNamespace(namespace),
                ),
                Some(Entity::Type(ty)) => return sema.find_member(ty, part.id, scope, want),
                Some(_) => {
                    return sema.unknown_about("what qualifies '{}' is no class or namespace", part.id);
                }
            };
            // A header that was not found may well declare it.
            let found = found.or_else(|| sema.predeclared(part.id));
            found.ok_or_else(|| sema.failure_by(FailureKind::Unknown, cause, part.id))
        })
    }

    /// Unqualified lookup from the token at `at`.
    pub fn find(&mut self, name: Symbol, at: Pos, from: Env<'a>, want: Want) -> Found<'a> {
        let mut element = None;
        // What `using` has brought in, to which the scopes further out may add overloads.
        let mut imported: &'a [Declared<'a>] = &[];
        let mut is_declared_in_block = false;
        let may_be_local = self.memo.local_names.contains(&name);
        let next =
            |it: &Env<'a>| if may_be_local { it.locals.skip(name).or(it.parent) } else { it.past_block };
        for scope in std::iter::successors(Some(from), next) {
            if is_declared_in_block && !matches!(scope.kind, ScopeKind::Local(_)) {
                break;
            }
            let found = match &scope.kind {
                ScopeKind::Local(local)
                    if (local.name == name || local.name == sym::USING) && local.since <= at =>
                {
                    match self.find_local(scope, local, name, want)? {
                        Some(Entity::Pack(pack)) if element.is_some() => {
                            Some(Entity::Variable(self.select(pack, element)?))
                        }
                        found => found,
                    }
                }
                ScopeKind::Local(_) | ScopeKind::Function(_) => None,
                ScopeKind::Element { .. } => {
                    element = element.or(Some(scope));
                    None
                }
                ScopeKind::Template(params, _) => {
                    let Some(index) = params.iter().position(|param| param.name == name) else { continue };
                    Some(self.template_parameter(scope, index, element)?)
                }
                ScopeKind::Enum(it) => self.earlier_enumerator(it, name)?,
                ScopeKind::Class(class) => self.find_from_inside(class, scope, name, at, want)?,
                ScopeKind::Namespace(namespace) => self.find_in_namespace(*namespace, name, at, want)?,
            };
            match (found, &scope.kind) {
                (Some(Entity::Functions(more)), ScopeKind::Local(local)) => {
                    is_declared_in_block |= local.name == name;
                    imported = self.merge(imported, more);
                }
                (Some(Entity::Functions(more)), ScopeKind::Namespace(namespace)) => {
                    let is_own = self.may_declare(scope, name);
                    let hides_imported = is_own && !self.are_within(imported, *namespace);
                    imported = if hides_imported { more } else { self.merge(imported, more) };
                    if is_own || self.are_within(imported, *namespace) {
                        break;
                    }
                }
                (Some(_), _) if !is_declared_in_block => return Ok(found),
                (None, ScopeKind::Namespace(namespace))
                    if !imported.is_empty() && self.are_within(imported, *namespace) =>
                {
                    break;
                }
                _ => {}
            }
        }
        Ok((!imported.is_empty()).then_some(Entity::Functions(imported)))
    }

    /// What the `index`th parameter of a template's scope stands for, in the turn `element` of an expansion.
    fn template_parameter(
        &mut self,
        scope: Env<'a>,
        index: usize,
        element: Option<Env<'a>>,
    ) -> Res<'a, Entity<'a>> {
        let ScopeKind::Template(params, slots) = scope.kind else {
            return self.unknown("there is no such parameter");
        };
        let param = &params[index];
        match (slots[index].get(), param.kind) {
            (Some(Arg::Pack(pack)), _) => self.arg_entity(self.select(pack, element)?),
            // A value that is not known may still have a known type.
            (Some(Arg::Unknown(why)), TemplateParamKind::Value(ty)) if !param.is_pack => {
                let earlier = self.scope(
                    scope.parent.unwrap_or(scope),
                    ScopeKind::Template(&params[..index], &slots[..index]),
                );
                let ty = self.resolve_type(ty, earlier).and_then(Ty::known).or(Err(why))?;
                Ok(Entity::Expr(self.unclear(ty, &[], why)))
            }
            (Some(arg), _) => self.arg_entity(arg),
            (None, _) => Err(self.failure(FailureKind::Unbound, "'{}' is not deduced", param.name)),
        }
    }

    /// What a `using namespace` brings in appears in the namespace around both it and the directive.
    fn are_within(&self, functions: &[Declared<'a>], namespace: ItemId) -> bool {
        functions.iter().take(1).all(|it| {
            it.home.chain().any(|it| matches!(it.kind, ScopeKind::Namespace(own) if own == namespace))
        })
    }

    /// The element of a pack that the expansion under way is at.
    fn select<T: Copy>(&self, pack: &[T], element: Option<Env<'a>>) -> Res<'a, T> {
        let Some(Scope { kind: ScopeKind::Element { index, length }, .. }) = element else {
            return self.unknown("a pack is used outside an expansion");
        };
        if length.replace(Some(pack.len())).is_some_and(|other| other != pack.len()) {
            return self.invalid("packs of different lengths are expanded together");
        }
        pack.get(*index)
            .copied()
            .ok_or_else(|| self.failure(FailureKind::Unbound, "the pack is empty", sym::EMPTY))
    }

    pub(in crate::sema) fn arg_entity(&self, arg: Arg<'a>) -> Res<'a, Entity<'a>> {
        match arg {
            Arg::Type(ty) => Ok(Entity::Type(ty)),
            Arg::Value(ty, value) => Ok(Entity::Expr(self.result_node(ty, Op::Constant(value)))),
            Arg::Template(template) => Ok(Entity::Template(template)),
            Arg::Pack(_) => self.unknown("a pack is used outside an expansion"),
            Arg::Unknown(fail) => Err(fail),
        }
    }

    fn find_local(&mut self, scope: Env<'a>, local: &Local<'a>, name: Symbol, want: Want) -> Found<'a> {
        let is_tag = local.decl.is_some_and(|decl| declares_tag(decl, name));
        let hidden = match want {
            Want::Any => is_tag && !self.is_cpp,
            Want::Scope => local.decl.is_none_or(|decl| matches!(decl.kind, DeclKind::Variable(_))),
            Want::Tag => !is_tag && !self.is_cpp,
        };
        if hidden {
            return Ok(None);
        }
        match self.local_entity(scope, local)? {
            entity if local.name == name => Ok(Some(entity)),
            Entity::Namespace(namespace) => self.find_in_namespace(namespace, name, Pos::MAX, want),
            Entity::Type(ty) => self.find_in_type(ty, name, want),
            _ => Ok(None),
        }
    }

    /// Lookup from within a class, which does not see into bases that depend on its parameters.
    fn find_from_inside(
        &mut self,
        class: &'a Class<'a>,
        scope: Env<'a>,
        name: Symbol,
        at: Pos,
        want: Want,
    ) -> Found<'a> {
        if class.lambda().is_some() {
            return Ok(None);
        }
        if let Some(entity) = self.own_class_member(class, scope, name, at, want)? {
            return Ok(Some(entity));
        }
        match self.find_in_plain_bases(class, scope, name, want) {
            // A base that is in doubt hides the name only if it is among the classes that have such a member.
            Err(why) if why.kind == FailureKind::Dependent || !self.is_any_member(name) => Ok(None),
            found => found,
        }
    }

    fn is_any_member(&self, name: Symbol) -> bool {
        let outline = self.outline;
        outline.named(name).any(|it| outline.item(outline.item(it).parent).kind == ItemKind::Class)
    }

    fn find_in_plain_bases(
        &mut self,
        class: &'a Class<'a>,
        scope: Env<'a>,
        name: Symbol,
        want: Want,
    ) -> Found<'a> {
        let (Some(definition), Some(outside)) = (self.class_definition(class)?, scope.parent) else {
            return Ok(None);
        };
        let mut result = Ok(None);
        for base in definition.syntax.bases {
            if self.mentions_template_parameter(base.span, outside) {
                continue;
            }
            let ty = self.nested(false, |sema| sema.type_of_arg(base.value, outside));
            match ty.and_then(|ty| self.find_in_type(ty, name, want)) {
                Ok(None) => {}
                // The base is from a header that was not found, and the file is undecided for that.
                Err(why) if why.undeclared().is_some() => {}
                Err(why) => result = Err(self.as_doubt(why)),
                found => return found,
            }
        }
        result
    }

    pub(in crate::sema) fn find_in_type(&mut self, ty: Ty<'a>, name: Symbol, want: Want) -> Found<'a> {
        match ty.known()?.kind() {
            Kind::Class(class) => self.find_in_class(class, name, want),
            Kind::Enum(it) => self.enumerator(it, name),
            _ => Ok(None),
        }
    }

    /// A member that must be there, and within reach of `scope`.
    pub(in crate::sema) fn find_member(
        &mut self,
        ty: Ty<'a>,
        name: Symbol,
        scope: Env<'a>,
        want: Want,
    ) -> Res<'a, Entity<'a>> {
        let Some(found) = self.find_in_type(ty, name, want)? else {
            return self.invalid_by(Cause::NoMember(ty), name);
        };
        ty.class().map_or(Ok(()), |class| self.check_member_access(class, name, found, scope))?;
        Ok(found)
    }

    pub fn find_in_class(&mut self, class: &'a Class<'a>, name: Symbol, want: Want) -> Found<'a> {
        let scope = self.class_scope(class)?;
        if let Some(entity) = self.own_class_member(class, scope, name, Pos::MAX, want)? {
            return Ok(Some(entity));
        }
        let mut result = Ok(None);
        for base in self.bases(class)? {
            match self.nested(self.probing, |sema| sema.find_in_type(*base, name, want)) {
                Ok(None) => {}
                Err(fail) => result = Err(fail),
                found => return found,
            }
        }
        result
    }

    fn own_class_member(
        &mut self,
        class: &'a Class<'a>,
        scope: Env<'a>,
        name: Symbol,
        at: Pos,
        want: Want,
    ) -> Found<'a> {
        if name == class.name {
            return Ok(Some(Entity::Type(self.class_type(class))));
        }
        if let Some(entity) = self.own_member(scope, name, at, want)? {
            return Ok(Some(entity));
        }
        for inner in self.anonymous_members(scope) {
            if let Some(entity) = self.find_in_class(inner, name, want)? {
                return Ok(Some(entity));
            }
        }
        Ok(None)
    }

    /// The functions of both lists, each once.
    pub(in crate::sema) fn merge(&self, a: &'a [Declared<'a>], b: &'a [Declared<'a>]) -> &'a [Declared<'a>] {
        if a.is_empty() || b.is_empty() || std::ptr::eq(a, b) {
            return if a.is_empty() { b } else { a };
        }
        // Each list is a few runs, one for each scope, and a scope's run is in the same order in both.
        let mut added = SmallVec::<[Declared<'a>; 16]>::new();
        for run in b.chunk_by(|x, y| x.home == y.home) {
            let own = &a[a.iter().position(|it| it.home == run[0].home).unwrap_or(a.len())..];
            let shared = own.iter().zip(run).take_while(|(old, new)| old == new).count();
            added.extend(run[shared..].iter().filter(|new| !own.contains(new)).copied());
        }
        if added.is_empty() {
            return a;
        }
        self.arena.alloc_slice_fill_with(a.len() + added.len(), |index| {
            *a.get(index).unwrap_or_else(|| &added[index - a.len()])
        })
    }
}

pub fn last_part<'a>(name: Name<'a>) -> &'a NamePart<'a> {
    &name.parts[name.parts.len() - 1]
}

/// The name, if it has no qualifier.
pub fn unqualified<'a>(name: Name<'a>) -> Option<&'a NamePart<'a>> {
    matches!((name.root, name.parts), (NameRoot::Here, [_])).then(|| &name.parts[0])
}
