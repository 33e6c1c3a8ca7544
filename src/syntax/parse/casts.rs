//! The expressions that may hold a type: casts, `sizeof` and `new`.

use super::declarators::Naming;
use super::names::{Role, starts_operand};
use super::reader::{List, Reader};
use crate::source::sym;
use crate::syntax::ast::*;
use crate::syntax::keywords;

impl<'a> Reader<'_, 'a> {
    /// `sizeof` or `alignof`, and its operand.
    pub fn measured(&mut self) -> Option<TypeOrExpr<'a>> {
        self.bump();
        let ty = self.attempt(|this| {
            let ty = this.enclosed(sym::L_PAREN, Self::plausible_type)?;
            let goes_on = matches!(this.peek(), sym::L_BRACE | sym::L_BRACKET | sym::DOT | sym::ARROW);
            (!goes_on).then_some(ty)
        });
        ty.map(TypeOrExpr::Type).or_else(|| self.operand().map(TypeOrExpr::Expr))
    }

    /// A type, unless this is more likely an expression. A name that was never declared is a type.
    fn plausible_type(&mut self) -> Option<&'a Type<'a>> {
        if self.starts_evident_type() {
            return self.type_id(Naming::Doubtful);
        }
        let meaning = self.ahead(|this| this.name(Role::Leading))?.meaning;
        self.type_id(Naming::Doubtful).filter(|ty| match ty.kind {
            TypeKind::Named(_) => meaning.is_unknown(),
            TypeKind::Array(element, _) => !matches!(element.kind, TypeKind::Named(_) | TypeKind::Array(..)),
            TypeKind::Function(_) => false,
            _ => true,
        })
    }

    /// The operand of `typeof`, `alignas` and the like.
    pub fn type_or_operand(&mut self) -> Option<TypeOrExpr<'a>> {
        let ends = |this: &Self| matches!(this.peek(), sym::COMMA | sym::ELLIPSIS) || this.is_at_close();
        let ty = self.attempt(|this| this.plausible_type().filter(|_| ends(this)));
        ty.map(TypeOrExpr::Type).or_else(|| self.assignment().map(TypeOrExpr::Expr))
    }

    /// `(T)`, if it starts a cast or a compound literal.
    pub fn cast_type(&mut self) -> Option<&'a Type<'a>> {
        let next = self.piece(self.after_group()).kind;
        if starts_operand(next) || next == sym::L_BRACE {
            return self.enclosed(sym::L_PAREN, |this| this.type_id(Naming::Doubtful));
        }
        let is_operand_or_operator = matches!(
            next,
            sym::L_PAREN
                | sym::L_BRACKET
                | sym::PLUS
                | sym::MINUS
                | sym::STAR
                | sym::AMP
                | sym::AND_AND
                | sym::CARET
                | sym::PLUS_PLUS
                | sym::MINUS_MINUS
                | sym::SCOPE
        );
        if !is_operand_or_operator && !next.is_identifier() && next != sym::ANY_QUALIFIER {
            return None;
        }
        self.enclosed(sym::L_PAREN, |this| {
            let is_evident = this.starts_evident_type();
            this.plausible_type().filter(|ty| match ty.kind {
                TypeKind::Function(_) => !this.is_cpp,
                // `(a)(b)` and `(a) - b`, with no declaration of `a`
                TypeKind::Named(Name { parts: [.., last], .. }) => {
                    is_evident || last.id.text().ends_with("_t")
                }
                _ => true,
            })
        })
    }

    /// What follows `(T)`.
    pub fn cast(&mut self, start: usize, ty: &'a Type<'a>) -> Option<&'a Expr<'a>> {
        let init = match self.peek() {
            sym::L_BRACE => Init::Braces(self.braced_list()?),
            sym::L_PAREN if self.starts_vector_literal(ty) => Init::Parens(self.arguments()?),
            _ => {
                let operand = self.operand()?;
                return Some(self.expr(start, ExprKind::Cast(CastKind::CStyle, ty, operand)));
            }
        };
        self.postfix(start, self.expr(start, ExprKind::Construct(ty, init)))
    }

    /// `(a, b)` after `(float2)` in OpenCL.
    fn starts_vector_literal(&self, ty: &Type<'a>) -> bool {
        let may_be_vector = !matches!(ty.kind, TypeKind::Scalar(_) | TypeKind::Pointer(_));
        self.parser.stream.dialect.is_opencl()
            && may_be_vector
            && self.top_level(self.at + 1, self.after_group() - 1).any(|kind| kind == sym::COMMA)
    }

    /// `new (place) T[n](args)`
    pub fn new_expression(&mut self) -> Option<ExprKind<'a>> {
        self.bump();
        let parenthesized = |this: &mut Self| this.enclosed(sym::L_PAREN, Self::plausible_type);
        let after = self.piece(self.after_group()).kind;
        let is_placed = self.peek() == sym::L_PAREN
            && (matches!(after, sym::ANY_NAME | sym::SCOPE | sym::DECLTYPE)
                || keywords::starts_type(after)
                || self.ahead(parenthesized).is_none());
        let placement = if is_placed { self.arguments()? } else { &[] };
        let mut ty = if self.peek() == sym::L_PAREN {
            parenthesized(self)?
        } else {
            self.type_id(Naming::PointersOnly)?
        };
        let mut lengths = List::new();
        while self.peek() == sym::L_BRACKET {
            self.deepen()?;
            lengths.push(self.array_length()?);
        }
        for length in lengths.into_iter().rev() {
            ty = self.ty(TypeKind::Array(ty, length));
        }
        Some(ExprKind::New { placement, ty, init: self.opt_direct_init()? })
    }
}
