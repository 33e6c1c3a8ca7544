//! Parameter lists, and the qualifiers after them.

use super::attributes::Decor;
use super::declarators::Naming;
use super::reader::{List, Reader};
use super::specifiers::{Owner, Specs};
use crate::source::{Symbol, sym};
use crate::syntax::ast::*;
use crate::syntax::keywords;
use crate::syntax::meaning::Meaning;

/// A function's type, but for the result type that leads its declaration.
#[derive(Clone, Copy, Default)]
pub(super) struct FunctionSuffix<'a> {
    pub params: &'a [Param<'a>],
    pub variadic: bool,
    pub this_qualifiers: Qualifiers,
    pub this_reference: Option<RefKind>,
    pub noexcept: Option<&'a Expr<'a>>,
    pub trailing: Option<&'a Type<'a>>,
}

impl<'a> FunctionSuffix<'a> {
    pub fn signature(self, leading: &'a Type<'a>) -> Signature<'a> {
        let Self { params, variadic, this_qualifiers, this_reference, noexcept, trailing } = self;
        Signature {
            result: trailing.unwrap_or(leading),
            params,
            variadic,
            this_qualifiers,
            this_reference,
            noexcept,
        }
    }
}

/// What `auto` does as a parameter's type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Auto {
    /// It stands for a new template parameter, as in `void f(auto x)`.
    Invents,
    /// As in `template <auto N>`.
    Deduces,
}

impl<'a> Reader<'_, 'a> {
    pub fn function_suffix(
        &mut self,
        is_doubtful: bool,
        decor: &mut Decor<'a>,
    ) -> Option<FunctionSuffix<'a>> {
        self.scoped(|this| {
            let suffix = this.parameter_list(is_doubtful)?;
            this.function_qualifiers(suffix, decor)
        })
    }

    /// `const && noexcept(..) -> T`
    pub fn function_qualifiers(
        &mut self,
        mut suffix: FunctionSuffix<'a>,
        decor: &mut Decor<'a>,
    ) -> Option<FunctionSuffix<'a>> {
        loop {
            self.attributes(decor)?;
            match self.peek() {
                _ if !self.is_cpp => return Some(suffix),
                sym::ANY_QUALIFIER => keywords::qualify(&mut suffix.this_qualifiers, self.bump()),
                sym::AMP => suffix.this_reference = self.take(sym::AMP).map(|_| RefKind::Lvalue),
                sym::AND_AND => suffix.this_reference = self.take(sym::AND_AND).map(|_| RefKind::Rvalue),
                sym::NOEXCEPT | sym::THROW => suffix.noexcept = Some(self.exception_specification()?),
                sym::ARROW => {
                    self.bump();
                    suffix.trailing = Some(self.type_id(Naming::Abstract)?);
                    return Some(suffix);
                }
                _ => return Some(suffix),
            }
        }
    }

    /// `noexcept`, `noexcept(c)` or `throw(..)`, as the condition under which nothing is thrown.
    fn exception_specification(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        let is_noexcept = self.bump() == sym::NOEXCEPT;
        if is_noexcept && self.peek() == sym::L_PAREN {
            return self.once(Self::parenthesized);
        }
        let throws_nothing = is_noexcept || self.peek_at(1) == sym::R_PAREN;
        self.skip_parens();
        Some(self.expr(start, ExprKind::Integer(throws_nothing.into(), Scalar::Bool)))
    }

    /// `(int a, T b = 1, ...)`. Declares the parameters.
    pub fn parameters(&mut self) -> Option<FunctionSuffix<'a>> {
        self.parameter_list(false)
    }

    pub fn opt_parameters(&mut self) -> Option<FunctionSuffix<'a>> {
        if self.peek() == sym::L_PAREN { self.parameters() } else { Some(FunctionSuffix::default()) }
    }

    /// If `is_doubtful`, fails unless each parameter plainly starts with a type.
    fn parameter_list(&mut self, is_doubtful: bool) -> Option<FunctionSuffix<'a>> {
        self.enclosed(sym::L_PAREN, |this| {
            if this.spelling() == sym::VOID && this.at + 1 == this.close {
                this.bump();
            }
            let (mut params, mut variadic) = (List::new(), false);
            while !this.is_at_close() {
                variadic = this.eat(sym::ELLIPSIS);
                if variadic {
                    break;
                }
                let read = |this: &mut Self| {
                    let param = this.nested(Self::parameter)?;
                    variadic = this.eat(sym::ELLIPSIS);
                    Some(param)
                };
                let param = if is_doubtful {
                    this.starts_evident_type().then(|| this.doubting(true, read))??
                } else {
                    this.until(sym::COMMA, read).unwrap_or_else(|span| {
                        let ty = this.ty(TypeKind::Unknown);
                        Param { name: sym::EMPTY, ty, default: None, is_pack: false, span }
                    })
                };
                // In `f(int...)` and `f(Ts......)`, the last `...` is C's.
                let is_false_pack = param.is_pack && matches!(param.ty.kind, TypeKind::Scalar(_));
                variadic |= is_false_pack;
                this.locals.declare(param.name, Meaning::VALUE);
                params.push(Param { is_pack: param.is_pack && !is_false_pack, ..param });
                if !this.eat(sym::COMMA) {
                    break;
                }
            }
            Some(FunctionSuffix { params: this.slice(&params), variadic, ..Default::default() })
        })
    }

    fn parameter(&mut self) -> Option<Param<'a>> {
        let start = self.at;
        let param = self.parameter_without_default(Auto::Invents)?;
        let default = self.eat(sym::ASSIGN).then(|| self.expr_until(sym::COMMA, Self::assignment));
        Some(Param { default, span: self.span_from(start), ..param })
    }

    pub fn parameter_without_default(&mut self, auto: Auto) -> Option<Param<'a>> {
        let (start, at) = (self.at, self.pos());
        let mut specs = Specs::default();
        self.eat(sym::THIS);
        self.specifiers(Owner::Parameter, &mut specs)?;
        let is_invented = matches!(specs.base?, TypeKind::Auto) && auto == Auto::Invents && self.is_cpp;
        let mut declarator = self.declarator(&specs, Naming::Parameter)?;
        self.trailing_decor(&mut declarator.decor)?;
        let is_pack = declarator.is_pack;
        if is_invented && !declarator.has_trailing_result() {
            let name = Symbol::identifier(&format!("auto:{}", self.invented.len() + 1));
            let kind = TemplateParamKind::Type(specs.constraint);
            self.invented.push(TemplateParam { name, kind, default: None, is_pack });
            specs.base = Some(TypeKind::Named(self.simple_name(name, at)));
        }
        let name = declarator.name.map_or(sym::EMPTY, |read| read.last());
        Some(Param {
            name,
            ty: self.declared_type(&specs, &declarator),
            default: None,
            is_pack,
            span: self.span_from(start),
        })
    }
}
