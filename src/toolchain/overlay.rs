//! A user's `.def` file, laid over a version's tables.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;

use super::features::{Request, is_feature_name};
use super::{Builtin, Toolchain, next_id};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OverlayError {
    /// From 1.
    pub line: usize,
    pub message: String,
}

impl fmt::Display for OverlayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for OverlayError {}

/// The `BUILTIN`, `TARGET_BUILTIN` and `PROCESSOR_FEATURES(gfx90a, "+a,-b")` entries of a `.def` file.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    pub builtins: Vec<Builtin>,
    feature_changes: Vec<FeatureChange>,
}

#[derive(Clone, Debug)]
pub(super) struct FeatureChange {
    pub processor: String,
    pub request: Request,
    line: usize,
}

impl Toolchain {
    /// This version with the entries of a `.def` file added, or put in place of those of the same name.
    pub fn with_overlay(&self, text: &str) -> Result<Self, OverlayError> {
        let overlay = Overlay::parse(text)?;
        let builtins = self.builtins().iter().cloned().chain(overlay.builtins);
        let by_name: BTreeMap<_, _> = builtins.map(|builtin| (builtin.name.clone(), builtin)).collect();
        let mut feature_changes = self.feature_changes.clone();
        for change in overlay.feature_changes {
            let Some(processor) = self.processor(&change.processor) else {
                let message = format!("Clang {} has no processor '{}'", self.version, change.processor);
                return Err(OverlayError { line: change.line, message });
            };
            feature_changes.push(FeatureChange { processor: processor.name.to_owned(), ..change });
        }
        let builtins = OnceLock::from(by_name.into_values().collect::<Vec<_>>());
        let overlays = self.overlays.iter().cloned().chain([text.into()]).collect();
        let processors = self.processors.clone();
        Ok(Self { id: next_id(), overlays, builtins, feature_changes, processors, ..*self })
    }
}

impl Overlay {
    /// Comments and preprocessor lines are passed over, so Clang's own `BuiltinsAMDGPU.def` can be read.
    pub fn parse(text: &str) -> Result<Self, OverlayError> {
        let mut overlay = Self::default();
        let mut reader = DefReader(text.trim_start_matches('\u{feff}'));
        let (mut line, mut counted) = (1, 0);
        loop {
            let skipped = reader.skip_blanks();
            let start = text.len() - reader.0.len();
            line += text[counted..start].matches('\n').count();
            counted = start;
            let at_entry = |message| OverlayError { line, message };
            skipped.map_err(at_entry)?;
            if reader.0.is_empty() {
                return Ok(overlay);
            }
            overlay.read_entry(&mut reader, line).map_err(at_entry)?;
        }
    }

    fn read_entry(&mut self, reader: &mut DefReader, line: usize) -> Result<(), String> {
        const KINDS: &str = "BUILTIN, TARGET_BUILTIN or PROCESSOR_FEATURES";
        let kind = reader.word(KINDS)?;
        let usage = match kind {
            "BUILTIN" => "a name, a type string and flags",
            "TARGET_BUILTIN" => "a name, a type string, flags and features",
            "PROCESSOR_FEATURES" => "a processor and a string of features",
            _ => return Err(format!("expected {KINDS}, found '{kind}'")),
        };
        let (name, strings) = reader.arguments()?;
        match (kind, &strings[..]) {
            ("BUILTIN", [types, flags]) => self.builtins.push(Builtin::new(name, types, flags, "")?),
            ("TARGET_BUILTIN", [types, flags, needs]) => {
                self.builtins.push(Builtin::new(name, types, flags, needs)?)
            }
            ("PROCESSOR_FEATURES", [flags]) => {
                for flag in flags.split(',') {
                    let request = feature_request(flag.trim())?;
                    self.feature_changes.push(FeatureChange { processor: name.to_owned(), request, line });
                }
            }
            _ => return Err(format!("{kind} takes {usage}")),
        }
        Ok(())
    }
}

fn feature_request(flag: &str) -> Result<Request, String> {
    match Request::from_flag(flag).filter(|request| is_feature_name(&request.feature)) {
        Some(Request { feature, .. }) if feature.starts_with("wavefrontsize") => {
            Err(format!("'{feature}' is chosen by the compile flags, not by an overlay"))
        }
        Some(request) => Ok(request),
        None => Err(format!("expected '+feature' or '-feature', found '{flag}'")),
    }
}

/// The text that is left to read.
struct DefReader<'a>(&'a str);

impl<'a> DefReader<'a> {
    fn skip_blanks(&mut self) -> Result<(), String> {
        loop {
            self.0 = self.0.trim_start_matches(|c: char| c.is_whitespace() || c == ';');
            if let Some(comment) = self.0.strip_prefix("/*") {
                self.0 = comment.split_once("*/").ok_or("unterminated comment")?.1;
            } else if self.0.starts_with("//") || self.0.starts_with('#') {
                let is_end = |at: &usize| !self.0[..*at].trim_end_matches('\r').ends_with('\\');
                let end = self.0.match_indices('\n').map(|(at, _)| at).find(is_end);
                self.0 = &self.0[end.unwrap_or(self.0.len())..];
            } else {
                return Ok(());
            }
        }
    }

    fn eat(&mut self, punctuation: char) -> Result<bool, String> {
        self.skip_blanks()?;
        Ok(self.0.strip_prefix(punctuation).inspect(|rest| self.0 = rest).is_some())
    }

    fn expected(&self, what: &str) -> String {
        let found = self.0.chars().next().map_or("the end of the file".to_owned(), |c| format!("{c:?}"));
        format!("expected {what}, found {found}")
    }

    fn expect(&mut self, punctuation: char) -> Result<(), String> {
        self.eat(punctuation)?.then_some(()).ok_or_else(|| self.expected(&format!("'{punctuation}'")))
    }

    fn word(&mut self, what: &str) -> Result<&'a str, String> {
        self.skip_blanks()?;
        let rest = self.0.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        let word = &self.0[..self.0.len() - rest.len()];
        self.0 = rest;
        if word.is_empty() { Err(self.expected(what)) } else { Ok(word) }
    }

    /// `(name, "string", ...)`
    fn arguments(&mut self) -> Result<(&'a str, Vec<String>), String> {
        self.expect('(')?;
        let name = self.word("a name")?;
        let mut strings = Vec::new();
        while self.eat(',')? {
            strings.push(self.string()?);
        }
        self.expect(')')?;
        Ok((name, strings))
    }

    /// Adjacent literals are joined.
    fn string(&mut self) -> Result<String, String> {
        self.expect('"')?;
        let mut joined = String::new();
        loop {
            let (text, rest) =
                self.0.split_once('"').filter(|it| !it.0.contains('\n')).ok_or("unterminated string")?;
            joined.push_str(text);
            self.0 = rest;
            if !self.eat('"')? {
                return Ok(joined);
            }
        }
    }
}
