//! The way back from a unit's tokens to the source, through macro uses and `#include` lines.

use std::ops::Range;
use std::sync::Arc;

use super::binding::Definition;
use super::definition::Macro;
use super::stretch::{Expansion, MacroUse};
use super::unit::Unit;
use crate::source::lexer::Lexer;
use crate::source::{Origin, Place, Symbol};

/// How many macros are kept at each end of a trail.
const TRAIL_ENDS: usize = 8;

/// A `#define`, with its span and its offset there.
pub type DefinitionSite = (Definition, usize, u32);

impl Unit {
    pub fn origin(&self, position: u32) -> Origin {
        let span = self.span_at(position);
        let stretch = &self.spans[span].stretch;
        let loc = self.tokens[position as usize].loc;
        let mut origin = self.origin_in(span, self.token_range(span, stretch.offset(loc)));
        if let Some(outermost) = self.macro_use(span, position) {
            origin.expansion = self.file_of(span).spliced.place(self.token_range(span, outermost.text.start));
        }
        // A trail can be as long as the file; as in Clang, its middle is left out.
        let mut trail: Vec<_> = stretch.trail(loc).collect();
        if trail.len() > 2 * TRAIL_ENDS {
            trail.drain(TRAIL_ENDS..trail.len() - TRAIL_ENDS);
        }
        origin.macros =
            trail.into_iter().rev().filter_map(|(it, index)| self.in_definition(span, it, index)).collect();
        origin
    }

    /// The macros that a token comes from, other than predefined ones.
    pub fn macros_at(&self, position: u32) -> impl Iterator<Item = Symbol> {
        let span = self.span_at(position);
        let trail = self.spans[span].stretch.trail(self.tokens[position as usize].loc);
        trail.filter_map(move |(it, _)| self.definition_site(span, it)).map(|site| self.macro_name(site.0))
    }

    pub(super) fn macro_name(&self, definition: Definition) -> Symbol {
        Lexer::new(definition.text(), self.lexicon).next_in_line().sym
    }

    /// The `place` of a token's [`Origin`], without the cost of the trails.
    pub fn token_place(&self, position: u32) -> Place {
        let span = self.span_at(position);
        let start = self.spans[span].stretch.offset(self.tokens[position as usize].loc);
        self.file_of(span).spliced.place(self.token_range(span, start))
    }

    pub fn in_system_header(&self, position: u32) -> bool {
        self.spans[self.span_at(position)].stretch.end.is_system
    }

    /// A token from a macro counts as written where the macro is used.
    pub fn is_in_main_file(&self, position: u32) -> bool {
        Arc::ptr_eq(&self.file_of(self.span_at(position)).spliced.source, &self.files[0])
    }

    /// Whether a token is from a macro's body or from one of its arguments.
    pub fn is_from_macro(&self, position: u32) -> bool {
        self.macro_use(self.span_at(position), position).is_some()
    }

    /// The text from the first token to the last, if one file has both. It takes in whole macro uses.
    pub fn place(&self, tokens: Range<u32>) -> Option<Place> {
        let [(span, first), (last_span, last)] =
            [tokens.start, tokens.clone().next_back()?].map(|position| {
                let span = self.span_at(position);
                let written = || self.token_range(span, self.tokens[position as usize].loc.0);
                (span, self.macro_use(span, position).map_or_else(written, |it| it.text.clone()))
            });
        let is_one_file = self.spans[span].inclusion == self.spans[last_span].inclusion;
        (is_one_file && first.start <= last.end)
            .then(|| self.file_of(span).spliced.place(first.start..last.end))
    }

    /// The origin of text that is written out in a span's file.
    pub(super) fn origin_in(&self, span: usize, range: Range<u32>) -> Origin {
        let place = self.file_of(span).spliced.place(range);
        let mut includes = Vec::new();
        let mut inclusion = &self.inclusions[self.spans[span].inclusion as usize];
        while let Some((includer, name)) = &inclusion.included_at {
            inclusion = &self.inclusions[*includer as usize];
            includes.push(inclusion.file.spliced.place(name.clone()));
        }
        includes.reverse();
        let in_system_header = self.spans[span].stretch.end.is_system;
        Origin { expansion: place.clone(), place, macros: Vec::new(), includes, in_system_header }
    }

    pub(super) fn token_range(&self, span: usize, start: u32) -> Range<u32> {
        let mut lexer = Lexer::new(self.file_of(span).spliced.text(), self.lexicon).moved_to(start);
        lexer.next_in_line();
        start..lexer.at as u32
    }

    fn macro_use(&self, span: usize, position: u32) -> Option<&MacroUse> {
        let position = position - self.span_starts[span];
        let uses = &self.spans[span].stretch.uses;
        uses.get(uses.partition_point(|it| it.tokens.end <= position))
            .filter(|it| it.tokens.start <= position)
    }

    /// The latest `#define` with the expansion's text. A predefined macro has none.
    fn definition_site(&self, last_span: usize, expansion: &Expansion) -> Option<DefinitionSite> {
        let sites = self.definition_sites.get_or_init(|| self.sorted_definition_sites());
        let earlier =
            sites.partition_point(|&site| site < (expansion.definition, last_span, expansion.offset));
        sites[..earlier].last().copied().filter(|site| site.0 == expansion.definition)
    }

    /// A body token in that `#define`.
    fn in_definition(
        &self,
        last_span: usize,
        expansion: &Expansion,
        index: usize,
    ) -> Option<(Symbol, Place)> {
        let (_, span, start) = self.definition_site(last_span, expansion)?;
        let parsed = Macro::parse(&mut Lexer::new(expansion.definition.text(), self.lexicon)).ok()?;
        let token = self.token_range(span, start + parsed.body[index].lexeme.start);
        Some((parsed.name, self.file_of(span).spliced.place(token)))
    }

    fn sorted_definition_sites(&self) -> Vec<DefinitionSite> {
        let mut sites = Vec::new();
        for (index, span) in self.spans.iter().enumerate() {
            sites.extend(span.stretch.definitions.iter().map(|&(definition, at)| (definition, index, at)));
        }
        sites.sort_unstable();
        sites
    }
}
