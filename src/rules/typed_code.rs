//! One statement or declaration with its expressions typed, for the checks that read it both as written and in an
//! instance.

use smallvec::SmallVec;

use super::check::Construct;
use crate::reach::{Use, Used, within};
use crate::sema::{
    Call, Declared, Env, Fail, Function, Node, Op, Res, Sema, Ty, Unresolved, Want, is_deduced, last_part,
};
use crate::source::sym;
use crate::syntax::ast::{Decl, DeclKind, Enum, Expr, Pos, Span, Specifiers, Stmt, StmtKind, TypeOrExpr};

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    /// Without the statements and declarations in it.
    Statement(&'a Stmt<'a>, Env<'a>),
    /// Of anything but a function.
    Declaration(&'a Decl<'a>, Env<'a>),
    /// All that stands before a function's first statement.
    Head(&'a Function<'a>),
}

impl<'a> Piece<'a> {
    pub fn written(sema: &Sema<'a>, construct: Construct<'a>) -> Option<Self> {
        match construct {
            Construct::Statement(statement, scope) => Some(Self::Statement(statement, scope)),
            Construct::Function(function, _) => Some(Self::Head(function)),
            Construct::Declaration(Declared { decl, home, head }) => {
                Some(Self::Declaration(decl, head.map_or(home, |head| sema.dependent_scope(head, home))))
            }
            _ => None,
        }
    }

    pub fn used(used: Use<'a>) -> Option<Self> {
        match used.what {
            Used::Statement(statement, scope) => Some(Self::Statement(statement, scope)),
            Used::Declaration(Decl { kind: DeclKind::Function(_), .. }, _) => used.function.map(Self::Head),
            Used::Declaration(decl, scope) => Some(Self::Declaration(decl, scope)),
            _ => None,
        }
    }

    pub fn scope(self) -> Env<'a> {
        match self {
            Self::Statement(_, scope) | Self::Declaration(_, scope) => scope,
            Self::Head(function) => function.scope,
        }
    }

    pub fn span(self) -> Span {
        match self {
            Self::Statement(statement, _) => statement.span,
            Self::Declaration(decl, _) => decl.span,
            Self::Head(function) => function.declared.decl.span,
        }
    }

    pub fn declaration(self) -> Option<&'a Decl<'a>> {
        match self {
            Self::Statement(..) => None,
            Self::Declaration(decl, _) => Some(decl),
            Self::Head(function) => Some(function.declared.decl),
        }
    }

    /// Of the sorted sites.
    pub fn owns_any(self, sema: &mut Sema<'a>, sites: &[Pos]) -> bool {
        within(sites, self.span()).iter().any(|&at| self.owns(sema, at))
    }

    /// Whether a token of its span is its own, as opposed to an inner statement's.
    pub fn owns(self, sema: &mut Sema<'a>, at: Pos) -> bool {
        match self {
            Self::Statement(Stmt { kind: StmtKind::Decls(_), .. }, _) => false,
            Self::Statement(statement, _) => statement.children().all(|inner| !inner.span.contains(at)),
            Self::Declaration(..) => true,
            Self::Head(function) => sema
                .body(function)
                .and_then(|body| body.statements.first())
                .is_none_or(|first| at < first.span.start),
        }
    }
}

#[derive(Default)]
pub struct TypedCode<'a> {
    /// Every operation, the outer before the inner. The bodies of lambdas are pieces of their own.
    pub nodes: Vec<&'a Node<'a>>,
    /// Why parts of it have no meaning. One cause can show many times.
    pub failures: Vec<Fail<'a>>,
}

impl<'a> TypedCode<'a> {
    pub fn of(sema: &mut Sema<'a>, piece: Piece<'a>) -> Self {
        let mut code = Self::default();
        match piece {
            Piece::Statement(statement, scope) => code.add_exprs(sema, own_expressions(statement), scope),
            Piece::Declaration(decl, scope) => code.add_declaration(sema, decl, scope),
            Piece::Head(function) => code.add_head(sema, function),
        }
        code
    }

