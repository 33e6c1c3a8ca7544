//! Copies the tokens that one target sees, ready for lookahead and for skipping brackets.

use super::Parser;
use crate::source::{Symbol, sym};
use crate::syntax::MAX_NESTING;
use crate::syntax::ast::{Pos, Span};
use crate::syntax::stream::variations_from;

/// In C++, an operator that starts with `>` is split into one piece per character, so that each can
/// close a template bracket. A piece's `spelling` is the operator from there on.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub kind: Symbol,
    pub spelling: Symbol,
    pub pos: Pos,
    /// The index of an opening bracket's partner; the piece's own index if it has none.
    pub partner: u32,
    /// How far off the next `>` in the same brackets and statement is, or `u32::MAX`.
    pub to_greater: u32,
}

impl Piece {
    pub fn end(pos: Pos) -> Self {
        Self { kind: sym::EOF, spelling: sym::EOF, pos, partner: 0, to_greater: u32::MAX }
    }
}

impl Parser<'_> {
    /// The pieces of `spans` and then `sym::EOF`, or where brackets nest too deeply.
    pub(super) fn window(&self, spans: &[Span]) -> Result<Vec<Piece>, Pos> {
        let length: Pos = spans.iter().map(|span| span.end - span.start).sum();
        /// For the end, and for a few operators that are split.
        const SPARE: usize = 8;
        let mut pieces = Vec::with_capacity(length as usize + SPARE);
        for &Span { mut start, end } in spans {
            let variations = variations_from(self.stream.variations, start);
            for variation in variations.iter().take_while(|variation| variation.tokens.start < end) {
                if !self.is_among(variation.targets) {
                    self.copy(start, variation.tokens.start, &mut pieces);
                    start = variation.tokens.end;
                }
            }
            self.copy(start, end, &mut pieces);
        }
        push(&mut pieces, sym::EOF, sym::EOF, spans.last().map_or(0, |span| span.end));
        pair_brackets(&mut pieces)?;
        if self.stream.dialect.is_cpp() {
            measure_to_greater(&mut pieces);
        }
        Ok(pieces)
    }

    fn copy(&self, start: Pos, end: Pos, pieces: &mut Vec<Piece>) {
        let is_cpp = self.stream.dialect.is_cpp();
        for pos in start..end {
            let spelling = self.stream.tokens[pos as usize].sym;
            let parts: &[(Symbol, Symbol)] = match spelling {
                _ if spelling.is_pragma() => &[],
                sym::SHR | sym::LAUNCH_CLOSE | sym::GREATER_EQ | sym::SHR_ASSIGN if is_cpp => split(spelling),
                sym::LAUNCH_OPEN if pieces.last().is_some_and(|last| last.kind == sym::OPERATOR) => {
                    &[(sym::SHL, sym::SHL), (sym::LESS, sym::LESS)]
                }
                _ => &[(self.keywords.kind(spelling), spelling)],
            };
            parts.iter().for_each(|&(kind, spelling)| push(pieces, kind, spelling, pos));
        }
    }
}

/// The kind and spelling of each piece of an operator that starts with `>`.
pub(super) fn split(operator: Symbol) -> &'static [(Symbol, Symbol)] {
    use sym::{ASSIGN, GREATER, GREATER_EQ, LAUNCH_CLOSE, SHR, SHR_ASSIGN};
    match operator {
        SHR => &[(GREATER, SHR), (GREATER, GREATER)],
        LAUNCH_CLOSE => &[(GREATER, LAUNCH_CLOSE), (GREATER, SHR), (GREATER, GREATER)],
        GREATER_EQ => &[(GREATER, GREATER_EQ), (ASSIGN, ASSIGN)],
        SHR_ASSIGN => &[(GREATER, SHR_ASSIGN), (GREATER, GREATER_EQ), (ASSIGN, ASSIGN)],
        _ => &[(GREATER, GREATER)],
    }
}

fn push(pieces: &mut Vec<Piece>, kind: Symbol, spelling: Symbol, pos: Pos) {
    pieces.push(Piece { kind, spelling, partner: pieces.len() as u32, ..Piece::end(pos) });
}

/// Braces are trusted most: a `}` abandons any other bracket, and a lone `{` runs to the end.
fn pair_brackets(pieces: &mut [Piece]) -> Result<(), Pos> {
    let mut open: Vec<usize> = Vec::new();
    for index in 0..pieces.len() {
        let opener = match pieces[index].kind {
            sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE if open.len() == MAX_NESTING => {
                return Err(pieces[index].pos);
            }
            sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE => {
                open.push(index);
                continue;
            }
            sym::R_PAREN => sym::L_PAREN,
            sym::R_BRACKET => sym::L_BRACKET,
            sym::R_BRACE => {
                while open.pop_if(|top| pieces[*top].kind != sym::L_BRACE).is_some() {}
                sym::L_BRACE
            }
            _ => continue,
        };
        if let Some(top) = open.pop_if(|top| pieces[*top].kind == opener) {
            pieces[top].partner = index as u32;
        }
    }
    let last = pieces.len() as u32 - 1;
    for index in open {
        if pieces[index].kind == sym::L_BRACE {
            pieces[index].partner = last;
        }
    }
    Ok(())
}

fn measure_to_greater(pieces: &mut [Piece]) {
    for index in (0..pieces.len()).rev() {
        let next = pieces[index].partner as usize + 1;
        pieces[index].to_greater = match pieces[index].kind {
            sym::GREATER => 0,
            sym::SEMI | sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE => u32::MAX,
            _ => pieces.get(next).map_or(u32::MAX, |next| next.to_greater.saturating_add(1)),
        };
    }
}
