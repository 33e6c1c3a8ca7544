//! Which expressions each language counts as constant, which are fewer than those that can be evaluated.

use crate::sema::{
    Category, Env, FailureKind, Kind, Node, Op, Res, Sema, Storage, Ty, Unresolved, Variable, last_part,
    without_parens,
};
use crate::source::sym;
use crate::syntax::ast::{Expr, ExprKind, Init, Pos, Specifiers};

/// Whether the value may depend on a template parameter.
pub fn may_depend<'a>(sema: &mut Sema<'a>, node: &'a Node<'a>) -> bool {
    depends_through(sema, node, &mut Vec::new())
}

/// `seen` holds the initialisers that have been looked into, so that each is read once.
fn depends_through<'a>(sema: &mut Sema<'a>, node: &'a Node<'a>, seen: &mut Vec<*const Node<'a>>) -> bool {
    match node.op {
        _ if node.ty.doubt().is_some() => true,
        Op::Unclear(..) | Op::Unresolved(..) | Op::Deferred(_) | Op::Statements(..) => true,
        Op::Variable(variable) if node.ty.quals.is_const && variable.storage != Storage::Parameter => {
            match sema.variable_init(variable) {
                Ok(Some(init)) if !seen.contains(&std::ptr::from_ref(init)) => {
                    seen.push(init);
                    crate::deep(|| depends_through(sema, init, seen))
                }
                init => init.is_err(),
            }
        }
        Op::Call(call) if call.function.scope.doubt().is_some() => true,
        _ => {
            let mut depends = false;
            node.for_each_operand(|it| depends = depends || crate::deep(|| depends_through(sema, it, seen)));
            depends
        }
    }
}

/// Whether the node is a constant whatever the template's arguments.
pub fn is_always_constant(node: &Node<'_>) -> bool {
    match node.op {
        _ if !node.ty.is_integer() && !node.ty.is_enum() => false,
        Op::Constant(_) => true,
        // A value parameter, `sizeof` or a trait.
        Op::Unclear([], why) => why.kind == FailureKind::Dependent,
        Op::Variable(variable) => variable.has(Specifiers::CONSTEXPR),
        Op::Convert(_)
        | Op::Same(_)
        | Op::Unary(..)
        | Op::Binary(..)
        | Op::Logical { .. }
        | Op::Conditional(..) => {
            let mut all_are = true;
            node.for_each_operand(|it| all_are = all_are && crate::deep(|| is_always_constant(it)));
            all_are
        }
        _ => false,
    }
}

/// Whether a C++ expression is sure to read something that folds but is not constant, such as a `const float`.
pub fn only_folds<'a>(sema: &mut Sema<'a>, node: &'a Node<'a>) -> bool {
    match node.op {
        Op::Variable(variable) if variable.has(Specifiers::CONSTEXPR) => false,
        Op::Variable(variable) => match sema.variable_type(variable).and_then(Ty::known) {
            Ok(ty) if ty.reference().is_some() => refers_into_frame(sema, variable),
            Ok(ty) => !ty.is_integer() && !ty.is_enum(),
            Err(_) => false,
        },
        // Clang leaves the answer for a run-time value to the optimiser.
        Op::Intrinsic(name, [operand]) if name.text().ends_with("constant_p") => {
            sema.fold_value(operand).is_err_and(|fail| fail.kind == FailureKind::NotConstant)
        }
        Op::Convert(array) if matches!(array.ty.kind(), Kind::Array(..)) => false,
        Op::Convert(inner)
        | Op::Same(inner)
        | Op::Unary(_, inner)
        | Op::Field(inner, _)
        | Op::Element(inner, _)
        | Op::Conditional(inner, ..)
        | Op::Logical { left: inner, .. }
        | Op::Deref(inner) => crate::deep(|| only_folds(sema, inner)),
        Op::Binary(_, left, right) if left.ty.is_number() => {
            [left, right].iter().any(|it| crate::deep(|| only_folds(sema, it)))
        }
        _ => false,
    }
}

/// Whether a reference is bound to a local variable, or to a temporary that lives as long as one.
fn refers_into_frame<'a>(sema: &mut Sema<'a>, reference: &'a Variable<'a>) -> bool {
    let Ok(Some(mut referent)) = sema.variable_init(reference) else { return false };
    while let Op::Same(inner) = referent.op {
        referent = inner;
    }
    match referent.op {
        Op::Variable(variable) => {
            let is_object = sema.variable_type(variable).is_ok_and(|ty| ty.reference().is_none());
            is_object && variable.storage != Storage::Static
        }
        _ => referent.category == Category::Prvalue && reference.storage != Storage::Static,
    }
}

