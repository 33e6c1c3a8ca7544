//! Collects the arguments of a function-like macro.

use std::cmp::Ordering;
use std::ops::Range;

use smallvec::SmallVec;

use super::Limit;
use super::definition::{Macro, Role};
use super::expander::Piece;
use super::scanner::Scanner;
use crate::source::{Loc, sym};

/// Positions in a call's pieces.
#[derive(Clone, Copy)]
struct Argument {
    written_end: u32,
    expanded: Option<[u32; 2]>,
}

/// One use of a macro.
pub struct Call<'m> {
    pub parsed: &'m Macro,
    /// The arguments as written, followed by those that have been expanded.
    pub pieces: Vec<Piece>,
    arguments: SmallVec<[Argument; 4]>,
    /// Whether `, ## __VA_ARGS__` loses its comma.
    pub omits_variadic: bool,
    pub body_loc: u32,
}

impl<'m> Call<'m> {
    pub fn new(parsed: &'m Macro, pieces: Vec<Piece>) -> Self {
        Self { parsed, pieces, arguments: SmallVec::new(), omits_variadic: false, body_loc: 0 }
    }

    /// Makes an argument of the pieces since the last one.
    fn end_argument(&mut self) {
        self.arguments.push(Argument { written_end: self.pieces.len() as u32, expanded: None });
    }

    fn expected(&self) -> usize {
        self.parsed.parameters.unwrap_or(0)
    }

    fn is_in_last_argument(&self) -> bool {
        self.arguments.len() + 1 == self.expected()
    }

    /// Ends the last argument, and adds an empty one where it may be left out.
    fn end_list(&mut self, drops_comma_before_sole_variadic: bool) {
        let is_bare = self.arguments.is_empty() && self.pieces.is_empty();
        if self.expected() > 0 || !is_bare {
            self.end_argument();
        }
        let lost_a_comma = self.pieces.last().is_some_and(|piece| piece.lost_its_comma);
        if (self.parsed.is_variadic || lost_a_comma) && self.is_in_last_argument() {
            self.end_argument();
            self.omits_variadic = true;
        } else if is_bare && self.expected() == 1 {
            self.omits_variadic = drops_comma_before_sole_variadic;
        }
    }

    pub fn last_argument(&self) -> usize {
        self.arguments.len() - 1
    }

    pub fn written(&self, argument: usize) -> Range<usize> {
        let start = argument.checked_sub(1).map_or(0, |previous| self.arguments[previous].written_end);
        start as usize..self.arguments[argument].written_end as usize
    }

    #[inline]
    pub fn body_piece(&self, index: usize) -> Piece {
        let lexeme = self.parsed.body[index].lexeme;
        Piece::new(lexeme.sym, Loc(self.body_loc + index as u32), lexeme.after_space)
    }

    /// The index after the operand that starts at one.
    pub fn operand_end(&self, index: usize) -> usize {
        match self.parsed.body[index].role {
            Role::Stringify => self.operand_end(index + 1),
            Role::Optional(close) => close as usize + 1,
            _ => index + 1,
        }
    }

    /// Whether the operand at an index ends `, ## __VA_ARGS__`, which pastes nothing.
    pub fn is_variadic_after_comma(&self, index: usize) -> bool {
        let body = &self.parsed.body;
        self.parsed.is_variadic
            && body[index].role == Role::Parameter(self.last_argument() as u16)
            && body[index - 2].lexeme.sym == sym::COMMA
    }
}

impl Scanner<'_> {
    /// Gives the place of the closing parenthesis, or reports why the use is dropped.
    pub fn collect_arguments(&mut self, name: Piece, call: &mut Call<'_>) -> Result<Option<Loc>, Limit> {
        let close = self.read_argument_list(call)?;
        self.add_work(call.pieces.len())?;
        let Some(close) = close else {
            self.error_at(name.loc, "unterminated function-like macro invocation");
            return Ok(None);
        };
        call.end_list(self.environment.configuration.drops_comma_before_sole_variadic);
        match call.arguments.len().cmp(&call.expected()) {
            Ordering::Equal => return Ok(Some(close)),
            Ordering::Less => {
                self.error_at(close, "too few arguments provided to function-like macro invocation")
            }
            Ordering::Greater => {
                let loc = call.pieces[call.written(call.expected())].first().map_or(close, |piece| piece.loc);
                self.error_at(loc, "too many arguments provided to function-like macro invocation");
            }
        }
        Ok(None)
    }

    /// Takes `(` and all up to its partner, whose place it gives.
    fn read_argument_list(&mut self, call: &mut Call<'_>) -> Result<Option<Loc>, Limit> {
        self.next_unexpanded()?;
        let mut depth = 0;
        loop {
            let mut piece = self.next_unexpanded()?;
            match piece.sym {
                sym::EOF => return Ok(None),
                sym::L_PAREN => depth += 1,
                sym::R_PAREN if depth == 0 => return Ok(Some(piece.loc)),
                sym::R_PAREN => depth -= 1,
                sym::COMMA if depth == 0 && !(call.parsed.is_variadic && call.is_in_last_argument()) => {
                    call.end_argument();
                    continue;
                }
                word => piece.is_painted |= self.expander.is_expanding(word),
            }
            call.pieces.push(piece);
        }
    }

    /// The positions of an argument in the call's pieces, once its macros are expanded.
    pub fn expanded_argument(&mut self, call: &mut Call<'_>, index: usize) -> Result<Range<usize>, Limit> {
        if let Some([start, end]) = call.arguments[index].expanded {
            return Ok(start as usize..end as usize);
        }
        let written = call.written(index);
        let range = self.expand_alone(&mut call.pieces, written)?;
        call.arguments[index].expanded = Some([range.start as u32, range.end as u32]);
        Ok(range)
    }
}
