//! Which declarations an edit may have changed the meaning of: those that it is in, and all that name one of these.

use std::iter::zip;

use rustc_hash::FxHashSet;

use crate::rules::check::File;
use crate::source::{Symbol, Token, Variation, sym};
use crate::syntax::ast::{ItemId, Pos, Span};
use crate::syntax::{Item, ItemKind, Outline};

/// Code uses functions by these names without spelling them, and attributes by these names refer to code by a string.
const UNSPELT_USES: [&str; 5] = ["begin", "end", "get", "alias", "__alias__"];

/// A file before or after an edit.
#[derive(Clone, Copy)]
pub struct Revision<'a> {
    pub tokens: &'a [Token],
    pub variations: &'a [Variation],
    pub outline: &'a Outline,
}

pub struct Edit {
    /// The tokens that were replaced, and those that took their place.
    removed: Span,
    added: Span,
    /// Declarations at namespace scope.
    affected: FxHashSet<ItemId>,
}

impl Edit {
    /// `None` if names cannot tell what is affected, as when an operator or a namespace has changed.
    pub fn between(old: Revision<'_>, file: &File<'_>) -> Option<Self> {
        let (stream, outline) = (file.program.stream, file.program.outline);
        let new = Revision { tokens: stream.tokens, variations: stream.variations, outline };
        let (removed, added) = difference(old, new);
        let mut edit = Self { removed, added, affected: FxHashSet::default() };
        let before = unedited(old.outline, removed, |at| at);
        if !before.eq(unedited(outline, added, |at| edit.position_before(at))) {
            return None;
        }
        let mut names = Vec::new();
        for id in edited(old.outline, removed)? {
            names.extend(declared_names(old.outline, id)?);
        }
        for id in edited(outline, added)? {
            edit.affected.insert(id);
            names.extend(declared_names(outline, id)?);
        }
        edit.spread(file, names)?;
        Some(edit)
    }

    fn spread(&mut self, file: &File<'_>, mut names: Vec<Symbol>) -> Option<()> {
        let outline = file.program.outline;
        let mut followed = FxHashSet::default();
        while let Some(name) = names.pop() {
            for at in file.mentions.of(name).filter(|_| !followed.contains(&name)) {
                // The library's templates call back by names that the caller need not spell.
                if file.program.is_standard_library(at) {
                    return None;
                }
                for id in outline.items_at(at).map(|id| outline.outermost(id)) {
                    if self.affected.insert(id) {
                        names.extend(declared_names(outline, id)?);
                    }
                }
            }
            followed.insert(name);
        }
        let [functions @ .., alias, reserved_alias] = UNSPELT_USES.map(Symbol::identifier);
        let has_alias = [alias, reserved_alias]
            .into_iter()
            .flat_map(|word| file.mentions.of(word))
            .any(|at| self.affects(outline, outline.item_at(at)));
        (!has_alias && !functions.iter().any(|name| followed.contains(name))).then_some(())
    }

    pub fn affects(&self, outline: &Outline, item: ItemId) -> bool {
        self.affected.contains(&outline.outermost(item))
    }

    /// Where a token outside the edit was.
    pub fn position_before(&self, at: Pos) -> Pos {
        if at < self.added.end { at } else { at - self.added.end + self.removed.end }
    }
}

/// The one stretch of each revision outside which every target sees the same tokens in both.
fn difference(old: Revision<'_>, new: Revision<'_>) -> (Span, Span) {
    let (old_length, new_length) = (old.tokens.len() as Pos, new.tokens.len() as Pos);
    let is_same = |(old, new): &(&Token, &Token)| old.sym == new.sym;
    let mut before = zip(old.tokens, new.tokens).take_while(is_same).count() as Pos;
    before = before.min(agreement(from_start(old), from_start(new)));
    let mut after = zip(old.tokens.iter().rev(), new.tokens.iter().rev()).take_while(is_same).count() as Pos;
    after = after.min(agreement(from_end(old), from_end(new))).min(old_length.min(new_length) - before);
    (Span { start: before, end: old_length - after }, Span { start: before, end: new_length - after })
}

fn from_start(revision: Revision<'_>) -> impl Iterator<Item = Variation> {
    revision.variations.iter().cloned()
}

/// With positions that count backwards.
fn from_end(revision: Revision<'_>) -> impl Iterator<Item = Variation> {
    let length = revision.tokens.len() as Pos;
    let mirrored =
        move |it: &Variation| Variation { tokens: length - it.tokens.end..length - it.tokens.start, ..*it };
    revision.variations.iter().rev().map(mirrored)
}

/// Up to which position two series of variations are the same.
fn agreement(mut old: impl Iterator<Item = Variation>, mut new: impl Iterator<Item = Variation>) -> Pos {
    loop {
        match (old.next(), new.next()) {
            (Some(old), Some(new)) if (&old.tokens, old.targets) == (&new.tokens, new.targets) => {}
            (old, new) => return old.iter().chain(&new).map(|it| it.tokens.start).min().unwrap_or(Pos::MAX),
        }
    }
}

fn overlaps(item: &Item, span: Span) -> bool {
    item.span.start < span.end && span.start < item.span.end
}

/// The shape of the rest of the file, which a lost brace changes although its tokens stay.
fn unedited(
    outline: &Outline,
    span: Span,
    position: impl Fn(Pos) -> Pos,
) -> impl Iterator<Item = (ItemKind, [Pos; 3])> {
    let items = outline.items().map(|(_, item)| item);
    items.filter(move |item| item.kind != ItemKind::Namespace && !overlaps(item, span)).map(move |item| {
        let scope_start =
            if item.parent == Outline::ROOT { 0 } else { position(outline.item(item.parent).span.start) };
        (item.kind, [position(item.span.start), item.span.end - item.span.start, scope_start])
    })
}

/// The declarations at namespace scope that have a part in the span; `None` if some of it is in none.
fn edited(outline: &Outline, span: Span) -> Option<Vec<ItemId>> {
    let is_declaration = |id: ItemId| outline.item(id).kind != ItemKind::Namespace;
    let items = outline.items().filter(|&(id, item)| overlaps(item, span) && is_declaration(id));
    (span.start..span.end)
        .all(|at| is_declaration(outline.item_at(at)))
        .then(|| items.map(|(id, _)| outline.outermost(id)).collect())
}

/// `None` for a declaration that has effect without being named.
fn declared_names(outline: &Outline, id: ItemId) -> Option<Vec<Symbol>> {
    use ItemKind::*;
    let names: Vec<_> = outline.names(id).iter().copied().filter(|&name| name != sym::EMPTY).collect();
    match outline.item(id).kind {
        StaticAssert => Some(Vec::new()),
        Namespace | UsingNamespace | DeductionGuide | Asm | Unknown => None,
        _ => (!names.is_empty() && names.iter().all(|name| name.is_identifier())).then_some(names),
    }
}
