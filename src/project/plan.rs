//! The jobs that check one source.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::Project;
use super::assembly::gpus_in_path;
use super::assumptions::{InferredFlag, PassedOver};
use super::candidate::{Candidate, Role};
use super::command::{Command, Destination};
use super::database::Database;
use super::discovery::{Provenance, Source};
use super::file_kind::FileKind;
use super::flags::{Flags, language_named};
use super::gpus::{Gpu, GpuChoice};
use super::infer::{Evidence, RUNTIME_HEADER};
use super::jobs::JobMaker;
use super::kernel_strings::{KernelString, kernel_strings};
use super::layers::Layers;
use super::paths::{absolute, shown};
use super::platform::PYTORCH_FOLDERS;
use super::review::{Policy, Reviewer};
use super::signs::contains_any;
use super::targets::Rejection;
use super::versions::Version;
use crate::analysis::Job;
use crate::options::{CompileOptions, Inferred, Language, SharedCheckout};

const LONE_HEADER_NOTE: &str =
    "a header that nothing includes was checked alone, where its templates are not instantiated";
const SAMPLE_NOTE: &str = "a header was checked through only a sample of the files that include it";
/// HIP's run-time compiler has the runtime's declarations built in.
const RUN_TIME_FLAGS: [&str; 2] = ["-include", RUNTIME_HEADER];

#[derive(Default)]
pub struct Plan {
    /// Empty if the source was only found, and is not for AMD GPUs.
    pub jobs: Vec<Job>,
    pub rejections: Vec<Rejection>,
    /// What the summary should say.
    pub notes: Vec<String>,
    /// Why the source itself has no jobs, though kernels in its strings may have some.
    pub(super) passed_over: Option<PassedOver>,
    /// What keeps the file undecided, so that only the kernels in its strings are analysed.
    pub(super) doubt: Option<String>,
    pub(super) inferred_flags: Vec<InferredFlag>,
    policy: Policy,
}

impl Plan {
    pub fn reviewer<'a>(&'a self, job: &'a Job) -> Reviewer<'a> {
        Reviewer::new(&self.policy, job)
    }
}

impl Project {
    pub fn plan(&self, source: &Source) -> Result<Plan> {
        self.plan_by(source, |planner| planner.add_file().and_then(|()| planner.add_strings()))
    }

    /// For a header whose own code was checked through its includers.
    pub(super) fn plan_strings(&self, source: &Source) -> Result<Plan> {
        self.plan_by(source, |planner| planner.add_strings())
    }

    /// For a header that was checked through only some of its includers.
    pub(super) fn plan_sampled(&self, header: &Source, unchecked: usize) -> Result<Plan> {
        let plan = self.plan(&Source { provenance: Provenance::Named, ..header.clone() })?;
        let doubt = format!(
            "this header has too many includers to check them all, and {} left out; give their folders to check those too",
            if unchecked == 1 { "1 was".into() } else { format!("{unchecked} were") }
        );
        Ok(Plan { doubt: Some(doubt), notes: vec![SAMPLE_NOTE.into()], ..plan })
    }

    fn plan_by(&self, source: &Source, fill: impl FnOnce(&mut Planner) -> Result<()>) -> Result<Plan> {
        let config = self.config_for(&source.path)?;
        let layers = Layers::new(&source.path, &config, &self.request.settings);
        let given = layers.apply_to(Flags::default())?;
        let given_options = given.options(Language::Hip);
        let include_dirs =
            [&given_options.quote_dirs[..], &given_options.include_dirs, &given_options.system_dirs].concat();
        let mut planner = Planner {
            project: self,
            path: &source.path,
            candidate: Candidate::new(source, self.checkout_for(&source.path), include_dirs),
            layers,
            given_language: given.language,
            given: given_options,
            database: self.database_for(&source.path)?,
            plan: Plan { policy: Policy::new(config.clone(), &self.request), ..Plan::default() },
        };
        fill(&mut planner)?;
        Ok(planner.plan)
    }
}

struct Planner<'a> {
    project: &'a Project,
    path: &'a Path,
    candidate: Candidate<'a>,
    layers: Layers<'a>,
    /// What the user's own flags say.
    given: CompileOptions,
    given_language: Option<String>,
    database: Option<Arc<Database>>,
    plan: Plan,
}