/// Whether the node is the address of a local variable, which differs from call to call.
pub fn points_into_frame(node: &Node<'_>) -> bool {
    match node.op {
        Op::Variable(variable) => {
            variable.storage != Storage::Static && node.ty.pointee().is_none() && !node.ty.is_number()
        }
        Op::AddressOf(Node { op: Op::Variable(variable), .. }) => variable.storage != Storage::Static,
        Op::Convert(inner) | Op::AddressOf(inner) | Op::Field(inner, _) => points_into_frame(inner),
        _ => false,
    }
}

/// Whether the expression has the form of one of C's integer constant expressions.
pub fn is_constant_in_c<'a>(sema: &mut Sema<'a>, expr: &'a Expr<'a>, scope: Env<'a>) -> Res<'a, bool> {
    let mut all = |parts: &[&'a Expr<'a>]| {
        crate::sema::all(parts.iter().map(|part| crate::deep(|| is_constant_in_c(sema, part, scope))))
    };
    match expr.kind {
        ExprKind::Float(..) | ExprKind::String(_) | ExprKind::Binary(sym::COMMA, ..) => Ok(false),
        ExprKind::Index(..) | ExprKind::Member { .. } | ExprKind::Statements(_) | ExprKind::Construct(..) => {
            Ok(false)
        }
        ExprKind::Prefix(sym::AMP | sym::STAR, _) | ExprKind::List([]) => Ok(false),
        ExprKind::Paren(inner) | ExprKind::Prefix(_, inner) | ExprKind::List(&[inner]) => all(&[inner]),
        ExprKind::Binary(_, left, right) => all(&[left, right]),
        ExprKind::Conditional { condition, then, otherwise } => match without_parens(condition).kind {
            ExprKind::Call(..) => all(&[condition]),
            _ => all(&[condition, then.unwrap_or(condition), otherwise]),
        },
        ExprKind::Cast(_, _, operand) => {
            let is_number = matches!(without_parens(operand).kind, ExprKind::Float(..)) || all(&[operand])?;
            let ty = sema.full_expr(expr, scope).ty.known()?;
            Ok(is_number && (ty.is_integer() || ty.is_enum()))
        }
        ExprKind::Name(name) => match sema.full_expr(expr, scope).op {
            Op::Variable(variable) => is_named_constant_in_c(sema, variable, last_part(name).at),
            Op::Unresolved(_, &Unresolved { why, .. }) => Err(why),
            op => Ok(matches!(op, Op::Constant(_))),
        },
        // Evaluation decides the rest.
        _ => Ok(true),
    }
}

/// C has only `constexpr` variables. OpenCL also takes a `const` integer with a constant initialiser.
fn is_named_constant_in_c<'a>(
    sema: &mut Sema<'a>,
    variable: &'a Variable<'a>,
    used_at: Pos,
) -> Res<'a, bool> {
    if variable.has(Specifiers::CONSTEXPR) {
        return Ok(true);
    }
    let Some(Init::Copy(init)) = variable.syntax().map(|syntax| syntax.init) else { return Ok(false) };
    let is_in_own_initialiser = used_at < init.span.end;
    if !sema.stream.dialect.is_opencl() || is_in_own_initialiser {
        return Ok(false);
    }
    let ty = sema.variable_type(variable)?.known()?;
    Ok(ty.quals.is_const
        && (ty.is_integer() || ty.is_enum())
        && crate::deep(|| is_constant_in_c(sema, init, variable.scope))?)
}

/// The operand that keeps a C expression from being constant, which is where Clang points.
pub fn first_variable_part<'a>(sema: &mut Sema<'a>, mut expr: &'a Expr<'a>, scope: Env<'a>) -> &'a Expr<'a> {
    loop {
        expr = match expr.kind {
            ExprKind::Paren(inner) | ExprKind::Prefix(sym::MINUS | sym::PLUS, inner) => inner,
            ExprKind::Binary(_, left, right) if matches!(is_constant_in_c(sema, left, scope), Ok(true)) => {
                right
            }
            ExprKind::Binary(_, left, _) => left,
            _ => return expr,
        };
    }
}
