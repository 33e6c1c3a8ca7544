//! What is instantiated or emitted although nothing refers to it.

use super::{Certainty, Emittable, Heat, Life};
use crate::sema::{Entity, FailureKind, Function, Sema, Side, Storage, Variable, Want, name_of};
use crate::source::sym;
use crate::syntax::ast::{Decl, DeclKind, ItemId, Specifiers};
use crate::syntax::{ItemKind, Outline};

const ON_DEVICE: Specifiers = Specifiers::DEVICE.union(Specifiers::CONSTANT);

/// The roots that a hot item declares.
pub fn roots_in<'a>(sema: &mut Sema<'a>, heat: &Heat<'a>, id: ItemId) -> Vec<(Emittable<'a>, Certainty<'a>)> {
    let item = sema.outline.item(id);
    let is_pattern = item.is_template || item.in_template;
    let may_be_root = match item.kind {
        ItemKind::Function => item.body.is_some() && !is_pattern,
        ItemKind::Variable | ItemKind::Class | ItemKind::StaticAssert | ItemKind::Asm => !is_pattern,
        ItemKind::Instantiation => !item.specifiers.contains(Specifiers::EXTERN),
        ItemKind::Unknown => true,
        _ => false,
    };
    if !may_be_root || !sema.sees(id) {
        return Vec::new();
    }
    let whole = vec![(Emittable::Item(id), Certainty::SURE)];
    let mut roots = Vec::new();
    for &decl in sema.declarations(id) {
        match decl.kind {
            _ if item.kind == ItemKind::Instantiation => {
                let Ok(functions) = sema.instantiated_by(id, decl) else { return whole };
                for function in functions {
                    let Ok(definition) = sema.definition(function) else { return whole };
                    // A member that has been specialised is a root by its own declaration, if at all.
                    for definition in definition
                        .into_iter()
                        .filter(|it| it.declared.decl.heads.last().is_none_or(|head| !head.params.is_empty()))
                    {
                        let is_internal = definition.has(Specifiers::STATIC) && definition.class().is_none()
                            || is_in_unnamed_namespace(sema.outline, id);
                        let certainty = if is_internal { Certainty::DEAD } else { exported(sema, heat, id) };
                        roots.push((Emittable::Function(definition), on_device(sema, definition, certainty)));
                    }
                }
            }
            DeclKind::Function(_) => {
                let Ok(declared) = sema.declared_by(id, decl) else { return whole };
                let function = sema.function_instance(declared, &[]);
                roots.push((Emittable::Function(function), unreferenced(sema, heat, id, function)));
            }
            DeclKind::Variable(_) => {
                let Ok(declared) = sema.declared_by(id, decl) else { return whole };
                let variable = sema.variable(declared);
                if variable.storage == Storage::Static {
                    let is_emitted = is_variable_emitted(sema, id, variable);
                    roots.push((
                        Emittable::Variable(variable),
                        if is_emitted { Certainty::SURE } else { Certainty::DEAD },
                    ));
                }
            }
            DeclKind::StaticAssert { .. } | DeclKind::Asm(_) | DeclKind::Unknown => return whole,
            _ => {}
        }
    }
    roots
}

fn is_variable_emitted<'a>(sema: &mut Sema<'a>, id: ItemId, variable: &'a Variable<'a>) -> bool {
    let is_const = sema.is_cpp
        && !variable.has(Specifiers::EXTERN)
        && variable.scope.class().is_none()
        && sema.variable_type(variable).is_ok_and(|ty| ty.quals.is_const);
    let is_internal = is_const
        || variable.has(Specifiers::STATIC | Specifiers::INLINE | Specifiers::CONSTEXPR)
        || is_in_unnamed_namespace(sema.outline, id);
    // A static member's definition may leave its side to the declaration.
    let in_class = variable.scope.class().map(|class| sema.find_in_class(class, variable.name, Want::Any));
    let is_on_device = variable.has(ON_DEVICE)
        || matches!(in_class, Some(Ok(Some(Entity::Variable(it)))) if it.has(ON_DEVICE));
    (!sema.is_hip || is_on_device) && (!is_internal || variable.has(Specifiers::USED))
}

