//! Finds out whether a name is a type, a value or a template.
//!
//! This is not the language's name lookup: it knows nothing of base classes, aliases or
//! using-directives. Where the enclosing scopes have no answer, all declarations of the name vote.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Parser;
use super::reader::Reader;
use crate::deep;
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;
use crate::syntax::meaning::Meaning;
use crate::syntax::name_index::{Entry, in_scope};
use crate::syntax::outline::{ItemKind, Outline};

/// Where a name is looked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Context {
    /// In the scopes around it.
    Lexical,
    /// After `a::`, where `a` is this namespace or class.
    In(ItemId),
    /// After `x.`, or `a::` where `a` is some class.
    SomeClass,
    /// After `a::`, where `a` is a template parameter or an enumeration: only `typename` makes a type.
    Values,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub meaning: Meaning,
    /// For the name after this one's `::`.
    pub inside: Context,
}

impl Found {
    pub fn new(meaning: Meaning) -> Self {
        let inside = match meaning {
            _ if meaning.contains(Meaning::DEPENDENT) => Context::Values,
            _ if meaning.is_type() && !meaning.contains(Meaning::NAMESPACE) => Context::SomeClass,
            _ => Context::Unknown,
        };
        Self { meaning, inside }
    }
}

/// Names declared inside the item being read.
#[derive(Default)]
pub(super) struct Locals {
    meanings: FxHashMap<Symbol, Meaning>,
    /// Each declaration, with the one that it hides.
    declared: Vec<(Symbol, Option<Meaning>)>,
}

impl Locals {
    pub fn declare(&mut self, name: Symbol, meaning: Meaning) {
        if name != sym::EMPTY {
            self.declared.push((name, self.meanings.insert(name, meaning)));
        }
    }

    pub fn len(&self) -> usize {
        self.declared.len()
    }

    pub fn truncate(&mut self, len: usize) {
        for (name, hidden) in self.declared.drain(len.min(self.declared.len())..).rev() {
            match hidden {
                Some(meaning) => self.meanings.insert(name, meaning),
                None => self.meanings.remove(&name),
            };
        }
    }
}

#[derive(Default)]
pub(super) struct ScopeCache<'a> {
    /// By innermost scope and name.
    lexical: RefCell<FxHashMap<(ItemId, Symbol), Found>>,
    classes: RefCell<FxHashMap<ItemId, ClassScope<'a>>>,
}

#[derive(Clone, Copy)]
struct ClassScope<'a> {
    heads: &'a [TemplateHead<'a>],
    /// The scope around it, which for `struct a::b { .. }` is `a`.
    outer: ItemId,
}

/// A name, and its declarations sorted by parent.
type Candidates<'a> = (Symbol, &'a [Entry]);

pub(super) fn parameter_meaning(param: &TemplateParam) -> Meaning {
    match param.kind {
        TemplateParamKind::Type(_) => Meaning::TYPE | Meaning::DEPENDENT,
        TemplateParamKind::Template => Meaning::TYPE | Meaning::DEPENDENT | Meaning::TEMPLATE,
        TemplateParamKind::Value(_) => Meaning::VALUE,
    }
}

