//! What runs share: headers with their scanned stretches, unsaved buffers, and search paths.

use std::ffi::OsString;
use std::fs;
use std::hash::Hash;
use std::io::ErrorKind;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rustc_hash::FxHashMap;

use super::Input;
use super::configuration::{Configuration, ConfigurationKey};
use super::file::{File, Version, real_path};
use super::journal::{self, Answer, Journal, Question};
use super::search::{SearchKey, SearchPath};
use crate::headers::Embedded;
use crate::options::{CompileOptions, Generated};
use crate::source::{MAX_FILE_SIZE, ReadError, SourceFile};

/// Shared by threads. A change waits for the runs under way, so that each sees one state of the files.
#[derive(Clone, Default)]
pub struct Workspace {
    files: Arc<RwLock<Files>>,
    journal: Option<Arc<Lookups>>,
}

type Lookups = Mutex<Vec<(Question, Answer)>>;

/// The state of the files, which stays as it is during a run.
pub struct Snapshot<'a> {
    files: RwLockReadGuard<'a, Files>,
    journal: Option<&'a Lookups>,
}

#[derive(Default)]
pub struct Files {
    /// By real path.
    buffers: FxHashMap<PathBuf, String>,
    /// By the path as it was spelled; `None` where there is no such file. Main files are not kept.
    headers: Cache<OsString, Option<Arc<File>>>,
    /// Whether a folder that was searched exists.
    folders: Cache<OsString, bool>,
    embedded: Cache<&'static str, Arc<File>>,
    /// By template and text.
    generated: Cache<(PathBuf, String), Arc<File>>,
    search_paths: Cache<SearchKey, Arc<SearchPath>>,
    configurations: Cache<ConfigurationKey, Arc<Configuration>>,
    runs: AtomicUsize,
    is_for_one_file: bool,
    is_in_memory: bool,
}

impl Workspace {
    /// One whose only files are its buffers and the embedded headers, whatever an `#include` names.
    pub fn in_memory() -> Self {
        let workspace = Self::default();
        workspace.change().is_in_memory = true;
        workspace
    }

    /// One with the same files, that notes what it is asked about them.
    pub fn with_journal(&self) -> Self {
        Self { files: self.files.clone(), journal: Some(Arc::default()) }
    }

    /// Asks the questions of an earlier journal again, for this one.
    pub fn ask(&self, input: &Input<'_>, questions: &[Question]) {
        journal::ask(&self.snapshot(), input, questions);
    }

    pub fn into_journal(self) -> Journal {
        Journal::new(&self.journal.unwrap_or_default().lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Saves the time and memory of recording headers for later runs.
    pub fn expect_one_file(&self) {
        self.change().is_for_one_file = true;
    }

    pub(super) fn snapshot(&self) -> Snapshot<'_> {
        let files = self.files.read().unwrap_or_else(PoisonError::into_inner);
        Snapshot { files, journal: self.journal.as_deref() }
    }

    fn change(&self) -> RwLockWriteGuard<'_, Files> {
        self.files.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// A file as the preprocessor sees it: its buffer, or else what is on disk.
    pub fn read(&self, path: &Path) -> Result<Arc<SourceFile>, ReadError> {
        Ok(self.snapshot().load(path)?.spliced.source.clone())
    }

    /// Uses `text` in place of the file, which need not exist.
    pub fn set_buffer(&self, path: &Path, text: String) {
        let mut files = self.change();
        let path = files.buffer_path(path);
        if files.buffers.get(&path) != Some(&text) {
            let is_new = files.buffers.insert(path.clone(), text).is_none();
            files.forget(|_, file| file.map_or(is_new, |file| file.real_path() == path));
        }
    }

    pub fn clear_buffer(&self, path: &Path) {
        let mut files = self.change();
        let path = files.buffer_path(path);
        if files.buffers.remove(&path).is_some() {
            files.forget(|_, file| file.is_some_and(|file| file.real_path() == path));
        }
    }

    /// Notices headers that were changed, created or removed on disk. Says whether there were any.
    pub fn refresh(&self) -> bool {
        let files = self.change();
        files.search_paths.lock().clear();
        files.folders.lock().clear();
        files.forget(|path, file| {
            let on_disk = fs::metadata(path).ok().filter(|metadata| !metadata.is_dir());
            let version = on_disk.map(|metadata| Version::of(path, &metadata));
            file.map_or(version.is_some(), |file| file.version.is_some() && file.version != version)
        })
    }
}

impl Deref for Snapshot<'_> {
    type Target = Files;

    fn deref(&self) -> &Files {
        &self.files
    }
}

