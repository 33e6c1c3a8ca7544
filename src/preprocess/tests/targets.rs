//! How targets part and join again in one pass.

use super::Project;

fn three_gpus() -> Project {
    Project::c().on(&["gfx900", "gfx90a", "gfx1100"])
}

#[test]
fn branches_come_in_source_order_and_join_again() {
    three_gpus().check("a\n#if __gfx1100__\nb\n#elif __gfx90a__\nc\n#endif\nd", "a «2: b» «1: c» d");
    three_gpus().check(
        "#ifdef __GFX9__\na\n#if __has_builtin(__builtin_amdgcn_sdot4)\nb\n#endif\n#endif",
        "«01: a» «1: b»",
    );
}

#[test]
fn expansions_share_what_they_can_while_brackets_stay_whole() {
    let macros =
        "#ifdef __GFX9__\n#define W 64\n#define E (1)\n#else\n#define W 32\n#define E (1) (2)\n#endif\n";
    three_gpus().check(&format!("{macros}#define F(x) f(x, W);\nF(a)"), "f ( a , «01: 64» «2: 32» ) ;");
    three_gpus().check(&format!("{macros}#define DROP(x) gone\n#define F(x) DROP(x)\nF(W)"), "gone");
    three_gpus().check(&format!("{macros}E"), "( 1 ) «2: ( 2 )»");
}

#[test]
fn a_name_can_take_arguments_on_some_targets_only() {
    three_gpus().check("#ifdef __GFX9__\n#define F(x) x\n#endif\nF(a) b", "«01: a» «2: F ( a )» b");
}

#[test]
fn arguments_can_hold_or_leave_a_conditional() {
    let define = "#define F(x, y) y x\n";
    three_gpus()
        .check(&format!("{define}F(a,\n#if __gfx900__\nb\n#else\nc\n#endif\n) d"), "«0: b» «12: c» a d");
    three_gpus()
        .check(&format!("{define}#if __gfx900__\nF(a,\n#else\nF(b,\n#endif\nc) d"), "«0: c a» «12: c b» d");
}

#[test]
fn each_target_has_its_own_counter_and_its_own_once() {
    three_gpus().check("#if __gfx900__\n__COUNTER__\n#endif\n__COUNTER__", "«0: 0 1» «12: 0»");
    let project = three_gpus();
    project.write("once.h", "#pragma once\nh");
    project.check("#if __gfx900__\n#include \"once.h\"\n#endif\na\n#include \"once.h\"", "«0: h» a «12: h»");
}

#[test]
fn comments_know_who_skips_them() {
    let comments = three_gpus()
        .main("// all\n#if __gfx900__\n/* one */\n#endif // end\n#if 0\n// none\n#endif")
        .comments();
    let counts: Vec<_> = comments.iter().map(|(place, targets)| (place.text(), targets.len())).collect();
    assert_eq!(counts, [("// all", 3), ("/* one */", 1), ("// end", 3)]);
}

#[test]
fn a_comment_is_unterminated_only_for_the_targets_that_read_it_as_one() {
    let unit = three_gpus().main("#ifdef __GFX9__\n#if __has_include(<a/*b>)\n#endif\n#endif");
    let comment = unit.findings.iter().find(|it| it.message == "unterminated /* comment").unwrap();
    assert_eq!(comment.targets.iter().collect::<Vec<_>>(), [2]);
}

#[test]
fn errors_of_an_attempt_count_only_for_the_targets_that_finish_it() {
    let text = format!("#define F(x) x\nF(\n{}__gfx900__)\n#error last", "#bad\n".repeat(60));
    let unit = three_gpus().main(text);
    assert_eq!(unit.findings.iter().map(|it| it.targets.len()).collect::<Vec<_>>(), [3; 61]);
}
