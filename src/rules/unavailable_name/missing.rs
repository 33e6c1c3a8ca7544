//! The failures that come of a declaration which a guard leaves out.

use super::CODE;
use super::differences::{Difference, Differences, Kind, guard_note, is_hips};
use crate::findings::{Code, Level};
use crate::options::Language;
use crate::preprocess::Dependence;
use crate::rules::problem::Problem;
use crate::rules::typed_code::{Piece, TypedCode, is_type_dependent, name_at};
use crate::rules::unknown_builtin::undeclared;
use crate::sema::{Cause, Entity, Fail, Sema, Ty, Want};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Decl, Pos, Span, Specifiers, Stmt, StmtKind};
use crate::syntax::{Item, ItemKind};

const LEFT_OUT: &str = "it is declared under this guard, which leaves this {} out";

pub fn problems<'s>(
    sema: &mut Sema<'s>,
    differences: &Differences<'_>,
    piece: Piece<'s>,
    code: &TypedCode<'s>,
    uses: &[Pos],
) -> Vec<Problem> {
    let mut problems = Vec::new();
    for &why in code.failures.iter().filter(|why| piece.span().contains(why.at)) {
        if waits_for_instance(piece, code, why) {
            continue;
        }
        let by_name = || problem(sema, differences, why.name, why.at, lookup_message(sema, piece, why)?);
        problems.extend(in_class(sema, differences, why).or_else(by_name));
    }
    for &at in uses {
        problems.extend(macro_outside_expression(sema, differences, piece, at));
        problems.extend(unavailable(sema, differences, piece, at));
    }
    problems.sort_by_key(|problem| problem.at);
    problems.dedup_by_key(|problem| problem.at);
    problems
}

/// A call or a member of something that depends on a template's parameter is looked up in each instance. A qualified
/// name is looked up at once.
pub fn waits_for_instance<'s>(piece: Piece<'s>, code: &TypedCode<'s>, why: Fail<'s>) -> bool {
    piece.scope().doubt().is_some()
        && !matches!(why.cause, Cause::NotInNamespace(_))
        && code.operands_of(why).any(is_type_dependent)
}

/// Clang's message for a name that is not found, or whose overloads do not serve.
pub fn lookup_message<'s>(sema: &Sema<'s>, piece: Piece<'s>, why: Fail<'s>) -> Option<String> {
    let (name, at) = (why.name, why.at);
    let message = match why.cause {
        Cause::Undeclared if sema.stream.symbol_at(at.wrapping_sub(1)) == sym::NAMESPACE => {
            "expected namespace name".into()
        }
        Cause::Undeclared => undeclared_at(sema, at, matches!(piece, Piece::Statement(..))),
        Cause::NotInNamespace(namespace) => {
            format!("no member named '{name}' in {}", sema.namespace_as_printed(namespace))
        }
        Cause::NoViableOverload { .. } => return no_match(sema, why),
        Cause::Deleted => format!("call to deleted function '{name}'"),
        _ => return None,
    };
    (sema.stream.symbol_at(at) == name).then_some(message)
}

/// The same for a call that none of the name's overloads takes.
pub fn no_match(sema: &Sema<'_>, why: Fail<'_>) -> Option<String> {
    let is_member = matches!(sema.stream.symbol_at(why.at.wrapping_sub(1)), sym::DOT | sym::ARROW);
    let what = if is_member { "member function" } else { "function" };
    (why.name.is_identifier() && sema.stream.symbol_at(why.at) == why.name)
        .then(|| format!("no matching {what} for call to '{}'", why.name))
}

/// A member that a class lacks, or a class that lacks its specialisation.
pub fn in_class<'s>(sema: &Sema<'s>, differences: &Differences<'_>, why: Fail<'s>) -> Option<Problem> {
    let (ty, at, message) = class_message(sema, why)?;
    let class = ty.class();
    let names = [Some(why.name), class.and_then(|it| it.template).map(|it| it.name)];
    names.into_iter().flatten().find_map(|name| problem(sema, differences, name, at, message.clone()))
}

