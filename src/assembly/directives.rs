//! Runs conditionals, macros, repetitions and includes, to learn which statements are assembled.
//!
//! Where a condition cannot be evaluated both branches are taken, in doubt, and the symbols that they set become unknown.
//!
//! A file is first run with only the symbols that it and the command line define. If it cannot do without another, the
//! build must give more, so it is run again with every symbol that is not defined taken as unknown.

mod expansion;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::conditionals::{Conditionals, Truth};
use super::descriptor::{self, Descriptor};
use super::expression::Symbols;
use super::includes::Includes;
use super::lookup::Lookup;
use super::macros::Macro;
use super::operands::{self, Reading, Value};
use super::statements::{Statement, first_word, lower_case, unquoted};
use super::structure::{self, Structure};
use super::symbols::SymbolTable;
use super::verdict::{Assembled, UndefinedName};
use super::{Assembler, Doubt, Problem, matching, registers, unknown};
use crate::findings::{Code, Subject};
use crate::target_set::TargetSet;

const UNKNOWN_CONDITION: &str = "it depends on an assembler condition whose value is not known";
const UNREAD_INCLUDE: &str = "a file named by '.include', which was not read, may define it as a macro";

const REPETITIONS: [&str; 4] = [".rep", ".rept", ".irp", ".irpc"];

/// What one text leaves behind for the others of its translation unit.
#[derive(Clone, Default)]
pub struct Definitions {
    macros: FxHashMap<String, (Rc<Macro>, Doubt)>,
    has_unread_include: bool,
    /// Whether some `asm` statement defines symbols, which the others may then read.
    pub has_symbols: bool,
}

/// A symbol that a file reads and does not define.
#[derive(Clone)]
struct Undefined {
    name: String,
    range: Range<usize>,
}

/// One pass of the assembler over a text, for the first of some targets and those that read it alike.
pub struct Run<'r, 'a> {
    pub problems: Vec<Problem>,
    pub definitions: Definitions,
    /// It shrinks to the first target once that one's processor has been asked for.
    pub targets: TargetSet,
    lookup: &'r mut Lookup<'a>,
    /// An `asm` statement has none.
    includes: Option<&'a Includes<'a>>,
    symbols: SymbolTable,
    structure: Structure,
    /// Whether the flags or `.amdgcn_target` name another system or an old code object, which have other directives.
    has_other_abi: bool,
    /// The places of the macro uses, repetitions and includes being expanded.
    uses: Vec<Option<Range<usize>>>,
    descriptor: Option<Descriptor>,
    /// Whether it is a file's first run, in which no symbol comes from elsewhere.
    is_closed: bool,
    /// The last undefined name that a directive has read.
    last_undefined: Option<Undefined>,
    /// That without which the file could not be judged.
    needed: Option<Undefined>,
    has_ended: bool,
    expanded_bytes: usize,
    /// The place and text of each body's first statement.
    seen_past_limit: FxHashSet<Option<(Option<Range<usize>>, String)>>,
}

impl<'r, 'a> Run<'r, 'a> {
    pub fn through(
        statements: &[Statement],
        assembler: &Assembler<'a>,
        lookup: &'r mut Lookup<'a>,
        targets: TargetSet,
    ) -> Self {
        let mut run = Self::new(assembler, lookup, targets, assembler.includes.is_some());
        run.text(statements);
        if let Some(Undefined { name, range }) = run.needed {
            run = Self::new(assembler, run.lookup, targets, false);
            run.text(statements);
            let message = format!(
                "the assembler symbol '{name}' is not defined; give it with -Wa,-defsym,{name}=VALUE"
            );
            run.fail(range, Code::Undecided, message);
        }
        let targets = run.narrowed_targets();
        run.problems.iter_mut().for_each(|problem| problem.targets &= targets);
        run.problems.retain(|problem| !problem.targets.is_empty());
        run
    }

