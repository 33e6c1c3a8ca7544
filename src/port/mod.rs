//! What a project needs before it works on a new GPU.
//!
//! The project is checked for the new GPU as usual, and each job is given the old GPU as a second target. [`compare`]
//! finds where the two readings of a file differ in what they do. When all files are done, [`trial`] checks a file
//! again with a guard opened to the new GPU, and [`work_list`] groups all findings by cause.

mod callers;
mod compare;
mod guard;
mod program;
mod reach;
mod stubs;
mod trial;
mod work_list;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};

use self::callers::Callers;
pub use self::stubs::stubs;
pub use self::trial::Builds;
use self::trial::Trial;
pub use self::work_list::{Cause, Section, Site, WorkList};
use crate::analysis::{self, Job};
use crate::findings::{Code, Effect, Finding, Level, Report, Subject};
use crate::preprocess::{self, Workspace};
use crate::project::cache::{DiskCache, pack_fields};
use crate::project::{Gpu, GpuChoice, Key, Results, identity};
use crate::rules::narrow_lane_mask;
use crate::target_set::TargetSet;
use crate::toolchain::Target;

/// The indices of the two targets. The new one comes first, as in the job that the project made.
const NEW: usize = 0;
const OLD: usize = 1;

/// What the disk cache calls [`items_of`].
const KIND: &str = "port";

/// A finding on the new GPU, with what only `port` knows of it.
struct Item {
    finding: Finding,
    facts: Facts,
}

#[derive(Clone)]
struct Facts {
    section: Section,
    /// In words, and the same for all findings that one decision mends.
    cause: String,
    /// The function that it is in, if that is what to call it by.
    function: Option<String>,
    kernels: BTreeSet<&'static str>,
    /// Whether code that is emitted leads to it, by target.
    is_reached: [bool; 2],
    help: Option<String>,
    trial: Option<Trial>,
}

pack_fields!(Item: finding, facts);
pack_fields!(Facts: section, cause, function, kernels, is_reached, help, trial);

impl Facts {
    fn new(section: Section, cause: String) -> Self {
        Self {
            section,
            cause,
            function: None,
            kernels: BTreeSet::new(),
            is_reached: [false; 2],
            help: None,
            trial: None,
        }
    }

    /// Takes in the same finding from another file.
    fn merge(&mut self, other: Self) {
        self.kernels.extend(other.kernels);
        self.is_reached = [NEW, OLD].map(|target| self.is_reached[target] || other.is_reached[target]);
        self.trial = self.trial.take().into_iter().chain(other.trial).min_by(|a, b| a.rank().cmp(&b.rank()));
    }

    /// Whether the callers already keep the new GPU away from it.
    fn is_avoided(&self) -> bool {
        self.is_reached[OLD] && !self.is_reached[NEW]
    }
}

/// A finding's real path, line, column and message: its [`Key`] without what the settings may change.
type Spot = (PathBuf, u32, u32, String);

fn spot_of(finding: &Finding) -> Spot {
    let (line, column) = finding.origin.place.line_and_column();
    (identity(&finding.origin.place.file.path), line, column, finding.message.clone())
}

fn spot_of_key(key: &Key) -> Spot {
    (key.file.to_path_buf(), key.line, key.column, key.message.clone())
}

pub struct Port<'w> {
    workspace: &'w Workspace,
    cache: &'w DiskCache,
    from: GpuChoice,
    gathered: Mutex<Gathered>,
}

#[derive(Default)]
struct Gathered {
    facts: BTreeMap<Spot, Facts>,
    /// The old GPU's own name.
    from: Option<String>,
    failures: BTreeSet<String>,
    callers: Callers,
}

impl<'w> Port<'w> {
    pub fn new(workspace: &'w Workspace, cache: &'w DiskCache, from: GpuChoice) -> Self {
        Self { workspace, cache, from, gathered: Mutex::default() }
    }

    fn gathered(&self) -> MutexGuard<'_, Gathered> {
        self.gathered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stands in for [`analysis::check`] on a job for the new GPU.
    pub fn analyse(&self, job: &Job) -> Result<Report, preprocess::Error> {
        let old = match self.old_target(job) {
            Ok(old) => old,
            Err(error) => {
                self.gathered().failures.insert(format!("{error:#}"));
                return Ok(Report::default());
            }
        };
        let from = old.name.clone();
        let job = Job { targets: vec![job.targets[NEW].clone(), old], ..job.clone() };
        let (mut report, items, callers) = self.cache.get_or_analyse(self.workspace, &job, KIND, items_of)?;
        let mut gathered = self.gathered();
        gathered.from = Some(from);
        gathered.callers.merge(callers);
        for Item { finding, facts } in items {
            match gathered.facts.get_mut(&spot_of(&finding)) {
                Some(known) => known.merge(facts),
                None => _ = gathered.facts.insert(spot_of(&finding), facts),
            }
            report.findings.push(finding);
        }
        Ok(report)
    }

