//! The text that the quick fixes write.

use std::ops::Range;

use super::text::{DIALECT, line_at};
use crate::source::lexer::Lexer;
use crate::source::{SourceFile, Symbol, TokenKind, lex, sym};

#[derive(Debug, PartialEq, Eq)]
pub struct Edit {
    pub bytes: Range<usize>,
    pub text: String,
}

/// The other GPUs get a trap: doing nothing would give wrong results, or leave an `if` without its body.
pub fn guard(file: &SourceFile, statement: Range<usize>, condition: &str) -> Option<Edit> {
    let is_declaration = declares(&file.text[statement.clone()]);
    let statement =
        if is_declaration { statement.start..end_of_block(&file.text, statement.end)? } else { statement };
    let (first, last) = (line_at(file, statement.start), line_at(file, statement.end));
    if is_continuation(file, first.start) || file.text[first.clone()].trim_start().starts_with('#') {
        return None;
    }
    let (indent, newline) = (indentation(&file.text[first.clone()]), line_ending(file));
    let before = file.text[first.start..statement.start].trim_end();
    let after = file.text[statement.end..last.end].trim();
    // A comment stays with its statement, and other code moves out of the guard.
    let (end, after) = if after.starts_with("//") { (last.end, "") } else { (statement.end, after) };
    let lines = [
        before.to_owned(),
        format!("#if {condition}"),
        format!("{indent}{}", &file.text[statement.start..end]),
        "#else".to_owned(),
        format!("{indent}__builtin_trap(); // TODO: a fallback for the other GPUs"),
        "#endif".to_owned(),
        format!("{indent}{after}"),
    ];
    let lines: Vec<_> = lines.into_iter().filter(|line| !line.trim().is_empty()).collect();
    Some(Edit { bytes: first.start..last.end, text: lines.join(newline) })
}

/// Whether a statement starts with a type and a name. The name's uses then need the guard as much as it does.
fn declares(statement: &str) -> bool {
    let fits_a_type = |symbol: &Symbol| {
        matches!(symbol.kind(), TokenKind::Identifier | TokenKind::Number)
            || matches!(symbol.text(), "::" | "<" | ">" | ">>" | "," | "*" | "&" | "&&")
    };
    let head: Vec<_> = lex(statement, DIALECT).into_iter().take_while(fits_a_type).collect();
    match head[..] {
        [sym::RETURN | sym::STAR | sym::IF, ..] | [.., sym::SCOPE, _] => false,
        [_, .., name] => name.is_identifier() || head.contains(&sym::AUTO),
        _ => head == [sym::AUTO],
    }
}

/// The end of the last token in the block around `offset`; `None` if an `#if` around `offset` ends before that.
fn end_of_block(text: &str, offset: usize) -> Option<usize> {
    let mut lexer = Lexer::new(text, DIALECT.into());
    lexer.at = offset;
    let (mut braces, mut conditionals, mut previous) = (0_u32, 0_u32, sym::EOF);
    loop {
        let end = lexer.at;
        let symbol = lexer.next_token().sym;
        match (previous, symbol) {
            (_, sym::EOF) => return None,
            (_, sym::L_BRACE) => braces += 1,
            (_, sym::R_BRACE) if braces == 0 => return (conditionals == 0).then_some(end),
            (_, sym::R_BRACE) => braces -= 1,
            (sym::HASH, sym::IF | sym::IFDEF | sym::IFNDEF) => conditionals += 1,
            (sym::HASH, sym::ELSE | sym::ELIF) if conditionals == 0 => return None,
            (sym::HASH, sym::ENDIF) => conditionals = conditionals.checked_sub(1)?,
            _ => {}
        }
        previous = symbol;
    }
}

pub fn comment_above(file: &SourceFile, offset: usize, comment: &str) -> Edit {
    let line = line_at(file, offset);
    let (indent, newline) = (indentation(&file.text[line.clone()]), line_ending(file));
    // A line comment would swallow the rest of a macro's definition.
    let comment = if is_continuation(file, line.start) {
        format!("{} */ \\", comment.replacen("//", "/*", 1))
    } else {
        comment.into()
    };
    Edit { bytes: line.start..line.start, text: format!("{indent}{comment}{newline}") }
}

fn is_continuation(file: &SourceFile, line_start: usize) -> bool {
    line_start > 0 && file.text[line_at(file, line_start - 1)].ends_with('\\')
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn line_ending(file: &SourceFile) -> &'static str {
    if file.text.contains("\r\n") { "\r\n" } else { "\n" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_declarations_from_other_statements() {
        for statement in
            ["int x = f();", "const ns::vec<int, 4> &x{f()};", "auto [a, b] = f();", "T *p, q = f();"]
        {
            assert!(declares(statement), "{statement}");
        }
        for statement in
            ["*p = f();", "return x * f();", "ns::f(g());", "f<4>(g());", "p->x += f();", "x = f();"]
        {
            assert!(!declares(statement), "{statement}");
        }
    }

    #[test]
    fn a_guard_never_straddles_another_conditional() {
        assert_eq!(end_of_block("a; { b; } }", 2), Some(9));
        assert_eq!(end_of_block("a;\n#if X\nb;\n#endif\n}", 2), Some(18));
        assert_eq!(end_of_block("a;\n#else\nb;\n#endif\n}", 2), None);
    }

    #[test]
    fn a_comment_inside_a_macro_keeps_the_definition_whole() {
        let file = SourceFile::new("k.c".into(), "#define M \\\n  call()\n".into());
        assert_eq!(
            comment_above(&file, 14, "// text"),
            Edit { bytes: 12..12, text: "  /* text */ \\\n".into() }
        );
    }
}