impl Planner<'_> {
    fn add_file(&mut self) -> Result<()> {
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
        if let Role::PassedOver(why) = role {
            if why == PassedOver::OtherCommand {
                let file = shown(self.path);
                self.plan
                    .notes
                    .push(format!("'{file}' has GPU code, but no command for an AMD GPU, and was skipped"));
            }
            self.plan.passed_over = Some(why);
            return Ok(());
        }
        self.plan.policy.may_be_host_code = role == Role::MaybeHost;

        let language = self.settle_language(chosen_language, &mut commands)?;
        let is_spare =
            self.candidate.source.provenance != Provenance::Named && destination != Some(Destination::AmdGpu);
        let lacks_command = commands.is_empty() && !self.has_command_by_hand();
        let is_header = self.candidate.kind.is_some_and(FileKind::is_header);
        let inferred = Inferred { is_lone_header: is_header, ..self.inferred(lacks_command) };
        if language == Language::Hip && lacks_command {
            return self.add_inferred_hip(inferred, is_spare);
        }
        let mut flags = Vec::new();
        if matches!(language, Language::Assembly | Language::AssemblyWithPreprocessor) {
            self.choose_assembly_gpus(is_spare)?;
            if self.candidate.assembly_signs().is_ok_and(|signs| signs.is_wave64) {
                flags.push("-mwavefrontsize64".into());
            }
        }
        if self.plan.passed_over.is_none() {
            self.add_jobs(commands, language, &flags, &inferred)?;
        }
        Ok(())
    }

    /// A file that is named with both `-I` and `-D` has its compile command on the command line, which spares a
    /// search of the checkout. PyTorch's translation of the source is no flag, though.
    fn has_command_by_hand(&self) -> bool {
        let flags = &self.project.request.settings.flags;
        let has_flag = |start: &str| flags.iter().any(|flag| flag.starts_with(start));
        let may_be_translated = || {
            self.given.defines_macro("USE_ROCM")
                || self.candidate.text().is_ok_and(|file| contains_any(&file.text, &PYTORCH_FOLDERS))
        };
        self.candidate.source.provenance == Provenance::Named
            && has_flag("-I")
            && has_flag("-D")
            && !may_be_translated()
    }

    /// `is_spare` tells that nobody asked for this very file.
    fn add_inferred_hip(&mut self, mut inferred: Inferred, is_spare: bool) -> Result<()> {
        let checkout = &self.candidate.checkout;
        let text = self.candidate.text().map_or("", |file| &file.text);
        let recipe = &checkout.recipe(&absolute(self.path));
        let evidence = Evidence { checkout, text, reach: self.candidate.reach(), recipe };
        if is_spare && evidence.is_for_nvidia_only() {
            self.plan.passed_over = Some(PassedOver::NvidiaOnly);
            return Ok(());
        }
        let (mut inference, hipify) = (evidence.flags(&self.given), evidence.is_hipified());
        inferred.has_only_kernels = evidence.has_only_kernels();
        if let Some(prelude) = self.candidate.prelude() {
            inference.add_prelude(&prelude);
            inferred.has_only_kernels = true;
        }
        self.add_jobs(Vec::new(), Language::Hip, &inference.flags, &inferred)?;
        self.plan.jobs.iter_mut().for_each(|job| job.options.hipify = hipify);
        self.plan.inferred_flags = inference.notable;
        Ok(())
    }

    fn add_strings(&mut self) -> Result<()> {
        let may_have_strings = self.candidate.kind.is_some_and(|kind| !kind.is_assembly());
        let is_for_nvidia = self.plan.passed_over == Some(PassedOver::NvidiaOnly);
        let Some(text) = self.candidate.text().ok().filter(|_| may_have_strings && !is_for_nvidia) else {
            return Ok(());
        };
        for KernelString { literals, language } in kernel_strings(text) {
            let flags =
                if language == Language::Hip { RUN_TIME_FLAGS.map(String::from).into() } else { Vec::new() };
            self.add_jobs(
                Vec::new(),
                language,
                &flags,
                &Inferred { literal: Some(literals), ..self.inferred(true) },
            )?;
        }
        Ok(())
    }

    fn inferred(&self, lacks_command: bool) -> Inferred {
        Inferred {
            checkout: Some(SharedCheckout(self.candidate.checkout.clone())),
            lacks_command,
            lacks_definitions: lacks_command && self.given.macros.is_empty(),
            ..Inferred::default()
        }
    }

    /// `flags` stand in for `commands` if there are none.
    fn add_jobs(
        &mut self,
        commands: Vec<Command>,
        language: Language,
        flags: &[String],
        inferred: &Inferred,
    ) -> Result<()> {
        if inferred.is_lone_header && language == Language::Hip {
            self.plan.notes.push(LONE_HEADER_NOTE.into());
        }
        let mut stand_in = Flags::default();
        stand_in.read(flags, Path::new(""))?;
        let Self { project, candidate, layers, plan, .. } = self;
        let earlier = plan.jobs.len();
        JobMaker { project, candidate, layers, plan, inferred: stand_in }.add(commands, language)?;
        self.plan.jobs[earlier..].iter_mut().for_each(|job| job.options.inferred = inferred.clone());
        Ok(())
    }

    /// A file that names its GPUs is checked for those, unless the user names both the file and other GPUs.
    /// Of a family, it is checked for the chosen GPUs that belong to it, if there are any.
    fn choose_assembly_gpus(&mut self, is_spare: bool) -> Result<()> {
        let Ok(signs) = self.candidate.assembly_signs() else { return Ok(()) };
        if !is_spare && !self.project.request.settings.gpus.is_empty() {
            return Ok(());
        }
        let path = absolute(self.path);
        let own = match signs.target.as_ref().and_then(|id| GpuChoice::parse(id).ok()) {
            Some(declared) => vec![declared],
            None => gpus_in_path(path.strip_prefix(&self.candidate.checkout.root).unwrap_or(&path)),
        };
        let versions = self.layers.versions().map_or(vec![Version::default()], Vec::from);
        let mut own_gpus = Vec::new();
        for choice in &own {
            let mut toolchains = versions.iter().filter_map(|version| version.toolchain(&[]).ok());
            let Some(toolchain) = toolchains.rfind(|toolchain| choice.is_in(toolchain)) else { continue };
            let chosen = Gpu::all_of(self.layers.gpus().unwrap_or_default(), &toolchain);
            let among_chosen = chosen.iter().filter(|gpu| choice.covers(gpu, &toolchain));
            let among_chosen =
                among_chosen.map(|gpu| GpuChoice::parse(gpu.name())).collect::<Result<Vec<_>>>()?;
            own_gpus.extend(if among_chosen.is_empty() { vec![choice.clone()] } else { among_chosen });
        }
        if is_spare && own_gpus.is_empty() && !own.is_empty() {
            self.plan.passed_over = Some(PassedOver::UnknownGpu);
        }
        self.layers.own_gpus = if own_gpus.is_empty() { own } else { own_gpus };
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
        let among_flags = self.given_language.as_ref().map(|name| {
            language_named(name)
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
}
