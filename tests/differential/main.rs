//! Compares gfxlint with real compilers on every builtin, mnemonic and processor, as `docs/dev/tables.md` says.
//!
//! `CLANG_VERSIONS` (default 22) names the versions, each run as `clang-N`; `PROCESSORS` narrows the processors.

mod arguments;
mod backend;
mod builtins;
mod commands;
mod macros;
mod mnemonics;
mod recipes;

/// The parts of the generator that run compilers and write calls.
#[path = "../../builtins/generate"]
#[expect(dead_code, reason = "the generator uses more of them")]
mod generate {
    pub mod batch;
    pub mod compiler;
    pub mod probe;
}

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::Arc;

use generate::compiler::Compiler;
use gfxlint::toolchain::{DEFAULT_VERSION, Target, Toolchain};

fn list_in(variable: &str) -> Option<Vec<String>> {
    std::env::var(variable).ok().map(|list| list.split(',').map(String::from).collect())
}

fn compilers() -> impl Iterator<Item = (Compiler, Arc<Toolchain>)> {
    list_in("CLANG_VERSIONS").unwrap_or(vec![DEFAULT_VERSION.to_string()]).into_iter().map(|version| {
        let compiler = Compiler::find(format!("clang-{version}").as_ref()).unwrap();
        (compiler, Toolchain::get(version.parse().unwrap()).expect("a version that has tables"))
    })
}

/// Each processor with its own wave size, and with 64 where that is a choice.
fn targets(toolchain: &Toolchain) -> Vec<Target> {
    let chosen = list_in("PROCESSORS");
    let names = toolchain.processors().iter().map(|processor| processor.name);
    let names = names.filter(|name| chosen.as_ref().is_none_or(|chosen| chosen.iter().any(|it| it == name)));
    let both_sizes = |name| {
        ["+wavefrontsize32", "+wavefrontsize64"].map(|flag| toolchain.target(name, &[flag.to_owned()]).ok())
    };
    let is_real =
        |target: &Target| target.features.iter().filter(|it| it.starts_with("wavefrontsize")).count() == 1;
    names.flat_map(both_sizes).flatten().filter(is_real).collect()
}

fn wave_size(target: &Target) -> String {
    target.wave_size().expect("`targets` chooses one").to_string()
}

/// Counts the cases compared, and fails at the end if any differed or none ran.
#[derive(Default)]
struct Score {
    cases: usize,
    errors: usize,
    differences: Vec<String>,
}

impl Score {
    fn compare<T: Ord + Debug>(
        &mut self,
        context: &str,
        cases: usize,
        theirs: &BTreeSet<T>,
        ours: &BTreeSet<T>,
    ) {
        self.cases += cases;
        self.errors += theirs.len();
        self.differences.extend(theirs.difference(ours).map(|it| format!("{context}: only LLVM: {it:?}")));
        self.differences.extend(ours.difference(theirs).map(|it| format!("{context}: only gfxlint: {it:?}")));
    }

    fn finish(self, what: &str) {
        let Self { cases, errors, differences } = self;
        differences.iter().for_each(|difference| println!("{difference}"));
        println!("{what}: {cases} compared, {errors} reported by LLVM, {} differences", differences.len());
        assert!(cases > 0 && differences.is_empty());
    }
}

fn describe(toolchain: &Toolchain, target: &Target) -> String {
    format!("{} {} wave{}", toolchain.version, target.name, wave_size(target))
}
