//! What one build file says, in terms that CMake, `setup.py` and Make share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::project::paths::absolute;
use crate::project::platform::Platform;

/// Besides `-D` and the standard, those that can change a verdict.
const GPU_FLAGS: [&str; 4] = ["-mwavefrontsize64", "-mcumode", "-munsafe-fp-atomics", "-fgpu-rdc"];
/// In lower case.
const HIPIFY_SIGNS: [&str; 8] = [
    "hipify-perl",
    "hipify-clang",
    "hipify.cmake",
    "hipify.py",
    "hipify(",
    "hipify_",
    "cudaextension",
    "find_package(torch",
];
/// Stands in a word for a part that only a build finds out.
pub const UNKNOWN: char = '\0';

/// Whether a condition holds. `min` is "and", and `max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::Maybe { self } else { (self == Self::No).into() }
    }
}

/// The sources that a hint is for, among those of its build file.
#[derive(Clone)]
pub enum Scope {
    All,
    /// With whether the targets that link it get the hint too.
    Target(String, bool),
    Sources(Vec<SourcePattern>),
}

pub struct Hint {
    pub flag: String,
    pub holds: Truth,
    pub scope: Scope,
}

/// A source's path, or a pattern with `*` in its last part.
#[derive(Clone)]
pub struct SourcePattern {
    pub path: PathBuf,
    pub is_recursive: bool,
}

impl SourcePattern {
    pub fn matches(&self, source: &Path) -> bool {
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let pattern = name(&self.path);
        let (Some((start, _)), Some((_, end))) = (pattern.split_once('*'), pattern.rsplit_once('*')) else {
            return self.path == source;
        };
        let folder = self.path.parent().unwrap_or(&self.path);
        let is_inside =
            if self.is_recursive { source.starts_with(folder) } else { source.parent() == Some(folder) };
        is_inside && name(source).starts_with(start) && name(source).ends_with(end)
    }

    /// What it is filed under: the source, or the folder of a pattern.
    pub fn key(&self) -> &Path {
        let is_pattern = self.path.to_string_lossy().contains('*');
        self.path.parent().filter(|_| is_pattern).unwrap_or(&self.path)
    }
}

/// A build file's naming of sources.
pub struct Claim {
    pub sources: SourcePattern,
    pub target: Option<String>,
    /// Whether it stands in a branch for NVIDIA's GPUs.
    pub is_for_nvidia: bool,
}

/// What one `CMakeLists.txt`, with the modules that it includes, one `setup.py` or one Makefile says.
#[derive(Default)]
pub struct BuildFile {
    pub hints: Vec<Hint>,
    pub claims: Vec<Claim>,
    pub include_dirs: Arc<FxHashSet<PathBuf>>,
    /// Each target with one that it links.
    pub links: Vec<(String, String)>,
    /// The targets whose sources are among the claims.
    pub listed_targets: FxHashSet<String>,
    pub gpus: Vec<String>,
    pub knows_hip: bool,
    pub hipifies: bool,
}

impl BuildFile {
    /// Takes the flags among some words of a compile command that runs in `folder`.
    pub fn add_command_line<'a>(
        &mut self,
        mut words: impl Iterator<Item = (&'a str, Truth)>,
        folder: &Path,
        scope: &Scope,
    ) {
        while let Some((word, holds)) = words.next() {
            let word = word.trim_start_matches("SHELL:");
            let Some(option) =
                ["-D", "-I", "-isystem", "-include"].into_iter().find(|it| word.starts_with(it))
            else {
                self.add_flag(word, holds, scope);
                continue;
            };
            let joined = Some(&word[option.len()..]).filter(|value| !value.trim_matches(UNKNOWN).is_empty());
            let Some(value) = joined.or_else(|| Some(words.next()?.0)) else { return };
            let path = || absolute(&folder.join(value.trim_end_matches(UNKNOWN)));
            match option {
                // The value was to come from the environment.
                "-D" if value.ends_with('=') => self.add_flag(&format!("-D{value}{UNKNOWN}"), holds, scope),
                "-D" => self.add_flag(&format!("-D{value}"), holds, scope),
                "-include" if !value.contains(UNKNOWN) && path().is_file() => {
                    let flag = format!("-include {}", path().display());
                    self.hints.push(Hint { flag, holds, scope: scope.clone() });
                }
                _ if holds != Truth::No && path().is_dir() => {
                    _ = Arc::make_mut(&mut self.include_dirs).insert(path())
                }
                _ => {}
            }
        }
    }

    pub fn add_flag(&mut self, flag: &str, holds: Truth, scope: &Scope) {
        let flag = if flag.starts_with(['\'', '"']) { flag.trim_matches(['\'', '"']) } else { flag };
        let is_wanted = macro_of(flag).is_some() || GPU_FLAGS.contains(&flag) || is_newer_standard(flag);
        if is_wanted {
            let holds = if flag.contains(UNKNOWN) { holds.min(Truth::Maybe) } else { holds };
            self.hints.push(Hint { flag: flag.into(), holds, scope: scope.clone() });
        } else if let Some(gpus) = flag.strip_prefix("--offload-arch=").filter(|_| holds == Truth::Yes) {
            self.gpus.extend(gpus.split(',').map(String::from));
        }
    }

    pub fn note_text(&mut self, text: &str) {
        self.knows_hip |= Platform::mentioned_in(text) == Some(Platform::Amd);
        let text = text.to_ascii_lowercase();
        self.hipifies |= HIPIFY_SIGNS.iter().any(|word| text.contains(word));
    }
}

/// An older standard would only hide what HIP's headers need.
fn is_newer_standard(flag: &str) -> bool {
    ["-std=c++2", "-std=gnu++2"].iter().any(|start| flag.starts_with(start))
}

/// The name in `-DNAME=VALUE`.
pub fn macro_of(flag: &str) -> Option<&str> {
    let name = flag.strip_prefix("-D")?.split(['=', '(']).next()?.trim_end_matches(UNKNOWN);
    let is_name = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    (is_name && !name.is_empty() && !name.starts_with("CMAKE_")).then_some(name)
}
