mod operands;

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::options::{CompileOptions, Language};
use crate::source::{ReadError, SourceFile};

const FILES: [(&str, &str); 3] = [
    ("kernels/macros.inc", "fast = 1\n.macro v_my_dot bits\nv_dot4_i\\bits\\()_i8 v0, v1, v2, v0\n.endm"),
    ("include/body.inc", ".include \"macros.inc\"\nv_my_dot 32"),
    ("kernels/itself.inc", ".include \"itself.inc\"\n.include \"itself.inc\""),
];

const GPUS: [&str; 5] = ["gfx803", "gfx900", "gfx908", "gfx90a", "gfx1100"];

/// `DOT` stands for an instruction that only some of the GPUs have.
fn with_operands(text: &str) -> String {
    text.replace("DOT", "v_dot4_i32_i8 v0, v1, v2, v0")
}

/// One line a problem: what it points at, `?` if in doubt, and the GPUs.
fn problems_after(other_text: &str, text: &str, syntax: Syntax) -> Vec<String> {
    let text = &with_operands(text);
    let toolchain = Toolchain::get(22).unwrap();
    let targets = GPUS.map(|name| toolchain.target(name, &[]).unwrap());
    let read = |path: &Path| {
        let (_, text) = FILES
            .iter()
            .find(|(name, _)| path == Path::new(name))
            .ok_or(ReadError::Io(ErrorKind::NotFound.into()))?;
        SourceFile::decode(path.into(), text.as_bytes().to_vec()).map(Arc::new)
    };
    let mut options = CompileOptions::new(Language::Assembly);
    options.include_dirs.push("include".into());
    options.assembler_symbols.push(("GIVEN".into(), "2".into()));
    let includes = Includes::new(Path::new("kernels/main.s"), &options, &read);
    let mut assembler = Assembler::with_includes(&toolchain, &includes);
    assembler.learn_macros(&with_operands(other_text), Syntax::Plain);
    let line = |problem: Problem| {
        let gpus: Vec<_> = problem.targets.iter().map(|index| GPUS[index]).collect();
        format!(
            "{}{} {}",
            &text[problem.range],
            if problem.doubt.is_some() { "?" } else { "" },
            gpus.join(",")
        )
    };
    assembler.check(text, syntax, &targets, TargetSet::all(GPUS.len())).into_iter().map(line).collect()
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_eq!(problems_after("", text, Syntax::Plain), expected);
}

fn everywhere(word: &str) -> String {
    format!("{word} {}", GPUS.join(","))
}

const DOT: &str = "v_dot4_i32_i8 gfx803,gfx900";
const MAYBE_DOT: &str = "v_dot4_i32_i8? gfx803,gfx900";

#[test]
fn mnemonics_suffixes_and_modifiers() {
    check("v_dot4_i32_i8 v0, v1, v2, v0", &[DOT]);
    check("V_Dot4_I32_I8 v0, v1, v2, v0", &["V_Dot4_I32_I8 gfx803,gfx900"]);
    check(
        "ds_read_addtid_b32 v0\r\nds_read_u16_d16 v0, v1",
        &["ds_read_addtid_b32 gfx803", "ds_read_u16_d16 gfx803"],
    );
    check("v_add_f32_sdwa v0, v1, v2", &["v_add_f32_sdwa gfx1100"]);
    check("v_mov_b32 v0, v1 row_bcast:15", &["row_bcast gfx1100"]);
    check("v_mov_b32_dpp v0, v1 row_share : 1", &["row_share gfx803,gfx900,gfx908,gfx90a"]);
    check(
        "global_atomic_add_f32 v0, v[0:1], v2, off glc",
        &["global_atomic_add_f32 gfx803,gfx900", "glc gfx908"],
    );
    check("v_mov_b32 v0, row_share", &[]);
    check("v_mvo_b32 v0, v1", &[&everywhere("v_mvo_b32")]);
}

