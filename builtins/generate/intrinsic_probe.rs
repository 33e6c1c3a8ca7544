//! Writes a kernel in LLVM's language that makes one call of an intrinsic.

use std::ops::RangeInclusive;

use gfxlint::toolchain::{Builtin, INTRINSIC_PREFIX, NumberKind, Operand, overload_name};

use crate::overloads::{self, Overload};
use crate::variations::{LDS_COPY_SIZES, immediate_values};

/// The wave size decides the types of these, or whether they exist. It is taken to make no difference to the others.
const WAVE_DEPENDENT: [&str; 9] =
    ["wmma.", ".ballot", ".icmp", ".fcmp", ".load.tr", ".permlane64", ".if.break", ".end.cf", ".bpermute"];

pub struct Intrinsic {
    pub name: String,
    /// The result and then the parameters, with a marker for each overloaded type.
    pub types: Vec<String>,
    /// Places among `types`.
    pub immediates: Vec<usize>,
}

#[derive(Clone)]
pub struct Probe<'a> {
    pub intrinsic: &'a Intrinsic,
    pub overloads: Vec<Overload>,
    /// That of the varied immediate.
    pub value: i128,
    pub uses_result: bool,
}

/// What `llvm_prober.c` prints for an overloaded type.
fn marker(index: usize) -> String {
    format!("<{} x float>", 100 + index)
}

impl Intrinsic {
    pub fn new(name: String, signature: &str) -> Self {
        let written: Vec<_> = signature.split('\t').collect();
        // LLVM does not mark the cache policy of these, and its back end needs a constant all the same.
        let is_policy = |at| at + 1 == written.len() && name.ends_with(".buffer.atomic.cmpswap");
        let immediates =
            (0..written.len()).filter(|&at| written[at].starts_with("immarg ") || is_policy(at)).collect();
        Self { name, types: written.iter().map(|it| it.replace("immarg ", "")).collect(), immediates }
    }

    /// Where each overloaded type first stands.
    pub fn overloaded_places(&self) -> Vec<usize> {
        (0..).map_while(|index| self.types.iter().position(|ty| ty.contains(&marker(index)))).collect()
    }

    /// How many of its overloaded types the tables name. For most, the others follow from the first.
    pub fn telling_overloads(&self) -> usize {
        let count = self.overloaded_places().len();
        if overloads::are_exact(&self.name) { count } else { count.min(1) }
    }

    /// The place of the immediate whose valid values depend on the processor, and the ranges that behave alike.
    pub fn varied_immediate(&self) -> Option<(usize, &'static [RangeInclusive<i128>])> {
        let as_builtin = self.name[INTRINSIC_PREFIX.len()..].replace('.', "_");
        let values = if self.is_copy_to_lds() { LDS_COPY_SIZES } else { immediate_values(&as_builtin)? };
        Some((*self.immediates.first()?, values))
    }

    fn is_copy_to_lds(&self) -> bool {
        self.name.contains(".load.") && self.name.ends_with(".lds") && !self.name.contains("tensor")
    }

    /// Many are not valid. The likeliest come first.
    pub fn probes(&self, builtins: &[Builtin]) -> Vec<Probe<'_>> {
        let value = if self.is_copy_to_lds() { 4 } else { 0 };
        let probe = |overloads| Probe { intrinsic: self, overloads, value, uses_result: true };
        overloads::to_try(self, builtins).into_iter().map(probe).collect()
    }

    /// The place of the mask of channels, in an image's load, store or sample.
    fn channel_mask_at(&self) -> Option<usize> {
        let has_mask =
            self.name.contains(".image.") && !self.name.contains(".atomic.") && !self.name.contains(".bvh");
        self.immediates.first().copied().filter(|_| has_mask)
    }
}

fn spelling(overload: Overload) -> String {
    use NumberKind::{BFloat, Float, Integer};
    let (kind, bits, lanes) = match overload {
        Overload::Pointer(space) => return format!("ptr addrspace({space})"),
        Overload::Numbers(numbers) => numbers,
    };
    let element = match (kind, bits) {
        (Integer, _) => &format!("i{bits}"),
        (BFloat, _) => "bfloat",
        (Float, 16) => "half",
        (Float, 32) => "float",
        (Float, _) => "double",
    };
    if lanes == 1 { element.to_owned() } else { format!("<{lanes} x {element}>") }
}

impl Probe<'_> {
    pub fn type_name(&self) -> String {
        let operand = |overload: &Overload| match *overload {
            Overload::Numbers((kind, bits, lanes)) => Some(Operand::Numbers { kind, bits, lanes }),
            Overload::Pointer(_) => None,
        };
        overload_name(&Vec::from_iter(
            self.overloads[..self.intrinsic.telling_overloads()].iter().map(operand),
        ))
    }

    /// A gather, and a load of four samples, takes one channel of each.
    fn channel_mask(&self) -> u32 {
        let name = &self.intrinsic.name;
        match self.overloads.first() {
            Some(Overload::Numbers((.., lanes)))
                if !name.contains(".gather4.") && !name.contains(".msaa.load.2") =>
            {
                (1 << lanes) - 1
            }
            _ => 1,
        }
    }

    pub fn has_result(&self) -> bool {
        self.intrinsic.types[0] != "void"
    }

    pub fn unused(&self) -> Self {
        Self { uses_result: false, ..self.clone() }
    }

    /// The result and then the parameters.
    fn types(&self) -> Vec<String> {
        let filled = |ty: &String| {
            let overloads = self.overloads.iter().enumerate();
            overloads.fold(ty.clone(), |ty, (index, &it)| ty.replace(&marker(index), &spelling(it)))
        };
        self.intrinsic.types.iter().map(filled).collect()
    }

    /// LLVM mends the suffix of an overloaded name as it reads it.
    fn callee(&self) -> String {
        let suffix = if self.overloads.is_empty() { "" } else { ".x" };
        format!("{} @{}{suffix}", self.types()[0], self.intrinsic.name)
    }

    pub fn declaration(&self) -> String {
        format!("declare {}({})", self.callee(), self.types()[1..].join(", "))
    }

    /// A module on one line.
    pub fn source(&self, wave_size: &str) -> String {
        let (Intrinsic { name, immediates, .. }, types) = (self.intrinsic, self.types());
        let (mut params, mut args) = (String::new(), Vec::new());
        for (place, ty) in types.iter().enumerate().skip(1) {
            if self.intrinsic.varied_immediate().is_some_and(|it| it.0 == place) {
                args.push(format!("{ty} {}", self.value));
            } else if self.intrinsic.channel_mask_at() == Some(place) {
                args.push(format!("{ty} {}", self.channel_mask()));
            } else if immediates.contains(&place) {
                args.push(format!("{ty} zeroinitializer"));
            } else {
                args.push(format!("{ty} %a{place}"));
                params += &format!(", {ty} %a{place}");
            }
        }
        let (result, mut call) = (&types[0], format!("call {}({})", self.callee(), args.join(", ")));
        if self.has_result() && self.uses_result {
            call = format!("%result = {call} store {result} %result, ptr addrspace(1) %out");
        }
        let attribute = match WAVE_DEPENDENT.iter().any(|part| name.contains(part)) {
            true => format!(r#""target-features"="+wavefrontsize{wave_size}""#),
            false => String::new(),
        };
        let head = format!("define amdgpu_kernel void @kernel(ptr addrspace(1) %out{params})");
        format!("{} {head} {attribute} {{ {call} ret void }}", self.declaration())
    }
}
