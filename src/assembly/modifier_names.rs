//! The names of modifiers, their order, and the keys under which the forms list them.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

/// Those without a value.
const FLAGS: &str = "a16 addr64 clamp compr d16 da dlc done gds glc high idxen lds lwe matrix_a_reuse matrix_b_reuse nt \
                     nv offen r128 row_en row_half_mirror row_mirror sc0 sc1 scale_offset scc slc swz tfe unorm vm";

pub const DPP_CONTROLS: &str = "quad_perm row_shl row_shr row_ror wave_shl wave_shr wave_rol wave_ror row_mirror \
                                row_half_mirror row_bcast row_newbcast row_share row_xmask";

/// The key of a form that takes any of the DPP controls that its GPU has.
pub const ANY_DPP_CONTROL: &str = "dpp_ctrl";

/// The assembler wants these groups in this order. Within a group the order is free, or depends on the instruction.
const ORDER: [&str; 29] = [
    "format dfmt nfmt dmask",
    "dim idxen addr64",
    "offen unorm",
    "offset offset0",
    "offset1",
    "glc slc dlc scc sc0 sc1 nt th th_load th_store th_atomic th_return scope nv scale_offset",
    "gds lds swz r128 a16",
    "tfe",
    "lwe",
    "da",
    "d16",
    "op_sel",
    "op_sel_hi byte_sel bitop3",
    "cbsz",
    "abid",
    "blgp",
    "neg_lo high",
    "neg_hi",
    "clamp",
    "mul div omod",
    "dst_sel",
    "dst_unused",
    DPP_CONTROLS,
    "dpp_ctrl dpp8",
    "row_mask src0_sel",
    "bank_mask src1_sel",
    "bound_ctrl",
    "fi",
    "wait_exp",
];

/// Their place differs between instructions.
const MOVABLE: &str = "byte_sel bitop3 scale_offset swz";

pub fn is_listed(names: &str, name: &str) -> bool {
    names.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == name.as_bytes())
}

pub fn is_flag(name: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FLAGS.split(' ').collect());
    ALL.contains(name)
}

/// The names that have a place in the order.
pub fn all() -> impl Iterator<Item = &'static str> {
    let is_key = |name: &&str| name.starts_with("th_") || matches!(*name, "omod" | ANY_DPP_CONTROL);
    ORDER.into_iter().flat_map(|group| group.split(' ')).filter(move |name| !is_key(name))
}

/// Of a name or a key.
pub fn modifier_position(name: &str) -> Option<usize> {
    static POSITIONS: LazyLock<FxHashMap<&str, usize>> = LazyLock::new(|| {
        ORDER
            .iter()
            .enumerate()
            .flat_map(|(at, group)| group.split(' ').map(move |name| (name, at)))
            .collect()
    });
    POSITIONS.get(name).copied()
}

/// Whether the modifier with the key `later` cannot follow the other.
pub fn is_out_of_order(mnemonic: &str, earlier: &str, later: &str) -> bool {
    let is_early = modifier_position(earlier).zip(modifier_position(later)).is_some_and(|(a, b)| b < a);
    let is_repeated = earlier == later && !matches!(later, "format" | "scope");
    let has_own_order = || {
        [earlier, later].into_iter().any(|key| is_listed(MOVABLE, key))
            || mnemonic.starts_with("v_interp") && later == "op_sel"
            || mnemonic.starts_with("buffer_store_lds")
            || mnemonic.contains("f8f6f4")
    };
    is_repeated || is_early && !has_own_order()
}

/// Modifiers that every form takes or refuses together have one key. `th` has one for each kind of access.
pub fn modifier_key<'a>(name: &'a str, value: &str) -> &'a str {
    match name {
        "mul" | "div" => "omod",
        "dfmt" | "nfmt" => "format",
        "th" if value.starts_with("TH_LOAD") => "th_load",
        "th" if value.starts_with("TH_STORE") => "th_store",
        "th" if value.ends_with("RETURN") => "th_return",
        "th" if value.starts_with("TH_ATOMIC") => "th_atomic",
        // An instruction with 64-bit operands takes only one of these.
        "row_newbcast" | "row_share" => name,
        _ if is_listed(DPP_CONTROLS, name) => ANY_DPP_CONTROL,
        _ => name,
    }
}

/// A key as a user would write it.
pub fn shown(key: &str) -> &str {
    match key {
        "omod" => "mul:2",
        "th_load" => "th:TH_LOAD_…",
        "th_store" => "th:TH_STORE_…",
        "th_atomic" => "th:TH_ATOMIC_…",
        "th_return" => "th:TH_ATOMIC_RETURN",
        _ => key,
    }
}

