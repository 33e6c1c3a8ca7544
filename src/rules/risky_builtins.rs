//! The builtins of a file that may fail on some of its targets.

use rustc_hash::FxHashMap;

use super::check::File;
use super::{missing_feature, target_attribute};
use crate::sema::{Program, Sema};
use crate::source::Symbol;
use crate::syntax::ast::Pos;
use crate::target_set::TargetSet;
use crate::toolchain::Builtin;

pub struct RiskyBuiltins {
    /// Sorted.
    pub sites: Vec<Pos>,
    targets: FxHashMap<Symbol, TargetSet>,
}

/// Where the front end takes a builtin. Under a `target` attribute, a target can be in both.
pub struct Support {
    pub may_have: TargetSet,
    pub may_lack: TargetSet,
}

impl RiskyBuiltins {
    /// `risk` gives the targets on which a call of the builtin may fail.
    pub fn of(file: &File<'_>, risk: impl Fn(&Builtin, Support) -> TargetSet) -> Self {
        let Program { toolchain, targets, options, .. } = file.program;
        let (all, features_vary) = (TargetSet::all(targets.len()), target_attribute::is_used(file));
        let risky = |name: Symbol| {
            let builtin = toolchain.builtin(name.text()).filter(|_| !options.hip_host_side)?;
            let lacking = missing_feature::lacking(builtin, targets, all);
            let support = match features_vary && !builtin.features.is_empty() {
                true => Support { may_have: all, may_lack: all },
                false => Support { may_have: all - lacking, may_lack: lacking },
            };
            Some((name, risk(builtin, support))).filter(|(_, targets)| !targets.is_empty())
        };
        let targets: FxHashMap<_, _> = file.builtin_names().filter_map(risky).collect();
        Self { sites: file.positions_of(targets.keys().copied()), targets }
    }

    /// For the name at one of the sites.
    pub fn is_risky(&self, sema: &Sema<'_>, name: Symbol) -> bool {
        self.targets[&name].intersects(sema.alike.get())
    }
}
