//! Turns what happened in a unit's stretches into findings.

use super::guesses::Definer;
use super::libraries::may_have_gpu_code;
use super::stretch::{Event, EventKind, Include};
use super::unit::{Missing, Unit};
use super::{Input, hidden_code, stale_guard};
use crate::findings::{Code, Effect, Finding, Level, Note};
use crate::options::Located;
use crate::source::Place;

pub fn add_findings(unit: &mut Unit, input: &Input<'_>) {
    let mut reporter = Reporter {
        unit,
        stale_guards: stale_guard::Checker::new(unit, input),
        is_hip: input.options.dialect.is_cpp() && !input.options.plain_cpp,
        has_host_code: input.options.openmp_offload,
        is_lone_header: input.options.inferred.is_lone_header,
        findings: Vec::new(),
        clang_warnings: Vec::new(),
        deprecations: Vec::new(),
    };
    let mut headers = unit.missing.iter().peekable();
    for (index, span) in unit.spans.iter().enumerate() {
        span.stretch.events.iter().for_each(|event| reporter.event(index, event));
        if let Some((header, include)) =
            headers.next_if(|it| it.span == index).zip(span.stretch.include.as_ref())
        {
            reporter.missing_header(header, include);
        }
    }
    [unit.clang_warnings, unit.deprecations, unit.findings] =
        [merged(reporter.clang_warnings), merged(reporter.deprecations), reporter.findings];
    unit.used_stand_ins = unit.missing.iter().any(|it| it.has_stand_in);
    hidden_code::report(unit, input);
    let mut findings = std::mem::take(&mut unit.findings);
    unit.doubt_guesses(&mut findings, input.options);
    unit.findings = merged(findings);
}

struct Reporter<'a> {
    unit: &'a Unit,
    stale_guards: stale_guard::Checker<'a>,
    is_hip: bool,
    has_host_code: bool,
    is_lone_header: bool,
    findings: Vec<Finding>,
    clang_warnings: Vec<Finding>,
    deprecations: Vec<Finding>,
}

impl Reporter<'_> {
    fn event(&mut self, span: usize, event: &Event) {
        let origin = || self.unit.origin_in(span, self.unit.token_range(span, event.at));
        let warning = |code, message| Finding::new(code, Level::Warning, message, origin(), event.targets);
        match &event.kind {
            EventKind::Skipped { .. } | EventKind::Undefined(..) => {}
            // What a macro's arguments expand to may be up to the includer.
            EventKind::Error(message) if self.is_lone_header && is_macro_use(&origin().place) => {
                let message = format!("may fail, depending on macros from {}: {message}", Definer::Includer);
                self.findings.push(warning(Code::Undecided, message));
            }
            EventKind::Error(message) => {
                let message = message.to_string();
                self.findings.push(Finding::new(
                    Code::CompileError,
                    Level::Error,
                    message,
                    origin(),
                    event.targets,
                ));
            }
            EventKind::Warning(message) => {
                self.clang_warnings.push(warning(Code::CompileError, message.to_string()))
            }
            EventKind::DeprecatedWaveSize(name) => {
                let message = format!(
                    "macro '{name}' has been marked as deprecated: compile-time-constant access to the \
                     wavefront size will be removed in a future release"
                );
                let notes = vec![Note { message: "macro marked 'deprecated' here".into(), place: None }];
                self.deprecations.push(Finding { notes, ..warning(Code::CompileError, message) });
            }
            EventKind::Unsupported(what) => {
                let message = format!("{what} is not supported, so the result may be incomplete");
                self.findings.push(warning(Code::Undecided, message));
            }
            EventKind::UndefinedGpuMacro(name) => {
                self.findings.extend(self.stale_guards.check(*name, origin, event.targets));
            }
        }
    }

    fn missing_header(&mut self, header: &Missing, include: &Include) {
        if header.has_stand_in && !header.is_absent {
            return;
        }
        let name = include.header.name;
        let origin = self.unit.origin_in(header.span, include.name_range.clone());
        let warning =
            |code, message| Finding::new(code, Level::Warning, message, origin.clone(), include.targets);
        let mut finding = warning(Code::MissingInclude, format!("'{name}' file not found"));
        if header.is_absent {
            finding
                .notes
                .push(Note { message: "the HIP that is checked has no such header".into(), place: None });
            return self.findings.push(Finding { code: Code::CompileError, level: Level::Error, ..finding });
        }
        // In HIP, the rule tells where the file needs the header. Elsewhere all code is the GPU's.
        let is_named_for_gpus =
            [".cu", ".cuh", ".hip", ".inl", ".inc"].iter().any(|it| name.to_string().ends_with(it));
        // A file with no code of its own is there for the header alone.
        let has_code =
            self.unit.tokens.len() > 1 && !self.unit.in_system_header(self.unit.tokens.len() as u32 - 2);
        let is_hosts = self.has_host_code && !may_have_gpu_code(name.text(), false);
        if is_hosts || self.is_hip && !is_named_for_gpus && (has_code || include.header.is_angled) {
            finding.effect = Effect::Harmless;
        }
        if let Some(Located::Several { paths, has_gpu_code }) = &header.located {
            let message = format!("it may be {}; -I names the right folder", paths.join(" or "));
            finding.notes.push(Note { message, place: None });
            if *has_gpu_code {
                let message =
                    format!("the checkout has several '{name}' with GPU code, and none was checked here");
                self.findings
                    .push(Finding { notes: finding.notes.clone(), ..warning(Code::Undecided, message) });
            }
        }
        self.findings.push(finding);
    }
}

/// Whether a place is at a name that stands outside any directive.
fn is_macro_use(place: &Place) -> bool {
    let (before, rest) = place.file.text.split_at(place.range.start as usize);
    let line = before.rsplit('\n').next().unwrap_or_default();
    rest.starts_with(|it: char| it.is_alphabetic() || it == '_') && !line.trim_start().starts_with('#')
}

/// One finding for all the targets, and all the inclusions of a file, that share it.
fn merged(findings: Vec<Finding>) -> Vec<Finding> {
    let mut positions = rustc_hash::FxHashMap::default();
    let mut merged: Vec<Finding> = Vec::new();
    for finding in findings.into_iter().filter(|finding| !finding.targets.is_empty()) {
        let place = &finding.origin.place;
        let key = (place.file.path.clone(), place.range.start, finding.message.clone());
        let position = *positions.entry(key).or_insert(merged.len());
        match merged.get_mut(position) {
            Some(earlier) => earlier.targets |= finding.targets,
            None => merged.push(finding),
        }
    }
    merged
}
