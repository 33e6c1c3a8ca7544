//! Runs conditionals, macros, repetitions and includes, to learn which statements are assembled.
//!
//! Where a condition cannot be evaluated both branches are taken, in doubt, and the symbols that they set become unknown.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Doubt;
use super::conditionals::{Conditionals, Truth};
use super::expression::evaluate;
use super::includes::Includes;
use super::macros::{Macro, arguments, substitute};
use super::statements::{Statement, first_word, unquoted};
use crate::findings::Code;
use crate::toolchain::IsaVersion;

/// Of macros, repetitions and includes within each other. The assembler itself stops at 20 macros.
const DEPTH_LIMIT: usize = 64;
/// In bytes of the statements that those produce. Past it, each body is looked at once more, in doubt.
const EXPANSION_LIMIT: usize = 16 << 20;

const UNKNOWN_CONDITION: &str = "it depends on an assembler condition whose value is not known";
const UNREAD_INCLUDE: &str = "a file named by '.include', which was not read, may define it as a macro";
const PAST_LIMIT: &str = "the assembler's macros are past the limit of expansion";
const INCLUDES_PAST_LIMIT: &str = "the assembler's includes are past the limit of depth or of expansion";

const REPETITIONS: [&str; 4] = [".rep", ".rept", ".irp", ".irpc"];

/// What one text leaves behind for the others of its translation unit.
#[derive(Clone, Default)]
pub struct Definitions {
    macros: FxHashMap<String, (Rc<Macro>, Doubt)>,
    has_unread_include: bool,
}

/// A directive that fails.
pub struct Failure {
    pub range: Range<usize>,
    pub code: Code,
    pub message: String,
}

/// One pass of the assembler over a text, for one processor.
#[derive(Default)]
pub struct Run<'a> {
    /// The statements that are neither directives nor uses of macros.
    pub assembled: Vec<(Statement, Doubt)>,
    pub failures: Vec<Failure>,
    /// Whether a symbol that holds the instruction set's version was read.
    pub depends_on_processor: bool,
    pub definitions: Definitions,
    includes: Option<&'a Includes<'a>>,
    processor: Option<&'a str>,
    /// `None` for a symbol that is defined but whose value is not known.
    symbols: FxHashMap<String, Option<i64>>,
    /// The places of the macro uses, repetitions and includes being expanded.
    uses: Vec<Option<Range<usize>>>,
    has_ended: bool,
    expanded_bytes: usize,
    /// The place and text of each body's first statement.
    seen_past_limit: FxHashSet<Option<(Option<Range<usize>>, String)>>,
}

impl<'a> Run<'a> {
    pub fn through(
        statements: &[Statement],
        definitions: &Definitions,
        includes: Option<&'a Includes<'a>>,
        processor: Option<&'a str>,
    ) -> Self {
        let mut run = Self { definitions: definitions.clone(), includes, processor, ..Self::default() };
        run.block(statements, None);
        run
    }

    fn block(&mut self, mut statements: &[Statement], mut outer_doubt: Doubt) {
        let mut conditionals = Conditionals::default();
        while let Some(statement) = statements.split_off_first().filter(|_| !self.has_ended) {
            let (word, operands) = first_word(&statement.text);
            let directive = if word.starts_with('.') { word.to_ascii_lowercase() } else { String::new() };
            let is_active = conditionals.is_active();
            let doubt = outer_doubt.or(is_active.is_none().then_some(UNKNOWN_CONDITION));
            match directive.as_str() {
                ".endif" => conditionals.close(),
                ".else" => conditionals.next_branch(Some(true)),
                ".elseif" => conditionals.next_branch(self.condition("", operands)),
                _ if let Some(kind) = directive.strip_prefix(".if") => {
                    conditionals.open(self.condition(kind, operands));
                }
                _ if is_active == Some(false) => {}
                ".end" if doubt.is_none() => self.has_ended = true,
                ".exitm" | ".end" if is_active.is_some() => return,
                ".exitm" | ".end" => outer_doubt = doubt,
                ".macro" => {
                    let (name, params) = first_word(operands);
                    let body = take_body(&mut statements, &[".macro"], &[".endm", ".endmacro"]);
                    self.definitions
                        .macros
                        .insert(name.to_owned(), (Rc::new(Macro::new(params, body)), doubt));
                }
                ".purgem" if doubt.is_none() => drop(self.definitions.macros.remove(operands)),
                repetition if REPETITIONS.contains(&repetition) => {
                    let body = take_body(&mut statements, &REPETITIONS, &[".endr"]);
                    self.repeat(statement, repetition, body, doubt);
                }
                ".include" => self.include(statement, unquoted(operands), doubt),
                // Most of those in doubt are assertions about symbols from the command line.
                ".err" | ".error" if doubt.is_none() && !self.definitions.has_unread_include => {
                    self.fail(
                        statement,
                        Code::UnsupportedInstruction,
                        error_message(&directive, operands).to_owned(),
                    );
                }
                ".set" | ".equ" | ".equiv" => {
                    let (name, value) = first_word(operands);
                    self.assign(name, value.trim_start_matches(','), doubt);
                }
                _ => self.other(statement, doubt),
            }
        }
    }

