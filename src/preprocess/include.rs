//! Reads `#include` lines and header names.

use super::Limit;
use super::directive::unquoted;
use super::scanner::{Mode, Scanner};
use super::search::HeaderName;
use super::stretch::{Cursor, Include};
use crate::source::lexer::Lexeme;
use crate::source::{Symbol, TokenKind, sym};

impl Scanner<'_> {
    /// Ends the stretch. Targets for which a computed name is another wait to read the directive again.
    pub fn include(&mut self, directive: Lexeme, previous_end: usize) -> Result<(), Limit> {
        if self.mode == Mode::MacroUse {
            let message =
                format!("embedding a #{} directive within macro arguments is not supported", directive.sym);
            self.error(directive.start, message);
            return Ok(());
        }
        let all = self.targets;
        self.lexer.skip_blanks::<false>();
        let start = self.lexer.at as u32;
        let found = self.attempt(|scanner| {
            scanner.in_directive(Mode::Directive, |scanner| {
                let header = scanner.header_name(directive.sym == sym::INCLUDE_NEXT)?;
                Ok(header.map(|header| (header, start..scanner.lexer.at as u32)))
            })
        })?;
        if self.targets != all {
            self.park(Cursor { at: previous_end as u32, targets: all - self.targets, ..self.cursor() });
        }
        if let Some((header, name_range)) = found {
            self.stretch.include = Some(Include { header, targets: self.targets, name_range });
            self.stop_cursor();
        }
        Ok(())
    }

    /// The operand of `#include` or `__has_include`; `None` after reporting a malformed one.
    pub fn header_name(&mut self, is_next: bool) -> Result<Option<HeaderName>, Limit> {
        let header = |name: &str, is_angled| HeaderName {
            name: Symbol::intern(TokenKind::Other, name),
            is_angled,
            is_next,
        };
        if self.expander.is_drained()
            && let Some((name, is_angled)) = self.lexer.header_name()
        {
            return Ok(Some(header(name, is_angled)));
        }
        let first = self.next_expanded()?;
        if let Some(name) = unquoted(first.sym) {
            return Ok(Some(header(name, false)));
        }
        let mut name = String::new();
        if first.sym == sym::LESS {
            loop {
                let piece = self.next_expanded()?;
                match piece.sym {
                    sym::EOF => break,
                    sym::GREATER => return Ok(Some(header(&name, true))),
                    _ => name.extend([if piece.after_space { " " } else { "" }, piece.sym.text()]),
                }
            }
        }
        self.malformed_operand(first, "expected \"FILENAME\" or <FILENAME>");
        Ok(None)
    }
}
