//! Argument lists and braced initialisers.

use super::reader::Reader;
use crate::source::sym;
use crate::syntax::ast::*;

impl<'a> Reader<'_, 'a> {
    /// `(a, b...)`
    pub fn arguments(&mut self) -> Option<&'a [&'a Expr<'a>]> {
        self.enclosed(sym::L_PAREN, |this| {
            this.separated(|this| Some(this.expr_until(sym::COMMA, Self::element)))
        })
    }

    /// `{a, .b = c, [1] = d}`
    pub fn braced_list(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let read = |this: &mut Self| Some(this.expr_until(sym::COMMA, Self::designated));
        let elements = self.enclosed(sym::L_BRACE, |this| this.separated(read))?;
        Some(self.expr(start, ExprKind::List(elements)))
    }

    fn element(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let value = self.assignment()?;
        Some(if self.eat(sym::ELLIPSIS) { self.expr(start, ExprKind::Expansion(value)) } else { value })
    }

    fn designated(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let is_lambda = || {
            self.is_cpp
                && !matches!(self.piece(self.after_group()).kind, sym::ASSIGN | sym::DOT | sym::L_BRACKET)
        };
        let designator = match self.peek() {
            sym::DOT => {
                self.bump();
                Designator::Field(self.take(sym::ANY_NAME)?)
            }
            sym::ANY_NAME if self.peek_at(1) == sym::COLON => Designator::Field(self.bump()),
            sym::L_BRACKET if !is_lambda() => {
                Designator::Index(self.enclosed(sym::L_BRACKET, Self::index_or_range)?)
            }
            _ => return self.element(),
        };
        let is_last = self.eat(sym::ASSIGN) || self.eat(sym::COLON);
        let value = if is_last { self.assignment()? } else { self.nested(Self::designated)? };
        Some(self.expr(start, ExprKind::Designated(designator, value)))
    }

    /// `1` or `1 ... 3`
    fn index_or_range(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let low = self.nested(Self::conditional)?;
        if !self.eat(sym::ELLIPSIS) {
            return Some(low);
        }
        let high = self.nested(Self::conditional)?;
        Some(self.expr(start, ExprKind::Binary(sym::ELLIPSIS, low, high)))
    }
}
