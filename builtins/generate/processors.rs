//! Processors, with their features, wave sizes and properties.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};
use gfxlint::toolchain::NO_PROCESSOR;
use gfxlint::toolchain::table::rank;

use crate::compiler::{Compiler, Output, PROCESSOR, TRIPLE, VERSION};
use crate::cover::Point;
use crate::tables::{Fact, Layout, Tables, extend};
use crate::{builtins, row};

const PROCESSORS: Layout = Layout {
    name: "processors",
    about: "Processors and generic targets, each followed by its aliases.",
    fact: &["processor", "alias"],
    conditions: &[],
};
pub const FEATURES: Layout = Layout {
    name: "features",
    about: "The features that the front end gives a processor, apart from the wave size.",
    fact: &["feature"],
    conditions: &["processors"],
};
const WAVE_SIZES: Layout = Layout {
    name: "wave-sizes",
    about: "Which wave size results from turning wavefrontsize32 and wavefrontsize64 on or off.",
    fact: &["request", "outcome"],
    conditions: &["processors"],
};
const PROPERTIES: Layout = Layout {
    name: "properties",
    about: "Features that a target ID can name, features that flags cannot change, and hardware traits.",
    fact: &["kind", "name"],
    conditions: &["processors"],
};

const EMIT_IR: &str = "-emit-llvm -disable-llvm-passes -o -";

pub fn derive(tables: &mut Tables) -> Result<()> {
    tables.update(&PROCESSORS, &tables.versions(), |_, compiler, _| processors(compiler))?;
    let points = with_processors(tables);
    let mut candidates = tables.keys(&FEATURES);
    for point in &points {
        let Some(compiler) = tables.compilers.iter().find(|compiler| compiler.major == point[VERSION]) else {
            continue;
        };
        if point[PROCESSOR] == NO_PROCESSOR {
            let builtins = builtins::of_version(tables, &point[VERSION])?;
            candidates.extend(builtins.iter().flat_map(|builtin| builtin.features.names()).map(String::from));
        }
        candidates.extend(features_in_ir(compiler, &point[PROCESSOR])?);
    }
    candidates.retain(|feature| !feature.starts_with("wavefrontsize"));
    let candidates: Vec<_> = candidates.iter().map(String::as_str).collect();
    tables.update(&FEATURES, &points, |_, compiler, point| {
        let (present, _) = features_among(compiler, &point[PROCESSOR], "", &candidates)?;
        Ok(present.into_iter().map(|feature| row![feature]).collect())
    })?;
    let mut by_features = HashMap::new();
    tables.update(&WAVE_SIZES, &points, |tables, compiler, point| {
        let key = (point[VERSION].clone(), tables.facts_at(&FEATURES, point));
        if !by_features.contains_key(&key) {
            by_features.insert(key.clone(), wave_sizes(compiler, &point[PROCESSOR])?);
        }
        Ok(by_features[&key].clone())
    })?;
    tables.update(&PROPERTIES, &points, |_, compiler, point| {
        properties(compiler, &point[PROCESSOR], &candidates)
    })
}

/// Version and processor, `none` included.
pub fn with_processors(tables: &Tables) -> Vec<Point> {
    extend(&tables.versions(), |version| {
        let canonical = tables.facts_at(&PROCESSORS, version).into_iter().filter(|fact| fact[1].is_empty());
        let mut names: Vec<_> =
            canonical.map(|mut fact| fact.swap_remove(0)).chain([NO_PROCESSOR.to_owned()]).collect();
        names.sort_by_key(|name| rank(name));
        names
    })
}

/// Version, processor and each wave size that its hardware has.
pub fn with_wave_sizes(tables: &Tables) -> Vec<Point> {
    extend(&with_processors(tables), |point| {
        let outcomes = tables.facts_at(&WAVE_SIZES, point);
        match outcomes.iter().find(|fact| fact[0] == "default").map(|fact| fact[1].as_str()) {
            Some("32") if outcomes.contains(&row!["+64", "64"]) => vec![32, 64],
            Some("32") => vec![32],
            Some("64") => vec![64],
            _ => Vec::new(),
        }
    })
}

/// Clang lists each processor before its aliases.
fn processors(compiler: &Compiler) -> Result<Vec<Fact>> {
    let output = compiler.cc1("unknown", "-E", "")?;
    let (_, names) = output.stderr.split_once("values are: ").context("Clang lists no processors")?;
    let mut processor = "";
    let mut facts = Vec::new();
    for name in names.lines().next().unwrap_or_default().split(", ") {
        let is_alias = !name.starts_with("gfx");
        processor = if is_alias { processor } else { name };
        facts.push(row![processor, if is_alias { name } else { "" }]);
    }
    Ok(facts)
}

