//! Writes what a run inferred as a `gfxlint.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;

use super::assumptions::InferredFlag;
use super::gpus::{DEFAULT_GPUS, GpuChoice};
use super::paths::{absolute, relative_to};
use super::versions::Version;
use super::{Project, Results};

const HEADING: &str = "\
# The configuration of gfxlint, as `gfxlint init` inferred it from the sources and the build files.
# What is set here wins, and the rest is still inferred. Paths start at this file's folder.
";

impl Project {
    /// The text of a configuration in `folder`, from the results of checking that folder.
    pub fn inferred_config(&self, folder: &Path, results: &Results) -> String {
        let folder = absolute(folder);
        let relative =
            |path: &str| Some(relative_to(&folder, &absolute(Path::new(path)))).filter(|it| !it.is_empty());
        let relative = |path: &str| relative(path).unwrap_or(".".into());
        let assumptions = &results.assumptions;
        let mut sections = vec![HEADING.into(), self.gpu_section(&folder)];
        sections
            .push(format!("# The Clang versions to check with.\n# clang = [{}]\n", Version::default().clang));
        if !assumptions.header_folders.is_empty() {
            sections.push(include_section(&assumptions.header_folders, &relative));
        }
        if !assumptions.hiding_macros.is_empty() {
            let names = list(&assumptions.hiding_macros);
            sections.push(format!("# Builtin calls are hidden while these macros are undefined: {names}\n"));
        }
        sections.push("# Macros for some GPUs only.\n# define-for = { cdna3 = [\"USE_MFMA\"] }\n".into());
        sections.push(
            "# Files that are checked only when they are named.\n# exclude = [\"third_party\"]\n".into(),
        );

        let checked: BTreeSet<_> = results.outcomes.iter().map(|outcome| outcome.file.clone()).collect();
        let mut by_files = BTreeMap::<_, Vec<_>>::new();
        // The path in an `-include` starts at the working directory, so that flag is left to be inferred.
        for (flag, files) in assumptions.flags.iter().filter(|(it, _)| !it.flag.starts_with("-include")) {
            by_files.entry((*files != checked, files)).or_default().push(flag);
        }
        for ((is_partial, files), flags) in by_files {
            let paths = || {
                let patterns = patterns(files, &checked);
                long_list(&Vec::from_iter(patterns.iter().map(|pattern| format!("/{}", relative(pattern)))))
            };
            let heading =
                if is_partial { format!("[[override]]\npaths = {}\n", paths()) } else { String::new() };
            sections.push(heading + &flag_section(&flags));
        }
        sections.join("\n")
    }

    /// The list is left as a comment, since the GPUs that a project does not build for are what a check is for.
    fn gpu_section(&self, folder: &Path) -> String {
        let checkout = self.checkout_for(folder);
        let named: BTreeSet<_> = checkout
            .build()
            .gpus()
            .filter(|name| name.starts_with("gfx") && GpuChoice::parse(name).is_ok())
            .collect();
        let (which, gpus) = match named.is_empty() {
            true => ("the default", list(DEFAULT_GPUS)),
            false => ("those that the build files name", list(named)),
        };
        format!("# The GPUs to check for. These are {which}.\n# arch = {gpus}\n")
    }
}

/// A folder is left as a comment if a file in it has a namesake in another, since the nearest of them is meant.
fn include_section(folders: &BTreeSet<String>, relative: &dyn Fn(&str) -> String) -> String {
    let headers_in = |folder: &String| -> Vec<OsString> {
        let paths = Path::new(folder).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let is_header =
            |path: &std::path::PathBuf| super::FileKind::of(path).is_some_and(super::FileKind::is_header);
        paths.filter(is_header).filter_map(|path| Some(path.file_name()?.into())).collect()
    };
    let mut counts = BTreeMap::<_, usize>::new();
    folders.iter().flat_map(headers_in).for_each(|name| *counts.entry(name).or_default() += 1);
    let mut text = String::from("# The folders in which headers were found.\ninclude = [\n");
    for folder in folders {
        let name = quoted(&relative(folder));
        text += &match headers_in(folder).iter().any(|header| counts[header] > 1) {
            true => format!("    # {name}, which shares the name of a header with another folder\n"),
            false => format!("    {name},\n"),
        };
    }
    text + "]\n"
}

fn flag_section(flags: &[&InferredFlag]) -> String {
    let mut text = String::new();
    for (key, is_macro) in [("define", true), ("flags", false)] {
        let own = flags.iter().filter(|it| it.flag.starts_with("-D") == is_macro);
        let line = |it: &&InferredFlag| {
            format!("    {}, # {}\n", quoted(it.flag.trim_start_matches("-D")), it.reason.escape_debug())
        };
        let lines: String = own.map(line).collect();
        if !lines.is_empty() {
            text += &format!("{key} = [\n{lines}]\n");
        }
    }
    text
}

/// Patterns that match some of the checked files: `src/*.hip` if that covers no others, else each file's name.
fn patterns(files: &BTreeSet<String>, checked: &BTreeSet<String>) -> BTreeSet<String> {
    let wildcard = |file: &String| {
        let path = Path::new(file);
        path.with_file_name("*").with_extension(path.extension().unwrap_or_default()).display().to_string()
    };
    let too_wide: BTreeSet<_> = checked.difference(files).map(wildcard).collect();
    files
        .iter()
        .map(|file| Some(wildcard(file)).filter(|it| !too_wide.contains(it)).unwrap_or(file.clone()))
        .collect()
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("[{}]", Vec::from_iter(items.into_iter().map(|item| quoted(item.as_ref()))).join(", "))
}

/// One item a line, unless they are few.
fn long_list(items: &[String]) -> String {
    const MOST_IN_A_LINE: usize = 3;
    if items.len() <= MOST_IN_A_LINE {
        return list(items);
    }
    format!("[\n{}]", String::from_iter(items.iter().map(|item| format!("    {},\n", quoted(item)))))
}
