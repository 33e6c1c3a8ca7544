//! Says what the assembler would, for each GPU, to inline assembly and to assembly files.
//!
//! `statements` splits the text, and `directives` runs its macros and conditionals to learn which statements are
//! assembled. `operands` reads each of those once, and `lookup` holds that reading against each target's tables.

pub(crate) mod binding;
mod combinations;
mod conditionals;
mod constants;
mod descriptor;
mod directives;
mod dual_issue;
mod expression;
mod fields;
pub(crate) mod forms;
mod images;
mod includes;
mod kind;
mod lookup;
mod macros;
mod matching;
mod messages;
pub(crate) mod modifier_names;
mod modifiers;
mod operands;
mod placement;
pub(crate) mod registers;
mod statements;
mod structure;
mod symbols;
#[cfg(test)]
mod tests;
mod unknown;
mod verdict;
pub(crate) mod wording;
pub mod words;

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::findings::{Code, Subject};
use crate::target_set::TargetSet;
use crate::toolchain::{Target, Toolchain};
use binding::Bindings;
use directives::{Definitions, Run};
pub(crate) use includes::Includes;
pub use kind::{File, Kind};
use lookup::{Lookup, grouped};
pub use modifier_names::{modifier_key, modifier_position};
pub use statements::Syntax;
pub use structure::is_structural;
pub(crate) use unknown::ptx_help;

/// Why the assembler may not get to see something; `None` if it certainly does.
type Doubt = Option<&'static str>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The mnemonic, operand or modifier, in bytes of the text. For a statement of another text, what brought it in.
    pub range: Range<usize>,
    pub code: Code,
    /// In the assembler's words.
    pub message: String,
    pub subject: Subject,
    pub targets: TargetSet,
    pub doubt: Doubt,
    /// What some of the targets take instead.
    pub help: Vec<(String, TargetSet)>,
}

impl Problem {
    /// What the targets take instead, with their names unless it is the same for all.
    pub fn help_lines(&self, targets: &[Target]) -> Vec<String> {
        let line = |(text, on): &(String, TargetSet)| {
            let names: Vec<_> =
                (*on & self.targets).iter().map(|index| targets[index].name.as_str()).collect();
            let line = if on.includes(self.targets) {
                text.clone()
            } else {
                format!("on {}: {text}", names.join(", "))
            };
            (!names.is_empty()).then_some(line)
        };
        self.help.iter().filter_map(line).collect()
    }

    /// Takes in the same problem on other targets.
    pub fn merge(&mut self, other: &Self) {
        self.targets |= other.targets;
        for (text, on) in &other.help {
            match self.help.iter_mut().find(|(known, _)| known == text) {
                Some((_, known_on)) => *known_on |= *on,
                None => self.help.push((text.clone(), *on)),
            }
        }
    }
}

/// Checks the assembly of one translation unit.
pub struct Assembler<'a> {
    toolchain: &'a Toolchain,
    includes: Option<&'a Includes<'a>>,
    definitions: Definitions,
    /// For the targets that were last asked about.
    lookup: RefCell<Option<Lookup<'a>>>,
}

impl<'a> Assembler<'a> {
    /// One that does not follow `.include`.
    pub fn new(toolchain: &'a Toolchain) -> Self {
        Self { toolchain, includes: None, definitions: Definitions::default(), lookup: RefCell::default() }
    }

    pub fn with_includes(toolchain: &'a Toolchain, includes: &'a Includes<'a>) -> Self {
        Self { includes: Some(includes), ..Self::new(toolchain) }
    }

    /// Takes note of the macros and symbols that `text` defines, since all `asm` statements of a unit share them.
    pub fn learn_macros(&mut self, text: &str, syntax: Syntax) {
        let assigns = text.match_indices('=').any(|(at, _)| !text[..at].ends_with('%'));
        self.definitions.has_symbols |= assigns || text.contains(".set") || text.contains(".equ");
        if text.contains(".macro") || text.contains(".include") {
            let statements = statements::split_placeless(text, syntax);
            let mut lookup = Lookup::new(self.toolchain, &[]);
            self.definitions = Run::through(&statements, self, &mut lookup, TargetSet::EMPTY).definitions;
        }
    }

    /// The problems of an `asm` statement, each with its line in the template.
    pub fn check_statement(
        &self,
        template: &str,
        syntax: Syntax,
        bindings: &Bindings,
        targets: &[Target],
    ) -> Vec<(usize, Problem)> {
        let filled = |index: usize| match syntax {
            Syntax::Template => Some(bindings.fill(template, self.toolchain, &targets[index])),
            Syntax::Plain => Some(template.to_owned()),
        };
        let mut found: Vec<(usize, Problem)> = Vec::new();
        for (text, among) in grouped(TargetSet::all(targets.len()), filled) {
            for problem in self.check(&text, syntax, targets, among) {
                let line = text[..problem.range.start].matches('\n').count();
                let is_same = |(at, known): &&mut (usize, Problem)| {
                    (*at, known.doubt, &known.message) == (line, problem.doubt, &problem.message)
                };
                match found.iter_mut().find(is_same) {
                    Some((_, known)) => known.merge(&problem),
                    None => found.push((line, problem)),
                }
            }
        }
        found
    }

    /// The problems of the targets `among` those listed, in the order of the text.
    pub fn check(&self, text: &str, syntax: Syntax, targets: &[Target], among: TargetSet) -> Vec<Problem> {
        let statements = statements::split(text, syntax);
        let mut left = among.filter(|index| targets[index].processor().is_some());
        let mut lookup = self.lookup.borrow_mut();
        lookup.take_if(|lookup| lookup.targets != targets);
        let lookup = lookup.get_or_insert_with(|| Lookup::new(self.toolchain, targets));
        let mut problems: FxHashMap<_, Problem> = FxHashMap::default();
        while !left.is_empty() {
            let run = Run::through(&statements, self, lookup, left);
            left = left - run.targets;
            for problem in run.problems {
                let key = (problem.range.start, problem.doubt, problem.message.clone());
                problems.entry(key).and_modify(|known| known.merge(&problem)).or_insert(problem);
            }
        }
        without_repeats(problems.into_values().collect())
    }
}

/// A macro's line may be assembled both for certain and in doubt; the certain problem says it all.
fn without_repeats(mut problems: Vec<Problem>) -> Vec<Problem> {
    problems.sort_by(|a, b| {
        (a.range.start, a.doubt, a.targets, &a.message).cmp(&(b.range.start, b.doubt, b.targets, &b.message))
    });
    for at_one_place in problems.chunk_by_mut(|a, b| a.range.start == b.range.start) {
        let mut reported = TargetSet::EMPTY;
        for problem in at_one_place {
            if problem.doubt.is_some() {
                problem.targets = problem.targets - reported;
            }
            reported |= problem.targets;
        }
    }
    problems.retain(|problem| !problem.targets.is_empty());
    problems
}
