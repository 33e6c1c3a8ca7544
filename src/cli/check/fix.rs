//! `gfxlint check --fix` and its `--dry-run`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use similar::TextDiff;

use crate::cli::Status;
use crate::cli::session::{Session, conclude};
use crate::cli::terminal::{Terminal, print_to_stderr};
use crate::output::counted;
use crate::project::{Results, identity, shown, write_atomically};
use crate::source::SourceFile;

/// One call can hide the one around it, so a run may bring out more to mend.
const MAX_RUNS: usize = 32;

#[derive(Args)]
#[group(id = "fixing")]
pub struct Fix {
    /// Make the edits that cannot change a result, and report what is left
    #[arg(long)]
    fix: bool,
    /// With --fix: print the edits as a diff, and write nothing
    #[arg(long, requires = "fix", conflicts_with_all = ["format", "write_baseline"])]
    pub dry_run: bool,
}

impl Fix {
    /// Writes the edits if they were asked for, and gives a note that says so.
    pub fn apply(&self, session: &Session) -> Result<Option<String>> {
        if !self.fix {
            return Ok(None);
        }
        let (Fixes(files), _) = Fixes::find(session)?;
        // All are looked at first, so that a refusal leaves every file as it is.
        for (path, mended) in &files {
            mended.require_writable(path).with_context(|| cannot_fix(path))?;
        }
        for (path, mended) in &files {
            write_atomically(path, &mended.after).with_context(|| cannot_fix(path))?;
        }
        let names: Vec<_> = files.keys().map(|path| shown(path)).collect();
        Ok(Some(match names.len() {
            0 => "--fix changed no file".into(),
            count => format!("--fix changed {}: {}", counted(count, "file"), names.join(", ")),
        }))
    }

    /// The status is that of the files as they are.
    pub fn print_diff(&self, session: &Session, terminal: &Terminal) -> Result<Status> {
        let (fixes, unfixed) = Fixes::find(session)?;
        terminal.print(|out| fixes.write_diff(out))?;
        print_to_stderr(&format!("--fix would change {}.\n", counted(fixes.0.len(), "file")));
        Ok(conclude(&unfixed, terminal))
    }
}

/// The mended files by their real paths. Until they are saved, they are only buffers of the session.
#[derive(Default)]
struct Fixes(BTreeMap<PathBuf, Mended>);

/// Bytes, so that the encoding stays as it is.
struct Mended {
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Fixes {
    /// Mends all that can be mended. It also gives the results from before that.
    fn find(session: &Session) -> Result<(Self, Results)> {
        let (mut fixes, unfixed) = (Self::default(), session.run()?);
        if fixes.add(&unfixed, session)? {
            for _ in 1..MAX_RUNS {
                if !fixes.add(&session.run()?, session)? {
                    break;
                }
            }
        }
        Ok((fixes, unfixed))
    }

    /// Says whether there was anything to add.
    fn add(&mut self, results: &Results, session: &Session) -> Result<bool> {
        let mut by_file = BTreeMap::new();
        for insertion in results.findings.values().flatten().flat_map(|occurrence| &occurrence.fix) {
            let entry = by_file.entry(identity(&insertion.file.path));
            // A macro or a header has the same insertions for each of its uses.
            let (_, insertions) = entry.or_insert((&insertion.file, BTreeSet::new()));
            insertions.insert((insertion.offset as usize, insertion.text.as_str()));
        }
        for (path, (checked, insertions)) in &by_file {
            let text = self.mend(path, checked, insertions).with_context(|| cannot_fix(path))?;
            session.workspace.set_buffer(path, text);
        }
        Ok(!by_file.is_empty())
    }

    /// Gives the new text.
    fn mend(
        &mut self,
        path: &Path,
        checked: &SourceFile,
        insertions: &BTreeSet<(usize, &str)>,
    ) -> Result<String> {
        let decode = |bytes: &[u8]| SourceFile::decode(path.into(), bytes.into()).map(|file| file.text);
        let Mended { before, after: old } = match self.0.remove(path) {
            Some(mended) => mended,
            None => fs::read(path).map(|bytes| Mended { before: bytes.clone(), after: bytes })?,
        };
        ensure!(decode(&old)? == checked.text, "the file on disk is not the text that was checked");
        let (mut after, mut copied) = (Vec::new(), 0);
        for &(offset, text) in insertions {
            after.extend([&old[copied..offset], text.as_bytes()].concat());
            copied = offset;
        }
        after.extend(&old[copied..]);
        let text = decode(&after)?;
        self.0.insert(path.into(), Mended { before, after });
        Ok(text)
    }

    /// As `git apply` and `patch -p1` take it.
    fn write_diff(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0.iter().try_for_each(|(path, Mended { before, after })| {
            let name = shown(path);
            let diff = TextDiff::from_lines(&before[..], &after[..]);
            diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_writer(&mut *out)
        })
    }
}

impl Mended {
    fn require_writable(&self, path: &Path) -> Result<()> {
        ensure!(!fs::metadata(path)?.permissions().readonly(), "it is read-only");
        ensure!(fs::read(path)? == self.before, "it changed during the run");
        Ok(())
    }
}

fn cannot_fix(path: &Path) -> String {
    format!("cannot fix '{}'", shown(path))
}
