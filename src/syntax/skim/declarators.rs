//! Skims declarators, to find each name and whether it is a function's.

use super::Skimmer;
use super::draft::{Draft, SkimmedName};
use crate::source::sym;
use crate::syntax::ast::{Span, Specifiers};
use crate::syntax::keywords;
use crate::syntax::meaning::Meaning;
use crate::syntax::outline::ItemKind;
use crate::syntax::undefined_macros::looks_like_macro;

impl Skimmer<'_> {
    /// `a = 1, *b, c(int);` or `f() { .. }`, where the first name may have been read already.
    pub(super) fn declarators(&mut self, draft: &mut Draft, mut first: Option<SkimmedName>) -> Option<()> {
        loop {
            let (name, is_function) = self.declarator(draft, first.take())?;
            let (kind, meaning) = match (draft.is_typedef, is_function) {
                (true, _) => (ItemKind::Alias, Meaning::TYPE),
                (false, true) => (ItemKind::Function, Meaning::VALUE),
                (false, false) => (ItemKind::Variable, Meaning::VALUE),
            };
            if draft.item.kind == ItemKind::Unknown {
                draft.identify(kind, name);
                draft.item.is_template |= name.qualifier_args > 0 && self.has_unused_head(draft, name);
            }
            match draft.names.first_mut() {
                Some(main) if main.0 == sym::EMPTY => *main = (name.last, meaning),
                _ => draft.declare(name.last, meaning),
            }
            if is_function {
                self.function_tail(draft)?;
                if self.starts_body() {
                    return self.function_body(draft);
                }
                if self.cursor.peek() == sym::ASSIGN && self.cursor.peek_second() == sym::ANY_LITERAL {
                    draft.item.specifiers |= Specifiers::PURE;
                }
            }
            if matches!(self.cursor.peek(), sym::ASSIGN | sym::COLON | sym::L_BRACE | sym::L_PAREN) {
                if draft.item.is_template {
                    self.initializer_list();
                } else {
                    self.initializer();
                }
            }
            if !self.cursor.eat(sym::COMMA) {
                return self.cursor.eat(sym::SEMI).then_some(());
            }
        }
    }

    /// In `template <class U> void A<int>::f()`, the head is not the class's: `A<int>` makes no use of it.
    fn has_unused_head(&self, draft: &Draft, name: SkimmedName) -> bool {
        let Some(head) = self.heads.last().filter(|_| draft.last_head_has_params) else { return false };
        let last_parameter = self.stream.tokens[head.end as usize - 2].sym;
        let Span { start, end } = name.qualifier_span;
        self.stream.tokens[start as usize..end as usize].iter().all(|token| token.sym != last_parameter)
    }

    /// Returns the declared name, and whether it is a function's.
    fn declarator(&mut self, draft: &mut Draft, first: Option<SkimmedName>) -> Option<(SkimmedName, bool)> {
        let mut name = first.filter(|name| !name.is_member_pointer);
        // How many parentheses are open, and how many were at the last `*` or `&`.
        let (mut depth, mut pointer_depth) = (0, 0);
        while name.is_none() {
            match self.cursor.peek() {
                sym::STAR | sym::AMP | sym::AND_AND | sym::CARET => {
                    self.cursor.bump();
                    pointer_depth = depth;
                }
                sym::ANY_QUALIFIER | sym::ATOMIC => self.cursor.bump(),
                sym::L_PAREN => {
                    self.cursor.bump();
                    depth += 1;
                }
                sym::ANY_NAME | sym::SCOPE | sym::OPERATOR => match self.name()? {
                    read if read.is_member_pointer => pointer_depth = depth,
                    read if self.cursor.peek() == sym::ANY_NAME && looks_like_macro(read.last) => {
                        draft.item.specifiers |= Specifiers::UNKNOWN_MACRO;
                    }
                    read => name = Some(read),
                },
                sym::COLON => name = Some(SkimmedName::NONE),
                sym::L_BRACKET if self.cursor.peek_second() == sym::ANY_NAME => {
                    name = Some(self.bindings(draft))
                }
                _ => draft.item.specifiers |= self.opt_attribute()?,
            }
        }
        let mut is_function = None;
        loop {
            match self.cursor.peek() {
                sym::L_PAREN if is_function.is_none() && depth >= pointer_depth => {
                    if depth == 0 && self.starts_arguments(draft) {
                        break;
                    }
                    is_function = Some(true);
                    self.parameters(draft);
                }
                sym::R_PAREN if depth > 0 => {
                    self.cursor.bump();
                    depth -= 1;
                }
                sym::L_BRACKET if self.cursor.peek_second() != sym::L_BRACKET => {
                    is_function.get_or_insert(false);
                    self.cursor.skip_brackets();
                }
                sym::L_PAREN => {
                    is_function.get_or_insert(false);
                    self.cursor.skip_brackets();
                    self.function_tail(draft)?;
                }
                _ if is_function == Some(true) && depth == 0 => break,
                _ if self.opt_decoration(draft) => {}
                _ => break,
            }
        }
        (depth == 0).then_some((name?, is_function == Some(true)))
    }

    /// `[a, b]`: declares all but the last, which is returned.
    fn bindings(&mut self, draft: &mut Draft) -> SkimmedName {
        self.cursor.bump();
        let mut last = self.cursor.take();
        while self.cursor.eat(sym::COMMA) && self.cursor.peek() == sym::ANY_NAME {
            draft.declare(std::mem::replace(&mut last, self.cursor.take()), Meaning::VALUE);
        }
        self.cursor.eat(sym::R_BRACKET);
        SkimmedName { last, ..SkimmedName::NONE }
    }

    /// Takes one attribute, assembler label or undefined macro after a declarator.
    pub(super) fn opt_decoration(&mut self, draft: &mut Draft) -> bool {
        match self.cursor.peek() {
            sym::ASM => {}
            sym::ANY_NAME => {
                let known = keywords::override_specifier(self.cursor.spelling());
                draft.item.specifiers |= known.unwrap_or(Specifiers::UNKNOWN_MACRO);
            }
            _ => return self.opt_attribute().map(|specifiers| draft.item.specifiers |= specifiers).is_some(),
        }
        self.cursor.bump();
        self.cursor.skip_parens();
        true
    }
}
