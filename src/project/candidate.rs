//! Whether a source is to be checked, and in which language.

use std::cell::OnceCell;
use std::sync::Arc;

use anyhow::Result;

use super::command::Destination;
use super::discovery::{Provenance, Source};
use super::file_kind::FileKind;
use super::paths::read_source;
use super::signs::{Signs, is_amd_assembly};
use crate::options::Language;
use crate::source::SourceFile;

/// What a source is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Device,
    /// A C file with no sign of GPU code, which is checked for the sake of its headers.
    MaybeHost,
    Host,
}

/// A source whose text is read only if its name and commands leave a question open.
pub struct Candidate<'a> {
    pub source: &'a Source,
    pub kind: Option<FileKind>,
    text: OnceCell<Arc<SourceFile>>,
    signs: OnceCell<Signs>,
}

impl<'a> Candidate<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, kind: FileKind::of(&source.path), text: OnceCell::new(), signs: OnceCell::new() }
    }

    pub fn text(&self) -> Result<&Arc<SourceFile>> {
        if let Some(text) = self.source.text.as_ref().or(self.text.get()) {
            return Ok(text);
        }
        let text = read_source(&self.source.path)?;
        Ok(self.text.get_or_init(|| Arc::new(text)))
    }

    pub fn signs(&self) -> Result<Signs> {
        let text = self.text()?;
        Ok(*self.signs.get_or_init(|| Signs::of(text)))
    }

    /// `destination` is that of its compile commands, if it has any.
    pub fn role(&self, destination: Option<Destination>) -> Result<Role> {
        let has_gpu_extension = self.kind.is_some_and(FileKind::is_for_gpus);
        Ok(match (self.source.provenance, destination) {
            (Provenance::Named, _) | (_, Some(Destination::AmdGpu)) => Role::Device,
            // A build for NVIDIA's GPUs says nothing against checking a folder of `.cu` files for AMD's.
            (Provenance::Found, _) if has_gpu_extension => Role::Device,
            (_, Some(Destination::Other)) => Role::Host,
            _ if has_gpu_extension || self.has_gpu_code()? => Role::Device,
            (_, None) if self.kind == Some(FileKind::C) => Role::MaybeHost,
            _ => Role::Host,
        })
    }

    fn has_gpu_code(&self) -> Result<bool> {
        Ok(match self.kind {
            None => false,
            Some(FileKind::Assembly(_)) => is_amd_assembly(self.text()?),
            Some(_) => self.signs()?.is_gpu_code(),
        })
    }

    /// Whether `-x` applies. In a folder it does not claim files whose extension names another language.
    pub fn takes_any_language(&self) -> bool {
        let is_open = |kind: FileKind| !kind.is_for_gpus() && !matches!(kind, FileKind::Assembly(_));
        self.source.provenance == Provenance::Named || self.kind.is_some_and(is_open)
    }

    /// A file with an unknown extension may hold anything; standard input and buffers are meant as source.
    pub fn is_source_text(&self) -> bool {
        self.kind.is_some() || self.source.text.is_some()
    }

    /// The language by the file's name or, for a `.h` file or nameless input, by its keywords.
    pub fn language(&self) -> Result<Option<Language>> {
        match self.kind.and_then(FileKind::language) {
            None if self.is_source_text() => Ok(self.signs()?.language()),
            by_name => Ok(by_name),
        }
    }
}
