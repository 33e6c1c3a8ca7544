//! Where to look for a closed source that includes a header.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use super::settings::Settings;
use crate::project::{FileKind, shared_depth};

/// Each one that is tried has to be preprocessed.
const MOST_CANDIDATES: usize = 48;

/// The sources of the compile commands and of the header's folder, likeliest includers first.
pub fn candidates(header: &Path, settings: &Settings) -> Vec<PathBuf> {
    let mut sources = settings.compiled_files(header);
    if let Some(Ok(siblings)) = header.parent().map(fs::read_dir) {
        sources.extend(siblings.flatten().map(|entry| entry.path()));
    }
    sources.retain(|path| FileKind::of(path).is_some_and(|kind| !kind.is_header()));
    sources.sort_by_cached_key(|source| {
        let is_namesake = source.file_stem() == header.file_stem();
        (!is_namesake, Reverse(shared_depth(source, header)), source.clone())
    });
    sources.dedup();
    sources.truncate(MOST_CANDIDATES);
    sources
}
