//! Asks the tables which targets refuse a statement that is assembled.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::modifiers::modifiers;
use super::statements::{Statement, first_word};
use super::{Doubt, Problem};
use crate::findings::{Code, Subject};
use crate::target_set::TargetSet;
use crate::toolchain::{ADDED_FEATURES, Instruction, Target, Toolchain};

/// What mnemonics start with, before their first `_`.
const FAMILIES: [&str; 9] = ["buffer", "ds", "flat", "global", "image", "s", "scratch", "tbuffer", "v"];

const MAYBE_AN_ALIAS: &str = "the name may be an alias, or a macro defined elsewhere";

/// The targets that refuse something, by message.
#[derive(Default)]
struct Refusals(Vec<(String, TargetSet)>);

impl Refusals {
    fn among(among: TargetSet, error_on: impl Fn(usize) -> Option<String>) -> Self {
        let mut refusals = Self::default();
        for (index, message) in among.iter().filter_map(|index| Some((index, error_on(index)?))) {
            match refusals.0.iter_mut().find(|(known, _)| *known == message) {
                Some((_, refusing)) => *refusing |= TargetSet::only(index),
                None => refusals.0.push((message, TargetSet::only(index))),
            }
        }
        refusals
    }
}

/// A mnemonic or a modifier of a statement.
struct Word {
    range: Range<usize>,
    subject: Subject,
    doubt: Doubt,
}

/// What the targets say to a mnemonic that is in the tables.
struct Mnemonic {
    /// Without its suffix.
    name: &'static str,
    refusals: Refusals,
    /// Filled in as modifiers are met.
    of_modifiers: FxHashMap<String, Refusals>,
}

pub struct Lookup<'a> {
    toolchain: &'a Toolchain,
    targets: &'a [Target],
    among: TargetSet,
    /// The targets with features that the tables do not know them to have.
    extended: TargetSet,
    /// By the word in lower case.
    mnemonics: FxHashMap<String, Option<Mnemonic>>,
}

impl<'a> Lookup<'a> {
    pub fn new(toolchain: &'a Toolchain, targets: &'a [Target], among: TargetSet) -> Self {
        let extended = among.filter(|index| toolchain.has_added_features(&targets[index]));
        Self { toolchain, targets, among, extended, mnemonics: FxHashMap::default() }
    }

    /// Like the assembler, it gives each target only its first error in a statement.
    pub fn problems(&mut self, statement: &Statement, doubt: Doubt) -> Vec<Problem> {
        let Self { toolchain, targets, among, extended, .. } = *self;
        let (written, operands) = first_word(&statement.text);
        let (name, range) = (written.to_ascii_lowercase(), statement.range_of(0..written.len()));
        let look_up = |name: &String| {
            let instruction = Instruction::find(name)?;
            let refusals =
                Refusals::among(among, |it| toolchain.instruction_error(&instruction, &targets[it]));
            Some(Mnemonic { name: instruction.mnemonic, refusals, of_modifiers: FxHashMap::default() })
        };
        let Some(mnemonic) = self.mnemonics.entry(name.clone()).or_insert_with_key(look_up) else {
            return unknown_instruction(range, name, among).into_iter().collect();
        };

        let mut verdict = Verdict { problems: Vec::new(), accepting: among, extended };
        verdict.add(&Word { range, subject: Subject::Instruction(name), doubt }, &mnemonic.refusals);
        for (at, modifier) in modifiers(operands) {
            let error_on =
                |it: usize| toolchain.modifier_error(modifier, mnemonic.name, &targets[it]).map(String::from);
            let refusals = mnemonic
                .of_modifiers
                .entry(modifier.to_owned())
                .or_insert_with(|| Refusals::among(among, error_on));
            let start = statement.text.len() - operands.len() + at;
            let subject = Subject::Modifier { mnemonic: mnemonic.name.into(), modifier: modifier.into() };
            let range = statement.range_of(start..start + modifier.len());
            verdict.add(&Word { range, subject, doubt }, refusals);
        }
        verdict.problems
    }
}

/// The problems of one statement so far.
struct Verdict {
    problems: Vec<Problem>,
    accepting: TargetSet,
    extended: TargetSet,
}

impl Verdict {
    fn add(&mut self, word: &Word, refusals: &Refusals) {
        for (message, refusing) in &refusals.0 {
            let refusing = *refusing & self.accepting;
            self.accepting = self.accepting - refusing;
            let groups = [
                (refusing - self.extended, word.doubt),
                (refusing & self.extended, word.doubt.or(Some(ADDED_FEATURES))),
            ];
            for (targets, doubt) in groups.into_iter().filter(|(targets, _)| !targets.is_empty()) {
                let (range, message, subject) = (word.range.clone(), message.clone(), word.subject.clone());
                let code = Code::UnsupportedInstruction;
                self.problems.push(Problem { range, code, message, subject, targets, doubt });
            }
        }
    }
}

/// A word that starts like a mnemonic is probably misspelt. It is never certain, since the assembler has aliases that
/// no table lists.
fn unknown_instruction(range: Range<usize>, name: String, targets: TargetSet) -> Option<Problem> {
    let (family, rest) = name.split_once('_')?;
    let looks_like_one = FAMILIES.contains(&family) && !rest.is_empty() && !rest.contains(['%', '\\']);
    looks_like_one.then(|| Problem {
        range,
        code: Code::UnsupportedInstruction,
        message: "invalid instruction".to_owned(),
        subject: Subject::Instruction(name),
        targets,
        doubt: Some(MAYBE_AN_ALIAS),
    })
}
