//! What `check` tells: each problem once, with the chain from its kernel.

use std::cmp::Reverse;

use super::finding::into_finding;
use super::pass::{Found, Way};
use crate::findings::{Finding, Kernels, Mark};
use crate::preprocess::Unit;
use crate::reach::{Graph, Liveness, VertexId};
use crate::rules::problem::Problem;
use crate::sema::Sema;
use crate::syntax::ast::{Pos, Span};
use crate::target_set::TargetSet;

/// How many steps of a chain are shown at each of its ends.
const CHAIN_ENDS: usize = 4;

pub struct Told {
    problem: Problem,
    statement: Span,
    kernels: Vec<&'static str>,
}

impl From<Problem> for Told {
    fn from(problem: Problem) -> Self {
        Self { problem, statement: Span::default(), kernels: Vec::new() }
    }
}

impl AsMut<Problem> for Told {
    fn as_mut(&mut self) -> &mut Problem {
        &mut self.problem
    }
}

impl Told {
    fn reaching_kernels(&self) -> Option<Kernels> {
        (!self.kernels.is_empty())
            .then(|| Kernels { names: self.kernels.clone(), targets: self.problem.targets })
    }
}

fn key(problem: &Problem) -> impl Ord {
    (problem.at, problem.offset, problem.level, problem.code, &problem.message, problem.is_harmless)
}

/// Of the instances that share a problem, the surest speaks for all.
pub fn present<'a>(sema: &mut Sema<'a>, graph: &Graph<'_, 'a>, mut found: Vec<Found<'a>>) -> Vec<Told> {
    let liveness = |it: &Found<'a>| match it.way {
        Way::Instance { certainty, .. } => certainty.liveness,
        Way::Written | Way::Escape(_) => Liveness::Unsure,
    };
    let order = |a: &Found<'a>, b: &Found<'a>| {
        (key(&a.problem), a.problem.targets).cmp(&(key(&b.problem), b.problem.targets))
    };
    found.retain(|it| !it.problem.only_for_verify);
    found.sort_by(|a, b| order(a, b).then(Reverse(liveness(a)).cmp(&Reverse(liveness(b)))));
    let tell = |same: &[Found<'a>]| {
        let mut told = Told::from(same[0].problem.clone());
        if let Way::Instance { vertex, statement, .. } = same[0].way {
            told.problem.notes.extend(chain_notes(sema, graph, vertex));
            told.statement = statement;
        }
        let emitted = same.iter().filter_map(|it| match it.way {
            Way::Instance { vertex, certainty, .. } if certainty.may_be_emitted() => Some(vertex),
            Way::Escape(vertex) => Some(vertex),
            _ => None,
        });
        told.kernels = graph.kernels_reaching(emitted).iter().map(|kernel| kernel.name().text()).collect();
        told
    };
    found.chunk_by(|a, b| order(a, b).is_eq()).map(tell).collect()
}

pub fn take_marks(all: &mut Vec<Told>, unit: &Unit) -> Vec<(&'static str, Mark, TargetSet)> {
    let marked = all.extract_if(.., |it| it.problem.mark.is_some()).map(|it| it.problem);
    marked.filter_map(|it| Some((unit.tokens[it.at as usize].sym.text(), it.mark?, it.targets))).collect()
}

/// One finding for all the targets that share a problem.
pub fn merged(mut all: Vec<Told>, unit: &Unit) -> Vec<Finding> {
    // The first target's instance speaks for all.
    let order = |it: &Told| it.problem.targets.first();
    all.sort_by(|a, b| key(&a.problem).cmp(&key(&b.problem)).then(order(a).cmp(&order(b))));
    let mut findings = Vec::new();
    let mut all = all.into_iter().peekable();
    while let Some(mut first) = all.next() {
        let mut kernels = Vec::from_iter(first.reaching_kernels());
        while let Some(later) = all.next_if(|later| key(&later.problem) == key(&first.problem)) {
            kernels.extend(later.reaching_kernels());
            first.problem.targets |= later.problem.targets;
        }
        let statement = unit.place(first.statement.start..first.statement.end);
        findings.push(Finding { kernels, statement, ..into_finding(first.problem, unit) });
    }
    findings
}

/// From the function with the call out to its root, the middle of a long chain left out.
fn chain_notes<'a>(sema: &mut Sema<'a>, graph: &Graph<'_, 'a>, from: VertexId) -> Vec<(Pos, String)> {
    let links: Vec<_> = graph.chain(from).collect();
    let callees = [from].into_iter().chain(links.iter().map(|link| link.from));
    let steps: Vec<_> = callees
        .zip(&links)
        .filter_map(|(callee, link)| Some((callee, graph.function(callee)?, link)))
        .collect();
    let hidden = if steps.len() > 2 * CHAIN_ENDS + 1 { CHAIN_ENDS..steps.len() - CHAIN_ENDS } else { 0..0 };
    let mut notes = Vec::new();
    for (index, &(id, callee, link)) in steps.iter().enumerate() {
        if !hidden.contains(&index) {
            let verb = if graph.vertex(id).is_kernel { "is instantiated" } else { "is called" };
            let caller =
                graph.function(link.from).map(|caller| format!(" in '{}'", sema.function_label(caller)));
            notes.push((
                link.at,
                format!("'{}' {verb} here{}", sema.function_label(callee), caller.unwrap_or_default()),
            ));
        } else if index == hidden.start {
            notes.push((link.at, format!("{} calls in between are left out", hidden.len())));
        }
    }
    notes
}