    fn new(
        assembler: &Assembler<'a>,
        lookup: &'r mut Lookup<'a>,
        targets: TargetSet,
        is_closed: bool,
    ) -> Self {
        let (definitions, includes) = (assembler.definitions.clone(), assembler.includes);
        // The `asm` statements of a unit share their symbols.
        let has_only_own_symbols =
            includes.is_none() && !definitions.has_symbols && !definitions.has_unread_include;
        let processor = targets.first().and_then(|first| lookup.targets[first].processor());
        Self {
            problems: Vec::new(),
            definitions,
            targets,
            lookup,
            includes,
            symbols: SymbolTable::new(processor, is_closed || has_only_own_symbols),
            structure: Structure::default(),
            has_other_abi: includes.is_some_and(|it| it.has_other_abi),
            uses: Vec::new(),
            descriptor: None,
            is_closed,
            last_undefined: None,
            needed: None,
            has_ended: false,
            expanded_bytes: 0,
            seen_past_limit: FxHashSet::default(),
        }
    }

    fn narrowed_targets(&mut self) -> TargetSet {
        if let Some(first) = self.targets.first().filter(|_| self.symbols.depends_on_processor) {
            self.targets = TargetSet::only(first);
        }
        self.targets
    }

    fn text(&mut self, statements: &[Statement]) {
        for (name, value) in self.includes.iter().flat_map(|includes| &includes.given_symbols) {
            self.symbols.assign(name, value, None);
        }
        self.block(statements, None);
        if let Some(last) = statements.last().filter(|_| self.descriptor.is_some()) {
            self.malformed(last, "expected .amdhsa_ directive or .end_amdhsa_kernel");
        }
        if self.is_closed && self.has_room() && !self.definitions.has_unread_include {
            for (range, message) in
                std::mem::take(&mut self.structure).errors(|name| self.symbols.is_defined(name))
            {
                self.fail(range, Code::UnsupportedInstruction, message);
            }
        }
    }

    fn malformed(&mut self, statement: &Statement, message: impl Into<String>) {
        self.structure.fail(self.place(statement), message);
    }

    /// Remembers the undefined name that the statement has read, if any.
    fn note_undefined(&mut self, statement: &Statement) {
        if let Some(name) = self.symbols.undefined_name.take() {
            let range = self.place(statement);
            self.last_undefined = Some(Undefined { name, range });
        }
    }

    /// Something could not be judged, for which the last undefined name is to blame.
    fn miss_symbol(&mut self, statement: &Statement) {
        self.note_undefined(statement);
        if self.is_closed && self.last_undefined.is_some() {
            (self.needed, self.has_ended) = (self.last_undefined.take(), true);
        }
    }

    /// A condition in a branch that is passed over is not evaluated.
    fn branch(&mut self, statement: &Statement, kind: &str, may_be_chosen: bool) -> Truth {
        let holds = if may_be_chosen {
            self.symbols.condition(kind, first_word(&statement.text).1)
        } else {
            Some(false)
        };
        if holds.is_none() {
            self.miss_symbol(statement);
        }
        holds
    }

