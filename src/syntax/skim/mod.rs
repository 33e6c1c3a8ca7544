//! Lists the declarations of a merged token stream without parsing them.
//!
//! The skimmer enters namespaces and classes, and steps over bodies and initialisers by matching
//! brackets. All targets move through a scope together. Where they disagree on a declaration they
//! part, each group skims it by itself, and they join again at the first position that they share.

mod access;
mod attributes;
mod classes;
mod cursor;
mod declarations;
mod declarators;
mod draft;
mod functions;
mod initializers;
mod names;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::access::Access;
use self::cursor::{Cursor, Run};
use self::draft::Draft;
use super::ast::{ItemId, Pos, Span, Specifiers};
use super::extents::Extent;
use super::keywords;
use super::meaning::Meaning;
use super::name_index::NameIndex;
use super::outline::{Item, ItemKind, Outline};
use super::pragmas::Pragmas;
use super::stream::Stream;
use super::{MAX_NESTING, nesting_limit_message};
use crate::deep;
use crate::source::{Symbol, sym};
use crate::target_set::TargetSet;

#[derive(Debug)]
pub enum SkimError {
    Limit { at: Pos, message: String },
}

/// A generous estimate, so that tables seldom grow.
const TOKENS_PER_ITEM: usize = 24;

/// Skims `stream` for all of `targets` at once.
pub fn outline(stream: Stream, targets: TargetSet) -> Result<Outline, SkimError> {
    let pragmas = Pragmas::new(stream, targets).map_err(|at| SkimError::Limit {
        at,
        message: format!("pragmas push deeper than the limit of {MAX_NESTING}"),
    })?;
    let expected_items = stream.tokens.len() / TOKENS_PER_ITEM;
    let whole = Span { start: 0, end: stream.tokens.len() as Pos };
    let mut outline = Outline::default();
    outline.variations = stream.variations.to_vec();
    outline.index = NameIndex::with_capacity(expected_items);
    outline.items.reserve(expected_items);
    outline.items.push(Item::new(ItemKind::Namespace, Outline::ROOT, whole, targets));
    outline.blocks.push(Extent { span: whole, item: Outline::ROOT, targets });

    let mut skimmer = Skimmer {
        stream,
        cursor: Cursor::new(stream, &pragmas.positions),
        pragmas: &pragmas,
        outline,
        namespaces: FxHashMap::default(),
        heads: Vec::new(),
        depth: 0,
    };
    let root = Scope {
        id: Outline::ROOT,
        class_name: None,
        in_template: false,
        default_access: Specifiers::empty(),
    };
    skimmer.scope(root, 0, targets);
    if let Some(at) = skimmer.cursor.limit {
        return Err(SkimError::Limit { at, message: nesting_limit_message() });
    }
    let mut outline = skimmer.outline;
    outline.index.finish();
    outline.pragmas = pragmas;
    Ok(outline)
}

struct Skimmer<'t> {
    stream: Stream<'t>,
    cursor: Cursor<'t>,
    pragmas: &'t Pragmas,
    outline: Outline,
    /// By parent and name.
    namespaces: FxHashMap<(ItemId, Symbol), ItemId>,
    /// The template heads in force.
    heads: Vec<Span>,
    /// How many blocks are open.
    depth: usize,
}

#[derive(Clone, Copy)]
struct Scope {
    id: ItemId,
    /// `None` in a namespace.
    class_name: Option<Symbol>,
    in_template: bool,
    /// What the members have until a label says otherwise.
    default_access: Specifiers,
}

/// Where each group of targets has got to, furthest first.
#[derive(Default)]
struct Fronts(SmallVec<[(Pos, TargetSet); 4]>);

impl Fronts {
    fn add(&mut self, pos: Pos, group: TargetSet) {
        if group.is_empty() {
            return;
        }
        let index = self.0.iter().take_while(|&&(at, _)| at > pos).count();
        match self.0.get_mut(index) {
            Some((at, targets)) if *at == pos => *targets |= group,
            _ => self.0.insert(index, (pos, group)),
        }
    }
}

