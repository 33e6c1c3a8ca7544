//! Whether a source is to be checked, and in which language.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::assembly::AssemblySigns;
use super::assumptions::PassedOver;
use super::checkout::{Checkout, Node, Reach};
use super::command::Destination;
use super::discovery::{Provenance, Source};
use super::file_kind::FileKind;
use super::paths::read_source;
use super::signs::Signs;
use crate::options::Language;
use crate::source::SourceFile;

/// What a source is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Device,
    /// A file with no GPU code of its own, which is checked since it may include some.
    MaybeHost,
    PassedOver(PassedOver),
}

/// A source whose text is read only if its name and commands leave a question open.
pub struct Candidate<'a> {
    pub source: &'a Source,
    pub kind: Option<FileKind>,
    pub checkout: Arc<Checkout>,
    /// Those that the user gave.
    include_dirs: Vec<PathBuf>,
    text: OnceCell<Arc<SourceFile>>,
    signs: OnceCell<Signs>,
    assembly_signs: OnceCell<AssemblySigns>,
    reach: OnceCell<Reach>,
}

impl<'a> Candidate<'a> {
    pub fn new(source: &'a Source, checkout: Arc<Checkout>, include_dirs: Vec<PathBuf>) -> Self {
        Self {
            source,
            kind: FileKind::of(&source.path),
            checkout,
            include_dirs,
            text: OnceCell::new(),
            signs: OnceCell::new(),
            assembly_signs: OnceCell::new(),
            reach: OnceCell::new(),
        }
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

    pub fn assembly_signs(&self) -> Result<&AssemblySigns> {
        let text = self.text()?;
        Ok(self.assembly_signs.get_or_init(|| AssemblySigns::of(text)))
    }

    pub fn reach(&self) -> &Reach {
        self.reach.get_or_init(|| {
            self.checkout.reach(&self.source.path, self.text().ok().cloned(), &self.include_dirs)
        })
    }

    /// `destination` is that of its compile commands, if it has any.
    pub fn role(&self, destination: Option<Destination>) -> Result<Role> {
        let has_gpu_extension = self.kind.is_some_and(FileKind::is_for_gpus);
        Ok(match (self.source.provenance, destination) {
            (Provenance::Named, _) | (_, Some(Destination::AmdGpu)) => Role::Device,
            // A build for NVIDIA's GPUs says nothing against checking a folder of `.cu` files for AMD's.
            (Provenance::Found, _) if has_gpu_extension => Role::Device,
            (_, Some(Destination::Other)) if self.has_gpu_code()? => {
                Role::PassedOver(PassedOver::OtherCommand)
            }
            (_, Some(Destination::Other)) => Role::PassedOver(PassedOver::NoGpuCode),
            _ if self.is_for_other_assembler()? => Role::PassedOver(PassedOver::OtherAssembler),
            _ if has_gpu_extension || self.has_gpu_code()? || self.prelude().is_some() => Role::Device,
            (_, None)
                if self.kind == Some(FileKind::Cpp) && self.has_gpu_header(self.reach().certain_files()) =>
            {
                Role::Device
            }
            (_, None)
                if matches!(self.kind, Some(FileKind::C | FileKind::Cpp))
                    && self.has_gpu_header(&self.reach().files) =>
            {
                Role::MaybeHost
            }
            _ => Role::PassedOver(PassedOver::NoGpuCode),
        })
    }

    /// The file that a host program must put before this one, whose kernels are declared with a macro that it does
    /// not include: `#define KERNEL __global__` for `KERNEL void f()`.
    pub fn prelude(&self) -> Option<PathBuf> {
        let may_have_one = self.kind == Some(FileKind::Cpp) && self.text().ok()?.text.contains("KERNEL");
        let name = may_have_one.then(|| self.signs().ok()?.kernel_macro())??;
        let is_included = self.reach().files.iter().any(|file| file.digest.defined.contains(&name));
        if is_included { None } else { self.checkout.definer_of_kernel_macro(name) }
    }

    fn is_for_other_assembler(&self) -> Result<bool> {
        Ok(self.kind.is_some_and(FileKind::is_assembly)
            && self.has_gpu_code()?
            && self.assembly_signs()?.is_for_other_assembler)
    }

    fn has_gpu_code(&self) -> Result<bool> {
        Ok(match self.kind {
            None => false,
            Some(FileKind::Assembly(_)) => self.assembly_signs()?.is_amd,
            Some(FileKind::Fragment) => {
                self.signs().is_ok_and(|signs| signs.is_gpu_code() && signs.language().is_some())
            }
            // OpenCL's functions are also those of SYCL, and of wrappers for the host.
            Some(FileKind::Cpp | FileKind::CppHeader) => {
                self.signs()?.is_hip() || self.signs()?.has_gpu_statements()
            }
            Some(_) => self.signs()?.is_gpu_code(),
        })
    }

    /// HIP's keywords mean nothing to a C file, whose shared headers may have them for other includers.
    fn has_gpu_header(&self, reach: &[Arc<Node>]) -> bool {
        let counts =
            if self.kind == Some(FileKind::C) { Signs::has_amd_code } else { Signs::has_gpu_statements };
        reach.iter().skip(1).any(|header| counts(header.signs()))
    }

    /// Whether `-x` applies. In a folder it does not claim files whose extension names another language.
    pub fn takes_any_language(&self) -> bool {
        let is_open =
            |kind: FileKind| !kind.is_for_gpus() && !kind.is_assembly() && kind != FileKind::Fragment;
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