/// The IR omits some features, and from Clang 23 all defaults, so it only suggests names.
fn features_in_ir(compiler: &Compiler, processor: &str) -> Result<BTreeSet<String>> {
    let ir = compiler.cc1(processor, EMIT_IR, "void f(void) {}")?.text()?;
    let list =
        ir.split("\"target-features\"=\"").nth(1).and_then(|rest| rest.split('"').next()).unwrap_or_default();
    Ok(list.split(',').filter_map(|flag| flag.strip_prefix('+')).map(String::from).collect())
}

/// Clang refuses to inline a function that asks for a feature which its caller lacks, and says so at each call.
fn features_among<'a>(
    compiler: &Compiler,
    processor: &str,
    flags: &str,
    candidates: &[&'a str],
) -> Result<(Vec<&'a str>, Output)> {
    let (mut callees, mut calls) = (String::new(), String::new());
    for (index, feature) in candidates.iter().enumerate() {
        callees += &format!(
            "static __attribute__((always_inline, target(\"{feature}\"))) void f{index}(void) {{}} "
        );
        calls += &format!("f{index}();\n");
    }
    let output = compiler.cc1(
        processor,
        &format!("{EMIT_IR} {flags}"),
        &format!("{callees} void caller(void) {{ {calls} }}"),
    )?;
    let refused: BTreeSet<_> = output.errors().filter_map(|(line, _)| line).collect();
    let present =
        (1..).zip(candidates).filter(|(line, _)| !refused.contains(line)).map(|(_, feature)| *feature);
    Ok((present.collect(), output))
}

fn wave_sizes(compiler: &Compiler, processor: &str) -> Result<Vec<Fact>> {
    let requests =
        ["", "+32", "-32"].into_iter().flat_map(|narrow| ["", "+64", "-64"].map(|wide| [narrow, wide]));
    let fact = |request: [&str; 2]| {
        let flag = |it: &&str| Some(format!("-target-feature {}wavefrontsize{} ", it.get(..1)?, &it[1..]));
        let flags: String = request.iter().filter_map(flag).collect();
        let alone = compiler.cc1(processor, &format!("-E {flags}"), "")?;
        let outcome = match alone.errors().next() {
            Some((_, message)) => format!("error: {message}"),
            None => wave_size_in_effect(compiler, processor, &flags)?,
        };
        Ok(row![if request == ["", ""] { "default".to_owned() } else { request.concat() }, outcome])
    };
    requests.map(fact).collect()
}

/// Asking for the other size is itself an error, which `features_among` sees as a refusal or as an error of no line.
fn wave_size_in_effect(compiler: &Compiler, processor: &str, flags: &str) -> Result<String> {
    let mut sizes = Vec::new();
    for size in ["32", "64"] {
        if features_among(compiler, processor, flags, &[&format!("wavefrontsize{size}")])?.1.succeeded {
            sizes.push(size);
        }
    }
    Ok(if sizes.is_empty() { "neither".to_owned() } else { sizes.join(" and ") })
}

fn properties(compiler: &Compiler, processor: &str, features: &[&str]) -> Result<Vec<Fact>> {
    const LOAD_HIGH_HALF: &str = "typedef short pair __attribute__((ext_vector_type(2)));
        pair f(pair p, __attribute__((address_space(3))) short *from) { p.y = *from; return p; }";
    let flags: String = features.iter().map(|feature| format!("-target-feature +{feature} ")).collect();
    let warnings = compiler.cc1(processor, &format!("-E {flags}"), "")?.stderr;
    let read_only = features
        .iter()
        .filter(|it| warnings.contains(&format!("'+{it}' is ignored since the feature is read")));
    let mut facts: Vec<_> = read_only.map(|feature| row!["read-only", feature]).collect();
    if processor == NO_PROCESSOR {
        return Ok(facts);
    }
    for feature in ["sramecc", "xnack"] {
        let driver = compiler
            .run(&format!("-### --target={TRIPLE} -nogpulib -mcpu={processor}:{feature}+ -c -x c -"), "")?;
        if !driver.stderr.contains("invalid target ID") {
            facts.push(row!["target-id", feature]);
        }
    }
    if compiler.cc1(processor, "-O1 -S -o -", LOAD_HIGH_HALF)?.stdout.contains("_d16_hi") {
        facts.push(row!["hardware", "d16-preserves-unused-bits"]);
    }
    Ok(facts)
}
