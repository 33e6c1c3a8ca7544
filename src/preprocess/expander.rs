//! The stack of tokens that wait to be rescanned, and the rest of the state of macro expansion.
//!
//! Replacements wait on one stack, last token first. A macro cannot expand while any of its replacement
//! is left there, and a name that is passed over for that reason is painted, never to expand.

use std::mem::take;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::binding::Definition;
use super::definition::Macro;
use super::macro_table::SPARE_SLOTS;
use super::stretch::FIRST_BODY_LOC;
use crate::source::lexer::{Lexeme, Lexer};
use crate::source::lexicon::Lexicon;
use crate::source::{Loc, Symbol, sym};

/// A token on its way through expansion.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub sym: Symbol,
    pub loc: Loc,
    pub after_space: bool,
    pub is_painted: bool,
    /// Whether `, ## __VA_ARGS__` came next and gave nothing.
    pub lost_its_comma: bool,
}

impl Piece {
    pub fn new(sym: Symbol, loc: Loc, after_space: bool) -> Self {
        Self { sym, loc, after_space, is_painted: false, lost_its_comma: false }
    }
}

impl From<Lexeme> for Piece {
    fn from(lexeme: Lexeme) -> Self {
        Self::new(lexeme.sym, Loc(lexeme.start), lexeme.after_space)
    }
}

/// The part of the stack above `floor`.
struct Layer {
    floor: usize,
    /// The macro that it replaces; `None` for an argument, which is expanded as if nothing followed it.
    name: Option<Symbol>,
}

/// The state of expansion, kept over a run so that its buffers are reused.
#[derive(Default)]
pub struct Expander {
    parsed: FxHashMap<(Definition, Lexicon), Rc<Macro>>,
    stack: Vec<Piece>,
    layers: Vec<Layer>,
    /// By symbol index, the macros that have a layer.
    is_expanding: Vec<bool>,
    spare_buffers: Vec<Vec<Piece>>,
    /// A buffer for `##`.
    pub pasted: String,
    /// Left by a macro that expanded to nothing.
    pub owes_space: bool,
    pub nesting: usize,
    pub next_body_loc: u32,
    /// What the outermost use has spent of its limit.
    pub size_of_use: usize,
    /// Its offset, while there is one.
    pub outermost_use: Option<u32>,
}

impl Expander {
    /// Keeps parsed macros for the next run, unless they have piled up. Buffers can be huge, and go.
    pub fn end_run(&mut self) {
        const MOST_KEPT: usize = 4096;
        let (parsed, is_expanding) = (take(&mut self.parsed), take(&mut self.is_expanding));
        let parsed = if parsed.len() <= MOST_KEPT { parsed } else { FxHashMap::default() };
        *self = Self { parsed, is_expanding, ..Self::default() };
    }

    pub fn start_stretch(&mut self) {
        self.next_body_loc = FIRST_BODY_LOC;
    }

    pub fn buffer(&mut self) -> Vec<Piece> {
        self.spare_buffers.pop().unwrap_or_default()
    }

    pub fn recycle(&mut self, mut buffer: Vec<Piece>) {
        buffer.clear();
        self.spare_buffers.push(buffer);
    }

    pub fn is_in_argument(&self) -> bool {
        self.nesting > 0
    }

    /// Whether the next token comes straight from the file.
    pub fn is_drained(&self) -> bool {
        self.stack.is_empty()
    }

    pub fn is_expanding(&self, name: Symbol) -> bool {
        self.is_expanding.get(name.index()) == Some(&true)
    }

    /// `None` for a malformed definition in a system header, where they are not checked beforehand.
    pub fn parsed(&mut self, definition: Definition, lexicon: Lexicon) -> Option<Rc<Macro>> {
        if let Some(parsed) = self.parsed.get(&(definition, lexicon)) {
            return Some(parsed.clone());
        }
        let parsed = Rc::new(Macro::parse(&mut Lexer::new(definition.text(), lexicon)).ok()?);
        self.parsed.insert((definition, lexicon), parsed.clone());
        Some(parsed)
    }

    /// The replacement inherits the space before the macro's name.
    pub fn push_replacement(&mut self, name: Piece, pieces: impl DoubleEndedIterator<Item = Piece>) {
        let floor = self.stack.len();
        self.push_layer(Some(name.sym), pieces);
        match self.stack[floor..].last_mut() {
            Some(first) => first.after_space = name.after_space,
            None => self.owes_space |= name.after_space,
        }
    }

    /// Puts a computed token in the place of a builtin macro.
    pub fn push_value(&mut self, name: Piece, sym: Symbol) {
        self.push_layer(Some(sym::EMPTY), std::iter::once(Piece { sym, ..name }));
    }

    /// Nothing below it can be read until `end_argument`.
    pub fn start_argument(&mut self, pieces: &[Piece]) {
        self.push_layer(None, pieces.iter().copied());
    }

    pub fn end_argument(&mut self) {
        self.layers.pop();
        self.owes_space = false;
    }

    fn push_layer(&mut self, name: Option<Symbol>, pieces: impl DoubleEndedIterator<Item = Piece>) {
        if let Some(name) = name {
            if self.is_expanding.len() <= name.index() {
                self.is_expanding.resize(name.index() + SPARE_SLOTS, false);
            }
            self.is_expanding[name.index()] = true;
        }
        self.layers.push(Layer { floor: self.stack.len(), name });
        self.stack.extend(pieces.rev());
    }

    /// `sym::EOF` at the end of an argument, and `None` when the file comes next.
    #[inline]
    pub fn pop(&mut self) -> Option<Piece> {
        loop {
            let layer = self.layers.last()?;
            if self.stack.len() > layer.floor {
                let mut piece = self.stack.pop()?;
                piece.after_space |= take(&mut self.owes_space);
                return Some(piece);
            }
            let Some(name) = layer.name else { return Some(Piece::new(sym::EOF, Loc(0), false)) };
            self.is_expanding[name.index()] = false;
            self.layers.pop();
        }
    }

    pub fn peek(&self) -> Option<Symbol> {
        let layer =
            self.layers.iter().rfind(|layer| self.stack.len() > layer.floor || layer.name.is_none())?;
        Some(self.stack[layer.floor..].last().map_or(sym::EOF, |piece| piece.sym))
    }
}
