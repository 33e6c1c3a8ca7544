//! What Clang refuses in the expressions of an `asm` statement's operands, whatever the GPU.

use super::constraint::Constraint;
use crate::assembly::binding::{Referent, references};
use crate::sema::{Category, Env, Kind, Node, Op, Sema, Ty};
use crate::syntax::ast::{Asm, AsmOperand, Pos};

#[derive(Clone, Copy, PartialEq)]
enum Domain {
    Integer,
    Float,
    Other,
}

/// The first error, since Clang gives no more.
pub fn error<'a>(
    sema: &mut Sema<'a>,
    asm: &Asm<'a>,
    scope: Env<'a>,
    template: &str,
) -> Option<(Pos, String)> {
    for output in asm.outputs {
        if is_read_only(sema.full_expr(output.value, scope)) {
            return Some((output.value.span.start, "invalid lvalue in asm output".to_owned()));
        }
    }
    for (index, input) in asm.inputs.iter().enumerate() {
        let constraint = Constraint::parse(str::from_utf8(input.constraint).ok()?)?;
        let Some(tied) = constraint.tied_output(asm.outputs.iter().map(|it| it.name.text())) else {
            continue;
        };
        let is_mentioned = |number: usize, operand: &AsmOperand| {
            references(template).any(|reference| match reference.to {
                Referent::Number(other) => other == number,
                Referent::Name(name) => name == operand.name.text(),
                Referent::Nothing => false,
            })
        };
        let mentioned =
            [is_mentioned(tied, &asm.outputs[tied]), is_mentioned(asm.outputs.len() + index, input)];
        let [written, read] = [&asm.outputs[tied], input].map(|it| sema.full_expr(it.value, scope));
        if may_share_register(sema, written, read, mentioned) == Some(false) {
            let [read, written] = [read, written].map(|it| sema.quoted_type(it.ty.unqualified()));
            let message =
                format!("unsupported inline asm: input with type {read} matching output with type {written}");
            return Some((input.value.span.start, message));
        }
    }
    None
}

fn is_read_only(node: &Node<'_>) -> bool {
    match node.op {
        Op::Variable(_) => node.ty.quals.is_const,
        Op::Binary(..) | Op::Call(_) | Op::Constant(_) => {
            node.category == Category::Prvalue && node.ty.is_number()
        }
        _ => false,
    }
}

fn domain(ty: Ty<'_>) -> Option<Domain> {
    Some(match ty.known().ok()?.kind() {
        _ if ty.is_floating() => Domain::Float,
        Kind::Scalar(_) | Kind::Enum(_) | Kind::Pointer(_) => Domain::Integer,
        Kind::Vector(..) | Kind::Class(_) => Domain::Other,
        _ => return None,
    })
}

/// The smaller of the two is widened, unless the text names it and so would see a register of another size.
fn may_share_register<'a>(
    sema: &mut Sema<'a>,
    output: &'a Node<'a>,
    input: &'a Node<'a>,
    [names_output, names_input]: [bool; 2],
) -> Option<bool> {
    if output.ty.unqualified().same(input.ty.unqualified()).ok()? {
        return Some(true);
    }
    let (output_size, input_size) = (sema.layout(output.ty).ok()?.size, sema.layout(input.ty).ok()?.size);
    let names_smaller = names_input && input_size < output_size || names_output && output_size < input_size;
    Some(match (domain(output.ty)?, domain(input.ty)?) {
        (_, Domain::Other) | (Domain::Integer, Domain::Float) | (Domain::Float, Domain::Integer) => false,
        (Domain::Integer, Domain::Integer) if !names_input && sema.fold_integer(input).is_ok() => true,
        _ => !names_smaller,
    })
}
