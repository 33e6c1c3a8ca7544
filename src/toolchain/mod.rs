//! What each Clang version knows: typed queries over the tables in `builtins/`.
//!
//! The tables are embedded as text and read on first use, so a run pays only for what it asks.

mod attribute;
mod backend;
mod builtin;
mod features;
mod host;
mod instructions;
mod intrinsic;
mod mode;
mod overlay;
mod predefined;
mod processor;
mod queries;
mod signature;
pub mod table;
mod target;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

pub(crate) use attribute::AttributeProblem;
pub(crate) use backend::BackendFailure;
pub use backend::{NumberKind, Operand, Trigger};
pub use builtin::{BUILTIN_PREFIX, Builtin};
pub(crate) use features::FeatureExpr;
pub use features::FeatureSet;
pub use instructions::{ENCODINGS, Instruction};
pub(crate) use intrinsic::Intrinsic;
pub use intrinsic::{INTRINSIC_NAME, INTRINSIC_PREFIX, intrinsic_family, overload_name};
pub use overlay::Overlay;
pub(crate) use predefined::{gpu_macros, is_gpu_macro};
pub(crate) use processor::Processor;
pub use queries::Query;
pub(crate) use signature::Signature;
pub use signature::{Opaque, Param, Scalar, Type, TypeKind, Width};
pub use table::IsaVersion;
use table::{Table, embedded};
pub(crate) use target::{ADDED_FEATURES, PORTABLE, TargetError};
pub use target::{NO_PROCESSOR, Target};

pub const DEFAULT_VERSION: u8 = 22;

static RELEASES: Table<2> = embedded!("versions");

/// The major versions of Clang that have tables, oldest first.
pub static VERSIONS: LazyLock<Vec<u8>> =
    LazyLock::new(|| TOOLCHAINS.iter().map(|toolchain| toolchain.version).collect());

static TOOLCHAINS: LazyLock<Vec<Arc<Toolchain>>> = LazyLock::new(|| {
    let toolchain = |[release, major]: [&'static str; 2]| Toolchain {
        version: major.parse().expect("a version is a number"),
        id: next_id(),
        release,
        overlays: Vec::new(),
        major,
        builtins: OnceLock::new(),
        processors: OnceLock::new(),
        feature_changes: Vec::new(),
    };
    RELEASES.rows().map(toolchain).map(Arc::new).collect()
});

fn next_id() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// One Clang version, perhaps with a user's overlay.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub version: u8,
    /// The release that the tables were derived from, such as `22.1.8`.
    pub release: &'static str,
    /// The texts that were laid over the tables, in order.
    pub overlays: Vec<String>,
    id: u32,
    /// The version as the tables spell it.
    major: &'static str,
    builtins: OnceLock<Vec<Builtin>>,
    processors: OnceLock<processor::ProcessorTables>,
    feature_changes: Vec<overlay::FeatureChange>,
}

impl Toolchain {
    pub fn get(version: u8) -> Option<Arc<Self>> {
        TOOLCHAINS.iter().find(|toolchain| toolchain.version == version).cloned()
    }

    /// Differs between versions and between overlays, so it can key a cache.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Whether a row's condition on the version holds.
    fn is_among(&self, versions: &str) -> bool {
        table::admits(versions, self.major)
    }
}
