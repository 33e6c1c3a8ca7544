//! The declarations that have no declarator: `using`, `namespace a = b`, `concept`, `static_assert` and `asm`.

use super::attributes::Decor;
use super::declarations::Site;
use super::declarators::Naming;
use super::names::Role;
use super::reader::{List, Reader};
use super::specifiers::Specs;
use crate::source::sym;
use crate::syntax::ast::*;
use crate::syntax::meaning::Meaning;

impl<'a> Reader<'_, 'a> {
    /// There is more than one only in `using a::b, c::d;`.
    pub fn keyword_declarations(
        &mut self,
        start: usize,
        specs: &mut Specs<'a>,
        site: Site,
    ) -> Option<List<&'a Decl<'a>>> {
        let mut declared = List::new();
        let (mut kind, mut name) = self.keyword_declaration(&mut specs.decor)?;
        loop {
            declared.push(self.alloc(Decl {
                name,
                heads: specs.heads,
                ..self.decl(start, kind, &specs.decor)
            }));
            if !matches!(kind, DeclKind::Using { .. }) || !self.eat(sym::COMMA) {
                return self.end_of_declaration(site).map(|()| declared);
            }
            (kind, name) = self.using_declarator()?;
        }
    }

    fn keyword_declaration(&mut self, decor: &mut Decor<'a>) -> Option<(DeclKind<'a>, Option<Name<'a>>)> {
        if self.peek() == sym::ASM {
            return Some((DeclKind::Asm(self.asm()?), None));
        }
        let keyword = self.peek();
        self.bump();
        match (keyword, self.peek()) {
            (sym::STATIC_ASSERT, _) => {
                let (&condition, rest) = self.arguments()?.split_first()?;
                Some((DeclKind::StaticAssert { condition, message: rest.last().copied() }, None))
            }
            (sym::USING, sym::NAMESPACE | sym::ENUM) => {
                let kind =
                    if self.bump() == sym::ENUM { DeclKind::UsingEnum } else { DeclKind::UsingNamespace };
                Some((kind, Some(self.name(Role::Type)?.name)))
            }
            (sym::USING, next)
                if next != sym::ANY_NAME || matches!(self.peek_at(1), sym::SCOPE | sym::LESS) =>
            {
                self.using_declarator()
            }
            _ => {
                let read = self.name(Role::Type)?;
                self.attributes(decor)?;
                self.take(sym::ASSIGN)?;
                let (kind, meaning) = match keyword {
                    sym::NAMESPACE => {
                        (DeclKind::NamespaceAlias(self.name(Role::Type)?.name), Meaning::NAMESPACE)
                    }
                    sym::CONCEPT => {
                        (DeclKind::Concept(self.expr_until(sym::SEMI, Self::conditional)), Meaning::CONCEPT)
                    }
                    _ => (DeclKind::Alias(self.aliased_type(decor)), Meaning::TYPE),
                };
                self.declare_local(&read, meaning);
                Some((kind, Some(read.name)))
            }
        }
    }

    fn aliased_type(&mut self, decor: &Decor<'a>) -> &'a Type<'a> {
        let decor = Decor { vector: decor.vector, space: decor.space, ..Decor::default() };
        let ty = self.until(sym::SEMI, |this| this.decorated_type_id(Naming::Abstract, decor));
        ty.unwrap_or_else(|_| self.ty(TypeKind::Unknown))
    }

    /// `typename a::b...`
    fn using_declarator(&mut self) -> Option<(DeclKind<'a>, Option<Name<'a>>)> {
        let is_type = self.eat(sym::TYPENAME);
        let read = self.name(Role::Type)?;
        let expands = self.eat(sym::ELLIPSIS);
        self.skip_attributes()?;
        if self.class_name.is_some() && self.names_constructor(read.name) {
            return Some((DeclKind::Using { expands }, Some(self.as_constructor(read.name))));
        }
        self.locals
            .declare(read.last(), if is_type { Meaning::TYPE } else { read.meaning | Meaning::GUESSED });
        Some((DeclKind::Using { expands }, Some(read.name)))
    }
}
