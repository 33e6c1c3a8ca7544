//! Names, types, constants, overloads and instantiation, each worked out on demand and remembered.
//!
//! Every answer is three-valued. A [`Failure`] says whether the program is at fault, which
//! substitution needs to know, or whether the analysis is, which ends in `undecided`.
//! A `Sema` reads the file as one target sees it, and narrows `alike` to the targets that would
//! have got the same answers.
//!
//! The files at this level are the vocabulary. Each folder adds to `Sema` the questions of one subject;
//! they call one another freely, as the language's rules do.

mod builtins;
mod constants;
mod conversions;
mod declarations;
mod demands;
mod display;
mod entity;
mod expressions;
mod failure;
mod memo;
mod mistake;
mod names;
mod node;
mod objects;
mod templates;
#[cfg(test)]
mod tests;
mod types;
mod value;

use std::cell::{Cell, RefCell};

use bumpalo::Bump;

pub use constants::arithmetic;
pub use constants::eval::may_be_macro;
pub use conversions::implicit::Rank;
pub use declarations::placeholder::is_deduced;
pub use declarations::sides::Side;
pub use declarations::target_attribute::target_text;
pub use demands::{Demand, Demands};
pub use display::function_name;
pub use entity::*;
pub use expressions::call::without_parens;
pub use failure::{Cause, Fail, Failure, FailureKind, Res};
pub use memo::Shared;
pub use mistake::Mistake;
pub use names::lookup::{Want, last_part};
pub use node::{BuiltinCall, Call, Category, Deferred, Node, Op, Unresolved};
pub use objects::init::copies_own_class;
pub use templates::explicit::Instantiated;
pub use types::{Alias, Kind, Quals, Space, Ty, Types, VectorKind};
pub use value::Value;

use crate::options::{CompileOptions, LaxVectors};
use crate::preprocess::Unit;
use crate::source::{Symbol, Token};
use crate::syntax::ast::{ItemId, Pos, Span};
use crate::syntax::{Outline, Parser, Stream};
use crate::target_set::TargetSet;
use crate::toolchain::{Target, Toolchain};

/// A skimmed file and how it is compiled.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub stream: Stream<'a>,
    pub outline: &'a Outline,
    pub options: &'a CompileOptions,
    pub toolchain: &'a Toolchain,
    pub targets: &'a [Target],
    pub unit: &'a Unit,
}

impl Program<'_> {
    pub fn is_standard_library(&self, at: Pos) -> bool {
        self.outline.is_in_standard_namespace(at) && self.unit.in_system_header(at)
    }
}

pub struct Sema<'a> {
    pub arena: &'a Bump,
    pub stream: Stream<'a>,
    pub outline: &'a Outline,
    pub options: &'a CompileOptions,
    pub toolchain: &'a Toolchain,
    pub unit: &'a Unit,
    pub targets: &'a [Target],
    pub target: usize,
    pub alike: &'a Cell<TargetSet>,
    pub types: Types<'a>,
    pub is_cpp: bool,
    /// Whether functions and variables are for the host unless they say otherwise.
    pub is_hip: bool,
    pub lax_vectors: LaxVectors,
    /// Whether OpenCL's unqualified pointers are generic rather than private.
    pub has_generic_space: bool,
    /// The token under analysis, which only `located` changes.
    at: Pos,
    parser: Parser<'a>,
    all_targets: TargetSet,
    memo: memo::Memo<'a>,
    trail: RefCell<demands::Trail<'a>>,
    evaluation: constants::eval::Evaluation<'a>,
    /// Whether validity is the question, so that nothing may be assumed or left for later.
    probing: bool,
    depth: u32,
    work: u64,
    limit: Option<(Pos, String)>,
}

impl<'a> Sema<'a> {
    /// Starts as the first target in `alike`.
    pub fn new(program: Program<'a>, arena: &'a Bump, alike: &'a Cell<TargetSet>) -> Self {
        let target = alike.get().first().unwrap_or_default();
        let Program { stream, outline, options, toolchain, targets, unit } = program;
        let dialect = stream.dialect;
        Self {
            arena,
            stream,
            outline,
            options,
            toolchain,
            unit,
            targets,
            target,
            alike,
            types: Types::new(arena, options.host),
            is_cpp: dialect.is_cpp(),
            is_hip: dialect.is_cpp() && !options.plain_cpp,
            lax_vectors: options.lax_vectors.unwrap_or(if dialect.is_opencl() {
                LaxVectors::None
            } else {
                LaxVectors::All
            }),
            has_generic_space: dialect.standard >= 200,
            at: 0,
            parser: Parser::new(stream, outline, arena, target, alike),
            all_targets: TargetSet::all(targets.len()),
            memo: memo::Memo::default(),
            trail: RefCell::default(),
            evaluation: constants::eval::Evaluation::default(),
            probing: false,
            depth: 0,
            work: 0,
            limit: None,
        }
    }

    /// Goes on as the first of `targets`, keeping every answer that holds for it.
    pub fn turn_to(&mut self, targets: TargetSet) {
        self.target = targets.first().unwrap_or_default();
        self.alike.set(targets);
        self.parser = Parser::new(self.stream, self.outline, self.arena, self.target, self.alike);
        self.work = 0;
    }

    /// Where a stated limit was passed, and which.
    pub fn limit(&self) -> Option<(Pos, String)> {
        self.parser.limit().or_else(|| self.limit.clone())
    }

    pub fn tokens(&self, span: Span) -> &'a [Token] {
        self.stream.slice(span)
    }

    pub fn mentions(&self, span: Span, name: Symbol) -> bool {
        self.tokens(span).iter().any(|token| token.sym == name)
    }

    /// Keeps in `alike` the targets on this target's side of `targets`, and tells whether that is the inside.
    pub fn split_by(&self, targets: TargetSet) -> bool {
        let mut alike = self.alike.get();
        let is_inside = alike.side_with(self.target, targets);
        self.alike.set(alike);
        is_inside
    }

    /// Splits by the targets that see a token, and tells whether this one does.
    pub fn split_by_token(&self, at: Pos) -> bool {
        self.stream.targets_at(at).is_none_or(|targets| self.split_by(targets))
    }

    /// The same for a declaration.
    pub fn split_by_item(&self, item: ItemId) -> bool {
        self.split_by(self.outline.item(item).targets)
    }

    /// How many lookups, substitutions and statements the current group of targets has taken.
    pub fn steps(&self) -> u64 {
        self.work
    }

    pub fn bytes_used(&self) -> usize {
        self.arena.allocated_bytes() - self.arena.chunk_capacity()
    }

    pub fn is_past_limit(&self) -> bool {
        self.limit.is_some()
    }

    /// Whether Clang optimises: HIP's driver and OpenCL do unless told not to.
    pub fn is_optimizing(&self) -> bool {
        self.options
            .optimize
            .unwrap_or(self.stream.dialect.is_opencl() || self.is_hip && self.options.driver_defaults)
    }
}
