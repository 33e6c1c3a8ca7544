//! Takes a file's kernel instances a share at a time, so that a library's file with dozens of large ones fits in memory.
//!
//! Each round has an arena of its own, and walks kernels until that is full. The rest wait for the next round.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::sema::{Arg, Function, Kind, Sema, Value};
use crate::target_set::TargetSet;

/// How far into the arguments of arguments two instances are told apart. Those that look alike go in one round.
const DEPTH: u32 = 3;

/// Stands for a kernel instance from one round to the next.
type Fingerprint = u64;

/// The kernels that one graph has taken.
#[derive(Default)]
pub struct Share {
    kernels: FxHashSet<Fingerprint>,
    leaves_some: bool,
}

pub struct Shares {
    memory_budget: usize,
    /// The targets for which each kernel has been judged.
    judged: FxHashMap<Fingerprint, TargetSet>,
    round: Round,
}

#[derive(Default)]
struct Round {
    /// The size of the arena at which it is full. The first kernel sets it.
    capacity: Option<usize>,
    /// The kernels that filled it. Other targets can reuse most of their answers, and so take these too.
    filled_by: Option<FxHashSet<Fingerprint>>,
    unfinished: TargetSet,
}

impl Shares {
    pub fn new(memory_budget: usize) -> Self {
        Self { memory_budget, judged: FxHashMap::default(), round: Round::default() }
    }

    /// Whether the kernel is to be walked now, as a part of `share`.
    pub(super) fn admit(&mut self, sema: &Sema<'_>, kernel: &Function<'_>, share: &mut Share) -> bool {
        let kernel = fingerprint(kernel);
        if self.judged.get(&kernel).is_some_and(|&targets| sema.split_by(targets)) {
            return false;
        }
        let (round, used) = (&mut self.round, sema.bytes_used());
        // Every round repeats the code that leads to the kernels, so they get some room however large that is.
        let capacity = *round
            .capacity
            .get_or_insert(self.memory_budget.max(used.saturating_add(self.memory_budget / 2)));
        if used > capacity && !share.kernels.is_empty() {
            round.filled_by.get_or_insert_with(|| share.kernels.clone());
        }
        let has_room = round.filled_by.as_ref().is_none_or(|kernels| kernels.contains(&kernel));
        if has_room {
            share.kernels.insert(kernel);
        }
        share.leaves_some |= !has_room;
        has_room
    }

    /// The share's problems have been told for these targets.
    pub fn settle(&mut self, share: &Share, targets: TargetSet) {
        if share.leaves_some {
            self.round.unfinished |= targets;
            share.kernels.iter().for_each(|&kernel| *self.judged.entry(kernel).or_default() |= targets);
        }
    }

    /// Returns the targets that need another round.
    pub fn end_round(&mut self) -> TargetSet {
        std::mem::take(&mut self.round).unfinished
    }
}

/// Goes by names and numbers, since addresses last for one round.
fn fingerprint(kernel: &Function<'_>) -> Fingerprint {
    let mut hasher = DefaultHasher::new();
    kernel.name().hash(&mut hasher);
    add_arguments(&mut hasher, kernel.args, DEPTH);
    hasher.finish()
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
