//! The pages of the words that stand beside a mnemonic: modifiers, registers, other names, and constraints.

use super::fleet::Fleet;
use super::guard::any_defined;
use super::page::Page;
use crate::assembly::binding::allocation;
use crate::assembly::forms::Form;
use crate::assembly::modifier_names::{
    self, DPP_CONTROLS, is_listed, modifier_key, named_values, other_spellings,
};
use crate::assembly::{File, Kind, registers, words};
use crate::findings::Subject;
use crate::toolchain::{Instruction, IsaVersion, Target};

/// Modifiers, and what they do.
const MEANINGS: [(&str, &str); 16] = [
    ("glc slc dlc scc sc0 sc1 nt th scope nv", "It sets the cache policy of a memory access."),
    ("offset offset0 offset1", "It adds a constant to the address."),
    ("offen idxen addr64", "It says what the VGPRs of a buffer's address hold."),
    ("gds", "It selects the global data share instead of the LDS."),
    ("lds", "It loads into the LDS instead of a VGPR."),
    ("format dfmt nfmt", "It gives the format of a typed buffer."),
    ("clamp", "It saturates the result."),
    ("mul div", "It scales the result."),
    ("op_sel op_sel_hi", "It picks a half of each operand."),
    ("neg_lo neg_hi", "It negates a half of each packed source."),
    ("dst_sel dst_unused src0_sel src1_sel", "It picks a byte or a half of an operand (SDWA)."),
    (DPP_CONTROLS, "It reads the first source from another lane (DPP)."),
    ("dpp8", "It reads the first source from any lane in a group of eight (DPP)."),
    ("row_mask bank_mask bound_ctrl fi", "It says which lanes take part in DPP."),
    ("cbsz abid blgp", "It broadcasts parts of a matrix, or gives its format."),
    ("dmask dim a16 d16 da unorm r128 tfe lwe", "It describes the data or the address of an image."),
];

/// A constraint may be in quotes, a modifier may have its value, and a name may be in `hwreg(…)` or `sendmsg(…)`.
pub fn page(query: &str, fleet: &Fleet) -> Option<String> {
    let query = query.trim_matches('"');
    let inner = query.strip_prefix("hwreg(").or(query.strip_prefix("sendmsg(")).unwrap_or(query);
    let name = inner.split([':', '(', ',', ')']).next().unwrap_or_default();
    constraint_page(name, fleet)
        .or_else(|| word_page(name, fleet))
        .or_else(|| numbered_register_page(query, fleet))
        .or_else(|| modifier_page(&name.to_ascii_lowercase(), fleet))
        .or_else(|| modifier_page(modifier_names::all().find(|it| has_value(it, name))?, fleet))
}

/// Most of the names that have a page.
pub fn names() -> impl Iterator<Item = &'static str> {
    words::all().filter(|word| !word.contains([' ', ','])).chain(modifier_names::all())
}

fn has_value(modifier: &str, value: &str) -> bool {
    named_values(modifier).is_some_and(|values| is_listed(values, value))
}

fn start(name: &str, introduction: &str, fleet: &Fleet, has_it: impl Fn(&Target) -> bool) -> Option<Page> {
    let mut page = fleet.targets().any(&has_it).then(|| Page::new(name, introduction))?;
    page.availability(fleet, &has_it);
    if !fleet.targets().all(&has_it) {
        page.guard(any_defined(&fleet.macros_where(has_it)));
    }
    Some(page)
}

fn constraint_page(name: &str, fleet: &Fleet) -> Option<String> {
    let letter = name.trim_start_matches(['=', '+', '&']);
    let meaning = match letter {
        "v" => "vector registers",
        "s" => "scalar registers",
        "a" => "accumulator registers",
        "r" => "scalar registers, and not for any register as it does on a CPU or in PTX",
        "n" | "i" => "a constant, which without optimisation must be one in the language",
        "I" => "an integer from -16 to 64",
        "J" => "a signed 16-bit integer",
        "A" => "an inline constant",
        "B" => "a signed 32-bit integer",
        "C" => "an unsigned 32-bit integer, or one from -16 to 64",
        "m" => {
            return Some(
                Page::new(name, "A constraint that asks for memory, which no AMD GPU supports.").finish(),
            );
        }
        _ => return None,
    };
    let outcome = |ty, target: &Target| allocation(fleet.toolchain, letter, ty, target);
    let introduction = format!("A constraint of an `asm` operand. It asks for {meaning}.");
    let mut page =
        start(name, &introduction, fleet, |target| outcome("i32", target).is_none_or(|it| it.is_ok()))?;
    let gives_half = |target: &Target| outcome("i16", target) == Some(Ok("half"));
    page.fact("A 16-bit value gets half a register, such as `v0.l`, on", fleet.gpus_where(gives_half));
    Some(page.finish())
}

