//! Finds the targets for which an error might be the fault of a header that this machine lacks.

use rustc_hash::FxHashSet;

use super::binding::Definition;
use super::conditional::next_branch;
use super::definition::Role;
use super::expander::Piece;
use super::scanner::Scanner;
use super::stale_guard;
use super::stretch::{EventKind, Group};
use crate::source::{Symbol, sym};
use crate::target_set::TargetSet;

impl Scanner<'_> {
    /// Reports a token that a macro from a missing header might have replaced.
    pub fn malformed_operand(&mut self, operand: Piece, message: &str) {
        let events = self.stretch.events.len();
        self.error_at(operand.loc, message);
        if let Some(EventKind::Error { doubtful, .. }) =
            self.stretch.events.get_mut(events).map(|it| &mut it.kind)
            && operand.sym.is_identifier()
        {
            *doubtful = self.targets;
        }
    }

    /// Those for which the open groups' conditions name something that a header could have defined.
    pub fn targets_that_tested_undefined_macros(&mut self) -> TargetSet {
        let tested = self.groups.iter().flat_map(|&group| self.tested_words(group));
        let mut names: Vec<_> = tested.map(|name| (name, self.targets)).collect();
        self.stretch.size += names.len();
        let mut seen = FxHashSet::default();
        let mut doubtful = TargetSet::EMPTY;
        while let Some((name, targets)) = names.pop() {
            if !self.could_come_from_header(name) || !seen.insert((name, targets)) {
                continue;
            }
            for (class, definition) in self.macros.read(name).classes(targets) {
                match definition {
                    None => doubtful |= class,
                    Some(Definition::BUILTIN) => {}
                    Some(definition) => {
                        let parsed = self.expander.parsed(definition, self.lexer.lexicon);
                        let plain = parsed.iter().flat_map(|it| &it.body).filter(|it| it.role == Role::Plain);
                        names.extend(plain.map(|token| (token.lexeme.sym, class)));
                    }
                }
            }
        }
        doubtful
    }

    /// The tokens of a group's conditions, up to that of its current branch.
    fn tested_words(&self, group: Group) -> Vec<Symbol> {
        let mut words = Vec::new();
        let (mut lexer, _) = self.directive_at(group.start);
        loop {
            // The operand of `__has_builtin` and its kind is no macro.
            let mut is_operand = false;
            for word in lexer.rest_of_line().map(|lexeme| lexeme.sym) {
                if is_operand {
                    is_operand = word != sym::R_PAREN;
                } else {
                    is_operand = self.macros.peek(word) == Some(Definition::BUILTIN).into();
                    words.push(word);
                }
            }
            if lexer.at > group.branch as usize || next_branch(&mut lexer).is_none() {
                return words;
            }
        }
    }

    fn could_come_from_header(&self, name: Symbol) -> bool {
        name.is_identifier()
            && !matches!(name, sym::DEFINED | sym::TRUE | sym::FALSE)
            && !stale_guard::resembles_gpu_macro(name.text())
            && self.operator_named(name).is_none()
    }
}
