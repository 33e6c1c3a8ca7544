//! The suspects that names could lead to from where the analysis lost track.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Escape, Escaped, Graph, Liveness, Mentions, NameFilter, VertexId, Watch};
use crate::sema::{Fail, Function, Program, Sema, Side};
use crate::source::{Symbol, Token, sym};
use crate::syntax::ast::{ItemId, Pos, Span, Specifiers};
use crate::syntax::{Item, ItemKind, Outline};

/// Why a suspect may be reached in ways that were not followed.
#[derive(Clone, Copy)]
pub struct Doubt<'a> {
    pub why: Fail<'a>,
    pub from: VertexId,
    /// As opposed to only instantiated.
    pub may_be_emitted: bool,
}

/// Code is searched again only for another of these.
#[derive(PartialEq, Eq, Hash)]
struct Reason {
    is_emitted: bool,
    may_reach_kernels: bool,
}

struct Search<'s, 'a> {
    sema: &'s Sema<'a>,
    names: &'s NameFilter<'s>,
    /// Whether the search under way started where a kernel can be launched.
    may_reach_kernels: bool,
    /// The code that is yet to be searched, and whether it may be emitted.
    pending: Vec<(Span, bool)>,
    /// The names and the items that are done.
    followed: FxHashSet<(Symbol, Reason)>,
    seen: FxHashSet<(ItemId, Reason)>,
    found: FxHashMap<Pos, Doubt<'a>>,
}

impl<'h, 'a> Graph<'h, 'a> {
    /// By the position of the suspect. `is_launcher` tells whether a name may lead to a kernel template.
    pub fn doubts(&self, sema: &Sema<'a>, is_launcher: &dyn Fn(Symbol) -> bool) -> FxHashMap<Pos, Doubt<'a>> {
        let mut search = Search {
            sema,
            names: self.names,
            may_reach_kernels: true,
            pending: Vec::new(),
            followed: FxHashSet::default(),
            seen: FxHashSet::default(),
            found: FxHashMap::default(),
        };
        let first_kernel = LazyCell::new(|| kernel_templates(sema.outline).map(|it| it.span.start).min());
        for from in self.ids() {
            let function = self.function(from);
            // Code of a system header that is no template cannot instantiate anything of the user's.
            let is_systems = |it: &Function<'a>| {
                !it.scope.in_template()
                    && self.names.program.unit.in_system_header(it.declared.decl.span.start)
            };
            if !self.vertex(from).certainty.may_be_emitted() && function.is_some_and(is_systems) {
                continue;
            }
            for escape in self.vertex(from).facts.iter().flat_map(|facts| &facts.escapes) {
                let is_emitted = self.inside(from, escape.certainty).liveness > Liveness::Dead
                    || function.is_some_and(|it| may_hide_device_lambda(sema, it, escape));
                let may_reach_kernels = function.is_none_or(|it| may_launch_kernels(sema, it, *first_kernel));
                // Host code can hand an object to a kernel template, which then calls it.
                let may_launch = || {
                    let tokens = function.map_or(&[][..], |it| sema.tokens(it.declared.decl.span));
                    self.may_go_to_unknown_launcher(escape)
                        || may_reach_kernels && tokens.iter().any(|it| is_launcher(it.sym))
                };
                search.may_reach_kernels = may_reach_kernels;
                search.start(escape, is_emitted, may_launch);
                search.run(Doubt { why: escape.why, from, may_be_emitted: is_emitted });
            }
        }
        search.found
    }

    /// An undeclared callee may be a launcher from a header that was not found, unless it is the standard library's.
    fn may_go_to_unknown_launcher(&self, escape: &Escape<'a>) -> bool {
        let (Program { stream, unit, .. }, at) = (self.names.program, escape.why.at);
        let is_standard =
            at.checked_sub(2).is_some_and(|qualifier| stream.tokens[qualifier as usize].sym == sym::STD);
        escape.why.undeclared().is_some() && !unit.in_system_header(at) && !is_standard
    }
}

