//! A clobber or a constraint that names a scalar register past the last one that the GPU has.

use super::constraint::{Constraint, numbered};
use super::statement::Statement;
use crate::assembly::{File, words};
use crate::findings::Code;
use crate::rules::problem::{Phase, Problem};
use crate::sema::{Env, Sema};
use crate::target_set::TargetSet;

/// Some GPUs lack these. A clobber of a later one has no effect.
const UNCERTAIN: std::ops::Range<u32> = 102..106;

pub fn past_the_limit<'a>(sema: &Sema<'a>, statement: &Statement, scope: Env<'a>) -> Vec<Problem> {
    let named =
        statement.operands().filter_map(|it| Some((Constraint::parse(&it.text.joined)?.named_register?, it)));
    let clobbered = statement.clobbers.iter().map(|it| (it.text.joined.as_str(), it));
    let last_of = |(register, entry)| match numbered(register)? {
        (File::Scalar, first, count) => Some((first.saturating_add(count - 1), entry)),
        _ => None,
    };
    let highest = named
        .chain(clobbered)
        .filter_map(last_of)
        .filter(|it| UNCERTAIN.contains(&it.0))
        .max_by_key(|it| it.0);
    let (Some((last, entry)), Some(function)) = (highest, scope.function()) else { return Vec::new() };
    let problem = |target: usize| {
        let is_missing = |number: &u32| {
            words::refusal(sema.toolchain, &format!("s{number}"), &sema.targets[target]).is_some()
        };
        let limit = (UNCERTAIN.start..=last).find(is_missing)?;
        let name = sema.function_as_printed(function);
        let message =
            format!("addressable scalar registers ({}) exceeds limit ({limit}) in '{name}'", last + 1);
        let problem = Problem::error(
            entry.text.start()?,
            Code::UnsupportedInstruction,
            message,
            TargetSet::only(target),
        );
        Some(Problem { phase: Phase::BackEnd, ..problem })
    };
    sema.alike.get().iter().filter_map(problem).collect()
}
