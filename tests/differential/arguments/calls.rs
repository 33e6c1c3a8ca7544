//! Writes the calls, each in a function on a line of its own.

use std::collections::BTreeSet;

use gfxlint::options::Language;
use gfxlint::toolchain::{BUILTIN_PREFIX, Builtin, Param, Scalar, Toolchain, Type, TypeKind};

use super::forms::*;

pub struct Suite<'a> {
    pub toolchain: &'a Toolchain,
    pub language: Language,
    pub is_host_side: bool,
}

impl Suite<'_> {
    /// Each case has `@` for the name of its function.
    pub fn source(&self, cases: &[String]) -> String {
        let named =
            cases.iter().enumerate().map(|(index, case)| case.replace('@', &format!("f{index:05}")) + "\n");
        let mut source: String = [PRELUDE.to_owned()].into_iter().chain(named).collect();
        // Clang would print a macro's name in place of what it stands for.
        for (word, number) in [("GLOBAL", 1), ("LOCAL", 3), ("CONSTANT", 4)] {
            let space = match self.language {
                Language::OpenCl => format!("__{}", word.to_lowercase()),
                _ => format!("__attribute__((address_space({number})))"),
            };
            source = source.replace(word, &space);
        }
        if self.language == Language::C { source.replace("bool", "_Bool") } else { source }
    }

    /// Every kind of argument for every type of parameter.
    pub fn types(&self) -> Vec<String> {
        let types = TYPES.split(", ").chain(self.in_cpp(CPP_TYPES).iter().copied());
        let arguments: Vec<_> =
            types.map(|ty| format!("{ty} v|v")).chain(EXPRESSIONS.iter().map(|&it| it.into())).collect();
        let places = self.distinct_places(kind_of_parameter);
        places
            .flat_map(|(builtin, index)| arguments.iter().map(move |it| with_argument(builtin, index, it)))
            .collect()
    }

    /// Every form of constant, or of what looks like one, wherever one is needed in its own way.
    pub fn constants(&self) -> Vec<String> {
        let places = [
            ("s_sleep", 0),
            ("s_waitcnt", 0),
            ("s_setprio", 0),
            ("fdot2", 3),
            ("mov_dpp", 1),
            ("fence", 0),
            ("global_load_lds", 2),
            ("image_load_1d_v4f32_i32", 0),
            ("readfirstlane", 0),
        ];
        let mut cases = Vec::new();
        for (builtin, index) in self.known_places(places) {
            let mut forms = [CONSTANTS, self.in_cpp(CPP_CONSTANTS)].concat();
            if builtin.short_name() != "fence" {
                forms.extend(STRICT_CONSTANTS.iter().chain(self.in_cpp(STRICT_CPP_CONSTANTS)));
            }
            cases.extend(forms.iter().map(|form| with_argument(builtin, index, form)));
        }
        cases
    }

    /// Every builtin with the right arguments, with one too few, and with one and two too many.
    pub fn counts(&self) -> Vec<String> {
        let calls = |builtin: &Builtin| {
            let wanted = builtin.signature().params.len();
            // In HIP, a wrong count can crash older versions.
            let may_crash = self.language == Language::Hip && self.toolchain.version < 19;
            let counts = if may_crash { wanted..=wanted } else { wanted.saturating_sub(1)..=wanted + 2 };
            counts.map(|count| function("", &call(builtin, count, None))).collect::<Vec<_>>()
        };
        self.builtins().flat_map(calls).collect()
    }

    /// Small, large and run-time values for every integer parameter of each family of builtins.
    pub fn values(&self) -> Vec<String> {
        let places = self.distinct_places(|builtin, index, _| {
            let family: Vec<_> = builtin.short_name().split('_').take(2).collect();
            format!("{family:?} {index} {}", builtin.signature().params.len())
        });
        let is_integer = |&(builtin, index): &(&Builtin, usize)| {
            matches!(
                builtin.signature().params[index].ty.kind,
                TypeKind::Scalar(Scalar::Integer { .. } | Scalar::Bool)
            )
        };
        let values = ["|0", "|2", "|3", "|5", "|16", "|-1", "int v;|v"];
        let places = places.filter(is_integer);
        places.flat_map(|(builtin, index)| values.map(|it| with_argument(builtin, index, it))).collect()
    }

    /// Misspellings of one builtin in twenty, and names that are not called.
    pub fn names(&self) -> Vec<String> {
        let cases = |builtin: &Builtin| {
            let (name, right) = (&*builtin.name, call(builtin, builtin.signature().params.len(), None));
            let wrong = [
                format!("{name}z"),
                name[..name.len() - 1].to_owned() + "q",
                format!("{BUILTIN_PREFIX}{}", "z".repeat(name.len())),
            ];
            let calls = wrong.iter().flat_map(|wrong| {
                let call = right.replace(name, wrong);
                [format!("{call} {call}"), format!("(void){wrong};")]
            });
            let others = [
                // OpenCL suggests only a builtin that it has seen, and only at the start of a statement.
                format!("{right} {}", right.replace("(void)", "").replace(name, &wrong[0])),
                format!("(void){name};"),
                format!("(void)&{name};"),
                right.replace(name, &format!("({name})")),
            ];
            calls.chain(others).map(|body| function("", &body)).collect::<Vec<_>>()
        };
        self.builtins().step_by(20).flat_map(cases).collect()
    }

    /// Dependent arguments, in templates that are instantiated and in others that are not.
    pub fn templates(&self) -> Vec<String> {
        let places = [
            ("s_sleep", 0),
            ("rcpf", 0),
            ("mfma_f32_4x4x4f16", 0),
            ("ds_faddf", 0),
            ("mov_dpp", 0),
            ("update_dpp", 2),
            ("fence", 0),
            ("atomic_inc32", 3),
            ("global_load_lds", 2),
            ("s_setreg", 0),
            ("cvt_scale_pk8_f32_fp4", 2),
            ("image_load_1d_v4f32_i32", 0),
        ];
        let mut cases = Vec::new();
        for (builtin, index) in self.known_places(places) {
            for [head, params, argument, instance] in self.in_cpp(IN_TEMPLATES) {
                let body = call(builtin, builtin.signature().params.len(), Some((index, argument)));
                let template = format!("template <{head}> DEVICE void @({params}) {{ {body} }}");
                cases.push(format!("{template} DEVICE void @_use() {{ (void)&@<{instance}>; }}"));
                cases.push(template);
            }
        }
        cases
    }

    fn in_cpp<'c, T>(&self, cases: &'c [T]) -> &'c [T] {
        if self.language == Language::Hip { cases } else { &[] }
    }

    /// Those of the parameters, given by a builtin's short name and an index, that are compared in this version.
    fn known_places<const COUNT: usize>(&self, places: [(&str, usize); COUNT]) -> Vec<(&Builtin, usize)> {
        let place = |(name, index)| Some((self.builtins().find(|it| it.short_name() == name)?, index));
        places.into_iter().filter_map(place).collect()
    }

    fn builtins(&self) -> impl Iterator<Item = &Builtin> {
        self.toolchain.builtins().iter().filter(|builtin| {
            // The two predicates take no values, and have fixtures of their own.
            let is_predicate = builtin.has_unevaluated_arguments();
            // For these, Clang asks for the features of some builtin of the host's.
            let is_garbled = self.is_host_side && builtin.short_name().starts_with("image_");
            !is_predicate && !is_garbled
        })
    }

    /// The first parameter for each key.
    fn distinct_places(
        &self,
        key: impl Fn(&Builtin, usize, &Param) -> String,
    ) -> impl Iterator<Item = (&Builtin, usize)> {
        let places =
            self.builtins().flat_map(|it| (0..it.signature().params.len()).map(move |index| (it, index)));
        let mut seen = BTreeSet::new();
        places.filter(move |&(it, index)| seen.insert(key(it, index, &it.signature().params[index])))
    }
}

