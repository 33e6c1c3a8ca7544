//! One pass over a file, as one group of targets reads it: runs the hooks of every check, and grades each problem
//! by how surely it is reached.

use rustc_hash::FxHashMap;

use super::recheck::Recheck;
use super::written::{self, Forms};
use super::{Control, Outcome};
use crate::findings::{Code, Level};
use crate::reach::{
    Certainty, Graph, Liveness, NameFilter, Suspects, VertexId, Watch, has_any_within, within,
};
use crate::rules::check::{Check, File, Output};
use crate::rules::problem::{Phase, Problem};
use crate::sema::Sema;
use crate::syntax::ast::{Pos, Span};
use crate::target_set::TargetSet;

pub struct Pass<'p, 'f> {
    pub file: &'f File<'f>,
    pub checks: &'p mut [Box<dyn Check<'f> + 'f>],
    /// The tokens whose sites are followed.
    pub batch: Span,
    pub control: Control<'p>,
}

/// What the checks say of the code as one group of targets reads it, before any instantiation.
pub struct Written<'a, 'f> {
    /// One for each check.
    outputs: Vec<Output>,
    /// For each check, what [`Check::with_notes`] gave.
    noted: Vec<Option<Box<dyn Check<'f> + 'f>>>,
    forms: Forms<'a>,
}

impl Written<'_, '_> {
    pub fn suspects(&self) -> impl Iterator<Item = (Pos, Watch)> {
        self.outputs.iter().flat_map(|out| &out.suspects).copied()
    }
}

/// A problem, with how it was come by.
pub struct Found<'a> {
    pub problem: Problem,
    pub site: Pos,
    pub way: Way<'a>,
}

#[derive(Clone, Copy)]
pub enum Way<'a> {
    /// In the code as it is written.
    Written,
    Instance {
        vertex: VertexId,
        certainty: Certainty<'a>,
        statement: Span,
    },
    /// Names lead to it from code in this vertex that was not resolved.
    Escape(VertexId),
}

/// Turns what a pass has found into what its audience is told.
pub type Presenter<E> = for<'a> fn(&mut Sema<'a>, &Graph<'_, 'a>, Vec<Found<'a>>) -> Vec<E>;

