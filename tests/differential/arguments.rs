//! Calls with every kind of argument, right and wrong, against Clang's semantic analysis.

mod calls;
mod forms;

use std::collections::BTreeSet;
use std::process::Command;

use gfxlint::options::Language;

use self::calls::Suite;
use crate::generate::compiler::Compiler;
use crate::{Score, compilers};

/// Every version knows this GPU, and it has the image builtins, whose features semantic analysis checks.
const GPU: &str = "-triple amdgcn-amd-amdhsa -target-cpu gfx1030";
const HOST: &str = "-triple x86_64-unknown-linux-gnu -aux-triple amdgcn-amd-amdhsa";

const MODES: [(Language, &str, &str); 6] = [
    (Language::C, GPU, "-x c"),
    (Language::OpenCl, GPU, "-x cl -cl-std=CL1.2"),
    (Language::OpenCl, GPU, "-x cl -cl-std=CL2.0"),
    (Language::Hip, GPU, "-x c++ -std=c++17"),
    (Language::Hip, GPU, "-x hip -std=c++17 -DHAS_SIDES -fcuda-is-device"),
    (Language::Hip, HOST, "-x hip -std=c++17 -DHAS_SIDES"),
];

/// Warnings about the expressions that the suites pass, rather than about the calls.
const OTHER_WARNINGS: &str = "-Wno-unused-value -Wno-null-conversion -Wno-pointer-bool-conversion \
    -Wno-constant-logical-operand -Wno-division-by-zero -Wno-non-literal-null-conversion -Wno-bool-conversion \
    -Wno-writable-strings -Wno-null-dereference -Wno-pointer-to-int-cast -Wno-braced-scalar-init \
    -Wno-tautological-constant-compare";

/// The source line, and the diagnostic from its column on.
fn diagnostics<'a>(printed: &str, lines: &[&'a str]) -> BTreeSet<(&'a str, String)> {
    let diagnostic = |printed: &str| {
        let (line, rest) = printed.split_once(':')?.1.split_once(':')?;
        let rest = rest.rsplit_once(" [-W").map_or(rest, |(message, _)| message);
        let source = *lines.get(line.parse::<usize>().ok()? - 1)?;
        (!rest.contains(": note: ")).then(|| (source, rest.to_owned()))
    };
    printed.lines().filter_map(diagnostic).collect()
}

fn printed_by_clang(compiler: &Compiler, flags: &str) -> String {
    let separator = if compiler.major == "16" { ' ' } else { '=' };
    let unlimited = format!("-ferror-limit 0 -fspell-checking-limit{separator}0");
    let printed =
        compiler.run(&format!("-cc1 {unlimited} -fno-caret-diagnostics {flags}"), "").unwrap().stderr;
    assert!(!printed.contains("Stack dump") && !printed.starts_with("error"), "{flags}: {printed}");
    printed
}

fn printed_by_gfxlint(compiler: &Compiler, flags: &str) -> String {
    let mut gfxlint = Command::new(env!("CARGO_BIN_EXE_gfxlint"));
    gfxlint.args(["cc1", "--clang", &compiler.major]).args(flags.split_whitespace());
    String::from_utf8(gfxlint.output().unwrap().stderr).unwrap()
}

fn compare(what: &str, write: impl Fn(&Suite) -> Vec<String>) {
    let (mut score, file) = (Score::default(), tempfile::NamedTempFile::new().unwrap());
    for (compiler, toolchain) in compilers() {
        for (language, target, dialect) in MODES {
            let suite = Suite { toolchain: &toolchain, language, is_host_side: target == HOST };
            let cases = write(&suite);
            let source = suite.source(&cases);
            std::fs::write(&file, &source).unwrap();
            let flags =
                format!("{target} -fsyntax-only {dialect} {OTHER_WARNINGS} {}", file.path().display());
            let lines: Vec<_> = source.lines().collect();
            let theirs = diagnostics(&printed_by_clang(&compiler, &flags), &lines);
            let ours = diagnostics(&printed_by_gfxlint(&compiler, &flags), &lines);
            score.compare(&format!("{} {dialect}", toolchain.version), cases.len(), &theirs, &ours);
        }
    }
    score.finish(what);
}

#[test]
fn types() {
    compare("argument types", |suite| suite.types());
}

#[test]
fn constants() {
    compare("constant arguments", |suite| suite.constants());
}

#[test]
fn counts() {
    compare("argument counts", |suite| suite.counts());
}

#[test]
fn values() {
    compare("argument values", |suite| suite.values());
}

#[test]
fn names() {
    compare("names", |suite| suite.names());
}

#[test]
fn templates() {
    compare("calls in templates", |suite| suite.templates());
}
