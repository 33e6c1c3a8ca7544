//! Finds the instructions and modifiers that a GPU lacks, in inline assembly and in assembly files.
//!
//! The text is split into statements, its directives are run to learn which statements are assembled, and those are
//! looked up in the tables. Operands are not checked, apart from the modifiers that some GPUs lack.

mod conditionals;
mod directives;
mod expression;
mod includes;
mod lookup;
mod macros;
mod modifiers;
mod statements;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::findings::{Code, Subject};
use crate::target_set::TargetSet;
use crate::toolchain::{Target, Toolchain};
use directives::{Definitions, Failure, Run};
pub use includes::Includes;
use lookup::Lookup;
pub use statements::Syntax;

/// Why the assembler may not get to see something; `None` if it certainly does.
type Doubt = Option<&'static str>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The mnemonic or the modifier, in bytes of the text. For a statement of another text, what brought it in.
    pub range: Range<usize>,
    pub code: Code,
    /// In the assembler's words.
    pub message: String,
    pub subject: Subject,
    pub targets: TargetSet,
    pub doubt: Doubt,
}

/// Checks the assembly of one translation unit.
pub struct Assembler<'a> {
    toolchain: &'a Toolchain,
    includes: Option<&'a Includes<'a>>,
    definitions: Definitions,
}

impl<'a> Assembler<'a> {
    /// One that does not follow `.include`.
    pub fn new(toolchain: &'a Toolchain) -> Self {
        Self { toolchain, includes: None, definitions: Definitions::default() }
    }

    pub fn with_includes(toolchain: &'a Toolchain, includes: &'a Includes<'a>) -> Self {
        Self { includes: Some(includes), ..Self::new(toolchain) }
    }

    /// Takes note of the macros that `text` defines, since all `asm` statements of a unit share them.
    pub fn learn_macros(&mut self, text: &str, syntax: Syntax) {
        if text.contains(".macro") || text.contains(".include") {
            let statements = statements::split_placeless(text, syntax);
            self.definitions = Run::through(&statements, &self.definitions, self.includes, None).definitions;
        }
    }

    /// The problems of the targets `among` those listed, in the order of the text.
    pub fn check(&self, text: &str, syntax: Syntax, targets: &[Target], among: TargetSet) -> Vec<Problem> {
        let statements = statements::split(text, syntax);
        let mut left = among.filter(|index| targets[index].processor().is_some());
        let mut problems: FxHashMap<_, Problem> = FxHashMap::default();
        while let Some(first) = left.first() {
            let run = Run::through(&statements, &self.definitions, self.includes, targets[first].processor());
            let alike = if run.depends_on_processor { TargetSet::only(first) } else { left };
            left = left - alike;
            let mut lookup = Lookup::new(self.toolchain, targets, alike);
            let of_instructions =
                run.assembled.iter().flat_map(|(statement, doubt)| lookup.problems(statement, *doubt));
            let of_directives = run.failures.into_iter().map(|Failure { range, code, message }| Problem {
                range,
                code,
                message,
                subject: Subject::None,
                targets: alike,
                doubt: None,
            });
            for problem in of_instructions.chain(of_directives) {
                let key = (problem.range.start, problem.doubt, problem.message.clone());
                problems.entry(key).and_modify(|known| known.targets |= problem.targets).or_insert(problem);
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
