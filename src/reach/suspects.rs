//! The tokens whose verdict depends on what is instantiated or emitted.

use super::within;
use crate::syntax::ast::{Pos, Span};

bitflags::bitflags! {
    /// What has to be found out about a suspect. A builtin's call and an `asm` statement always give a
    /// [`Use`](super::Use).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Watch: u8 {
        /// What leads to it. Without this, only the declaration around it is looked into.
        const CALLERS = 1;
        /// Whether optimisation removes it.
        const OPTIMIZATION = 1 << 1;
        /// Each instance of the innermost statement or declaration around it.
        const CONSTRUCT = 1 << 2;
        /// Each call of the function whose declaration holds it.
        const CALLS = 1 << 3;
    }
}

#[derive(Clone, Default)]
pub struct Suspects {
    /// Sorted.
    sites: Vec<Pos>,
    /// One for each site.
    watches: Vec<Watch>,
    /// What any of them is watched for.
    any: Watch,
}

impl FromIterator<(Pos, Watch)> for Suspects {
    fn from_iter<I: IntoIterator<Item = (Pos, Watch)>>(suspects: I) -> Self {
        let mut sorted = Vec::from_iter(suspects);
        sorted.sort_unstable_by_key(|&(at, _)| at);
        let merged = sorted
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, Watch::from_iter(same.iter().map(|it| it.1))));
        let (sites, watches): (Vec<Pos>, Vec<Watch>) = merged.unzip();
        Self { any: watches.iter().copied().collect(), sites, watches }
    }
}

impl Suspects {
    pub fn sites(&self) -> &[Pos] {
        &self.sites
    }

    pub fn within(&self, span: Span) -> &[Pos] {
        within(&self.sites, span)
    }

    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    pub fn contains(&self, at: Pos) -> bool {
        self.sites.binary_search(&at).is_ok()
    }

    pub fn has_any(&self, watch: Watch) -> bool {
        self.any.contains(watch)
    }

    pub fn watch_at(&self, at: Pos) -> Watch {
        self.sites.binary_search(&at).map_or(Watch::empty(), |index| self.watches[index])
    }

    /// The sites in the span that are watched for this.
    pub fn watched_in(&self, span: Span, watch: Watch) -> impl Iterator<Item = Pos> {
        let sites = if self.has_any(watch) { self.within(span) } else { &[] };
        sites.iter().copied().filter(move |&at| self.watch_at(at).contains(watch))
    }
}
