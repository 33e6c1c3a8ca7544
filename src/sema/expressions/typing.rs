//! From written expressions to typed ones.

use smallvec::SmallVec;

use crate::sema::constants::arithmetic::{round, wrap};
use crate::sema::mistake::{Conversion, Mistake};
use crate::sema::names::lookup::{Want, last_part};
use crate::sema::templates::packs::pack_length;
use crate::sema::{
    Category, Env, Fail, Kind, Node, Op, Quals, Res, Sema, Space, Ty, Unresolved, Value, address,
};
use crate::source::sym;
use crate::syntax::ast::{
    CastKind, Designator, Expr, ExprKind, Init, OpenClSpace, Scalar, Span, Stmt, StmtKind, Type,
};

pub type Arguments<'a> = SmallVec<[&'a Node<'a>; 4]>;

impl<'a> Sema<'a> {
    /// An expression that is part of no other. What cannot be resolved in it is marked, not lost.
    pub fn full_expr(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) -> &'a Node<'a> {
        let unresolved = |sema: &Self, fail| sema.unresolved(&[], expr.span, scope, sema.as_doubt(fail));
        let typed = |sema: &mut Self| {
            Ok(sema
                .nested(false, |sema| sema.expr(expr, scope))
                .unwrap_or_else(|fail| unresolved(sema, fail)))
        };
        self.memoized(|memo| &mut memo.exprs, (address(expr), scope), typed)
            .unwrap_or_else(|fail| unresolved(self, fail))
    }

    pub fn condition(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) -> &'a Node<'a> {
        self.full_expr_as(expr, scope, |sema, node| sema.converted_to_bool(node))
    }

    /// The operand of a `return`, converted.
    pub fn returned(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) -> &'a Node<'a> {
        self.full_expr_as(expr, scope, |sema, node| {
            let result = scope.function().map(|function| sema.result_or_unknown(function));
            let Some(ty) = result.filter(|ty| !ty.is(Scalar::Void)) else { return Ok(node) };
            if ty.class().is_some()
                && let Some(handed_over) = sema.handed_over(node, ty, expr)
            {
                match sema.convert(handed_over, ty) {
                    Ok(moved) => return Ok(moved),
                    Err(why) if why.is_doubt() => return Ok(sema.unclear(ty, &[node], why)),
                    Err(_) => {}
                }
            }
            Ok(sema.convert_in(Conversion::Return, node, ty))
        })
    }

    /// A full expression with the conversion that its context applies.
    fn full_expr_as(
        &mut self,
        expr: &'a Expr<'a>,
        scope: Env<'a>,
        convert: impl FnOnce(&mut Self, &'a Node<'a>) -> Res<'a, &'a Node<'a>>,
    ) -> &'a Node<'a> {
        let node = self.full_expr(expr, scope);
        let converted = self.located(expr.span.start, |sema| sema.nested(false, |sema| convert(sema, node)));
        converted.unwrap_or_else(|why| self.unclear(node.ty, &[node], self.as_doubt(why)))
    }

