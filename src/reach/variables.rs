//! What declaring a variable emits.

use rustc_hash::FxHashSet;

use super::walk::Walker;
use super::{Certainty, Emittable, Escaped, Liveness};
use crate::sema::{
    Declared, Entity, Env, Fail, Kind, Node, Op, Storage, Ty, Value, Variable, Want, is_deduced,
};
use crate::syntax::ast::{DeclKind, Expr, Span, Specifiers, Type, TypeKind};

impl<'a> Walker<'_, '_, 'a> {
    /// A variable's initialisation.
    pub fn initializer(&mut self, variable: &'a Variable<'a>) {
        let Some(decl) = variable.decl else { return };
        let is_static = variable.storage == Storage::Static;
        if is_static && variable.scope.function().is_none() {
            self.statement = decl.span;
            self.record_declaration(decl, variable.scope);
        }
        let typed =
            self.sema.variable_type(variable).and_then(|ty| Ok((ty, self.sema.variable_init(variable)?)));
        let (ty, init) = match typed {
            Ok(both) => both,
            Err(why) => return self.unknown_variable(variable, why),
        };
        if let Some(why) = ty.doubt()
            && variable.syntax().is_some_and(|written| !is_deduced(written.ty))
        {
            self.escape_types(decl.span, variable.scope, why);
        }
        let Some(init) = init else { return };
        let here = if !self.sema.is_cpp {
            // C's constants hold no calls, so all that they mention is referred to.
            self.here
        } else if is_static || variable.has(Specifiers::CONSTEXPR) {
            self.constant_initializer(variable, ty, init)
        } else if may_be_folded(ty) && ty.element().is_none() && self.sema.required_constant(init).is_ok() {
            // A `const` integer is first tried as a constant, in which `is_constant_evaluated()` holds.
            self.here.at_most(Liveness::Dead)
        } else if may_be_folded(ty) {
            self.unless_folded(init)
        } else {
            self.here
        };
        if !is_static && matches!(init.op, Op::Builtin(_)) && self.is_never_read(variable, decl.span) {
            return self.with(here, |walker| walker.discarded(init));
        }
        self.with(here, |walker| walker.node(init));
    }

    /// Whether an expression names a local that only `writer` and its declaration mention, so that optimisation drops it.
    pub fn is_unread_local(&mut self, expr: &'a Expr<'a>, scope: Env<'a>, writer: Span) -> bool {
        matches!(self.sema.full_expr(expr, scope).op, Op::Variable(variable) if self.is_never_read(variable, writer))
    }

    fn is_never_read(&mut self, variable: &'a Variable<'a>, writer: Span) -> bool {
        let Some(decl) =
            variable.decl.filter(|_| self.keeps_guards && variable.storage == Storage::Automatic)
        else {
            return false;
        };
        let later = self.names.mentions.within(variable.name, Span { start: decl.span.end, end: self.end });
        later.iter().all(|&at| writer.contains(at))
            && self
                .sema
                .variable_type(variable)
                .is_ok_and(|ty| ty.reference().is_none() && !ty.quals.is_volatile)
    }

