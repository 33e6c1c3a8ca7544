//! The built-in operators.

use crate::sema::mistake::{Conversion, Mistake};
use crate::sema::types::FunctionType;
use crate::sema::{Category, Env, Kind, Node, Op, Res, Sema, Storage, Ty, Value, Variable};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Expr, ExprKind, Scalar, Span};

impl<'a> Sema<'a> {
    pub(in crate::sema) fn written_prefix(
        &mut self,
        op: Symbol,
        operand: &'a Expr<'a>,
        span: Span,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let node = self.operand(operand, scope)?;
        let member_of = match node.op {
            Op::Field(_, &Variable { storage: Storage::Field(class), .. }) => Some(class),
            Op::Function(function) => function.class().filter(|_| function.takes_object()),
            _ => None,
        };
        if let (sym::AMP, ExprKind::Name(name), Some(class)) = (op, operand.kind, member_of)
            && name.parts.len() > 1
        {
            let class = self.class_type(class);
            let pointee = match (node.op, node.ty.kind()) {
                // A lambda's function type is that of the pointer that it converts to, which has no qualifiers.
                (Op::Function(function), Kind::Function(&plain))
                    if let Some(signature) = function.declared.signature() =>
                {
                    self.types
                        .function(FunctionType { this_quals: signature.this_qualifiers.into(), ..plain })
                }
                _ => node.ty,
            };
            let ty = self.types.get(Kind::MemberPointer { class, pointee });
            let value = match node.op {
                Op::Field(_, field) => Value::Member(field),
                _ => self.fold_value(node)?,
            };
            return Ok(self.prvalue(ty, Op::Constant(value)));
        }
        let result = self.prefix(op, node, scope);
        let result = self.blame(result, Mistake::Unary(op, node.ty));
        self.or_unresolved(result, &[node], Span { end: operand.span.start, ..span }, scope)
    }

    pub(in crate::sema) fn prefix(
        &mut self,
        op: Symbol,
        operand: &'a Node<'a>,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        if let Some(call) = self.user_operator(op, &[operand], scope)? {
            return Ok(call);
        }
        match op {
            sym::AMP if matches!(operand.op, Op::Overloads(_)) => Ok(operand),
            sym::AMP => {
                let ty = self.types.pointer(operand.ty);
                Ok(self.prvalue(ty, Op::AddressOf(operand)))
            }
            sym::BANG if !matches!(operand.ty.kind(), Kind::Vector(..)) => {
                let (operand, ty) = (self.converted_to_bool(operand)?, self.truth_type());
                Ok(self.prvalue(ty, Op::Unary(op, operand)))
            }
            sym::PLUS_PLUS | sym::MINUS_MINUS => self.step(op, operand, false, scope),
            _ => {
                let operand = self.builtin_operand(operand)?;
                let ty = self.arithmetic_type(operand)?;
                match (op, ty.kind()) {
                    (sym::STAR, Kind::Pointer(pointee)) if !pointee.is(Scalar::Void) => Ok(self.node(
                        pointee,
                        Category::Lvalue,
                        Op::Deref(self.prvalue(ty, Op::Convert(operand))),
                    )),
                    (sym::PLUS, Kind::Pointer(_)) => Ok(self.prvalue(ty, Op::Convert(operand))),
                    (sym::PLUS | sym::MINUS | sym::TILDE | sym::BANG, _) => {
                        let ty = self.promoted(ty)?;
                        Ok(self.prvalue(ty, Op::Unary(op, self.prvalue(ty, Op::Convert(operand)))))
                    }
                    _ => self.invalid_about("'{}' does not apply to its operand", op),
                }
            }
        }
    }

    pub(in crate::sema) fn postfix(
        &mut self,
        op: Symbol,
        operand: &'a Node<'a>,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let marker = self.integer(0, Scalar::Int);
        match self.user_operator(op, &[operand, marker], scope)? {
            Some(call) => Ok(call),
            None => self.step(op, operand, true, scope),
        }
    }

    fn step(
        &mut self,
        op: Symbol,
        target: &'a Node<'a>,
        yields_old: bool,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let one = self.integer(1, Scalar::Int);
        self.assign(if op == sym::PLUS_PLUS { sym::PLUS } else { sym::MINUS }, target, one, yields_old, scope)
    }

    /// `target op= value`; `op` is `sym::ASSIGN` for a plain assignment.
    pub(in crate::sema) fn assign(
        &mut self,
        op: Symbol,
        target: &'a Node<'a>,
        value: &'a Node<'a>,
        yields_old: bool,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let is_class = target.ty.known()?.class().is_some();
        if target.ty.quals.is_const || !target.is_lvalue() && !is_class || is_class && op != sym::ASSIGN {
            return self.invalid("the target cannot be assigned");
        }
        let value = match op {
            sym::ASSIGN if self.probing => {
                self.check_memberwise_assignment(target, value)?;
                self.convert(value, target.ty.unqualified())?
            }
            sym::ASSIGN => self.convert_in(Conversion::Assignment, value, target.ty.unqualified()),
            _ => {
                let result = self.binary(op, self.prvalue(target.ty, Op::Target), value, scope);
                match result {
                    Ok(result) => self.prvalue(target.ty, Op::Convert(result)),
                    Err(fail) => self.unclear(target.ty, &[value], self.tolerate(fail)?),
                }
            }
        };
        let op = Op::Assign { target, value, yields_old };
        Ok(if yields_old || !self.is_cpp {
            self.prvalue(target.ty, op)
        } else {
            self.node(target.ty, Category::Lvalue, op)
        })
    }

