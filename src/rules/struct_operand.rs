//! A struct as the operand of a packed atomic builtin, whose types Clang does not check.
//!
//! ```cpp
//! __global__ void add(__hip_bfloat162 *sum, __hip_bfloat162 v) { __builtin_amdgcn_global_atomic_fadd_v2bf16(sum, v); }
//! ```
//!
//! The call becomes invalid IR, which `-cc1` refuses at once. The driver turns that check off, and the optimiser can
//! then replace the struct by the vector that the instruction needs.

use crate::sema::{BuiltinCall, Kind, Sema, Ty};
use crate::since;

const PAIR_BYTES: u64 = 4;

/// Whether the optimiser makes the call valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repair {
    Never,
    /// It depends on how the value was made.
    Sometimes,
    Always,
}

pub fn repair<'a>(sema: &mut Sema<'a>, call: &BuiltinCall<'a>) -> Repair {
    let Some(ty) = call.args.last().map(|(operand, _)| operand.ty) else { return Repair::Never };
    let is_optimised = sema.options.driver_defaults && sema.options.optimize != Some(false);
    if !is_optimised || ty.class().is_none() || !sema.layout(ty).is_ok_and(|layout| layout.size == PAIR_BYTES)
    {
        return Repair::Never;
    }
    let (name, version) = (call.name.text(), sema.toolchain.version);
    let uses_intrinsic = version < since::PACKED_ATOMICS_USE_ATOMICRMW;
    if uses_intrinsic && version >= since::PACKED_ATOMICS_TAKE_ANY_TYPE && !name.contains("_ds_") {
        Repair::Always
    } else if uses_intrinsic {
        Repair::Sometimes
    } else if !name.ends_with("v2bf16") {
        // Only the bfloat16 builtins cast their operand.
        Repair::Never
    } else if overlays_vector(sema, ty) {
        Repair::Always
    } else {
        Repair::Sometimes
    }
}

/// As `__hip_bfloat162` does from ROCm 7. The optimiser then keeps the value in one piece.
fn overlays_vector<'a>(sema: &mut Sema<'a>, ty: Ty<'a>) -> bool {
    let Some(class) = ty.class() else { return matches!(ty.kind(), Kind::Vector(..)) };
    sema.part_types(class).is_ok_and(|parts| parts.into_iter().any(|part| overlays_vector(sema, part)))
}
