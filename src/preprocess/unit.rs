//! A preprocessed file: its tokens, and the stretches and inclusions that they come from.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::file::File;
use super::guesses::Test;
use super::libraries::may_have_gpu_code;
use super::origin::DefinitionSite;
use super::stretch::{EventKind, Stretch, add_variation};
use super::workspace::Workspace;
use crate::findings::{Finding, Inferences};
use crate::options::Located;
use crate::source::lexicon::Lexicon;
use crate::source::{Place, SourceFile, Symbol, Token, Variation};
use crate::target_set::TargetSet;

#[derive(Default)]
pub struct Unit {
    /// Ends with `sym::EOF`.
    pub tokens: Vec<Token>,
    /// Sorted, disjoint and not empty. All targets see the tokens outside them.
    pub variations: Vec<Variation>,
    pub findings: Vec<Finding>,
    /// Those of `#warning` and its like. They matter to `-verify`, and under `-Werror`.
    pub clang_warnings: Vec<Finding>,
    /// The same for the uses of a deprecated macro.
    pub deprecations: Vec<Finding>,
    /// Every file that was read, the main one first.
    pub files: Vec<Arc<SourceFile>>,
    pub used_stand_ins: bool,
    pub inferences: Inferences,
    /// In order.
    pub(super) missing: Vec<Missing>,
    /// In order, without those of the macros that were defined later, such as include guards.
    pub(super) tests: Vec<Test>,
    /// Those that the templates of generated headers leave open.
    pub(super) unknown_macros: FxHashSet<Symbol>,
    pub(super) spans: Vec<Span>,
    /// The first token of each span, apart so that a search stays in the cache.
    pub(super) span_starts: Vec<u32>,
    pub(super) inclusions: Vec<Inclusion>,
    /// Of `files`, so that each is listed once.
    file_addresses: FxHashSet<usize>,
    /// Sorted on first use.
    pub(super) definition_sites: OnceLock<Vec<DefinitionSite>>,
    pub(super) lexicon: Lexicon,
    /// For the headers that a guard skips, which are only read if a rule asks.
    pub(super) workspace: Option<Workspace>,
}

/// An `#include` of a header that this machine lacks.
pub(super) struct Missing {
    /// The span that ends with it.
    pub span: usize,
    pub has_stand_in: bool,
    /// The release of HIP that is checked lacks it too.
    pub is_absent: bool,
    /// What the checkout has by that name, if that is no help.
    pub located: Option<Located>,
}

pub struct MissingHeader {
    /// The token after its `#include`.
    pub at: u32,
    pub is_angled: bool,
    /// False for a library of the host, such as MPI.
    pub may_have_gpu_code: bool,
}

/// A stretch in its place in the unit.
pub(super) struct Span {
    pub stretch: Arc<Stretch>,
    pub inclusion: u32,
}

pub(super) struct Inclusion {
    pub file: Arc<File>,
    pub targets: TargetSet,
    /// The including inclusion, and the header's name there.
    pub included_at: Option<(u32, Range<u32>)>,
}

impl Unit {
    /// The positions of the tokens that `clang -E` would give for one target.
    pub fn positions_seen_by(&self, target: usize) -> impl Iterator<Item = u32> {
        let hidden =
            || self.variations.iter().filter(move |it| !it.targets.contains(target)).map(|it| &it.tokens);
        let starts = std::iter::once(0).chain(hidden().map(|tokens| tokens.end));
        let ends = hidden().map(|tokens| tokens.start).chain([self.tokens.len() as u32]);
        starts.zip(ends).flat_map(|(start, end)| start..end)
    }

    /// The branches of conditions that one target skips, outside system headers.
    pub fn skipped_by(&self, target: usize) -> Vec<Place> {
        let mut skipped = Vec::new();
        for (index, span) in self.spans.iter().enumerate() {
            for event in span.stretch.events.iter().filter(|event| event.targets.contains(target)) {
                if let EventKind::Skipped { end } = event.kind {
                    skipped.push(self.file_of(index).spliced.place(event.at..end));
                }
            }
        }
        skipped
    }

    /// The headers that were not found and have no stand-in.
    pub fn missing_headers(&self) -> impl Iterator<Item = MissingHeader> {
        self.missing.iter().filter(|it| !it.has_stand_in).filter_map(|missing| {
            let header = &self.spans[missing.span].stretch.include.as_ref()?.header;
            Some(MissingHeader {
                at: *self.span_starts.get(missing.span + 1)?,
                is_angled: header.is_angled,
                may_have_gpu_code: may_have_gpu_code(header.name.text(), false),
            })
        })
    }

    /// Whether some header was not found, and neither it nor any other that was not read can have GPU code.
    pub fn lacks_only_host_libraries(&self) -> bool {
        self.missing_headers().next().is_some() && !self.lacks_gpu_library()
    }

    /// Whether a header that was not read, with or without a stand-in, can have GPU code.
    pub fn lacks_gpu_library(&self) -> bool {
        self.unread_headers().any(|(_, may_have_gpu_code)| may_have_gpu_code)
    }

    /// The name of each header that was not found or has a stand-in, and whether it can have GPU code.
    pub fn unread_headers(&self) -> impl Iterator<Item = (&'static str, bool)> {
        self.missing.iter().filter_map(|missing| {
            let name = self.spans[missing.span].stretch.include.as_ref()?.header.name.text();
            Some((name, may_have_gpu_code(name, missing.has_stand_in)))
        })
    }

    /// Takes back the latest tokens.
    pub(super) fn drop_tokens_from(&mut self, first: u32) {
        self.tokens.truncate(first as usize);
        self.variations.retain(|variation| variation.tokens.start < first);
        self.variations
            .iter_mut()
            .for_each(|variation| variation.tokens.end = variation.tokens.end.min(first));
        self.span_starts.iter_mut().for_each(|start| *start = first.min(*start));
    }

    pub(super) fn new(main: &File, lexicon: Lexicon) -> Self {
        let mut unit = Self { lexicon, ..Self::default() };
        unit.add_file(main);
        unit
    }

    pub(super) fn add_file(&mut self, file: &File) {
        let source = &file.spliced.source;
        if self.file_addresses.insert(Arc::as_ptr(source).addr()) {
            self.files.push(source.clone());
            file.count_use();
        }
    }

    pub(super) fn add_inclusion(&mut self, inclusion: Inclusion) -> u32 {
        if inclusion.included_at.is_some() {
            self.add_file(&inclusion.file);
        }
        self.inclusions.push(inclusion);
        self.inclusions.len() as u32 - 1
    }

    pub(super) fn add_span(&mut self, first_token: u32, inclusion: u32, stretch: Arc<Stretch>) {
        for Variation { tokens, targets } in &stretch.variations {
            let in_unit = first_token + tokens.start..first_token + tokens.end;
            add_variation(&mut self.variations, in_unit, *targets);
        }
        self.span_starts.push(first_token);
        self.spans.push(Span { stretch, inclusion });
    }

    /// Those that are not system headers, perhaps more than once.
    pub(super) fn project_files(&self) -> impl Iterator<Item = &File> {
        let ends_file = |stretch: &Stretch| stretch.include.is_none() && !stretch.end.is_system;
        (0..self.spans.len())
            .filter(move |&span| ends_file(&self.spans[span].stretch))
            .map(|span| self.file_of(span))
    }

    pub(super) fn file_of(&self, span: usize) -> &File {
        &self.inclusions[self.spans[span].inclusion as usize].file
    }

    pub(super) fn span_at(&self, position: u32) -> usize {
        self.span_starts.partition_point(|&start| start <= position) - 1
    }
}
