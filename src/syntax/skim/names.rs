//! Steps over names and their template arguments.

use super::Skimmer;
use super::draft::SkimmedName;
use crate::source::literal::Quoted;
use crate::source::{Symbol, TokenKind, sym};
use crate::syntax::MAX_NESTING;
use crate::syntax::ast::{Pos, Span};
use crate::syntax::meaning::Meaning;

/// Which names are taken for templates when a `<` follows them inside template brackets.
#[derive(Clone, Copy, PartialEq)]
enum Trust {
    All,
    AllButValues,
    KnownTemplates,
}

impl Skimmer<'_> {
    /// `a::b<c>::d`, `A::~A`, `A::operator+` or `A::*`. A conversion function's type is skipped too.
    pub(super) fn name(&mut self) -> Option<SkimmedName> {
        let start = self.cursor.start();
        let mut name = SkimmedName::NONE;
        name.is_qualified = self.cursor.eat(sym::SCOPE);
        loop {
            name.last = match self.cursor.peek() {
                sym::ANY_NAME => self.cursor.take(),
                sym::TEMPLATE if name.is_qualified => {
                    self.cursor.bump();
                    continue;
                }
                sym::DECLTYPE => {
                    self.cursor.bump();
                    self.cursor.skip_parens();
                    sym::DECLTYPE
                }
                sym::TILDE => {
                    self.cursor.bump();
                    self.cursor.eat(sym::ANY_NAME).then_some(sym::DESTRUCTOR)?
                }
                sym::OPERATOR => self.operator()?,
                sym::STAR if name.is_qualified => {
                    self.cursor.bump();
                    return Some(SkimmedName { is_member_pointer: true, ..name });
                }
                _ => return None,
            };
            name.has_args = self.cursor.spelling() == sym::LESS;
            if name.has_args {
                self.angles()?;
            }
            if self.cursor.spelling() != sym::SCOPE {
                return Some(name);
            }
            self.cursor.bump();
            name.qualifier_span = Span { start, end: self.cursor.end() };
            name.qualifier_args += usize::from(name.has_args);
            (name.qualifier, name.is_qualified) = (name.last, true);
        }
    }

    /// `operator +`, `operator new[]`, `operator ""_x` or `operator const T *`
    fn operator(&mut self) -> Option<Symbol> {
        self.cursor.bump();
        let kind = self.cursor.peek();
        match kind {
            sym::L_PAREN | sym::L_BRACKET => self.cursor.skip_brackets(),
            sym::NEW | sym::DELETE => {
                self.cursor.bump();
                if self.cursor.peek() == sym::L_BRACKET && self.cursor.peek_second() == sym::R_BRACKET {
                    self.cursor.skip_brackets();
                }
            }
            sym::ANY_STRING => {
                return match Quoted::new(self.cursor.take().text(), '"').suffix {
                    "" => Some(self.cursor.take()),
                    suffix => Some(Symbol::identifier(suffix)),
                };
            }
            sym::LAUNCH_OPEN => return self.angles().map(|()| sym::SHL),
            sym::CO_AWAIT => self.cursor.bump(),
            _ if kind != sym::SCOPE && kind.kind() == TokenKind::Punctuator => self.cursor.bump(),
            _ => return self.conversion_type().map(|()| sym::CONVERSION),
        }
        Some(kind)
    }

    fn conversion_type(&mut self) -> Option<()> {
        loop {
            match self.cursor.peek() {
                sym::L_PAREN | sym::SEMI => return Some(()),
                sym::L_BRACE | sym::R_BRACE | sym::EOF => return None,
                sym::LESS => self.angles()?,
                sym::DECLTYPE | sym::TYPEOF | sym::ATTRIBUTE | sym::BIT_INT => {
                    self.cursor.bump();
                    self.cursor.skip_parens();
                }
                _ => self.cursor.bump(),
            }
        }
    }

    /// Takes the `<` that was just peeked at and all up to its `>`.
    ///
    /// Nearly every `<` after a name opens a bracket, so names are only looked up once that reading
    /// has run into something that cannot be inside one.
    pub(super) fn angles(&mut self) -> Option<()> {
        let start = self.cursor.mark();
        for trust in [Trust::All, Trust::AllButValues, Trust::KnownTemplates] {
            if self.try_angles(trust) {
                return Some(());
            }
            self.cursor.rewind(start);
        }
        None
    }

    fn try_angles(&mut self, trust: Trust) -> bool {
        let start = self.cursor.start();
        self.cursor.bump();
        let (mut depth, mut previous, mut before_previous) = (1, sym::LESS, sym::EMPTY);
        while depth > 0 {
            let spelling = self.cursor.spelling();
            match spelling {
                sym::LESS if previous.is_identifier() => {
                    let is_marked = before_previous == sym::TEMPLATE;
                    depth +=
                        i32::from(trust == Trust::All || is_marked || self.opens(previous, trust, start));
                    if depth > MAX_NESTING as i32 {
                        self.cursor.stop_at_limit();
                    }
                }
                sym::GREATER => depth -= 1,
                sym::SHR => depth -= 2,
                sym::LAUNCH_CLOSE => depth -= 3,
                // Short of a lambda, which is rare here, this is a function's body.
                sym::L_BRACE if trust == Trust::All && previous == sym::L_PAREN => return false,
                sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE => {
                    self.cursor.skip_brackets();
                    previous = sym::L_PAREN;
                    continue;
                }
                sym::OPERATOR if trust == Trust::All => return false,
                sym::SEMI | sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE | sym::EOF => return false,
                _ => {}
            }
            self.cursor.bump();
            (before_previous, previous) = (previous, spelling);
        }
        depth == 0
    }

    /// Whether a `<` after the name is a bracket.
    fn opens(&self, name: Symbol, trust: Trust, angles_start: Pos) -> bool {
        if matches!(name, sym::TEMPLATE | sym::STATIC_CAST | sym::CONST_CAST | sym::REINTERPRET_CAST) {
            return true;
        }
        let meaning = self.outline.index.summary(name).anywhere();
        let may_be_template =
            meaning.contains(Meaning::TEMPLATE) || trust != Trust::KnownTemplates && meaning.is_unknown();
        may_be_template && !self.is_value_parameter(name, angles_start)
    }

    /// Whether a head in force, or the one that starts at `angles_start`, has something like `int name`.
    fn is_value_parameter(&self, name: Symbol, angles_start: Pos) -> bool {
        const SEARCHED_TOKENS: usize = 1024;
        let heads = self.heads.iter().map(|head| head.start..head.end);
        heads.chain(std::iter::once(angles_start..self.cursor.end())).any(|head| {
            let tokens = &self.stream.tokens[head.start as usize..head.end as usize];
            tokens.windows(3).take(SEARCHED_TOKENS).any(|around| {
                around[1].sym == name
                    && around[0].sym.is_identifier()
                    && !matches!(around[0].sym, sym::CLASS | sym::TYPENAME | sym::TEMPLATE | sym::CONST)
                    && matches!(around[2].sym, sym::COMMA | sym::GREATER | sym::ASSIGN)
            })
        })
    }

    /// What follows `requires`: `A<T> && (b || c) && requires (T x) { .. }`
    pub(super) fn constraint(&mut self) -> Option<()> {
        loop {
            self.cursor.eat(sym::BANG);
            match self.cursor.peek() {
                sym::L_PAREN => self.cursor.skip_brackets(),
                sym::TRUE | sym::FALSE | sym::ANY_LITERAL => self.cursor.bump(),
                sym::REQUIRES => {
                    self.cursor.bump();
                    self.cursor.skip_parens();
                    (self.cursor.peek() == sym::L_BRACE).then(|| self.cursor.skip_brackets())?;
                }
                _ => {
                    self.name()?;
                    self.cursor.skip_parens();
                }
            }
            if !self.cursor.eat(sym::AND_AND) && !self.cursor.eat(sym::OR_OR) {
                return Some(());
            }
        }
    }
}
