//! The code whose types and constants differ by GPU or release, although every name in it may be there.
//!
//! ```cpp
//! #if defined(__gfx942__)
//! using Lanes = float4;            // `Lanes` varies,
//! #else
//! using Lanes = float2;
//! #endif
//! void scale(Lanes *v) {           // and so does `v`,
//!   v->w *= 2;                     // which makes this a site
//! }
//! ```
//!
//! Names alone decide. A wrong guess only makes a site too many.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarators::declared_in;
use super::differences::{WHOLE_FILE, overlapping};
use crate::preprocess::Guard;
use crate::rules::check::File;
use crate::sema::Program;
use crate::source::{Symbol, Token, sym};
use crate::syntax::ast::{ItemId, Pos, Span, Specifiers};
use crate::syntax::{Item, ItemKind, Outline};

/// Where the uses of a name are looked at. To follow all of a library's templates would take as long as compiling it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    OutsideTemplates,
    MainFile,
    /// Both of those.
    Usual,
    /// Also in the templates of headers: a class that lacks an operator or a constructor fails wherever it is used.
    Everywhere,
}

pub struct Varying<'f> {
    file: &'f File<'f>,
    /// Sorted.
    pub sites: Vec<Pos>,
    /// For each site, the guard that it depends on. `warpSize` has none.
    causes: FxHashMap<Pos, Option<&'f Guard>>,
    by_name: FxHashMap<Symbol, &'f Guard>,
    seen: FxHashSet<(Symbol, Span, Reach)>,
    templates: FxHashSet<ItemId>,
}

impl<'f> Varying<'f> {
    pub fn new(file: &'f File<'f>) -> Self {
        Self {
            file,
            sites: Vec::new(),
            causes: FxHashMap::default(),
            by_name: FxHashMap::default(),
            seen: FxHashSet::default(),
            templates: FxHashSet::default(),
        }
    }

    pub fn is_site(&self, at: Pos) -> bool {
        self.causes.contains_key(&at)
    }