    fn block(&mut self, mut statements: &[Statement], mut outer_doubt: Doubt) {
        let (mut conditionals, mut last_condition) = (Conditionals::default(), None);
        while let Some(statement) = statements.split_off_first().filter(|_| !self.has_ended) {
            let (word, operands) = first_word(&statement.text);
            let directive = lower_case(if word.starts_with('.') { word } else { "" });
            let is_active = conditionals.is_active();
            let doubt = outer_doubt.or(is_active.is_none().then_some(UNKNOWN_CONDITION));
            self.structure.is_inexact |= doubt.is_some() || directive == ".altmacro";
            match &*directive {
                _ if let Some(label) = statement.label() => {
                    if is_active != Some(false) {
                        self.symbols.define(label, None, doubt);
                        self.structure.define_label(label, self.place(statement));
                    }
                }
                ".endif" | ".else" | ".elseif" if conditionals.is_empty() => {
                    // The condition may have been opened outside the macro or the included file.
                    self.structure.is_inexact |= !self.uses.is_empty();
                    self.malformed(
                        statement,
                        format!("Encountered a {directive} that doesn't follow an .if or .else"),
                    );
                }
                ".endif" => conditionals.close(),
                ".else" => conditionals.next_branch(Some(true)),
                ".elseif" => conditionals.next_branch(self.branch(statement, "", conditionals.may_go_on())),
                _ if let Some(kind) = directive.strip_prefix(".if") => {
                    last_condition = Some(statement);
                    conditionals.open(self.branch(statement, kind, is_active != Some(false)));
                }
                _ if is_active == Some(false) => {}
                ".end" if doubt.is_none() => self.has_ended = true,
                ".exitm" | ".end" if is_active.is_some() => return,
                ".exitm" | ".end" => outer_doubt = doubt,
                ".macro" => {
                    let (name, params) = first_word(operands);
                    let body = self.body(statement, &mut statements, &[".macro"], &[".endmacro", ".endm"]);
                    let definition = (Rc::new(Macro::new(params, body)), doubt);
                    if self.definitions.macros.insert(name.to_owned(), definition).is_some() {
                        self.malformed(statement, format!("macro '{name}' is already defined"));
                    }
                }
                ".purgem" if doubt.is_none() => drop(self.definitions.macros.remove(operands)),
                repetition if REPETITIONS.contains(&repetition) => {
                    let body = self.body(statement, &mut statements, &REPETITIONS, &[".endr"]);
                    self.repeat(statement, repetition, body, doubt);
                }
                ".endr" => self.malformed(statement, "unmatched '.endr' directive"),
                ".endm" | ".endmacro" => {
                    self.malformed(
                        statement,
                        format!("unexpected '{word}' in file, no current macro definition"),
                    );
                }
                ".include" => self.include(statement, unquoted(operands), doubt),
                // Most of those in doubt are assertions about symbols from the command line.
                ".err" | ".error" if doubt.is_none() && !self.definitions.has_unread_include => {
                    self.miss_symbol(statement);
                    self.fail(
                        self.place(statement),
                        Code::UnsupportedInstruction,
                        error_message(&directive, operands).to_owned(),
                    );
                }
                ".set" | ".equ" | ".equiv" => {
                    let (name, value) = first_word(operands);
                    self.symbols.assign(name, value.trim_start_matches(','), doubt);
                }
                descriptor::START => self.descriptor = Some(Descriptor::default()),
                descriptor::END => {
                    let reading = self
                        .descriptor
                        .take()
                        .map(|it| it.end(self.lookup.toolchain.version))
                        .unwrap_or_default();
                    self.assemble(statement, reading, doubt);
                }
                _ => self.other(statement, doubt),
            }
            self.note_undefined(statement);
        }
        if let Some(condition) = last_condition.filter(|_| !conditionals.is_empty() && !self.has_ended) {
            self.structure.is_inexact |= !self.uses.is_empty();
            self.malformed(condition, "unmatched .ifs or .elses");
        }
    }

