//! What the skimmer lists, and how targets part and join again.

use super::print::{self, Show};
use super::{HIP, Source, print_item};
use crate::source::Symbol;
use crate::syntax::ast::{ItemId, Pos, Span};
use crate::syntax::{Item, ItemKind, Outline};
use crate::target_set::TargetSet;

fn path(outline: &Outline, id: ItemId) -> String {
    let names: Vec<_> = outline.names(id).iter().map(|&name| Show(name).to_string()).collect();
    match outline.item(id).parent {
        Outline::ROOT => names.join(","),
        parent => format!("{}/{}", path(outline, parent), names.join(",")),
    }
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let outline = Source::new(HIP, text).outline();
    let describe = |(id, item): (ItemId, &Item)| {
        let flags = [
            (item.is_template, " template"),
            (item.in_template && !item.is_template, " in_template"),
            (item.is_qualified, " qualified"),
            (item.is_specialization, " specialization"),
        ];
        let mut flags: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
        if item.targets.len() < super::TARGETS {
            flags += &format!(" {:?}", item.targets.iter().collect::<Vec<_>>());
        }
        format!("{}{:?} {}{flags}", print::specifiers(item.specifiers), item.kind, path(&outline, id))
    };
    assert_eq!(outline.items().skip(1).map(describe).collect::<Vec<_>>(), expected);
}

fn position(source: &Source, word: &str) -> Pos {
    source.tokens.iter().position(|token| token.sym.text() == word).unwrap() as Pos
}

#[test]
fn lists_every_name() {
    check(
        "typedef struct s { union { int a; }; } s, *p; enum { A = f<1, 2>(), B }; enum class E { C };
         int x = t<1, y>::v, (*z)(int), w[2]; auto [m, n] = q;",
        &[
            "Class s,p",
            "Class s,p/_",
            "Variable s,p/_/a",
            "Enum _,A,B",
            "Enum E",
            "Variable x,z,w",
            "Variable m,n",
        ],
    );
}

#[test]
fn tells_templates_from_their_members() {
    check(
        "template <class T> struct A { void f(); template <class U> friend void g(U) {} };
         template <class T> void A<T>::f() {} template <> void A<int>::f() {}
         template <class T> struct A<T *>; extern template struct A<long>; void h(auto x);
         template <class U> U A<char>::m(U) {}",
        &[
            "Class A template",
            "Function A/f in_template",
            "friend Function A/g template",
            "Function f in_template qualified",
            "Function f qualified specialization",
            "Class A template specialization",
            "extern instantiation Instantiation A specialization",
            "Function h template",
            "Function m template qualified",
        ],
    );
}

#[test]
fn finds_specifiers_wherever_they_stand() {
    check(
        "static void __attribute__((__global__)) k() [[gnu::used]] {}
         PRAGMA clang force_cuda_host_device begin END constexpr int f();",
        &["static kernel used Function k", "constexpr device host Function f"],
    );
}

#[test]
fn a_reopened_namespace_is_one_scope() {
    let text = r#"namespace n { int a; inline namespace v {} } int b;
        extern "C" { namespace n { using namespace m; long a; struct S { int a; }; } }"#;
    let source = Source::new(HIP, text);
    let outline = source.outline();
    let [n, a] = ["n", "a"].map(Symbol::identifier);
    let namespaces: Vec<_> = outline.named(n).collect();
    let &[namespace] = &namespaces[..] else { panic!("{namespaces:?}") };
    assert_eq!(outline.lookup(namespace, a).count(), 2);
    assert_eq!(outline.named(a).count(), 3);
    let directives = outline.using_directives(namespace).iter().map(|&id| outline.item(id).kind);
    assert_eq!(directives.collect::<Vec<_>>(), [ItemKind::Namespace, ItemKind::UsingNamespace]);

    let last = source.tokens.len() as Pos - 1;
    let [b, long, block] = ["b", "long", "extern"].map(|word| position(&source, word));
    assert_eq!(outline.item(outline.item_at(long)).parent, namespace);
    assert_eq!(outline.item_at(last - 2), namespace);
    assert_eq!(outline.top_level_group(long), Span { start: block, end: last });
    assert_eq!(outline.top_level_group(b), Span { start: b - 1, end: b + 2 });
}

#[test]
fn variations_that_keep_the_structure_cost_no_item() {
    check(
        "ONLY_0 int a; END int b = ONLY_0 32 END ONLY_12 (64) END; void f() { ONLY_1 if (a) { g(); } END }",
        &["Variable a [0]", "Variable b", "Function f"],
    );
}

#[test]
fn targets_part_for_one_declaration_only() {
    check(
        "ONLY_0 static END void f() {} int a;
         void g() { ONLY_01 if (a) { END ONLY_2 { END } } int b;
         struct S { int c; ONLY_0 }; struct T { END int d; }; int e;",
        &[
            "static Function f [0]",
            "Function f [1, 2]",
            "Variable a",
            "Function g [0, 1]",
            "Function g [2]",
            "Variable b",
            "Class S [0]",
            "Variable S/c [0]",
            "Variable S/d []",
            "Class S [1, 2]",
            "Variable S/c [1, 2]",
            "Variable S/d [1, 2]",
            "Class T [0]",
            "Variable T/d [0]",
            "Variable e",
        ],
    );
}

#[test]
fn overlapping_items_are_all_found() {
    let source = Source::new(HIP, "struct S { ONLY_0 static END void f() { shared; ONLY_1 own; END } };");
    let outline = source.outline();
    let targets_at = |word| {
        let items = outline.items_at(position(&source, word)).map(|id| outline.item(id));
        items.map(|item| (item.kind, item.targets.len())).collect::<Vec<_>>()
    };
    assert_eq!(targets_at("shared"), [(ItemKind::Function, 2), (ItemKind::Function, 1)]);
    assert_eq!(targets_at("own"), [(ItemKind::Function, 2)]);
}

#[test]
fn a_parser_narrows_to_the_targets_that_read_the_same() {
    let text = "int f() { return ONLY_02 1 END ONLY_1 2 END; } int g();
        ONLY_1 typedef int t; END ONLY_02 int t; END void h() { t * x; }";
    let source = Source::new(HIP, text);
    let outline = source.outline();
    let read = |name, target| {
        let id = outline.named(Symbol::identifier(name)).next().unwrap();
        source.parse(&outline, target, |parser| print_item(&outline, parser, id))
    };
    let (even, odd) = (TargetSet::from_iter([0, 2]), TargetSet::only(1));
    assert_eq!(read("f", 0), ("fn f() -> Int {return 1;}".into(), even));
    assert_eq!(read("f", 1), ("fn f() -> Int {return 2;}".into(), odd));
    assert_eq!(read("g", 1), ("fn g() -> Int".into(), even | odd));
    assert_eq!(read("h", 0), ("fn h() -> Void {(t * x);}".into(), even));
    assert_eq!(read("h", 1), ("fn h() -> Void {let x: *t;}".into(), odd));
}

#[test]
fn targets_part_where_their_access_differs() {
    check(
        "class A { ONLY_0 public: END int a; protected: virtual void f() = 0; };",
        &[
            "Class A",
            "Variable A/a [0]",
            "private Variable A/a [1, 2]",
            "virtual protected pure Function A/f",
        ],
    );
}
