//! Function bodies and statements.

use super::attributes::Decor;
use super::declarations::Site;
use super::declarators::Naming;
use super::names::Role;
use super::reader::{List, Reader};
use super::recovery::starts_statement;
use super::scopes::Context;
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;
use crate::syntax::keywords;
use crate::syntax::meaning::Meaning;

impl<'a> Reader<'_, 'a> {
    /// Reads the body that the skimmer has set aside.
    pub fn item_body(&mut self) -> &'a Body<'a> {
        if let Some(Decl { kind: DeclKind::Function(function), heads, .. }) = self.item_declarations().last()
        {
            self.declare_heads(heads);
            self.declare_parameters(function.signature.params);
        }
        let span = self.item.body.unwrap_or(Span { start: self.item.span.end, ..self.item.span });
        self.load(&[span]);
        self.function_body().filter(|_| self.is_at_close()).unwrap_or_else(|| {
            let statements = self.slice(&[Stmt { kind: StmtKind::Unknown, span }]);
            self.alloc(Body { member_inits: &[], statements, span })
        })
    }

    /// `try : a(1) { .. } catch (..) { .. }`
    pub fn function_body(&mut self) -> Option<&'a Body<'a>> {
        let start = self.at;
        let has_handlers = self.eat(sym::TRY);
        let mut member_inits = List::new();
        while self.eat(if member_inits.is_empty() { sym::COLON } else { sym::COMMA }) {
            member_inits.push(self.member_init()?);
        }
        let class_name = self.class_name.take();
        let statements = match has_handlers {
            true => self.try_block().map(|kind| self.slice(&[Stmt { kind, span: self.span_from(start) }])),
            false => self.block(),
        };
        self.class_name = class_name;
        let member_inits = self.slice(&member_inits);
        Some(self.alloc(Body { member_inits, statements: statements?, span: self.span_from(start) }))
    }

    fn member_init(&mut self) -> Option<MemberInit<'a>> {
        let start = self.at;
        let target = self.type_id(Naming::PointersOnly)?;
        let init = self.opt_direct_init()?;
        Some(MemberInit { target, init, expands: self.eat(sym::ELLIPSIS), span: self.span_from(start) })
    }

    /// `{ .. }`
    pub fn block(&mut self) -> Option<&'a [Stmt<'a>]> {
        self.scoped(|this| {
            this.enclosed(sym::L_BRACE, |this| {
                let mut statements = Vec::new();
                while !this.is_at_close() {
                    statements.push(this.statement());
                }
                Some(this.slice(&statements))
            })
        })
    }

    /// Takes at least one token, unless it is at the closing bracket.
    fn statement(&mut self) -> Stmt<'a> {
        let start = self.at;
        let kind = self.attempt(|this| this.nested(Self::statement_kind)).unwrap_or_else(|| {
            if !self.skip_undefined_macro() {
                self.skip_unknown();
            }
            StmtKind::Unknown
        });
        Stmt { kind, span: self.span_from(start) }
    }

    /// The body of `if`, a loop or a label.
    pub fn substatement(&mut self) -> &'a Stmt<'a> {
        let statement = self.scoped(Self::statement);
        self.alloc(statement)
    }

    /// `NAME` or `NAME(..)` where another statement follows with no `;` between.
    fn skip_undefined_macro(&mut self) -> bool {
        self.attempt(|this| {
            let name = this.take(sym::ANY_NAME)?;
            this.skip_parens();
            let next = this.peek();
            let ends = matches!(next, sym::ANY_NAME | sym::L_BRACE)
                || starts_statement(next)
                || keywords::starts_specifiers(next);
            ((ends || this.is_at_close()) && this.find(Context::Lexical, name).meaning.is_unknown())
                .then_some(())
        })
        .is_some()
    }

    fn statement_kind(&mut self) -> Option<StmtKind<'a>> {
        let keyword = self.peek();
        let kind = match keyword {
            sym::L_BRACE => return self.block().map(StmtKind::Block),
            sym::IF | sym::SWITCH | sym::WHILE | sym::FOR => return self.scoped(Self::headed_statement),
            sym::CASE | sym::DEFAULT => return self.labeled(),
            sym::ANY_NAME if self.peek_at(1) == sym::COLON => return self.labeled(),
            sym::TRY => {
                self.bump();
                return self.try_block();
            }
            sym::SEMI => StmtKind::Empty,
            sym::BREAK => self.take(keyword).map(|_| StmtKind::Break)?,
            sym::CONTINUE => self.take(keyword).map(|_| StmtKind::Continue)?,
            sym::RETURN | sym::CO_RETURN => {
                self.bump();
                StmtKind::Return(
                    (self.peek() != sym::SEMI).then(|| self.expr_until(sym::SEMI, Self::expression)),
                )
            }
            sym::GOTO => {
                self.bump();
                StmtKind::Goto(self.take(sym::ANY_NAME).or_else(|| self.expression().map(|_| sym::EMPTY))?)
            }
            sym::DO => {
                self.bump();
                let body = self.substatement();
                let condition = self.attempt(|this| this.take(sym::WHILE).and_then(|_| this.parenthesized()));
                let condition = condition.unwrap_or_else(|| self.expr(self.at, ExprKind::Unknown));
                self.eat(sym::SEMI);
                return Some(StmtKind::DoWhile(body, condition));
            }
            sym::LABEL => {
                self.bump();
                self.expression().map(|_| StmtKind::Empty)?
            }
            sym::ASM => StmtKind::Asm(self.asm()?),
            _ => return self.declaration_or_expression(),
        };
        self.take(sym::SEMI).map(|_| kind)
    }

    pub fn declaration_or_expression(&mut self) -> Option<StmtKind<'a>> {
        let start = self.at;
        while self.eat(sym::EXTENSION) {}
        self.skip_attributes()?;
        let is_decorated = self.at > start;
        if self.starts_declaration(Site::Block) {
            let after_attributes = std::mem::replace(&mut self.at, start);
            if let Some(declared) = self.attempt(|this| this.declaration(Site::Block)) {
                return Some(StmtKind::Decls(declared));
            }
            self.at = after_attributes;
        }
        if is_decorated {
            return self.nested(Self::statement_kind);
        }
        let expression = self.expression()?;
        self.take(sym::SEMI).map(|_| StmtKind::Expr(expression))
    }

    /// Whether a declaration should be tried before an expression.
    pub fn starts_declaration(&mut self, site: Site) -> bool {
        match self.peek() {
            sym::USING | sym::NAMESPACE | sym::STATIC_ASSERT => true,
            sym::DECLTYPE if !self.decltype_starts_name() => true,
            sym::ANY_NAME | sym::SCOPE | sym::DECLTYPE => {
                self.ahead(|this| {
                    this.name(Role::Leading).map(|read| this.follows_type(read.meaning, read.last(), site))
                }) == Some(true)
            }
            kind => keywords::starts_specifiers(kind) || self.is_at_attribute(),
        }
    }

    /// Whether what comes next is more likely a declarator than the rest of an expression.
    fn follows_type(&mut self, meaning: Meaning, name: Symbol, site: Site) -> bool {
        match self.peek() {
            sym::ANY_NAME | sym::SCOPE | sym::DECLTYPE => true,
            sym::L_PAREN => meaning.is_type() && site == Site::Block || keywords::is_type_transform(name),
            sym::STAR | sym::AMP | sym::AND_AND if meaning.is_type() => true,
            sym::STAR | sym::AMP | sym::AND_AND => {
                let is_surely_value = meaning.is_value() && !meaning.contains(Meaning::GUESSED);
                while matches!(self.peek(), sym::STAR | sym::AMP | sym::AND_AND | sym::ANY_QUALIFIER) {
                    self.bump();
                }
                // As an expression, `a * b;` would be useless and `a * b = c` an error.
                let is_declarator = self.eat(sym::ANY_NAME)
                    && match self.peek() {
                        sym::ASSIGN | sym::COLON | sym::ATTRIBUTE => true,
                        sym::SEMI | sym::COMMA | sym::L_BRACKET => site == Site::Block && !meaning.is_value(),
                        _ => false,
                    };
                is_declarator && !is_surely_value
            }
            kind => keywords::starts_specifiers(kind),
        }
    }

    /// `case 1 ... 3:`, `default:` or `name:`, and the statement after it.
    fn labeled(&mut self) -> Option<StmtKind<'a>> {
        let kind = self.peek();
        let name = self.bump();
        let low = if kind == sym::CASE { Some(self.conditional()?) } else { None };
        let high = if self.eat(sym::ELLIPSIS) { Some(self.conditional()?) } else { None };
        self.take(sym::COLON)?;
        // What a labelled declaration declares stays in scope.
        let empty = Stmt { kind: StmtKind::Empty, span: self.span_from(self.at) };
        let body = if self.is_at_close() { empty } else { self.statement() };
        let body = self.alloc(body);
        Some(match low {
            Some(low) => StmtKind::Case { low, high, body },
            None if kind == sym::DEFAULT => StmtKind::Default(body),
            None => StmtKind::Label(name, body),
        })
    }

    /// `{ .. } catch (T x) { .. }`, after `try`.
    fn try_block(&mut self) -> Option<StmtKind<'a>> {
        let body = (self.peek() == sym::L_BRACE).then(|| self.substatement())?;
        let mut handlers = List::new();
        while self.peek() == sym::CATCH {
            handlers.push(self.scoped(Self::handler)?);
        }
        Some(StmtKind::Try(body, self.slice(&handlers)))
    }

    fn handler(&mut self) -> Option<Stmt<'a>> {
        let start = self.at;
        self.bump();
        let mut statements = List::new();
        for &Param { name, ty, span, .. } in self.parameters()?.params {
            let kind = DeclKind::Variable(self.alloc(Variable { ty, init: Init::None, bit_width: None }));
            let name = (name != sym::EMPTY).then(|| self.simple_name(name, span.start));
            let decl = self.alloc(Decl { name, span, ..self.decl(start, kind, &Decor::default()) });
            statements.push(Stmt { kind: StmtKind::Decls(self.slice(&[decl])), span });
        }
        statements.extend_from_slice(self.block()?);
        Some(Stmt { kind: StmtKind::Block(self.slice(&statements)), span: self.span_from(start) })
    }
}
