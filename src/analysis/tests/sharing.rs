//! Work that is shared between GPUs and files changes no finding.

use std::collections::BTreeSet;

use super::*;
use crate::analysis::{Control, check_with};

/// What one target is told, with the kernels that reach each finding.
fn view(report: &Report, target: usize) -> Vec<String> {
    sorted(report.findings.iter().filter(|finding| finding.targets.contains(target)).map(|finding| {
        let place = &finding.origin.place;
        let reaching = finding.kernels.iter().filter(|it| it.targets.contains(target));
        let kernels: BTreeSet<_> = reaching.flat_map(|it| &it.names).collect();
        format!("{:?} {:?} {} {kernels:?}", place.file.path, place.line_and_column(), wording(finding))
    }))
}

fn assert_equals_separate_runs(sources: &[&Sample], headers: &[&Sample], gpus: &[&str]) {
    let files = [sources, headers].concat();
    let shared = workspace(&files);
    for source in sources {
        let together = check(&shared, &source.job(gpus)).unwrap();
        for (index, gpu) in gpus.iter().enumerate() {
            let alone = check(&workspace(&files), &source.job(&[gpu])).unwrap();
            assert_eq!(view(&together, index), view(&alone, 0), "{} on {gpu}", source.name);
        }
    }
}

#[test]
fn fixtures_give_the_same_together_and_apart() {
    assert_equals_separate_runs(
        &fixtures().iter().collect::<Vec<_>>(),
        &[],
        &["gfx900", "gfx942", "gfx1100"],
    );
}

/// Returns the report of one round, and how many more passes it took with no room to spare.
fn assert_equals_shares(sample: &Sample) -> (Report, u64) {
    let [whole, divided] = [usize::MAX, 0].map(|memory_budget| {
        let control = Control { memory_budget, ..Control::default() };
        check_with(&workspace(&[sample]), &sample.job(&GPUS), control).unwrap()
    });
    for (index, gpu) in GPUS.iter().enumerate() {
        assert_eq!(view(&whole, index), view(&divided, index), "{} on {gpu}", sample.name);
    }
    let more_passes = divided.work.passes - whole.work.passes;
    (whole, more_passes)
}

/// Forty instances of a kernel, each of which fails another assertion, and the host's code for each.
fn library(host_code: &str, use_of: impl Fn(usize) -> String) -> Sample {
    let uses: String = (0..40).map(use_of).collect();
    let assertions: String = (0..40)
        .map(|size| format!("  static_assert(T::size + sizeof(__amdgcn_processor__) != {size} + 7);\n"))
        .collect();
    let text = format!(
        "#include <hip/hip_runtime.h>\ntemplate <int N> struct Tile {{ static constexpr int size = N; }};\n\
         template <class T> __global__ void run(int *p) {{\n{assertions}}}\n{host_code}\nvoid launch(int *p) {{\n{uses}}}\n"
    );
    Sample::new("a.hip", text)
}

#[test]
fn kernels_give_the_same_together_and_in_shares() {
    let (report, more_passes) =
        assert_equals_shares(&library("", |size| format!("run<Tile<{size}>><<<1, 1>>>(p);\n")));
    assert_eq!(view(&report, 0).len(), 40);
    assert!(more_passes > 0);
}

#[test]
fn classes_with_virtual_functions_give_the_same_together_and_in_shares() {
    let classes = "struct Base { virtual void start(int *) = 0; };\n\
                   template <class T> struct Op : Base { void start(int *p) override { run<T><<<1, 1>>>(p); } };";
    let (report, more_passes) =
        assert_equals_shares(&library(classes, |size| format!("Op<Tile<{size}>> op{size};\n")));
    assert_eq!(view(&report, 0).len(), 40);
    assert!(more_passes > 0);
}

#[test]
fn fixtures_give_the_same_together_and_in_shares() {
    let more_passes: u64 = fixtures().iter().map(|sample| assert_equals_shares(sample).1).sum();
    assert!(more_passes > 0);
}

#[test]
fn a_recursion_whose_end_is_not_known_is_a_doubt() {
    let text = "template <int N> __device__ int down(int a) {\n\
                  if constexpr (N < unknown) return down<N + 1>(a);\n\
                  else return __builtin_amdgcn_sdot4(a, a, 0, false);\n}\n\
                __global__ void run(int *p) { *p = down<0>(*p); }\n";
    let findings = Sample::new("a.hip", text.into()).findings(&[]);
    assert!(!findings.is_empty() && findings.iter().all(|it| it.code.name() == "undecided"), "{findings:?}");
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn programs_give_the_same_together_and_apart(
        parts in programs::parts(),
        gpus in Just(GPUS.to_vec()).prop_shuffle(),
    ) {
        let (levels, kernels) = parts.split_at(parts.len() / 2 + 1);
        let header = Sample::new("levels.h", levels.concat());
        let source = |name, start, kernels: &[String]| {
            Sample::new(name, format!("{start}#include \"levels.h\"\n{}", kernels.concat()))
        };
        let (plain, disguised) = (source("a.hip", "", kernels), source("b.hip", "#undef __GFX9__\n", &kernels[1..]));
        assert_equals_separate_runs(&[&plain, &disguised], &[&header], &gpus);
    }

    /// Otherwise the comparison above could hold only because nothing is decided.
    #[test]
    fn programs_are_understood(parts in programs::parts()) {
        let findings = Sample::new("a.hip", parts.concat()).findings(&[]);
        let doubts: Vec<_> = findings.iter().map(wording).filter(|it| it.contains("undecided")).collect();
        prop_assert!(doubts.is_empty(), "{:?} in\n{}", doubts, parts.concat());
    }
}