    /// It takes the wave size that the flags ask of the new GPU, if it has that size.
    fn old_target(&self, job: &Job) -> Result<Target> {
        let toolchain = &job.toolchain;
        self.from.require_in(std::slice::from_ref(toolchain)).context("in --from")?;
        let gpus = Gpu::all_of(std::slice::from_ref(&self.from), toolchain);
        let ([old], [new]) = (&gpus[..], &job.targets[..]) else {
            bail!("--from and --to each take one GPU, such as gfx942, and not a family");
        };
        let wide = Vec::from_iter(
            (new.requested("wavefrontsize64") == Some(true)).then(|| "+wavefrontsize64".into()),
        );
        Ok(toolchain.target(old.name(), &wide).or_else(|_| toolchain.target(old.name(), &[]))?)
    }

    /// Takes out of `results` what is no work, and gives each guard's finding its trial's verdict as help.
    pub fn finish(self, results: &mut Results) -> WorkList {
        let Gathered { mut facts, from, failures, callers } =
            self.gathered.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.failures.extend(failures);
        // What is emitted for no kernel of its own file is there for those of other files.
        for facts in facts.values_mut().filter(|it| it.is_reached[NEW] && it.kernels.is_empty()) {
            facts.kernels = facts.function.iter().flat_map(|name| callers.kernels_leading_to(name)).collect();
        }
        results.findings.retain(|key, _| !facts.get(&spot_of_key(key)).is_some_and(Facts::is_avoided));
        let mut list = WorkList::new(from.unwrap_or_else(|| self.from.to_string()), results);
        let mut trials = trial::Trials::new(self.workspace, self.cache);
        for (key, occurrences) in &mut results.findings {
            // A GPU that the flags rule out is reported without an analysis.
            let rejected = Facts::new(Section::DoesNotBuild, key.message.clone());
            let facts = facts.get(&spot_of_key(key)).unwrap_or(&rejected);
            let verdict = facts.trial.as_ref().map(|trial| trials.verdict(trial));
            for occurrence in occurrences {
                occurrence
                    .help
                    .extend(facts.help.iter().cloned().chain(verdict.iter().flat_map(|it| it.help.clone())));
            }
            list.add(key, facts, verdict.map(|it| it.builds));
        }
        list.sort();
        list
    }
}

/// Checks a job with both targets. The findings on the new one come apart from the report.
fn items_of(workspace: &Workspace, job: &Job) -> Result<(Report, Vec<Item>, Callers), preprocess::Error> {
    let mut report = analysis::check(workspace, job)?;
    let checked = std::mem::take(&mut report.findings);
    let mut items: Vec<_> = checked.into_iter().filter_map(|finding| item_of_check(finding, job)).collect();
    let (compared, callers) = compare::compare(workspace, job)?;
    items.extend(compared);
    Ok((report, items, callers))
}

/// `None` for a finding that is not about the new GPU, or for advice that is no more due there than before.
fn item_of_check(mut finding: Finding, job: &Job) -> Option<Item> {
    let is_old = finding.targets.contains(OLD);
    if !finding.targets.contains(NEW) || is_old && finding.effect == Effect::Harmless {
        return None;
    }
    finding.targets = TargetSet::only(NEW);
    let mut facts = match finding.effect {
        Effect::MayFail if is_old || finding.code == Code::MissingInclude => {
            Facts::new(Section::NotJudged, finding.code.name().into())
        }
        _ if finding.code == narrow_lane_mask::CODE => {
            Facts::new(Section::MeansSomethingElse, "masks of lanes are kept in 32 bits".into())
        }
        Effect::Harmless => Facts::new(Section::MeansSomethingElse, finding.message.clone()),
        _ => Facts::new(Section::DoesNotBuild, cause_of_failure(&finding, is_old, job)),
    };
    let reaching = finding.kernels.iter().filter(|it| it.targets.contains(NEW));
    facts.kernels = reaching.flat_map(|it| it.names.iter().copied()).collect();
    Some(Item { finding, facts })
}

fn cause_of_failure(finding: &Finding, is_old: bool, job: &Job) -> String {
    let (old, new) = (&job.targets[OLD].name, &job.targets[NEW].name);
    let cause = match &finding.subject {
        _ if matches!(finding.code, Code::BadArgument | Code::UnknownBuiltin) => finding.message.clone(),
        Subject::Builtin(name) | Subject::Instruction(name) => format!("{name} fails on {new}"),
        Subject::Modifier { modifier, .. } => format!("the modifier {modifier} fails on {new}"),
        Subject::Immediate { builtin, value, .. } => format!("{builtin} with {value:#x} fails on {new}"),
        _ => finding.message.clone(),
    };
    match (is_old, finding.level) {
        (true, _) => format!("{cause} (and on {old})"),
        (false, Level::Error) => cause,
        (false, _) => format!("{cause}, if that code is kept"),
    }
}
