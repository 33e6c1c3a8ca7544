//! Writes a HIP kernel that makes one call of a builtin.

use gfxlint::toolchain::{Builtin, NumberKind, Opaque, Operand, Param, Scalar, Type, TypeKind, Width};

/// How the arguments are made. No one way suits every builtin.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    /// All lanes pass the same values, which an operand in a scalar register needs.
    uniform: bool,
    /// The value of constant arguments.
    immediate: i128,
    /// Integers are constants even where the signature does not say so.
    constant_integers: bool,
    /// For pointers that take any address space.
    address_space: u32,
}

/// LLVM's number for the first predicate of integer comparisons.
const INTEGERS_EQUAL: i128 = 32;

const USUAL: Shape = Shape { uniform: false, immediate: 0, constant_integers: false, address_space: 1 };

pub const SHAPES: [Shape; 7] = [
    USUAL,
    Shape { immediate: 1, ..USUAL },
    Shape { uniform: true, ..USUAL },
    Shape { uniform: true, immediate: 1, address_space: 3, ..USUAL },
    Shape { constant_integers: true, address_space: 0, ..USUAL },
    Shape { constant_integers: true, immediate: 1, address_space: 3, ..USUAL },
    Shape { immediate: INTEGERS_EQUAL, ..USUAL },
];

#[derive(Clone, Copy)]
pub enum Variation {
    Plain,
    ResultUnused,
    Argument {
        index: usize,
        value: i128,
    },
    /// A value that only the kernel's caller knows, in place of a constant.
    RunTime {
        index: usize,
    },
    /// The type of an atomic's value, and of the memory that it changes.
    Operand(Operand),
}

#[derive(Clone, Copy)]
pub struct Probe<'a> {
    pub builtin: &'a Builtin,
    pub shape: Shape,
    pub variation: Variation,
}

/// A call, which also needs an integer named `lane`.
pub struct Call {
    pub typedefs: String,
    /// The declarations of the pointers that the arguments are read from.
    pub pointers: Vec<String>,
    pub expression: String,
}

impl Probe<'_> {
    pub fn call(&self) -> Call {
        let signature = self.builtin.signature();
        let mut typedefs = Typedefs { text: String::new(), address_space: self.shape.address_space };
        let (mut pointers, mut arguments) = (Vec::new(), Vec::new());
        for (index, param) in signature.params.iter().enumerate() {
            arguments.push(self.constant(index).unwrap_or_else(|| {
                let ty = match (self.variation, &param.ty.kind) {
                    (Variation::Operand(operand), TypeKind::Pointer { address_space, .. }) => {
                        let pointee = typedefs.operand(operand);
                        typedefs.pointer(&pointee, *address_space)
                    }
                    (Variation::Operand(operand), _) => typedefs.operand(operand),
                    _ => typedefs.name(&param.ty),
                };
                pointers.push(format!("{ty} *a{index}"));
                let is_uniform = self.shape.uniform
                    || matches!(param.ty.kind, TypeKind::Opaque(_))
                    || matches!(self.variation, Variation::RunTime { index: chosen } if chosen == index);
                if is_uniform { format!("*a{index}") } else { format!("a{index}[lane]") }
            }));
        }
        let arguments = match self.builtin.short_name() {
            "is_invocable" => "__builtin_amdgcn_s_memtime".to_owned(),
            "processor_is" => "\"gfx900\"".to_owned(),
            _ => arguments.join(", "),
        };
        let expression = format!("{}({arguments})", self.builtin.name);
        Call { typedefs: typedefs.text, pointers, expression }
    }

    /// A kernel on one line, with `KERNEL` for its name.
    pub fn source(&self) -> String {
        let Call { typedefs, pointers, expression: call } = self.call();
        let params: String = pointers.iter().map(|pointer| format!("{pointer}, ")).collect();
        let is_unused =
            matches!(self.variation, Variation::ResultUnused | Variation::Operand(_)) || !self.has_result();
        let is_predicate = self.builtin.signature().result.kind == TypeKind::Opaque(Opaque::FeaturePredicate);
        let statement = if is_predicate {
            format!("if ({call}) out[lane] = 1")
        } else if is_unused {
            call
        } else {
            format!("auto result = {call}; *(decltype(result) *)(out + 128 * lane) = result")
        };
        format!(
            "namespace KERNEL {{ {typedefs} __attribute__((global)) void kernel({params}char *out) {{ \
             unsigned lane = __builtin_amdgcn_workitem_id_x(); {statement}; }} }}"
        )
    }

    pub fn made_uniform(self) -> Self {
        Self { shape: Shape { uniform: true, ..self.shape }, ..self }
    }

    pub fn with_result_unused(self) -> Self {
        if self.has_result() { Self { variation: Variation::ResultUnused, ..self } } else { self }
    }

    fn has_result(&self) -> bool {
        self.builtin.signature().result.kind != TypeKind::Scalar(Scalar::Void)
    }

    /// The integer arguments that are constants in this call, although the signature takes any value.
    pub fn unmarked_constants(&self) -> impl Iterator<Item = usize> {
        let params = self.builtin.signature().params.iter().enumerate();
        let unmarked = params.filter(|(_, param)| !param.constant && is_integer(param));
        unmarked.map(|(index, _)| index).filter(|&index| self.constant(index).is_some())
    }

    /// The text of an argument that has to be a constant.
    fn constant(&self, index: usize) -> Option<String> {
        let params = &self.builtin.signature().params;
        let param = &params[index];
        Some(match self.variation {
            Variation::Argument { index: chosen, value } if chosen == index => value.to_string(),
            Variation::RunTime { index: chosen } if chosen == index => return None,
            _ if is_scope(param) => "\"agent\"".to_owned(),
            _ if params.get(index + 1).is_some_and(is_scope) => "__ATOMIC_SEQ_CST".to_owned(),
            _ if let Some(value) = self.image_control(index) => value.to_string(),
            _ if param.constant || self.shape.constant_integers && is_integer(param) => {
                self.shape.immediate.to_string()
            }
            _ => return None,
        })
    }

    /// An image builtin takes a mask first, perhaps a flag for unnormalised coordinates, and two control words last.
    fn image_control(&self, index: usize) -> Option<u32> {
        let (name, params) = (self.builtin.short_name(), &self.builtin.signature().params);
        if !name.starts_with("image_") || name.contains("bvh") {
            return None;
        }
        if params.iter().position(is_integer) == Some(index) {
            return Some(1);
        }
        (index + 2 >= params.len() || params[index].ty.kind == TypeKind::Scalar(Scalar::Bool)).then_some(0)
    }
}

