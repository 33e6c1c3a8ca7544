//! The failures that may be ours and not the program's, and so are not reported without a name to blame.
//!
//! The stand-ins lack some members and overloads, OpenCL's library is not declared at all, and the conversions of the
//! C++ library are not followed in full.

use crate::rules::typed_code::TypedCode;
use crate::sema::{Arg, Cause, Fail, Kind, Mistake, Op, Sema, Ty};
use crate::source::Symbol;
use crate::syntax::ast::{Pos, Span};

pub fn may_be_our_gap<'s>(sema: &Sema<'s>, code: &TypedCode<'s>, why: Fail<'s>) -> bool {
    let types = types_in(code, why);
    if types.iter().any(|&ty| is_declared_with(sema, ty, "warpSize")) {
        return false;
    }
    let has_word =
        |span: Span, word: &str| sema.tokens(span).iter().any(|it| it.sym.text().trim_matches('_') == word);
    let is_open_set = |id| {
        let item = sema.outline.item(id);
        sema.unit.in_system_header(item.span.start)
            || has_word(item.header(), if sema.is_cpp { "std" } else { "overloadable" })
    };
    let has_open_overloads = match why.cause {
        Cause::NoViableOverload { .. } | Cause::Deleted | Cause::Mistake(Mistake::Ambiguous(_)) => {
            let mut declarations = sema.outline.named(why.name).peekable();
            declarations.peek().is_none() || !why.name.is_identifier() || declarations.any(is_open_set)
        }
        Cause::Mistake(
            Mistake::Constructor(ty)
            | Mistake::Conversion(.., ty)
            | Mistake::Call { callee: ty, for_count: false },
        ) => ty.without_reference().class().is_some_and(|class| has_word(class.declared.decl.span, "std")),
        _ => false,
    };
    let is_open = |at| {
        sema.unit.in_system_header(at)
            && (sema.unit.used_stand_ins || sema.outline.is_in_standard_namespace(at))
    };
    has_open_overloads
        || types.into_iter().any(|ty| ty.kind() == Kind::Pending || is_declared_where(ty, &is_open))
}

/// Those that the failure names, and those of the operands of what failed.
fn types_in<'s>(code: &TypedCode<'s>, why: Fail<'s>) -> Vec<Ty<'s>> {
    let mut types = match why.cause {
        Cause::Mistake(mistake) => mistake.types().collect(),
        Cause::NoMember(ty) | Cause::Undefined(ty) => vec![ty],
        _ => Vec::new(),
    };
    for operand in code.operands_of(why) {
        match operand.op {
            Op::List(items) => types.extend(items.iter().map(|it| it.ty)),
            _ => types.push(operand.ty),
        }
    }
    types
}

/// Whether the type is the class of `struct { .. } name;`.
fn is_declared_with(sema: &Sema<'_>, ty: Ty<'_>, name: &str) -> bool {
    let is_in =
        |id| ty.class().is_some_and(|it| sema.outline.item(id).span.contains(it.declared.decl.span.start));
    sema.outline.named(Symbol::identifier(name)).any(is_in)
}

/// Whether a class or an enumeration that the type is made of is declared at such a place.
fn is_declared_where(ty: Ty<'_>, is_place: &impl Fn(Pos) -> bool) -> bool {
    let in_part = |part| crate::deep(|| is_declared_where(part, is_place));
    match ty.kind() {
        Kind::Pointer(inner) | Kind::Reference(inner, _) | Kind::Array(inner, _) => in_part(inner),
        Kind::Class(class) => {
            is_place(class.declared.decl.span.start)
                || class
                    .args
                    .iter()
                    .flat_map(Arg::elements)
                    .any(|arg| matches!(*arg, Arg::Type(ty) if in_part(ty)))
        }
        Kind::Enum(it) => is_place(it.declared.decl.span.start),
        _ => false,
    }
}
