//! Spreads certainty from the roots along calls and references.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::demands::DemandFollower;
use super::instance_filter::InstanceFilter;
use super::openmp::Offloading;
use super::share::{Part, Share};
use super::walk::Walker;
use super::{Certainty, Edge, Emittable, Facts, Liveness, NameFilter, Shares, Use, linkage, roots};
use crate::sema::{Fail, Function, Sema, Shared, Side};
use crate::syntax::ast::{ItemId, Pos, Specifiers};

/// How long a chain of instantiations may be, as in Clang.
const MAX_CHAIN: u32 = 1024;
/// How many template instances one [`Part`] may add to the graph, and the code outside the parts in all.
const MAX_INSTANCES: usize = 250_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VertexId(u32);

/// One step of a chain: `from` refers at `at` to the next.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: VertexId,
    pub at: Pos,
}

pub struct Vertex<'a> {
    pub what: Emittable<'a>,
    pub certainty: Certainty<'a>,
    /// The surest way to it.
    pub link: Option<Link>,
    /// The declaration that makes Clang emit it, if one does whatever refers to it.
    pub root: Option<ItemId>,
    pub is_kernel: bool,
    /// Whether some answer demands it. Only the first vertex to get that answer is known to lead here.
    is_demanded: bool,
    /// How many template instances lead to it.
    depth: u32,
    pub(super) callers: SmallVec<[VertexId; 4]>,
    /// What holds for it if nothing refers to it.
    pub(super) unreferenced: Liveness,
    /// What `Graph::next_fork` has found.
    fork: Cell<Option<VertexId>>,
    pub(super) facts: Option<Rc<Facts<'a>>>,
}

impl<'a> Vertex<'a> {
    /// Takes in another way to the vertex, and tells whether that makes it any surer.
    fn raise(&mut self, new: Certainty<'a>, link: Option<Link>) -> bool {
        let old = self.certainty;
        let is_surer = old.or(new).liveness > old.liveness || new.is_instantiated && !old.is_instantiated;
        if is_surer && new.liveness >= old.liveness {
            (self.certainty, self.link) = (new, link);
        }
        self.certainty.liveness = old.or(new).liveness;
        self.certainty.is_instantiated = new.is_instantiated || old.is_instantiated;
        is_surer
    }
}

/// What the graphs of all groups of targets share, so that code which they read alike is walked once.
pub struct Walks<'h, 'a> {
    filter: InstanceFilter<'h, 'a>,
    facts: Shared<Emittable<'a>, Rc<Facts<'a>>>,
    demands: DemandFollower<'a>,
    keeps_guards: bool,
    /// Of the last graph, which the next is much like.
    last_size: usize,
}

impl<'h, 'a> Walks<'h, 'a> {
    pub fn new(names: &'h NameFilter<'h>, keeps_guards: bool) -> Self {
        let filter = InstanceFilter::new(names);
        Self {
            filter,
            facts: Shared::default(),
            demands: DemandFollower::default(),
            keeps_guards,
            last_size: 0,
        }
    }

    fn facts_of(
        &mut self,
        sema: &mut Sema<'a>,
        what: Emittable<'a>,
        offloading: Option<&Offloading>,
    ) -> Rc<Facts<'a>> {
        self.facts.get(sema, &what).unwrap_or_else(|| {
            let walk = |sema: &mut Sema<'a>| {
                Rc::new(Walker::new(sema, &mut self.filter, offloading, self.keeps_guards).facts_of(what))
            };
            let answer = sema.tracked(walk);
            self.facts.insert(what, answer)
        })
    }
}

pub struct Graph<'h, 'a> {
    pub(super) names: &'h NameFilter<'h>,
    offloading: Option<Offloading>,
    pub(super) vertices: Vec<Vertex<'a>>,
    ids: FxHashMap<Emittable<'a>, VertexId>,
    roots: Vec<(ItemId, VertexId)>,
    /// What is live goes first, so that few vertices are raised more than once.
    changed: [VecDeque<VertexId>; 2],
    /// Since the walk of the latest part began.
    instances: usize,
    pub share: Share,
}