#[test]
fn cache_policies_and_copies_to_lds() {
    check(
        "global_load_dword v0, v[0:1], off sc0 sc1",
        &["global_load_dword gfx803", "sc0 gfx900,gfx908,gfx90a,gfx1100"],
    );
    check("flat_store_dword v[0:1], v2, glc dlc", &["dlc gfx803,gfx900,gfx908,gfx90a"]);
    check("buffer_load_dword v1, s[0:3], 0 offen offset:4 lds", &["lds gfx1100"]);
    check("s_load_dword s0, s[0:1], 0 glc", &[]);
}

#[test]
fn a_symbol_that_is_named_like_a_modifier_is_none() {
    check(
        "lds = 4\nth = 2\nnt = 0\nbuffer_load_dword v[lds], v[th:th + 1], s[0:3], nt idxen offen offset:lds + nt",
        &[],
    );
    check("s_branch done\ns_cbranch_scc0 high\ndone: high:", &[]);
}

#[test]
fn an_error_directive_counts_where_it_is_certain() {
    check(".if .amdgcn.gfx_generation_number != 9\n.error \"gfx9 only\"\n.endif", &[".error gfx803,gfx1100"]);
    check(".if tile > 64\n.err\n.endif", &[&everywhere(".if")]);
}

#[test]
fn included_files_define_macros_and_symbols() {
    check(".include \"macros.inc\"\n.if fast\nv_my_dot 32\n.endif", &["v_my_dot gfx803,gfx900"]);
    check(".include \"body.inc\"", &[".include gfx803,gfx900"]);
}

#[test]
fn an_include_that_is_missing_or_endless_is_reported_and_leaves_doubt() {
    let everywhere = everywhere(".include");
    check(".include \"compat.inc\"\nDOT", &[&everywhere, MAYBE_DOT]);
    check(".include \"itself.inc\"\nDOT", &[&everywhere, MAYBE_DOT]);
}

#[test]
fn an_include_that_cannot_be_read_fails_the_file() {
    let read = |_: &Path| Err(ReadError::Utf16);
    let includes = Includes::new(Path::new("main.s"), &CompileOptions::new(Language::Assembly), &read);
    assert!(includes.statements("wide.inc").is_none());
    assert!(matches!(includes.into_files(), Err((path, ReadError::Utf16)) if path == Path::new("wide.inc")));
}

#[test]
fn labels_comments_and_data_are_not_instructions() {
    check("\u{feff}a: 1: \"b c\": DOT", &[DOT]);
    check("v_dot4_i32_i8: s_nop 0 ; DOT\n// DOT\n  # v_dot4_i32_i8 /*\n/*\nv_dot4_i32_i8 é */", &[]);
    check("v_dot4_i32_i8 = 3\n.ascii \"/*\\\"\"\nDOT", &[DOT]);
    check(".amdgpu_metadata\nDOT\n.end_amdgpu_metadata\nDOT\n.end\nDOT", &[DOT]);
}

#[test]
fn templates() {
    let check = |text, expected: &[&str]| assert_eq!(problems_after("", text, Syntax::Template), expected);
    check("loop_%=: v_dot4_i32_i8 %0, %1, %2, %0\n\t%2 v0\nv_add_%3", &[DOT]);
    check("{s_nop 0|\nDOT}\n{DOT|s_nop 0}", &[DOT]);
    check(".if %0 == 1\nDOT\n.endif", &[MAYBE_DOT]);
}

#[test]
fn conditionals() {
    check(".if 0\n.if 1\nDOT\n.else\nDOT\n.endif\n.endif", &[]);
    check(".set n, 2\n.if n == 1\n.elseif n + 1 & 1 == 3\nDOT\n.else\nDOT\n.endif", &[DOT]);
    check(".if .amdgcn.gfx_generation_number >= 9\nDOT\n.endif", &["v_dot4_i32_i8 gfx900"]);
}

