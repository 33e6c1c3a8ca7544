//! The part of a declaration before its declarators.

use super::attributes::{Decor, Space, Vector};
use super::declarators::Naming;
use super::names::{ReadName, Role};
use super::reader::Reader;
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;
use crate::syntax::keywords;
use crate::syntax::meaning::Meaning;
use crate::syntax::undefined_macros::{self, looks_like_macro};

/// What the specifiers belong to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Declaration,
    Parameter,
    TypeId,
}

#[derive(Default)]
pub(super) struct Specs<'a> {
    pub decor: Decor<'a>,
    pub heads: &'a [TemplateHead<'a>],
    pub is_typedef: bool,
    /// `None` for constructors and the like.
    pub base: Option<TypeKind<'a>>,
    /// The concept before `auto`.
    pub constraint: Option<Name<'a>>,
    /// The class or enumeration that the specifiers declare.
    pub declared: Option<&'a Decl<'a>>,
    qualifiers: Qualifiers,
    space: Space<'a>,
    words: TypeWords,
    /// `_Atomic` or `_Complex`
    transform: Option<Symbol>,
}

/// The keywords of an arithmetic type, which may come in any order.
#[derive(Clone, Copy, Default, PartialEq)]
struct TypeWords {
    main: Option<Scalar>,
    is_signed: Option<bool>,
    is_short: bool,
    longs: usize,
}

impl TypeWords {
    fn add(&mut self, word: Symbol) {
        self.main = Some(match word {
            sym::SIGNED | sym::SIGNED_GNU | sym::SIGNED_GNU_SHORT => return self.is_signed = Some(true),
            sym::UNSIGNED => return self.is_signed = Some(false),
            sym::SHORT => return self.is_short = true,
            sym::LONG => return self.longs += 1,
            sym::VOID => Scalar::Void,
            sym::BOOL | sym::BOOL_C => Scalar::Bool,
            sym::CHAR => Scalar::Char,
            sym::CHAR8_T => Scalar::Char8,
            sym::CHAR16_T => Scalar::Char16,
            sym::CHAR32_T => Scalar::Char32,
            sym::WCHAR_T => Scalar::WideChar,
            sym::INT128 | sym::INT128_T => Scalar::Int128,
            sym::UINT128_T => Scalar::UnsignedInt128,
            sym::HALF | sym::FP16 => Scalar::Half,
            sym::BF16 => Scalar::BFloat16,
            sym::FLOAT16 => Scalar::Float16,
            sym::FLOAT => Scalar::Float,
            sym::DOUBLE => Scalar::Double,
            sym::FLOAT128 => Scalar::Float128,
            _ => Scalar::Int,
        });
    }

    fn scalar(self) -> Scalar {
        let by_sign = |signed, unsigned| if self.is_signed == Some(false) { unsigned } else { signed };
        match (self.main.unwrap_or(Scalar::Int), self.longs) {
            (Scalar::Char, _) if self.is_signed.is_some() => {
                by_sign(Scalar::SignedChar, Scalar::UnsignedChar)
            }
            (Scalar::Int, _) if self.is_short => by_sign(Scalar::Short, Scalar::UnsignedShort),
            (Scalar::Int, 0) => by_sign(Scalar::Int, Scalar::UnsignedInt),
            (Scalar::Int, 1) => by_sign(Scalar::Long, Scalar::UnsignedLong),
            (Scalar::Int, _) => by_sign(Scalar::LongLong, Scalar::UnsignedLongLong),
            (Scalar::Int128, _) => by_sign(Scalar::Int128, Scalar::UnsignedInt128),
            (Scalar::Double, 1..) => Scalar::LongDouble,
            (other, _) => other,
        }
    }
}

