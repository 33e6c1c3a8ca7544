//! What Clang instantiates without emitting it: the classes and constant functions that declarations need.
//!
//! `sema` works out only what it is asked, so the walk asks what Clang would, and notes what that demands.

use super::walk::Walker;
use super::{Demanded, Emittable, Escaped, Liveness};
use crate::sema::{Class, Declared, Env, Res, Storage, Ty, is_deduced};
use crate::syntax::ast::{DeclKind, Enum, Expr, Span, Specifiers};
use crate::syntax::{Item, ItemKind};

impl<'a> Walker<'_, '_, 'a> {
    /// Notes what the questions since the last call have instantiated.
    pub fn note_demands(&mut self) {
        if let Some(demands) = self.sema.take_demands() {
            let (at, certainty) = (self.statement.start, self.here.at_most(Liveness::Dead));
            self.facts.demands.push(Demanded { demands, at, certainty, by_suspect: self.is_at_suspect() });
        }
    }

    /// Instantiating a class instantiates its bases and the declarations of its members.
    pub fn definition(&mut self, class: &'a Class<'a>) {
        self.here = self.here.at_most(Liveness::Dead);
        self.statement = class.declared.decl.span;
        self.instantiate_arguments(class.args);
        let scope = match self.sema.class_definition(class) {
            Ok(Some(definition)) => definition.scope,
            Ok(None) => return,
            Err(why) => return self.escape(Escaped::Object(class), why),
        };
        self.complete_bases(class);
        let (names, stream) = (self.names, self.sema.stream);
        let parameters = self.filter.relevant_locals(self.sema, scope);
        // Of the standard library, only the objects that a class holds can be the user's.
        let is_standard = names.program.is_standard_library(self.statement.start);
        let is_wanted = |item: &Item| {
            let span = if item.kind == ItemKind::Function { item.header() } else { item.span };
            !item.is_template
                && item.kind != ItemKind::Class
                && (!is_standard
                    || item.kind == ItemKind::Variable && !item.specifiers.contains(Specifiers::STATIC))
                && (names.is_off
                    || names.is_mentioned_in(span)
                    || item.kind != ItemKind::Function
                        && stream.slice(span).iter().any(|it| parameters.contains(&it.sym)))
        };
        for decl in self.sema.member_decls(scope, is_wanted) {
            self.statement = decl.span;
            self.declaration_alone(Declared::new(decl, scope));
        }
    }

    /// A declaration without its body, and without an initialiser that waits for a use.
    pub fn declaration_alone(&mut self, declared: Declared<'a>) {
        let Declared { decl, home, .. } = declared;
        // A static variable is recorded with its initialiser.
        if !matches!(decl.kind, DeclKind::Function(_) | DeclKind::Class(_))
            && !declared.has(Specifiers::STATIC)
        {
            self.record_declaration(decl, home);
        }
        self.at_most(Liveness::Dead, |walker| match decl.kind {
            DeclKind::Alias(written) => {
                let ty = walker.sema.resolve_type(written, home);
                walker.require(ty, decl.span, home);
            }
            DeclKind::Variable(written) => {
                let variable = walker.sema.variable(declared);
                let ty = walker.sema.variable_type(variable);
                if let Some(ty) = walker.require(ty, decl.span, home)
                    && matches!(variable.storage, Storage::Field(_))
                {
                    walker.complete(ty);
                }
                let waits =
                    variable.has(Specifiers::CONSTEXPR | Specifiers::INLINE) && !is_deduced(written.ty);
                if variable.storage == Storage::Static && variable.has_initializer() && !waits {
                    walker.edge(Emittable::Variable(variable), decl.span.start);
                }
            }
            DeclKind::Function(_) if declared.params().is_empty() => walker.signature(declared),
            DeclKind::Class(_) if declared.head.is_none() => {
                let class = walker.sema.plain_class(declared);
                walker.complete_bases(class);
            }
            DeclKind::StaticAssert { condition, .. } => walker.constant(condition, home),
            DeclKind::Enum(Enum { enumerators: Some(enumerators), .. }) => {
                let inside = walker.sema.enumerators_scope(declared);
                enumerators.iter().filter_map(|it| it.1).for_each(|value| walker.constant(value, inside));
            }
            DeclKind::Unknown => walker.not_understood(decl.span, home),
            _ => {}
        });
    }

    /// The walk of a body takes up whatever cannot be resolved here.
    fn signature(&mut self, declared: Declared<'a>) {
        let function = self.sema.function_instance(declared, &[]);
        if self.sema.parameters(function).is_ok()
            && declared.signature().is_some_and(|it| !is_deduced(it.result))
        {
            _ = self.sema.function_result(function);
        }
    }

    /// An expression that is evaluated while compiling.
    pub fn constant(&mut self, expr: &'a Expr<'a>, scope: Env<'a>) {
        if self.is_relevant(expr.span, scope) {
            let node = self.sema.full_expr(expr, scope);
            self.at_most(Liveness::Dead, |walker| walker.node(node));
        }
    }

    /// The type, if it is known. Otherwise what its tokens name escapes.
    fn require(&mut self, ty: Res<'a, Ty<'a>>, span: Span, scope: Env<'a>) -> Option<Ty<'a>> {
        match ty.and_then(|ty| ty.doubt().map_or(Ok(ty), Err)) {
            Ok(ty) => Some(ty),
            Err(why) => {
                self.escape_all(span, scope, why);
                None
            }
        }
    }

    fn complete(&mut self, ty: Ty<'a>) {
        if let Some(class) = self.relevant_class(ty)
            && let Err(why) = self.sema.class_definition(class)
        {
            self.escape(Escaped::Object(class), why);
        }
    }

    fn complete_bases(&mut self, class: &'a Class<'a>) {
        match self.sema.bases(class) {
            Ok(bases) => bases.iter().for_each(|&base| self.complete(base)),
            Err(why) => self.escape(Escaped::Object(class), why),
        }
    }
}
