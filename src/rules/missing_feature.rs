//! A builtin that needs a feature that the target lacks.

use std::borrow::Cow;

use super::bad_argument;
use super::check::{Check, File, Form, Output, Rule, Site};
use super::problem::{Phase, Problem};
use super::risky_builtins::RiskyBuiltins;
use crate::findings::{Code, Subject};
use crate::reach::{Use, Used};
use crate::sema::{Function, Sema};
use crate::source::Symbol;
use crate::syntax::ast::Pos;
use crate::target_set::TargetSet;
use crate::toolchain::{Builtin, Target};

pub const RULE: Rule = Rule::new(Code::MissingFeature, EXPLANATION).checked_by(start);

const EXPLANATION: &str = r#"A builtin needs a target feature that the GPU lacks.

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

struct MissingFeatures(RiskyBuiltins);

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    Box::new(MissingFeatures(RiskyBuiltins::of(file, |_, support| support.may_lack)))
}

impl Check<'_> for MissingFeatures {
    fn sites(&self) -> &[Pos] {
        &self.0.sites
    }

    fn at_site<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        if !matches!(site.form, Form::BuiltinName) && self.0.is_risky(sema, site.name) {
            out.follow(site.at, Phase::CodeGeneration);
        }
    }

    fn in_instance<'s>(&mut self, sema: &mut Sema<'s>, used: Use<'s>, out: &mut Output) {
        if let (Used::Builtin(call, _), true) = (used.what, used.certainty.may_be_emitted()) {
            let start = bad_argument::start_of_call(sema, call);
            out.problems.extend(problem(sema, call.name, start, used.function));
        }
    }

    fn if_reached<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        let start = site.call().map_or(site.at, |call| bad_argument::start_of_call(sema, call));
        out.problems.extend(problem(
            sema,
            site.name,
            start,
            site.call().and_then(|call| call.scope.function()),
        ));
    }
}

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
fn problem<'a>(
    sema: &mut Sema<'a>,
    name: Symbol,
    at: Pos,
    caller: Option<&'a Function<'a>>,
) -> Option<Problem> {
    let builtin = sema.toolchain.builtin(name.text())?;
    let failing = lacking(builtin, &targets_in(sema, caller), sema.alike.get());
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
