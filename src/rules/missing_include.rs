//! A header that was not found.

use super::check::Rule;
use crate::findings::Code;

pub const RULE: Rule = Rule::new(Code::MissingInclude, EXPLANATION);

const EXPLANATION: &str = r#"A header was not found, so the result may be incomplete.

The check goes on without it, and misses any call that it holds. Name its folder with `-I`, in `gfxlint.toml`, or
through `compile_commands.json`; a header that the build generates has to be generated first. Standard and ROCm
headers are not reported here, because built-in declarations stand in for them.

Reported on gfx90a:

```opencl
#include "local_tuning.h"
```

Fixed:

```opencl
#if __has_include("local_tuning.h")
#include "local_tuning.h"
#endif
```
"#;
