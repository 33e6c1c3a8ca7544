//! Conditions on macros that are undefined here, but that the real compile may define.
//!
//! ```c
//! #include "tuning.h"   // not found
//! #if USE_DOT           // read as 0, which is a guess
//! ```
//!
//! A guess matters in two ways: it may leave out code that would fail, and it may bring in code that does.
//! Either makes the file undecided. Any other guess changes no verdict, and is not reported.

use std::cell::OnceCell;
use std::fmt;
use std::ops::Range;

use super::conditional::next_branch;
use super::libraries::may_define;
use super::stretch::MacroRole;
use super::unit::Unit;
use crate::findings::{Code, Effect, Finding, Level, Note};
use crate::headers;
use crate::options::{CompileOptions, Language};
use crate::source::lexer::Lexer;
use crate::source::{Place, Symbol, sym};
use crate::target_set::TargetSet;

/// A directive's use of a name that was no macro.
#[derive(Clone, Copy)]
pub struct Test {
    pub name: Symbol,
    pub role: MacroRole,
    pub span: usize,
    pub at: u32,
    pub targets: TargetSet,
}

/// Who may define a macro.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definer {
    MissingHeader,
    /// Of a library for which `__has_include` is false, since only an empty stand-in is here.
    Installation,
    Build,
    HostProgram,
    Includer,
}

impl fmt::Display for Definer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::MissingHeader => "a header that was not found",
            Self::Installation => "a library that is not installed",
            Self::Build => "the build",
            Self::HostProgram => "the host program",
            Self::Includer => "a file that includes this header",
        })
    }
}

/// The compiler's and the system's macros start so, and no project defines them.
pub fn is_reserved(name: Symbol) -> bool {
    matches!(name.text().as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..])
}

impl Unit {
    /// Turns the errors that rest on a guess into doubts.
    pub fn doubt_guesses(&self, findings: &mut Vec<Finding>, options: &CompileOptions) {
        let reaches = vec![OnceCell::new(); self.tests.len()];
        let mut doubts = Vec::new();
        for finding in findings.iter_mut().filter(|it| it.level == Level::Error && it.code != Code::Limit) {
            for (test, reach) in self.tests.iter().zip(&reaches) {
                let targets = finding.targets & test.targets;
                let is_in_reach = |place: &Place| {
                    place.file.path == self.file_of(test.span).spliced.source.path
                        && reach.get_or_init(|| self.reach(test).range).contains(&place.range.start)
                };
                if targets.is_empty() || !places_on_way(finding).any(is_in_reach) {
                    continue;
                }
                let Some(definer) = self.excuse(finding, test, options) else { continue };
                finding.targets = finding.targets - targets;
                if !self.is_settled_by(definer, finding, test, options) {
                    let mut doubt =
                        doubt(Finding { targets, ..finding.clone() }, &format!("macros from {definer}"));
                    let message = format!("'{}' was taken as undefined here", test.name);
                    doubt.notes.insert(0, Note { message, place: Some(self.test_place(test)) });
                    doubts.push(doubt);
                }
            }
            if finding.code == Code::CompileError && self.host_may_prevent(finding, options) {
                doubts.push(doubt(finding.clone(), "what the host program adds"));
                finding.targets = TargetSet::EMPTY;
            }
        }
        findings.append(&mut doubts);
        findings.retain(|finding| !finding.targets.is_empty());
    }

    /// Whether an error is gone once the macro is there, so that only the code under the condition is in doubt.
    fn is_settled_by(
        &self,
        definer: Definer,
        error: &Finding,
        test: &Test,
        options: &CompileOptions,
    ) -> bool {
        match (definer, self.asks_for_macro(error, test)) {
            (_, None) => false,
            (Definer::HostProgram | Definer::Includer, _) => true,
            (Definer::MissingHeader, Some(directive)) => directive != sym::ERROR,
            _ => self.definer(test, options) == Some(Definer::Build),
        }
    }