/// The class, and where and what Clang says of it.
pub fn class_message<'s>(sema: &Sema<'s>, why: Fail<'s>) -> Option<(Ty<'s>, Pos, String)> {
    let (Cause::NoMember(ty) | Cause::Undefined(ty)) = why.cause else { return None };
    let (at, name, mark) = (why.at, why.name, sema.stream.symbol_at(why.at.checked_sub(1)?));
    let is_member = matches!(mark, sym::SCOPE | sym::DOT | sym::ARROW | sym::TEMPLATE);
    let quoted = || sema.quoted_type(ty.unqualified().without_aliases());
    let (at, message) = match why.cause {
        _ if ty.doubt().is_some() => return None,
        Cause::NoMember(_) if is_member && sema.stream.symbol_at(at) == name => {
            let is_type =
                sema.stream.symbol_at(start_of_qualifier(sema, at).wrapping_sub(1)) == sym::TYPENAME;
            let what = if mark == sym::SCOPE && is_type { "type" } else { "member" };
            (at, format!("no {what} named '{name}' in {}", quoted()))
        }
        Cause::Undefined(_) if ty.class()?.template.is_some() => {
            let at = if mark == sym::SCOPE { start_of_qualifier(sema, at) } else { at };
            (at, format!("implicit instantiation of undefined template {}", quoted()))
        }
        Cause::Undefined(_) if matches!(mark, sym::DOT | sym::ARROW) => {
            (at - 1, format!("member access into incomplete type {}", quoted()))
        }
        Cause::Undefined(_) => (at, format!("variable has incomplete type {}", quoted())),
        _ => return None,
    };
    Some((ty, at, message))
}

/// The `a` of `a<1>::b`, given the `b`.
fn start_of_qualifier(sema: &Sema<'_>, member: Pos) -> Pos {
    let mut depth = 0;
    let is_outside = |&at: &Pos| {
        match sema.stream.symbol_at(at) {
            sym::GREATER => depth += 1,
            sym::SHR => depth += 2,
            sym::LESS => depth -= 1,
            _ => return depth <= 0,
        }
        false
    };
    (0..member - 1).rev().find(is_outside).unwrap_or(member)
}

/// A type or a variable that has the attribute on this GPU.
fn unavailable<'s>(
    sema: &mut Sema<'s>,
    differences: &Differences<'_>,
    piece: Piece<'s>,
    at: Pos,
) -> Option<Problem> {
    let name = sema.stream.symbol_at(at);
    let guard =
        differences.of_name(sema, name, at).into_iter().find(|it| it.kind == Kind::Unavailable)?.guard?;
    let is_member = matches!(sema.stream.symbol_at(at - 1), sym::DOT | sym::ARROW | sym::SCOPE);
    let decl = match sema.find(name, at, piece.scope(), Want::Any).ok().filter(|_| !is_member)?? {
        Entity::Variable(variable) => variable.decl?,
        Entity::Type(ty) => sema.class_definition(ty.class()?).ok()??.decl,
        _ => return None,
    };
    let mut problem = Problem::error(at, CODE, super::callees::unavailability(sema, decl)?, sema.alike.get());
    problem.placed_notes.push(guard_note(guard, "this guard declares it so for this {}"));
    Some(problem)
}

/// A macro where no expression or type is looked at: in an attribute, in place of a specifier or of the text of an
/// `asm`, or in a template's head.
fn macro_outside_expression<'s>(
    sema: &mut Sema<'s>,
    differences: &Differences<'_>,
    piece: Piece<'s>,
    at: Pos,
) -> Option<Problem> {
    let name = sema.stream.symbol_at(at);
    let is_in_head = |decl: &Decl<'_>| {
        let is_default = !decl.heads.is_empty() && sema.stream.symbol_at(at - 1) == sym::ASSIGN;
        (decl.specifiers.contains(Specifiers::UNKNOWN_MACRO) || is_default) && at < name_at(decl)
            || decl.specifiers.contains(Specifiers::INSTANTIATION)
            || super::constants::attribute_around(sema, decl, at).is_some()
    };
    let is_outside = match piece {
        Piece::Statement(Stmt { kind, .. }, _) => matches!(kind, StmtKind::Asm(_) | StmtKind::Unknown),
        _ => piece.declaration().is_some_and(is_in_head),
    };
    if !is_outside || !differences.of_name(sema, name, at).iter().any(|it| it.kind == Kind::Undefined) {
        return None;
    }
    let is_undeclared = matches!(sema.find(name, at, piece.scope(), Want::Any), Ok(None));
    is_undeclared.then(|| problem(sema, differences, name, at, undeclared_at(sema, at, false)))?
}

