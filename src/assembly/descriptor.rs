//! The directives that depend on the GPU: `.amdgcn_target`, and the fields of a kernel descriptor.

use super::operands::{Error, Reading, Word};
use super::statements::{first_word, unquoted};
use super::verdict::Fault;
use super::{structure, unknown, words};
use crate::since;
use crate::toolchain::{Target, Toolchain};

pub const START: &str = ".amdhsa_kernel";
pub const END: &str = ".end_amdhsa_kernel";
pub const TARGET: &str = ".amdgcn_target";

/// The fields that some GPU requires, in the order in which the assembler misses them.
const REQUIRED: [&str; 3] = [".amdhsa_next_free_vgpr", ".amdhsa_next_free_sgpr", ".amdhsa_accum_offset"];
const XNACK_FIELD: &str = ".amdhsa_reserve_xnack_mask";
/// The table of words has each of their values.
const MODE_FIELDS: [&str; 2] = [".amdhsa_wavefront_size32", XNACK_FIELD];

/// What a kernel can ask to be given, and the scalar registers that each takes.
const USER_SGPRS: [(&str, i64); 8] = [
    ("private_segment_buffer", 4),
    ("dispatch_ptr", 2),
    ("queue_ptr", 2),
    ("kernarg_segment_ptr", 2),
    ("dispatch_id", 2),
    ("flat_scratch_init", 2),
    ("private_segment_size", 1),
    ("kernarg_preload_length", 1),
];

const HSA_TRIPLE: &str = "amdgcn-amd-amdhsa-";

/// The fields of the open descriptor so far, with their values.
#[derive(Default)]
pub struct Descriptor(Vec<(String, Option<i64>)>);

impl Descriptor {
    fn value(&self, field: &str) -> Option<Option<i64>> {
        self.0.iter().find(|(name, _)| name == field).map(|(_, value)| *value)
    }

    /// `None` if there is nothing to judge.
    pub fn field(&mut self, name: &str, value: Option<i64>) -> Option<Reading> {
        let text = match value {
            Some(value) if MODE_FIELDS.contains(&name) => format!("{name} {value}"),
            None if MODE_FIELDS.contains(&name) => return None,
            _ => name.to_owned(),
        };
        let repeated = self.value(name).map(|_| error_at(name, ".amdhsa_ directives cannot be repeated"));
        let negative = value.filter(|it| *it < 0).map(|_| error_at(name, "value out of range"));
        self.0.push((name.to_owned(), value));
        let words = vec![Word { range: 0..name.len(), text, value }];
        Some(Reading { words, error: repeated.or(negative), ..Reading::default() })
    }

    pub fn end(self, version: u8) -> Reading {
        let missing = REQUIRED.into_iter().filter(|field| self.value(field).is_none());
        let words =
            missing.map(|field| Word { range: 0..END.len(), text: words::without(field), value: None });
        let error = self.accumulator_error().or_else(|| self.argument_error(version));
        Reading { words: words.collect(), error: error.map(|it| error_at(END, it)), ..Reading::default() }
    }

    fn accumulator_error(&self) -> Option<&'static str> {
        let offset = self.value(REQUIRED[2])??;
        if !(4..=256).contains(&offset) || offset % 4 != 0 {
            return Some("accum_offset should be in range [4..256] in increments of 4");
        }
        (offset - 4 >= self.value(REQUIRED[0])??.max(1))
            .then_some("accum_offset exceeds total VGPR allocation")
    }

    fn argument_error(&self, version: u8) -> Option<&'static str> {
        let user = |name: &str| self.value(&format!(".amdhsa_user_sgpr_{name}")).flatten();
        let implied = USER_SGPRS.iter().map(|(name, size)| user(name).unwrap_or(0).saturating_mul(*size));
        if user("count").is_some_and(|count| count < implied.fold(0, i64::saturating_add)) {
            return Some(match version {
                ..23 => "amdgpu_user_sgpr_count smaller than than implied by enabled user SGPRs",
                _ => "amdgpu_user_sgpr_count smaller than implied by enabled user SGPRs",
            });
        }
        let length = user("kernarg_preload_length").filter(|it| *it > 0)?;
        let end = length.saturating_add(user("kernarg_preload_offset").unwrap_or(0)).saturating_mul(4);
        let size = self.value(".amdhsa_kernarg_size")?.filter(|it| *it > 0)?;
        (end > size).then_some("Kernarg preload length + offset is larger than the kernarg segment size")
    }
}

fn error_at(directive: &str, message: &str) -> Error {
    Error { range: 0..directive.len(), message: message.to_owned(), help: None }
}

/// Other than in its words.
pub fn fault(toolchain: &Toolchain, statement: &str, reading: &Reading, target: &Target) -> Option<Fault> {
    let (directive, operands) = first_word(statement);
    if directive == TARGET {
        return other_target(toolchain, unquoted(operands), target);
    }
    if reading.words.is_empty() && directive != END {
        let help = if structure::is_obsolete(directive) {
            Some(format!("this belongs to code object version 2, which Clang 18 dropped; use '{START}'"))
        } else {
            unknown::ptx_help(statement)
        };
        return Some(Fault::new(None, unknown::message(statement), help));
    }
    let is_on = target
        .requested("xnack")
        .filter(|_| directive == XNACK_FIELD && toolchain.version < since::TARGET_DIRECTIVE_SETS_FEATURES)?;
    let message = format!("{XNACK_FIELD} does not match target id");
    (reading.words[0].value != Some(is_on.into())).then(|| Fault::new(None, message, None))
}

/// The table of words is for the default target ID, in which xnack may be either.
pub fn is_settled_by_target_id(statement: &str, target: &Target) -> bool {
    statement.starts_with(XNACK_FIELD) && target.requested("xnack").is_some()
}

/// `amdgcn-amd-amdhsa--gfx90a:xnack-` must be the target's own ID. A triple for another system is taken to be right.
fn other_target(toolchain: &Toolchain, written: &str, target: &Target) -> Option<Fault> {
    let (triple, _) = written.split_once("-gfx").filter(|_| !written.contains(['\\', '%']))?;
    // Clang 23 writes `unknown` for the environment, which the versions before it leave empty.
    let triple = if triple.starts_with(HSA_TRIPLE) { HSA_TRIPLE } else { triple };
    let mut own = format!("{triple}-{}", target.processor()?);
    for feature in ["sramecc", "xnack"] {
        if let Some(is_on) = target.requested(feature) {
            own += &format!(":{feature}{}", if is_on { '+' } else { '-' });
        }
    }
    // Up to Clang 17, `gfx906+xnack` is right for an older version of the code object.
    let is_old_style = toolchain.version < since::DROPS_CODE_OBJECT_3 && written.contains("+x");
    if toolchain.version >= since::TARGET_DIRECTIVE_SETS_FEATURES || is_old_style {
        return other_processor(written, target.processor()?);
    }
    let message =
        format!("{TARGET} directive's target id {written} does not match the specified target id {own}");
    (written != own).then(|| Fault::new(None, message, None))
}

/// From Clang 23 on, the directive may choose the features.
fn other_processor(written: &str, own: &str) -> Option<Fault> {
    let named = written[written.find("gfx")?..].split([':', '+']).next()?;
    let message =
        format!("{TARGET} directive processor {named} does not match the specified processor {own}");
    (named != own).then(|| Fault::new(None, message, None))
}