impl<'h, 'a> Graph<'h, 'a> {
    /// For a group of targets that has no suspect of its own.
    pub fn empty(walks: &Walks<'h, 'a>) -> Self {
        Self {
            names: walks.filter.names,
            offloading: None,
            vertices: Vec::new(),
            ids: FxHashMap::default(),
            roots: Vec::new(),
            changed: [VecDeque::new(), VecDeque::new()],
            instances: 0,
            share: Share::default(),
        }
    }

    /// Starts from the roots in the relevant items that are wanted.
    pub fn new(
        sema: &mut Sema<'a>,
        walks: &mut Walks<'h, 'a>,
        shares: &mut Shares,
        is_wanted: &dyn Fn(&Sema<'a>, ItemId) -> bool,
    ) -> Self {
        let mut graph = Self { offloading: Offloading::of(sema), ..Self::empty(walks) };
        graph.vertices.reserve(walks.last_size);
        graph.ids.reserve(walks.last_size);
        let names = graph.names;
        for item in names.items() {
            if is_wanted(sema, item) {
                graph.add_roots(sema, item);
            }
        }
        for &item in &sema.outline.unclosed {
            if names.is_mentioned_in(sema.outline.item(item).span) && sema.split_by_item(item) {
                graph.reach(sema, Emittable::Unclosed(item), Certainty::SURE, None);
            }
        }
        walks.demands.start_graph();
        for (id, part) in graph.spread_up_to_parts(sema, walks) {
            if shares.admit(sema, part, &mut graph.share) {
                graph.instances = 0;
                graph.spread_from(sema, walks, id);
                while let Some(id) = graph.next_changed(sema) {
                    graph.spread_from(sema, walks, id);
                }
            }
        }
        walks.last_size = graph.size();
        graph
    }

    fn next_changed(&mut self, sema: &Sema<'a>) -> Option<VertexId> {
        self.changed.iter_mut().find_map(VecDeque::pop_front).filter(|_| !sema.is_past_limit())
    }

    /// Spreads through the code that every share has, and returns the parts that it leads to.
    fn spread_up_to_parts(
        &mut self,
        sema: &mut Sema<'a>,
        walks: &mut Walks<'h, 'a>,
    ) -> Vec<(VertexId, Part)> {
        let mut parts = Vec::new();
        while let Some(id) = self.next_changed(sema) {
            match Part::starting_at(sema, self.vertex(id)) {
                Some(part) => parts.push((id, part)),
                None => self.spread_from(sema, walks, id),
            }
        }
        // The vertices of a part go together, so that its whole cost counts before the next is admitted.
        let first: FxHashMap<_, _> =
            parts.iter().enumerate().rev().map(|(index, it)| (it.1, index)).collect();
        parts.sort_by_key(|(_, part)| first[part]);
        parts
    }

    fn add_roots(&mut self, sema: &mut Sema<'a>, item: ItemId) {
        for (what, certainty) in roots::roots_in(sema, self.names, item) {
            let certainty = match (&self.offloading, what) {
                (Some(offloading), Emittable::Function(_) | Emittable::Variable(_) | Emittable::Table(_)) => {
                    offloading.as_root(sema, item, certainty)
                }
                _ => certainty,
            };
            let id = self.reach(sema, what, certainty, None);
            self.roots.push((item, id));
            // A table, or what is emitted for the sake of an alias, waits for the end of the file.
            let is_aliased = what.function().is_some_and(|it| {
                it.has(Specifiers::STATIC) && self.names.aliases_of(it.name()).next().is_some()
            });
            let waits = is_aliased || matches!(what, Emittable::Table(_));
            self.vertex_mut(id).unreferenced = certainty.liveness;
            self.vertex_mut(id).root = (certainty.liveness > Liveness::Dead && !waits).then_some(item);
        }
    }

    /// Passes a vertex's certainty on to all that it refers to.
    fn spread_from(&mut self, sema: &mut Sema<'a>, walks: &mut Walks<'h, 'a>, id: VertexId) {
        let Vertex { what, certainty, ref mut facts, .. } = *self.vertex_mut(id);
        let facts = facts.take().unwrap_or_else(|| walks.facts_of(sema, what, self.offloading.as_ref()));
        facts.edges.iter().for_each(|edge| _ = self.follow(sema, walks, id, edge));
        // They go last, so that a chain names a call where there is one.
        for demanded in &facts.demands {
            let is_sure = certainty.is_instantiated && demanded.certainty.is_instantiated;
            for to in walks.demands.follow(sema, &mut walks.filter, demanded, is_sure) {
                let edge = Edge { to, call: None, at: demanded.at, certainty: demanded.certainty };
                if let Some(reached) = self.follow(sema, walks, id, &edge) {
                    self.vertex_mut(reached).is_demanded = true;
                }
            }
        }
        self.vertex_mut(id).facts = Some(facts);
    }

    fn follow(
        &mut self,
        sema: &mut Sema<'a>,
        walks: &mut Walks<'h, 'a>,
        from: VertexId,
        edge: &Edge<'a>,
    ) -> Option<VertexId> {
        let mut at_edge = self.inside(from, edge.certainty);
        if let (Some(offloading), Some(callee)) = (&self.offloading, edge.to.function()) {
            at_edge = offloading.in_variant(sema, callee.declared.decl.span.start, at_edge);
        }
        let certainty = linkage::when_referred_to(sema, self.vertex(from).what, edge.to, at_edge)?;
        if !certainty.may_be_emitted() && !walks.filter.may_instantiate(sema, edge.to) {
            return None;
        }
        // A recursion whose end is not known has cast all its doubts by now, and Clang would go no deeper.
        if !certainty.is_instantiated && self.vertex(from).depth >= MAX_CHAIN && edge.to.is_instance() {
            return None;
        }
        let to = self.reach(sema, edge.to, certainty, Some(Link { from, at: edge.at }));
        let callers = &mut self.vertex_mut(to).callers;
        if edge.certainty.liveness > Liveness::Dead && callers.last() != Some(&from) {
            callers.push(from);
        }
        Some(to)
    }

    fn vertex_mut(&mut self, id: VertexId) -> &mut Vertex<'a> {
        &mut self.vertices[id.0 as usize]
    }

