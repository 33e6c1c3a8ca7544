//! Finds where string and character literals end.

use memchr::memmem;

use super::lexer::Lexer;
use super::{Symbol, TokenKind};

const LONGEST_RAW_DELIMITER: usize = 16;

impl Lexer<'_> {
    /// `None` unless the word before the quote is a literal's prefix in this dialect.
    pub(super) fn prefixed_literal(&self, start: usize, quote: usize) -> Option<(Symbol, usize)> {
        if let Some(end) = self.raw_string_end(start, quote) {
            return Some(self.raw_string(start, quote, self.suffix_end(end)));
        }
        let is_prefix = match &self.text[start..quote] {
            "L" => true,
            "u8" if self.byte(quote) == b'\'' => self.lexicon.utf8_characters,
            "u" | "U" | "u8" => self.lexicon.unicode_strings,
            _ => false,
        };
        is_prefix.then(|| self.literal(start, quote))
    }

    fn raw_string(&self, start: usize, quote: usize, end: usize) -> (Symbol, usize) {
        let Some(file) = self.file else { return self.spelling(TokenKind::String, start, end) };
        let as_written = file.place(quote as u32 + 1..end as u32);
        (Symbol::intern(TokenKind::String, &[&self.text[start..=quote], as_written.text()].concat()), end)
    }

    pub(super) fn raw_string_end(&self, start: usize, quote: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        if !self.lexicon.raw_strings
            || !matches!(&bytes[start..=quote], b"R\"" | b"LR\"" | b"uR\"" | b"UR\"" | b"u8R\"")
        {
            return None;
        }
        let body = &bytes[quote + 1..];
        let delimiter =
            &body[..body.iter().take(LONGEST_RAW_DELIMITER + 1).position(|&byte| byte == b'(')?];
        if delimiter.iter().any(|byte| !byte.is_ascii_graphic() || b")\\".contains(byte)) {
            return None;
        }
        let closing = [b")", delimiter, b"\""].concat();
        Some(memmem::find(body, &closing).map_or(bytes.len(), |at| quote + 1 + at + closing.len()))
    }

    /// Past the closing quote, or else the end of the line.
    pub(super) fn quoted_end(&self, quote: usize) -> Result<usize, usize> {
        let bytes = self.text.as_bytes();
        let mut at = quote + 1;
        loop {
            match bytes.get(at) {
                None | Some(b'\n') => return Err(at.min(bytes.len())),
                Some(b'\\') if self.byte(at + 1) != b'\n' => at += 2,
                Some(&byte) if byte == bytes[quote] => return Ok(at + 1),
                Some(_) => at += 1,
            }
        }
    }

    /// One that is not closed is a stray token up to the end of its line.
    pub(super) fn literal(&self, start: usize, quote: usize) -> (Symbol, usize) {
        let kind = if self.byte(quote) == b'"' { TokenKind::String } else { TokenKind::Character };
        match self.quoted_end(quote) {
            Ok(end) => self.spelling(kind, start, self.suffix_end(end)),
            Err(end) => {
                self.spelling(TokenKind::Other, start, start + self.text[start..end].trim_end().len())
            }
        }
    }

    /// A word that cannot be a literal's suffix is a token of its own, as in `"%"PRIu64`.
    fn suffix_end(&self, literal_end: usize) -> usize {
        let end = self.word_end(literal_end);
        let suffix = &self.text[literal_end..end];
        let is_suffix =
            suffix.starts_with('_') || matches!(suffix, "s" | "sv") && self.byte(literal_end - 1) == b'"';
        if self.lexicon.cpp && is_suffix { end } else { literal_end }
    }
}
