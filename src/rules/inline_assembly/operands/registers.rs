//! The operands that are in registers.

use super::{Operand, Operands};
use crate::assembly::binding::{Binding, allocation};
use crate::assembly::{File, words};
use crate::reach::InputValue;
use crate::rules::inline_assembly::constraint::numbered;
use crate::rules::problem::Phase;
use crate::sema::{Kind, Node, Op, Storage, Ty};
use crate::since;
use crate::source::sym;
use crate::syntax::ast::{AsmOperand, ExprKind, Scalar, TypeOrExpr};
use crate::target_set::TargetSet;

impl<'a> Operands<'_, 'a> {
    pub(super) fn allocated(&mut self, operand: Operand<'a>) -> Option<Binding> {
        if let Some(register) = register_of_variable(operand) {
            return self.named(operand, register);
        }
        let ty = self.register_type(operand)?;
        let chosen = self.letter(operand);
        let letter = chosen.unwrap_or("s");
        let constraint = format!("{}{letter}", if operand.constraint.is_output { "=" } else { "" });
        for target in self.sema.alike.get().iter() {
            let allocation =
                |constraint, ty| allocation(self.sema.toolchain, constraint, ty, &self.sema.targets[target]);
            let Some(Err(message)) = allocation(&constraint, &ty) else { continue };
            let index = operand.index;
            let note = match allocation(letter, "i32") {
                Some(Err(_)) => {
                    format!("operand {index} asks for accumulator registers, which this GPU lacks; use \"v\"")
                }
                _ => format!(
                    "operand {index} has the type {}, which no register holds",
                    self.sema.quoted_type(operand.node.ty)
                ),
            };
            let message =
                message.replace(&format!("'{letter}'"), &format!("'{}'", operand.constraint.letters));
            self.refuse(operand, message, note, TargetSet::only(target));
        }
        chosen.map(|_| Binding::Allocated { number: self.first_with_value(operand), constraint, ty })
    }

    /// The file of registers that it gets.
    fn letter(&mut self, operand: Operand<'a>) -> Option<&'a str> {
        let letter = operand.constraint.letters;
        if matches!(letter, "v" | "a") {
            return Some(letter);
        }
        if operand.inlined == InputValue::Varying && operand.node.ty.is_floating() {
            return None;
        }
        if operand.constraint.is_output || self.sema.toolchain.version >= since::SCALAR_INPUTS_READ_ONE_LANE {
            return Some("s");
        }
        let is_constant = self.sema.fold_integer(operand.node).is_ok();
        if !is_constant && self.sema.options.optimize == Some(false) {
            return reads_local_variable(operand.node).then_some("v");
        }
        self.is_incomplete |= !is_constant && operand.node.ty.is_integer();
        match operand.inlined {
            InputValue::Divergent => Some("v"),
            InputValue::MaybeDivergent => None,
            InputValue::Uniform | InputValue::Constant(_) => Some("s"),
            // Who writes "s" means a uniform value, but "r" says nothing.
            _ => (letter == "s" || is_constant).then_some("s"),
        }
    }

    /// The first operand with which it may share a register, since that has the same value.
    fn first_with_value(&mut self, operand: Operand<'a>) -> usize {
        let outputs = self.asm.outputs.len();
        let Some(own) = operand.index.checked_sub(outputs).filter(|_| operand.constraint.letters != "v")
        else {
            return operand.index;
        };
        let (inputs, tokens) = (self.asm.inputs, self.sema.stream.tokens);
        let words = |it: &AsmOperand| {
            tokens[it.value.span.start as usize..it.value.span.end as usize].iter().map(|token| token.sym)
        };
        let constant = self.constant(own);
        let first_alike = self.inlined.get(own).map(|it| it.first_alike);
        let is_alike = |&other: &usize| {
            Some(other) == first_alike
                || words(&inputs[other]).eq(words(&inputs[own]))
                || constant.is_some() && self.constant(other) == constant
        };
        outputs
            + (0..own)
                .filter(|&other| inputs[other].constraint == inputs[own].constraint)
                .find(is_alike)
                .unwrap_or(own)
    }

    fn constant(&mut self, input: usize) -> Option<i128> {
        if let Some(InputValue::Constant(value)) = self.inlined.get(input).map(|it| it.value) {
            return Some(value);
        }
        let node = self.sema.full_expr(self.asm.inputs[input].value, self.scope);
        self.sema.fold_integer(node).ok()
    }

    /// `{v[0:1]}`
    pub(super) fn named(&mut self, operand: Operand<'a>, register: &str) -> Option<Binding> {
        // A vector of three elements is as large as one of four only in memory.
        let size = match operand.node.ty.kind() {
            Kind::Vector(element, length, _) => self.size(element)? * u64::from(length),
            _ => self.size(operand.node.ty)?,
        };
        let Some((file, first, count)) = numbered(register) else {
            return Some(Binding::Named(register.to_owned()));
        };
        let checks_tuples = self.sema.toolchain.version >= since::CHECKS_NAMED_TUPLES && count > 1;
        let end = if file == File::Scalar { 106 } else { 256 };
        if count == 1 && register.contains('[') {
            self.no_such_register(
                operand,
                register,
                "a single register has no brackets",
                self.sema.alike.get(),
            );
        } else if first >= end || checks_tuples && first.saturating_add(count) > end {
            self.no_such_register(operand, register, "these registers do not exist", self.sema.alike.get());
        } else if checks_tuples && size != 4 * u64::from(count) {
            let note = format!("the operand has {size} bytes, and each register has 4");
            self.no_such_register(operand, register, &note, self.sema.alike.get());
        } else if checks_tuples {
            let is_misaligned = |target: usize| match file {
                File::Scalar => first % count.min(4).next_power_of_two() != 0,
                _ => {
                    first % 2 == 1
                        && words::refusal(self.sema.toolchain, words::ODD_TUPLE, &self.sema.targets[target])
                            .is_some()
                }
            };
            let refusing = self.sema.alike.get().filter(is_misaligned);
            self.no_such_register(operand, register, "a tuple cannot start at this register", refusing);
        }
        // A shorter value may get half of it.
        (size >= 4).then(|| Binding::Named(register.to_owned()))
    }

    fn no_such_register(&mut self, operand: Operand<'a>, register: &str, note: &str, targets: TargetSet) {
        let cannot = if self.sema.toolchain.version >= since::BACK_END_SPELLS_OUT_CANNOT {
            "could not"
        } else {
            "couldn't"
        };
        let what = if operand.constraint.is_output { "output register" } else { "input reg" };
        self.refuse(
            operand,
            format!("{cannot} allocate {what} for constraint '{{{register}}}'"),
            note.to_owned(),
            targets,
        );
    }

    fn size(&mut self, ty: Ty<'a>) -> Option<u64> {
        let size = self.sema.layout(ty).ok().map(|layout| layout.size);
        self.is_incomplete |= size.is_none();
        size
    }

    /// As LLVM spells it.
    fn register_type(&mut self, operand: Operand<'a>) -> Option<String> {
        let is_output = operand.constraint.is_output;
        let ty = if is_output { operand.node.ty } else { self.sema.types.decayed(operand.node.ty) };
        let size = self.size(ty)?;
        let is_aggregate = matches!(ty.kind(), Kind::Class(_) | Kind::Array(..));
        let is_like_integer =
            matches!(size, 1 | 2 | 4 | 8) || size == 16 && is_output && !operand.constraint.is_read_too;
        if is_aggregate && !is_like_integer {
            self.too_large_class(operand, size);
            return None;
        }
        self.llvm_type(ty)
    }

    /// Clang passes a class in a register only if it is as large as an integer.
    fn too_large_class(&mut self, operand: Operand<'a>, size: u64) {
        let version = self.sema.toolchain.version;
        let is_newest = version >= since::BACK_END_SPELLS_OUT_CANNOT;
        let note =
            format!("this is an object of {size} bytes; pass a vector type, declared with 'ext_vector_type'");
        if !operand.constraint.is_output {
            let start = if is_newest { "cannot" } else { "Don't know how to" };
            let message =
                format!("{start} handle indirect register inputs yet for constraint '{}'", operand.written);
            self.refuse_everywhere(operand, message, note);
        } else if size == 16 {
            let start = if is_newest { "cannot" } else { "don't know how to" };
            let message =
                format!("inline asm not supported yet: {start} handle tied indirect register inputs");
            self.refuse_everywhere(operand, message, note);
        } else {
            let cannot = if version >= since::FRONT_END_SPELLS_OUT_CANNOT { "cannot" } else { "can't" };
            let message = format!("impossible constraint in asm: {cannot} store value into a register");
            self.report(operand.at, Phase::CodeGeneration, message, self.sema.alike.get())
                .notes
                .push((operand.at, note));
        }
    }

    fn llvm_type(&mut self, ty: Ty<'a>) -> Option<String> {
        Some(match ty.kind() {
            Kind::Scalar(Scalar::Bool) => "i1".to_owned(),
            Kind::Scalar(Scalar::Half | Scalar::Float16) => "half".to_owned(),
            Kind::Scalar(Scalar::BFloat16) => "bfloat".to_owned(),
            Kind::Scalar(Scalar::Float) => "float".to_owned(),
            Kind::Scalar(Scalar::Double) => "double".to_owned(),
            Kind::Vector(element, length, _) => format!("<{length} x {}>", self.llvm_type(element)?),
            Kind::Scalar(_)
            | Kind::Enum(_)
            | Kind::Class(_)
            | Kind::Array(..)
            | Kind::Pointer(_)
            | Kind::Null => {
                format!("i{}", 8 * self.sema.layout(ty).ok()?.size)
            }
            _ => return None,
        })
    }
}

/// That of `register int x asm("v5")`, which overrides the constraint.
fn register_of_variable<'a>(operand: Operand<'a>) -> Option<&'a str> {
    let Op::Variable(variable) = operand.node.op else { return None };
    let label = variable.decl?.attributes.iter().find(|it| it.name == sym::ASM)?;
    let [TypeOrExpr::Expr(name)] = label.args else { return None };
    let ExprKind::String(name) = name.kind else { return None };
    str::from_utf8(name).ok().filter(|_| variable.scope.function().is_some())
}

/// Without optimisation each lane has its own copy of the variable, on the stack.
fn reads_local_variable(node: &Node<'_>) -> bool {
    match node.op {
        Op::Variable(variable) => variable.storage != Storage::Static && !node.ty.quals.is_const,
        Op::Same(inner) | Op::Copy(inner) | Op::Convert(inner) | Op::Field(inner, _) => {
            reads_local_variable(inner)
        }
        Op::Binary(sym::PLUS | sym::MINUS, left, right) => {
            crate::deep(|| reads_local_variable(left) || reads_local_variable(right))
        }
        _ => false,
    }
}