/// For a use in a template that code which was not resolved may instantiate.
pub fn if_instantiated(sema: &Sema<'_>, differences: &Differences<'_>, at: Pos) -> Option<Problem> {
    let name = sema.stream.symbol_at(at);
    let is_declared = sema.outline.named(name).any(|item| sema.split_by_item(item));
    let is_shared_name = differences.of_name(sema, name, at).iter().any(|it| it.kind != Kind::Missing);
    let outwards = std::iter::successors(Some(sema.outline.item(sema.outline.item_at(at))), |it| {
        Some(sema.outline.item(it.parent))
    });
    let mut heads = outwards
        .take_while(|it| it.in_template || it.is_template)
        .filter(|it| it.is_template)
        .map(Item::header);
    let is_parameter =
        heads.any(|head| sema.mentions(Span { end: head.end.min(at).max(head.start), ..head }, name));
    (!is_declared && !is_parameter && !is_shared_name)
        .then(|| problem(sema, differences, name, at, undeclared(name.text())))?
}

fn undeclared_at(sema: &Sema<'_>, at: Pos, is_statement: bool) -> String {
    let [before, name, next] = [at.saturating_sub(1), at, at + 1].map(|at| sema.stream.symbol_at(at));
    let starts_declarator =
        !is_statement && matches!(before, sym::SEMI | sym::L_BRACE | sym::R_BRACE | sym::CONST);
    match next {
        sym::L_PAREN if sema.stream.dialect.language == Language::C => format!(
            "call to undeclared function '{name}'; ISO C99 and later do not support implicit function declarations"
        ),
        sym::LESS if starts_declarator => format!("no template named '{name}'"),
        sym::STAR | sym::AMP if starts_declarator => format!("unknown type name '{name}'"),
        _ if next.is_identifier() => format!("unknown type name '{name}'"),
        _ => undeclared(name.text()),
    }
}

/// `None` unless a guard leaves out a declaration of the name.
fn problem(
    sema: &Sema<'_>,
    differences: &Differences<'_>,
    name: Symbol,
    at: Pos,
    message: String,
) -> Option<Problem> {
    let is_cause = |it: &&Difference<'_>| matches!(it.kind, Kind::Undefined | Kind::Missing | Kind::Deleted);
    let difference = differences.of_name(sema, name, at).into_iter().rfind(is_cause)?;
    let (guard, unit) = (difference.guard?, differences.file.program.unit);
    let mut problem = Problem::error(at, CODE, message, sema.alike.get());
    if difference.kind == Kind::Deleted {
        problem.placed_notes.push(guard_note(guard, "this guard deletes it for this {}"));
        return Some(problem);
    }
    problem.placed_notes.push(guard_note(guard, LEFT_OUT));

    // The stand-ins do not have all of HIP, so what a project supplies for some GPUs may be there for the others.
    let is_in_library = |id| {
        let item = sema.outline.item(id);
        unit.in_system_header(item.span.start) && sema.outline.item(item.parent).kind != ItemKind::Class
    };
    let may_be_hips = unit.used_stand_ins
        && !guard.is_in_system_header
        && (is_hips(name) || sema.outline.named(name).any(is_in_library));
    if may_be_hips && guard.dependence == Dependence::Release {
        return None;
    }
    if may_be_hips || unit.missing_headers().any(|header| header.at <= at) {
        problem.notes.push((at, "a header that was not read may declare it".into()));
        (problem.code, problem.level) = (Code::Undecided, Level::Warning);
    }
    Some(problem)
}
