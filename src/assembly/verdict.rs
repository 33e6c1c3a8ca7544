//! A statement that reaches the assembler, and what the targets say to it.

use std::ops::Range;

use super::operands::{Error, Reading};
use super::statements::Statement;
use super::{Doubt, Problem};
use crate::findings::{Code, Subject};
use crate::target_set::TargetSet;
use crate::toolchain::ADDED_FEATURES;

/// An instruction, or a directive that depends on the GPU or the version.
pub struct Assembled<'s> {
    pub statement: &'s Statement,
    /// Its first word in the checked text, or else what brought it in.
    pub place: Range<usize>,
    pub reading: Reading,
    /// Of a dual issue, what follows the `::`.
    pub second_half: Option<Reading>,
    pub doubt: Doubt,
    pub undefined: UndefinedName,
}

/// What the build could make of a name in a statement that nothing defines.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum UndefinedName {
    /// There is none, or nothing could define it.
    Nothing,
    /// `-defsym` could give it a number.
    Number,
    /// It is in capitals, so a macro of the preprocessor could give it any text.
    Text,
}

/// An error in a statement, and what would be right.
pub struct Fault {
    /// In the statement; nothing stands for its first word.
    pub range: Option<Range<usize>>,
    pub message: String,
    pub help: Option<String>,
    pub subject: Subject,
    pub doubt: Doubt,
}

impl Fault {
    pub fn new(range: Option<Range<usize>>, message: impl Into<String>, help: Option<String>) -> Self {
        Self { range, message: message.into(), help, subject: Subject::None, doubt: None }
    }
}

impl From<&Error> for Fault {
    fn from(error: &Error) -> Self {
        Self::new(Some(error.range.clone()), &error.message, error.help.clone())
    }
}

/// The problems of one statement so far.
pub struct Verdict<'a> {
    pub statement: &'a Assembled<'a>,
    pub problems: Vec<Problem>,
    pub accepting: TargetSet,
    /// The targets with features that the tables do not know them to have.
    pub extended: TargetSet,
}

impl Verdict<'_> {
    pub fn refuse(&mut self, refusing: TargetSet, fault: impl FnOnce() -> Fault) {
        let refusing = refusing & self.accepting;
        if refusing.is_empty() {
            return;
        }
        self.accepting = self.accepting - refusing;
        let (Assembled { statement, place, doubt, .. }, fault) = (self.statement, fault());
        let part = fault.range.filter(|range| !range.is_empty()).unwrap_or(0..statement.head_length());
        let is_in_place = statement.is_as_written && statement.origin.is_some();
        let range =
            if is_in_place { place.start + part.start..place.start + part.end } else { place.clone() };
        let doubt = doubt.or(fault.doubt);
        let groups =
            [(refusing - self.extended, doubt), (refusing & self.extended, doubt.or(Some(ADDED_FEATURES)))];
        for (targets, doubt) in groups.into_iter().filter(|(targets, _)| !targets.is_empty()) {
            self.problems.push(Problem {
                range: range.clone(),
                code: Code::UnsupportedInstruction,
                message: fault.message.clone(),
                subject: fault.subject.clone(),
                targets,
                doubt,
                help: fault.help.iter().map(|help| (help.clone(), targets)).collect(),
            });
        }
    }
}
