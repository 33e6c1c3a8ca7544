//! A condition on a GPU macro that the Clang version never defines.

use super::check::{Check, File, Output, Rule, Site};
use super::problem::Problem;
use super::unknown_builtin;
use crate::findings::Code;
use crate::preprocess::{is_stale_gpu_macro, resembles_processor_macro};
use crate::sema::Sema;
use crate::source::sym;
use crate::syntax::ast::Pos;

pub const RULE: Rule = Rule::new(Code::StaleGuard, EXPLANATION).checked_by(start);

const EXPLANATION: &str = r"An `#if` tests a GPU macro that this version of Clang never defines.

An undefined macro reads as 0, so the wrong branch is compiled without a word. `__AMDGCN_WAVEFRONT_SIZE` is gone
from Clang 22, and names such as `__gfx11__` never existed: the macros of a generation are in capitals. Macros that
the project defines, those of another version's GPUs, and conditions in system headers are left alone.

Reported on gfx1100:

```opencl
#if defined(__gfx11__)
#define LANES 32
#endif
```

Fixed:

```opencl
#if defined(__GFX11__)
#define LANES 32
#endif
```
";

/// The preprocessor finds the guards. These are the uses of such a macro outside a condition, which do not compile.
struct StaleNames(Vec<Pos>);

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    let program = file.program;
    // `const int __gfx940__ = 0;` gives the name a meaning again.
    let is_declared = |name| {
        program.outline.named(name).next().is_some()
            || file.mentions.of(name).any(|at| program.stream.symbol_at(at + 1) == sym::ASSIGN)
    };
    let stale = file.reserved_names().filter(|&name| {
        // Another GPU's macro is no more defined here than one that no GPU has.
        let is_another_gpus = resembles_processor_macro(name.text()) && name.text().ends_with("__");
        (is_another_gpus || is_stale_gpu_macro(name, program.toolchain)) && !is_declared(name)
    });
    let mut sites = file.positions_of(stale);
    sites.retain(|&at| !program.unit.in_system_header(at));
    Box::new(StaleNames(sites))
}

impl Check<'_> for StaleNames {
    fn sites(&self) -> &[Pos] {
        &self.0
    }

    fn at_site<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        let message = unknown_builtin::undeclared(site.name.text());
        out.report(Problem::error(site.at, Code::CompileError, message, sema.alike.get()));
    }
}
