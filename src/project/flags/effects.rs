//! What each flag does.

use super::Flags;
use super::arguments::Argument;
use super::context::Context;
use super::languages::Standard;
use crate::analysis::Action;
use crate::options::{LaxVectors, MacroFlag};

impl Flags {
    pub(super) fn apply(&mut self, argument: &Argument, context: &Context) {
        match *argument {
            Argument::Switch(flag) => self.switch_on(flag),
            Argument::Valued { flag, value } => self.set(flag, value, context),
            Argument::Input(path) => {
                self.inputs.push(context.spelling(path));
                self.input_languages.push(self.language.clone());
            }
            Argument::ForGpu { .. } => {}
        }
    }

    fn set(&mut self, flag: &str, value: &str, context: &Context) {
        let options = &mut self.options;
        // A name that is not in the working directory is looked up like any `#include`.
        let header = || Some(context.path(value)).filter(|it| it.exists()).unwrap_or(context.spelling(value));
        match flag {
            "-D" | "--define-macro" => options.macros.push(MacroFlag::Define(value.into())),
            "-U" | "--undefine-macro" => options.macros.push(MacroFlag::Undefine(value.into())),
            "-I" | "--include-directory" => options.include_dirs.push(context.path(value)),
            "-iquote" => options.quote_dirs.push(context.path(value)),
            "-idirafter" | "-isystem-after" | "--include-directory-after" => {
                self.last_dirs.push(context.path(value));
            }
            "-isystem" | "-cxx-isystem" | "-internal-isystem" | "-internal-externc-isystem" => {
                options.system_dirs.push(context.path(value));
            }
            "-include" | "--include" => options.forced_includes.push(header()),
            "-imacros" | "--imacros" => options.macro_includes.push(header()),
            "--rocm-path" | "--hip-path" => options.rocm_path = Some(context.path(value)),
            "-defsym" => {
                let symbol = value.split_once('=').map(|(name, value)| (name.into(), value.into()));
                options.assembler_symbols.extend(symbol);
            }
            "-mlink-builtin-bitcode" | "-mlink-bitcode-file" => options.links_bitcode = true,
            "-Wa,-I" => self.assembler_dirs.push(context.path(value)),
            "--sysroot" => options.sysroot = Some(context.path(value)),
            "-x" | "--language" => self.language = (value != "none").then(|| value.into()),
            "-std" | "--std" | "-cl-std" => {
                self.standards.push(Standard { flag: flag.into(), name: value.into() })
            }
            "-target" | "--target" | "-triple" => self.triple = Some(value.into()),
            "-aux-triple" => self.aux_triple = Some(value.into()),
            "-mcpu" | "-target-cpu" => self.cpu = Some(value.into()),
            "-march" => self.architectures.push(value.into()),
            "-target-feature" => self.features.extend(value.split(',').map(String::from)),
            "-flax-vector-conversions" => {
                options.lax_vectors = Some(match value {
                    "none" => LaxVectors::None,
                    "integer" => LaxVectors::Integer,
                    _ => LaxVectors::All,
                });
            }
            _ => {
                self.offload.set(flag, value);
                self.implied.read(&format!("{flag}={value}"));
            }
        }
    }

    fn switch_on(&mut self, flag: &str) {
        self.offload.switch_on(flag);
        self.implied.read(flag);
        let options = &mut self.options;
        options.links_bitcode |= ["-emit-llvm", "-flto", "-fgpu-rdc"].iter().any(|it| flag.starts_with(it));
        match flag {
            "-E" | "-Eonly" => self.action = Action::Preprocess,
            "-fsyntax-only" | "-ast-dump" | "-ast-print" | "-emit-pch" => self.action = Action::SyntaxOnly,
            "-c" | "-S" | "-emit-llvm" | "-emit-llvm-bc" | "-emit-llvm-only" | "-emit-obj"
            | "-emit-codegen-only" => {
                self.action = Action::EmitCode;
            }
            "-cc1" => self.is_front_end = true,
            "-fcuda-is-device" => self.device_side = true,
            "-ansi" => {
                let named = |name: &str| Standard { flag: "-std".into(), name: name.into() };
                self.standards.extend([named("c89"), named("c++98")]);
            }
            "-mcode-object-version=2" | "-mcode-object-version=3" => self.options.has_other_abi = true,
            "-mwavefrontsize64" => self.features.push("+wavefrontsize64".into()),
            "-mno-wavefrontsize64" => self.features.retain(|feature| feature != "+wavefrontsize64"),
            "-mcumode" => self.features.push("+cumode".into()),
            "-mno-cumode" => self.features.push("-cumode".into()),
            "-finclude-default-header" => options.opencl_header = Some(true),
            "-cl-no-stdinc" => options.opencl_header = options.opencl_header.or(Some(false)),
            "-nogpuinc" | "-nocudainc" | "--no-offload-inc" => options.no_gpu_includes = true,
            "-nogpulib" | "-nocudalib" | "--no-offloadlib" => options.no_gpu_libraries = true,
            "--offload-inc" => options.no_gpu_includes = false,
            "-flax-vector-conversions" => options.lax_vectors = Some(LaxVectors::Integer),
            "-fno-lax-vector-conversions" => options.lax_vectors = Some(LaxVectors::None),
            "-munsafe-fp-atomics" => options.unsafe_fp_atomics = true,
            "-mno-unsafe-fp-atomics" => options.unsafe_fp_atomics = false,
            "-fexceptions" | "-fno-exceptions" => options.no_exceptions = flag == "-fno-exceptions",
            "-frtti" | "-fno-rtti" => options.no_rtti = flag == "-fno-rtti",
            "-O0" | "-cl-opt-disable" => options.optimize = Some(false),
            "-w" => options.warning_flags.push("no-everything".into()),
            _ if flag.starts_with("-O") => options.optimize = Some(true),
            _ if flag.starts_with("-Wl,") => {}
            _ => options.warning_flags.extend(flag.strip_prefix("-W").map(String::from)),
        }
    }
}
