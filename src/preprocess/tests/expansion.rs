//! Macros, conditions, tokens, and the places that they lead back to.

use super::{Project, position_of};
use crate::options::{Language, MacroFlag};
use crate::source::TokenKind;

#[test]
fn a_macro_does_not_expand_inside_itself() {
    Project::c().check("#define A A B\n#define B A\n#define ID(x) x\nID(A)", "A A");
    Project::c().check("#define F(a) a*G\n#define G(a) F(a)\nF(2)(9)", "2 * 9 * G");
}

#[test]
fn a_function_like_name_needs_a_parenthesis() {
    Project::c().check("#define F(x) [x]\nF + F /* c */\n(1) F\n#if 1\n(2)\n#endif", "F + [ 1 ] F ( 2 )");
}

#[test]
fn operands_of_hash_and_paste_are_not_expanded() {
    let macros = "#define ONE 1\n#define S(x) #x\n#define XS(x) S(x)\n#define CAT(a, b) a ## b\n";
    Project::c().check(&format!("{macros} S( ONE  +\"\\n\") XS(ONE)"), r#""ONE +\"\\n\"" "1""#);
    Project::c()
        .check(&format!("{macros} CAT(ONE, 2) CAT(O, NE) CAT(, x) CAT(,) CAT(<, <=)"), "ONE2 1 x <<=");
}

#[test]
fn variadic_macros_drop_what_is_optional() {
    Project::c()
        .check("#define P(f, ...) p(f, ## __VA_ARGS__)\nP(1) P(1,) P(1, 2)", "p ( 1 ) p ( 1 , ) p ( 1 , 2 )");
    Project::c().check("#define E\n#define O(...) 0 __VA_OPT__(, __VA_ARGS__);\nO(E) O(1)", "0 ; 0 , 1 ;");
    Project::c().check("#define TWO(a, b) a b\n#define P(f, ...) TWO(f, ## __VA_ARGS__)\nP(1)", "1");
    Project::c().check("#define N(rest...) [rest]\nN(1, 2)", "[ 1 , 2 ]");
}

#[test]
fn conditions_follow_the_rules_of_c_arithmetic() {
    let truths = [
        "-1 > 0u",
        "(1 ? -1 : 0u) > 0",
        "1 || 1 / 0",
        "'\\n' == 10",
        "0x10 >> 2 == 04",
        "1 + 2 * 3 == 7",
        "!UNKNOWN",
    ];
    for condition in truths {
        Project::c().check(&format!("#if {condition}\nyes\n#else\nno\n#endif"), "yes");
    }
    Project::new(Language::Hip).check("#if true and not false and 1'000 == 1000\nyes\n#endif", "yes");
    Project::c().check("#if true\nyes\n#endif", "");
}

#[test]
fn computed_macros_have_clangs_values() {
    Project::c().check("#define L() __LINE__\nL(\n) __COUNTER__ __COUNTER__ __FILE_NAME__", "3 0 1 \"main\"");
    Project::c().check("#line 70 \"other.c\"\n__LINE__ __FILE__", "70 \"other.c\"");
}

#[test]
fn flags_apply_in_order() {
    let mut project = Project::c();
    let define = |text: &str| MacroFlag::Define(text.into());
    project.options.macros =
        vec![define("A"), define("B=2"), MacroFlag::Undefine("B".into()), define("F(x)=x=x")];
    project.check("A B F(3)", "1 B 3 = 3");
}

#[test]
fn tokens_split_as_the_dialect_has_it() {
    Project::new(Language::Hip)
        .check("k<<<1'0>>>(R\"x(\")x\"_s) v<::a> <%%>", "k <<< 1'0 >>> ( R\"x(\")x\"_s ) v < :: a > { }");
    Project::new(Language::OpenCl).check("a>>>b R\"s\" 1.e+5f", "a >> > b R \"s\" 1.e+5f");
}

#[test]
fn skipped_text_hides_directives_in_comments_but_not_after_apostrophes() {
    Project::c().check("#if 0\n/*\n#else\n*/ don't /*\n\"/*\"\n#else\nyes\n#endif", "yes");
}

#[test]
fn pragmas_that_matter_stay_as_one_token() {
    let unit =
        Project::c().main("#define N 4\n#pragma unroll N\n#pragma pack(N)\n_Pragma(\"clang attribute pop\")");
    let pragmas = unit.tokens.iter().filter(|token| token.sym.kind() == TokenKind::Pragma);
    assert_eq!(
        pragmas.map(|token| token.sym.text()).collect::<Vec<_>>(),
        ["pack ( 4 )", "clang attribute pop"]
    );
    assert_eq!(unit.tokens.len(), 3);
}

#[test]
fn pushed_macros_come_back() {
    Project::c()
        .check("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1");
}

#[test]
fn assembly_keeps_its_lines_and_spacing() {
    let unit = Project::new(Language::AssemblyWithPreprocessor)
        .main("#define OP(r) v_nop v##r\n# note\n.l: OP(1)\ns_endpgm");
    let text: String = unit.tokens[..unit.tokens.len() - 1].iter().map(|token| token.sym.text()).collect();
    assert_eq!(text.trim_start(), "# note\n.l: v_nop v1\ns_endpgm");
}

#[test]
fn a_place_is_an_arguments_own_and_otherwise_the_macro_use() {
    let unit = Project::c().main(
        "#define BODY x + body\n#define ID(a) (a)\n#define CAT(a, b) a##b\n1 + ID(  BODY) + ID( argument) + CAT(pas, ted)",
    );
    let columns = |spelling| {
        let origin = unit.origin(position_of(&unit, spelling));
        (origin.place.line_and_column().1, origin.expansion.line_and_column().1)
    };
    assert_eq!([columns("body"), columns("argument"), columns("pasted")], [(10, 5), (22, 18), (34, 34)]);
    let (name, place) = &unit.origin(position_of(&unit, "body")).macros[0];
    assert_eq!((name.text(), place.text(), place.line_and_column()), ("BODY", "body", (1, 18)));
    assert!(unit.is_from_macro(position_of(&unit, "argument")) && !unit.is_from_macro(0));
    assert_eq!(unit.place(0..position_of(&unit, "body")).unwrap().text(), "1 + ID(  BODY)");
}

#[test]
fn a_trail_leads_to_the_definition_in_force() {
    let unit = Project::c().main("#define A x\n#undef A\n#define A x\nA\n#undef A\n#define A x");
    assert_eq!(unit.origin(0).macros[0].1.line_and_column(), (3, 11));
}

#[test]
fn columns_count_the_bytes_on_disk() {
    let unit = Project::c().main(b"\xef\xbb\xbfint a;\r/* \xe9\xe9 */ b\r\nsp\\\r\nlit \\\n\tc");
    let places =
        ["a", "b", "split", "c"].map(|it| unit.token_place(position_of(&unit, it)).line_and_column());
    assert_eq!(places, [(1, 8), (2, 10), (3, 1), (5, 2)]);
}

#[test]
fn unicode_blanks_part_tokens_and_other_characters_do_not() {
    Project::c().check("int\u{a0}x\u{3000}=\u{2003}1\u{a0}+\u{a0}größe_é; é", "int x = 1 + größe_é ; é");
}

#[test]
fn a_raw_string_keeps_its_splices() {
    Project::new(Language::Hip).check("R\\\n\"(\\\n)\"\\\n \"a\\\nb\"", "R\"(\\\n)\" \"ab\"");
}

#[test]
fn in_skipped_text_a_quote_after_a_number_may_start_a_literal() {
    Project::new(Language::Hip).check("#if 0\n1'/*'\n#elif 0\n1'0 /*\n#else\n*/\n#else\nyes\n#endif", "yes");
}
