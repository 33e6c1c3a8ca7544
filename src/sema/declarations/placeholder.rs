//! What `auto` stands for, in a variable or in a function's result.

use crate::sema::{Env, Function, Kind, Node, Res, Sema, Ty};
use crate::source::sym;
use crate::syntax::ast::{Expr, RefKind, Stmt, StmtKind, Type, TypeKind};

impl<'a> Sema<'a> {
    /// The type that `written`, built on `auto`, takes from an initialiser.
    pub(in crate::sema) fn deduce_placeholder(
        &mut self,
        written: &'a Type<'a>,
        node: &'a Node<'a>,
        syntax: Option<&Expr<'a>>,
        scope: Env<'a>,
    ) -> Res<'a, Ty<'a>> {
        if let (TypeKind::DecltypeAuto, Some(syntax)) = (written.kind, syntax) {
            return self.declared_type(node, syntax);
        }
        if node.ty.known()?.kind() == Kind::Pending {
            return self.unknown("'auto' is deduced from a list or an overload set");
        }
        let (mut shape, mut ty) = match written.kind {
            TypeKind::RvalueReference(inner) if node.is_lvalue() && matches!(inner.kind, TypeKind::Auto) => {
                (inner, self.types.reference(node.ty, RefKind::Lvalue))
            }
            TypeKind::Reference(inner) | TypeKind::RvalueReference(inner) => (inner, node.ty),
            _ => (written, self.types.decayed(node.ty)),
        };
        while let (TypeKind::Pointer(inner), Some(pointee)) = (shape.kind, ty.pointee()) {
            (shape, ty) = (inner, pointee);
        }
        self.resolve_type_with(written, Some(ty), scope)
    }

    /// The operand of the function's first `return`.
    pub fn first_returned(&mut self, function: &'a Function<'a>) -> Option<&'a Node<'a>> {
        let (body, scope) = (self.body(function)?, self.parameters(function).ok()?.scope);
        let (value, scope) = self.first_return(body.statements, scope).ok()??;
        Some(self.full_expr(value?, scope))
    }

    /// The first `return` that no `if constexpr` discards.
    pub(super) fn first_return(
        &mut self,
        statements: &'a [Stmt<'a>],
        mut scope: Env<'a>,
    ) -> Res<'a, Option<(Option<&'a Expr<'a>>, Env<'a>)>> {
        let mentions_return =
            |sema: &Self, span| sema.tokens(span).iter().any(|token| token.sym == sym::RETURN);
        for statement in statements {
            let inside = |sema: &mut Self, inner: Option<&'a Stmt<'a>>| {
                inner.map_or(Ok(None), |inner| {
                    crate::deep(|| sema.first_return(std::slice::from_ref(inner), scope))
                })
            };
            let found = match statement.kind {
                StmtKind::Return(value) => Some((value, scope)),
                StmtKind::Expr(_) | StmtKind::Decls(_) => None,
                _ if !mentions_return(self, statement.span) => None,
                StmtKind::Block(inner) => crate::deep(|| self.first_return(inner, scope))?,
                StmtKind::If { is_constexpr: true, condition, then, otherwise } => {
                    let is_taken = self.constexpr_condition(condition, scope)?;
                    inside(self, if is_taken { Some(then) } else { otherwise })?
                }
                StmtKind::If { then, otherwise, .. } => match inside(self, Some(then))? {
                    None => inside(self, otherwise)?,
                    found => found,
                },
                StmtKind::RangeFor { variable, range, body } => {
                    let scope = self.range_scope(variable, range, scope);
                    self.first_return(std::slice::from_ref(body), scope)?
                }
                StmtKind::Switch(_, body) | StmtKind::Loop { body, .. } | StmtKind::DoWhile(body, _) => {
                    inside(self, Some(body))?
                }
                StmtKind::Case { body, .. }
                | StmtKind::Default(body)
                | StmtKind::Label(_, body)
                | StmtKind::Try(body, _) => inside(self, Some(body))?,
                StmtKind::Unknown => return self.unknown("a statement was not understood"),
                _ => None,
            };
            if found.is_some() {
                return Ok(found);
            }
            scope = self.scope_after(statement, scope);
        }
        Ok(None)
    }
}

/// The `auto` that a written type is built on, if any.
pub fn placeholder_in<'a>(written: &'a Type<'a>) -> Option<&'a Type<'a>> {
    match written.kind {
        TypeKind::Auto | TypeKind::DecltypeAuto => Some(written),
        TypeKind::Pointer(inner) | TypeKind::Reference(inner) | TypeKind::RvalueReference(inner) => {
            placeholder_in(inner)
        }
        TypeKind::InSpace(inner, _) => placeholder_in(inner),
        _ => None,
    }
}

pub fn is_deduced(written: &Type<'_>) -> bool {
    placeholder_in(written).is_some()
}