    pub fn cause_at(&self, at: Pos) -> Option<&'f Guard> {
        *self.causes.get(&at)?
    }

    pub fn guard_of(&self, name: Symbol) -> Option<&'f Guard> {
        self.by_name.get(&name).copied()
    }

    /// The code under a guard, and what the guard makes vary.
    pub fn add_guard(&mut self, guard: &'f Guard) {
        if guard.is_in_system_header {
            return;
        }
        let Program { outline, stream, unit, .. } = self.file.program;
        guard
            .branches
            .iter()
            .filter(|it| unit.is_in_main_file(it.start))
            .for_each(|tokens| self.add_code(tokens, guard));
        let at = guard.branches[0].start;
        let words = || guard.written_branches().iter();
        let is_fragment = |words: &Vec<Symbol>| words.last().is_some_and(|it| it.is_identifier());
        let outwards = |id| {
            std::iter::successors(Some(id), |&id| Some(outline.item(id).parent))
                .take_while(|&id| id != Outline::ROOT)
        };
        let around = outline.items_at(at).flat_map(outwards).find(|&id| {
            let item = outline.item(id);
            item.kind != ItemKind::Namespace && (item.span.start < at || words().any(is_fragment))
        });
        let Some(id) = around else {
            // What only one branch declares is there or missing, and does not vary.
            if guard.branches.len() > 1 {
                for declared in words().flat_map(|it| declared_in(it)) {
                    if declared.signature().is_empty() && declared.owner().is_none() {
                        self.add(declared.name, WHOLE_FILE, Some(guard), Reach::Usual);
                    }
                }
            }
            return;
        };
        let (item, name) = (outline.item(id), outline.names(id).first().copied().unwrap_or(sym::EMPTY));
        match item.kind {
            ItemKind::Function if item.body.is_some_and(|body| body.start < at) => {
                for declared in words().flat_map(|it| declared_in(it)) {
                    self.add(declared.name, Span { start: at, ..item.span }, Some(guard), Reach::MainFile);
                }
                if !item.in_template && stream.slice(item.header()).iter().any(|it| it.sym == sym::AUTO) {
                    self.add(name, WHOLE_FILE, Some(guard), Reach::Usual);
                }
            }
            ItemKind::Class => {
                let is_unnamed = |it: &[Symbol]| it[0] == sym::OPERATOR || it == [name, sym::L_PAREN];
                let reach = if words().any(|it| it.windows(2).any(is_unnamed)) {
                    Reach::Everywhere
                } else {
                    Reach::MainFile
                };
                self.add(name, WHOLE_FILE, Some(guard), reach);
                for declared in words().flat_map(|it| declared_in(it)).filter(|it| it.signature().is_empty())
                {
                    self.add(declared.name, item.span, Some(guard), Reach::MainFile);
                }
            }
            _ => self.add(name, WHOLE_FILE, Some(guard), Reach::Usual),
        }
    }

    /// The uses of dependent macros. In a declaration, one makes the declared name vary.
    pub fn add_macros(&mut self) {
        let (guards, unit) = (self.file.guards(), self.file.program.unit);
        let variations = self.file.program.stream.variations;
        for tokens in guards.macro_uses.iter().filter(|tokens| !unit.in_system_header(tokens.start)) {
            if self.is_within(Reach::Usual, tokens.start)
                && let Some(guard) = guard_of_macro(self.file, tokens.clone())
            {
                // Each group of targets has its own tokens for the one use.
                let later = &variations[variations.partition_point(|it| it.tokens.start <= tokens.start)..];
                let starts = later.iter().map(|it| it.tokens.start).take_while(|&at| at < tokens.end);
                starts.chain([tokens.start]).for_each(|at| self.add_use(at, Some(guard), Reach::Usual));
            }
        }
    }

    /// The classes that an operator's head names.
    pub fn add_operands_of(&mut self, head: &[Symbol], guard: &'f Guard) {
        let Program { outline, unit, .. } = self.file.program;
        if guard.is_in_system_header {
            return;
        }
        let is_type = |id| {
            let item = outline.item(id);
            matches!(item.kind, ItemKind::Class | ItemKind::Alias | ItemKind::Enum)
                && !unit.in_system_header(item.span.start)
        };
        for &name in head.iter().filter(|&&name| outline.named(name).any(is_type)) {
            self.add(name, WHOLE_FILE, Some(guard), Reach::Everywhere);
        }
    }

    /// A definition under a guard, which another guard may repeat.
    pub fn add_item(&mut self, id: ItemId) {
        let Program { outline, unit, .. } = self.file.program;
        let at = outline.item(id).span.start;
        if !unit.in_system_header(at)
            && super::ill_formed::earlier_definitions(self.file.program, id).next().is_some()
        {
            self.causes.entry(at).or_insert(None);
        }
    }

    pub fn add(&mut self, name: Symbol, within: Span, guard: Option<&'f Guard>, reach: Reach) {
        let File { program, mentions, keywords, .. } = self.file;
        let is_name = name.is_identifier() && !keywords.is_reserved(name);
        if !is_name || !self.seen.insert((name, within, reach)) {
            return;
        }
        if let Some(guard) = guard {
            self.by_name.insert(name, guard);
        }
        for at in mentions.within(name, within) {
            if !program.unit.in_system_header(at) && self.is_within(reach, at) {
                crate::deep(|| self.add_use(at, guard, reach));
            }
        }
    }

    pub fn finish(&mut self) {
        self.add_macros();
        self.sites = self.causes.keys().copied().collect();
        self.sites.sort_unstable();
    }

    fn is_within(&self, reach: Reach, at: Pos) -> bool {
        let Program { outline, unit, .. } = self.file.program;
        let is_outside_templates = || !outline.item(outline.item_at(at)).in_template;
        match reach {
            Reach::OutsideTemplates => is_outside_templates(),
            Reach::MainFile => unit.is_in_main_file(at),
            Reach::Usual => unit.is_in_main_file(at) || is_outside_templates(),
            Reach::Everywhere => true,
        }
    }

    /// The first token of each statement, outside templates, headers and the host's functions.
    fn add_code(&mut self, tokens: &Range<Pos>, guard: &'f Guard) {
        let Program { outline, unit, options, .. } = self.file.program;
        let is_for_host = |item: &Item| {
            let sides = Specifiers::DEVICE | Specifiers::KERNEL | Specifiers::CONSTEXPR;
            item.kind == ItemKind::Function && options.has_host() && !item.specifiers.intersects(sides)
        };
        let mut at = tokens.start;
        while at < tokens.end {
            if at == tokens.start || starts_statement(self.file.program, at) {
                let item = outline.item(outline.item_at(at));
                if item.in_template || !unit.is_in_main_file(at) || is_for_host(item) {
                    let is_leaf = item.in_template || item.kind == ItemKind::Function;
                    at = if is_leaf { item.span.end.max(at + 1) } else { at + 1 };
                    continue;
                }
                self.causes.insert(at, Some(guard));
            }
            at += 1;
        }
    }

    /// What is declared with a varying type or value varies too.
    fn add_use(&mut self, at: Pos, guard: Option<&'f Guard>, reach: Reach) {
        let Program { outline, stream, .. } = self.file.program;
        self.causes.insert(at, guard);
        let id = outline.item_at(at);
        let (item, parent) = (outline.item(id), outline.item(outline.item(id).parent));
        let own_name = outline.names(id).first().copied().unwrap_or(sym::EMPTY);
        let is_type = outline
            .named(stream.symbol_at(at))
            .any(|it| matches!(outline.item(it).kind, ItemKind::Class | ItemKind::Alias));
        match item.kind {
            ItemKind::Function => {
                let before = stream.slice(Span { end: at, ..item.span });
                let statement =
                    before.rsplit(|it| matches!(it.sym, sym::SEMI | sym::L_BRACE | sym::R_BRACE)).next();
                let statement = statement.unwrap_or_default();
                let assigned =
                    statement.windows(2).rfind(|pair| pair[1].sym == sym::ASSIGN).map(|pair| pair[0].sym);
                let passes_on =
                    statement.iter().any(|it| matches!(it.sym, sym::USING | sym::AUTO | sym::CONSTEXPR));
                let declared = [assigned.filter(|_| passes_on), declared_after(self.file, at)];
                for name in declared.into_iter().flatten() {
                    self.add(name, Span { start: at + 1, ..item.span }, guard, reach);
                }
                if item.header().contains(at) && stream.symbol_at(at) != own_name {
                    self.add_signature(id, at, guard, reach);
                }
                if is_type {
                    self.add_templates_in(statement, guard);
                }
            }
            _ if is_type && item.specifiers.contains(Specifiers::INSTANTIATION) => {
                self.add_templates_in(stream.slice(item.span), guard);
            }
            ItemKind::Alias | ItemKind::Variable if parent.kind == ItemKind::Class => {
                self.add(own_name, parent.span, guard, reach)
            }
            ItemKind::Alias | ItemKind::Variable => {
                self.add(own_name, WHOLE_FILE, guard, reach.min_for_names())
            }
            _ => {}
        }
    }

    /// A function whose head varies at `at`. Its calls go by its name, or by its class's if it has none.
    fn add_signature(&mut self, id: ItemId, at: Pos, guard: Option<&'f Guard>, reach: Reach) {
        let Program { outline, unit, .. } = self.file.program;
        let name = |id| outline.names(id).first().copied().filter(|it| it.is_identifier());
        let parent = outline.item(id).parent;
        let called = match outline.item(parent).kind {
            ItemKind::Class if unit.is_in_main_file(at) => name(id).or(name(parent)),
            ItemKind::Class => None,
            _ => name(id),
        };
        called.into_iter().for_each(|name| self.add(name, WHOLE_FILE, guard, reach.min_for_names()));
    }

    /// The bodies of the main file's function templates that the tokens name, and may pass a varying type to.
    fn add_templates_in(&mut self, tokens: &[Token], guard: Option<&'f Guard>) {
        let Program { outline, unit, .. } = self.file.program;
        for id in tokens.iter().flat_map(|token| outline.named(token.sym)) {
            let item = outline.item(id);
            if let (ItemKind::Function, true, Some(body)) = (item.kind, item.is_template, item.body)
                && unit.is_in_main_file(body.start)
                && self.templates.insert(id)
            {
                let starts = (body.start + 1..body.end).filter(|&at| starts_statement(self.file.program, at));
                self.causes.extend(starts.map(|at| (at, guard)));
            }
        }
    }
}

