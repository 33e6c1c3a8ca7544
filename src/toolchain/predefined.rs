//! Predefined macros.
//!
//! A macro is a name and a body; the name of a function-like macro includes its parameters: `__INT64_C(c)`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::mode::language_name;
use super::processor::{PROCESSORS, TARGET_MACROS, TargetMacro};
use super::table::{Table, admits, embedded};
use super::{Target, Toolchain};
use crate::options::CompileOptions;

static MACROS: Table<7> = embedded!("macros");

/// Stands for the processor's name in `builtins/target-macros.tsv`.
const PROCESSOR: &str = "{processor}";
const UNSAFE_FP_ATOMICS: &str = "__AMDGCN_UNSAFE_FP_ATOMICS__";
/// The features of a target ID, in the order that Clang writes them, with their macros.
const TARGET_ID_FEATURES: [(&str, &str); 2] =
    [("sramecc", "__amdgcn_feature_sramecc__"), ("xnack", "__amdgcn_feature_xnack__")];

impl Toolchain {
    /// The macros that are the same for every target. Those of OpenCL's default header are not among them.
    pub fn common_macros(&self, options: &CompileOptions) -> Vec<(&'static str, &'static str)> {
        let mode = self.mode(options);
        let rows = MACROS.rows().filter(|[_, _, conditions @ ..]| mode.meets(conditions));
        let mut macros: Vec<_> = rows.map(|[name, body, ..]| (name, body)).collect();
        self.adapt_to_host(&mut macros, options);
        if let Some(optimize) = options.optimize {
            macros.retain(|&(name, _)| name != "__OPTIMIZE__" && name != "__NO_INLINE__");
            macros.push((if optimize { "__OPTIMIZE__" } else { "__NO_INLINE__" }, "1"));
        }
        if options.unsafe_fp_atomics && !options.hip_host_side {
            macros.push((UNSAFE_FP_ATOMICS, "1"));
        }
        macros
    }

    /// The rest of the predefined macros. The table has them for the processor's defaults, which the target may change.
    pub fn target_macros(&self, target: &Target, options: &CompileOptions) -> Vec<(String, String)> {
        if target.is_portable() {
            return self.portable_facts("macro").map(|(name, body)| (name.into(), body.into())).collect();
        }
        if options.hip_host_side {
            return Vec::new();
        }
        let (processor, language) = (target.table_name(), language_name(options));
        let mut macros = Vec::new();
        for TargetMacro { name, body, .. } in
            self.macros_of(processor).filter(|it| admits(it.languages, language))
        {
            let body = match name {
                // The table holds what OpenCL 2.0 has; the earlier standards have no optional features.
                _ if name.starts_with("__opencl_c_") && options.dialect.standard < 200 => continue,
                "__AMDGCN_WAVEFRONT_SIZE" | "__AMDGCN_WAVEFRONT_SIZE__" if target.wave_size() == Some(64) => {
                    "64".into()
                }
                "__AMDGCN_CUMODE__" if body == "0" => {
                    target.requested("cumode").map_or(body.into(), zero_or_one)
                }
                "__amdgcn_target_id__" => {
                    let mut id = processor.to_owned();
                    for (feature, name) in TARGET_ID_FEATURES {
                        let Some(is_on) = target.requested(feature) else { continue };
                        id.extend([":", feature, if is_on { "+" } else { "-" }]);
                        macros.push((name.to_owned(), zero_or_one(is_on)));
                    }
                    format!("\"{id}\"")
                }
                _ => body.replace(PROCESSOR, processor),
            };
            macros.push((macro_name(name, processor), body));
        }
        macros
    }
}

fn zero_or_one(is_on: bool) -> String {
    u8::from(is_on).to_string()
}

fn macro_name(template: &str, processor: &str) -> String {
    if template.contains('{') {
        template.replace(PROCESSOR, &processor.replace('-', "_"))
    } else {
        template.to_owned()
    }
}

/// The macros that describe the GPU in any version of Clang.
pub fn gpu_macros() -> &'static BTreeSet<String> {
    static NAMES: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
        let always = ["__AMD__", "__AMDGPU__", "__AMDGCN__", UNSAFE_FP_ATOMICS];
        let of_target_ids = TARGET_ID_FEATURES.map(|(_, name)| name);
        let mut names: BTreeSet<_> = always.into_iter().chain(of_target_ids).map(String::from).collect();
        let in_table = TARGET_MACROS.rows().map(|[name, ..]| name);
        let is_about_gpu =
            |name: &&str| ["__GFX", "__AMD", "__amd"].iter().any(|prefix| name.starts_with(prefix));
        names.extend(in_table.filter(is_about_gpu).map(String::from));
        names.extend(PROCESSORS.rows().map(|[processor, ..]| macro_name("__{processor}__", processor)));
        names
    });
    &NAMES
}

pub fn is_gpu_macro(name: &str) -> bool {
    gpu_macros().contains(name)
}
