//! Which side a function is compiled for, and which file its code belongs to.

use super::{Certainty, Emittable, Liveness};
use crate::sema::{Env, Function, Res, Sema, Side, has_attribute};
use crate::source::sym;
use crate::syntax::Outline;
use crate::syntax::ast::Specifiers;

pub const ON_DEVICE: Specifiers = Specifiers::DEVICE.union(Specifiers::CONSTANT);

/// The specifiers of all of a function's declarations.
pub fn merged_specifiers<'a>(sema: &mut Sema<'a>, function: &'a Function<'a>) -> Specifiers {
    sema.redeclarations(function).iter().fold(Specifiers::empty(), |all, decl| all | decl.specifiers)
}

/// The side that any of a function's declarations gives it.
pub fn side_of<'a>(sema: &mut Sema<'a>, function: &'a Function<'a>) -> Side {
    let own = sema.side(function.declared);
    if own != Side::Host {
        return own;
    }
    let mut specifiers = merged_specifiers(sema, function);
    if !specifiers.contains(Specifiers::HOST) {
        specifiers |= inherited_from_template(sema.outline, function) & Specifiers::KERNEL;
    }
    if specifiers.contains(Specifiers::UNKNOWN_MACRO) { Side::Both } else { sema.side_for(specifiers) }
}

/// What holds for `to` where `from` refers to it with `certainty`, unless another file defines it.
pub fn when_referred_to<'a>(
    sema: &mut Sema<'a>,
    from: Emittable<'a>,
    to: Emittable<'a>,
    certainty: Certainty<'a>,
) -> Option<Certainty<'a>> {
    match (from, to) {
        // The macro may stand for `__global__`.
        (Emittable::Function(user), Emittable::Function(function))
            if function.has(Specifiers::UNKNOWN_MACRO) && side_of(sema, user) == Side::Host =>
        {
            Some(behind_unknown_macro(sema, function))
        }
        (_, Emittable::Function(function)) => match is_defined_elsewhere(sema, function) {
            Ok(true) => None,
            Ok(false) => Some(on_device(sema, function, certainty)),
            Err(why) => Some(on_device(sema, function, certainty.speculative(why))),
        },
        // The host can read a device's variable by its name.
        (Emittable::Function(user), Emittable::Variable(variable))
            if certainty.is_instantiated
                && variable.has(ON_DEVICE)
                && !sema.options.hip_host_side
                && side_of(sema, user) == Side::Host =>
        {
            Some(Certainty { liveness: Liveness::Live, ..certainty })
        }
        _ => Some(certainty),
    }
}

/// What holds for a function that is referred to with `certainty`.
pub fn on_device<'a>(
    sema: &mut Sema<'a>,
    function: &'a Function<'a>,
    certainty: Certainty<'a>,
) -> Certainty<'a> {
    match side_of(sema, function) {
        Side::Host | Side::Both if sema.options.hip_host_side => certainty,
        _ if sema.options.hip_host_side => certainty.at_most(Liveness::Dead),
        Side::Host => certainty.at_most(Liveness::Dead),
        Side::Kernel if sema.is_hip => Certainty {
            liveness: if certainty.is_instantiated { Liveness::Live } else { Liveness::Unsure },
            ..certainty
        },
        _ if function.has(Specifiers::CONSTEVAL) => certainty.at_most(Liveness::Dead),
        _ => certainty,
    }
}

/// Whether a function's body belongs to another file, so that a call does not emit it here.
fn is_defined_elsewhere<'a>(sema: &mut Sema<'a>, function: &'a Function<'a>) -> Res<'a, bool> {
    let is_inline = function.has(Specifiers::INLINE | Specifiers::CONSTEXPR)
        || sema.is_cpp
            && function.class().is_some()
            && !function.declared.is_out_of_line()
            && !function.is_lambda();
    if is_inline && (sema.is_optimizing() || function.has(Specifiers::ALWAYS_INLINE)) {
        return Ok(false);
    }
    if !sema.is_cpp {
        return Ok(is_inline && !function.has(Specifiers::STATIC) && !is_external_in_c(sema, function));
    }
    let outline = sema.outline;
    let names = [function.name()].into_iter().chain(function.class().map(|class| class.name));
    let mut answer = Ok(false);
    for &id in names.flat_map(|name| outline.extern_templates(name)).filter(|_| function.scope.in_template())
    {
        let Some(&decl) = sema.split_by_item(id).then(|| sema.declarations(id)).and_then(<[_]>::first) else {
            continue;
        };
        match sema.instantiated_by(id, decl) {
            Ok(named)
                if named
                    .functions
                    .iter()
                    .any(|it| matches!(sema.definition(it), Ok(Some(it)) if it == function)) =>
            {
                return Ok(true);
            }
            Ok(_) => {}
            Err(why) => answer = Err(why),
        }
    }
    answer
}

/// In C, `inline` alone promises that another file has the definition; GNU's meaning is the reverse.
pub fn is_external_in_c<'a>(sema: &mut Sema<'a>, function: &'a Function<'a>) -> bool {
    let dialect = sema.stream.dialect;
    let declarations = sema.redeclarations(function);
    if declarations.iter().any(|decl| has_attribute(decl, "gnu_inline"))
        || !dialect.is_opencl() && dialect.standard < 1999
    {
        return !function.declared.decl.specifiers.contains(Specifiers::INLINE | Specifiers::EXTERN);
    }
    declarations
        .iter()
        .any(|decl| decl.specifiers & (Specifiers::INLINE | Specifiers::EXTERN) != Specifiers::INLINE)
}

pub fn behind_unknown_macro<'a>(sema: &mut Sema<'a>, function: &'a Function<'a>) -> Certainty<'a> {
    let at = function.declared.decl.span.start;
    Certainty::SURE.unsure(sema.doubt_at_name(
        at,
        "an undefined macro stands in the declaration of '{}'",
        function.name(),
    ))
}

/// The specifiers of the templates that an explicit specialisation may be of; none for another function.
fn inherited_from_template(outline: &Outline, function: &Function<'_>) -> Specifiers {
    if !function.declared.is_explicit_specialization() {
        return Specifiers::empty();
    }
    let named = outline.named(function.name()).map(|it| outline.item(it));
    named.filter(|it| it.is_template).map(|it| it.specifiers).collect()
}

/// Whether no other file can name the function, given the specifiers of its declarations.
pub fn is_internal<'a>(outline: &Outline, function: &Function<'a>, specifiers: Specifiers) -> bool {
    function.class().is_none()
        && (specifiers | inherited_from_template(outline, function)).contains(Specifiers::STATIC)
        || is_in_unnamed_namespace(outline, function.declared.home)
}

pub fn is_in_unnamed_namespace(outline: &Outline, scope: Env<'_>) -> bool {
    let outwards = std::iter::successors(Some(scope.namespace()), |&it| Some(outline.item(it).parent));
    outwards
        .take_while(|&it| it != Outline::ROOT)
        .any(|it| outline.names(it).first().is_none_or(|&name| name == sym::EMPTY))
}
