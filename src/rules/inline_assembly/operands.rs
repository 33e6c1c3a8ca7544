//! What each operand of an `asm` statement becomes in one instance, by its constraint and its type or value.

mod immediates;
mod registers;

use super::constraint::Constraint;
use crate::assembly::binding::{Binding, Bindings};
use crate::findings::Code;
use crate::reach::{AsmInput, InputValue};
use crate::rules::problem::{Phase, Problem};
use crate::sema::{Env, Node, Sema};
use crate::syntax::ast::{Asm, AsmOperand, Pos};
use crate::target_set::TargetSet;

pub struct Operands<'s, 'a> {
    sema: &'s mut Sema<'a>,
    asm: &'a Asm<'a>,
    scope: Env<'a>,
    /// What the callers make of each input; empty if they were not looked at.
    inlined: &'s [AsmInput],
    pub bindings: Bindings,
    /// With these, the statement does not reach the assembler.
    pub problems: Vec<Problem>,
    /// Whether an instance or the callers could tell more.
    pub is_incomplete: bool,
}

/// The one at hand.
#[derive(Clone, Copy)]
struct Operand<'a> {
    index: usize,
    at: Pos,
    node: &'a Node<'a>,
    written: &'a str,
    constraint: Constraint<'a>,
    inlined: InputValue,
}

impl<'s, 'a> Operands<'s, 'a> {
    pub fn new(sema: &'s mut Sema<'a>, asm: &'a Asm<'a>, scope: Env<'a>, inlined: &'s [AsmInput]) -> Self {
        let (bindings, problems) = (Bindings::default(), Vec::new());
        let mut this = Self { sema, asm, scope, inlined, bindings, problems, is_incomplete: false };
        for (index, operand) in asm.outputs.iter().chain(asm.inputs).enumerate() {
            let binding = this.bind(index, operand).unwrap_or(Binding::Unknown);
            this.bindings.0.push((operand.name.text(), binding));
        }
        this
    }

    fn report(&mut self, at: Pos, phase: Phase, message: String, targets: TargetSet) -> &mut Problem {
        let problem = Problem::error(at, Code::UnsupportedInstruction, message, targets);
        self.problems.push_mut(Problem { phase, ..problem })
    }

    /// The back end points at the text, so a note points at the operand.
    fn refuse(&mut self, operand: Operand<'a>, message: String, note: String, targets: TargetSet) {
        self.report(self.asm.text.span.start, Phase::BackEnd, message, targets)
            .notes
            .push((operand.at, note));
    }

    fn refuse_everywhere(&mut self, operand: Operand<'a>, message: String, note: String) {
        self.refuse(operand, message, note, self.sema.alike.get());
    }

    fn inlined_input(&self, index: usize) -> Option<&AsmInput> {
        self.inlined.get(index.checked_sub(self.asm.outputs.len())?)
    }

    fn bind(&mut self, index: usize, syntax: &AsmOperand<'a>) -> Option<Binding> {
        let written = str::from_utf8(syntax.constraint).ok()?;
        let (constraint, node) = (Constraint::parse(written)?, self.sema.full_expr(syntax.value, self.scope));
        let inlined = self.inlined_input(index).map_or(InputValue::Unknown, |input| input.value);
        let operand = Operand { index, at: syntax.value.span.start, node, written, constraint, inlined };
        if let Some(output) = constraint.tied_output(self.asm.outputs.iter().map(|it| it.name.text())) {
            return Some(self.bindings.0[output].1.clone());
        }
        if let Some(register) = constraint.named_register {
            return self.named(operand, register);
        }
        match constraint.letters {
            "v" | "s" | "a" | "r" => self.allocated(operand),
            "n" | "i" | "I" | "J" | "A" | "B" | "C" => self.number(operand),
            _ if constraint.may_be_memory => self.in_memory(operand),
            _ => None,
        }
    }

    /// Given the choice, the back end takes memory, for which it then has no form of address.
    fn in_memory(&mut self, operand: Operand<'a>) -> Option<Binding> {
        let Constraint { is_read_too, may_be_register, may_be_constant, alternatives, .. } =
            operand.constraint;
        let stays_in_register = is_read_too && may_be_register && alternatives == 1;
        let is_constant = may_be_constant
            && !operand.constraint.is_output
            && matches!(
                operand.inlined,
                InputValue::Unknown | InputValue::MaybeDivergent | InputValue::Constant(_)
            );
        self.is_incomplete |= is_constant;
        if !stays_in_register && !is_constant {
            let message = "Could not match memory address.  Inline asm failure!".to_owned();
            let note = format!(
                "operand {} may be in memory, which AMD's GPUs do not support; pass its address or value with \"v\"",
                operand.index
            );
            self.refuse_everywhere(operand, message, note);
        }
        None
    }
}
