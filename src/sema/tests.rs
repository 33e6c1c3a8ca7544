//! Evaluates the assertions of sample programs. One that is merely not false does not pass.

use std::path::Path;

use super::*;
use crate::options::Language;
use crate::preprocess::{Input, Workspace, preprocess};
use crate::syntax::ast::DeclKind;
use crate::syntax::{ItemKind, outline};

fn check(fixture: &str, sysroot: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(fixture);
    let toolchain = Toolchain::get(22).unwrap();
    let targets = [toolchain.target("gfx90a", &[]).unwrap()];
    let mut options = CompileOptions { sysroot: Some(sysroot.into()), ..CompileOptions::new(Language::Hip) };
    options.dialect.standard = 2020;
    let input = Input { path: &path, options: &options, toolchain: &toolchain, targets: &targets };
    let unit = preprocess(&Workspace::default(), &input).unwrap();
    let stream = Stream { tokens: &unit.tokens, variations: &unit.variations, dialect: options.dialect };
    let (all, arena) = (Cell::new(TargetSet::all(1)), Bump::new());
    let Ok(outline) = outline(stream, all.get()) else { panic!("{fixture} passes a limit") };
    let program = Program {
        stream,
        outline: &outline,
        options: &options,
        toolchain: &toolchain,
        targets: &targets,
        unit: &unit,
    };
    let mut sema = Sema::new(program, &arena, &all);
    let line = |at| {
        let place = unit.origin(at).place;
        format!("{}:{}", place.file.path.display(), place.line_and_column().0)
    };
    let (mut count, mut failures) = (0, Vec::new());
    for (id, item) in outline.items() {
        if item.kind != ItemKind::StaticAssert || !unit.is_in_main_file(item.span.start) || item.in_template {
            continue;
        }
        let decl = sema.declarations(id)[0];
        let DeclKind::StaticAssert { condition, .. } = decl.kind else { panic!("{}", line(item.span.start)) };
        count += 1;
        match sema.declared_by(id, decl).and_then(|it| sema.constexpr_condition(condition, it.home)) {
            Ok(true) => {}
            Ok(false) => failures.push(format!("{}: false", line(item.span.start))),
            Err(why) => {
                failures.push(format!("{}: {} at {}", line(item.span.start), why.reason(), line(why.at)))
            }
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

const NO_HEADERS: &str = "/nonexistent";

#[test]
fn templates() {
    check("sema/templates.hip", NO_HEADERS);
}

#[test]
fn constants() {
    check("sema/constants.hip", NO_HEADERS);
}

#[test]
fn layouts() {
    check("sema/layouts.hip", NO_HEADERS);
}

#[test]
fn traits() {
    check("sema/traits.hip", NO_HEADERS);
}

#[test]
fn library_with_stand_ins() {
    check("embedded-headers/library.hip", NO_HEADERS);
}

#[test]
fn library_with_the_systems_headers() {
    check("embedded-headers/library.hip", "/");
}
