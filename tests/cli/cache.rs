//! The disk cache changes nothing but the time that a run takes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use tempfile::TempDir;

use crate::support::{DOT, Run, Sandbox, command_in, fixtures, run_command, run_in};

/// What `--work` prints when every report came from the cache.
const NO_WORK: &str = "work: 0 tokens";

const ON: &str = "#define DOT 1\n";
const OFF: &str = "#define DOT 0\n";
const SWITCHED: &str = "#if DOT\nint dot(int a) { return __builtin_amdgcn_sdot4(a, a, 0, 0); }\n#endif\n";

/// A project with a cache of its own.
struct Cached {
    project: Sandbox,
    cache: TempDir,
}

impl Cached {
    fn with(files: &[(&str, &str)]) -> Self {
        let cached = Self { project: Sandbox::with(&[]), cache: TempDir::new().unwrap() };
        files.iter().for_each(|(name, text)| cached.write(name, text));
        cached
    }

    /// Every file gets the same timestamp.
    fn write(&self, name: &str, text: &str) {
        self.project.write(name, text);
        set_modified(&self.project.path(name), 1);
    }

    fn command(&self, arguments: &str) -> Command {
        cached_command(&self.project.path(""), arguments, self.cache.path())
    }

    /// Asserts that a run gives the same with the cache as without.
    #[track_caller]
    fn run_with_input(&self, arguments: &str, input: &str) -> Run {
        let cached = run_command(&mut self.command(arguments), input);
        assert_eq!(cached, self.project.run_with_input(arguments, input), "{arguments}");
        cached
    }

    #[track_caller]
    fn status(&self, arguments: &str) -> i32 {
        self.run_with_input(arguments, "").status
    }

    fn work(&self, arguments: &str) -> String {
        run_command(&mut self.command(&format!("{arguments} --work")), "").stderr
    }

    fn entries(&self) -> Vec<PathBuf> {
        files_below(self.cache.path())
    }
}

