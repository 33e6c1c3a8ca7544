//! A set of the targets that one pass works on.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub};

use serde::{Deserialize, Serialize};

/// Positions in a job's list of targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TargetSet(u64);

impl TargetSet {
    /// How many targets one pass can cover.
    pub const CAPACITY: usize = u64::BITS as usize;
    pub const EMPTY: Self = Self(0);

    /// The first `count` targets.
    pub fn all(count: usize) -> Self {
        (0..count).collect()
    }

    pub fn only(index: usize) -> Self {
        Self(1 << index)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn contains(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    pub fn includes(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    pub fn intersects(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn first(self) -> Option<usize> {
        (!self.is_empty()).then(|| self.0.trailing_zeros() as usize)
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let index = self.first()?;
            self.0 &= self.0 - 1;
            Some(index)
        })
    }

    /// Keeps the targets that are on the same side of `chosen` as `leader`, and says if that is inside.
    pub fn side_with(&mut self, leader: usize, chosen: Self) -> bool {
        let is_chosen = chosen.contains(leader);
        *self = if is_chosen { *self & chosen } else { *self - chosen };
        is_chosen
    }

    /// The same, with the first target as the leader.
    pub fn side_with_first(&mut self, chosen: Self) -> bool {
        self.first().is_some_and(|first| self.side_with(first, chosen))
    }

    pub fn filter(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        self.iter().filter(|&index| keep(index)).collect()
    }
}

impl FromIterator<usize> for TargetSet {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        indices.into_iter().map(Self::only).fold(Self::EMPTY, BitOr::bitor)
    }
}

impl BitAnd for TargetSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for TargetSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for TargetSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitAndAssign for TargetSet {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for TargetSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
