//! The matrix as JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::table::{Blocker, Matrix};
use crate::output::json::{summary, write_value};
use crate::output::text::level_name;
use crate::project::{Coverage, Gpu};

const FORMAT_VERSION: u32 = 1;

pub fn write(out: &mut dyn Write, matrix: &Matrix) -> io::Result<()> {
    let columns = matrix
        .columns
        .iter()
        .map(|column| json!({"title": matrix.title(column), "targets": targets(&column.coverage)}));
    let rows = matrix.rows.iter().enumerate().map(|(index, row)| {
        let cells =
            matrix.cells(index).map(|cell| json!({"status": cell.status.word(), "blockers": cell.blockers}));
        json!({"file": row.outcome.file, "kernel": row.kernel, "cells": Value::from_iter(cells)})
    });
    let document = json!({
        "version": FORMAT_VERSION,
        "columns": Value::from_iter(columns),
        "rows": Value::from_iter(rows),
        "blockers": Value::from_iter(matrix.blockers.iter().zip(1..).map(|(found, id)| blocker(found, id))),
        "summary": summary(matrix.results),
    });
    write_value(out, &document)
}

fn targets(coverage: &Coverage) -> Value {
    coverage
        .iter()
        .map(|(clang, gpus)| json!({"clang": clang, "archs": Value::from_iter(gpus.iter().map(Gpu::name))}))
        .collect()
}

fn blocker(blocker: &Blocker, id: usize) -> Value {
    match blocker {
        Blocker::Failure(reason) => json!({"id": id, "message": reason}),
        Blocker::Finding(found) => json!({
            "id": id,
            "file": &*found.newest().location.file,
            "line": found.key.line,
            "column": found.key.column,
            "level": level_name(found.key.level),
            "code": found.key.code.name(),
            "message": found.key.message,
            "targets": targets(&found.coverage()),
            "help": found.newest().help,
        }),
    }
}
