//! Builds the tree of one item, as one target sees it.
//!
//! This is recursive descent over a private copy of the item's tokens. A production returns `None` if
//! it does not match; `attempt` rewinds to try another reading, and the productions that hold lists
//! turn a failure into an `Unknown` node and go on.

mod assembly;
mod attributes;
mod casts;
mod classes;
mod constraints;
mod control;
mod declarations;
mod declarators;
mod expressions;
mod functions;
mod keyword_declarations;
mod lambdas;
mod lists;
mod literals;
mod names;
mod parameters;
mod primaries;
mod reader;
mod recovery;
mod scopes;
mod specifiers;
mod statements;
mod templates;
mod window;

use std::cell::{Cell, OnceCell};

use bumpalo::Bump;

use self::reader::Reader;
use self::scopes::ScopeCache;
use super::ast::{Body, Decl, Expr, ItemId, Pos, Span};
use super::keywords::Keywords;
use super::outline::{ItemKind, Outline};
use super::stream::Stream;
use crate::target_set::TargetSet;

pub struct Parser<'a> {
    stream: Stream<'a>,
    outline: &'a Outline,
    arena: &'a Bump,
    target: usize,
    alike: &'a Cell<TargetSet>,
    keywords: Keywords,
    scopes: ScopeCache<'a>,
    limit: OnceCell<(Pos, String)>,
}

impl<'a> Parser<'a> {
    /// Reads as `target`, and narrows `alike` to the targets that would have read the same.
    pub fn new(
        stream: Stream<'a>,
        outline: &'a Outline,
        arena: &'a Bump,
        target: usize,
        alike: &'a Cell<TargetSet>,
    ) -> Self {
        let keywords = Keywords::new(stream.dialect);
        Self {
            stream,
            outline,
            arena,
            target,
            alike,
            keywords,
            scopes: ScopeCache::default(),
            limit: OnceCell::new(),
        }
    }

    /// What an item declares, without function bodies and class members. Parsed anew on each call.
    pub fn declarations(&self, item: ItemId) -> &'a [&'a Decl<'a>] {
        if self.outline.item(item).kind == ItemKind::Namespace {
            return &[];
        }
        Reader::new(self, item).item_declarations()
    }

    /// A function's body. Parsed anew on each call.
    pub fn body(&self, function: ItemId) -> &'a Body<'a> {
        Reader::new(self, function).item_body()
    }

    /// An expression that names nothing, and so reads the same wherever it stands.
    pub fn plain_expression(&self, span: Span) -> Option<&'a Expr<'a>> {
        let mut reader = Reader::new(self, Outline::ROOT);
        reader.load(&[span]);
        reader.expression().filter(|_| reader.is_at_close())
    }

    /// The first limit that was passed, and where. What lay beyond it is `Unknown`.
    pub fn limit(&self) -> Option<(Pos, String)> {
        self.limit.get().cloned()
    }

    /// Whether this target is among `targets`. Those that would answer otherwise are no longer alike.
    fn is_among(&self, targets: TargetSet) -> bool {
        let mut alike = self.alike.get();
        let is_among = alike.side_with(self.target, targets);
        self.alike.set(alike);
        is_among
    }
}
