//! What the inputs of an `asm` statement come to once the calls that lead to it are inlined.
//!
//! ```cpp
//! void wait(int count) { asm("s_waitcnt vmcnt(%0)" :: "n"(count)); }
//! wait(0); wait(70);      // the assembler gets the statement twice, with 0 and with 70
//! ```

use super::lower::Lowering;
use super::term::{Form, TermId, Terms};
use super::{Search, Step, witness};
use crate::reach::{Certainty, Graph, Liveness, VertexId};
use crate::sema::{Env, Function, Node, Sema, Value};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Asm, Pos};

/// How many calls are looked at for one statement in one instance.
const MAX_CALLS: usize = 96;

/// The most work-items that a work-group has.
const MAX_WORK_ITEMS: i128 = 1024;

/// An `asm` statement on one way from a kernel.
#[derive(Clone, Copy)]
pub struct Inlined<'a> {
    pub inputs: &'a [AsmInput],
    /// The call of the statement's function.
    pub call: Option<Pos>,
    /// Whether optimisation surely keeps this way.
    pub is_kept: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct AsmInput {
    pub value: InputValue,
    /// The first input that surely has the same value, which may be this one.
    pub first_alike: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum InputValue {
    #[default]
    Unknown,
    Constant(i128),
    /// It depends on the kernel's arguments or the work-group, and on nothing else.
    Uniform,
    /// It differs between work-items.
    Divergent,
    /// The work-item's position has a part in it, and nothing more is known.
    MaybeDivergent,
    /// It is known only at run time, and may be computed by the vector unit, as floats are.
    Varying,
    /// It seems to be known only at run time, but what is read from memory may be a constant that was put there.
    Open,
}

impl<'a> Graph<'_, 'a> {
    /// One for each different set of inputs. There is none without optimisation, or if no input needs a look at
    /// the callers.
    pub(super) fn inlined(
        &self,
        sema: &mut Sema<'a>,
        (vertex, point): (VertexId, Certainty<'a>),
        asm: &'a Asm<'a>,
        scope: Env<'a>,
    ) -> &'a [Inlined<'a>] {
        let mut inputs = Vec::new();
        for input in asm.inputs {
            let node = sema.full_expr(input.value, scope);
            let is_in_vector = input.constraint.iter().any(|letter| b"va".contains(letter));
            let is_wanted = !is_in_vector && node.ty.is_number() && sema.fold_integer(node).is_err();
            inputs.push(is_wanted.then_some(node));
        }
        let mut found = Vec::new();
        if inputs.iter().any(Option::is_some) && sema.options.optimize != Some(false) {
            let way = vec![Step { vertex, point, call: None }];
            Search { graph: self, sema, way, calls_left: MAX_CALLS }.inline(&inputs, asm.at, &mut found);
        }
        sema.arena.alloc_slice_copy(&found)
    }
}

impl<'a> Search<'_, '_, 'a> {
    /// Goes on from the outermost step to each root.
    fn inline(&mut self, inputs: &[Option<&'a Node<'a>>], at: Pos, found: &mut Vec<Inlined<'a>>) {
        let (graph, callee) = (self.graph, self.way[self.way.len() - 1].vertex);
        let vertex = graph.vertex(callee);
        if vertex.is_kernel || vertex.unreferenced > Liveness::Removed {
            self.add_way(inputs, at, vertex.is_kernel, found);
        }
        let callers = if vertex.is_kernel { &[][..] } else { &vertex.callers };
        for step in callers.iter().flat_map(|&caller| graph.steps_to(caller, callee)) {
            if self.calls_left == 0 {
                return;
            }
            let is_recursive = self.way.iter().any(|it| it.vertex == step.vertex);
            if !is_recursive && graph.inside(step.vertex, step.point).is_emitted() {
                self.calls_left -= 1;
                self.way.push(step);
                crate::deep(|| self.inline(inputs, at, found));
                self.way.pop();
            }
        }
    }

