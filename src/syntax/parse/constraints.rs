//! `requires` clauses and expressions.

use super::declarators::Naming;
use super::names::Role;
use super::reader::{List, Reader};
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;

impl<'a> Reader<'_, 'a> {
    /// The outer `None` is a failure.
    pub fn opt_requires_clause(&mut self) -> Option<Option<&'a Expr<'a>>> {
        if !self.eat(sym::REQUIRES) {
            return Some(None);
        }
        self.nested(|this| this.constraints(sym::OR_OR)).map(Some)
    }

    /// Operands joined by `operator`, which is `||` or `&&`.
    fn constraints(&mut self, operator: Symbol) -> Option<&'a Expr<'a>> {
        let operand = |this: &mut Self| match operator {
            sym::OR_OR => this.constraints(sym::AND_AND),
            _ => this.constraint(),
        };
        let start = self.at;
        let mut left = operand(self)?;
        while self.eat(operator) {
            let right = operand(self)?;
            self.deepen()?;
            left = self.expr(start, ExprKind::Binary(operator, left, right));
        }
        Some(left)
    }

    /// A declaration or a body follows, so nothing here is a cast or a braced initialiser.
    fn constraint(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        if !matches!(self.peek(), sym::ANY_NAME | sym::SCOPE) || self.peek_at(1) == sym::L_PAREN {
            return self.primary();
        }
        let name = self.name(Role::Type)?.name;
        Some(self.expr(start, ExprKind::Name(name)))
    }

    /// `requires (T x) { .. }`
    pub fn requires_expression(&mut self) -> Option<ExprKind<'a>> {
        self.bump();
        self.scoped(|this| {
            let params = this.opt_parameters()?.params;
            this.enclosed(sym::L_BRACE, |this| {
                let mut requirements = List::new();
                while !this.is_at_close() {
                    requirements.push(
                        this.until(sym::SEMI, Self::requirement)
                            .unwrap_or_else(|span| Requirement::Nested(this.unknown_expr(span))),
                    );
                    this.eat(sym::SEMI);
                }
                Some(ExprKind::Requires(params, this.slice(&requirements)))
            })
        })
    }

    fn requirement(&mut self) -> Option<Requirement<'a>> {
        match self.peek() {
            sym::REQUIRES => {
                self.bump();
                return self.expression().map(Requirement::Nested);
            }
            sym::L_BRACE => {
                let expr = self.enclosed(sym::L_BRACE, Self::expression)?;
                let is_noexcept = self.eat(sym::NOEXCEPT);
                let concept = if self.eat(sym::ARROW) { Some(self.name(Role::Type)?.name) } else { None };
                return Some(Requirement::Expr { expr, is_noexcept, concept });
            }
            sym::TYPENAME => {
                let ty = self
                    .attempt(|this| this.type_id(Naming::PointersOnly).filter(|_| this.peek() == sym::SEMI));
                if let Some(ty) = ty {
                    return Some(Requirement::Type(ty));
                }
            }
            _ => {}
        }
        Some(Requirement::Expr { expr: self.expression()?, is_noexcept: false, concept: None })
    }
}
