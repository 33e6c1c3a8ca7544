//! `compile_commands.json`: finding it, and looking up a file's commands.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashMap;

use super::command::{Command, Destination, Entry};
use super::paths::{BYTE_ORDER_MARK, identity, read_up_to, require_existing, shared_depth, shown};
use crate::options::Language;

pub const DATABASE_NAME: &str = "compile_commands.json";

/// Far above that of a source file, since Bazel's have an entry for every header.
const SIZE_LIMIT: u64 = 512 << 20;

/// Where a database for the files in `folder` may be, nearest first.
pub fn database_places(folder: &Path) -> impl Iterator<Item = PathBuf> {
    folder.ancestors().flat_map(|above| [above.join(DATABASE_NAME), above.join("build").join(DATABASE_NAME)])
}

#[derive(Debug)]
pub struct Database {
    pub path: PathBuf,
    /// By the file's [`identity`].
    entries: BTreeMap<PathBuf, Vec<Entry>>,
    /// The files that are compiled for an AMD GPU, with their languages.
    gpu_files: OnceLock<Vec<(PathBuf, Option<Language>)>>,
}

impl Database {
    /// `location` is the file or its folder.
    pub fn load(location: &Path) -> Result<Self> {
        let path = locate(location)?;
        let list: Vec<Entry> =
            serde_json::from_str(read_up_to(&path, SIZE_LIMIT)?.text.trim_start_matches(BYTE_ORDER_MARK))
                .with_context(|| format!("{} is not a compilation database", shown(&path)))?;
        let mut entries = BTreeMap::<_, Vec<_>>::new();
        let mut folders = FolderIdentities::default();
        for entry in list {
            let mut entry = entry.placed_in(path.parent().unwrap_or(&path)).with_context(|| shown(&path))?;
            entry.file = folders.resolve_folder_of(&entry.file);
            let identity = if entry.file.is_symlink() { identity(&entry.file) } else { entry.file.clone() };
            entries.entry(identity).or_default().push(entry);
        }
        Ok(Self { path, entries, gpu_files: OnceLock::new() })
    }

    /// A file that is a link keeps the link's name and folder, by which the compiler finds its headers.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.entries.values().map(|entries| entries[0].file.clone())
    }

    /// The file's commands that come nearest to compiling it for an AMD GPU.
    pub fn commands(&self, file: &Path) -> Result<Vec<Command>> {
        self.entries.get(&identity(file)).map_or(Ok(Vec::new()), |entries| self.best_commands(entries))
    }

    /// The GPU commands of the nearest file in `language`, or in any language if that is not known.
    pub fn borrow_commands(&self, file: &Path, language: Option<Language>) -> Result<Vec<Command>> {
        let file = identity(file);
        let suitable = self.gpu_files().iter().filter(|(_, own)| language.is_none() || *own == language);
        let nearest = suitable.min_by_key(|(other, _)| {
            let is_namesake = other.file_stem() == file.file_stem();
            (Reverse(shared_depth(&file, other)), !is_namesake, other.components().count())
        });
        nearest.map_or(Ok(Vec::new()), |(other, _)| self.best_commands(&self.entries[other]))
    }

    fn gpu_files(&self) -> &[(PathBuf, Option<Language>)] {
        let gpu_file = |(file, entries): (&PathBuf, &Vec<Entry>)| {
            let command = self.best_commands(entries).ok()?.into_iter().next()?;
            (command.destination == Destination::AmdGpu).then(|| (file.clone(), command.language))
        };
        self.gpu_files.get_or_init(|| self.entries.iter().filter_map(gpu_file).collect())
    }

    fn best_commands(&self, entries: &[Entry]) -> Result<Vec<Command>> {
        let read = |entry: &Entry| {
            let which = || format!("{}: the command for '{}'", shown(&self.path), shown(&entry.file));
            entry.command().with_context(which)
        };
        let mut commands = entries.iter().map(read).collect::<Result<Vec<_>>>()?;
        let best = commands.iter().map(|command| command.destination).min();
        commands.retain(|command| Some(command.destination) == best);
        Ok(commands)
    }
}

/// Resolving every file's whole path would take a third of the system calls of a run on one file.
#[derive(Default)]
struct FolderIdentities(FxHashMap<PathBuf, PathBuf>);

impl FolderIdentities {
    fn resolve_folder_of(&mut self, file: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else { return identity(file) };
        self.0.entry(folder.into()).or_insert_with(|| identity(folder)).join(name)
    }
}

fn locate(location: &Path) -> Result<PathBuf> {
    require_existing(location)?;
    let file = if location.is_dir() { location.join(DATABASE_NAME) } else { location.into() };
    if !file.exists() {
        bail!(
            "'{}' has no {DATABASE_NAME}; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
            shown(location)
        );
    }
    Ok(file)
}
