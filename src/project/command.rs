//! One entry of `compile_commands.json`: its flags, its language, and whether it compiles for an AMD GPU.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Deserialize;

use super::file_kind::FileKind;
use super::flags::{Flags, is_amd_triple, language_named, split_command};
use super::paths::read_source;
use super::signs::Signs;
use crate::options::Language;

#[derive(Debug, Deserialize)]
#[serde(expecting = "a compile command with 'directory', 'file' and 'arguments' or 'command'")]
pub struct Entry {
    #[serde(default)]
    directory: PathBuf,
    pub file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// What a command compiles its file for, from the most to the least useful here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Destination {
    AmdGpu,
    /// The command does not say, as with a plain `cc -c`.
    Unstated,
    Other,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub flags: Flags,
    pub destination: Destination,
    /// The language, where the command or the file's name gives one of ours.
    pub language: Option<Language>,
}

impl Entry {
    /// Makes its paths start at the database's `folder`.
    pub fn placed_in(self, folder: &Path) -> Result<Self> {
        if self.arguments.is_none() && self.command.is_none() {
            bail!("the entry for '{}' has no 'arguments' or 'command'", self.file.display());
        }
        let directory = folder.join(&self.directory);
        Ok(Self { file: directory.join(&self.file), directory, ..self })
    }

    /// A flaw, such as a response file that the build has yet to write, matters only if there is GPU code to check.
    pub fn command(&self) -> Result<Command> {
        let text = self.command.as_deref().unwrap_or_default();
        let words = self.arguments.clone().map_or_else(|| split_command(text), Ok);
        let flaw = match words.and_then(|words| self.interpret(&words)) {
            Ok(command) => return Ok(command),
            Err(flaw) => flaw,
        };
        let mut legible =
            self.arguments.clone().unwrap_or_else(|| text.split_whitespace().map(String::from).collect());
        legible.retain(|word| !word.starts_with('@'));
        let command = self.interpret(&legible)?;
        let matters = match command.destination {
            Destination::AmdGpu => self.file.exists(),
            Destination::Unstated if FileKind::of(&self.file).is_some_and(FileKind::is_for_gpus) => {
                self.file.exists()
            }
            Destination::Unstated | Destination::Other => self.has_gpu_code(),
        };
        if matters { Err(flaw) } else { Ok(command) }
    }

    fn has_gpu_code(&self) -> bool {
        FileKind::of(&self.file).is_some()
            && read_source(&self.file).is_ok_and(|text| Signs::of(&text.into()).is_gpu_code())
    }

    fn interpret(&self, words: &[String]) -> Result<Command> {
        let mut flags = Flags::default();
        flags.read(words, &self.directory)?;
        // The compiler and its launchers, such as ccache, were read as inputs.
        let mut programs = std::mem::take(&mut flags.inputs);
        programs.retain(|program| program.file_name() != self.file.file_name());

        let kind = FileKind::of(&self.file);
        let language = flags.language.as_deref().map_or(kind.and_then(FileKind::language), language_named);
        let destination = match language {
            Some(language) => destination(&flags, Driver::among(&programs), kind, language),
            None => Destination::Other,
        };
        Ok(Command { flags, destination, language })
    }
}

/// The compilers that imply a target.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Driver {
    Hipcc,
    Nvcc,
}

impl Driver {
    /// Takes spellings such as `hipcc-6.4` and `C:\ROCm\bin\hipcc.bin.exe`.
    fn among(programs: &[PathBuf]) -> Option<Self> {
        programs.iter().find_map(|program| {
            let name = program.file_name()?.to_str()?.rsplit('\\').next()?;
            match name.split(['.', '-']).next()? {
                "hipcc" => Some(Self::Hipcc),
                "nvcc" => Some(Self::Nvcc),
                _ => None,
            }
        })
    }
}

fn destination(
    flags: &Flags,
    driver: Option<Driver>,
    kind: Option<FileKind>,
    language: Language,
) -> Destination {
    // Bear also records the two sides that the driver starts.
    let is_host_side = flags.host_only || flags.aux_triple.as_deref().is_some_and(is_amd_triple);
    if driver == Some(Driver::Nvcc) || flags.offloads_only_to_nvidia() || is_host_side {
        return Destination::Other;
    }
    if flags.has_amd_triple() || flags.cpu.as_ref().is_some_and(|cpu| cpu.starts_with("gfx")) {
        return Destination::AmdGpu;
    }
    // A HIP command's triple is the host's.
    if flags.triple.is_some() && language != Language::Hip {
        return Destination::Other;
    }
    let is_gpu_language = match &flags.language {
        Some(_) => flags.names_gpu_language(),
        None if driver == Some(Driver::Hipcc) && kind == Some(FileKind::Cpp) => true,
        None => kind.is_some_and(FileKind::is_for_gpus),
    };
    // `ninja -t compdb` also lists steps that only copy, format or embed a file. Those have no flag of ours.
    let is_surely_a_compile = driver.is_some() || *flags != Flags::default();
    match (is_gpu_language, language) {
        (true, _) if is_surely_a_compile => Destination::AmdGpu,
        (false, Language::Hip) if flags.offload_archs.is_empty() => Destination::Other,
        _ => Destination::Unstated,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_all_for(expected: Destination, commands: &[&str]) {
        for &command in commands {
            let file = command.rsplit(' ').next().unwrap().into();
            let entry =
                Entry { directory: PathBuf::new(), file, arguments: None, command: Some(command.into()) };
            assert_eq!(entry.command().unwrap().destination, expected, "{command}");
        }
    }

    #[test]
    fn commands_for_amd_gpus() {
        assert_all_for(
            Destination::AmdGpu,
            &[
                "ccache /opt/rocm/bin/hipcc -c a.cpp",
                "cmake -E env A=1 sccache hipcc-6.4 -c a.cpp",
                r#""C:\Program Files\ROCm\bin\hipcc.bin.exe" -c a.cpp"#,
                "amdclang++ --target=x86_64-linux-gnu -x hip -c a.cpp",
                "crosstool_wrapper -x rocm --amdgpu-target=gfx90a -c a.cu.cc",
                "clang --target=amdgcn-amd-amdhsa -c a.c",
                "clang -mcpu=gfx900 -c a.s",
                "clang -c a.cl",
                "clang -c nvcc.hip",
            ],
        );
    }

    #[test]
    fn commands_for_other_processors_and_languages() {
        assert_all_for(
            Destination::Other,
            &[
                "g++ -c a.cpp",
                "g++ -c hipcc.cpp",
                "hipcc -x c++ -c a.cpp",
                "hipcc --offload-host-only -c a.hip",
                "clang -cc1 -triple x86_64-linux-gnu -aux-triple amdgcn-amd-amdhsa -x hip a.hip",
                "nvcc -x cu -c a.cu",
                "clang++ --cuda-gpu-arch=sm_80 -c a.cu",
                "clang --target=spirv64 -c a.cl",
                "gfortran -c a.f90",
                "echo don't a.txt",
            ],
        );
    }

    #[test]
    fn commands_that_do_not_say() {
        assert_all_for(
            Destination::Unstated,
            &["cc -c a.c", "clang++ -fopenmp --offload-arch=gfx90a -c a.cpp", "xxd -i a.cl"],
        );
    }
}