    pub(super) fn truth_type(&mut self) -> Ty<'a> {
        self.types.scalar(if self.is_cpp { Scalar::Bool } else { Scalar::Int })
    }

    pub(in crate::sema) fn binary(
        &mut self,
        op: Symbol,
        left: &'a Node<'a>,
        right: &'a Node<'a>,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let is_vector = |node: &Node<'a>| matches!(node.ty.kind(), Kind::Vector(..));
        let is_control = matches!(op, sym::COMMA | sym::AND_AND | sym::OR_OR);
        match self.user_operator(op, &[left, right], scope) {
            Ok(Some(call)) => return Ok(call),
            Err(fail) if !is_control || self.probing || self.outline.named(op).next().is_some() => {
                return Err(fail);
            }
            _ => {}
        }
        match op {
            sym::COMMA => Ok(self.node(right.ty, right.category, Op::Comma(left, right))),
            sym::AND_AND | sym::OR_OR if !is_vector(left) && !is_vector(right) => {
                let (left, right, ty) =
                    (self.converted_to_bool(left)?, self.converted_to_bool(right)?, self.truth_type());
                Ok(self.prvalue(ty, Op::Logical { stops_at: op == sym::OR_OR, left, right }))
            }
            sym::DOT_STAR | sym::ARROW_STAR => match right.ty.known()?.kind() {
                Kind::MemberPointer { pointee, .. } => {
                    let object =
                        if op == sym::ARROW_STAR { self.prefix(sym::STAR, left, scope)? } else { left };
                    Ok(self.node(pointee, Category::Lvalue, Op::PointedMember(object, right)))
                }
                _ => self.invalid("the operand is no member pointer"),
            },
            _ if let Some(inner) = assigned_operator(op) => self.assign(inner, left, right, false, scope),
            _ if let Some(rewritten) = self.rewritten_comparison(op, left, right, scope)? => Ok(rewritten),
            _ => {
                let (left, right) = (self.builtin_operand(left)?, self.builtin_operand(right)?);
                self.arithmetic(op, left, right)
            }
        }
    }

    fn arithmetic(&mut self, op: Symbol, left: &'a Node<'a>, right: &'a Node<'a>) -> Res<'a, &'a Node<'a>> {
        let (a, b) = (self.arithmetic_type(left)?, self.arithmetic_type(right)?);
        let is_pointer =
            |ty: Ty<'a>| matches!(ty.kind(), Kind::Pointer(_) | Kind::Null | Kind::MemberPointer { .. });
        let (of_left, of_right, mut result) = match (a.kind(), b.kind()) {
            (Kind::Pointer(_), Kind::Pointer(_)) if op == sym::MINUS => {
                (a, b, self.types.scalar(self.types.difference_scalar()))
            }
            (Kind::Pointer(_), _) if matches!(op, sym::PLUS | sym::MINUS) && b.is_number() => (a, b, a),
            (_, Kind::Pointer(_)) if op == sym::PLUS && a.is_number() => {
                return self.arithmetic(op, right, left);
            }
            _ if is_comparison(op) && (is_pointer(a) || is_pointer(b)) => {
                let common = if is_pointer(a) { a } else { b };
                (common, common, common)
            }
            (Kind::Enum(_), Kind::Enum(_)) if is_comparison(op) && a == b => (a, b, a),
            (Kind::Vector(..), _) if b.is_number() || matches!(b.kind(), Kind::Vector(..)) => (a, a, a),
            (_, Kind::Vector(..)) if a.is_number() => (b, b, b),
            _ if matches!(op, sym::SHL | sym::SHR) => {
                let ty = self.promoted(a)?;
                (ty, self.promoted(b)?, ty)
            }
            _ => {
                let common = self.common_number(a, b)?;
                (common, common, common)
            }
        };
        if result.is_floating()
            && matches!(op, sym::PERCENT | sym::AMP | sym::PIPE | sym::CARET | sym::SHL | sym::SHR)
        {
            return self.invalid_about("'{}' does not apply to its operands", op);
        }
        if is_comparison(op) || matches!(op, sym::AND_AND | sym::OR_OR) {
            result = match result.kind() {
                Kind::Vector(element, count, kind) => {
                    let by_size = [Scalar::Char, Scalar::Short, Scalar::Int, self.types.difference_scalar()];
                    let element = by_size[self.layout(element)?.size.ilog2().min(3) as usize];
                    let element = self.types.scalar(element);
                    self.types.get(Kind::Vector(element, count, kind))
                }
                _ => self.truth_type(),
            };
        } else if op == sym::SPACESHIP {
            return self.unknown("'<=>' is not followed");
        }
        let as_type = |node: &'a Node<'a>, ty: Ty<'a>| {
            if node.ty.unqualified() == ty { node } else { self.prvalue(ty, Op::Convert(node)) }
        };
        Ok(self.prvalue(result, Op::Binary(op, as_type(left, of_left), as_type(right, of_right))))
    }
}

pub fn is_comparison(op: Symbol) -> bool {
    matches!(op, sym::LESS | sym::GREATER | sym::LESS_EQ | sym::GREATER_EQ | sym::EQ | sym::NOT_EQ)
}

/// The operator inside an assignment operator.
pub fn assigned_operator(op: Symbol) -> Option<Symbol> {
    Some(match op {
        sym::ASSIGN => sym::ASSIGN,
        sym::PLUS_ASSIGN => sym::PLUS,
        sym::MINUS_ASSIGN => sym::MINUS,
        sym::STAR_ASSIGN => sym::STAR,
        sym::SLASH_ASSIGN => sym::SLASH,
        sym::PERCENT_ASSIGN => sym::PERCENT,
        sym::AMP_ASSIGN => sym::AMP,
        sym::PIPE_ASSIGN => sym::PIPE,
        sym::CARET_ASSIGN => sym::CARET,
        sym::SHL_ASSIGN => sym::SHL,
        sym::SHR_ASSIGN => sym::SHR,
        _ => return None,
    })
}
