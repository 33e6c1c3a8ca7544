//! The result types of the compiler's other functions.

use crate::sema::{Env, Kind, Node, Op, Res, Sema, VectorKind};
use crate::since;
use crate::source::Symbol;
use crate::syntax::ast::{Expr, NamePart, Scalar, Span};
use crate::toolchain::BUILTIN_PREFIX;

const GENERIC_PREFIXES: [&str; 6] =
    ["__builtin_", "__atomic_", "__hip_atomic_", "__scoped_atomic_", "__opencl_atomic_", "__sync_"];

impl<'a> Sema<'a> {
    /// A call of an undeclared name, if the compiler provides it.
    pub(in crate::sema) fn builtin_call(
        &mut self,
        callee: &NamePart<'a>,
        written: &'a [&'a Expr<'a>],
        span: Span,
        scope: Env<'a>,
    ) -> Option<Res<'a, &'a Node<'a>>> {
        let name = callee.id.text();
        if name.starts_with(BUILTIN_PREFIX) {
            return Some(self.gpu_builtin(callee, written, span, scope));
        }
        if GENERIC_PREFIXES.iter().any(|it| name.starts_with(it)) {
            return Some(self.generic_builtin(callee.id, written, scope));
        }
        self.opencl_call(callee, written, scope)
    }

    fn generic_builtin(
        &mut self,
        name: Symbol,
        written: &'a [&'a Expr<'a>],
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let short = name.text().strip_prefix("__builtin_").unwrap_or(name.text());
        if let ("choose_expr", &[condition, then, otherwise]) = (short, written) {
            let arm = if self.constant_integer(condition, scope)? != 0 { then } else { otherwise };
            return self.expr(arm, scope);
        }
        let args = self.arguments(written, scope)?;
        let first = args.first().map(|first| self.types.decayed(first.ty));
        let ty = match (short, first) {
            ("addressof", Some(_)) => {
                let ty = self.types.pointer(args[0].ty);
                return Ok(self.prvalue(ty, Op::AddressOf(args[0])));
            }
            ("launder", Some(ty)) => ty,
            (
                "operator_new" | "alloca" | "malloc" | "memcpy" | "memmove" | "memset" | "assume_aligned",
                _,
            ) => {
                let void = self.types.scalar(Scalar::Void);
                self.types.pointer(void)
            }
            ("shufflevector", Some(ty))
                if let (Kind::Vector(element, count, kind), 3..) = (ty.kind(), args.len()) =>
            {
                let keeps_kind = self.toolchain.version >= since::SHUFFLE_KEEPS_VECTOR_KIND
                    || args.len() - 2 == count as usize;
                let kind = if keeps_kind { kind } else { VectorKind::Sized };
                self.vector_type(element, args.len() as i128 - 2, kind)?
            }
            (_, Some(ty)) if short.starts_with("elementwise_") => ty,
            (_, Some(ty)) if let Some(pointee) = ty.pointee().filter(|_| reads_through_pointer(short)) => {
                pointee
            }
            _ => match generic_result(short, self.types.size_scalar()) {
                Some(scalar) => self.types.scalar(scalar),
                None => self
                    .types
                    .unknown(self.tolerate(self.doubt_about("the type of '{}' is not known", name))?),
            },
        };
        Ok(self.prvalue(ty, Op::Intrinsic(name, self.nodes(&args))))
    }
}

/// The result type of a builtin that has only one.
fn generic_result(short: &str, size: Scalar) -> Option<Scalar> {
    const MATH: &str = "fabs sqrt fma fmin fmax floor ceil trunc round rint nearbyint roundeven copysign exp exp2 exp10 \
        log log2 log10 pow sin cos tan tanh ldexp frexp fmod canonicalize huge_val inf nan nans";
    const INT: &str = "popcount clz ctz ffs parity abs isnan isinf isfinite isnormal signbit constant_p memcmp strcmp printf";
    const VOID: &str = "unreachable trap abort assume prefetch nontemporal_store memcpy_inline";
    let is_in = |list: &str, name: &str| list.split(' ').any(|it| it == name);
    let math =
        [("", Scalar::Double), ("f", Scalar::Float), ("f16", Scalar::Float16), ("l", Scalar::LongDouble)];
    let by_suffix =
        math.into_iter().find(|(suffix, _)| short.strip_suffix(suffix).is_some_and(|stem| is_in(MATH, stem)));
    by_suffix.map(|(_, scalar)| scalar).or(match short {
        "expect" | "expect_with_probability" | "unpredictable" | "labs" => Some(Scalar::Long),
        "is_constant_evaluated" | "isfpclass" => Some(Scalar::Bool),
        "bswap16" => Some(Scalar::UnsignedShort),
        "bswap32" | "bitreverse32" | "rotateleft32" | "rotateright32" => Some(Scalar::UnsignedInt),
        "bswap64" | "bitreverse64" | "rotateleft64" | "rotateright64" | "strlen" => Some(size),
        _ if is_in(INT, short.trim_end_matches('l')) || is_in(INT, short) => Some(Scalar::Int),
        _ if is_in(VOID, short) => Some(Scalar::Void),
        _ => None,
    })
}

/// Whether the result is what the first argument points to, as for most atomics.
fn reads_through_pointer(short: &str) -> bool {
    ["load", "fetch", "exchange"].iter().any(|it| short.contains(it)) && !short.contains("compare")
}
