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
use crate::sema::{Env, Node, Sema, Value};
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
    /// It depends on the work-item.
    Divergent,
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
        let plain = |id: Option<TermId>| id.map(|id| without_copies(id, &lowering.terms));
        let mut inputs = Vec::new();
        for (index, id) in ids.iter().enumerate() {
            let known = id.filter(|&id| !lowering.terms.has_unknown(id));
            let value = known.map_or(InputValue::Unknown, |id| value_of(id, &lowering.terms, is_launched));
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

fn value_of(id: TermId, terms: &Terms<'_>, is_launched: bool) -> InputValue {
    let term = &terms[id];
    if term.is_exact && !term.has_input {
        let Some(Value::Int(value)) = witness::constant(id, terms) else { return InputValue::Unknown };
        return InputValue::Constant(value);
    }
    if !witness::varies(id, terms) {
        return InputValue::Unknown;
    }
    // Floats are computed by the vector unit, and a function's arguments come in vector registers.
    if !term.is_exact || !is_launched || has_part(id, terms, &|part| terms[part].ty.is_floating()) {
        return InputValue::Open;
    }
    let is_work_item = |part: TermId| matches!(&terms[part].form, Form::Input(_, Some(range)) if *range.start() == 0 && *range.end() < MAX_WORK_ITEMS);
    if has_part(id, terms, &is_work_item) { InputValue::Divergent } else { InputValue::Uniform }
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

fn has_part(id: TermId, terms: &Terms<'_>, is_wanted: &dyn Fn(TermId) -> bool) -> bool {
    let mut is_part = vec![false; id.0 + 1];
    is_part[id.0] = true;
    for index in (0..=id.0).rev() {
        if is_part[index] {
            terms.all[index].form.operands().iter().for_each(|operand| is_part[operand.0] = true);
        }
    }
    (0..=id.0).any(|index| is_part[index] && is_wanted(TermId(index)))
}
