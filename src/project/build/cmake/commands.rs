//! The CMake commands that set variables, flags, include folders and sources.

use std::path::Path;
use std::sync::Arc;

use super::{Context, Interpreter, Target, Template};
use crate::project::build::{Claim, Scope, SourcePattern, Truth, UNKNOWN};
use crate::project::file_kind::FileKind;
use crate::project::paths::absolute;
use crate::project::platform::Platform;

/// Commands that start so set the variables among their arguments to what only a build finds out.
const PROBES: [&str; 7] = ["check_", "try_", "find_", "get_", "execute_process", "math", "string"];
const FLAG_VARIABLE_WORDS: [&str; 6] = ["FLAGS", "OPTIONS", "OPTS", "DEFINITIONS", "DEFINES", "DEFS"];
/// Flags in a variable with such a name are not those of a release build for the GPU.
const OTHER_FLAG_WORDS: [&str; 6] = ["DEBUG", "REQUIRED", "LINK", "Fortran", "MSVC", "SYCL"];
const GPU_LIST_VARIABLES: [&str; 3] = ["GPU_TARGETS", "AMDGPU_TARGETS", "CMAKE_HIP_ARCHITECTURES"];
const VISIBILITIES: [&str; 3] = ["PRIVATE", "PUBLIC", "INTERFACE"];
/// Marks the value of a `file(GLOB_RECURSE)`.
const RECURSIVE: &str = "**";

impl Interpreter<'_, '_> {
    pub(super) fn command(&mut self, name: &str, words: &[String], context: Context) {
        let first = words.first().map_or("", String::as_str);
        let rest = words.get(1..).unwrap_or_default();
        // The sources of an optional target are compiled with its flags or not at all.
        let is_optional_targets = context.holds != Truth::Yes
            && (name.starts_with("target_") || name == "set_target_properties")
            && self.targets.get(first).is_some_and(|it| it.context.branch == context.branch);
        let earlier_hints = self.file.hints.len();
        let holds = if is_optional_targets { Truth::Yes } else { context.holds };
        let target = || Scope::Target(first.into(), is_passed_on(rest) && !is_optional_targets);
        match (name, first, rest) {
            ("set", ..) => self.set(first, rest, context),
            ("option" | "cmake_dependent_option", ..) if self.variables.get(first).is_some() => {}
            ("option" | "cmake_dependent_option", ..) => {
                self.assign(0, first, rest.get(1).cloned().unwrap_or_default(), holds);
            }
            ("list" | "string", "APPEND", [variable, values @ ..]) => self.append(variable, values, context),
            ("list", "REMOVE_ITEM", [variable, items @ ..]) if holds == Truth::Yes => {
                self.remove(variable, items)
            }
            ("file", "GLOB" | "GLOB_RECURSE", [variable, patterns @ ..]) => {
                let star = if first == "GLOB" { "*" } else { RECURSIVE };
                let path =
                    |pattern: &String| self.folder.join(pattern.replacen('*', star, 1)).display().to_string();
                let patterns: Vec<_> = patterns.iter().map(path).collect();
                self.set(variable, &patterns, context);
            }
            ("project", ..) => {
                for variable in ["PROJECT_SOURCE_DIR", &format!("{first}_SOURCE_DIR")] {
                    self.variables.set(variable, self.folder.to_string_lossy().into());
                }
                self.variables.set("PROJECT_NAME", first.into());
            }
            ("configure_file", _, [output, ..]) if holds != Truth::No => {
                let (path, variables) = (absolute(&self.folder.join(first)), self.variables.clone());
                if path.starts_with(self.project.root) {
                    self.project.templates.push(Template { path, output: output.into(), variables });
                }
            }
            ("add_definitions" | "add_compile_options", ..) => self.add_flags(words, holds, &Scope::All),
            ("add_compile_definitions", ..) => self.add_definitions(words, holds, &Scope::All),
            ("target_compile_options" | "target_compile_features", ..) => {
                self.add_flags(rest, holds, &target());
            }
            ("target_compile_definitions", ..) => {
                self.add_definitions(rest, holds, &target());
            }
            ("set_target_properties", ..) => self.add_properties(rest, holds, &target()),
            ("set_source_files_properties", ..) => {
                self.add_properties(rest, holds, &Scope::Sources(self.sources(words)));
            }
            ("include_directories" | "target_include_directories", ..) if holds != Truth::No => {
                let folders =
                    words.iter().map(|word| absolute(&self.folder.join(without_generator(word, holds).0)));
                let own = folders.filter(|folder| folder.starts_with(self.project.root) && folder.is_dir());
                Arc::make_mut(&mut self.file.include_dirs).extend(own);
            }
            ("target_link_libraries", _, libraries) if holds != Truth::No => self.link(first, libraries),
            ("add_library", _, [keyword, library]) if keyword == "ALIAS" => {
                self.link(first, std::slice::from_ref(library))
            }
            (
                "add_executable" | "add_library" | "hip_add_executable" | "hip_add_library"
                | "target_sources",
                ..,
            ) => {
                self.claim(rest, Some(first), context);
                if name != "target_sources" && self.file.listed_targets.contains(first) {
                    self.add_target(first, context);
                }
            }
            _ if holds != Truth::No
                && (name.ends_with("_option") || PROBES.iter().any(|start| name.starts_with(start))) =>
            {
                let is_name = |word: &&String| word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
                words.iter().filter(is_name).for_each(|word| self.variables.set(word, UNKNOWN.into()));
            }
            _ => self.claim(words, None, context),
        }
        if let Some(target) = self.targets.get_mut(first).filter(|_| is_optional_targets) {
            target.assumed_hints.extend(earlier_hints..self.file.hints.len());
        }
    }

