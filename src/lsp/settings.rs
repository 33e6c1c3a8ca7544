//! The project's configuration and compile commands, as an editor needs them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::project::{Plan, Project, Provenance, Request, Source};
use crate::source::SourceFile;

pub struct Planned {
    pub plan: Plan,
    /// What is wrong with the settings, in which case the plan is that of the defaults.
    pub complaint: Option<String>,
}

#[derive(Default)]
pub struct Settings {
    pub project: Project,
}

impl Settings {
    /// The jobs for a file; none if it is excluded or is host code, since editors send every C++ file.
    pub fn plan(&self, path: &Path, text: Option<Arc<SourceFile>>) -> Planned {
        let source = Source { path: path.into(), provenance: Provenance::Found, text };
        match self.configured_plan(&source) {
            Ok(plan) => Planned { plan, complaint: None },
            Err(error) => {
                let defaults = Project::new(Request { isolated: true, ..Request::default() });
                let complaint = format!("gfxlint uses its defaults until this is fixed: {error:#}");
                Planned { plan: defaults.plan(&source).unwrap_or_default(), complaint: Some(complaint) }
            }
        }
    }

    fn configured_plan(&self, source: &Source) -> Result<Plan> {
        let is_excluded = self.project.config_for(&source.path)?.excludes(&source.path);
        if is_excluded { Ok(Plan::default()) } else { self.project.plan(source) }
    }

    /// The files of the compile commands that apply at `path`.
    pub fn compiled_files(&self, path: &Path) -> Vec<PathBuf> {
        let database = self.project.database_for(path).ok().flatten();
        database.iter().flat_map(|database| database.files()).collect()
    }
}
