//! The words in operands and kernel descriptors that only some processors know: `HW_REG_XCC_ID`, `ttmp12`, `vmcnt(63)`.

use std::cell::Cell;
use std::collections::BTreeSet;

use anyhow::Result;
use gfxlint::assembly::words::{self, NAME_FAMILIES};
use regex::bytes::Regex;

use crate::assembler::{Assembler, CRASH, INSTRUCTIONS, NOT_SUPPORTED};
use crate::processors::with_wave_sizes;
use crate::row;
use crate::tables::{Fact, Layout, Tables};

const WORDS: Layout = Layout {
    name: "operand-words",
    about: "What the assembler says to a word, if anything; with a number, to that value and larger ones.",
    fact: &["word", "from", "message"],
    conditions: &["processors", "wave sizes"],
};

const REGISTERS: &str = "s102 s103 s104 s105 s106 ttmp12 ttmp16 null flat_scratch_lo xnack_mask_lo tba_lo tma_lo \
                         src_vccz src_execz src_scc src_shared_base src_shared_limit src_private_base \
                         src_private_limit src_pops_exiting_wave_id src_flat_scratch_base_lo src_flat_scratch_base_hi";
const EXPORT_TARGETS: &str = "null pos4 prim param dual_src_blend";
const COUNTERS: &str = "vmcnt expcnt lgkmcnt";

const PAST_A_FIELD: [u32; 8] = [0, 2, 4, 8, 16, 32, 64, 256];
const PAST_THE_REGISTERS: [u32; 9] = [0, 97, 103, 105, 107, 129, 257, 513, 1025];

const OTHER_DIRECTIVES: [&str; 2] = [".amdhsa_kernel", ".amdhsa_code_object_version"];

/// Their values must suit other fields, so they are probed only with these.
const DEPENDENT_FIELDS: [(&str, &[u32]); 5] = [
    (".amdhsa_accum_offset", &[4]),
    (".amdhsa_user_sgpr_count", &[16, 17, 32, 33]),
    (".amdhsa_shared_vgpr_count", &[0, 1, 16]),
    (".amdhsa_user_sgpr_kernarg_preload_length", &[0, 17, 33]),
    (".amdhsa_user_sgpr_kernarg_preload_offset", &[0, 512, 1024]),
];
/// Their values must suit the target, so each is a word of its own.
const MODE_FIELDS: [&str; 2] = [".amdhsa_wavefront_size32", ".amdhsa_reserve_xnack_mask"];

/// A word, and a text for each of its values, the smallest first.
struct Trial {
    word: String,
    texts: Vec<(u32, String)>,
}

impl Trial {
    fn of(word: &str, text: String) -> Self {
        Self { word: word.to_owned(), texts: vec![(0, text)] }
    }

    fn of_values(word: &str, values: &[u32], text: impl Fn(u32) -> String) -> Self {
        Self { word: word.to_owned(), texts: values.iter().map(|&value| (value, text(value))).collect() }
    }
}

pub fn derive(tables: &mut Tables) -> Result<()> {
    // The optimiser may have cut a name into pieces in one library, so each compiler is asked about all.
    let mut names = tables.keys(&WORDS);
    names.retain(|name| words::family(name).is_some() && !name.contains(','));
    for compiler in tables.compilers {
        names.extend(names_in(&compiler.library("libLLVM")?)?);
    }
    let mut dual_issues = tables.keys(&INSTRUCTIONS);
    dual_issues.retain(|mnemonic| mnemonic.starts_with("v_dual_"));
    dual_issues.extend(words::ONLY_SECOND.map(String::from));
    tables.update(&WORDS, &with_wave_sizes(tables), |_, compiler, point| {
        let (assembler, names) = (Assembler { compiler, point }, &names);
        let mut trials = operand_trials(names);
        trials.extend(dual_issues.iter().map(|mnemonic| second_half_trial(mnemonic)));
        trials.extend(descriptor_trials(&assembler, names)?);
        facts(&assembler, &trials)
    })
}

