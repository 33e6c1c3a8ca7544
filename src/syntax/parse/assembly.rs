//! GNU inline assembly.

use super::reader::{List, Reader};
use crate::source::sym;
use crate::syntax::ast::*;
use crate::syntax::keywords;

impl<'a> Reader<'_, 'a> {
    /// `asm volatile("text" : outputs : inputs : clobbers : labels)`
    pub fn asm(&mut self) -> Option<&'a Asm<'a>> {
        let at = self.pos();
        self.bump();
        let mut qualifiers = Qualifiers::default();
        while matches!(self.peek(), sym::ANY_QUALIFIER | sym::ANY_SPECIFIER | sym::GOTO) {
            keywords::qualify(&mut qualifiers, self.bump());
        }
        self.enclosed(sym::L_PAREN, |this| {
            let start = this.at;
            let is_over = |this: &Self| matches!(this.peek(), sym::COLON | sym::SCOPE) || this.is_at_close();
            let text = this.attempt(|this| this.primary().filter(|_| is_over(this))).unwrap_or_else(|| {
                while !is_over(this) {
                    this.skip_group();
                }
                this.expr(start, ExprKind::Unknown)
            });
            // A section is known by the number of colons before it.
            const OUTPUTS: usize = 1;
            const CLOBBERS: usize = 3;
            let (mut section, mut outputs, mut inputs) = (0, List::new(), List::new());
            while !this.is_at_close() {
                match (this.peek(), section) {
                    (sym::COLON, _) => section += usize::from(this.eat(sym::COLON)),
                    (sym::SCOPE, _) => section += 2 * usize::from(this.eat(sym::SCOPE)),
                    (sym::COMMA, _) | (_, CLOBBERS..) => this.skip_group(),
                    (_, OUTPUTS) => outputs.push(this.asm_operand()?),
                    _ => inputs.push(this.asm_operand()?),
                }
            }
            let (outputs, inputs) = (this.slice(&outputs), this.slice(&inputs));
            Some(this.alloc(Asm { at, text, is_volatile: qualifiers.is_volatile, outputs, inputs }))
        })
    }

    /// `[name] "constraint"(value)`
    fn asm_operand(&mut self) -> Option<AsmOperand<'a>> {
        let name = self.attempt(|this| this.enclosed(sym::L_BRACKET, |this| Some(this.bump())));
        let ExprKind::String(constraint) = (self.peek() == sym::ANY_STRING).then(|| self.string())? else {
            return None;
        };
        Some(AsmOperand { name: name.unwrap_or(sym::EMPTY), constraint, value: self.parenthesized()? })
    }
}