impl<'a> Search<'_, 'a> {
    fn start(&mut self, escape: &Escape<'a>, is_emitted: bool, may_launch: impl Fn() -> bool) {
        let span = match escape.of {
            Escaped::Names(span) => {
                self.pending.push((span, is_emitted));
                span
            }
            Escaped::Types(span) => span,
            Escaped::Object(class)
                if class.declared.home.function().is_some() || !class.name.is_identifier() =>
            {
                return self
                    .pending
                    .push((class.declared.decl.span, is_emitted || self.sema.is_cpp && may_launch()));
            }
            Escaped::Object(class) if self.names.is_carrier(class.name) => {
                return self.follow(class.name, is_emitted || may_launch());
            }
            Escaped::Object(_) => return,
        };
        let carriers: Vec<_> = self.visible(span).filter(|&name| self.names.is_carrier(name)).collect();
        let is_emitted = is_emitted || !carriers.is_empty() && may_launch();
        carriers.into_iter().for_each(|name| self.follow(name, is_emitted));
    }

    /// The names in a span, as far as the target sees the relevant ones.
    fn visible(&self, span: Span) -> impl Iterator<Item = Symbol> {
        let tokens = self.sema.tokens(span).iter().zip(span.start..);
        let relevant = tokens.filter(|(token, _)| self.names.is_relevant_name(token.sym));
        relevant.filter(|&(_, at)| self.sema.split_by_token(at)).map(|(token, _)| token.sym)
    }

    fn reason(&self, is_emitted: bool) -> Reason {
        Reason { is_emitted, may_reach_kernels: self.may_reach_kernels }
    }

    fn follow(&mut self, name: Symbol, is_emitted: bool) {
        if !self.followed.insert((name, self.reason(is_emitted))) {
            return;
        }
        let outline = self.sema.outline;
        for &id in self.names.causes(name) {
            let item = outline.item(id);
            let is_emitted = match self.sema.side_for(item.specifiers) {
                _ if item.kind != ItemKind::Function
                    || item.specifiers.contains(Specifiers::UNKNOWN_MACRO) =>
                {
                    is_emitted
                }
                Side::Kernel if self.may_reach_kernels => true,
                Side::Kernel => continue,
                // An out-of-line definition may leave its side to the declaration.
                Side::Host if !item.is_qualified => false,
                _ => is_emitted,
            };
            // A kernel that is no template is a root, and has been looked into as one.
            let is_root =
                item.specifiers.contains(Specifiers::KERNEL) && !item.is_template && !item.in_template;
            if !is_root && self.seen.insert((id, self.reason(is_emitted))) && self.sema.split_by_item(id) {
                let end = item
                    .body
                    .filter(|_| item.kind == ItemKind::Class)
                    .map_or(item.span.end, |body| body.start);
                self.pending.push((Span { end, ..item.span }, is_emitted));
            }
        }
    }

    fn run(&mut self, doubt: Doubt<'a>) {
        while let Some((span, may_be_emitted)) = self.pending.pop() {
            let has_device_lambda = || {
                self.sema.tokens(span).windows(2).any(|pair| {
                    pair[0].sym == sym::R_BRACKET && matches!(pair[1].sym, sym::ATTRIBUTE | sym::L_PAREN)
                })
            };
            for &site in self.names.suspects.within(span) {
                let doubt = Doubt {
                    may_be_emitted: may_be_emitted || self.is_in_host_function(site) && has_device_lambda(),
                    ..doubt
                };
                let known = self.found.entry(site).or_insert(doubt);
                if doubt.may_be_emitted && !known.may_be_emitted {
                    *known = doubt;
                }
            }
            for name in self.visible(span).collect::<Vec<_>>() {
                self.follow(name, may_be_emitted);
            }
        }
    }

    fn is_in_host_function(&self, at: Pos) -> bool {
        let item = self.sema.outline.item(self.sema.outline.item_at(at));
        item.in_template | item.is_template && self.sema.side_for(item.specifiers) == Side::Host
    }
}

/// Whether host code that was not understood holds something like a lambda, as `DEVICE_LAMBDA(int i) { .. }` is.
fn may_hide_device_lambda<'a>(sema: &Sema<'a>, function: &Function<'a>, escape: &Escape<'a>) -> bool {
    let (Escaped::Names(span), whole) = (escape.of, function.declared.decl.span) else { return false };
    let opens_body = |pair: &[Token]| pair[0].sym == sym::R_PAREN && pair[1].sym == sym::L_BRACE;
    sema.side(function.declared) == Side::Host
        && !sema.options.hip_host_side
        && whole.start < span.start
        && span.end < whole.end
        && sema.tokens(span).windows(2).any(opens_body)
}

/// Host code can, if it comes after a kernel template or may be instantiated after one.
fn may_launch_kernels<'a>(sema: &Sema<'a>, function: &Function<'a>, first_kernel: Option<Pos>) -> bool {
    !matches!(sema.side(function.declared), Side::Device | Side::Kernel)
        && (function.scope.in_template()
            || first_kernel.is_some_and(|first| first <= function.declared.decl.span.end))
}

/// The names that may lead to a kernel template.
pub fn launchers(program: Program<'_>, mentions: &Mentions) -> FxHashSet<Symbol> {
    let bodies = kernel_templates(program.outline).filter_map(|it| it.body);
    let kernels = bodies.map(|body| (body.start, Watch::CALLERS)).collect();
    NameFilter::new(program, mentions, &kernels).relevant_names().collect()
}

fn kernel_templates(outline: &Outline) -> impl Iterator<Item = &Item> {
    let items = outline.items().map(|(_, item)| item);
    items
        .filter(|item| item.specifiers.contains(Specifiers::KERNEL) && (item.is_template || item.in_template))
}
