//! Takes one group of targets after another until all are settled, and again for the parts that did not fit in memory.

use std::cell::{Cell, OnceCell};

use bumpalo::Bump;

use super::Outcome;
use super::pass::{Pass, Presenter, Written};
use super::recheck::Recheck;
use crate::findings::{Code, Work};
use crate::reach::{Graph, NameFilter, Shares, Suspects, Walks, Watch};
use crate::rules::problem::Problem;
use crate::sema::Sema;
use crate::target_set::TargetSet;

/// The problem of a limit that was passed. The check stops there, as other targets would spend as long to reach it.
type Limit = Box<Problem>;

/// The groups of targets that read the code alike as it is written, each with what it saw.
type Survey<'a, 'f> = Vec<(TargetSet, Written<'a, 'f>)>;

struct Rounds<'r, 'h, 'f, E> {
    pass: Pass<'r, 'f>,
    recheck: Option<&'r mut Recheck<'h>>,
    shares: Shares,
    present: Presenter<E>,
    outcome: &'r mut Outcome<E>,
}

pub fn settle_every_target<'r, E: AsMut<Problem>>(
    pass: Pass<'r, '_>,
    recheck: Option<&'r mut Recheck<'_>>,
    present: Presenter<E>,
    outcome: &'r mut Outcome<E>,
) -> Result<(), Limit> {
    let (program, shares) = (pass.file.program, Shares::new(pass.control.memory_budget));
    let mut rounds = Rounds { pass, recheck, shares, present, outcome };
    // The first round has every target, so its suspects and its filter serve the others.
    let (suspects, names) = (OnceCell::new(), OnceCell::new());
    let (mut arena, mut left) = (Bump::new(), TargetSet::all(program.targets.len()));
    while !left.is_empty() {
        arena.reset();
        let alike = Cell::new(left);
        let mut sema = Sema::new(program, &arena, &alike);
        let survey = survey(&mut rounds.pass, &mut sema, &mut rounds.outcome.work);
        let suspects = suspects.get_or_init(|| rounds.suspects_of(&survey));
        let names = names.get_or_init(|| rounds.pass.filter(suspects));
        rounds.run(&mut sema, survey, names)?;
        left = rounds.shares.end_round();
    }
    if let (Some(recheck), Some(suspects)) = (rounds.recheck, suspects.get()) {
        recheck.note_end(suspects.clone());
    }
    Ok(())
}

fn survey<'a, 'f>(pass: &mut Pass<'_, 'f>, sema: &mut Sema<'a>, work: &mut Work) -> Survey<'a, 'f> {
    let (mut left, mut groups) = (sema.alike.get(), Vec::new());
    while !left.is_empty() && (groups.is_empty() || sema.limit().is_none()) {
        sema.turn_to(left);
        let written = pass.show_written(sema);
        groups.push((sema.alike.get(), written));
        left = left - sema.alike.get();
        work.steps += sema.steps();
    }
    groups
}

impl<'f, E: AsMut<Problem>> Rounds<'_, '_, 'f, E> {
    fn suspects_of(&mut self, survey: &Survey<'_, 'f>) -> Suspects {
        let suspects = survey.iter().flat_map(|(_, written)| written.suspects()).collect();
        if let Some(recheck) = &mut self.recheck {
            recheck.compare(self.pass.file, &suspects);
        }
        suspects
    }

    fn run<'a>(
        &mut self,
        sema: &mut Sema<'a>,
        survey: Survey<'a, 'f>,
        names: &NameFilter<'_>,
    ) -> Result<(), Limit>
    where
        'f: 'a,
    {
        self.check_limits(sema, TargetSet::all(sema.targets.len()))?;
        let mut walks =
            Walks::new(names, names.suspects.has_any(Watch::OPTIMIZATION) && self.pass.may_optimize());
        // Targets that part over a builtin or a condition often have the same instances, and then share a graph.
        let mut graphs: Vec<(TargetSet, Graph<'_, 'a>)> = Vec::new();
        let mut left = survey.iter().fold(TargetSet::EMPTY, |all, &(group, _)| all | group);
        for (group, mut written) in survey {
            self.pass.resume(&mut written);
            while group.intersects(left) {
                sema.turn_to(group & left);
                let empty = Graph::empty(&walks);
                let graph = match written.suspects().next() {
                    Some(_) => self.graph(sema, &mut walks, &mut graphs),
                    None => &empty,
                };
                let told = self.pass.run(
                    sema,
                    &written,
                    graph,
                    self.recheck.as_deref_mut(),
                    self.present,
                    self.outcome,
                );
                self.outcome.work.steps += sema.steps();
                self.check_limits(sema, left)?;
                self.tell(told, sema.alike.get());
                self.shares.settle(&graph.share, sema.alike.get());
                left = left - sema.alike.get();
                graphs.retain(|(targets, _)| targets.intersects(left));
            }
        }
        Ok(())
    }

    /// One of `graphs` if it holds for `sema`'s target, or else a new one.
    fn graph<'g, 'n, 'a>(
        &mut self,
        sema: &mut Sema<'a>,
        walks: &mut Walks<'n, 'a>,
        graphs: &'g mut Vec<(TargetSet, Graph<'n, 'a>)>,
    ) -> &'g Graph<'n, 'a> {
        let index =
            graphs.iter().position(|(targets, _)| targets.contains(sema.target)).unwrap_or_else(|| {
                let is_wanted = |sema: &Sema<'a>, item| {
                    self.recheck.as_ref().is_none_or(|it| it.needs_roots_in(sema, item))
                };
                let (_, graph) = graphs
                    .push_mut(sema.tracked(|sema| Graph::new(sema, walks, &mut self.shares, &is_wanted)));
                self.outcome.work.vertices += graph.size() as u64;
                graphs.len() - 1
            });
        let (targets, graph) = &graphs[index];
        sema.split_by(*targets);
        graph
    }

    fn check_limits(&self, sema: &Sema<'_>, left: TargetSet) -> Result<(), Limit> {
        let cancelled = || (!(self.pass.control.is_wanted)()).then(|| (0, "the check was cancelled".into()));
        match sema.limit().or_else(cancelled) {
            Some((at, message)) => Err(Box::new(Problem::error(at, Code::Limit, message, left))),
            None => Ok(()),
        }
    }

    fn tell(&mut self, told: Vec<E>, targets: TargetSet) {
        for mut one in told {
            one.as_mut().targets &= targets;
            if !one.as_mut().targets.is_empty() {
                self.outcome.told.push(one);
            }
        }
    }
}
