//! Seeded property tests of the whole pipeline, on the fixtures and on generated HIP programs.

mod assertions;
mod filtering;
mod formatting;
mod headers;
mod mutation;
mod optimization;
mod programs;
mod rechecking;
mod sharing;
mod typing_mistakes;
mod unnamed_calls;

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Job, check};
use crate::findings::{Finding, Report};
use crate::options::{CompileOptions, Language};
use crate::preprocess::Workspace;
use crate::toolchain::Toolchain;

const GPUS: [&str; 6] = ["gfx900", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100"];

/// Holds no files, so only buffers and built-in headers are found.
const FOLDER: &str = "/nonexistent";

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Default::default()
    }
}

/// A source file whose name gives its language.
#[derive(Clone)]
struct Sample {
    name: String,
    text: String,
}

impl fmt::Debug for Sample {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:\n{}", self.name, self.text)
    }
}

impl Sample {
    fn new(name: &str, text: String) -> Self {
        Self { name: name.into(), text }
    }

    fn path(&self) -> PathBuf {
        Path::new(FOLDER).join(&self.name)
    }

    fn job(&self, gpus: &[&str]) -> Job {
        let (language, standard) = match self.name.rsplit('.').next() {
            Some("c") => (Language::C, 2017),
            Some("cl") => (Language::OpenCl, 200),
            _ => (Language::Hip, 2020),
        };
        let mut options = CompileOptions { sysroot: Some(FOLDER.into()), ..CompileOptions::new(language) };
        options.dialect.standard = standard;
        let toolchain = Toolchain::get(22).unwrap();
        let targets = gpus.iter().map(|gpu| toolchain.target(gpu, &[]).unwrap()).collect();
        Job { path: self.path(), options, toolchain, targets }
    }

    /// The findings on all of [`GPUS`].
    fn findings(&self, headers: &[&Self]) -> Vec<Finding> {
        let Report { findings, .. } =
            check(&workspace(&[headers, &[self]].concat()), &self.job(&GPUS)).unwrap();
        findings
    }
}

fn workspace(files: &[&Sample]) -> Workspace {
    let workspace = Workspace::default();
    files.iter().for_each(|file| workspace.set_buffer(&file.path(), file.text.clone()));
    workspace
}

fn fixtures() -> Vec<Sample> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let entries = ["backend", "builds", "verify", "versions"]
        .iter()
        .flat_map(|it| fs::read_dir(root.join(it)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "c" || it == "cl" || it == "hip"));
    paths.sort();
    let read = |path: &PathBuf| {
        Sample::new(path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(path).unwrap())
    };
    paths.iter().map(read).collect()
}

fn any_sample() -> impl Strategy<Value = Sample> {
    let generated = programs::parts().prop_map(|parts| Sample::new("generated.hip", parts.concat()));
    prop_oneof![3 => proptest::sample::select(fixtures()), 1 => generated]
}

/// All that a finding says, apart from places.
fn wording(finding: &Finding) -> String {
    format!("{:?} {} {}", finding.level, finding.code.name(), finding.message)
}

fn sorted(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}
