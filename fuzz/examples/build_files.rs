//! Whatever the build files say, a source gets its job, and a header can be made from its template.
//!
//! The input holds the texts of [`FILES`], with a line of `===` after each.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use gfxlint::options::Located;
use gfxlint::project::{Project, Provenance, Request, Source};
use gfxlint_fuzz::decoded;
use tempfile::TempDir;

const FILES: [&str; 7] = [
    "CMakeLists.txt",
    "src/CMakeLists.txt",
    "flags.cmake",
    "setup.py",
    "config.h.in",
    "Makefile",
    "rules.mk",
];
const SOURCE: &str = "src/k.hip";

static CHECKOUT: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("src")).unwrap();
    fs::write(folder.path().join(SOURCE), "#include \"config.h\"\n#if FAST\n#endif\n").unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = decoded(bytes) else { return };
    let mut texts = text.split("\n===\n");
    for name in FILES {
        fs::write(CHECKOUT.path().join(name), texts.next().unwrap_or_default()).unwrap();
    }
    let source = Source::new(CHECKOUT.path().join(SOURCE), Provenance::Named);
    let plan = Project::new(Request { isolated: true, ..Request::default() }).plan(&source).unwrap();
    assert!(!plan.jobs.is_empty() || !plan.rejections.is_empty());
    let Some(checkout) = plan.jobs.first().and_then(|job| job.options.inferred.checkout.as_ref()) else {
        return;
    };
    let header = checkout.0.find_header("config.h", false, &source.path, &source.path);
    assert!(matches!(header, Some(Located::Generated(_))));
});