/// The specifiers of all of a function's declarations.
fn merged_specifiers<'a>(sema: &mut Sema<'a>, function: &'a Function<'a>) -> Specifiers {
    sema.redeclarations(function).iter().fold(Specifiers::empty(), |all, decl| all | decl.specifiers)
}

pub fn side_of<'a>(sema: &mut Sema<'a>, function: &'a Function<'a>) -> Side {
    match sema.side(function.declared) {
        Side::Host => {
            let mut specifiers = merged_specifiers(sema, function);
            // An explicit specialisation is for the side that its template is for.
            if function.declared.head.is_some_and(|head| head.params.is_empty())
                && !specifiers.contains(Specifiers::HOST)
            {
                let outline = sema.outline;
                let templates =
                    outline.named(function.name()).map(|it| outline.item(it)).filter(|it| it.is_template);
                specifiers |= templates.map(|it| it.specifiers & Specifiers::KERNEL).collect();
            }
            if specifiers.contains(Specifiers::UNKNOWN_MACRO) {
                Side::Both
            } else {
                sema.side_for(specifiers)
            }
        }
        side => side,
    }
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
        (_, Emittable::Function(function)) => {
            (!is_defined_elsewhere(sema, function)).then(|| on_device(sema, function, certainty))
        }
        // The host can read a device's variable by its name.
        (Emittable::Function(user), Emittable::Variable(variable))
            if certainty.is_instantiated
                && variable.has(ON_DEVICE)
                && !sema.options.hip_host_side
                && side_of(sema, user) == Side::Host =>
        {
            Some(Certainty { life: Life::Live, ..certainty })
        }
        _ => Some(certainty),
    }
}

/// What holds for a function that is referred to with `certainty`.
fn on_device<'a>(sema: &mut Sema<'a>, function: &'a Function<'a>, certainty: Certainty<'a>) -> Certainty<'a> {
    match side_of(sema, function) {
        _ if sema.options.hip_host_side => certainty.at_most(Life::Dead),
        Side::Host => certainty.at_most(Life::Dead),
        Side::Kernel if sema.is_hip => {
            Certainty { life: if certainty.is_instantiated { Life::Live } else { Life::Unsure }, ..certainty }
        }
        _ if function.has(Specifiers::CONSTEVAL) => certainty.at_most(Life::Dead),
        _ => certainty,
    }
}

/// Whether a function's body belongs to another file, so that a call does not emit it here.
fn is_defined_elsewhere<'a>(sema: &mut Sema<'a>, function: &'a Function<'a>) -> bool {
    let is_inline = function.has(Specifiers::INLINE | Specifiers::CONSTEXPR)
        || sema.is_cpp
            && function.class().is_some()
            && function.declared.decl.name.is_some_and(|name| name.parts.len() == 1);
    if is_inline && (sema.is_optimizing() || function.has(Specifiers::ALWAYS_INLINE)) {
        return false;
    }
    if !sema.is_cpp {
        return is_inline && !function.has(Specifiers::STATIC) && !is_external_in_c(sema, function);
    }
    let outline = sema.outline;
    let names = [function.name()].into_iter().chain(function.class().map(|class| class.name));
    let is_extern =
        |&id: &ItemId| outline.item(id).specifiers.contains(Specifiers::INSTANTIATION | Specifiers::EXTERN);
    function.scope.in_template()
        && names.flat_map(|name| outline.named(name)).filter(is_extern).any(|id| {
            let Some(&decl) = sema.sees(id).then(|| sema.declarations(id)).and_then(<[_]>::first) else {
                return false;
            };
            let named = sema.instantiated_by(id, decl).unwrap_or_default();
            named.into_iter().any(|it| matches!(sema.definition(it), Ok(Some(it)) if it == function))
        })
}

