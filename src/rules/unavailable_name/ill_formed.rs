//! What is ill-formed in code that depends on the GPU or the release, where no single name is to blame.
//!
//! ```cpp
//! struct Packed {
//! #if defined(__gfx942__)
//!   __device__ operator float() const;
//! #endif
//! };
//! __global__ void widen(float *out, Packed in) { *out = in; }
//! ```

use super::differences::{Differences, guard_note};
use super::gaps::may_be_our_gap;
use super::missing::{class_message, lookup_message, no_match};
use super::{CODE, values};
use crate::findings::{Code, Level};
use crate::reach::{Graph, VertexId};
use crate::rules::problem::Problem;
use crate::rules::typed_code::{Piece, TypedCode};
use crate::sema::{
    Cause, Fail, FailureKind, Mistake, Op, Program, Sema, Side, Storage, has_attribute, may_be_macro,
};
use crate::source::sym;
use crate::syntax::ast::{ItemId, Pos, Specifiers};
use crate::syntax::{Item, ItemKind};

const DIFFERS: &str = "this guard makes the code differ for this {}";

/// The first mistake in a piece that has these uses of what differs.
pub fn problem<'s>(
    sema: &mut Sema<'s>,
    differences: &Differences<'_>,
    piece: Piece<'s>,
    code: &TypedCode<'s>,
    uses: &[Pos],
) -> Option<Problem> {
    let mut own = code
        .failures
        .iter()
        .filter(|why| piece.span().contains(why.at) && why.kind != FailureKind::Dependent);
    let error = |sema: &Sema<'_>, (at, message)| Problem::error(at, CODE, message, sema.alike.get());
    let mut problem = own
        .find_map(|why| if may_be_our_gap(sema, code, why) { None } else { described(sema, piece, why) })
        .or_else(|| host_variable(sema, differences, piece, code))
        .map(|found| error(sema, found))
        .or_else(|| values::problem(sema, piece, code))?;
    let at = problem.at;
    let guard_at = |&at: &Pos| {
        let by_name =
            || differences.of_name(sema, sema.stream.symbol_at(at), at).iter().find_map(|it| it.guard);
        differences.varying.cause_at(at).or_else(by_name).filter(|guard| !guard.is_in_system_header)
    };
    match uses.iter().find_map(guard_at) {
        Some(guard) => problem.placed_notes.push(guard_note(guard, DIFFERS)),
        None if uses.iter().any(|&at| sema.stream.symbol_at(at).text() == "warpSize") => {
            problem.notes.push((at, "'warpSize' is an object of a class from ROCm 7 on".into()));
        }
        None => {}
    }
    Some(unless_header_helps(sema, problem))
}

/// A call that no overload can take, in a template that only the code under a guard instantiates so.
///
/// Nothing marks such a call as a suspect, so it is only met on the way to others. Of the failures there, only one of
/// counting is sure not to be a gap of our own.
pub fn in_instance<'s>(
    sema: &Sema<'s>,
    differences: &Differences<'_>,
    graph: &Graph<'_, 's>,
    vertex: VertexId,
    why: Fail<'s>,
) -> Option<Problem> {
    let message = match why.cause {
        Cause::Mistake(mistake @ Mistake::Call { for_count: true, .. }) => mistake.message(sema),
        Cause::NoViableOverload { for_count: true } => no_match(sema, why)?,
        _ => return None,
    };
    if may_be_our_gap(sema, &TypedCode::default(), why) {
        return None;
    }
    let root = graph.chain(vertex).last().map_or(vertex, |link| link.from);
    let root = graph.vertex(root).root.map(|id| sema.outline.item(id).span.start);
    let guard_at = |at: Pos| {
        let mut guards = differences.file.guards().all.iter().filter(|it| !it.is_in_system_header);
        guards.rfind(|guard| guard.branches.iter().any(|branch| branch.contains(&at)))
    };
    let guard = graph.chain(vertex).map(|link| link.at).chain(root).find_map(guard_at)?;
    let problem = Problem::error(why.at, CODE, message, sema.alike.get());
    Some(unless_header_helps(sema, Problem { placed_notes: vec![guard_note(guard, DIFFERS)], ..problem }))
}

fn unless_header_helps(sema: &Sema<'_>, mut problem: Problem) -> Problem {
    if sema.unit.missing_headers().any(|header| header.at <= problem.at) {
        problem.notes.push((problem.at, "a header that was not read may make this valid".into()));
        (problem.code, problem.level, problem.group) = (Code::Undecided, Level::Warning, None);
    }
    problem
}

