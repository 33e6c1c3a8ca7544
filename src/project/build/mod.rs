//! Hints from CMake files, `setup.py` and Makefiles. They are read, never run, as for a HIP build on Linux with
//! default options.

mod cmake;
mod file;
mod make;
mod setup_py;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use cmake::is_true;
pub use file::macro_of;
use file::{BuildFile, Claim, Hint, Scope, SourcePattern, Truth, UNKNOWN};
use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Earlier;
use super::file_kind::FileKind;
use super::paths::shared_depth;
use super::platform::Platform;

const CMAKE_LISTS: &str = "CMakeLists.txt";
const SETUP_PY: &str = "setup.py";

pub fn has_build_file(folder: &Path) -> bool {
    [CMAKE_LISTS, SETUP_PY].iter().chain(&make::NAMES).any(|name| folder.join(name).is_file())
}

/// Outer folders first. Of a folder's files for CMake and Make, which describe the same build, one is enough.
fn build_files(files: &[PathBuf]) -> Vec<&PathBuf> {
    let rank = |path: &Path| match path.file_name()?.to_str()? {
        SETUP_PY => Some(0),
        CMAKE_LISTS => Some(1),
        name if make::is_named_for_hip(name) => Some(2),
        name => make::NAMES.contains(&name).then_some(3),
    };
    let mut paths: Vec<_> = files.iter().filter(|path| rank(path).is_some()).collect();
    paths.sort_by_cached_key(|path| (path.components().count(), path.parent(), rank(path)));
    paths.dedup_by(|later, kept| later.parent() == kept.parent() && !kept.ends_with(SETUP_PY));
    paths
}

/// What the build files say about one source.
#[derive(Default)]
pub struct Recipe {
    /// Each with the file that gives it.
    pub flags: Vec<(String, Arc<Path>)>,
    /// For each of its build files.
    include_dirs: Vec<Arc<FxHashSet<PathBuf>>>,
    pub hipifies: bool,
    /// Whether the build for AMD's GPUs lists it, or only that for NVIDIA's.
    pub listed_for: Option<Platform>,
}

/// That of a build file, and that of a claim or hint in it.
type Position = (usize, usize);

#[derive(PartialEq, Eq, Hash)]
enum Subject {
    /// All the sources of a build file.
    File(usize),
    /// Those of a build file that no target is known to list.
    Unlisted(usize),
    Target(String),
    /// By [`SourcePattern::key`].
    Sources(PathBuf),
}

#[derive(Default)]
pub struct Build {
    /// Outer folders first.
    files: Vec<(Arc<Path>, BuildFile)>,
    /// For each of them, whether it names GPU sources of the checkout for HIP.
    lists_hip_sources: Vec<bool>,
    by_folder: FxHashMap<PathBuf, Vec<usize>>,
    /// By [`SourcePattern::key`].
    claims: FxHashMap<PathBuf, Vec<Position>>,
    /// The hints that hold, by what they are for.
    hints: FxHashMap<Subject, Vec<Position>>,
    links: FxHashMap<String, Vec<String>>,
    templates: Vec<cmake::Template>,
    /// Those that a build may or may not define, or whose value it works out.
    pub open_macros: FxHashSet<String>,
    pub mentioned_macros: FxHashSet<String>,
}

impl Build {
    /// `files` are all those of the checkout.
    pub fn read(root: &Path, files: &[PathBuf], earlier: &Earlier) -> Self {
        let (mut build, mut cmake) = (Self::default(), cmake::Project::new(root, files, earlier));
        for path in build_files(files) {
            let Ok(text) = earlier.read_text(path) else { continue };
            let folder = path.parent().unwrap_or(root);
            let file = match path.file_name().and_then(|name| name.to_str()) {
                Some(SETUP_PY) => setup_py::read(&text),
                Some(CMAKE_LISTS) => cmake.read(folder, &text),
                _ => make::read(root, folder, &text, earlier),
            };
            build.add(path, folder, file);
        }
        Self { templates: cmake.templates, ..build }
    }

    fn add(&mut self, path: &Path, folder: &Path, file: BuildFile) {
        let position = self.files.len();
        let is_for_hip = |Claim { sources, is_for_nvidia, .. }: &Claim| {
            !is_for_nvidia && FileKind::of(&sources.path) == Some(FileKind::Hip) && sources.key().exists()
        };
        self.lists_hip_sources.push(file.knows_hip && file.claims.iter().any(is_for_hip));
        self.by_folder.entry(folder.into()).or_default().push(position);
        for (index, claim) in file.claims.iter().enumerate() {
            self.claims.entry(claim.sources.key().into()).or_default().push((position, index));
        }
        for (target, library) in &file.links {
            self.links.entry(target.clone()).or_default().push(library.clone());
        }
        for (index, hint) in file.hints.iter().enumerate().rev() {
            let subjects = match &hint.scope {
                _ if hint.holds != Truth::Yes => Vec::new(),
                Scope::All => vec![Subject::File(position)],
                Scope::Target(name, false) if file.listed_targets.contains(name) => {
                    vec![Subject::Target(name.clone())]
                }
                Scope::Target(name, _) => vec![Subject::Target(name.clone()), Subject::Unlisted(position)],
                Scope::Sources(patterns) => {
                    patterns.iter().map(|it| Subject::Sources(it.key().into())).collect()
                }
            };
            subjects
                .into_iter()
                .for_each(|subject| self.hints.entry(subject).or_default().push((position, index)));
            let Some(name) = macro_of(&hint.flag) else { continue };
            self.mentioned_macros.insert(name.into());
            if hint.holds == Truth::Maybe && !Platform::is_switched_off_by(name) {
                self.open_macros.insert(name.into());
            }
        }
        self.files.push((path.into(), file));
    }