    fn add_way(
        &mut self,
        nodes: &[Option<&'a Node<'a>>],
        at: Pos,
        is_launched: bool,
        found: &mut Vec<Inlined<'a>>,
    ) {
        let mut lowering = Lowering::new(self.graph, self.sema, &self.way);
        let ids: Vec<_> = nodes.iter().map(|node| node.map(|node| lowering.innermost(node, at))).collect();
        let mut guards = Vec::new();
        for (frame, step) in self.way.iter().enumerate() {
            let own = std::iter::successors(step.point.guard, |guard| guard.outer);
            guards.extend(own.map(|guard| lowering.guard(guard, frame)));
        }
        let tests_constants = lowering
            .frames
            .iter()
            .flat_map(|it| it.function)
            .any(|it| tests_for_constants(lowering.sema, it));
        let way = Way {
            terms: &lowering.terms,
            guards,
            is_launched,
            is_cpp: lowering.sema.is_cpp,
            tests_constants,
        };
        let plain = |id: Option<TermId>| id.map(|id| without_copies(id, &lowering.terms));
        let mut inputs = Vec::new();
        for (index, id) in ids.iter().enumerate() {
            let known = id.filter(|&id| !lowering.terms.has_unknown(id));
            let value = id.map_or(InputValue::Unknown, |id| way.value_of(id));
            let first_alike =
                ids.iter().position(|&other| known.is_some() && plain(other) == plain(*id)).unwrap_or(index);
            inputs.push(AsmInput { value, first_alike });
        }
        if found.iter().any(|known| known.is_kept && known.inputs == inputs) {
            return;
        }
        let by_guards = self.judge();
        let liveness = self.way.iter().map(|step| step.point.liveness).fold(by_guards, Liveness::min);
        if liveness > Liveness::Removed {
            found.retain(|known| known.inputs != inputs);
            found.push(Inlined {
                inputs: self.sema.arena.alloc_slice_copy(&inputs),
                call: self.way.get(1).and_then(|step| Some(step.call?.at)),
                is_kept: liveness == Liveness::Live,
            });
        }
    }
}

/// Such a function has a branch for the values that turn out to be constant.
pub fn tests_for_constants<'a>(sema: &Sema<'a>, function: &Function<'a>) -> bool {
    sema.mentions(function.declared.decl.span, Symbol::identifier("__builtin_constant_p"))
}

/// What is known on one way from a root to the statement.
struct Way<'t, 'a> {
    terms: &'t Terms<'a>,
    guards: Vec<TermId>,
    /// The arguments of any other root come in vector registers.
    is_launched: bool,
    is_cpp: bool,
    tests_constants: bool,
}

impl Way<'_, '_> {
    fn value_of(&self, id: TermId) -> InputValue {
        let (terms, term) = (self.terms, &self.terms[id]);
        if term.is_exact && !term.has_input {
            let Some(Value::Int(value)) = witness::constant(id, terms) else { return InputValue::Unknown };
            return InputValue::Constant(value);
        }
        let parts = parts_of(id, terms, |_| true);
        let varies =
            !terms.has_unknown(id) && witness::varies(id, terms) && !self.may_be_made_constant(&parts);
        let first_lane = Symbol::identifier("__builtin_amdgcn_readfirstlane").index();
        let of_own_lane =
            parts_of(id, terms, |form| !matches!(form, Form::Input((it, _), _) if *it == first_lane));
        if of_own_lane.iter().any(|&part| self.may_be_position(part)) {
            let is_sure = varies && term.is_exact && self.differs_between_lanes(id);
            return if is_sure { InputValue::Divergent } else { InputValue::MaybeDivergent };
        }
        if !varies {
            InputValue::Unknown
        } else if parts.iter().any(|&part| self.is_from_memory(part)) || !self.is_launched {
            InputValue::Open
        } else if !term.is_exact || parts.len() > 1 && parts.iter().any(|&part| terms[part].ty.is_floating())
        {
            InputValue::Varying
        } else {
            InputValue::Uniform
        }
    }

