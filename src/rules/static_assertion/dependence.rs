//! Which assertions can hold on one GPU and fail on another, by a taint analysis over names.
//!
//! ```cpp
//! constexpr int lanes = WAVE_SIZE;                         // the macro depends on the GPU, and taints `lanes`
//! template <int N> void sum() { static_assert(N <= 32); }  // `N` is tainted, because ..
//! __global__ void run() { sum<lanes>(); }                  // .. this statement passes `lanes` for it
//! ```
//!
//! First the taint spreads from the GPU's macros to constants and types, and then through template arguments. Only the
//! statements on its way to an assertion need to be resolved, however many others use the same templates.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::statements::{list, statements};
use crate::rules::check::File;
use crate::source::{Symbol, sym};
use crate::syntax::ast::{ItemId, Pos, Span, Specifiers};
use crate::syntax::{Item, ItemKind};

/// What differs about a name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Taint {
    /// Its value, which only matters in a constant.
    Value,
    /// Its type too, which a call can deduce.
    Type,
}

/// By symbol, since every token of a region is looked up each time that it is scanned.
#[derive(Default)]
struct Taints(Vec<Option<Taint>>);

impl Taints {
    fn of(&self, name: Symbol) -> Option<Taint> {
        *self.0.get(name.index())?
    }

    fn set(&mut self, name: Symbol, taint: Option<Taint>) {
        if self.0.len() <= name.index() {
            self.0.resize(name.index() + 1, None);
        }
        self.0[name.index()] = taint;
    }
}

/// The template parameters that a use taints.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Passed {
    /// Any that a call may deduce.
    Deduced,
    Position(usize),
}

struct Statement {
    span: Span,
    /// How many blocks are open.
    depth: usize,
    assertion: Option<Pos>,
    /// Its first token under a guard that starts inside the region.
    switched: Option<Pos>,
    is_constexpr_if: bool,
    /// How much of it is tainted, and the first token that is.
    by_names: (usize, Option<Pos>),
    /// How much was tainted when it last passed its taint on. Taints only grow, so if that is the same there is no news.
    weight: Option<usize>,
}

/// A declaration at namespace scope. A class and its members share their names.
#[derive(Default)]
struct Region {
    /// Empty before the first scan.
    statements: Vec<Statement>,
    locals: FxHashMap<Symbol, Taint>,
    /// The first tainted token of each statement that has one, and whether it takes no argument to taint it.
    tainted: FxHashMap<Pos, bool>,
    /// The tainted names that those statements use, and the templates that they give something tainted.
    uses: FxHashSet<Symbol>,
}

#[derive(Default)]
pub struct Dependence {
    /// The assertions that depend on the GPU, and whether they do whatever their template is given.
    pub assertions: FxHashMap<Pos, bool>,
    /// A token in each statement on the way to one of the others, and whether the taint starts there.
    pub way: Vec<(Pos, bool)>,
}

struct Analysis<'a> {
    file: &'a File<'a>,
    /// The tokens that depend on the GPU; sorted and disjoint.
    guarded: Vec<Range<Pos>>,
    globals: Taints,
    /// Where each of those is first declared. An earlier mention is of something else.
    declared_at: FxHashMap<Symbol, Pos>,
    /// Those of the region being scanned.
    locals: Taints,
    regions: FxHashMap<ItemId, Region>,
    pending: BTreeSet<ItemId>,
    /// What has been given to the templates of each name.
    passed: FxHashSet<(Symbol, Passed)>,
    follows_arguments: bool,
    assertions: FxHashMap<Pos, bool>,
}

/// `sites` are the assertions in question, sorted.
pub fn of<'a>(file: &'a File<'a>, sites: &[Pos]) -> Dependence {
    let mut analysis = Analysis {
        file,
        guarded: file.guards().tokens_by_gpu(),
        globals: Taints::default(),
        declared_at: FxHashMap::default(),
        locals: Taints::default(),
        regions: FxHashMap::default(),
        pending: BTreeSet::new(),
        passed: FxHashSet::default(),
        follows_arguments: false,
        assertions: FxHashMap::default(),
    };
    analysis.seed();
    analysis.run();
    let outline = file.program.outline;
    if sites
        .iter()
        .any(|at| !analysis.assertions.contains_key(at) && outline.item(outline.item_at(*at)).in_template)
    {
        analysis.follows_arguments = true;
        analysis.pending.extend(analysis.regions.keys());
        analysis.run();
    }
    analysis.assertions.retain(|at, _| sites.binary_search(at).is_ok());
    Dependence { way: analysis.way(), assertions: analysis.assertions }
}

