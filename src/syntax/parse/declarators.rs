//! Declarators and type names.

use super::attributes::{Decor, Space};
use super::names::{ReadName, Role};
use super::parameters::FunctionSuffix;
use super::reader::{List, Reader};
use super::scopes::Context;
use super::specifiers::{Owner, Specs};
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;
use crate::syntax::keywords;
use crate::syntax::meaning::Meaning;
use crate::syntax::undefined_macros::looks_like_macro;

/// What a declarator may hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    /// A name; a `(` after it starts parameters.
    Named,
    /// A name; a `(` after it starts an initialiser, unless only parameters fit.
    MaybeInitialized,
    /// A name; a `(` after it starts an initialiser.
    Initialized,
    Parameter,
    Abstract,
    /// Abstract, where an expression might stand instead: `int(x)` is a type only if `x` is.
    Doubtful,
    /// After `operator` or `new`.
    PointersOnly,
}

/// One step from the specifiers' type to the declared one.
#[derive(Clone, Copy)]
enum Layer<'a> {
    Pointer(Qualifiers, Space<'a>),
    BlockPointer(Qualifiers),
    MemberPointer(Name<'a>, Qualifiers),
    Reference(RefKind),
    Array(Option<&'a Expr<'a>>),
    Function(FunctionSuffix<'a>),
}

pub(super) struct Declarator<'a> {
    pub name: Option<ReadName<'a>>,
    /// `[a, b]`
    pub bindings: &'a [Symbol],
    pub is_pack: bool,
    /// The specifiers', and its own.
    pub decor: Decor<'a>,
    /// Nearest to the name first.
    layers: List<Layer<'a>>,
}

impl Declarator<'_> {
    /// `auto (*f)() -> T`
    pub fn has_trailing_result(&self) -> bool {
        matches!(self.layers.last(), Some(Layer::Function(suffix)) if suffix.trailing.is_some())
    }
}

