//! The matrix as one page that loads nothing and runs no script.

use std::io::{self, Write};

use super::table::{BlockerText, Cell, Matrix};
use crate::output::escape::printable;
use crate::output::text::{summary_notes, verdict_line};

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>GPU support matrix</title>
<style>
:root { color-scheme: light dark; --line: #8884; }
body { font: 15px/1.5 system-ui, sans-serif; margin: 2rem; }
h1 { font-size: 1.5rem; margin: 0; }
h2 { font-size: 1.15rem; margin-top: 2rem; }
code, tbody th { font: 13px/1.5 ui-monospace, monospace; }
li code { overflow-wrap: anywhere; }
table { border-collapse: collapse; }
th, td { border: 1px solid var(--line); padding: .3rem .7rem; text-align: left; vertical-align: top; }
thead th { background: Canvas; max-width: 16rem; position: sticky; top: 0; }
td { max-width: 16rem; }
td a { color: inherit; font-size: 12px; }
tfoot, .fails b, .undecided b { font-weight: 600; }
b { font-weight: normal; }
.passes { background: #2a42; }
.fails { background: #e334; }
.undecided { background: #eb04; }
.skipped, .aside { color: GrayText; }
p.aside { margin: .1rem 0; }
li { margin-bottom: .6rem; padding: .2rem .4rem; }
li:target { background: #eb04; }
</style>
</head>
<body>
<h1>GPU support matrix</h1>"#;

pub fn write(out: &mut dyn Write, matrix: &Matrix) -> io::Result<()> {
    writeln!(out, "{HEAD}\n<p>{}</p>", escape(&verdict_line(matrix.results)))?;
    write_table(out, matrix)?;
    if !matrix.blockers.is_empty() {
        write_blockers(out, matrix)?;
    }
    for note in summary_notes(matrix.results) {
        writeln!(out, "{}", aside(&format!("Note: {note}")))?;
    }
    writeln!(out, "</body>\n</html>")
}

fn write_table(out: &mut dyn Write, matrix: &Matrix) -> io::Result<()> {
    let heading = |scope: &str, text: &str| format!("<th scope=\"{scope}\">{}</th>", escape(text));
    let titles: String = matrix.columns.iter().map(|column| heading("col", &matrix.title(column))).collect();
    writeln!(out, "<table>\n<thead><tr>{}{titles}</tr></thead>\n<tbody>", heading("col", matrix.heading))?;
    for (index, row) in matrix.rows.iter().enumerate() {
        let cells: String = matrix.cells(index).map(cell).collect();
        writeln!(out, "<tr>{}{cells}</tr>", heading("row", &row.name()))?;
    }
    let totals: String = matrix.columns.iter().map(|column| format!("<td>{}</td>", column.total())).collect();
    writeln!(out, "</tbody>\n<tfoot><tr>{}{totals}</tr></tfoot>\n</table>", heading("row", "Passing"))
}

fn write_blockers(out: &mut dyn Write, matrix: &Matrix) -> io::Result<()> {
    writeln!(out, "<h2>What stands in the way</h2>\n<ol>")?;
    for BlockerText { number, message, gpus, help } in matrix.blocker_texts() {
        let gpus = gpus.map(|gpus| format!("<br>on {}", escape(&gpus))).unwrap_or_default();
        let help: String = help.iter().map(|help| aside(help)).collect();
        writeln!(out, "<li id=\"b{number}\"><code>{}</code>{gpus}{help}</li>", escape(&message))?;
    }
    writeln!(out, "</ol>")
}

fn cell(cell: &Cell) -> String {
    let links: String =
        cell.blockers.iter().map(|number| format!(" <a href=\"#b{number}\">[{number}]</a>")).collect();
    format!("<td class=\"{0}\"><b>{0}</b>{links}</td>", cell.status.word())
}

/// What stands between backticks is code.
fn aside(text: &str) -> String {
    let part =
        |(index, part)| if index % 2 == 1 { format!("<code>{}</code>", escape(part)) } else { escape(part) };
    format!("<p class=\"aside\">{}</p>", text.split('`').enumerate().map(part).collect::<String>())
}

fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
