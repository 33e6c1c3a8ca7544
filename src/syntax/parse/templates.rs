//! Template heads and arguments.

use super::declarators::Naming;
use super::names::Role;
use super::parameters::Auto;
use super::reader::{Angles, List, Reader};
use super::scopes::parameter_meaning;
use crate::source::sym;
use crate::syntax::ast::*;
use crate::syntax::keywords;
use crate::syntax::meaning::Meaning;

impl<'a> Reader<'_, 'a> {
    /// `<a, b>`
    fn angle_list<T: Copy>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<&'a [T]> {
        self.take(sym::LESS)?;
        let mut values = List::new();
        while !self.eat(sym::GREATER) {
            if !values.is_empty() {
                self.take(sym::COMMA)?;
            }
            let read = |this: &mut Self| this.doubting(false, |this| this.nested(&mut read));
            values.push(self.in_angles(Angles::Template, read)?);
        }
        Some(self.slice(&values))
    }

    pub fn template_arguments(&mut self) -> Option<&'a [TemplateArg<'a>]> {
        self.memoized(
            self.at,
            |this| &mut this.argument_memo,
            |this| this.angle_list(Self::template_argument),
        )
    }

    pub fn template_argument(&mut self) -> Option<TemplateArg<'a>> {
        self.expandable(Self::type_or_expression)
    }

    /// What `read` takes, and any `...` after it.
    pub fn expandable(
        &mut self,
        read: impl FnOnce(&mut Self) -> Option<TypeOrExpr<'a>>,
    ) -> Option<TemplateArg<'a>> {
        let start = self.at;
        let value = read(self)?;
        let span = self.span_from(start);
        Some(TemplateArg { value, expands: self.eat(sym::ELLIPSIS), span })
    }

    /// A name alone is a type, whatever it names.
    fn type_or_expression(&mut self) -> Option<TypeOrExpr<'a>> {
        let mut prefers_type = keywords::starts_type(self.peek()) || self.peek() == sym::ATTRIBUTE;
        if matches!(self.peek(), sym::ANY_NAME | sym::SCOPE) {
            let alone = self.attempt(|this| {
                let read = this.name(Role::Leading)?;
                prefers_type = read.meaning.is_type() || keywords::is_type_transform(read.last());
                let compares = this.spelling() == sym::GREATER_EQ && !prefers_type;
                (this.ends_argument() && !compares).then_some(read.name)
            });
            if let Some(name) = alone {
                return Some(TypeOrExpr::Type(self.ty(TypeKind::Named(name))));
            }
        } else if self.peek() == sym::DECLTYPE {
            let starts_value = |this: &mut Self| {
                this.name(Role::Leading).filter(|read| read.meaning.is_value() && !this.ends_type_argument())
            };
            prefers_type = self.ahead(starts_value).is_none();
        }
        let as_type = |this: &mut Self, naming| {
            let ty = this.attempt(|this| this.type_id(naming).filter(|_| this.ends_type_argument()));
            ty.map(TypeOrExpr::Type)
        };
        let as_expression = |this: &mut Self| {
            this.attempt(|this| this.conditional().filter(|_| this.ends_argument())).map(TypeOrExpr::Expr)
        };
        if prefers_type && let Some(ty) = as_type(self, Naming::Doubtful) {
            return Some(ty);
        }
        // `R(A &)` is a call with a broken argument, or a sound type.
        let (start, recoveries) = (self.at, self.recoveries);
        let expression = as_expression(self);
        if expression.is_some() && self.recoveries == recoveries {
            return expression;
        }
        let (end, recoveries) = (std::mem::replace(&mut self.at, start), self.recoveries);
        let ty =
            as_type(self, Naming::Abstract).filter(|_| expression.is_none() || self.recoveries == recoveries);
        ty.or_else(|| expression.inspect(|_| self.at = end))
    }

    fn ends_argument(&self) -> bool {
        match self.peek() {
            sym::GREATER => self.angles == Angles::Template,
            kind => matches!(kind, sym::COMMA | sym::ELLIPSIS) || self.is_at_close(),
        }
    }

    /// `T() >= 1` compares.
    fn ends_type_argument(&self) -> bool {
        self.ends_argument()
            && !(self.spelling() == sym::GREATER_EQ && self.pieces[self.at - 1].kind != sym::ANY_TYPE_WORD)
    }

    /// `<class T, int N = 1> requires ..`, after `template` or a lambda's captures. Declares the parameters.
    pub fn template_head(&mut self) -> Option<TemplateHead<'a>> {
        let params = self.angle_list(|this| {
            let param = this.template_parameter()?;
            this.locals.declare(param.name, parameter_meaning(&param));
            Some(param)
        })?;
        Some(TemplateHead { params, requires: self.opt_requires_clause()? })
    }

    fn template_parameter(&mut self) -> Option<TemplateParam<'a>> {
        let param = self.attempt(Self::type_parameter).or_else(|| {
            let Param { name, ty, is_pack, .. } = self.parameter_without_default(Auto::Deduces)?;
            Some(TemplateParam { name, kind: TemplateParamKind::Value(ty), default: None, is_pack })
        })?;
        let default = if self.eat(sym::ASSIGN) { Some(self.template_argument()?) } else { None };
        Some(TemplateParam { default, ..param })
    }

    /// `class T`, `template <class> class ...Ts` or `Concept T`
    fn type_parameter(&mut self) -> Option<TemplateParam<'a>> {
        let kind = match self.peek() {
            sym::CLASS | sym::TYPENAME => {
                self.bump();
                TemplateParamKind::Type(None)
            }
            sym::TEMPLATE => {
                self.bump();
                self.scoped(Self::template_head)?;
                self.take(sym::CLASS).or_else(|| self.take(sym::TYPENAME))?;
                TemplateParamKind::Template
            }
            _ => {
                let concept = self.name(Role::Type).filter(|read| read.meaning.contains(Meaning::CONCEPT))?;
                TemplateParamKind::Type(Some(concept.name))
            }
        };
        let is_pack = self.eat(sym::ELLIPSIS);
        let name = self.take(sym::ANY_NAME).unwrap_or(sym::EMPTY);
        let is_whole = matches!(self.peek(), sym::COMMA | sym::GREATER | sym::ASSIGN);
        is_whole.then_some(TemplateParam { name, kind, default: None, is_pack })
    }

    /// Adds the parameters invented since there were `before` to a function's own head.
    pub fn with_invented(
        &mut self,
        heads: &'a [TemplateHead<'a>],
        has_own_head: bool,
        before: usize,
    ) -> &'a [TemplateHead<'a>] {
        if self.invented.len() <= before {
            return heads;
        }
        let mut heads = List::from_slice(heads);
        let own = if has_own_head { heads.pop() } else { None };
        let own = own.unwrap_or(TemplateHead { params: &[], requires: None });
        let params: List<_> = own.params.iter().copied().chain(self.invented.drain(before..)).collect();
        heads.push(TemplateHead { params: self.slice(&params), ..own });
        self.slice(&heads)
    }
}
