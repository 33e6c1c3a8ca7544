//! Work whose result can differ between targets: done once for each class of targets that agree.
//!
//! An attempt starts with all the targets that are left. Each time that it reads something on which they
//! disagree, it goes on with those that agree with the first. The rest get the next attempt.

use super::Limit;
use super::scanner::{Mode, Scanner};
use super::stretch::{Cursor, MacroUse, Stretch};
use crate::source::lexer::Lexeme;
use crate::source::{Token, sym};
use crate::target_set::TargetSet;

/// What a macro use gives for one class.
struct Outcome {
    tokens: Vec<Token>,
    was_replaced: bool,
    after: Cursor,
}

impl Scanner<'_> {
    /// Runs `work` for the first class of `self.targets`, which is left in `self.targets`.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Limit>) -> Result<T, Limit> {
        let (before, writes, events) = (self.targets, self.macros.write_count(), self.stretch.events.len());
        let result = work(self)?;
        if self.targets != before {
            self.macros.undo(writes, before - self.targets);
            self.narrow_events(events);
        }
        Ok(result)
    }

    /// Runs `work` from here for each class, and gives the targets for which it says yes.
    pub fn for_each_class(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<bool, Limit>,
    ) -> Result<TargetSet, Limit> {
        let (start, all) = (self.lexer.at, self.targets);
        let (mut left, mut chosen) = (all, TargetSet::EMPTY);
        while !left.is_empty() {
            (self.lexer.at, self.targets) = (start, left);
            if self.attempt(&mut work)? {
                chosen |= self.targets;
            }
            left = left - self.targets;
        }
        self.targets = all;
        Ok(chosen)
    }

    /// Handles a name in running text that is a macro for some target.
    pub fn macro_use(&mut self, name: Lexeme) -> Result<(), Limit> {
        let before = self.cursor();
        let (position, first_token) = (self.position(), self.output.len());
        let was_replaced = self.attempt_use(name)?;
        if self.targets != before.targets {
            let first = self.take_outcome(first_token, was_replaced);
            return self.diverging_use(name, &before, first);
        }
        if was_replaced {
            self.note_use(position, name.start..self.lexer.at as u32);
        }
        Ok(())
    }

    /// Says whether the name was a macro for the first class.
    fn attempt_use(&mut self, name: Lexeme) -> Result<bool, Limit> {
        self.mode = Mode::MacroUse;
        let was_replaced = self.attempt(|scanner| scanner.expand_into_output(name));
        self.mode = Mode::Text;
        was_replaced
    }

    fn take_outcome(&mut self, first_token: usize, was_replaced: bool) -> Outcome {
        Outcome { tokens: self.output.split_off(first_token), was_replaced, after: self.cursor() }
    }

    /// Expands a use for the classes after the first, and leaves each to wait where its use ends.
    #[cold]
    fn diverging_use(&mut self, name: Lexeme, before: &Cursor, first: Outcome) -> Result<(), Limit> {
        let first_token = self.output.len();
        let mut left = before.targets - first.after.targets;
        let mut outcomes = vec![first];
        while !left.is_empty() {
            self.resume(Cursor { targets: left, ..before.clone() });
            let was_replaced = self.attempt_use(name)?;
            left = left - self.targets;
            let outcome = self.take_outcome(first_token, was_replaced);
            match outcomes.iter_mut().find(|earlier| earlier.equals(&outcome, &self.stretch)) {
                Some(earlier) => earlier.after.targets |= self.targets,
                None => outcomes.push(outcome),
            }
        }
        self.emit_outcomes(&mut outcomes, name.start, before.targets);
        outcomes.into_iter().for_each(|outcome| self.park(outcome.after));
        self.targets = TargetSet::EMPTY;
        self.stop_cursor();
        Ok(())
    }

    fn emit_outcomes(&mut self, outcomes: &mut [Outcome], name_start: u32, all: TargetSet) {
        // The class that is furthest behind runs next, and so continues the last variation.
        outcomes.sort_by_key(|outcome| std::cmp::Reverse(outcome.after.at));
        let (prefix, suffix) = shared_ends(outcomes, &self.stretch);
        let first = &outcomes[0];
        let mut emit = |outcome: &Outcome, tokens: &[Token], targets| {
            let position = self.position();
            self.show_to(targets);
            self.output.extend_from_slice(tokens);
            if outcome.was_replaced {
                self.note_use(position, name_start..outcome.after.at);
            }
        };
        emit(first, &first.tokens[..prefix], all);
        for outcome in &*outcomes {
            emit(outcome, &outcome.tokens[prefix..outcome.tokens.len() - suffix], outcome.after.targets);
        }
        emit(first, &first.tokens[first.tokens.len() - suffix..], all);
    }

    fn note_use(&mut self, first_token: u32, text: std::ops::Range<u32>) {
        let tokens = first_token..self.position();
        if !tokens.is_empty() {
            self.stretch.uses.push(MacroUse { tokens, text });
        }
    }
}

impl Outcome {
    fn covers_same_text(&self, other: &Self) -> bool {
        self.after.can_join(&other.after) && self.was_replaced == other.was_replaced
    }

    fn equals(&self, other: &Self, stretch: &Stretch) -> bool {
        self.covers_same_text(other)
            && self.tokens.len() == other.tokens.len()
            && common_length(self.tokens.iter(), other.tokens.iter(), stretch) == self.tokens.len()
    }
}

/// Tokens count as the same only if a finding on either would be at the same place.
fn common_length<'a, I: Iterator<Item = &'a Token>>(ours: I, theirs: I, stretch: &Stretch) -> usize {
    ours.zip(theirs)
        .take_while(|(a, b)| a.sym == b.sym && stretch.offset(a.loc) == stretch.offset(b.loc))
        .count()
}

/// How many tokens all outcomes share at the start and at the end, if what lies between is balanced.
fn shared_ends(outcomes: &[Outcome], stretch: &Stretch) -> (usize, usize) {
    let first = &outcomes[0];
    if !outcomes.iter().all(|outcome| outcome.covers_same_text(first)) {
        return (0, 0);
    }
    let lists = || outcomes.iter().map(|outcome| &outcome.tokens);
    let prefix =
        lists().map(|list| common_length(list.iter(), first.tokens.iter(), stretch)).min().unwrap_or(0);
    let common_end = |list: &[Token]| {
        common_length(list[prefix..].iter().rev(), first.tokens[prefix..].iter().rev(), stretch)
    };
    let suffix = lists().map(|list| common_end(list)).min().unwrap_or(0);
    if lists().all(|list| is_balanced(&list[prefix..list.len() - suffix])) {
        (prefix, suffix)
    } else {
        (0, 0)
    }
}

fn is_balanced(tokens: &[Token]) -> bool {
    let depth = tokens.iter().try_fold(0usize, |depth, token| match token.sym {
        sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE => Some(depth + 1),
        sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}
