//! A builtin that needs a feature that the target lacks.

use std::borrow::Cow;

use super::problem::{Phase, Problem};
use crate::findings::{Code, Subject};
use crate::sema::{Function, Sema};
use crate::source::Symbol;
use crate::syntax::ast::Pos;
use crate::target_set::TargetSet;
use crate::toolchain::{Builtin, Target};

pub const EXPLANATION: &str = r#"A builtin needs a target feature that the GPU lacks.

Clang finds this while it generates code, so `-fsyntax-only` and clangd miss it, and so does a build for other
GPUs. Only calls that Clang would emit are reported: not those in unused inline functions, in templates that
nothing instantiates, or behind a constant `if`. A test at run time does not help, since both branches are compiled.

Reported on gfx900:

```opencl
kernel void dot(global int *sum, int a, int b) {
  *sum = __builtin_amdgcn_udot4(a, b, *sum, false);
}
```

Fixed:

```opencl
kernel void dot(global int *sum, int a, int b) {
#if __has_builtin(__builtin_amdgcn_udot4)
  *sum = __builtin_amdgcn_udot4(a, b, *sum, false);
#else
  uint4 products = convert_uint4(as_uchar4(a)) * convert_uint4(as_uchar4(b));
  *sum += products.x + products.y + products.z + products.w;
#endif
}
```

In a library that is built with no GPU named, give the function `__attribute__((target("FEATURE")))` instead.
"#;

/// Those of the targets `among` on which the builtin cannot be used.
pub fn lacking(builtin: &Builtin, targets: &[Target], among: TargetSet) -> TargetSet {
    among.filter(|index| !builtin.features.satisfied_by(&targets[index].features))
}

/// The targets as a function's `target` attribute changes them.
pub fn targets_in<'a>(sema: &mut Sema<'a>, function: Option<&'a Function<'a>>) -> Cow<'a, [Target]> {
    match function.and_then(|function| sema.target_attribute(function)) {
        Some((_, text)) => {
            sema.targets.iter().map(|it| sema.toolchain.with_target_attribute(it, &text).0).collect()
        }
        None => Cow::Borrowed(sema.targets),
    }
}

/// The error for an emitted call.
pub fn check(
    sema: &Sema<'_>,
    name: Symbol,
    at: Pos,
    targets: &[Target],
    among: TargetSet,
) -> Option<Problem> {
    let builtin = sema.toolchain.builtin(name.text())?;
    let failing = lacking(builtin, targets, among);
    if failing.is_empty() {
        return None;
    }
    let message = format!("'{name}' needs target feature {}", builtin.features.text());
    Some(Problem {
        subject: Subject::Builtin(name.to_string()),
        phase: Phase::CodeGeneration,
        ..Problem::error(at, Code::MissingFeature, message, failing)
    })
}
