//! Walks the include tree, replaying or scanning each stretch, and assembles the unit.

use std::cell::Cell;
use std::fmt::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::absent_header::is_absent;
use super::configuration::Configuration;
use super::expander::Expander;
use super::file::File;
use super::guesses::Test;
use super::macro_table::MacroTable;
use super::scanner::Scanner;
use super::search::{Header, Lookup, Search};
use super::stretch::{EventKind, FileState, Include, Stretch};
use super::unit::{Inclusion, Missing, Unit};
use super::workspace::Snapshot;
use super::{Error, Input, Limit, report};
use crate::headers;
use crate::options::{CompileOptions, Located, MacroFlag};
use crate::source::{Loc, Symbol, Token, sym};
use crate::target_set::TargetSet;

/// What stays the same over a run.
pub struct Environment<'a> {
    pub input: &'a Input<'a>,
    pub configuration: &'a Configuration,
    pub search: Search<'a>,
}

/// One inclusion of a file, while it is being read.
pub struct Visit {
    pub header: Header,
    pub depth: usize,
    /// Whether other runs may meet the file again, which is not assumed of a main file.
    pub is_shared: bool,
}

impl Visit {
    fn top_level(file: Arc<File>) -> Self {
        Self { header: Header::outside_search_path(file), depth: 0, is_shared: false }
    }
}

struct Run<'a> {
    environment: Environment<'a>,
    macros: MacroTable,
    expander: Expander,
    unit: Unit,
    include_count: usize,
    /// What has been spent of [`Limit::TotalSize`].
    size: usize,
}

thread_local! {
    /// Tables with a slot for every symbol, left by this thread's last run that ended well.
    static SPARE: Cell<(MacroTable, Expander)> = Cell::default();
}

pub fn run(snapshot: &Snapshot, input: &Input<'_>) -> Result<Unit, Error> {
    let unreadable = |cause| Error::Read { path: input.path.to_owned(), cause, included_at: None };
    let mut main = snapshot.load(input.path).map_err(unreadable)?;
    if let Some(numbers) = &input.options.inferred.literal {
        main = main.within_literals(numbers.clone());
    }
    snapshot.start_run();
    let configuration = snapshot.configuration(input);
    let search = Search { snapshot, path: &snapshot.search_path(input.options), input };
    let (mut macros, expander) = SPARE.take();
    macros.reset(configuration.all);
    let mut run = Run {
        environment: Environment { input, configuration: &configuration, search },
        macros,
        expander,
        unit: Unit::new(&main, configuration.lexicon),
        include_count: 0,
        size: 0,
    };
    run.macros.apply(&configuration.predefined);
    if input.options.dialect.is_cpp() {
        // Room for the usual headers, since growing copies the tokens and untouched room is free.
        const USUAL_TOKENS: usize = 1 << 20;
        run.unit.tokens.reserve(USUAL_TOKENS);
    }

    run.read_all(main)?;
    run.list_tests();
    report::add_findings(&mut run.unit, input);
    run.expander.end_run();
    SPARE.set((run.macros, run.expander));
    Ok(run.unit)
}

/// The `-D` and `-U` flags as directives.
fn definitions(options: &CompileOptions) -> Arc<File> {
    let mut definitions = String::new();
    for flag in &options.macros {
        _ = match flag {
            MacroFlag::Define(text) => {
                let (name, value) = text.split_once('=').unwrap_or((text, "1"));
                // The comment keeps a final backslash from joining the next line.
                writeln!(definitions, "#define {name} {}/**/", value.lines().next().unwrap_or(""))
            }
            MacroFlag::Undefine(name) => writeln!(definitions, "#undef {name}"),
        };
    }
    File::built_in("<command line>", definitions)
}

/// The `-include` or `-imacros` flags as directives.
fn includes(paths: &[PathBuf]) -> Arc<File> {
    let lines = paths.iter().map(|path| format!("#include \"{}\"\n", path.display()));
    File::built_in("<command line>", lines.collect())
}