fn described<'s>(sema: &mut Sema<'s>, piece: Piece<'s>, why: Fail<'s>) -> Option<(Pos, String)> {
    let lacks_header = sema.unit.missing_headers().next().is_some();
    match why.cause {
        Cause::Mistake(mistake) => Some((why.at, mistake.message(sema))),
        Cause::Undefined(_) | Cause::Undeclared | Cause::NotInNamespace(_) if lacks_header => None,
        Cause::NoMember(ty) | Cause::Undefined(ty) if ty.class().is_some() => {
            class_message(sema, why).map(|(_, at, message)| (at, message))
        }
        Cause::Undeclared if is_member_initializer(sema, piece, why.at) => Some((
            why.at,
            format!("member initializer '{}' does not name a non-static data member or base class", why.name),
        )),
        // The compiler's own names are not all known, a build may define a macro, and a real header may declare more.
        Cause::Undeclared | Cause::NotInNamespace(_)
            if !sema.is_cpp
                || why.name.text().starts_with('_')
                || may_be_macro(why.name.text())
                || sema.unit.used_stand_ins =>
        {
            None
        }
        _ => Some((why.at, lookup_message(sema, piece, why)?)),
    }
}

fn is_member_initializer<'s>(sema: &mut Sema<'s>, piece: Piece<'s>, at: Pos) -> bool {
    let Piece::Head(function) = piece else { return false };
    sema.body(function).is_some_and(|body| body.member_inits.iter().any(|init| init.span.start == at))
}

/// A variable that a guard leaves on the host, in a function that is only for the GPU.
fn host_variable<'s>(
    sema: &mut Sema<'s>,
    differences: &Differences<'_>,
    piece: Piece<'s>,
    code: &TypedCode<'s>,
) -> Option<(Pos, String)> {
    let side = match sema.side(piece.scope().function().filter(|_| sema.is_hip)?.declared) {
        Side::Device => "__device__",
        Side::Kernel => "__global__",
        Side::Host | Side::Both => return None,
    };
    let elsewhere = Specifiers::DEVICE
        | Specifiers::CONSTANT
        | Specifiers::SHARED
        | Specifiers::CONSTEXPR
        | Specifiers::UNKNOWN_MACRO;
    code.nodes.iter().find_map(|node| {
        let Op::Variable(variable) = node.op else { return None };
        let is_hosts = variable.storage == Storage::Static
            && variable.scope.function().is_none()
            && !has_attribute(variable.decl?, "managed")
            && !sema
                .outline
                .named(variable.name)
                .any(|id| sema.outline.item(id).specifiers.intersects(elsewhere) && sema.split_by_item(id))
            && !node.ty.quals.is_const;
        let is_use =
            |&at: &Pos| sema.stream.symbol_at(at) == variable.name && differences.varying.is_site(at);
        let at = (piece.span().start..piece.span().end).find(is_use).filter(|_| is_hosts)?;
        Some((at, format!("reference to __host__ variable '{}' in {side} function", variable.name)))
    })
}

/// Where two guards both hold, as those for a family and for one of its GPUs do.
pub fn redefinition(sema: &Sema<'_>, differences: &Differences<'_>, at: Pos) -> Option<Problem> {
    let (program, outline) = (differences.file.program, sema.outline);
    let id = outline.items_at(at).find(|&id| outline.item(id).span.start == at && sema.split_by_item(id))?;
    let earlier = earlier_definitions(program, id).find(|&it| sema.split_by_item(it))?;
    let (item, name) = (outline.item(id), outline.names(id)[0]);
    let name_at = (at..item.span.end).find(|&at| sema.stream.symbol_at(at) == name)?;
    let mut problem = Problem::error(name_at, CODE, format!("redefinition of '{name}'"), sema.alike.get());
    for span in [outline.item(earlier).span, item.span] {
        problem
            .placed_notes
            .extend(differences.guard_of(span).map(|it| guard_note(it, "this guard holds for this {}")));
    }
    (!problem.placed_notes.is_empty()).then_some(problem)
}

/// The definitions before this one that have the very same head, and that some target sees too.
pub fn earlier_definitions(program: Program<'_>, id: ItemId) -> impl Iterator<Item = ItemId> {
    let (outline, item) = (program.outline, program.outline.item(id));
    let head = move |item: &Item| {
        let words = program.stream.slice(item.header()).iter().map(|it| it.sym);
        words.take_while(|&it| it != sym::ASSIGN)
    };
    let is_definition = move |item: &Item| match item.kind {
        ItemKind::Function | ItemKind::Class => {
            item.body.is_some()
                && !item.is_template
                && head(item).count() == program.stream.slice(item.header()).len()
        }
        ItemKind::Variable => {
            !item.is_template && head(item).count() < program.stream.slice(item.header()).len()
        }
        _ => false,
    };
    let name = outline.names(id).first().filter(|it| it.is_identifier() && is_definition(item));
    name.into_iter().flat_map(move |&name| outline.lookup(item.parent, name)).filter(move |&other| {
        let other = outline.item(other);
        other.span.end <= item.span.start
            && other.targets.intersects(item.targets)
            && is_definition(other)
            && head(other).eq(head(item))
    })
}
