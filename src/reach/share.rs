//! Takes the parts of a file a share at a time, so that a library's file with dozens of large instances fits in memory.
//!
//! Each round has an arena of its own, and walks parts until that is full. The rest wait for the next round.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Emittable;
use super::graph::Vertex;
use crate::sema::{Arg, Kind, Sema, Value};
use crate::target_set::TargetSet;

/// How far into the arguments of arguments two instances are told apart. Those that look alike are one part.
const DEPTH: u32 = 3;

/// An instance of a kernel, or of a host's class with virtual functions, which Clang instantiates all at once.
///
/// It is known by a hash of names and numbers, since addresses last for one round.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Part(u64);

impl Part {
    pub fn starting_at<'a>(sema: &mut Sema<'a>, vertex: &Vertex<'a>) -> Option<Self> {
        let (name, args) = match vertex.what {
            what if !what.is_instance() => return None,
            Emittable::Function(kernel) if vertex.is_kernel => (kernel.name(), kernel.args),
            what => {
                let class = what.class().filter(|_| !vertex.certainty.may_be_emitted())?;
                sema.is_polymorphic(class).ok()?.then_some((class.name, class.args))?
            }
        };
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        add_arguments(&mut hasher, args, DEPTH);
        Some(Self(hasher.finish()))
    }
}

/// The parts that one graph has taken.
#[derive(Default)]
pub struct Share {
    parts: FxHashSet<Part>,
    leaves_some: bool,
}

pub struct Shares {
    memory_budget: usize,
    /// The targets for which each part has been judged.
    judged: FxHashMap<Part, TargetSet>,
    round: Round,
}

#[derive(Default)]
struct Round {
    /// The size of the arena at which it is full. The first part sets it.
    capacity: Option<usize>,
    /// The parts that filled it. Other targets can reuse most of their answers, and so get some more room for these.
    filled_by: Option<FxHashSet<Part>>,
    unfinished: TargetSet,
}

impl Shares {
    pub fn new(memory_budget: usize) -> Self {
        Self { memory_budget, judged: FxHashMap::default(), round: Round::default() }
    }

    /// Whether the part is to be walked now, in `share`.
    pub(super) fn admit(&mut self, sema: &Sema<'_>, part: Part, share: &mut Share) -> bool {
        if self.judged.get(&part).is_some_and(|&targets| sema.split_by(targets)) {
            return false;
        }
        let (round, used, budget) = (&mut self.round, sema.bytes_used(), self.memory_budget);
        // Every round repeats the code that leads to the parts, so they get some room however large that is.
        let capacity = *round.capacity.get_or_insert(budget.max(used.saturating_add(budget / 2)));
        if used > capacity && !share.parts.is_empty() {
            round.filled_by.get_or_insert_with(|| share.parts.clone());
        }
        let has_room = share.parts.contains(&part)
            || used <= capacity.saturating_add(budget / 3)
                && round.filled_by.as_ref().is_none_or(|parts| parts.contains(&part));
        if has_room {
            share.parts.insert(part);
        }
        share.leaves_some |= !has_room;
        has_room
    }

    /// The share's problems have been told for these targets.
    pub fn settle(&mut self, share: &Share, targets: TargetSet) {
        if share.leaves_some {
            self.round.unfinished |= targets;
            share.parts.iter().for_each(|&part| *self.judged.entry(part).or_default() |= targets);
        }
    }

    /// Returns the targets that need another round.
    pub fn end_round(&mut self) -> TargetSet {
        std::mem::take(&mut self.round).unfinished
    }
}

fn add_arguments(hasher: &mut DefaultHasher, args: &[Arg<'_>], depth: u32) {
    for &arg in args.iter().filter(|_| depth > 0) {
        match arg {
            Arg::Value(_, Value::Int(number)) => number.hash(hasher),
            Arg::Pack(args) => add_arguments(hasher, args, depth),
            Arg::Type(ty) if let Kind::Class(class) = ty.kind() => {
                class.name.hash(hasher);
                add_arguments(hasher, class.args, depth - 1);
            }
            Arg::Type(ty) => ty.scalar().hash(hasher),
            _ => {}
        }
    }
}
