//! The features that a function is compiled with.

use crate::sema::expressions::call::without_parens;
use crate::sema::{Function, Sema};
use crate::syntax::ast::{Attribute, ExprKind, Pos, Specifiers, TypeOrExpr};

impl<'a> Sema<'a> {
    /// The place and text of the `target` attribute on any declaration of the function.
    pub fn target_attribute(&mut self, function: &'a Function<'a>) -> Option<(Pos, String)> {
        let attributes = self.redeclarations(function).into_iter().flat_map(|decl| decl.attributes);
        attributes.filter_map(|attribute| Some((attribute.at, target_text(attribute)?))).next()
    }
}

/// The string of a `target` attribute.
pub fn target_text(attribute: &Attribute<'_>) -> Option<String> {
    match (attribute.name.text(), attribute.args) {
        ("target", [TypeOrExpr::Expr(text)]) if let ExprKind::String(text) = without_parens(text).kind => {
            Some(String::from_utf8_lossy(text).into_owned())
        }
        _ => None,
    }
}

impl Function<'_> {
    /// Whether the definition alone shows that the function is emitted, used or not.
    pub fn is_always_emitted(&self) -> bool {
        !self.has(Specifiers::INLINE | Specifiers::CONSTEXPR | Specifiers::STATIC)
            && self.class().is_none()
            && !self.scope.in_template()
    }
}
