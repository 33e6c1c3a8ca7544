//! The state of one parse: the position, rewinding, brackets and limits.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Parser;
use super::scopes::Locals;
use super::window::Piece;
use crate::deep;
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;
use crate::syntax::outline::{Item, ItemKind};
use crate::syntax::{MAX_STEPS_PER_TOKEN, MAX_TREE_DEPTH, nesting_limit_message};

/// A list that is being collected, before it moves to the arena.
pub(super) type List<T> = SmallVec<[T; 4]>;

/// What a production gave at some index, where it ended, and how high its tree is.
pub(super) type Memo<T> = FxHashMap<usize, Option<(T, usize, usize)>>;

/// What a `>` outside any other bracket closes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Angles {
    None,
    Template,
    Launch,
}

pub(super) struct Reader<'p, 'a> {
    pub parser: &'p Parser<'a>,
    pub id: ItemId,
    pub item: &'a Item,
    pub is_cpp: bool,

    pub pieces: Vec<Piece>,
    pub at: usize,
    /// The index of the bracket that closes the innermost `enclosed`.
    pub close: usize,
    /// Whether there is an `enclosed` at all: what is outside any belongs to the item itself.
    pub is_enclosed: bool,
    pub angles: Angles,

    /// Where the search for a name goes on after `locals`.
    pub scope: ItemId,
    pub locals: Locals,
    /// Of the class whose members are being read.
    pub class_name: Option<Symbol>,
    /// That of the member being read.
    pub access: Specifiers,
    /// Whether an expression may stand where a declarator is being read, so that parameters must
    /// plainly start with a type.
    pub doubts_parameters: bool,
    /// How many times something was skipped as unknown.
    pub recoveries: usize,
    /// For the `auto` parameters that no function has claimed yet.
    pub invented: Vec<TemplateParam<'a>>,

    /// These may hold anything, and are met again by each other reading of what is around them.
    pub argument_memo: Memo<&'a [TemplateArg<'a>]>,
    pub expression_memo: Memo<&'a Expr<'a>>,

    depth: usize,
    /// The deepest level that the tree being built reaches.
    deepest: usize,
    /// Zero once any limit is passed.
    steps_left: usize,
}

impl<'p, 'a> Reader<'p, 'a> {
    pub fn new(parser: &'p Parser<'a>, id: ItemId) -> Self {
        let item = parser.outline.item(id);
        let is_member = parser.outline.item(item.parent).kind == ItemKind::Class;
        Self {
            parser,
            id,
            item,
            is_cpp: parser.stream.dialect.is_cpp(),
            pieces: Vec::new(),
            at: 0,
            close: 0,
            is_enclosed: false,
            angles: Angles::None,
            scope: item.parent,
            locals: Locals::default(),
            class_name: parser.outline.names(item.parent).first().copied().filter(|_| is_member),
            access: item.specifiers & Specifiers::ACCESS,
            doubts_parameters: false,
            recoveries: 0,
            invented: Vec::new(),
            argument_memo: Memo::default(),
            expression_memo: Memo::default(),
            depth: 0,
            deepest: 0,
            steps_left: 0,
        }
    }

    /// Starts on other tokens, keeping the names in scope.
    pub fn load(&mut self, spans: &[Span]) {
        self.pieces = self.parser.window(spans).unwrap_or_else(|at| {
            self.parser.limit.get_or_init(|| (at, nesting_limit_message()));
            vec![Piece::end(at)]
        });
        (self.at, self.close) = (0, self.pieces.len() - 1);
        self.steps_left = self.pieces.len() * MAX_STEPS_PER_TOKEN;
        self.argument_memo.clear();
        self.expression_memo.clear();
    }

