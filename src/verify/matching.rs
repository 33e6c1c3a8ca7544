//! Compares what directives expect with what was seen.

use super::diagnostics::Diagnostic;
use super::directives::{Directive, Expectations, KINDS, Line, Where};
use crate::output::{level_name, printable};
use crate::project::identity;

/// A diagnostic, or a fault in a directive.
struct Seen<'a> {
    line: Option<Line>,
    message: &'a str,
}

/// What does not match, laid out as Clang does; empty if all does.
pub fn mismatches(
    expectations: &Expectations,
    diagnostics: &[Diagnostic],
    ignored_kinds: &[String],
) -> String {
    let mut report = String::new();
    for kind in KINDS {
        let of_kind = diagnostics.iter().filter(|diagnostic| level_name(diagnostic.level) == kind);
        let mut seen: Vec<_> = of_kind.map(|it| Seen { line: it.line(), message: it.message }).collect();
        let mut missing = Vec::new();
        for directive in expectations.directives.iter().filter(|directive| directive.kind == kind) {
            let count = take_matches(directive, &mut seen);
            if count < *directive.count.start() {
                missing.push(describe(directive, count));
            }
        }
        if ignored_kinds.iter().any(|ignored| ignored == kind) {
            seen.clear();
        }
        if kind == "error" {
            let faults =
                expectations.errors.iter().map(|(line, message)| Seen { line: line.clone(), message });
            seen.splice(..0, faults);
        }
        let unexpected: Vec<_> = seen.iter().map(describe_seen).collect();
        report += &section(kind, "expected but not seen", &missing);
        report += &section(kind, "seen but not expected", &unexpected);
    }
    report
}

/// Removes as many as the directive allows, and counts them.
fn take_matches(directive: &Directive, seen: &mut Vec<Seen>) -> u32 {
    let matching = seen.extract_if(.., |seen| matches(directive, seen));
    matching.take(*directive.count.end() as usize).count() as u32
}

fn matches(directive: &Directive, seen: &Seen) -> bool {
    let is_in_place = match (&directive.place, &seen.line) {
        (Where::Anywhere, _) | (Where::File(_, None), None) => true,
        (Where::File(file, number), Some(line)) => {
            number.is_none_or(|number| number == line.number)
                && (line.file.ends_with(file) || identity(file) == identity(&line.file))
        }
        _ => false,
    };
    is_in_place && directive.matches_text(seen.message)
}

fn section(kind: &str, what: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let lines: String = lines.iter().map(|line| format!("  {}\n", printable(line))).collect();
    format!("error: '{kind}' diagnostics {what}:\n{lines}")
}

fn describe_seen(Seen { line, message }: &Seen) -> String {
    match line {
        Some(Line { file, number }) => format!("File {} Line {number}: {message}", file.display()),
        None => format!("(frontend): {message}"),
    }
}

fn describe(directive: &Directive, count: u32) -> String {
    let Directive { written_at, place, text, .. } = directive;
    let mut line = match place {
        Where::File(file, Some(number)) => format!("File {} Line {number}", file.display()),
        Where::File(file, None) => format!("File {} Line *", file.display()),
        Where::Anywhere | Where::Marker(_) => "File * Line *".into(),
    };
    if *place != Where::File(written_at.file.clone(), Some(written_at.number)) {
        line += &format!(" (directive at {}:{})", written_at.file.display(), written_at.number);
    }
    let least = *directive.count.start();
    let shortfall = if least > 1 { format!(" (seen {count} of {least} times)") } else { String::new() };
    format!("{line}: {text}{shortfall}")
}
