//! The image builtins, the only ones whose features Clang checks before it generates code.

use super::fit::lanes;
use super::{Check, Step, Stop};
use crate::findings::Code;
use crate::sema::function_name;
use crate::since;

const ALL_CHANNELS: i128 = 0b1111;

impl Check<'_, '_> {
    pub(super) fn image(&mut self) -> Step {
        let function = self.call.scope.function().ok_or(Stop)?;
        let features = self.builtin.features.text();
        let able = self.targets_with(features);
        let unable = self.sema.alike.get() - able;
        if !able.is_empty() {
            let earlier = self.found.problems.len();
            // The other targets still get their error.
            let (Ok(()) | Err(Stop)) = self.image_immediates();
            for problem in &mut self.found.problems[earlier..] {
                problem.targets = able;
            }
        }
        if !unable.is_empty() {
            // Clang names the caller here, not the builtin.
            let message = format!("'{}' needs target feature {features}", function_name(function.name()));
            let problem = self.report(self.start, message);
            (problem.code, problem.targets) = (Code::MissingFeature, unable);
        }
        Ok(())
    }

    /// The mask, which follows the data of a store, and the two controls at the end.
    fn image_immediates(&mut self) -> Step {
        let is_store = self.builtin.short_name().starts_with("image_store");
        let mask_index = usize::from(is_store);
        if self.version() < since::CHECKS_IMAGE_MASK {
            self.require_constant(mask_index)?;
        } else if let Some(mask) = self.require_within(mask_index, 0..=ALL_CHANNELS)?
            && !is_store
        {
            self.channels_fit_result(mask.count_ones())?;
        }
        let count = self.call.args.len();
        self.require_constant(count - 1)?;
        self.require_constant(count - 2).map(drop)
    }

    fn channels_fit_result(&mut self, channels: u32) -> Step {
        let (_, length) = lanes(self.sema.builtin_type(&self.builtin.signature().result));
        if channels > length.unwrap_or(1) {
            let message = "dmask argument cannot have more bits set than there are elements in return type";
            return self.reject(self.start, message);
        }
        if channels != 1 && self.builtin.short_name().starts_with("image_gather") {
            return self.reject(self.start, "argument should be a power of 2");
        }
        Ok(())
    }
}
