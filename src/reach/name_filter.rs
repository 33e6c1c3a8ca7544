//! Which declarations could lead to a suspect, going by names alone. Those are the *relevant* ones.
//!
//! ```cpp
//! int dot(int a) { return __builtin_amdgcn_sdot4(a, a, 0, 0); }  // holds a suspect
//! struct Sum { ~Sum() { dot(1); } };                             // names `dot`
//! void run() { Sum sum; }                                        // names `Sum`
//! ```
//!
//! A declaration is relevant if it mentions a suspect or a relevant name. Constructors, operators and the like are
//! called without being named, so their class becomes a *carrier*: a relevant name whose objects also make relevant any
//! template that is given one.
//!
//! The filter only ever saves work, so it must keep too much rather than too little. Every test in it that drops a
//! candidate is a proof from the language's rules, and whatever such a test cannot tell keeps the candidate.

mod anchor;
mod implicit;
mod reference;
mod spread;

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mentions, Suspects, Watch, has_any_within};
use crate::sema::Program;
use crate::source::{Symbol, Token, TokenKind};
use crate::syntax::Item;
use crate::syntax::ast::{ItemId, Pos, Span, Specifiers};

bitflags::bitflags! {
    /// What a relevant name stands for, which says where a mention of it counts.
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Roles: u8 {
        const FUNCTION = 1;
        const MEMBER = 1 << 1;
        const CARRIER = 1 << 2;
        /// It counts inside the standard library, which can name nothing of the user's otherwise.
        const STANDARD = 1 << 3;
        /// A static member, which need not be called where it is named.
        const STATIC = 1 << 4;
    }
}

pub struct NameFilter<'a> {
    pub(super) program: Program<'a>,
    pub(super) mentions: &'a Mentions,
    pub suspects: &'a Suspects,
    /// Whether the walk ignores the filter, to test that this changes no finding.
    pub(super) is_off: bool,
    /// Where the suspects and the relevant names stand; sorted.
    tokens: Vec<Pos>,
    /// By symbol.
    roles: Vec<Roles>,
    items: FxHashSet<ItemId>,
    /// The names of the templates that hold a suspect.
    holders: FxHashSet<Symbol>,
    /// For each relevant name, the items that make it so.
    causes: FxHashMap<Symbol, Vec<ItemId>>,
    /// Where each string stands in an `alias` attribute.
    aliases: FxHashMap<&'static str, Vec<Pos>>,
    has_kernels: OnceCell<bool>,
}

impl<'a> NameFilter<'a> {
    /// The result holds for all targets: it takes in what any of them sees.
    pub fn new(program: Program<'a>, mentions: &'a Mentions, suspects: &'a Suspects) -> Self {
        let mut filter = Self {
            program,
            mentions,
            suspects,
            is_off: false,
            tokens: suspects.sites().to_vec(),
            roles: Vec::new(),
            items: FxHashSet::default(),
            holders: FxHashSet::default(),
            causes: FxHashMap::default(),
            aliases: FxHashMap::default(),
            has_kernels: OnceCell::new(),
        };
        for id in suspects.sites().iter().flat_map(|&at| program.outline.items_at(at)) {
            if program.outline.item(id).in_template {
                filter.holders.extend(program.outline.names(id));
            } else {
                filter.items.insert(id);
            }
        }
        if suspects.has_any(Watch::CALLERS) {
            filter.find_aliases();
            spread::from_suspects(&mut filter);
            filter.tokens.sort_unstable();
        }
        filter
    }

    pub fn turned_off(self) -> Self {
        Self { is_off: true, ..self }
    }

    fn find_aliases(&mut self) {
        let mentions = self.mentions;
        for at in ["alias", "__alias__"].into_iter().flat_map(|word| mentions.of(Symbol::identifier(word))) {
            let string = self.program.stream.symbol_at(at + 2);
            if string.kind() == TokenKind::String {
                self.aliases.entry(string.text().trim_matches('"')).or_default().push(at + 2);
            }
        }
    }

    pub fn is_relevant(&self, item: ItemId) -> bool {
        self.items.contains(&item)
    }

    pub fn has_kernels(&self) -> bool {
        let is_kernel = |(_, item): (_, &Item)| item.specifiers.contains(Specifiers::KERNEL);
        *self.has_kernels.get_or_init(|| self.program.outline.items().any(is_kernel))
    }

    /// The items to look into, in source order.
    pub fn items(&self) -> Vec<ItemId> {
        if self.is_off {
            return self.program.outline.items().map(|(id, _)| id).collect();
        }
        let mut items: Vec<_> = self.items.iter().copied().collect();
        items.sort_unstable();
        items
    }

    fn roles(&self, name: Symbol) -> Roles {
        self.roles.get(name.index()).copied().unwrap_or_default()
    }

    pub fn relevant_names(&self) -> impl Iterator<Item = Symbol> {
        self.causes.keys().copied()
    }

    pub fn is_relevant_name(&self, name: Symbol) -> bool {
        !self.roles(name).is_empty()
    }

    /// Whether a declaration of that name holds a suspect whose callers are not followed. Only a statement with
    /// another suspect leads there.
    pub fn holds_suspect(&self, name: Symbol) -> bool {
        self.holders.contains(&name)
    }

    pub fn is_carrier(&self, name: Symbol) -> bool {
        self.roles(name).contains(Roles::CARRIER)
    }

    pub fn causes(&self, name: Symbol) -> &[ItemId] {
        self.causes.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn aliases_of(&self, name: Symbol) -> impl Iterator<Item = Pos> {
        self.aliases.get(name.text()).into_iter().flatten().copied()
    }

    /// Whether a suspect or a relevant name stands in the span.
    pub fn is_mentioned_in(&self, span: Span) -> bool {
        has_any_within(&self.tokens, span)
    }
}

/// An item's tokens up to its body.
fn header<'a>(program: Program<'a>, item: &Item) -> &'a [Token] {
    program.stream.slice(item.header())
}
