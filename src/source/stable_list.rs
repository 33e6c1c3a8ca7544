//! A growing list that threads read without a lock.

use std::sync::OnceLock;

const FIRST_CHUNK_BITS: u32 = 9;

/// A list whose items never move, in chunks that double in size.
pub struct StableList<T> {
    chunks: [OnceLock<Box<[OnceLock<T>]>>; (u32::BITS - FIRST_CHUNK_BITS) as usize],
}

impl<T> StableList<T> {
    pub const fn new() -> Self {
        Self { chunks: [const { OnceLock::new() }; _] }
    }

    /// The chunk, and the offset in it.
    #[inline]
    fn locate(index: u32) -> (usize, usize) {
        let shifted = index + (1 << FIRST_CHUNK_BITS);
        let bits = shifted.ilog2();
        ((bits - FIRST_CHUNK_BITS) as usize, (shifted - (1 << bits)) as usize)
    }

    #[inline]
    pub fn get(&self, index: u32) -> &T {
        let (chunk, offset) = Self::locate(index);
        self.chunks[chunk].get().and_then(|items| items[offset].get()).expect("an index that was set")
    }

    /// The first value set at an index stays.
    pub fn set(&self, index: u32, item: T) {
        let (chunk, offset) = Self::locate(index);
        let new_chunk =
            || (0..1usize << (chunk as u32 + FIRST_CHUNK_BITS)).map(|_| OnceLock::new()).collect();
        self.chunks[chunk].get_or_init(new_chunk)[offset].get_or_init(|| item);
    }
}