    /// Splits off the statements up to the directive that closes the block, which is dropped.
    fn body<'s>(
        &mut self,
        opener: &Statement,
        rest: &mut &'s [Statement],
        openers: &[&str],
        closers: &[&str],
    ) -> &'s [Statement] {
        let mut depth = 1;
        let closes = |statement: &Statement| {
            let word = first_word(&statement.text).0;
            let is_among = |directives: &[&str]| directives.iter().any(|it| it.eq_ignore_ascii_case(word));
            depth += i32::from(is_among(openers)) - i32::from(is_among(closers));
            depth == 0
        };
        let (body, after) = rest.split_at(rest.iter().position(closes).unwrap_or(rest.len()));
        if after.is_empty() {
            self.malformed(opener, format!("no matching '{}' in definition", closers[0]));
        }
        *rest = after.get(1..).unwrap_or_default();
        body
    }

    /// An assignment, the use of a macro, an instruction or a directive of no interest.
    fn other(&mut self, statement: &Statement, doubt: Doubt) {
        let (word, operands) = first_word(&statement.text);
        if let Some(value) = operands.strip_prefix('=') {
            self.symbols.assign(word, value, doubt);
        } else if let Some((definition, its_doubt)) = self.definitions.macros.get(word).cloned() {
            self.use_macro(statement, &definition, doubt.or(its_doubt));
        } else if word.starts_with(".amdhsa_") && self.descriptor.is_some() {
            let value = self.symbols.evaluate(operands);
            if let Some(reading) = self.descriptor.as_mut().and_then(|it| it.field(word, value)) {
                self.assemble(statement, reading, doubt);
            }
        } else if !statement.text.is_empty() {
            let doubt = doubt.or(self.definitions.has_unread_include.then_some(UNREAD_INCLUDE));
            if self.descriptor.is_some() {
                self.malformed(statement, "unknown .amdhsa_kernel directive");
            }
            if word.starts_with('.') {
                self.directive(statement, word, doubt)
            } else {
                self.instruction(statement, doubt)
            }
        }
    }

    /// One that has no effect here.
    fn directive(&mut self, statement: &Statement, word: &str, doubt: Doubt) {
        if word == descriptor::TARGET {
            self.has_other_abi |= !statement.text.contains("amdhsa");
            return self.assemble(statement, Reading::default(), doubt);
        }
        let is_known = structure::is_directive(self.lookup.toolchain, &lower_case(word))
            || self.has_other_abi && !unknown::is_ptx(&statement.text)
            || word.contains(['%', '\\']);
        if !is_known {
            self.assemble(statement, Reading::default(), doubt);
        }
    }

    fn instruction(&mut self, statement: &Statement, doubt: Doubt) {
        let text = &statement.text;
        let (join, version) = (text.find("::"), self.lookup.toolchain.version);
        let reading = operands::read(text, 0..join.unwrap_or(text.len()), &mut self.symbols, version);
        let second_half =
            join.map(|at| operands::read(text, at + "::".len()..text.len(), &mut self.symbols, version));
        let is_preprocessed = self.includes.is_none_or(|it| it.is_preprocessed);
        let undefined = match &self.symbols.undefined_name {
            Some(name) if registers::starts_with_one(name) => UndefinedName::Nothing,
            Some(name) if is_preprocessed && !name.contains(char::is_lowercase) => UndefinedName::Text,
            Some(_) if self.includes.is_some() => UndefinedName::Number,
            _ => UndefinedName::Nothing,
        };
        if reading.lacks_value || second_half.as_ref().is_some_and(|it| it.lacks_value) {
            self.miss_symbol(statement);
        }
        self.symbols.undefined_name = None;
        if let Some(target) =
            reading.operands.last().filter(|it| it.value == Value::Symbol && matching::is_branch(text))
        {
            self.structure.branch_to(&text[target.range.clone()], self.place(statement));
        }
        self.check(Assembled {
            statement,
            place: self.place(statement),
            reading,
            second_half,
            doubt,
            undefined,
        });
    }

    fn assemble(&mut self, statement: &Statement, reading: Reading, doubt: Doubt) {
        let (place, undefined) = (self.place(statement), UndefinedName::Nothing);
        self.check(Assembled { statement, place, reading, second_half: None, doubt, undefined });
    }

    fn check(&mut self, assembled: Assembled) {
        let targets = self.narrowed_targets();
        self.problems.extend(self.lookup.problems(&assembled, targets));
    }

    /// A statement of another text takes the place of the innermost use that has one.
    fn place(&self, statement: &Statement) -> Range<usize> {
        statement.origin.clone().or_else(|| self.uses.iter().rev().find_map(Clone::clone)).unwrap_or_default()
    }

    fn fail(&mut self, range: Range<usize>, code: Code, message: String) {
        let (subject, targets) = (Subject::None, self.targets);
        self.problems.push(Problem { range, code, message, subject, targets, doubt: None, help: Vec::new() });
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
