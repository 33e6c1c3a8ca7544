//! What follows the declarator of a function: old-style parameters, `requires`, `= default` or a body.

use super::attributes::Decor;
use super::declarations::Site;
use super::reader::{List, Reader};
use crate::source::sym;
use crate::syntax::ast::*;
use crate::syntax::outline::ItemKind;

impl<'a> Reader<'_, 'a> {
    /// The declarations between `f(a, b)` and its body.
    pub fn opt_old_style_parameters(&mut self, site: Site) -> List<&'a Decl<'a>> {
        let mut declared = List::new();
        let may_have_them = !self.is_cpp && site == Site::Item && self.item.body.is_some();
        while may_have_them
            && self.item.kind == ItemKind::Function
            && let Some(more) = self.attempt(|this| this.declaration(Site::Block))
        {
            declared.extend_from_slice(more);
        }
        declared
    }

    /// In `f(a, b) int a; { .. }`, what was read as the parameters' types are their names.
    pub fn with_old_style(
        &self,
        signature: &'a Signature<'a>,
        declared: &[&'a Decl<'a>],
    ) -> &'a Signature<'a> {
        if declared.is_empty() {
            return signature;
        }
        let typed = |param: &Param<'a>| {
            let TypeKind::Named(Name { parts: [part], .. }) = param.ty.kind else { return *param };
            let written = declared.iter().find_map(|decl| match (decl.kind, decl.name?.parts) {
                (DeclKind::Variable(variable), [declared]) if declared.id == part.id => Some(variable.ty),
                _ => None,
            });
            Param {
                name: part.id,
                ty: written.unwrap_or_else(|| self.ty(TypeKind::Scalar(Scalar::Int))),
                ..*param
            }
        };
        let params: List<_> = signature.params.iter().map(typed).collect();
        self.alloc(Signature { params: self.slice(&params), ..*signature })
    }

    /// `requires .. = default`, or a body.
    pub fn function(
        &mut self,
        signature: &'a Signature<'a>,
        site: Site,
        decor: &mut Decor<'a>,
    ) -> Option<&'a Function<'a>> {
        self.scoped(|this| {
            this.declare_parameters(signature.params);
            // Qualifiers may have been cut off by an undefined macro.
            this.function_qualifiers(Default::default(), decor)?;
            let requires = this.opt_requires_clause()?;
            this.trailing_decor(decor)?;
            let body = match this.peek() {
                sym::ASSIGN => {
                    this.bump();
                    let body = match this.bump() {
                        sym::DELETE => BodyRef::Deleted,
                        sym::DEFAULT => BodyRef::Defaulted,
                        _ => {
                            decor.specifiers |= Specifiers::PURE;
                            BodyRef::None
                        }
                    };
                    this.skip_parens();
                    body
                }
                sym::L_BRACE | sym::COLON | sym::TRY if matches!(site, Site::Item | Site::Member) => {
                    BodyRef::Parsed(this.function_body()?)
                }
                sym::EOF if this.item.body.is_some_and(|body| body.start == this.pos()) => {
                    BodyRef::Skimmed(this.id)
                }
                _ => BodyRef::None,
            };
            Some(this.alloc(Function { signature, requires, body, captures: &[] }))
        })
    }
}
