//! A constant or a size that differs by GPU, and has a value here that its place does not allow.
//!
//! ```cpp
//! constexpr int waves = 1 / (LANES / 64);        // divides by zero where a wave has 32 lanes
//! constexpr auto all = (1ull << LANES) - 1;      // shifts too far where it has 64
//! ```

use super::CODE;
use crate::rules::problem::Problem;
use crate::rules::typed_code::{Piece, TypedCode, name_at};
use crate::rules::warning_flags::NARROWING;
use crate::sema::{Declared, Env, FailureKind, Node, Op, Sema, Variable, arithmetic};
use crate::source::sym;
use crate::syntax::ast::{
    Decl, DeclKind, Expr, ExprKind, Init, Pos, Specifiers, Stmt, StmtKind, Type, TypeKind,
};

pub fn problem<'s>(sema: &mut Sema<'s>, piece: Piece<'s>, code: &TypedCode<'s>) -> Option<Problem> {
    let in_place = match piece {
        Piece::Declaration(&Decl { kind: DeclKind::Alias(ty), .. }, scope) => {
            negative_length(sema, ty, piece, scope)
        }
        Piece::Declaration(decl @ Decl { kind: DeclKind::Variable(written), .. }, scope) => {
            let variable = sema.variable(Declared::new(decl, scope));
            negative_length(sema, written.ty, piece, scope)
                .or_else(|| undefined_constant(sema, variable, code))
                .or_else(|| narrowed(sema, variable, written.init))
        }
        Piece::Statement(case @ Stmt { kind: StmtKind::Case { .. }, .. }, scope) => {
            repeated_case(sema, case, scope)
        }
        _ => None,
    };
    in_place.or_else(|| uneven_bit_cast(sema, piece, code))
}

fn uneven_bit_cast<'s>(sema: &mut Sema<'s>, piece: Piece<'s>, code: &TypedCode<'s>) -> Option<Problem> {
    code.nodes.iter().find_map(|node| {
        let Op::BitCast(value) = node.op else { return None };
        let (from, to) = (sema.layout(value.ty).ok()?.size, sema.layout(node.ty).ok()?.size);
        let is_keyword = |&at: &Pos| sema.stream.symbol_at(at).text() == "__builtin_bit_cast";
        let at = (piece.span().start..piece.span().end).find(is_keyword).filter(|_| from != to)?;
        let message = format!(
            "size of '__builtin_bit_cast' source type {} does not match destination type {} ({from} vs {to} bytes)",
            sema.quoted_type(value.ty),
            sema.quoted_type(node.ty)
        );
        Some(Problem::error(at, CODE, message, sema.alike.get()))
    })
}

fn value_of<'s>(sema: &mut Sema<'s>, expr: &'s Expr<'s>, scope: Env<'s>) -> Option<i128> {
    let node = sema.full_expr(expr, scope);
    sema.required_integer(node).ok()
}

fn negative_length<'s>(
    sema: &mut Sema<'s>,
    mut ty: &'s Type<'s>,
    piece: Piece<'s>,
    scope: Env<'s>,
) -> Option<Problem> {
    while let TypeKind::Array(element, length) = ty.kind {
        if let Some(length) = length.filter(|it| value_of(sema, it, scope).is_some_and(i128::is_negative)) {
            let name = sema.stream.symbol_at(name_at(piece.declaration()?));
            let message = format!("'{name}' declared as an array with a negative size");
            return Some(Problem::error(length.span.start, CODE, message, sema.alike.get()));
        }
        ty = element;
    }
    None
}

/// A `constexpr` variable whose initialiser divides by zero or shifts too far.
fn undefined_constant<'s>(
    sema: &mut Sema<'s>,
    variable: &'s Variable<'s>,
    code: &TypedCode<'s>,
) -> Option<Problem> {
    let init = sema.variable_init(variable).ok().filter(|_| variable.has(Specifiers::CONSTEXPR))??;
    let mut is_undefined = |node: &Node<'s>| match node.op {
        Op::Binary(op, _, right) if let Some((bits, _)) = arithmetic::bits_and_sign(node.ty) => match op {
            sym::SLASH | sym::PERCENT => matches!(sema.fold_integer(right), Ok(0)),
            sym::SHL | sym::SHR => {
                sema.fold_integer(right).is_ok_and(|count| !(0..bits.into()).contains(&count))
            }
            _ => false,
        },
        _ => false,
    };
    let has_cause = code.nodes.iter().any(|node| is_undefined(node));
    // The operation may be in an arm that is not taken.
    let may_skip = code.nodes.iter().any(|node| matches!(node.op, Op::Conditional(..) | Op::Logical { .. }));
    let fails = has_cause
        && (!may_skip || sema.required_integer(init).is_err_and(|why| why.kind == FailureKind::NotConstant));
    let message =
        format!("constexpr variable '{}' must be initialized by a constant expression", variable.name);
    fails.then_some(Problem::error(name_at(variable.decl?), CODE, message, sema.alike.get()))
}

/// A constant in braces that its integer does not hold.
fn narrowed<'s>(sema: &mut Sema<'s>, variable: &'s Variable<'s>, init: Init<'s>) -> Option<Problem> {
    let (Init::Braces(list) | Init::Copy(list)) = init else { return None };
    let ExprKind::List(items) = list.kind else { return None };
    let to = sema.variable_type(variable).ok()?.innermost_element().unqualified();
    if !sema.is_cpp || !to.is_integer() || to.is_enum() {
        return None;
    }
    items.iter().find_map(|item| {
        let value = value_of(sema, item, variable.scope).filter(|&it| arithmetic::wrap(it, to) != it)?;
        let message = format!(
            "constant expression evaluates to {value} which cannot be narrowed to type {}",
            sema.quoted_type(to)
        );
        Some(Problem {
            group: Some(NARROWING),
            ..Problem::error(item.span.start, CODE, message, sema.alike.get())
        })
    })
}

/// Another label of the same `switch` has this one's value.
fn repeated_case<'s>(sema: &mut Sema<'s>, case: &'s Stmt<'s>, scope: Env<'s>) -> Option<Problem> {
    let body = sema.body(scope.function()?)?;
    let (mut around, mut block) = (body.statements.iter().find(|it| it.span.contains(case.span.start)), None);
    while let Some(statement) = around {
        if let StmtKind::Switch(_, inner) = statement.kind {
            block = Some(inner);
        }
        around = statement.children().find(|it| it.span.contains(case.span.start));
    }
    let mut label_of = |statement: &'s Stmt<'s>| match statement.kind {
        StmtKind::Case { low, .. } => Some((low.span.start, value_of(sema, low, scope)?)),
        _ => None,
    };
    let (at, value) = label_of(case)?;
    let labelled =
        |it: &&'s Stmt<'s>| it.children().next().filter(|_| matches!(it.kind, StmtKind::Case { .. }));
    let labels = block?.children().flat_map(|it| std::iter::successors(Some(it), labelled));
    let (other, _) = labels.filter_map(label_of).find(|&(other, its)| other != at && its == value)?;
    Some(Problem::error(at.max(other), CODE, format!("duplicate case value '{value}'"), sema.alike.get()))
}
