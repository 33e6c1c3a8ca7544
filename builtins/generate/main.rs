//! Derives the tables in `builtins/` from real compilers. `docs/dev/tables.md` describes them.

mod assembler;
mod backend;
mod batch;
mod builtins;
mod compiler;
mod constraints;
mod cover;
mod directives;
mod forms;
mod hosts;
mod intrinsic_probe;
mod intrinsics;
mod lds;
mod llvm;
mod macros;
mod modes;
mod modifiers;
mod overloads;
mod portable;
mod probe;
mod processors;
mod queries;
mod tables;
mod variations;
mod words;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use compiler::Compiler;
use tables::Tables;

/// Derives the tables from the given compilers; the rows of other versions stay as they are.
#[derive(Parser)]
struct Arguments {
    /// Clang executables, such as clang-22
    #[arg(required = true)]
    compilers: Vec<PathBuf>,
    /// Write nothing, and fail if a table differs from what the compilers say
    #[arg(long)]
    check: bool,
    /// Derive only these groups of tables
    #[arg(long, value_delimiter = ',')]
    only: Vec<Group>,
    /// Derive only the rows of these processors
    #[arg(long, value_delimiter = ',')]
    processors: Vec<String>,
    /// Derive only the rows of the mnemonics or intrinsics that match this regular expression
    #[arg(long)]
    mnemonics: Option<regex::Regex>,
    /// A file that remembers the results of back-end probes between runs
    #[arg(long)]
    cache: Option<PathBuf>,
    /// Where the tables are
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/builtins"))]
    directory: PathBuf,
}

/// Each group needs the tables of those before it.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    Builtins,
    Processors,
    Predefined,
    Hosts,
    Assembler,
    Modifiers,
    Portable,
    Lds,
    Words,
    Directives,
    Forms,
    Constraints,
    Backend,
    Intrinsics,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let compilers: Vec<_> =
        arguments.compilers.iter().map(|path| Compiler::find(path)).collect::<Result<_>>()?;
    let mut tables = Tables::open(arguments.directory, &compilers, arguments.check);
    tables.processors = arguments.processors;
    tables.mnemonics = arguments.mnemonics;
    let is_wanted = |group: &&Group| arguments.only.is_empty() || arguments.only.contains(group);
    for group in Group::value_variants().iter().filter(is_wanted) {
        match group {
            Group::Builtins => builtins::derive(&mut tables)?,
            Group::Processors => processors::derive(&mut tables)?,
            Group::Predefined => {
                modes::derive(&mut tables)?;
                macros::derive(&mut tables)?;
                queries::derive(&mut tables)?;
            }
            Group::Hosts => hosts::derive(&mut tables)?,
            Group::Assembler => assembler::derive(&mut tables)?,
            Group::Modifiers => modifiers::derive(&mut tables)?,
            Group::Portable => portable::derive(&mut tables)?,
            Group::Lds => lds::derive(&mut tables)?,
            Group::Intrinsics => intrinsics::derive(&mut tables)?,
            Group::Words => words::derive(&mut tables)?,
            Group::Directives => directives::derive(&mut tables)?,
            Group::Constraints => constraints::derive(&mut tables)?,
            Group::Forms => forms::derive(&mut tables)?,
            Group::Backend => backend::derive(&mut tables, arguments.cache.as_deref())?,
        }
    }
    Ok(if tables.found_stale { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