impl Snapshot<'_> {
    /// All that a job learns of the disk has to pass through here, or the disk cache would miss a change.
    pub(super) fn note(&self, lookup: impl FnOnce() -> (Question, Answer)) {
        if let Some(journal) = self.journal {
            journal.lock().unwrap_or_else(PoisonError::into_inner).push(lookup());
        }
    }

    /// Reads a file afresh.
    pub fn load(&self, path: &Path) -> Result<Arc<File>, ReadError> {
        let loaded = self.read(path);
        self.note(|| match &loaded {
            Ok(file) => (Question::Source(path.into()), Answer::File(file.clone(), None)),
            Err(cause) => (Question::Source(path.into()), Answer::Unreadable(cause.to_string())),
        });
        loaded
    }

    pub fn search_path(&self, options: &CompileOptions) -> Arc<SearchPath> {
        let path =
            self.search_paths.get_or_make(SearchKey::new(options), |key| Arc::new(SearchPath::new(key)));
        self.note(|| (Question::Folders, Answer::Folders(path.clone())));
        path
    }
}

impl Files {
    pub fn records_headers(&self) -> bool {
        !self.is_for_one_file
    }

    /// Now and then lets go of the headers that only one run needed, or memory would grow with a project.
    pub fn start_run(&self) {
        const RUNS_BETWEEN_SWEEPS: usize = 128;
        if (self.runs.fetch_add(1, Ordering::Relaxed) + 1).is_multiple_of(RUNS_BETWEEN_SWEEPS) {
            self.forget(|_, file| file.is_some_and(|file| !file.is_shared()));
        }
    }

    /// Drops what is known of the stale headers, and says whether there were any.
    fn forget(&self, is_stale: impl Fn(&Path, Option<&File>) -> bool) -> bool {
        let mut headers = self.headers.lock();
        let any = headers.extract_if(|path, file| is_stale(Path::new(path), file.as_deref())).count() > 0;
        if any {
            self.search_paths.lock().clear();
        }
        any
    }

    fn buffer_path(&self, path: &Path) -> PathBuf {
        if self.is_in_memory { path.to_owned() } else { real_path(path) }
    }

    fn read(&self, path: &Path) -> Result<Arc<File>, ReadError> {
        if !self.buffers.is_empty()
            && let Some(text) = self.buffers.get(&self.buffer_path(path))
        {
            return Ok(File::from_buffer(SourceFile::decode(path.to_owned(), text.clone().into_bytes())?));
        }
        if self.is_in_memory {
            return Err(ReadError::Io(ErrorKind::NotFound.into()));
        }
        let metadata = fs::metadata(path).map_err(ReadError::Io)?;
        Ok(File::from_disk(SourceFile::read_with(path, &metadata, MAX_FILE_SIZE)?, &metadata))
    }

    /// `None` if the search for an include goes on past this path.
    pub fn header(&self, path: &Path) -> Result<Option<Arc<File>>, ReadError> {
        if let Some(known) = self.headers.lock().get(path.as_os_str()) {
            return Ok(known.clone());
        }
        let file = if self.may_exist(path) { self.load_if_present(path)? } else { None };
        Ok(self.headers.lock().entry(path.into()).or_insert(file).clone())
    }

    /// Most folders of a search path have no `bits/` at all, and one system call settles that for all in it.
    fn may_exist(&self, path: &Path) -> bool {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty() && self.buffers.is_empty());
        folder.is_none_or(|folder| self.folders.get_or_make(folder.into(), |_| folder.is_dir()))
    }

    fn load_if_present(&self, path: &Path) -> Result<Option<Arc<File>>, ReadError> {
        match self.read(path) {
            Ok(file) => Ok(Some(file)),
            Err(ReadError::Io(error)) if error.kind() != ErrorKind::PermissionDenied => Ok(None),
            Err(_) if !path.exists() || path.is_dir() => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn embedded(&self, header: Embedded) -> Arc<File> {
        let load = |_: &_| File::built_in(&format!("<built-in>/{}", header.name), header.text.to_owned());
        self.embedded.get_or_make(header.name, load)
    }

    pub fn generated(&self, header: &Generated) -> Arc<File> {
        let make =
            |(path, text): &(PathBuf, String)| File::from_buffer(SourceFile::new(path.clone(), text.clone()));
        self.generated.get_or_make((header.template.clone(), header.text.clone()), make)
    }

    pub fn configuration(&self, input: &Input<'_>) -> Arc<Configuration> {
        self.configurations.get_or_make(ConfigurationKey::new(input), |_| Arc::new(Configuration::new(input)))
    }
}

pub struct Cache<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    /// A fault in one file must not cost the others, and leaves the map whole.
    pub fn lock(&self) -> MutexGuard<'_, FxHashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_or_make(&self, key: K, make: impl FnOnce(&K) -> V) -> V {
        self.lock().entry(key).or_insert_with_key(make).clone()
    }
}