impl Reach {
    /// For a name that only varies through another, and may be used all over a library.
    fn min_for_names(self) -> Self {
        if self == Self::Everywhere { Self::Usual } else { self }
    }
}

fn starts_statement(program: Program<'_>, at: Pos) -> bool {
    matches!(program.stream.symbol_at(at - 1), sym::SEMI | sym::L_BRACE | sym::R_BRACE)
}

/// The guard that defines one of the macros that the tokens come from.
pub fn guard_of_macro<'f>(file: &'f File<'f>, tokens: Range<Pos>) -> Option<&'f Guard> {
    let (guards, unit) = (file.guards(), file.program.unit);
    let uses = overlapping(&guards.macro_uses, Span { start: tokens.start, end: tokens.end });
    let macros: FxHashSet<_> = uses.flat_map(Range::clone).flat_map(|at| unit.macros_at(at)).collect();
    guards.all.iter().rfind(|guard| guard.defines.iter().any(|name| macros.contains(name)))
}

/// The `v` of `T<int> const *v;`, given the `T`.
fn declared_after(file: &File<'_>, ty: Pos) -> Option<Symbol> {
    let (stream, keywords) = (file.program.stream, &file.keywords);
    let mut angles = 0;
    for at in ty + 1.. {
        match stream.symbol_at(at) {
            sym::SEMI | sym::L_BRACE | sym::EOF => break,
            sym::LESS => angles += 1,
            sym::GREATER if angles > 0 => angles -= 1,
            sym::SHR if angles > 1 => angles -= 2,
            _ if angles > 0 => {}
            sym::STAR | sym::AMP | sym::AND_AND => {}
            word if keywords.is_reserved(word) => {}
            word => return Some(word).filter(|it| it.is_identifier()),
        }
    }
    None
}
