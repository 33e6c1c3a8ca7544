//! Finds the items around a token.

use super::ast::{ItemId, Pos, Span};
use crate::target_set::TargetSet;

/// How many tokens share an entry of the index.
const BLOCK: Pos = 16;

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
    /// For each block of tokens, how many start before it.
    before_block: Vec<u32>,
    /// For each, how many there are up to the nearest one before it that ends later.
    outer: Vec<u32>,
}

impl Extents {
    pub fn new(mut all: Vec<Extent>) -> Self {
        all.sort_by_key(|extent| extent.span.start);
        let (mut outer, mut before_block) = (Vec::<u32>::with_capacity(all.len()), Vec::new());
        for (index, extent) in all.iter().enumerate() {
            before_block.resize((extent.span.start / BLOCK) as usize + 1, index as u32);
            let mut count = index;
            while count > 0 && all[count - 1].span.end <= extent.span.end {
                count = outer[count - 1] as usize;
            }
            outer.push(count as u32);
        }
        Self { all, before_block, outer }
    }

    /// Innermost first.
    pub fn around(&self, pos: Pos) -> impl Iterator<Item = &Extent> {
        let mut count =
            self.before_block.get((pos / BLOCK) as usize).map_or(self.all.len(), |&it| it as usize);
        count += self.all[count..].iter().take_while(|extent| extent.span.start <= pos).count();
        std::iter::from_fn(move || {
            while self.all[..count].last()?.span.end <= pos {
                count = self.outer[count - 1] as usize;
            }
            count -= 1;
            Some(&self.all[count])
        })
    }
}