/// `a0`, `v[4:7]` or `v0.l`
fn numbered_register_page(name: &str, fleet: &Fleet) -> Option<String> {
    let number = name.get(1..)?.trim_start_matches('[');
    let file = File::of(name.chars().next()?).filter(|_| number.starts_with(|c: char| c.is_ascii_digit()))?;
    let (toolchain, is_half) = (fleet.toolchain, name.ends_with(".l") || name.ends_with(".h"));
    if is_half {
        let forms = Form::all(toolchain, "v_add_f16");
        let takes_it = |form: &&Form| form.operands.iter().any(|class| class.has(Kind::HALF));
        let has_it =
            |target: &Target| forms.iter().filter(takes_it).any(|form| form.is_on(toolchain, target));
        return Some(start(name, "Half a vector register.", fleet, has_it)?.finish());
    }
    let introduction = match file {
        File::Vector => "A vector register, which has a value for each lane.",
        File::Accumulator => "An accumulator register, for matrix instructions.",
        File::Scalar => {
            "A scalar register. A pair starts at an even one, and a longer tuple at a multiple of 4."
        }
    };
    let has_it = |target: &Target| {
        allocation(toolchain, &file.letter().to_string(), "i32", target).is_none_or(|it| it.is_ok())
    };
    let mut page = start(name, introduction, fleet, has_it)?;
    let aligns = |target: &Target| {
        file != File::Scalar
            && has_it(target)
            && words::refusal(toolchain, words::ODD_TUPLE, target).is_some()
    };
    page.fact("A tuple must start at an even one on", fleet.gpus_where(aligns));
    Some(page.finish())
}

fn word_page(name: &str, fleet: &Fleet) -> Option<String> {
    let register = registers::named(name).map(|(.., word)| word);
    let word = register
        .or_else(|| words::all().chain(words::ONLY_SECOND).find(|word| word.eq_ignore_ascii_case(name)))?;
    let introduction = match words::family(word) {
        Some("HW_REG_") => "A hardware register, for `hwreg(…)`.",
        Some("MSG_") => "A message, for `sendmsg(…)`.",
        Some("BUF_") => "The format of a typed buffer, for `format:[…]`.",
        Some(".amdhsa_") => "A field of a kernel descriptor.",
        _ if word.ends_with("cnt") || word.starts_with("depctr_") => "A counter to wait for.",
        _ if word.starts_with("v_dual_") => {
            "An instruction that can only be the second half of a dual issue, after `::`."
        }
        _ => "A register.",
    };
    let refusal = |target: &Target| words::refusal(fleet.toolchain, word, target);
    // The table says nothing of a word where its instruction is missing.
    let instruction = match words::family(word) {
        Some("BUF_") => Instruction::find("tbuffer_load_format_x"),
        Some("depctr_") => Instruction::find("s_waitcnt_depctr"),
        _ if word.starts_with("v_dual_") => Instruction::find("v_dual_mov_b32"),
        _ if word.ends_with("cnt") => Instruction::find("s_waitcnt"),
        _ => None,
    };
    let has_it = |target: &Target| {
        instruction.as_ref().is_none_or(|it| fleet.assembles(it, target))
            && refusal(target).is_none_or(|it| it.from.is_some())
    };
    let mut page = start(if register.is_some() { name } else { word }, introduction, fleet, has_it)?;
    let limit = |target: &Target| refusal(target)?.from;
    for from in std::collections::BTreeSet::from_iter(fleet.targets().filter_map(limit)) {
        page.fact(
            &format!("At most {} on", from - 1),
            fleet.gpus_where(|target| limit(target) == Some(from)),
        );
    }
    Some(page.finish())
}

fn modifier_page(name: &str, fleet: &Fleet) -> Option<String> {
    let (toolchain, key) = (fleet.toolchain, modifier_key(name, "TH_LOAD"));
    let forms = Form::with_modifier(toolchain, key);
    let has_it = |target: &Target| match is_listed(DPP_CONTROLS, name) {
        true => toolchain.modifier_error(name, "v_mov_b32", target).is_none(),
        false if is_listed("dfmt nfmt", name) => {
            target.processor().is_some_and(|it| IsaVersion::of(it).major < 10)
        }
        false => forms.iter().any(|(mnemonic, form)| {
            form.is_on(toolchain, target) && toolchain.modifier_error(name, mnemonic, target).is_none()
        }),
    };
    let meaning =
        MEANINGS.iter().find(|(names, _)| is_listed(names, name)).map_or("", |(_, meaning)| meaning);
    let mut page = start(name, format!("A modifier of an instruction. {meaning}").trim_end(), fleet, has_it)?;
    page.fact("Values", named_values(name).unwrap_or_default().replace(' ', ", "));
    let spellings: Vec<_> = other_spellings(key).map(|(_, spelling)| format!("`{spelling}`")).collect();
    page.fact("Other GPUs spell it", spellings.join(", "));
    let subject = Subject::Modifier { mnemonic: "v_mov_b32".to_owned(), modifier: name.to_owned() };
    page.recipes(&subject, fleet, has_it);
    Some(page.finish())
}
