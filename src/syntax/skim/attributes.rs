//! Skims attributes, for the few that an item's specifiers record.

use super::Skimmer;
use crate::source::sym;
use crate::syntax::ast::Specifiers;
use crate::syntax::keywords;

impl Skimmer<'_> {
    /// Takes one `__attribute__((..))`, `[[..]]`, `alignas(..)` or `__declspec(..)`.
    pub(super) fn opt_attribute(&mut self) -> Option<Specifiers> {
        let bracket = match self.cursor.peek() {
            sym::ATTRIBUTE => {
                self.cursor.bump();
                sym::L_PAREN
            }
            sym::L_BRACKET if self.cursor.peek_second() == sym::L_BRACKET => sym::L_BRACKET,
            sym::ALIGNAS | sym::DECLSPEC => {
                self.cursor.bump();
                self.cursor.skip_parens();
                return Some(Specifiers::empty());
            }
            _ => return None,
        };
        let mut open = usize::from(self.cursor.eat(bracket)) + usize::from(self.cursor.eat(bracket));
        let mut specifiers = Specifiers::empty();
        while open > 0 {
            match self.cursor.spelling() {
                sym::L_PAREN => self.cursor.skip_brackets(),
                sym::R_PAREN | sym::R_BRACKET => {
                    self.cursor.bump();
                    open -= 1;
                }
                sym::SEMI | sym::L_BRACE | sym::R_BRACE | sym::EOF => break,
                word => {
                    self.cursor.bump();
                    specifiers |= keywords::attribute_specifier(keywords::attribute_name(word));
                }
            }
        }
        Some(specifiers)
    }
}
