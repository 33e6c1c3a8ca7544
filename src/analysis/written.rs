//! What Clang checks as it parses: every builtin that is written, in dead and unused code too.

mod attributes;
mod typos;
mod walk;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::findings::Code;
use crate::rules::problem::{Phase, Problem};
use crate::rules::{bad_argument, unknown_builtin, warning_flags};
use crate::sema::{BuiltinCall, Env, Op, Sema, Want};
use crate::source::{Symbol, sym};
use crate::syntax::ItemKind;
use crate::syntax::ast::{Expr, ItemId, NamePart, Pos, Scalar};
use crate::toolchain::{BUILTIN_PREFIX, Trigger};

#[derive(Default)]
pub struct Written<'a> {
    /// Each call as it is written, in source order.
    pub calls: Vec<&'a BuiltinCall<'a>>,
    pub problems: Vec<Problem>,
    /// Calls in templates that can only be checked in each instantiation.
    pub needs_instantiation: Vec<Pos>,
    /// Calls elsewhere with an argument that is not understood.
    pub unchecked: Vec<Pos>,
    /// Calls with a problem that counts only if they are emitted.
    pub needs_emission: Vec<Pos>,
    /// Sites that are no call, such as the operand of `is_invocable`.
    pub not_calls: Vec<Pos>,
    /// The ends of `always_inline` functions that a `target` attribute gives more features.
    pub forced_inline: Vec<Pos>,
}

/// `sites` are the sorted positions of the builtins' names, and of stale GPU macros, that the target sees.
pub fn check<'a>(sema: &mut Sema<'a>, sites: &[Pos], target_attributes: &[Pos]) -> Written<'a> {
    let (names, stale): (Vec<Pos>, Vec<Pos>) =
        sites.iter().partition(|&&at| symbol_at(sema, at).text().starts_with(BUILTIN_PREFIX));
    let mut wanted = [&names[..], target_attributes].concat();
    wanted.sort_unstable();
    let mut reader = Reader {
        sema,
        wanted: &wanted,
        met: FxHashSet::default(),
        implicitly_declared: Vec::new(),
        first_uses: FxHashMap::default(),
        statement_start: 0,
        rejected: 0,
        written: Written::default(),
    };
    let mut items = FxHashSet::default();
    for &at in &wanted {
        if let Some(item) = reader.item_at(at).filter(|&item| items.insert(item)) {
            reader.item(item);
        }
    }
    names.iter().for_each(|&at| reader.by_name_alone(at));
    reader.stale_macros(&stale);
    let mut written = reader.written;
    written.calls.sort_by_key(|call| call.at);
    for positions in [
        &mut written.needs_instantiation,
        &mut written.unchecked,
        &mut written.needs_emission,
        &mut written.not_calls,
    ] {
        positions.sort_unstable();
        positions.dedup();
    }
    written
}

fn symbol_at(sema: &Sema<'_>, at: Pos) -> Symbol {
    sema.stream.tokens.get(at as usize).map_or(sym::EOF, |token| token.sym)
}

struct Reader<'s, 'a> {
    sema: &'s mut Sema<'a>,
    /// The sorted positions that the walk leads to.
    wanted: &'s [Pos],
    met: FxHashSet<Pos>,
    /// In C, the first call of an unknown name declares it for the rest of the block.
    implicitly_declared: Vec<Symbol>,
    /// Where Clang has declared each builtin.
    first_uses: FxHashMap<Symbol, Pos>,
    statement_start: Pos,
    /// How many calls Clang has given up on. It does not check a call around one of them.
    rejected: usize,
    written: Written<'a>,
}

