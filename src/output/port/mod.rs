//! The work list of `gfxlint port`. The formats with one entry for each finding are those of `check`.

mod json;
mod markdown;
mod terminal;

use std::collections::BTreeSet;
use std::io;

use codespan_reporting::term::termcolor::WriteColor;

use super::text::{counted, list};
use crate::port::{Builds, Cause, Section, WorkList};
use crate::project::{Diagnostic, Remark, RemarkKind, Results};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// An overview, then each cause with its places and what to do
    Human,
    /// The same as a checklist, for an issue or a pull request
    Markdown,
    /// One line a finding, as Clang prints it
    Short,
    /// The JSON object of `check`, with the causes added
    Json,
    /// SARIF 2.1.0
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub fn write(out: &mut dyn WriteColor, results: &Results, work: &WorkList, format: Format) -> io::Result<()> {
    match format {
        Format::Human => terminal::write(out, results, work),
        Format::Markdown => markdown::write(out, results, work),
        Format::Json => json::write(out, results, work),
        Format::Short => super::write(out, results, super::Format::Short),
        Format::Sarif => super::write(out, results, super::Format::Sarif),
        Format::Github => super::write(out, results, super::Format::Github),
    }
}

/// The sections that are work, with their headings.
const SECTIONS: [(Section, &str); 3] = [
    (Section::DoesNotBuild, "Does not build"),
    (Section::DoesNothing, "Builds and does nothing"),
    (Section::MeansSomethingElse, "Builds and means something else"),
];

fn sections_with_work(work: &WorkList) -> impl Iterator<Item = (Section, &'static str)> {
    SECTIONS.into_iter().filter(|&(section, _)| numbered(work, section).next().is_some())
}

/// A section's causes, each with its number in the whole list.
fn numbered(work: &WorkList, section: Section) -> impl Iterator<Item = (usize, &Cause)> {
    (1..).zip(&work.causes).filter(move |(_, cause)| cause.section == section)
}

fn opening(results: &Results, work: &WorkList) -> String {
    let WorkList { from, to, .. } = work;
    let causes: Vec<_> = work.causes.iter().filter(|cause| cause.section != Section::NotJudged).collect();
    let held: BTreeSet<_> = causes.iter().flat_map(|cause| &cause.kernels).collect();
    let all: BTreeSet<_> = results.outcomes.iter().flat_map(|outcome| &outcome.kernels).collect();
    let kernels = counted(all.len().max(held.len()), "kernel");
    match causes.len() {
        0 if results.has_doubts() || !results.is_complete() => {
            format!("From {from} to {to}: no work in what could be judged.")
        }
        0 => format!("From {from} to {to}: no work was found."),
        count => format!(
            "From {from} to {to}: {}, holding back {} of {kernels}.",
            counted(count, "cause"),
            held.len()
        ),
    }
}

/// What both GPUs leave in doubt, which is for `check` to explain.
fn doubts(work: &WorkList) -> Option<String> {
    let counts: Vec<_> = numbered(work, Section::NotJudged)
        .map(|(_, it)| format!("{} {}", it.sites.len(), it.title))
        .collect();
    (!counts.is_empty()).then(|| {
        format!(
            "the list may be incomplete; `gfxlint check --arch {}` shows these warnings: {}",
            work.to,
            list(counts)
        )
    })
}

/// `3 kernels, 5 places; the old branch would build`
fn weight(cause: &Cause) -> String {
    let mut text =
        format!("{}, {}", counted(cause.kernels.len(), "kernel"), counted(cause.sites.len(), "place"));
    let verdicts: BTreeSet<_> = cause.sites.iter().filter_map(|site| site.branch_builds).collect();
    text += match Vec::from_iter(verdicts)[..] {
        [Builds::Yes] => "; the old branch would build",
        [Builds::Yes, Builds::Unknown] => "; the old branch would build where that is known",
        [Builds::Yes, .., Builds::No] => "; the old branch would build only in some",
        [.., Builds::No] => "; the old branch would not build",
        _ => "",
    };
    text
}

/// The functions that a cause is in, or else the kernels that it holds back.
fn names(cause: &Cause) -> Vec<&str> {
    let mut seen = BTreeSet::new();
    let functions = cause.sites.iter().filter_map(|site| site.function.as_deref());
    let functions: Vec<_> = functions.filter(|name| seen.insert(*name)).collect();
    if functions.is_empty() { cause.kernels.iter().copied().collect() } else { functions }
}

/// Findings of one cause that have the same help.
struct Group<'a> {
    /// Each with the remarks to show.
    findings: Vec<(Diagnostic<'a>, Vec<&'a Remark>)>,
    help: &'a [String],
}

fn groups<'a>(cause: &'a Cause, results: &'a Results) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = Vec::new();
    for site in &cause.sites {
        let found = Diagnostic { key: &site.key, occurrences: &results.findings[&site.key] };
        let help = &found.newest().help[..];
        // The way to a header says nothing about the work in it.
        let remarks = found.newest().remarks.iter().filter(|it| it.kind != RemarkKind::Include).collect();
        match groups.iter_mut().find(|group| group.help == help) {
            // One chain of calls is enough, but each guard has to be found.
            Some(group) => group
                .findings
                .push((found, if cause.section == Section::DoesNothing { remarks } else { Vec::new() })),
            None => groups.push(Group { findings: vec![(found, remarks)], help }),
        }
    }
    groups
}
