//! The tree of files around a source, which says what a missing compile command would have said.
//!
//! Each part is read when it is first needed, so a lone file with standard headers costs no search.

mod digest;
mod graph;
mod headers;
mod index;
mod root;
mod template;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use digest::Digest;
pub use graph::{Node, Reach};
use index::Index;
pub use root::root_of;
use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Earlier;
use super::build::{Build, Recipe, has_build_file};
use super::file_kind::FileKind;
use super::memo::Memo;
use super::paths::absolute;
use super::platform::Platform;
use super::signs::contains_any;
use crate::options::{self, Generated, Language, Located};
use crate::source::{SourceFile, Symbol};

/// Calls by which a program in C, C++ or Python compiles kernels.
const OPENCL_COMPILERS: &[&str] =
    &["clBuildProgram", "clCreateProgramWithSource", "cl::Program", "cl.Program", "amd_comgr_do_action"];
const HIP_COMPILERS: &[&str] = &["hiprtcCreateProgram", "nvrtcCreateProgram"];

#[derive(Default)]
pub struct Checkout {
    pub root: PathBuf,
    /// The folders in it that the user is checking, which count even if Git ignores them.
    starts: Vec<PathBuf>,
    earlier: Arc<Earlier>,
    index: OnceLock<Index>,
    build: OnceLock<Build>,
    /// By source.
    recipes: Memo<PathBuf, Arc<Recipe>>,
    /// By folder: whether it, or one above it, has a build file.
    is_built: Memo<PathBuf, bool>,
    /// By template.
    generated: Memo<PathBuf, Option<Arc<Generated>>>,
    /// By the folders of `-I`, then by file.
    graphs: Memo<Vec<PathBuf>, Arc<graph::Nodes>>,
    direct_includers: OnceLock<FxHashMap<PathBuf, Vec<PathBuf>>>,
    defined_macros: OnceLock<FxHashSet<Symbol>>,
    kernel_macro_definers: Memo<Symbol, Option<PathBuf>>,
    script_macros: OnceLock<FxHashSet<String>>,
    /// The names of the files that scripts give to PyTorch's compiler.
    pytorch_sources: OnceLock<FxHashSet<String>>,
    compiles_at_run_time: Memo<Language, bool>,
}

impl Checkout {
    pub fn new(root: PathBuf, starts: Vec<PathBuf>, earlier: Arc<Earlier>) -> Self {
        Self { root, starts, earlier, ..Self::default() }
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.root, &self.starts))
    }

    pub fn build(&self) -> &Build {
        self.build.get_or_init(|| Build::read(&self.root, &self.index().files, &self.earlier))
    }

    /// What the build files say about a source, whose path is absolute.
    pub fn recipe(&self, source: &Path) -> Arc<Recipe> {
        if !source.parent().is_some_and(|folder| self.is_built(folder)) {
            return Arc::default();
        }
        self.recipes.get_or_make(source.into(), || Arc::new(self.build().recipe(source)))
    }

    fn is_built(&self, folder: &Path) -> bool {
        let above = || folder.parent().is_some_and(|parent| self.is_built(parent));
        folder.starts_with(&self.root)
            && self.is_built.get_or_make(folder.into(), || has_build_file(folder) || above())
    }

    /// Whether any source or header has a `#define` for a macro.
    pub fn defines(&self, name: Symbol) -> bool {
        let all = || self.all_nodes().flat_map(|node| node.digest.defined.clone()).collect();
        self.defined_macros.get_or_init(all).contains(&name)
    }

    /// The file that makes a macro mean `__global__`; of several, one for HIP.
    pub fn definer_of_kernel_macro(&self, name: Symbol) -> Option<PathBuf> {
        self.kernel_macro_definers.get_or_make(name, || {
            let definers = self.all_nodes().filter(|node| node.digest.kernel_macros.contains(&name));
            let platform =
                |path: &Path| Platform::mentioned_in(&path.strip_prefix(&self.root).ok()?.to_string_lossy());
            definers.map(|node| node.path.clone()).min_by_key(|path| platform(path) != Some(Platform::Amd))
        })
    }

    /// Whether a script has PyTorch build a source, as with `cpp_extension.load(sources=["ops/scan.cu"])`.
    pub fn pytorch_loads(&self, source: &Path) -> bool {
        let names = self.pytorch_sources.get_or_init(|| {
            let mut names = FxHashSet::default();
            for script in
                self.texts(is_script).filter(|script| contains_any(&script.text, &["cpp_extension"]))
            {
                let words = script.text.split(['"', '\'', '/']);
                names.extend(words.filter(|word| FileKind::of(Path::new(word)).is_some()).map(String::from));
            }
            names
        });
        let extension = source.extension().unwrap_or_default().display();
        names.contains(&*source.file_name().unwrap_or_default().to_string_lossy())
            || names.contains(&format!("*.{extension}"))
    }

    fn texts(&self, is_wanted: impl Fn(&Path) -> bool) -> impl Iterator<Item = SourceFile> {
        let wanted = self.index().files.iter().filter(move |path| is_wanted(path));
        wanted.filter_map(|path| SourceFile::read(path).ok())
    }

    /// The macros that follow a `-D` in files which may run a compiler.
    fn script_macros(&self) -> FxHashSet<String> {
        let mut names = FxHashSet::default();
        for script in self.texts(is_script) {
            for rest in script.text.split("-D").skip(1) {
                names.extend(
                    rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').next().map(String::from),
                );
            }
        }
        names
    }
}

fn is_script(path: &Path) -> bool {
    let last_part = path.extension().or(path.file_name()).and_then(|part| part.to_str());
    matches!(
        last_part,
        Some("py" | "sh" | "mk" | "Makefile" | "makefile" | "am" | "build" | "BUILD" | "bazel" | "bzl")
    )
}

impl options::Checkout for Checkout {
    fn find_header(&self, name: &str, is_angled: bool, includer: &Path, main: &Path) -> Option<Located> {
        self.locate(name, is_angled, includer, main)
    }

    fn build_may_define(&self, macro_name: &str) -> bool {
        self.build().open_macros.contains(macro_name)
    }

    fn build_mentions(&self, macro_name: &str) -> bool {
        self.build().mentioned_macros.contains(macro_name)
            || self.script_macros.get_or_init(|| self.script_macros()).contains(macro_name)
    }

    fn is_included(&self, source: &Path) -> bool {
        !self.direct_includers(&absolute(source)).is_empty()
    }

    fn is_other_platform(&self, macro_name: &str) -> bool {
        Platform::is_switched_off_by(macro_name)
    }

    fn compiles_at_run_time(&self, language: Language) -> bool {
        let calls = if language == Language::OpenCl { OPENCL_COMPILERS } else { HIP_COMPILERS };
        let is_program =
            |path: &Path| FileKind::of(path).is_some_and(|kind| !kind.is_assembly()) || is_script(path);
        self.compiles_at_run_time
            .get_or_make(language, || self.texts(is_program).any(|file| contains_any(&file.text, calls)))
    }
}
