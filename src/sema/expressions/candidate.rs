//! Whether one function can take the arguments of a call, and how.

use smallvec::SmallVec;

use super::overload::CallSite;
use crate::sema::conversions::implicit::{Conversion, Rank};
use crate::sema::names::redeclaration::is_overloadable;
use crate::sema::templates::arguments::Given;
use crate::sema::templates::pattern::Shape;
use crate::sema::{Arg, Cause, Declared, Fail, Function, Node, Res, Sema, Ty};
use crate::source::sym;
use crate::syntax::ast::RefKind;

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
    pub(super) doubt: Option<Fail<'a>>,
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
    pub(super) fn candidate(
        &mut self,
        declared: Declared<'a>,
        site: &CallSite<'_, 'a>,
    ) -> Res<'a, Candidate<'a>> {
        let Some(signature) = declared.signature() else { return self.invalid("it is not a function") };
        let (_, args) = site.operands_for(declared);
        let params = signature.params;
        let required =
            params.iter().take_while(|param| param.default.is_none()).filter(|param| !param.is_pack).count();
        let is_open = params.iter().any(|param| param.is_pack)
            || signature.variadic
            || !self.is_cpp && params.is_empty();
        if args.len() < required || args.len() > params.len() && !is_open {
            return self.invalid_by(Cause::ArgumentCount, sym::EMPTY);
        }
        let (function, mut doubt) = self.instance_for_call(declared, site, args)?;
        match self.attributes_allow(function, site) {
            Ok(true) => {}
            Err(fail) if fail.is_doubt() => doubt = Some(fail),
            _ => return self.invalid("an attribute rules the function out"),
        }
        let expanded = self.parameters(function)?.list;
        let has_too_many = args.len() > expanded.len() && self.is_cpp && !signature.variadic;
        if has_too_many || expanded.iter().skip(args.len()).any(|it| it.default.is_none()) {
            return self.invalid_by(Cause::ArgumentCount, sym::EMPTY);
        }
        self.fit_arguments(function, doubt, site)
    }

    /// Converts each operand of the call for an instance that takes so many.
    pub(super) fn fit_arguments(
        &mut self,
        function: &'a Function<'a>,
        mut doubt: Option<Fail<'a>>,
        site: &CallSite<'_, 'a>,
    ) -> Res<'a, Candidate<'a>> {
        let (object, args) = site.operands_for(function.declared);
        let mut fits = SmallVec::with_capacity(args.len() + 1);
        let has_object_fit = function.class().is_some() || !site.is_operator;
        if has_object_fit {
            fits.push(match object.filter(|_| function.takes_object()) {
                Some(object) => Fit::Known(self.object_conversion(object, function)?),
                None => Fit::Any,
            });
        }
        let params = self.parameters(function)?.list;
        for (&arg, param) in args.iter().zip(params) {
            fits.push(match self.conversion(arg, param.ty, site.allow) {
                Ok(conversion) => Fit::Known(conversion),
                // C's only conversions that fail are errors elsewhere, or ones that we lack.
                Err(fail) if fail.is_doubt() || !self.is_cpp && !is_overloadable(function.declared) => {
                    Fit::Unknown(arg, param.ty, doubt.get_or_insert(self.as_doubt(fail)))
                }
                Err(fail) => return Err(fail),
            });
        }
        let extra = args.iter().skip(params.len());
        fits.extend(extra.map(|&arg| Fit::Known(Conversion::new(arg, arg.ty, Rank::Ellipsis))));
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
}
