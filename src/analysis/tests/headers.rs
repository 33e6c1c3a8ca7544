//! A header that goes missing hides no error without a warning, and causes none.

use proptest::sample::Index;

use super::*;
use crate::findings::{Code, Level};

/// The line and GPU of each finding in `source` that `keep` accepts.
fn sites(findings: &[Finding], source: &Sample, keep: impl Fn(&Finding) -> bool) -> Vec<(u32, usize)> {
    let kept = findings.iter().filter(|it| it.origin.place.file.path == source.path() && keep(it));
    kept.flat_map(|it| it.targets.iter().map(|gpu| (it.origin.place.line_and_column().0, gpu))).collect()
}

/// Moves `parts[moved]` into a header, and gives the findings with and without that header.
fn with_and_without(name: &str, parts: &[&str], moved: usize) -> (Sample, Vec<Finding>, Vec<Finding>) {
    let header = Sample::new("part.h", parts[moved].into());
    let mut parts = parts.to_vec();
    parts[moved] = "#include \"part.h\"\n";
    let source = Sample::new(name, parts.concat());
    let (with, without) = (source.findings(&[&header]), source.findings(&[]));
    (source, with, without)
}

fn is_error(finding: &Finding) -> bool {
    finding.level == Level::Error
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_gpu_that_failed_never_passes_quietly(sample in any_sample(), moved: Index) {
        let paragraphs: Vec<_> = sample.text.split_inclusive("}\n").collect();
        let (_, with, without) = with_and_without(&sample.name, &paragraphs, moved.index(paragraphs.len()));
        for gpu in with.iter().filter(|it| is_error(it)).flat_map(|it| it.targets.iter()) {
            let is_told = |it: &Finding| it.targets.contains(gpu) && (is_error(it) || it.code == Code::MissingInclude);
            prop_assert!(without.iter().any(is_told), "{}", GPUS[gpu]);
        }
    }

    #[test]
    fn errors_stay_or_become_undecided_in_their_place(parts in programs::parts(), moved in 0..4usize) {
        let parts: Vec<_> = parts.iter().map(String::as_str).collect();
        let (source, with, without) = with_and_without("a.hip", &parts, moved);
        let (reported_before, reported) = (sites(&with, &source, |_| true), sites(&without, &source, |_| true));
        for site in sites(&with, &source, |it| is_error(it) && it.code == Code::MissingFeature) {
            prop_assert!(reported.contains(&site), "silent at {:?} in {:?}", site, source);
        }
        for site in sites(&without, &source, is_error) {
            prop_assert!(reported_before.contains(&site), "new error at {:?} in {:?}", site, source);
        }
    }
}

#[test]
fn a_template_in_a_header_can_refuse_a_gpu() {
    let header = "template <class T> __device__ void lanes() {\n#if defined(__GFX9__)\n#else\n// Why.\n\
        static_assert(sizeof(T) == 0, \"needs 64 lanes\");\n#endif\n}\n";
    let header = Sample::new("part.h", header.into());
    let refused = |body: &str| {
        let source = Sample::new("k.hip", format!("#include \"part.h\"\n__global__ void k() {{ {body} }}\n"));
        let findings = source.findings(&[&header]);
        Vec::from_iter(findings.iter().flat_map(|it| it.targets.iter()).map(|gpu| GPUS[gpu]))
    };
    assert_eq!(refused("lanes<int>();"), ["gfx1030", "gfx1100"]);
    assert_eq!(refused(""), [""; 0]);
}

/// What the missing header does with a functor or a lambda cannot be known.
#[test]
fn what_is_handed_to_a_missing_library_is_undecided() {
    const CALL: &str = "__builtin_amdgcn_sdot4(a, a, a, false)";
    let functor = format!("struct Op {{ __device__ int operator()(int a) {{ return {CALL}; }} }};\n");
    for text in [
        functor + "void host() { library::reduce<Op>(); }",
        format!("void host() {{ library::each(DEVICE_LAMBDA(int a) {{ return {CALL}; }}); }}"),
    ] {
        let findings = Sample::new("k.hip", text).findings(&[]);
        assert_eq!(Vec::from_iter(findings.iter().map(|it| it.code)), [Code::Undecided]);
    }
}
