//! Input that is huge, deep or made to be read in many ways.

use super::{C, HIP, Source};
use crate::syntax::ast::ItemId;
use crate::syntax::{ItemKind, SkimError, outline};
use crate::target_set::TargetSet;

/// The limit, if any, that skimming `text` and parsing its first item meets.
fn limit(text: &str) -> Option<String> {
    let source = Source::new(HIP, text);
    let outline = match outline(source.stream(), TargetSet::only(0)) {
        Ok(outline) => outline,
        Err(SkimError::Limit { message, .. }) => return Some(message),
    };
    let (limit, _) = source.parse(&outline, 0, |parser| {
        parser.body(ItemId(1));
        parser.limit()
    });
    limit.map(|(_, message)| message)
}

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn deep_brackets_meet_a_limit() {
    for text in [
        format!("int f() {{ return {}; }}", nest("(", "1", ")", 200_000)),
        format!("int f() {{ return {}; }}", nest("a[", "1", "]", 5000)),
        format!("int {};", nest("(", "x", ")", 5000)),
        format!("{} x;", nest("A<", "int", " >", 5000)),
        nest("namespace n {", "", "}", 5000),
        nest("struct S {", "", "};", 5000),
    ] {
        assert_eq!(
            limit(&text).as_deref(),
            Some("brackets nest deeper than the limit of 2048"),
            "{text:.40}"
        );
    }
}

#[test]
fn deep_pragmas_meet_a_limit() {
    let pushes = "PRAGMA pack(push, 1) END ".repeat(3000);
    assert_eq!(limit(&pushes).as_deref(), Some("pragmas push deeper than the limit of 2048"));
}

#[test]
fn deep_trees_meet_a_limit() {
    for body in [
        nest("", "1", "+1", 500_000),
        nest("(", "1", &("+1".repeat(100) + ")"), 1000),
        nest("!", "1", "", 30_000),
        nest("", "a", ".b", 30_000),
        nest("if (a) ; else ", "", "", 30_000),
        format!("int {}", nest("*", "p", "", 30_000)),
    ] {
        let expected = "operators or statements nest deeper than the limit of 20000";
        assert_eq!(limit(&format!("void f() {{ {body}; }}")).as_deref(), Some(expected), "{body:.40}");
    }
}

#[test]
fn long_chains_and_nested_ambiguities_meet_none() {
    for body in [
        nest("if (a) ; else ", "", "", 5000),
        format!("switch (a) {{ {} }}", nest("case 1: ", ";", "", 5000)),
        format!("int a[] = {{ {} }}", "1 + 2, ".repeat(50_000)),
        nest("a<", "1", ">()", 200),
        nest("a < ", "1", "", 200),
        format!("bool b[] = {{ {} }}", "a < 1 || x.y < 2, ".repeat(5000)),
        nest("int(", "1", ")", 100),
        nest("decltype(", "1", ")()", 200),
        nest("sizeof(a[", "1", "])", 200),
        nest("(a(", "1", ")) - 1", 200),
        nest("int(x)([] {", "", ";}).y", 200),
    ] {
        assert_eq!(limit(&format!("void f() {{ {body}; }}")), None, "{body:.40}");
    }
}

#[test]
fn many_functions_are_simply_listed() {
    let text: String = (0..300_000).map(|number| format!("int f{number}() {{}}")).collect();
    let outline = Source::new(C, &text).outline();
    assert_eq!(outline.items().filter(|(_, item)| item.kind == ItemKind::Function).count(), 300_000);
}
