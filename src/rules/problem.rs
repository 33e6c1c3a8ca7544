//! What a rule says about a token, before that is traced back to a file.

use super::warning_flags::Group;
use crate::findings::{Code, Level, Subject};
use crate::syntax::ast::Pos;
use crate::target_set::TargetSet;

/// When Clang would find a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// In any code that is parsed or instantiated.
    Semantic,
    /// Only in code that is emitted.
    CodeGeneration,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub at: Pos,
    /// In bytes, for a place inside a string literal.
    pub offset: u32,
    pub code: Code,
    pub level: Level,
    pub message: String,
    /// Each with the token that it points at.
    pub notes: Vec<(Pos, String)>,
    pub targets: TargetSet,
    pub subject: Subject,
    pub phase: Phase,
    /// Noise that `check` leaves out, such as the warning about an unused result.
    pub only_for_verify: bool,
    /// The `-W` flags that change the level, if any can.
    pub group: Option<Group>,
}

impl Problem {
    pub fn error(at: Pos, code: Code, message: String, targets: TargetSet) -> Self {
        Self {
            at,
            offset: 0,
            code,
            level: Level::Error,
            message,
            notes: Vec::new(),
            targets,
            subject: Subject::None,
            phase: Phase::Semantic,
            only_for_verify: false,
            group: None,
        }
    }

    /// Makes it a warning that flags can turn off.
    pub fn warn(&mut self, group: Group) -> &mut Self {
        (self.level, self.group) = (Level::Warning, Some(group));
        self
    }
}
