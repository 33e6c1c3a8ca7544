//! A `.def` file gives an error on one of its lines, or builtins whose calls can be checked.

#![no_main]

use std::fmt::Write;
use std::sync::Arc;

use gfxlint::analysis::{Job, check};
use gfxlint::preprocess::Workspace;
use gfxlint::toolchain::{Builtin, Overlay};
use gfxlint_fuzz::{JOBS, decoded};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = decoded(bytes) else { return };
    let job = &JOBS[bytes.len() % JOBS.len()];
    let toolchain = match job.toolchain.with_overlay(&text) {
        Ok(toolchain) => Arc::new(toolchain),
        Err(error) => return assert!((1..=text.split('\n').count()).contains(&error.line), "{error}"),
    };
    let targets = ["gfx90a", "gfx1100"].map(|gpu| toolchain.target(gpu, &[]).unwrap()).into();
    // A lasting workspace would keep the predefined macros of every overlay.
    let workspace = Workspace::in_memory();
    workspace.set_buffer(&job.path, calls_of(&Overlay::parse(&text).unwrap().builtins));
    check(&workspace, &Job { toolchain, targets, ..job.clone() }).unwrap();
});

/// Calls each builtin with numbers, with pointers and with vectors.
fn calls_of(builtins: &[Builtin]) -> String {
    let mut calls = String::new();
    for builtin in builtins {
        for argument in ["1", "p", "v"] {
            let arguments = vec![argument; builtin.signature().params.len()].join(", ");
            writeln!(calls, "{}({arguments});", builtin.name).unwrap();
        }
    }
    format!(
        "typedef float V __attribute__((ext_vector_type(4)));
        __attribute__((device)) void f(int *p, V v) {{ {calls} }}"
    )
}