    /// A target that a likelier branch adds too is built without the flags of the earlier one.
    fn add_target(&mut self, name: &str, context: Context) {
        if self.targets.get(name).is_some_and(|known| known.context.holds >= context.holds) {
            return;
        }
        let target = Target { context, assumed_hints: Vec::new() };
        let Some(earlier) = self.targets.insert(name.into(), target) else { return };
        for index in earlier.assumed_hints {
            let hint = &mut self.file.hints[index];
            hint.holds = hint.holds.min(earlier.context.holds);
        }
    }

    /// Takes back the claims that the list made, which leaves those of the branches that used all of it.
    fn remove(&mut self, name: &str, items: &[String]) {
        let Some(list) = self.variables.get(name) else { return };
        let kept = Vec::from_iter(list.split(';').filter(|value| items.iter().all(|item| item != value)));
        self.variables.set(name, kept.join(";"));
        let removed = self.sources(items);
        self.file.claims.retain(|claim| {
            claim.target.is_some()
                || claim.is_for_nvidia
                || removed.iter().all(|it| it.path != claim.sources.path)
        });
    }

    fn link(&mut self, target: &str, libraries: &[String]) {
        self.file.links.extend(libraries.iter().map(|library| (target.into(), library.clone())));
    }

    fn set(&mut self, name: &str, words: &[String], context: Context) {
        let has = |keyword: &str| words.iter().any(|word| word == keyword);
        let values = words.split(|word| word == "CACHE" || word == "PARENT_SCOPE").next().unwrap_or_default();
        if has("CACHE") && !has("FORCE") && self.variables.get(name).is_some() {
            return;
        }
        self.note_values(name, values, context);
        self.assign(has("PARENT_SCOPE").into(), name, values.join(";"), context.holds);
    }

    fn assign(&mut self, levels_up: usize, name: &str, value: String, holds: Truth) {
        match holds {
            Truth::Yes => self.variables.set_in(levels_up, name, Some(value)),
            Truth::Maybe => self.variables.set_in(levels_up, name, Some(UNKNOWN.into())),
            Truth::No if self.variables.lookup(name).is_none() => {
                self.variables.set_in(levels_up, name, None)
            }
            Truth::No => {}
        }
    }

    fn append(&mut self, name: &str, values: &[String], context: Context) {
        self.note_values(name, values, context);
        let mut list = self.variables.get(name).unwrap_or_default().to_owned();
        for value in values.iter().filter(|_| context.holds != Truth::No) {
            list.extend([if list.is_empty() { "" } else { ";" }, value]);
            if context.holds == Truth::Maybe {
                list.push(UNKNOWN);
            }
        }
        self.variables.set(name, list);
    }

