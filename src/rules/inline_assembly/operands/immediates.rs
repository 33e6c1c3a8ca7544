//! The operands that must be constants.

use super::{Operand, Operands};
use crate::assembly::binding::Binding;
use crate::reach::{InputValue, tests_for_constants};
use crate::rules::problem::Phase;
use crate::sema::{Op, Side};

impl<'a> Operands<'_, 'a> {
    pub(super) fn number(&mut self, operand: Operand<'a>) -> Option<Binding> {
        let (letter, node) = (operand.constraint.letters, operand.node);
        if node.ty.is_floating() && !matches!(letter, "A" | "B" | "C") {
            self.not_constant(operand, "this is no integer; pass its bits");
            return None;
        }
        let value = match (self.sema.fold_integer(node), operand.inlined) {
            (Ok(value), _) | (_, InputValue::Constant(value)) => value,
            (Err(why), _) => {
                self.is_incomplete = true;
                // An address may be a constant to the linker.
                if !why.is_doubt() && node.ty.is_integer() {
                    self.check_run_time_value(operand);
                }
                return None;
            }
        };
        // The back end takes every value but a truth as signed.
        let unused = 64 - 8 * self.sema.layout(node.ty).ok()?.size.clamp(1, 8);
        let signed = (value as i64) << unused >> unused;
        let range = match letter {
            "I" => -16..=64,
            "J" => i16::MIN.into()..=i16::MAX.into(),
            "B" => i32::MIN.into()..=i32::MAX.into(),
            "C" if unused == 0 => -16..=u32::MAX.into(),
            _ => i128::MIN..=i128::MAX,
        };
        if range.contains(&value) || range.contains(&signed.into()) {
            return Some(Binding::Number(signed));
        }
        if matches!(letter, "I" | "J") && operand.inlined == InputValue::Unknown {
            let message = format!("value '{value}' out of range for constraint '{letter}'");
            self.report(operand.at, Phase::CodeGeneration, message, self.sema.alike.get());
        } else {
            self.not_constant(
                operand,
                &format!("this is {value}, and may be from {} to {}", range.start(), range.end()),
            );
        }
        None
    }

    fn check_run_time_value(&mut self, operand: Operand<'a>) {
        if self.scope.function().is_some_and(|it| tests_for_constants(self.sema, it)) {
            return;
        }
        if self.sema.options.optimize == Some(false) {
            return self.not_constant(
                operand,
                "without optimisation this is no constant; make it a template argument",
            );
        }
        // A constant that reaches a helper through a pointer looks like any other value from memory.
        let is_direct = matches!(operand.node.op, Op::Variable(variable) if !variable.has_initializer())
            || self.scope.function().is_some_and(|it| self.sema.side(it.declared) == Side::Kernel);
        let is_open = match operand.inlined {
            InputValue::Uniform | InputValue::Divergent | InputValue::Varying => true,
            InputValue::Open => is_direct,
            InputValue::Unknown | InputValue::MaybeDivergent | InputValue::Constant(_) => false,
        };
        if is_open {
            self.not_constant(operand, "this is known only at run time");
        }
    }

    fn not_constant(&mut self, operand: Operand<'a>, note: &str) {
        let message = match operand.constraint.letters {
            "n" => "constraint 'n' expects an integer constant expression".to_owned(),
            letter => format!("invalid operand for inline asm constraint '{letter}'"),
        };
        self.refuse_everywhere(operand, message, note.to_owned());
    }
}
