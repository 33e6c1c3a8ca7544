//! Initialisation by default, from one value, or by a constructor.

use smallvec::SmallVec;

use crate::sema::conversions::implicit::Allow;
use crate::sema::declarations::class::is_user_provided;
use crate::sema::expressions::overload::CallSite;
use crate::sema::failure::unless_invalid;
use crate::sema::memo::Lazy;
use crate::sema::mistake::{Conversion, Mistake};
use crate::sema::names::lookup::unqualified;
use crate::sema::{
    Category, Cause, Class, Declared, Deferred, Env, Kind, Node, Op, Res, Sema, Ty, has_attribute,
};
use crate::source::sym;
use crate::syntax::Outline;
use crate::syntax::ast::{DeclKind, Init, Name, Span, Specifiers, TypeKind};

impl<'a> Sema<'a> {
    /// An object whose type is all that most of its users need.
    pub(in crate::sema) fn deferred(
        &self,
        ty: Ty<'a>,
        init: Init<'a>,
        span: Span,
        scope: Env<'a>,
    ) -> &'a Node<'a> {
        self.result_node(
            ty,
            Op::Deferred(self.arena.alloc(Deferred { ty, init, scope, span, resolved: Lazy::default() })),
        )
    }

    pub fn default_constructed(&mut self, ty: Ty<'a>, span: Span) -> &'a Node<'a> {
        let root = self.namespace_scope(Outline::ROOT);
        self.deferred(ty, Init::None, Span { end: span.start, ..span }, root)
    }

