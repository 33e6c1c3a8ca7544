//! The comments that each target sees, which is where `-verify` looks for its directives.

use std::ops::Range;

use super::stretch::{EventKind, Stretch};
use super::unit::Unit;
use crate::source::Place;
use crate::source::lexer::Lexer;
use crate::target_set::TargetSet;

/// The comments of one inclusion, in order, each with the targets that see it.
type Comments = Vec<(Range<u32>, TargetSet)>;

impl Unit {
    /// The comments outside system headers, each with the targets that do not skip it.
    pub fn comments(&self) -> Vec<(Place, TargetSet)> {
        let mut by_inclusion: Vec<Comments> = Vec::new();
        for span in &self.spans {
            let index = span.inclusion as usize;
            if index == by_inclusion.len() {
                let inclusion = &self.inclusions[index];
                let text = if span.stretch.end.is_system { "" } else { inclusion.file.spliced.text() };
                let ranges = Lexer::new(text, self.lexicon).comments();
                by_inclusion.push(ranges.into_iter().map(|range| (range, inclusion.targets)).collect());
            }
            hide_skipped(&mut by_inclusion[index], &span.stretch);
        }
        let files = self.inclusions.iter().map(|inclusion| &inclusion.file.spliced);
        let places = files.zip(by_inclusion).flat_map(|(file, comments)| {
            comments.into_iter().map(|(range, targets)| (file.place(range), targets))
        });
        places.filter(|(_, targets)| !targets.is_empty()).collect()
    }
}

fn hide_skipped(comments: &mut Comments, stretch: &Stretch) {
    for event in &stretch.events {
        let EventKind::Skipped { end } = event.kind else { continue };
        let [first, end] = [event.at, end].map(|at| comments.partition_point(|(range, _)| range.start < at));
        for (_, targets) in &mut comments[first..end] {
            *targets = *targets - event.targets;
        }
    }
}
