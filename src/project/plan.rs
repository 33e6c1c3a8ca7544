//! The jobs that check one source.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::Project;
use super::candidate::{Candidate, Role};
use super::command::{Command, Destination};
use super::database::Database;
use super::discovery::Source;
use super::file_kind::FileKind;
use super::flags::{Flags, language_named};
use super::gpus::{Gpu, GpuChoice};
use super::layers::Layers;
use super::paths::shown;
use super::review::{Policy, Reviewer};
use super::signs::assembly_target;
use super::targets::{Rejection, Targets};
use super::variants::{Setup, Variant};
use super::versions::Version;
use crate::analysis::Job;
use crate::options::Language;
use crate::target_set::TargetSet;
use crate::toolchain::Toolchain;

const LONE_HEADER_NOTE: &str =
    "a header checked alone is treated as a library: its templates are not instantiated";

#[derive(Default)]
pub struct Plan {
    /// Empty if the source was only found, and is not for AMD GPUs.
    pub jobs: Vec<Job>,
    pub rejections: Vec<Rejection>,
    /// What the summary should say.
    pub notes: Vec<String>,
    policy: Policy,
}

impl Plan {
    pub fn reviewer<'a>(&'a self, job: &'a Job) -> Reviewer<'a> {
        Reviewer::new(&self.policy, job)
    }
}

impl Project {
    pub fn plan(&self, source: &Source) -> Result<Plan> {
        let config = self.config_for(&source.path)?;
        let mut planner = Planner {
            project: self,
            path: &source.path,
            candidate: Candidate::new(source),
            layers: Layers::new(&source.path, &config, &self.request.settings),
            database: self.database_for(&source.path)?,
            plan: Plan { policy: Policy::new(config.clone(), &self.request), ..Plan::default() },
        };
        planner.fill()?;
        Ok(planner.plan)
    }
}

struct Planner<'a> {
    project: &'a Project,
    path: &'a Path,
    candidate: Candidate<'a>,
    layers: Layers<'a>,
    database: Option<Arc<Database>>,
    plan: Plan,
}

