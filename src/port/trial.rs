//! Answers whether the old GPU's branch would build on the new one, by checking a file with the guard opened.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::guard::Guard;
use super::{Item, KIND, NEW, OLD, Section, items_of};
use crate::analysis::Job;
use crate::explain::Advisor;
use crate::findings::Effect;
use crate::preprocess::Workspace;
use crate::project::cache::{DiskCache, pack_fields};
use crate::project::{contain_faults, shown};
use crate::source::{Place, SourceFile};

/// How many causes are named of what would go wrong.
const CAUSES_SHOWN: usize = 8;
/// How many guards inside a guard are opened.
const MAX_NESTING: u32 = 3;

#[derive(Clone)]
pub struct Trial {
    /// For both targets.
    pub job: Job,
    pub guards: Vec<Guard>,
    /// The file and line of the finding, which opening a guard does not move.
    pub line: (PathBuf, u32),
    /// The function's first token, unless it is a template's.
    pub start: Option<Place>,
    /// Whether the job emits the function on the old GPU.
    pub is_emitted: bool,
}

pack_fields!(Trial: job, guards, line, start, is_emitted);

impl Trial {
    /// Of the files that include a guard, the least is tried.
    pub fn rank(&self) -> (bool, &Path, u8) {
        (!self.is_emitted, &self.job.path, u8::MAX - self.job.toolchain.version)
    }

    /// The text of each file that changes.
    fn edited_files(&self) -> Vec<(&SourceFile, String)> {
        let mut edits = BTreeMap::new();
        let openings = self.guards.iter().flat_map(|guard| guard.opening().map(|edit| (guard.place(), edit)));
        // Nothing is said of a function that is not emitted.
        let use_of_function = self.start.iter().filter(|_| !self.is_emitted);
        let use_of_function =
            use_of_function.map(|it| (it, (it.range.start..it.range.start, "__attribute__((used)) ".into())));
        for (place, (range, text)) in openings.chain(use_of_function) {
            edits
                .entry(&place.file.path)
                .or_insert((place, BTreeMap::new()))
                .1
                .insert(range.start, (range.end, text));
        }
        let files = edits.into_values().map(|(place, edits)| {
            let mut text = place.file.text.clone();
            for (start, (end, new)) in edits.into_iter().rev() {
                text.replace_range(start as usize..end as usize, &new);
            }
            (&*place.file, text)
        });
        files.collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Builds {
    Yes,
    Unknown,
    No,
}

#[derive(Clone)]
pub struct Verdict {
    pub builds: Builds,
    pub help: Vec<String>,
}

/// What tells a finding from the others, whatever an edit does to its column.
type Line = (PathBuf, u32, String);

pub struct Trials<'w> {
    workspace: &'w Workspace,
    cache: &'w DiskCache,
    /// What each file has without an edit.
    before: BTreeMap<PathBuf, BTreeSet<Line>>,
    /// By the main file and the edited texts.
    verdicts: BTreeMap<(PathBuf, Vec<String>), Verdict>,
}

impl<'w> Trials<'w> {
    pub fn new(workspace: &'w Workspace, cache: &'w DiskCache) -> Self {
        Self { workspace, cache, before: BTreeMap::new(), verdicts: BTreeMap::new() }
    }

    pub fn verdict(&mut self, trial: &Trial) -> Verdict {
        let (from, to) = (&trial.job.targets[OLD].name, &trial.job.targets[NEW].name);
        let unknown = |why: String| Verdict {
            builds: Builds::Unknown,
            help: vec![format!("it is not known whether {from}'s branch would build on {to}: {why}")],
        };
        if !trial.is_emitted && trial.start.is_none() {
            return unknown("none of these files instantiates it".into());
        }
        let key = (trial.job.path.clone(), trial.edited_files().into_iter().map(|(_, text)| text).collect());
        if !self.verdicts.contains_key(&key) {
            let verdict = match self.added_by(trial) {
                Ok(added) => judge(&trial.job, &added),
                Err(error) => unknown(format!("{error:#}")),
            };
            self.verdicts.insert(key.clone(), verdict);
        }
        self.verdicts[&key].clone()
    }

