//! Any comments can be read as `-verify` directives and matched against an error.

#![no_main]

use std::sync::LazyLock;

use gfxlint::verify::{Invocation, Outcome, compile};
use gfxlint_fuzz::{JOBS, WORKSPACE, decoded, path};

static INVOCATION: LazyLock<Invocation> = LazyLock::new(|| {
    let arguments = ["-triple", "amdgcn-amd-amdhsa", "-E", "-verify=expected,a"];
    Invocation::parse(&arguments.map(String::from)).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = decoded(bytes) else { return };
    // The reader asks whether the file of `@FILE:LINE` exists, so keep it inside the imaginary folder.
    if text.contains("@/") || text.contains("@\\") {
        return;
    }
    // Each paragraph becomes a comment, so that the time goes to the directives.
    let comments = text.replace("*/", "* /").replace("*\\", "* \\");
    let source = format!("#error one\n/* {} */", comments.replace("\n\n", " */\n/* "));
    WORKSPACE.set_buffer(&path("main.c"), source);
    let outcome = compile(&WORKSPACE, &JOBS[0].toolchain, &INVOCATION, &path("main.c")).unwrap();
    match outcome {
        Outcome::Succeeds(report) => assert_eq!(report, ""),
        Outcome::Fails(report) => assert_ne!(report, ""),
        Outcome::Unknown(reason) => panic!("no verdict: {reason}"),
    }
});
