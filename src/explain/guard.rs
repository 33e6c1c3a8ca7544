//! Conditions for `#if` that keep code from the GPUs that cannot build it.

use super::fleet::Fleet;
use crate::toolchain::{Builtin, Target};

/// `__has_builtin` where it tells the truth on every GPU, and otherwise the macros of the GPUs that build the call.
pub fn builtin_guard(builtin: &Builtin, fleet: &Fleet) -> Option<String> {
    let has_builtin = format!("__has_builtin({})", builtin.name);
    let builds = |target: &Target| fleet.toolchain.builds(builtin, target);
    if fleet.targets().all(|target| builtin.features.satisfied_by(&target.features) == builds(target)) {
        return Some(has_builtin);
    }
    let macros = any_defined(&fleet.macros_where(builds))?;
    // No macro tells the wave size in every version.
    let needs_wave_size = builtin.features.names().any(|name| name.starts_with("wavefrontsize"));
    Some(match (needs_wave_size, macros.contains("||")) {
        (false, _) => macros,
        (true, false) => format!("{has_builtin} && {macros}"),
        (true, true) => format!("{has_builtin} && ({macros})"),
    })
}

/// `None` for no macros.
pub fn any_defined(macros: &[String]) -> Option<String> {
    let tests: Vec<_> = macros.iter().map(|name| format!("defined({name})")).collect();
    (!tests.is_empty()).then(|| tests.join(" || "))
}
