use super::*;
use crate::options::{CompileOptions, Language};

fn clang(version: u8) -> Arc<Toolchain> {
    Toolchain::get(version).unwrap()
}

fn target(toolchain: &Toolchain, name_and_flags: &str) -> Result<Target, TargetError> {
    let words: Vec<_> = name_and_flags.split(' ').map(String::from).collect();
    toolchain.target(&words[0], &words[1..])
}

fn builtin<'a>(toolchain: &'a Toolchain, short_name: &str) -> &'a Builtin {
    toolchain.builtin(&format!("{BUILTIN_PREFIX}{short_name}")).unwrap()
}

#[test]
fn every_builtin_parses_and_every_processor_makes_a_target() {
    for toolchain in VERSIONS.iter().map(|&version| clang(version)) {
        let wave64 = toolchain
            .processors()
            .iter()
            .filter_map(|it| toolchain.target(it.name, &["+wavefrontsize64".into()]).ok());
        let targets: Vec<_> = toolchain
            .processors()
            .iter()
            .map(|it| toolchain.target(it.name, &[]).unwrap())
            .chain(wave64)
            .collect();
        assert!(targets.iter().all(|target| target.wave_size().is_some()));
        assert!(toolchain.builtins().is_sorted_by(|a, b| a.name < b.name));
        for Builtin { name, type_string, flags, features, .. } in toolchain.builtins() {
            Builtin::new(name, type_string, flags, features.text()).unwrap();
        }
    }
}

#[test]
fn versions_differ() {
    assert_eq!([16, 19, 22, 23].map(|version| clang(version).builtins().len()), [260, 355, 788, 835]);
    assert_eq!([20, 21].map(|version| clang(version).processor("gfx940").is_some()), [true, false]);
    assert_eq!(
        [18, 19].map(|version| builtin(&clang(version), "ballot_w64").features.is_empty()),
        [false, true]
    );
    assert!(Toolchain::get(15).is_none());
}

