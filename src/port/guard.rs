//! The chain of `#if` that gives the two GPUs different code, and how to open the old one's branch to both.

use std::ops::Range;
use std::sync::Arc;

use super::{NEW, OLD};
use crate::preprocess::Unit;
use crate::project::cache::pack_fields;
use crate::rules::missing_branch::forks;
use crate::sema::Program;
use crate::source::lexer::Lexer;
use crate::source::spliced::Spliced;
use crate::source::{Place, SourceFile, Symbol, sym};
use crate::syntax::ast::{Pos, Span};

#[derive(Clone)]
pub struct Guard {
    /// The directives of the chain, without its `#endif`.
    chain: Vec<Directive>,
    /// The index of the old GPU's branch, if it takes one.
    taken: Option<usize>,
}

#[derive(Clone)]
struct Directive {
    name: Symbol,
    /// From the `#` to the last token.
    place: Place,
    /// Its tokens on one line.
    text: String,
    /// Where the branch starts.
    line_end: u32,
}

pack_fields!(Guard: chain, taken);
pack_fields!(Directive: name, place, text, line_end);

impl Guard {
    /// The directive to point at: that of the old GPU's branch, unless that has no condition.
    fn directive(&self) -> &Directive {
        let taken = self.taken.map(|index| &self.chain[index]);
        taken.filter(|it| it.name != sym::ELSE).unwrap_or(&self.chain[0])
    }

    pub fn place(&self) -> &Place {
        &self.directive().place
    }

    pub fn text(&self) -> &str {
        &self.directive().text
    }

    /// Whether it has code for several groups of GPUs, so that each seems to need its own.
    pub fn has_several_conditions(&self) -> bool {
        self.chain.iter().filter(|it| it.name != sym::ELSE).count() > 1
    }

    /// The replacements that send every GPU the old one's way. They keep each line where it is.
    pub fn opening(&self) -> impl Iterator<Item = (Range<u32>, String)> {
        let conditions = self.chain.iter().enumerate().filter(|(_, it)| it.name != sym::ELSE);
        conditions.map(|(index, Directive { place, .. })| {
            let directive = if index == 0 { "#if" } else { "#elif" };
            let lines = " \\\n".repeat(place.text().lines().count() - 1);
            (place.range.clone(), format!("{directive} {}{lines}", u8::from(self.taken == Some(index))))
        })
    }
}

pub struct Guards<'a> {
    program: Program<'a>,
    /// By target, the branches that it skips.
    skipped: [Vec<Place>; 2],
}

impl<'a> Guards<'a> {
    pub fn new(program: Program<'a>) -> Self {
        Self { program, skipped: [NEW, OLD].map(|target| program.unit.skipped_by(target)) }
    }

    /// Those that hide tokens of `span` from the new GPU, or else from the old one.
    pub fn within(&self, span: Span) -> Vec<Guard> {
        let attempts =
            [(NEW, where_written as Places), (OLD, where_written), (NEW, on_the_way), (OLD, on_the_way)];
        let mut found = attempts.into_iter().map(|(blind, places)| self.hiding(span, blind, places));
        found.find(|guards| !guards.is_empty()).unwrap_or_default()
    }

    fn hiding(&self, span: Span, blind: usize, places: Places) -> Vec<Guard> {
        let is_hidden = |&at: &Pos| self.program.stream.targets_at(at).is_some_and(|it| !it.contains(blind));
        let mut branches: Vec<&Place> = Vec::new();
        for place in (span.start..span.end).filter(is_hidden).flat_map(|at| places(self.program.unit, at)) {
            if !branches.iter().any(|branch| is_in(&place, branch)) {
                branches.extend(self.skipped[blind].iter().find(|branch| is_in(&place, branch)));
            }
        }
        branches.into_iter().filter_map(|branch| self.of_branch(branch)).collect()
    }

    /// The guards with the same condition around declarations that only the old GPU has. Its branch may need those.
    pub fn companions(&self, guard: &Guard) -> Vec<Guard> {
        let Program { stream, outline, unit, .. } = self.program;
        let is_only_old = |fork: &Span| {
            (fork.start..fork.end).all(|at| stream.targets_at(at).is_some_and(|it| !it.contains(NEW)))
        };
        let starts_item = |fork: &Span| outline.item(outline.item_at(fork.start)).span.start == fork.start;
        let forks = forks(stream, Span { start: 0, end: Pos::MAX });
        let firsts = forks
            .into_iter()
            .filter(|fork| !unit.in_system_header(fork.start) && starts_item(fork) && is_only_old(fork));
        let guards = firsts.flat_map(|fork| self.within(Span { end: fork.start + 1, ..fork }));
        guards.filter(|other| other.text() == guard.text()).collect()
    }

    fn of_branch(&self, branch: &Place) -> Option<Guard> {
        let chain = self.chain_around(&branch.file, branch.range.start)?;
        let is_skipped = |directive: &Directive| {
            self.skipped[OLD]
                .iter()
                .any(|it| it.range.start == directive.line_end && it.file.path == branch.file.path)
        };
        Some(Guard { taken: chain.iter().position(|it| !is_skipped(it)), chain })
    }

    /// The chain that has a branch which starts at `offset`.
    fn chain_around(&self, file: &Arc<SourceFile>, offset: u32) -> Option<Vec<Directive>> {
        let spliced = Spliced::new(file.clone());
        let mut lexer = Lexer::of_file(&spliced, self.program.stream.dialect.into());
        let mut open: Vec<Vec<Directive>> = Vec::new();
        // The search for directives starts on the next line.
        let first = lexer.next_token();
        let mut next = if first.sym == sym::HASH { Some(first.start) } else { lexer.skip_to_directive() };
        while let Some(hash) = next {
            let name = lexer.next_in_line().sym;
            match name {
                sym::IF | sym::IFDEF | sym::IFNDEF => {
                    open.push(vec![directive(&spliced, &mut lexer, hash, name)])
                }
                sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ELSE => {
                    open.last_mut()?.push(directive(&spliced, &mut lexer, hash, name));
                }
                sym::ENDIF => {
                    let chain = open.pop()?;
                    if chain.iter().any(|it| it.line_end == offset) {
                        return Some(chain);
                    }
                }
                _ => {}
            }
            next = lexer.skip_to_directive();
        }
        None
    }
}

/// Where to look for a token's guard.
type Places = fn(&Unit, Pos) -> Vec<Place>;

fn where_written(unit: &Unit, at: Pos) -> Vec<Place> {
    vec![unit.token_place(at)]
}

/// The `#include` lines and the macro definitions that bring a token.
fn on_the_way(unit: &Unit, at: Pos) -> Vec<Place> {
    let origin = unit.origin(at);
    origin.includes.into_iter().chain(origin.macros.into_iter().map(|(_, place)| place)).collect()
}

/// Reads the rest of a directive's line.
fn directive(file: &Spliced, lexer: &mut Lexer<'_>, hash: u32, name: Symbol) -> Directive {
    let (mut text, mut end) = (format!("#{name}"), lexer.at as u32);
    for token in lexer.rest_of_line() {
        text += if token.after_space { " " } else { "" };
        text += token.sym.text();
        end = token.start + token.sym.text().len() as u32;
    }
    lexer.skip_line();
    Directive { name, place: file.place(hash..end), text, line_end: file.source_offset(lexer.at as u32) }
}

fn is_in(inner: &Place, outer: &Place) -> bool {
    outer.range.start <= inner.range.start
        && inner.range.end <= outer.range.end
        && inner.file.path == outer.file.path
}