    /// An assignment, the use of a macro, an instruction or a directive of no interest.
    fn other(&mut self, statement: &Statement, doubt: Doubt) {
        let (word, operands) = first_word(&statement.text);
        if let Some(value) = operands.strip_prefix('=') {
            self.assign(word, value, doubt);
        } else if let Some((definition, its_doubt)) = self.definitions.macros.get(word).cloned() {
            self.expand(statement, &definition.body, &definition.bind(operands), doubt.or(its_doubt));
        } else if !word.starts_with('.') {
            self.assemble(statement, doubt.or(self.definitions.has_unread_include.then_some(UNREAD_INCLUDE)));
        }
    }

    fn assemble(&mut self, statement: &Statement, doubt: Doubt) {
        self.assembled.push((self.placed(statement), doubt));
    }

    /// A statement of another text takes the place of the innermost use that has one.
    fn placed(&self, statement: &Statement) -> Statement {
        let origin = statement.origin.clone().or_else(|| self.uses.iter().rev().find_map(Clone::clone));
        let is_as_written = statement.is_as_written && statement.origin.is_some();
        Statement { text: statement.text.clone(), origin, is_as_written }
    }

    fn fail(&mut self, directive: &Statement, code: Code, message: String) {
        let range = self.placed(directive).origin.unwrap_or_default();
        self.failures.push(Failure { range, code, message });
    }

    fn include(&mut self, directive: &Statement, name: &str, doubt: Doubt) {
        match self.includes {
            None => {}
            Some(_) if !self.has_room() || self.uses.len() >= DEPTH_LIMIT => {
                self.fail(directive, Code::Limit, INCLUDES_PAST_LIMIT.to_owned());
            }
            Some(includes) => match includes.statements(name) {
                Some(body) => return self.enter(directive, &body, doubt),
                None => self.fail(
                    directive,
                    Code::MissingInclude,
                    format!("Could not find include file '{name}'"),
                ),
            },
        }
        self.definitions.has_unread_include = true;
    }

    fn repeat(&mut self, statement: &Statement, directive: &str, body: &[Statement], doubt: Doubt) {
        let operands = first_word(&statement.text).1;
        let (name, values) = first_word(operands);
        let values = values.trim_start_matches(',').trim_start();
        let rounds: Box<dyn Iterator<Item = Vec<(&str, &str)>>> = match (directive, self.value(operands)) {
            (".irp", _) => Box::new(arguments(values).into_iter().map(|value| vec![(name, value)])),
            (".irpc", _) => Box::new(values.split_inclusive(|_| true).map(|value| vec![(name, value)])),
            (_, Some(count)) => Box::new((0..count).map(|_| Vec::new())),
            (_, None) => return self.expand(statement, body, &[], doubt.or(Some(UNKNOWN_CONDITION))),
        };
        for bindings in rounds {
            let is_last = !self.has_room();
            self.expand(statement, body, &bindings, doubt);
            if is_last || self.uses.len() >= DEPTH_LIMIT {
                break;
            }
        }
    }

