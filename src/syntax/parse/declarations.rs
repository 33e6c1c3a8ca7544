//! Whole declarations.

use super::attributes::Decor;
use super::declarators::{Declarator, Naming};
use super::names::ReadName;
use super::reader::{List, Reader};
use super::specifiers::{Owner, Specs};
use crate::source::sym;
use crate::syntax::ast::*;
use crate::syntax::keywords;
use crate::syntax::meaning::Meaning;
use crate::syntax::outline::ItemKind;
use crate::syntax::pragmas::Subject;

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Site {
    /// It is an item of the outline.
    Item,
    /// In a local class.
    Member,
    Block,
    /// In the parentheses of `if`, `for` and the like. It leaves what follows it, even a `;`.
    Header,
}

impl<'a> Reader<'_, 'a> {
    /// Reads the item, apart from what the skimmer has set aside.
    pub fn item_declarations(&mut self) -> &'a [&'a Decl<'a>] {
        let Span { start, end } = self.item.span;
        match (self.item.kind, self.item.body) {
            (ItemKind::Function | ItemKind::Instantiation, Some(body)) => {
                self.load(&[Span { start, end: body.start }])
            }
            (ItemKind::Class, Some(body)) if body.end - body.start > 1 => {
                self.load(&[Span { start, end: body.start + 1 }, Span { start: body.end - 1, end }]);
            }
            _ => self.load(&[self.item.span]),
        }
        let is_readable = self.item.kind != ItemKind::Unknown;
        let declared = if is_readable { self.declaration(Site::Item) } else { None };
        declared.unwrap_or_else(|| {
            let name = self.parser.outline.names(self.id).first().map(|&name| self.simple_name(name, start));
            let decor = Decor { specifiers: self.item.specifiers, ..Decor::default() };
            let unknown = Decl { name, span: self.item.span, ..self.decl(0, DeclKind::Unknown, &decor) };
            self.slice(&[self.alloc(unknown)])
        })
    }

    /// A nameless declaration from the token at `start`. One that is an item has the item's span.
    pub fn decl(&self, start: usize, kind: DeclKind<'a>, decor: &Decor<'a>) -> Decl<'a> {
        let span = if self.is_enclosed { self.span_from(start) } else { self.item.span };
        let attributes = self.slice(&decor.attributes);
        Decl { kind, name: None, heads: &[], specifiers: decor.specifiers, attributes, span }
    }

    /// Items are found through the outline instead.
    pub fn declare_local(&mut self, read: &ReadName<'a>, meaning: Meaning) {
        if let Some(name) = read.identifier().filter(|_| self.is_enclosed) {
            self.locals.declare(name, meaning);
        }
    }

    pub fn declaration(&mut self, site: Site) -> Option<&'a [&'a Decl<'a>]> {
        self.nested(|this| {
            let start = this.at;
            let mut specs = Specs::default();
            if matches!(site, Site::Item | Site::Member) {
                specs.decor.specifiers = this.access;
            }
            this.prefix(&mut specs)?;
            let declared = match this.peek() {
                sym::USING | sym::NAMESPACE | sym::CONCEPT | sym::STATIC_ASSERT | sym::ASM => {
                    this.keyword_declarations(start, &mut specs, site)?
                }
                _ => this.simple_declaration(start, &mut specs, site)?,
            };
            Some(this.slice(&declared))
        })
    }

    /// `static int a = 1, *b;`
    fn simple_declaration(
        &mut self,
        start: usize,
        specs: &mut Specs<'a>,
        site: Site,
    ) -> Option<List<&'a Decl<'a>>> {
        let mut declared = List::new();
        let read = self.specifiers(Owner::Declaration, specs).and_then(|()| {
            declared.extend(specs.declared);
            self.declarators(start, specs, site, &mut declared)
        });
        // A class stands even if what follows its braces is broken.
        if read.is_none() {
            specs.declared.filter(|_| site == Site::Item)?;
            declared.push(self.alloc(self.decl(start, DeclKind::Unknown, &Decor::default())));
        }
        Some(declared)
    }

    /// Template heads, and what may come before them or before `using` and the like.
    fn prefix(&mut self, specs: &mut Specs<'a>) -> Option<()> {
        let mut heads = List::new();
        loop {
            self.attributes(&mut specs.decor)?;
            match self.peek() {
                sym::EXTENSION => drop(self.bump()),
                sym::ANY_SPECIFIER if self.spelling() == sym::EXTERN => {
                    specs.decor.specifiers |= keywords::specifier(self.bump());
                    self.eat(sym::ANY_STRING);
                }
                sym::TEMPLATE => {
                    self.bump();
                    match self.peek() {
                        sym::LESS => heads.push(self.template_head()?),
                        _ => specs.decor.specifiers |= Specifiers::INSTANTIATION,
                    }
                }
                _ => break,
            }
        }
        specs.heads = self.slice(&heads);
        Some(())
    }

    pub fn end_of_declaration(&mut self, site: Site) -> Option<()> {
        (site == Site::Header || self.eat(sym::SEMI) || site == Site::Item && self.is_at_close())
            .then_some(())
    }

    pub fn as_constructor(&self, name: Name<'a>) -> Name<'a> {
        let mut parts = List::from_slice(name.parts);
        if let Some(last) = parts.last_mut() {
            *last = NamePart { id: sym::CONSTRUCTOR, args: None, ..*last };
        }
        Name { parts: self.slice(&parts), ..name }
    }

    fn declarators(
        &mut self,
        start: usize,
        specs: &Specs<'a>,
        site: Site,
        declared: &mut List<&'a Decl<'a>>,
    ) -> Option<()> {
        if self.peek() == sym::SEMI || self.is_at_close() && specs.declared.is_some() {
            // `friend T;`
            if let Some(TypeKind::Named(name)) = specs.base
                && specs.decor.specifiers.contains(Specifiers::FRIEND)
            {
                let class = self.alloc(Class {
                    tag: Tag::Class,
                    bases: &[],
                    base_specifiers: &[],
                    members: Members::Undefined,
                });
                declared.push(self.alloc(Decl {
                    name: Some(name),
                    ..self.decl(start, DeclKind::Class(class), &specs.decor)
                }));
            }
            return self.end_of_declaration(site);
        }
        loop {
            let naming = self.naming(specs, site, declared.is_empty());
            let decl = self.init_declarator(start, specs, site, naming)?;
            declared.push(decl);
            if matches!(decl.kind, DeclKind::Function(Function { body: BodyRef::Parsed(_), .. })) {
                return Some(());
            }
            if !self.eat(sym::COMMA) {
                return self.end_of_declaration(site);
            }
        }
    }

    fn naming(&self, specs: &Specs<'a>, site: Site, is_first: bool) -> Naming {
        let is_member = site == Site::Member || site == Site::Item && self.class_name.is_some();
        match (site, self.item.kind) {
            _ if !self.is_cpp || is_member || specs.is_typedef || specs.base.is_none() => Naming::Named,
            (Site::Item, ItemKind::Function | ItemKind::Instantiation) if is_first => Naming::Named,
            (Site::Item, ItemKind::Variable) if is_first => Naming::Initialized,
            (Site::Header, _) => Naming::Initialized,
            _ => Naming::MaybeInitialized,
        }
    }

    /// A declarator with its initialiser or body.
    fn init_declarator(
        &mut self,
        start: usize,
        specs: &Specs<'a>,
        site: Site,
        naming: Naming,
    ) -> Option<&'a Decl<'a>> {
        let invented = self.invented.len();
        let mut declarator = self.declarator(specs, naming)?;
        let old_style = self.opt_old_style_parameters(site);
        self.trailing_decor(&mut declarator.decor)?;
        let ty = self.declared_type(specs, &declarator);
        let mut name = declarator.name.map(|read| read.name);
        let mut heads = specs.heads;
        if let Some(read) = declarator.name.filter(|_| self.is_cpp || site != Site::Member) {
            let meaning = if specs.is_typedef { Meaning::TYPE } else { Meaning::VALUE };
            self.declare_local(&read, meaning.template_if(!heads.is_empty()));
        }
        let pos = self.pieces[start].pos;
        let kind = match ty.kind {
            _ if specs.is_typedef => DeclKind::Alias(ty),
            TypeKind::Function(signature) => {
                let read = declarator.name?;
                let class_heads =
                    read.name.parts.iter().rev().skip(1).filter(|part| part.args.is_some()).count();
                heads = self.with_invented(heads, heads.len() > class_heads, invented);
                let has_own_name =
                    specs.base.is_some() || matches!(read.last(), sym::DESTRUCTOR | sym::CONVERSION);
                if !has_own_name && self.item.kind == ItemKind::DeductionGuide && site == Site::Item {
                    DeclKind::DeductionGuide(signature)
                } else {
                    if !has_own_name {
                        name =
                            Some(self.names_constructor(read.name).then(|| self.as_constructor(read.name))?);
                    }
                    self.apply_pragmas(Subject::Function, pos, &mut declarator.decor);
                    let signature = self.with_old_style(signature, &old_style);
                    DeclKind::Function(self.function(signature, site, &mut declarator.decor)?)
                }
            }
            _ => {
                specs.base?;
                self.apply_pragmas(Subject::Variable, pos, &mut declarator.decor);
                self.variable(ty, site, &mut declarator)?
            }
        };
        Some(self.alloc(Decl { name, heads, ..self.decl(start, kind, &declarator.decor) }))
    }

    fn variable(
        &mut self,
        ty: &'a Type<'a>,
        site: Site,
        declarator: &mut Declarator<'a>,
    ) -> Option<DeclKind<'a>> {
        declarator.bindings.iter().for_each(|&name| self.locals.declare(name, Meaning::VALUE));
        let is_member = matches!(site, Site::Item | Site::Member);
        let bit_width = if is_member && self.eat(sym::COLON) { Some(self.conditional()?) } else { None };
        self.attributes(&mut declarator.decor)?;
        let init = if self.eat(sym::ASSIGN) {
            let is_followed =
                |this: &Self| matches!(this.peek(), sym::COMMA | sym::SEMI) || this.is_at_close();
            let value = self.attempt(|this| this.assignment().filter(|_| is_followed(this)));
            Init::Copy(value.unwrap_or_else(|| self.expr_until(sym::SEMI, |_| None)))
        } else if self.is_cpp {
            self.opt_direct_init()?
        } else {
            Init::None
        };
        let variable = self.alloc(Variable { ty, init, bit_width });
        Some(match declarator.bindings {
            [] => DeclKind::Variable(variable),
            names => DeclKind::Bindings(names, variable),
        })
    }

    /// `(a, b)`, `{a, b}` or nothing.
    pub fn opt_direct_init(&mut self) -> Option<Init<'a>> {
        match self.peek() {
            sym::L_PAREN => self.arguments().map(Init::Parens),
            sym::L_BRACE => self.braced_list().map(Init::Braces),
            _ => Some(Init::None),
        }
    }
}
