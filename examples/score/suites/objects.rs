//! Whether real files build to an object, for GPUs and releases that most of them were not written for.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use crate::harness::projects::Project;
use crate::harness::report::Report;
use crate::harness::{Harness, Score, Suite, clang, output_of, read_tsv, repository, words};

pub const SUITE: Suite = Suite {
    name: "objects",
    title: "Real files to objects",
    method: "
Each pair is one file for one GPU, which Clang compiles to an object at `-O3`, without the device libraries, and gfxlint
is given the same command. The files of `score/objects/picked.tsv` were picked for their GPU-specific code. Those of
`drawn.tsv` were drawn at random, as were their GPUs, from the files that name a builtin, assembly, a GPU, LDS or a matrix
instruction. The first GPU of a file is one that it was written for. A pair *fails* here only if another pair of the file
builds, so that the reason is the GPU or the release. It is *caught* if gfxlint reports an error, and a *false error* is
one for a pair that builds. gfxlint has been fixed on these pairs.

The suite needs a folder `rocm-7.1` beside `rocm-6.3`. The one that the verdicts were recorded with has only the
runtime's headers, so 20 of the failing pairs fail for want of another, such as `hip/hip_fp16.h`.",
    needs_checkouts: true,
    run,
};

const SAMPLES: [&str; 2] = ["picked", "drawn"];
const BUILDS: &str = "builds";

struct Pair<'a> {
    file: &'a str,
    clang: &'a str,
    /// The release of HIP's headers; empty for OpenCL.
    rocm: &'a str,
    gpu: &'a str,
    flags: &'a str,
}

#[derive(Default)]
struct Tally {
    building: usize,
    false_errors: usize,
    undecided: usize,
    failing: usize,
    caught: usize,
}

fn run(harness: &Harness) -> Result<Score> {
    let mut score = Score::new(&["Project", "Build", "False errors", "Undecided", "Fail", "Caught"]);
    for sample in SAMPLES {
        let rows = read_tsv::<4>(&repository().join(format!("score/objects/{sample}.tsv")))?;
        for project in harness.projects(|project| rows.iter().any(|[name, ..]| *name == project.name))? {
            let own = rows.iter().filter(|[name, ..]| *name == project.name);
            let pairs: Vec<_> =
                own.map(pairs_of).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
            let Tally { building, false_errors, undecided, failing, caught } =
                tally(harness, sample, &project, &pairs, &mut score)?;
            let label = format!("{}, {sample}", project.label());
            score.row(&label, &[building, false_errors, undecided, failing, caught]);
        }
    }
    Ok(score)
}

/// `19/6.3:gfx90a,gfx1100 22/7.1:gfx942` is three pairs.
fn pairs_of([_, file, targets, flags]: &[String; 4]) -> Result<Vec<Pair<'_>>> {
    let mut pairs = Vec::new();
    for group in targets.split(' ') {
        let (release, gpus) = group.split_once(':').with_context(|| format!("{file} names no GPU"))?;
        let (clang, rocm) = release.split_once('/').unwrap_or((release, ""));
        pairs.extend(gpus.split(',').map(|gpu| Pair { file, clang, rocm, gpu, flags }));
    }
    Ok(pairs)
}

fn tally(
    harness: &Harness,
    sample: &str,
    project: &Project,
    pairs: &[Pair],
    score: &mut Score,
) -> Result<Tally> {
    let folder = harness.kept_clone(&project.name, &project.revision)?;
    let question = Vec::from_iter(pairs.iter().map(|it| (it.label(), it.flags)));
    let record = harness.recorded(
        &format!("objects-{sample}-{}", project.name),
        (project.label(), project.own_flags(), question),
        || {
            pairs
                .iter()
                .map(|pair| {
                    Ok(format!("{}\t{}\n", pair.label(), verdict(compile(harness, project, &folder, pair)?)?))
                })
                .collect()
        },
    )?;
    let verdicts: Vec<_> = record.lines().filter_map(|line| Some(line.split_once('\t')?.1)).collect();
    let builds_somewhere =
        |file| pairs.iter().zip(&verdicts).any(|(it, verdict)| it.file == file && *verdict == BUILDS);

    let mut tally = Tally::default();
    for (pair, &verdict) in pairs.iter().zip(&verdicts).filter(|(pair, _)| builds_somewhere(pair.file)) {
        let report = check(harness, &compile(harness, project, &folder, pair)?, pair)?;
        let label = format!("{}, {}", project.name, pair.label());
        ensure!(report.status != 2, "gfxlint could not check {label}");
        let error = report.findings.iter().find(|finding| finding.is_error());
        *(if verdict == BUILDS { &mut tally.building } else { &mut tally.failing }) += 1;
        match error {
            Some(error) if verdict == BUILDS => {
                tally.false_errors += 1;
                score.list("False errors", format!("{label}: {error}"));
            }
            Some(_) => tally.caught += 1,
            None if verdict != BUILDS => {
                let heading = if report.status == 0 { "Missed" } else { "Failing, and only undecided" };
                score.list(heading, format!("{label}: {verdict}"));
            }
            None if report.status == 0 => {}
            None => {
                tally.undecided += 1;
                let doubt = report.findings.iter().find(|it| it.is_undecided()).or(report.findings.first());
                score.list(
                    "Building, and undecided",
                    format!("{label}: {}", doubt.context("a doubt has no finding")?),
                );
            }
        }
    }
    Ok(tally)
}

