//! Notices when files that decide the settings change on disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::settings::Settings;
use crate::project::{CONFIG_NAME, DATABASE_NAME, database_places};

/// Polls, because many editors cannot watch files for a server, and none watches outside its workspace.
#[derive(Default)]
pub struct Watcher {
    /// The time and size of each file, or `None` while it does not exist.
    seen: FxHashMap<PathBuf, Option<(SystemTime, u64)>>,
}

impl Watcher {
    /// Watches every file that decides the settings at `path`, or would if it existed. Each is noted before it is
    /// read, so that no change can fall in between.
    pub fn watch_settings(&mut self, path: &Path, settings: &Settings) {
        let folder = path.parent().unwrap_or(path);
        for file in folder.ancestors().map(|above| above.join(CONFIG_NAME)).chain(database_places(folder)) {
            self.watch(file);
        }
        let Ok(config) = settings.project.config_for(path) else { return };
        if let Some(location) = &config.compile_commands {
            self.watch(if location.is_file() { location.clone() } else { location.join(DATABASE_NAME) });
        }
        for overlay in config.settings_for(&[path]).into_iter().flat_map(|settings| &settings.builtins) {
            self.watch(overlay.clone());
        }
    }

    pub fn watch(&mut self, path: PathBuf) {
        self.seen.entry(path).or_insert_with_key(|path| stamp(path));
    }

    pub fn saw_change(&self) -> bool {
        self.seen.iter().any(|(path, seen)| stamp(path) != *seen)
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
