//! Calls of a function that is `unavailable`, or only for the host, on this GPU.

use super::CODE;
use super::differences::{Differences, guard_note};
use crate::rules::problem::{Phase, Problem};
use crate::rules::typed_code::name_at;
use crate::sema::{
    Call, Declared, Function, Sema, Side, copies_own_class, function_name, has_attribute, name_of,
};
use crate::source::literal::Quoted;
use crate::source::{TokenKind, sym};
use crate::syntax::ast::{Decl, Pos, Span, Specifiers};

pub fn problem<'s>(
    sema: &mut Sema<'s>,
    differences: &Differences<'_>,
    call: &Call<'s>,
    caller: Option<&'s Function<'s>>,
) -> Option<Problem> {
    let declarations = sema.redeclarations(call.function);
    let (message, phase) = match declarations.iter().find_map(|decl| unavailability(sema, decl)) {
        // One unavailable function may call another.
        Some(_) if caller.is_some_and(|it| unavailability(sema, it.declared.decl).is_some()) => return None,
        Some(message) => (message, Phase::Semantic),
        None if let Some(message) = refusal(sema, call.function, &declarations) => (message, Phase::BackEnd),
        None => host_call(sema, call.function, &declarations, caller?)?,
    };
    let mut problem = Problem { phase, ..Problem::error(call.at, CODE, message, sema.alike.get()) };
    add_guard(differences, call.function.declared.decl, &mut problem);
    Some(problem)
}

/// For a function that code which was not resolved may call. It is reported where that code may start.
pub fn if_called(sema: &mut Sema<'_>, differences: &Differences<'_>, site: Pos) -> Option<Problem> {
    let item = sema.outline.items_at(site).find(|&item| sema.split_by_item(item))?;
    let decl = *sema.declarations(item).first()?;
    let declared = sema.declared_by(item, decl).ok().filter(|it| it.signature().is_some())?;
    let message = match unavailability(sema, decl) {
        Some(message) => message,
        None if has_attribute(decl, "error") => {
            format!("'{}' has the 'error' attribute here", declared.name())
        }
        None if has_device_sibling(sema, declared) => return None,
        None => {
            format!("'{}' is only for the host here", declared.class().map_or(declared.name(), |it| it.name))
        }
    };
    let mut problem = Problem::error(differences.first_use_of(item)?, CODE, message, sema.alike.get());
    add_guard(differences, decl, &mut problem);
    Some(Problem { phase: Phase::CodeGeneration, ..problem })
}

fn add_guard(differences: &Differences<'_>, decl: &Decl<'_>, problem: &mut Problem) {
    let name = name_at(decl);
    let guard = differences.guard_of(Span { end: name + 1, ..decl.span });
    problem
        .placed_notes
        .extend(guard.map(|guard| guard_note(guard, "this guard declares it so for this {}")));
}

/// Clang's message, if the declaration has the attribute.
pub fn unavailability(sema: &Sema<'_>, decl: &Decl<'_>) -> Option<String> {
    let reason = text_of_attribute(sema, decl, "unavailable")?;
    let colon = if reason.is_empty() { "" } else { ": " };
    Some(format!("'{}' is unavailable{colon}{reason}", function_name(name_of(decl))))
}

/// The back end refuses a call of a function with the `error` attribute, unless inlining has removed it.
fn refusal<'s>(sema: &mut Sema<'s>, callee: &'s Function<'s>, declarations: &[&Decl<'s>]) -> Option<String> {
    let reason = declarations.iter().find_map(|decl| text_of_attribute(sema, decl, "error"))?;
    let is_inlined = sema.is_optimizing() && !matches!(sema.definition(callee), Ok(None));
    (!is_inlined).then(|| format!("call to '{}' declared with 'error' attribute: {reason}", callee.name()))
}

fn text_of_attribute(sema: &Sema<'_>, decl: &Decl<'_>, name: &str) -> Option<String> {
    let attribute = decl.attributes.iter().find(|it| it.name.text() == name)?;
    let after =
        (attribute.at + 1..).filter(|&at| sema.split_by_token(at)).map(|at| sema.stream.symbol_at(at));
    let mut text = Vec::new();
    for string in after.skip(1).take_while(|it| it.kind() == TokenKind::String) {
        Quoted::new(string.text(), '"').decode_into(&mut text);
    }
    Some(String::from_utf8_lossy(&text).into_owned())
}

/// A function for both sides may name one of the host's, unless it is emitted for the GPU.
fn host_call<'s>(
    sema: &mut Sema<'s>,
    callee: &'s Function<'s>,
    declarations: &[&Decl<'s>],
    caller: &'s Function<'s>,
) -> Option<(String, Phase)> {
    let specifiers: Specifiers = declarations.iter().map(|decl| decl.specifiers).collect();
    let is_host_only = sema.side(callee.declared) == Side::Host
        && sema.side_for(specifiers) == Side::Host
        && !specifiers.contains(Specifiers::UNKNOWN_MACRO);
    // The choice among constructors and conversions does not go by side here, as it does in Clang.
    let is_unnamed = matches!(callee.name(), sym::CONSTRUCTOR | sym::CONVERSION);
    if !is_host_only || sema.options.hip_host_side || is_unnamed && has_device_sibling(sema, callee.declared)
    {
        return None;
    }
    let (side, phase) = match sema.side(caller.declared) {
        Side::Host => return None,
        Side::Both => ("__host__ __device__", Phase::CodeGeneration),
        Side::Device => ("__device__", Phase::Semantic),
        Side::Kernel => ("__global__", Phase::Semantic),
    };
    let name = match (callee.name(), callee.class()) {
        (sym::CONSTRUCTOR, Some(class)) if phase == Phase::Semantic => {
            let ty = sema.class_type(class);
            return Some((
                format!("no matching constructor for initialization of {}", sema.quoted_type(ty)),
                phase,
            ));
        }
        (name, None) if phase == Phase::Semantic => {
            return Some((format!("no matching function for call to '{}'", function_name(name)), phase));
        }
        (sym::CONSTRUCTOR, Some(class)) => class.name.to_string(),
        (sym::CONVERSION, _) => {
            format!("operator {}", sema.function_result(callee).map(|ty| sema.printed_type(ty)).ok()?)
        }
        (name, _) => function_name(name),
    };
    Some((format!("reference to __host__ function '{name}' in {side} function"), phase))
}

/// Whether the GPU has another function of that name, with as many parameters, that a call could mean.
fn has_device_sibling<'s>(sema: &mut Sema<'s>, function: Declared<'s>) -> bool {
    let count = |it: Declared<'s>| it.signature().map(|it| it.params.len());
    let Some(class) = function.class() else {
        let is_device = |item| {
            sema.outline.item(item).specifiers.contains(Specifiers::DEVICE) && sema.split_by_item(item)
        };
        return sema.outline.named(function.name()).any(is_device);
    };
    sema.own_functions(class, function.name()).map_or(true, |all| {
        all.iter().any(|&it| {
            it.has(Specifiers::DEVICE) && count(it) == count(function) && !copies_own_class(class, it)
        })
    })
}
