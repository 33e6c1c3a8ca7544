//! Wording that the formats share.

use std::collections::BTreeMap;
use std::fmt::Display;

use rustc_hash::FxHashSet;

use crate::findings::Level;
use crate::project::{Coverage, Diagnostic, Gpu, Remark, Results, Verdicts, all_gpus};

pub fn level_name(level: Level) -> &'static str {
    match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    }
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Names the GPUs of `coverage`, with their versions where those are not all that were `checked`.
pub fn describe(coverage: &Coverage, checked: &Coverage) -> String {
    let versions_with = |coverage: &Coverage, gpu: &Gpu| -> Vec<u8> {
        coverage.iter().filter(|(_, gpus)| gpus.contains(gpu)).map(|(&clang, _)| clang).collect()
    };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for gpu in all_gpus(coverage) {
        let versions =
            Some(versions_with(coverage, gpu)).filter(|versions| *versions != versions_with(checked, gpu));
        groups.entry(versions).or_default().push(gpu);
    }
    let phrases = groups.into_iter().map(|(versions, gpus)| match versions {
        Some(versions) => format!("{} (Clang {} only)", list(gpus), version_ranges(&versions)),
        None => list(gpus),
    });
    phrases.collect::<Vec<_>>().join("; ")
}

/// [`describe`] for the GPUs of one finding.
pub fn gpus_of(diagnostic: Diagnostic, results: &Results) -> String {
    describe(&diagnostic.coverage(), &results.checked)
}

/// `k.cl:4:12: error: message`, as Clang prints it.
pub fn headline(diagnostic: Diagnostic) -> String {
    let key = diagnostic.key;
    format!("{}: {}: {}", diagnostic.newest().location, level_name(key.level), key.message)
}

/// The headline with the rule and the GPUs.
pub fn short_line(diagnostic: Diagnostic, results: &Results) -> String {
    format!("{} [{}] on {}", headline(diagnostic), diagnostic.key.code.name(), gpus_of(diagnostic, results))
}

/// The help of several lines that has been printed, since one recipe can serve a hundred findings.
#[derive(Default)]
pub struct ShownHelp<'a>(FxHashSet<&'a str>);

impl<'a> ShownHelp<'a> {
    /// All of `help` the first time, and after that only its first line.
    pub fn shorten(&mut self, help: &'a str) -> String {
        match help.split_once('\n') {
            Some((first, _)) if !self.0.insert(help) => {
                format!("{} (shown above)", first.trim_end_matches(':'))
            }
            _ => help.into(),
        }
    }
}

pub fn remark_line(remark: &Remark) -> String {
    match &remark.location {
        Some(location) => format!("{location}: {}", remark.message),
        None => remark.message.clone(),
    }
}

/// `16 to 19, 21, 22`.
pub fn version_ranges(versions: &[u8]) -> String {
    let range = |run: &[u8]| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => list(run),
    };
    list(versions.chunk_by(|a, b| a + 1 == *b).map(range))
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    errors: usize,
    warnings: usize,
}

impl Counts {
    pub fn of<'a>(findings: impl Iterator<Item = Diagnostic<'a>>) -> Self {
        let mut counts = Self::default();
        for found in findings {
            match found.key.level {
                Level::Error => counts.errors += 1,
                Level::Warning => counts.warnings += 1,
                Level::Note => {}
            }
        }
        counts
    }
}

impl Display for Counts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}, {}", counted(self.errors, "error"), counted(self.warnings, "warning"))
    }
}

/// `Checked 2 files with Clang 22 for gfx906, gfx908: 1 error, 0 warnings. Files: 1 passed, 1 failed, 0 undecided.`
pub fn verdict_line(results: &Results, counts: Counts) -> String {
    let mut line = format!("Checked {}", counted(results.files, "file"));
    if !results.checked.is_empty() {
        line +=
            &format!(" with Clang {} for {}", list(results.checked.keys()), list(all_gpus(&results.checked)));
    }
    let Verdicts { passed, failed, undecided } = results.verdicts();
    line += &format!(": {counts}. Files: {passed} passed, {failed} failed, {undecided} undecided.");
    if !results.is_complete() {
        line += " The check is incomplete.";
    }
    line
}

/// What the reader should know about the run, a line each.
pub fn summary_notes(results: &Results) -> Vec<String> {
    let mut notes: Vec<_> = results.notes.iter().cloned().collect();
    let calls = &results.unchecked_calls;
    if results.is_verbose {
        let line = |(file, line, column): &_| {
            format!("{file}:{line}:{column}: unchecked call: an argument's type is not known")
        };
        notes.extend(calls.iter().map(line));
    }
    if !calls.is_empty() {
        let advice = if results.is_verbose { "" } else { "; --verbose lists them" };
        notes.push(format!(
            "{} with an argument of unknown type{advice}",
            counted(calls.len(), "unchecked call")
        ));
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coverage(rows: &[(u8, &[&str])]) -> Coverage {
        let toolchain = crate::toolchain::Toolchain::get(22).unwrap();
        rows.iter()
            .map(|(clang, gpus)| (*clang, gpus.iter().map(|name| Gpu::new(name, &toolchain)).collect()))
            .collect()
    }

    #[test]
    fn versions_are_named_only_where_they_matter() {
        let checked = coverage(&[(18, &["gfx906", "gfx1100"]), (23, &["gfx906", "gfx950", "gfx1100"])]);
        let failing = coverage(&[(18, &["gfx906"]), (23, &["gfx906", "gfx950", "gfx1100"])]);
        assert_eq!(describe(&failing, &checked), "gfx906, gfx950; gfx1100 (Clang 23 only)");
    }
}