/// In C, `inline` alone promises that another file has the definition; GNU's meaning is the reverse.
fn is_external_in_c<'a>(sema: &mut Sema<'a>, function: &'a Function<'a>) -> bool {
    let dialect = sema.stream.dialect;
    let declarations = sema.redeclarations(function);
    let is_gnu = |decl: &&Decl<'a>| decl.attributes.iter().any(|it| it.name.text() == "gnu_inline");
    if declarations.iter().any(is_gnu) || !dialect.is_opencl() && dialect.standard < 1999 {
        return !function.declared.decl.specifiers.contains(Specifiers::INLINE | Specifiers::EXTERN);
    }
    declarations
        .iter()
        .any(|decl| decl.specifiers & (Specifiers::INLINE | Specifiers::EXTERN) != Specifiers::INLINE)
}

/// What holds for a function that is no template, even if nothing calls it.
fn unreferenced<'a>(
    sema: &mut Sema<'a>,
    heat: &Heat<'a>,
    id: ItemId,
    function: &'a Function<'a>,
) -> Certainty<'a> {
    let is_in_class = sema.outline.item(sema.outline.item(id).parent).kind == ItemKind::Class;
    let is_discardable =
        |specifiers: Specifiers| specifiers.intersects(Specifiers::INLINE | Specifiers::CONSTEXPR);
    let own = function.declared.decl.specifiers;
    let is_settled = sema.is_cpp && (is_in_class || is_discardable(own)) && !own.contains(Specifiers::KERNEL);
    let specifiers = if is_settled { own } else { merged_specifiers(sema, function) };
    let is_internal = specifiers.contains(Specifiers::STATIC) && function.class().is_none()
        || is_in_unnamed_namespace(sema.outline, id);
    let is_external = match sema.is_cpp {
        true => !is_in_class && !is_discardable(specifiers),
        false => is_external_in_c(sema, function),
    };
    let certainty = if specifiers.intersects(Specifiers::USED | Specifiers::KERNEL)
        || is_internal && is_kept_by_attribute(sema, heat, function)
    {
        Certainty::SURE
    } else if specifiers.contains(Specifiers::UNKNOWN_MACRO) && !is_in_class && !is_discardable(specifiers) {
        behind_unknown_macro(sema, function)
    } else if is_external && !is_internal {
        exported(sema, heat, id)
    } else {
        return Certainty::DEAD;
    };
    on_device(sema, function, certainty)
}

/// What holds for a function that other files could call. HIP's driver has the optimiser drop it
/// unless a kernel does, but a source file without kernels is there to be called.
fn exported<'a>(sema: &Sema<'a>, heat: &Heat<'a>, id: ItemId) -> Certainty<'a> {
    let is_library =
        || !heat.has_kernels() && heat.program.unit.is_in_main_file(sema.outline.item(id).span.start);
    let may_be_dropped = sema.is_hip && sema.options.driver_defaults && !is_library();
    Certainty::SURE.at_most(if may_be_dropped { Life::Removable } else { Life::Live })
}

/// Whether a function runs at start-up or exit, or is the target of an `alias`.
fn is_kept_by_attribute<'a>(sema: &Sema<'a>, heat: &Heat<'a>, function: &'a Function<'a>) -> bool {
    function.declared.decl.attributes.iter().any(|it| matches!(it.name.text(), "constructor" | "destructor"))
        || heat.aliases_of(function.name()).any(|at| sema.sees_token(at))
}

fn is_in_unnamed_namespace(outline: &Outline, id: ItemId) -> bool {
    let around =
        std::iter::successors(Some(id), |&it| (it != Outline::ROOT).then(|| outline.item(it).parent));
    let mut namespaces =
        around.filter(|&it| it != Outline::ROOT && outline.item(it).kind == ItemKind::Namespace);
    namespaces.any(|it| outline.names(it).first().is_none_or(|&name| name == sym::EMPTY))
}

fn behind_unknown_macro<'a>(sema: &mut Sema<'a>, function: &'a Function<'a>) -> Certainty<'a> {
    sema.at = function.declared.decl.span.start;
    let why = sema.failure(
        FailureKind::Unknown,
        "an undefined macro stands in the declaration of '{}'",
        name_of(function.declared.decl),
    );
    Certainty::SURE.unsure(why)
}
