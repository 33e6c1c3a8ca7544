//! The types at which an overloaded intrinsic is probed.

use gfxlint::toolchain::NumberKind::{BFloat, Float, Integer};
use gfxlint::toolchain::{Builtin, INTRINSIC_PREFIX, NumberKind, Scalar, Type, TypeKind};

use crate::intrinsic_probe::Intrinsic;

/// Kind, bits and lanes.
type Numbers = (NumberKind, u32, u32);

#[derive(Clone, Copy)]
pub enum Overload {
    Numbers(Numbers),
    /// By its address space.
    Pointer(u32),
}

const SCALARS: &[Numbers] = &[(Integer, 32, 1), (Float, 32, 1)];
const ATOMIC: &[Numbers] =
    &[(Integer, 32, 1), (Integer, 64, 1), (Float, 32, 1), (Float, 64, 1), (Float, 16, 2), (BFloat, 16, 2)];
const FORMATTED: &[Numbers] = &[(Float, 32, 1), (Float, 32, 4), (Float, 16, 4)];
const GATHERED: &[Numbers] = &[(Float, 32, 4), (Float, 16, 4)];
const TEXELS: &[Numbers] =
    &[(Float, 32, 4), (Float, 32, 1), (Float, 32, 2), (Float, 16, 4), (Integer, 32, 4), (Integer, 32, 1)];
/// Those of plain loads and stores, each with the counts of lanes to try.
const ELEMENTS: [(NumberKind, u32, &[u32]); 9] = [
    (Integer, 8, &[1, 2, 4]),
    (Integer, 16, &[1, 2, 4, 8]),
    (Integer, 32, &[1, 2, 3, 4]),
    (Integer, 64, &[1]),
    (Integer, 128, &[1]),
    (Float, 16, &[1, 2, 4, 8]),
    (BFloat, 16, &[1, 2, 4, 8]),
    (Float, 32, &[1, 2, 3, 4]),
    (Float, 64, &[1]),
];
const MOST_GUESSED_OVERLOADS: usize = 3;

/// Whether the intrinsic takes only a few combinations of its overloaded types, which differ by GPU.
pub fn are_exact(name: &str) -> bool {
    [".image.", ".wmma.", ".swmmac.", ".mfma.scale."].iter().any(|part| name.contains(part))
}

/// Each has a type for every overloaded place.
pub fn to_try(intrinsic: &Intrinsic, builtins: &[Builtin]) -> Vec<Vec<Overload>> {
    let (name, places) = (&intrinsic.name, intrinsic.overloaded_places());
    match places.len() {
        0 => vec![Vec::new()],
        _ if name.contains(".image.bvh") => of_ray(),
        _ if name.contains(".image.") => of_image(intrinsic, &places),
        _ if name.contains(".swmmac.") => with_short_index(of_builtins(name, &places, builtins)),
        count if are_exact(name) || count > MOST_GUESSED_OVERLOADS => of_builtins(name, &places, builtins),
        count => [guessed(name, count), of_builtins(name, &places, builtins)].concat(),
    }
}

fn pointer_for(name: &str) -> Overload {
    Overload::Pointer(match name.split('.').nth(2) {
        Some("ds") => 3,
        Some("flat") => 0,
        _ => 1,
    })
}

