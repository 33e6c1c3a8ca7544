//! Goes down the syntax that holds a wanted token, keeping track of the scope.

use super::Reader;
use crate::reach::{has_any_within, within};
use crate::rules::guarded_jump;
use crate::sema::{Declared, Env, Op, last_part, without_parens};
use crate::syntax::ast::*;
use crate::toolchain::BUILTIN_PREFIX;

impl<'a> Reader<'_, 'a> {
    fn leads_on(&self, span: Span) -> bool {
        has_any_within(self.wanted, span)
    }

    pub(super) fn item(&mut self, item: ItemId) {
        for &decl in self.sema.declarations(item) {
            if let Ok(declared) = self.sema.declared_by(item, decl) {
                self.declaration(declared);
            }
        }
    }

    fn declaration(&mut self, declared: Declared<'a>) {
        let Declared { decl, home, head } = declared;

        if let DeclKind::Function(syntax) = decl.kind {
            return self.function(declared, syntax);
        }
        let scope = head.map_or(home, |head| self.sema.dependent_scope(head, home));
        match decl.kind {
            DeclKind::Variable(variable) | DeclKind::Bindings(_, variable) => {
                self.ty(variable.ty, scope);
                self.init(variable.init, scope);
            }
            DeclKind::Alias(ty) => self.ty(ty, scope),
            DeclKind::Concept(condition) | DeclKind::StaticAssert { condition, .. } => {
                self.expr(condition, scope)
            }
            DeclKind::Enum(Enum { enumerators: Some(enumerators), .. }) => {
                self.exprs(enumerators.iter().filter_map(|it| it.1), scope);
            }
            DeclKind::Class(Class { members: Members::Parsed(members), .. }) if self.leads_on(decl.span) => {
                let class = self.sema.plain_class(declared);
                if let Ok(inside) = self.sema.class_scope(class) {
                    members
                        .iter()
                        .for_each(|member| crate::deep(|| self.declaration(Declared::new(member, inside))));
                }
            }
            _ => {}
        }
    }

    fn function(&mut self, declared: Declared<'a>, syntax: &'a Function<'a>) {
        if !self.leads_on(declared.decl.span) {
            return;
        }
        let function = self.sema.function_instance(declared, &self.sema.dependent_args(declared.head));
        declared.decl.attributes.iter().for_each(|attribute| self.attribute(attribute, function));
        let Ok(parameters) = self.sema.parameters(function) else { return };
        let scope = parameters.scope;
        self.ty(syntax.signature.result, scope);
        for param in syntax.signature.params {
            self.ty(param.ty, scope);
            self.exprs(param.default, scope);
        }
        self.exprs(syntax.requires, scope);
        let is_wanted = match syntax.body {
            BodyRef::Skimmed(item) => {
                self.sema.outline.item(item).body.is_some_and(|span| self.leads_on(span))
            }
            _ => true,
        };
        if let Some(body) = is_wanted.then(|| self.sema.body(function)).flatten() {
            body.member_inits.iter().for_each(|member| self.init(member.init, scope));
            self.block(body.statements, scope, false);
            self.written.problems.extend(guarded_jump::check(self.sema, body.statements));
        }
    }

    fn block(&mut self, statements: &'a [Stmt<'a>], mut scope: Env<'a>, yields_last: bool) {
        let (end, outer) =
            (statements.last().map_or(0, |last| last.span.end), self.implicitly_declared.len());
        for (index, statement) in statements.iter().enumerate() {
            if !self.leads_on(Span { end, ..statement.span }) {
                break;
            }
            match statement.kind {
                StmtKind::Expr(value) if yields_last && index + 1 == statements.len() => {
                    self.expr(value, scope)
                }
                _ => self.statement(statement, scope),
            }
            scope = self.sema.scope_after(statement, scope);
        }
        self.implicitly_declared.truncate(outer);
    }

    fn statement(&mut self, statement: &'a Stmt<'a>, scope: Env<'a>) {
        if self.leads_on(statement.span) {
            crate::deep(|| self.inside_statement(statement, scope));
        }
    }

    fn inside_statement(&mut self, statement: &'a Stmt<'a>, mut scope: Env<'a>) {
        match statement.kind {
            StmtKind::Expr(expr) => {
                self.statement_start = expr.span.start;
                self.operand(expr, scope, true);
            }
            StmtKind::Decls(decls) => {
                for decl in decls {
                    self.declaration(Declared::new(decl, scope));
                    scope = self.sema.declare_local(decl, scope);
                }
            }
            StmtKind::Block(statements) => self.block(statements, scope, false),
            StmtKind::If { condition, then, otherwise, .. } => {
                self.expr(condition, scope);
                [then].into_iter().chain(otherwise).for_each(|branch| self.statement(branch, scope));
            }
            StmtKind::Switch(expr, body) | StmtKind::Case { low: expr, body, .. } => {
                self.expr(expr, scope);
                self.statement(body, scope);
            }
            StmtKind::DoWhile(body, condition) => {
                self.statement(body, scope);
                self.expr(condition, scope);
            }
            StmtKind::Loop { condition, step, body } => {
                self.exprs(condition.into_iter().chain(step), scope);
                self.statement(body, scope);
            }
            StmtKind::RangeFor { variable, range, body } => {
                self.expr(range, scope);
                let inside = self.sema.range_scope(variable, range, scope);
                self.statement(body, inside);
            }
            StmtKind::Default(body) | StmtKind::Label(_, body) => self.statement(body, scope),
            StmtKind::Return(value) => self.exprs(value, scope),
            StmtKind::Try(body, handlers) => {
                [body].into_iter().chain(handlers).for_each(|it| self.statement(it, scope))
            }
            StmtKind::Asm(asm) => self.exprs(asm.outputs.iter().chain(asm.inputs).map(|it| it.value), scope),
            StmtKind::Empty
            | StmtKind::Goto(_)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Unknown => {}
        }
    }

    fn init(&mut self, init: Init<'a>, scope: Env<'a>) {
        self.exprs(init.exprs().iter().copied(), scope);
    }

    fn ty(&mut self, mut ty: &'a Type<'a>, scope: Env<'a>) {
        loop {
            match ty.kind {
                TypeKind::Named(name) => return self.name(name, scope),
                TypeKind::Decltype(operand) => return self.expr(operand, scope),
                TypeKind::TypeOf(operand) => return self.type_or_expr(operand, scope),
                TypeKind::Array(element, length) => {
                    self.exprs(length, scope);
                    ty = element;
                }
                TypeKind::Pointer(inner)
                | TypeKind::Reference(inner)
                | TypeKind::RvalueReference(inner)
                | TypeKind::Transform(_, inner) => ty = inner,
                _ => return,
            }
        }
    }

    fn name(&mut self, name: Name<'a>, scope: Env<'a>) {
        if let NameRoot::Type(root) = name.root {
            self.type_or_expr(TypeOrExpr::Type(root), scope);
        }
        name.parts.iter().filter_map(|part| part.args).for_each(|args| self.template_args(args, scope));
    }

    fn template_args(&mut self, args: &'a [TemplateArg<'a>], scope: Env<'a>) {
        for arg in args {
            if self.leads_on(arg.span) {
                self.type_or_expr(arg.value, scope);
            }
        }
    }

    fn type_or_expr(&mut self, operand: TypeOrExpr<'a>, scope: Env<'a>) {
        match operand {
            TypeOrExpr::Type(ty) => crate::deep(|| self.ty(ty, scope)),
            TypeOrExpr::Expr(expr) => self.expr(expr, scope),
        }
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr<'a>>, scope: Env<'a>) {
        exprs.into_iter().for_each(|expr| self.expr(expr, scope));
    }

    fn expr(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) {
        self.operand(expr, scope, false);
    }

    fn operand(&mut self, expr: &'a Expr<'a>, scope: Env<'a>, is_discarded: bool) {
        if self.leads_on(expr.span) {
            crate::deep(|| self.inside_expr(expr, scope, is_discarded));
        }
    }

    fn inside_expr(&mut self, expr: &'a Expr<'a>, scope: Env<'a>, is_discarded: bool) {
        match expr.kind {
            ExprKind::Call(callee, args) if let Some(name) = builtin_name(callee) => {
                let rejected = self.rejected;
                match args.first().and_then(|first| builtin_name(first)) {
                    Some(asked) if name.id.text().ends_with("_is_invocable") => {
                        self.reference(asked, scope, true)
                    }
                    _ => self.exprs(args.iter().copied(), scope),
                }
                if self.rejected == rejected || self.sema.toolchain.builtin(name.id.text()).is_none() {
                    self.call(expr, name, scope, is_discarded);
                } else {
                    self.met.insert(name.at);
                    self.written.needs_emission.push(name.at);
                }
            }
            ExprKind::Name(_) if let Some(name) = builtin_name(expr) => self.reference(name, scope, false),
            ExprKind::Name(name) => self.name(name, scope),
            ExprKind::Paren(inner) => self.operand(inner, scope, is_discarded),
            ExprKind::Prefix(_, inner)
            | ExprKind::Postfix(_, inner)
            | ExprKind::Designated(_, inner)
            | ExprKind::Expansion(inner)
            | ExprKind::NoExcept(inner)
            | ExprKind::Delete(inner)
            | ExprKind::Throw(Some(inner)) => self.expr(inner, scope),
            ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => {
                self.exprs([left, right], scope)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.exprs([condition].into_iter().chain(then).chain([otherwise]), scope);
            }
            ExprKind::Call(callee, args) => self.exprs([callee].iter().chain(args).copied(), scope),
            ExprKind::Launch { configuration, args, .. } => {
                self.exprs(configuration.iter().chain(args).copied(), scope)
            }
            ExprKind::Member { object, name, .. } => {
                self.expr(object, scope);
                self.name(name, scope);
            }
            ExprKind::Cast(_, ty, operand) => {
                self.ty(ty, scope);
                self.expr(operand, scope);
            }
            ExprKind::Construct(ty, init) | ExprKind::New { ty, init, .. } => {
                self.ty(ty, scope);
                self.init(init, scope);
            }
            ExprKind::List(items) => self.exprs(items.iter().copied(), scope),
            ExprKind::Fold { before, after, .. } => self.exprs(before.into_iter().chain(after), scope),
            ExprKind::SizeOf(operand) | ExprKind::AlignOf(operand) => self.type_or_expr(operand, scope),
            ExprKind::OffsetOf(ty, _) => self.ty(ty, scope),
            ExprKind::Intrinsic(_, args) => self.template_args(args, scope),
            ExprKind::Generic(control, arms) => {
                self.exprs([control].into_iter().chain(arms.iter().map(|arm| arm.1)), scope);
            }
            ExprKind::Lambda { init_captures, .. } => {
                init_captures.iter().for_each(|capture| self.declaration(Declared::new(capture, scope)));
                let rejected = self.rejected;
                if let Some(declared) = self.call_operator(expr, scope) {
                    self.declaration(declared);
                }
                self.rejected = rejected;
            }
            ExprKind::Statements(statements) => self.block(statements, scope, true),
            // An invalid requirement is only unsatisfied.
            ExprKind::Requires(..) => {
                let inside = within(self.wanted, expr.span);
                self.met.extend(inside);
                self.written.not_calls.extend(inside);
            }
            _ => {}
        }
    }

    fn call_operator(&mut self, lambda: &'a Expr<'a>, scope: Env<'a>) -> Option<Declared<'a>> {
        let node = self.sema.full_expr(lambda, scope);
        match node.op {
            Op::Function(block) => Some(block.declared),
            _ => self.sema.call_operator(node.ty.class()?).ok()?,
        }
    }
}

fn builtin_name<'a>(expr: &'a Expr<'a>) -> Option<&'a NamePart<'a>> {
    let ExprKind::Name(name) = without_parens(expr).kind else { return None };
    Some(last_part(name)).filter(|part| part.id.text().starts_with(BUILTIN_PREFIX))
}
