//! The names of a checkout's files.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::root::is_shared;
use crate::project::discovery::git_walker;

pub struct Index {
    /// Absolute, and in order.
    pub files: Vec<PathBuf>,
    /// Positions in `files`.
    by_name: FxHashMap<OsString, Vec<usize>>,
}

impl Index {
    /// What is excluded from checking is listed, since its headers are still included.
    pub fn of(root: &Path, starts: &[PathBuf]) -> Self {
        let mut files = files_below(root);
        for start in starts.iter().filter(|start| start.starts_with(root) && *start != root) {
            if !files.iter().any(|file| file.starts_with(start)) {
                files.extend(files_below(start));
                files.sort();
            }
        }
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (position, file) in files.iter().enumerate() {
            by_name.entry(file.file_name().unwrap_or_default().to_owned()).or_default().push(position);
        }
        Self { files, by_name }
    }

    /// The files of one name anywhere below a folder.
    pub fn named_below<'a>(&'a self, name: &OsStr, folder: &Path) -> impl Iterator<Item = &'a Path> {
        let named = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let first = named.partition_point(|&position| self.files[position].as_path() < folder);
        let from_first = named[first..].iter().map(|&position| self.files[position].as_path());
        from_first.take_while(move |file| file.starts_with(folder))
    }
}

/// Git's rules count only for folders. Projects track files that the rules name, such as `*.cuh`, and a header that a
/// build left beside its template is the best one to read.
fn files_below(root: &Path) -> Vec<PathBuf> {
    let mut rules = git_walker(root).ignore(false).git_exclude(false).build_matchers().remove(0);
    let (mut files, mut folders) = (Vec::new(), vec![root.to_path_buf()]);
    while let Some(folder) = folders.pop() {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        for entry in entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            let path = entry.path();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.push(path);
            } else if !is_shared(root)
                && !rules.matched(path.strip_prefix(root).unwrap_or(&path), true).is_ignore()
            {
                folders.push(path);
            }
        }
    }
    files.sort_unstable();
    files
}
