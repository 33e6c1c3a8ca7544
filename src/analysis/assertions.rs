//! Which `static_assert`s are worth evaluating.

use std::cell::Cell;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::preprocess::Unit;
use crate::sema::{Program, Sema};
use crate::source::{Symbol, sym};
use crate::syntax::Stream;
use crate::syntax::ast::{Pos, Span};
use crate::target_set::TargetSet;

/// Most of those in a library's templates are left out: they would take instantiating all of it.
#[derive(Default)]
pub struct Assertions {
    /// In the main file's templates, and those by which a header's template refuses a GPU.
    pub in_templates: Vec<Pos>,
    /// Outside templates, in the main file or in the user's headers.
    pub elsewhere: Vec<Pos>,
}

impl Assertions {
    pub fn among(all: &[Pos], program: Program<'_>) -> Self {
        let Program { outline, unit, .. } = program;
        let (arena, alike) = (Bump::new(), Cell::new(TargetSet::all(program.targets.len())));
        let mut sema = Sema::new(program, &arena, &alike);
        // Macros stamp out thousands that compare literals, of which few differ.
        let mut verdicts: FxHashMap<SmallVec<[Symbol; 8]>, bool> = FxHashMap::default();
        let mut holds = |condition: Span| {
            let spelling = sema.tokens(condition).iter().map(|token| token.sym).collect();
            *verdicts.entry(spelling).or_insert_with(|| sema.holds_as_written(condition))
        };
        let mut assertions = Self::default();
        for &at in all {
            if unit.in_system_header(at) || literal_condition(program.stream, at).is_some_and(&mut holds) {
                continue;
            }
            let item = outline.item(outline.item_at(at));
            if !item.in_template && !item.is_template {
                assertions.elsewhere.push(at);
            } else if unit.is_in_main_file(at) || opens_conditional_group(unit, at) {
                assertions.in_templates.push(at);
            }
        }
        assertions
    }

    pub fn is_empty(&self) -> bool {
        self.in_templates.is_empty() && self.elsewhere.is_empty()
    }
}

/// The condition, if it names nothing and every target sees all of it.
fn literal_condition(stream: Stream<'_>, at: Pos) -> Option<Span> {
    let rest = stream.tokens.get(at as usize + 2..)?;
    let length =
        rest.iter().position(|it| it.sym.is_identifier() || matches!(it.sym, sym::COMMA | sym::SEMI))?;
    let length = match rest[length].sym {
        sym::COMMA => length,
        sym::SEMI => length.checked_sub(1)?,
        _ => return None,
    };
    let span = Span { start: at + 2, end: at + 2 + length as Pos };
    stream.is_common(Span { start: at, end: span.end + 1 }).then_some(span)
}

/// Whether the token is the first after an `#if`, `#elif` or `#else`.
fn opens_conditional_group(unit: &Unit, at: Pos) -> bool {
    let Some(gap) = unit.place(at.saturating_sub(1)..at + 1) else { return false };
    let mut directives =
        gap.text().lines().filter_map(|line| line.trim_start().strip_prefix('#')).map(str::trim_start);
    directives.any(|name| name.starts_with("if") || name.starts_with("el"))
}
