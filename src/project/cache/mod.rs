//! Keeps each job's result on disk, for a later run in which the job would read the same.
//!
//! Jobs are planned afresh in every run, and reports are reviewed afresh, so settings, build files and suppressions
//! need no thought here. An entry is named after the program and the job. It lists the questions that the analysis
//! asked of the files and of the checkout, with a fingerprint of the answers. A later run asks them again, and takes
//! the result if the fingerprint is the same. No source's timestamp is trusted.

mod checkout;
pub mod entry;
mod pack;
mod store;

use std::env;
use std::hash::Hash;

use etcetera::BaseStrategy;
pub use pack::{Pack, Packer, Unpacker};
pub(crate) use pack::{pack_fields, pack_plainly};
use store::Store;
use xxhash_rust::xxh3::Xxh3Default;

use crate::analysis::Job;
use crate::preprocess::{self, Workspace};

const SIZE_LIMIT: u64 = 256 << 20;

pub struct DiskCache {
    /// `None` if the cache is turned off, or has no place.
    store: Option<Store>,
    /// It has been given what all keys of this process share.
    key_start: Xxh3Default,
}

impl DiskCache {
    pub fn of_user() -> Self {
        let mut key_start = Xxh3Default::new();
        let store = user_store().filter(|_| hash_process(&mut key_start).is_some());
        Self { store, key_start }
    }

    /// What `analyse` gives, which must read only through its arguments. `kind` tells one such function from another.
    pub fn get_or_analyse<T: Pack>(
        &self,
        workspace: &Workspace,
        job: &Job,
        kind: impl Hash,
        analyse: impl FnOnce(&Workspace, &Job) -> Result<T, preprocess::Error>,
    ) -> Result<T, preprocess::Error> {
        let Some(store) = &self.store else { return analyse(workspace, job) };
        let key = self.key(job, kind);
        if let Some(result) = store.read(key).and_then(|entry| entry::recall(workspace, job, &entry)) {
            return Ok(result);
        }
        let (result, entry) = entry::record(workspace, job, analyse)?;
        // A cache that cannot be written costs only time.
        _ = store.write(key, entry);
        Ok(result)
    }

    fn key(&self, job: &Job, kind: impl Hash) -> u128 {
        let Job { path, options, toolchain, targets } = job;
        let mut hasher = self.key_start.clone();
        (kind, toolchain.version, &toolchain.overlays, targets).hash(&mut hasher);
        // Their own hashes have an address in them, and take `a/./b` for `a/b`.
        format!("{path:?} {options:?}").hash(&mut hasher);
        hasher.digest128()
    }
}

fn user_store() -> Option<Store> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    if variable("GFXLINT_NO_CACHE").is_some_and(|value| value != "0") {
        return None;
    }
    let folder = match variable("GFXLINT_CACHE_DIR") {
        Some(folder) => folder.into(),
        None => etcetera::choose_base_strategy().ok()?.cache_dir().join("gfxlint"),
    };
    Some(Store::new(folder.join("results"), SIZE_LIMIT))
}

/// Hashes the program and the working directory, if it can find them.
fn hash_process(hasher: &mut Xxh3Default) -> Option<()> {
    // Hashing the program's content would take longer than checking a small file.
    let program = env::current_exe().ok()?;
    let built = program.metadata().ok()?;
    (env!("CARGO_PKG_VERSION"), program, built.len(), built.modified().ok()?).hash(hasher);
    env::current_dir().ok()?.hash(hasher);
    Some(())
}
