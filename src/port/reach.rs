//! Which of some tokens are in code that a target emits, and for which kernels.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::reach::{Graph, NameFilter, Shares, Suspects, Used, VertexId, Walks, Watch};
use crate::rules::check::File;
use crate::sema::{BuiltinCall, Sema};
use crate::syntax::ast::Pos;

#[derive(Default)]
pub struct Reached<'a> {
    pub kernels: BTreeSet<&'static str>,
    /// For a builtin's name, each instance of its call.
    pub calls: Vec<&'a BuiltinCall<'a>>,
}

/// Those of `sites` that are or may be emitted. A token before a function's body stands for the function.
pub fn reached<'a>(
    sema: &mut Sema<'a>,
    file: &File<'_>,
    sites: impl IntoIterator<Item = Pos>,
) -> FxHashMap<Pos, Reached<'a>> {
    let suspects: Suspects = sites.into_iter().map(|at| (at, Watch::CALLERS | Watch::CONSTRUCT)).collect();
    let mut reached = FxHashMap::<Pos, Reached>::default();
    if suspects.is_empty() {
        return reached;
    }
    let names = NameFilter::new(file.program, &file.mentions, &suspects);
    let graph = Graph::new(sema, &mut Walks::new(&names, false), &mut Shares::new(usize::MAX), &|_, _| true);
    let mut vertices = FxHashMap::<Pos, Vec<VertexId>>::default();
    for (vertex, used) in graph.uses().filter(|(_, used)| used.certainty.may_be_emitted()) {
        vertices.entry(used.site).or_default().push(vertex);
        if let Used::Builtin(call, _) = used.what {
            reached.entry(used.site).or_default().calls.push(call);
        }
    }
    for (at, doubt) in graph.doubts(sema, &|_| true) {
        if doubt.may_be_emitted {
            vertices.entry(at).or_default().push(doubt.from);
        }
    }
    for (at, from) in vertices {
        reached.entry(at).or_default().kernels =
            graph.kernels_reaching(from).iter().map(|it| it.name().text()).collect();
    }
    reached
}
