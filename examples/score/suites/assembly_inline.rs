//! The inline assembly of real projects, for GPUs that it was and was not written for.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex::Regex;

use crate::harness::projects::Project;
use crate::harness::{Harness, Score, Suite, clang, output_of, read, repository, words};

pub const SUITE: Suite = Suite {
    name: "assembly-inline",
    title: "Inline assembly of real projects",
    method: "
Clang compiles gpuowl's `selftest.cl`, and the files in `score/drivers`, to objects at `-O3`. Each of those calls a
project's wrappers of inline assembly, and with `MISUSE` also gives some of them an odd register or too large a number. A
*line* is one that Clang or gfxlint refuses in one compile, and it is *worded alike* if gfxlint gives Clang's message.",
    needs_checkouts: true,
    run,
};

struct Sample {
    project: &'static str,
    /// In the project, or else in `score/drivers`.
    file: &'static str,
    flags: &'static str,
    /// Each is a version of Clang, a GPU and perhaps more flags.
    compiles: &'static [&'static str],
}

#[rustfmt::skip]
const SAMPLES: [Sample; 4] = [
    Sample {
        project: "gpuowl",
        file: "src/cl/selftest.cl",
        flags: "-O3",
        compiles: &[
            "16 gfx906", "17 gfx1030 -mwavefrontsize64", "19 gfx803", "20 gfx90a", "21 gfx1010", "22 gfx700", "22 gfx942",
            "22 gfx1030", "22 gfx1100 -mwavefrontsize64", "23 gfx1201",
        ],
    },
    Sample {
        project: "aiter",
        file: "aiter.hip",
        flags: "-U__HIPCC_RTC__ -Icsrc/kernels/mha_native",
        compiles: &[
            "22 gfx942 -DUSE_ROCM", "22 gfx803 -DUSE_ROCM", "22 gfx1030 -DUSE_ROCM", "22 gfx1100 -DUSE_ROCM",
            "21 gfx1201 -DUSE_ROCM", "22 gfx90a",
        ],
    },
    Sample {
        project: "composable_kernel",
        file: "composable_kernel.hip",
        flags: "",
        compiles: &["19 gfx908", "19 gfx942 -DMISUSE", "19 gfx1030", "19 gfx1201", "22 gfx90a", "22 gfx1100"],
    },
    Sample {
        project: "HipKittens",
        file: "HipKittens.hip",
        flags: "-Wno-invalid-constexpr",
        compiles: &["22 gfx950", "22 gfx950 -DMISUSE", "20 gfx942", "21 gfx90a", "22 gfx908", "22 gfx1100"],
    },
];

/// The message for each file and line. A file is known by its name, which both tools spell alike.
type Errors = BTreeMap<String, String>;

fn run(harness: &Harness) -> Result<Score> {
    let mut score =
        Score::new(&["Project", "Compiles", "Lines that fail", "Missed", "False errors", "Worded alike"]);
    for sample in &SAMPLES {
        for project in harness.projects(|project| project.name == sample.project)? {
            if project.name == sample.project {
                compare(harness, &project, sample, &mut score)?;
            }
        }
    }
    Ok(score)
}

fn compare(harness: &Harness, project: &Project, sample: &Sample, score: &mut Score) -> Result<()> {
    let folder = harness.kept_clone(&project.name, &project.revision)?;
    let driver = repository().join("score/drivers").join(sample.file);
    let path = if driver.exists() { driver } else { folder.join(sample.file) };
    let question = (project.label(), project.own_flags(), read(&path)?, sample.flags, sample.compiles);
    let compiles = sample.compiles.iter().map(|it| Compile::new(harness, project, sample, it));
    let (compiles, file) = (compiles.collect::<Result<Vec<_>>>()?, path.display().to_string());
    let record = harness.recorded(&format!("assembly-inline-{}", project.name), question, || {
        let mut record = String::new();
        for compile in &compiles {
            for (line, message) in compile.of_clang(&folder, &file)? {
                record += &format!("{}\t{line}\t{message}\n", compile.label);
            }
        }
        Ok(record)
    })?;

    let (mut failing, mut missed, mut false_errors, mut alike) = (0, 0, 0, 0);
    for compile in &compiles {
        let mut found = compile.of_gfxlint(harness, &folder, &file)?;
        let rows = record
            .lines()
            .filter_map(|row| row.strip_prefix(compile.label)?.strip_prefix('\t')?.split_once('\t'));
        let case = |line: &str, message: &str| {
            format!("{}, Clang {}: {line}: {message}", project.name, compile.label)
        };
        for (line, message) in rows {
            failing += 1;
            match found.remove(line) {
                Some(own) if own == message => alike += 1,
                Some(own) => score.list("Worded otherwise", case(line, &format!("{message} / {own}"))),
                None => {
                    missed += 1;
                    score.list("Missed", case(line, message));
                }
            }
        }
        false_errors += found.len();
        found.iter().for_each(|(line, message)| score.list("False errors", case(line, message)));
    }
    score.row(&project.label(), &[compiles.len(), failing, missed, false_errors, alike]);
    Ok(())
}

struct Compile {
    label: &'static str,
    version: String,
    gpu: String,
    flags: Vec<String>,
}

impl Compile {
    fn new(harness: &Harness, project: &Project, sample: &Sample, label: &'static str) -> Result<Self> {
        let mut parts = words(label).into_iter();
        let (version, gpu) = parts.next().zip(parts.next()).context("a compile names no GPU")?;
        let mut flags = harness.flags(project, &gpu)?;
        // HipKittens names HIP's headers without their folder.
        let rocm = flags.iter().find_map(|flag| flag.strip_prefix("--rocm-path="));
        flags.extend(rocm.map(|path| format!("-I{path}/include/hip")));
        flags.extend(words(sample.flags).into_iter().chain(parts));
        Ok(Self { label, version, gpu, flags })
    }

    fn of_clang(&self, folder: &Path, file: &str) -> Result<Errors> {
        let mut command = clang::driver(&self.version, folder, file, &self.gpu, &self.flags);
        // With `-c`, HIP's driver would go on to link, which takes the device libraries.
        let output = output_of(command.args(words("-ferror-limit=0 -S -Xclang -emit-obj -o -")))?;
        let printed = String::from_utf8_lossy(&output.stderr);
        let error = Regex::new(r"(?m)([^/\s]+:\d+):\d+: error: (.*?)(?:, did you mean.*)?$")?;
        let mut errors = Errors::new();
        for found in error.captures_iter(&printed) {
            errors.entry(found[1].to_owned()).or_insert_with(|| found[2].to_owned());
        }
        ensure!(output.status.success() == errors.is_empty(), "{command:?} names no line:\n{printed}");
        Ok(errors)
    }

    fn of_gfxlint(&self, harness: &Harness, folder: &Path, file: &str) -> Result<Errors> {
        let options = words(&format!("--isolated --clang {} --arch {} --", self.version, self.gpu));
        let report = harness
            .report(folder, &[vec!["check".into(), file.into()], options, self.flags.clone()].concat())?;
        ensure!(report.status != 2, "gfxlint could not check {file} for {}", self.label);
        let mut errors = Errors::new();
        for finding in report.findings.into_iter().filter(|it| it.is_error()) {
            let name = finding.file.rsplit('/').next().unwrap_or_default();
            errors.entry(format!("{name}:{}", finding.line)).or_insert(finding.message);
        }
        Ok(errors)
    }
}
