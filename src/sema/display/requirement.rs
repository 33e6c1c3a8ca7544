//! The part of a failed assertion that Clang quotes, printed as it does: from the tree, with template arguments in place.

use crate::sema::{Arg, Entity, Env, Op, Sema, Ty, Value, Want, last_part, without_parens};
use crate::source::{Symbol, TokenKind, sym};
use crate::syntax::ast::{CastKind, Expr, ExprKind, Name, Scalar, Span, Type, TypeOrExpr};

impl<'a> Sema<'a> {
    /// The first false term of `a && b && c`. `None` if the condition is a mere number.
    pub fn failed_requirement(&mut self, condition: &'a Expr<'a>, scope: Env<'a>) -> Option<String> {
        let mut terms = Vec::new();
        add_terms(condition, &mut terms);
        let is_literal = |term: &Expr<'_>| matches!(term.kind, ExprKind::Integer(..));
        let failed = terms
            .into_iter()
            .find(|&term| !is_literal(term) && matches!(self.constexpr_condition(term, scope), Ok(false)));
        let text = self.printed_expr(failed.unwrap_or(without_parens(condition)), scope);
        let is_number = text == "false" || text.trim_end_matches(['U', 'L']) == "0";
        (!is_number).then_some(text)
    }

    fn printed_expr(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) -> String {
        let mut print = |inner| crate::deep(|| self.printed_expr(inner, scope));
        match expr.kind {
            ExprKind::Paren(inner) => format!("({})", print(inner)),
            ExprKind::Prefix(op, inner) => format!("{op}{}", print(inner)),
            ExprKind::Binary(op, left, right) => format!("{} {op} {}", print(left), print(right)),
            ExprKind::Conditional { condition, then: Some(then), otherwise } => {
                format!("{} ? {} : {}", print(condition), print(then), print(otherwise))
            }
            ExprKind::Call(callee, args) => {
                format!("{}({})", print(callee), Vec::from_iter(args.iter().copied().map(print)).join(", "))
            }
            ExprKind::Index(array, index) => format!("{}[{}]", print(array), print(index)),
            ExprKind::Cast(CastKind::CStyle, ty, inner) => {
                let inner = print(inner);
                format!("({}){inner}", self.printed_written_type(ty, scope))
            }
            ExprKind::Cast(CastKind::Static, ty, inner) => {
                let inner = print(inner);
                format!("static_cast<{}>({inner})", self.printed_written_type(ty, scope))
            }
            ExprKind::SizeOf(TypeOrExpr::Type(ty)) => {
                format!("sizeof({})", self.printed_written_type(ty, scope))
            }
            ExprKind::SizeOf(TypeOrExpr::Expr(inner)) => {
                let text = print(inner);
                let is_type = matches!(without_parens(inner).kind, ExprKind::Name(name)
                    if matches!(self.resolve(name, scope, Want::Any), Ok(Entity::Type(_))));
                if is_type { format!("sizeof{text}") } else { format!("sizeof {text}") }
            }
            ExprKind::Integer(value, scalar)
                if self.stream.symbol_at(expr.span.start).kind() == TokenKind::Number =>
            {
                let ty = self.types.scalar(scalar);
                self.printed_value(ty, Value::Int(value.into()))
            }
            ExprKind::Name(name) => self.printed_name(name, scope),
            _ => self.spelling_of(expr.span),
        }
    }

    fn printed_name(&mut self, name: Name<'a>, scope: Env<'a>) -> String {
        let own = last_part(name);
        let qualifier = match self.qualifier(name, scope) {
            Ok(None) => match self.resolve(name, scope, Want::Any) {
                Ok(Entity::Type(ty)) => return self.printed_canonical(ty),
                Ok(Entity::Expr(node)) if let (Op::Constant(value), false) = (node.op, node.ty.is_enum()) => {
                    return self.printed_value(node.ty, value);
                }
                _ => String::new(),
            },
            Ok(Some(Entity::Type(ty))) => self.printed_canonical(ty) + "::",
            _ => name.parts[..name.parts.len() - 1].iter().map(|part| format!("{}::", part.id)).collect(),
        };
        let Some(written) = own.args else { return format!("{qualifier}{}", own.id) };
        let args = written.iter().map(|arg| match arg.value {
            _ if arg.expands => self.spelling_of(arg.span),
            TypeOrExpr::Type(ty) => self.printed_written_type(ty, scope),
            TypeOrExpr::Expr(expr) => crate::deep(|| self.printed_expr(expr, scope)),
        });
        format!("{qualifier}{}<{}>", own.id, Vec::from_iter(args).join(", "))
    }

    fn printed_written_type(&mut self, written: &'a Type<'a>, scope: Env<'a>) -> String {
        self.resolve_type(written, scope).map_or("?".into(), |ty| self.printed_canonical(ty))
    }

    fn printed_canonical(&self, ty: Ty<'a>) -> String {
        self.printed_type(ty.without_aliases())
    }

    fn printed_value(&self, ty: Ty<'a>, value: Value<'a>) -> String {
        self.exact_printer().arg(Arg::Value(ty, value), !ty.is(Scalar::Bool))
    }

    /// The tokens, with a space after a comma and between two words.
    fn spelling_of(&self, span: Span) -> String {
        let is_word = |it: Symbol| it.is_identifier() || it.kind() == TokenKind::Number;
        let (mut text, mut previous) = (String::new(), sym::L_PAREN);
        for token in self.tokens(span).iter() {
            if previous == sym::COMMA || is_word(previous) && is_word(token.sym) {
                text.push(' ');
            }
            text += token.sym.text();
            previous = token.sym;
        }
        text
    }
}

fn add_terms<'a>(expr: &'a Expr<'a>, terms: &mut Vec<&'a Expr<'a>>) {
    match without_parens(expr) {
        &Expr { kind: ExprKind::Binary(sym::AND_AND, left, right), .. } => {
            [left, right].into_iter().for_each(|it| crate::deep(|| add_terms(it, terms)));
        }
        term => terms.push(term),
    }
}
