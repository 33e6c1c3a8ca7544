//! Interned token spellings.

use std::sync::Once;

use super::interner::{Interner, TAG_BITS, TAG_MASK};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Keywords too: which words are reserved depends on the dialect.
    Identifier,
    Punctuator,
    Number,
    /// With its prefix, quotes and suffix.
    String,
    Character,
    /// A whole `#pragma` or `_Pragma` that bears on the analysis; the text follows that word.
    Pragma,
    Other,
}

/// A spelling and its kind. Equal spellings of one kind are equal symbols.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

#[inline]
fn interner() -> &'static Interner {
    static INTERNER: Interner = Interner::new();
    static KNOWN_SYMBOLS: Once = Once::new();
    KNOWN_SYMBOLS.call_once(|| {
        for &(symbol, text) in super::sym::ALL {
            let id = INTERNER.intern(symbol.kind() as u32, text);
            debug_assert_eq!(id, symbol.0, "`{text}` is listed twice");
        }
    });
    &INTERNER
}

impl Symbol {
    pub(super) const fn new(index: u32, kind: TokenKind) -> Self {
        Self(index << TAG_BITS | kind as u32)
    }

    pub fn identifier(text: &str) -> Self {
        Self::intern(TokenKind::Identifier, text)
    }

    #[inline]
    pub fn intern(kind: TokenKind, text: &str) -> Self {
        Self(interner().intern(kind as u32, text))
    }

    #[inline]
    pub fn text(self) -> &'static str {
        interner().text(self.0)
    }

    /// A dense index, below [`Symbol::count`], for tables keyed by symbol.
    pub fn index(self) -> usize {
        (self.0 >> TAG_BITS) as usize
    }

    pub fn count() -> usize {
        interner().count()
    }

    pub const fn kind(self) -> TokenKind {
        use TokenKind::*;
        [Identifier, Punctuator, Number, String, Character, Pragma, Other, Other]
            [(self.0 & TAG_MASK) as usize]
    }

    pub fn is_pragma(self) -> bool {
        self.0 & TAG_MASK == TokenKind::Pragma as u32
    }

    pub fn is_identifier(self) -> bool {
        self.0 & TAG_MASK == TokenKind::Identifier as u32
    }
}

impl std::fmt::Debug for Symbol {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "`{}`", self.text())
    }
}

impl std::fmt::Display for Symbol {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.text())
    }
}

macro_rules! known_symbols {
    ($($name:ident $kind:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name),* }
        $(pub const $name: Symbol = Symbol::new(Index::$name as u32, TokenKind::$kind);)*
        /// In index order.
        pub const ALL: &[(Symbol, &str)] = &[$(($name, $text)),*];
    };
}
pub(super) use known_symbols;
