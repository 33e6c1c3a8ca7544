//! A run for several GPUs, with replayed headers, gives each GPU what a plain run for it alone gives.
//!
//! The input is the header `a.h`. What follows a form feed is the main file.

#![no_main]

use std::ops::Range;
use std::sync::LazyLock;

use gfxlint::preprocess::{Unit, Workspace};
use gfxlint::source::Symbol;
use gfxlint_fuzz::{JOBS, WORKSPACE, alone, assert_is_in_file, decoded, path, preprocessed};

const DEFAULT_MAIN: &str = "#include \"a.h\"\n#include \"a.h\"\n";

static WITHOUT_REPLAY: LazyLock<Workspace> = LazyLock::new(|| {
    let workspace = Workspace::in_memory();
    workspace.expect_one_file();
    workspace
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = decoded(bytes) else { return };
    let (header, main) = text.split_once('\x0c').unwrap_or((&text, DEFAULT_MAIN));
    for workspace in [&WORKSPACE, &WITHOUT_REPLAY] {
        workspace.set_buffer(&path("a.h"), header.into());
        workspace.set_buffer(&path("main"), main.into());
    }
    // One language an input is enough, as they differ in little but the lexer.
    let job = &JOBS[bytes.len() % JOBS.len()];
    let (Ok(recorded), Ok(replayed)) = (preprocessed(&WORKSPACE, job), preprocessed(&WORKSPACE, job)) else {
        return;
    };
    for target in 0..job.targets.len() {
        let expected = View::of(&preprocessed(&WITHOUT_REPLAY, &alone(job, target)).unwrap(), 0);
        assert_eq!(View::of(&recorded, target), expected);
        assert_eq!(View::of(&replayed, target), expected);
    }
});

/// What one target learns from a unit, with the offsets where each thing is written.
#[derive(Debug, PartialEq)]
struct View {
    tokens: Vec<(Symbol, Range<u32>)>,
    findings: Vec<(String, u32)>,
    comments: Vec<Range<u32>>,
}

impl View {
    fn of(unit: &Unit, target: usize) -> Self {
        let tokens = unit.positions_seen_by(target).map(|position| {
            let place = unit.token_place(position);
            assert_is_in_file(&place);
            (unit.tokens[position as usize].sym, place.range)
        });
        let findings = unit.findings.iter().filter(|it| it.targets.contains(target));
        let mut findings: Vec<_> =
            findings.map(|it| (it.message.clone(), it.origin.place.range.start)).collect();
        findings.sort();
        let comments = unit.comments().into_iter().filter(|(_, targets)| targets.contains(target));
        Self {
            tokens: tokens.collect(),
            findings,
            comments: comments.map(|(place, _)| place.range).collect(),
        }
    }
}