impl Skimmer<'_> {
    /// Skims declarations up to the closing brace, and returns where each target is after that.
    fn scope(&mut self, scope: Scope, start: Pos, targets: TargetSet) -> Fronts {
        let (mut fronts, mut ends) = (Fronts::default(), Fronts::default());
        fronts.add(start, targets);
        let mut access = Access::default();
        access.set(targets, scope.default_access);
        while let Some((pos, group)) = fronts.0.pop() {
            self.cursor.jump(pos, group);
            if let Run::Skipped { end, by } = self.cursor.run() {
                fronts.add(end, by);
                fronts.add(pos, group - by);
                continue;
            }
            match self.cursor.peek() {
                sym::EOF => ends.add(self.cursor.start(), group),
                sym::R_BRACE if self.depth > 0 => ends.add(pos + 1, group),
                sym::SEMI => {
                    self.cursor.bump();
                    fronts.add(pos + 1, group);
                }
                _ => {
                    let block = self.opt_block_start(scope);
                    if block.is_none() {
                        self.label_or_declaration(scope, &mut access);
                    }
                    fronts.add(pos, group - self.cursor.group);
                    match block {
                        Some(inner) => self.block(inner, pos, &mut fronts),
                        None => fronts.add(self.cursor.end(), self.cursor.group),
                    }
                }
            }
        }
        ends
    }

    /// Skims the scope whose `{` was just taken.
    fn nested_scope(&mut self, scope: Scope) -> Fronts {
        if self.depth >= MAX_NESTING {
            self.cursor.stop_at_limit();
        }
        self.depth += 1;
        let ends = deep(|| self.scope(scope, self.cursor.end(), self.cursor.group));
        self.depth -= 1;
        ends
    }

    /// Skims the inside of a namespace or `extern "C"` block that began at `start`.
    fn block(&mut self, scope: Scope, start: Pos, fronts: &mut Fronts) {
        for (end, targets) in self.nested_scope(scope).0 {
            let span = Span { start, end };
            self.outline.blocks.push(Extent { span, item: scope.id, targets });
            if self.depth == 0 {
                self.outline.outermost_blocks.push(span);
                if opens_standard_namespace(self.stream, span) {
                    self.outline.standard_blocks.push(span);
                }
            }
            // The namespaces of `namespace a::b {` that are new here end here too.
            let mut id = scope.id;
            while id != Outline::ROOT && self.outline.item(id).span.start == start {
                let item = &mut self.outline.items[id.0 as usize];
                (item.span.end, id) = (item.span.end.max(end), item.parent);
            }
            fronts.add(end, targets);
        }
    }

    /// Takes `namespace a::b {` or `extern "C" {`, and returns the scope that it opens.
    fn opt_block_start(&mut self, scope: Scope) -> Option<Scope> {
        let mark = self.cursor.mark();
        let inner = match self.cursor.spelling() {
            _ if scope.class_name.is_some() => return None,
            sym::EXTERN => {
                self.cursor.bump();
                (self.cursor.eat(sym::ANY_STRING) && self.cursor.eat(sym::L_BRACE)).then_some(scope)
            }
            sym::INLINE | sym::NAMESPACE => self.opt_namespace_start(scope),
            _ => return None,
        };
        if inner.is_none() {
            self.cursor.rewind(mark);
        }
        inner
    }

    fn opt_namespace_start(&mut self, mut scope: Scope) -> Option<Scope> {
        let start = self.cursor.start();
        let mut specifiers = Specifiers::empty();
        if self.cursor.peek() == sym::ANY_SPECIFIER {
            specifiers = keywords::specifier(self.cursor.take());
        }
        self.cursor.eat(sym::NAMESPACE).then_some(())?;
        let mut path = vec![(sym::EMPTY, specifiers)];
        loop {
            let (name, specifiers) = path.last_mut()?;
            match self.cursor.peek() {
                sym::ANY_NAME if *name == sym::EMPTY => *name = self.cursor.take(),
                sym::ANY_NAME => {
                    self.cursor.bump();
                    self.cursor.skip_parens();
                }
                sym::ANY_SPECIFIER => *specifiers = keywords::specifier(self.cursor.take()),
                sym::SCOPE => {
                    self.cursor.bump();
                    path.push((sym::EMPTY, Specifiers::empty()));
                }
                sym::L_BRACE => break self.cursor.bump(),
                _ => drop(self.opt_attribute()?),
            }
        }
        if path.len() > MAX_NESTING {
            self.cursor.stop_at_limit();
        }
        for (name, specifiers) in path {
            scope.id = self.open_namespace(scope, name, specifiers, start);
        }
        Some(scope)
    }

    fn open_namespace(&mut self, scope: Scope, name: Symbol, specifiers: Specifiers, start: Pos) -> ItemId {
        if let Some(&id) = self.namespaces.get(&(scope.id, name)) {
            self.outline.items[id.0 as usize].targets |= self.cursor.group;
            return id;
        }
        let mut draft = Draft::new(scope, start, ItemKind::Namespace);
        draft.item.specifiers = specifiers;
        draft.declare(name, Meaning::NAMESPACE);
        let id = self.finish(&mut draft);
        self.namespaces.insert((scope.id, name), id);
        if name == sym::EMPTY || specifiers.contains(Specifiers::INLINE) {
            self.outline.using_directives.entry(scope.id).or_default().push(id);
        }
        id
    }
}

/// The library also puts its namespace inside `extern "C++"`.
fn opens_standard_namespace(stream: Stream<'_>, block: Span) -> bool {
    let is_standard = |name: Symbol| name == sym::STD || name.text() == "__gnu_cxx";
    stream
        .slice(block)
        .windows(2)
        .take(4)
        .any(|pair| pair[0].sym == sym::NAMESPACE && is_standard(pair[1].sym))
}