impl<'a> Reader<'_, 'a> {
    /// `const int *(*)[3]`
    pub fn type_id(&mut self, naming: Naming) -> Option<&'a Type<'a>> {
        self.decorated_type_id(naming, Decor::default())
    }

    /// A type to which attributes that were written before it apply.
    pub fn decorated_type_id(&mut self, naming: Naming, decor: Decor<'a>) -> Option<&'a Type<'a>> {
        self.nested(|this| {
            let mut specs = Specs::default();
            specs.decor = decor;
            this.specifiers(Owner::TypeId, &mut specs)?;
            specs.base?;
            let mut declarator = this.declarator(&specs, naming)?;
            this.attributes(&mut declarator.decor)?;
            Some(this.declared_type(&specs, &declarator))
        })
    }

    pub fn declarator(&mut self, specs: &Specs<'a>, naming: Naming) -> Option<Declarator<'a>> {
        let decor = specs.decor.clone();
        let mut declarator =
            Declarator { name: None, bindings: &[], is_pack: false, decor, layers: List::new() };
        self.declarator_level(&mut declarator, naming)?;
        Some(declarator)
    }

    pub fn declared_type(&self, specs: &Specs<'a>, declarator: &Declarator<'a>) -> &'a Type<'a> {
        let conversion = declarator.name.and_then(|read| read.conversion);
        let base = conversion.unwrap_or_else(|| self.base_type(specs, declarator.decor.vector));
        let ty = declarator.layers.iter().rev().fold(base, |inner, &layer| {
            let qualified = |kind, qualifiers| self.alloc(Type { kind, qualifiers });
            match layer {
                Layer::Pointer(qualifiers, space) => {
                    self.in_space(qualified(TypeKind::Pointer(inner), qualifiers), space)
                }
                Layer::BlockPointer(qualifiers) => qualified(TypeKind::BlockPointer(inner), qualifiers),
                Layer::MemberPointer(class, qualifiers) => {
                    qualified(TypeKind::MemberPointer { class, pointee: inner }, qualifiers)
                }
                Layer::Reference(RefKind::Lvalue) => self.ty(TypeKind::Reference(inner)),
                Layer::Reference(RefKind::Rvalue) => self.ty(TypeKind::RvalueReference(inner)),
                Layer::Array(length) => self.ty(TypeKind::Array(inner, length)),
                Layer::Function(suffix) => self.ty(TypeKind::Function(self.alloc(suffix.signature(inner)))),
            }
        });
        if matches!(ty.kind, TypeKind::Function(_)) { ty } else { self.in_space(ty, declarator.decor.space) }
    }

    /// Pointers, then a name or a level in parentheses, then arrays and parameters.
    fn declarator_level(&mut self, declarator: &mut Declarator<'a>, naming: Naming) -> Option<()> {
        let mut pointers = List::new();
        self.attributes(&mut declarator.decor)?;
        while let Some(pointer) = self.attempt(|this| this.pointer(&mut declarator.decor)) {
            self.deepen()?;
            pointers.push(pointer);
        }
        if naming != Naming::PointersOnly {
            self.declarator_core(declarator, naming)?;
            while let Some(suffix) = self.opt_suffix(declarator, naming)? {
                self.deepen()?;
                declarator.layers.push(suffix);
            }
        }
        declarator.layers.extend(pointers.into_iter().rev());
        Some(())
    }

    /// `* const`, `&`, `^` or `A::*`
    fn pointer(&mut self, decor: &mut Decor<'a>) -> Option<Layer<'a>> {
        let kind = self.peek();
        let class = match kind {
            sym::STAR | sym::CARET => None,
            sym::AMP | sym::AND_AND if self.is_cpp => None,
            sym::ANY_NAME if self.is_cpp && matches!(self.peek_at(1), sym::SCOPE | sym::LESS) => {
                let class = self.name(Role::Type)?.name;
                self.take(sym::SCOPE).filter(|_| self.peek() == sym::STAR)?;
                Some(class)
            }
            _ => return None,
        };
        self.bump();
        let mut qualifiers = Qualifiers::default();
        loop {
            self.attributes(decor)?;
            match self.peek() {
                sym::ANY_QUALIFIER | sym::ATOMIC => keywords::qualify(&mut qualifiers, self.bump()),
                sym::ANY_NAME if self.peek_at(1) == sym::ANY_NAME && looks_like_macro(self.spelling()) => {
                    self.bump();
                    decor.specifiers |= Specifiers::UNKNOWN_MACRO;
                }
                _ => break,
            }
        }
        Some(match (kind, class) {
            (_, Some(class)) => Layer::MemberPointer(class, qualifiers),
            (sym::AMP, _) => Layer::Reference(RefKind::Lvalue),
            (sym::AND_AND, _) => Layer::Reference(RefKind::Rvalue),
            (sym::CARET, _) => Layer::BlockPointer(qualifiers),
            _ => Layer::Pointer(qualifiers, std::mem::take(&mut decor.space)),
        })
    }

    fn declarator_core(&mut self, declarator: &mut Declarator<'a>, naming: Naming) -> Option<()> {
        let is_abstract = matches!(naming, Naming::Abstract | Naming::Doubtful);
        let needs_name = !is_abstract && naming != Naming::Parameter;
        declarator.is_pack |= naming == Naming::Parameter && self.is_cpp && self.eat(sym::ELLIPSIS);
        match self.peek() {
            sym::L_PAREN if needs_name || self.starts_inner_declarator(naming) => {
                let inner = if needs_name { Naming::Named } else { naming };
                let doubts = self.doubts_parameters || naming == Naming::MaybeInitialized;
                let level =
                    |this: &mut Self| this.doubting(doubts, |this| this.declarator_level(declarator, inner));
                self.nested(|this| this.enclosed(sym::L_PAREN, level))
            }
            sym::ANY_NAME if naming == Naming::Parameter => {
                let at = self.pos();
                let id = self.bump();
                let (name, meaning) = (self.simple_name(id, at), Meaning::VALUE);
                declarator.name =
                    Some(ReadName { name, meaning, context: Context::Lexical, conversion: None });
                Some(())
            }
            sym::L_BRACKET if needs_name && self.is_cpp => {
                declarator.bindings =
                    self.enclosed(sym::L_BRACKET, |this| this.separated(|it| it.take(sym::ANY_NAME)))?;
                (!declarator.bindings.is_empty()).then_some(())
            }
            sym::COLON if naming == Naming::Named => Some(()),
            _ if needs_name => {
                let read = self.name(Role::Type)?;
                self.enter_qualifier(&read);
                declarator.name = Some(read);
                Some(())
            }
            _ => Some(()),
        }
    }

    /// After `a::b`, the rest of an item sees the members of `a`.
    pub fn enter_qualifier(&mut self, read: &ReadName<'a>) {
        if let Context::In(scope) = read.context
            && !self.is_enclosed
            && !self.item.specifiers.contains(Specifiers::FRIEND)
        {
            self.scope = scope;
        }
    }

    /// Where no name is needed, tells `(*)(int)` from `(int)`.
    fn starts_inner_declarator(&mut self, naming: Naming) -> bool {
        self.ahead(|this| {
            this.at += 1;
            this.skip_attributes()?;
            match this.peek() {
                sym::STAR | sym::AMP | sym::AND_AND | sym::CARET => Some(true),
                sym::L_PAREN | sym::L_BRACKET => Some(naming != Naming::Doubtful || !this.is_cpp),
                sym::ANY_NAME if this.attempt(|this| this.pointer(&mut Decor::default())).is_some() => {
                    Some(true)
                }
                sym::ANY_NAME if naming == Naming::Parameter => {
                    let is_alone = matches!(this.peek_at(1), sym::R_PAREN | sym::L_BRACKET);
                    Some(is_alone && !this.find(Context::Lexical, this.spelling()).meaning.is_type())
                }
                _ => None,
            }
        }) == Some(true)
    }

    /// The outer `None` is a failure.
    fn opt_suffix(&mut self, declarator: &mut Declarator<'a>, naming: Naming) -> Option<Option<Layer<'a>>> {
        if self.peek() == sym::L_BRACKET {
            self.attributes(&mut declarator.decor)?;
        }
        let is_first = declarator.layers.is_empty();
        let decor = &mut declarator.decor;
        Some(match (self.peek(), naming) {
            (sym::L_BRACKET, _) => Some(Layer::Array(self.array_length()?)),
            (sym::L_PAREN, Naming::Initialized) if is_first => None,
            (sym::L_PAREN, Naming::MaybeInitialized) if is_first => {
                self.attempt(|this| this.function_suffix(true, decor)).map(Layer::Function)
            }
            (sym::L_PAREN, _) => {
                let is_doubtful =
                    (naming == Naming::Doubtful || self.doubts_parameters) && is_first && self.is_cpp;
                Some(Layer::Function(self.function_suffix(is_doubtful, decor)?))
            }
            _ => None,
        })
    }

    /// `[static const 3]`, `[*]` or `[]`
    pub fn array_length(&mut self) -> Option<Option<&'a Expr<'a>>> {
        self.enclosed(sym::L_BRACKET, |this| {
            while matches!(this.peek(), sym::ANY_QUALIFIER | sym::ANY_SPECIFIER) {
                this.bump();
            }
            if this.peek() == sym::STAR && this.at + 1 == this.close {
                this.bump();
            }
            if this.is_at_close() { Some(None) } else { this.subscript().map(Some) }
        })
    }

    /// Whether a type starts here, going by keywords and by what is known of a name.
    pub fn starts_evident_type(&mut self) -> bool {
        let names_type = |this: &mut Self| {
            let read = this.name(Role::Leading)?;
            let only_follows_types = matches!(this.peek(), sym::ANY_NAME | sym::ANY_QUALIFIER | sym::AUTO);
            Some(read.meaning.is_type() || only_follows_types || keywords::is_type_transform(read.last()))
        };
        match self.peek() {
            sym::DECLTYPE if !self.decltype_starts_name() => true,
            sym::ANY_NAME | sym::SCOPE | sym::DECLTYPE => self.ahead(names_type) == Some(true),
            kind => keywords::starts_specifiers(kind) || self.is_at_attribute(),
        }
    }
}
