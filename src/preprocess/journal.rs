//! What a job asked of the files, and a fingerprint of the answers.
//!
//! A job that would get the same answers again would also give the same report.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ffi::OsString;
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::file::File;
use super::search::{Search, SearchPath};
use super::workspace::Snapshot;
use super::{Error, Input};
use crate::source::{SourceFile, Symbol, TokenKind};

/// Paths are kept as they were spelled, since reports show that.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Question {
    /// Which folders the options make the search path.
    Folders,
    /// A main file, or one that assembly includes.
    Source(OsString),
    /// A header at one place, such as beside its includer.
    Header(OsString),
    /// The first header of a name on the search path, from an index on.
    OnPath { name: Cow<'static, str>, first: usize },
}

pub(super) enum Answer {
    Folders(Arc<SearchPath>),
    /// With its place on the search path, if it was found there.
    File(Arc<File>, Option<usize>),
    Absent,
    Unreadable(String),
}

impl Answer {
    pub fn of<T>(search: &Result<Option<T>, Error>, if_found: impl FnOnce(&T) -> Self) -> Self {
        match search {
            Ok(found) => found.as_ref().map_or(Self::Absent, if_found),
            Err(error) => Self::Unreadable(error.to_string()),
        }
    }
}

/// The questions that one workspace was asked.
pub struct Journal {
    /// In order. One is repeated only if its answer changed meanwhile, and then no later journal is equal.
    pub questions: Vec<Question>,
    /// The files among the answers, in order.
    pub files: Vec<Arc<SourceFile>>,
    pub fingerprint: u128,
}

impl Journal {
    pub(super) fn new(lookups: &[(Question, Answer)]) -> Self {
        let (mut questions, mut files) = (Vec::new(), Vec::new());
        let mut hasher = Xxh3Default::new();
        let mut seen = FxHashSet::default();
        // `#pragma once` depends on which paths lead to one file. Numbering them hides that saving changes an inode.
        let mut identities = FxHashMap::default();
        for (question, answer) in lookups {
            let digest = match answer {
                Answer::File(file, index) => Some((file.digest(), *index)),
                _ => None,
            };
            if !seen.insert((question, digest)) {
                continue;
            }
            questions.push(question.clone());
            (std::mem::discriminant(answer), digest).hash(&mut hasher);
            match answer {
                Answer::Folders(path) => path.folders.hash(&mut hasher),
                Answer::File(file, _) => {
                    identities.entry(file.once).or_insert(files.len()).hash(&mut hasher);
                    files.push(file.spliced.source.clone());
                }
                Answer::Absent => {}
                Answer::Unreadable(cause) => cause.hash(&mut hasher),
            }
        }
        Self { questions, files, fingerprint: hasher.digest128() }
    }
}

/// Only the snapshot's journal takes notice of the answers.
pub(super) fn ask(snapshot: &Snapshot, input: &Input<'_>, questions: &[Question]) {
    let folders = LazyCell::new(|| snapshot.search_path(input.options));
    let search = || Search { snapshot, path: &folders, input };
    for question in questions {
        match question {
            Question::Folders => _ = LazyCell::force(&folders),
            Question::Source(path) => _ = snapshot.load(Path::new(path)),
            Question::Header(path) => _ = search().header_at(Path::new(path)),
            Question::OnPath { name, first } => {
                _ = search().first_on_path(Symbol::intern(TokenKind::Other, name), *first);
            }
        }
    }
}
