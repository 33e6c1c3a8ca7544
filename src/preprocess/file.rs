//! A file that is ready to scan, with what was learned from scanning it.

use std::fs::Metadata;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, OnceLock, RwLock};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_128;

use super::guards::GuardCache;
use super::macro_table::hidden_name;
use super::stretch::{FileState, Recording, Stretch};
use crate::source::lexer::Lexer;
use crate::source::lexicon::Lexicon;
use crate::source::spliced::Spliced;
use crate::source::{SourceFile, Strings, Symbol, sym};

/// How many results are kept for one stretch, so that memory does not grow with edits or main files.
const VARIANTS: usize = 12;

/// Tells whether a file on disk has changed.
#[derive(Debug, PartialEq, Eq)]
pub struct Version {
    modified: Option<SystemTime>,
    length: u64,
    identity: Symbol,
}

impl Version {
    pub fn of(path: &Path, metadata: &Metadata) -> Self {
        Self {
            modified: metadata.modified().ok(),
            length: metadata.len(),
            identity: identity(path, Some(metadata)),
        }
    }
}

/// A name that is the same for all paths to one file.
fn identity(path: &Path, metadata: Option<&Metadata>) -> Symbol {
    match metadata {
        #[cfg(unix)]
        Some(metadata) => {
            use std::os::unix::fs::MetadataExt;
            hidden_name(&format!("<file {} {}>", metadata.dev(), metadata.ino()))
        }
        _ => hidden_name(&format!("<file {}>", real_path(path).display())),
    }
}

/// The path without links, also of a file that is not saved yet.
pub fn real_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let in_real_folder = || Some(dunce::canonicalize(absolute.parent()?).ok()?.join(absolute.file_name()?));
    dunce::canonicalize(&absolute).ok().or_else(in_real_folder).unwrap_or(absolute)
}

/// By configuration and offset, the oldest first.
type Memo = FxHashMap<(u32, u32), Vec<Arc<Stretch>>>;

#[derive(Debug)]
pub struct File {
    pub spliced: Spliced,
    /// `None` for text that is not from disk.
    pub version: Option<Version>,
    /// The name under which `#pragma once` marks it in the macro table.
    pub once: Symbol,
    /// The macro of an `#ifndef` around the whole file.
    pub guard: OnceLock<Symbol>,
    pub(super) guard_cache: GuardCache,
    real_path: OnceLock<PathBuf>,
    digest: OnceLock<u128>,
    defined_names: OnceLock<FxHashSet<Symbol>>,
    /// How many runs have read it, up to two.
    uses: AtomicU8,
    memo: RwLock<Memo>,
}

impl File {
    fn new(spliced: Spliced, version: Option<Version>, once: Symbol) -> Arc<Self> {
        Arc::new(Self {
            spliced,
            version,
            once,
            guard: OnceLock::new(),
            guard_cache: GuardCache::default(),
            real_path: OnceLock::new(),
            digest: OnceLock::new(),
            defined_names: OnceLock::new(),
            uses: AtomicU8::new(0),
            memo: RwLock::default(),
        })
    }

    pub fn from_disk(source: SourceFile, metadata: &Metadata) -> Arc<Self> {
        let version = Version::of(&source.path, metadata);
        let once = version.identity;
        Self::new(Spliced::new(Arc::new(source)), Some(version), once)
    }

    pub fn from_buffer(source: SourceFile) -> Arc<Self> {
        let once = identity(&source.path, None);
        Self::new(Spliced::new(Arc::new(source)), None, once)
    }

    /// Text that has a name but no path.
    pub fn built_in(name: &str, text: String) -> Arc<Self> {
        Self::new(Spliced::new(Arc::new(SourceFile::new(name.into(), text))), None, hidden_name(name))
    }

    /// The text that some of its string literals hold.
    pub fn within_literals(&self, numbers: Range<usize>) -> Arc<Self> {
        Self::new(Strings::of(self.spliced.source.clone()).contents(numbers), None, self.once)
    }

    /// The name in each `#define`, whatever condition it stands under.
    pub fn defined_names(&self, lexicon: Lexicon) -> &FxHashSet<Symbol> {
        self.defined_names.get_or_init(|| {
            let mut lexer = Lexer::new(self.spliced.text(), lexicon);
            let mut names = FxHashSet::default();
            while let Some(directive) = lexer.next_directive() {
                if directive == sym::DEFINE {
                    names.insert(lexer.next_in_line().sym);
                }
            }
            names
        })
    }

    pub fn path(&self) -> &Path {
        &self.spliced.source.path
    }

    pub fn real_path(&self) -> &Path {
        self.real_path.get_or_init(|| real_path(self.path()))
    }

    /// A hash of its text.
    pub fn digest(&self) -> u128 {
        *self.digest.get_or_init(|| xxh3_128(self.spliced.source.text.as_bytes()))
    }

    pub fn count_use(&self) {
        if !self.is_shared() {
            self.uses.fetch_add(1, Ordering::Relaxed);
        }
    }

    pub fn is_shared(&self) -> bool {
        self.uses.load(Ordering::Relaxed) > 1
    }

    fn memo_key(configuration: u32, start: &FileState) -> (u32, u32) {
        (configuration, start.cursors.last().map_or(u32::MAX, |cursor| cursor.at))
    }

    /// A stretch that was scanned from the same state, and whose recording still `holds`.
    pub fn recall(
        &self,
        configuration: u32,
        start: &FileState,
        holds: impl Fn(&Recording) -> bool,
    ) -> Option<Arc<Stretch>> {
        let memo = self.memo.read().expect("no panic under this lock");
        let mut variants = memo.get(&Self::memo_key(configuration, start))?.iter().rev();
        variants.find(|it| it.recording.as_ref().is_some_and(|it| it.start == *start && holds(it))).cloned()
    }

    pub fn remember(&self, configuration: u32, stretch: &Arc<Stretch>) {
        let Some(recording) = &stretch.recording else { return };
        let mut memo = self.memo.write().expect("no panic under this lock");
        let variants = memo.entry(Self::memo_key(configuration, &recording.start)).or_default();
        if variants.len() == VARIANTS {
            variants.remove(0);
        }
        variants.push(stretch.clone());
    }
}
