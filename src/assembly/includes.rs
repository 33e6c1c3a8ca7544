//! Finds the files that `.include` names.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::statements::{Statement, Syntax, split_placeless};
use crate::options::{CompileOptions, Language};
use crate::source::{ReadError, SourceFile};

type Read<'a> = dyn Fn(&Path) -> Result<Arc<SourceFile>, ReadError> + 'a;

/// A file that exists, and why it cannot be read.
type Unreadable = (PathBuf, ReadError);

struct Included {
    file: Arc<SourceFile>,
    statements: Rc<[Statement]>,
}

/// What an assembly file gets from outside: the included files, each read once, and symbols.
pub struct Includes<'a> {
    folders: Vec<PathBuf>,
    /// Those of `-defsym`, with their values.
    pub(super) given_symbols: Vec<(String, String)>,
    pub(super) has_other_abi: bool,
    pub(super) is_preprocessed: bool,
    read: &'a Read<'a>,
    /// By the name as written.
    asked_for: RefCell<BTreeMap<String, Option<Included>>>,
    unreadable: RefCell<Option<Unreadable>>,
}

impl<'a> Includes<'a> {
    /// Besides `-I`, the assembler searches its working directory, which is likely to be the main file's or ours.
    pub fn new(main_file: &Path, options: &CompileOptions, read: &'a Read<'a>) -> Self {
        let mut folders = options.include_dirs.clone();
        folders.extend(main_file.parent().map(PathBuf::from));
        folders.push(PathBuf::new());
        let given_symbols = options.assembler_symbols.clone();
        Self {
            folders,
            given_symbols,
            has_other_abi: options.has_other_abi,
            is_preprocessed: options.dialect.language != Language::Assembly,
            read,
            asked_for: RefCell::default(),
            unreadable: RefCell::default(),
        }
    }

    /// The files that were read, unless one could not be.
    pub fn into_files(self) -> Result<Vec<Arc<SourceFile>>, Unreadable> {
        let files = self.asked_for.into_inner().into_values().flatten().map(|included| included.file);
        self.unreadable.into_inner().map_or_else(|| Ok(files.collect()), Err)
    }

    pub(super) fn statements(&self, name: &str) -> Option<Rc<[Statement]>> {
        let mut asked_for = self.asked_for.borrow_mut();
        let included = asked_for.entry(name.to_owned()).or_insert_with(|| self.search(name));
        Some(included.as_ref()?.statements.clone())
    }

    fn search(&self, name: &str) -> Option<Included> {
        for path in self.folders.iter().map(|folder| folder.join(name)) {
            match (self.read)(&path) {
                Ok(file) => {
                    return Some(Included {
                        statements: split_placeless(&file.text, Syntax::Plain).into(),
                        file,
                    });
                }
                Err(ReadError::Io(error)) if error.kind() != ErrorKind::PermissionDenied => {}
                Err(cause) => {
                    self.unreadable.borrow_mut().get_or_insert((path, cause));
                    break;
                }
            }
        }
        None
    }
}
