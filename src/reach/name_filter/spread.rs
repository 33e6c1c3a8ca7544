//! How relevance passes from a mention to the declaration around it, and on to that one's names.

use rustc_hash::FxHashSet;

use super::{NameFilter, Roles, Watch, header};
use crate::sema::Program;
use crate::source::{Symbol, TokenKind, sym};
use crate::syntax::ast::{ItemId, Pos, Span, Specifiers};
use crate::syntax::{Item, ItemKind};
use crate::target_set::TargetSet;

pub struct Spreader<'f, 'a> {
    pub filter: &'f mut NameFilter<'a>,
    pub program: Program<'a>,
    /// The names whose mentions have yet to be looked at.
    pending: Vec<Symbol>,
    /// The items that have passed their relevance on to their names.
    spread: FxHashSet<ItemId>,
    /// The classes whose member functions are among the filter's items.
    carriers: FxHashSet<ItemId>,
    /// The classes whose explicit instantiations are.
    instantiated: FxHashSet<Symbol>,
    /// The names that the standard library may call on whatever it is given, as it does `swap` and `size`.
    library_calls: FxHashSet<Symbol>,
    /// The functions whose calls without a name have been seen to.
    pub implicit: FxHashSet<ItemId>,
    has_suspect_in_library: bool,
    pub has_marked_conversion_templates: bool,
}

pub fn from_suspects(filter: &mut NameFilter<'_>) {
    let (program, suspects) = (filter.program, filter.suspects);
    let mut spreader = Spreader {
        filter,
        program,
        pending: Vec::new(),
        spread: FxHashSet::default(),
        carriers: FxHashSet::default(),
        instantiated: FxHashSet::default(),
        library_calls: FxHashSet::default(),
        implicit: FxHashSet::default(),
        has_suspect_in_library: suspects.sites().iter().any(|&at| program.is_standard_library(at)),
        has_marked_conversion_templates: false,
    };
    for at in suspects.watched_in(Span { start: 0, end: Pos::MAX }, Watch::CALLERS) {
        spreader.mention_at(at);
    }
    while !spreader.pending.is_empty() {
        while let Some(name) = spreader.pending.pop() {
            spreader.mentions_of(name);
        }
        for name in Vec::from_iter(spreader.library_calls.iter().copied()) {
            spreader.called_by_library(name);
        }
    }
}

impl Spreader<'_, '_> {
    fn mentions_of(&mut self, name: Symbol) {
        let (mentions, stream) = (self.filter.mentions, self.program.stream);
        let counts_in_library = self.filter.roles(name).contains(Roles::STANDARD);
        let mut done = Span::default();
        for at in mentions.of(name) {
            if self.program.is_standard_library(at) && !(counts_in_library && self.may_call_back(at)) {
                if matches!(stream.symbol_at(at + 1), sym::L_PAREN | sym::LESS)
                    && self.filter.may_refer_to(name, at)
                {
                    self.library_calls.insert(name);
                }
            } else if self.filter.may_refer_to(name, at) {
                self.filter.tokens.push(at);
                if !done.contains(at) {
                    done = self.mention_at(at);
                }
            }
        }
    }

    /// Whether the standard library's code at a token can run the user's on the GPU. That takes a function template such as
    /// `std::max` or a function object such as `std::plus`, and `constexpr`, to be compiled for the GPU.
    fn may_call_back(&self, at: Pos) -> bool {
        let id = self.program.outline.item_at(at);
        let item = self.program.outline.item(id);
        let is_call_operator = self.program.outline.names(id).first() == Some(&sym::L_PAREN);
        let runs_on_gpu = item.specifiers.intersects(Specifiers::CONSTEXPR | Specifiers::DEVICE)
            || self.program.options.plain_cpp;
        self.has_suspect_in_library
            || item.kind == ItemKind::Function && (item.is_template || is_call_operator) && runs_on_gpu
    }

    /// Makes relevant what is around a mention, and returns a span in which further mentions add nothing.
    fn mention_at(&mut self, at: Pos) -> Span {
        let Program { outline, targets, .. } = self.program;
        let mut done = Span::default();
        for id in outline.items_at(at) {
            let item = outline.item(id);
            if !self.filter.suspects.contains(at) && self.uses_nothing(id, at) {
                continue;
            }
            if item.kind == ItemKind::Function && item.targets == TargetSet::all(targets.len()) {
                done = item.span;
            }
            if self.spread.insert(id) {
                self.filter.items.insert(id);
                self.names_of(id, item);
            }
        }
        done
    }