    /// A string may be a part of its kernel. An OpenCL file that needs one macro from the host gets others too, in
    /// place of its defaults, so only a condition on the compiler's own macros makes an error in it certain.
    fn host_may_prevent(&self, error: &Finding, options: &CompileOptions) -> bool {
        let Place { file, range } = &error.origin.place;
        let is_condition = |line: &&str| {
            let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
            directive.starts_with("if") || directive.starts_with("elif")
        };
        let condition = || file.text.get(..range.end as usize)?.lines().rfind(is_condition);
        options.inferred.literal.is_some()
            || options.dialect.is_opencl()
                && condition().is_some_and(|line| !line.contains("__"))
                && self.tests.iter().any(|test| self.definer(test, options) == Some(Definer::HostProgram))
    }

    /// A build that knows a macro does not leave it out where that is an error.
    fn excuse(&self, finding: &Finding, test: &Test, options: &CompileOptions) -> Option<Definer> {
        if finding.code != Code::CompileError {
            return self.definer(test, options);
        }
        let name = test.name.text();
        let mut missing = self.missing_before(test).map(|(_, has_stand_in)| has_stand_in);
        if missing
            .any(|has_stand_in| if has_stand_in { headers::may_define(name) } else { is_reserved(test.name) })
            && !self.defines(test.name)
        {
            return Some(Definer::MissingHeader);
        }
        self.definer(test, options).or_else(|| {
            // A library's private header asks for a macro that its public ones define.
            let is_public_mark = options.inferred.is_lone_header
                && !self.file_of(test.span).defined_names(self.lexicon).contains(&test.name);
            if !options.inferred.lacks_command || self.defines(test.name) && !is_public_mark {
                None
            } else if options.is_left_to_build(name) {
                Some(Definer::Build)
            } else {
                (!is_reserved(test.name) && options.may_have_includer(&self.files[0].path))
                    .then_some(Definer::Includer)
            }
        })
    }

    pub(super) fn definer(&self, test: &Test, options: &CompileOptions) -> Option<Definer> {
        let (name, inferred) = (test.name.text(), &options.inferred);
        if test.role == MacroRole::Header {
            return Some(Definer::Installation);
        }
        if self.unknown_macros.contains(&test.name) {
            return Some(Definer::Build);
        }
        // Every project leaves NDEBUG to the kind of build, and a check is of the code with its assertions.
        if is_reserved(test.name)
            || name == "NDEBUG"
            || options.mentions_macro(name)
            || self.defines(test.name)
        {
            return None;
        }
        let checkout = inferred.checkout.as_ref().map(|checkout| &*checkout.0);
        let build = checkout.filter(|_| inferred.lacks_definitions);
        if build.is_some_and(|build| build.build_may_define(name)) {
            return Some(Definer::Build);
        }
        if self.host_may_define(test, options) {
            return Some(Definer::HostProgram);
        }
        let definer =
            if self.missing_before(test).any(|(header, stand_in)| may_define(header, stand_in, name)) {
                Definer::MissingHeader
            } else if inferred.is_lone_header && !checkout.is_some_and(|it| it.is_other_platform(name)) {
                Definer::Includer
            } else {
                return None;
            };
        (!checkout.is_some_and(|checkout| checkout.build_mentions(name))).then_some(definer)
    }

    /// With no sign of a host program, an OpenCL file's switches are off, but it cannot do without its values.
    fn host_may_define(&self, test: &Test, options: &CompileOptions) -> bool {
        let inferred = &options.inferred;
        let has_host = || {
            inferred.checkout.as_ref().is_some_and(|it| it.0.compiles_at_run_time(options.dialect.language))
        };
        let is_needed = || {
            self.tests.iter().any(|other| other.name == test.name && other.role != MacroRole::Switch)
                || self.tokens.iter().any(|token| token.sym == test.name)
        };
        match options.dialect.language {
            _ if inferred.literal.is_some() => true,
            _ if !inferred.lacks_definitions => false,
            Language::OpenCl => is_needed() || has_host(),
            _ => options.is_run_time_hip(),
        }
    }