fn is_integer(param: &Param) -> bool {
    matches!(param.ty.kind, TypeKind::Scalar(Scalar::Integer { .. } | Scalar::Bool))
}

/// The name of a synchronisation scope, which follows a memory order.
fn is_scope(param: &Param) -> bool {
    matches!(&param.ty.kind, TypeKind::Pointer { pointee, address_space: None }
        if pointee.kind == TypeKind::Scalar(Scalar::Char))
}

/// Names for the types of one call, since a vector or an address space cannot be written everywhere.
struct Typedefs {
    text: String,
    address_space: u32,
}

impl Typedefs {
    fn define(&mut self, ty: &str) -> String {
        let name = format!("T{}", self.text.len());
        self.text += &format!("typedef {ty} {name}; ");
        name
    }

    fn name(&mut self, ty: &Type) -> String {
        match &ty.kind {
            TypeKind::Scalar(Scalar::Integer { width: Width::Int64, unsigned }) => {
                if *unsigned { "__UINT64_TYPE__" } else { "__INT64_TYPE__" }.to_owned()
            }
            TypeKind::Scalar(scalar) => scalar.to_string(),
            TypeKind::Vector { element, length, .. } => self.vector(&element.to_string(), *length),
            TypeKind::Opaque(opaque) => opaque.name().to_owned(),
            TypeKind::Reference(referent) => self.name(referent),
            TypeKind::Pointer { pointee, address_space } => {
                let pointee = self.name(pointee);
                self.pointer(&pointee, *address_space)
            }
        }
    }

    fn pointer(&mut self, pointee: &str, address_space: Option<u32>) -> String {
        match address_space.unwrap_or(self.address_space) {
            0 => self.define(&format!("{pointee} *")),
            space => self.define(&format!("{pointee} __attribute__((address_space({space}))) *")),
        }
    }

    fn vector(&mut self, element: &str, length: u32) -> String {
        self.define(&format!("{element} __attribute__((ext_vector_type({length})))"))
    }

    fn operand(&mut self, operand: Operand) -> String {
        let Operand::Numbers { kind, bits, lanes } = operand else {
            return self.define("struct alignas(4) { _Float16 low, high; }");
        };
        let element = match (kind, bits) {
            (NumberKind::Integer, 16) => "short",
            (NumberKind::Integer, 32) => "int",
            (NumberKind::Integer, _) => "long",
            (NumberKind::Float, 16) => "_Float16",
            (NumberKind::Float, 32) => "float",
            (NumberKind::Float, _) => "double",
            (NumberKind::BFloat, _) => "__bf16",
        };
        if lanes == 1 { element.to_owned() } else { self.vector(element, lanes) }
    }
}
