//! What a run found, merged across files, GPUs and Clang versions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::assumptions::Assumptions;
use super::gpus::Gpu;
use super::location::Location;
use super::trail::RemarkKind;
use crate::findings::{Code, Insertion, Level, Mark, Work};

/// GPUs by Clang version.
pub type Coverage = BTreeMap<u8, BTreeSet<Gpu>>;

pub fn add_coverage(coverage: &mut Coverage, clang: u8, gpus: impl IntoIterator<Item = Gpu>) {
    coverage.entry(clang).or_default().extend(gpus);
}

pub fn all_gpus(coverage: &Coverage) -> BTreeSet<&Gpu> {
    coverage.values().flatten().collect()
}

/// Findings with equal keys are reported as one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub file: Arc<Path>,
    pub line: u32,
    pub column: u32,
    pub level: Level,
    pub code: Code,
    pub message: String,
}

impl Key {
    pub fn new(location: &Location, level: Level, code: Code, message: String) -> Self {
        Self {
            file: location.identity.clone(),
            line: location.line,
            column: location.column,
            level,
            code,
            message,
        }
    }
}

/// A step of a finding's [`trail`](super::trail).
#[derive(Clone, Debug)]
pub struct Remark {
    pub kind: RemarkKind,
    pub message: String,
    pub location: Option<Location>,
}

/// A finding under one Clang version.
#[derive(Clone, Debug)]
pub struct Occurrence {
    pub clang: u8,
    pub location: Location,
    pub gpus: BTreeSet<Gpu>,
    pub remarks: Vec<Remark>,
    pub help: Vec<String>,
    pub fix: Vec<Insertion>,
    /// The position of the source that the remarks come from. The first wins, whichever finishes first.
    pub source_index: usize,
}

impl Occurrence {
    fn merge(&mut self, mut other: Self) {
        if other.source_index < self.source_index {
            std::mem::swap(self, &mut other);
        }
        self.gpus.append(&mut other.gpus);
    }
}

/// A finding with each Clang version under which it holds, oldest first; there is at least one.
#[derive(Clone, Copy, Debug)]
pub struct Diagnostic<'a> {
    pub key: &'a Key,
    pub occurrences: &'a [Occurrence],
}

impl<'a> Diagnostic<'a> {
    /// The occurrence under the newest version.
    pub fn newest(self) -> &'a Occurrence {
        self.occurrences.last().expect("a diagnostic has an occurrence")
    }

    pub fn coverage(self) -> Coverage {
        self.occurrences.iter().map(|occurrence| (occurrence.clang, occurrence.gpus.clone())).collect()
    }
}

/// A finding that keeps one file from passing.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub key: Key,
    /// Whether the compile is sure to fail, whatever level the rule is set to.
    pub proven: bool,
    pub clang: u8,
    pub gpus: BTreeSet<Gpu>,
    /// The kernels that reach it; none if it is not tied to kernels.
    pub kernels: Vec<&'static str>,
}

/// What a kernel is on some GPUs, though it builds there.
#[derive(Clone, Debug)]
pub struct KernelMark {
    pub kernel: &'static str,
    pub clang: u8,
    pub gpus: BTreeSet<Gpu>,
    pub mark: Mark,
}

/// How one source file fared.
#[derive(Clone, Debug, Default)]
pub struct FileOutcome {
    pub file: String,
    pub checked: Coverage,
    pub kernels: BTreeSet<String>,
    pub marks: Vec<KernelMark>,
    pub obstacles: Vec<Obstacle>,
    /// Why the file could not be checked.
    pub failure: Option<String>,
}

/// How many files pass on every GPU, fail on some GPU, and are otherwise undecided on some GPU.
#[derive(Clone, Copy, Debug, Default)]
pub struct Verdicts {
    pub passed: usize,
    pub failed: usize,
    pub undecided: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Results {
    pub findings: BTreeMap<Key, Vec<Occurrence>>,
    /// How many files were checked.
    pub files: usize,
    pub checked: Coverage,
    /// Why some files could not be checked.
    pub failures: BTreeSet<String>,
    /// What the summary should say about the run itself.
    pub notes: BTreeSet<String>,
    /// File, line and column of each call with an argument of unknown type.
    pub unchecked_calls: BTreeSet<(Arc<str>, u32, u32)>,
    /// Whether the output lists all that it would otherwise fold or only count.
    pub is_verbose: bool,
    pub outcomes: Vec<FileOutcome>,
    pub assumptions: Assumptions,
    pub work: Work,
}

impl Results {
    pub(super) fn add(&mut self, key: Key, occurrence: Occurrence) {
        let known = self.findings.entry(key).or_insert_with(|| Vec::with_capacity(1));
        match known.binary_search_by_key(&occurrence.clang, |it| it.clang) {
            Ok(index) => known[index].merge(occurrence),
            Err(index) => known.insert(index, occurrence),
        }
    }

    pub(super) fn merge(&mut self, mut other: Self) {
        // Only the smaller side is inserted one by one.
        if other.findings.len() > self.findings.len() {
            std::mem::swap(&mut self.findings, &mut other.findings);
        }
        for (key, occurrences) in other.findings {
            for occurrence in occurrences {
                self.add(key.clone(), occurrence);
            }
        }
        for (clang, gpus) in other.checked {
            add_coverage(&mut self.checked, clang, gpus);
        }
        self.files += other.files;
        self.work += other.work;
        self.failures.extend(other.failures);
        self.notes.extend(other.notes);
        self.unchecked_calls.extend(other.unchecked_calls);
        self.outcomes.extend(other.outcomes);
        self.assumptions.merge(other.assumptions);
    }

    /// In order of file, line and column.
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic<'_>> {
        self.findings.iter().map(|(key, occurrences)| Diagnostic { key, occurrences })
    }

    pub fn count(&self, level: Level) -> usize {
        self.findings.keys().filter(|key| key.level == level).count()
    }

    /// Of the files that were checked.
    pub fn verdicts(&self) -> Verdicts {
        let mut verdicts = Verdicts::default();
        for FileOutcome { obstacles, .. } in self.outcomes.iter().filter(|it| it.failure.is_none()) {
            if obstacles.is_empty() {
                verdicts.passed += 1;
            } else if obstacles.iter().any(|it| it.proven) {
                verdicts.failed += 1;
            } else {
                verdicts.undecided += 1;
            }
        }
        verdicts
    }

    /// Whether some file is undecided on some GPU, even if it fails on another.
    pub fn has_doubts(&self) -> bool {
        self.outcomes.iter().flat_map(|it| &it.obstacles).any(|it| !it.proven)
    }

    /// Lets files pass whose findings have been taken out.
    pub(super) fn drop_hidden_obstacles(&mut self) {
        for outcome in &mut self.outcomes {
            outcome.obstacles.retain_mut(|obstacle| {
                let mut occurrences = self.findings.get(&obstacle.key).into_iter().flatten();
                let Some(shown) = occurrences.find(|it| it.clang == obstacle.clang) else { return false };
                obstacle.gpus.retain(|gpu| shown.gpus.contains(gpu));
                !obstacle.gpus.is_empty()
            });
        }
    }

    /// Whether every file was checked to its end.
    pub fn is_complete(&self) -> bool {
        self.failures.is_empty() && self.findings.keys().all(|key| key.code != Code::Limit)
    }
}