    fn expand(&mut self, cause: &Statement, body: &[Statement], bindings: &[(&str, &str)], doubt: Doubt) {
        if self.may_enter(body) {
            let room = EXPANSION_LIMIT.saturating_sub(self.expanded_bytes) / body.len().max(1);
            let body: Vec<_> = body.iter().map(|statement| substitute(statement, bindings, room)).collect();
            self.enter(cause, &body, doubt);
        }
    }

    fn has_room(&self) -> bool {
        self.expanded_bytes < EXPANSION_LIMIT
    }

    /// Whether the limits allow another look at a body. One that is passed over may have set any symbol.
    fn may_enter(&mut self, body: &[Statement]) -> bool {
        let identity = || body.first().map(|first| (first.origin.clone(), first.text.clone()));
        let may_enter =
            self.uses.len() < DEPTH_LIMIT && (self.has_room() || self.seen_past_limit.insert(identity()));
        if !may_enter || !self.has_room() {
            self.symbols.clear();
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

    fn assign(&mut self, name: &str, value: &str, doubt: Doubt) {
        let value = self.value(value);
        match doubt {
            None => self.symbols.insert(name.to_owned(), value),
            Some(_) => self.symbols.remove(name),
        };
    }

    fn value(&mut self, expression: &str) -> Option<i64> {
        evaluate(expression, &mut |name| self.symbol(name))
    }

    fn symbol(&mut self, name: &str) -> Option<i64> {
        let part: fn(IsaVersion) -> Option<u32> = match name {
            ".amdgcn.gfx_generation_number" | ".option.machine_version_major" => |isa| Some(isa.major),
            ".amdgcn.gfx_generation_minor" | ".option.machine_version_minor" => |isa| isa.minor,
            ".amdgcn.gfx_generation_stepping" | ".option.machine_version_stepping" => |isa| isa.stepping,
            _ => return *self.symbols.get(name)?,
        };
        self.depends_on_processor = true;
        part(IsaVersion::of(self.processor?)).map(i64::from)
    }

    /// `kind` is what follows `.if`.
    fn condition(&mut self, kind: &str, operands: &str) -> Truth {
        let is_literal = !operands.contains('%');
        let same_text = || operands.split_once(',').filter(|_| is_literal).map(|(a, b)| a.trim() == b.trim());
        // A symbol that this text does not set may come from another, or from the command line.
        let is_defined = self.symbols.contains_key(operands).then_some(true);
        Some(match kind {
            "" | "ne" => self.value(operands)? != 0,
            "eq" => self.value(operands)? == 0,
            "ge" => self.value(operands)? >= 0,
            "gt" => self.value(operands)? > 0,
            "le" => self.value(operands)? <= 0,
            "lt" => self.value(operands)? < 0,
            "b" => operands.is_empty(),
            "nb" => !operands.is_empty(),
            "c" | "eqs" => same_text()?,
            "nc" | "nes" => !same_text()?,
            "def" => is_defined?,
            "ndef" | "notdef" => !is_defined?,
            _ => return None,
        })
    }
}

/// That of `.error` or `.err`, with which a text turns a GPU away.
fn error_message<'a>(directive: &str, operands: &'a str) -> &'a str {
    match (directive, operands) {
        (".err", _) => ".err encountered",
        (_, "") => ".error directive invoked in source file",
        _ => unquoted(operands),
    }
}

/// Splits off the statements up to the directive that closes the block, which is dropped.
fn take_body<'a>(rest: &mut &'a [Statement], openers: &[&str], closers: &[&str]) -> &'a [Statement] {
    let mut depth = 1;
    let closes = |statement: &Statement| {
        let is_among = |directives: &[&str]| {
            directives.iter().any(|it| it.eq_ignore_ascii_case(first_word(&statement.text).0))
        };
        depth += i32::from(is_among(openers)) - i32::from(is_among(closers));
        depth == 0
    };
    let (body, after) = rest.split_at(rest.iter().position(closes).unwrap_or(rest.len()));
    *rest = after.get(1..).unwrap_or_default();
    body
}