/// The library's strings that belong to a family, and for each family the name that stands for all others.
fn names_in(library: &[u8]) -> Result<BTreeSet<String>> {
    let families = NAME_FAMILIES.map(regex::escape).join("|");
    let strings = Regex::new(&format!(r"(?-u)((?:{families})\w*[[:alnum:]])[\x00 ]"))?;
    let found = strings.captures_iter(library).map(|it| String::from_utf8_lossy(&it[1]).into_owned());
    Ok(found.chain(NAME_FAMILIES.map(words::any_other)).collect())
}

fn operand_trials(names: &BTreeSet<String>) -> Vec<Trial> {
    let family = |start: &'static str| names.iter().filter(move |name| name.starts_with(start));
    let format = |names: &str| format!("tbuffer_load_format_x v0, off, s[0:3], s0 format:[{names}]");
    let mut trials = vec![
        Trial::of("v256", "v_mov_b32 v0, v256".into()),
        Trial::of("lds_direct", "v_mov_b32 v0, lds_direct".into()),
        Trial::of(words::ODD_TUPLE, "v_add_f64 v[0:1], v[3:4], v[6:7]".into()),
        Trial::of(words::ODD_TUPLE_IN_MEMORY, "ds_read_b64 v[3:4], v0".into()),
        Trial::of(words::IMAGE_TUPLE, "image_load v0, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D".into()),
        Trial::of(words::ODD_GWS_DATA, "ds_gws_init v3 gds".into()),
        Trial::of(words::HWREG_IN_BRACES, "s_getreg_b32 s0, {id: 1}".into()),
        Trial::of(words::HOST_TRAP_ACK, format!("s_sendmsg sendmsg(MSG_SYSMSG, {})", words::HOST_TRAP_ACK)),
        Trial::of(words::SWIZZLE_FFT, "ds_swizzle_b32 v0, v1 offset:swizzle(FFT, 1)".into()),
        Trial::of(words::SWIZZLE_ROTATE, "ds_swizzle_b32 v0, v1 offset:swizzle(ROTATE, 1, 1)".into()),
        Trial::of_values(words::HWREG_NUMBER, &PAST_A_FIELD, |id| format!("s_getreg_b32 s0, hwreg({id})")),
        Trial::of_values(words::MESSAGE_NUMBER, &PAST_A_FIELD, |id| format!("s_sendmsg sendmsg({id})")),
    ];
    trials.extend(
        words::LITERAL_FUNCTIONS.map(|name| Trial::of(name, format!("v_ceil_f64 v[0:1], {name}(1)"))),
    );
    trials.extend(REGISTERS.split(' ').map(|name| Trial::of(name, format!("s_mov_b32 s0, {name}"))));
    for target in EXPORT_TARGETS.split(' ') {
        let index = if ["param", "dual_src_blend"].contains(&target) { "0" } else { "" };
        trials.push(Trial::of(&format!("exp {target}"), format!("exp {target}{index} v0, v0, v0, v0")));
    }
    for name in COUNTERS.split(' ') {
        trials.push(Trial::of_values(name, &PAST_A_FIELD, |value| format!("s_waitcnt {name}({value})")));
    }
    for name in family("depctr_") {
        trials
            .push(Trial::of_values(name, &PAST_A_FIELD, |value| format!("s_waitcnt_depctr {name}({value})")));
    }
    trials.extend(family("HW_REG_").map(|name| Trial::of(name, format!("s_getreg_b32 s0, hwreg({name})"))));
    trials.extend(family("MSG_").map(|name| Trial::of(name, format!("s_sendmsg sendmsg({name})"))));
    trials.extend(family("BUF_").map(|name| Trial::of(name, format(name))));
    for data in family("BUF_DATA_FORMAT_") {
        let pairs = family("BUF_NUM_FORMAT_").map(|number| format!("{data},{number}"));
        trials.extend(pairs.map(|pair| Trial::of(&pair, format(&pair))));
    }
    trials
}

