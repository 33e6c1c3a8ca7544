//! What must hold for any input.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Project;
use super::programs::{GPUS, MAIN_FILES, project};
use crate::options::Language;
use crate::preprocess::{Error, Limit, Unit, Workspace};

/// All that one target can learn from a unit.
fn view(unit: &Unit, target: usize) -> Vec<String> {
    let tokens = unit.positions_seen_by(target).map(|position| {
        let origin = unit.origin(position);
        let places = [origin.place, origin.expansion].map(|it| (it.file.path.clone(), it.range));
        format!("{} {places:?} {}", unit.tokens[position as usize].sym, unit.is_from_macro(position))
    });
    let findings = unit.findings.iter().filter(|finding| finding.targets.contains(target));
    let mut findings: Vec<_> =
        findings.map(|it| format!("{} {:?}", it.message, it.origin.place.range)).collect();
    findings.sort();
    let comments = unit.comments().into_iter().filter(|(_, targets)| targets.contains(target));
    tokens.chain(findings).chain(comments.map(|(place, _)| format!("comment {:?}", place.range))).collect()
}

/// Pieces of directives and tokens, in any order.
fn debris() -> impl Strategy<Value = String> {
    const PIECES: &str = "\n#|\n#if |\n#ifdef |\n#elif |\n#else|\n#endif|\n#define |\n#define F(|\n#undef |\n#include |\n#line |\
        \n#pragma |\n#error |pack|push_macro|_Pragma|F|F(|G|x|(|)|,|...|__VA_ARGS__|__VA_OPT__(|#|##|%:|defined|__has_include(|\
        __has_builtin(|__has_attribute(|__LINE__|__FILE__|__gfx90a__|<|>|\"|'|\"a\"|R\"(|)\"|L|/*|*/|//|\\|\\\n|\n|\r| |é|\u{feff}|\
        1|0x|?|:|/|<<|-|.";
    proptest::collection::vec(proptest::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..40)
        .prop_map(|it| it.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_run_over_many_targets_and_files_equals_the_separate_runs(files in project()) {
        let project = Project::c();
        for (name, text) in &files {
            project.write(name, text);
        }
        for name in MAIN_FILES {
            let together = project.run_with(&project.workspace, name, &GPUS).unwrap();
            prop_assert!(together.variations.iter().all(|it| !it.tokens.is_empty() && it.targets.len() < GPUS.len()));
            prop_assert!(together.variations.is_sorted_by(|a, b| a.tokens.end <= b.tokens.start));
            for (index, gpu) in GPUS.into_iter().enumerate() {
                let alone = project.run_with(&Workspace::default(), name, &[gpu]).unwrap();
                prop_assert_eq!(view(&together, index), view(&alone, 0), "{} on {}", name, gpu);
            }
        }
    }

    #[test]
    fn any_text_gives_tokens_that_lead_back_to_it(text in debris(), language in 0..3usize) {
        let project = Project::new([Language::C, Language::Hip, Language::AssemblyWithPreprocessor][language]).on(&GPUS);
        let unit = match project.try_main(&text) {
            Err(Error::Limit { limit: Limit::IncludeDepth, .. }) if text.contains("__FILE__") => return Ok(()),
            other => other?,
        };
        for position in 0..unit.tokens.len() as u32 {
            prop_assert!(text.contains(unit.origin(position).place.text()));
            prop_assert!(unit.place(position..position + 1).is_some_and(|place| text.contains(place.text())));
        }
        prop_assert!(unit.findings.iter().all(|finding| text.contains(finding.origin.place.text())));
        prop_assert!(unit.comments().iter().all(|(place, _)| place.text().contains('/')));
    }
}
