//! Any tokens can be skimmed and parsed, and no `return` is left outside all declarations.

#![no_main]

use std::cell::Cell;

use bumpalo::Bump;
use gfxlint::source::{Token, sym};
use gfxlint::syntax::{ItemKind, Outline, Parser, Stream, outline};
use gfxlint::target_set::TargetSet;
use gfxlint_fuzz::{JOBS, WORKSPACE, decoded, path, preprocessed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = decoded(bytes) else { return };
    WORKSPACE.set_buffer(&path("main"), text);
    for job in &*JOBS {
        let Ok(unit) = preprocessed(&WORKSPACE, job) else { continue };
        let stream =
            Stream { tokens: &unit.tokens, variations: &unit.variations, dialect: job.options.dialect };
        let all = TargetSet::all(job.targets.len());
        let Ok(outline) = outline(stream, all) else { continue };
        assert_no_return_is_lost(stream, &outline, all);
        let mut left = all;
        while let Some(target) = left.first() {
            left = left - parse_all(stream, &outline, target, left);
        }
    }
});

/// Gives those of `group` that would have read the same as `target`.
fn parse_all(stream: Stream<'_>, outline: &Outline, target: usize, group: TargetSet) -> TargetSet {
    let (arena, alike) = (Bump::new(), Cell::new(group));
    let parser = Parser::new(stream, outline, &arena, target, &alike);
    for (id, item) in outline.items().filter(|(_, item)| item.targets.contains(target)) {
        parser.declarations(id);
        if item.kind == ItemKind::Function && item.body.is_some() {
            parser.body(id);
        }
    }
    alike.get()
}

/// A call in the same place would go unchecked.
fn assert_no_return_is_lost(stream: Stream<'_>, outline: &Outline, all: TargetSet) {
    for (_, pos) in stream.tokens.iter().zip(0..).filter(|(token, _)| token.sym == sym::RETURN) {
        let items = outline.items_at(pos).map(|id| outline.item(id));
        let declarations = items.filter(|item| item.kind != ItemKind::Namespace);
        let covered = declarations.fold(TargetSet::EMPTY, |covered, item| covered | item.targets);
        let is_covered = covered.includes(stream.targets_at(pos).unwrap_or(all));
        assert!(
            is_covered || ends_in_namespace_head(&stream.tokens[..pos as usize]),
            "token {pos} is in no declaration"
        );
    }
}

/// Attributes and undefined macros, as in `namespace std VISIBLE(default) {`, hold no code.
fn ends_in_namespace_head(tokens: &[Token]) -> bool {
    let Some(keyword) = tokens.iter().rposition(|token| token.sym == sym::NAMESPACE) else { return false };
    let mut parentheses = 0;
    tokens[keyword..].iter().all(|token| {
        parentheses += i32::from(token.sym == sym::L_PAREN) - i32::from(token.sym == sym::R_PAREN);
        token.sym != sym::L_BRACE || parentheses > 0
    })
}