impl<'a> Reader<'_, 'a> {
    fn item_at(&self, at: Pos) -> Option<ItemId> {
        self.sema.outline.items_at(at).find(|&item| self.sema.sees(item))
    }

    /// A call by a builtin's name, once its arguments have been read.
    fn call(&mut self, expr: &'a Expr<'a>, name: &NamePart<'a>, scope: Env<'a>, is_discarded: bool) {
        let node = self.sema.full_expr(expr, scope);
        let Op::Builtin(call) = node.op else { return };
        self.written.calls.push(call);
        self.first_uses.entry(call.name).or_insert(call.at);
        self.met.insert(name.at);
        let bad_argument::Checked { problems, is_complete, is_rejected } =
            bad_argument::check(self.sema, call);
        self.rejected += usize::from(is_rejected);
        for problem in problems {
            if problem.phase == Phase::CodeGeneration {
                self.written.needs_emission.push(call.at);
            } else if problem.code != Code::UnknownBuiltin {
                self.written.problems.push(problem);
            } else if !self.implicitly_declared.contains(&call.name) {
                let declares = problem.group == Some(warning_flags::IMPLICIT_DECLARATION);
                self.implicitly_declared.extend(declares.then_some(call.name));
                self.correct(call, problem);
            }
        }
        let in_template = scope.doubt().is_some();
        if is_rejected {
            return;
        } else if in_template && (!is_complete || self.back_end_reads_constant(call)) {
            self.written.needs_instantiation.push(call.at);
        } else if !is_complete {
            self.written.unchecked.push(call.at);
        }
        if is_discarded && !node.ty.is(Scalar::Void) {
            self.unused_result(call, in_template);
        }
    }

    fn unused_result(&mut self, call: &'a BuiltinCall<'a>, in_template: bool) {
        let is_pure = self.sema.toolchain.builtin(call.name.text()).is_some_and(|it| it.is_const());
        let is_dependent = in_template && call.args.iter().any(|(arg, _)| arg.ty.doubt().is_some());
        if is_pure && !is_dependent {
            let message = "ignoring return value of function declared with const attribute".to_owned();
            let start = bad_argument::start_of_call(self.sema, call);
            let problem = self.report(start, Code::BadArgument, message);
            problem.warn(warning_flags::UNUSED_VALUE).only_for_verify = true;
        }
    }

    fn back_end_reads_constant(&self, call: &BuiltinCall<'a>) -> bool {
        let Sema { toolchain, targets, alike, .. } = *self.sema;
        let Some(builtin) = toolchain.builtin(call.name.text()) else { return false };
        let is_open =
            |index: usize| call.args.get(index).is_some_and(|it| !matches!(it.0.op, Op::Constant(_)));
        builtin.signature().params.iter().enumerate().any(|(index, param)| param.constant && is_open(index))
            && alike.get().iter().any(|target| {
                let mut failures = toolchain.backend_failures(builtin, &targets[target]);
                failures.any(
                    |failure| matches!(failure.trigger, Trigger::Argument { index, .. } if is_open(index)),
                )
            })
    }

    /// A builtin's name that is not called.
    fn reference(&mut self, name: &NamePart<'a>, scope: Env<'a>, is_allowed: bool) {
        self.met.insert(name.at);
        self.written.not_calls.push(name.at);
        if !matches!(self.sema.find(name.id, name.at, scope, Want::Any), Ok(None)) {
            return;
        }
        if self.sema.toolchain.builtin(name.id.text()).is_none() {
            self.written.problems.push(unknown_builtin::problem(self.sema, name.id, name.at, None));
        } else if is_allowed {
            return;
        } else {
            self.report(name.at, Code::BadArgument, "builtin functions must be directly called".to_owned());
        }
        self.rejected += 1;
    }

    /// What can be said of a site that the walk did not understand.
    fn by_name_alone(&mut self, at: Pos) {
        let name = symbol_at(self.sema, at);
        if self.met.contains(&at) {
            return;
        }
        let is_own =
            self.sema.outline.named(name).any(|item| self.sema.outline.item(item).kind != ItemKind::Unknown);
        let in_template = self.item_at(at).is_some_and(|item| self.sema.outline.item(item).in_template);
        let is_known = self.sema.toolchain.builtin(name.text()).is_some();
        match symbol_at(self.sema, at + 1) {
            next if next != sym::L_PAREN || is_own && !is_known => self.written.not_calls.push(at),
            _ if in_template => self.written.needs_instantiation.push(at),
            _ if is_known => self.written.unchecked.push(at),
            _ => self.written.problems.push(unknown_builtin::problem(self.sema, name, at, Some(usize::MAX))),
        }
    }

    fn stale_macros(&mut self, sites: &[Pos]) {
        let assigned = sites.iter().filter(|&&at| symbol_at(self.sema, at + 1) == sym::ASSIGN);
        let own: FxHashSet<_> = assigned.map(|&at| symbol_at(self.sema, at)).collect();
        for &at in sites {
            let name = symbol_at(self.sema, at);
            self.written.not_calls.push(at);
            if !own.contains(&name) && self.sema.outline.named(name).next().is_none() {
                self.report(at, Code::CompileError, unknown_builtin::undeclared(name.text()));
            }
        }
    }

    fn report(&mut self, at: Pos, code: Code, message: String) -> &mut Problem {
        self.written.problems.push_mut(Problem::error(at, code, message, self.sema.alike.get()))
    }
}