    pub fn recipe(&self, source: &Path) -> Recipe {
        let filed = source.ancestors().filter_map(|key| self.claims.get(key)).flatten();
        let claims = filed.map(|&(position, index)| (position, &self.files[position].1.claims[index]));
        let claims: Vec<_> = claims.filter(|(_, claim)| claim.sources.matches(source)).collect();
        let for_hip = claims
            .iter()
            .filter(|(position, claim)| self.files[*position].1.knows_hip && !claim.is_for_nvidia);
        // The HIP build of a folder of CUDA sources is often described in a folder beside it.
        let builder = for_hip
            .map(|&(position, _)| &*self.files[position].0)
            .max_by_key(|path| shared_depth(path, source));
        let is_beside = |builder: &&Path| !builder.parent().is_some_and(|folder| source.starts_with(folder));
        let folders = builder.filter(is_beside).unwrap_or(source).ancestors();

        let mut recipe = Recipe::default();
        let positions: Vec<_> =
            folders.filter_map(|folder| self.by_folder.get(folder)).flatten().copied().collect();
        for &position in &positions {
            recipe.include_dirs.push(self.files[position].1.include_dirs.clone());
            recipe.hipifies |= self.files[position].1.hipifies;
        }
        // Where a build file lists only CUDA's sources, it does not tell which of them go through hipify.
        let is_left_out = |(position, claim): &(usize, &Claim)| {
            claim.is_for_nvidia && (self.lists_hip_sources[*position] || !recipe.hipifies)
        };
        if builder.is_some() {
            recipe.listed_for = Some(Platform::Amd);
        } else if !claims.is_empty() && claims.iter().all(is_left_out) {
            recipe.listed_for = Some(Platform::Nvidia);
        }
        // Of several targets that compile a source differently, the first speaks.
        let target = claims.iter().find_map(|(_, claim)| claim.target.as_deref());
        for (position, hint) in self.hints_for(source, target, &positions) {
            recipe.add_flag(&hint.flag, &self.files[position].0);
        }
        recipe
    }

    /// The most specific first. `positions` are those of the source's build files, the nearest first.
    fn hints_for(&self, source: &Path, target: Option<&str>, positions: &[usize]) -> Vec<(usize, &Hint)> {
        let about = |subject: Subject| {
            let found = self.hints.get(&subject).into_iter().flatten();
            found.map(|&(position, index)| (position, &self.files[position].1.hints[index]))
        };
        let is_for_source = |(_, hint): &(usize, &Hint)| matches!(&hint.scope, Scope::Sources(patterns) if patterns.iter().any(|it| it.matches(source)));
        let mut hints: Vec<_> = source
            .ancestors()
            .flat_map(|key| about(Subject::Sources(key.into())))
            .filter(is_for_source)
            .collect();
        for (index, name) in self.with_libraries(target).into_iter().enumerate() {
            // Separate projects in one checkout may have targets of the same name.
            let applies = |(position, hint): &(usize, &Hint)| match index {
                0 => positions.contains(position),
                _ => matches!(hint.scope, Scope::Target(_, true)),
            };
            hints.extend(about(Subject::Target(name.into())).filter(applies));
        }
        for &position in positions {
            hints.extend(about(Subject::File(position)));
            if target.is_none() {
                hints.extend(about(Subject::Unlisted(position)));
            }
        }
        hints
    }

    /// A target, and all that it links at any depth.
    fn with_libraries<'a>(&'a self, target: Option<&'a str>) -> Vec<&'a str> {
        let mut targets = Vec::from_iter(target);
        let mut seen = FxHashSet::from_iter(target);
        let mut next = 0;
        while let Some(&name) = targets.get(next) {
            targets.extend(
                self.links.get(name).into_iter().flatten().map(String::as_str).filter(|it| seen.insert(it)),
            );
            next += 1;
        }
        targets
    }

    /// The GPUs that the build files name.
    pub fn gpus(&self) -> impl Iterator<Item = &str> {
        self.files.iter().flat_map(|(_, file)| &file.gpus).map(String::as_str)
    }

    /// The template that a header with this file name is made from.
    pub fn template_of(&self, header: &str) -> Option<PathBuf> {
        self.templates.iter().find(|template| template.output.ends_with(header)).map(|it| it.path.clone())
    }

    /// The value that a variable has when a template is filled in.
    pub fn value_for(&self, template: &Path, name: &str) -> Option<String> {
        self.templates.iter().find(|known| known.path == template)?.value_of(name)
    }
}

impl Recipe {
    pub fn searches(&self, folder: &Path) -> bool {
        self.include_dirs.iter().any(|folders| folders.contains(folder))
    }

    pub fn searches_any(&self) -> bool {
        self.include_dirs.iter().any(|folders| !folders.is_empty())
    }

    /// Of flags about the same thing, the first that is added counts.
    fn add_flag(&mut self, flag: &str, file: &Arc<Path>) {
        let subject = |flag: &str| flag.split('=').next().unwrap_or_default().to_owned();
        let is_foreign = macro_of(flag).is_some_and(Platform::is_switched_off_by);
        if !is_foreign && self.flags.iter().all(|(known, _)| subject(known) != subject(flag)) {
            self.flags.push((flag.into(), file.clone()));
        }
    }
}
