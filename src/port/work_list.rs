//! The findings of a port, grouped by cause.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Facts;
use super::trial::Builds;
use crate::project::cache::pack_plainly;
use crate::project::{Key, Results, all_gpus};

/// In the order in which the work is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Section {
    DoesNotBuild,
    DoesNothing,
    MeansSomethingElse,
    /// Doubts that hold on both GPUs, such as a missing header. They may hide any of the above.
    NotJudged,
}

pack_plainly!(Section);

pub struct WorkList {
    pub from: String,
    pub to: String,
    /// By section, and within one by the number of kernels that they hold back.
    pub causes: Vec<Cause>,
}

pub struct Cause {
    pub section: Section,
    pub title: String,
    pub kernels: BTreeSet<&'static str>,
    /// In order of file and line.
    pub sites: Vec<Site>,
}

/// One finding of the results.
pub struct Site {
    pub key: Key,
    pub function: Option<String>,
    /// For a guard, whether the old GPU's branch would build on the new one.
    pub branch_builds: Option<Builds>,
}

impl WorkList {
    pub(super) fn new(from: String, results: &Results) -> Self {
        let to = all_gpus(&results.checked).first().map(|gpu| gpu.name().to_owned()).unwrap_or_default();
        Self { from, to, causes: Vec::new() }
    }

    pub(super) fn add(&mut self, key: &Key, facts: &Facts, branch_builds: Option<Builds>) {
        let known =
            self.causes.iter().position(|it| (it.section, &it.title) == (facts.section, &facts.cause));
        let cause = match known {
            Some(index) => &mut self.causes[index],
            None => self.causes.push_mut(Cause {
                section: facts.section,
                title: facts.cause.clone(),
                kernels: BTreeSet::new(),
                sites: Vec::new(),
            }),
        };
        cause.kernels.extend(&facts.kernels);
        cause.sites.push(Site { key: key.clone(), function: facts.function.clone(), branch_builds });
    }

    pub(super) fn sort(&mut self) {
        self.causes.sort_by_key(|cause| (cause.section, Reverse((cause.kernels.len(), cause.sites.len()))));
    }
}
