//! Finds the items around a token.

use super::ast::{ItemId, Pos, Span};
use crate::target_set::TargetSet;

/// Tokens that belong to an item, or to one inside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub span: Span,
    pub item: ItemId,
    pub targets: TargetSet,
}

#[derive(Debug)]
pub(super) struct Extents {
    /// Sorted by start, outer before inner.
    all: Vec<Extent>,
    /// Their starts, apart so that a search stays in the cache.
    starts: Vec<Pos>,
    /// For each, how many there are up to the nearest one before it that ends later.
    outer: Vec<u32>,
}

impl Extents {
    pub fn new(mut all: Vec<Extent>) -> Self {
        all.sort_by_key(|extent| extent.span.start);
        let mut outer: Vec<u32> = Vec::with_capacity(all.len());
        for (index, extent) in all.iter().enumerate() {
            let mut count = index;
            while count > 0 && all[count - 1].span.end <= extent.span.end {
                count = outer[count - 1] as usize;
            }
            outer.push(count as u32);
        }
        Self { starts: all.iter().map(|extent| extent.span.start).collect(), all, outer }
    }

    /// Innermost first.
    pub fn around(&self, pos: Pos) -> impl Iterator<Item = &Extent> {
        let mut count = self.starts.partition_point(|&start| start <= pos);
        std::iter::from_fn(move || {
            while self.all[..count].last()?.span.end <= pos {
                count = self.outer[count - 1] as usize;
            }
            count -= 1;
            Some(&self.all[count])
        })
    }
}
