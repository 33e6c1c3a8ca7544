//! An item while it is being skimmed.

use smallvec::SmallVec;

use super::{Scope, Skimmer};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{ItemId, Pos, Span, Specifiers};
use crate::syntax::meaning::Meaning;
use crate::syntax::name_index::Entry;
use crate::syntax::outline::{Item, ItemKind};
use crate::syntax::pragmas::Subject;
use crate::target_set::TargetSet;

pub(super) struct Draft {
    pub scope: Scope,
    pub item: Item,
    /// Set early for a class, whose members need a parent.
    pub id: Option<ItemId>,
    pub names: SmallVec<[(Symbol, Meaning); 4]>,
    /// How many `template <..>` there are, and whether the last has parameters.
    pub heads: usize,
    pub last_head_has_params: bool,
    pub is_typedef: bool,
    pub has_type: bool,
}

/// The outcome of skimming `a<b>::c<d>`.
#[derive(Clone, Copy)]
pub(super) struct SkimmedName {
    pub last: Symbol,
    /// The part before the last, or `sym::EMPTY`.
    pub qualifier: Symbol,
    /// All before the last part.
    pub qualifier_span: Span,
    pub is_qualified: bool,
    pub has_args: bool,
    /// How many parts of the qualifier have arguments.
    pub qualifier_args: usize,
    /// Is `a::*`.
    pub is_member_pointer: bool,
}

impl SkimmedName {
    pub const NONE: Self = Self {
        last: sym::EMPTY,
        qualifier: sym::EMPTY,
        qualifier_span: Span { start: 0, end: 0 },
        is_qualified: false,
        has_args: false,
        qualifier_args: 0,
        is_member_pointer: false,
    };
}

impl Draft {
    pub fn new(scope: Scope, start: Pos, kind: ItemKind) -> Self {
        let mut item = Item::new(kind, scope.id, Span { start, end: start }, TargetSet::EMPTY);
        item.in_template = scope.in_template;
        Self {
            scope,
            item,
            id: None,
            names: SmallVec::new(),
            heads: 0,
            last_head_has_params: false,
            is_typedef: false,
            has_type: false,
        }
    }

    pub fn declare(&mut self, name: Symbol, meaning: Meaning) {
        self.names.push((name, meaning));
    }

    /// Only `friend T;` then declares anything new.
    pub fn end_without_declarator(&mut self, type_name: Option<SkimmedName>) {
        if self.item.kind == ItemKind::Unknown && self.item.specifiers.contains(Specifiers::FRIEND) {
            self.item.kind = ItemKind::Class;
            self.names.extend(type_name.map(|name| (name.last, Meaning::empty())));
        }
    }

    /// Makes this the declaration of a `kind` called `name`.
    pub fn identify(&mut self, kind: ItemKind, name: SkimmedName) {
        let has_own_head = self.heads > name.qualifier_args;
        self.item.kind = kind;
        self.item.is_qualified = name.is_qualified;
        self.item.is_template |= has_own_head && self.last_head_has_params;
        self.item.is_specialization = name.has_args || self.heads > 0 && !self.last_head_has_params;
    }
}

impl Skimmer<'_> {
    /// Gives a class its id before its members are skimmed.
    pub(super) fn reserve(&mut self, draft: &mut Draft) -> ItemId {
        let id = ItemId(self.outline.items.len() as u32);
        self.outline.items.push(draft.item.clone());
        draft.id = Some(id);
        id
    }

    /// Enters the item, which ends with the last token taken.
    pub(super) fn finish(&mut self, draft: &mut Draft) -> ItemId {
        let item = &mut draft.item;
        item.targets = self.cursor.group;
        item.span.end = self.cursor.end();
        item.in_template |= item.is_template;
        if item.specifiers.contains(Specifiers::INSTANTIATION) && item.kind != ItemKind::Unknown {
            item.kind = ItemKind::Instantiation;
        }
        item.specifiers |= self.pushed_specifiers(item);
        let id = draft.id.unwrap_or(ItemId(self.outline.items.len() as u32));
        self.enter_names(draft, id);

        let item = draft.item.clone();
        match self.outline.items[id.0 as usize..].split_first_mut() {
            None => self.outline.items.push(item),
            Some((reserved, members)) => {
                // Targets may have dropped out since the members were skimmed.
                if reserved.targets != item.targets {
                    members.iter_mut().for_each(|member| member.targets &= item.targets);
                }
                *reserved = item;
            }
        }
        id
    }

    /// What pragmas add to an item, for any of its targets.
    fn pushed_specifiers(&self, item: &Item) -> Specifiers {
        let subject = match item.kind {
            ItemKind::Function => Subject::Function,
            ItemKind::Variable => Subject::Variable,
            _ => return Specifiers::empty(),
        };
        let regions = self.pragmas.covering(item.span.start, subject);
        regions
            .filter(|region| region.targets.intersects(item.targets))
            .map(|region| region.specifiers)
            .collect()
    }

    fn enter_names(&mut self, Draft { item, names, scope, .. }: &mut Draft, id: ItemId) {
        let outline = &mut self.outline;
        // These name something that is declared elsewhere.
        let only_refers = item.is_qualified && item.kind != ItemKind::Using
            || item.specifiers.contains(Specifiers::INSTANTIATION);
        let is_member = scope.class_name.is_some() && !item.specifiers.contains(Specifiers::FRIEND);
        merge_repeats(names);
        item.names.start = outline.names.len() as u32;
        for &(name, meaning) in &*names {
            let meaning = if only_refers { Meaning::empty() } else { meaning.template_if(item.is_template) };
            outline.index.add(name, Entry { item: id, parent: item.parent, meaning }, is_member);
            outline.names.push(name);
        }
        item.names.end = outline.names.len() as u32;
    }
}

/// `typedef struct s { .. } s;` declares one name.
fn merge_repeats(names: &mut SmallVec<[(Symbol, Meaning); 4]>) {
    if let Some(repeat) = names.iter().skip(1).position(|name| name.0 == names[0].0) {
        let (_, meaning) = names.remove(repeat + 1);
        names[0].1 |= meaning;
    }
}