#[test]
fn a_symbol_from_the_build_is_a_doubt_only_in_a_file_that_needs_one() {
    let optional = "n = 0\n.ifdef FAST\nn = 1\n.endif\n.if n\nDOT\n.endif";
    check(optional, &[]);
    check(".ifndef FAST\nDOT\n.endif", &[DOT]);
    check(".if GIVEN == 2\nDOT\n.endif", &[DOT]);
    check(&format!(".ifndef TILE\n.error\n.endif\n{optional}"), &[&everywhere(".ifndef"), MAYBE_DOT]);
    check("v_mov_b32 v[base], 0\nDOT", &[&everywhere("v_mov_b32"), DOT]);
}

#[test]
fn macros_and_repetitions() {
    check(".macro unused\nDOT\n.endm\n.rept 0\nDOT\n.endr", &[]);
    check(".macro v_dot4_i32_i8 a\ns_nop 0\n.endm\nv_dot4_i32_i8 v0", &[]);
    check(".macro m a, fast=0\n.if \\fast\nDOT\n.endif\n.endm\nm v0", &[]);
    check(".macro m a fast=0\n.if \\fast\nDOT\n.endif\n.endm\nm v0 1\nm fast = 1", &[DOT]);
    check(".irp t, u32_u8, i32_i8\nv_dot4_\\t v0, v1, v2, v0\n.endr", &["v_dot4_\\t gfx803,gfx900"]);
    check(".macro m rest:vararg\nv_mov_b32 \\rest\n.endm\nm v0, v1 row_bcast:15", &["v_mov_b32 gfx1100"]);
    check(".macro stop\n.end\n.endm\nstop\nDOT", &[]);
    check(".macro m\n.exitm\nDOT\n.endm\nm", &[]);
}

#[test]
fn an_argument_after_a_percent_sign_is_evaluated() {
    let definition = ".altmacro\n.macro m a\nv_mov_b32 v\\a, 0\n.endm\nn = 254\n";
    check(&format!("{definition}m %n+1\nm <3>"), &[]);
    assert_eq!(problems_after("", &format!("{definition}m %n+2"), Syntax::Plain).len(), 1);
}

#[test]
fn blocks_are_closed_and_labels_defined_once() {
    check(".if 1\ns_nop 0", &[&everywhere(".if")]);
    check(".macro m\ns_nop 0", &[&everywhere(".macro")]);
    check("a:\nb:\na:", &[&everywhere("a")]);
    check("s_branch nowhere", &[&everywhere("s_branch")]);
    check(".macro m\nl\\@:\ns_branch l\\@\n.endm\nm\nm\n1:\n1: s_branch 1b", &[]);
    check(".p2align 2\n.p3align 2", &[&everywhere(".p3align")]);
}

#[test]
fn macros_of_another_statement_are_reported_at_their_use() {
    let definitions = ".macro dot\nDOT\n.endm\n.macro v_mac_f32\n.endm";
    assert_eq!(problems_after(definitions, "v_mac_f32\ndot", Syntax::Plain), ["dot gfx803,gfx900"]);
}

#[test]
fn endless_expansion_ends_in_doubt() {
    let unused_until_late = ".macro late\nDOT\n.endm\n";
    check(
        &format!("{unused_until_late}.macro m a\nm \\a\\a\nm \\a\\a\n.endm\nm x\n.rept 1 << 60\n.endr\nlate"),
        &[MAYBE_DOT],
    );
}

proptest! {
    #[test]
    fn ranges_are_valid_in_any_text(text in r#"(\.macro m a|\.endm|\.if|\.else|\.irpc a,|\.endr|\\a|v_dot4_i32_i8|row_bcast:|/\*|\*/|[m1é\n\n ,:;="{|}%\\(]){0,30}"#) {
        for syntax in [Syntax::Plain, Syntax::Template] {
            prop_assert!(problems_after(&text, &text, syntax).iter().all(|line| !line.starts_with(' ')));
        }
    }
}