    /// With the conversions that its context applies, and the classes that it needs to be complete.
    pub fn in_context(sema: &mut Sema<'a>, piece: Piece<'a>) -> Self {
        let mut code = Self::of(sema, piece);
        match piece {
            Piece::Statement(&Stmt { kind: StmtKind::Return(Some(value)), .. }, scope) => {
                let node = sema.returned(value, scope);
                code.add_node(sema, node);
            }
            Piece::Declaration(decl @ Decl { kind: DeclKind::Variable(_), .. }, scope) => {
                let variable = sema.variable(Declared::new(decl, scope));
                let is_defined_here = !variable.has(Specifiers::EXTERN)
                    && (scope.class().is_none() || !variable.has(Specifiers::STATIC));
                if let (Ok(ty), true) = (sema.variable_type(variable), is_defined_here) {
                    code.failures.extend(sema.complete_at(ty.innermost_element(), name_at(decl)).err());
                }
                if let Ok(Some(init)) = sema.variable_init(variable) {
                    code.add_node(sema, init);
                }
            }
            Piece::Declaration(Decl { kind: DeclKind::Class(class), .. }, scope) => {
                for base in class.bases.iter().filter(|base| !base.expands) {
                    if let TypeOrExpr::Type(written) = base.value
                        && let Ok(ty) = sema.resolve_type(written, scope)
                    {
                        code.failures.extend(sema.complete_at(ty, base.span.start).err());
                    }
                }
            }
            Piece::Declaration(
                &Decl { kind: DeclKind::Using { .. } | DeclKind::UsingNamespace, name: Some(name), .. },
                scope,
            ) => {
                code.failures.extend(sema.resolve(name, scope, Want::Any).err());
            }
            Piece::Head(function) if function.name() == sym::CONSTRUCTOR => match sema.member_inits(function)
            {
                Ok(inits) => inits.iter().for_each(|init| code.add_node(sema, init)),
                Err(why) => code.failures.push(why),
            },
            _ => {}
        }
        code
    }

    /// Those of the operation that failed for this reason, and not of those around it, which fail only by its failure.
    pub fn operands_of(&self, why: Fail<'a>) -> impl Iterator<Item = &'a Node<'a>> {
        let has_failed =
            move |operand: &&Node<'a>| operand.ty.doubt().is_some_and(|it| std::ptr::eq(it, why));
        self.nodes
            .iter()
            .flat_map(move |node| match node.op {
                Op::Unclear(operands, own) | Op::Unresolved(operands, &Unresolved { why: own, .. })
                    if std::ptr::eq(own, why) && !operands.iter().any(has_failed) =>
                {
                    operands
                }
                _ => &[],
            })
            .copied()
    }

    pub fn calls(&self) -> impl Iterator<Item = &'a Call<'a>> {
        self.nodes.iter().filter_map(|node| if let Op::Call(call) = node.op { Some(call) } else { None })
    }

    fn add_declaration(&mut self, sema: &mut Sema<'a>, decl: &'a Decl<'a>, scope: Env<'a>) {
        match decl.kind {
            DeclKind::Variable(written) | DeclKind::Bindings(_, written) => {
                let variable = sema.variable(Declared::new(decl, scope));
                self.add_type(sema.variable_type(variable));
                self.add_exprs(sema, written.init.exprs().iter().copied().chain(written.bit_width), scope);
            }
            DeclKind::Alias(written) => self.add_type(sema.resolve_type(written, scope)),
            DeclKind::StaticAssert { condition, .. } => self.add_exprs(sema, [condition], scope),
            DeclKind::Enum(Enum { enumerators: Some(all), .. }) => {
                let inside = sema.enumerators_scope(Declared::new(decl, scope));
                self.add_exprs(sema, all.iter().filter_map(|&(_, value)| value), inside);
            }
            DeclKind::Class(class) => {
                for base in class.bases.iter().filter(|base| !base.expands) {
                    if let TypeOrExpr::Type(written) = base.value {
                        self.add_type(sema.resolve_type(written, scope));
                    }
                }
            }
            _ => {}
        }
    }

