//! The forms of an instruction, by GPU.

use super::fleet::Fleet;
use crate::assembly::Kind;
use crate::assembly::forms::{Allowed, Class, Form};
use crate::assembly::modifier_names::shown;
use crate::toolchain::{Instruction, Target};

const LEGEND: &str = "`V`, `A` and `S` are a vector, an accumulator and a scalar register, and `V2` is a pair. `V.l` is half \
                      a register. `const` is an inline constant, and `number` may be a literal too. Modifiers in \
                      brackets are optional.";

const DUAL_ISSUE: &str = "It is one half of a dual issue, as in `v_dual_mul_f32 v0, v1, v2 :: v_dual_add_f32 v3, v6, v7`. Only \
                          the first source of a half may be an SGPR or a number. Sources in the same place must differ \
                          in their numbers modulo 4, and before gfx1250 one result must be even and the other odd.";

/// A paragraph for each set of GPUs, with the forms that just those have.
pub fn section(instruction: &Instruction, fleet: &Fleet) -> String {
    if instruction.mnemonic.starts_with("v_dual_") {
        return format!("\n## Forms\n\n{}\n", textwrap::fill(DUAL_ISSUE, 100));
    }
    let mut forms = Form::all(fleet.toolchain, instruction.mnemonic);
    forms.retain(|form| form.is_asked_for_by(instruction));
    let lines: Vec<_> = forms.iter().map(|form| line(instruction.mnemonic, form)).collect();
    let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if lines[..index].contains(line) {
            continue;
        }
        let alike = || forms.iter().zip(&lines).filter(|(_, other)| *other == line);
        let gpus =
            fleet.gpus_where(|target: &Target| alike().any(|(form, _)| form.is_on(fleet.toolchain, target)));
        match groups.iter_mut().find(|(known, _)| *known == gpus) {
            Some((_, group)) => group.push(line),
            None if gpus.is_empty() => {}
            None => groups.push((gpus, vec![line])),
        }
    }
    if groups.is_empty() {
        return String::new();
    }
    // Older GPUs have shorter names.
    groups.sort_by_cached_key(|(gpus, _)| {
        (gpus.find(|c: char| !c.is_alphanumeric()).unwrap_or(gpus.len()), gpus.clone())
    });
    let paragraph =
        |(gpus, lines): &(String, Vec<&str>)| format!("\nOn {gpus}:\n\n```text\n{}\n```\n", lines.join("\n"));
    format!(
        "\n## Forms\n\n{}\n{}",
        textwrap::fill(LEGEND, 100),
        groups.iter().map(paragraph).collect::<String>()
    )
}

fn line(mnemonic: &str, form: &Form) -> String {
    let suffix = if form.encoding.is_empty() { String::new() } else { format!("_{}", form.encoding) };
    let operands: Vec<_> = form.operands.iter().map(class).collect();
    let modifiers = |is_required| {
        let chosen = form.modifiers.iter().filter(|allowed| allowed.is_required == is_required);
        chosen.map(modifier).collect::<Vec<_>>().join(" ")
    };
    let mut parts = vec![format!("{mnemonic}{suffix}"), operands.join(", "), modifiers(true)];
    parts.extend(Some(modifiers(false)).filter(|it| !it.is_empty()).map(|it| format!("[{it}]")));
    parts.extend(form.bus.map(|most| {
        format!("; at most {most} scalar or literal source{}", if most == 1 { "" } else { "s" })
    }));
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

fn class(class: &Class) -> String {
    let name = |kind| match kind {
        Kind::Registers(file, 1) => file.letter().to_ascii_uppercase().to_string(),
        Kind::Registers(..) => kind.to_string().to_ascii_uppercase(),
        Kind::HALF => "V.l".to_owned(),
        Kind::Word(word) => word.to_owned(),
    };
    let mut names: Vec<_> = class.main_kinds().map(name).collect();
    names.extend(class.integers.as_ref().map(|range| match (*range.start(), *range.end()) {
        (-16, 64) => "const".to_owned(),
        (low, high) if !class.has(Kind::FLOAT) && low > i64::MIN && high < i64::MAX => {
            format!("{low}..{high}")
        }
        _ => "number".to_owned(),
    }));
    names.join("|")
}

fn modifier(allowed: &Allowed) -> String {
    match (*allowed.values.start(), *allowed.values.end()) {
        (low, high) if allowed.key.starts_with("offset") && low > i64::MIN && high < i64::MAX => {
            format!("{}:{low}..{high}", allowed.key)
        }
        _ => shown(allowed.key).to_owned(),
    }
}