    pub fn alloc<T>(&self, value: T) -> &'a T {
        self.parser.arena.alloc(value)
    }

    pub fn slice<T: Copy>(&self, values: &[T]) -> &'a [T] {
        if values.is_empty() { &[] } else { self.parser.arena.alloc_slice_copy(values) }
    }

    pub fn piece(&self, index: usize) -> Piece {
        self.pieces[index.min(self.pieces.len() - 1)]
    }

    pub fn peek(&self) -> Symbol {
        self.pieces[self.at].kind
    }

    pub fn peek_at(&self, ahead: usize) -> Symbol {
        self.piece(self.at + ahead).kind
    }

    pub fn spelling(&self) -> Symbol {
        self.pieces[self.at].spelling
    }

    pub fn pos(&self) -> Pos {
        self.pieces[self.at].pos
    }

    /// The index after the next token and, if that opens a bracket, all up to its partner.
    pub fn after_group(&self) -> usize {
        self.pieces[self.at].partner as usize + 1
    }

    /// The tokens from `start` to `end` that are in no bracket between them, opening ones included.
    pub fn top_level(&self, start: usize, end: usize) -> impl Iterator<Item = Symbol> {
        let indices =
            std::iter::successors(Some(start), |&index| Some(self.piece(index).partner as usize + 1));
        indices.take_while(move |&index| index < end).map(|index| self.pieces[index].kind)
    }

    /// Never leaves the innermost bracket.
    pub fn advance_to(&mut self, index: usize) {
        self.at = index.min(self.close);
    }

    /// Takes a token that is not a bracket, and returns its spelling.
    pub fn bump(&mut self) -> Symbol {
        let spelling = self.spelling();
        self.advance_to(self.at + 1);
        spelling
    }

    pub fn skip_group(&mut self) {
        self.advance_to(self.after_group());
    }

    pub fn skip_parens(&mut self) {
        if self.peek() == sym::L_PAREN {
            self.skip_group();
        }
    }

    pub fn eat(&mut self, kind: Symbol) -> bool {
        self.take(kind).is_some()
    }

    /// Takes a token of this kind, and returns its spelling.
    pub fn take(&mut self, kind: Symbol) -> Option<Symbol> {
        (self.peek() == kind).then(|| self.bump())
    }

    pub fn is_at_close(&self) -> bool {
        self.at >= self.close
    }

    /// From the token at index `start` to the last one taken.
    pub fn span_from(&self, start: usize) -> Span {
        let first = self.pieces[start].pos;
        let last = self.at.checked_sub(1).filter(|&last| last >= start);
        Span { start: first, end: last.map_or(first, |last| self.pieces[last].pos + 1) }
    }

    pub fn expr(&self, start: usize, kind: ExprKind<'a>) -> &'a Expr<'a> {
        self.alloc(Expr { kind, span: self.span_from(start) })
    }

    pub fn ty(&self, kind: TypeKind<'a>) -> &'a Type<'a> {
        self.alloc(Type { kind, qualifiers: Qualifiers::default() })
    }

    /// Rewinds if `read` fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (at, deepest, locals, invented) = (self.at, self.deepest, self.locals.len(), self.invented.len());
        let result = read(self);
        if result.is_none() {
            (self.at, self.deepest) = (at, deepest);
            self.locals.truncate(locals);
            self.invented.truncate(invented);
        }
        result
    }

    /// Always rewinds.
    pub fn ahead<T>(&mut self, look: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut seen = None;
        self.attempt(|this| {
            seen = look(this);
            None::<()>
        });
        seen
    }

    /// Runs `read` only the first time that the parse gets to the token at `key`.
    pub fn memoized<T: Copy>(
        &mut self,
        key: usize,
        memo: fn(&mut Self) -> &mut Memo<T>,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let outcome = memo(self).get(&key).copied().unwrap_or_else(|| {
            let around = std::mem::replace(&mut self.deepest, self.depth);
            let outcome = self.attempt(read).map(|value| (value, self.at, self.deepest - self.depth));
            self.deepest = around;
            memo(self).insert(key, outcome);
            outcome
        });
        let (value, end, height) = outcome?;
        (self.at, self.deepest) = (end, self.deepest.max(self.depth + height));
        Some(value)
    }

    /// Reads an expression that starts here only once.
    pub fn once(&mut self, read: impl FnOnce(&mut Self) -> Option<&'a Expr<'a>>) -> Option<&'a Expr<'a>> {
        self.memoized(self.at, |this| &mut this.expression_memo, read)
    }

    /// Reads one level further down the tree. Every recursion goes through here.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.steps_left == 1 {
            let message =
                format!("ambiguous syntax takes more than the limit of {MAX_STEPS_PER_TOKEN} steps a token");
            self.stop(message);
        }
        self.steps_left = self.steps_left.checked_sub(1)?;
        let around = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        let result = self.deepen().and_then(|()| deep(|| read(self)));
        self.depth -= 1;
        self.deepest = self.deepest.max(around);
        result
    }

    /// Accounts for a node that is put on top of what has been read at this level.
    pub fn deepen(&mut self) -> Option<()> {
        self.deepest += 1;
        if self.deepest > MAX_TREE_DEPTH {
            self.stop(format!("operators or statements nest deeper than the limit of {MAX_TREE_DEPTH}"));
            return None;
        }
        Some(())
    }

    fn stop(&mut self, message: String) {
        self.parser.limit.get_or_init(|| (self.pos(), message));
        self.steps_left = 0;
    }

    pub fn in_angles<T>(&mut self, angles: Angles, read: impl FnOnce(&mut Self) -> T) -> T {
        let around = std::mem::replace(&mut self.angles, angles);
        let result = read(self);
        self.angles = around;
        result
    }

    pub fn doubting<T>(&mut self, doubts: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let around = std::mem::replace(&mut self.doubts_parameters, doubts);
        let result = read(self);
        self.doubts_parameters = around;
        result
    }

    /// Takes the bracket `open` and its partner; `read` must take all between them.
    pub fn enclosed<T>(&mut self, open: Symbol, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let close = self.pieces[self.at].partner as usize;
        if self.peek() != open || close == self.at {
            return None;
        }
        self.at += 1;
        let around = (self.close, self.is_enclosed);
        (self.close, self.is_enclosed) = (close, true);
        let result = self.in_angles(Angles::None, read).filter(|_| self.at == close);
        (self.close, self.is_enclosed) = around;
        if result.is_some() {
            self.advance_to(close + 1);
        }
        result
    }

    /// Reads `a, b, c` up to the closing bracket, with an optional last comma.
    pub fn separated<T: Copy>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<&'a [T]> {
        let mut values = List::new();
        while !self.is_at_close() {
            values.push(read(self)?);
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        Some(self.slice(&values))
    }
}
