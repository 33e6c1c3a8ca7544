//! Steps over what cannot be read, losing as little as possible around it.

use super::reader::Reader;
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;

impl<'a> Reader<'_, 'a> {
    /// Reads something that `end` or the closing bracket must follow. If that fails, skips to there and
    /// returns the span.
    pub fn until<T>(&mut self, end: Symbol, read: impl FnOnce(&mut Self) -> Option<T>) -> Result<T, Span> {
        let is_over = |this: &Self| this.is_at_close() || this.peek() == end;
        let start = self.at;
        let read = |this: &mut Self| this.doubting(false, read);
        self.attempt(|this| read(this).filter(|_| is_over(this))).ok_or_else(|| {
            self.recoveries += 1;
            while !is_over(self) {
                self.skip_group();
            }
            self.span_from(start)
        })
    }

    /// Like `until`, with an `Unknown` expression for a failure.
    pub fn expr_until(
        &mut self,
        end: Symbol,
        read: impl FnOnce(&mut Self) -> Option<&'a Expr<'a>>,
    ) -> &'a Expr<'a> {
        self.until(end, read).unwrap_or_else(|span| self.unknown_expr(span))
    }

    pub fn unknown_expr(&self, span: Span) -> &'a Expr<'a> {
        self.alloc(Expr { kind: ExprKind::Unknown, span })
    }

    /// Skips a statement or declaration that was not understood, and returns its span.
    pub fn skip_unknown(&mut self) -> Span {
        let start = self.at;
        while !self.is_at_close() {
            let kind = self.peek();
            self.skip_group();
            let goes_on = matches!(self.peek(), sym::SEMI | sym::COMMA | sym::DOT | sym::L_PAREN);
            if kind == sym::SEMI || kind == sym::L_BRACE && !goes_on || starts_statement(self.peek()) {
                break;
            }
        }
        self.span_from(start)
    }
}

/// Whether a token of this kind can only be the start of a statement.
pub(super) fn starts_statement(kind: Symbol) -> bool {
    use sym::{BREAK, CASE, CONTINUE, DO, FOR, GOTO, IF, RETURN, SWITCH, WHILE};
    matches!(kind, IF | FOR | WHILE | DO | SWITCH | CASE | RETURN | BREAK | CONTINUE | GOTO)
}
