//! Finds the file that an `#include` names.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::file::File;
use super::journal::{Answer, Question};
use super::workspace::{Cache, Snapshot};
use super::{Error, Input};
use crate::headers;
use crate::options::{CompileOptions, Inferred, Language, Located};
use crate::source::{Symbol, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeaderName {
    /// Without the delimiters.
    pub name: Symbol,
    pub is_angled: bool,
    /// `#include_next`.
    pub is_next: bool,
}

/// A file, and how it was found.
#[derive(Clone, Debug)]
pub struct Header {
    pub file: Arc<File>,
    /// Where `#include_next` goes on from, as an index in the search path.
    pub next_source: Option<usize>,
    pub is_system: bool,
    pub is_stand_in: bool,
}

impl Header {
    pub fn outside_search_path(file: Arc<File>) -> Self {
        Self { file, next_source: None, is_system: false, is_stand_in: false }
    }

    fn declares_something(&self) -> bool {
        !self.is_stand_in || !self.file.spliced.text().is_empty()
    }
}

/// The options that a search can depend on.
#[derive(PartialEq, Eq, Hash)]
pub struct SearchKey(CompileOptions);

impl SearchKey {
    pub fn new(options: &CompileOptions) -> Self {
        Self(CompileOptions {
            macros: Vec::new(),
            forced_includes: Vec::new(),
            macro_includes: Vec::new(),
            inferred: Inferred::default(),
            ..options.clone()
        })
    }
}

#[derive(Hash)]
enum Source {
    Folder { path: PathBuf, is_system: bool },
    Compiler,
    StandIns,
}

pub struct SearchPath {
    pub(super) folders: Folders,
    /// By name and first source.
    results: Cache<(Symbol, usize), Option<Header>>,
}

#[derive(Hash)]
pub(super) struct Folders {
    sources: Vec<Source>,
    /// The sources before it serve only `#include "name"`.
    first_angled: usize,
    /// The sources before it are those that flags name.
    first_default: usize,
}

impl SearchPath {
    /// As in Clang, a folder counts once, and as a system folder if it is named as both kinds.
    pub fn new(SearchKey(options): &SearchKey) -> Self {
        let folders = |paths: &[PathBuf], is_system, seen: &mut FxHashSet<PathBuf>| {
            let distinct =
                paths.iter().filter(|path| fs::canonicalize(path).is_ok_and(|real| seen.insert(real)));
            distinct.map(|path| Source::Folder { path: path.clone(), is_system }).collect::<Vec<_>>()
        };
        let mut seen = FxHashSet::default();
        let named_system = folders(&options.system_dirs, true, &mut seen);
        let default_system = folders(&headers::system_dirs(options), true, &mut seen);
        let mut sources = folders(&options.quote_dirs, false, &mut FxHashSet::default());
        let first_angled = sources.len();
        sources.extend(folders(&options.include_dirs, false, &mut seen));
        sources.extend(named_system);
        let first_default = sources.len();
        sources.push(Source::Compiler);
        sources.extend(default_system);
        sources.push(Source::StandIns);
        Self { folders: Folders { sources, first_angled, first_default }, results: Cache::default() }
    }
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub path: &'a SearchPath,
    pub input: &'a Input<'a>,
}

pub struct Lookup {
    pub found: Option<Header>,
    /// The checkout's answer, if that decided.
    pub located: Option<Located>,
}

impl Search<'_> {
    /// Without a compile command, the checkout's own headers come before those installed on the machine.
    pub fn find(&self, header: HeaderName, includer: &Header) -> Result<Lookup, Error> {
        let found = self.find_on_path(header, includer)?;
        let (name, inferred) = (header.name.text(), &self.input.options.inferred);
        let is_default =
            |found: &Header| found.next_source.is_some_and(|next| next > self.path.folders.first_default);
        let is_open = !includer.is_system
            && !header.is_next
            && found.as_ref().is_none_or(|found| {
                inferred.lacks_command && is_default(found) && !is_standard_header(name, self.input.options)
            });
        let checkout = inferred.checkout.as_ref().filter(|_| is_open);
        let located = checkout
            .and_then(|it| it.0.find_header(name, header.is_angled, includer.file.path(), self.input.path));
        let file = match &located {
            Some(Located::File { path, .. }) => self.header_at(path)?,
            Some(Located::Generated(generated)) => Some(self.snapshot.generated(generated)),
            Some(Located::Several { .. }) if found.is_none() => None,
            None if found.is_none() && inferred.lacks_command => {
                return Ok(Lookup { found: self.find_in_own_folder(header, includer)?, located: None });
            }
            _ => return Ok(Lookup { found, located: None }),
        };
        Ok(Lookup { found: file.map(Header::outside_search_path), located })
    }

    /// Builds often search a folder such as ROCm's `include/hip` itself, and write `<hip_fp16.h>`.
    fn find_in_own_folder(&self, header: HeaderName, includer: &Header) -> Result<Option<Header>, Error> {
        let name = header.name.text();
        let Some((library, _)) = name.split_once('_') else { return Ok(None) };
        let name = Symbol::intern(TokenKind::Other, &format!("{library}/{name}"));
        let found = self.find_on_path(HeaderName { name, is_angled: true, ..header }, includer)?;
        Ok(found.filter(Header::declares_something))
    }

    fn find_on_path(&self, header: HeaderName, includer: &Header) -> Result<Option<Header>, Error> {
        let name = Path::new(header.name.text());
        let next_source = includer.next_source.filter(|_| header.is_next);
        if name.is_absolute() || !header.is_angled && next_source.is_none() {
            let beside = includer.file.path().parent().unwrap_or(Path::new("")).join(name);
            if let Some(file) = self.header_at(&beside)? {
                return Ok(Some(Header::outside_search_path(file)));
            }
        }
        let first = next_source.unwrap_or(if header.is_angled { self.path.folders.first_angled } else { 0 });
        self.first_on_path(header.name, first)
    }

    pub(super) fn header_at(&self, path: &Path) -> Result<Option<Arc<File>>, Error> {
        let found = self.file(path);
        self.snapshot.note(|| {
            let answer = Answer::of(&found, |file| Answer::File(file.clone(), None));
            (Question::Header(path.into()), answer)
        });
        found
    }

    /// Searches the sources from the index `first` on.
    pub(super) fn first_on_path(&self, name: Symbol, first: usize) -> Result<Option<Header>, Error> {
        let found = self.search_or_recall(name, first);
        self.snapshot.note(|| {
            let answer = Answer::of(&found, |header| Answer::File(header.file.clone(), header.next_source));
            (Question::OnPath { name: name.text().into(), first }, answer)
        });
        found
    }

    fn search_or_recall(&self, name: Symbol, first: usize) -> Result<Option<Header>, Error> {
        if let Some(known) = self.path.results.lock().get(&(name, first)) {
            return Ok(known.clone());
        }
        let mut results =
            (first..self.path.folders.sources.len()).map(|index| self.find_in(index, name.text()));
        let found = results.find_map(Result::transpose).transpose()?;
        self.path.results.lock().insert((name, first), found.clone());
        Ok(found)
    }

    /// The answer of `__has_include`. Code that asks can do without a stand-in that declares nothing.
    pub fn exists(&self, header: HeaderName, includer: &Header) -> bool {
        let found = match self.input.options.inferred.lacks_command {
            true => self.find(header, includer).map(|lookup| lookup.found),
            false => self.find_on_path(header, includer),
        };
        found.map_or(true, |found| found.as_ref().is_some_and(Header::declares_something))
    }

    fn find_in(&self, index: usize, name: &str) -> Result<Option<Header>, Error> {
        let embedded = |header| self.snapshot.embedded(header);
        let source = &self.path.folders.sources[index];
        let (file, is_system) = match source {
            Source::Folder { path, is_system } => (self.file(&path.join(name))?, *is_system),
            Source::Compiler => {
                let header =
                    headers::compiler_header(name).or_else(|| headers::hipified(name, self.input.options));
                (header.map(embedded), true)
            }
            Source::StandIns => (headers::stand_in(name, self.input.options).map(embedded), true),
        };
        let is_stand_in = matches!(source, Source::StandIns);
        Ok(file.map(|file| Header { file, next_source: Some(index + 1), is_system, is_stand_in }))
    }

    fn file(&self, path: &Path) -> Result<Option<Arc<File>>, Error> {
        self.snapshot.header(path).map_err(|cause| Error::Read {
            path: path.into(),
            cause,
            included_at: None,
        })
    }
}

/// Whether a header is C's, C++'s or HIP's own. A project's file by such a name is for another platform, unlike its
/// copy of a library such as rocPRIM.
pub fn is_standard_header(name: &str, options: &CompileOptions) -> bool {
    let is_library = name.contains('/') && !name.starts_with("hip/");
    headers::compiler_header(name).is_some()
        || headers::stand_in(name, &CompileOptions::new(Language::C)).is_some()
        || !is_library && headers::stand_in(name, options).is_some()
}
