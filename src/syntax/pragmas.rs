//! The pragmas that add attributes to the declarations after them.

use smallvec::SmallVec;

use super::MAX_NESTING;
use super::ast::{Pos, Span, Specifiers};
use super::keywords::{attribute_name, attribute_specifier};
use super::stream::Stream;
use crate::source::{Symbol, Token, TokenKind, lex, sym};
use crate::target_set::TargetSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    Function,
    Variable,
    Class,
}

/// An attribute that a pragma adds to every `subject` in `span`, which starts at the pragma.
#[derive(Clone, Debug)]
pub(super) struct Region {
    pub span: Span,
    pub targets: TargetSet,
    pub subject: Subject,
    pub name: Symbol,
    /// Empty unless `Specifiers` covers the attribute.
    pub specifiers: Specifiers,
    /// The string literals among its arguments.
    pub strings: Vec<Symbol>,
}

#[derive(Debug, Default)]
pub(super) struct Pragmas {
    /// Of every pragma token, sorted.
    pub positions: Vec<Pos>,
    /// Sorted by start.
    regions: Vec<Region>,
    /// For each region, the last one before it that ends later.
    outlasting: Vec<Option<usize>>,
}

impl Pragmas {
    /// Fails with the position of a push that is past [`MAX_NESTING`].
    pub fn new(stream: Stream, targets: TargetSet) -> Result<Self, Pos> {
        let positions = positions(stream.tokens);
        let mut stacks = Stacks::default();
        for &at in &positions {
            let targets = stream.targets_at(at).map_or(targets, |seen_by| seen_by & targets);
            let words = lex(stream.tokens[at as usize].sym.text(), stream.dialect);
            stacks.apply(&words, at, targets);
            if stacks.open.len() > MAX_NESTING {
                return Err(at);
            }
        }
        let mut regions = stacks.closed;
        regions.extend(stacks.open.into_iter().flat_map(|frame| frame.regions));
        regions.sort_by_key(|region| region.span.start);
        let mut pragmas = Self { positions, regions, outlasting: Vec::new() };
        for (index, region) in pragmas.regions.iter().enumerate() {
            pragmas.outlasting.push(pragmas.last_open_at(region.span.end, index));
        }
        Ok(pragmas)
    }

    /// The regions that apply to a declaration at `pos`, outermost first.
    pub fn covering(&self, pos: Pos, subject: Subject) -> impl Iterator<Item = &Region> {
        let started = self.regions.partition_point(|region| region.span.start <= pos);
        let open =
            std::iter::successors(self.last_open_at(pos, started), |&inner| self.last_open_at(pos, inner));
        let regions = open.map(|index| &self.regions[index]).filter(|region| region.subject == subject);
        regions.collect::<SmallVec<[_; 4]>>().into_iter().rev()
    }

    /// The last of the first `count` regions that ends after `pos`.
    fn last_open_at(&self, pos: Pos, count: usize) -> Option<usize> {
        let mut candidates = std::iter::successors(count.checked_sub(1), |&index| self.outlasting[index]);
        candidates.find(|&index| pos < self.regions[index].span.end)
    }
}

fn positions(tokens: &[Token]) -> Vec<Pos> {
    const CHUNK: usize = 256;
    let mut positions = Vec::new();
    for (chunk, start) in tokens.chunks(CHUNK).zip((0..).step_by(CHUNK)) {
        // Pragmas are rare, and a fold with no early exit is vectorised.
        if chunk.iter().fold(false, |found, token| found | token.sym.is_pragma()) {
            positions.extend(
                chunk.iter().zip(start..).filter_map(|(token, at)| token.sym.is_pragma().then_some(at)),
            );
        }
    }
    positions
}