fn cached_command(folder: &Path, arguments: &str, cache: &Path) -> Command {
    let mut command = command_in(folder, arguments);
    command.env_remove("GFXLINT_NO_CACHE").env("GFXLINT_CACHE_DIR", cache);
    command
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries =
        ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

fn set_modified(path: &Path, seconds: u64) {
    let file = File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
}

/// Asserts that the file passes, is then taken from the cache, and fails once `changed` has been written.
#[track_caller]
fn notices(files: &[(&str, &str)], arguments: &str, (changed, text): (&str, &str)) {
    let (cached, arguments) = (Cached::with(files), format!("check --arch gfx900 {arguments}"));
    assert_ne!(cached.status(&arguments), 1);
    assert!(cached.work(&arguments).contains(NO_WORK));
    cached.write(changed, text);
    assert_eq!(cached.status(&arguments), 1);
}

#[test]
fn an_edit_is_noticed_though_size_and_timestamp_stay() {
    notices(&[("k.cl", &format!("{OFF}{SWITCHED}"))], "k.cl", ("k.cl", &format!("{ON}{SWITCHED}")));
    notices(&[("k.cl", &format!("#include \"a.h\"\n{SWITCHED}")), ("a.h", OFF)], "k.cl", ("a.h", ON));
}

#[test]
fn a_new_header_that_shadows_another_is_noticed() {
    let source = format!("#include \"a.h\"\n{SWITCHED}");
    for shadow in ["a.h", "first/a.h", "absent/a.h"] {
        let files = [("k.cl", &*source), ("first/other.h", ""), ("last/a.h", OFF)];
        notices(&files, "k.cl -I absent -I first -I last", (shadow, ON));
    }
}

#[test]
fn a_header_that_was_only_asked_for_is_noticed() {
    let source = format!("#if __has_include(<a.h>)\n{DOT}#endif\n");
    notices(&[("k.cl", &source), ("own/other.h", "")], "k.cl -I own -D X", ("own/a.h", ""));
}

#[test]
fn a_file_that_replays_a_header_notices_what_that_asked_for() {
    let header = format!("#if __has_include(\"b.h\")\n{DOT}#endif\n");
    let sources = ["a.cl", "b.cl", "c.cl", "d.cl"].map(|name| (name, "#include \"a.h\"\n"));
    let cached = Cached::with(&[&sources[..], &[("a.h", &header)]].concat());
    assert_eq!(cached.status("matrix --jobs 1"), 0);
    cached.write("b.h", "");
    assert_eq!(cached.status("matrix --jobs 1"), 1);
}

#[test]
fn an_edit_of_a_compile_command_or_its_response_file_is_noticed() {
    let database =
        |flags| format!(r#"[{{"directory": ".", "file": "k.cl", "command": "clang {flags} k.cl"}}]"#);
    let files = [("k.cl", SWITCHED), ("compile_commands.json", &database("@flags")), ("flags", "-DDOT=0")];
    notices(&files, "-p .", ("compile_commands.json", &database("-DDOT=1")));
    notices(&files, "-p .", ("flags", "-DDOT=1"));
}

#[test]
fn what_the_checkout_answers_is_noticed() {
    let source = format!("#include \"a.h\"\n{SWITCHED}");
    notices(&[("src/k.cl", &source)], ".", ("include/a.h", ON));
    notices(&[("src/k.cl", &source), ("include/a.h", OFF)], ".", ("src/common/a.h", ON));
    notices(&[("src/k.cl", &source), ("a.h.in", OFF)], ".", ("a.h.in", ON));

    let build = |value| format!("set(VALUE {value})\nconfigure_file(a.h.in a.h)\n");
    let files = [("src/k.cl", &*source), ("a.h.in", "#define DOT @VALUE@\n"), ("CMakeLists.txt", &build(0))];
    notices(&files, ".", ("CMakeLists.txt", &build(1)));
}

#[test]
fn an_edit_of_a_makefile_is_noticed() {
    let source =
        "__global__ void k(int *p) {\n#if DOT\n*p = __builtin_amdgcn_sdot4(*p, *p, 0, 0);\n#endif\n}\n";
    let makefile = |value| format!("k: k.hip\n\thipcc -DDOT={value} -o k k.hip\n");
    notices(&[("k.hip", source), ("Makefile", &makefile(0))], ".", ("Makefile", &makefile(1)));
}

#[test]
fn what_assembly_includes_is_noticed() {
    let (files, dot) =
        ([("k.s", ".include \"a.inc\"\n"), ("a.inc", "s_nop 0\n")], "v_dot4_i32_i8 v0, v0, v0, v0\n");
    notices(&files, "k.s", ("a.inc", dot));
    notices(&files, "k.s -I first", ("first/a.inc", dot));
}

#[test]
fn an_edit_of_the_builtins_is_noticed() {
    let entry =
        |feature| format!("TARGET_BUILTIN(__builtin_amdgcn_sdot4, \"SiSiSiSiIb\", \"nc\", \"{feature}\")\n");
    notices(
        &[("k.cl", DOT), ("a.def", &entry("ci-insts"))],
        "k.cl --builtins a.def",
        ("a.def", &entry("dot1-insts")),
    );
}

#[cfg(unix)]
#[test]
fn a_link_that_becomes_a_copy_is_noticed() {
    let header = "#pragma once\n#ifdef SEEN\n#error twice\n#endif\n#define SEEN\n";
    let cached = Cached::with(&[("k.cl", "#include \"a.h\"\n#include \"b.h\"\n"), ("a.h", header)]);
    std::os::unix::fs::symlink("a.h", cached.project.path("b.h")).unwrap();
    assert_eq!(cached.status("check k.cl"), 0);
    fs::remove_file(cached.project.path("b.h")).unwrap();
    cached.write("b.h", header);
    assert_eq!(cached.status("check k.cl"), 1);
}

#[test]
fn standard_input_is_told_from_the_file_that_it_stands_for() {
    let cached = Cached::with(&[("k.cl", "")]);
    let status = |input| cached.run_with_input("check --arch gfx900 --stdin-filename k.cl", input).status;
    assert_eq!(
        [status(DOT), status(""), status(DOT), cached.status("check --arch gfx900 k.cl")],
        [1, 0, 1, 0]
    );
}

#[test]
fn only_what_an_edit_bears_on_is_checked_again() {
    let cached = Cached::with(&[("a.cl", "#include \"a.h\"\n"), ("a.h", DOT), ("b.cl", DOT)]);
    assert!(!cached.work("check").contains(NO_WORK));
    assert!(cached.work("matrix").contains(NO_WORK));
    cached.write("a.h", "int a;\n");
    cached.write("new.h", "");
    cached.write("gfxlint.toml", "[rules]\nmissing-feature = \"warning\"\n");
    assert_eq!(cached.work("check"), cached.project.run("check a.cl --work").stderr);
}

#[test]
fn fixes_are_made_from_the_cache_too() {
    let source = "typedef __bf16 bf16x8 __attribute__((ext_vector_type(8)));
typedef float f32x8 __attribute__((ext_vector_type(8)));
__global__ void k(bf16x8 a, f32x8 *d) { *d = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(a, a, *d); }
";
    let (cached, check) = (Cached::with(&[("k.hip", source)]), "check --clang 23 --arch gfx1201");
    assert_eq!(cached.status(check), 1);
    cached.run_with_input(&format!("{check} --fix --dry-run"), "").expect(1, "would change 1 file");
}

#[test]
fn the_fixtures_read_back_as_they_were_written() {
    let cache = TempDir::new().unwrap();
    for (arguments, folders) in [
        ("check --verbose --arch gfx900,gfx1100", "builds backend"),
        ("matrix --by kernel --format json --arch gfx942,gfx1100", "port project"),
        ("port --from gfx942 --to gfx1201 --format json", "port"),
    ] {
        let arguments = format!("{arguments} --isolated {folders}");
        let cold = run_in(&fixtures(), &arguments, "");
        assert!(cold.status < 2 && cold.stdout.contains("warning"), "{cold:?}");
        let run_and_date_entries = || {
            assert_eq!(run_command(&mut cached_command(&fixtures(), &arguments, cache.path()), ""), cold);
            Vec::from_iter(
                files_below(cache.path()).iter().map(|it| it.metadata().unwrap().modified().unwrap()),
            )
        };
        assert_eq!(run_and_date_entries(), run_and_date_entries(), "an entry was written again");
    }
}

#[test]
fn another_build_of_the_program_starts_afresh() {
    let cached = Cached::with(&[("k.cl", DOT)]);
    // A link would share its timestamp with the program that the other tests run.
    let program = cached.cache.path().join(format!("gfxlint{}", std::env::consts::EXE_SUFFIX));
    fs::copy(env!("CARGO_BIN_EXE_gfxlint"), &program).unwrap();
    let is_cached = |built_at| {
        set_modified(&program, built_at);
        let mut command = Command::new(&program);
        command.args(["check", "--work"]).current_dir(cached.project.path(""));
        let output =
            command.env_remove("GFXLINT_NO_CACHE").env("GFXLINT_CACHE_DIR", cached.cache.path()).output();
        String::from_utf8(output.unwrap().stderr).unwrap().contains(NO_WORK)
    };
    assert_eq!([1, 1, 2].map(is_cached), [false, true, false]);
}

#[test]
fn a_damaged_entry_is_replaced() {
    let cached = Cached::with(&[("k.cl", DOT)]);
    cached.status("check");
    let [entry] = &cached.entries()[..] else { panic!("{:?}", cached.entries()) };
    let whole = fs::read(entry).unwrap();
    let reworded = whole.iter().map(|&byte| if byte == b'd' { b'b' } else { byte }).collect();
    for damaged in [Vec::new(), whole[..whole.len() / 2].into(), reworded] {
        fs::write(entry, damaged).unwrap();
        assert_eq!(cached.status("check"), 1);
        assert!(cached.work("check").contains(NO_WORK));
    }
}

#[test]
fn runs_at_once_agree() {
    let cached = Cached::with(&[]);
    (0..20).for_each(|number| cached.write(&format!("{number}.cl"), DOT));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(cached.status("check"), 1));
        }
    });
    assert_eq!(cached.entries().len(), 20);
}

