//! A load or store through a generic pointer on gfx6, which has no flat instructions.
//!
//! ```c
//! void clear(int *p) { *p = 0; }   // OpenCL 2.0: any caller may pass any address space
//! ```
//!
//! The optimiser finds the address space of most pointers. It cannot for a parameter of a function that other files can
//! call, so those are the ones that are followed.

use super::check::{Check, Construct, File, Output, Rule};
use super::problem::{Phase, Problem};
use super::typed_code::{Piece, TypedCode};
use crate::findings::Code;
use crate::reach::{Use, Watch};
use crate::sema::{Kind, Node, Op, Program, Sema, Space, Storage, Ty};
use crate::source::sym;
use crate::syntax::ast::{OpenClSpace, Pos, Specifiers, Stmt, StmtKind};
use crate::syntax::{Item, ItemKind};
use crate::target_set::TargetSet;

pub const RULE: Rule = Rule::under(Code::BackendUnsupported, start);

const FIRST_FLAT_GENERATION: u32 = 7;
const NOT_EXPORTED: Specifiers = Specifiers::STATIC.union(Specifiers::INLINE).union(Specifiers::KERNEL);

struct GenericPointers<'f> {
    file: &'f File<'f>,
    /// The `{` of each exported function that has a pointer in its head.
    sites: Vec<Pos>,
    without_flat: TargetSet,
}

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    let Program { toolchain, targets, outline, stream, .. } = file.program;
    let without_flat = TargetSet::all(targets.len()).filter(|index| {
        let processor = targets[index].processor().and_then(|name| toolchain.processor(name));
        processor.is_some_and(|it| it.generation() < FIRST_FLAT_GENERATION)
    });
    let has_pointer = |item: &Item| {
        stream.slice(item.header()).iter().any(|it| matches!(it.sym, sym::STAR | sym::L_BRACKET))
    };
    let mut sites = Vec::new();
    if !without_flat.is_empty() && !stream.dialect.is_cpp() {
        let functions = outline.items().map(|(_, item)| item).filter(|item| item.kind == ItemKind::Function);
        let exported =
            functions.filter(|item| !item.specifiers.intersects(NOT_EXPORTED) && has_pointer(item));
        sites.extend(exported.filter_map(|item| Some(item.body?.start)));
        sites.sort_unstable();
    }
    Box::new(GenericPointers { file, sites, without_flat })
}

impl<'f> Check<'f> for GenericPointers<'f> {
    fn sites(&self) -> &[Pos] {
        &self.sites
    }

    fn reads_syntax(&self) -> bool {
        true
    }

    fn as_written<'s>(&mut self, sema: &mut Sema<'s>, construct: Construct<'s>, out: &mut Output) {
        let Construct::Function(function, Some(body)) = construct else { return };
        let is_exported = self.sites.binary_search(&body.span.start).is_ok()
            && !sema.redeclarations(function).iter().any(|it| it.specifiers.intersects(NOT_EXPORTED));
        if !is_exported || !sema.split_by(self.without_flat) {
            return;
        }
        for parameter in sema.parameters(function).map_or(&[][..], |all| all.list) {
            let mentions = self.file.mentions.within(parameter.variable.name, body.span);
            let is_assigned = |&at: &Pos| {
                sema.stream.symbol_at(at + 1) == sym::ASSIGN && sema.stream.symbol_at(at - 1) != sym::STAR
            };
            if is_generic(sema, parameter.ty) && !mentions.iter().any(is_assigned) {
                let watch = Watch::CALLERS | Watch::CONSTRUCT | Watch::OPTIMIZATION;
                mentions.into_iter().for_each(|at| out.watch(at, watch));
            }
        }
    }

    fn in_instance<'s>(&mut self, sema: &mut Sema<'s>, used: Use<'s>, out: &mut Output) {
        let Some(piece) = Piece::used(used) else { return };
        let (code, name) = (TypedCode::of(sema, piece), sema.stream.symbol_at(used.site));
        let is_through = |object: &'s Node<'s>| {
            matches!(pointer_to(sema, object).map(|it| it.op), Some(Op::Variable(it))
                if it.name == name && it.storage == Storage::Parameter)
        };
        let targets = || {
            code.nodes
                .iter()
                .filter_map(|it| if let Op::Assign { target, .. } = it.op { Some(target) } else { None })
        };
        let is_stored = targets().any(is_through);
        let is_address =
            code.nodes.iter().any(|it| matches!(it.op, Op::AddressOf(object) if is_through(object)));
        let is_value = |node: &Node<'s>| {
            node.ty.is_number() || matches!(node.ty.kind(), Kind::Vector(..) | Kind::Pointer(_))
        };
        if !is_stored && (is_address || !code.nodes.iter().any(|it| is_value(it) && is_through(it))) {
            return;
        }
        let note = format!(
            "this GPU has no flat instructions, which it takes to go through the generic pointer '{name}'"
        );
        let problem = Problem {
            phase: Phase::BackEnd,
            notes: vec![(used.site, note)],
            ..Problem::error(used.site, Code::BackendUnsupported, "Cannot select".into(), sema.alike.get())
        };
        // A load goes away with its value, unless that leaves the function.
        let is_returned = matches!(piece, Piece::Statement(Stmt { kind: StmtKind::Return(_), .. }, _));
        let is_kept = is_stored
            || is_returned
            || targets().any(|it| it.ty.quals.space == Space::OpenCl(OpenClSpace::Global));
        out.problems.push(if is_kept { problem } else { problem.unless_optimised_away() });
    }
}

fn is_generic(sema: &Sema<'_>, pointer: Ty<'_>) -> bool {
    let generic =
        if sema.stream.dialect.is_opencl() { Space::OpenCl(OpenClSpace::Generic) } else { Space::Default };
    pointer.pointee().is_some_and(|it| it.doubt().is_none() && it.innermost_element().quals.space == generic)
}

/// The generic `p` of `p[i].x` or `*(p + 1)`.
fn pointer_to<'a>(sema: &Sema<'a>, mut node: &'a Node<'a>) -> Option<&'a Node<'a>> {
    let mut is_pointer = false;
    loop {
        node = match (node.op, is_pointer) {
            (Op::Same(inner), _) | (Op::Field(inner, _), false) => inner,
            (Op::Deref(inner) | Op::Element(inner, _), false) => {
                is_pointer = inner.ty.pointee().is_some();
                inner
            }
            _ if !is_pointer || !is_generic(sema, node.ty) => return None,
            (Op::Convert(inner) | Op::Binary(_, inner, _) | Op::Assign { target: inner, .. }, _) => inner,
            _ => return Some(node),
        }
    }
}
