//! MIOpen's assembly kernels, each for GPUs that it was and was not written for.

use anyhow::{Context, Result};

use crate::harness::{Harness, Score, Suite, clang, files_in, output_of, read, words};

pub const SUITE: Suite = Suite {
    name: "assembly-files",
    title: "MIOpen's assembly kernels",
    method: "
A sample of the `.s` files in `src/kernels` of ROCm/MIOpen is assembled by Clang 22 for five GPUs, with the one symbol
that MIOpen gives to all of them. A compile is *undecided* if gfxlint says that the file needs more symbols, and the
snapshot gives Clang's first error for each of those.",
    needs_checkouts: true,
    run,
};

const GPUS: [&str; 5] = ["gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030"];
const FLAGS: &str = "-I. -Wa,-defsym,ROCM_METADATA_VERSION=5";
/// Most of the files are generated, and much alike.
const ONE_FILE_IN: usize = 160;

fn run(harness: &Harness) -> Result<Score> {
    let folder = harness.checkouts.as_ref().context("no checkouts are given")?.join("MIOpen/src/kernels");
    let mut files: Vec<_> = files_in(&folder)?.iter().map(|file| file.display().to_string()).collect();
    files.retain(|file| file.ends_with(".s"));
    let (generated, written): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| file.contains('/'));
    let files: Vec<_> =
        written.into_iter().step_by(5).chain(generated.into_iter().step_by(ONE_FILE_IN)).collect();
    let texts = files.iter().map(|file| read(&folder.join(file))).collect::<Result<Vec<_>>>()?;
    let failing = harness.recorded("assembly-files", (&files, texts, GPUS, FLAGS), || {
        let (mut failing, object) = (String::new(), tempfile::tempdir()?);
        for (file, gpu) in files.iter().flat_map(|file| GPUS.map(|gpu| (file, gpu))) {
            // gfxlint looks for includes beside the file without being told.
            let own_folder = file.rsplit_once('/').map_or(".", |(own, _)| own);
            let mut command =
                clang::driver("22", &folder, file, gpu, &words(&format!("{FLAGS} -I{own_folder}")));
            let output = output_of(command.args(["-c", "-o"]).arg(object.path().join("kernel.o")))?;
            if !output.status.success() {
                let printed = String::from_utf8_lossy(&output.stderr);
                let error = printed.lines().find_map(|line| line.split_once("error: ")).unwrap_or_default().1;
                failing += &format!("{file} {gpu}: {error}\n");
            }
        }
        Ok(failing)
    })?;

    let mut figures = [0; 5];
    let mut score = Score::new(&["Project", "Compiles", "Failing", "Missed", "False errors", "Undecided"]);
    for file in &files {
        let report =
            harness.report(&folder, &words(&format!("check {file} --arch {} -- {FLAGS}", GPUS.join(","))))?;
        for gpu in GPUS {
            let case = format!("{file} {gpu}");
            let failure = failing.lines().find(|it| it.split_once(": ").is_some_and(|(it, _)| it == case));
            let mut findings =
                report.findings.iter().filter(|finding| finding.archs.iter().any(|it| it == gpu));
            let (fails, has_error) = (failure.is_some(), findings.clone().any(|it| it.is_error()));
            figures[0] += 1;
            figures[1] += usize::from(fails);
            let (column, heading) = match (fails, has_error) {
                (true, true) => continue,
                (false, true) => (3, "False errors"),
                _ if findings.any(|finding| finding.is_undecided()) => (4, "Undecided"),
                (true, false) => (2, "Missed"),
                (false, false) => continue,
            };
            figures[column] += 1;
            score.list(heading, failure.map_or(case, String::from));
        }
    }
    score.row("MIOpen", &figures);
    Ok(score)
}
