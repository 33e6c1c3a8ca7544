//! `#line`, which bears on `__LINE__` and `__FILE__`. Findings keep to the file's real lines.

use super::Limit;
use super::directive::unquoted;
use super::scanner::{Mode, Scanner};
use super::stretch::LineMarker;

impl Scanner<'_> {
    pub fn line_directive(&mut self) -> Result<(), Limit> {
        self.for_each_class(|scanner| scanner.in_directive(Mode::Directive, Self::add_line_marker))?;
        Ok(())
    }

    /// Says whether the operands are well formed.
    fn add_line_marker(&mut self) -> Result<bool, Limit> {
        let (number, name) = (self.next_expanded()?, self.next_expanded()?.sym);
        let Ok(next_line) = number.sym.text().parse::<u32>() else {
            self.malformed_operand(number, "#line directive requires a positive integer argument");
            return Ok(false);
        };
        let at = self.lexer.at as u32;
        let line_shift = i64::from(next_line) - i64::from(self.visit.header.file.spliced.line(at)) - 1;
        let file_name = unquoted(name).map(|_| name).or_else(|| self.line_marker(at)?.file_name);
        self.stretch.end.line_markers.push(LineMarker { at, targets: self.targets, line_shift, file_name });
        Ok(true)
    }

    /// The `#line` in force at an offset, for the first class of targets.
    pub fn line_marker(&mut self, at: u32) -> Option<&LineMarker> {
        let mut markers = self.stretch.end.line_markers.iter();
        markers.rfind(|marker| marker.at <= at && self.targets.side_with_first(marker.targets))
    }
}
