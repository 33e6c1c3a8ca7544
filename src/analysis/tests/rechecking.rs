//! A check after an edit equals a fresh one.

use proptest::sample::Index;

use super::*;
use crate::analysis::{Control, History, recheck};

/// Checks each text after the one before it, and returns how many vertices each check walked.
fn assert_equals_fresh_checks(name: &str, texts: &[String]) -> Vec<u64> {
    let view = |report: &Report| {
        sorted(report.findings.iter().map(|finding| {
            let kernels = finding.kernels.iter().flat_map(|it| {
                it.targets.iter().flat_map(|target| it.names.iter().map(move |name| (target, name)))
            });
            let kernels = std::collections::BTreeSet::from_iter(kernels);
            let place = finding.origin.place.line_and_column();
            format!("{place:?} {} {:?} {kernels:?}", wording(finding), finding.targets)
        }))
    };
    let mut history = History::default();
    let vertices = texts.iter().map(|text| {
        let sample = Sample::new(name, text.clone());
        let (workspace, job) = (workspace(&[&sample]), sample.job(&GPUS));
        let again = recheck(&workspace, &job, Control::default(), &mut history).unwrap();
        assert_eq!(view(&again), view(&check(&workspace, &job).unwrap()), "{texts:#?}");
        again.work.vertices
    });
    vertices.collect()
}

const LIBRARY: &str = "\
constexpr bool fast = false;
template <int N> struct Tile { static_assert(N != sizeof(__amdgcn_processor__)); };
template <bool F> __device__ int dot(int a) { if constexpr (F) return __builtin_amdgcn_sdot4(a, a, 0, 0); return a; }
struct Pair { int a; };
__device__ inline int operator+(Pair p, int) { return dot<false>(p.a); }
namespace inner { constexpr bool fast = true; }
__global__ void first(int *p) { *p = dot<fast>(*p); }
__global__ void second(int *p) { *p = Pair{*p} + 1; }
";

#[test]
fn kernels_that_an_edit_cannot_affect_are_not_walked_again() {
    let with = |kernel: &str| format!("{LIBRARY}{kernel}\n");
    let texts =
        [with(""), with("// A comment."), with("__global__ void third(int *p) { *p = dot<true>(*p); }")];
    let [fresh, commented, extended] = assert_equals_fresh_checks("a.hip", &texts)[..] else { panic!() };
    assert!(commented == 0 && 0 < extended && extended < fresh, "{fresh} {commented} {extended}");
}

#[test]
fn an_edit_reaches_the_kernels_that_depend_on_it() {
    for (old, new) in [
        ("fast = false", "fast = true"),
        ("dot<false>", "dot<true>"),
        ("if constexpr (F)", "if constexpr (!F)"),
        ("true; }\n", "true;\n"),
        (
            "__global__ void first",
            "template <> __device__ int dot<false>(int a) { return dot<true>(a); }\n__global__ void first",
        ),
        (
            "constexpr bool fast = false;",
            "#ifdef __gfx900__\nconstexpr bool fast = true;\n#else\nconstexpr bool fast = false;\n#endif",
        ),
    ] {
        let edited = LIBRARY.replacen(old, new, 1);
        assert_equals_fresh_checks(
            "a.hip",
            &[LIBRARY.into(), edited.clone(), edited + "int more;", LIBRARY.into()],
        );
    }
}

#[test]
fn a_problem_stays_when_one_of_two_roots_that_lead_to_it_goes() {
    for used in ["*p = dot<true>(*p);", "*p = sizeof(Tile<7>);", "*p = unknown(dot<true>);"] {
        let kernel = |name| format!("__global__ void {name}(int *p) {{ {used} }}\n");
        let (one, other) = (kernel("one"), kernel("other"));
        let both = format!("{LIBRARY}{one}struct Apart;\n{other}");
        assert_equals_fresh_checks(
            "a.hip",
            &[both.clone(), both.replace(&one, ""), both.clone(), both.replace(&other, "")],
        );
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn lines_can_be_removed_and_put_back(sample in any_sample(), picks: [Index; 2]) {
        let lines: Vec<_> = sample.text.split_inclusive('\n').filter(|line| !line.starts_with("//")).collect();
        let without = |pick: Index| {
            let at = pick.index(lines.len());
            [&lines[..at], &lines[at + 1..]].concat().concat()
        };
        assert_equals_fresh_checks(&sample.name, &[without(picks[0]), lines.concat(), without(picks[1])]);
    }
}
