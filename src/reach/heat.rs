//! Which declarations could lead to a suspect, going by names alone.
//!
//! A function is hot if it mentions a suspect or a hot name. Constructors, operators and the like
//! are called without being named, so their class becomes a *carrier*: a hot name whose objects
//! take the heat with them, into any template that is given one.

mod spread;

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mentions, has_any_within, within};
use crate::sema::Program;
use crate::source::{Symbol, TokenKind};
use crate::syntax::Item;
use crate::syntax::ast::{ItemId, Pos, Span, Specifiers};
use crate::target_set::TargetSet;

/// The tokens whose fate is in question.
#[derive(Default)]
pub struct Suspects {
    /// Those whose callers matter.
    pub sites: Vec<Pos>,
    /// Those for which it is enough to look at the declaration around them.
    pub local: Vec<Pos>,
    /// Whether it matters what optimisation may remove.
    pub reach_back_end: bool,
}

bitflags::bitflags! {
    /// What a hot name stands for, which says where a mention of it counts.
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Warmth: u8 {
        const FUNCTION = 1;
        const MEMBER = 1 << 1;
        const CARRIER = 1 << 2;
        /// Something in the standard library, which cannot name anything of the user's.
        const STANDARD = 1 << 3;
        /// A static member, which need not be called where it is named.
        const STATIC = 1 << 4;
    }
}

pub struct Heat<'a> {
    pub(super) program: Program<'a>,
    pub(super) mentions: &'a Mentions,
    /// Sorted.
    sites: Vec<Pos>,
    /// Where the sites and the hot names stand; sorted.
    hot_tokens: Vec<Pos>,
    /// By symbol.
    names: Vec<Warmth>,
    items: FxHashSet<ItemId>,
    /// The items that have passed their heat on to their names.
    spread: FxHashSet<ItemId>,
    /// For each hot name, the items that make it so.
    causes: FxHashMap<Symbol, Vec<ItemId>>,
    has_kernels: OnceCell<bool>,
    unspread: Vec<Symbol>,
    /// The classes whose explicit instantiations are among the items.
    owners: FxHashSet<Symbol>,
    /// Where each string stands in an `alias` attribute.
    aliases: FxHashMap<&'static str, Vec<Pos>>,
    /// Names that the standard library calls on whatever it is given, as it does `swap` and `size`.
    customizations: Vec<Symbol>,
    customized: FxHashSet<ItemId>,
}

impl<'a> Heat<'a> {
    /// The result holds for all of `targets`: it takes in what any of them sees.
    pub fn new(
        program: Program<'a>,
        mentions: &'a Mentions,
        targets: TargetSet,
        suspects: &Suspects,
    ) -> Self {
        let mut sites = [&suspects.sites[..], &suspects.local].concat();
        sites.sort_unstable();
        let (items, spread, causes, owners, aliases) = Default::default();
        let mut heat = Self {
            program,
            mentions,
            hot_tokens: sites.clone(),
            sites,
            names: Vec::new(),
            items,
            spread,
            causes,
            owners,
            aliases,
            has_kernels: OnceCell::new(),
            unspread: Vec::new(),
            customizations: Vec::new(),
            customized: FxHashSet::default(),
        };
        heat.items.extend(suspects.local.iter().flat_map(|&at| program.outline.items_at(at)));
        for &at in &suspects.sites {
            heat.touch(at, targets);
        }
        if !heat.unspread.is_empty() {
            heat.find_aliases();
            while let Some(name) = heat.unspread.pop() {
                heat.spread_to_mentions(name, targets);
            }
            heat.hot_tokens.sort_unstable();
        }
        heat
    }

    fn find_aliases(&mut self) {
        let mentions = self.mentions;
        for at in ["alias", "__alias__"].into_iter().flat_map(|word| mentions.of(Symbol::identifier(word))) {
            let string = self.program.stream.tokens.get(at as usize + 2);
            if let Some(target) = string.filter(|it| it.sym.kind() == TokenKind::String) {
                self.aliases.entry(target.sym.text().trim_matches('"')).or_default().push(at + 2);
            }
        }
    }

    pub fn is_hot(&self, item: ItemId) -> bool {
        self.items.contains(&item)
    }

    pub fn has_kernels(&self) -> bool {
        let is_kernel = |(_, item): (_, &Item)| item.specifiers.contains(Specifiers::KERNEL);
        *self.has_kernels.get_or_init(|| self.program.outline.items().any(is_kernel))
    }

    /// In source order.
    pub fn items(&self) -> Vec<ItemId> {
        let mut items: Vec<_> = self.items.iter().copied().collect();
        items.sort_unstable();
        items
    }

    fn warmth(&self, name: Symbol) -> Warmth {
        self.names.get(name.index()).copied().unwrap_or_default()
    }

    pub fn is_hot_name(&self, name: Symbol) -> bool {
        !self.warmth(name).is_empty()
    }

    pub fn is_carrier(&self, name: Symbol) -> bool {
        self.warmth(name).contains(Warmth::CARRIER)
    }

    pub fn causes(&self, name: Symbol) -> &[ItemId] {
        self.causes.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn aliases_of(&self, name: Symbol) -> impl Iterator<Item = Pos> {
        self.aliases.get(name.text()).into_iter().flatten().copied()
    }

    pub fn sites_in(&self, span: Span) -> &[Pos] {
        within(&self.sites, span)
    }

    pub fn is_mentioned_in(&self, span: Span) -> bool {
        has_any_within(&self.hot_tokens, span)
    }

    pub fn has_site(&self, at: Pos) -> bool {
        self.sites.binary_search(&at).is_ok()
    }
}
