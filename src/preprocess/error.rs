//! What stops a file from being preprocessed at all.

use std::fmt;
use std::path::PathBuf;

use crate::source::{Place, ReadError};

#[derive(Debug)]
pub enum Error {
    /// The main file, or the one that an `#include` names.
    Read {
        path: PathBuf,
        cause: ReadError,
        included_at: Option<Place>,
    },
    Limit {
        limit: Limit,
        place: Place,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    IncludeDepth,
    IncludeCount,
    /// Of `#if` groups, of an `#if` expression, or of macro uses in arguments.
    Nesting,
    /// The tokens that one macro use copies, and the bytes that it pastes.
    Expansion,
    /// The same over a whole file and its headers, with their own tokens and text.
    TotalSize,
}

impl Limit {
    pub const fn value(self) -> usize {
        match self {
            Self::IncludeDepth => 200,
            Self::IncludeCount => 200_000,
            Self::Nesting => 1_000,
            Self::Expansion => 10_000_000,
            Self::TotalSize => 50_000_000,
        }
    }

    pub(super) fn check(self, amount: usize) -> Result<(), Self> {
        if amount > self.value() { Err(self) } else { Ok(()) }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, unit) = match self {
            Self::IncludeDepth => ("include depth", "levels"),
            Self::IncludeCount => ("include count", "includes"),
            Self::Nesting => ("preprocessor nesting", "levels"),
            Self::Expansion => ("macro expansion", "tokens for one use"),
            Self::TotalSize => ("preprocessed size", "tokens, macro expansion included"),
        };
        write!(out, "the {name} limit of {} {unit}", self.value())
    }
}

impl Error {
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::Limit { .. } | Self::Read { cause: ReadError::TooLarge(_), .. })
    }

    /// `None` when the main file itself cannot be read.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Read { included_at, .. } => included_at.as_ref(),
            Self::Limit { place, .. } => Some(place),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |place: &Place| format!("{}:{}", place.file.path.display(), place.line_and_column().0);
        match self {
            Self::Read { path, cause, included_at } => {
                let from = included_at.as_ref().map(|place| format!(", included at {}", line(place)));
                write!(out, "cannot read {}{}: {cause}", path.display(), from.unwrap_or_default())
            }
            Self::Limit { limit, place } => write!(out, "{} is past {limit}", line(place)),
        }
    }
}

impl std::error::Error for Error {}
