//! The term for a variable: its initialiser or argument, as long as nothing has written to it.

use smallvec::SmallVec;

use super::lower::{Lowering, Point};
use super::term::{Form, TermId};
use crate::reach::linkage::side_of;
use crate::sema::{Call, Function, Node, Program, Side, Storage, Ty, Variable, address};
use crate::source::operators::{ASSIGNMENT, precedence};
use crate::source::{Symbol, TokenKind, sym};
use crate::syntax::ast::{Pos, Span, Specifiers};
use crate::syntax::{Item, ItemKind, Stream};

/// What a mention of a variable may do to it, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    Read,
    /// `f(x)` or `&x`, which may write.
    Lend,
    /// `x += 2`, or `x[i] = y`: a value that could be anything still can.
    Shift,
    /// `x = 0`, `x %= 4` or `x[i] = 0`.
    Overwrite,
}

impl<'a> Lowering<'_, '_, 'a> {
    pub fn variable(&mut self, variable: &'a Variable<'a>, ty: Ty<'a>, point: Point) -> TermId {
        if variable.storage == Storage::Static {
            if self.sema.options.is_compiled_alone()
                && is_only_declared(self.graph.names.program, variable)
                && ty.quals.is_const
            {
                return self.terms.add(Form::Input((address(variable), SmallVec::new()), None), ty);
            }
            // A constant from elsewhere is known once libraries are linked, and a static one if nothing writes it.
            let is_constant =
                self.sema.is_constant_type(ty) && (ty.class().is_none() || variable.has_initializer());
            let is_known = is_constant || variable.has(Specifiers::STATIC | Specifiers::CONSTEXPR);
            let is_open = variable.has(Specifiers::SHARED) || !is_known;
            return if is_open { self.reading(address(variable), &[], ty) } else { self.unknown(ty) };
        }
        // A lambda reads the variables of a function further up.
        let owner = variable.scope.function();
        let Some((frame, function)) = self.frame_around(point.frame, |it| Some(it) == owner) else {
            return self.unknown(ty);
        };
        let initial = self.initial_value(variable, ty, frame, function);
        if self.sema.variable_type(variable).is_ok_and(|it| it.quals.is_const) {
            return initial;
        }
        let whole = function.declared.decl.span;
        let start = match (variable.storage, variable.decl) {
            (Storage::Automatic, Some(decl)) => decl.span.end,
            _ => self.sema.body(function).map_or(whole.start, |body| body.span.start),
        };
        let at = if whole.contains(point.at) { point.at } else { whole.end };
        let [before, after] = [Span { start, end: at }, Span { start: at.max(start), ..whole }].map(|span| {
            let mentions = self.graph.names.mentions.within(variable.name, span);
            mentions.into_iter().map(|at| access(self.graph.names.program, at)).max().unwrap_or(Access::Read)
        });
        let is_own_counter = point.enters_loop && start >= at;
        match before {
            Access::Read if after == Access::Read || is_own_counter => initial,
            Access::Read | Access::Lend => self.terms.sometimes(initial),
            Access::Shift if self.terms.is_open(initial) => self.reading(address(variable), &[initial], ty),
            Access::Shift | Access::Overwrite => self.unknown(ty),
        }
    }

    pub fn this(&mut self, ty: Ty<'a>, point: Point) -> TermId {
        let Some((frame, member)) = self.frame_around(point.frame, |it| !it.is_lambda()) else {
            return self.unknown(ty);
        };
        let object = self.argument(frame, member, address(member), ty, |call| call.object);
        // Any member function may have changed the object.
        let object = self.terms.sometimes(object);
        self.terms.add(Form::Address(object), ty)
    }

    fn frame_around(
        &self,
        from: usize,
        is_wanted: impl Fn(&'a Function<'a>) -> bool,
    ) -> Option<(usize, &'a Function<'a>)> {
        let mut outwards = std::iter::successors(Some(from), |&frame| Some(self.frames[frame].caller?.0));
        outwards.find_map(|frame| Some((frame, self.frames[frame].function.filter(|it| is_wanted(it))?)))
    }

    fn initial_value(
        &mut self,
        variable: &'a Variable<'a>,
        ty: Ty<'a>,
        frame: usize,
        function: &'a Function<'a>,
    ) -> TermId {
        if variable.storage == Storage::Parameter {
            let parameters = self.sema.parameters(function).map_or(&[][..], |all| all.list);
            let index = parameters.iter().position(|it| it.variable == variable);
            return self
                .argument(frame, function, address(variable), ty, |call| call.args.get(index?).copied());
        }
        match (self.sema.variable_init(variable), variable.decl) {
            (Ok(Some(init)), Some(decl)) => self.node(init, Point::new(frame, decl.span.start)),
            _ if variable.has(Specifiers::SHARED) => self.reading(address(variable), &[], ty),
            _ => self.unknown(ty),
        }
    }

