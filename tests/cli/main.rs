//! Tests that drive the real binary, as a user would.

mod baseline;
mod cache;
mod commands;
mod config;
mod database;
mod diff;
mod differences;
mod discovery;
mod explain;
mod fix;
mod formats;
mod github;
mod grouping;
mod limits;
mod lsp;
mod matrix;
mod port;
mod recorded;
mod selection;
mod stand_ins;
mod support;
mod suppression;
mod verify;

/// `TRYCMD=overwrite cargo test --test cli transcripts` updates them.
#[test]
fn transcripts() {
    trycmd::TestCases::new().case("README.md").case("docs/*.md").case("tests/cli/cases/*.trycmd");
}
