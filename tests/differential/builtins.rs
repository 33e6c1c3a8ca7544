//! Every builtin on every processor, against Clang's front end.

use std::collections::BTreeSet;

use gfxlint::analysis::{self, Job};
use gfxlint::findings::{Code, Finding, Level};
use gfxlint::options::{CompileOptions, Language};
use gfxlint::preprocess::Workspace;
use gfxlint::target_set::TargetSet;
use gfxlint::toolchain::{Builtin, Target};

use crate::generate::compiler::{Compiler, wave_flags};
use crate::generate::probe::{Call, Probe, SHAPES, Variation};
use crate::{Score, compilers, describe, targets, wave_size};

/// Line, column and message.
type Errors = BTreeSet<(u32, u32, String)>;

/// One function, since Clang stops at the first that fails, with one call a line.
fn source(builtins: &[Builtin], language: Language) -> Vec<String> {
    let line = |builtin| {
        let Call { typedefs, pointers, expression } =
            Probe { builtin, shape: SHAPES[1], variation: Variation::Plain }.call();
        let line = format!(
            "{{ {typedefs}{} (void){expression}; }}",
            pointers.iter().map(|it| format!("{it} = 0; ")).collect::<String>()
        );
        match language {
            Language::OpenCl => [(1, "global"), (3, "local"), (4, "constant")].iter().fold(
                line.replace("__fp16", "half"),
                |line, (number, name)| {
                    line.replace(&format!("__attribute__((address_space({number})))"), name)
                },
            ),
            Language::C => line.replace("bool", "_Bool"),
            _ => line,
        }
    };
    let prefix = match language {
        Language::Hip => "__attribute__((device))",
        Language::OpenCl => "_Pragma(\"OPENCL EXTENSION cl_khr_fp16 : enable\")",
        _ => "",
    };
    [format!("{prefix} void all(int lane) {{")]
        .into_iter()
        .chain(builtins.iter().map(line))
        .chain(["}".to_owned()])
        .collect()
}

/// An error in semantic analysis hides those of code generation, so its line is left out of a second run.
fn errors_of_clang(compiler: &Compiler, target: &Target, flags: &str, lines: &[String]) -> Errors {
    let errors = |action: &str, lines: &[String]| {
        let flags = format!("{flags} -w {} {action}", wave_flags(&wave_size(target)));
        let output = compiler.cc1(&target.name, &flags, &lines.join("\n")).unwrap();
        assert!(!output.stderr.contains("Stack dump"), "{}", output.stderr);
        let error = |line: &str| {
            let (place, message) = line.strip_prefix("<stdin>:")?.split_once(": error: ")?;
            let (line, column) = place.split_once(':')?;
            Some((line.parse().ok()?, column.parse().ok()?, message.to_owned()))
        };
        output.stderr.lines().filter_map(error).collect::<Errors>()
    };
    let (semantic, mut rest) = (errors("-fsyntax-only", lines), lines.to_vec());
    semantic.iter().for_each(|(line, ..)| rest[*line as usize - 1].clear());
    &semantic | &errors("-emit-llvm-only -disable-llvm-passes -disable-llvm-verifier", &rest)
}

/// Those of the front end on one target. A doubt counts too, since there should be none.
fn errors_of_gfxlint(findings: &[Finding], target: usize) -> Errors {
    let is_compared = |finding: &&Finding| {
        finding.targets.contains(target)
            && finding.code != Code::BackendUnsupported
            && (finding.level == Level::Error || finding.code == Code::Undecided)
    };
    let findings = findings.iter().filter(is_compared);
    let place = |finding: &Finding| finding.origin.place.line_and_column();
    // Clang never emits a call that has a bad argument; `check` tells of its features as well.
    let refused_lines: Vec<_> =
        findings.clone().filter(|it| it.code == Code::BadArgument).map(|it| place(it).0).collect();
    let error = |finding: &Finding| {
        let (line, column) = place(finding);
        let is_hidden = finding.code == Code::MissingFeature && refused_lines.contains(&line);
        (!is_hidden).then(|| (line, column, finding.message.clone()))
    };
    findings.filter_map(error).collect()
}

fn compare(language: Language, flags: &str) {
    let (mut score, file) = (Score::default(), tempfile::NamedTempFile::new().unwrap());
    for (compiler, toolchain) in compilers() {
        let lines = source(toolchain.builtins(), language);
        std::fs::write(&file, lines.join("\n")).unwrap();
        let mut options = CompileOptions { driver_defaults: false, ..CompileOptions::new(language) };
        if language == Language::OpenCl {
            options.dialect.standard = 200;
        }
        for targets in targets(&toolchain).chunks(TargetSet::CAPACITY) {
            let job = Job {
                path: file.path().to_owned(),
                options: options.clone(),
                toolchain: toolchain.clone(),
                targets: targets.to_vec(),
            };
            let findings = analysis::check(&Workspace::default(), &job).unwrap().findings;
            for (index, target) in targets.iter().enumerate() {
                let ours = errors_of_gfxlint(&findings, index);
                let theirs = errors_of_clang(&compiler, target, flags, &lines);
                score.compare(&describe(&toolchain, target), toolchain.builtins().len(), &theirs, &ours);
            }
        }
    }
    score.finish(&format!("calls in {language:?}"));
}

#[test]
fn in_c() {
    compare(Language::C, "-x c");
}

#[test]
fn in_opencl() {
    compare(Language::OpenCl, "-x cl -cl-std=CL2.0");
}

#[test]
fn in_hip() {
    compare(Language::Hip, "-x hip -fcuda-is-device");
}