#[test]
fn a_cache_folder_that_cannot_be_made_changes_nothing() {
    let project = Sandbox::with(&[("k.cl", DOT)]);
    let mut command = cached_command(&project.path(""), "check", &project.path("k.cl/cache"));
    assert_eq!(run_command(&mut command, ""), project.run("check"));
}

#[test]
fn the_variable_turns_off_reading_and_writing() {
    let cached = Cached::with(&[("k.cl", DOT)]);
    let work = |value| run_command(cached.command("check --work").env("GFXLINT_NO_CACHE", value), "").stderr;
    work("1");
    assert_eq!(cached.entries().len(), 0);
    work("0");
    assert!(work("").contains(NO_WORK) && !work("1").contains(NO_WORK));
}

#[cfg(unix)]
#[test]
fn the_cache_is_in_the_users_cache_folder() {
    let cached = Cached::with(&[("k.cl", DOT)]);
    let mut command = cached.command("check");
    run_command(command.env_remove("GFXLINT_CACHE_DIR").env("XDG_CACHE_HOME", cached.cache.path()), "");
    assert!(cached.entries()[0].starts_with(cached.cache.path().join("gfxlint")));
}

/// The files of the random projects, each with the texts that it may have. The first two kinds start with their first text.
const FILES: [(&[&str], &[&str]); 9] = [
    (
        &["src/k.cl", "src/other.cl"],
        &[
            "#include \"a.h\"\n#if DOT\nint f(int a) { return __builtin_amdgcn_sdot4(a, a, 0, 0); }\n#endif\n",
            "#include <a.h>\n#if !DOT\nint f(int a) { return __builtin_amdgcn_sdot4(a, a, 0, 0); }\n#endif\n",
            "#include <b.h>\n// gfxlint: allow(missing-feature)\nint f(int a) { return CALL(a); }\n",
        ],
    ),
    (
        &["src/k.hip", "src/other.hip"],
        &[
            "#include \"b.h\"\n__global__ void k(int *p) {\n#ifdef __gfx942__\n*p = CALL(*p);\n#endif\n}\n",
            "#include \"b.h\"\n__global__ void k(int *p) { *p = CALL(*p); }\n",
            "#include \"a.h\"\n__global__ void k() {\n#if DOT\n__builtin_amdgcn_s_dcache_wb();\n#endif\n}\n",
        ],
    ),
    (
        &["src/a.h", "include/a.h", "other/a.h", "src/common/a.h"],
        &[
            ON,
            OFF,
            "#pragma once\n#include_next <a.h>\n",
            "#if __has_include(<b.h>)\n#define DOT 1\n#endif\n",
            "\0",
        ],
    ),
    (
        &["src/b.h", "include/b.h", "other/b.h"],
        &["#define CALL(a) __builtin_amdgcn_sdot4(a, a, 0, 0)\n", "#define CALL(a) a\n#include \"a.h\"\n"],
    ),
    (&["a.h.in"], &["#cmakedefine01 DOT\n", ON]),
    (
        &["CMakeLists.txt"],
        &[
            "set(DOT ON)\nconfigure_file(a.h.in a.h)\n",
            "include_directories(other)\nadd_definitions(-DDOT)\n",
        ],
    ),
    (
        &["gfxlint.toml"],
        &["arch = [\"gfx900\"]\n", "flags = [\"-Iother\"]\n", "[rules]\nmissing-feature = \"warning\"\n"],
    ),
    (
        &["compile_commands.json"],
        &[
            r#"[{"directory": ".", "file": "src/k.cl", "command": "clang -Iother -mcpu=gfx900 src/k.cl"}]"#,
            r#"[{"directory": ".", "file": "src/k.hip", "command": "hipcc -Iinclude -DDOT src/k.hip"}]"#,
        ],
    ),
    (
        &["src/k.s", "src/a.inc", "other/a.inc"],
        &["s_nop 0\n", "v_dot4_i32_i8 v0, v0, v0, v0\n.include \"a.inc\"\n"],
    ),
];

