//! Who calls whom across files, by name alone. It finds the kernels that a library's function holds back.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::project::cache::pack_fields;

#[derive(Default)]
pub struct Callers {
    by_callee: FxHashMap<&'static str, FxHashSet<&'static str>>,
    kernels: FxHashSet<&'static str>,
}

pack_fields!(Callers: by_callee, kernels);

impl Callers {
    pub fn add(
        &mut self,
        caller: &'static str,
        is_kernel: bool,
        callees: impl Iterator<Item = &'static str>,
    ) {
        if is_kernel {
            self.kernels.insert(caller);
        }
        for callee in callees {
            self.by_callee.entry(callee).or_default().insert(caller);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.kernels.extend(other.kernels);
        for (callee, callers) in other.by_callee {
            self.by_callee.entry(callee).or_default().extend(callers);
        }
    }

    pub fn kernels_leading_to(&self, function: &str) -> BTreeSet<&'static str> {
        let (mut pending, mut found) = (vec![function], BTreeSet::new());
        while let Some(callee) = pending.pop() {
            for &caller in self.by_callee.get(callee).into_iter().flatten() {
                if found.insert(caller) {
                    pending.push(caller);
                }
            }
        }
        found.retain(|name| self.kernels.contains(name));
        found
    }
}
