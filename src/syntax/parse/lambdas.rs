//! Lambdas, and OpenCL's block literals.

use super::attributes::Decor;
use super::declarators::Naming;
use super::parameters::FunctionSuffix;
use super::reader::{List, Reader};
use crate::source::sym;
use crate::syntax::ast::*;
use crate::syntax::keywords;
use crate::syntax::meaning::Meaning;
use crate::syntax::pragmas::Subject;

impl<'a> Reader<'_, 'a> {
    /// `[&, a = b] <class T> __device__ (T x) mutable -> T { .. }`
    pub fn lambda(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        self.scoped(|this| {
            let mut initialized = List::new();
            let captures =
                this.enclosed(sym::L_BRACKET, |this| this.separated(|it| it.capture(&mut initialized)))?;
            let mut decor = Decor::default();
            let invented = this.invented.len();
            let heads = if this.peek() == sym::LESS {
                List::from_slice(&[this.template_head()?])
            } else {
                List::new()
            };
            this.lambda_specifiers(&mut decor)?;
            let mut suffix = this.opt_parameters()?;
            let heads = this.with_invented(this.slice(&heads), true, invented);
            this.lambda_specifiers(&mut decor)?;
            suffix = this.function_qualifiers(suffix, &mut decor)?;
            suffix.this_qualifiers.is_const =
                !decor.specifiers.intersects(Specifiers::MUTABLE | Specifiers::STATIC);
            decor.specifiers.remove(Specifiers::MUTABLE);
            let call = this.call_operator(start, captures, suffix, decor)?;
            let call = this.alloc(Decl { heads, ..call });
            Some(this.expr(start, ExprKind::Lambda { call, init_captures: this.slice(&initialized) }))
        })
    }

    /// `^ int (int x) { .. }`
    pub fn block_literal(&mut self) -> Option<&'a Expr<'a>> {
        let start = self.at;
        self.bump();
        self.scoped(|this| {
            let has_result = !matches!(this.peek(), sym::L_PAREN | sym::L_BRACE);
            let trailing = if has_result { Some(this.type_id(Naming::PointersOnly)?) } else { None };
            let suffix = FunctionSuffix { trailing, ..this.opt_parameters()? };
            let captures = &[Capture { name: sym::EMPTY, by_reference: false }];
            let call = this.call_operator(start, captures, suffix, Decor::default())?;
            Some(this.expr(start, ExprKind::Lambda { call: this.alloc(call), init_captures: &[] }))
        })
    }

    fn lambda_specifiers(&mut self, decor: &mut Decor<'a>) -> Option<()> {
        loop {
            self.attributes(decor)?;
            match self.peek() {
                sym::ANY_SPECIFIER => decor.specifiers |= keywords::specifier(self.bump()),
                sym::ANY_NAME => {
                    self.bump();
                    decor.specifiers |= Specifiers::UNKNOWN_MACRO;
                }
                _ => return Some(()),
            }
        }
    }

    /// The trailing `requires` and the body.
    fn call_operator(
        &mut self,
        start: usize,
        captures: &'a [Capture],
        suffix: FunctionSuffix<'a>,
        mut decor: Decor<'a>,
    ) -> Option<Decl<'a>> {
        let requires = self.opt_requires_clause()?;
        self.attributes(&mut decor)?;
        self.apply_pragmas(Subject::Function, self.pieces[start].pos, &mut decor);
        let body = BodyRef::Parsed((self.peek() == sym::L_BRACE).then(|| self.function_body())??);
        let signature = self.alloc(suffix.signature(self.ty(TypeKind::Auto)));
        let kind = DeclKind::Function(self.alloc(Function { signature, requires, body, captures }));
        Some(Decl { span: self.span_from(start), ..self.decl(start, kind, &decor) })
    }

    /// `&`, `=`, `*this`, `&a...` or `a = b`. One with an initialiser also declares a variable.
    fn capture(&mut self, initialized: &mut List<&'a Decl<'a>>) -> Option<Capture> {
        let start = self.at;
        let is_copy = self.eat(sym::ASSIGN) || self.eat(sym::STAR);
        if self.eat(sym::THIS) {
            return Some(Capture { name: sym::THIS, by_reference: !is_copy });
        }
        let by_reference = self.eat(sym::AMP);
        self.eat(sym::ELLIPSIS);
        let at = self.pos();
        let Some(name) = self.take(sym::ANY_NAME) else {
            return Some(Capture { name: sym::EMPTY, by_reference });
        };
        let init =
            if self.eat(sym::ASSIGN) { Init::Copy(self.assignment()?) } else { self.opt_direct_init()? };
        self.eat(sym::ELLIPSIS);
        if !matches!(init, Init::None) {
            let auto = self.ty(TypeKind::Auto);
            let ty = if by_reference { self.ty(TypeKind::Reference(auto)) } else { auto };
            let kind = DeclKind::Variable(self.alloc(Variable { ty, init, bit_width: None }));
            let name = Some(self.simple_name(name, at));
            initialized.push(self.alloc(Decl { name, ..self.decl(start, kind, &Decor::default()) }));
        }
        self.locals.declare(name, Meaning::VALUE);
        Some(Capture { name, by_reference })
    }
}
