//! `struct`, `class`, `union` and `enum` specifiers.

use super::attributes::Decor;
use super::declarations::Site;
use super::declarators::Naming;
use super::names::{ReadName, Role};
use super::reader::{List, Reader};
use super::specifiers::Specs;
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;
use crate::syntax::keywords;
use crate::syntax::meaning::Meaning;
use crate::syntax::pragmas::Subject;
use crate::syntax::undefined_macros::looks_like_macro;

impl<'a> Reader<'_, 'a> {
    /// `struct S : Base { .. }`, `enum class E : int { .. }`, or either's name alone.
    pub fn tagged_type(&mut self, specs: &mut Specs<'a>) -> Option<TypeKind<'a>> {
        let (start, pos) = (self.at, self.pos());
        let key = self.bump();
        let tag = match key {
            sym::STRUCT => Tag::Struct,
            sym::CLASS => Tag::Class,
            sym::UNION => Tag::Union,
            _ => Tag::Enum,
        };
        let scoped = tag == Tag::Enum && (self.eat(sym::CLASS) || self.eat(sym::STRUCT));
        let inherited =
            Specifiers::FRIEND | Specifiers::INSTANTIATION | Specifiers::EXTERN | Specifiers::ACCESS;
        let mut decor = Decor { specifiers: specs.decor.specifiers & inherited, ..Decor::default() };
        let read = self.tag_name(&mut decor)?;
        let name = read.map(|read| read.name);
        let has_colon = self.peek() == sym::COLON
            && (self.is_cpp || tag == Tag::Enum)
            && self.peek_at(1) != sym::ANY_LITERAL;
        let is_alone = self.peek() == sym::SEMI && self.is_outside_parentheses() && !specs.is_typedef;
        if !has_colon && !is_alone && self.peek() != sym::L_BRACE {
            return Some(TypeKind::Tagged(tag, name?));
        }
        if let Some(read) = read.filter(|_| self.is_cpp) {
            self.enter_qualifier(&read);
            self.declare_local(&read, Meaning::TYPE.template_if(!specs.heads.is_empty()));
        }
        let kind = if tag == Tag::Enum {
            DeclKind::Enum(self.enumeration(scoped)?)
        } else {
            self.apply_pragmas(Subject::Class, pos, &mut decor);
            DeclKind::Class(self.class(
                tag,
                read.map_or(sym::EMPTY, |read| read.last()),
                keywords::access(key),
            )?)
        };
        if self.peek() == sym::ATTRIBUTE {
            self.attributes(&mut decor)?;
        }
        let decl = self.alloc(Decl { name, heads: specs.heads, ..self.decl(start, kind, &decor) });
        specs.declared = Some(decl);
        Some(if is_alone { TypeKind::Tagged(tag, name?) } else { TypeKind::Defined(decl) })
    }

    /// In those of a `for`, a `;` ends no declaration of a tag.
    fn is_outside_parentheses(&self) -> bool {
        self.pieces[self.close].kind != sym::R_PAREN
    }

    /// The name after the keyword, among attributes, `final` and undefined macros. The outer `None` is a failure.
    fn tag_name(&mut self, decor: &mut Decor<'a>) -> Option<Option<ReadName<'a>>> {
        self.attributes(decor)?;
        if !matches!(self.peek(), sym::ANY_NAME | sym::SCOPE) {
            return Some(None);
        }
        let first = self.name(Role::Type)?;
        let defined = self.attempt(|this| {
            let mut read = first;
            if looks_like_macro(first.last()) {
                this.skip_parens();
                this.skip_attributes()?;
                if this.peek() == sym::ANY_NAME && this.spelling() != sym::FINAL {
                    read = this.name(Role::Type)?;
                }
            }
            let is_final = this.spelling() == sym::FINAL;
            if is_final {
                this.bump();
            }
            (this.peek() == sym::L_BRACE || this.peek() == sym::COLON && this.is_cpp).then_some(())?;
            decor.specifiers.set(Specifiers::FINAL, is_final);
            Some(read)
        });
        Some(defined.or(Some(first)))
    }

    fn class(&mut self, tag: Tag, name: Symbol, default_access: Specifiers) -> Option<&'a Class<'a>> {
        let (mut bases, mut base_specifiers) = (List::new(), List::new());
        while self.eat(if bases.is_empty() { sym::COLON } else { sym::COMMA }) {
            self.skip_attributes()?;
            base_specifiers.push(self.base_specifiers(default_access));
            bases.push(self.expandable(|this| this.type_id(Naming::PointersOnly).map(TypeOrExpr::Type))?);
        }
        let members = if self.peek() != sym::L_BRACE {
            Members::Undefined
        } else if self.item.body.is_some_and(|body| body.start == self.pos()) {
            self.skip_group();
            Members::Skimmed(self.id)
        } else {
            let around = (self.class_name, self.access);
            (self.class_name, self.access) = (Some(name), default_access);
            let members = self.nested(|this| this.scoped(|this| this.enclosed(sym::L_BRACE, Self::members)));
            (self.class_name, self.access) = around;
            Members::Parsed(members?)
        };
        let (bases, base_specifiers) = (self.slice(&bases), self.slice(&base_specifiers));
        Some(self.alloc(Class { tag, bases, base_specifiers, members }))
    }

    /// `virtual public`
    fn base_specifiers(&mut self, mut access: Specifiers) -> Specifiers {
        let mut sharing = Specifiers::empty();
        loop {
            match self.spelling() {
                sym::VIRTUAL => sharing = keywords::specifier(self.bump()),
                sym::PUBLIC | sym::PROTECTED | sym::PRIVATE => access = keywords::access(self.bump()),
                _ => return access | sharing,
            }
        }
    }

    fn members(&mut self) -> Option<&'a [&'a Decl<'a>]> {
        let mut members = List::new();
        while !self.is_at_close() {
            if matches!(self.peek(), sym::PUBLIC | sym::PROTECTED | sym::PRIVATE) {
                self.access = keywords::access(self.bump());
            } else if matches!(self.peek(), sym::COLON | sym::SEMI) {
                self.bump();
            } else if let Some(declared) = self.attempt(|this| this.declaration(Site::Member)) {
                members.extend_from_slice(declared);
            } else {
                let start = self.at;
                self.skip_unknown();
                members.push(self.alloc(self.decl(start, DeclKind::Unknown, &Decor::default())));
            }
        }
        Some(self.slice(&members))
    }

    fn enumeration(&mut self, scoped: bool) -> Option<&'a Enum<'a>> {
        let underlying = if self.eat(sym::COLON) { Some(self.type_id(Naming::PointersOnly)?) } else { None };
        let mut enumerators = None;
        if self.peek() == sym::L_BRACE {
            let around = self.locals.len();
            enumerators =
                Some(self.enclosed(sym::L_BRACE, |this| this.separated(|it| Some(it.enumerator())))?);
            if scoped {
                self.locals.truncate(around);
            }
        }
        Some(self.alloc(Enum { scoped, underlying, enumerators }))
    }

    /// One that cannot be read has no name, and leaves the values after it unknown.
    fn enumerator(&mut self) -> (Symbol, Option<&'a Expr<'a>>) {
        let enumerator = self.until(sym::COMMA, |this| {
            let name = this.take(sym::ANY_NAME)?;
            this.skip_attributes()?;
            let value = this.eat(sym::ASSIGN).then(|| this.expr_until(sym::COMMA, Self::conditional));
            this.locals.declare(name, Meaning::VALUE);
            Some((name, value))
        });
        enumerator.unwrap_or_else(|span| (sym::EMPTY, Some(self.unknown_expr(span))))
    }
}
