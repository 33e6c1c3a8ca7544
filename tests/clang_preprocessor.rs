//! Compares the preprocessor with `clang -E`, token by token, for each target of one shared pass.
//!
//! It needs `clang-22`, so it runs only by name: `cargo test --test clang_preprocessor`. With `BUILD_DIR` set to
//! the folder of a `compile_commands.json` it compares that project's files too, or every `EVERY`th of them.

#[path = "../src/preprocess/tests/programs.rs"]
mod programs;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use gfxlint::analysis::Job;
use gfxlint::findings::Code;
use gfxlint::options::{CompileOptions, Language, MacroFlag};
use gfxlint::preprocess::{Input, Unit, Workspace, preprocess};
use gfxlint::project::{Project, Provenance, Request, Source};
use gfxlint::source::{Symbol, TokenKind, lex};
use gfxlint::toolchain::Toolchain;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

fn number_in(variable: &str, default: usize) -> usize {
    env::var(variable).map_or(default, |text| text.parse().expect("a number"))
}

fn job(path: PathBuf, options: CompileOptions, clang: u8, gpus: &[&str]) -> Job {
    let toolchain = Toolchain::get(clang).unwrap();
    let targets = gpus.iter().map(|gpu| toolchain.target(gpu, &[]).unwrap()).collect();
    Job { path, options, toolchain, targets }
}

fn clang(job: &Job, target: usize, flags: &[&str]) -> Output {
    let options = &job.options;
    let mut command = Command::new(format!("clang-{}", job.toolchain.version));
    let (gpu, standard) = (&job.targets[target].name, options.dialect.standard);
    let prefix = if options.dialect.gnu { "gnu" } else { "c" };
    let mode = match options.dialect.language {
        Language::Hip => {
            format!("-xhip -std={prefix}++{:02} --cuda-device-only --offload-arch={gpu}", standard % 100)
        }
        Language::OpenCl => format!(
            "-xcl -cl-std=CL{}.{} --target=amdgcn-amd-amdhsa -mcpu={gpu}",
            standard / 100,
            standard / 10 % 10
        ),
        _ => format!("-xc -std={prefix}{:02} --target=amdgcn-amd-amdhsa -mcpu={gpu}", standard % 100),
    };
    command.args(mode.split(' ')).args(["-nogpulib", "-w", "-ferror-limit=0"]).args(flags);
    command.args(options.optimize.map(|on| if on { "-O2" } else { "-O0" }));
    command.args(options.no_gpu_includes.then_some("-nogpuinc"));
    command.args((options.opencl_header == Some(false)).then_some("-cl-no-stdinc"));
    command.args(options.rocm_path.iter().map(|path| format!("--rocm-path={}", path.display())));
    let paths = [
        ("-iquote", &options.quote_dirs),
        ("-I", &options.include_dirs),
        ("-isystem", &options.system_dirs),
        ("-include", &options.forced_includes),
    ];
    for (flag, paths) in paths {
        command.args(paths.iter().flat_map(|path| [Path::new(flag), path]));
    }
    command.args(options.macros.iter().map(|flag| match flag {
        MacroFlag::Define(text) => format!("-D{text}"),
        MacroFlag::Undefine(name) => format!("-U{name}"),
    }));
    command.arg(&job.path).output().expect("Clang is on the PATH")
}

/// Names Clang's own headers outright, so that both sides read those in place of our embedded ones.
fn with_clangs_headers(mut job: Job) -> Job {
    let log = String::from_utf8_lossy(&clang(&job, 0, &["-E", "-v", "-o-"]).stderr).into_owned();
    let listed = log
        .lines()
        .skip_while(|line| !line.starts_with("#include <"))
        .skip(1)
        .map_while(|it| it.strip_prefix(' '));
    let options = &mut job.options;
    options.system_dirs =
        listed.map(PathBuf::from).filter(|dir| !options.include_dirs.contains(dir)).collect();
    let prelude = ["opencl-c-base.h", "__clang_hip_runtime_wrapper.h"][usize::from(options.dialect.is_cpp())];
    options.forced_includes.splice(0..0, gfxlint::headers::prelude(options, "").map(|_| prelude.into()));
    (options.no_gpu_includes, options.opencl_header) = (true, Some(false));
    job
}

fn run(workspace: &Workspace, Job { path, options, toolchain, targets }: &Job) -> Unit {
    preprocess(workspace, &Input { path, options, toolchain, targets }).unwrap()
}

/// The positions of the tokens that `-E` prints as tokens.
fn printed(unit: &Unit, target: usize) -> impl Iterator<Item = u32> {
    let is_printed = |&at: &u32| {
        at as usize + 1 < unit.tokens.len() && unit.tokens[at as usize].sym.kind() != TokenKind::Pragma
    };
    unit.positions_seen_by(target).filter(is_printed)
}

