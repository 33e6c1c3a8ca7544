//! What declaring a variable emits.

use rustc_hash::FxHashSet;

use super::walk::Walker;
use super::{Life, Used};
use crate::sema::{Declared, Entity, Env, Fail, Kind, Storage, Ty, Value, Variable, Want, is_deduced};
use crate::syntax::ast::{DeclKind, Span, Specifiers, Type, TypeKind};

impl<'a> Walker<'_, '_, 'a> {
    /// A variable's initialisation. Of a constant, only the functions that it points to are emitted.
    pub fn initializer(&mut self, variable: &'a Variable<'a>) {
        let Some(decl) = variable.decl else { return };
        if variable.storage == Storage::Static && variable.scope.function().is_none() {
            self.statement = decl.span;
        }
        let (ty, init) = match self
            .sema
            .variable_type(variable)
            .and_then(|ty| Ok((ty, self.sema.variable_init(variable)?)))
        {
            Ok(both) => both,
            Err(why) => return self.unknown_variable(variable, why),
        };
        if let (Some(why), Some(written)) = (ty.doubt(), variable.syntax())
            && !is_deduced(written.ty)
        {
            self.lose_types(decl.span, variable.scope, why);
        }
        let Some(init) = init else { return };
        let must_be_constant = variable.has(Specifiers::CONSTEXPR);
        if !must_be_constant && variable.storage != Storage::Static {
            let is_folded = self.may_be_folded(ty) && self.sema.fold_value(init).is_ok();
            return self.with(if is_folded { self.here.at_most(Life::Dead) } else { self.here }, |walker| {
                walker.node(init)
            });
        }
        // C's constants hold no calls, so all that they mention is referred to.
        if !self.sema.is_cpp {
            return self.node(init);
        }
        let value = if ty.pointee().is_some() || self.may_point_to_code(ty) || !must_be_constant {
            self.sema.required_constant(init)
        } else {
            Ok(Value::Stateless)
        };
        let while_initializing = match value {
            Ok(value) => {
                value.for_each_function(&mut |function| self.take_address(function));
                self.construct(ty);
                // The variable that it points to is emitted with it.
                if matches!(value, Value::Pointer(_)) { self.here } else { self.here.at_most(Life::Dead) }
            }
            Err(why) if must_be_constant => self.here.unsure(self.sema.as_doubt(why)),
            Err(_) => self.here,
        };
        self.with(while_initializing, |walker| walker.node(init));
    }

    /// The initialiser still runs, whatever it initialises.
    fn unknown_variable(&mut self, variable: &'a Variable<'a>, why: Fail<'a>) {
        let (Some(decl), Some(written)) = (variable.decl, variable.syntax()) else { return };
        let here = if variable.has(Specifiers::CONSTEXPR) { self.here.unsure(why) } else { self.here };
        let exprs = written.init.exprs();
        if !is_deduced(written.ty) {
            let end = exprs.first().map_or(decl.span.end, |first| first.span.start);
            self.lose_all(Span { end, ..decl.span }, variable.scope, why);
        }
        for expr in exprs {
            let node = self.sema.full_expr(expr, variable.scope);
            self.with(here, |walker| walker.node(node));
            self.lose_object(node, why);
        }
    }

    /// Whether Clang stores the value of a constant initialiser rather than run it.
    fn may_be_folded(&self, ty: Ty<'a>) -> bool {
        self.sema.is_cpp
            && match ty.kind() {
                Kind::Array(element, _) => element.is_number(),
                _ => ty.quals.is_const && (ty.is_integer() || ty.is_enum()),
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
                self.array_lengths(written.ty, home);
                self.cleanup(declared);
                let variable = self.sema.variable(declared);
                self.initializer(variable);
                self.bindings(variable);
            }
            DeclKind::Class(_) if self.sema.is_cpp => {
                let class = self.sema.plain_class(declared);
                self.local_members(class);
            }
            DeclKind::Alias(written) => {
                self.array_lengths(written, home);
                if let Some(why) = self.sema.resolve_type(written, home).map_or_else(Some, Ty::doubt) {
                    self.lose_types(decl.span, home, why);
                }
            }
            DeclKind::StaticAssert { .. } if !self.heat.sites_in(decl.span).is_empty() => {
                self.record(Used::Assertion(decl, home));
            }
            DeclKind::Unknown => self.not_understood(decl.span, home),
            _ => {}
        }
    }

    /// The length of an array may be known only at run time.
    fn array_lengths(&mut self, mut written: &'a Type<'a>, scope: Env<'a>) {
        while let TypeKind::Array(element, length) = written.kind {
            if let Some(length) = length.filter(|it| self.is_hot(it.span, scope)) {
                let length = self.sema.full_expr(length, scope);
                self.decide(length);
            }
            written = element;
        }
    }

    /// Each name of a structured binding may call a `get`.
    fn bindings(&mut self, whole: &'a Variable<'a>) {
        let Some(DeclKind::Bindings(names, _)) = whole.decl.map(|it| it.kind) else { return };
        if self.sema.variable_type(whole).is_ok_and(|ty| self.thermometer.is_hot_type(self.sema, ty)) {
            for index in 0..names.len() {
                if let Ok(element) = self.sema.structured_binding(whole, index) {
                    self.node(element);
                }
            }
        }
    }

    /// The function that the `cleanup` attribute names.
    fn cleanup(&mut self, declared: Declared<'a>) {
        for attribute in declared.decl.attributes.iter().filter(|it| it.name.text() == "cleanup") {
            let Some(name) = self.sema.stream.tokens.get(attribute.at as usize + 2) else { continue };
            if let Ok(Some(Entity::Functions(&[found, ..]))) =
                self.sema.find(name.sym, attribute.at, declared.home, Want::Any)
            {
                let function = self.sema.function_instance(found, &[]);
                self.refer_to(function, attribute.at);
            }
        }
    }
}