impl<'a> Reader<'_, 'a> {
    /// `static const unsigned int`, `typedef struct { .. }`, `inline a::b<c>`
    pub fn specifiers(&mut self, owner: Owner, specs: &mut Specs<'a>) -> Option<()> {
        loop {
            if owner != Owner::TypeId {
                self.drop_false_type(owner, specs);
            }
            match self.peek() {
                sym::ANY_TYPE_WORD => self.type_word(specs),
                sym::ANY_QUALIFIER => keywords::qualify(&mut specs.qualifiers, self.bump()),
                sym::ANY_SPECIFIER if owner != Owner::TypeId => self.specifier_keyword(specs),
                sym::TYPEDEF if owner == Owner::Declaration => specs.is_typedef = self.eat(sym::TYPEDEF),
                sym::EXTENSION if owner != Owner::TypeId => drop(self.bump()),
                sym::ATOMIC if self.peek_at(1) != sym::L_PAREN => specs.transform = Some(self.bump()),
                sym::BIT_INT => {
                    self.bump();
                    let signed = specs.words.is_signed != Some(false);
                    specs.base = Some(TypeKind::BitInt { signed, bits: self.parenthesized()? });
                }
                _ if self.is_at_attribute() => self.attributes(&mut specs.decor)?,
                _ if specs.base.is_some() => {
                    if owner == Owner::TypeId || !self.opt_second_name(specs) {
                        break;
                    }
                }
                sym::AUTO => specs.base = self.take(sym::AUTO).map(|_| TypeKind::Auto),
                sym::STRUCT | sym::CLASS | sym::UNION | sym::ENUM => {
                    specs.base = Some(self.tagged_type(specs)?)
                }
                sym::ATOMIC => specs.base = Some(self.transform()?),
                sym::TYPEOF => {
                    self.bump();
                    specs.base = Some(TypeKind::TypeOf(self.enclosed(sym::L_PAREN, Self::type_or_operand)?));
                }
                sym::TYPENAME => {
                    self.bump();
                    specs.base = Some(TypeKind::Named(self.name(Role::Type)?.name));
                }
                sym::DECLTYPE if !self.decltype_starts_name() => specs.base = Some(self.decltype()?.kind),
                sym::ANY_NAME
                    if self.peek_at(1) == sym::L_PAREN && keywords::is_type_transform(self.spelling()) =>
                {
                    specs.base = Some(self.transform()?);
                }
                sym::ANY_NAME | sym::SCOPE | sym::DECLTYPE => {
                    if self.attempt(|this| this.first_name(owner, specs)).is_none() {
                        break;
                    }
                }
                _ => break,
            }
        }
        specs.space = std::mem::take(&mut specs.decor.space);
        Some(())
    }

    /// What was taken for the type may turn out to be an undefined macro, or C's storage class `auto`.
    fn drop_false_type(&mut self, owner: Owner, specs: &mut Specs<'a>) {
        match specs.base {
            Some(TypeKind::Named(_)) if self.refutes_type(owner) => {
                specs.decor.specifiers |= Specifiers::UNKNOWN_MACRO;
            }
            Some(TypeKind::Auto)
                if !self.is_cpp
                    && (undefined_macros::starts_own_type(self.peek())
                        || self.peek() == sym::ANY_NAME && self.starts_evident_type()) => {}
            _ => return,
        }
        specs.base = None;
    }

    /// Whether what comes next shows that the name before it was no type.
    fn refutes_type(&mut self, owner: Owner) -> bool {
        let may_be_special = self.is_cpp
            && owner == Owner::Declaration
            && matches!(self.peek(), sym::ANY_NAME | sym::TILDE | sym::OPERATOR);
        let is_special = |this: &mut Self| {
            this.name(Role::Type).filter(|read| this.peek() == sym::L_PAREN && this.is_special_member(read))
        };
        undefined_macros::starts_own_type(self.peek()) || may_be_special && self.ahead(is_special).is_some()
    }

    fn type_word(&mut self, specs: &mut Specs<'a>) {
        match self.bump() {
            sym::COMPLEX | sym::COMPLEX_GNU | sym::COMPLEX_GNU_SHORT => specs.transform = Some(sym::COMPLEX),
            word => specs.words.add(word),
        }
        specs.base = Some(match specs.base {
            Some(TypeKind::BitInt { bits, .. }) => {
                TypeKind::BitInt { signed: specs.words.is_signed != Some(false), bits }
            }
            _ if specs.words == TypeWords::default() => {
                specs.base.unwrap_or(TypeKind::Scalar(Scalar::Double))
            }
            _ => TypeKind::Scalar(specs.words.scalar()),
        });
    }

    fn specifier_keyword(&mut self, specs: &mut Specs<'a>) {
        let word = self.bump();
        specs.decor.specifiers |= keywords::specifier(word);
        match word {
            sym::EXTERN => drop(self.eat(sym::ANY_STRING)),
            sym::EXPLICIT if self.peek() == sym::L_PAREN => {
                let (at, args) = (self.pos(), self.attribute_arguments().unwrap_or_default());
                specs.decor.attributes.push(Attribute { name: word, args, at });
            }
            _ => {}
        }
    }

    /// `__remove_cv(T)` or `_Atomic(T)`
    fn transform(&mut self) -> Option<TypeKind<'a>> {
        let name = self.bump();
        Some(TypeKind::Transform(name, self.enclosed(sym::L_PAREN, |this| this.type_id(Naming::Abstract))?))
    }

    pub fn decltype_starts_name(&self) -> bool {
        let after = self.piece(self.at + 1).partner as usize + 1;
        self.piece(after).kind == sym::SCOPE && self.piece(after + 1).kind != sym::STAR
    }

    pub fn decltype(&mut self) -> Option<&'a Type<'a>> {
        self.bump();
        if self.peek_at(1) == sym::AUTO && self.peek_at(2) == sym::R_PAREN {
            self.skip_group();
            return Some(self.ty(TypeKind::DecltypeAuto));
        }
        let operand = self.once(Self::parenthesized)?;
        Some(self.ty(TypeKind::Decltype(operand)))
    }

    /// A name with no type before it. Fails if it starts the declarator instead.
    fn first_name(&mut self, owner: Owner, specs: &mut Specs<'a>) -> Option<()> {
        let read = self.name(Role::Type)?;
        let next = self.peek();
        if matches!(next, sym::AUTO | sym::DECLTYPE)
            && (read.meaning.contains(Meaning::CONCEPT) || read.identifier().is_none())
        {
            specs.constraint = Some(read.name);
            return Some(());
        }
        let after_parens = self.piece(self.after_group()).kind;
        if owner == Owner::Declaration
            && next == sym::L_PAREN
            && (self.is_special_member(&read) || after_parens == sym::ARROW)
        {
            return None;
        }
        let is_macro = owner != Owner::TypeId
            && next == sym::L_PAREN
            && !read.meaning.is_type()
            && (matches!(after_parens, sym::ANY_NAME | sym::STAR)
                || keywords::starts_specifiers(after_parens));
        if is_macro {
            self.skip_parens();
            specs.decor.specifiers |= Specifiers::UNKNOWN_MACRO;
        }
        specs.base = Some(TypeKind::Named(read.name));
        Some(())
    }

    /// Whether the name before a `(` is a constructor's, destructor's or conversion function's.
    fn is_special_member(&self, read: &ReadName<'a>) -> bool {
        self.names_constructor(read.name) && !keywords::is_pointer(self.peek_at(1))
            || matches!(read.last(), sym::DESTRUCTOR | sym::CONVERSION)
    }

    pub fn names_constructor(&self, name: Name<'a>) -> bool {
        match name.parts {
            [.., class, last] => class.id == last.id,
            [only] => self.is_cpp && Some(only.id) == self.class_name,
            [] => false,
        }
    }

    /// Takes a name after the type if it cannot be the declarator: one of the two is an undefined macro.
    fn opt_second_name(&mut self, specs: &mut Specs<'a>) -> bool {
        if self.peek() == sym::ANY_NAME && self.peek_at(1) == sym::L_PAREN {
            let end = self.piece(self.at + 1).partner as usize + 1;
            let next = (self.piece(end).kind, self.piece(end).spelling);
            let is_macro =
                looks_like_macro(self.spelling()) && undefined_macros::call_precedes_declarator(next);
            if is_macro {
                self.advance_to(end);
                specs.decor.specifiers |= Specifiers::UNKNOWN_MACRO;
            }
            return is_macro;
        }
        let ends_name = matches!(self.peek_at(1), sym::R_PAREN | sym::SEMI | sym::COMMA | sym::ASSIGN);
        if self.peek() != sym::ANY_NAME || ends_name {
            return false;
        }
        let Some(read) = self.attempt(|this| {
            let read = this.name(Role::Type)?;
            let next = (this.peek(), this.spelling());
            undefined_macros::precedes_declarator(read.last(), next, || read.meaning).then_some(read)
        }) else {
            return false;
        };
        let is_better_type = read.meaning.is_type() || !looks_like_macro(read.last());
        if is_better_type && matches!(specs.base, Some(TypeKind::Named(_))) {
            specs.base = Some(TypeKind::Named(read.name));
        }
        specs.decor.specifiers |= Specifiers::UNKNOWN_MACRO;
        true
    }

    /// The type that the specifiers give. A vector attribute applies to it wherever that was written.
    pub fn base_type(&self, specs: &Specs<'a>, vector: Option<Vector<'a>>) -> &'a Type<'a> {
        let mut kind = specs.base.unwrap_or(TypeKind::Scalar(Scalar::Void));
        if let Some(transform) = specs.transform {
            kind = TypeKind::Transform(transform, self.ty(kind));
        }
        kind = match vector {
            Some(Vector::Count(count)) => TypeKind::ExtVector { element: self.ty(kind), count },
            Some(Vector::Bytes(bytes)) => TypeKind::SizedVector { element: self.ty(kind), bytes },
            None => kind,
        };
        self.in_space(self.alloc(Type { kind, qualifiers: specs.qualifiers }), specs.space)
    }
}
