//! Recognises punctuators. Most are one byte, and are found in a table without a branch on which it is.

use super::lexicon::Lexicon;
use super::{Symbol, TokenKind, sym};

/// By byte, the punctuator that it is on its own, or `sym::EOF`.
const SINGLE: [Symbol; 256] = {
    let mut table = [sym::EOF; 256];
    let mut index = 0;
    while index < sym::ALL.len() {
        if let (symbol, text) = sym::ALL[index]
            && let (TokenKind::Punctuator, &[byte]) = (symbol.kind(), text.as_bytes())
        {
            table[byte as usize] = symbol;
        }
        index += 1;
    }
    table
};

const fn byte_set(bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    let mut index = 0;
    while index < bytes.len() {
        set[bytes[index] as usize] = true;
        index += 1;
    }
    set
}

/// The punctuator that `first` is, if `second` cannot make it part of a longer token.
#[inline(always)]
pub fn lone_punctuator(first: u8, second: u8) -> Option<Symbol> {
    const CAN_BE_FIRST: [bool; 256] = byte_set(b":<>=*&.+-!|/%^#");
    const CAN_BE_SECOND: [bool; 256] = byte_set(b":<>=*&.+-|%#0123456789");
    let symbol = SINGLE[usize::from(first)];
    let may_go_on = CAN_BE_FIRST[usize::from(first)] & CAN_BE_SECOND[usize::from(second)];
    ((symbol != sym::EOF) & !may_go_on).then_some(symbol)
}

/// The longest punctuator that a text starts with, and its length. A digraph gives the plain symbol.
#[inline]
pub fn longest_punctuator(text: &[u8], lexicon: Lexicon) -> Option<(Symbol, usize)> {
    let Lexicon { cpp, spaceship, assembly, .. } = lexicon;
    Some(match text {
        [b':', b':', ..] if !assembly => (sym::SCOPE, 2),
        [b':', b'>', ..] if !assembly => (sym::R_BRACKET, 2),
        [b'<', b'<', b'<', ..] if cpp => (sym::LAUNCH_OPEN, 3),
        [b'<', b'<', b'=', ..] => (sym::SHL_ASSIGN, 3),
        [b'<', b'<', ..] => (sym::SHL, 2),
        [b'<', b'=', b'>', ..] if spaceship => (sym::SPACESHIP, 3),
        [b'<', b'=', ..] => (sym::LESS_EQ, 2),
        [b'<', b':', b':', ..] if cpp && !matches!(text.get(3), Some(b':' | b'>')) => (sym::LESS, 1),
        [b'<', b':', ..] if !assembly => (sym::L_BRACKET, 2),
        [b'<', b'%', ..] if !assembly => (sym::L_BRACE, 2),
        [b'>', b'>', b'>', ..] if cpp => (sym::LAUNCH_CLOSE, 3),
        [b'>', b'>', b'=', ..] => (sym::SHR_ASSIGN, 3),
        [b'>', b'>', ..] => (sym::SHR, 2),
        [b'>', b'=', ..] => (sym::GREATER_EQ, 2),
        [b'=', b'=', ..] => (sym::EQ, 2),
        [b'*', b'=', ..] => (sym::STAR_ASSIGN, 2),
        [b'&', b'&', ..] => (sym::AND_AND, 2),
        [b'&', b'=', ..] => (sym::AMP_ASSIGN, 2),
        [b'.', b'.', b'.', ..] => (sym::ELLIPSIS, 3),
        [b'.', b'*', ..] if cpp => (sym::DOT_STAR, 2),
        [b'+', b'+', ..] => (sym::PLUS_PLUS, 2),
        [b'+', b'=', ..] => (sym::PLUS_ASSIGN, 2),
        [b'-', b'>', b'*', ..] if cpp => (sym::ARROW_STAR, 3),
        [b'-', b'>', ..] => (sym::ARROW, 2),
        [b'-', b'-', ..] => (sym::MINUS_MINUS, 2),
        [b'-', b'=', ..] => (sym::MINUS_ASSIGN, 2),
        [b'!', b'=', ..] => (sym::NOT_EQ, 2),
        [b'|', b'|', ..] => (sym::OR_OR, 2),
        [b'|', b'=', ..] => (sym::PIPE_ASSIGN, 2),
        [b'/', b'=', ..] => (sym::SLASH_ASSIGN, 2),
        [b'%', b'=', ..] => (sym::PERCENT_ASSIGN, 2),
        [b'%', b'>', ..] if !assembly => (sym::R_BRACE, 2),
        [b'%', b':', b'%', b':', ..] if !assembly => (sym::HASH_HASH, 4),
        [b'%', b':', ..] if !assembly => (sym::HASH, 2),
        [b'^', b'=', ..] => (sym::CARET_ASSIGN, 2),
        [b'#', b'#', ..] => (sym::HASH_HASH, 2),
        _ => (lone_punctuator(*text.first()?, 0)?, 1),
    })
}
