//! `--diff`, `--since-clang` and `--since-rocm`: a baseline that is made on the spot, by checking an earlier state.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;

use super::git::Changes;
use super::{NEW_FINDINGS, check_files, sources_called};
use crate::analysis::{self, Job};
use crate::cli::session::Session;
use crate::preprocess::Workspace;
use crate::project::{Baseline, Earlier, FileKind, Provenance, Results, Source, Version, identity};
use crate::source::SourceFile;

#[derive(Args)]
pub struct Since {
    /// Report only what has been broken since this git revision
    #[arg(long, value_name = "REF", conflicts_with = "write_baseline", help_heading = NEW_FINDINGS)]
    diff: Option<String>,
    /// Report only what this version of Clang does not report as well
    #[arg(long, value_name = "VERSION", conflicts_with = "write_baseline", help_heading = NEW_FINDINGS)]
    since_clang: Option<String>,
    /// The same for a ROCm release
    #[arg(long, value_name = "RELEASE", help_heading = NEW_FINDINGS)]
    #[arg(conflicts_with_all = ["write_baseline", "since_clang"])]
    since_rocm: Option<String>,
}

pub struct EarlierState {
    /// As in "since Clang 19".
    pub name: String,
    changes: Changes,
    version: Option<Version>,
}

impl Since {
    /// `None` if none was asked for. The repository is the one around `folder`.
    pub fn state(&self, folder: &Path) -> Result<Option<EarlierState>> {
        let (mut names, mut changes, mut version) = (Vec::new(), Changes::default(), None);
        if let Some(revision) = &self.diff {
            changes = Changes::since(revision, folder)?;
            names.push(format!("{revision} ({:.10})", changes.commit));
        }
        if let Some(clang) = &self.since_clang {
            version = Some(Version::parse_clang(clang)?);
            names.push(format!("Clang {clang}"));
        }
        if let Some(release) = &self.since_rocm {
            version = Some(Version::parse_rocm(release)?);
            names.push(format!("ROCm {release}"));
        }
        Ok((!names.is_empty()).then(|| EarlierState { name: names.join(" with "), changes, version }))
    }
}

impl EarlierState {
    /// Checks it as far as it bears on today's `results`. A source that cannot be checked there excuses nothing.
    pub fn baseline(self, results: &Results, session: &Session) -> Baseline {
        let sources = self.sources(results, session);
        let workspace = Workspace::default();
        for (path, text) in &self.changes.old_texts {
            workspace.set_buffer(path, text.clone());
        }
        // For standard input.
        for source in &sources {
            if let Some(file) = &source.text {
                workspace.set_buffer(&source.path, file.text.clone());
            }
        }
        let project = session.project.as_of(Earlier { texts: self.changes.old_texts, version: self.version });
        // Under the kind of today's jobs, the two states would keep replacing each other's entries.
        let analyse = |job: &Job| session.cache.get_or_analyse(&workspace, job, "earlier", analysis::check);
        Baseline::of(&check_files(sources, &project, &analyse))
    }

    /// Those that do not pass today, or all if there are findings that stop no build and so belong to no source. A
    /// new source may be a deleted one under another name.
    fn sources(&self, results: &Results, session: &Session) -> Vec<Source> {
        let obstacles = results.outcomes.iter().flat_map(|outcome| &outcome.obstacles);
        let has_harmless = BTreeSet::from_iter(obstacles.map(|it| &it.key)).len() < results.findings.len();
        let concerned =
            results.outcomes.iter().filter(|outcome| has_harmless || !outcome.obstacles.is_empty());
        let mut sources = sources_called(concerned.map(|outcome| outcome.file.as_str()).collect(), session);
        let Changes { commit, old_texts, .. } = &self.changes;
        if commit.is_empty() {
            return sources;
        }
        if sources.extract_if(.., |source| self.changes.is_added(&source.path)).count() > 0 {
            let deleted = old_texts.keys().filter(|path| FileKind::of(path).is_some() && !path.exists());
            sources.extend(deleted.map(|path| Source::new(path.clone(), Provenance::Found)));
        }
        for source in &mut sources {
            let old_text = old_texts.get(&identity(&source.path));
            source.text = old_text.map(|text| Arc::new(SourceFile::new(source.path.clone(), text.clone())));
        }
        sources
    }
}
