//! What Clang prints with `-S` for real kernels, which must pass on the GPU that it was printed for.

use std::fs;

use anyhow::{Context, Result};

use crate::harness::projects::Project;
use crate::harness::{Harness, Score, Suite, clang, read, stdout_of, words};

pub const SUITE: Suite = Suite {
    name: "assembly-listings",
    title: "Clang's own assembly",
    method: "
Clang 16 to 23 compile real kernels with `-S`, for GPUs of every generation, both wave sizes, with and without
optimisation and debug information. gfxlint checks each listing for its own GPU and version. The listings are too large to
record, so this suite runs the compilers once and keeps their output in the work folder.",
    needs_checkouts: true,
    run,
};

/// A project, a file, and for each listing a version of Clang, a GPU and flags.
#[rustfmt::skip]
const SAMPLES: [(&str, &str, &[&str]); 10] = [
    ("gpuowl", "src/cl/carry.cl", &[
        "16 gfx906 -O3", "17 gfx1030 -O2 -g -mwavefrontsize64", "18 gfx803 -O0 -g", "20 gfx1201 -O2 -g", "21 gfx1151 -O0",
        "22 gfx11-generic -O2 -g", "22 gfx700 -O3", "23 gfx1250 -O3", "23 gfx802 -O3",
    ]),
    ("gpuowl", "src/cl/etc.cl", &[
        "16 gfx1010 -O3 -mwavefrontsize64", "17 gfx1100 -O3", "18 gfx1100 -O2 -mwavefrontsize64", "19 gfx1200 -O0 -g",
        "20 gfx1030 -O3 -mwavefrontsize64", "22 gfx950 -O3", "22 gfx1250 -O2 -g", "23 gfx1201 -O3 -mwavefrontsize64",
    ]),
    ("gpuowl", "src/cl/fftw.cl", &[
        "16 gfx803 -O2 -g", "18 gfx908 -O3", "19 gfx90a -O3", "21 gfx950 -O3", "22 gfx1151 -O2 -g",
        "22 gfx90a:xnack+ -O3", "23 gfx942:sramecc+:xnack- -O2 -g",
    ]),
    ("ROCm-Device-Libs", "ockl/src/image.cl", &[
        "16 gfx1100 -O3", "19 gfx1151 -O3 -mwavefrontsize64", "20 gfx1030 -O3", "22 gfx1201 -O3", "23 gfx908 -O2 -g",
    ]),
    ("aiter", "op_tests/opus/device/test_mxfp.cu", &["22 gfx950 -g"]),
    ("aiter", "op_tests/opus/device/test_mfma_f8.cu", &["22 gfx942"]),
    ("aiter", "op_tests/opus/device/test_wmma_gfx1201.cu", &["22 gfx1201 -g"]),
    ("ggml", "src/ggml-cuda/convert.cu", &["19 gfx906", "21 gfx1100"]),
    ("ggml", "src/ggml-cuda/norm.cu", &["22 gfx1201"]),
    ("rocWMMA", "samples/simple_hgemm.cpp", &["19 gfx90a", "19 gfx1100"]),
];

fn run(harness: &Harness) -> Result<Score> {
    let mut score = Score::new(&["Project", "Listings", "Instructions", "With a finding"]);
    for project in harness.projects(|project| SAMPLES.iter().any(|(name, ..)| *name == project.name))? {
        let (mut listings, mut lines, mut refused) = (0, 0, 0);
        for (_, file, compiles) in SAMPLES.iter().filter(|(name, ..)| *name == project.name) {
            for compile in *compiles {
                let (length, finding) = check_listing(harness, &project, file, compile)?;
                listings += 1;
                lines += length;
                if let Some(finding) = finding {
                    refused += 1;
                    score.list(
                        "With a finding",
                        format!("{}, {file}, Clang {compile}: {finding}", project.name),
                    );
                }
            }
        }
        score.row(&project.label(), &[listings, lines, refused]);
    }
    Ok(score)
}

/// How many instructions it has, and its first finding.
fn check_listing(
    harness: &Harness,
    project: &Project,
    file: &str,
    compile: &str,
) -> Result<(usize, Option<String>)> {
    let parts = words(compile);
    let ([version, gpu], own_flags) = parts.split_first_chunk().context("a listing names no GPU")?;
    let folder = harness.work.join(format!("listings-{}-{}", project.name, project.revision));
    let name = format!("{file} {compile}").replace(|c: char| !c.is_ascii_alphanumeric(), "_") + ".s";
    if harness.ask_clang || !folder.join(&name).exists() {
        let (clone, flags) =
            (harness.kept_clone(&project.name, &project.revision)?, harness.flags(project, gpu)?);
        let listing = stdout_of(
            clang::driver(version, &clone, file, gpu, &flags).args(own_flags).args(["-S", "-o", "-"]),
        )?;
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(&name), listing)?;
    }
    let wave_size = if compile.ends_with("size64") { "-- -mwavefrontsize64" } else { "" };
    let report = harness.report(
        &folder,
        &words(&format!("check {name} --isolated --clang {version} --arch {gpu} {wave_size}")),
    )?;
    anyhow::ensure!(report.status != 2, "gfxlint could not check {name}");
    let is_instruction =
        |line: &&str| line.strip_prefix('\t').is_some_and(|it| it.starts_with(char::is_alphabetic));
    let length = read(&folder.join(&name))?.lines().filter(is_instruction).count();
    Ok((length, report.findings.first().map(|it| it.message.clone())))
}
