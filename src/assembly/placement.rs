//! The assembler reads `-v0` or `offset:4` only where some form of the mnemonic has room for it, whatever the suffix.
//! Anywhere else it gives up before it looks for a form, in other words than for a mismatch.

use super::forms::{Allowed, Form};
use super::kind::Kind;
use super::matching::takes;
use super::modifier_names::{is_cache_policy, modifier_position};
use super::operands::{Modifier, Operand, Reading};

/// Among those that start before `end`. `forms` are all that the GPU has.
pub fn has_misplaced_part(reading: &Reading, end: usize, forms: &[&Form]) -> bool {
    let is_misplaced_operand = |(slot, operand): (usize, &Operand)| {
        !operand.wrappers.iter().all(|wrapper| forms.iter().any(|form| reads_wrapper(form, slot, wrapper)))
    };
    let is_misplaced_modifier = |(index, modifier): (usize, &Modifier)| {
        let operands = reading.operands.iter().filter(|it| it.range.start < modifier.range.start).count();
        let position = operands + slots(reading.modifiers[..=index].iter().map(|it| &*it.key)) - 1;
        modifier.has_value && !forms.iter().any(|form| reads_modifier(form, position, modifier))
    };
    reading.operands.iter().take_while(|it| it.range.start < end).enumerate().any(is_misplaced_operand)
        || reading
            .modifiers
            .iter()
            .take_while(|it| it.range.start < end)
            .enumerate()
            .any(is_misplaced_modifier)
}

fn reads_wrapper(form: &Form, slot: usize, wrapper: &str) -> bool {
    let alike: &[_] = if wrapper == "sext" { &["sext"] } else { &["neg", "abs"] };
    form.operands.get(slot).is_some_and(|class| alike.iter().any(|word| class.has(Kind::Word(word))))
}

/// It may come as early as after the required modifiers that precede it, and as late as after all that do.
fn reads_modifier(form: &Form, position: usize, modifier: &Modifier) -> bool {
    let Some(own) = modifier_position(&modifier.key) else { return takes(form, modifier) };
    let count = |is_counted: &dyn Fn(&Allowed, usize) -> bool| {
        let counted =
            form.modifiers.iter().filter(|it| is_counted(it, modifier_position(it.key).unwrap_or(0)));
        form.operands.len() + slots(counted.map(|it| it.key))
    };
    let earliest = count(&|allowed, place| allowed.is_required && place < own);
    let past_latest = count(&|_, place| place <= own);
    let is_policy = is_cache_policy(&modifier.key) && form.allowed("scope").is_some();
    (is_policy || takes(form, modifier)) && (earliest..past_latest).contains(&position)
}

/// The cache policies share one.
fn slots<'a>(keys: impl Iterator<Item = &'a str> + Clone) -> usize {
    keys.clone().filter(|key| !is_cache_policy(key)).count()
        + usize::from(keys.into_iter().any(is_cache_policy))
}
