//! The stack of open `.if`s, in a logic where a truth may be unknown.

/// `None` where it is not known.
pub type Truth = Option<bool>;

fn both(a: Truth, b: Truth) -> Truth {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}

struct Conditional {
    /// Whether the current branch is assembled, given the enclosing ones.
    is_active: Truth,
    /// Whether a later branch can still be chosen.
    is_open: Truth,
}

#[derive(Default)]
pub struct Conditionals(Vec<Conditional>);

impl Conditionals {
    /// Whether a statement here is assembled.
    pub fn is_active(&self) -> Truth {
        self.0.last().map_or(Some(true), |innermost| innermost.is_active)
    }

    /// Whether a later branch of the innermost may be chosen.
    pub fn may_go_on(&self) -> bool {
        self.0.last().is_some_and(|innermost| innermost.is_open != Some(false))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `.if`
    pub fn open(&mut self, condition: Truth) {
        self.enter_branch(self.is_active(), condition);
    }

    /// `.elseif`, and `.else` with a true condition.
    pub fn next_branch(&mut self, condition: Truth) {
        if let Some(previous) = self.0.pop() {
            self.enter_branch(previous.is_open, condition);
        }
    }

    /// `.endif`
    pub fn close(&mut self) {
        self.0.pop();
    }

    fn enter_branch(&mut self, can_be_chosen: Truth, condition: Truth) {
        let is_open = both(can_be_chosen, condition.map(|holds| !holds));
        self.0.push(Conditional { is_active: both(can_be_chosen, condition), is_open });
    }
}
