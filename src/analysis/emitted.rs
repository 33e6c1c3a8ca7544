//! Applies the rules to a suspect in the code that reaches it.

use super::Audience;
use super::suspects::Survey;
use crate::findings::{Code, Level};
use crate::reach::{Doubt, Life, Use, Used};
use crate::rules::backend_unsupported::Usage;
use crate::rules::problem::{Phase, Problem};
use crate::rules::{
    backend_unsupported, bad_argument, compile_error, forced_inlining, missing_feature,
    unsupported_instruction,
};
use crate::sema::{BuiltinCall, Function, Sema};
use crate::syntax::ast::Pos;

/// The problems of one use in one instance of `function`. A call that stays unchecked is added to `unchecked`.
pub fn in_use<'a>(
    sema: &mut Sema<'a>,
    survey: &Survey<'a>,
    function: Option<&'a Function<'a>>,
    by: Use<'a>,
    unchecked: &mut Vec<Pos>,
) -> Vec<Problem> {
    match by.what {
        Used::Builtin { call, is_discarded, open_arguments } => {
            let bad_argument::Checked { mut problems, is_complete, .. } = bad_argument::check(sema, call);
            let is_dependent = survey.is_dependent(call.at);
            unchecked.extend((is_dependent && !is_complete).then_some(call.at));
            let is_rejection = |it: &&Problem| {
                (it.level, it.phase, it.code) == (Level::Error, Phase::Semantic, Code::MissingFeature)
            };
            let among =
                problems.iter().filter(is_rejection).fold(sema.alike.get(), |among, it| among - it.targets);
            // The others were found where the call is written.
            problems.retain(|it| is_dependent || it.phase == Phase::CodeGeneration);
            if by.certainty.life > Life::Dead && !sema.options.hip_host_side {
                let targets = missing_feature::targets_in(sema, function);
                let start = bad_argument::start_of_call(sema, call);
                problems.extend(missing_feature::check(sema, call.name, start, &targets, among));
                let usage = Usage { is_discarded, open_arguments };
                problems.extend(backend_unsupported::check(sema, call, usage, &targets, among));
            }
            problems
        }
        Used::Function(callee, at) => {
            function.map(|caller| forced_inlining::check(sema, caller, callee, at)).unwrap_or_default()
        }
        Used::Asm(asm, _) => in_asm(survey, asm.at),
        Used::Assertion(decl, scope) => {
            compile_error::check_assertion(sema, decl, scope).into_iter().collect()
        }
    }
}

/// The problems that the suspect at `at` would have if it were reached, going by how it is written.
pub fn in_doubt<'a>(
    sema: &mut Sema<'a>,
    survey: &Survey<'a>,
    at: Pos,
    doubt: Doubt<'a>,
    audience: Audience,
) -> Vec<Problem> {
    let (name, call, alike) = (sema.stream.tokens[at as usize].sym, survey.call(at), sema.alike.get());
    let is_unknown = |call: &&BuiltinCall<'a>| sema.toolchain.builtin(call.name.text()).is_none();
    let mut problems =
        call.filter(is_unknown).map(|call| bad_argument::check(sema, call).problems).unwrap_or_default();
    if !doubt.may_be_emitted || sema.options.hip_host_side {
        return problems;
    }
    let targets = missing_feature::targets_in(sema, call.and_then(|call| call.scope.function()));
    let start = call.map_or(at, |call| bad_argument::start_of_call(sema, call));
    problems.extend(missing_feature::check(sema, name, start, &targets, alike));
    if audience == Audience::User {
        problems.extend(
            call.into_iter()
                .flat_map(|call| backend_unsupported::check(sema, call, Usage::default(), &targets, alike)),
        );
        problems.extend(in_asm(survey, at));
    }
    problems
}

fn in_asm(survey: &Survey<'_>, at: Pos) -> Vec<Problem> {
    let problems = survey.asm_problems.get(&at).into_iter().flatten();
    problems
        .map(|(literal, problem)| unsupported_instruction::in_statement(*literal, problem.clone()))
        .collect()
}
