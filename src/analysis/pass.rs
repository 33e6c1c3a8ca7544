//! One pass over a file: follows its suspects, and grades each problem by how surely it is reached.

use std::cell::LazyCell;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::event::{Event, Timing};
use super::sites::Sites;
use super::suspects::Survey;
use super::{as_clang, chain, emitted};
use crate::findings::{Code, Level};
use crate::reach::{Graph, Heat, Life, Suspects, Use, VertexId, kernel_templates};
use crate::rules::problem::{Phase, Problem};
use crate::rules::{backend_unsupported, undecided};
use crate::sema::{Program, Sema};
use crate::syntax::ast::{Pos, Span};
use crate::target_set::TargetSet;

/// The first version in which an OpenCL kernel's body waits for the end of the file.
const DEFERS_OPENCL_KERNELS: u8 = 21;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Each problem once, with its chain, those of the back end too.
    User,
    /// The front end's problems, once for each instantiation.
    Verifier,
}

pub struct Pass<'p> {
    pub program: Program<'p>,
    pub sites: &'p Sites<'p>,
    /// The tokens whose sites are followed.
    pub batch: Span,
    pub audience: Audience,
}

#[derive(Default)]
pub struct Found {
    pub events: Vec<Event>,
    /// The calls with an argument that is not understood.
    pub unchecked: Vec<Pos>,
}

/// One instance's problem, before it is known how sure it is.
struct Met<'a> {
    problem: Problem,
    from: VertexId,
    by: Use<'a>,
}

impl Met<'_> {
    fn key(&self) -> impl Ord {
        (self.problem.at, self.problem.offset, self.problem.targets, &self.problem.message)
    }

    /// A semantic problem needs its code instantiated, the others need it emitted.
    fn is_sure(&self) -> bool {
        match self.problem.phase {
            Phase::Semantic => self.by.certainty.is_instantiated,
            Phase::CodeGeneration => self.by.certainty.life > Life::Unsure,
        }
    }

    fn is_late(&self) -> bool {
        matches!(self.problem.code, Code::BackendUnsupported | Code::UnsupportedInstruction)
    }
}

impl<'a> Pass<'a> {
    pub fn run(&self, sema: &mut Sema<'a>) -> Found {
        let mut survey = Survey::new(self, sema);
        let events = survey.written.problems.drain(..).map(|problem| {
            let timing =
                if problem.phase == Phase::Semantic { Timing::Parsed } else { Timing::EmittedAt(problem.at) };
            Event::new(problem, timing)
        });
        let mut found =
            Found { events: events.collect(), unchecked: std::mem::take(&mut survey.written.unchecked) };
        if !survey.suspects.sites.is_empty() || !survey.suspects.local.is_empty() {
            let heat = self.heat(sema, &survey.suspects);
            let graph = Graph::new(sema, &heat, survey.suspects.reach_back_end && self.may_optimize());
            self.report_uses(sema, &survey, &graph, &mut found);
            self.report_doubts(sema, &survey, &graph, &mut found);
            drop_settled_doubts(&mut found.events);
        }
        found
    }

    fn may_optimize(&self) -> bool {
        self.program.options.optimize != Some(false)
    }

