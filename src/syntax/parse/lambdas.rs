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
        let captures = self.peek_at(1) != sym::R_BRACKET;
        self.scoped(|this| {
            let init_captures = this.enclosed(sym::L_BRACKET, Self::captures)?;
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
            let call = this.call_operator(start, suffix, decor)?;
            let call = this.alloc(Decl { heads, ..call });
            Some(this.expr(start, ExprKind::Lambda { call, init_captures, captures }))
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
            let call = this.call_operator(start, suffix, Decor::default())?;
            let kind = ExprKind::Lambda { call: this.alloc(call), init_captures: &[], captures: true };
            Some(this.expr(start, kind))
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
        suffix: FunctionSuffix<'a>,
        mut decor: Decor<'a>,
    ) -> Option<Decl<'a>> {
        let requires = self.opt_requires_clause()?;
        self.attributes(&mut decor)?;
        self.apply_pragmas(Subject::Function, self.pieces[start].pos, &mut decor);
        let body = BodyRef::Parsed((self.peek() == sym::L_BRACE).then(|| self.function_body())??);
        let signature = self.alloc(suffix.signature(self.ty(TypeKind::Auto)));
        let kind = DeclKind::Function(self.alloc(Function { signature, requires, body }));
        Some(Decl { span: self.span_from(start), ..self.decl(start, kind, &decor) })
    }

    /// Returns those with an initialiser.
    fn captures(&mut self) -> Option<&'a [&'a Decl<'a>]> {
        let mut initialized = List::new();
        self.separated(|this| {
            let start = this.at;
            let is_reference = this.eat(sym::AMP);
            while matches!(this.peek(), sym::ASSIGN | sym::STAR | sym::THIS | sym::ELLIPSIS) {
                this.bump();
            }
            let at = this.pos();
            let Some(name) = this.take(sym::ANY_NAME) else { return Some(()) };
            let init =
                if this.eat(sym::ASSIGN) { Init::Copy(this.assignment()?) } else { this.opt_direct_init()? };
            this.eat(sym::ELLIPSIS);
            if !matches!(init, Init::None) {
                let auto = this.ty(TypeKind::Auto);
                let ty = if is_reference { this.ty(TypeKind::Reference(auto)) } else { auto };
                let kind = DeclKind::Variable(this.alloc(Variable { ty, init, bit_width: None }));
                let name = Some(this.simple_name(name, at));
                initialized.push(this.alloc(Decl { name, ..this.decl(start, kind, &Decor::default()) }));
            }
            this.locals.declare(name, Meaning::VALUE);
            Some(())
        })?;
        Some(self.slice(&initialized))
    }
}
