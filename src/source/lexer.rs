//! Splits spliced text into preprocessing tokens.

use memchr::memchr_iter;

use super::chunks::{Chunk, recent_word, run_end, run_length};
use super::lexicon::Lexicon;
use super::punctuators::{lone_punctuator, longest_punctuator};
use super::spliced::Spliced;
use super::{Symbol, TokenKind, sym};
use crate::options::Dialect;

/// The spellings in a text, such as that of a pragma token.
pub fn lex(text: &str, dialect: Dialect) -> Vec<Symbol> {
    let mut lexer = Lexer::new(text, dialect.into());
    std::iter::repeat_with(|| lexer.next_token().sym).take_while(|&symbol| symbol != sym::EOF).collect()
}

/// A token as it stands in its text.
#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub sym: Symbol,
    pub start: u32,
    pub after_space: bool,
    pub starts_line: bool,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub text: &'a str,
    /// Always the end of a token, so a position alone says whether the next token starts a line.
    pub at: usize,
    pub lexicon: Lexicon,
    /// The file that the text is from, since a raw string keeps its splices.
    pub(super) file: Option<&'a Spliced>,
    /// Where a comment starts that the text ends in.
    pub unterminated_comment: Option<u32>,
}

/// Written without branches, so that it is applied to a whole chunk at once.
#[inline(always)]
pub(super) fn is_ascii_word(byte: u8) -> bool {
    let lower_case = byte | 0x20;
    (lower_case.wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

const VERTICAL_TAB: u8 = 0x0b;
const FORM_FEED: u8 = 0x0c;
const BYTE_ORDER_MARK: &str = "\u{feff}";

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, lexicon: Lexicon) -> Self {
        Self { text, at: 0, lexicon, file: None, unterminated_comment: None }
    }

    pub fn of_file(file: &'a Spliced, lexicon: Lexicon) -> Self {
        Self { file: Some(file), ..Self::new(file.text(), lexicon) }
    }

    /// A copy that stands at an offset.
    pub fn moved_to(self, at: u32) -> Self {
        Self { at: at as usize, ..self }
    }

    /// Zero past the end.
    #[inline(always)]
    pub(super) fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    /// The character at an offset, unless it is ASCII.
    #[inline]
    fn wide_character(&self, at: usize) -> Option<char> {
        if self.byte(at).is_ascii() { None } else { self.text.get(at..)?.chars().next() }
    }

    /// Outside ASCII, all but white space is taken as part of a name.
    #[inline]
    fn wide_letter(&self, at: usize) -> Option<char> {
        self.wide_character(at).filter(|it| !it.is_whitespace())
    }

    /// `sym::EOF` at the end of the text.
    #[inline(always)]
    pub fn next_token(&mut self) -> Lexeme {
        self.token::<true>()
    }

    /// `sym::EOF` at the end of the line, which is not consumed.
    pub fn next_in_line(&mut self) -> Lexeme {
        self.token::<false>()
    }

    pub fn rest_of_line(&mut self) -> impl Iterator<Item = Lexeme> {
        std::iter::repeat_with(|| self.next_in_line()).take_while(|lexeme| lexeme.sym != sym::EOF)
    }

    /// The name in `"name"` or `<name>`, where a backslash or `//` means nothing, and whether it is angled.
    pub fn header_name(&mut self) -> Option<(&'a str, bool)> {
        let mut ahead = *self;
        ahead.skip_blanks::<false>();
        let is_angled = self.byte(ahead.at) == b'<';
        let rest = self.text[ahead.at..].strip_prefix(['<', '"'])?;
        let length = rest
            .find([if is_angled { '>' } else { '"' }, '\n'])
            .filter(|&at| !rest[at..].starts_with('\n'))?;
        self.at = ahead.at + length + 2;
        Some((&rest[..length], is_angled))
    }

    /// Moves past blanks and comments. Says whether a line started.
    #[inline(always)]
    pub fn skip_blanks<const ACROSS_LINES: bool>(&mut self) -> bool {
        // Whether a space comes next is hard to predict, so the first is passed without a branch.
        let at = self.at + usize::from(self.byte(self.at) == b' ');
        if matches!(self.byte(at), 0..=b' ' | b'/' | 0x80..) | (self.at == 0) {
            return self.skip_many_blanks::<ACROSS_LINES>();
        }
        self.at = at;
        false
    }

    #[inline]
    fn skip_many_blanks<const ACROSS_LINES: bool>(&mut self) -> bool {
        let mut starts_line = self.at == 0;
        let mut at = if starts_line && self.text.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK.len()
        } else {
            self.at
        };
        // Most often this is the end of a line.
        if ACROSS_LINES && self.byte(at) == b'\n' {
            (starts_line, at) = (true, at + 1);
        }
        loop {
            at = run_end(self.text.as_bytes(), at, |byte| (byte == b' ') | (byte == b'\t') | (byte == b'\r'));
            match self.byte(at) {
                b'\n' if ACROSS_LINES => {
                    starts_line = true;
                    at += 1;
                }
                b'/' if matches!(self.byte(at + 1), b'/' | b'*') => at = self.comment_end(at),
                VERTICAL_TAB | FORM_FEED => at += 1,
                // Such as a no-break space from a web page, which costs only a warning in Clang.
                0x80.. if let Some(blank) = self.wide_character(at).filter(|it| it.is_whitespace()) => {
                    at += blank.len_utf8()
                }
                _ => break,
            }
        }
        self.at = at;
        starts_line
    }

    pub(super) fn line_end(&self, from: usize) -> usize {
        run_end(self.text.as_bytes(), from, |byte| byte != b'\n')
    }

    pub(super) fn comment_end(&mut self, start: usize) -> usize {
        if self.byte(start + 1) == b'/' {
            return self.line_end(start);
        }
        let bytes = self.text.as_bytes();
        // The earliest that the closing slash can be is in `/**/`.
        let from = bytes.len().min(start + 3);
        let slash = memchr_iter(b'/', &bytes[from..]).map(|at| from + at).find(|&at| bytes[at - 1] == b'*');
        if slash.is_none() {
            self.unterminated_comment = Some(start as u32);
        }
        slash.map_or(bytes.len(), |at| at + 1)
    }

    #[inline(always)]
    fn token<const ACROSS_LINES: bool>(&mut self) -> Lexeme {
        let previous_end = self.at;
        let starts_line = self.skip_blanks::<ACROSS_LINES>();
        let start = self.at;
        let first = self.byte(start);
        let (sym, end) = match lone_punctuator(first, self.byte(start + 1)) {
            Some(symbol) => (symbol, start + 1),
            None if is_ascii_word(first) => self.word_or_number(start),
            None => self.other_token(start),
        };
        self.at = end;
        Lexeme { sym, start: start as u32, after_space: start != previous_end, starts_line }
    }

    pub(super) fn word_end(&self, mut at: usize) -> usize {
        let has_dollars = !self.lexicon.assembly;
        loop {
            at = run_end(self.text.as_bytes(), at, |byte| is_ascii_word(byte) | has_dollars & (byte == b'$'));
            match self.wide_letter(at) {
                Some(letter) => at += letter.len_utf8(),
                None => return at,
            }
        }
    }

    /// The end of a word that is shorter than a [`Chunk`], and the word padded with zeros.
    #[inline(always)]
    fn short_word(&self, start: usize) -> Option<(usize, u128)> {
        let chunk: &Chunk = self.text.as_bytes().get(start..)?.first_chunk()?;
        let length = run_length(chunk, is_ascii_word);
        // What follows can make it the start of a literal, or of a longer number or name.
        let goes_on = match *chunk.get(length)? {
            b'"' | b'\'' | b'$' | 0x80.. => true,
            b'.' | b'+' | b'-' => chunk[0].is_ascii_digit(),
            _ => false,
        };
        (!goes_on).then(|| (start + length, u128::from_le_bytes(*chunk) & !(u128::MAX << (8 * length))))
    }

    #[inline(always)]
    fn word_or_number(&self, start: usize) -> (Symbol, usize) {
        match self.short_word(start) {
            Some((end, padded)) => (recent_word(padded, || self.uncached_word(start).0), end),
            None => self.uncached_word(start),
        }
    }

    #[inline(never)]
    fn uncached_word(&self, start: usize) -> (Symbol, usize) {
        if self.byte(start).is_ascii_digit() {
            return self.spelling(TokenKind::Number, start, self.number_end(start));
        }
        let end = self.word_end(start);
        if matches!(self.byte(end), b'"' | b'\'')
            && let Some(literal) = self.prefixed_literal(start, end)
        {
            return literal;
        }
        self.spelling(TokenKind::Identifier, start, end)
    }

    #[inline(always)]
    pub(super) fn spelling(&self, kind: TokenKind, start: usize, end: usize) -> (Symbol, usize) {
        (Symbol::intern(kind, &self.text[start..end]), end)
    }

    fn other_token(&self, start: usize) -> (Symbol, usize) {
        match &self.text.as_bytes()[start..] {
            [] | [b'\n', ..] => (sym::EOF, start),
            [b'.', b'0'..=b'9', ..] => self.spelling(TokenKind::Number, start, self.number_end(start)),
            [b'"' | b'\'', ..] => self.literal(start, start),
            [0x80..=0xff, ..] => self.uncached_word(start),
            [b'$', ..] if !self.lexicon.assembly => self.uncached_word(start),
            rest => match longest_punctuator(rest, self.lexicon) {
                Some((symbol, length)) => (symbol, start + length),
                None => self.spelling(TokenKind::Other, start, start + 1),
            },
        }
    }

    pub(super) fn number_end(&self, start: usize) -> usize {
        let mut at = start + 1;
        loop {
            at += match (self.byte(at), self.byte(at + 1)) {
                (b'e' | b'E' | b'p' | b'P', b'+' | b'-') => 2,
                (b'\'', next) if self.lexicon.digit_separators && next.is_ascii_alphanumeric() => 2,
                (byte, _) if byte == b'.' || is_ascii_word(byte) => 1,
                (0x80.., _) if let Some(letter) = self.wide_letter(at) => letter.len_utf8(),
                _ => return at,
            };
        }
    }
}