/// The types of the builtins that are named after the intrinsic, such as `wmma_f32_16x16x16_f16_w32_gfx12`.
fn of_builtins(name: &str, places: &[usize], builtins: &[Builtin]) -> Vec<Vec<Overload>> {
    let stem = name[INTRINSIC_PREFIX.len()..].replace('.', "_");
    let is_named_after = |it: &&Builtin| {
        it.short_name().strip_prefix(&stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    let overloads = |builtin: &Builtin| {
        let signature = builtin.signature();
        let at = |&place: &usize| match place.checked_sub(1) {
            None => overload_of(&signature.result, name),
            Some(index) => overload_of(&signature.params.get(index)?.ty, name),
        };
        places.iter().map(at).collect()
    };
    builtins.iter().filter(is_named_after).filter_map(overloads).collect()
}

fn overload_of(ty: &Type, intrinsic: &str) -> Option<Overload> {
    let (element, lanes) = match ty.kind {
        TypeKind::Scalar(scalar) => (scalar, 1),
        TypeKind::Vector { element, length, .. } => (element, length),
        TypeKind::Pointer { .. } => return Some(pointer_for(intrinsic)),
        _ => return None,
    };
    let (kind, bits) = match element.to_string().trim_start_matches("unsigned ") {
        "char" | "signed char" => (Integer, 8),
        "short" => (Integer, 16),
        "int" => (Integer, 32),
        _ if matches!(element, Scalar::Integer { .. }) => (Integer, 64),
        "__bf16" => (BFloat, 16),
        "_Float16" | "__fp16" => (Float, 16),
        "float" => (Float, 32),
        "double" => (Float, 64),
        _ => return None,
    };
    Some(Overload::Numbers((kind, bits, lanes)))
}

/// The last type of a sparse product is that of its indices, of which 16 bits are often enough.
fn with_short_index(usual: Vec<Vec<Overload>>) -> Vec<Vec<Overload>> {
    let with = |overloads: &[Overload], bits| {
        [&overloads[..overloads.len() - 1], &[Overload::Numbers((Integer, bits, 1))]].concat()
    };
    usual.iter().flat_map(|it| [it.clone(), with(it, 16), with(it, 32)]).collect()
}

/// A node's address, and the ray's direction.
fn of_ray() -> Vec<Vec<Overload>> {
    let overloads = |(node, ray)| [(Integer, node, 1), (Float, ray, 3)].map(Overload::Numbers).to_vec();
    [(32, 32), (32, 16), (64, 32), (64, 16)].map(overloads).to_vec()
}

/// Each type of data with addresses of 32 bits, and the usual one with those of 16.
fn of_image(intrinsic: &Intrinsic, places: &[usize]) -> Vec<Vec<Overload>> {
    let has = |part| intrinsic.name.contains(part);
    let has_sampler = has(".sample.") || has(".gather4.") || has(".getlod.");
    // Three control words end the arguments, or two without a sampler.
    let resource = intrinsic.types.len() - if has_sampler { 5 } else { 3 };
    let data: &[Numbers] = match () {
        _ if has(".nortn") => &[(Float, 32, 1)],
        _ if has(".atomic.") => ATOMIC,
        _ if has(".gather4.") || has(".msaa.load.2") => GATHERED,
        _ if has_sampler => FORMATTED,
        _ => TEXELS,
    };
    let overloads = |(data, address_bits): (Numbers, u32)| {
        let at = |&place: &usize| match place {
            _ if place == places[0] && !has(".nortn") => data,
            _ if place == resource => (Integer, 32, 8),
            _ if place > resource => (Integer, 32, 4),
            _ => (if has_sampler { Float } else { Integer }, address_bits, 1),
        };
        places.iter().map(at).map(Overload::Numbers).collect()
    };
    let usual = data.iter().find(|it| it.2 == 4).unwrap_or(&data[0]);
    let all = data.iter().map(|&it| (it, 32)).chain([(*usual, 16)]);
    // Each probe of 16 bits sends LLVM into a loop for gfx6 and gfx7, which is too slow for the rare ways to sample.
    let is_rare = [".b.", ".c.", ".cd.", ".cl.", ".d.", ".o.", ".nortn"].into_iter().any(has);
    all.filter(|&((_, bits, _), address_bits)| !is_rare || bits.min(address_bits) > 16)
        .map(overloads)
        .collect()
}

/// Each first type, with every choice among itself, a pointer and `i32` for the others.
fn guessed(name: &str, count: usize) -> Vec<Vec<Overload>> {
    let (pointer, mut all) = (pointer_for(name), Vec::new());
    for first in first_types(name).into_iter().map(Overload::Numbers).chain([pointer]) {
        let others = [first, pointer, Overload::Numbers((Integer, 32, 1))];
        for choice in 0..others.len().pow(count as u32 - 1) {
            let other = |place| others[choice / others.len().pow(place) % others.len()];
            all.push([first].into_iter().chain((0..count as u32 - 1).map(other)).collect());
        }
    }
    all
}

fn first_types(name: &str) -> Vec<Numbers> {
    let has = |part| name.contains(part);
    // A program that can name a buffer's resource type has the builtins for it too.
    if has(".ptr.") || has(".atomic.buffer.") || has(".s.buffer.") {
        SCALARS.to_vec()
    } else if has("format") || has("tbuffer") {
        FORMATTED.to_vec()
    } else if name.ends_with(".buffer.load") || name.ends_with(".buffer.store") {
        ELEMENTS
            .iter()
            .flat_map(|&(kind, bits, all)| all.iter().map(move |&lanes| (kind, bits, lanes)))
            .collect()
    } else if has("atomic.f") || has("atomic.add") || has("swap") || has(".ds.f") {
        ATOMIC.to_vec()
    } else {
        SCALARS.to_vec()
    }
}