/// Parameters of one kind are checked alike, so one of each is enough.
fn kind_of_parameter(builtin: &Builtin, index: usize, param: &Param) -> String {
    if builtin.has_custom_type_check() {
        let is_dpp_operand = builtin.name.contains("dpp") && index < 2;
        return if is_dpp_operand { format!("{} {index}", builtin.name) } else { "unchecked".into() };
    }
    match &param.ty.kind {
        // No argument has the size of these.
        TypeKind::Vector { length: 5.., .. } => "long vector".into(),
        TypeKind::Vector { element, length, .. }
            if *length == 3 || element.to_string().starts_with("unsigned") =>
        {
            "odd vector".into()
        }
        TypeKind::Pointer { pointee, address_space } => match pointee.kind {
            TypeKind::Vector { element, length, extended } if length != 4 || element.to_string() != "int" => {
                format!("pointer to a vector, extended: {extended}")
            }
            TypeKind::Scalar(Scalar::Double | Scalar::Char) if address_space.is_some() => {
                "rare pointer".into()
            }
            _ => format!("{:?}", param.ty),
        },
        _ => format!("{:?}", param.ty),
    }
}

/// `declarations` are statements if they end with `;`, and otherwise parameters.
fn function(declarations: &str, body: &str) -> String {
    if declarations.is_empty() || declarations.ends_with(';') {
        format!("DEVICE void @(void) {{ {declarations} {body} }}")
    } else {
        format!("DEVICE void @({declarations}) {{ {body} }}")
    }
}

fn with_argument(builtin: &Builtin, index: usize, argument: &str) -> String {
    let (declarations, argument) = argument.split_once('|').expect("declarations and an argument");
    let count = builtin.signature().params.len().max(index + 1);
    function(declarations, &call(builtin, count, Some((index, argument))))
}

/// A block with a call whose arguments are right, but for the one given.
fn call(builtin: &Builtin, count: usize, given: Option<(usize, &str)>) -> String {
    let mut declarations = String::new();
    let argument =
        |index: usize| match (given, builtin.signature().params.get(index).map(|param| &param.ty.kind)) {
            (Some((at, argument)), _) if at == index => argument.to_owned(),
            (_, Some(TypeKind::Pointer { pointee, .. })) if is_text(pointee) => "\"\"".to_owned(),
            (_, Some(TypeKind::Pointer { .. })) => "0".to_owned(),
            (_, Some(TypeKind::Vector { element, length, .. })) => {
                declarations += &format!("typedef {element} t{index} EXT({length}); t{index} a{index}; ");
                format!("a{index}")
            }
            (_, Some(TypeKind::Opaque(opaque))) => {
                declarations += &format!("{} a{index}; ", opaque.name());
                format!("a{index}")
            }
            (_, Some(TypeKind::Scalar(Scalar::Bool))) => "0".to_owned(),
            _ => "2".to_owned(),
        };
    let arguments = (0..count).map(argument).collect::<Vec<_>>().join(", ");
    format!("{{ {declarations}(void){}({arguments}); }}", builtin.name)
}

fn is_text(pointee: &Type) -> bool {
    pointee.is_const && pointee.kind == TypeKind::Scalar(Scalar::Char)
}
