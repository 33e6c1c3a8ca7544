//! Checks a file again after an edit, without the roots that led to no problem before and that the edit cannot affect.
//!
//! No finding is carried over. Every root that leads to one is walked again, so the findings are those of a fresh check.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::FxHashMap;

use super::Job;
use super::edit::{Edit, Revision};
use super::pass::{Found, Way};
use crate::preprocess::Unit;
use crate::reach::{Graph, Suspects, VertexId};
use crate::rules::check::File;
use crate::sema::Sema;
use crate::source::{Token, Variation};
use crate::syntax::Outline;
use crate::syntax::ast::{ItemId, Pos};
use crate::target_set::TargetSet;

/// What the last finished check of a job leaves for the next.
#[derive(Default)]
pub struct History(Option<Earlier>);

struct Earlier {
    setting: u64,
    tokens: Vec<Token>,
    variations: Vec<Variation>,
    outline: Outline,
    suspects: Suspects,
    leads: Leads,
}

/// On which targets each root leads to a problem.
#[derive(Default)]
struct Leads {
    /// By the first token of its declaration.
    by_root: FxHashMap<Pos, TargetSet>,
    /// Those on which any root may.
    of_any_root: TargetSet,
}

pub struct Recheck<'h> {
    history: &'h mut History,
    setting: u64,
    edit: Option<Edit>,
    leads: Leads,
    /// Set once every target is settled.
    suspects: Option<Suspects>,
}

impl<'h> Recheck<'h> {
    pub fn new(history: &'h mut History, job: &Job, unit: &Unit) -> Self {
        let Job { path, options, toolchain, targets } = job;
        // A header that is missing changes the doubts, but no token.
        let files = Vec::from_iter(unit.files.iter().map(|file| &file.path));
        let missing = (unit.missing_headers().count(), unit.lacks_only_host_libraries());
        let setting = BuildHasherDefault::<DefaultHasher>::new().hash_one((
            path,
            options,
            toolchain.version,
            &toolchain.overlays,
            targets,
            files,
            missing,
        ));
        Self { history, setting, edit: None, leads: Leads::default(), suspects: None }
    }

    /// A new suspect in code that the edit does not affect may be reached from any root, so then none is left out.
    pub fn compare(&mut self, file: &File<'_>, suspects: &Suspects) {
        let Some(earlier) = self.history.0.as_ref().filter(|it| it.setting == self.setting) else { return };
        let Earlier { tokens, variations, outline, .. } = earlier;
        self.edit = Edit::between(Revision { tokens, variations, outline }, file).filter(|edit| {
            let outline = file.program.outline;
            suspects.sites().iter().all(|&at| {
                let before = edit.position_before(at);
                edit.affects(outline, outline.item_at(at))
                    || earlier.suspects.contains(before)
                        && earlier.suspects.watch_at(before).contains(suspects.watch_at(at))
            })
        });
    }

    pub fn needs_roots_in(&self, sema: &Sema<'_>, item: ItemId) -> bool {
        let (Some(edit), Some(Earlier { leads, .. })) = (&self.edit, &self.history.0) else { return true };
        edit.affects(sema.outline, item) || {
            let start = edit.position_before(sema.outline.item(item).span.start);
            sema.split_by(leads.of_any_root | leads.by_root.get(&start).copied().unwrap_or_default())
        }
    }

    pub fn note_problems<'a>(&mut self, sema: &Sema<'a>, graph: &Graph<'_, 'a>, found: &[Found<'a>]) {
        let mut vertices: FxHashMap<TargetSet, Vec<VertexId>> = FxHashMap::default();
        let mut doubted = TargetSet::EMPTY;
        for Found { problem, way, .. } in found {
            match *way {
                Way::Written => {}
                Way::Instance { vertex, .. } => vertices.entry(problem.targets).or_default().push(vertex),
                Way::Escape(_) => doubted |= problem.targets,
            }
        }
        // A doubt names only the first of the escapes that lead to it.
        if !doubted.is_empty() {
            vertices.entry(doubted).or_default().extend(graph.escapes().map(|(vertex, ..)| vertex));
        }
        for (targets, vertices) in vertices {
            let targets = targets & sema.alike.get();
            match graph.items_leading_to(vertices) {
                Some(items) => {
                    for item in items {
                        *self.leads.by_root.entry(sema.outline.item(item).span.start).or_default() |= targets;
                    }
                }
                None => self.leads.of_any_root |= targets,
            }
        }
    }

    pub fn note_end(&mut self, suspects: Suspects) {
        self.suspects = Some(suspects);
    }

    /// A check that was cut short leaves the history as it was.
    pub fn finish(self, unit: &mut Unit, outline: Outline) {
        if let Self { history, setting, leads, suspects: Some(suspects), .. } = self {
            let (tokens, variations) =
                (std::mem::take(&mut unit.tokens), std::mem::take(&mut unit.variations));
            history.0 = Some(Earlier { setting, tokens, variations, outline, suspects, leads });
        }
    }
}
