//! Overload resolution.
//!
//! An argument of unknown type may or may not convert. Since the program is taken to compile, a
//! lone candidate that may be viable is the one; between several, the call stays unresolved.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::sema::conversions::implicit::{Allow, Conversion, Rank};
use crate::sema::declarations::sides::Side;
use crate::sema::failure::unless_invalid;
use crate::sema::names::declare::is_definition;
use crate::sema::names::redeclaration::is_overloadable;
use crate::sema::templates::arguments::Given;
use crate::sema::templates::pattern::Shape;
use crate::sema::{Arg, Call, Declared, Env, Fail, Function, Node, Op, Res, Sema, Ty};
use crate::source::sym;
use crate::syntax::ast::{BodyRef, Init, RefKind, Specifiers};

pub struct CallSite<'s, 'a> {
    pub explicit: Option<&'s [Given<'a>]>,
    pub object: Option<&'a Node<'a>>,
    pub args: &'s [&'a Node<'a>],
    /// For an operator, a member takes the first argument as its object.
    pub is_operator: bool,
    pub allow: Allow,
    /// Whether a constructor whose `explicit(..)` holds is a candidate.
    pub takes_explicit: bool,
    /// `None` where any side may be calling.
    pub caller: Option<Env<'a>>,
}

impl<'s, 'a> CallSite<'s, 'a> {
    pub fn new(args: &'s [&'a Node<'a>], caller: Option<Env<'a>>) -> Self {
        Self {
            explicit: None,
            object: None,
            args,
            is_operator: false,
            allow: Allow::Implicit,
            takes_explicit: true,
            caller,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Fit<'a> {
    /// The object of a function that takes none.
    Any,
    Known(Conversion<'a>),
    Unknown(&'a Node<'a>, Ty<'a>, Fail<'a>),
}

pub struct Candidate<'a> {
    pub function: &'a Function<'a>,
    /// The object's, unless this is a free operator, and then each argument's.
    pub(super) fits: SmallVec<[Fit<'a>; 4]>,
    pub(super) has_object_fit: bool,
    /// Why it may not be viable.
    doubt: Option<Fail<'a>>,
}

impl Candidate<'_> {
    /// Whether a built-in operand has to become a class object.
    pub fn wraps_an_operand(&self, operands: &[&Node<'_>]) -> bool {
        let is_user = |fit: &Fit<'_>| matches!(fit, Fit::Known(conversion) if conversion.rank == Rank::User);
        self.fits.iter().zip(operands).any(|(fit, operand)| is_user(fit) && operand.ty.class().is_none())
            || self.fits.iter().all(is_user)
    }
}

impl<'a> Sema<'a> {
    pub(in crate::sema) fn call_best(
        &mut self,
        candidates: &[Declared<'a>],
        site: &CallSite<'_, 'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let best = self.best_candidate(candidates, site)?;
        self.call_candidate(&best)
    }

    pub(in crate::sema) fn best_candidate(
        &mut self,
        candidates: &[Declared<'a>],
        site: &CallSite<'_, 'a>,
    ) -> Res<'a, Candidate<'a>> {
        let name = candidates.first().map_or(sym::EMPTY, |it| it.name());
        let mut viable = SmallVec::<[Candidate<'a>; 2]>::new();
        for &declared in candidates {
            viable.extend(unless_invalid(self.candidate(declared, site))?);
        }
        let caller = site.caller.filter(|_| viable.len() > 1).and_then(|scope| self.calling_side(scope));
        if let Some(caller) = caller
            && viable.iter().any(|it| it.doubt.is_none() && self.side_preference(caller, it.function) > 0)
        {
            viable.retain(|it| self.side_preference(caller, it.function) > 0);
        }
        if viable.is_empty() {
            return self.invalid_about("no overload of '{}' is viable", name);
        }
        let best = self.winner(&viable, caller)?;
        let best = viable.swap_remove(best);
        match best.doubt {
            Some(fail) if self.probing => Err(fail),
            _ if matches!(best.function.body_ref(), BodyRef::Deleted) => {
                self.invalid_about("'{}' is deleted", name)
            }
            _ => Ok(best),
        }
    }

    /// The index of the candidate that is better than all the others.
    fn winner(&mut self, viable: &[Candidate<'a>], caller: Option<Side>) -> Res<'a, usize> {
        let mut best = 0;
        for index in 1..viable.len() {
            if self.compare_candidates(&viable[index], &viable[best], caller) == Some(Ordering::Greater) {
                best = index;
            }
        }
        let mut to_call = best;
        for (index, other) in viable.iter().enumerate().filter(|&(index, _)| index != best) {
            if self.is_same_function(&viable[best], other) {
                // Only this lookup leads to the body of a template's friend.
                if other.function.has(Specifiers::FRIEND) && is_definition(other.function.declared.decl) {
                    to_call = index;
                }
                continue;
            }
            let order = self.compare_candidates(&viable[best], other, caller);
            match (viable[best].doubt, other.doubt) {
                (None, _) if order == Some(Ordering::Greater) => {}
                (Some(fail), _) | (_, Some(fail)) => return Err(fail),
                (None, None) => {
                    return self.unknown_about("a call of '{}' is ambiguous", other.function.name());
                }
            }
        }
        Ok(to_call)
    }

    fn candidate(&mut self, declared: Declared<'a>, site: &CallSite<'_, 'a>) -> Res<'a, Candidate<'a>> {
        let Some(signature) = declared.signature() else { return self.invalid("it is not a function") };
        let is_member = declared.home.class().is_some() && !declared.has(Specifiers::FRIEND);
        let (object, args) = match site.args {
            [object, args @ ..] if site.is_operator && is_member => (Some(*object), args),
            args => (site.object, args),
        };
        let params = signature.params;
        let has_pack = params.iter().any(|param| param.is_pack);
        let required =
            params.iter().take_while(|param| param.default.is_none()).filter(|param| !param.is_pack).count();
        let is_open = has_pack || signature.variadic || !self.is_cpp && params.is_empty();
        if args.len() < required || args.len() > params.len() && !is_open {
            return self.invalid("the number of arguments is wrong");
        }
        let (function, mut doubt) = self.instance_for_call(declared, site, args)?;
        match self.attributes_allow(function, site) {
            Ok(true) => {}
            Err(fail) if fail.is_doubt() => doubt = Some(fail),
            _ => return self.invalid("an attribute rules the function out"),
        }
        let mut fits = SmallVec::with_capacity(args.len() + 1);
        let has_object_fit = is_member || !site.is_operator;
        if has_object_fit {
            fits.push(match object.filter(|_| function.takes_object()) {
                Some(object) => Fit::Known(self.object_conversion(object, function)?),
                None => Fit::Any,
            });
        }
        let params = self.parameters(function)?.list;
        if params.iter().skip(args.len()).any(|it| it.default.is_none())
            || args.len() > params.len() && has_pack && !signature.variadic
        {
            return self.invalid("the number of arguments is wrong");
        }
        for (index, &arg) in args.iter().enumerate() {
            let Some(param) = params.get(index) else {
                fits.push(Fit::Known(Conversion::new(arg, arg.ty, Rank::Ellipsis)));
                continue;
            };
            fits.push(match self.conversion(arg, param.ty, site.allow) {
                Ok(conversion) => Fit::Known(conversion),
                // C's only conversions that fail are errors elsewhere, or ones that we lack.
                Err(fail) if fail.is_doubt() || !self.is_cpp && !is_overloadable(declared) => {
                    Fit::Unknown(arg, param.ty, doubt.get_or_insert(self.as_doubt(fail)))
                }
                Err(fail) => return Err(fail),
            });
        }
        Ok(Candidate { function, fits, has_object_fit, doubt })
    }

    /// Whether the conditions of `explicit(..)` and of the `enable_if` attribute let the function be called.
    fn attributes_allow(&mut self, function: &'a Function<'a>, site: &CallSite<'_, 'a>) -> Res<'a, bool> {
        for attribute in function.declared.decl.attributes {
            let must_hold = match attribute.name.text() {
                "enable_if" => true,
                "explicit" if !site.takes_explicit => false,
                _ => continue,
            };
            let (Some(&condition), scope) = (attribute.args.first(), self.parameters(function)?.scope) else {
                continue;
            };
            let value = self.probe(|sema| match sema.given(condition, scope)? {
                Given::Expr(node) => sema.required_integer(node),
                _ => sema.unknown("a condition was not understood"),
            });
            // `enable_if` may read the arguments, which are not bound here.
            if (value.map_err(|fail| if must_hold { self.as_doubt(fail) } else { fail })? != 0) != must_hold {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn instance_for_call(
        &mut self,
        declared: Declared<'a>,
        site: &CallSite<'_, 'a>,
        args: &[&'a Node<'a>],
    ) -> Res<'a, (&'a Function<'a>, Option<Fail<'a>>)> {
        let (function, doubt) = if declared.params().is_empty() {
            if site.explicit.is_some() {
                return self.invalid("it is not a template");
            }
            (self.function_instance(declared, &[]), None)
        } else {
            let mut deduction = self.start_deduction(declared, site.explicit.unwrap_or_default())?;
            let patterns = self.patterns(declared);
            if !self.unify_call(patterns, args, &mut deduction) {
                return self.invalid("template arguments cannot be deduced");
            }
            // As in Clang, a plain parameter rules a candidate out before substitution can run away.
            for (pattern, &arg) in patterns.iter().take_while(|it| it.expanded().is_none()).zip(args) {
                if let Shape::Known(Arg::Type(ty)) = pattern.shape
                    && (ty.without_reference().class().is_some() || arg.ty.class().is_some())
                    && self.conversion(arg, ty, site.allow).is_err_and(|fail| !fail.is_doubt())
                {
                    return self.invalid("an argument does not convert");
                }
            }
            let template_args = self.finish_deduction(&mut deduction, &[declared])?;
            (self.function_instance(declared, &template_args), deduction.doubt)
        };
        match self.viability(function) {
            Ok(()) => Ok((function, doubt)),
            Err(fail) if fail.is_doubt() => Ok((function, Some(fail))),
            Err(fail) => Err(fail),
        }
    }

    pub(in crate::sema) fn object_conversion(
        &mut self,
        object: &'a Node<'a>,
        function: &'a Function<'a>,
    ) -> Res<'a, Conversion<'a>> {
        let (Some(class), Some(signature)) = (function.class(), function.declared.signature()) else {
            return self.invalid("it is not a member");
        };
        let this = self.class_type(class).qualified(signature.this_qualifiers.into());
        let takes_category = match signature.this_reference {
            Some(RefKind::Lvalue) => object.is_lvalue() || this.quals.is_const,
            Some(RefKind::Rvalue) => !object.is_lvalue(),
            None => true,
        };
        if !takes_category || !this.quals.covers(object.ty.quals) {
            return self.invalid("the object does not bind");
        }
        let to = self.types.reference(this, signature.this_reference.unwrap_or(RefKind::Lvalue));
        Ok(match object.ty.class() {
            Some(own) if own == class => Conversion::new(object, to, Rank::Exact),
            _ => match self.base_path(object.ty, this) {
                Ok(Some(path)) => self.base_of(object, &path, to),
                other => {
                    let why =
                        other.err().unwrap_or_else(|| self.doubt_about("'{}' is not a base", class.name));
                    Conversion::new(self.unclear(to, &[object], why), to, Rank::Exact)
                }
            },
        })
    }

    pub(in crate::sema) fn call_candidate(&mut self, candidate: &Candidate<'a>) -> Res<'a, &'a Node<'a>> {
        let converted = |sema: &Self, fit: &Fit<'a>| match *fit {
            Fit::Any => None,
            Fit::Known(conversion) => Some(conversion.node),
            Fit::Unknown(arg, to, why) => Some(sema.unclear(to, &[arg], why)),
        };
        let (object, fits) = candidate.fits.split_at(candidate.has_object_fit.into());
        let mut args: SmallVec<[_; 8]> = fits.iter().filter_map(|fit| converted(self, fit)).collect();
        let function = candidate.function;
        for param in self.parameters(function)?.list.iter().skip(args.len()) {
            if let Some(default) = param.default {
                args.push(self.deferred(param.ty, Init::Copy(default), default.span, function.scope));
            }
        }
        let object = object.first().and_then(|fit| converted(self, fit));
        let node = self.call_node(function, object, &args);
        if self.probing {
            node.ty.known()?;
        }
        Ok(node)
    }

    pub(in crate::sema) fn call_node(
        &mut self,
        function: &'a Function<'a>,
        object: Option<&'a Node<'a>>,
        args: &[&'a Node<'a>],
    ) -> &'a Node<'a> {
        let call = self.arena.alloc(Call { function, object, args: self.nodes(args), at: self.at });
        let ty = match function.class() {
            Some(class) if function.name() == sym::CONSTRUCTOR => self.class_type(class),
            _ => self.result_or_unknown(function),
        };
        self.result_node(ty, Op::Call(call))
    }
}