    fn heat(&self, sema: &Sema<'a>, suspects: &Suspects) -> Heat<'a> {
        Heat::new(self.program, &self.sites.mentions, sema.alike.get(), suspects)
    }

    fn report_uses(
        &self,
        sema: &mut Sema<'a>,
        survey: &Survey<'a>,
        graph: &Graph<'_, 'a>,
        found: &mut Found,
    ) {
        let calls = (!survey.written.forced_inline.is_empty()).then(|| graph.calls());
        let mut met = Vec::new();
        for (from, by) in graph.uses().chain(calls.into_iter().flatten()) {
            let problems = emitted::in_use(sema, survey, graph.function(from), by, &mut found.unchecked);
            met.extend(problems.into_iter().map(|problem| Met { problem, from, by }));
        }
        met.retain(|it| it.problem.phase == Phase::Semantic || it.by.certainty.life > Life::Dead);
        met.retain(|it| it.is_sure() || it.problem.code != Code::CompileError && !it.problem.only_for_verify);
        // Of the instances that share a problem, the surest speaks for all.
        let sureness = |it: &Met<'a>| Reverse((it.is_sure(), it.by.certainty.life));
        met.sort_by(|a, b| a.key().cmp(&b.key()).then(sureness(a).cmp(&sureness(b))));
        let audience = self.audience;
        for group in met.chunk_by(|a, b| audience == Audience::User && a.key() == b.key()) {
            let mut event = self.graded(graph, &group[0]);
            match audience {
                Audience::Verifier => as_clang::annotate(sema, graph, group[0].from, &mut event),
                Audience::User => {
                    event.problem.notes.extend(chain::notes(sema, graph, group[0].from));
                    let emitted = group.iter().filter(|it| it.by.certainty.life > Life::Dead);
                    event.kernels = kernel_names(graph, emitted.map(|it| it.from));
                }
            }
            found.events.push(event);
        }
    }

    fn graded(&self, graph: &Graph<'_, 'a>, met: &Met<'a>) -> Event {
        let (problem, certainty) = (met.problem.clone(), met.by.certainty);
        let problem = match certainty.why {
            Some(why) if !met.is_sure() => undecided::instead_of(problem, why),
            _ if met.is_late() && certainty.life < Life::Live && self.may_optimize() => {
                backend_unsupported::unless_optimised_away(problem)
            }
            _ => problem,
        };
        let statement = Some(met.by.statement).filter(|span| span.start < span.end);
        Event { statement, ..Event::new(problem, self.timing(graph, met)) }
    }

    fn timing(&self, graph: &Graph<'_, 'a>, met: &Met<'a>) -> Timing {
        let Program { stream, outline, toolchain, .. } = self.program;
        let vertex = graph.vertex(met.from);
        let is_deferred =
            vertex.is_kernel && stream.dialect.is_opencl() && toolchain.version >= DEFERS_OPENCL_KERNELS;
        let in_template = || graph.function(met.from).is_some_and(|it| it.scope.in_template());
        match (met.problem.phase, vertex.root) {
            _ if met.is_late() => Timing::BackEnd,
            _ if !met.is_sure() => Timing::Unsure,
            (Phase::Semantic, _) if in_template() => Timing::Instantiated,
            (Phase::Semantic, _) => Timing::Parsed,
            (_, Some(root)) if !is_deferred => Timing::EmittedAt(outline.item(root).span.start),
            _ => Timing::EmittedLast,
        }
    }

    fn report_doubts(
        &self,
        sema: &mut Sema<'a>,
        survey: &Survey<'a>,
        graph: &Graph<'_, 'a>,
        found: &mut Found,
    ) {
        let launchers = LazyCell::new(|| {
            let sites =
                kernel_templates(self.program.outline).filter_map(|it| Some(it.body?.start)).collect();
            self.heat(sema, &Suspects { sites, ..Suspects::default() })
        });
        let mut doubts: Vec<_> = graph.doubts(sema, || &launchers).into_iter().collect();
        doubts.sort_unstable_by_key(|&(at, _)| at);
        for (at, doubt) in doubts {
            found.unchecked.extend(survey.is_dependent(at).then_some(at));
            for problem in emitted::in_doubt(sema, survey, at, doubt, self.audience) {
                let event = Event::new(undecided::instead_of(problem, doubt.why), Timing::Unsure);
                found.events.push(Event { kernels: kernel_names(graph, [doubt.from]), ..event });
            }
        }
    }
}

/// A doubt about a call adds nothing where the call is known to fail.
fn drop_settled_doubts(events: &mut [Event]) {
    let mut settled: FxHashMap<Pos, TargetSet> = FxHashMap::default();
    for Event { problem, .. } in events.iter().filter(|it| it.problem.level == Level::Error) {
        *settled.entry(problem.at).or_default() |= problem.targets;
    }
    let is_doubt = |it: &&mut Event| it.problem.level == Level::Warning && it.timing != Timing::Parsed;
    for Event { problem, .. } in events.iter_mut().filter(is_doubt) {
        problem.targets = problem.targets - settled.get(&problem.at).copied().unwrap_or_default();
    }
}

fn kernel_names(graph: &Graph<'_, '_>, reached: impl IntoIterator<Item = VertexId>) -> Vec<&'static str> {
    graph.kernels_reaching(reached).iter().map(|kernel| kernel.name().text()).collect()
}