    pub fn resolve_deferred(&mut self, deferred: &'a Deferred<'a>) -> Res<'a, &'a Node<'a>> {
        let Deferred { ty, init, scope, span, .. } = *deferred;
        // The parts of a class that nobody initialises have no tokens.
        let at = if span == Span::default() { self.at } else { span.start };
        self.located(at, |sema| sema.force(&deferred.resolved, |sema| sema.initialize(ty, init, scope)))
    }

    pub(in crate::sema) fn initialize(
        &mut self,
        ty: Ty<'a>,
        init: Init<'a>,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let args = self.arguments(init.exprs(), scope)?;
        let node = match (init, &args[..]) {
            (Init::None, _) => self.default_object(ty, false),
            (Init::Copy(_), &[from]) => self.copy_initialize(from, ty),
            (Init::Braces(_), &[from]) => self.conversion(from, ty, Allow::Explicit).map(|it| it.node),
            _ => self.construct(ty, &args),
        };
        if let Ok(Node { op: Op::Call(call), .. }) = node {
            self.check_call_access(call.function, None, scope)?;
        }
        let node = match (node, init, &args[..]) {
            (Ok(_), ..) => node,
            (_, Init::Copy(_), &[from]) if from.ty.kind() != Kind::Pending => {
                self.blame_conversion(node, Conversion::Initialization, from, ty)
            }
            (Err(why), ..) if ty.class().is_some() => match why.cause {
                Cause::Deleted => self.blame(node, Mistake::DeletedConstructor(ty)),
                Cause::NoViableOverload { .. } => self.blame(node, Mistake::Constructor(ty)),
                _ => node,
            },
            _ => node,
        };
        node.or_else(|fail| Ok(self.unclear(ty, &args, self.tolerate(fail)?)))
    }

    pub(super) fn copy_initialize(&mut self, from: &'a Node<'a>, to: Ty<'a>) -> Res<'a, &'a Node<'a>> {
        match (from.op, to.kind()) {
            (Op::String(_), Kind::Array(element, _)) if element.is_integer() => {
                Ok(self.prvalue(to, Op::Copy(from)))
            }
            _ => self.convert(from, to),
        }
    }

    /// `T(args)`
    pub(in crate::sema) fn construct(&mut self, ty: Ty<'a>, args: &[&'a Node<'a>]) -> Res<'a, &'a Node<'a>> {
        let class = match (ty.known()?.kind(), args) {
            (_, []) => return self.default_object(ty, true),
            (Kind::Class(_), &[only])
                if only.category == Category::Prvalue && only.ty.unqualified() == ty.unqualified() =>
            {
                return Ok(only);
            }
            (Kind::Class(class), _) => class,
            (_, &[only]) => return Ok(self.conversion(only, ty, Allow::Explicit)?.node),
            (Kind::Vector(..), _) if self.stream.dialect.is_opencl() => {
                return self.aggregate(ty, args);
            }
            _ => return self.invalid("there are too many initialisers"),
        };
        let by_constructor = self.by_constructor(class, args, true, Allow::Implicit);
        if by_constructor.is_ok()
            || by_constructor.is_err_and(|fail| fail.is_doubt() || matches!(fail.cause, Cause::Deleted))
        {
            return by_constructor;
        }
        if let &[only] = args
            && only.ty.unqualified() != ty.unqualified()
            && let Some(conversion) = unless_invalid(self.conversion(only, ty, Allow::Explicit))?
        {
            return Ok(conversion.node);
        }
        if self.stream.dialect.standard >= 2020 && self.is_aggregate(class)? {
            self.aggregate(ty, args)
        } else {
            by_constructor
        }
    }

    pub(super) fn default_object(&mut self, ty: Ty<'a>, zeroed: bool) -> Res<'a, &'a Node<'a>> {
        match ty.known()?.kind() {
            Kind::Reference(..) | Kind::Function(_) => self.invalid("a reference needs an initialiser"),
            Kind::Class(class)
                if self.is_cpp
                    && !self
                        .own_functions(class, sym::CONSTRUCTOR)?
                        .iter()
                        .all(|it| it.home.class() != Some(class)) =>
            {
                let node = self.by_constructor(class, &[], true, Allow::Implicit)?;
                Ok(if matches!(node.op, Op::Default { .. }) {
                    self.prvalue(ty, Op::Default { zeroed })
                } else {
                    node
                })
            }
            _ => Ok(self.prvalue(ty, Op::Default { zeroed })),
        }
    }

    pub(in crate::sema) fn by_constructor(
        &mut self,
        class: &'a Class<'a>,
        args: &[&'a Node<'a>],
        takes_explicit: bool,
        allow: Allow,
    ) -> Res<'a, &'a Node<'a>> {
        let ty = self.class_type(class);
        let mut candidates = SmallVec::<[_; 8]>::from_slice(self.own_functions(class, sym::CONSTRUCTOR)?);
        candidates.retain(|it| {
            takes_explicit || !it.has(Specifiers::EXPLICIT) || has_attribute(it.decl, "explicit")
        });
        let copied = match args {
            &[only] if only.ty.class().is_some() => {
                self.base_path(only.ty, ty)?.map(|path| self.base_of(only, &path, ty).node)
            }
            _ => None,
        };
        if let Some(source) = copied {
            let has_own = candidates.iter().any(|it| copies_own_class(class, *it));
            candidates.retain(|it| {
                it.home.class() == Some(class)
                    && (copies_own_class(class, *it) || has_own && takes_anything(*it))
            });
            if candidates.is_empty() && self.probing && self.declares_move(class, sym::ASSIGN)? {
                return self.invalid_by(Cause::Deleted, class.name);
            }
            if candidates.is_empty() {
                return Ok(self.prvalue(ty, Op::Copy(source)));
            }
        } else if args.len() == 1 {
            // These would only wrap a conversion to the class, which the callers try themselves.
            candidates.retain(|it| !it.home.class().is_some_and(|own| copies_own_class(own, *it)));
        }
        let best = self
            .best_candidate(&candidates, &CallSite { allow, takes_explicit, ..CallSite::new(args, None) })?;
        if !is_user_provided(best.function.declared.decl) {
            return Ok(self.prvalue(ty, copied.map_or(Op::Default { zeroed: true }, Op::Copy)));
        }
        let node = self.call_candidate(&best)?;
        if best.function.class() == Some(class) {
            return Ok(node);
        }
        // An inherited constructor makes the base; the other parts are left to their defaults.
        let mut parts = SmallVec::<[_; 4]>::from_slice(self.default_members(class)?);
        for (part, &base) in parts.iter_mut().zip(self.bases(class)?) {
            if self.base_path(base, node.ty)?.is_some() {
                *part = if base == node.ty { node } else { self.construct(base, args)? };
            }
        }
        Ok(self.prvalue(ty, Op::Aggregate(self.nodes(&parts))))
    }
}

pub fn first_parameter_name<'a>(function: Declared<'a>) -> Option<Name<'a>> {
    let ty = function.signature()?.params.first()?.ty;
    match if let TypeKind::Reference(target) | TypeKind::RvalueReference(target) = ty.kind {
        target.kind
    } else {
        ty.kind
    } {
        TypeKind::Named(name) => Some(name),
        _ => None,
    }
}

/// Whether a constructor or assignment operator takes just its own class, to copy or move it.
pub fn copies_own_class<'a>(class: &Class<'a>, constructor: Declared<'a>) -> bool {
    let takes_one = constructor
        .signature()
        .is_some_and(|it| it.params.iter().skip(1).all(|param| param.default.is_some()));
    takes_one
        && constructor.params().is_empty()
        && first_parameter_name(constructor)
            .and_then(unqualified)
            .is_some_and(|part| part.id == class.name && part.args.is_none())
}

/// `template <class T> S(T &&)`, which is a better copy constructor for an object that is not `const`.
fn takes_anything(constructor: Declared<'_>) -> bool {
    let is_constrained = matches!(constructor.decl.kind, DeclKind::Function(it) if it.requires.is_some());
    let taken = first_parameter_name(constructor).and_then(unqualified).map(|part| part.id);
    !is_constrained && matches!(constructor.params(), [only] if taken == Some(only.name))
}
