//! Finds the files to check.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use ignore::WalkBuilder;
use rustc_hash::FxHashSet;

use super::Project;
use super::config::Config;
use super::file_kind::FileKind;
use super::paths::{absolute, identity, require_existing, shown};
use crate::source::SourceFile;

const IGNORE_FILE_NAME: &str = ".gfxlintignore";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Provenance {
    /// The user asked for this very file, so it is checked whatever it looks like.
    Named,
    /// It turned up in a folder, and is checked only if it looks like code for AMD GPUs.
    Found,
    /// A compilation database lists it, and it is checked only if its command may be for AMD GPUs.
    Listed,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub provenance: Provenance,
    /// The text of standard input or of an unsaved buffer, which the workspace must hold as well.
    pub text: Option<Arc<SourceFile>>,
}

impl Source {
    pub fn new(path: PathBuf, provenance: Provenance) -> Self {
        Self { path, provenance, text: None }
    }
}

#[derive(Default)]
pub struct Sources {
    /// Each once, in a stable order.
    pub files: Vec<Source>,
    /// Why some folders, which may hold more, could not be read.
    pub failures: Vec<String>,
    /// The files that are there only because they include a header that was given, the most telling first.
    pub includers: Vec<PathBuf>,
}

impl Project {
    /// The sources of a chosen database, else of the working directory.
    pub fn default_sources(&self) -> Result<Sources> {
        let here = Path::new(".");
        if self.chosen_database(here)?.is_none() {
            return self.sources_at(vec![Source::new(here.into(), Provenance::Named)]);
        }
        let (config, database) = (self.config_for(here)?, self.database_for(here)?);
        let listed = database.iter().flat_map(|database| database.files());
        let wanted = listed.filter(|path| !self.is_excluded(path, &config));
        let files = wanted.map(|path| Source::new(path, Provenance::Listed)).collect();
        Ok(Sources { files, ..Sources::default() })
    }

    /// Replaces each folder by the sources in it, and adds to each header the sources that include it. A file that is
    /// given as [`Provenance::Found`] stays only if a search of the working directory would have found it.
    pub fn sources_at(&self, given: Vec<Source>) -> Result<Sources> {
        let folders = given.iter().filter(|source| source.path.is_dir()).map(|source| absolute(&source.path));
        self.given_folders.get_or_init(|| folders.collect());
        let mut is_left_out = self.left_out_test();
        let mut sources = Sources::default();
        let mut headers = Vec::new();
        for source in given {
            let path = &source.path;
            if source.text.is_none() {
                require_existing(path)?;
            }
            if source.text.is_none() && path.is_dir() {
                self.add_folder(path, &mut sources)?;
            } else if source.provenance == Provenance::Named || !is_left_out(path) {
                if FileKind::of(path).is_some_and(FileKind::is_header) {
                    headers.push(path.clone());
                }
                sources.files.push(source);
            }
        }
        sources.includers = self.further_includers(&headers, &sources.files);
        sources.includers.retain(|path| !is_left_out(path));
        sources
            .files
            .extend(sources.includers.iter().map(|path| Source::new(path.clone(), Provenance::Found)));
        sources.files = in_order_once(sources.files);
        Ok(sources)
    }

