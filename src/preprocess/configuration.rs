//! What the compiler and the targets bring to a run: the predefined macros and the dialect's rules.

use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashMap;

use super::Input;
use super::binding::{Binding, Bindings, Class, Definition};
use super::builtin_macros::builtin_macro_names;
use crate::options::{CompileOptions, Inferred, Language};
use crate::since;
use crate::source::Symbol;
use crate::source::lexicon::Lexicon;
use crate::target_set::TargetSet;
use crate::toolchain::Target;

/// It leaves out the project's folders and macros, so that files which differ in those share headers.
#[derive(PartialEq, Eq, Hash)]
pub struct ConfigurationKey {
    toolchain: u32,
    targets: Vec<Target>,
    options: CompileOptions,
}

impl ConfigurationKey {
    pub fn new(input: &Input<'_>) -> Self {
        let options = CompileOptions {
            quote_dirs: Vec::new(),
            include_dirs: Vec::new(),
            system_dirs: Vec::new(),
            forced_includes: Vec::new(),
            macro_includes: Vec::new(),
            inferred: Inferred::default(),
            macros: Vec::new(),
            warning_flags: Vec::new(),
            ..input.options.clone()
        };
        Self { toolchain: input.toolchain.id(), targets: input.targets.to_vec(), options }
    }
}

pub struct Configuration {
    /// Stretches are shared only within one configuration.
    pub id: u32,
    pub all: TargetSet,
    pub predefined: Bindings,
    pub lexicon: Lexicon,
    pub has_true_keyword: bool,
    /// Whether `F()` counts as leaving out the arguments of `F(...)`.
    pub drops_comma_before_sole_variadic: bool,
    pub deprecates_wave_size_macros: bool,
}

impl Configuration {
    pub fn new(input: &Input<'_>) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let dialect = input.options.dialect;
        let is_c = matches!(dialect.language, Language::C | Language::OpenCl);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            all: TargetSet::all(input.targets.len()),
            predefined: predefined(input),
            lexicon: Lexicon::new(dialect, input.toolchain.version),
            has_true_keyword: dialect.is_cpp() || dialect.is_opencl() || is_c && dialect.standard >= 2023,
            drops_comma_before_sole_variadic: dialect.gnu || !is_c,
            deprecates_wave_size_macros: (since::DEPRECATES_WAVE_SIZE_MACROS..since::LACKS_WAVE_SIZE_MACROS)
                .contains(&input.toolchain.version),
        }
    }
}

fn predefined(input: &Input<'_>) -> Bindings {
    let Input { options, toolchain, targets, .. } = *input;
    let mut text = String::new();
    let mut define = |head: &str, body: &str| {
        text.clear();
        text.extend([head, " ", body]);
        (Symbol::identifier(head.split('(').next().unwrap_or(head)), Some(Definition::new(&text)))
    };
    let common = toolchain.common_macros(options).into_iter().map(|(head, body)| define(head, body));
    let builtin =
        builtin_macro_names(input).map(|name| (Symbol::identifier(name), Some(Definition::BUILTIN)));
    let mut bindings: Vec<_> =
        builtin.chain(common).map(|(name, definition)| (name, definition.into())).collect();

    let mut by_name: FxHashMap<Symbol, Vec<Class>> = FxHashMap::default();
    for (index, target) in targets.iter().enumerate() {
        for (head, body) in toolchain.target_macros(target, options) {
            let (name, definition) = define(&head, &body);
            by_name.entry(name).or_default().push((TargetSet::only(index), definition));
        }
    }
    let all = TargetSet::all(targets.len());
    bindings.extend(by_name.into_iter().map(|(name, classes)| {
        let undefined = classes.iter().fold(all, |left, &(class, _)| left - class);
        (name, Binding::from_classes(classes.into_iter().chain([(undefined, None)])))
    }));
    bindings.into()
}
