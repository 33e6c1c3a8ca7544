//! The arguments that `check`, `matrix` and `port` share: what to check, and for which GPUs.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{ArgMatches, Args};

use crate::findings::Level;
use crate::project::{
    DATABASE_NAME, FileKind, Flags, GpuChoice, Request, Settings, Version, language_named, require_existing,
    rule_named,
};

// The headings of `--help`.
const TARGETS: &str = "GPUs and compilers";
const COMPILING: &str = "Compiling";
const RULES: &str = "Rules";
const FILES: &str = "Finding files";

#[derive(Args)]
pub struct Inputs {
    /// Files and folders to check; `-` is standard input [default: the files of -p, else .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Processors, target IDs, families (cdna3, gfx11) or products (mi300x); `all`; `none`
    #[arg(long, value_name = "LIST", help_heading = TARGETS)]
    pub arch: Vec<String>,
    /// Major versions of Clang, or `all` [default: 22]
    #[arg(long, value_name = "LIST", help_heading = TARGETS)]
    clang: Vec<String>,
    /// ROCm releases, each checked as the nearest Clang
    #[arg(long, value_name = "LIST", help_heading = TARGETS)]
    rocm: Vec<String>,
    /// Lay a table of builtins and features over the version's own
    #[arg(long, value_name = "FILE.def", help_heading = TARGETS)]
    builtins: Vec<PathBuf>,

    /// Take files and flags from the compile_commands.json in this folder
    #[arg(short = 'p', long = "compile-commands", value_name = "BUILD_DIR", help_heading = COMPILING)]
    database: Option<PathBuf>,
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "DIR", help_heading = COMPILING)]
    include: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = COMPILING)]
    define: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME", help_heading = COMPILING)]
    undefine: Vec<String>,
    /// The language, where the file's name does not tell
    #[arg(short = 'x', value_name = "LANGUAGE", help_heading = COMPILING)]
    #[arg(value_parser = ["c", "cl", "hip", "assembler", "assembler-with-cpp"])]
    language: Option<String>,
    /// Where ROCm is installed, for HIP's real headers
    #[arg(long, value_name = "DIR", help_heading = COMPILING)]
    rocm_path: Option<String>,
    /// Clang driver flags, such as -std=c++20 or -mwavefrontsize64
    #[arg(last = true, value_name = "CLANG_FLAGS")]
    clang_flags: Vec<String>,

    /// Turn rules off
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = RULES)]
    allow: Vec<String>,
    /// Make rules warnings
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = RULES)]
    warn: Vec<String>,
    /// Make rules errors; `warnings` stands for every warning
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = RULES)]
    deny: Vec<String>,

    /// Use this configuration, not the nearest gfxlint.toml
    #[arg(long, value_name = "FILE", help_heading = FILES)]
    config: Option<PathBuf>,
    /// Look for no gfxlint.toml and no compile_commands.json
    #[arg(long, help_heading = FILES)]
    isolated: bool,
    /// Skip named files that are excluded or not for AMD GPUs, even if that leaves none
    #[arg(long, help_heading = FILES)]
    pub force_exclude: bool,
    /// The path that standard input stands for
    #[arg(long, value_name = "PATH", help_heading = FILES)]
    pub stdin_filename: Option<PathBuf>,

    /// How many files to check at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// List every finding, all that was inferred or passed over, and the calls that could not be checked
    #[arg(short, long)]
    pub verbose: bool,
    /// Look into all code, to test that the filter changes no finding
    #[arg(long, hide = true)]
    pub unfiltered: bool,
    /// Print the counts of the work done to standard error
    #[arg(long, hide = true)]
    pub work: bool,
}

impl Inputs {
    /// The paths to check. Many tools take files after `--`, and so does Clang, so those count too.
    pub fn source_paths(&self) -> Result<Vec<PathBuf>> {
        let mut flags = Flags::default();
        flags.read(&self.clang_flags, Path::new(""))?;
        let among_flags = flags.inputs.into_iter().filter(|path| FileKind::of(path).is_some());
        Ok(self.paths.iter().filter(|path| !is_database(path)).cloned().chain(among_flags).collect())
    }

    /// Only `matches` knows the order of different options.
    pub fn request(&self, matches: &ArgMatches) -> Result<Request> {
        let files = self.builtins.iter().chain(&self.config).map(PathBuf::as_path);
        files.chain(self.rocm_path.iter().map(Path::new)).try_for_each(require_existing)?;

        let mut settings = Settings {
            gpus: parse_all(&self.arch, GpuChoice::parse_list)?,
            versions: parse_all(&self.clang, Version::parse_clang_list)?,
            flags: self.driver_flags(matches),
            builtins: self.builtins.clone(),
            rules: Vec::new(),
        };
        settings.versions.extend(parse_all(&self.rocm, Version::parse_rocm_list)?);
        let mut deny_warnings = false;
        let levels = [("allow", None), ("warn", Some(Level::Warning)), ("deny", Some(Level::Error))];
        for (level, name) in in_order(matches, &levels) {
            match (level, name) {
                (Some(Level::Error), "warnings" | "warning") => deny_warnings = true,
                _ => settings.rules.push((rule_named(name)?, level)),
            }
        }
        Ok(Request {
            settings,
            language: self.language.as_deref().and_then(language_named),
            database: self.database.as_ref().or(self.paths.iter().find(|path| is_database(path))).cloned(),
            config: self.config.clone(),
            isolated: self.isolated,
            deny_warnings,
            ..Request::default()
        })
    }

    fn driver_flags(&self, matches: &ArgMatches) -> Vec<String> {
        let spellings =
            [("include", "-I"), ("define", "-D"), ("undefine", "-U"), ("rocm_path", "--rocm-path")];
        let own = in_order(matches, &spellings).flat_map(|(flag, value)| [flag.into(), value.into()]);
        own.chain(self.clang_flags.iter().cloned()).collect()
    }
}

fn is_database(path: &Path) -> bool {
    path.ends_with(DATABASE_NAME)
}

fn parse_all<T: Clone>(lists: &[String], parse: fn(&str) -> Result<Vec<T>>) -> Result<Vec<T>> {
    Ok(lists.iter().map(|list| parse(list)).collect::<Result<Vec<_>>>()?.concat())
}

/// The values of several arguments in command-line order, each with its argument's tag.
fn in_order<'a, T: Copy>(matches: &'a ArgMatches, tags: &[(&str, T)]) -> impl Iterator<Item = (T, &'a str)> {
    let mut found = BTreeMap::new();
    for &(id, tag) in tags {
        let values = matches.get_many::<String>(id).into_iter().flatten().map(|value| (tag, value.as_str()));
        found.extend(matches.indices_of(id).into_iter().flatten().zip(values));
    }
    found.into_values()
}
