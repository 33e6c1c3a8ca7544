//! Pages and advice, held against the tables of Clang 22.

use super::way_out::way_out;
use super::*;
use crate::findings::Code;
use crate::findings::Subject;

fn page(query: &str) -> String {
    explain(query, &Toolchain::get(22).unwrap()).unwrap_or_else(|unknown| unknown.to_string())
}

#[track_caller]
fn assert_mentions(query: &str, parts: &[&str]) {
    let page = page(query).replace("\n  ", " ");
    for part in parts {
        assert!(page.contains(part), "no {part:?} in:\n{page}");
    }
}

fn advice(code: Code, subject: Subject, gpus: &str) -> WayOut {
    let toolchain = Toolchain::get(22).unwrap();
    let targets: Vec<_> = gpus.split(',').map(|gpu| toolchain.target(gpu, &[]).unwrap()).collect();
    way_out(code, &subject, &Vec::from_iter(&targets), &Fleet::new(&toolchain))
}

fn advice_on(short_name: &str, gpus: &str) -> WayOut {
    advice(Code::MissingFeature, Subject::Builtin(format!("{BUILTIN_PREFIX}{short_name}")), gpus)
}

#[test]
fn a_builtin_shows_its_signature_and_gpus() {
    assert_mentions(
        "mfma_f32_16x16x16f16",
        &[
            "f32x4 __builtin_amdgcn_mfma_f32_16x16x16f16(f16x4, f16x4, f32x4, constexpr int, constexpr int,",
            "Constant arguments: 4, 5 and 6",
            "Needs: mai-insts",
            "GPUs in Clang 22: gfx908, gfx90a, gfx942, gfx950\n",
        ],
    );
    assert_mentions("__builtin_amdgcn_ds_faddf", &["(__local float *, float, constexpr int,"]);
    assert_mentions("wmma_f32_16x16x16_f16_w64_gfx12", &["Clang 22: gfx1200", " with -mwavefrontsize64\n"]);
}

#[test]
fn every_builtin_has_a_page() {
    let toolchain = Toolchain::get(22).unwrap();
    let fleet = Fleet::new(&toolchain);
    for builtin in toolchain.builtins() {
        assert!(builtin::page(&builtin.name, &fleet).unwrap().contains(&format!("{}(", builtin.name)));
    }
}

#[test]
fn gpus_are_found_by_any_name() {
    assert_mentions("fiji", &["# `gfx803`", "`__gfx803__`", "Wave size: 64\n"]);
    assert_mentions("MI300X", &["# `gfx942`", "sramecc, xnack"]);
    assert_mentions("gfx1100", &["Wave size: 32, or with -mwavefrontsize64, 64"]);
    assert_mentions("rdna4", &["gfx1200, gfx1201", "gfx12-insts"]);
}

#[test]
fn a_feature_lists_gpus_and_builtins() {
    assert_mentions("dot1-insts", &["gfx906, gfx908, gfx90a", "gfx1030 to gfx1036", "sdot4 and sdot8"]);
}

#[test]
fn near_misses_get_suggestions() {
    assert_mentions("missing-feture", &["did you mean 'missing-feature'?"]);
    assert_mentions("__builtin_amdgcn_readfirstlan", &["did you mean '__builtin_amdgcn_readfirstlane'"]);
    assert!(page("\u{e9}".repeat(99).as_str()).ends_with("instruction or rule"));
    assert_mentions("ballot", &["'ballot_w32'", "'ballot_w64'"]);
}

#[test]
fn a_truthful_has_builtin_is_the_guard() {
    let way_out = advice_on("sdot4", "gfx900,gfx1100");
    assert_eq!(way_out.guard.unwrap(), "__has_builtin(__builtin_amdgcn_sdot4)");
    assert!(way_out.help[0].starts_with("available on gfx906, gfx908, gfx90a, "));
    assert_eq!(
        way_out.help[2],
        "on gfx1100 the counterpart is `__builtin_amdgcn_sudot4`, which takes \
         `(constexpr bool, int, constexpr bool, int, int, constexpr bool)`"
    );
}

