//! The messages and columns are Clang's.

use crate::analysis::{Job, check};
use crate::options::{CompileOptions, Language};
use crate::preprocess::Workspace;
use crate::toolchain::Toolchain;

const PRELUDE: &str = "struct Quad { int a[4]; }; typedef int int4 __attribute__((ext_vector_type(4)));
template <int N, class T> __attribute__((device)) void run(T x, int *p) {";

/// The column and message of each finding on the GPU, for a statement in the instances `calls`.
fn findings(gpu: &str, statement: &str, calls: &str) -> Vec<String> {
    let kernel = format!("__attribute__((global)) void kernel(int *p, int n, float f) {{ {calls} }}");
    findings_in(gpu, None, format!("{PRELUDE}\nasm volatile({statement}); }}\n{kernel}"))
}

fn findings_in(gpu: &str, optimize: Option<bool>, text: String) -> Vec<String> {
    let (workspace, toolchain) = (Workspace::default(), Toolchain::get(22).unwrap());
    let path = std::env::temp_dir().join("unsaved.hip");
    workspace.set_buffer(&path, text);
    let options = CompileOptions { optimize, ..CompileOptions::new(Language::Hip) };
    let targets = vec![toolchain.target(gpu, &[]).unwrap()];
    let report = check(&workspace, &Job { path, options, toolchain, targets });
    let line =
        |it: &crate::findings::Finding| format!("{}: {}", it.origin.place.line_and_column().1, it.message);
    report.unwrap().findings.iter().map(line).collect()
}

#[test]
fn the_type_of_each_instance_decides_the_register() {
    let store = r#""global_store_dwordx4 %0, %[data], off" :: "v"(p), [data] "v"(x)"#;
    assert!(findings("gfx942", store, "run<0>(int4{}, p);").is_empty());
    assert_eq!(findings("gfx942", store, "run<0>(1.0, p);"), ["14: invalid operand for instruction"]);
    let indirect = "14: Don't know how to handle indirect register inputs yet for constraint 'v'";
    assert_eq!(findings("gfx942", store, "run<0>(Quad{}, p);"), [indirect]);
    assert_eq!(
        findings("gfx942", store, "run<0>('c', p);"),
        ["14: couldn't allocate input reg for constraint 'v'"]
    );
}

#[test]
fn a_constant_may_be_the_number_of_a_register() {
    let sum = r#""s_nop 0\nv_add_f64 v[0:1], v[%0:%1], 0" :: "n"(N), "n"(N + 1)"#;
    assert!(findings("gfx90a", sum, "run<100>(0, p);").is_empty());
    let odd = "24: invalid register class: vgpr tuples must be 64 bit aligned";
    assert_eq!(findings("gfx90a", sum, "run<100>(0, p); run<101>(0, p);"), [odd]);
}

#[test]
fn what_the_allocator_decides_is_not_judged() {
    let sum = |constraint, second| {
        format!(r#""v_add3_u32 v0, v1, %0, %1" :: "{constraint}"(x), "{constraint}"({second})"#)
    };
    assert_eq!(findings("gfx900", &sum("s", "N"), "run<0>(1, p);").len(), 1);
    assert!(findings("gfx900", &sum("s", "x"), "run<0>(1, p);").is_empty());
    assert!(findings("gfx900", &sum("rv", "N"), "run<0>(1, p);").is_empty());
}

#[test]
fn an_immediate_must_be_constant_once_calls_are_inlined() {
    let wait = r#""s_sleep %0" :: "n"(x)"#;
    assert!(findings("gfx942", wait, "run<0>(3, p);").is_empty());
    let message = "14: constraint 'n' expects an integer constant expression";
    assert_eq!(findings("gfx942", wait, "run<0>(*p, p);"), [message]);
}

#[test]
fn an_operand_after_a_blank_is_no_remainder() {
    for (constraint, text) in [("rv", "global_load_dword %0 %1 off"), ("v", "v_lshlrev_b64 v[0:1] 2 %1")] {
        let statement = format!(r#""{text}" : "={constraint}"(x) : "{constraint}"(p)"#);
        assert!(findings("gfx942", &statement, "run<0>(1, p);").is_empty(), "{text}");
    }
}

#[test]
fn the_strings_are_checked_even_in_a_template_that_is_not_used() {
    let only = |statement| findings("gfx942", statement, "").concat();
    assert_eq!(only(r#""" :: "l"(p)"#), "20: invalid input constraint 'l' in asm");
    assert_eq!(only(r#""" : "v"(x)"#), "19: invalid output constraint 'v' in asm");
    assert_eq!(only(r#""" ::: "v256""#), "21: unknown register name 'v256' in asm");
    assert_eq!(only(r#""; %1" :: "v"(x)"#), "18: invalid operand number in inline asm string");
    assert_eq!(only(r#""; %[a]" :: "v"(x)"#), "18: unknown symbolic operand name in inline assembly string");
    assert_eq!(only(r#""; %1 %% %=" : "+&v"(x) :: "memory", "s5", "vcc""#), "");
}

#[test]
fn each_call_gives_an_immediate_its_own_value() {
    let wait = r#""s_waitcnt lgkmcnt(%0)" :: "n"(x)"#;
    assert_eq!(findings("gfx942", wait, "run<0>(1, p); run<0>(20, p);"), ["14: too large value for lgkmcnt"]);
    assert!(findings("gfx1030", wait, "run<0>(1, p); run<0>(20, p);").is_empty());
}

#[test]
fn an_immediate_that_a_test_makes_constant_is_no_error() {
    let wait = r#""s_sleep %0" :: "n"(x)"#;
    for calls in ["if (n == 3) run<0>(n, p);", "if (__builtin_constant_p(n)) run<0>(n, p);"] {
        assert!(findings("gfx942", wait, calls).is_empty(), "{calls}");
    }
    for calls in ["if (n > 3) run<0>(n, p);", "run<0>(__builtin_bit_cast(int, f), p);"] {
        assert_eq!(findings("gfx942", wait, calls).len(), 1, "{calls}");
    }
}

#[test]
fn a_scalar_input_that_differs_between_lanes_stays_in_its_vgpr() {
    let with = |statement, value| {
        findings(
            "gfx942",
            statement,
            &format!("int id = __builtin_amdgcn_workitem_id_x(); run<0>({value}, p);"),
        )
    };
    let (scalar, vector) = (r#""s_mov_b32 m0, %0" :: "s"(x)"#, r#""v_add_f32 v0, s0, %0" :: "s"(x)"#);
    assert_eq!(with(scalar, "n + id"), ["14: invalid operand for instruction"]);
    for value in ["n", "n + id / 1024", "__builtin_amdgcn_readfirstlane(id)"] {
        assert!(with(scalar, value).is_empty(), "{value}");
    }
    assert_eq!(with(vector, "__builtin_amdgcn_readfirstlane(id)").len(), 1);
    for value in ["id", "p[id]", "f * f"] {
        assert!(with(vector, value).is_empty(), "{value}");
    }
}

#[test]
fn without_optimisation_a_variable_is_no_scalar() {
    let text = |value| {
        format!(
            "__attribute__((global)) void kernel(int n) {{\nasm volatile(\"s_mov_b32 m0, %0\" :: \"s\"({value})); }}"
        )
    };
    assert_eq!(findings_in("gfx942", Some(false), text("n")), ["14: invalid operand for instruction"]);
    assert!(findings_in("gfx942", Some(true), text("n")).is_empty());
    assert!(findings_in("gfx942", Some(false), text("__builtin_amdgcn_readfirstlane(n)")).is_empty());
}

#[test]
fn operands_must_suit_their_constraints() {
    let only = |statement| findings("gfx942", statement, "run<0>(1, p);").concat();
    assert_eq!(only(r#""" :: "m"(*p)"#), "14: Could not match memory address.  Inline asm failure!");
    assert_eq!(only(r#""" : "=v"(N + 1)"#), "24: invalid lvalue in asm output");
    assert_eq!(only(r#""" :: "I"(65)"#), "24: value '65' out of range for constraint 'I'");
    assert_eq!(only(r#""" :: "{v[1:2]}"(p)"#), "14: couldn't allocate input reg for constraint '{v[1:2]}'");
    assert_eq!(only(r#""; %x0" :: "v"(x)"#), "14: invalid operand in inline asm: '; ${0:x}'");
}