    /// The findings that only the edited files have.
    fn added_by(&mut self, trial: &Trial) -> Result<Vec<Item>> {
        let path = &trial.job.path;
        if !self.before.contains_key(path) {
            let analyse = || Ok(self.cache.get_or_analyse(self.workspace, &trial.job, KIND, items_of)?);
            let (_, items, _) = contain_faults(analyse)?;
            self.before.insert(path.clone(), items.iter().map(line_of).collect());
        }
        let mut items = self.items_with(trial, MAX_NESTING)?;
        items.retain(|item| !self.before[path].contains(&line_of(item)) && !item.facts.is_avoided());
        Ok(items)
    }

    /// Goes on to open the guards inside the branch, if they still leave the function without code.
    fn items_with(&self, trial: &Trial, nesting: u32) -> Result<Vec<Item>> {
        let files = trial.edited_files();
        files.iter().for_each(|(file, text)| self.workspace.set_buffer(&file.path, text.clone()));
        let items = contain_faults(|| {
            // Each edit has an entry of its own.
            let kind = ("trial", Vec::from_iter(files.iter().map(|(_, text)| text)));
            let analyse = |workspace: &Workspace, job: &Job| Ok(items_of(workspace, job)?.1);
            let items = self.cache.get_or_analyse(self.workspace, &trial.job, kind, analyse)?;
            let mut others = items.iter().filter_map(|item| item.facts.trial.as_ref());
            match others.find(|other| other.line == trial.line) {
                Some(inner) if nesting > 0 => self.items_with(inner, nesting - 1),
                _ => Ok(items),
            }
        });
        files.iter().for_each(|(file, _)| self.workspace.set_buffer(&file.path, file.text.clone()));
        items
    }
}

fn line_of(Item { finding, .. }: &Item) -> Line {
    let place = &finding.origin.place;
    (place.file.path.clone(), place.line_and_column().0, finding.message.clone())
}

fn judge(job: &Job, added: &[Item]) -> Verdict {
    let (from, to) = (&job.targets[OLD].name, &job.targets[NEW].name);
    let worst = added.iter().map(|item| item.finding.effect).max();
    let (builds, outcome) = match worst {
        None => (Builds::Yes, "would build"),
        Some(Effect::Harmless) => (Builds::Yes, "would build, but it would need more work"),
        Some(Effect::MayFail) => (Builds::Unknown, "may not build"),
        Some(Effect::Fails) => (Builds::No, "would not build"),
    };
    let mut causes: Vec<Vec<&Item>> = Vec::new();
    for item in added {
        let is_alike =
            |other: &Item| other.facts.cause == item.facts.cause && item.facts.section != Section::NotJudged;
        match causes.iter_mut().find(|items| is_alike(items[0])) {
            Some(items) => items.push(item),
            None => causes.push(vec![item]),
        }
    }
    causes.sort_by_key(|items| (items[0].facts.section, std::cmp::Reverse(items[0].finding.effect)));

    let mut answer =
        format!("adding {to} to {from}'s branch {outcome}{}", if added.is_empty() { "" } else { ":" });
    let (mut advisor, mut recipes) = (Advisor::new(job), Vec::new());
    for items in causes.iter().take(CAUSES_SHOWN) {
        let Item { finding, facts } = items[0];
        let place = &finding.origin.place;
        let what = if facts.section == Section::DoesNotBuild { &facts.cause } else { &finding.message };
        let others =
            if items.len() > 1 { format!(" (and {} more like it)", items.len() - 1) } else { String::new() };
        answer += &format!("\n  {}:{}: {what}{others}", shown(&place.file.path), place.line_and_column().0);
        for recipe in &advisor.way_out(finding).help {
            if recipe.contains('\n') && !recipes.contains(recipe) {
                recipes.push(recipe.clone());
            }
        }
    }
    if causes.len() > CAUSES_SHOWN {
        answer += &format!("\n  and {} more", causes.len() - CAUSES_SHOWN);
    }
    Verdict { builds, help: [vec![answer], recipes].concat() }
}