#[derive(Clone, Copy, PartialEq)]
enum Stack {
    /// `clang attribute` has one for each namespace, which is empty if none is named.
    Attribute(&'static str),
    HostDevice,
    PackPush,
    /// `pack(N)`, which lasts until the next one or the end of the `pack(push)` around it.
    PackSet,
}

/// What one `push` holds.
struct Frame {
    stack: Stack,
    targets: TargetSet,
    regions: Vec<Region>,
}

impl Frame {
    fn close(&mut self, targets: TargetSet, end: Pos, closed: &mut Vec<Region>) {
        for region in &mut self.regions {
            let span = Span { end, ..region.span };
            closed.push(Region { span, targets: region.targets & targets, ..region.clone() });
            region.targets = region.targets - targets;
        }
        self.targets = self.targets - targets;
    }
}

#[derive(Default)]
struct Stacks {
    open: Vec<Frame>,
    closed: Vec<Region>,
}

impl Stacks {
    fn apply(&mut self, words: &[Symbol], at: Pos, targets: TargetSet) {
        let texts: Vec<_> = words.iter().map(|word| word.text()).collect();
        let region = |subject, name: Symbol, strings| {
            let name = attribute_name(name);
            let (name, specifiers) = (Symbol::identifier(name), attribute_specifier(name));
            Region { span: Span { start: at, end: Pos::MAX }, targets, subject, name, specifiers, strings }
        };
        let pushed = || {
            let mut regions = Vec::new();
            for (name, strings) in attributes(words) {
                regions.extend(subjects(&texts).map(|subject| region(subject, name, strings.clone())));
            }
            regions
        };
        let packed = || vec![region(Subject::Class, sym::PACK, Vec::new())];
        match texts[..] {
            ["clang", "attribute", "push", ..] => self.push(Stack::Attribute(""), targets, pushed()),
            ["clang", "attribute", "pop", ..] => self.pop(Stack::Attribute(""), targets, at),
            ["clang", "attribute", space, ".", "push", ..] => {
                self.push(Stack::Attribute(space), targets, pushed())
            }
            ["clang", "attribute", space, ".", "pop", ..] => self.pop(Stack::Attribute(space), targets, at),
            ["clang", "attribute", "(", ..] => self.add_to_top(targets, &pushed()),
            ["clang", "force_cuda_host_device", "begin", ..] => {
                let both =
                    ["host", "device"].map(|it| region(Subject::Function, Symbol::identifier(it), vec![]));
                self.push(Stack::HostDevice, targets, both.into());
            }
            ["clang", "force_cuda_host_device", "end", ..] => self.pop(Stack::HostDevice, targets, at),
            ["pack", "(", "push", ")", ..] => self.push(Stack::PackPush, targets, Vec::new()),
            ["pack", "(", "push", ..] => self.push(Stack::PackPush, targets, packed()),
            ["pack", "(", "pop", ..] => {
                self.pop(Stack::PackSet, targets, at);
                self.pop(Stack::PackPush, targets, at);
            }
            ["pack", "(", ")", ..] => self.pop(Stack::PackSet, targets, at),
            ["pack", "(", width, ..] if width != "show" => {
                self.pop(Stack::PackSet, targets, at);
                self.push(Stack::PackSet, targets, packed());
            }
            _ => {}
        }
    }

    fn push(&mut self, stack: Stack, targets: TargetSet, regions: Vec<Region>) {
        self.open.push(Frame { stack, targets, regions });
    }

    /// Ends the innermost frame of each of `targets`. A `pack(push)` shields the `pack(N)` before it.
    fn pop(&mut self, stack: Stack, mut targets: TargetSet, at: Pos) {
        for index in (0..self.open.len()).rev() {
            let frame = &mut self.open[index];
            let reached = frame.targets & targets;
            if frame.stack == stack && !reached.is_empty() {
                frame.close(reached, at, &mut self.closed);
            } else if (stack, frame.stack) != (Stack::PackSet, Stack::PackPush) {
                continue;
            }
            if frame.targets.is_empty() {
                self.open.remove(index);
            }
            targets = targets - reached;
            if targets.is_empty() {
                break;
            }
        }
    }

    fn add_to_top(&mut self, mut targets: TargetSet, regions: &[Region]) {
        for frame in self.open.iter_mut().rev().filter(|frame| matches!(frame.stack, Stack::Attribute(_))) {
            let shared = targets & frame.targets;
            frame.regions.extend(regions.iter().map(|region| Region { targets: shared, ..region.clone() }));
            targets = targets - shared;
            if targets.is_empty() {
                break;
            }
        }
    }
}

/// The names and string arguments in `(__attribute__((a("x"), b)), ..)` or `([[gnu::a("x")]], ..)`.
fn attributes(words: &[Symbol]) -> Vec<(Symbol, Vec<Symbol>)> {
    /// The pragma's own parenthesis, and the attribute's two brackets.
    const LIST_DEPTH: i32 = 3;
    let mut found: Vec<(Symbol, Vec<Symbol>)> = Vec::new();
    let mut depth = 0;
    for &word in words {
        match word {
            sym::L_PAREN | sym::L_BRACKET => depth += 1,
            sym::R_PAREN | sym::R_BRACKET => depth -= 1,
            sym::COMMA if depth == 1 => break,
            sym::SCOPE if depth == LIST_DEPTH => drop(found.pop()),
            _ if depth == LIST_DEPTH && word.is_identifier() => found.push((word, Vec::new())),
            _ if word.kind() == TokenKind::String => {
                if let Some((_, strings)) = found.last_mut() {
                    strings.push(word);
                }
            }
            _ => {}
        }
    }
    found
}

/// What `apply_to = ..` names.
fn subjects(texts: &[&str]) -> impl Iterator<Item = Subject> {
    texts.iter().skip_while(|&&text| text != "apply_to").filter_map(|&text| match text {
        "function" => Some(Subject::Function),
        "variable" => Some(Subject::Variable),
        "record" => Some(Subject::Class),
        _ => None,
    })
}
