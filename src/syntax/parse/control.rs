//! `if`, `switch`, `while` and `for`, whose parentheses can hold declarations.

use super::declarations::Site;
use super::reader::{List, Reader};
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;

/// The statements that `if (init; T x = c)` and the like put before themselves.
type Preamble<'a> = List<Stmt<'a>>;

impl<'a> Reader<'_, 'a> {
    /// `if`, `switch`, `while` or `for`, in a block with what its parentheses declare.
    pub fn headed_statement(&mut self) -> Option<StmtKind<'a>> {
        let start = self.at;
        let mut preamble = Preamble::new();
        let kind = match self.bump() {
            sym::FOR => self.for_statement(&mut preamble)?,
            sym::IF => self.if_statement(&mut preamble)?,
            sym::SWITCH => StmtKind::Switch(self.header(&mut preamble)?, self.substatement()),
            _ => StmtKind::Loop {
                condition: Some(self.header(&mut preamble)?),
                step: None,
                body: self.substatement(),
            },
        };
        if preamble.is_empty() {
            return Some(kind);
        }
        preamble.push(Stmt { kind, span: self.span_from(start) });
        Some(StmtKind::Block(self.slice(&preamble)))
    }

    fn if_statement(&mut self, preamble: &mut Preamble<'a>) -> Option<StmtKind<'a>> {
        let is_constexpr = self.spelling() == sym::CONSTEXPR && self.eat(sym::ANY_SPECIFIER);
        let condition =
            if self.peek() == sym::L_PAREN { self.header(preamble)? } else { self.consteval_condition()? };
        let then = self.substatement();
        let otherwise = self.eat(sym::ELSE).then(|| self.substatement());
        Some(StmtKind::If { is_constexpr, condition, then, otherwise })
    }

    /// `consteval` or `!consteval`, as a call of `__builtin_is_constant_evaluated`.
    fn consteval_condition(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let is_negated = self.eat(sym::BANG);
        let name = self.simple_name(Symbol::identifier("__builtin_is_constant_evaluated"), self.pos());
        (self.bump() == sym::CONSTEVAL).then_some(())?;
        let call = self.expr(start, ExprKind::Call(self.expr(start, ExprKind::Name(name)), &[]));
        Some(if is_negated { self.expr(start, ExprKind::Prefix(sym::BANG, call)) } else { call })
    }

    /// `(init; condition)`
    fn header(&mut self, preamble: &mut Preamble<'a>) -> Option<&'a Expr<'a>> {
        self.enclosed(sym::L_PAREN, |this| {
            if this.semicolons_ahead() > 0 {
                this.init_statement(preamble);
            }
            Some(this.condition(preamble, sym::EOF))
        })
    }

    /// How many there are directly within the current brackets.
    fn semicolons_ahead(&self) -> usize {
        self.top_level(self.at, self.close).filter(|&kind| kind == sym::SEMI).count()
    }

    fn init_statement(&mut self, preamble: &mut Preamble<'a>) {
        let start = self.at;
        if !self.eat(sym::SEMI) {
            let kind = self.attempt(Self::declaration_or_expression).unwrap_or_else(|| {
                let unknown = self.expr_until(sym::SEMI, |_| None);
                self.eat(sym::SEMI);
                StmtKind::Expr(unknown)
            });
            preamble.push(Stmt { kind, span: self.span_from(start) });
        }
    }

    /// An expression, or a declaration, which goes to the preamble and is then named.
    fn condition(&mut self, preamble: &mut Preamble<'a>, end: Symbol) -> &'a Expr<'a> {
        let start = self.at;
        self.expr_until(end, |this| {
            let declared = this.attempt(|this| {
                (this.is_cpp && this.starts_declaration(Site::Header)).then_some(())?;
                let declared = this.declaration(Site::Header)?;
                let decl = declared.last()?;
                let DeclKind::Variable(Variable { init: Init::Copy(_) | Init::Braces(_), .. }) = decl.kind
                else {
                    return None;
                };
                (this.is_at_close() || this.peek() == end).then_some((declared, decl.name?))
            });
            let Some((declared, name)) = declared else { return this.expression() };
            preamble.push(Stmt { kind: StmtKind::Decls(declared), span: this.span_from(start) });
            Some(this.expr(start, ExprKind::Name(name)))
        })
    }

    fn for_statement(&mut self, preamble: &mut Preamble<'a>) -> Option<StmtKind<'a>> {
        enum Header<'a> {
            Counted(Option<&'a Expr<'a>>, Option<&'a Expr<'a>>),
            Range(&'a Decl<'a>, &'a Expr<'a>),
        }
        self.eat(sym::CO_AWAIT);
        let header = self.enclosed(sym::L_PAREN, |this| {
            let semicolons = this.semicolons_ahead();
            if semicolons > 0 {
                this.init_statement(preamble);
            }
            if semicolons < 2
                && let Some(variable) =
                    this.attempt(|it| it.declaration(Site::Header)?.last().filter(|_| it.eat(sym::COLON)))
            {
                return Some(Header::Range(variable, this.expr_until(sym::EOF, Self::expression)));
            }
            let condition = (this.peek() != sym::SEMI).then(|| this.condition(preamble, sym::SEMI));
            this.eat(sym::SEMI);
            Some(Header::Counted(
                condition,
                (!this.is_at_close()).then(|| this.expr_until(sym::EOF, Self::expression)),
            ))
        })?;
        let body = self.substatement();
        Some(match header {
            Header::Counted(condition, step) => StmtKind::Loop { condition, step, body },
            Header::Range(variable, range) => StmtKind::RangeFor { variable, range, body },
        })
    }
}