fn second_half_trial(mnemonic: &str) -> Trial {
    let sources = match mnemonic.trim_start_matches("v_dual_") {
        "mov_b32" => "v2",
        "fmaak_f32" => "v2, v3, 1",
        "fmamk_f32" => "v2, 1, v3",
        "fma_f32" => "v2, v3, v6",
        _ => "v2, v3",
    };
    Trial::of(mnemonic, format!("v_dual_mov_b32 v0, v4 :: {mnemonic} v1, {sources}"))
}

fn descriptor_trials(assembler: &Assembler, names: &BTreeSet<String>) -> Result<Vec<Trial>> {
    let kernels = Cell::new(0);
    let descriptor = |fields: &[(&str, u32)]| {
        let lines: String = fields.iter().map(|(field, value)| format!("{field} {value}\n")).collect();
        kernels.set(kernels.get() + 1);
        format!(".amdhsa_kernel k{}\n{lines}.end_amdhsa_kernel", kernels.get())
    };
    let mut required = vec![(".amdhsa_next_free_vgpr", 8), (".amdhsa_next_free_sgpr", 8)];
    if assembler.errors(&[descriptor(&required)])?[0].is_some() {
        required.push((".amdhsa_accum_offset", 4));
    }
    let with = |field: &str, value: Option<u32>| {
        let others = required.iter().copied().filter(|(other, _)| *other != field);
        descriptor(&Vec::from_iter(others.chain(value.map(|value| (field, value)))))
    };
    let mut trials: Vec<_> =
        required.iter().map(|(field, _)| Trial::of(&words::without(field), with(field, None))).collect();
    let is_field =
        |name: &&String| name.starts_with(".amdhsa_") && !OTHER_DIRECTIVES.contains(&name.as_str());
    for field in names.iter().filter(is_field) {
        let ladder = |values: &[u32]| Trial::of_values(field, values, |value| with(field, Some(value)));
        if let Some(&(_, values)) = DEPENDENT_FIELDS.iter().find(|(name, _)| name == field) {
            trials.push(ladder(values));
        } else if MODE_FIELDS.contains(&field.as_str()) {
            trials
                .extend([0, 1].map(|value| Trial::of(&format!("{field} {value}"), with(field, Some(value)))));
        } else {
            trials.push(ladder(if field.contains("next_free") {
                &PAST_THE_REGISTERS
            } else {
                &PAST_A_FIELD
            }));
        }
    }
    Ok(trials)
}

fn facts(assembler: &Assembler, trials: &[Trial]) -> Result<Vec<Fact>> {
    let texts: Vec<_> = trials.iter().flat_map(|trial| &trial.texts).map(|(_, text)| text.clone()).collect();
    let mut errors = assembler.errors(&texts)?.into_iter();
    let mut facts = Vec::new();
    for trial in trials {
        let results: Vec<_> =
            trial.texts.iter().map(|(value, _)| (*value, errors.next().flatten())).collect();
        // `MSG_GS` is refused for lack of a second argument, which shows that it is known.
        let is_refusal = |error: &String| {
            let is_about_mnemonic = [NOT_SUPPORTED, "invalid instruction", "instruction requires"]
                .iter()
                .any(|it| error.starts_with(it));
            error != CRASH && !is_about_mnemonic && !error.contains("missing message operation")
        };
        let refused = results.iter().rev().take_while(|(_, error)| error.as_ref().is_some_and(is_refusal));
        let smallest = results[0].0;
        facts.push(match refused.last() {
            Some((from, Some(message))) if *from == smallest => row![trial.word, "", message],
            Some((from, Some(message))) => row![trial.word, from, message],
            _ => row![trial.word, "", ""],
        });
    }
    // A name needs no row where it gets the same answer as any other, nor does a word without a family that is taken.
    let all: Vec<_> = facts.iter().filter(|fact| fact[0].ends_with("other")).cloned().collect();
    facts.retain(|fact| {
        let other = words::family(&fact[0]).map(words::any_other).filter(|other| *other != fact[0]);
        match other {
            Some(other) => !all.iter().any(|it| it[0] == other && it[1..] == fact[1..]),
            None => !fact[2].is_empty(),
        }
    });
    Ok(facts)
}
