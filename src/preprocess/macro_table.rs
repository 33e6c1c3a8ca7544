//! The binding of every name, with a log of what the current stretch read and wrote.

use super::binding::{Binding, Bindings, Definition};
use crate::source::{Symbol, TokenKind};
use crate::target_set::TargetSet;

/// How far past a new symbol the tables that are indexed by symbol grow.
pub const SPARE_SLOTS: usize = 256;

#[derive(Clone, Copy, Default)]
struct Slot {
    binding: Binding,
    /// The last stretch that read or wrote it.
    stamp: u32,
}

/// Preprocessor state that is no macro, such as `__COUNTER__`, is kept here too, under a name that no
/// identifier has. That makes it per-target, and a dependency of the stretches that use it.
pub fn hidden_name(text: &str) -> Symbol {
    Symbol::intern(TokenKind::Other, text)
}

fn stack_name(name: Symbol) -> Symbol {
    hidden_name(&format!("<pushed {name}>"))
}

#[derive(Default)]
pub struct MacroTable {
    all: TargetSet,
    /// By symbol index.
    slots: Vec<Slot>,
    /// Every name that has had a binding since the last reset.
    bound: Vec<Symbol>,
    /// The number of the current stretch.
    stamp: u32,
    logs_reads: bool,
    /// What this stretch read before it wrote it.
    reads: Vec<(Symbol, Binding)>,
    /// What this stretch wrote, each with its earlier binding.
    writes: Vec<(Symbol, Binding)>,
}

impl MacroTable {
    /// Empties the table in time that does not grow with the symbols that other files brought.
    pub fn reset(&mut self, all: TargetSet) {
        // Long before stamps could come round again.
        if self.stamp > u32::MAX / 2 {
            *self = Self::default();
        }
        for name in self.bound.drain(..) {
            self.slots[name.index()].binding = Binding::UNDEFINED;
        }
        self.all = all;
    }

    #[inline(always)]
    fn slot(&mut self, name: Symbol) -> &mut Slot {
        if name.index() >= self.slots.len() {
            self.grow(name);
        }
        &mut self.slots[name.index()]
    }

    #[cold]
    fn grow(&mut self, name: Symbol) {
        self.slots.resize(name.index() + SPARE_SLOTS, Slot::default());
    }

    #[inline(always)]
    pub fn read(&mut self, name: Symbol) -> Binding {
        if !self.logs_reads {
            return self.peek(name);
        }
        let stamp = self.stamp;
        let slot = self.slot(name);
        let binding = slot.binding;
        if slot.stamp != stamp {
            slot.stamp = stamp;
            self.reads.push((name, binding));
        }
        binding
    }

    /// Reads without logging.
    #[inline]
    pub fn peek(&self, name: Symbol) -> Binding {
        self.slots.get(name.index()).map_or(Binding::UNDEFINED, |slot| slot.binding)
    }

    /// Gives `targets` the meanings that they have in `binding`.
    pub fn write(&mut self, name: Symbol, targets: TargetSet, mut binding: Binding) {
        if targets != self.all {
            let kept = self.read(name).classes(self.all - targets);
            binding = Binding::from_classes(kept.chain(binding.classes(targets)));
        }
        let stamp = self.stamp;
        let old = std::mem::replace(self.slot(name), Slot { binding, stamp });
        self.writes.push((name, old.binding));
        self.bound.push(name);
    }

    /// Keeps a macro's definition on a stack, which is a pair of its top and the rest of it.
    pub fn push(&mut self, name: Symbol, targets: &mut TargetSet) {
        let stack = stack_name(name);
        let pushed = Definition::pair([name, stack].map(|it| self.read(it).narrow(targets)));
        self.write(stack, *targets, Some(pushed).into());
    }

    pub fn pop(&mut self, name: Symbol, targets: &mut TargetSet) {
        let stack = stack_name(name);
        if let Some([top, rest]) = self.read(stack).narrow(targets).map(Definition::unpair) {
            self.write(name, *targets, top.into());
            self.write(stack, *targets, rest.into());
        }
    }

    pub fn write_count(&self) -> usize {
        self.writes.len()
    }

    /// Takes back, for some targets, the writes after the first `count`.
    pub fn undo(&mut self, count: usize, targets: TargetSet) {
        for index in (count..self.writes.len()).rev() {
            let (name, old) = self.writes[index];
            self.write(name, targets, old);
        }
    }

    /// Only a stretch that is recorded needs its reads logged.
    pub fn start_stretch(&mut self, logs_reads: bool) {
        self.logs_reads = logs_reads;
        self.stamp += 1;
        self.reads.clear();
        self.writes.clear();
    }

    /// What this stretch depends on, and what it leaves behind.
    pub fn reads_and_writes(&self) -> (Bindings, Bindings) {
        (self.reads[..].into(), self.writes.iter().map(|&(name, _)| (name, self.peek(name))).collect())
    }

    pub fn agrees_with(&self, reads: &[(Symbol, Binding)]) -> bool {
        reads.iter().all(|&(name, binding)| self.peek(name) == binding)
    }

    pub fn apply(&mut self, writes: &[(Symbol, Binding)]) {
        for &(name, binding) in writes {
            self.slot(name).binding = binding;
        }
        self.bound.extend(writes.iter().map(|&(name, _)| name));
    }
}
