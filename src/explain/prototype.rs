//! A builtin's signature as a C declaration.

use std::collections::BTreeSet;
use std::fmt;

use crate::toolchain::{Builtin, Scalar, Type, TypeKind, Width};

pub struct Prototype {
    /// The result type and the name.
    head: String,
    /// With `constexpr` on those that take only constants, and a last `...` if there may be more.
    pub parameters: Vec<String>,
    /// Declarations of the short names that vector types go by.
    pub typedefs: BTreeSet<String>,
}

impl Prototype {
    pub fn of(builtin: &Builtin) -> Self {
        let (signature, mut typedefs) = (builtin.signature(), BTreeSet::new());
        let result = spell(&signature.result, &mut typedefs);
        let mut parameters = Vec::new();
        for parameter in &signature.params {
            let marker = if parameter.constant { "constexpr " } else { "" };
            parameters.push(format!("{marker}{}", spell(&parameter.ty, &mut typedefs)));
        }
        if signature.variadic {
            parameters.push("...".into());
        }
        let gap = if result.ends_with('*') { "" } else { " " };
        Self { head: format!("{result}{gap}{}", builtin.name), parameters, typedefs }
    }
}

impl fmt::Display for Prototype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = if self.parameters.is_empty() { "void".into() } else { self.parameters.join(", ") };
        write!(f, "{}({parameters})", self.head)
    }
}

fn spell(ty: &Type, typedefs: &mut BTreeSet<String>) -> String {
    let qualifiers = [(ty.is_const, "const "), (ty.is_volatile, "volatile ")];
    let qualifiers: String =
        qualifiers.into_iter().filter(|(is_on, _)| *is_on).map(|(_, word)| word).collect();
    match &ty.kind {
        TypeKind::Scalar(scalar) => format!("{qualifiers}{scalar}"),
        TypeKind::Opaque(opaque) => format!("{qualifiers}{}", opaque.name()),
        TypeKind::Reference(target) => format!("{} &", spell(target, typedefs)),
        TypeKind::Pointer { pointee, address_space } => {
            let space = match address_space {
                None => String::new(),
                Some(0) => "__generic ".into(),
                Some(1) => "__global ".into(),
                Some(3) => "__local ".into(),
                Some(4) => "__constant ".into(),
                Some(5) => "__private ".into(),
                Some(number) => format!("__attribute__((address_space({number}))) "),
            };
            format!("{space}{} *{}", spell(pointee, typedefs), qualifiers.trim_end())
        }
        &TypeKind::Vector { element, length, extended } => {
            let name = format!("{}x{length}", abbreviate(element));
            let attribute = if extended {
                format!("ext_vector_type({length})")
            } else {
                format!("vector_size({length} * sizeof({element}))")
            };
            typedefs.insert(format!("typedef {element} {name} __attribute__(({attribute}));"));
            format!("{qualifiers}{name}")
        }
    }
}

fn abbreviate(element: Scalar) -> String {
    match element {
        Scalar::Integer { width, unsigned } => {
            let bits = match width {
                Width::Char => 8,
                Width::Short => 16,
                Width::Int | Width::Int32 => 32,
                Width::Long | Width::LongLong | Width::Int64 => 64,
                Width::Int128 => 128,
            };
            format!("{}{bits}", if unsigned { 'u' } else { 'i' })
        }
        Scalar::Half => "fp16".into(),
        Scalar::Float16 => "f16".into(),
        Scalar::BFloat16 => "bf16".into(),
        Scalar::Float => "f32".into(),
        Scalar::Double => "f64".into(),
        Scalar::Void | Scalar::Bool | Scalar::Char => element.to_string(),
    }
}
