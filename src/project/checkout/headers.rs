//! Finds in a checkout the header that an `#include` most likely means.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::Checkout;
use super::template::template_names;
use crate::options::Located;
use crate::project::paths::{absolute, shared_depth, shown};
use crate::project::platform::Platform;
use crate::source::SourceFile;

/// Folders that a build is likely to search.
const INCLUDE_FOLDERS: [&str; 5] = ["include", "includes", "inc", "src", "common"];
/// How many of a header's equally likely places a message names.
const PLACES_SHOWN: usize = 4;

impl Checkout {
    pub(super) fn locate(
        &self,
        name: &str,
        is_angled: bool,
        includer: &Path,
        main: &Path,
    ) -> Option<Located> {
        let (includer, main) = (absolute(includer), absolute(main));
        let mut paths = self.likeliest(name, is_angled, &includer, &main);
        // hipify writes `kernels_hip.cuh` for `kernels.cuh`.
        if paths.is_empty() && name.contains("_hip.") && self.recipe(&main).hipifies {
            paths = self.likeliest(&name.replace("_hip.", "."), is_angled, &includer, &main);
        }
        let text = |path: &PathBuf| SourceFile::read(path).ok().map(|file| file.text);
        match &paths[..] {
            [] => self
                .template_for(name, &includer)
                .and_then(|path| self.generate(&path))
                .map(Located::Generated),
            [path, others @ ..] if others.iter().all(|other| text(other) == text(path)) => {
                Some(Located::File { path: path.clone(), folder: folder_of(path, &tail(name)).into() })
            }
            _ => Some(Located::Several {
                has_gpu_code: paths.iter().any(|path| self.reach(path, None, &[]).has_gpu_code()),
                paths: paths.iter().take(PLACES_SHOWN).map(|path| shown(path)).collect(),
            }),
        }
    }

    /// The nearest files in the folders that the build files search, else the nearest of all. Paths are absolute.
    pub(super) fn likeliest(
        &self,
        name: &str,
        is_angled: bool,
        includer: &Path,
        main: &Path,
    ) -> Vec<PathBuf> {
        let tail = tail(name);
        let Some(file_name) = tail.file_name().filter(|_| tail.is_relative()) else { return Vec::new() };
        let recipe = self.recipe(main);
        // `<cuda.h>` is not the project's `vendors/cuda.h`.
        let may_be_system = is_angled && tail.components().count() == 1;
        let suits = |path: &&Path| {
            let folder = folder_of(path, &tail);
            path.ends_with(&tail)
                && *path != includer
                && (!may_be_system
                    || folder == self.root
                    || is_include_folder(folder)
                    || main.starts_with(folder))
        };
        let is_searched = |path: &&Path| {
            path.ends_with(&tail) && *path != includer && recipe.searches(folder_of(path, &tail))
        };
        let nearest = |is_wanted: &dyn Fn(&&Path) -> bool| {
            let inner = includer
                .ancestors()
                .skip(1)
                .take_while(|folder| folder.starts_with(&self.root) && *folder != self.root);
            let below =
                |folder| Vec::from_iter(self.index().named_below(file_name, folder).filter(is_wanted));
            inner.chain([self.root.as_path()]).map(below).find(|found| !found.is_empty())
        };
        let searched = recipe.searches_any().then(|| nearest(&is_searched)).flatten();
        let found = searched.or_else(|| nearest(&suits)).unwrap_or_default();
        if found.is_empty() {
            return Vec::from_iter(
                self.ignored_header(&tail, includer).filter(|path| suits(&path.as_path())),
            );
        }
        let rank = |path: &&Path| {
            let folder = folder_of(path, &tail);
            let own_part = folder.strip_prefix(&self.root).unwrap_or(folder).to_string_lossy();
            let platform = Platform::mentioned_in(&own_part);
            let is_foreign = platform.is_some_and(|platform| platform != Platform::Amd);
            (
                is_foreign,
                Reverse(shared_depth(path, main)),
                platform.is_none(),
                !is_include_folder(folder),
                folder.iter().count(),
            )
        };
        let best = found.iter().map(rank).min();
        found.into_iter().filter(|path| Some(rank(path)) == best).map(PathBuf::from).collect()
    }

    /// Git may track a folder that its rules ignore, as those for Python do `lib/`.
    fn ignored_header(&self, tail: &Path, includer: &Path) -> Option<PathBuf> {
        let folders = includer.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root));
        folders
            .flat_map(|folder| [folder.join(tail), folder.join("include").join(tail)])
            .find(|path| path.is_file())
    }

    /// A template's folder says little about that of its header, so the file's name is enough.
    fn template_for(&self, name: &str, includer: &Path) -> Option<PathBuf> {
        let tail = tail(name);
        let file_name = tail.file_name()?.to_str()?;
        let names = template_names(file_name);
        let below = |folder: &Path| {
            let named = names.iter().flat_map(|name| self.index().named_below(name.as_ref(), folder));
            let mut found: Vec<_> = named.map(|path| path.to_path_buf()).collect();
            found.sort_by_key(|path| !path.with_file_name(file_name).ends_with(&tail));
            found.into_iter().next()
        };
        let mut folders = includer.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root));
        folders.find_map(below).or_else(|| self.build().template_of(file_name))
    }
}

/// What follows the last `../` of a name.
fn tail(name: &str) -> PathBuf {
    name.rsplit("../").next().unwrap_or(name).trim_start_matches("./").into()
}

/// Where the `tail` of a path starts.
fn folder_of<'a>(path: &'a Path, tail: &Path) -> &'a Path {
    path.ancestors().nth(tail.components().count()).unwrap_or(path)
}

fn is_include_folder(folder: &Path) -> bool {
    folder
        .file_name()
        .is_some_and(|name| INCLUDE_FOLDERS.iter().any(|usual| name.eq_ignore_ascii_case(usual)))
}
