//! What the fuzz targets share. Their files are all in memory, so no `#include` reads the disk.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use gfxlint::analysis::Job;
use gfxlint::options::{CompileOptions, Language, MacroFlag};
use gfxlint::preprocess::{Error, Input, Unit, Workspace, preprocess};
use gfxlint::source::{Place, SourceFile};
use gfxlint::toolchain::Toolchain;

/// They differ in features, wave size and family.
const GPUS: [&str; 3] = ["gfx900", "gfx942", "gfx1100"];

const FOLDER: &str = "/nonexistent";

/// The file `main` as C, as OpenCL and as HIP, each for all of the GPUs.
pub static JOBS: LazyLock<[Job; 3]> =
    LazyLock::new(|| [job(Language::C, 2023), job(Language::OpenCl, 200), job(Language::Hip, 2020)]);

/// It lasts over inputs, as the language server's does over edits.
pub static WORKSPACE: LazyLock<Workspace> = LazyLock::new(Workspace::in_memory);

/// No header is included unasked, which leaves the time to the input.
fn job(language: Language, standard: u16) -> Job {
    let mut options = CompileOptions {
        driver_defaults: false,
        sysroot: Some(FOLDER.into()),
        rocm_path: Some(FOLDER.into()),
        ..CompileOptions::new(language)
    };
    options.dialect.standard = standard;
    if language == Language::Hip {
        let define = |word| MacroFlag::Define(format!("__{word}__=__attribute__(({word}))"));
        options.macros = ["global", "device", "host", "shared", "constant"].map(define).into();
    }
    let toolchain = Toolchain::get(22).unwrap();
    let targets = GPUS.map(|gpu| toolchain.target(gpu, &[]).unwrap()).into();
    Job { path: path("main"), options, toolchain, targets }
}

pub fn path(name: &str) -> PathBuf {
    Path::new(FOLDER).join(name)
}

/// The text of a file with these bytes, unless gfxlint would refuse it.
pub fn decoded(bytes: &[u8]) -> Option<String> {
    SourceFile::decode(PathBuf::new(), bytes.into()).ok().map(|file| file.text)
}

/// The same job for one of its targets.
pub fn alone(job: &Job, target: usize) -> Job {
    Job { targets: vec![job.targets[target].clone()], ..job.clone() }
}

pub fn preprocessed(workspace: &Workspace, job: &Job) -> Result<Unit, Error> {
    let Job { path, options, toolchain, targets } = job;
    preprocess(workspace, &Input { path, options, toolchain, targets })
}

/// Panics unless the place is a piece of its file's text.
pub fn assert_is_in_file(place: &Place) {
    assert!(place.file.text.get(place.range.start as usize..place.range.end as usize).is_some());
}
