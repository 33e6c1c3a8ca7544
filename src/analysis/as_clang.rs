//! What `verify` and `cc1` tell: when Clang would meet each problem, which of them it gets to print before it stops,
//! and the notes that it adds.

use super::pass::{Found, Way};
use crate::findings::{Code, Level};
use crate::reach::{Graph, Link, VertexId};
use crate::rules::problem::{Phase, Problem};
use crate::sema::{Sema, function_name, last_part};
use crate::since;
use crate::syntax::Outline;
use crate::syntax::ast::{Pos, Specifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Timing {
    Parsed,
    Instantiated,
    /// In code that is emitted as soon as the declaration at this position is parsed.
    EmittedAt(Pos),
    /// In code that is emitted at the end of the file.
    EmittedLast,
    /// It is not known whether Clang meets it.
    Unsure,
}

pub struct Event {
    pub problem: Problem,
    timing: Timing,
}

impl From<Problem> for Event {
    fn from(problem: Problem) -> Self {
        let timing =
            if problem.phase == Phase::Semantic { Timing::Parsed } else { Timing::EmittedAt(problem.at) };
        Self { problem, timing }
    }
}

impl AsMut<Problem> for Event {
    fn as_mut(&mut self) -> &mut Problem {
        &mut self.problem
    }
}

/// The front end's problems, once for each instantiation.
pub fn present<'a>(sema: &mut Sema<'a>, graph: &Graph<'_, 'a>, mut found: Vec<Found<'a>>) -> Vec<Event> {
    found.retain(|it| it.problem.phase != Phase::BackEnd);
    found.sort_by_key(|it| (!matches!(it.way, Way::Written), it.site));
    let event = |Found { problem, way, .. }| match way {
        Way::Written => Event::from(problem),
        Way::Instance { vertex, .. } if problem.code != Code::Undecided => {
            let mut event = Event { timing: timing_in(sema, graph, vertex, problem.phase), problem };
            annotate(sema, graph, vertex, &mut event);
            event
        }
        _ => Event { problem, timing: Timing::Unsure },
    };
    found.into_iter().map(event).collect()
}

fn timing_in<'a>(sema: &Sema<'a>, graph: &Graph<'_, 'a>, id: VertexId, phase: Phase) -> Timing {
    let vertex = graph.vertex(id);
    let is_deferred = vertex.is_kernel
        && sema.stream.dialect.is_opencl()
        && sema.toolchain.version >= since::DEFERS_OPENCL_KERNELS;
    match (phase, vertex.root) {
        (Phase::Semantic, _) if graph.function(id).is_some_and(|it| it.scope.in_template()) => {
            Timing::Instantiated
        }
        (Phase::Semantic, _) => Timing::Parsed,
        (_, Some(root)) if !is_deferred => Timing::EmittedAt(sema.outline.item(root).span.start),
        _ => Timing::EmittedLast,
    }
}

/// Semantic errors all print. Code generation ends with the top-level declaration that has the
/// first error, and what is left for the end of the file is only emitted if there is none.
pub fn printed(
    mut events: Vec<Event>,
    outline: Option<&Outline>,
    version: u8,
    emits_code: bool,
) -> Vec<Event> {
    let group = |at| outline.map_or(at, |outline| outline.top_level_group(at).start);
    let is_raised_warning =
        |event: &Event| event.problem.group.is_some() && version >= since::EMITS_PAST_RAISED_WARNINGS;
    let errors =
        || events.iter().filter(|event| event.problem.level == Level::Error && !is_raised_warning(event));
    let first_semantic =
        errors().filter(|it| it.timing == Timing::Parsed).map(|it| group(it.problem.at)).min();
    let emitted_at = |event: &Event| if let Timing::EmittedAt(at) = event.timing { Some(at) } else { None };
    let first_emitted = errors().filter_map(emitted_at).min();
    let is_clean =
        first_semantic.or(first_emitted).is_none() && errors().all(|it| it.timing != Timing::Instantiated);
    events.retain(|event| match event.timing {
        Timing::Parsed | Timing::Instantiated => true,
        Timing::EmittedAt(at) => {
            emits_code
                && first_emitted.is_none_or(|first| group(at) <= group(first))
                && first_semantic.is_none_or(|first| group(at) < first)
        }
        Timing::EmittedLast => emits_code && is_clean,
        Timing::Unsure => emits_code,
    });
    events
}

/// Adds Clang's notes on how the function `from` came to be instantiated or emitted.
fn annotate<'a>(sema: &mut Sema<'a>, graph: &Graph<'_, 'a>, from: VertexId, event: &mut Event) {
    // One with a note was found by semantic analysis, and held back until its function was known to be emitted.
    let was_held_back = matches!(event.timing, Timing::EmittedAt(_) | Timing::EmittedLast)
        && (event.problem.code == Code::BadArgument && !event.problem.notes.is_empty()
            || sema.options.hip_host_side);
    if was_held_back {
        event.timing = Timing::Instantiated;
        event.problem.notes = callers(sema, graph, from);
    } else if event.timing == Timing::Instantiated {
        event.problem.notes.splice(..0, instantiations(sema, graph, from));
    }
}

fn callers<'a>(sema: &Sema<'a>, graph: &Graph<'_, 'a>, from: VertexId) -> Vec<(Pos, String)> {
    let note = |(index, link): (usize, Link)| {
        let start =
            if index > 0 && sema.toolchain.version >= since::SAYS_WHICH_IS_CALLED { "which is " } else { "" };
        Some((link.at, format!("{start}called by '{}'", function_name(graph.function(link.from)?.name()))))
    };
    graph.chain(from).enumerate().map_while(note).collect()
}

fn instantiations<'a>(sema: &mut Sema<'a>, graph: &Graph<'_, 'a>, from: VertexId) -> Vec<(Pos, String)> {
    let mut notes = Vec::new();
    for id in [from].into_iter().chain(graph.chain(from).map(|link| link.from)) {
        let Some(function) = graph.function(id).filter(|it| it.scope.in_template()) else { break };
        let (vertex, is_template) = (graph.vertex(id), !function.args.is_empty());
        // A plain lambda is instantiated as a part of the function around it.
        if function.is_lambda() && !is_template {
            continue;
        }
        let explicit = vertex.root.and_then(|item| sema.declarations(item).first());
        let explicit = explicit
            .filter(|decl| decl.specifiers.contains(Specifiers::INSTANTIATION))
            .and_then(|decl| decl.name);
        let Some(at) = explicit.map(|name| last_part(name).at).or(vertex.link.map(|link| link.at)) else {
            break;
        };
        let kind = if is_template { "function template specialization" } else { "member function" };
        notes.push((
            at,
            format!("in instantiation of {kind} '{}' requested here", sema.function_as_printed(function)),
        ));
        if explicit.is_some() {
            break;
        }
    }
    notes
}
