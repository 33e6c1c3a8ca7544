//! Files, tokens and where they come from.

mod chunks;
mod file;
pub(crate) mod interner;
mod known_symbols;
pub(crate) mod lexer;
pub(crate) mod lexicon;
pub(crate) mod literal;
pub(crate) mod operators;
mod place;
mod punctuators;
mod quotes;
mod skip;
pub(crate) mod spliced;
pub(crate) mod stable_list;
mod strings;
mod symbol;

pub use file::SourceFile;
pub(crate) use file::{MAX_FILE_SIZE, ReadError};
pub use lexer::lex;
pub(crate) use place::Origin;
pub use place::Place;
pub(crate) use skip::comments;
pub(crate) use strings::Strings;
pub use symbol::{Symbol, TokenKind};

pub mod sym {
    pub use super::known_symbols::*;
}

/// Where a token comes from; `preprocess::Unit::origin` spells it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loc(pub u32);

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub sym: Symbol,
    pub loc: Loc,
}

const _: () = assert!(size_of::<Token>() == 8);

/// Tokens that only some targets see.
#[derive(Clone, Debug)]
pub struct Variation {
    pub tokens: std::ops::Range<u32>,
    pub targets: crate::target_set::TargetSet,
}
