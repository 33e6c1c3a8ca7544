//! Which statements Clang's code generator skips: those behind a constant condition or a jump.

use super::certainty::Outcome;
use super::linkage::merged_specifiers;
use super::switch::{has_case, has_label};
use super::walk::Walker;
use super::{Certainty, Liveness, Used};
use crate::sema::{Declared, Env, Function, Node, Op, Unresolved, last_part};
use crate::source::{Symbol, Token, sym};
use crate::syntax::ast::{Decl, Expr, ExprKind, Pos, Span, Specifiers, Stmt, StmtKind};

/// Where control can arrive other than from the statement before.
#[derive(Clone, Copy, Default)]
pub struct Jumps<'a> {
    /// At the labels of the innermost `switch`.
    pub to_case: Option<Certainty<'a>>,
    /// What that `switch` tests at run time, and the values of its labels.
    pub cases: Option<(&'a Node<'a>, &'a [i128])>,
    /// A statement of the innermost block that control never gets past.
    pub dead_end: Option<Pos>,
    /// Whether one of those labels is `default`.
    pub has_default: bool,
    /// After the innermost loop or `switch`, by the likeliest `break`.
    by_break: Option<Certainty<'a>>,
}

impl<'a> Walker<'_, '_, 'a> {
    pub fn block(&mut self, statements: &'a [Stmt<'a>], scope: Env<'a>) {
        let declares = |it: &Stmt<'a>| matches!(it.kind, StmtKind::Decls(_));
        let mut after_declarations = statements.iter().skip_while(|it| !declares(it));
        let dead_end = after_declarations.find(|it| self.sema.is_cpp && self.may_never_end(it));
        let outer = std::mem::replace(&mut self.jumps.dead_end, dead_end.map(|it| it.span.start));
        self.statements(statements, scope);
        self.jumps.dead_end = outer;
    }

    /// `for (;;) {}`, `while (true) {}` or `abort();`.
    fn may_never_end(&self, statement: &Stmt<'a>) -> bool {
        let is_endless = match statement.kind {
            StmtKind::Loop { condition, .. } => {
                condition.is_none_or(|it| matches!(it.kind, ExprKind::Integer(1.., _)))
            }
            StmtKind::Expr(Expr {
                kind: ExprKind::Call(Expr { kind: ExprKind::Name(name), .. }, _), ..
            }) => self.may_not_return(last_part(*name).id) && last_part(*name).id.text() != "__builtin_trap",
            _ => false,
        };
        is_endless
            && ![sym::BREAK, sym::RETURN, sym::GOTO]
                .iter()
                .any(|&jump| self.sema.mentions(statement.span, jump))
    }

    fn statements(&mut self, statements: &'a [Stmt<'a>], mut scope: Env<'a>) {
        let end = statements.last().map_or(0, |last| last.span.end).max(self.end);
        for (index, statement) in statements.iter().enumerate() {
            if !self.is_relevant(Span { end, ..statement.span }, scope) {
                return;
            }
            // What follows an undefined macro, as in `FOR_EACH(i) { .. }`, may be its to skip.
            let follows_unknown = index > 0 && matches!(statements[index - 1].kind, StmtKind::Unknown);
            if follows_unknown && matches!(statement.kind, StmtKind::Block(_)) {
                let why =
                    self.sema.doubt_at(statements[index - 1].span.start, "a statement was not understood");
                self.arm(Some(statement), self.here.speculative(why), scope);
            } else {
                self.statement(statement, scope);
            }
            scope = self.sema.scope_after(statement, scope);
        }
    }

    pub fn statement(&mut self, statement: &'a Stmt<'a>, scope: Env<'a>) {
        let is_relevant = self.is_relevant(statement.span, scope);
        let rest = Span { start: statement.span.end, end: self.end };
        if is_relevant || self.may_jump(statement) && self.is_relevant(rest, scope) {
            let outer = std::mem::replace(&mut self.statement, statement.span);
            // Clang skips a statement as a whole or not at all.
            let is_looked_into =
                matches!(statement.kind, StmtKind::Block(_) | StmtKind::Case { .. } | StmtKind::Default(_));
            if self.here.liveness == Liveness::Dead && !is_looked_into && self.can_be_entered(statement) {
                self.here.liveness = Liveness::Removable;
            }
            let was_offloaded = self.here.is_offloaded;
            self.here.is_offloaded |= self.is_offloaded(statement);
            self.record_statement(statement, scope);
            crate::deep(|| self.step(statement, scope));
            self.note_demands();
            (self.statement, self.here.is_offloaded) = (outer, was_offloaded);
        }
    }

    /// Clang compiles a `target` region only if the host's side emits the function around it.
    fn is_offloaded(&self, statement: &Stmt<'a>) -> bool {
        let is_unused = |function: &Function<'a>| {
            function.has(Specifiers::STATIC | Specifiers::INLINE)
                && self.names.mentions.of(function.name()).count() == 1
        };
        self.offloading.is_some_and(|it| it.starts_region(self.sema, statement.span.start))
            && !self.function.is_some_and(is_unused)
    }

    fn may_jump(&mut self, statement: &Stmt<'a>) -> bool {
        if matches!(statement.kind, StmtKind::Decls(_)) {
            return false;
        }
        let key = (statement.span.start, statement.span.end);
        if let Some(&known) = self.filter.jumping_statements.get(&key) {
            return known;
        }
        let is_jump = |pair: &[Token]| match pair[0].sym {
            sym::RETURN | sym::BREAK | sym::CONTINUE | sym::GOTO | sym::WHILE | sym::FOR | sym::COLON => true,
            name => pair[1].sym == sym::L_PAREN && self.may_not_return(name),
        };
        let may_jump = self.sema.tokens(statement.span).windows(2).any(is_jump);
        self.filter.jumping_statements.insert(key, may_jump);
        may_jump
    }

    fn may_not_return(&self, name: Symbol) -> bool {
        let outline = self.sema.outline;
        is_final_builtin(name)
            || outline
                .named(name)
                .take(2)
                .any(|it| outline.item(it).specifiers.contains(Specifiers::NORETURN))
    }

    /// Whether a jump from outside can land inside the statement.
    fn can_be_entered(&self, statement: &Stmt<'a>) -> bool {
        has_label(statement) || self.jumps.to_case.is_some() && has_case(statement)
    }

    fn expr(&mut self, expr: &'a Expr<'a>, scope: Env<'a>, typed: impl FnOnce(&mut Self) -> &'a Node<'a>) {
        if self.is_relevant(expr.span, scope) {
            let node = typed(self);
            self.node(node);
        }
    }

    fn plain_expr(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) {
        self.expr(expr, scope, |walker| walker.sema.full_expr(expr, scope));
    }

    pub fn stop(&mut self) {
        self.here = self.here.at_most(Liveness::Dead);
    }

    fn step(&mut self, statement: &'a Stmt<'a>, mut scope: Env<'a>) {
        match statement.kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => self.expression_statement(expr, scope),
            StmtKind::Decls(decls) => {
                for &decl in decls {
                    self.local_declaration(Declared::new(decl, scope));
                    scope = self.sema.declare_local(decl, scope);
                }
            }
            StmtKind::Block(statements) => self.block(statements, scope),
            StmtKind::If { is_constexpr: true, condition, then, otherwise } => {
                self.constexpr_if(condition, then, otherwise, scope)
            }
            StmtKind::If { condition, then, otherwise, .. } => {
                self.plain_if(condition, then, otherwise, scope)
            }
            StmtKind::Switch(subject, body) => self.switch(subject, body, scope),
            StmtKind::Loop { condition, step, body } => {
                let is_while =
                    self.sema.tokens(statement.span).first().is_some_and(|it| it.sym == sym::WHILE);
                let is_endless = condition.is_none_or(|it| is_while && self.is_plainly_true(it, scope));
                let before = self.here;
                let by_break = self.repeat(condition, step, body, scope);
                self.here = if is_endless { after_endless_loop(before, by_break) } else { before };
            }
            StmtKind::DoWhile(body, condition) => self.do_while(body, condition, scope),
            StmtKind::RangeFor { variable, range, body } => self.range_for(variable, range, body, scope),
            StmtKind::Case { body, .. } | StmtKind::Default(body) => {
                self.jumps.has_default |= matches!(statement.kind, StmtKind::Default(_));
                if let Some(entry) = self.at_case(statement, scope) {
                    self.here = entry.or(self.here);
                }
                self.statement(body, scope);
            }
            StmtKind::Label(_, body) => {
                self.here.liveness = self.here.liveness.max(Liveness::Removable);
                self.here.has_other_ways = true;
                self.statement(body, scope);
            }
            StmtKind::Break => {
                self.jumps.by_break =
                    Some(self.jumps.by_break.map_or(self.here, |other| other.or(self.here)));
                self.stop();
            }
            StmtKind::Goto(_) | StmtKind::Continue | StmtKind::Return(None) => self.stop(),
            StmtKind::Return(Some(value)) => {
                if self.is_relevant(statement.span, scope) {
                    let node = self.sema.returned(value, scope);
                    self.in_place(node);
                }
                self.stop();
            }
            StmtKind::Try(body, handlers) => {
                for part in [body].into_iter().chain(handlers) {
                    self.arm(Some(part), self.here, scope);
                }
            }
            StmtKind::Asm(asm) => {
                if self.names.suspects.contains(asm.at) {
                    let is_unused = !asm.is_volatile
                        && !asm.outputs.is_empty()
                        && asm.outputs.iter().all(|it| self.is_unread_local(it.value, scope, statement.span));
                    let liveness = if is_unused { Liveness::Removable } else { Liveness::Live };
                    self.at_most(liveness, |walker| walker.record(asm.at, Used::Asm(asm, scope)));
                }
                asm.outputs
                    .iter()
                    .chain(asm.inputs)
                    .for_each(|operand| self.plain_expr(operand.value, scope));
            }
            StmtKind::Unknown => self.not_understood(statement.span, scope),
        }
    }

    fn expression_statement(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) {
        let may_not_return = match without_casts(expr).kind {
            ExprKind::Statements(statements) => return self.block(statements, scope),
            ExprKind::Call(Expr { kind: ExprKind::Name(name) | ExprKind::Member { name, .. }, .. }, _) => {
                self.may_not_return(last_part(*name).id)
            }
            _ => false,
        };
        if self.is_relevant(expr.span, scope) {
            let node = self.sema.full_expr(expr, scope);
            self.discarded(node);
        }
        if may_not_return {
            let call = self.sema.full_expr(without_casts(expr), scope);
            self.stop_after(call);
        }
    }

    /// Ends the path if the call does not return.
    fn stop_after(&mut self, call: &'a Node<'a>) {
        match call.op {
            Op::Intrinsic(name, _) if name.text() != "__builtin_trap" => self.stop(),
            // Clang emits what follows, for the optimiser to remove.
            Op::Intrinsic(..) | Op::Builtin(_) => self.here = self.here.at_most(Liveness::Removed),
            Op::Call(call) if merged_specifiers(self.sema, call.function).contains(Specifiers::NORETURN) => {
                self.stop()
            }
            Op::Unresolved(_, &Unresolved { why, .. }) => self.here = self.here.unsure(why),
            _ => {}
        }
    }

    /// Walks a statement from `start`, and returns what holds at its end.
    fn arm(&mut self, arm: Option<&'a Stmt<'a>>, start: Certainty<'a>, scope: Env<'a>) -> Certainty<'a> {
        self.with(start, |walker| {
            arm.inspect(|arm| walker.statement(arm, scope));
            walker.here
        })
    }

    fn constexpr_if(
        &mut self,
        condition: &'a Expr<'a>,
        then: &'a Stmt<'a>,
        otherwise: Option<&'a Stmt<'a>>,
        scope: Env<'a>,
    ) {
        let before = self.here;
        self.constant(condition, scope);
        self.here = match self.sema.constexpr_condition(condition, scope) {
            Ok(holds) => self.arm(if holds { Some(then) } else { otherwise }, before, scope),
            Err(why) => {
                let arms = [before.speculative(why); 2];
                merged(
                    before,
                    arms,
                    [self.arm(Some(then), arms[0], scope), self.arm(otherwise, arms[1], scope)],
                )
            }
        };
    }

    /// Walks a condition, and returns what holds where it is true and where it is false.
    fn condition(&mut self, condition: &'a Expr<'a>, scope: Env<'a>) -> [Certainty<'a>; 2] {
        let node = self.sema.condition(condition, scope);
        if self.is_relevant(condition.span, scope) { self.decide(node) } else { self.branches(node) }
    }

    fn plain_if(
        &mut self,
        condition: &'a Expr<'a>,
        then: &'a Stmt<'a>,
        otherwise: Option<&'a Stmt<'a>>,
        scope: Env<'a>,
    ) {
        let before = self.here;
        let mut arms = self.condition(condition, scope);
        // A label keeps a dead arm, and with it the branch.
        let mut dead = [Some(then), otherwise].into_iter().zip(arms).filter(|(_, start)| !start.is_emitted());
        if dead.any(|(arm, _)| arm.is_some_and(|arm| self.can_be_entered(arm))) {
            arms = arms.map(|arm| arm.or(before.at_most(Liveness::Removable)));
        }
        let ends = [self.arm(Some(then), arms[0], scope), self.arm(otherwise, arms[1], scope)];
        self.here = merged(before, arms, ends);
    }

    fn do_while(&mut self, body: &'a Stmt<'a>, condition: &'a Expr<'a>, scope: Env<'a>) {
        let before = self.here;
        let mut end = before;
        let by_break = self.breakable(|walker| {
            walker.statement(body, scope);
            end = walker.here;
        });
        let is_left = end.liveness > Liveness::Dead || by_break.is_some();
        self.here = if is_left { before } else { before.at_most(Liveness::Removable) };
        self.expr(condition, scope, |walker| walker.sema.condition(condition, scope));
    }

    fn range_for(&mut self, variable: &'a Decl<'a>, range: &'a Expr<'a>, body: &'a Stmt<'a>, scope: Env<'a>) {
        let (before, inside) = (self.here, self.sema.range_scope(variable, range, scope));
        if self.is_relevant(Span { end: body.span.start, ..self.statement }, scope) {
            self.sema.range_operations(variable, range, scope).into_iter().for_each(|node| self.node(node));
        }
        self.breakable(|walker| walker.statement(body, inside));
        self.here = before;
    }

    /// Runs `walk` as the body of a loop or `switch`, and returns what holds at a `break` in it.
    pub fn breakable(&mut self, walk: impl FnOnce(&mut Self)) -> Option<Certainty<'a>> {
        let outer = self.jumps;
        self.jumps.by_break = None;
        walk(self);
        std::mem::replace(&mut self.jumps, outer).by_break
    }

    /// Walks a loop, and returns what holds at a `break` in it.
    fn repeat(
        &mut self,
        condition: Option<&'a Expr<'a>>,
        step: Option<&'a Expr<'a>>,
        body: &'a Stmt<'a>,
        scope: Env<'a>,
    ) -> Option<Certainty<'a>> {
        let before = self.here;
        if let Some(condition) = condition {
            self.expr(condition, scope, |walker| walker.sema.condition(condition, scope));
            if self.keeps_guards && self.is_relevant(body.span, scope) {
                let node = self.sema.condition(condition, scope);
                self.here = self.guarded(before, node, Outcome::EntersLoop);
            }
        }
        let inside = self.here;
        let by_break = self.breakable(|walker| walker.statement(body, scope));
        self.here = inside;
        step.inspect(|step| self.expression_statement(step, scope));
        by_break
    }
}

