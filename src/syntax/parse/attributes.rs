//! Attributes in all their spellings, and those that pragmas push.

use super::reader::{List, Reader};
use super::scopes::Context;
use crate::source::literal::Quoted;
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;
use crate::syntax::keywords;
use crate::syntax::pragmas::Subject;

/// What keywords and attributes say about a declaration.
#[derive(Clone, Default)]
pub(super) struct Decor<'a> {
    pub specifiers: Specifiers,
    pub attributes: List<Attribute<'a>>,
    pub vector: Option<Vector<'a>>,
    pub space: Space<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Vector<'a> {
    Count(&'a Expr<'a>),
    Bytes(&'a Expr<'a>),
}

/// An address space that an attribute gives, and that no type has taken yet.
#[derive(Clone, Copy, Default)]
pub(super) enum Space<'a> {
    #[default]
    None,
    Numbered(&'a Expr<'a>),
    OpenCl(OpenClSpace),
}

impl<'a> Reader<'_, 'a> {
    pub fn is_at_attribute(&self) -> bool {
        match self.peek() {
            sym::L_BRACKET => self.peek_at(1) == sym::L_BRACKET,
            kind => matches!(kind, sym::ATTRIBUTE | sym::ALIGNAS | sym::DECLSPEC),
        }
    }

    /// Any number of `__attribute__((..))`, `[[..]]`, `alignas(..)` and `__declspec(..)`.
    pub fn attributes(&mut self, decor: &mut Decor<'a>) -> Option<()> {
        while self.is_at_attribute() {
            let at = self.pos();
            match self.peek() {
                sym::L_BRACKET => self.attribute_list(sym::L_BRACKET, decor)?,
                sym::ATTRIBUTE => {
                    self.bump();
                    self.attribute_list(sym::L_PAREN, decor)?;
                }
                sym::ALIGNAS => {
                    self.bump();
                    decor.attributes.push(Attribute {
                        name: sym::ALIGNED,
                        args: self.attribute_arguments()?,
                        at,
                    });
                }
                _ => {
                    self.bump();
                    self.skip_parens();
                }
            }
        }
        Some(())
    }

    pub fn skip_attributes(&mut self) -> Option<()> {
        self.attributes(&mut Decor::default())
    }

    fn attribute_list(&mut self, bracket: Symbol, decor: &mut Decor<'a>) -> Option<()> {
        self.enclosed(bracket, |this| {
            this.enclosed(bracket, |this| {
                while !this.is_at_close() {
                    let is_namespace = matches!(this.peek_at(1), sym::SCOPE | sym::COLON);
                    if this.spelling().is_identifier() && this.peek() != sym::USING && !is_namespace {
                        this.attribute(decor)?;
                    } else {
                        this.skip_group();
                    }
                }
                Some(())
            })
        })
    }

    fn attribute(&mut self, decor: &mut Decor<'a>) -> Option<()> {
        let at = self.pos();
        let name = keywords::attribute_name(self.bump());
        let has_arguments = self.peek() == sym::L_PAREN;
        let specifiers = keywords::attribute_specifier(name);
        decor.specifiers |= specifiers;
        match name {
            "ext_vector_type" => decor.vector = Some(Vector::Count(self.parenthesized()?)),
            "vector_size" => decor.vector = Some(Vector::Bytes(self.parenthesized()?)),
            "address_space" => decor.space = Space::Numbered(self.parenthesized()?),
            "opencl_private" => decor.space = Space::OpenCl(OpenClSpace::Private),
            "opencl_global" => decor.space = Space::OpenCl(OpenClSpace::Global),
            "opencl_local" => decor.space = Space::OpenCl(OpenClSpace::Local),
            "opencl_constant" => decor.space = Space::OpenCl(OpenClSpace::Constant),
            "opencl_generic" => decor.space = Space::OpenCl(OpenClSpace::Generic),
            _ if !specifiers.is_empty() => self.skip_parens(),
            _ => {
                let is_read = has_arguments && matches!(name, "target" | "aligned" | "enable_if");
                let args = if is_read { self.attribute_arguments()? } else { &[] };
                self.skip_parens();
                decor.attributes.push(Attribute { name: Symbol::identifier(name), args, at });
            }
        }
        Some(())
    }

    pub fn attribute_arguments(&mut self) -> Option<&'a [TypeOrExpr<'a>]> {
        self.enclosed(sym::L_PAREN, |this| {
            this.separated(|this| {
                let argument = this.until(sym::COMMA, |this| this.expandable(Self::type_or_operand));
                let unknown = |span| TypeOrExpr::Expr(this.unknown_expr(span));
                Some(argument.map_or_else(unknown, |argument| argument.value))
            })
        })
    }

    /// Attributes, assembler labels, `override` and undefined macros after a declarator.
    pub fn trailing_decor(&mut self, decor: &mut Decor<'a>) -> Option<()> {
        loop {
            self.attributes(decor)?;
            match self.peek() {
                sym::ASM => {
                    let at = self.pos();
                    self.bump();
                    decor.attributes.push(Attribute {
                        name: sym::ASM,
                        args: self.attribute_arguments()?,
                        at,
                    });
                }
                sym::ANY_NAME if let Some(specifiers) = keywords::override_specifier(self.spelling()) => {
                    self.bump();
                    decor.specifiers |= specifiers;
                }
                sym::ANY_NAME if self.find(Context::Lexical, self.spelling()).meaning.is_unknown() => {
                    self.bump();
                    self.skip_parens();
                    decor.specifiers |= Specifiers::UNKNOWN_MACRO;
                }
                _ => return Some(()),
            }
        }
    }

    /// Adds what pragmas push onto a declaration at `pos`.
    pub fn apply_pragmas(&self, subject: Subject, pos: Pos, decor: &mut Decor<'a>) {
        let regions = self.parser.outline.pragmas.covering(pos, subject);
        for region in regions.filter(|region| self.parser.is_among(region.targets)) {
            decor.specifiers |= region.specifiers;
            if region.specifiers.is_empty() {
                let at = region.span.start;
                let mut bytes = Vec::new();
                region.strings.iter().for_each(|it| Quoted::new(it.text(), '"').decode_into(&mut bytes));
                let text = Expr {
                    kind: ExprKind::String(self.slice(&bytes)),
                    span: Span { start: at, end: at + 1 },
                };
                let args = if region.strings.is_empty() {
                    &[]
                } else {
                    self.slice(&[TypeOrExpr::Expr(self.alloc(text))])
                };
                decor.attributes.push(Attribute { name: region.name, args, at });
            }
        }
    }

    pub fn in_space(&self, ty: &'a Type<'a>, space: Space<'a>) -> &'a Type<'a> {
        match space {
            Space::None => ty,
            Space::Numbered(number) => self.ty(TypeKind::InSpace(ty, number)),
            Space::OpenCl(space) => {
                self.alloc(Type { qualifiers: Qualifiers { space: Some(space), ..ty.qualifiers }, ..*ty })
            }
        }
    }
}
