//! Finds the files that `.include` names.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::statements::{Statement, Syntax, split_placeless};
use crate::options::CompileOptions;
use crate::source::SourceFile;

/// Gives the file at a path, if there is one that can be read.
type Read<'a> = dyn Fn(&Path) -> Option<Arc<SourceFile>> + 'a;

struct Included {
    file: Arc<SourceFile>,
    statements: Rc<[Statement]>,
}

/// The included files of one translation unit, each read once.
pub struct Includes<'a> {
    folders: Vec<PathBuf>,
    read: &'a Read<'a>,
    /// By the name as written.
    asked_for: RefCell<BTreeMap<String, Option<Included>>>,
}

impl<'a> Includes<'a> {
    /// Besides `-I`, the assembler searches its working directory, which is likely to be the main file's or ours.
    pub fn new(main_file: &Path, options: &CompileOptions, read: &'a Read<'a>) -> Self {
        let mut folders = options.include_dirs.clone();
        folders.extend(main_file.parent().map(PathBuf::from));
        folders.push(PathBuf::new());
        Self { folders, read, asked_for: RefCell::default() }
    }

    /// The files that were read.
    pub fn files(&self) -> Vec<Arc<SourceFile>> {
        self.asked_for.borrow().values().flatten().map(|included| included.file.clone()).collect()
    }

    pub(super) fn statements(&self, name: &str) -> Option<Rc<[Statement]>> {
        let search = || {
            let file = self.folders.iter().find_map(|folder| (self.read)(&folder.join(name)))?;
            Some(Included { statements: split_placeless(&file.text, Syntax::Plain).into(), file })
        };
        let mut asked_for = self.asked_for.borrow_mut();
        Some(asked_for.entry(name.to_owned()).or_insert_with(search).as_ref()?.statements.clone())
    }
}