    /// Like `expr`, but a failure only makes the type unknown, unless validity is the question.
    pub(in crate::sema) fn operand(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) -> Res<'a, &'a Node<'a>> {
        crate::deep(|| self.expr(expr, scope))
            .or_else(|fail| Ok(self.unresolved(&[], expr.span, scope, self.tolerate(fail)?)))
    }

    pub(in crate::sema) fn unresolved(
        &self,
        operands: &[&'a Node<'a>],
        span: Span,
        scope: Env<'a>,
        why: Fail<'a>,
    ) -> &'a Node<'a> {
        self.prvalue(
            self.types.unknown(why),
            Op::Unresolved(self.nodes(operands), self.arena.alloc(Unresolved { span, scope, why })),
        )
    }

    /// Keeps the operands of an operation that failed; `span` is where the operation is named.
    pub(in crate::sema) fn or_unresolved(
        &self,
        node: Res<'a, &'a Node<'a>>,
        operands: &[&'a Node<'a>],
        span: Span,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        node.or_else(|fail| Ok(self.unresolved(operands, span, scope, self.tolerate(fail)?)))
    }

    pub(in crate::sema) fn arguments(
        &mut self,
        exprs: &[&'a Expr<'a>],
        scope: Env<'a>,
    ) -> Res<'a, Arguments<'a>> {
        let mut nodes = Arguments::with_capacity(exprs.len());
        for expr in exprs {
            match expr.kind {
                ExprKind::Expansion(pattern) => {
                    nodes
                        .extend(self.expand(pattern.span, scope, |sema, scope| sema.operand(pattern, scope))?)
                }
                _ => nodes.push(self.operand(expr, scope)?),
            }
        }
        Ok(nodes)
    }

    pub(in crate::sema) fn expr(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) -> Res<'a, &'a Node<'a>> {
        self.located(expr.span.start, |sema| sema.typed(expr, scope))
    }

    fn typed(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) -> Res<'a, &'a Node<'a>> {
        Ok(match expr.kind {
            ExprKind::Integer(value, scalar) => {
                // The parser takes `long` to have 64 bits.
                let scalar = match scalar {
                    Scalar::Long if i32::try_from(value).is_err() => self.types.difference_scalar(),
                    Scalar::UnsignedLong if u32::try_from(value).is_err() => self.types.size_scalar(),
                    _ => scalar,
                };
                let ty = self.types.scalar(scalar);
                self.prvalue(ty, Op::Constant(Value::Int(wrap(value.into(), ty))))
            }
            ExprKind::Float(value, scalar) => {
                let ty = self.types.scalar(scalar);
                self.prvalue(ty, Op::Constant(Value::Float(round(value, ty))))
            }
            ExprKind::String(text) => match self.string_element(expr.span) {
                Scalar::Char => self.string(text, Scalar::Char),
                element if element == Scalar::Char8 || text.is_ascii() => self.string(text, element),
                _ => return self.unknown("a wide string is not all ASCII"),
            },
            ExprKind::Null => {
                let ty = self.types.get(Kind::Null);
                self.prvalue(ty, Op::Constant(Value::Null))
            }
            ExprKind::UserLiteral { suffix, digits, value } => {
                self.user_literal(suffix, digits, value, scope)?
            }
            ExprKind::This => {
                self.this(scope).map_or_else(|| self.unknown("'this' is outside a member"), Ok)?
            }
            ExprKind::Name(name) => match self.resolve(name, scope, Want::Any) {
                Ok(entity) => self.entity_node(entity, last_part(name), None, scope)?,
                Err(fail) => self.predefined_name(last_part(name).id).ok_or(fail)?,
            },
            ExprKind::Paren(inner) => crate::deep(|| self.expr(inner, scope))?,
            ExprKind::Prefix(op, operand) => self.written_prefix(op, operand, expr.span, scope)?,
            ExprKind::Postfix(op, operand) => {
                let node = self.operand(operand, scope)?;
                let result = self.located(operand.span.end, |sema| sema.postfix(op, node, scope));
                self.or_unresolved(result, &[node], Span { start: operand.span.end, ..expr.span }, scope)?
            }
            ExprKind::Binary(op, left, right) => {
                let operands = [self.operand(left, scope)?, self.operand(right, scope)?];
                let result = self.located(left.span.end, |sema| {
                    let result = sema.binary(op, operands[0], operands[1], scope);
                    sema.blame(result, Mistake::Binary(op, operands[0].ty, operands[1].ty))
                });
                self.or_unresolved(
                    result,
                    &operands,
                    Span { start: left.span.end, end: right.span.start },
                    scope,
                )?
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let condition = self.operand(condition, scope)?;
                let then = then.map_or(Ok(condition), |then| self.operand(then, scope))?;
                let otherwise = self.operand(otherwise, scope)?;
                self.conditional(condition, then, otherwise)?
            }
            ExprKind::Call(callee, args) => self.call(callee, args, expr.span, scope)?,
            ExprKind::Launch { kernel, configuration, args } => {
                let mut operands = self.arguments(configuration, scope)?;
                operands.push(self.call(kernel, args, expr.span, scope)?);
                self.runtime(Scalar::Void, &operands)
            }
            ExprKind::Index(array, index) => {
                let operands = [self.operand(array, scope)?, self.operand(index, scope)?];
                let result = self.subscript(operands[0], operands[1], scope);
                let result = self.blame(result, Mistake::Subscript(operands[0].ty));
                self.or_unresolved(result, &operands, Span::default(), scope)?
            }
            ExprKind::Member { object, arrow, name } => {
                let node = self.operand(object, scope)?;
                let result = self.member(node, arrow, name, scope);
                self.or_unresolved(result, &[node], Span { start: object.span.end, ..expr.span }, scope)?
            }
            ExprKind::Cast(kind, ty, operand) => {
                let node = self.operand(operand, scope)?;
                let result = self.resolve_type(ty, scope).and_then(|ty| self.cast(kind, node, ty));
                self.or_unresolved(result, &[node], Span { end: operand.span.start, ..expr.span }, scope)?
            }
            ExprKind::Construct(written, init) => {
                let ty = self.type_for_init(written, init, scope)?;
                self.temporary(ty, init, expr.span, scope)?
            }
            ExprKind::List(items) => {
                let (items, ty) = (self.arguments(items, scope)?, self.types.get(Kind::Pending));
                self.prvalue(ty, Op::List(self.nodes(&items)))
            }
            ExprKind::Designated(designator, value) => {
                let (value, ty) = (self.operand(value, scope)?, self.types.get(Kind::Pending));
                let name = if let Designator::Field(name) = designator { name } else { sym::EMPTY };
                self.prvalue(ty, Op::Designated(name, value))
            }
            ExprKind::Fold { op, before, after } => self.fold(op, before, after, expr.span, scope)?,
            ExprKind::SizeOf(operand) | ExprKind::AlignOf(operand) => {
                let layout = self.operand_layout(operand, scope);
                let is_size = matches!(expr.kind, ExprKind::SizeOf(_));
                self.constant_or_unclear(
                    layout.map(|it| if is_size { it.size } else { it.align }.into()),
                    self.types.size_scalar(),
                )?
            }
            ExprKind::SizeOfPack(name) => {
                let length = pack_length(name, scope).unwrap_or_else(|| {
                    self.find(name, expr.span.start, scope, Want::Any)
                        .and_then(|_| self.unknown_about("'{}' is no pack", name))
                });
                self.constant_or_unclear(length.map(|it| it as i128), self.types.size_scalar())?
            }
            ExprKind::NoExcept(operand) => {
                let is_noexcept = self.is_noexcept(operand, scope);
                self.constant_or_unclear(is_noexcept.map(i128::from), Scalar::Bool)?
            }
            ExprKind::Intrinsic(name, args) => self.type_intrinsic(name, args, scope)?,
            ExprKind::OffsetOf(ty, path) => {
                let offset = self.offset_of(ty, path, scope);
                self.constant_or_unclear(offset, self.types.size_scalar())?
            }
            ExprKind::Generic(control, arms) => self.generic_selection(control, arms, scope)?,
            ExprKind::Lambda { call, init_captures } => self.lambda(call, init_captures, scope)?,
            ExprKind::Requires(params, requirements) => {
                let holds = self.requirements_hold(params, requirements, scope);
                self.constant_or_unclear(holds.map(i128::from), Scalar::Bool)?
            }
            ExprKind::Statements(statements) => self.statement_expr(statements, scope),
            ExprKind::New { placement, ty, init } => self.new_expr(placement, ty, init, expr.span, scope)?,
            ExprKind::Delete(operand) => self.delete_expr(operand, scope)?,
            ExprKind::Throw(Some(operand)) => {
                let operand = self.operand(operand, scope)?;
                self.runtime(Scalar::Void, &[operand])
            }
            ExprKind::Throw(None) => self.runtime(Scalar::Void, &[]),
            ExprKind::Expansion(_) | ExprKind::Unknown => {
                return self.unknown("an expression was not understood");
            }
        })
    }

    pub(in crate::sema) fn runtime(&mut self, scalar: Scalar, operands: &[&'a Node<'a>]) -> &'a Node<'a> {
        let ty = self.types.scalar(scalar);
        self.prvalue(ty, Op::Runtime(self.nodes(operands)))
    }

    /// A constant whose type is known even where its value is not.
    pub(in crate::sema) fn constant_or_unclear(
        &mut self,
        value: Res<'a, i128>,
        scalar: Scalar,
    ) -> Res<'a, &'a Node<'a>> {
        let ty = self.types.scalar(scalar);
        match value {
            Ok(value) => Ok(self.integer(value, scalar)),
            Err(fail) => Ok(self.unclear(ty, &[], self.tolerate(fail)?)),
        }
    }

    /// One prefix counts for all of the adjacent literals.
    fn string_element(&self, literals: Span) -> Scalar {
        let prefixed = |literal: &str| match literal.split_once('"')?.0.trim_end_matches('R') {
            "L" => Some(Scalar::WideChar),
            "u" => Some(Scalar::Char16),
            "U" => Some(Scalar::Char32),
            "u8" if self.is_cpp && self.stream.dialect.standard >= 2020 => Some(Scalar::Char8),
            _ => None,
        };
        self.tokens(literals).iter().find_map(|token| prefixed(token.sym.text())).unwrap_or(Scalar::Char)
    }

    pub(in crate::sema) fn string(&mut self, text: &'a [u8], element: Scalar) -> &'a Node<'a> {
        let space = match self.stream.dialect.is_opencl() {
            true => Space::OpenCl(OpenClSpace::Constant),
            false => Space::Default,
        };
        let element =
            self.types.scalar(element).qualified(Quals { is_const: self.is_cpp, space, ..Quals::NONE });
        let ty = self.types.array(element, Some(text.len() as u64 + 1));
        self.node(ty, Category::Lvalue, Op::String(text))
    }

    /// `T(args)` and `T{args}`.
    pub(in crate::sema) fn temporary(
        &mut self,
        ty: Ty<'a>,
        init: Init<'a>,
        span: Span,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        match init {
            Init::Parens(&[only]) if ty.class().is_none() && !matches!(only.kind, ExprKind::Expansion(_)) => {
                let node = self.operand(only, scope)?;
                let result = self.cast(CastKind::CStyle, node, ty);
                self.or_unresolved(result, &[node], Span { end: only.span.start, ..span }, scope)
            }
            _ if self.probing => self.initialize(ty, init, scope),
            _ => Ok(self.deferred(ty, init, span, scope)),
        }
    }

    fn statement_expr(&mut self, statements: &'a [Stmt<'a>], scope: Env<'a>) -> &'a Node<'a> {
        let inside = statements.iter().fold(scope, |scope, statement| self.scope_after(statement, scope));
        let ty = match statements.last().map(|last| last.kind) {
            Some(StmtKind::Expr(last)) => self.full_expr(last, inside).ty,
            _ => self.types.scalar(Scalar::Void),
        };
        let ty = self.types.decayed(ty);
        self.prvalue(ty, Op::Statements(statements, scope))
    }

    fn generic_selection(
        &mut self,
        control: &'a Expr<'a>,
        arms: &'a [(Option<&'a Type<'a>>, &'a Expr<'a>)],
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let control = self.expr(control, scope)?.ty;
        let control = self.types.decayed(control);
        let mut chosen = None;
        for &(ty, arm) in arms {
            match ty {
                Some(ty) if self.resolve_type(ty, scope)?.same(control)? => return self.expr(arm, scope),
                Some(_) => {}
                None => chosen = Some(arm),
            }
        }
        let Some(arm) = chosen else { return self.invalid("no arm of '_Generic' matches") };
        self.expr(arm, scope)
    }

    pub(in crate::sema) fn void(&mut self) -> &'a Node<'a> {
        let ty = self.types.scalar(Scalar::Void);
        self.prvalue(ty, Op::Constant(Value::Stateless))
    }
}
