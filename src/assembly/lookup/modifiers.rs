//! The modifiers that a GPU lacks for a mnemonic, whatever the operands are.

use super::{Lookup, Mnemonic, grouped};
use crate::assembly::forms::Form;
use crate::assembly::matching::takes;
use crate::assembly::messages::INVALID_OPERAND;
use crate::assembly::modifier_names::is_cache_policy;
use crate::assembly::operands::Modifier;
use crate::assembly::verdict::{Assembled, Fault, Verdict};
use crate::assembly::wording::{as_written, modifier_help};
use crate::findings::Subject;
use crate::target_set::TargetSet;

impl Lookup<'_> {
    /// The assembler meets some while it reads and the others later.
    pub(super) fn modifiers(&self, verdict: &mut Verdict, mnemonic: &Mnemonic, is_due: fn(&str) -> bool) {
        let Assembled { statement, reading, .. } = verdict.statement;
        for modifier in &reading.modifiers {
            let name = &statement.text[modifier.range.clone()];
            let mut known = mnemonic.of_modifiers.borrow_mut();
            let index =
                known.iter().position(|(names, _)| *names == [name, &modifier.key]).unwrap_or(known.len());
            if index == known.len() {
                let refusals =
                    grouped(self.all(), |index| self.modifier_error(mnemonic, name, modifier, index));
                known.push(([name.to_owned(), modifier.key.clone()], refusals));
            }
            let refusals = &known[index].1;
            for ((message, is_general), refusing) in
                refusals.iter().filter(|((message, _), _)| is_due(message))
            {
                for index in (*refusing & verdict.accepting).iter() {
                    let taken =
                        mnemonic.forms_on(index).flat_map(|form| &form.modifiers).map(|allowed| allowed.key);
                    let help = modifier_help(&modifier.key, &as_written(name), taken);
                    let end = if *message == INVALID_OPERAND { usize::MAX } else { modifier.range.start };
                    let message = mnemonic.unless_misplaced(reading, end, index, message.to_string());
                    let mut fault = Fault::new(Some(modifier.range.clone()), message, Some(help));
                    if *is_general {
                        fault.subject =
                            Subject::Modifier { mnemonic: mnemonic.name.into(), modifier: name.into() };
                    }
                    verdict.refuse(TargetSet::only(index), || fault);
                }
            }
        }
    }

    /// With whether the table of errors has it, as opposed to its being in none of the forms.
    fn modifier_error(
        &self,
        mnemonic: &Mnemonic,
        name: &str,
        modifier: &Modifier,
        index: usize,
    ) -> Option<(&'static str, bool)> {
        // `ds_gws_init` needs `gds` even where no other instruction takes it.
        let is_needed = name == "gds" && mnemonic.forms_on(index).any(|form| takes(form, modifier));
        let error = |mnemonic| self.toolchain.modifier_error(name, mnemonic, &self.targets[index]);
        // The table has a few families, and what it says of the GPU holds for the others too.
        let is_of_memory =
            || mnemonic.forms_on(index).flat_map(|form| &form.modifiers).any(|it| is_cache_policy(it.key));
        let of_gpu =
            || error("buffer_").filter(|it| it.ends_with("not supported on this GPU") && is_of_memory());
        if let Some(message) = error(mnemonic.name).or_else(of_gpu).filter(|_| !is_needed) {
            return Some((message, true));
        }
        let mut forms = mnemonic.forms_on(index).peekable();
        // A `th` for another kind of access has words of its own.
        let is_taken = |form: &Form| takes(form, modifier) || name == "th" && form.allowed("scope").is_some();
        if forms.peek().is_none() || forms.any(is_taken) {
            return None;
        }
        let is_no_symbol = modifier.has_value || is_cache_policy(name) || mnemonic.name.starts_with("image_");
        is_no_symbol.then_some((INVALID_OPERAND, false))
    }
}
