//! The sources through which a header is checked when only the header is given.
//!
//! A library's core header is included by a thousand sources, and a hook cannot wait for them all. If the first few show
//! that all would take too long, the rest are left out, and the header is undecided.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Project;
use super::discovery::Source;
use super::file_kind::FileKind;
use super::paths::absolute;
use crate::findings::Work;

/// In tokens' worth of work, so that the choice is the same on every machine: what all the includers may cost, and what
/// is spent on a sample of them.
const BUDGET: u64 = 250_000_000;
const SAMPLE: u64 = 25_000_000;
const TOKENS_FOR_A_STEP: u64 = 3;
const LEAST_BATCH: usize = 8;

/// How many more of `total` includers to check, when `done` of them took `work`.
pub(super) fn next_batch(work: Work, done: usize, total: usize) -> usize {
    let spent = work.tokens + TOKENS_FOR_A_STEP * work.steps;
    let is_affordable = spent < SAMPLE || spent / done as u64 * total as u64 <= BUDGET;
    if is_affordable { (done / 2).max(LEAST_BATCH).min(total - done) } else { 0 }
}

impl Project {
    /// Those that are not among `known`. The folders take turns, since a folder's sources tend to use a header alike.
    pub(super) fn further_includers(&self, headers: &[PathBuf], known: &[Source]) -> Vec<PathBuf> {
        if headers.is_empty() {
            return Vec::new();
        }
        let mut seen: FxHashSet<_> = known.iter().map(|source| absolute(&source.path)).collect();
        let mut in_turns = Vec::new();
        for header in headers {
            let mut counts = FxHashMap::<_, usize>::default();
            for path in self.includers(header).into_iter().filter(|path| seen.insert(path.clone())) {
                let count = counts.entry(path.with_file_name("")).or_default();
                in_turns.push((*count, path));
                *count += 1;
            }
        }
        in_turns.sort_by_key(|&(turn, _)| turn);
        in_turns.into_iter().map(|(_, path)| path).collect()
    }

    pub(super) fn may_be_for_gpus(&self, source: &Path) -> bool {
        let reach = || self.checkout_for(source).reach(source, None, &[]);
        FileKind::of(source).is_some_and(FileKind::is_for_gpus)
            || reach()
                .files
                .iter()
                .any(|file| file.signs().is_gpu_code() || file.signs().has_gpu_statements())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many are checked of includers that all cost the same.
    fn checked(total: usize, tokens: u64, steps: u64) -> usize {
        let mut done = 0;
        loop {
            let work = Work { tokens: tokens * done as u64, steps: steps * done as u64, ..Work::default() };
            match next_batch(work, done, total) {
                0 => return done,
                more => done += more,
            }
        }
    }

    #[test]
    fn a_sample_ends_early_if_the_whole_is_out_of_reach() {
        assert_eq!(checked(200, 600_000, 100_000), 200);
        assert_eq!(checked(10_000, 5_000, 0), 10_000);
        assert_eq!(checked(1_500, 500_000, 2_000_000), LEAST_BATCH);
        assert_eq!(checked(3, 500_000_000, 0), 3);
    }
}
