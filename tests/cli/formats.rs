//! Output formats and streams.

use serde_json::json;

use crate::support::{DOT, Sandbox, command_in};

#[cfg(unix)]
const AWKWARD_NAME: &str = "<b>a,b:c%\n::error::x|[y](z)\x1b[2J.cl";

#[cfg(unix)]
fn awkward_output(arguments: &str) -> String {
    let sandbox = Sandbox::with(&[(AWKWARD_NAME, "#error <script>\x1b[2J `|` [x](y)\n")]);
    sandbox.run(&format!("{arguments} --arch gfx900")).stdout
}

#[cfg(unix)]
#[test]
fn users_text_cannot_steer_a_terminal_or_a_workflow() {
    for arguments in ["check", "check --format short", "check --format github", "matrix"] {
        let output = awkward_output(arguments);
        assert!(
            output.contains("\\u{1b}[2J") && !output.contains('\x1b') && !output.contains("\n::error::x"),
            "{output}"
        );
    }
    let annotation = awkward_output("check --format github");
    assert!(annotation.starts_with("::error file=<b>a%2Cb%3Ac%25%0A%3A%3Aerror%3A%3Ax|"), "{annotation}");
}

#[cfg(unix)]
#[test]
fn users_text_is_no_markup() {
    for format in ["markdown", "html"] {
        let output = awkward_output(&format!("matrix --format {format}"));
        assert!(
            output.contains("&lt;script&gt;") && !output.contains("<script") && !output.contains("<b>a"),
            "{output}"
        );
    }
    assert!(awkward_output("matrix --format markdown").contains(r"x\|\[y\](z)"));
    let sarif = awkward_output("check --format sarif");
    assert!(sarif.contains("%3Cb%3Ea%2Cb%3Ac%25%0A") && sarif.contains(r"\\[x\\](y)"), "{sarif}");
}

#[test]
fn json_counts_bytes_and_sarif_characters() {
    let sandbox = Sandbox::with(&[("my k.cl", &format!("/* é */ {DOT}"))]);
    assert_eq!(sandbox.run("check --format json").json()["diagnostics"][0]["column"], 34);
    let run = &sandbox.run("check --format sarif").json()["runs"][0];
    let location = json!({
        "artifactLocation": {"uri": "my%20k.cl"},
        "region": {"startLine": 1, "startColumn": 33, "endColumn": 55},
    });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], location);
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], "missing-feature");
}

#[test]
fn machine_formats_own_up_to_unchecked_files() {
    let sandbox = Sandbox::with(&[("k.cl", "\0")]);
    assert_eq!(sandbox.run("check --format json").json()["summary"]["failures"].as_array().unwrap().len(), 1);
    assert_eq!(
        sandbox.run("check --format sarif").json()["runs"][0]["invocations"][0]["executionSuccessful"],
        false
    );
    sandbox.run("check --format github").expect(2, "::error title=gfxlint::");
}

#[test]
fn a_long_line_is_clipped() {
    let sandbox = Sandbox::with(&[("k.cl", &format!("/*{}*/ {DOT}", "é".repeat(100_000)))]);
    let run = sandbox.run("check");
    assert!(run.expect(1, "k.cl:1:200030").stdout.len() < 3000);
}

#[test]
fn the_order_does_not_depend_on_arguments_or_threads() {
    let sandbox = Sandbox::with(&[("dot.h", DOT)]);
    let names: Vec<_> = (10..40).map(|number| format!("k{number}.cl")).collect();
    names
        .iter()
        .for_each(|name| sandbox.write(name, format!("#include \"dot.h\"\n{}", DOT.replace("dot(", "own("))));
    let reversed = names.iter().rev().cloned().collect::<Vec<_>>().join(" ");
    let alone = sandbox.run("check -j 1");
    assert_eq!(alone.expect(1, "31 errors").stdout, sandbox.run(&format!("check -j 8 {reversed}")).stdout);
}

#[test]
fn colour_only_when_asked_or_at_a_terminal() {
    let sandbox = Sandbox::with(&[("k.cl", DOT)]);
    assert!(!sandbox.run("check").stdout.contains('\x1b'));
    assert!(sandbox.run("check --color always").stdout.contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = Sandbox::with(&[("k.cl", DOT)]);
    for (arguments, status) in
        [("check", 1), ("check --format json", 1), ("matrix", 1), ("completions bash", 0), ("man", 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command_in(&sandbox.path(""), arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(status), &b""[..]), "{arguments}");
    }
}

#[test]
fn completions_and_the_man_page_know_the_options() {
    let sandbox = Sandbox::with(&[]);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        sandbox.run(&format!("completions {shell}")).expect(0, "write-baseline");
    }
    sandbox
        .run("man")
        .expect(0, ".TH gfxlint 1")
        .expect(0, "GFXLINT CHECK")
        .expect(0, r"\-\-write\-baseline");
}

#[test]
fn character_columns_skip_a_byte_order_mark_and_hold_on_long_lines() {
    let sandbox = Sandbox::with(&[
        ("marked.cl", &format!("\u{feff}{DOT}")),
        ("long.cl", &format!("/*{}*/{DOT}", "é".repeat(1000))),
    ]);
    let run = sandbox.run("check --format github");
    run.expect(1, "file=marked.cl,line=1,col=25,endColumn=47").expect(1, "file=long.cl,line=1,col=1029,");
}

#[test]
fn users_text_is_no_placeholder_and_no_old_style_command() {
    let sandbox = Sandbox::with(&[("k.cl", "#error {0} {x}\n"), ("##[group]a.cl", "\0")]);
    let log = sandbox.run("check k.cl --format sarif").json();
    assert!(log["runs"][0]["results"][0]["message"]["text"].as_str().unwrap().starts_with("{{0}} {{x}}\n"));
    assert!(!sandbox.run("check --format github").expect(2, "binary file").stderr.contains("##["));
}

#[test]
fn users_text_opens_no_markdown_block() {
    let sandbox = Sandbox::with(&[("- [x] k.cl", DOT)]);
    sandbox.run("matrix --format markdown").expect(1, "\n1. &#45; \\[x\\] k.cl");
}
