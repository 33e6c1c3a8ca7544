//! The `target` attribute, which gives one function other features.

use super::features::Request;
use super::{Target, Toolchain};

/// What Clang says about a `target` attribute, which then has no effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AttributeProblem {
    Warning(String),
    /// Clang gives it without a location.
    Error(String),
}

impl Toolchain {
    /// The target inside a function with `__attribute__((target(attribute)))`.
    pub fn with_target_attribute(
        &self,
        target: &Target,
        attribute: &str,
    ) -> (Target, Option<AttributeProblem>) {
        self.apply_attribute(target, attribute)
            .map_or_else(|problem| (target.clone(), Some(problem)), |new| (new, None))
    }

    fn apply_attribute(&self, target: &Target, attribute: &str) -> Result<Target, AttributeProblem> {
        let (mut arch, mut requests) = (None, target.requests.clone());
        for item in attribute.split(',').map(str::trim) {
            match item.split_once('=') {
                Some(("tune", _)) => {}
                Some(("fpmath", _)) => return Err(ignored("unsupported 'fpmath='")),
                Some(("arch", name)) => {
                    let processor =
                        self.processor(name).ok_or_else(|| ignored(&format!("unknown CPU '{name}'")))?;
                    if arch.replace(processor.name).is_some() {
                        return Err(ignored("duplicate 'arch='"));
                    }
                }
                _ => requests.push(match item.strip_prefix("no-") {
                    Some(feature) => Request { feature: feature.to_owned(), is_on: false },
                    None => Request { feature: item.to_owned(), is_on: true },
                }),
            }
        }
        self.settled_target(&target.name, arch.unwrap_or(target.table_name()), requests, Vec::new())
            .map_err(|error| AttributeProblem::Error(error.to_string()))
    }
}

fn ignored(why: &str) -> AttributeProblem {
    AttributeProblem::Warning(format!("{why} in the 'target' attribute string; 'target' attribute ignored"))
}
