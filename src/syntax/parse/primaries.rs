//! Expressions that hold no operator of their own.

use super::declarators::Naming;
use super::names::Role;
use super::reader::{Angles, List, Reader};
use super::specifiers::{Owner, Specs};
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;
use crate::syntax::meaning::Meaning;
use crate::syntax::outline::ItemKind;

/// What an intrinsic takes at one position.
#[derive(Clone, Copy)]
enum Slot {
    Type,
    Value,
    Either,
}

impl<'a> Reader<'_, 'a> {
    pub fn primary(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let kind = match self.peek() {
            sym::ANY_NAME | sym::SCOPE | sym::OPERATOR => self.named()?,
            sym::DECLTYPE if self.decltype_starts_name() => self.named()?,
            sym::ANY_LITERAL => self.literal(),
            sym::ANY_STRING => self.string(),
            sym::TRUE | sym::FALSE => ExprKind::Integer((self.bump() == sym::TRUE).into(), Scalar::Bool),
            sym::NULLPTR => self.take(sym::NULLPTR).map(|_| ExprKind::Null)?,
            sym::THIS => self.take(sym::THIS).map(|_| ExprKind::This)?,
            sym::L_PAREN if self.peek_at(1) == sym::L_BRACE => {
                return self.once(Self::statement_expression);
            }
            sym::L_PAREN => self.enclosed(sym::L_PAREN, |this| {
                Some(this.until(sym::EOF, Self::paren_or_fold).unwrap_or(ExprKind::Unknown))
            })?,
            sym::L_BRACKET if self.is_cpp => {
                return self.once(Self::lambda);
            }
            sym::CARET => return self.once(Self::block_literal),
            sym::STATIC_CAST => self.named_cast(CastKind::Static)?,
            sym::CONST_CAST => self.named_cast(CastKind::Const)?,
            sym::REINTERPRET_CAST => self.named_cast(CastKind::Reinterpret)?,
            sym::DYNAMIC_CAST => self.named_cast(CastKind::Dynamic)?,
            sym::TYPEID => ExprKind::Intrinsic(self.bump(), self.intrinsic_arguments(&[Slot::Either])?),
            sym::GENERIC_SELECTION => self.generic_selection()?,
            sym::REQUIRES => self.nested(Self::requires_expression)?,
            sym::ANY_TYPE_WORD | sym::TYPENAME | sym::DECLTYPE | sym::TYPEOF | sym::AUTO | sym::BIT_INT
                if self.is_cpp =>
            {
                let mut specs = Specs::default();
                self.specifiers(Owner::TypeId, &mut specs)?;
                let init = self.opt_direct_init().filter(|init| !matches!(init, Init::None))?;
                ExprKind::Construct(self.base_type(&specs, None), init)
            }
            _ => return None,
        };
        Some(self.expr(start, kind))
    }

    /// A name, `T{..}`, or an intrinsic that takes types.
    fn named(&mut self) -> Option<ExprKind<'a>> {
        let read = self.name(Role::Operand)?;
        let is_declared = read.meaning.contains(Meaning::VALUE) && !read.meaning.contains(Meaning::GUESSED);
        let undeclared = read.identifier().filter(|_| !is_declared);
        Some(match self.peek() {
            sym::L_BRACE if self.is_cpp => {
                ExprKind::Construct(self.ty(TypeKind::Named(read.name)), Init::Braces(self.braced_list()?))
            }
            sym::L_PAREN
                if let Some(name) = undeclared
                    && matches!(name.text(), "__builtin_offsetof" | "offsetof") =>
            {
                self.enclosed(sym::L_PAREN, Self::offset_of)?
            }
            sym::L_PAREN
                if let Some(name) = undeclared
                    && let Some(slots) = self.intrinsic_slots(name) =>
            {
                ExprKind::Intrinsic(name, self.intrinsic_arguments(slots)?)
            }
            _ => ExprKind::Name(read.name),
        })
    }

    /// `T, a.b[1]`
    fn offset_of(&mut self) -> Option<ExprKind<'a>> {
        let read = |this: &mut Self| {
            let ty = this.type_id(Naming::Abstract)?;
            this.take(sym::COMMA)?;
            let mut path = List::from_slice(&[Designator::Field(this.take(sym::ANY_NAME)?)]);
            while !this.is_at_close() {
                path.push(match this.take(sym::DOT) {
                    Some(_) => Designator::Field(this.take(sym::ANY_NAME)?),
                    None => Designator::Index(this.enclosed(sym::L_BRACKET, Self::subscript)?),
                });
            }
            Some(ExprKind::OffsetOf(ty, this.slice(&path)))
        };
        Some(self.until(sym::EOF, read).unwrap_or(ExprKind::Unknown))
    }

    /// The last slot repeats.
    fn intrinsic_slots(&self, name: Symbol) -> Option<&'static [Slot]> {
        Some(match name.text() {
            "__builtin_bit_cast" => &[Slot::Type, Slot::Value],
            "__builtin_convertvector" | "__builtin_astype" | "__builtin_va_arg" => &[Slot::Value, Slot::Type],
            "__builtin_types_compatible_p" | "__builtin_is_virtual_base_of" | "__array_rank" => &[Slot::Type],
            "__builtin_is_implicit_lifetime" | "__builtin_structured_binding_size" => &[Slot::Type],
            "__array_extent" => &[Slot::Type, Slot::Value],
            "vec_step" | "__builtin_vectorelements" | "__datasizeof" => &[Slot::Either],
            _ if self.is_type_trait(name) => &[Slot::Type],
            _ => return None,
        })
    }

    /// Libraries have functions and tag types that are named like the compiler's traits.
    fn is_type_trait(&self, name: Symbol) -> bool {
        let outline = self.parser.outline;
        ["__is_", "__has_", "__reference_"].iter().any(|prefix| name.text().starts_with(prefix))
            && self.is_cpp
            && self.peek_at(1) != sym::R_PAREN
            && outline.named(name).all(|item| outline.item(item).kind != ItemKind::Function)
    }

    fn intrinsic_arguments(&mut self, slots: &[Slot]) -> Option<&'a [TemplateArg<'a>]> {
        let mut slots = slots.iter().chain(slots.last().into_iter().cycle());
        self.enclosed(sym::L_PAREN, |this| {
            this.separated(|this| {
                let slot = slots.next()?;
                let read = |this: &mut Self| match slot {
                    Slot::Type => this.type_id(Naming::Abstract).map(TypeOrExpr::Type),
                    Slot::Value => this.assignment().map(TypeOrExpr::Expr),
                    Slot::Either => this.type_or_operand(),
                };
                let argument = this.until(sym::COMMA, |this| this.expandable(read)).unwrap_or_else(|span| {
                    let value = TypeOrExpr::Expr(this.unknown_expr(span));
                    TemplateArg { value, expands: false, span }
                });
                Some(argument)
            })
        })
    }

    /// `static_cast<T>(x)`
    fn named_cast(&mut self, kind: CastKind) -> Option<ExprKind<'a>> {
        self.bump();
        self.take(sym::LESS)?;
        let ty = self.in_angles(Angles::Template, |this| this.type_id(Naming::Abstract))?;
        self.take(sym::GREATER)?;
        Some(ExprKind::Cast(kind, ty, self.parenthesized()?))
    }

    /// `_Generic(x, int: a, default: b)`
    fn generic_selection(&mut self) -> Option<ExprKind<'a>> {
        self.bump();
        self.enclosed(sym::L_PAREN, |this| {
            let selector = this.expr_until(sym::COMMA, Self::assignment);
            this.take(sym::COMMA)?;
            let choices = this.separated(|this| {
                let ty = if this.eat(sym::DEFAULT) { None } else { Some(this.type_id(Naming::Abstract)?) };
                this.take(sym::COLON)?;
                Some((ty, this.expr_until(sym::COMMA, Self::assignment)))
            })?;
            Some(ExprKind::Generic(selector, choices))
        })
    }

    /// `({ .. })`
    fn statement_expression(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let statements = self.enclosed(sym::L_PAREN, Self::block)?;
        Some(self.expr(start, ExprKind::Statements(statements)))
    }
}
