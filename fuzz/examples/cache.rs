//! A cache entry that passes its checksum is refused, or gives findings that can be printed.
//!
//! The input is a list of changes to a real entry, since random bytes would never match its fingerprints.

#![no_main]

use std::sync::LazyLock;

use gfxlint::analysis::check;
use gfxlint::findings::Report;
use gfxlint::project::cache::entry::{recall, record};
use gfxlint::target_set::TargetSet;
use gfxlint_fuzz::{JOBS, WORKSPACE, assert_is_in_file, path};

const HEADER: &str = "#define DOT(a) __builtin_amdgcn_sdot4(a, a, 0, 0) // é
template <class T> __device__ T dot(T a) { return DOT(a); }
";
const SOURCE: &str = r#"#include "dot.h"
#include "missing.h"
#ifdef __gfx11__
#endif
__global__ void k(int *p) { *p = dot(*p); __builtin_amdgcn_s_sleep(*p); asm("v_mac_f32 v0, v1, v2"); }
"#;

static ENTRY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    WORKSPACE.set_buffer(&path("dot.h"), HEADER.into());
    WORKSPACE.set_buffer(&path("main"), SOURCE.into());
    let (report, entry) = record(&WORKSPACE, &JOBS[2], check).unwrap();
    let recalled: Report = recall(&WORKSPACE, &JOBS[2], &entry).unwrap();
    assert!(report.findings.len() > 2 && recalled.findings.len() == report.findings.len());
    entry
});

libfuzzer_sys::fuzz_target!(|changes: Vec<(u16, u8, Vec<u8>)>| {
    let (job, mut entry) = (&JOBS[2], ENTRY.clone());
    for (start, length, bytes) in changes {
        let start = usize::from(start) % (entry.len() + 1);
        entry.splice(start..entry.len().min(start + usize::from(length)), bytes);
    }
    let Some(report) = recall::<Report>(&WORKSPACE, job, &entry) else { return };
    for finding in &report.findings {
        assert!(TargetSet::all(job.targets.len()).includes(finding.targets));
        let notes = finding.notes.iter().filter_map(|note| note.place.as_ref());
        notes.chain([&finding.origin.place]).chain(&finding.statement).for_each(assert_is_in_file);
        assert!(finding.fix.iter().all(|it| it.file.text.is_char_boundary(it.offset as usize)));
    }
});