impl<'f> Pass<'_, 'f> {
    pub fn filter<'s>(&self, suspects: &'s Suspects) -> NameFilter<'s>
    where
        'f: 's,
    {
        let names = NameFilter::new(self.file.program, &self.file.mentions, suspects);
        if self.control.filters || suspects.is_empty() { names } else { names.turned_off() }
    }

    /// Returns what is to be told, and adds the rest to `outcome`.
    pub fn run<'a, E>(
        &mut self,
        sema: &mut Sema<'a>,
        Written { outputs, forms, .. }: &Written<'a, 'f>,
        graph: &Graph<'_, 'a>,
        recheck: Option<&mut Recheck<'_>>,
        present: Presenter<E>,
        outcome: &mut Outcome<E>,
    ) -> Vec<E>
    where
        'f: 'a,
    {
        let written = outputs.iter().flat_map(|out| &out.problems).cloned();
        let mut found: Vec<_> =
            written.map(|problem| Found { site: problem.at, problem, way: Way::Written }).collect();

        let own_suspects: Vec<Suspects> =
            outputs.iter().map(|out| out.suspects.iter().copied().collect()).collect();
        let mut out = Output::default();
        self.show_instances(sema, graph, &own_suspects, &mut out, &mut found);
        self.show_escapes(sema, graph, &own_suspects, forms, &mut out, &mut found);

        outcome.work.passes += 1;
        outcome.unchecked.extend(outputs.iter().chain([&out]).flat_map(|out| &out.unchecked));
        if let Some(recheck) = recheck {
            recheck.note_problems(sema, graph, &found);
        }
        drop_what_errors_settle(&mut found);
        present(sema, graph, found)
    }

    pub fn may_optimize(&self) -> bool {
        self.file.program.options.optimize != Some(false)
    }

    pub fn show_written<'a>(&mut self, sema: &mut Sema<'a>) -> Written<'a, 'f> {
        let mut outputs: Vec<_> = self.checks.iter().map(|_| Output::default()).collect();
        let seen = |sites: &[Pos]| -> Vec<Pos> {
            within(sites, self.batch).iter().copied().filter(|&at| sema.split_by_token(at)).collect()
        };
        let sites: Vec<_> = self.checks.iter().map(|check| seen(check.sites())).collect();
        let in_syntax = self.checks.iter().zip(&sites).filter(|(check, _)| check.reads_syntax());
        let mut in_syntax: Vec<_> = in_syntax.flat_map(|(_, sites)| sites).copied().collect();
        in_syntax.sort_unstable();
        self.checks.iter_mut().for_each(|check| check.start_pass());
        let forms = written::visit(sema, &in_syntax, &mut |sema, span, construct| {
            for ((check, sites), out) in self.checks.iter_mut().zip(&sites).zip(&mut outputs) {
                if has_any_within(sites, span) {
                    check.as_written(sema, construct, out);
                }
            }
        });
        for ((check, sites), out) in self.checks.iter_mut().zip(&sites).zip(&mut outputs) {
            for &at in sites {
                let site = forms.site(sema, at);
                check.at_site(sema, site, out);
            }
        }
        Written { outputs, noted: self.checks.iter().map(|check| check.with_notes()).collect(), forms }
    }

    /// Gives the checks back what they noted of this group's code.
    pub fn resume(&mut self, written: &mut Written<'_, 'f>) {
        for (check, noted) in self.checks.iter_mut().zip(written.noted.drain(..)) {
            noted.into_iter().for_each(|noted| *check = noted);
        }
    }

    fn show_instances<'a>(
        &mut self,
        sema: &mut Sema<'a>,
        graph: &Graph<'_, 'a>,
        own_suspects: &[Suspects],
        out: &mut Output,
        found: &mut Vec<Found<'a>>,
    ) {
        let may_optimize = self.may_optimize();
        let mut add =
            |sema: &mut Sema<'a>, problem: Problem, site, vertex, certainty: Certainty<'a>, statement| {
                let is_optimized = problem.phase == Phase::BackEnd && may_optimize;
                let kept = if is_optimized {
                    graph.after_optimization(sema, vertex, certainty)
                } else {
                    Liveness::Live
                };
                if let Some(problem) = graded(problem, certainty, kept) {
                    found.push(Found { problem, site, way: Way::Instance { vertex, certainty, statement } });
                }
            };
        for (vertex, used) in graph.uses() {
            let used = graph.with_open_arguments(sema, vertex, used);
            for (check, _) in
                self.checks.iter_mut().zip(own_suspects).filter(|(_, own)| own.contains(used.site))
            {
                check.in_instance(sema, used, out);
            }
            for problem in out
                .problems
                .drain(..)
                .filter(|it| it.targets.intersects(sema.alike.get()))
                .collect::<Vec<_>>()
            {
                add(sema, problem, used.site, vertex, used.certainty, used.statement);
            }
        }
        for check in &mut *self.checks {
            for (problem, vertex, certainty) in check.in_graph(sema, graph) {
                let site = problem.at;
                add(sema, problem, site, vertex, certainty, Span::default());
            }
        }
    }

    fn show_escapes<'a>(
        &mut self,
        sema: &mut Sema<'a>,
        graph: &Graph<'_, 'a>,
        own_suspects: &[Suspects],
        forms: &Forms<'a>,
        out: &mut Output,
        found: &mut Vec<Found<'a>>,
    ) where
        'f: 'a,
    {
        let mut doubts = Vec::from_iter(graph.doubts(sema, &|name| self.file.may_launch(name)));
        doubts.sort_unstable_by_key(|&(at, _)| at);
        for (at, doubt) in doubts {
            let site = forms.site(sema, at);
            for (check, _) in self.checks.iter_mut().zip(own_suspects).filter(|(_, own)| own.contains(at)) {
                check.if_reached(sema, site, out);
            }
            for problem in
                out.problems.drain(..).filter(|it| it.phase == Phase::Semantic || doubt.may_be_emitted)
            {
                found.push(Found {
                    problem: problem.undecided(doubt.why),
                    site: at,
                    way: Way::Escape(doubt.from),
                });
            }
        }
    }
}

/// A semantic problem needs its code instantiated, the others need it emitted, and one of the back end needs it kept.
fn graded(problem: Problem, certainty: Certainty<'_>, after_optimization: Liveness) -> Option<Problem> {
    let is_sure = match problem.phase {
        Phase::Semantic => certainty.is_instantiated,
        _ if !certainty.may_be_emitted() => return None,
        _ => certainty.is_emitted(),
    };
    match (certainty.why, after_optimization) {
        _ if !is_sure && problem.only_for_verify => None,
        (Some(why), _) if !is_sure => Some(problem.undecided(why)),
        (_, Liveness::Live) => Some(problem),
        (_, Liveness::Removed) => Some(problem.optimised_away()),
        _ => Some(problem.unless_optimised_away()),
    }
}

/// Where a site is known to fail, a doubt about it adds nothing. Nor does the back end, or a later phase that finds a
/// problem of the same kind.
fn drop_what_errors_settle(found: &mut Vec<Found<'_>>) {
    let mut errors: FxHashMap<Pos, FxHashMap<(Phase, Code), TargetSet>> = FxHashMap::default();
    for Found { problem, site, .. } in found.iter().filter(|it| it.problem.level == Level::Error) {
        *errors.entry(*site).or_default().entry((problem.phase, problem.code)).or_default() |=
            problem.targets;
    }
    for Found { problem, site, way } in found.iter_mut() {
        let is_doubt = problem.level == Level::Warning && problem.group.is_none();
        let is_reached = !matches!(way, Way::Written);
        for (&(phase, code), &targets) in errors.get(site).into_iter().flatten() {
            let is_repeat =
                phase < problem.phase && (code == problem.code || problem.phase == Phase::BackEnd);
            if is_repeat || is_doubt && is_reached {
                problem.targets = problem.targets - targets;
            }
        }
    }
    found.retain(|it| !it.problem.targets.is_empty());
}