/// Keys, and the spellings that later or earlier generations have for the same purpose, with the key of each.
const SPELLINGS: [(&str, &[(&str, &str)]); 6] = [
    (
        "glc sc0",
        &[("sc0", "sc0"), ("glc", "glc"), ("th_return", "th:TH_ATOMIC_RETURN"), ("scope", "scope:SCOPE_DEV")],
    ),
    ("slc nt", &[("nt", "nt"), ("slc", "slc"), ("th_load", "th:TH_LOAD_NT"), ("th_store", "th:TH_STORE_NT")]),
    ("scc sc1", &[("sc1", "sc1"), ("scc", "scc"), ("scope", "scope:SCOPE_SYS")]),
    ("th_return", &[("sc0", "sc0"), ("glc", "glc")]),
    ("row_newbcast", &[("row_share", "row_share")]),
    ("row_share", &[("row_newbcast", "row_newbcast")]),
];

/// Each with its key.
pub fn other_spellings(key: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = SPELLINGS.iter().filter(move |(keys, _)| is_listed(keys, key));
    rows.flat_map(|(_, spellings)| spellings.iter().copied()).filter(move |(other, _)| *other != key)
}

/// The names that a modifier's value may be. Where it may be a number too, they are in the order of their numbers.
pub fn named_values(name: &str) -> Option<&'static str> {
    Some(match name {
        "dst_sel" | "src0_sel" | "src1_sel" => "BYTE_0 BYTE_1 BYTE_2 BYTE_3 WORD_0 WORD_1 DWORD",
        "dst_unused" => "UNUSED_PAD UNUSED_SEXT UNUSED_PRESERVE",
        "dim" => "1D 2D 3D CUBE 1D_ARRAY 2D_ARRAY 2D_MSAA 2D_MSAA_ARRAY",
        "scope" => "SCOPE_CU SCOPE_SE SCOPE_DEV SCOPE_SYS",
        "th" => {
            "TH_DEFAULT TH_LOAD_RT TH_LOAD_NT TH_LOAD_HT TH_LOAD_LU TH_LOAD_BYPASS TH_LOAD_NT_RT TH_LOAD_RT_NT \
             TH_LOAD_NT_HT TH_STORE_RT TH_STORE_NT TH_STORE_HT TH_STORE_WB TH_STORE_RT_WB TH_STORE_BYPASS \
             TH_STORE_NT_RT TH_STORE_RT_NT TH_STORE_NT_HT TH_STORE_NT_WB TH_ATOMIC_RT TH_ATOMIC_NT TH_ATOMIC_RETURN \
             TH_ATOMIC_RT_RETURN TH_ATOMIC_NT_RETURN TH_ATOMIC_CASCADE_RT TH_ATOMIC_CASCADE_NT"
        }
        "matrix_a_fmt" | "matrix_b_fmt" => {
            "MATRIX_FMT_FP8 MATRIX_FMT_BF8 MATRIX_FMT_FP6 MATRIX_FMT_BF6 MATRIX_FMT_FP4"
        }
        "matrix_a_scale" | "matrix_b_scale" => "MATRIX_SCALE_ROW0 MATRIX_SCALE_ROW1",
        "matrix_a_scale_fmt" | "matrix_b_scale_fmt" => {
            "MATRIX_SCALE_FMT_E8 MATRIX_SCALE_FMT_E5M3 MATRIX_SCALE_FMT_E4M3"
        }
        _ => return None,
    })
}

pub fn value_name(name: &str, value: i64) -> Option<&'static str> {
    named_values(name)?.split(' ').nth(value.try_into().ok()?)
}

/// The error for a value that no GPU takes.
pub fn value_error(name: &str, value: Option<i64>) -> Option<String> {
    let value = value?;
    let formats = match name {
        "format" => Some(0..128),
        "dfmt" => Some(0..16),
        "nfmt" => Some(0..8),
        _ => None,
    };
    if formats.is_some_and(|formats| !formats.contains(&value)) {
        return Some(format!("out of range {name}"));
    }
    let (is_taken, stop) = match name {
        "row_shl" | "row_shr" | "row_ror" => ((1..=15).contains(&value), ""),
        "row_share" | "row_xmask" | "row_newbcast" => ((0..=15).contains(&value), ""),
        "wave_shl" | "wave_shr" | "wave_rol" | "wave_ror" => (value == 1, ""),
        "row_bcast" => (value == 15 || value == 31, ""),
        "bound_ctrl" => (matches!(value, 0 | 1), "."),
        "mul" => (matches!(value, 1 | 2 | 4), "."),
        "div" => (matches!(value, 1 | 2), "."),
        _ => (named_values(name).is_none() || value_name(name, value).is_some(), ""),
    };
    (!is_taken).then(|| format!("invalid {name} value{stop}"))
}

pub fn is_cache_policy(name: &str) -> bool {
    modifier_position(name) == modifier_position("glc")
}

/// Whether it makes the instruction SDWA or DPP.
pub fn is_of_extension(key: &str) -> bool {
    is_listed("dst_sel dst_unused src0_sel src1_sel dpp_ctrl dpp8 row_share row_newbcast", key)
}
