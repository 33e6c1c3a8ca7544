//! From what a user asks for to the jobs that answer it, and from their reports to one result.
//!
//! A [`Project`] turns a [`Source`] into a [`Plan`] by its configuration and compile commands. The language server
//! stops there; [`Project::run`] goes on to check many sources and merge their [`Results`].

mod assembly;
mod assumptions;
mod baseline;
mod build;
pub mod cache;
mod candidate;
mod checkout;
mod command;
mod config;
mod database;
mod discovery;
mod file_check;
mod file_kind;
mod flags;
mod gpus;
mod includers;
mod infer;
mod init;
mod jobs;
mod kernel_strings;
mod layers;
mod levels;
mod location;
mod memo;
mod paths;
mod plan;
mod platform;
mod results;
mod review;
mod run;
mod signs;
mod suppress;
mod targets;
mod trail;
mod variants;
mod versions;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
pub use baseline::Baseline;
pub(crate) use baseline::Earlier;
use checkout::{Checkout, root_of};
pub(crate) use config::{CONFIG_NAME, Config, Settings};
pub(crate) use database::{DATABASE_NAME, Database, database_places};
pub(crate) use discovery::walk;
pub use discovery::{Provenance, Source, Sources};
pub(crate) use file_kind::FileKind;
pub(crate) use flags::{Flags, PORTABLE_TRIPLE, is_amd_triple, language_named, split_command};
pub use gpus::DEFAULT_GPUS;
pub(crate) use gpus::{Gpu, GpuChoice};
pub(crate) use levels::rule_named;
pub(crate) use location::{Location, start_of_file};
use memo::Memo;
pub(crate) use paths::{absolute, identity, read_text, require_existing, shown, write_atomically};
pub(crate) use plan::Plan;
pub use results::Results;
pub(crate) use results::{
    Coverage, Diagnostic, FileOutcome, Key, Obstacle, Remark, Verdicts, add_coverage, all_gpus,
};
pub use run::RunOptions;
pub(crate) use run::{Analyse, contain_faults};
pub(crate) use suppress::suppression_comment;
pub(crate) use targets::Rejection;
use targets::Targets;
pub(crate) use trail::{RemarkKind, trail};
pub(crate) use versions::Version;

use crate::options::Language;
use crate::toolchain::Toolchain;

/// What the command line says. It outranks the configuration.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub settings: Settings,
    /// `-x`.
    pub language: Option<Language>,
    /// `-p`: a compilation database or its folder.
    pub database: Option<PathBuf>,
    /// `--config`: used for every file in place of the nearest one.
    pub config: Option<PathBuf>,
    /// `--isolated`: look for no configuration and no database.
    pub isolated: bool,
    pub deny_warnings: bool,
    /// Makes the run one of the state that `--diff` or `--since-clang` compares with.
    pub earlier: Arc<Earlier>,
}

/// Reads each configuration, database, overlay and checkout once. Make a new one when they change.
#[derive(Default)]
pub struct Project {
    request: Request,
    /// By folder, or by the file that `--config` names.
    configs: Memo<PathBuf, Arc<Config>>,
    nearest_databases: Memo<PathBuf, Option<PathBuf>>,
    databases: Memo<PathBuf, Arc<Database>>,
    /// The folders that the user asked to check.
    given_folders: OnceLock<Vec<PathBuf>>,
    checkouts_by_folder: Memo<PathBuf, Arc<Checkout>>,
    checkouts_by_root: Memo<PathBuf, Arc<Checkout>>,
    /// By Clang version and overlays.
    toolchains: Memo<(u8, Vec<PathBuf>), Arc<Toolchain>>,
    /// By toolchain, GPUs and feature flags.
    targets: Memo<(u32, Vec<Gpu>, Vec<String>), Arc<Targets>>,
}

impl Project {
    pub fn new(request: Request) -> Self {
        Self { request, ..Self::default() }
    }

    /// The same request, for an earlier state of the project.
    pub fn as_of(&self, earlier: Earlier) -> Self {
        let request = Request { earlier: Arc::new(earlier), ..self.request.clone() };
        Self { given_folders: self.given_folders.clone(), ..Self::new(request) }
    }

    /// The `gfxlint.toml` nearest above a file or in a folder, else an empty configuration.
    pub fn config_for(&self, path: &Path) -> Result<Arc<Config>> {
        match &self.request.config {
            Some(chosen) => {
                self.configs.get(chosen.clone(), || Config::load(chosen, &self.request.earlier).map(Arc::new))
            }
            None if self.request.isolated => Ok(Arc::default()),
            None => self.config_in(&folder_at(path)),
        }
    }

    fn config_in(&self, folder: &Path) -> Result<Arc<Config>> {
        self.configs.get(folder.into(), || {
            let file = folder.join(CONFIG_NAME);
            match folder.parent() {
                _ if file.exists() => Config::load(&file, &self.request.earlier).map(Arc::new),
                Some(parent) => self.config_in(parent),
                None => Ok(Arc::default()),
            }
        })
    }

    /// The database of `-p`, else of the configuration, else the nearest one above `path` or in a `build` there.
    pub fn database_for(&self, path: &Path) -> Result<Option<Arc<Database>>> {
        let location = match self.chosen_database(path)? {
            None if !self.request.isolated => self.nearest_database(&folder_at(path))?,
            chosen => chosen,
        };
        let Some(location) = location else { return Ok(None) };
        self.databases
            .get(location.clone(), || Database::load_as_of(&location, &self.request.earlier).map(Arc::new))
            .map(Some)
    }

    fn checkout_for(&self, path: &Path) -> Arc<Checkout> {
        let folder = folder_at(path);
        self.checkouts_by_folder.get_or_make(folder.clone(), || {
            let mut starts = self.given_folders.get().cloned().unwrap_or_default();
            starts.push(paths::absolute(Path::new(".")));
            let root = root_of(&folder, &starts);
            self.checkouts_by_root.get_or_make(root.clone(), || {
                Arc::new(Checkout::new(root, starts, self.request.earlier.clone()))
            })
        })
    }

    /// The sources that may include a header, at any depth; the likeliest first.
    pub fn includers(&self, header: &Path) -> Vec<PathBuf> {
        let mut includers = self.checkout_for(header).includers(header);
        includers.retain(|path| FileKind::of(path).is_some_and(|kind| !kind.is_header()));
        includers
    }

    fn chosen_database(&self, path: &Path) -> Result<Option<PathBuf>> {
        let config = self.config_for(path)?;
        Ok(self.request.database.as_ref().or(config.compile_commands.as_ref()).cloned())
    }

    fn nearest_database(&self, folder: &Path) -> Result<Option<PathBuf>> {
        self.nearest_databases.get(folder.into(), || Ok(database_places(folder).find(|file| file.is_file())))
    }
}

/// A folder itself, or the one that holds a file.
fn folder_at(path: &Path) -> PathBuf {
    let mut folder = paths::absolute(path);
    if !folder.is_dir() {
        folder.pop();
    }
    folder
}