    /// Whether it is read through a pointer, other than one that is made of a variable's address, as in `*(int *)&x`.
    fn is_from_memory(&self, part: TermId) -> bool {
        let Form::Input((_, operands), _) = &self.terms[part].form else { return false };
        let is_address =
            |&it: &TermId| matches!(self.terms[it].form, Form::Address(_)) && self.terms[it].has_input;
        operands.iter().any(|&it| !self.terms[it].ty.is_number() || !self.terms[it].has_input)
            && !parts_of(part, self.terms, |_| true).iter().any(is_address)
    }

    /// Under `if (n == 3)` or `if (!n)`, the optimiser puts the number for `n`.
    fn may_be_made_constant(&self, parts: &[TermId]) -> bool {
        let pins = |&guard: &TermId| {
            let of_guard = parts_of(guard, self.terms, |_| true);
            let is_shared =
                |part: &TermId| matches!(self.terms[*part].form, Form::Input(..)) && parts.contains(part);
            let compares =
                of_guard.iter().any(|&it| matches!(self.terms[it].form, Form::Binary(sym::EQ, ..)));
            let orders =
                of_guard.iter().any(|&it| matches!(self.terms[it].form, Form::Binary(sym::LESS, ..)));
            (compares || !orders) && of_guard.iter().any(is_shared)
        };
        self.tests_constants || self.guards.iter().any(pins)
    }

    /// OpenCL's global ID looks like that of a work-group.
    fn may_be_position(&self, part: TermId) -> bool {
        matches!(&self.terms[part].form, Form::Input(_, Some(range)) if *range.start() == 0 && (*range.end() < MAX_WORK_ITEMS || !self.is_cpp))
    }

    /// Whether some part that depends on nothing but the work-item varies, as `id / 64` does not in a group of 64.
    fn differs_between_lanes(&self, id: TermId) -> bool {
        let is_work_item = |part: TermId| matches!(&self.terms[part].form, Form::Input(_, Some(range)) if *range.start() == 0 && *range.end() < MAX_WORK_ITEMS);
        // A term comes after its parts, so one pass tells which of them have another input.
        let parts = parts_of(id, self.terms, |_| true);
        let mut is_mixed = vec![false; id.0 + 1];
        for &part in &parts {
            let form = &self.terms[part].form;
            is_mixed[part.0] = matches!(form, Form::Input(..)) && !is_work_item(part)
                || form.operands().iter().any(|it| is_mixed[it.0]);
        }
        let operands =
            parts.iter().filter(|part| is_mixed[part.0]).flat_map(|&it| self.terms[it].form.operands());
        operands
            .chain([id])
            .any(|it| !is_mixed[it.0] && self.terms[it].has_input && witness::varies(it, self.terms))
    }
}

fn without_copies(id: TermId, terms: &Terms<'_>) -> TermId {
    match terms[id].form {
        Form::Sometimes(inner) | Form::Convert(inner)
            if terms[inner].ty.scalar_size() == terms[id].ty.scalar_size() =>
        {
            without_copies(inner, terms)
        }
        _ => id,
    }
}

/// The term and all that it is made of, without looking into those that are not `is_entered`.
fn parts_of(id: TermId, terms: &Terms<'_>, is_entered: impl Fn(&Form) -> bool) -> Vec<TermId> {
    let mut is_part = vec![false; id.0 + 1];
    is_part[id.0] = true;
    for index in (0..=id.0).rev() {
        let form = &terms.all[index].form;
        if is_part[index] && is_entered(form) {
            form.operands().iter().for_each(|operand| is_part[operand.0] = true);
        }
    }
    (0..=id.0).filter(|&index| is_part[index]).map(TermId).collect()
}
