//! Code that is reached without its name is found, with the verdict that Clang 22 gives for gfx900.

use super::*;
use crate::findings::Effect;

const START: &str =
    "#define D __device__\n#define G __global__\n#define DOT __builtin_amdgcn_sdot4(1, 2, 3, false)\n";
const LAUNCHER: &str = "template <class T> G void k(T) { (void)DOT; } template <class T> auto go() { k<<<1, 1>>>(T()); return 0; }";

fn effect(text: &str) -> Effect {
    let sample = Sample::new("k.hip", format!("{START}{text}\n"));
    let findings = check(&workspace(&[&sample]), &sample.job(&["gfx900"])).unwrap().findings;
    findings.iter().map(|it| it.effect).max().unwrap_or(Effect::Harmless)
}

#[test]
fn operators_are_found_whatever_their_operands() {
    for text in [
        "enum class E { a }; D inline int operator+(E, E) { return DOT; } G void k(int *o) { *o = E::a + E::a; }",
        "struct C {}; D inline bool operator==(C, C) { return DOT; } G void k(int *o) { *o = C{} != C{}; }",
        "struct C {}; struct W { D W(C) {} }; D inline bool operator==(W, W) { return DOT; } \
         G void k(int *o) { *o = C{} not_eq C{}; }",
        "struct C {}; struct Any { template <class T> D operator T() const { return {}; } }; \
         D inline int operator-(C, C) { return DOT; } G void k(int *o) { *o = Any{} - Any{}; }",
        "struct C { int v[2]; }; template <class T> D int *begin(T &c) { (void)DOT; return c.v; } \
         template <class T> D int *end(T &c) { return c.v + 2; } G void k(int *o) { C c{}; for (int x : c) *o += x; }",
        "struct S { D int operator()(); }; using A = S; inline D int A::operator()() { return DOT; } \
         G void k(int *o) { *o = S{}(); }",
    ] {
        assert_eq!(effect(text), Effect::Fails, "{text}");
    }
}

#[test]
fn a_long_local_class_calls_what_it_inherits() {
    let padding: String =
        (0..500).map(|index| format!("int pad{index}() {{ return 1 + 2 + 3; }} ")).collect();
    let local = format!("struct L : B {{ {padding} D int g() {{ return f(); }} }};");
    assert_eq!(
        effect(&format!(
            "struct B {{ D int f() {{ return DOT; }} }}; G void k(int *o) {{ {local} *o = L().g(); }}"
        )),
        Effect::Fails
    );
}

#[test]
fn a_kernel_is_instantiated_by_a_type_or_a_static_member() {
    let member = "template <class T> struct R { static int x; }; template <class T> int R<T>::x = go<T>();";
    for (user, expected) in [
        ("using X = decltype(go<int>());", Effect::Fails),
        ("template <class T> struct R { static constexpr auto p = &k<T>; }; R<int> r;", Effect::Fails),
        (&format!("{member} template struct R<int>;"), Effect::Fails),
        (&format!("{member} R<int> r;"), Effect::Harmless),
    ] {
        assert_eq!(effect(&format!("{LAUNCHER} {user}")), expected, "{user}");
    }
}

/// Clang builds the first and refuses the second.
#[test]
fn the_known_gaps_are_doubts() {
    for text in [
        "struct L { D ~L() { (void)DOT; } }; G void k() { L l; for (;;) {} }",
        "struct B { D virtual int f() { return 0; } }; struct F final : B { D int f() override { return DOT; } }; \
         D int g(F &f) { return static_cast<B &>(f).f(); }",
    ] {
        assert_eq!(effect(text), Effect::MayFail, "{text}");
    }
}

#[test]
fn a_call_in_an_array_bound_is_not_emitted() {
    let size = "constexpr D int size() { if (!__builtin_is_constant_evaluated()) (void)DOT; return 4; }";
    assert_eq!(
        effect(&format!("{size} G void k(char *o) {{ char a[size()]; *o = a[0]; }}")),
        Effect::Harmless
    );
}

#[test]
fn a_const_integer_is_first_tried_as_a_constant() {
    let size = "constexpr D int size() { if (!__builtin_is_constant_evaluated()) (void)DOT; return 4; }";
    let with = |ty| effect(&format!("{size} G void k(int *o) {{ const {ty} n = size(); *o = n; }}"));
    assert_eq!([with("int"), with("float")], [Effect::Harmless, Effect::Fails]);
}

#[test]
fn a_union_with_a_const_member_has_no_assignment() {
    let types = "union U { const int a; long b; }; struct S { U u; };";
    let kernel = "G void k() { if constexpr (__is_assignable(S &, const S &)) (void)DOT; }";
    assert_eq!(effect(&format!("{types} {kernel}")), Effect::Harmless);
}
