//! Builds a macro's replacement from its body and arguments: `#`, `##` and `__VA_OPT__`.
//!
//! An operand that gives no token leaves `sym::EMPTY`, the standard's placemarker, until pasting is done.

use std::ops::Range;

use super::Limit;
use super::arguments::Call;
use super::definition::Role;
use super::expander::Piece;
use super::scanner::Scanner;
use crate::source::lexer::Lexer;
use crate::source::{Loc, Symbol, TokenKind, sym};

/// What pasting counts as, against the limits.
const PASTED_BYTES_PER_TOKEN: usize = 4;

impl Scanner<'_> {
    pub fn substitute(&mut self, call: &mut Call<'_>) -> Result<Vec<Piece>, Limit> {
        let mut out = self.expander.buffer();
        self.substitute_range(call, 0..call.parsed.body.len(), &mut out)?;
        drop_placemarkers(&mut out, 0);
        Ok(out)
    }

    fn substitute_range(
        &mut self,
        call: &mut Call<'_>,
        range: Range<usize>,
        out: &mut Vec<Piece>,
    ) -> Result<(), Limit> {
        let body = &call.parsed.body[..range.end];
        let is_paste = |index: usize| body.get(index).is_some_and(|token| token.role == Role::Paste);
        let mut index = range.start;
        while index < range.end {
            if body[index].role == Role::Plain {
                out.push(call.body_piece(index));
                index += 1;
                continue;
            }
            let follows_paste = is_paste(index);
            index += usize::from(follows_paste);
            let (first, end) = (out.len(), call.operand_end(index));
            self.operand(call, index, follows_paste || is_paste(end), out)?;
            if !follows_paste {
                out[first].after_space = body[index].lexeme.after_space;
            } else if !call.is_variadic_after_comma(index) {
                self.paste(out, first, call.body_piece(index - 1).loc)?;
            } else if call.omits_variadic {
                drop_comma(out, first - 1);
            }
            index = end;
        }
        Ok(())
    }

    /// Adds at least one piece.
    #[inline]
    fn operand(
        &mut self,
        call: &mut Call<'_>,
        index: usize,
        as_written: bool,
        out: &mut Vec<Piece>,
    ) -> Result<(), Limit> {
        let (first, written) = (out.len(), call.body_piece(index));
        match call.parsed.body[index].role {
            Role::Plain | Role::Paste => out.push(written),
            Role::Parameter(parameter) => {
                let parameter = usize::from(parameter);
                let range = if as_written {
                    call.written(parameter)
                } else {
                    self.expanded_argument(call, parameter)?
                };
                self.add_work(range.len())?;
                out.extend_from_slice(&call.pieces[range]);
            }
            Role::Optional(close) => {
                if !self.expanded_argument(call, call.last_argument())?.is_empty() {
                    self.substitute_range(call, index + 2..close as usize, out)?;
                }
                if out[first..].iter().all(|piece| piece.sym == sym::EMPTY) {
                    out.truncate(first);
                }
            }
            Role::Stringify => self.stringify(call, index, out)?,
        }
        if out.len() == first {
            out.push(Piece { sym: sym::EMPTY, ..written });
        }
        Ok(())
    }

    fn stringify(&mut self, call: &mut Call<'_>, hash: usize, out: &mut Vec<Piece>) -> Result<(), Limit> {
        let first = out.len();
        self.operand(call, hash + 1, true, out)?;
        drop_placemarkers(out, first);
        self.add_work(out[first..].iter().map(|piece| piece.sym.text().len()).sum())?;
        let mut text = String::from('"');
        for (index, piece) in out.drain(first..).enumerate() {
            if index > 0 && piece.after_space {
                text.push(' ');
            }
            match piece.sym.kind() {
                TokenKind::String | TokenKind::Character => push_escaped(&mut text, piece.sym.text()),
                _ => text.push_str(piece.sym.text()),
            }
        }
        text.push('"');
        out.push(Piece { sym: Symbol::intern(TokenKind::String, &text), ..call.body_piece(hash) });
        Ok(())
    }

    /// Joins the piece at `right` to the one before it.
    fn paste(&mut self, out: &mut Vec<Piece>, right: usize, loc: Loc) -> Result<(), Limit> {
        let (before, after) = (out[right - 1], out[right]);
        out[right - 1] = match (before.sym, after.sym) {
            (_, sym::EMPTY) => before,
            (sym::EMPTY, _) => Piece { after_space: before.after_space, ..after },
            _ => {
                let mut text = std::mem::take(&mut self.expander.pasted);
                text.clear();
                text.extend([before.sym.text(), after.sym.text()]);
                self.add_work(text.len() / PASTED_BYTES_PER_TOKEN)?;
                let mut lexer = Lexer::new(&text, self.lexer.lexicon);
                let joined = lexer.next_token();
                if lexer.at < text.len() || joined.start > 0 {
                    if !self.lexer.lexicon.assembly {
                        let message = format!("pasting formed '{text}', an invalid preprocessing token");
                        self.error_at(loc, message);
                    }
                    out[right].after_space = false;
                    return Ok(());
                }
                self.expander.pasted = text;
                Piece::new(joined.sym, loc, before.after_space)
            }
        };
        out.remove(right);
        Ok(())
    }
}

fn drop_comma(pieces: &mut [Piece], comma: usize) {
    pieces[comma].sym = sym::EMPTY;
    if let Some(before) = pieces.iter_mut().rfind(|piece| piece.sym != sym::EMPTY) {
        before.lost_its_comma = true;
    }
}

fn drop_placemarkers(pieces: &mut Vec<Piece>, first: usize) {
    let Some(first) = (first..pieces.len()).find(|&index| pieces[index].sym == sym::EMPTY) else { return };
    let mut owes_space = false;
    let is_placemarker = |piece: &mut Piece| {
        piece.after_space |= owes_space;
        owes_space = piece.sym == sym::EMPTY && piece.after_space;
        piece.sym == sym::EMPTY
    };
    pieces.extract_if(first.., is_placemarker).for_each(drop);
}

/// Adds text as it is written inside a string literal.
pub fn push_escaped(literal: &mut String, text: &str) {
    for character in text.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            '\n' => literal.push_str("\\n"),
            _ => literal.push(character),
        }
    }
}