    /// What the caller passes. What a kernel or a function that is compiled on its own gets is an input.
    fn argument(
        &mut self,
        frame: usize,
        function: &'a Function<'a>,
        source: usize,
        ty: Ty<'a>,
        operand: impl Fn(&Call<'a>) -> Option<&'a Node<'a>>,
    ) -> TermId {
        match self.frames[frame].caller {
            Some((caller, Some(call))) if let Some(operand) = operand(call) => {
                let term = self.node(operand, Point::new(caller, call.at));
                if self.is_surely_inlined(function) { term } else { self.terms.sometimes(term) }
            }
            None if side_of(self.sema, function) == Side::Kernel || !function.has(Specifiers::STATIC) => {
                self.terms.add(Form::Input((source, SmallVec::new()), None), ty)
            }
            _ => self.unknown(ty),
        }
    }
}

/// Whether the variable's value is another file's to give.
fn is_only_declared(Program { outline, stream, .. }: Program<'_>, variable: &Variable<'_>) -> bool {
    let lacks_value = |item: &Item| {
        item.specifiers.contains(Specifiers::EXTERN)
            && stream.slice(item.span).iter().all(|it| it.sym != sym::ASSIGN)
    };
    variable.has(Specifiers::EXTERN) && outline.named(variable.name).all(|id| lacks_value(outline.item(id)))
}

fn access(program: Program<'_>, at: Pos) -> Access {
    let stream = program.stream;
    let before = |count: Pos| stream.symbol_at(at.wrapping_sub(count));
    if matches!(before(1), sym::DOT | sym::ARROW | sym::SCOPE) {
        return Access::Read;
    }
    let ends_operand = |it: Symbol| {
        it.is_identifier() && it != sym::RETURN
            || matches!(it, sym::R_PAREN | sym::R_BRACKET)
            || it.kind() == TokenKind::Number
    };
    let end = past_members_and_subscripts(stream, at + 1);
    let is_part = end > at + 1 || before(1) == sym::STAR;
    match (before(1), stream.symbol_at(end)) {
        (sym::PLUS_PLUS | sym::MINUS_MINUS, _)
        | (_, sym::PLUS_PLUS | sym::MINUS_MINUS | sym::PLUS_ASSIGN | sym::MINUS_ASSIGN) => Access::Shift,
        (_, sym::ASSIGN) if is_part && stream.symbol_at(end + 1).is_identifier() => Access::Shift,
        (_, op) if precedence(op) == Some(ASSIGNMENT) => Access::Overwrite,
        // `asm("" : "+v"(x))`
        (sym::L_PAREN, sym::R_PAREN)
            if before(2).kind() == TokenKind::String && before(2).text().contains(['=', '+']) =>
        {
            Access::Shift
        }
        (sym::L_PAREN | sym::COMMA, sym::R_PAREN | sym::COMMA) if may_take_reference(program, at) => {
            Access::Lend
        }
        (_, sym::L_PAREN) => Access::Lend,
        (sym::AMP, _) if !ends_operand(before(2)) => Access::Lend,
        // `int &alias = x;`
        (sym::ASSIGN, _) if before(3) == sym::AMP => Access::Lend,
        _ => Access::Read,
    }
}

/// Whether the innermost `(` before the token may be that of a call that takes a reference.
fn may_take_reference(Program { stream, outline, .. }: Program<'_>, at: Pos) -> bool {
    let mut depth = 0;
    let open = (0..at).rev().take_while(|&at| stream.symbol_at(at) != sym::SEMI).find(|&at| {
        depth +=
            i32::from(stream.symbol_at(at) == sym::R_PAREN) - i32::from(stream.symbol_at(at) == sym::L_PAREN);
        depth < 0
    });
    let Some(callee) =
        open.map(|open| stream.symbol_at(open.wrapping_sub(1))).filter(|_| stream.dialect.is_cpp())
    else {
        return false;
    };
    let takes_values = |item: &Item| {
        item.kind == ItemKind::Function
            && !stream.slice(item.header()).iter().any(|it| matches!(it.sym, sym::AMP | sym::AND_AND))
    };
    let mut declarations = outline.named(callee).map(|id| outline.item(id)).peekable();
    match callee {
        sym::IF | sym::WHILE | sym::SWITCH | sym::RETURN => false,
        sym::GREATER | sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE => true,
        _ if !callee.is_identifier() || callee.text().starts_with("__builtin_") => false,
        _ => declarations.peek().is_none() || !declarations.all(takes_values),
    }
}

/// The end of `.a[i]->b`.
fn past_members_and_subscripts(stream: Stream<'_>, mut at: Pos) -> Pos {
    let mut depth = 0;
    loop {
        match stream.symbol_at(at) {
            sym::EOF | sym::SEMI => return at,
            sym::L_BRACKET => depth += 1,
            sym::R_BRACKET if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            sym::DOT | sym::ARROW => at += 1,
            _ => return at,
        }
        at += 1;
    }
}
