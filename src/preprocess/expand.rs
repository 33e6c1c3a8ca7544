//! Macro expansion: finding macro names, replacing them, and rescanning the result.

use std::mem::take;
use std::ops::Range;

use super::Limit;
use super::arguments::Call;
use super::binding::{Binding, Definition};
use super::expander::Piece;
use super::scanner::{Mode, Scanner};
use super::stretch::Expansion;
use crate::deep;
use crate::source::lexer::Lexeme;
use crate::source::{Loc, sym};

impl Scanner<'_> {
    /// Expands a name in running text, with as much of the file as that takes. Says if it was a macro.
    pub fn expand_into_output(&mut self, name: Lexeme) -> Result<bool, Limit> {
        self.expander.outermost_use = Some(name.start);
        self.expander.size_of_use = 0;
        let mut was_replaced = false;
        let mut next = Some(Piece { after_space: false, ..name.into() });
        while let Some(mut piece) = next {
            if self.replace(&mut piece)? {
                was_replaced = true;
            } else {
                if self.lexer.lexicon.assembly && piece.after_space {
                    self.emit(sym::SPACE, piece.loc);
                }
                self.emit(piece.sym, piece.loc);
            }
            next = self.expander.pop();
        }
        self.expander.owes_space = false;
        self.expander.outermost_use = None;
        Ok(was_replaced)
    }

    /// Lets `read` take expanded tokens from the rest of a directive's line, then moves to its end.
    pub fn in_directive<T>(
        &mut self,
        mode: Mode,
        read: impl FnOnce(&mut Self) -> Result<T, Limit>,
    ) -> Result<T, Limit> {
        let (expansions, next_body_loc) = (self.stretch.expansions.len(), self.expander.next_body_loc);
        let outer_mode = std::mem::replace(&mut self.mode, mode);
        if outer_mode == Mode::Text {
            self.expander.size_of_use = 0;
        }
        let result = read(self)?;
        while self.expander.pop().is_some() {}
        self.lexer.skip_line();
        self.mode = outer_mode;
        self.stretch.expansions.truncate(expansions);
        self.expander.next_body_loc = next_body_loc;
        Ok(result)
    }

    pub fn next_unexpanded(&mut self) -> Result<Piece, Limit> {
        if let Some(piece) = self.expander.pop() {
            return Ok(piece);
        }
        let owes_space = take(&mut self.expander.owes_space);
        let lexeme = loop {
            if self.mode != Mode::MacroUse {
                break self.lexer.next_in_line();
            }
            let previous_end = self.lexer.at;
            match self.lexer.next_token() {
                hash @ Lexeme { sym: sym::HASH, starts_line: true, .. } => {
                    self.directive(hash, previous_end)?
                }
                lexeme => break lexeme,
            }
        };
        Ok(Piece { after_space: lexeme.after_space || owes_space, ..lexeme.into() })
    }

    pub fn next_expanded(&mut self) -> Result<Piece, Limit> {
        loop {
            let mut piece = self.next_unexpanded()?;
            if !self.replace(&mut piece)? {
                return Ok(piece);
            }
        }
    }

    pub fn next_is_open_parenthesis(&self) -> bool {
        if let Some(next) = self.expander.peek() {
            return next == sym::L_PAREN;
        }
        let mut lexer = self.lexer;
        match self.mode {
            Mode::MacroUse => lexer.skip_blanks::<true>(),
            _ => lexer.skip_blanks::<false>(),
        };
        lexer.text[lexer.at..].starts_with('(')
    }

    /// Puts a macro's replacement on the stack and says so, or leaves a token to be passed on.
    #[inline]
    fn replace(&mut self, piece: &mut Piece) -> Result<bool, Limit> {
        if !piece.sym.is_identifier() || piece.is_painted {
            return Ok(false);
        }
        match self.macros.read(piece.sym).narrow(&mut self.targets) {
            None => Ok(false),
            Some(Definition::BUILTIN) => self.replace_builtin(*piece),
            Some(definition) => self.replace_macro(piece, definition),
        }
    }

    fn replace_macro(&mut self, name: &mut Piece, definition: Definition) -> Result<bool, Limit> {
        if self.expander.is_expanding(name.sym) {
            name.is_painted = true;
            return Ok(false);
        }
        let Some(parsed) = self.expander.parsed(definition, self.lexer.lexicon) else { return Ok(false) };
        self.warn_if_deprecated(*name);
        let is_function_like = parsed.parameters.is_some();
        if is_function_like && !self.next_is_open_parenthesis() {
            return Ok(false);
        }
        let mut call = Call::new(&parsed, self.expander.buffer());
        let last = if is_function_like { self.collect_arguments(*name, &mut call)? } else { Some(name.loc) };
        let Some(last) = last else { return Ok(true) };
        call.body_loc = self.note_expansion(definition, name.loc, last, parsed.body.len());
        if parsed.is_plain {
            self.expander.push_replacement(*name, (0..parsed.body.len()).map(|index| call.body_piece(index)));
        } else {
            let replacement = self.substitute(&mut call)?;
            self.expander.push_replacement(*name, replacement.iter().copied());
            self.expander.recycle(replacement);
        }
        self.expander.recycle(call.pieces);
        self.add_work(parsed.body.len() + 1)?;
        Ok(true)
    }

    /// Sets a `Loc` aside for each token of the body, and gives the first.
    fn note_expansion(&mut self, definition: Definition, name: Loc, last: Loc, body_length: usize) -> u32 {
        let body = self.expander.next_body_loc;
        if body_length > 0 {
            self.expander.next_body_loc += body_length as u32;
            let (offset, end_offset) = (self.stretch.offset(name), self.stretch.end_offset(last));
            self.stretch.expansions.push(Expansion { definition, name, offset, end_offset, body });
        }
        body
    }

    /// Expands a range of `pieces` on its own, and gives the range of the result there.
    pub fn expand_alone(
        &mut self,
        pieces: &mut Vec<Piece>,
        range: Range<usize>,
    ) -> Result<Range<usize>, Limit> {
        let is_macro =
            |piece: &Piece| piece.sym.is_identifier() && self.macros.read(piece.sym) != Binding::UNDEFINED;
        if !pieces[range.clone()].iter().any(is_macro) {
            return Ok(range);
        }
        self.expander.start_argument(&pieces[range]);
        let start = pieces.len();
        self.nested(|scanner| {
            loop {
                match scanner.next_expanded()? {
                    Piece { sym: sym::EOF, .. } => return Ok(()),
                    piece => pieces.push(piece),
                }
            }
        })?;
        self.expander.end_argument();
        Ok(start..pieces.len())
    }

    /// Runs one level of a recursion that the input controls.
    pub fn nested<T, E: From<Limit>>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        Limit::Nesting.check(self.expander.nesting + 1)?;
        self.expander.nesting += 1;
        let result = deep(|| work(self));
        self.expander.nesting -= 1;
        result
    }

    /// Counts work, in tokens copied, against the limits.
    pub fn add_work(&mut self, size: usize) -> Result<(), Limit> {
        self.expander.size_of_use += size;
        Limit::Expansion.check(self.expander.size_of_use)?;
        self.add_size(size)
    }
}