impl Pair<'_> {
    fn is_header(&self) -> bool {
        self.file.ends_with(".hpp")
    }

    fn source(&self) -> String {
        let empty = || repository().join("score/objects/empty.hip").display().to_string();
        if self.is_header() { empty() } else { self.file.into() }
    }

    fn label(&self) -> String {
        let rocm = if self.rocm.is_empty() { String::new() } else { format!(", ROCm {}", self.rocm) };
        format!("{}, Clang {}{rocm}, {}", self.file, self.clang, self.gpu)
    }
}

fn flags(harness: &Harness, project: &Project, pair: &Pair) -> Result<Vec<String>> {
    let mut flags = harness.flags(project, pair.gpu)?;
    if !pair.rocm.is_empty() {
        flags.retain(|flag| !flag.starts_with("--rocm-path") && !flag.contains("WAVEFRONT"));
        // HIP 6 relies on this macro, which Clang 22 dropped. From gfx10 on, names have four digits.
        if pair.clang >= "22" && pair.rocm < "7" {
            let wave_size = if pair.gpu.len() > "gfx942".len() { 32 } else { 64 };
            flags.push(format!("-D__AMDGCN_WAVEFRONT_SIZE={wave_size}"));
        }
        let headers = harness.checkouts.as_ref().context("no checkouts")?.join(format!("rocm-{}", pair.rocm));
        ensure!(headers.is_dir(), "{} is missing", headers.display());
        flags.push(format!("--rocm-path={}", headers.display()));
        flags.push(format!("-I{}", repository().join("score/objects/include").display()));
    }
    flags.push("-O3".into());
    flags.extend(words(pair.flags));
    Ok(flags)
}

fn compile(harness: &Harness, project: &Project, folder: &Path, pair: &Pair) -> Result<Command> {
    let mut flags = flags(harness, project, pair)?;
    if pair.is_header() {
        flags.extend(["-include".into(), pair.file.into()]);
    }
    Ok(clang::driver(pair.clang, folder, &pair.source(), pair.gpu, &flags))
}

/// What gfxlint says of a compile command.
fn check(harness: &Harness, compile: &Command, pair: &Pair) -> Result<Report> {
    let arguments = [compile.get_program()].into_iter().chain(compile.get_args()).map(OsStr::to_string_lossy);
    let entry = json!({
        "directory": compile.get_current_dir(),
        "file": pair.source(),
        "arguments": Vec::from_iter(arguments),
    });
    let database = TempDir::new_in(&harness.work)?;
    fs::write(database.path().join("compile_commands.json"), json!([entry]).to_string())?;
    let mut arguments = words(&format!("check --isolated --clang {} -p", pair.clang));
    arguments.extend([database.path().display().to_string(), pair.source()]);
    harness.report(compile.get_current_dir().context("the command has no folder")?, &arguments)
}

/// `builds`, or Clang's first message.
fn verdict(mut compile: Command) -> Result<String> {
    // With `-c`, HIP's driver would go on to link, which takes the device libraries.
    let output = output_of(compile.args(words("-S -Xclang -emit-obj -o -")))?;
    let printed = String::from_utf8_lossy(&output.stderr);
    Ok(match printed.lines().find_map(|line| line.split_once("error: ")) {
        _ if output.status.success() => BUILDS.into(),
        Some((_, message)) if !message.contains("exit code") => {
            message.split(": 0x").next().unwrap_or_default().into()
        }
        _ => "the compiler crashes".into(),
    })
}
