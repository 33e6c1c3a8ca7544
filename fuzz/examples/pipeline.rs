//! Any text can be checked as C, OpenCL and HIP, and every finding lies in its file.

#![no_main]

use gfxlint::analysis::{Action, as_clang, check};
use gfxlint_fuzz::{JOBS, WORKSPACE, alone, assert_is_in_file, decoded, path};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = decoded(bytes) else { return };
    WORKSPACE.set_buffer(&path("main"), text);
    for job in &*JOBS {
        let Ok(report) = check(&WORKSPACE, job) else { continue };
        let compilation = as_clang(&WORKSPACE, &alone(job, 0), Action::EmitCode).unwrap();
        for finding in report.findings.iter().chain(&compilation.findings) {
            assert!(!finding.targets.is_empty());
            let notes = finding.notes.iter().filter_map(|note| note.place.as_ref());
            notes.chain([&finding.origin.place]).chain(&finding.statement).for_each(assert_is_in_file);
        }
    }
});