    pub fn vertex(&self, id: VertexId) -> &Vertex<'a> {
        &self.vertices[id.0 as usize]
    }

    /// How many instances and other pieces of code were walked.
    pub fn size(&self) -> usize {
        self.vertices.len()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = VertexId> + use<> {
        (0..self.vertices.len() as u32).map(VertexId)
    }

    /// What holds for a point in a vertex.
    pub(super) fn inside(&self, id: VertexId, point: Certainty<'a>) -> Certainty<'a> {
        self.vertex(id).certainty.then(point)
    }

    fn reach(
        &mut self,
        sema: &mut Sema<'a>,
        what: Emittable<'a>,
        certainty: Certainty<'a>,
        link: Option<Link>,
    ) -> VertexId {
        let (id, has_changed) = match self.ids.get(&what) {
            Some(&id) => (id, self.vertex_mut(id).raise(certainty, link)),
            None => (self.add_vertex(sema, what, certainty, link), true),
        };
        if has_changed {
            self.changed[usize::from(certainty.liveness < Liveness::Live)].push_back(id);
        }
        id
    }

    fn add_vertex(
        &mut self,
        sema: &mut Sema<'a>,
        what: Emittable<'a>,
        certainty: Certainty<'a>,
        link: Option<Link>,
    ) -> VertexId {
        let is_instance = what.is_instance();
        self.instances += usize::from(is_instance);
        let depth = link.map_or(0, |link| self.vertex(link.from).depth) + u32::from(is_instance);
        if depth > MAX_CHAIN || self.instances > MAX_INSTANCES {
            sema.pass_limit_at(
                link.map_or(0, |link| link.at),
                format!("instantiation passes the limit of {MAX_CHAIN} levels or {MAX_INSTANCES} instances"),
            );
        }
        let is_kernel = certainty.may_be_emitted()
            && what.function().is_some_and(|it| linkage::side_of(sema, it) == Side::Kernel);
        let (id, callers) = (VertexId(self.vertices.len() as u32), SmallVec::new());
        self.vertices.push(Vertex {
            what,
            certainty,
            link,
            root: None,
            unreferenced: Liveness::Dead,
            is_kernel,
            is_demanded: false,
            depth,
            callers,
            fork: Cell::new(None),
            facts: None,
        });
        self.ids.insert(what, id);
        id
    }

    /// Every suspect that was met, with what holds for it in the program as a whole.
    pub fn uses(&self) -> impl Iterator<Item = (VertexId, Use<'a>)> {
        self.ids().flat_map(move |id| {
            let uses = self.vertex(id).facts.iter().flat_map(|facts| &facts.uses);
            uses.map(move |&it| (id, Use { certainty: self.inside(id, it.certainty), ..it }))
        })
    }

    /// Why the analysis lost track at each place where it did, with what holds for that place.
    pub fn escapes(&self) -> impl Iterator<Item = (VertexId, Fail<'a>, Certainty<'a>)> {
        self.ids().flat_map(move |id| {
            let escapes = self.vertex(id).facts.iter().flat_map(|facts| &facts.escapes);
            escapes.map(move |it| (id, it.why, self.inside(id, it.certainty)))
        })
    }

    pub fn function(&self, id: VertexId) -> Option<&'a Function<'a>> {
        self.vertex(id).what.function()
    }

    /// The way from a vertex back to a root, innermost first.
    pub fn chain(&self, id: VertexId) -> impl Iterator<Item = Link> {
        std::iter::successors(self.vertex(id).link, |link| self.vertex(link.from).link)
            .take(self.vertices.len())
    }

    /// The kernels from which any of `ids` is reached.
    pub fn kernels_reaching(&self, ids: impl IntoIterator<Item = VertexId>) -> Vec<&'a Function<'a>> {
        self.kernel_vertices_reaching(ids).into_iter().filter_map(|id| self.function(id)).collect()
    }

    pub fn kernel_vertices_reaching(&self, ids: impl IntoIterator<Item = VertexId>) -> Vec<VertexId> {
        let (mut pending, mut seen, mut kernels) = (Vec::from_iter(ids), FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop().map(|id| self.next_fork(id)) {
            if seen.insert(id) {
                if self.vertex(id).is_kernel {
                    kernels.push(id);
                }
                pending.extend(&self.vertex(id).callers);
            }
        }
        kernels
    }

    /// The items whose roots lead to any of the vertices, through dead code too; `None` if that is not known.
    pub fn items_leading_to(&self, mut pending: Vec<VertexId>) -> Option<Vec<ItemId>> {
        let mut referrers: FxHashMap<VertexId, SmallVec<[VertexId; 4]>> = FxHashMap::default();
        for from in self.ids() {
            let edges = self.vertex(from).facts.iter().flat_map(|facts| &facts.edges);
            for &to in edges.filter_map(|edge| self.ids.get(&edge.to)) {
                referrers.entry(to).or_default().push(from);
            }
        }
        let mut seen = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if self.vertex(id).is_demanded {
                return None;
            }
            seen.insert(id);
            pending.extend(referrers.remove(&id).into_iter().flatten());
        }
        Some(self.roots.iter().filter(|(_, id)| seen.contains(id)).map(|&(item, _)| item).collect())
    }

    /// Whether one vertex leads to another with no test on the way.
    pub fn always_reaches(&self, from: VertexId, to: VertexId) -> bool {
        let (mut pending, mut seen) = (vec![from], FxHashSet::from_iter([from]));
        while let Some(id) = pending.pop() {
            let edges = self.vertex(id).facts.iter().flat_map(|facts| &facts.edges);
            let sure = edges.filter(|edge| edge.certainty.follows_from(Certainty::SURE));
            pending.extend(
                sure.filter_map(|edge| self.ids.get(&edge.to).copied()).filter(|&next| seen.insert(next)),
            );
        }
        seen.contains(&to)
    }

    /// The first kernel, or vertex without just one caller, on the way up. A long chain is only climbed once.
    fn next_fork(&self, mut id: VertexId) -> VertexId {
        let mut passed = Vec::new();
        while let Vertex { callers, is_kernel: false, fork, .. } = self.vertex(id)
            && let &[caller] = &callers[..]
        {
            // Until the climb ends a vertex leads to itself, which also ends a climb in a circle.
            if let Some(known) = fork.replace(Some(id)) {
                passed.push(id);
                id = known;
                break;
            }
            passed.push(std::mem::replace(&mut id, caller));
        }
        passed.iter().for_each(|&it| self.vertex(it).fork.set(Some(id)));
        id
    }
}
