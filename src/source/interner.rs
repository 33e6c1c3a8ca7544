//! A string interner that threads read without a lock.

use std::hash::Hasher;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Mutex, OnceLock};

use bumpalo::Bump;
use rustc_hash::FxHasher;

use super::stable_list::StableList;

pub const TAG_BITS: u32 = 3;
pub const TAG_MASK: u32 = (1 << TAG_BITS) - 1;
const FIRST_TABLE_BITS: usize = 11;
/// The last table has room for every id.
const TABLE_COUNT: usize = (u32::BITS - TAG_BITS) as usize - FIRST_TABLE_BITS + 2;

/// Maps a text and a small tag to an id: a dense index, shifted left, with the tag in the low bits.
pub struct Interner {
    texts: StableList<&'static str>,
    /// Open-addressed tables of `hash << 32 | id`, each twice the size of the one before. An outgrown
    /// table stays, since a reader may still be in it; a miss there is tried again under the lock.
    tables: [OnceLock<Box<[AtomicU64]>>; TABLE_COUNT],
    current_table: AtomicUsize,
    count: AtomicUsize,
    storage: Mutex<Option<Bump>>,
}

impl Interner {
    pub const fn new() -> Self {
        Self {
            texts: StableList::new(),
            tables: [const { OnceLock::new() }; _],
            current_table: AtomicUsize::new(0),
            count: AtomicUsize::new(0),
            storage: Mutex::new(None),
        }
    }

    pub fn count(&self) -> usize {
        self.count.load(Acquire)
    }

    #[inline]
    pub fn text(&self, id: u32) -> &'static str {
        self.texts.get(id >> TAG_BITS)
    }

    #[inline]
    pub fn intern(&'static self, tag: u32, text: &str) -> u32 {
        let mut hasher = FxHasher::default();
        hasher.write(text.as_bytes());
        // Never zero, which marks a free slot.
        let hash = hasher.finish() as u32 | 1 << 31;
        self.probe(hash, tag, text).unwrap_or_else(|_| self.insert(hash, tag, text))
    }

    #[inline]
    fn table(&self, level: usize) -> &[AtomicU64] {
        self.tables[level]
            .get_or_init(|| (0..1usize << (FIRST_TABLE_BITS + level)).map(|_| 0.into()).collect())
    }

    /// The id, or the free slot where it belongs.
    #[inline]
    fn probe(&self, hash: u32, tag: u32, text: &str) -> Result<u32, &AtomicU64> {
        let table = self.table(self.current_table.load(Acquire));
        let mut at = hash as usize;
        loop {
            let slot = &table[at & (table.len() - 1)];
            let entry = slot.load(Acquire);
            let id = entry as u32;
            if (entry >> 32) as u32 == hash && id & TAG_MASK == tag && self.text(id) == text {
                return Ok(id);
            }
            if entry == 0 {
                return Err(slot);
            }
            at += 1;
        }
    }

    #[cold]
    fn insert(&'static self, hash: u32, tag: u32, text: &str) -> u32 {
        let mut storage = self.storage.lock().expect("the interner does not panic");
        let slot = match self.probe(hash, tag, text) {
            Ok(id) => return id,
            Err(slot) => slot,
        };
        let copy: *const str = storage.get_or_insert_default().alloc_str(text);
        let index = self.count.load(Relaxed);
        // SAFETY: the arena lives as long as `self`, which is static, and is never reset.
        self.texts.set(index as u32, unsafe { &*copy });
        self.count.store(index + 1, Release);
        let id = (index as u32) << TAG_BITS | tag;
        slot.store(u64::from(hash) << 32 | u64::from(id), Release);
        let level = self.current_table.load(Relaxed);
        let is_crowded = index > self.table(level).len() / 8 * 5;
        if is_crowded {
            self.grow(level);
        }
        id
    }

    fn grow(&self, level: usize) {
        let larger = self.table(level + 1);
        for entry in self.table(level).iter().map(|slot| slot.load(Relaxed)).filter(|&entry| entry != 0) {
            let mut slots = ((entry >> 32) as usize..).map(|at| &larger[at & (larger.len() - 1)]);
            slots.find(|slot| slot.load(Relaxed) == 0).expect("a free slot").store(entry, Relaxed);
        }
        self.current_table.store(level + 1, Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_agree_on_ids_while_the_table_grows() {
        static INTERNER: Interner = Interner::new();
        let intern_all =
            || (0..20_000).map(|n| INTERNER.intern(n % 2, &(n / 2).to_string())).collect::<Vec<_>>();
        let (ours, theirs) = std::thread::scope(|scope| {
            let other = scope.spawn(intern_all);
            (intern_all(), other.join().unwrap())
        });
        assert_eq!(ours, theirs);
        assert_eq!(INTERNER.count(), 20_000);
        assert_eq!(INTERNER.text(ours[19_999]), "9999");
    }
}