    /// A variable often reaches the compiler through functions of other packages, so its name has to tell.
    fn note_values(&mut self, name: &str, values: &[String], context: Context) {
        let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let is_for_nvidia = Platform::mentioned_in(name) == Some(Platform::Nvidia);
        if has_any(&FLAG_VARIABLE_WORDS) && !has_any(&OTHER_FLAG_WORDS) {
            self.add_flags(values, context.holds.min((!is_for_nvidia).into()), &Scope::All);
        } else if name.starts_with("CMAKE_")
            && name.ends_with("_STANDARD")
            && name != "CMAKE_C_STANDARD"
            && let [year] = values
        {
            self.file.add_flag(&format!("-std=gnu++{year}"), context.holds, &Scope::All);
        } else if GPU_LIST_VARIABLES.contains(&name) && context.holds == Truth::Yes {
            self.file.gpus.extend(values.iter().flat_map(|list| list.split(';')).map(String::from));
        }
        self.claim(values, None, context);
    }

    fn add_flags(&mut self, words: &[String], holds: Truth, scope: &Scope) {
        let words = Vec::from_iter(words.iter().map(|word| word.replace("cxx_std_", "-std=gnu++")));
        let lists = words.iter().map(|word| without_generator(word, holds));
        let flags = lists.flat_map(|(list, holds)| list.split([' ', ';']).map(move |flag| (flag, holds)));
        self.file.add_command_line(flags, self.folder, scope);
    }

    fn add_definitions(&mut self, words: &[String], holds: Truth, scope: &Scope) {
        for word in words.iter().filter(|word| !VISIBILITIES.contains(&word.as_str())) {
            let (definitions, holds) = without_generator(word, holds);
            for definition in definitions.split(';') {
                self.file.add_flag(&format!("-D{}", definition.trim_start_matches("-D")), holds, scope);
            }
        }
    }

    fn add_properties(&mut self, words: &[String], holds: Truth, scope: &Scope) {
        for pair in words.windows(2) {
            match pair[0].as_str() {
                "COMPILE_FLAGS" | "COMPILE_OPTIONS" => self.add_flags(&pair[1..], holds, scope),
                "COMPILE_DEFINITIONS" => self.add_definitions(&pair[1..], holds, scope),
                "CXX_STANDARD" | "HIP_STANDARD" => {
                    self.file.add_flag(&format!("-std=gnu++{}", pair[1]), holds, scope)
                }
                _ => {}
            }
        }
    }

    pub(super) fn claim(&mut self, words: &[String], target: Option<&str>, context: Context) {
        for sources in self.sources(words) {
            let target = target.filter(|_| !context.is_for_nvidia).map(String::from);
            self.file.listed_targets.extend(target.clone());
            self.file.claims.push(Claim { sources, target, is_for_nvidia: context.is_for_nvidia });
        }
    }

    fn sources(&self, words: &[String]) -> Vec<SourcePattern> {
        let paths = words.iter().flat_map(|word| word.split(';')).map(|word| word.trim_end_matches(UNKNOWN));
        let pattern = |path: &str| SourcePattern {
            path: absolute(&self.folder.join(path)),
            is_recursive: path.contains(RECURSIVE),
        };
        paths.filter(|path| FileKind::of(Path::new(path)).is_some()).map(pattern).collect()
    }
}

/// Whether a target gives its flags to those that link it.
fn is_passed_on(words: &[String]) -> bool {
    words.first().is_some_and(|visibility| visibility == "PUBLIC" || visibility == "INTERFACE")
}

/// What `$<$<COMPILE_LANGUAGE:HIP>:-DNAME>` gives, and whether it does.
fn without_generator(word: &str, holds: Truth) -> (&str, Truth) {
    let Some((condition, value)) = word.strip_prefix("$<").and_then(|inner| inner.rsplit_once(':')) else {
        return (word, holds);
    };
    let is_met = ["BUILD_INTERFACE", "HIP", "LANGUAGE:CXX", "BOOL:ON", "Release"]
        .iter()
        .any(|it| condition.contains(it));
    let own =
        if condition.contains(UNKNOWN) || condition.contains("NOT") { Truth::Maybe } else { is_met.into() };
    (value.trim_end_matches('>'), holds.min(own))
}