    /// The sources that may include some GPU headers, and that are not among those of the run.
    pub(super) fn outside_includers<'a>(
        &self,
        headers: impl Iterator<Item = &'a Source>,
        run: &Sources,
    ) -> Vec<Source> {
        let mut known: FxHashSet<_> = run.files.iter().map(|source| absolute(&source.path)).collect();
        let mut is_left_out = self.left_out_test();
        let mut includers = Vec::new();
        for header in headers {
            let checkout = self.checkout_for(&header.path);
            let is_all_in_run =
                self.given_folders.get().is_some_and(|folders| folders.contains(&checkout.root));
            if !is_all_in_run && checkout.reach(&header.path, None, &[]).has_gpu_code() {
                includers.extend(
                    self.includers(&header.path).into_iter().filter(|path| known.insert(path.clone())),
                );
            }
        }
        includers.retain(|path| !is_left_out(path));
        includers.into_iter().map(|path| Source::new(path, Provenance::Found)).collect()
    }

    /// Tells whether a search of the working directory would leave out a file.
    fn left_out_test(&self) -> impl FnMut(&Path) -> bool {
        let here = Path::new(".");
        let mut ignore_rules = None;
        move |path| {
            let rules = ignore_rules.get_or_insert_with(|| walker(here).build_matchers().remove(0));
            rules.normalize(path).is_some_and(|relative| rules.matched(relative, false).is_ignore())
                || self.is_excluded(path, &self.config_for(here).unwrap_or_default())
        }
    }

    fn add_folder(&self, folder: &Path, sources: &mut Sources) -> Result<()> {
        let config = self.config_for(folder)?;
        for entry in entries(folder) {
            match entry {
                Ok(path) | Err(Unreadable { path, .. }) if self.is_excluded(&path, &config) => {}
                Ok(path) => sources.files.push(Source::new(path, Provenance::Found)),
                Err(unreadable) => sources.failures.push(unreadable.message),
            }
        }
        Ok(())
    }

    /// The configuration of the place where the search began counts as well as the file's own, since a bundled
    /// project may bring its own. If the file's own is broken, checking the file will say so.
    fn is_excluded(&self, path: &Path, outer: &Config) -> bool {
        outer.excludes(path) || self.config_for(path).is_ok_and(|own| own.excludes(path))
    }
}

/// Of several names for one file, keeps the one without links, which the configuration's patterns are written for.
fn in_order_once(sources: Vec<Source>) -> Vec<Source> {
    let mut sources: Vec<_> = sources.into_iter().map(|source| (identity(&source.path), source)).collect();
    sources.sort_by_cached_key(|(identity, source)| {
        let is_linked = *identity != absolute(&source.path);
        (source.text.is_none(), source.provenance, is_linked, source.path.clone())
    });
    let mut seen = FxHashSet::default();
    sources.into_iter().filter_map(|(identity, source)| seen.insert(identity).then_some(source)).collect()
}

/// The files below `folder` that have a source extension and are neither hidden nor ignored, in order.
pub fn walk(folder: &Path) -> Result<Vec<PathBuf>> {
    entries(folder).map(|entry| entry.map_err(|unreadable| anyhow!(unreadable.message))).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Unreadable>> {
    walker(folder).sort_by_file_name(Ord::cmp).build().filter_map(|entry| match entry {
        Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => None,
        Ok(entry) => FileKind::of(entry.path()).map(|_| Ok(entry.into_path())),
        Err(error) => Unreadable::of(&error).map(Err),
    })
}

fn walker(folder: &Path) -> WalkBuilder {
    let mut walker = git_walker(folder);
    walker.follow_links(true).add_custom_ignore_filename(IGNORE_FILE_NAME);
    walker
}

/// Leaves out hidden files and those that Git ignores.
pub fn git_walker(folder: &Path) -> WalkBuilder {
    // As for Git, a `.gitignore` above the repository has no say in it. Outside a repository they all count.
    let is_in_repository = identity(folder).ancestors().any(|above| above.join(".git").exists());
    let mut walker = WalkBuilder::new(folder);
    walker.require_git(is_in_repository);
    walker
}

struct Unreadable {
    path: PathBuf,
    message: String,
}

impl Unreadable {
    /// `None` if no source can be lost by it: a flaw in an ignore file, or a link that leads nowhere or in a circle.
    fn of(error: &ignore::Error) -> Option<Self> {
        let ignore::Error::WithPath { path, err } = error else { return None };
        let kind = err.io_error()?.kind();
        let is_dead_link = path.is_symlink() && kind != ErrorKind::PermissionDenied;
        let message = format!("cannot read '{}': {kind}", shown(path));
        (!is_dead_link && !path.is_file()).then(|| Self { path: path.clone(), message })
    }
}
