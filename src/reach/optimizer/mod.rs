//! Whether optimisation removes emitted code before the back end sees it.
//!
//! ```cpp
//! if (threadIdx.x >= 32) broadcast();             // kept: thread 32 gets there
//! if (threadIdx.x % 32 >= 32) broadcast();        // removed: the range of the remainder shows it
//! if (a * a + 1 == 0) broadcast();                // neither is shown, so it may be removed
//! ```
//!
//! The tests on a way from a kernel to the code become [`term`]s over the kernel's inputs. Code is kept if [`witness`]
//! finds inputs that get there, since no correct optimiser can drop it then. It is removed if [`ranges`] refutes every
//! way by the reasoning that LLVM does too.

mod asm_inputs;
mod calls;
mod lower;
mod ranges;
mod term;
mod variables;
mod witness;

pub use self::asm_inputs::{AsmInput, Inlined, InputValue, tests_for_constants};
use self::lower::Lowering;
use super::{Certainty, Graph, Liveness, Usage, Use, Used, VertexId, Watch};
use crate::sema::{Call, Node, Op, Sema};

/// How many calls are looked at for one use. What lies beyond may be removed, for all that is known.
const MAX_CALLS: usize = 512;

/// A point in a vertex, and the call that is made there on the way to the use.
#[derive(Clone, Copy)]
struct Step<'a> {
    vertex: VertexId,
    point: Certainty<'a>,
    call: Option<&'a Call<'a>>,
}

struct Search<'s, 'h, 'a> {
    graph: &'s Graph<'h, 'a>,
    sema: &'s mut Sema<'a>,
    /// Innermost first.
    way: Vec<Step<'a>>,
    calls_left: usize,
}

impl<'a> Graph<'_, 'a> {
    /// What optimisation leaves of a point in a vertex.
    pub fn after_optimization(
        &self,
        sema: &mut Sema<'a>,
        vertex: VertexId,
        point: Certainty<'a>,
    ) -> Liveness {
        if point.liveness <= Liveness::Removed || point.guard.is_none() && !point.has_guarded_caller {
            return point.liveness;
        }
        let way = vec![Step { vertex, point, call: None }];
        let mut search = Search { graph: self, sema, way, calls_left: MAX_CALLS };
        search.best_way(point.liveness).clamp(Liveness::Removed, point.liveness)
    }

    /// The use, with the arguments that no optimisation can make constant.
    pub fn with_open_arguments(&self, sema: &mut Sema<'a>, vertex: VertexId, mut used: Use<'a>) -> Use<'a> {
        let (args, at, usage): (Vec<&'a Node<'a>>, _, &mut Usage) = match &mut used.what {
            _ if !self.names.suspects.watch_at(used.site).contains(Watch::OPTIMIZATION) => return used,
            Used::Builtin(call, usage) => (call.args.iter().map(|it| it.0).collect(), call.at, usage),
            Used::Call(call, usage) => (call.args.to_vec(), call.at, usage),
            &mut Used::Asm(asm, scope) => {
                return Use { inlined: self.inlined(sema, (vertex, used.certainty), asm, scope), ..used };
            }
            _ => return used,
        };
        let mut way = vec![Step { vertex, point: used.certainty, call: None }];
        for link in self.chain(vertex).take(MAX_CALLS) {
            let callee = way[way.len() - 1].vertex;
            let step = self.steps_to(link.from, callee).next().filter(|_| !self.vertex(callee).is_kernel);
            let Some(step) = step else { break };
            way.push(step);
        }
        let mut lowering = Lowering::new(self, sema, &way);
        for (arg, bit) in args.into_iter().zip(0..u32::BITS) {
            let is_candidate = arg.ty.is_number() && !matches!(arg.op, Op::Constant(_));
            if is_candidate && witness::varies(lowering.innermost(arg, at), &lowering.terms) {
                usage.open_arguments |= 1 << bit;
            }
        }
        used
    }

    /// The emitted references of one vertex to another.
    fn steps_to(&self, vertex: VertexId, callee: VertexId) -> impl Iterator<Item = Step<'a>> {
        let edges = self.vertex(vertex).facts.iter().flat_map(|facts| &facts.edges);
        edges
            .filter(move |edge| {
                edge.to == self.vertex(callee).what && self.inside(vertex, edge.certainty).may_be_emitted()
            })
            .map(move |edge| Step { vertex, point: edge.certainty, call: edge.call })
    }
}

impl Search<'_, '_, '_> {
    /// The most that any way from a root to the outermost step leaves, given what the steps so far leave at most.
    fn best_way(&mut self, at_most: Liveness) -> Liveness {
        let (graph, callee) = (self.graph, self.way[self.way.len() - 1].vertex);
        let vertex = graph.vertex(callee);
        let is_launched = vertex.is_kernel || self.way[self.way.len() - 1].point.is_offloaded;
        let as_root = if is_launched { Liveness::Live } else { vertex.unreferenced };
        let mut best = if as_root > Liveness::Removed {
            self.judge().min(as_root).min(at_most)
        } else {
            Liveness::Removed
        };
        let callers = if is_launched { &[][..] } else { &vertex.callers };
        for step in callers.iter().flat_map(|&caller| graph.steps_to(caller, callee)) {
            if best >= at_most {
                break;
            }
            let is_recursive = self.way.iter().any(|it| it.vertex == step.vertex);
            if self.calls_left == 0 || is_recursive || !graph.inside(step.vertex, step.point).is_emitted() {
                best = best.max(Liveness::Removable);
                continue;
            }
            self.calls_left -= 1;
            self.way.push(step);
            best = best.max(crate::deep(|| self.best_way(at_most.min(step.point.liveness))));
            self.way.pop();
        }
        best
    }

    fn judge(&mut self) -> Liveness {
        let mut lowering = Lowering::new(self.graph, self.sema, &self.way);
        let (mut all, mut necessary) = (Vec::new(), Vec::new());
        for (frame, step) in self.way.iter().enumerate().rev() {
            let mut guards = Vec::from_iter(std::iter::successors(step.point.guard, |guard| guard.outer));
            guards.reverse();
            let conditions: Vec<_> = guards.into_iter().map(|guard| lowering.guard(guard, frame)).collect();
            if !step.point.has_other_ways {
                necessary.extend(&conditions);
            }
            all.extend(conditions);
        }
        if ranges::refute(&necessary, &lowering.terms) {
            Liveness::Removed
        } else if witness::satisfies(&all, &lowering.terms) {
            Liveness::Live
        } else {
            Liveness::Removable
        }
    }
}
