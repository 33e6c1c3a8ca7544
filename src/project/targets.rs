//! The targets that some GPUs and feature flags give under one Clang version.

use anyhow::Result;

use super::gpus::Gpu;
use crate::toolchain::{Target, TargetError, Toolchain};

/// A GPU on which Clang refuses the flags themselves, such as a wave size that it lacks.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub clang: u8,
    pub gpu: Gpu,
    pub message: String,
}

#[derive(Default)]
pub struct Targets {
    pub accepted: Vec<Target>,
    pub rejections: Vec<Rejection>,
}

impl Targets {
    /// Each of `features` is `+name` or `-name`.
    pub fn new(toolchain: &Toolchain, gpus: &[Gpu], features: &[String]) -> Result<Self> {
        let (mut targets, clang) = (Self::default(), toolchain.version);
        for gpu in gpus {
            match toolchain.target(gpu.name(), features) {
                Ok(target) => targets.accepted.push(target),
                Err(TargetError::Features(message)) => {
                    targets.rejections.push(Rejection { clang, gpu: gpu.clone(), message: message.into() });
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(targets)
    }
}
