//! Holds a statement against all the forms of its mnemonic, and finds the nearest where none suits.

use super::{Lookup, Mnemonic, UNDEFINED_NAME};
use crate::assembly::forms::Form;
use crate::assembly::matching::{Mismatch, mismatch, takes};
use crate::assembly::messages::Miss;
use crate::assembly::modifier_names::is_of_extension;
use crate::assembly::operands::Value;
use crate::assembly::verdict::{Assembled, Fault, UndefinedName, Verdict};
use crate::target_set::TargetSet;
use crate::toolchain::IsaVersion;

impl Lookup<'_> {
    /// Whether the assembler tries a form of another GPU for the target. From gfx11 on it first translates an older name
    /// into the new one, which has none of the older forms.
    fn is_tried(&self, mnemonic: &str, form: &Form, index: usize) -> bool {
        let is_new = self.targets[index].processor().is_some_and(|it| IsaVersion::of(it).major >= 11);
        let is_on = |gpu| self.toolchain.target(gpu, &[]).is_ok_and(|it| form.is_on(self.toolchain, &it));
        !is_new || !is_older_name(mnemonic) || is_on("gfx1100") || is_on("gfx1200")
    }

    pub(super) fn forms(&self, verdict: &mut Verdict, mnemonic: &Mnemonic) {
        let Assembled { statement, reading, .. } = verdict.statement;
        let (mut suited, mut described) = (TargetSet::EMPTY, TargetSet::EMPTY);
        for (form, on) in &mnemonic.forms {
            described |= *on;
            if (verdict.accepting - suited).intersects(*on)
                && mismatch(mnemonic.name, reading, form, self.toolchain.version).is_none()
            {
                suited |= *on;
            }
        }
        let refusing = (verdict.accepting & described) - suited;
        if refusing.is_empty() {
            return;
        }
        let mismatches: Vec<_> = mnemonic
            .forms
            .iter()
            .map(|(form, _)| mismatch(mnemonic.name, reading, form, self.toolchain.version))
            .collect();
        for index in refusing.iter() {
            let own = mnemonic.forms.iter().zip(&mismatches).filter(|((_, on), _)| on.contains(index));
            // A modifier of SDWA or DPP tells which form is meant.
            let extension = reading.modifiers.iter().find(|it| is_of_extension(&it.key));
            let extension = extension.filter(|it| mnemonic.forms_on(index).any(|form| takes(form, it)));
            let own = own.filter(|((form, _), _)| extension.is_none_or(|it| takes(form, it)));
            let Some(&Some(mismatch)) = own.clone().map(|(_, mismatch)| mismatch).max() else { continue };
            let nearest = own.filter(|(_, it)| **it == Some(mismatch)).map(|((form, _), _)| form).collect();
            let suits_another_gpu = mnemonic.forms.iter().zip(&mismatches).any(|((form, _), mismatch)| {
                mismatch.is_none_or(|it| it >= Mismatch::Number(0))
                    && form.suits_wave_size(mnemonic.name, self.targets[index].wave_size())
                    && self.is_tried(mnemonic.name, form, index)
            });
            let miss = Miss {
                mnemonic: mnemonic.name,
                text: &statement.text,
                reading,
                mismatch,
                nearest,
                suits_another_gpu,
                has_accumulator_form: mnemonic.forms_on(index).any(Form::takes_accumulators),
                version: self.toolchain.version,
            };
            let is_about_a_name = match mismatch {
                Mismatch::Operand(_) => verdict.statement.undefined == UndefinedName::Text,
                Mismatch::Number(index) => {
                    reading.operands[index].value == Value::Symbol
                        && verdict.statement.undefined >= UndefinedName::Number
                }
                _ => false,
            };
            let doubt = is_about_a_name.then_some(UNDEFINED_NAME);
            let message = match mismatch < Mismatch::Number(0) {
                true => mnemonic.unless_misplaced(reading, usize::MAX, index, miss.message()),
                false => miss.message(),
            };
            let fault = Fault { doubt, ..Fault::new(miss.range(), message, Some(miss.help())) };
            verdict.refuse(TargetSet::only(index), || fault);
        }
    }
}

fn is_older_name(mnemonic: &str) -> bool {
    ["ds_read", "ds_wr", "dword", "format_d16"].iter().any(|part| mnemonic.contains(part))
        || matches!(mnemonic, "exp" | "v_add_u32" | "v_sub_u32" | "v_subrev_u32")
}
