//! Which builtins Clang checks beyond their signatures, and those of the checks that concern one immediate.

use super::atomics::Access;
use super::constants::Constant;
use super::{Check, Step, Stop};
use crate::rules::warning_flags::UNNAMED;
use crate::since;
use crate::syntax::ast::Scalar;
use crate::target_set::TargetSet;

/// The matrix builtins whose flags for negating an operand must be off.
const WITHOUT_NEGATION: [&str; 6] = [
    "wmma_f32_16x16x4_f32",
    "wmma_f32_16x16x32_f16",
    "wmma_f32_16x16x32_bf16",
    "wmma_f16_16x16x32_f16",
    "wmma_bf16_16x16x32_bf16",
    "wmma_bf16f32_16x16x32_bf16",
];

impl Check<'_, '_> {
    pub(super) fn special(&mut self) -> Step {
        let (name, version) = (self.builtin.short_name(), self.version());
        let is_unchecked = self.builtin.has_custom_type_check();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        match name {
            "mov_dpp" | "mov_dpp8" if is_unchecked => self.dpp(1),
            "update_dpp" if is_unchecked => self.dpp(2),
            "fence" => self.fence(),
            "processor_is" => self.processor_is(),
            "is_invocable" => self.is_invocable(),
            "s_setreg" if version >= since::LIMITS_MORE_IMMEDIATES => {
                self.require_within(0, 0..=0xffff).map(drop)
            }
            "s_wait_event" => self.event_mask(),
            "wmma_i32_16x16x64_iu8" | "swmmac_i32_16x16x128_iu8" => self.optional_clamp(),
            "load_to_lds" | "load_async_to_lds" => self.copy_size(),
            _ if name.ends_with("_load_lds") || name.ends_with("_load_async_lds") => self.copy_size(),
            _ if version >= since::LIMITS_MORE_IMMEDIATES && WITHOUT_NEGATION.contains(&name) => {
                self.no_negation()
            }
            _ if starts(&["atomic_inc", "atomic_dec"]) => self.increment(),
            _ if is_unchecked && name.contains("_atomic_") => self.unchecked_atomic(),
            _ if starts(&["cvt_scale_pk"]) => self.require_within(2, 0..=15).map(drop),
            _ if starts(&["cooperative_atomic_load"]) => self.cooperative_atomic(Access::Load),
            _ if starts(&["cooperative_atomic_store"]) => self.cooperative_atomic(Access::Store),
            _ if starts(&["av_load", "av_store"]) => self.scoped_access(),
            _ if name.contains("_load_monitor_") && version >= since::ORDERS_MONITOR_LOADS => {
                self.monitor_load()
            }
            _ if starts(&["image_load", "image_sample", "image_store", "image_gather"]) => self.image(),
            _ => Ok(()),
        }
    }

    /// Each of the first two matrices follows its flag.
    fn no_negation(&mut self) -> Step {
        self.require_within(0, 0..=0)?;
        self.require_within(2, 0..=0).map(drop)
    }

    fn optional_clamp(&mut self) -> Step {
        let clamp = self.builtin.signature().params.len();
        self.count_within(clamp..=clamp + 1)?;
        let Some(&(node, _)) = self.call.args.get(clamp) else { return Ok(()) };
        let is_bad = match node.ty.class() {
            Some(_) => self.lacks_integer_type(node),
            None => self.constant(clamp) == Constant::IsNot,
        };
        if is_bad { self.reject_as_constant_expression(clamp) } else { Ok(()) }
    }

    /// The number of bytes that each lane copies to LDS.
    fn copy_size(&mut self) -> Step {
        const SIZE: usize = 2;
        let Some(&(node, _)) = self.call.args.get(SIZE) else { return Ok(()) };
        let size = match self.constant(SIZE) {
            // Unconverted, `true` is read as a signed bit.
            Constant::Is(1) if self.builtin.has_custom_type_check() && node.ty.is(Scalar::Bool) => -1,
            Constant::Is(size) => size,
            Constant::Dependent if self.version() < since::DEFERS_COPY_SIZE => {
                // Clang goes on as if the size were 0.
                let (Ok(()) | Err(Stop)) = self.reject_as_constant_expression(SIZE);
                0
            }
            _ => return Ok(()),
        };
        if [1, 2, 4].contains(&size) {
            return Ok(());
        }
        let wide = if self.version() >= since::HAS_WIDE_COPIES {
            self.targets_with("gfx950-insts")
        } else {
            TargetSet::default()
        };
        let (narrow, at) = (self.sema.alike.get() - wide, self.caret_of(SIZE));
        self.report_for_device(narrow, at, "invalid size value", "size must be 1, 2, or 4");
        if ![12, 16].contains(&size) {
            self.report_for_device(wide, at, "invalid size value", "size must be 1, 2, 4, 12 or 16");
        }
        Err(Stop)
    }

    fn event_mask(&mut self) -> Step {
        let idle = match self.require_constant(0)?.ok_or(Stop)? {
            2 => return Ok(()),
            0 => self.targets_with("gfx12-insts"),
            _ => self.sema.alike.get(),
        };
        let (at, note) = (self.caret_of(0), "value of 2 valid for export_ready for gfx11 and gfx12+");
        if let Some(problem) = self.report_for_device(idle, at, "event mask has no effect for target", note) {
            problem.warn(UNNAMED);
        }
        Ok(())
    }
}