impl Planner<'_> {
    fn fill(&mut self) -> Result<()> {
        let mut commands = match &self.database {
            Some(database) => database.commands(self.path)?,
            None => Vec::new(),
        };
        let destination = commands.first().map(|command| command.destination);
        if destination.is_some_and(|destination| self.skips_missing_file(destination)) {
            return Ok(());
        }
        let chosen_language = self.chosen_language()?;
        let role = if chosen_language.is_some() { Role::Device } else { self.candidate.role(destination)? };
        if role == Role::Host {
            return Ok(());
        }
        self.plan.policy.may_be_host_code = role == Role::MaybeHost;

        let language = self.settle_language(chosen_language, &mut commands)?;
        if language == Language::Hip && self.candidate.kind.is_some_and(FileKind::is_header) {
            self.plan.notes.push(LONE_HEADER_NOTE.into());
        }
        let toolchains = self.toolchains()?;
        for variant in self.variants(commands, language)? {
            self.add_variant(&variant, language, &toolchains)?;
        }
        Ok(())
    }

    /// A database may be older than the last change to the project, or list files that the build will generate.
    fn skips_missing_file(&mut self, destination: Destination) -> bool {
        let is_missing = self.candidate.source.text.is_none() && matches!(self.path.try_exists(), Ok(false));
        if let Some(database) =
            self.database.as_ref().filter(|_| is_missing && destination != Destination::Other)
        {
            let (file, database) = (shown(self.path), shown(&database.path));
            self.plan.notes.push(format!("'{file}' in {database} does not exist, and was skipped"));
        }
        is_missing
    }

    /// The language of the user's own `-x`.
    fn chosen_language(&self) -> Result<Option<Language>> {
        let among_flags = self.layers.apply_to(Flags::default())?.language.map(|name| {
            language_named(&name)
                .with_context(|| format!("cannot check the language '{name}'; give -x c, cl or hip"))
        });
        let chosen = self.project.request.language.or(among_flags.transpose()?);
        Ok(chosen.filter(|_| self.candidate.takes_any_language()))
    }

    /// A file without `commands` borrows some in its language. If it has none of its own, it takes theirs.
    fn settle_language(&mut self, chosen: Option<Language>, commands: &mut Vec<Command>) -> Result<Language> {
        let language_of = |commands: &[Command]| commands.first().and_then(|command| command.language);
        let own = match chosen.or(language_of(commands)) {
            None => self.candidate.language()?,
            stated => stated,
        };
        if let Some(database) = &self.database {
            if commands.is_empty() {
                *commands = database.borrow_commands(self.path, own)?;
            }
            if !commands.is_empty() && self.project.request.database.is_none() {
                self.plan.notes.push(format!("compile commands were taken from {}", shown(&database.path)));
            }
        }
        match own.or(language_of(commands)) {
            Some(language) => Ok(language),
            None if self.candidate.is_source_text() => Ok(Language::C),
            None => bail!(
                "cannot tell the language of '{}' from its name; give -x c, cl or hip",
                shown(self.path)
            ),
        }
    }

    /// Oldest first.
    fn toolchains(&mut self) -> Result<Vec<Arc<Toolchain>>> {
        let mut versions = self.layers.versions().map_or(vec![Version::default()], Vec::from);
        self.plan.notes.extend(versions.iter().filter_map(Version::caveat));
        versions.sort_by_key(|version| version.clang);
        versions.dedup_by_key(|version| version.clang);
        let overlays = self.layers.overlays();
        let toolchain = |version: &Version| {
            self.project.toolchains.get((version.clang, overlays.clone()), || version.toolchain(&overlays))
        };
        versions.iter().map(toolchain).collect()
    }

    fn variants(&self, commands: Vec<Command>, language: Language) -> Result<Vec<Variant>> {
        let mut bases: Vec<_> = commands.into_iter().map(|command| command.flags).collect();
        if bases.is_empty() {
            bases.push(Flags::default());
        }
        let mut commands = Vec::new();
        for base in bases {
            let mut flags = self.layers.apply_to(base)?;
            if language == Language::OpenCl && flags.is_opencl_cpp() {
                bail!("cannot check '{}': C++ for OpenCL is not supported", shown(self.path));
            }
            if language == Language::Hip && self.is_plain_cpp(&flags)? {
                flags.leave_out_hip();
            }
            commands.push(flags);
        }
        Variant::all_of(&commands, language)
    }

    /// Whether C++ is compiled straight for an AMD GPU. Read as HIP, all its functions would be the host's.
    fn is_plain_cpp(&self, flags: &Flags) -> Result<bool> {
        let is_called_hip = flags.names_gpu_language()
            || self.project.request.language.is_some()
            || self.candidate.kind.is_some_and(FileKind::is_for_gpus);
        Ok(flags.has_amd_triple() && !is_called_hip && !self.candidate.signs()?.is_hip())
    }

    fn add_variant(
        &mut self,
        variant: &Variant,
        language: Language,
        toolchains: &[Arc<Toolchain>],
    ) -> Result<()> {
        let choices = self.gpu_choices(variant, language)?;
        choices.iter().try_for_each(|choice| choice.require_in(toolchains))?;
        for toolchain in toolchains {
            for choice in choices.iter().filter(|choice| !choice.is_in(toolchain)) {
                let clang = toolchain.version;
                self.plan.notes.push(format!("Clang {clang} has no {choice}, so that pair was skipped"));
            }
            for (setup, gpus) in variant.divide(Gpu::all_of(&choices, toolchain)) {
                self.add_jobs(setup, &gpus, toolchain)?;
            }
        }
        Ok(())
    }

    /// By the precedence in `docs/gpus.md`. An empty list stands for the default GPUs.
    fn gpu_choices(&self, variant: &Variant, language: Language) -> Result<Vec<GpuChoice>> {
        if self.project.request.settings.gpus.is_empty() && !variant.gpus.is_empty() {
            let choices: Result<_> = variant.gpus.iter().map(|name| GpuChoice::parse(name)).collect();
            return choices.context("in the compile flags");
        }
        if let Some(choices) = self.layers.gpus() {
            return Ok(choices.into());
        }
        let declared = match language {
            Language::Assembly | Language::AssemblyWithPreprocessor => {
                assembly_target(self.candidate.text()?)
            }
            _ => None,
        };
        Ok(declared.and_then(|name| GpuChoice::parse(&name).ok()).into_iter().collect())
    }

    fn add_jobs(&mut self, setup: &Setup, gpus: &[Gpu], toolchain: &Arc<Toolchain>) -> Result<()> {
        let key = (toolchain.id(), gpus.into(), setup.features.clone());
        let make = || Targets::new(toolchain, gpus, &setup.features).map(Arc::new);
        let targets = self.project.targets.get(key, make)?;
        self.plan.rejections.extend(targets.rejections.iter().cloned());
        self.plan.jobs.extend(targets.accepted.chunks(TargetSet::CAPACITY).map(|targets| Job {
            path: self.path.into(),
            options: setup.options.clone(),
            toolchain: toolchain.clone(),
            targets: targets.into(),
        }));
        Ok(())
    }
}