impl Analysis<'_> {
    fn seed(&mut self) {
        let (file, outline) = (self.file, self.file.program.outline);
        for query in file.builtin_names().filter(|name| is_target_query(name.text())) {
            self.taint_global(query, Taint::Value);
        }
        self.guarded.clone().into_iter().for_each(|tokens| self.queue(tokens.start));
        for (id, item) in outline.items().filter(|(_, item)| item.kind != ItemKind::Namespace) {
            if self.guard_start(item.span.start).is_some() {
                self.export(
                    id,
                    if matches!(item.kind, ItemKind::Variable | ItemKind::Function) {
                        Taint::Value
                    } else {
                        Taint::Type
                    },
                );
                self.queue(item.span.start);
            }
        }
    }

    /// Names pass a taint down the file and arguments pass it up, so in these orders few regions are scanned again.
    fn run(&mut self) {
        let next = if self.follows_arguments { BTreeSet::pop_last } else { BTreeSet::pop_first };
        while let Some(id) = next(&mut self.pending) {
            self.scan(id);
        }
    }

    /// Where the tokens start that depend on the GPU, if this is one of them.
    fn guard_start(&self, at: Pos) -> Option<Pos> {
        let guarded = &self.guarded;
        guarded
            .get(guarded.partition_point(|it| it.end <= at))
            .map(|it| it.start)
            .filter(|&start| start <= at)
    }

    fn queue(&mut self, at: Pos) {
        let outline = self.file.program.outline;
        if !self.file.program.is_standard_library(at) {
            let items = outline.items_at(at).filter(|&id| outline.item(id).kind != ItemKind::Namespace);
            self.pending.extend(items.map(|id| outline.outermost(id)));
        }
    }

    fn taint_global(&mut self, name: Symbol, taint: Taint) {
        if name.is_identifier() && self.globals.of(name) < Some(taint) {
            self.globals.set(name, Some(taint));
            let outline = self.file.program.outline;
            let declarations = outline.named(name).map(|id| outline.item(id));
            let starts = declarations.filter(|it| outline.item(it.parent).kind != ItemKind::Class);
            // A call can find a later function through its arguments.
            let first = starts
                .map(|it| if it.kind == ItemKind::Function { 0 } else { it.span.start })
                .min()
                .unwrap_or(0);
            self.declared_at.insert(name, first);
            self.file.mentions.of(name).take_while(|&at| at >= first).for_each(|at| self.queue(at));
        }
    }

    /// Taints the name of a declaration. `value`, `type` and `size` are everywhere, so a member goes by its class.
    fn export(&mut self, id: ItemId, taint: Taint) {
        let (outline, unit) = (self.file.program.outline, self.file.program.unit);
        let item = outline.item(id);
        if self.follows_arguments || !gives_constant_or_type(self.file, item) {
            return;
        }
        let named = outline.outermost(id);
        let taint = match item.kind {
            _ if named == id => taint,
            // It takes an object, which is seldom a constant.
            ItemKind::Function if !item.specifiers.contains(Specifiers::STATIC) => return,
            ItemKind::Function => Taint::Value,
            _ => Taint::Type,
        };
        let is_systems = |id| unit.in_system_header(outline.item(id).span.start);
        for &name in outline.names(named) {
            // Another specialisation of `HIP_vector_type` does not change those that HIP uses.
            let extends_system = outline.item(named).is_specialization
                && outline.named(name).next().is_some_and(is_systems)
                && !is_systems(named);
            if !extends_system {
                self.taint_global(name, taint);
            }
        }
    }

    fn statements_of(&self, region: Span) -> Vec<Statement> {
        let stream = self.file.program.stream;
        let inner_guards = &self.guarded[self.guarded.partition_point(|it| it.start <= region.start)..];
        let is_assertion =
            |&at: &Pos| matches!(stream.symbol_at(at), sym::STATIC_ASSERT | sym::STATIC_ASSERT_C);
        let statement = |(span, depth): (Span, usize)| {
            let guard = inner_guards.get(inner_guards.partition_point(|it| it.end <= span.start));
            let switched = guard.map(|it| it.start.max(span.start)).filter(|&at| at < span.end);
            Statement {
                span,
                depth,
                assertion: (span.start..span.end).find(is_assertion),
                switched,
                is_constexpr_if: stream
                    .slice(span)
                    .windows(2)
                    .any(|it| it[0].sym == sym::IF && it[1].sym == sym::CONSTEXPR),
                by_names: (0, None),
                weight: None,
            }
        };
        statements(stream, region).into_iter().map(statement).collect()
    }

    fn scan(&mut self, id: ItemId) {
        let mut region = self.regions.remove(&id).unwrap_or_default();
        let mut statements = std::mem::take(&mut region.statements);
        if statements.is_empty() {
            statements = self.statements_of(self.file.program.outline.item(id).span);
        }
        region.locals.iter().for_each(|(&name, &taint)| self.locals.set(name, Some(taint)));
        if self.scan_statements(id, &mut region, &mut statements) {
            self.pending.insert(id);
        }
        region.locals.keys().for_each(|&name| self.locals.set(name, None));
        self.regions.insert(id, Region { statements, ..region });
    }

    /// Tells whether the region has new locals.
    fn scan_statements(&mut self, id: ItemId, region: &mut Region, statements: &mut [Statement]) -> bool {
        let stream = self.file.program.stream;
        let mut has_new_locals = false;
        // The depth of a tainted `if constexpr` whose branches are being read.
        let mut branching: Option<usize> = None;
        for &mut Statement {
            span,
            depth,
            assertion,
            switched,
            is_constexpr_if,
            ref mut by_names,
            ref mut weight,
        } in statements
        {
            let first = stream.symbol_at(span.start);
            branching = branching.filter(|&outer| depth > outer || first == sym::ELSE);
            let names_weight = self.weight_of(span);
            if names_weight != by_names.0 {
                *by_names = (names_weight, (span.start..span.end).find(|&at| self.taint_at(at).is_some()));
            }
            let tainted = by_names.1.into_iter().chain(switched).min();
            if let Some(at) = assertion
                .filter(|&at| tainted.is_some() || branching.is_some() || self.guard_start(at).is_some())
            {
                self.assertions.entry(at).or_insert(!self.follows_arguments);
            }
            let is_chosen_result = branching.is_some()
                && (first == sym::RETURN || stream.symbol_at(span.start + 1) == sym::RETURN);
            let Some(tainted) = tainted.or(is_chosen_result.then_some(span.start)) else { continue };
            if is_constexpr_if {
                branching = branching.or(Some(depth));
            }
            let now = names_weight + usize::from(self.follows_arguments);
            if weight.replace(now) == Some(now) {
                continue;
            }
            region.tainted.entry(tainted).or_insert(!self.follows_arguments);
            if assertion.is_none() {
                has_new_locals |= self.declare(region, span, tainted);
            }
            if self.follows_arguments {
                has_new_locals |= self.pass_on(id, region, span);
            }
        }
        has_new_locals
    }

    fn weight_of(&self, span: Span) -> usize {
        let weight = |taint: Option<Taint>| taint.map_or(0, |it| it as usize + 1);
        let tokens = self.file.program.stream.slice(span).iter();
        tokens.map(|it| weight(self.locals.of(it.sym)) + weight(self.globals.of(it.sym))).sum()
    }

    /// Tells whether that is news.
    fn taint_local(&mut self, region: &mut Region, name: Symbol, taint: Taint) -> bool {
        let is_news = raise(&mut region.locals, name, taint);
        if is_news {
            self.locals.set(name, Some(taint));
        }
        is_news
    }

    fn taint_at(&self, at: Pos) -> Option<Taint> {
        let name = self.file.program.stream.symbol_at(at);
        let global = self.globals.of(name).filter(|_| self.declared_at[&name] <= at);
        let taint = self.locals.of(name).max(global).filter(|_| name.is_identifier())?;
        // `properties.warpSize` and `int warpSize;` are not the constant.
        let stream = self.file.program.stream;
        let is_field = match (stream.symbol_at(at.wrapping_sub(1)), stream.symbol_at(at + 1)) {
            (sym::DOT | sym::ARROW, next) => !matches!(next, sym::L_PAREN | sym::LESS),
            (before, next) => before == sym::INT && next == sym::SEMI,
        };
        (!is_field).then_some(taint)
    }

    /// The most that differs about some tokens. A value among template arguments makes another type.
    fn taint_in(&self, span: Span) -> Option<Taint> {
        let uses = &self.file.guards().macro_uses;
        let macro_use = uses[uses.partition_point(|it| it.end <= span.start)..].iter();
        let from_macros: SmallVec<[_; 2]> = macro_use.take_while(|it| it.start < span.end).collect();
        let mut is_after_angle = false;
        let taint = |at| {
            is_after_angle |= self.file.program.stream.symbol_at(at) == sym::LESS;
            let from_macro = || from_macros.iter().any(|it| it.contains(&at)).then_some(Taint::Value);
            self.taint_at(at)
                .or_else(from_macro)
                .map(|taint| if is_after_angle { Taint::Type } else { taint })
        };
        (span.start..span.end).filter_map(taint).max()
    }

    /// Taints what a tainted statement declares, and tells whether that is news.
    fn declare(&mut self, region: &mut Region, statement: Span, tainted: Pos) -> bool {
        let (outline, stream) = (self.file.program.outline, self.file.program.stream);
        let tokens = stream.slice(statement);
        let has_any = |words: &[Symbol]| tokens.iter().any(|it| words.contains(&it.sym));
        let taint = match self.taint_in(statement) {
            _ if has_any(&[sym::USING, sym::TYPEDEF, sym::STRUCT]) => Some(Taint::Type),
            Some(Taint::Type) => Some(Taint::Type),
            // `int lane = threadIdx.x % lanes;` is no constant.
            _ => has_any(&[sym::CONST, sym::CONSTEXPR, sym::ENUM]).then_some(Taint::Value),
        };
        let mut is_news = false;
        for id in outline.items_at(tainted) {
            if outline.item(id).kind != ItemKind::Function
                || has_any(&[sym::RETURN])
                || outline.item(id).header().contains(tainted)
            {
                self.export(id, taint.unwrap_or(Taint::Value));
            }
            if outline.item(outline.item(id).parent).kind == ItemKind::Class {
                // So that the members which call this one are on the way too.
                outline
                    .names(id)
                    .iter()
                    .for_each(|&name| is_news |= self.taint_local(region, name, Taint::Value));
            }
        }
        let Some(taint) = taint else { return is_news };
        // Each parameter of a function or a template stands for itself.
        let is_header =
            outline.item(outline.item_at(tainted)).body.is_some_and(|body| body.start >= statement.end);
        let mut clause = statement.start;
        for at in statement.start + 1..statement.end {
            let (before, name) = (stream.symbol_at(at - 1), stream.symbol_at(at));
            let follows_type = before.is_identifier()
                && !matches!(before, sym::RETURN | sym::ELSE | sym::TEMPLATE)
                || matches!(before, sym::GREATER | sym::SHR | sym::AMP | sym::AND_AND | sym::ELLIPSIS);
            let ends_declarator = at + 1 == statement.end
                || matches!(
                    stream.symbol_at(at + 1),
                    sym::ASSIGN | sym::COMMA | sym::L_PAREN | sym::R_PAREN | sym::L_BRACE | sym::L_BRACKET
                );
            if name.is_identifier() && follows_type && ends_declarator {
                let own =
                    if is_header { self.taint_in(Span { start: clause, end: at }) } else { Some(taint) };
                clause = at + 1;
                if let Some(own) = own.filter(|_| !self.file.keywords.is_reserved(name)) {
                    is_news |= self.taint_local(
                        region,
                        name,
                        if self.file.keywords.is_reserved(before)
                            && before != sym::AUTO
                            && before != sym::USING
                        {
                            Taint::Value
                        } else {
                            own
                        },
                    );
                }
            }
        }
        is_news
    }

    /// Taints the parameters of the templates that a tainted statement gives something tainted.
    /// Tells whether that is news to its own region.
    fn pass_on(&mut self, own: ItemId, region: &mut Region, statement: Span) -> bool {
        let (outline, stream) = (self.file.program.outline, self.file.program.stream);
        let (whole, mut is_news) = (outline.item(own).span, false);
        for at in statement.start..statement.end {
            let name = stream.symbol_at(at);
            if self.globals.of(name).is_some() {
                region.uses.insert(name);
            }
            let opener = stream.symbol_at(at + 1);
            let is_template = |id| outline.item(id).is_template || outline.item(id).is_specialization;
            if !matches!(opener, sym::LESS | sym::L_PAREN)
                || !name.is_identifier()
                || !outline.named(name).any(is_template)
            {
                continue;
            }
            let Some(arguments) = list(stream, at + 1, statement.end + 1) else { continue };
            // `f<64>()` in one branch of a guard and `f<32>()` in the other.
            let is_switched = |span: Span| {
                self.guard_start(span.start).is_some_and(|start| start > whole.start)
                    && stream
                        .slice(span)
                        .iter()
                        .all(|it| !it.sym.is_identifier() || self.file.keywords.is_reserved(it.sym))
            };
            let is_explicit = opener == sym::LESS;
            let mut passed: SmallVec<[_; 4]> = (0..arguments.len())
                .filter(|&index| {
                    is_explicit
                        && (self.taint_in(arguments[index]).is_some() || is_switched(arguments[index]))
                })
                .map(Passed::Position)
                .collect();
            let call = if is_explicit { arguments[arguments.len() - 1].end + 1 } else { at + 1 };
            let operands = (stream.symbol_at(call) == sym::L_PAREN)
                .then(|| list(stream, call, statement.end + 1))
                .flatten();
            let deduces =
                operands.into_iter().flatten().any(|operand| self.taint_in(operand) == Some(Taint::Type));
            if deduces {
                passed = [Passed::Deduced].into_iter().collect();
            }
            for passed in passed {
                region.uses.insert(name);
                if self.passed.insert((name, passed)) {
                    for id in outline.named(name).filter(|&id| is_template(id)) {
                        is_news |= self.give(own, region, id, passed);
                    }
                }
            }
        }
        is_news
    }

    /// Taints a template's parameters. Tells whether that is news to the region being scanned.
    fn give(&mut self, own: ItemId, region: &mut Region, template: ItemId, passed: Passed) -> bool {
        let (parameters, given_to) =
            (self.parameters(template), self.file.program.outline.outermost(template));
        let tainted = match passed {
            Passed::Position(index) if !self.file.program.outline.item(template).is_specialization => {
                // The last may be a pack.
                parameters.get(index).or(parameters.last()).map_or(&[][..], std::slice::from_ref)
            }
            _ => &parameters,
        };
        let mut is_news = false;
        for &(name, taint) in tainted {
            if given_to == own {
                is_news |= self.taint_local(region, name, taint);
            } else if raise(&mut self.regions.entry(given_to).or_default().locals, name, taint) {
                self.pending.insert(given_to);
            }
        }
        is_news
    }

    /// Those of a template outside the standard library, each with what can differ about it.
    fn parameters(&self, template: ItemId) -> Vec<(Symbol, Taint)> {
        let program = self.file.program;
        let (stream, span) = (program.stream, program.outline.item(template).span);
        if stream.symbol_at(span.start) != sym::TEMPLATE || program.is_standard_library(span.start) {
            return Vec::new();
        }
        let parameter = |tokens: Span| match stream.slice(tokens).split(|it| it.sym == sym::ASSIGN).next() {
            Some([first, .., name]) if matches!(first.sym, sym::CLASS | sym::TYPENAME) => {
                (name.sym, Taint::Type)
            }
            Some([_, .., name]) => (name.sym, Taint::Value),
            _ => (sym::EMPTY, Taint::Value),
        };
        list(stream, span.start + 1, span.end).into_iter().flatten().map(parameter).collect()
    }

    /// The tainted statements of the regions that lead to an assertion which only an argument taints.
    fn way(&self) -> Vec<(Pos, bool)> {
        let outline = self.file.program.outline;
        let mut users: FxHashMap<Symbol, Vec<ItemId>> = FxHashMap::default();
        for (&user, region) in &self.regions {
            region.uses.iter().for_each(|&name| users.entry(name).or_default().push(user));
        }
        let by_argument = self.assertions.iter().filter(|(_, is_direct)| !**is_direct);
        let mut pending: Vec<_> =
            by_argument.map(|(&at, _)| outline.outermost(outline.item_at(at))).collect();
        let (mut seen, mut way) = (FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            if let Some(region) = self.regions.get(&id).filter(|_| seen.insert(id)) {
                way.extend(region.tainted.iter().map(|(&at, &is_source)| (at, is_source)));
                let mut items = vec![id];
                while let Some(item) = items.pop() {
                    pending
                        .extend(outline.names(item).iter().filter_map(|name| users.remove(name)).flatten());
                    items.extend(outline.children(item));
                }
            }
        }
        way
    }
}

/// Tells whether that is news.
fn raise(taints: &mut FxHashMap<Symbol, Taint>, name: Symbol, taint: Taint) -> bool {
    let is_news = taints.get(&name) < Some(&taint);
    if is_news {
        taints.insert(name, taint);
    }
    is_news
}

fn is_target_query(builtin: &str) -> bool {
    ["_wavefrontsize", "_processor_is", "_is_invocable"].iter().any(|ending| builtin.ends_with(ending))
}

/// An ordinary function has the same type whatever its body does.
fn gives_constant_or_type(file: &File<'_>, item: &Item) -> bool {
    let is_deduced = || {
        file.program.stream.slice(item.header()).iter().any(|it| matches!(it.sym, sym::AUTO | sym::DECLTYPE))
    };
    match item.kind {
        ItemKind::Function => item.specifiers.contains(Specifiers::CONSTEXPR) || is_deduced(),
        ItemKind::StaticAssert | ItemKind::Instantiation | ItemKind::Asm | ItemKind::Namespace => false,
        _ => true,
    }
}
