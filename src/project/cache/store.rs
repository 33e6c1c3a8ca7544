//! A folder of entries by key, of bounded size, that several processes may use at once.
//!
//! The entries are spread over 256 subfolders, each with its share of the limit. So a run that writes one entry lists
//! only one small folder to keep the bound.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const SUBFOLDERS: u64 = 256;
/// A file takes whole blocks on disk.
const BLOCK_SIZE: u64 = 4096;

pub struct Store {
    folder: PathBuf,
    subfolder_limit: u64,
    /// The subfolders to trim at the end.
    grown: Mutex<BTreeSet<PathBuf>>,
}

impl Store {
    pub fn new(folder: PathBuf, size_limit: u64) -> Self {
        Self { folder, subfolder_limit: size_limit / SUBFOLDERS, grown: Mutex::default() }
    }

    /// `None` if the entry is missing or damaged.
    pub fn read(&self, key: u128) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.place_of(key).1).ok()?;
        let stored_checksum = bytes.split_off(bytes.len().checked_sub(size_of::<u64>())?);
        (stored_checksum == checksum(key, &bytes)).then_some(bytes)
    }

    /// A reader sees the old entry or the new one. There is no flush to the disk, since the checksum shows what a
    /// crash has cut short.
    pub fn write(&self, key: u128, mut bytes: Vec<u8>) -> io::Result<()> {
        bytes.extend(checksum(key, &bytes));
        if bytes.len() as u64 > self.subfolder_limit {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let (subfolder, path) = self.place_of(key);
        fs::create_dir_all(&subfolder)?;
        self.grown.lock().unwrap_or_else(PoisonError::into_inner).insert(subfolder.clone());
        let mut file = NamedTempFile::new_in(subfolder)?;
        file.write_all(&bytes)?;
        file.persist(path)?;
        Ok(())
    }

    /// The subfolder and the file.
    fn place_of(&self, key: u128) -> (PathBuf, PathBuf) {
        let subfolder = self.folder.join(format!("{:02x}", key as u64 % SUBFOLDERS));
        let path = subfolder.join(format!("{key:032x}"));
        (subfolder, path)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        for subfolder in self.grown.get_mut().unwrap_or_else(PoisonError::into_inner).iter() {
            trim(subfolder, self.subfolder_limit);
        }
    }
}

/// It depends on the key, so that one entry cannot pass for another.
fn checksum(key: u128, bytes: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(bytes, (key >> 64) as u64).to_le_bytes()
}

/// Removes the oldest files until the rest fit. Another process may be doing the same, so failures are passed over.
fn trim(folder: &Path, limit: u64) {
    let with_metadata = |entry: DirEntry| Some((entry.metadata().ok()?, entry));
    let mut files: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(with_metadata).collect();
    files.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
    let mut size = 0;
    for (metadata, entry) in files {
        size += metadata.len().max(1).next_multiple_of(BLOCK_SIZE);
        if size > limit {
            _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn the_oldest_entries_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Store::new(folder.path().into(), 3 * BLOCK_SIZE * SUBFOLDERS);
        let keys = [0, 1, 2, 3, 4].map(|number| number * u128::from(SUBFOLDERS));
        for key in keys {
            let store = open();
            store.write(key, vec![7]).unwrap();
            let file = File::options().write(true).open(store.place_of(key).1).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(key as u64)).unwrap();
        }
        assert_eq!(keys.map(|key| open().read(key).is_some()), [false, false, true, true, true]);
        assert!(open().write(0, vec![7; 4 * BLOCK_SIZE as usize]).is_err());
    }

    #[test]
    fn an_entry_cannot_pass_for_another() {
        let folder = tempfile::tempdir().unwrap();
        let (store, other) = (Store::new(folder.path().into(), u64::MAX), 1 << 100);
        store.write(0, vec![7]).unwrap();
        fs::copy(store.place_of(0).1, store.place_of(other).1).unwrap();
        assert_eq!((store.read(0), store.read(other)), (Some(vec![7]), None));
    }
}