    /// Of a constant, only the functions that it points to are emitted. Returns what holds for its initialiser.
    fn constant_initializer(
        &mut self,
        variable: &Variable<'a>,
        ty: Ty<'a>,
        init: &'a Node<'a>,
    ) -> Certainty<'a> {
        let must_be_constant = variable.has(Specifiers::CONSTEXPR);
        // LDS is never initialised, and its arrays are large.
        let needs_value = !variable.has(Specifiers::SHARED)
            && (!must_be_constant || ty.pointee().is_some() || self.may_point_to_code(ty));
        match if needs_value { self.sema.required_constant(init) } else { Ok(Value::Stateless) } {
            Ok(value) => {
                value.for_each_function(&mut |function| self.take_address(function));
                self.construct(ty);
                // The variable that it points to is emitted with it.
                if matches!(value, Value::Pointer(_)) { self.here } else { self.here.at_most(Liveness::Dead) }
            }
            Err(why) if must_be_constant || why.is_doubt() => self.here.unsure(self.sema.as_doubt(why)),
            Err(_) => self.here,
        }
    }

    /// The initialiser still runs, whatever it initialises.
    fn unknown_variable(&mut self, variable: &'a Variable<'a>, why: Fail<'a>) {
        let (Some(decl), Some(written)) = (variable.decl, variable.syntax()) else { return };
        let here = if variable.has(Specifiers::CONSTEXPR) { self.here.unsure(why) } else { self.here };
        let exprs = written.init.exprs();
        if !is_deduced(written.ty) {
            let end = exprs.first().map_or(decl.span.end, |first| first.span.start);
            self.escape_all(Span { end, ..decl.span }, variable.scope, why);
        }
        for expr in exprs {
            let node = self.sema.full_expr(expr, variable.scope);
            self.with(here, |walker| walker.node(node));
            self.escape_object(node, why);
        }
    }

    fn may_point_to_code(&mut self, ty: Ty<'a>) -> bool {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match ty.kind() {
                Kind::Function(_) | Kind::MemberPointer { .. } | Kind::Unknown => return true,
                Kind::Pointer(inner) | Kind::Reference(inner, _) if inner.class().is_none() => {
                    pending.push(inner)
                }
                Kind::Array(element, _) => pending.push(element),
                Kind::Class(class)
                    if class.lambda().is_none() && !self.sema.is_stateless(ty) && seen.insert(class) =>
                {
                    match self.sema.part_types(class) {
                        Ok(parts) => pending.extend(parts),
                        Err(_) => return true,
                    }
                }
                _ => {}
            }
        }
        false
    }

    pub fn local_declaration(&mut self, declared: Declared<'a>) {
        let Declared { decl, home, .. } = declared;
        match decl.kind {
            DeclKind::Variable(written) | DeclKind::Bindings(_, written) => {
                self.record_declaration(decl, home);
                self.array_lengths(written.ty, home);
                self.cleanup(declared);
                let variable = self.sema.variable(declared);
                let earlier_edges = self.facts.edges.len();
                self.initializer(variable);
                self.doubt_destruction(variable, earlier_edges);
                self.bindings(variable);
            }
            DeclKind::Class(_) if self.sema.is_cpp => {
                let class = self.sema.plain_class(declared);
                self.local_members(class);
                self.edge(Emittable::Definition(class), decl.span.start);
            }
            DeclKind::Alias(written) => {
                self.record_declaration(decl, home);
                self.array_lengths(written, home);
                if let Some(why) = self.sema.resolve_type(written, home).map_or_else(Some, Ty::doubt) {
                    self.escape_types(decl.span, home, why);
                }
            }
            DeclKind::Unknown => self.not_understood(decl.span, home),
            _ => self.declaration_alone(declared),
        }
    }

    /// Clang emits no destructor for `Lock lock; for (;;) {}`, since nothing leaves the block.
    fn doubt_destruction(&mut self, variable: &'a Variable<'a>, earlier_edges: usize) {
        let Some(at) = self.jumps.dead_end.filter(|&at| at > self.statement.start) else { return };
        let class = self.sema.variable_type(variable).ok().and_then(|ty| ty.innermost_element().class());
        for edge in &mut self.facts.edges[earlier_edges..] {
            if class.map(Emittable::Destructors) == Some(edge.to) {
                edge.certainty =
                    edge.certainty.unsure(self.sema.doubt_at(at, "control may never leave the block"));
            }
        }
    }

    /// The length of an array may be known only at run time.
    fn array_lengths(&mut self, mut written: &'a Type<'a>, scope: Env<'a>) {
        while let TypeKind::Array(element, length) = written.kind {
            if let Some(length) = length.filter(|it| self.is_relevant(it.span, scope)) {
                let length = self.sema.full_expr(length, scope);
                if self.sema.is_cpp && self.sema.required_constant(length).is_ok() {
                    self.at_most(Liveness::Dead, |walker| walker.node(length));
                } else {
                    self.decide(length);
                }
            }
            written = element;
        }
    }

    /// Each name of a structured binding may call a `get`.
    fn bindings(&mut self, whole: &'a Variable<'a>) {
        let Some(DeclKind::Bindings(names, _)) = whole.decl.map(|it| it.kind) else { return };
        if self.sema.variable_type(whole).is_ok_and(|ty| self.filter.is_relevant_type(self.sema, ty)) {
            for index in 0..names.len() {
                match self.sema.structured_binding(whole, index) {
                    Ok(element) => self.node(element),
                    Err(why) => return self.escape_variables(&[whole], why),
                }
            }
        }
    }

    /// The function that the `cleanup` attribute names.
    fn cleanup(&mut self, declared: Declared<'a>) {
        for attribute in declared.decl.attributes.iter().filter(|it| it.name.text() == "cleanup") {
            let at = attribute.at + 2;
            match self.sema.find(self.sema.stream.symbol_at(at), attribute.at, declared.home, Want::Any) {
                Ok(Some(Entity::Functions(&[found, ref others @ ..])))
                    if others.is_empty() || !self.sema.is_cpp =>
                {
                    let function = self.sema.function_instance(found, &[]);
                    self.refer_to(function, attribute.at);
                }
                other => {
                    let why = other
                        .err()
                        .unwrap_or_else(|| self.sema.doubt_at(at, "a cleanup function was not understood"));
                    self.escape(Escaped::Names(Span { start: at, end: declared.decl.span.end }), why);
                }
            }
        }
    }
}

/// Whether Clang stores the value of a constant initialiser in C++ rather than run it.
fn may_be_folded(ty: Ty<'_>) -> bool {
    ty.element().map_or(ty.quals.is_const && (ty.is_integer() || ty.is_enum()), Ty::is_number)
}
