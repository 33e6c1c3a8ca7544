//! The work list for a terminal: an overview that fits a screen, then each cause in full.

use std::io;

use codespan_reporting::term::termcolor::{ColorSpec, WriteColor};

use super::{Group, SECTIONS, doubts, groups, names, numbered, opening, sections_with_work, weight};
use crate::output::escape::log_line;
use crate::output::text::{Counts, ShownHelp, counted, headline, remark_line};
use crate::output::write_summary;
use crate::port::{Cause, WorkList};
use crate::project::Results;

/// How many causes the overview has, so that it fits 24 lines.
const CAUSES_IN_OVERVIEW: usize = 8;
/// How many characters it gives to the names of a cause's functions.
const NAMES_WIDTH: usize = 200;
/// Up to this many findings need no overview.
const FEW: usize = 2;

pub fn write(out: &mut dyn WriteColor, results: &Results, work: &WorkList) -> io::Result<()> {
    if results.checked.is_empty() {
        return write_summary(out, results, Counts::of(results.diagnostics()));
    }
    write_bold(out, &opening(results, work))?;
    let causes = || SECTIONS.iter().flat_map(|&(section, _)| numbered(work, section));
    if causes().map(|(_, cause)| cause.sites.len()).sum::<usize>() > FEW {
        write_overview(out, work)?;
    }
    let mut shown = ShownHelp::default();
    for (section, heading) in sections_with_work(work) {
        write_bold(out, &format!("\n== {heading} =="))?;
        for (number, cause) in numbered(work, section) {
            write_bold(out, &format!("\n{}", title(number, cause)))?;
            groups(cause, results).into_iter().try_for_each(|group| write_group(out, &group, &mut shown))?;
        }
    }
    writeln!(out)?;
    doubts(work).map_or(Ok(()), |doubts| writeln!(out, "note: {doubts}"))?;
    write_summary(out, results, Counts::of(results.diagnostics()))
}

fn write_overview(out: &mut dyn WriteColor, work: &WorkList) -> io::Result<()> {
    let shown = |each: usize| {
        SECTIONS.iter().map(|&(section, _)| numbered(work, section).take(each).count()).sum::<usize>()
    };
    let each = (1..=CAUSES_IN_OVERVIEW).rfind(|&each| shown(each) <= CAUSES_IN_OVERVIEW).unwrap_or(1);
    for (section, heading) in sections_with_work(work) {
        let causes: Vec<_> = numbered(work, section).collect();
        write_bold(out, heading)?;
        for &(number, cause) in causes.iter().take(each) {
            writeln!(out, "  {}", title(number, cause))?;
            let names = names(cause);
            let fitting = (1..=names.len())
                .take_while(|&count| count == 1 || names[..count].join(", ").len() <= NAMES_WIDTH);
            if let Some(count) = fitting.last() {
                let others = if count < names.len() {
                    format!(" and {} more", names.len() - count)
                } else {
                    String::new()
                };
                writeln!(out, "     {}{others}", log_line(&names[..count].join(", ")))?;
            }
        }
        if causes.len() > each {
            writeln!(out, "  and {} below", counted(causes.len() - each, "more cause"))?;
        }
    }
    Ok(())
}

fn title(number: usize, cause: &Cause) -> String {
    format!("{number}. {} ({})", log_line(&cause.title), weight(cause))
}

fn write_group<'a>(out: &mut dyn WriteColor, group: &Group<'a>, shown: &mut ShownHelp<'a>) -> io::Result<()> {
    for &(found, ref remarks) in &group.findings {
        writeln!(out, "   {} [{}]", log_line(&headline(found)), found.key.code.name())?;
        remarks
            .iter()
            .try_for_each(|remark| writeln!(out, "     note: {}", log_line(&remark_line(remark))))?;
    }
    for help in group.help {
        let help = shown.shorten(help);
        let (first, rest) = help.split_once('\n').unwrap_or((&help, ""));
        writeln!(out, "   help: {}", log_line(first))?;
        rest.lines().try_for_each(|line| writeln!(out, "   {}", log_line(line)))?;
    }
    Ok(())
}

fn write_bold(out: &mut dyn WriteColor, line: &str) -> io::Result<()> {
    out.set_color(ColorSpec::new().set_bold(true))?;
    write!(out, "{line}")?;
    out.reset()?;
    writeln!(out)
}
