//! What Clang would have instantiated to get the answers that were asked for.
//!
//! ```cpp
//! using Lanes = Config<64>::type;   // instantiates `Config<64>`, with its assertions
//! Buffer<size_of<float>()> buffer;  // instantiates the body of `size_of<float>`
//! ```
//!
//! Neither leaves a trace in a type or a node. So each answer in the memo keeps what working it out demanded, and
//! demands that again whenever it is recalled.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use bumpalo::Bump;

use super::{Class, Function, Sema, address};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Demand<'a> {
    /// Its definition.
    Class(&'a Class<'a>),
    /// Its body, for a constant or a deduced type.
    Function(&'a Function<'a>),
    /// Those of another answer.
    Several(&'a Demands<'a>),
}

pub struct Demands<'a> {
    pub list: &'a [Demand<'a>],
    /// The last question that took them in, so that a loop does not list them again and again.
    taken_by: Cell<u32>,
    /// For whoever follows them to note that it has. A table of these would not fit the processor's cache.
    pub mark: Cell<u32>,
}

impl PartialEq for Demands<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Demands<'_> {}

impl Hash for Demands<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(address(self));
    }
}

/// The demands of the questions under way, outermost first.
#[derive(Default)]
pub(super) struct Trail<'a> {
    demands: Vec<Demand<'a>>,
    /// The number of the innermost question, and where its demands start.
    question: (u32, usize),
    questions: u32,
}

impl<'a> Trail<'a> {
    /// Starts a question, and returns the one around it.
    pub fn open(&mut self) -> (u32, usize) {
        self.questions += 1;
        std::mem::replace(&mut self.question, (self.questions, self.demands.len()))
    }

    pub fn repeat(&mut self, demands: Option<&'a Demands<'a>>) {
        if let Some(demands) = demands.filter(|it| it.taken_by.replace(self.question.0) != self.question.0) {
            self.demands.push(Demand::Several(demands));
        }
    }

    fn take_from(&mut self, start: usize, arena: &'a Bump) -> Option<&'a Demands<'a>> {
        let demands = match self.demands[start..] {
            [] => return None,
            [Demand::Several(only)] => only,
            ref list => arena.alloc(Demands {
                list: arena.alloc_slice_copy(list),
                taken_by: Cell::new(u32::MAX),
                mark: Cell::new(0),
            }),
        };
        self.demands.truncate(start);
        Some(demands)
    }
}

impl<'a> Sema<'a> {
    pub(super) fn demand(&self, demand: Demand<'a>) {
        let trail = &mut *self.trail.borrow_mut();
        if trail.demands[trail.question.1..].last() != Some(&demand) {
            trail.demands.push(demand);
        }
    }

    /// Ends the innermost question, and hands its demands on to the `outer` one.
    pub(super) fn close_question(&mut self, outer: (u32, usize)) -> Option<&'a Demands<'a>> {
        let trail = self.trail.get_mut();
        let (_, start) = std::mem::replace(&mut trail.question, outer);
        let demands = trail.take_from(start, self.arena);
        trail.repeat(demands);
        demands
    }

    /// What has been demanded since the last call.
    pub fn take_demands(&mut self) -> Option<&'a Demands<'a>> {
        let trail = self.trail.get_mut();
        let demands = trail.take_from(0, self.arena)?;
        trail.open();
        Some(demands)
    }
}