    /// Whether the mention only declares the name again, or stands in a prototype that can run no code.
    fn uses_nothing(&self, id: ItemId, at: Pos) -> bool {
        let Program { outline, stream, .. } = self.program;
        let (item, name) = (outline.item(id), stream.symbol_at(at));
        // A default argument, `= default`, an `alias` attribute, or an expression in a type.
        let may_run_code = || {
            let runs = |it: Symbol| {
                matches!(it, sym::ASSIGN | sym::DECLTYPE | sym::REQUIRES) || it.kind() == TokenKind::String
            };
            stream.slice(item.span).iter().any(|it| runs(it.sym))
        };
        let is_own_name = item.header().contains(at) && outline.names(id).first() == Some(&name);
        match item.kind {
            ItemKind::Instantiation | ItemKind::Unknown => false,
            // An enumerator of the same name.
            ItemKind::Enum => matches!(stream.symbol_at(at.wrapping_sub(1)), sym::L_BRACE | sym::COMMA),
            // A prototype can still hand out a carrier.
            ItemKind::Function if item.body.is_none() => {
                (is_own_name || !self.filter.is_carrier(name)) && !may_run_code()
            }
            // `int x = ns::x;` and `struct S : ns::S` name another.
            _ => is_own_name && stream.slice(item.header()).iter().filter(|it| it.sym == name).count() == 1,
        }
    }

    fn names_of(&mut self, id: ItemId, item: &Item) {
        let outline = self.program.outline;
        let names = outline.names(id);
        let is_member = outline.item(item.parent).kind == ItemKind::Class;
        match item.kind {
            ItemKind::Function => {
                names.iter().for_each(|&name| self.function(id, item, name));
                self.explicit_instantiations(item);
            }
            ItemKind::Class if names.iter().any(|&name| name != sym::EMPTY) => self.class(id, id),
            // Nothing can name these.
            ItemKind::Namespace | ItemKind::Instantiation => {}
            // `struct S { Carrier part; };`
            _ if is_member => self.class(item.parent, id),
            // Its values are worked out where it stands, and it has no members to call.
            ItemKind::Enum => {}
            _ => {
                self.explicit_instantiations(item);
                let roles = if item.is_qualified { Roles::CARRIER | Roles::STATIC } else { Roles::CARRIER };
                names.iter().filter(|name| name.is_identifier()).for_each(|&name| self.add(name, roles, id));
            }
        }
    }

    fn function(&mut self, id: ItemId, item: &Item, name: Symbol) {
        let is_in_class = self.program.outline.item(item.parent).kind == ItemKind::Class;
        if name.is_identifier() {
            let is_free = !is_in_class || item.specifiers.contains(Specifiers::FRIEND);
            let mut roles = Roles::empty();
            roles.set(Roles::FUNCTION, is_free);
            roles.set(Roles::MEMBER, !is_free || item.is_qualified);
            roles.set(
                Roles::STATIC,
                item.is_qualified || is_in_class && item.specifiers.contains(Specifiers::STATIC),
            );
            self.add(name, roles, id);
        }
        // The library's own operators, as on pairs, are spelt like the user's that they call.
        if self.has_suspect_in_library
            || name == sym::L_PAREN
            || !self.program.is_standard_library(item.span.start)
        {
            self.implicit_calls(id, item, name);
        }
    }

    /// `template struct S<int>;` emits the members of `S` without naming them.
    fn explicit_instantiations(&mut self, member: &Item) {
        let outline = self.program.outline;
        let classes = std::iter::successors(Some(member.parent), |&it| Some(outline.item(it).parent))
            .take_while(|&it| outline.item(it).kind == ItemKind::Class);
        let qualifier = if member.is_qualified { header(self.program, member) } else { &[] };
        for name in
            classes.flat_map(|class| outline.names(class)).copied().chain(qualifier.iter().map(|it| it.sym))
        {
            if self.instantiated.insert(name) {
                let named =
                    outline.named(name).filter(|&it| outline.item(it).kind == ItemKind::Instantiation);
                self.filter.items.extend(named);
            }
        }
    }

    /// Makes a carrier of a class.
    pub fn class(&mut self, class: ItemId, cause: ItemId) {
        let outline = self.program.outline;
        let item = outline.item(class);
        let names = outline.names(class).iter().filter(|name| name.is_identifier());
        if names.clone().next().is_none() && outline.item(item.parent).kind == ItemKind::Class {
            return self.class(item.parent, cause);
        }
        for &name in names {
            // `template <> struct std::hash<Key>` is used by the library alone.
            let is_standard = |it| self.program.is_standard_library(outline.item(it).span.start);
            let extends_library =
                item.is_specialization && outline.named(name).next().is_some_and(is_standard);
            self.add(
                name,
                if extends_library { Roles::CARRIER | Roles::STANDARD } else { Roles::CARRIER },
                cause,
            );
        }
        // Its members use it through `this`, without a name.
        if self.carriers.insert(class) {
            self.filter.items.insert(class);
            self.filter
                .items
                .extend(outline.children(class).filter(|&it| outline.item(it).kind == ItemKind::Function));
        }
    }

    pub fn add(&mut self, name: Symbol, mut roles: Roles, cause: ItemId) {
        let causes = self.filter.causes.entry(name).or_default();
        if causes.last() != Some(&cause) {
            causes.push(cause);
        }
        if self.program.is_standard_library(self.program.outline.item(cause).span.start) {
            roles |= Roles::STANDARD;
        }
        if self.filter.roles.len() <= name.index() {
            self.filter.roles.resize(name.index() + 1, Roles::empty());
        }
        let known = &mut self.filter.roles[name.index()];
        if !known.contains(roles) {
            *known |= roles;
            self.pending.push(name);
        }
    }
}