/// What holds after a branch whose arms started with `starts` and ended with `ends`.
fn merged<'a>(before: Certainty<'a>, starts: [Certainty<'a>; 2], ends: [Certainty<'a>; 2]) -> Certainty<'a> {
    // Whichever arm is taken, control goes on.
    let goes_on = starts.iter().zip(&ends).all(|(start, end)| end.follows_from(*start));
    if goes_on {
        before
    } else {
        // The arm with no further test on the way tells best what is needed to get past.
        let [whole, other] = if ends[0].follows_from(starts[0]) { ends } else { [ends[1], ends[0]] };
        Certainty { is_instantiated: before.is_instantiated, ..whole.or(other) }
    }
}

/// A `break` that is emitted is taken in the end.
fn after_endless_loop<'a>(before: Certainty<'a>, by_break: Option<Certainty<'a>>) -> Certainty<'a> {
    match by_break {
        Some(at_break) if at_break.liveness > Liveness::Unsure => before.or(at_break),
        Some(at_break) => Certainty { is_instantiated: before.is_instantiated, ..at_break },
        None => before.at_most(Liveness::Dead),
    }
}

fn is_final_builtin(name: Symbol) -> bool {
    matches!(
        name.text(),
        "__builtin_unreachable" | "__builtin_abort" | "__builtin_trap" | "__builtin_amdgcn_endpgm"
    )
}

fn without_casts<'a>(mut expr: &'a Expr<'a>) -> &'a Expr<'a> {
    while let ExprKind::Paren(inner) | ExprKind::Cast(_, _, inner) = expr.kind {
        expr = inner;
    }
    expr
}
