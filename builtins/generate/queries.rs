//! The answers to `__has_builtin` and its relatives.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use gfxlint::toolchain::Query;
use regex::bytes::Regex;

use crate::compiler::Compiler;
use crate::modes::{self, MODE_AXES, Mode, SOME_PROCESSOR};
use crate::row;
use crate::tables::{Fact, Layout, Tables};

const QUERIES: Layout = Layout {
    name: "queries",
    about: "Where __has_QUERY(name) is not 0, and the keywords that __is_identifier knows.",
    fact: &["name", "query", "value"],
    conditions: MODE_AXES,
};

pub fn derive(tables: &mut Tables) -> Result<()> {
    let questions = questions(tables)?;
    tables.update(&QUERIES, &modes::points(tables), |_, compiler, point| {
        answers(compiler, Mode::at(point), &questions)
    })
}

/// A name and a query.
type Question = (String, &'static str);

/// The questions that get a yes from some compiler. No compiler lists its answers, so every word in it is tried.
fn questions(tables: &Tables) -> Result<Vec<Question>> {
    let known = tables.rows(&QUERIES).into_iter();
    let query_named = |name: &str| Query::ALL.into_iter().map(Query::name).find(|known| *known == name);
    let mut questions: BTreeSet<_> =
        known.filter_map(|row| Some((row[0].clone(), query_named(&row[1])?))).collect();
    for compiler in tables.compilers {
        let words = words(compiler)?;
        let new: Vec<_> = words
            .iter()
            .flat_map(|word| questions_about(word))
            .filter(|it| !questions.contains(it))
            .collect();
        for language in ["c", "opencl", "hip-device"] {
            let answered = answers(compiler, Mode::usual(language, "driver"), &new)?.into_iter();
            questions.extend(answered.filter_map(|fact| Some((fact[0].clone(), query_named(&fact[1])?))));
        }
    }
    Ok(questions.into_iter().collect())
}

fn questions_about(word: &str) -> Vec<Question> {
    let about = |queries: &[Query], name: String| {
        queries.iter().map(|query| (name.clone(), query.name())).collect::<Vec<_>>()
    };
    let scoped = [Query::CppAttribute, Query::CAttribute];
    if word.starts_with('_') {
        return about(&[Query::Builtin, Query::ConstexprBuiltin, Query::Keyword], word.to_owned());
    }
    [
        about(&Query::ALL, word.to_owned()),
        about(&scoped, format!("gnu::{word}")),
        about(&scoped, format!("clang::{word}")),
    ]
    .concat()
}

/// The identifiers among the library's strings and, as some are compiled away, in Clang's headers if installed.
fn words(compiler: &Compiler) -> Result<BTreeSet<String>> {
    const HEADERS: [&str; 5] =
        ["AttrHasAttributeImpl.inc", "Builtins.def", "Builtins.inc", "Features.def", "TokenKinds.def"];
    let other_targets = Regex::new(
        r"^(_Z|__builtin_(amdgcn|r600|ia32|neon|sve|sme|rvv|riscv|arm|mve|HEXAGON|ve|lsx|lasx|msa|mips|altivec|vsx|s390)_|__nvvm|sv|v[a-z0-9]+_.*[0-9])",
    )?;
    let text =
        |found: regex::bytes::Match| String::from_utf8_lossy(found.as_bytes()).trim_matches('\0').to_owned();
    let mut words: BTreeSet<_> = Regex::new(r"(?-u)\b[a-z_]\w{2,}\x00")?
        .find_iter(&compiler.library("libclang-cpp")?)
        .map(text)
        .collect();
    words.retain(|word| {
        !other_targets.is_match(word.as_bytes())
            && (word.starts_with('_') || !word.contains(char::is_uppercase))
    });
    let (folder, identifier) =
        (compiler.prefix()?.join("include/clang/Basic"), Regex::new(r"(?-u)\b[A-Za-z_]\w+")?);
    for header in HEADERS.iter().filter_map(|name| fs::read(folder.join(name)).ok()) {
        words.extend(identifier.find_iter(&header).map(text));
    }
    words.extend(
        words.iter().filter_map(|word| word.strip_prefix("__builtin_")).map(String::from).collect::<Vec<_>>(),
    );
    words.retain(|word| {
        word != "defined" && !word.starts_with("__VA_") && !word.starts_with(char::is_numeric)
    });
    Ok(words)
}

fn answers(compiler: &Compiler, mode: Mode, questions: &[Question]) -> Result<Vec<Fact>> {
    let is_cpp = mode.is_cpp();
    let mut input = String::new();
    for (index, (name, query)) in questions.iter().enumerate() {
        let (test, value) = match *query {
            "keyword" => (format!("!__is_identifier({name})"), "1".to_owned()),
            "cpp_attribute" if !is_cpp => continue,
            "c_attribute" if is_cpp => continue,
            _ => (format!("__has_{query}({name})"), format!("__has_{query}({name})")),
        };
        input += &format!("#if {test}\n{index} {value}\n#endif\n");
    }
    // A word that is no identifier in this language is an error, and counts as a no.
    let output = mode.preprocess(compiler, SOME_PROCESSOR, "-P", &input)?.stdout;
    let answer = |line: &str| {
        let (index, value) = line.trim().split_once(' ')?;
        let (name, query) = questions.get(index.parse::<usize>().ok()?)?;
        Some(row![name, query, value.trim_end_matches('L').parse::<u32>().ok()?])
    };
    Ok(output.lines().filter_map(answer).collect())
}
