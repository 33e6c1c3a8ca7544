//! Macro uses, repetitions and includes, within limits.

use std::borrow::Cow;

use super::{Run, UNKNOWN_CONDITION};
use crate::assembly::Doubt;
use crate::assembly::binding::starts_with_placeholder;
use crate::assembly::macros::{Macro, arguments, substitute};
use crate::assembly::statements::{Statement, first_word};
use crate::findings::Code;

/// Of macros, repetitions and includes within each other. The assembler itself stops at 20 macros.
const DEPTH_LIMIT: usize = 64;
/// In bytes of the statements that those produce. Past it, each body is looked at once more, in doubt.
const EXPANSION_LIMIT: usize = 16 << 20;

const PAST_LIMIT: &str = "the assembler's macros are past the limit of expansion";
const INCLUDES_PAST_LIMIT: &str = "the assembler's includes are past the limit of depth or of expansion";

impl Run<'_, '_> {
    pub(super) fn include(&mut self, directive: &Statement, name: &str, doubt: Doubt) {
        match self.includes {
            None => {}
            Some(_) if !self.has_room() || self.uses.len() >= DEPTH_LIMIT => {
                self.fail(self.place(directive), Code::Limit, INCLUDES_PAST_LIMIT.to_owned());
            }
            Some(includes) => match includes.statements(name) {
                Some(body) => return self.enter(directive, &body, doubt),
                None => self.fail(
                    self.place(directive),
                    Code::MissingInclude,
                    format!("Could not find include file '{name}'"),
                ),
            },
        }
        self.definitions.has_unread_include = true;
    }

    pub(super) fn repeat(
        &mut self,
        statement: &Statement,
        directive: &str,
        body: &[Statement],
        doubt: Doubt,
    ) {
        let operands = first_word(&statement.text).1;
        let (name, values) = first_word(operands);
        let values = values.trim_start_matches(',').trim_start();
        let count = if directive.starts_with(".rep") { self.symbols.evaluate(operands) } else { None };
        let rounds: Box<dyn Iterator<Item = Vec<(&str, &str)>>> = match (directive, count) {
            (".irp", _) => Box::new(arguments(values).into_iter().map(|value| vec![(name, value)])),
            (".irpc", _) => Box::new(values.split_inclusive(|_| true).map(|value| vec![(name, value)])),
            (_, Some(count)) => Box::new((0..count).map(|_| Vec::new())),
            (_, None) => {
                self.miss_symbol(statement);
                return self.expand(statement, body, &[], doubt.or(Some(UNKNOWN_CONDITION)));
            }
        };
        for bindings in rounds {
            let is_last = !self.has_room();
            self.expand(statement, body, &bindings, doubt);
            if is_last || self.has_ended || self.uses.len() >= DEPTH_LIMIT {
                break;
            }
        }
    }

    pub(super) fn use_macro(&mut self, statement: &Statement, definition: &Macro, doubt: Doubt) {
        let given = definition.bind(first_word(&statement.text).1);
        let values: Vec<_> = given.iter().map(|(_, argument)| self.argument_value(argument)).collect();
        let bindings: Vec<_> =
            given.iter().zip(&values).map(|((name, _), value)| (*name, &**value)).collect();
        self.expand(statement, &definition.body, &bindings, doubt);
    }

    /// After `.altmacro`, `%n+1` stands for its value and `<a>` for what is between the brackets.
    fn argument_value<'t>(&mut self, argument: &'t str) -> Cow<'t, str> {
        match argument.strip_prefix('%').filter(|_| !starts_with_placeholder(argument)) {
            Some(expression) => {
                self.symbols.evaluate(expression).map_or("%?".into(), |it| it.to_string().into())
            }
            None => argument.strip_prefix('<').and_then(|it| it.strip_suffix('>')).unwrap_or(argument).into(),
        }
    }

    fn expand(&mut self, cause: &Statement, body: &[Statement], bindings: &[(&str, &str)], doubt: Doubt) {
        if !self.may_enter(body) {
            return;
        }
        if body.iter().all(|statement| !statement.text.contains('\\')) {
            self.enter(cause, body, doubt);
        } else {
            let room = EXPANSION_LIMIT.saturating_sub(self.expanded_bytes) / body.len().max(1);
            let body: Vec<_> = body.iter().map(|statement| substitute(statement, bindings, room)).collect();
            self.enter(cause, &body, doubt);
        }
    }

    pub(super) fn has_room(&self) -> bool {
        self.expanded_bytes < EXPANSION_LIMIT
    }

    /// Whether the limits allow another look at a body. One that is passed over may have set any symbol.
    fn may_enter(&mut self, body: &[Statement]) -> bool {
        let identity = || body.first().map(|first| (first.origin.clone(), first.text.clone()));
        let may_enter =
            self.uses.len() < DEPTH_LIMIT && (self.has_room() || self.seen_past_limit.insert(identity()));
        if !may_enter || !self.has_room() {
            self.symbols.forget();
        }
        may_enter
    }

    fn enter(&mut self, cause: &Statement, body: &[Statement], doubt: Doubt) {
        let doubt = doubt.or((!self.has_room()).then_some(PAST_LIMIT));
        // The cause counts too, so that repeating an empty body ends.
        let size = |statement: &Statement| size_of::<Statement>() + statement.text.len();
        self.expanded_bytes += size_of::<Statement>() + body.iter().map(size).sum::<usize>();
        self.uses.push(cause.origin.clone());
        self.block(body, doubt);
        self.uses.pop();
    }
}