/// Gives how many tokens agreed. Where Clang fails, only that verdict is compared.
fn compare(workspace: &Workspace, job: &Job) -> usize {
    let unit = run(workspace, job);
    let per_target = job.targets.iter().enumerate().map(|(target, gpu)| {
        let label = format!("{} on {}", job.path.display(), gpu.name);
        let output = clang(job, target, &["-E", "-P", "-o-"]);
        let failure =
            unit.findings.iter().find(|it| it.targets.contains(target) && it.code != Code::StaleGuard);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(
            failure.is_none(),
            output.status.success(),
            "{label}: {:?}\n{errors}",
            failure.map(|it| &it.message)
        );
        if failure.is_some() {
            return 0;
        }
        let text = String::from_utf8_lossy(&output.stdout);
        let lines: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("#pragma")).collect();
        let theirs = lex(&lines.join("\n"), job.options.dialect);
        let ours: Vec<Symbol> = printed(&unit, target).map(|at| unit.tokens[at as usize].sym).collect();
        let same = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
        let around =
            |tokens: &[Symbol]| tokens[same.saturating_sub(12)..tokens.len().min(same + 12)].to_vec();
        let place = printed(&unit, target).nth(same).map(|at| unit.origin(at).place);
        assert_eq!(
            around(&ours),
            around(&theirs),
            "{label}, at {:?}",
            place.map(|it| (it.line_and_column(), it.file.path.clone()))
        );
        same
    });
    per_target.sum()
}

fn fixture(name: &str, language: Language) -> Job {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/preprocess").join(name);
    job(
        path,
        CompileOptions { no_gpu_includes: true, opencl_header: Some(false), ..CompileOptions::new(language) },
        22,
        &programs::GPUS,
    )
}

#[test]
fn hard_cases_agree_in_every_language() {
    for language in [Language::C, Language::OpenCl, Language::Hip] {
        assert!(compare(&Workspace::default(), &fixture("hard-cases.h", language)) > 500);
    }
}

/// `-E` output has to go through our own lexer, so this test holds the lexer to Clang's.
#[test]
fn tokens_start_where_clangs_do() {
    for language in [Language::C, Language::OpenCl, Language::Hip] {
        let job = fixture("hard-cases.h", language);
        let dump = clang(&job, 0, &["-fsyntax-only", "-Xclang", "-dump-tokens"]).stderr;
        let location = regex::Regex::new(r"Loc=<[^<>]*:(\d+):(\d+)[ >]").unwrap();
        let dump = String::from_utf8_lossy(&dump);
        let mut theirs: Vec<_> = location
            .captures_iter(&dump)
            .map(|it| (it[1].parse().unwrap(), it[2].parse().unwrap()))
            .collect();
        theirs.pop();
        let unit = run(&Workspace::default(), &job);
        let ours: Vec<(u32, u32)> =
            printed(&unit, 0).map(|at| unit.origin(at).expansion.line_and_column()).collect();
        assert_eq!(ours.iter().zip(&theirs).find(|(a, b)| a != b), None, "{language:?}");
        assert_eq!(ours.len(), theirs.len());
    }
}

#[test]
fn the_cpp_library_agrees() {
    assert!(
        compare(&Workspace::default(), &with_clangs_headers(fixture("library.hip", Language::Hip))) > 100_000
    );
}

#[test]
fn random_projects_agree() {
    let mut runner = TestRunner::deterministic();
    let (strategy, mut tokens) = (programs::project(), 0);
    for _ in 0..number_in("PROJECTS", 20) {
        // Kept if the comparison fails.
        let folder = tempfile::tempdir().unwrap().keep();
        for (name, text) in strategy.new_tree(&mut runner).unwrap().current() {
            fs::write(folder.join(name), text).unwrap();
        }
        let workspace = Workspace::default();
        for name in programs::MAIN_FILES {
            tokens += compare(
                &workspace,
                &job(folder.join(name), CompileOptions::new(Language::C), 22, &programs::GPUS),
            );
        }
        fs::remove_dir_all(folder).unwrap();
    }
    println!("{tokens} tokens agree");
    assert!(tokens > 1_000);
}

#[test]
fn a_compilation_database_agrees() {
    let own = tempfile::tempdir().unwrap();
    let file = fixture("hard-cases.h", Language::C).path;
    let entry = serde_json::json!([{ "directory": own.path(), "file": file, "command": "clang -xcl -cl-std=CL2.0 --target=amdgcn" }]);
    fs::write(own.path().join("compile_commands.json"), entry.to_string()).unwrap();
    let folder = env::var_os("BUILD_DIR").map_or(own.path().to_owned(), PathBuf::from);

    let project = Project::new(Request { database: Some(folder.clone()), ..Request::default() });
    let database = project.database_for(&folder).unwrap().unwrap();
    let (workspace, mut files, mut tokens) = (Workspace::default(), 0, 0);
    for path in database.files().step_by(number_in("EVERY", 1)) {
        let source = Source { path, provenance: Provenance::Named, text: None };
        for Job { path, options, toolchain, .. } in project.plan(&source).unwrap().jobs {
            let job = with_clangs_headers(job(path, options, toolchain.version, &["gfx90a", "gfx1100"]));
            let agreed = compare(&workspace, &job);
            tokens += agreed;
            files += usize::from(agreed > 0);
        }
    }
    println!("{tokens} tokens agree in {files} files");
    assert!(tokens > 0);
}