#[test]
fn target_ids_aliases_and_wave_sizes() {
    let toolchain = clang(22);
    let summary = |text| match target(&toolchain, text) {
        Ok(target) => format!("{:?} {:?}", target.processor(), target.wave_size()),
        Err(error) => error.to_string().split(';').next().unwrap().to_owned(),
    };
    assert_eq!(summary("fiji"), r#"Some("gfx803") Some(64)"#);
    assert_eq!(summary("none"), "None None");
    assert_eq!(summary("gfx90a:xnack+:sramecc-"), r#"Some("gfx90a") Some(64)"#);
    assert_eq!(summary("gfx1100 +wavefrontsize64"), r#"Some("gfx1100") Some(64)"#);
    assert_eq!(summary("gfx1100 -wavefrontsize32"), r#"Some("gfx1100") None"#);
    assert_eq!(
        summary("gfx90a +wavefrontsize32"),
        "option 'wavefrontsize32' cannot be specified on this target"
    );
    assert_eq!(summary("gfx999"), "unknown target CPU 'gfx999'");
    for id in ["gfx1100:xnack+", "gfx900:sramecc+", "gfx90a:xnack", "gfx90a:xnack+:xnack-", "gfx90a:"] {
        assert_eq!(summary(id), format!("invalid target ID '{id}'"));
    }
}

#[test]
fn a_read_only_feature_yields_to_an_attribute_but_not_to_a_flag() {
    let toolchain = clang(22);
    let flagged = target(&toolchain, "gfx900 -gws").unwrap();
    assert!(flagged.features.contains("gws"));
    assert_eq!(flagged.warnings, ["feature flag '-gws' is ignored since the feature is read only"]);
    assert!(!toolchain.with_target_attribute(&flagged, "no-gws").0.features.contains("gws"));
}

#[test]
fn target_attributes() {
    let toolchain = clang(22);
    let gfx900 = target(&toolchain, "gfx900").unwrap();
    let (added, _) = toolchain.with_target_attribute(&gfx900, "dot1-insts, no-dpp");
    assert!(added.features.contains("dot1-insts") && !added.features.contains("dpp"));
    assert!(toolchain.has_added_features(&added) && !toolchain.has_added_features(&gfx900));
    assert_eq!(toolchain.with_target_attribute(&gfx900, "arch=gfx1030").0.wave_size(), Some(32));
    let ignored = "unknown CPU 'x' in the 'target' attribute string; 'target' attribute ignored";
    let expected = (gfx900.clone(), Some(AttributeProblem::Warning(ignored.to_owned())));
    assert_eq!(toolchain.with_target_attribute(&gfx900, "dot1-insts,arch=x"), expected);
}

#[test]
fn macros_follow_the_target() {
    let value = |version, name_and_flags, name: &str| {
        let toolchain = clang(version);
        let macros = toolchain
            .target_macros(&target(&toolchain, name_and_flags).unwrap(), &CompileOptions::new(Language::Hip));
        macros.into_iter().find(|(known, _)| known == name).map(|(_, body)| body).unwrap_or_default()
    };
    assert_eq!(value(22, "fiji", "__gfx803__"), "1");
    assert_eq!(value(22, "gfx9-4-generic", "__gfx9_4_generic__"), "1");
    assert_eq!(value(22, "gfx90a:xnack+:sramecc-", "__amdgcn_target_id__"), "\"gfx90a:sramecc-:xnack+\"");
    assert_eq!(value(22, "gfx90a:xnack-", "__amdgcn_feature_xnack__"), "0");
    assert_eq!(value(22, "gfx1030 +cumode", "__AMDGCN_CUMODE__"), "1");
    assert_eq!(value(21, "gfx1030 +wavefrontsize64", "__AMDGCN_WAVEFRONT_SIZE"), "64");
    assert_eq!(value(22, "gfx1030", "__AMDGCN_WAVEFRONT_SIZE"), "");
    assert!(["__gfx940__", "__GFX11__", "__AMDGCN_WAVEFRONT_SIZE"].into_iter().all(is_gpu_macro));
    assert!(!is_gpu_macro("__gfx11__"));
}

#[test]
fn plain_cpp_knows_neither_hip_nor_a_host() {
    let macros =
        clang(22).common_macros(&CompileOptions { plain_cpp: true, ..CompileOptions::new(Language::Hip) });
    let is_defined = |wanted| macros.iter().any(|&(name, _)| name == wanted);
    assert!(is_defined("__cplusplus") && !is_defined("__HIP__") && !is_defined("__x86_64__"));
}

#[test]
fn macros_and_queries_follow_the_language() {
    let (toolchain, c, mut hip) =
        (clang(22), CompileOptions::new(Language::C), CompileOptions::new(Language::Hip));
    assert!(toolchain.common_macros(&hip).contains(&("__x86_64__", "1")));
    (hip.driver_defaults, hip.dialect.standard) = (false, 2020);
    assert!(toolchain.common_macros(&hip).contains(&("__cplusplus", "202002L")));
    assert!(!toolchain.common_macros(&hip).contains(&("__x86_64__", "1")));
    assert!(
        toolchain.query(Query::Builtin, "__is_same", &hip) == 1
            && toolchain.query(Query::Builtin, "__is_same", &c) == 0
    );
    assert_eq!(toolchain.query(Query::CppAttribute, "__nodiscard__", &hip), 201907);
    assert_eq!(toolchain.query(Query::CppAttribute, "__gnu__::cold", &hip), 1);
    assert_eq!(toolchain.query(Query::Feature, "address_sanitizer", &hip), 0);
}

#[test]
fn overlays_add_replace_and_change_features() {
    let text = "\u{feff}#define BUILTIN(a) \\\r\n  x\r\n/* new */ TARGET_BUILTIN(__builtin_amdgcn_new, \"v\" \"i\",\r\n \"n\", \"shiny\")\n\
        BUILTIN(__builtin_amdgcn_sdot4, \"i\", \"\") // replaced\nPROCESSOR_FEATURES(fiji, \"+shiny, -dpp\")";
    let toolchain = clang(22).with_overlay(text).unwrap();
    let gfx803 = target(&toolchain, "gfx803").unwrap();
    assert!(
        builtin(&toolchain, "new").features.satisfied_by(&gfx803.features)
            && !gfx803.features.contains("dpp")
    );
    assert!(builtin(&toolchain, "sdot4").features.is_empty());
    assert_eq!(toolchain.builtins().len(), clang(22).builtins().len() + 1);
    assert_ne!(toolchain.id(), clang(22).id());
}

#[test]
fn overlay_errors_name_the_line() {
    let error = |text| clang(22).with_overlay(&format!("// first\n{text}")).unwrap_err().to_string();
    assert_eq!(error("BUILTIN(a, \"vq\", \"\")"), "line 2: unknown type 'q' in type string 'vq'");
    assert_eq!(error("BUILTIN(a, \"v\")"), "line 2: BUILTIN takes a name, a type string and flags");
    assert_eq!(error("BUILTIN(a, \"v\n"), "line 2: unterminated string");
    assert_eq!(error("BUILTIN(a"), "line 2: expected ')', found the end of the file");
    assert_eq!(error("\n/* open"), "line 3: unterminated comment");
    assert_eq!(error("PROCESSOR_FEATURES(gfx940, \"+a\")"), "line 2: Clang 22 has no processor 'gfx940'");
    assert_eq!(
        error("PROCESSOR_FEATURES(gfx900, \"a\")"),
        "line 2: expected '+feature' or '-feature', found 'a'"
    );
}

#[test]
fn suggestions_need_one_near_name() {
    let toolchain = clang(22);
    let closest =
        |name: &str| toolchain.closest_builtin(&format!("{BUILTIN_PREFIX}{name}")).map(Builtin::short_name);
    assert_eq!(closest("readfirstlan"), Some("readfirstlane"));
    assert_eq!(closest("workitem_id_w"), None);
    assert_eq!(closest("nothing_like_any_of_the_known_names"), None);
}

#[test]
fn suggestions_for_a_call_fit_its_arguments() {
    let closest = |version, name: &str, count| {
        clang(version)
            .closest_callable(&format!("{BUILTIN_PREFIX}{name}"), count)
            .map(|it| it.short_name().to_owned())
            .unwrap_or_default()
    };
    assert_eq!(
        [closest(22, "s_barier", 0), closest(22, "s_barier", 3), closest(22, "fabs", 1)],
        ["s_barrier", "sbfe", "fract"]
    );
    assert_eq!([closest(16, "permlane32_swapp", 1), closest(20, "permlane32_swapp", 1)], ["permlane64", ""]);
    for name in ["popcount", "foo", "sdot5", "ballot", "mfma_f32_16x16x32_f17", "mov_dp"] {
        assert_eq!(closest(22, name, 1), "", "{name}");
    }
}

#[test]
fn d16_loads_preserve_bits_only_without_sram_ecc() {
    let toolchain = clang(22);
    let preserves = |name| toolchain.d16_preserves_unused_bits(toolchain.processor(name).unwrap());
    assert_eq!(
        ["gfx803", "gfx900", "gfx902", "gfx904", "gfx906"].map(preserves),
        [false, true, true, true, false]
    );
}

#[test]
fn instructions_are_refused_in_the_assemblers_words() {
    let error = |version, name, on| {
        let toolchain = clang(version);
        toolchain
            .instruction_error(&Instruction::find(name).unwrap(), &target(&toolchain, on).unwrap())
            .unwrap_or_default()
    };
    assert_eq!(error(22, "v_accvgpr_read", "gfx908"), "");
    assert_eq!(
        error(23, "v_accvgpr_read", "gfx900"),
        "instruction not supported on this GPU (gfx900): v_accvgpr_read"
    );
    assert_eq!(error(22, "v_fma_f32_e32", "gfx900"), "e32 variant of this instruction is not supported");
    assert_eq!(error(16, "s_wait_loadcnt", "gfx1100"), "invalid instruction");
    assert_eq!(error(22, "v_dual_mov_b32", "gfx1100 +wavefrontsize64"), "instruction requires wavesize=32");
    assert_eq!(
        error(22, "v_dual_mov_b32_e64", "gfx1100 +wavefrontsize64"),
        "instruction not supported on this GPU"
    );
}
