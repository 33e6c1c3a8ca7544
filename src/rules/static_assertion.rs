//! A `static_assert` that fails, which is reported as a compile error.
//!
//! Evaluating every assertion in a library's templates would take instantiating all of it. Those that cannot differ
//! between GPUs fail on the author's own GPU too, so they are left to the compiler.

mod dependence;
mod statements;

use std::cell::Cell;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::dependence::Dependence;
use super::check::{Check, File, Output, Rule, Site};
use super::problem::Problem;
use crate::findings::Code;
use crate::reach::{Use, Used, Watch};
use crate::sema::Sema;
use crate::source::{Symbol, sym};
use crate::syntax::Stream;
use crate::syntax::ast::{DeclKind, Expr, ExprKind, Pos, Span};
use crate::target_set::TargetSet;

pub const RULE: Rule = Rule::under(Code::CompileError, start);

const MAY_FAIL: &str = "this static assertion may fail on some GPUs";

struct Assertions {
    sites: Vec<Pos>,
    watches: FxHashMap<Pos, Watch>,
    /// The size of an `MPI_Comm`, say, is the same for every GPU.
    lacks_only_host_libraries: bool,
    /// Those that can hold on one GPU and fail on another, and whether they can whatever their template is given.
    /// Only for these is a doubt worth telling.
    dependent: FxHashMap<Pos, bool>,
}

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    let (outline, unit) = (file.program.outline, file.program.unit);
    let assertions = open_assertions(file);
    let Dependence { assertions: dependent, way } =
        if assertions.is_empty() { Dependence::default() } else { dependence::of(file, &assertions) };
    let callers_if = |wanted| if wanted { Watch::CALLERS } else { Watch::empty() };
    let mut watches: FxHashMap<_, _> =
        way.into_iter().map(|(at, is_source)| (at, callers_if(is_source))).collect();
    for at in assertions {
        let in_template = outline.item(outline.item_at(at)).in_template;
        let is_followed = dependent.get(&at) == Some(&true) || unit.is_in_main_file(at);
        if is_followed || dependent.contains_key(&at) || !in_template && !unit.in_system_header(at) {
            *watches.entry(at).or_default() |= Watch::CONSTRUCT | callers_if(in_template && is_followed);
        }
    }
    let mut sites = Vec::from_iter(watches.keys().copied());
    sites.sort_unstable();
    Box::new(Assertions {
        sites,
        watches,
        dependent,
        lacks_only_host_libraries: unit.lacks_only_host_libraries(),
    })
}

/// Those outside the standard library that do not plainly hold.
fn open_assertions(file: &File<'_>) -> Vec<Pos> {
    let program = file.program;
    let (arena, alike) = (Bump::new(), Cell::new(TargetSet::all(program.targets.len())));
    let mut sema = Sema::new(program, &arena, &alike);
    // Macros stamp out thousands that compare literals, of which few differ.
    let mut verdicts: FxHashMap<SmallVec<[Symbol; 8]>, bool> = FxHashMap::default();
    let mut holds = |condition: Span| {
        let spelling = sema.tokens(condition).iter().map(|token| token.sym).collect();
        *verdicts.entry(spelling).or_insert_with(|| sema.holds_as_written(condition))
    };
    let mut sites = file.positions_of([sym::STATIC_ASSERT, sym::STATIC_ASSERT_C]);
    sites.retain(|&at| {
        !program.is_standard_library(at) && !literal_condition(program.stream, at).is_some_and(&mut holds)
    });
    sites
}

impl Check<'_> for Assertions {
    fn sites(&self) -> &[Pos] {
        &self.sites
    }

    fn at_site<'s>(&mut self, _: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        out.watch(site.at, self.watches[&site.at]);
    }

    fn in_instance<'s>(&mut self, sema: &mut Sema<'s>, used: Use<'s>, out: &mut Output) {
        let Used::Declaration(decl, scope) = used.what else { return };
        let DeclKind::StaticAssert { condition, message } = decl.kind else { return };
        // Another rule may watch a token in the condition.
        if !self.watches[&used.site].contains(Watch::CONSTRUCT) {
            return;
        }
        let is_dependent = self.dependent.contains_key(&used.site);
        let verdict = sema.constexpr_condition(condition, scope);
        let problem = |sema: &Sema<'_>, message| {
            Problem::error(condition.span.start, Code::CompileError, message, sema.alike.get())
        };
        match verdict {
            Ok(false) if is_dependent || used.certainty.is_instantiated => {
                let message = failure(sema.failed_requirement(condition, scope), message);
                out.problems.push(problem(sema, message))
            }
            Err(why) if is_dependent && !(why.undeclared().is_some() && self.lacks_only_host_libraries) => {
                out.problems.push(problem(sema, MAY_FAIL.into()).stopped_by(why))
            }
            _ => {}
        }
    }

    fn if_reached<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        let in_template = sema.outline.item(sema.outline.item_at(site.at)).in_template;
        if in_template && self.dependent.get(&site.at) == Some(&true) && sema.split_by_token(site.at) {
            out.report(Problem::error(site.at + 2, Code::CompileError, MAY_FAIL.into(), sema.alike.get()));
        }
    }
}

fn failure(requirement: Option<String>, message: Option<&Expr<'_>>) -> String {
    let requirement = requirement.map(|it| format!(" due to requirement '{it}'")).unwrap_or_default();
    match message {
        Some(Expr { kind: ExprKind::String(text @ [_, ..]), .. }) => {
            format!("static assertion failed{requirement}: {}", String::from_utf8_lossy(text))
        }
        _ => format!("static assertion failed{requirement}"),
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
