//! The skimmer's result: every declaration outside function bodies, by scope, name and position.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::ast::{ItemId, Pos, Span, Specifiers};
use super::extents::{Extent, Extents};
use super::name_index::{Grouped, NameIndex, in_scope};
use super::pragmas::Pragmas;
use super::stream::targets_at;
use crate::source::{Symbol, Variation};
use crate::target_set::TargetSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    /// Also the root. Only a namespace's first block is an item.
    Namespace,
    /// Any declaration that defines a class, and `struct S;`.
    Class,
    Enum,
    Function,
    Variable,
    Alias,
    Concept,
    DeductionGuide,
    Using,
    /// Also `using enum`.
    UsingNamespace,
    NamespaceAlias,
    StaticAssert,
    Instantiation,
    Asm,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// The root is its own parent.
    pub parent: ItemId,
    pub span: Span,
    /// The braces of a class, enumeration or function; a function's starts at its member initialisers.
    pub body: Option<Span>,
    /// With those that pragmas push for any of `targets`.
    pub specifiers: Specifiers,
    /// Has a non-empty head of its own, or `auto` parameters.
    pub is_template: bool,
    /// Is a template, or a member of one, in or out of line.
    pub in_template: bool,
    /// `a::f`
    pub is_qualified: bool,
    /// `name<args>` or `template <>`
    pub is_specialization: bool,
    /// Where targets read a declaration differently, each group has an item, and these overlap.
    pub targets: TargetSet,
    pub(super) names: Range<u32>,
}

impl Item {
    /// All before the body.
    pub fn header(&self) -> Span {
        Span { end: self.body.map_or(self.span.end, |body| body.start), ..self.span }
    }

    pub(super) fn new(kind: ItemKind, parent: ItemId, span: Span, targets: TargetSet) -> Self {
        Self {
            kind,
            parent,
            span,
            body: None,
            specifiers: Specifiers::empty(),
            is_template: false,
            in_template: false,
            is_qualified: false,
            is_specialization: false,
            targets,
            names: 0..0,
        }
    }
}

/// "Source order" holds among the items that any one target sees.
#[derive(Debug, Default)]
pub struct Outline {
    pub(super) items: Vec<Item>,
    pub(super) names: Vec<Symbol>,
    pub(super) index: NameIndex,
    pub(super) using_directives: FxHashMap<ItemId, Vec<ItemId>>,
    /// Every namespace and `extern "C"` block, with the scope that it adds to.
    pub(super) blocks: Vec<Extent>,
    /// Those of `blocks` that are in no other, sorted.
    pub(super) outermost_blocks: Vec<Span>,
    /// Those of them that hold the standard library's namespace.
    pub(super) standard_blocks: Vec<Span>,
    /// The classes and enumerations that run to the end of the file.
    pub unclosed: Vec<ItemId>,
    pub(super) pragmas: Pragmas,
    pub(super) variations: Vec<Variation>,
    children: OnceLock<Grouped<ItemId>>,
    extents: OnceLock<Extents>,
    extern_templates: OnceLock<FxHashMap<Symbol, Vec<ItemId>>>,
}

impl Outline {
    pub const ROOT: ItemId = ItemId(0);

    pub fn item(&self, id: ItemId) -> &Item {
        &self.items[id.0 as usize]
    }

    /// In source order.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = (ItemId, &Item)> + ExactSizeIterator + Clone {
        self.items.iter().enumerate().map(|(index, item)| (ItemId(index as u32), item))
    }

    /// The last part of every name that an item declares, the main one first; unscoped enumerators too.
    pub fn names(&self, id: ItemId) -> &[Symbol] {
        let names = &self.item(id).names;
        &self.names[names.start as usize..names.end as usize]
    }

    /// Sorted.
    pub fn pragma_positions(&self) -> &[Pos] {
        &self.pragmas.positions
    }

    /// The members of a class or namespace, in source order.
    pub fn children(&self, scope: ItemId) -> impl Iterator<Item = ItemId> {
        let by_parent = self.children.get_or_init(|| {
            Grouped::new(self.items.len(), self.items().skip(1).map(|(id, item)| (item.parent.0, id)))
        });
        by_parent.group(scope.0 as usize).iter().copied()
    }

    /// The items in any scope that declare `name`, in source order.
    pub fn named(&self, name: Symbol) -> impl Iterator<Item = ItemId> {
        self.index.anywhere(name).iter().map(|entry| entry.item)
    }

    /// The children of `scope` that declare `name`, in source order.
    pub fn lookup(&self, scope: ItemId, name: Symbol) -> impl Iterator<Item = ItemId> {
        in_scope(self.index.by_parent(name), scope).iter().map(|entry| entry.item)
    }

    /// The `extern template` declarations of a name.
    pub fn extern_templates(&self, name: Symbol) -> &[ItemId] {
        let by_name = self.extern_templates.get_or_init(|| {
            let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
            let is_extern =
                |item: &Item| item.specifiers.contains(Specifiers::INSTANTIATION | Specifiers::EXTERN);
            for (id, _) in self.items().filter(|(_, item)| is_extern(item)) {
                self.names(id).iter().for_each(|&name| by_name.entry(name).or_default().push(id));
            }
            by_name
        });
        by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    /// A scope's `UsingNamespace` items, and its inline or unnamed namespaces.
    pub fn using_directives(&self, namespace: ItemId) -> &[ItemId] {
        self.using_directives.get(&namespace).map_or(&[], Vec::as_slice)
    }

    /// The innermost item around a token, for one of the targets that see it.
    pub fn item_at(&self, pos: Pos) -> ItemId {
        self.items_at(pos).next().unwrap_or(Self::ROOT)
    }

    /// The innermost item around a token, for each target that sees it.
    pub fn items_at(&self, pos: Pos) -> impl Iterator<Item = ItemId> {
        let extents = self.extents.get_or_init(|| self.sorted_extents());
        let all = self.item(Self::ROOT).targets;
        let mut left = targets_at(&self.variations, pos).map_or(all, |targets| targets & all);
        let mut around = extents.around(pos);
        std::iter::from_fn(move || {
            left.first()?;
            let found = around.find(|extent| extent.targets.intersects(left))?;
            left = left - found.targets;
            Some(found.item)
        })
    }

    /// The declaration at namespace scope that the item is, or is a member of.
    pub fn outermost(&self, mut id: ItemId) -> ItemId {
        while self.item(self.item(id).parent).kind == ItemKind::Class {
            id = self.item(id).parent;
        }
        id
    }

    /// Clang's top-level declaration: the outermost namespace or `extern "C"` block, else the item.
    pub fn top_level_group(&self, pos: Pos) -> Span {
        if let Some(block) = block_at(&self.outermost_blocks, pos) {
            return block;
        }
        let mut item = self.item(self.item_at(pos));
        while item.parent != Self::ROOT {
            item = self.item(item.parent);
        }
        item.span
    }

    pub fn is_in_standard_namespace(&self, pos: Pos) -> bool {
        block_at(&self.standard_blocks, pos).is_some()
    }

    fn sorted_extents(&self) -> Extents {
        let declarations = self.items().filter(|(_, item)| item.kind != ItemKind::Namespace);
        let mut extents = self.blocks.clone();
        extents.extend(declarations.map(|(id, it)| Extent { span: it.span, item: id, targets: it.targets }));
        Extents::new(extents)
    }
}

fn block_at(sorted: &[Span], pos: Pos) -> Option<Span> {
    sorted[..sorted.partition_point(|it| it.start <= pos)].last().copied().filter(|block| pos < block.end)
}
