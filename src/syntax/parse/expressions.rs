//! Operators, by precedence.

use super::names::Role;
use super::reader::{Angles, List, Reader};
use crate::source::operators::{ASSIGNMENT, COMMA, LOGICAL_OR, precedence};
use crate::source::sym;
use crate::syntax::ast::*;

/// `>>>` comes as one piece for each character.
const LAUNCH_CLOSE_PIECES: usize = 3;

impl<'a> Reader<'_, 'a> {
    /// The precedence of the next token, if it is a binary operator here.
    fn peek_precedence(&self) -> Option<u8> {
        let (operator, pieces) = self.peek_operator();
        let closes = match self.angles {
            Angles::Template => self.peek() == sym::GREATER && operator != sym::GREATER_EQ,
            Angles::Launch => (0..LAUNCH_CLOSE_PIECES).all(|ahead| self.peek_at(ahead) == sym::GREATER),
            Angles::None => false,
        };
        // An operator before `...` belongs to a fold.
        precedence(operator).filter(|_| !closes && self.peek_at(pieces) != sym::ELLIPSIS)
    }

    /// `a, b`
    pub fn expression(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let mut left = self.assignment()?;
        while self.peek_precedence() == Some(COMMA) {
            self.bump();
            let right = self.assignment()?;
            self.deepen()?;
            left = self.expr(start, ExprKind::Binary(sym::COMMA, left, right));
        }
        Some(left)
    }

    /// `a = b`, `throw a` or `{a, b}`
    pub fn assignment(&mut self) -> Option<&'a Expr<'a>> {
        self.nested(|this| {
            let start = this.at;
            let kind = match this.peek() {
                sym::L_BRACE => return this.braced_list(),
                sym::THROW => {
                    this.bump();
                    let is_bare =
                        matches!(this.peek(), sym::SEMI | sym::COMMA | sym::COLON) || this.is_at_close();
                    ExprKind::Throw(if is_bare { None } else { Some(this.assignment()?) })
                }
                sym::CO_YIELD => ExprKind::Prefix(this.bump(), this.assignment()?),
                _ => {
                    let left = this.conditional()?;
                    if this.peek_precedence() != Some(ASSIGNMENT) {
                        return Some(left);
                    }
                    ExprKind::Binary(this.take_operator(), left, this.assignment()?)
                }
            };
            Some(this.expr(start, kind))
        })
    }

    /// `a ? b : c`
    pub fn conditional(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let condition = self.binary(LOGICAL_OR)?;
        if !self.eat(sym::QUESTION) {
            return Some(condition);
        }
        let then = if self.peek() == sym::COLON { None } else { Some(self.expression()?) };
        self.take(sym::COLON)?;
        let otherwise = self.assignment()?;
        Some(self.expr(start, ExprKind::Conditional { condition, then, otherwise }))
    }

    fn binary(&mut self, weakest: u8) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let mut left = self.unary()?;
        while let Some(precedence) = self.peek_precedence().filter(|&it| it >= weakest) {
            let operator = self.take_operator();
            let right = self.nested(|this| this.binary(precedence + 1))?;
            self.deepen()?;
            left = self.expr(start, ExprKind::Binary(operator, left, right));
        }
        Some(left)
    }

    pub fn operand(&mut self) -> Option<&'a Expr<'a>> {
        self.nested(Self::unary)
    }

    fn unary(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let kind = match self.peek() {
            sym::PLUS
            | sym::MINUS
            | sym::STAR
            | sym::AMP
            | sym::AND_AND
            | sym::BANG
            | sym::TILDE
            | sym::PLUS_PLUS
            | sym::MINUS_MINUS
            | sym::REAL
            | sym::IMAG
            | sym::CO_AWAIT => ExprKind::Prefix(self.take_operator(), self.operand()?),
            sym::EXTENSION => {
                self.bump();
                return self.operand();
            }
            sym::SIZEOF if self.peek_at(1) == sym::ELLIPSIS => {
                self.advance_to(self.at + 2);
                ExprKind::SizeOfPack(self.enclosed(sym::L_PAREN, |this| this.take(sym::ANY_NAME))?)
            }
            sym::SIZEOF => ExprKind::SizeOf(self.measured()?),
            sym::ALIGNOF => ExprKind::AlignOf(self.measured()?),
            sym::NOEXCEPT => {
                self.bump();
                ExprKind::NoExcept(self.parenthesized()?)
            }
            sym::SCOPE if matches!(self.peek_at(1), sym::NEW | sym::DELETE) => {
                self.bump();
                self.unary()?.kind
            }
            sym::NEW => self.new_expression()?,
            sym::DELETE => {
                self.bump();
                self.attempt(|this| this.enclosed(sym::L_BRACKET, |_| Some(())));
                ExprKind::Delete(self.operand()?)
            }
            sym::L_PAREN if let Some(ty) = self.attempt(Self::cast_type) => return self.cast(start, ty),
            _ => return self.primary().and_then(|primary| self.postfix(start, primary)),
        };
        Some(self.expr(start, kind))
    }

    pub fn postfix(&mut self, start: usize, mut left: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
        loop {
            let kind = match self.peek() {
                sym::L_PAREN => ExprKind::Call(left, self.arguments()?),
                sym::L_BRACKET if !self.is_at_attribute() => {
                    ExprKind::Index(left, self.enclosed(sym::L_BRACKET, Self::subscript)?)
                }
                sym::DOT | sym::ARROW => {
                    let arrow = self.bump() == sym::ARROW;
                    ExprKind::Member { object: left, arrow, name: self.name(Role::Member)?.name }
                }
                sym::PLUS_PLUS | sym::MINUS_MINUS => ExprKind::Postfix(self.bump(), left),
                sym::LAUNCH_OPEN => {
                    let configuration = self.in_angles(Angles::Launch, Self::launch_configuration)?;
                    ExprKind::Launch { kernel: left, configuration, args: self.arguments()? }
                }
                _ => return Some(left),
            };
            self.deepen()?;
            left = self.expr(start, kind);
        }
    }

    /// The inside of `[..]`, which may be met as an index and as an array's length.
    pub fn subscript(&mut self) -> Option<&'a Expr<'a>> {
        let read = |this: &mut Self| Some(this.expr_until(sym::EOF, Self::expression));
        self.memoized(self.close, |this| &mut this.expression_memo, read)
    }

    /// `<<<grid, block>>>`
    fn launch_configuration(&mut self) -> Option<&'a [&'a Expr<'a>]> {
        let mut values = List::new();
        while self.eat(if values.is_empty() { sym::LAUNCH_OPEN } else { sym::COMMA }) {
            values.push(self.assignment()?);
        }
        (0..LAUNCH_CLOSE_PIECES).all(|_| self.eat(sym::GREATER)).then(|| self.slice(&values))
    }

    /// `(a)`, without a node for the parentheses.
    pub fn parenthesized(&mut self) -> Option<&'a Expr<'a>> {
        self.enclosed(sym::L_PAREN, |this| Some(this.expr_until(sym::EOF, Self::expression)))
    }

    /// The inside of `(a)`, `(a + ...)`, `(... + a)` or `(a + ... + b)`.
    pub fn paren_or_fold(&mut self) -> Option<ExprKind<'a>> {
        let before = if self.peek() == sym::ELLIPSIS { None } else { Some(self.expression()?) };
        let mut op = match before {
            Some(inner) if self.is_at_close() => return Some(ExprKind::Paren(inner)),
            Some(_) => self.take_operator(),
            None => sym::EMPTY,
        };
        self.take(sym::ELLIPSIS)?;
        let mut after = None;
        if !self.is_at_close() {
            op = self.take_operator();
            after = Some(self.assignment()?);
        }
        precedence(op).map(|_| ExprKind::Fold { op, before, after })
    }
}