    fn add_head(&mut self, sema: &mut Sema<'a>, function: &'a Function<'a>) {
        let parameters = match sema.parameters(function) {
            Ok(parameters) => parameters,
            Err(why) => return self.failures.push(why),
        };
        for parameter in parameters.list {
            self.add_type(Ok(parameter.ty));
            self.add_exprs(sema, parameter.default, parameters.scope);
        }
        if function.declared.signature().is_some_and(|it| !is_deduced(it.result)) {
            self.add_type(sema.function_result(function));
        }
        for member in sema.body(function).iter().flat_map(|body| body.member_inits) {
            self.add_exprs(sema, member.init.exprs().iter().copied(), parameters.scope);
        }
    }

    fn add_type(&mut self, ty: Res<'a, Ty<'a>>) {
        self.failures.extend(ty.map_or_else(Some, Ty::doubt));
    }

    fn add_exprs(
        &mut self,
        sema: &mut Sema<'a>,
        exprs: impl IntoIterator<Item = &'a Expr<'a>>,
        scope: Env<'a>,
    ) {
        for expr in exprs {
            let node = sema.full_expr(expr, scope);
            self.add_node(sema, node);
        }
    }

    pub fn add_node(&mut self, sema: &mut Sema<'a>, node: &'a Node<'a>) {
        self.nodes.push(node);
        self.failures.extend(node.ty.doubt());
        match node.op {
            Op::Unclear(_, why) | Op::Unresolved(_, &Unresolved { why, .. }) => self.failures.push(why),
            Op::Deferred(deferred) => match sema.resolve_deferred(deferred) {
                Ok(resolved) => crate::deep(|| self.add_node(sema, resolved)),
                Err(why) => self.failures.push(why),
            },
            _ => {}
        }
        node.for_each_operand(|operand| crate::deep(|| self.add_node(sema, operand)));
    }
}

/// Whether Clang leaves an operand in a template without a type until an instance. `sema` may well have given it one, as
/// it does to a call of a lone overload.
pub fn is_type_dependent(node: &Node<'_>) -> bool {
    let mut is_dependent = node.ty.doubt().is_some()
        || match node.op {
            Op::Variable(variable) => {
                variable.scope.in_template() && variable.syntax().is_some_and(|it| is_deduced(it.ty))
            }
            Op::This | Op::Deferred(_) | Op::Unclear(..) | Op::Unresolved(..) => true,
            _ => false,
        };
    node.for_each_operand(|it| is_dependent = is_dependent || crate::deep(|| is_type_dependent(it)));
    is_dependent
}

fn own_expressions<'a>(statement: &Stmt<'a>) -> SmallVec<[&'a Expr<'a>; 2]> {
    let (first, second) = match statement.kind {
        StmtKind::Expr(expr)
        | StmtKind::If { condition: expr, .. }
        | StmtKind::Switch(expr, _)
        | StmtKind::DoWhile(_, expr)
        | StmtKind::RangeFor { range: expr, .. } => (Some(expr), None),
        StmtKind::Return(value) => (value, None),
        StmtKind::Loop { condition, step, .. } => (condition, step),
        StmtKind::Case { low, high, .. } => (Some(low), high),
        StmtKind::Asm(asm) => return asm.outputs.iter().chain(asm.inputs).map(|it| it.value).collect(),
        _ => (None, None),
    };
    first.into_iter().chain(second).collect()
}

/// The position of a declaration's own name.
pub fn name_at(decl: &Decl<'_>) -> Pos {
    decl.name.map_or(decl.span.start, |name| last_part(name).at)
}
