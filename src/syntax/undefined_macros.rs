//! Guesses which words are macros whose header is missing.

use super::meaning::Meaning;
use crate::source::{Symbol, sym};

/// Whether a name is spelled the way macros are by convention.
pub(super) fn looks_like_macro(name: Symbol) -> bool {
    let text = name.text();
    // `T` and `T1` are more likely template parameters.
    let is_shouted = text.len() > 2 && !text.bytes().any(|byte| byte.is_ascii_lowercase());
    is_shouted || text.starts_with("__") && text.ends_with("__")
}

/// Whether a token of this kind starts a type, so that a name before it was none, as in `API void f()`.
pub(super) fn starts_own_type(kind: Symbol) -> bool {
    use sym::{ANY_TYPE_WORD, AUTO, CLASS, DECLTYPE, ENUM, STRUCT, TYPENAME, UNION};
    matches!(kind, ANY_TYPE_WORD | AUTO | TYPENAME | DECLTYPE | STRUCT | CLASS | UNION | ENUM)
}

/// Whether a name that follows a type cannot be the declared one, as in `void CALL f()` or `API T *f()`.
pub(super) fn precedes_declarator(
    name: Symbol,
    (next_kind, next_spelling): (Symbol, Symbol),
    meaning: impl FnOnce() -> Meaning,
) -> bool {
    match next_kind {
        sym::ANY_NAME => looks_like_macro(name) || !looks_like_macro(next_spelling) || meaning().is_type(),
        sym::STAR | sym::AMP | sym::AND_AND | sym::OPERATOR | sym::TILDE => true,
        sym::ANY_QUALIFIER | sym::ANY_SPECIFIER | sym::TYPEDEF => true,
        _ => starts_own_type(next_kind) || starts_declaration(next_kind),
    }
}

/// Whether a macro's call stands before the declared name, as in `void ALIGN(8) f()`, going by the
/// token after its `)`.
pub(super) fn call_precedes_declarator((next_kind, next_spelling): (Symbol, Symbol)) -> bool {
    match next_kind {
        sym::ANY_NAME => {
            let is_reserved = next_spelling.text().starts_with("__");
            !looks_like_macro(next_spelling)
                && !is_reserved
                && !matches!(next_spelling, sym::OVERRIDE | sym::FINAL)
        }
        kind => matches!(kind, sym::STAR | sym::ANY_SPECIFIER) || starts_own_type(kind),
    }
}

/// Whether a token of this kind is never among the specifiers after a type.
pub(super) fn starts_declaration(kind: Symbol) -> bool {
    use sym::{NAMESPACE, PRIVATE, PROTECTED, PUBLIC, STATIC_ASSERT, TEMPLATE, USING};
    matches!(kind, TEMPLATE | USING | NAMESPACE | STATIC_ASSERT | PUBLIC | PROTECTED | PRIVATE)
}
