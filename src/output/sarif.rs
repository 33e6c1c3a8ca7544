//! Findings as a SARIF 2.1.0 log, for code scanning.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::escape::file_uri;
use super::json::{summary, write_value};
use super::text::{gpus_of, level_name};
use crate::explain::{rule_summary, rule_text};
use crate::findings::Code;
use crate::project::{Diagnostic, Gpu, Location, Results, all_gpus};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
struct Run<'a> {
    #[serde(flatten)]
    about: Value,
    results: Entries<'a>,
}

/// Makes each entry as it is written, since a tree of them all can take gigabytes.
struct Entries<'a> {
    results: &'a Results,
    codes: &'a [Code],
}

impl Serialize for Entries<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.results.diagnostics().map(|found| entry(found, self.codes, self.results)))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    rule_id: &'static str,
    rule_index: usize,
    level: &'static str,
    message: Message,
    locations: [Spot; 1],
    related_locations: Vec<Value>,
    properties: Value,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Spot {
    #[serde(rename_all = "camelCase")]
    PhysicalLocation { artifact_location: Artifact, region: Region },
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: u32,
    start_column: u32,
    end_column: u32,
}

pub fn write(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let codes = Vec::from_iter(results.findings.keys().map(|key| key.code).collect::<BTreeSet<_>>());
    let failures =
        results.failures.iter().map(|failure| json!({"level": "error", "message": message(failure)}));
    let about = json!({
        "tool": {"driver": {
            "name": env!("CARGO_PKG_NAME"),
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Value::from_iter(codes.iter().copied().map(rule)),
        }},
        "invocations": [{
            "executionSuccessful": results.is_complete(),
            "toolExecutionNotifications": Value::from_iter(failures),
        }],
        "columnKind": "unicodeCodePoints",
        "properties": {"summary": summary(results)},
    });
    let run = Run { about, results: Entries { results, codes: &codes } };
    write_value(out, &Log { schema: SCHEMA, version: "2.1.0", runs: [run] })
}

fn rule(code: Code) -> Value {
    json!({
        "id": code.name(),
        "shortDescription": {"text": rule_summary(code)},
        "help": {"text": rule_text(code), "markdown": rule_text(code)},
    })
}

fn entry(diagnostic: Diagnostic, codes: &[Code], results: &Results) -> Entry {
    let (key, occurrence, coverage) = (diagnostic.key, diagnostic.newest(), diagnostic.coverage());
    let mut lines = vec![key.message.clone(), format!("on {}", gpus_of(diagnostic, results))];
    lines.extend(occurrence.help.iter().map(|help| format!("help: {help}")));
    let related = occurrence.remarks.iter().enumerate().map(|(id, remark)| {
        let mut related = remark.location.as_ref().map_or_else(|| json!({}), |it| json!(spot(it)));
        related["id"] = id.into();
        related["message"] = json!(message(&remark.message));
        related
    });
    Entry {
        rule_id: key.code.name(),
        rule_index: codes.partition_point(|&code| code < key.code),
        level: level_name(key.level),
        message: message(&lines.join("\n")),
        locations: [spot(&occurrence.location)],
        related_locations: related.collect(),
        properties: json!({
            "clang": Value::from_iter(coverage.keys().copied()),
            "archs": Value::from_iter(all_gpus(&coverage).into_iter().map(Gpu::name)),
        }),
    }
}

/// Even in plain text, viewers take `[text](target)` for a link and `{0}` for a placeholder. Text without either
/// is left as it is, since many readers do not undo the escapes.
fn message(text: &str) -> Message {
    let mut text = text.to_owned();
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    if text.split('{').skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_digit())) {
        text = text.replace('{', "{{").replace('}', "}}");
    }
    Message { text }
}

fn spot(location: &Location) -> Spot {
    let Range { start, end } = location.characters;
    Spot::PhysicalLocation {
        artifact_location: Artifact { uri: file_uri(Path::new(&*location.file)) },
        region: Region { start_line: location.line, start_column: start, end_column: end },
    }
}