#[test]
fn with_no_gpu_the_way_out_is_an_attribute() {
    let way_out = advice_on("sdot4", "none");
    assert_eq!(way_out.guard, None);
    assert!(way_out.help[1].ends_with(r#"`__attribute__((target("dot1-insts")))`"#));
}

#[test]
fn counterparts_cross_wave_sizes_and_generations() {
    for (builtin, gpu, expected) in [
        ("ballot_w32", "gfx90a", Some("ballot_w64")),
        ("wmma_f32_16x16x16_f16_w32_gfx12", "gfx1100", Some("wmma_f32_16x16x16_f16_w32")),
        ("wmma_i32_16x16x16_iu8_w32", "gfx90a", Some("mfma_i32_16x16x16i8")),
        ("mfma_f32_16x16x32_f16", "gfx942", Some("mfma_f32_16x16x16f16")),
        ("mfma_f32_16x16x8_xf32", "gfx90a", None),
        ("mfma_f32_16x16x16f16", "gfx1030", None),
    ] {
        let help = advice_on(builtin, gpu).help;
        let found = help
            .iter()
            .find_map(|line| line.split_once("counterpart is `__builtin_amdgcn_")?.1.split('`').next());
        assert_eq!(found, expected, "{builtin} on {gpu}");
    }
}

#[test]
fn a_builtin_shows_what_changed_between_versions() {
    assert_mentions(
        "wmma_f32_16x16x16_f16_w32",
        &["Changed in Clang 23: needs wmma-256b-insts", "ext_vector_type"],
    );
    assert_mentions("flat_atomic_fadd_f64", &["Changed in Clang 22: ", "calls are held to the signature"]);
    assert_mentions("processor_is", &["Clang versions: 23", "the above is for Clang 23"]);
}

#[test]
fn an_instruction_lists_gpus_by_encoding() {
    assert_mentions("V_ADD_F32", &["GPUs in Clang 22: every GPU", "With `_sdwa`: gfx801 to gfx1036"]);
    assert_mentions("ds_read_u16_d16", &["Preserves the unused half of the register on: gfx900 to gfx904"]);
    assert_mentions("s_dcache_wb", &["# `__builtin_amdgcn_s_dcache_wb`", "# `s_dcache_wb`"]);
    assert_mentions("v_add_f33", &["did you mean 'v_add_f32'"]);
}

#[test]
fn an_instruction_is_guarded_by_the_fewest_macros() {
    let way_out =
        advice(Code::UnsupportedInstruction, Subject::Instruction("s_waitcnt_vscnt".into()), "gfx906");
    assert_eq!(way_out.guard.unwrap(), "defined(__GFX10__) || defined(__GFX11__)");
}

#[test]
fn a_builtin_of_other_versions_says_which() {
    let way_out = advice_on("processor_is", "gfx906");
    assert_eq!(way_out.help[0], "this builtin is in Clang 23");
    assert_eq!(way_out.guard.unwrap(), "__has_builtin(__builtin_amdgcn_processor_is)");
}

#[test]
fn where_has_builtin_lies_the_guard_names_gpus() {
    let guard = |name, gpu| advice_on(name, gpu).guard.unwrap();
    let sparse = "defined(__gfx942__) || defined(__gfx950__) || defined(__gfx9_4_generic__)";
    assert_eq!(guard("smfmac_f32_16x16x32_f16", "gfx90a"), sparse);
    let matrix = "__has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32) && defined(__GFX11__)";
    assert_eq!(guard("wmma_f32_16x16x16_f16_w32", "gfx1201"), matrix);
}

#[test]
fn a_dpp_control_is_guarded_by_the_gpus_that_take_it() {
    let immediate =
        Subject::Immediate { builtin: format!("{BUILTIN_PREFIX}update_dpp"), index: 2, value: 0x142 };
    let modifier = Subject::Modifier { mnemonic: "v_add_f32".into(), modifier: "row_share".into() };
    let guard = |subject, gpu| advice(Code::BackendUnsupported, subject, gpu).guard.unwrap();
    assert_eq!(guard(immediate, "gfx1100"), "defined(__GFX8__) || defined(__GFX9__)");
    assert_eq!(guard(modifier, "gfx906"), "defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)");
    assert_mentions("update_dpp", &["0x13c and 0x142 to 0x143 as argument 3 on: gfx1010 to gfx1251"]);
}

#[test]
fn pages_show_what_to_write_instead() {
    assert_mentions("sdot4", &["On gfx1100 to", "__builtin_amdgcn_sudot4(/*signed*/ 1, a,", "byte"]);
    assert_mentions(
        "mfma_f32_32x32x8f16",
        &["On gfx1200, gfx1201, a wave of 32", "f16_w32_gfx12(x, y, sum)"],
    );
    assert_mentions("update_dpp", &["int row_bcast15(", "int wave_shr1("]);
    assert!(!page("readfirstlane").contains("__device__"));
}

#[test]
fn every_recipe_replaces_real_names_and_is_offered_somewhere() {
    let toolchain = Toolchain::get(22).unwrap();
    let fleet = Fleet::new(&toolchain);
    for recipe in recipe::Recipe::all() {
        let names = || recipe.replaces.iter().map(|name| name.trim_end_matches('*'));
        for name in
            names().filter(|name| !["matrix of ", "row_", "wave_"].iter().any(|it| name.starts_with(it)))
        {
            let is_builtin = toolchain.builtin(&format!("{BUILTIN_PREFIX}{name}")).is_some();
            assert!(is_builtin || crate::toolchain::Instruction::find(name).is_some(), "{name}");
        }
        let is_offered =
            |target| names().any(|name| recipe::Recipe::replacing(name, &toolchain, target) == Some(recipe));
        assert!(fleet.targets().any(is_offered), "{recipe:?}");
    }
}

#[test]
fn words_of_assembly_have_pages() {
    assert_mentions("hwreg(HW_REG_XCC_ID)", &["A hardware register", "Clang 22: gfx942, gfx950\n"]);
    assert_mentions("row_bcast:15", &["another lane", "Clang 22: gfx801 to gfx950\n"]);
    assert_mentions("WORD_1", &["# `dst_sel`", "BYTE_0, BYTE_1"]);
    assert_mentions("a[0:3]", &["An accumulator register", "even one on: gfx90a, gfx942, gfx950"]);
    assert_mentions("v0.l", &["Half a vector register", "Clang 22: gfx1100 to"]);
    assert_mentions("depctr_va_vdst", &["Clang 22: gfx1010 to"]);
    assert_mentions("r", &["scalar registers"]);
    assert_mentions("v_dual_and_b32", &["second half"]);
    assert_mentions("HW_REG_XCC", &["'HW_REG_XCC_ID'"]);
    assert_mentions("row_bcst", &["did you mean 'row_bcast'"]);
}