impl<'a> Reader<'_, 'a> {
    pub fn find(&self, context: Context, name: Symbol) -> Found {
        let parser = self.parser;
        let summary = || parser.outline.index.summary(name);
        let guess = match context {
            Context::Lexical => {
                let local = self.locals.meanings.get(&name);
                return local.map_or_else(
                    || parser.find_around(self.scope, name),
                    |&it| Found::new(it | Meaning::LOCAL),
                );
            }
            Context::In(scope) => match parser.find_in(scope, parser.candidates(name)) {
                Some(found) => return found,
                None if parser.outline.item(scope).kind == ItemKind::Class => summary().in_classes,
                None => summary().in_namespaces,
            },
            Context::Values => return Found { meaning: Meaning::VALUE, inside: Context::Values },
            Context::SomeClass => summary().in_classes,
            Context::Unknown => summary().anywhere(),
        };
        Found::new(guess | Meaning::GUESSED)
    }

    /// Forgets the names that `read` declares.
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let around = self.locals.len();
        let result = read(self);
        self.locals.truncate(around);
        result
    }

    pub fn declare_parameters(&mut self, params: &[Param<'a>]) {
        params.iter().for_each(|param| self.locals.declare(param.name, Meaning::VALUE));
    }

    pub fn declare_heads(&mut self, heads: &[TemplateHead<'a>]) {
        for param in heads.iter().flat_map(|head| head.params) {
            self.locals.declare(param.name, parameter_meaning(param));
        }
    }
}

impl<'a> Parser<'a> {
    fn find_around(&self, innermost: ItemId, name: Symbol) -> Found {
        if let Some(&found) = self.scopes.lexical.borrow().get(&(innermost, name)) {
            return found;
        }
        let found = self.search_outwards(innermost, name).unwrap_or_else(|| {
            let is_cpp = self.stream.dialect.is_cpp();
            let guess = if is_cpp { self.outline.index.summary(name).anywhere() } else { Meaning::empty() };
            Found::new(guess | Meaning::GUESSED)
        });
        self.scopes.lexical.borrow_mut().insert((innermost, name), found);
        found
    }

    fn search_outwards(&self, innermost: ItemId, name: Symbol) -> Option<Found> {
        let mut scope = if self.stream.dialect.is_cpp() { innermost } else { Outline::ROOT };
        let candidates = self.candidates(name);
        loop {
            let found = self.find_in(scope, candidates);
            if found.is_some() || scope == Outline::ROOT {
                return found;
            }
            let class = self.class_scope(scope);
            if let Some(param) = class.heads.iter().flat_map(|head| head.params).rfind(|it| it.name == name) {
                return Some(Found::new(parameter_meaning(param)));
            }
            scope = class.outer;
        }
    }

    fn class_scope(&self, id: ItemId) -> ClassScope<'a> {
        let item = self.outline.item(id);
        let plain = ClassScope { heads: &[], outer: item.parent };
        if !item.in_template && !item.is_qualified {
            return plain;
        }
        if let Some(&known) = self.scopes.classes.borrow().get(&id) {
            return known;
        }
        // Broken code can lead back here.
        self.scopes.classes.borrow_mut().insert(id, plain);
        let mut reader = Reader::new(self, id);
        let heads = deep(|| reader.item_declarations()).first().map_or(&[][..], |class| class.heads);
        let class = ClassScope { heads, outer: if reader.scope < id { reader.scope } else { item.parent } };
        self.scopes.classes.borrow_mut().insert(id, class);
        class
    }

    fn candidates(&self, name: Symbol) -> Candidates<'a> {
        (name, self.outline.index.by_parent(name))
    }

    /// Looks in one scope and in its inline namespaces.
    fn find_in(&self, scope: ItemId, candidates: Candidates<'a>) -> Option<Found> {
        let (name, everywhere) = candidates;
        everywhere.first()?;
        let entries = in_scope(everywhere, scope);
        let mut found = self.combine(entries.iter(), name);
        if found.is_some_and(|found| found.meaning.contains(Meaning::TYPE | Meaning::VALUE)) {
            let seen = entries.iter().filter(|entry| self.is_among(self.outline.item(entry.item).targets));
            found = self.combine(seen, name);
        }
        for &inner in self.outline.using_directives(scope) {
            if self.outline.item(inner).kind == ItemKind::Namespace {
                found = match (found, deep(|| self.find_in(inner, candidates))) {
                    (Some(outer), Some(inner)) => {
                        Some(Found { meaning: outer.meaning | inner.meaning, ..outer })
                    }
                    (outer, inner) => outer.or(inner),
                };
            }
        }
        found
    }

    fn combine<'e>(&self, entries: impl Iterator<Item = &'e Entry>, name: Symbol) -> Option<Found> {
        let (mut meaning, mut inside) = (Meaning::empty(), None);
        for entry in entries {
            meaning |= entry.meaning;
            if inside.is_none() && entry.meaning.intersects(Meaning::TYPE | Meaning::NAMESPACE) {
                let item = self.outline.item(entry.item);
                inside = match item.kind {
                    ItemKind::Namespace => Some(Context::In(entry.item)),
                    ItemKind::Class if item.body.is_some() => Some(Context::In(entry.item)),
                    ItemKind::Enum => Some(Context::Values),
                    _ => None,
                };
            }
        }
        if meaning.contains(Meaning::BORROWED) {
            meaning |= self.outline.index.summary(name).anywhere() | Meaning::GUESSED;
        }
        let found = Found::new(meaning);
        (!meaning.is_empty()).then(|| Found { inside: inside.unwrap_or(found.inside), ..found })
    }
}
