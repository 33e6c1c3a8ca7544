//! Tells directives apart, and handles the short ones: `#define`, `#undef`, `#error` and `#warning`.

use super::Limit;
use super::binding::Definition;
use super::definition::Macro;
use super::scanner::Scanner;
use super::stretch::EventKind;
use crate::source::lexer::Lexeme;
use crate::source::{Loc, Symbol, TokenKind, sym};

impl Scanner<'_> {
    /// Handles what follows a `#` that starts a line, and stops at the end of a line.
    pub fn directive(&mut self, hash: Lexeme, previous_end: usize) -> Result<(), Limit> {
        let after_hash = self.lexer.at;
        let name = self.lexer.next_in_line();
        match name.sym {
            sym::IF | sym::IFDEF | sym::IFNDEF => self.open_group(hash, name)?,
            sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ELSE | sym::ENDIF => {
                self.leave_branch(hash, name)
            }
            sym::DEFINE => self.define(),
            sym::UNDEF => {
                if let Some(name) = self.macro_name() {
                    self.macros.write(name.sym, self.targets, None.into());
                }
            }
            sym::INCLUDE | sym::INCLUDE_NEXT | sym::IMPORT => self.include(name, previous_end)?,
            sym::PRAGMA => self.pragma_directive(hash)?,
            sym::ERROR => {
                let message = self.message_text();
                self.error(name.start, if message.is_empty() { "#error" } else { &message });
            }
            sym::WARNING => {
                let message = self.message_text();
                self.event(name.start, EventKind::Warning(message.into()));
            }
            sym::LINE => self.line_directive()?,
            sym::EOF => {}
            // In assembly this is a comment, or an operand on a line of its own.
            _ if self.lexer.lexicon.assembly => {
                self.emit(sym::HASH, Loc(hash.start));
                self.lexer.at = after_hash;
                return Ok(());
            }
            _ if name.sym.kind() == TokenKind::Number => {
                self.lexer.at = after_hash;
                self.line_directive()?;
            }
            _ => match name.sym.text() {
                "ident" | "sccs" => {}
                "embed" => self.event(name.start, EventKind::Unsupported("#embed")),
                _ => self.error(name.start, "invalid preprocessing directive"),
            },
        }
        self.lexer.skip_line();
        Ok(())
    }

    pub fn macro_name(&mut self) -> Option<Lexeme> {
        let name = self.lexer.next_in_line();
        match name.sym {
            sym::EOF => self.error(name.start, "macro name missing"),
            word if !word.is_identifier() => self.error(name.start, "macro name must be an identifier"),
            _ => return Some(name),
        }
        None
    }

    fn define(&mut self) {
        let Some(name) = self.macro_name() else { return };
        if name.sym == sym::DEFINED {
            return self.error(name.start, "'defined' cannot be used as a macro name");
        }
        let mut lexer = self.lexer.moved_to(name.start);
        self.lexer.skip_line();
        let text = self.lexer.text[lexer.at..self.lexer.at].trim_ascii_end();
        // Most macros are never used, so only those that can be the user's mistake are parsed now.
        let can_be_malformed = || text[name.sym.text().len()..].starts_with('(') || text.contains('#');
        if !self.stretch.end.is_system
            && can_be_malformed()
            && let Err((at, message)) = Macro::parse(&mut lexer)
        {
            return self.error(at, message);
        }
        let definition = Definition::new(text);
        self.stretch.definitions.push((definition, name.start));
        self.macros.write(name.sym, self.targets, Some(definition).into());
    }

    /// The text of `#error` or `#warning`, which need not be made of tokens.
    fn message_text(&mut self) -> String {
        let start = self.lexer.at;
        self.lexer.skip_line();
        self.lexer.text[start..self.lexer.at].trim().to_owned()
    }
}

/// What is between the quotes of a string literal with no prefix.
pub fn unquoted(literal: Symbol) -> Option<&'static str> {
    literal.text().strip_prefix('"')?.strip_suffix('"')
}
