//! Problems that depend on whether HIP compiles the caller for the host or for the GPU.

use super::{Check, Step};
use crate::findings::Code;
use crate::rules::problem::{Phase, Problem};
use crate::sema::Side;
use crate::since;
use crate::syntax::ast::Pos;
use crate::target_set::TargetSet;

impl Check<'_, '_> {
    /// On the host's side of a compile, no builtin may be in a function that is emitted there.
    pub(super) fn host_reference(&mut self) -> Step {
        let Some(function) = self.call.scope.function().filter(|_| self.sema.options.hip_host_side) else {
            return Ok(());
        };
        let caller = match self.sema.side(function.declared) {
            Side::Host => "__host__",
            Side::Both => "__host__ __device__",
            Side::Device | Side::Kernel => return Ok(()),
        };
        let message =
            format!("reference to __device__ function '{}' in {caller} function", self.builtin.name);
        let problem = self.report(self.call.at, message);
        problem.code = Code::CompileError;
        if function.is_always_emitted() {
            return self.drop_call();
        }
        problem.phase = Phase::CodeGeneration;
        Ok(())
    }

    /// Reports a problem that counts only in code for the GPU, if the call can be in such code.
    pub(super) fn report_for_device(
        &mut self,
        targets: TargetSet,
        at: Pos,
        message: &str,
        note: &str,
    ) -> Option<&mut Problem> {
        let phase = self.phase_for_device().filter(|_| !targets.is_empty())?;
        let problem = self.report(at, message);
        (problem.targets, problem.phase) = (targets, phase);
        problem.notes.push((at, note.to_owned()));
        Some(problem)
    }

    fn phase_for_device(&self) -> Option<Phase> {
        if self.version() < since::DEFERS_DEVICE_PROBLEMS {
            return Some(Phase::Semantic);
        }
        if self.sema.options.hip_host_side {
            return None;
        }
        let Some(function) = self.call.scope.function() else { return Some(Phase::Semantic) };
        match self.sema.side(function.declared) {
            Side::Host => None,
            Side::Both if !function.is_always_emitted() => Some(Phase::CodeGeneration),
            _ => Some(Phase::Semantic),
        }
    }
}