    /// The name of each header that was missed before a test, and whether it has a stand-in.
    fn missing_before(&self, test: &Test) -> impl Iterator<Item = (&'static str, bool)> {
        self.missing.iter().take_while(|missing| missing.span < test.span).filter_map(|missing| {
            let include = self.spans[missing.span].stretch.include.as_ref()?;
            include
                .targets
                .intersects(test.targets)
                .then(|| (include.header.name.text(), missing.has_stand_in))
        })
    }

    /// Skipped groups count: a project defines its own macros only where they apply.
    pub(super) fn defines(&self, name: Symbol) -> bool {
        self.project_files().any(|file| file.defined_names(self.lexicon).contains(&name))
    }

    /// The directive of an error that only says that macros are missing, as no GPU has a say in the conditions:
    ///
    /// ```c
    /// #if WIDTH == 256
    /// #elif WIDTH == 512
    /// #else
    /// #error "WIDTH must be 256 or 512"
    /// ```
    fn asks_for_macro(&self, finding: &Finding, test: &Test) -> Option<Symbol> {
        let (spliced, place) = (&self.file_of(test.span).spliced, &finding.origin.place);
        if finding.code != Code::CompileError || place.file.path != spliced.source.path {
            return None;
        }
        let mut lexer = self.lexer_at(test).moved_to(self.line_start(test).saturating_sub(1));
        let may_tell_gpus = |word: Symbol| word.is_identifier() && (is_reserved(word) || self.defines(word));
        let mut depends_on_gpu = false;
        while let Some(directive) = lexer.next_directive() {
            let is_condition = matches!(directive, sym::IF | sym::IFDEF | sym::IFNDEF | sym::ELIF);
            depends_on_gpu |= is_condition && lexer.rest_of_line().any(|lexeme| may_tell_gpus(lexeme.sym));
            lexer.skip_line();
            if spliced.source_offset(lexer.at as u32) > place.range.start {
                // A fault in a condition, such as a division by zero, is that of the missing value.
                return (is_condition || directive == sym::ERROR && !depends_on_gpu).then_some(directive);
            }
        }
        None
    }

    pub(super) fn test_place(&self, test: &Test) -> Place {
        self.file_of(test.span).spliced.place(self.token_range(test.span, test.at))
    }

    /// The text that a test has a say in: up to the `#endif`, or the end of a directive that is no condition.
    fn reach(&self, test: &Test) -> Place {
        self.file_of(test.span).spliced.place(self.reach_range(test))
    }

    pub(super) fn reach_range(&self, test: &Test) -> Range<u32> {
        let mut lexer = self.lexer_at(test);
        if test.role == MacroRole::Operand {
            lexer.skip_line();
        } else {
            while next_branch(&mut lexer).is_some_and(|(_, directive)| directive.sym != sym::ENDIF) {}
        }
        self.line_start(test)..lexer.at as u32
    }

    fn line_start(&self, test: &Test) -> u32 {
        self.lexer_at(test).text[..test.at as usize].rfind('\n').map_or(0, |newline| newline as u32 + 1)
    }

    pub(super) fn lexer_at(&self, test: &Test) -> Lexer<'_> {
        Lexer::new(self.file_of(test.span).spliced.text(), self.lexicon).moved_to(test.at)
    }
}

/// The place of a finding, and of each step on the way to it.
fn places_on_way(finding: &Finding) -> impl Iterator<Item = &Place> {
    let origin = &finding.origin;
    let macros = origin.macros.iter().map(|(_, place)| place);
    let notes = finding.notes.iter().filter_map(|note| note.place.as_ref());
    [&origin.place].into_iter().chain(&origin.includes).chain(macros).chain(notes)
}

fn doubt(error: Finding, cause: &str) -> Finding {
    let message = format!("may fail, depending on {cause}: {}", error.message);
    Finding { code: Code::Undecided, level: Level::Warning, effect: Effect::MayFail, message, ..error }
}