const COMMANDS: [&str; 10] = [
    "check --verbose",
    "check --format json ./src",
    "check -I include -I other",
    "check -I other -I include -D DOT",
    "check src/k.cl src/k.hip --clang 17,22",
    "check --arch gfx942",
    "matrix",
    "matrix --by kernel",
    "port --from gfx942 --to gfx1100",
    "check --since-clang 17",
];

#[derive(Clone, Debug)]
enum Change {
    Write(&'static str, &'static str),
    Remove(&'static str),
    /// An entry of the cache, and a byte of it.
    Damage(Index, Index),
    Command(&'static str),
}

fn change() -> impl Strategy<Value = Change> {
    let file = || select(&FILES[..]).prop_flat_map(|(names, texts)| (select(names), select(texts)));
    prop_oneof![
        8 => file().prop_map(|(name, text)| Change::Write(name, text)),
        2 => file().prop_map(|(name, _)| Change::Remove(name)),
        1 => any::<(Index, Index)>().prop_map(|(entry, byte)| Change::Damage(entry, byte)),
        1 => select(&COMMANDS[..]).prop_map(Change::Command),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_cached_run_equals_a_cold_one(
        mut command in select(&COMMANDS[..]),
        changes in prop::collection::vec(change(), 1..24),
    ) {
        let sources = FILES[..2].iter().flat_map(|(names, texts)| names.iter().map(|&name| (name, texts[0])));
        let cached = Cached::with(&Vec::from_iter(sources));
        for change in changes {
            match change {
                Change::Write(name, text) => cached.write(name, text),
                Change::Remove(name) => _ = fs::remove_file(cached.project.path(name)),
                Change::Damage(entry, byte) => damage(&cached.entries(), entry, byte),
                Change::Command(other) => command = other,
            }
            cached.status(command);
        }
    }
}

fn damage(entries: &[PathBuf], entry: Index, byte: Index) {
    if !entries.is_empty() {
        let mut bytes = fs::read(entry.get(entries)).unwrap();
        *byte.get_mut(&mut bytes) ^= 1;
        fs::write(entry.get(entries), bytes).unwrap();
    }
}
