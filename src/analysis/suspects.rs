//! Picks the calls and statements whose verdict depends on what is instantiated or emitted.

use rustc_hash::FxHashMap;

use super::asm::AsmProblems;
use super::sites::Sites;
use super::written::{self, Written};
use super::{Audience, Pass};
use crate::findings::Code;
use crate::reach::{Suspects, within};
use crate::rules::backend_unsupported;
use crate::sema::{BuiltinCall, Sema};
use crate::syntax::ast::Pos;
use crate::target_set::TargetSet;

/// What one target's reading of the file leaves open.
pub struct Survey<'a> {
    pub written: Written<'a>,
    pub suspects: Suspects,
    /// By the `asm` keyword.
    pub asm_problems: FxHashMap<Pos, AsmProblems>,
}

impl<'a> Survey<'a> {
    pub fn new(pass: &Pass<'a>, sema: &mut Sema<'a>) -> Self {
        let sites = pass.sites;
        let seen = |all: &[Pos]| {
            Vec::from_iter(within(all, pass.batch).iter().copied().filter(|&at| sema.sees_token(at)))
        };
        let (names, asms) = (seen(&sites.names), seen(&sites.asms));
        let (in_templates, local) = (seen(&sites.assertions.in_templates), seen(&sites.assertions.elsewhere));
        let written = written::check(sema, &names, within(&sites.target_attributes, pass.batch));
        let open = [
            &in_templates[..],
            &written.needs_instantiation,
            &written.needs_emission,
            &written.forced_inline,
        ];
        let suspects =
            Suspects { sites: open.concat(), local, reach_back_end: !written.needs_emission.is_empty() };
        let mut survey = Self { written, suspects, asm_problems: FxHashMap::default() };
        survey.add_builtins(sema, sites, &names, pass.audience);
        if pass.audience == Audience::User {
            survey.add_assembly(pass, sema, &asms);
        }
        survey.suspects.sites.sort_unstable();
        survey.suspects.sites.dedup();
        survey
    }

    fn add_builtins(&mut self, sema: &mut Sema<'a>, sites: &Sites<'a>, names: &[Pos], audience: Audience) {
        let mut rejected: FxHashMap<Pos, TargetSet> = FxHashMap::default();
        for problem in self.written.problems.iter().filter(|it| it.code == Code::MissingFeature) {
            *rejected.entry(problem.at).or_default() |= problem.targets;
        }
        for &at in names.iter().filter(|at| self.written.not_calls.binary_search(at).is_err()) {
            let risk = sites.risk(sema.stream.tokens[at as usize].sym);
            let open = sema.alike.get() - rejected.get(&at).copied().unwrap_or_default();
            let may_fail_late = audience == Audience::User
                && risk.back_end.intersects(open)
                && call_at(&self.written.calls, at)
                    .is_none_or(|call| backend_unsupported::may_fail_as_written(sema, call));
            self.suspects.reach_back_end |= may_fail_late;
            self.suspects.sites.extend((may_fail_late || risk.front_end.intersects(open)).then_some(at));
        }
    }

    fn add_assembly(&mut self, pass: &Pass<'a>, sema: &Sema<'a>, asms: &[Pos]) {
        for &at in asms {
            let problems = pass.sites.assembly.problems(sema, at);
            if problems.iter().any(|(_, problem)| problem.targets.intersects(sema.alike.get())) {
                self.suspects.sites.push(at);
                self.suspects.reach_back_end = true;
                self.asm_problems.insert(at, problems);
            }
        }
    }

    /// The call as it is written, before any instantiation.
    pub fn call(&self, at: Pos) -> Option<&'a BuiltinCall<'a>> {
        call_at(&self.written.calls, at)
    }

    /// Whether the call's arguments are left to each instantiation.
    pub fn is_dependent(&self, at: Pos) -> bool {
        self.written.needs_instantiation.binary_search(&at).is_ok()
    }
}

fn call_at<'a>(calls: &[&'a BuiltinCall<'a>], at: Pos) -> Option<&'a BuiltinCall<'a>> {
    calls.binary_search_by_key(&at, |call| call.at).ok().map(|index| calls[index])
}
