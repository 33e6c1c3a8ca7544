//! Finds the items that declare a name.

use std::ops::Range;

use super::ast::ItemId;
use super::meaning::Meaning;
use crate::source::Symbol;

/// One declaration of a name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub item: ItemId,
    pub parent: ItemId,
    pub meaning: Meaning,
}

/// All declarations of a name taken together.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    pub in_namespaces: Meaning,
    pub in_classes: Meaning,
}

impl Summary {
    pub fn anywhere(self) -> Meaning {
        self.in_namespaces | self.in_classes
    }
}

/// Summaries are kept up to date while names are added; entries can be found after `finish`.
#[derive(Debug, Default)]
pub(super) struct NameIndex {
    /// By symbol, its index in `summaries` plus one; 0 if nothing declares it.
    numbers: Vec<u32>,
    summaries: Vec<Summary>,
    added: Vec<(u32, Entry)>,
    /// Grouped by name, then in source order.
    by_name: Grouped<Entry>,
    /// Like `by_name`, with each group sorted by parent.
    by_parent: Vec<Entry>,
}

impl NameIndex {
    pub fn with_capacity(entries: usize) -> Self {
        Self { added: Vec::with_capacity(entries), ..Self::default() }
    }

    pub fn add(&mut self, name: Symbol, entry: Entry, is_member: bool) {
        let number = self.number(name).unwrap_or_else(|| {
            self.summaries.push(Summary::default());
            self.numbers.resize(self.numbers.len().max(name.index() + 1), 0);
            self.numbers[name.index()] = self.summaries.len() as u32;
            self.summaries.len() - 1
        });
        let summary = &mut self.summaries[number];
        *(if is_member { &mut summary.in_classes } else { &mut summary.in_namespaces }) |= entry.meaning;
        self.added.push((number as u32, entry));
    }

    pub fn finish(&mut self) {
        self.by_name = Grouped::new(self.summaries.len(), std::mem::take(&mut self.added).iter().copied());
        self.by_parent = self.by_name.values.clone();
        for number in 0..self.summaries.len() {
            let range = self.by_name.range(number);
            if range.len() > 1 {
                // A class is added after its members, which may share a name with it.
                self.by_name.values[range.clone()].sort_by_key(|entry| entry.item);
                self.by_parent[range].sort_by_key(|entry| entry.parent);
            }
        }
    }

    pub fn summary(&self, name: Symbol) -> Summary {
        self.number(name).map_or_else(Summary::default, |number| self.summaries[number])
    }

    pub fn anywhere(&self, name: Symbol) -> &[Entry] {
        &self.by_name.values[self.range(name)]
    }

    pub fn by_parent(&self, name: Symbol) -> &[Entry] {
        &self.by_parent[self.range(name)]
    }

    fn range(&self, name: Symbol) -> Range<usize> {
        self.number(name).map_or(0..0, |number| self.by_name.range(number))
    }

    fn number(&self, name: Symbol) -> Option<usize> {
        (*self.numbers.get(name.index())? as usize).checked_sub(1)
    }
}

/// Those in `scope`, out of entries that are sorted by parent.
pub(super) fn in_scope(entries: &[Entry], scope: ItemId) -> &[Entry] {
    let entries = &entries[entries.partition_point(|entry| entry.parent < scope)..];
    &entries[..entries.partition_point(|entry| entry.parent == scope)]
}

/// Values in numbered groups, stored end to end.
#[derive(Debug)]
pub(super) struct Grouped<T> {
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T> Default for Grouped<T> {
    fn default() -> Self {
        Self { starts: Vec::new(), values: Vec::new() }
    }
}

impl<T: Copy> Grouped<T> {
    /// A counting sort, which keeps the order within each group.
    pub fn new(groups: usize, pairs: impl DoubleEndedIterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0; groups + 1];
        let mut values = Vec::from_iter(pairs.clone().map(|(group, value)| {
            starts[group as usize] += 1;
            value
        }));
        for group in 1..=groups {
            starts[group] += starts[group - 1];
        }
        for (group, value) in pairs.rev() {
            starts[group as usize] -= 1;
            values[starts[group as usize] as usize] = value;
        }
        Self { starts, values }
    }

    pub fn group(&self, group: usize) -> &[T] {
        &self.values[self.range(group)]
    }

    fn range(&self, group: usize) -> Range<usize> {
        self.starts[group] as usize..self.starts[group + 1] as usize
    }
}