impl Run<'_> {
    /// Reads the main file, after what the compiler and its flags put before it.
    fn read_all(&mut self, main: Arc<File>) -> Result<(), Error> {
        let Environment { input, configuration, search } = self.environment;
        self.read(&Visit::top_level(definitions(input.options)), configuration.all, None)?;
        if let Some(prelude) = headers::prelude(input.options, main.spliced.text()) {
            let mut visit = Visit::top_level(search.snapshot.embedded(prelude));
            visit.header.is_system = true;
            visit.is_shared = search.snapshot.records_headers();
            self.read(&visit, configuration.all, None)?;
        }
        if !input.options.macro_includes.is_empty() {
            let first = self.unit.tokens.len() as u32;
            self.read(&Visit::top_level(includes(&input.options.macro_includes)), configuration.all, None)?;
            self.unit.drop_tokens_from(first);
        }
        self.read(&Visit::top_level(includes(&input.options.forced_includes)), configuration.all, None)?;
        let end = Loc(main.spliced.text().len() as u32);
        self.read(&Visit::top_level(main), configuration.all, None)?;
        self.unit.tokens.push(Token { sym: sym::EOF, loc: end });
        Ok(())
    }

    fn list_tests(&mut self) {
        let Self { unit, macros, environment, .. } = self;
        // An includer may define earlier what the header's own includes define later.
        let is_lone_header = environment.input.options.inferred.is_lone_header;
        for (span, stretch) in unit.spans.iter().map(|span| &span.stretch).enumerate() {
            for event in &stretch.events {
                let EventKind::Undefined(name, role) = event.kind else { continue };
                let mut targets = event.targets;
                if !(is_lone_header && !stretch.end.is_system && unit.defines(name)) {
                    targets = targets - macros.peek(name).defined_for(targets);
                }
                if !targets.is_empty() {
                    unit.tests.push(Test { name, role, span, at: event.at, targets });
                }
            }
        }
    }

    /// Keeps what the summary says, and what later doubts depend on.
    fn note_located(&mut self, located: &Located) {
        match located {
            Located::File { folder, .. } => self.unit.inferences.header_folders.push(folder.clone()),
            Located::Generated(generated) => {
                self.unit.inferences.templates.push(generated.template.clone());
                self.unit
                    .unknown_macros
                    .extend(generated.unknown_macros.iter().map(|it| Symbol::identifier(it)));
            }
            Located::Several { .. } => {}
        }
    }

    fn read(
        &mut self,
        visit: &Visit,
        targets: TargetSet,
        included_at: Option<(u32, Range<u32>)>,
    ) -> Result<(), Error> {
        let inclusion =
            self.unit.add_inclusion(Inclusion { file: visit.header.file.clone(), targets, included_at });
        let mut stretch =
            self.add_stretch(visit, inclusion, &FileState::start(targets, visit.header.is_system))?;
        while let Some(include) = &stretch.include {
            self.include(visit, inclusion, include, stretch.end.is_system)?;
            stretch = self.add_stretch(visit, inclusion, &stretch.end)?;
        }
        Ok(())
    }

    fn add_stretch(
        &mut self,
        visit: &Visit,
        inclusion: u32,
        start: &FileState,
    ) -> Result<Arc<Stretch>, Error> {
        let Environment { configuration, search, .. } = self.environment;
        let file = &visit.header.file;
        let first_token = self.unit.tokens.len() as u32;
        let recalled = file.recall(configuration.id, start, |recording| {
            self.macros.agrees_with(&recording.reads)
                && recording.probes.iter().all(|&(name, exists)| search.exists(name, &visit.header) == exists)
        });
        let stretch = match recalled {
            Some(stretch) if Limit::TotalSize.check(self.size + stretch.size).is_ok() => {
                let recording = stretch.recording.as_ref().expect("a stretch from the memo");
                self.macros.apply(&recording.writes);
                self.unit.tokens.extend_from_slice(&recording.tokens);
                stretch
            }
            _ => {
                let Self { environment, macros, expander, unit, size, .. } = self;
                let scanner = Scanner::new(environment, visit, macros, expander, &mut unit.tokens, *size);
                let stretch = Arc::new(scanner.scan(start)?);
                file.remember(configuration.id, &stretch);
                stretch
            }
        };
        self.size += stretch.size;
        self.unit.add_span(first_token, inclusion, stretch.clone());
        Ok(stretch)
    }

    fn include(
        &mut self,
        from: &Visit,
        inclusion: u32,
        include: &Include,
        in_system: bool,
    ) -> Result<(), Error> {
        let place = || from.header.file.spliced.place(include.name_range.clone());
        self.include_count += 1;
        let within_limits =
            Limit::IncludeDepth.check(from.depth + 1).and(Limit::IncludeCount.check(self.include_count));
        within_limits.map_err(|limit| Error::Limit { limit, place: place() })?;

        let Lookup { found, located } =
            self.environment.search.find(include.header, &from.header).map_err(|error| match error {
                Error::Read { path, cause, .. } => Error::Read { path, cause, included_at: Some(place()) },
                other => other,
            })?;
        if let Some(located) = &located {
            self.note_located(located);
        }
        if found.as_ref().is_none_or(|header| header.is_stand_in) {
            let span = self.unit.spans.len() - 1;
            let is_absent = is_absent(&self.environment.search, include.header, &from.header);
            self.unit.missing.push(Missing { span, has_stand_in: found.is_some(), is_absent, located });
        }
        let Some(mut header) = found else { return Ok(()) };
        header.is_system |= in_system;

        let file = &header.file;
        let marks = [Some(file.once), file.guard.get().copied()].into_iter().flatten();
        let targets = marks
            .fold(include.targets, |targets, mark| targets - self.macros.peek(mark).defined_for(targets));
        if targets.is_empty() {
            self.unit.add_file(file);
            return Ok(());
        }
        let visit = Visit {
            header,
            depth: from.depth + 1,
            is_shared: self.environment.search.snapshot.records_headers(),
        };
        self.read(&visit, targets, Some((inclusion, include.name_range.clone())))
    }
}
