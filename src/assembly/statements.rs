//! Splits assembly into statements, without comments or metadata. A label is a statement of its own.

use std::borrow::Cow;
use std::ops::Range;

/// What kind of text is checked. For `asm`, it is the value of the string, with its escapes resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// A file, or an `asm` without operands.
    Plain,
    /// An `asm` with operands, which has `%0`, `%%` and `{this|that}`.
    Template,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub text: String,
    /// The first word of the line that it was made from, unless that is in another text.
    pub origin: Option<Range<usize>>,
    /// No macro argument has changed it.
    pub is_as_written: bool,
}

impl Statement {
    pub fn label(&self) -> Option<&str> {
        self.text
            .strip_suffix(':')
            .filter(|_| without_labels(&self.text).is_empty())
            .map(|it| unquoted(it.trim_end()))
    }

    pub fn head_length(&self) -> usize {
        head_length(&self.text)
    }
}

/// That of its first word, or else of its first character.
fn head_length(statement: &str) -> usize {
    first_word(statement).0.len().max(statement.chars().next().map_or(0, char::len_utf8))
}

/// The directives between which the lines are not statements, after their `.` or `.end_`.
pub const DATA_BLOCKS: [&str; 4] =
    ["amd_amdgpu_hsa_metadata", "amd_kernel_code_t", "amdgpu_metadata", "amdgpu_pal_metadata"];

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The text with blanks in place of all that the assembler passes over, so that offsets stay as they are.
fn blanked(text: &str, syntax: Syntax) -> String {
    let mut bytes = text.as_bytes().to_vec();
    if text.starts_with(BYTE_ORDER_MARK) {
        bytes[..BYTE_ORDER_MARK.len()].fill(b' ');
    }
    if syntax == Syntax::Template {
        blank_other_dialects(&mut bytes);
    }
    blank_comments(&mut bytes);
    String::from_utf8(bytes).expect("only whole characters are blanked")
}

pub fn split(text: &str, syntax: Syntax) -> Vec<Statement> {
    let text = blanked(text, syntax);
    let (mut statements, mut line_start, mut open_block) = (Vec::new(), 0, None);
    for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]) {
        let (start, line) = (line_start, text[line_start..end].trim_ascii_end());
        line_start = end + 1;
        if let Some(block) = open_block {
            open_block =
                (first_word(line.trim_start()).0.strip_prefix(".end_") != Some(block)).then_some(block);
            continue;
        }
        let mut rest = line.trim_start();
        while !rest.is_empty() && !rest.starts_with('#') {
            let (start, after) = (start + line.len() - rest.len(), after_label(rest).unwrap_or_default());
            let text = rest[..rest.len() - after.len()].trim_end();
            open_block = text
                .strip_prefix('.')
                .and_then(|name| DATA_BLOCKS.into_iter().find(|it| *it == first_word(name).0));
            let origin = Some(start..start + head_length(text));
            statements.push(Statement { text: text.to_owned(), origin, is_as_written: true });
            rest = after;
        }
    }
    statements
}

/// For another text than the one being checked, in which its statements have no place.
pub fn split_placeless(text: &str, syntax: Syntax) -> Vec<Statement> {
    split(text, syntax).into_iter().map(|statement| Statement { origin: None, ..statement }).collect()
}

/// Keeps the first of each `{this|that}`.
fn blank_other_dialects(bytes: &mut [u8]) {
    let (mut in_braces, mut in_other, mut escaped) = (false, false, false);
    for byte in bytes {
        let is_mark = !escaped && (*byte == b'{' || in_braces && matches!(*byte, b'|' | b'}'));
        escaped = !escaped && *byte == b'%';
        if is_mark {
            (in_braces, in_other) = (*byte != b'}', *byte == b'|');
        }
        if is_mark || in_other {
            *byte = b' ';
        }
    }
}

fn blank_comments(bytes: &mut [u8]) {
    let mut at = 0;
    let may_start_one = |byte: &u8| matches!(byte, b';' | b'/' | b'#' | b'"');
    while let Some(plain) = bytes[at..].iter().position(may_start_one) {
        at += plain;
        let rest = &bytes[at..];
        let line = || memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let starts_line =
            || bytes[..at].iter().rfind(|byte| !b" \t".contains(byte)).is_none_or(|byte| *byte == b'\n');
        let (length, is_comment) = match rest {
            [b';', ..] | [b'/', b'/', ..] => (line(), true),
            [b'#', ..] if starts_line() => (line(), true),
            [b'/', b'*', body @ ..] => {
                (memchr::memmem::find(body, b"*/").map_or(rest.len(), |end| end + "/**/".len()), true)
            }
            [b'"', ..] => (string_length(rest), false),
            _ => (1, false),
        };
        if is_comment {
            bytes[at..at + length].fill(b' ');
        }
        at += length;
    }
}

/// Up to the closing quote, or else the end of the line.
fn string_length(string: &[u8]) -> usize {
    let mut at = 1;
    while string.get(at).is_some_and(|byte| !b"\"\n".contains(byte)) {
        at += if string[at] == b'\\' { 2 } else { 1 };
    }
    string.len().min(at + 1)
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$' | '@' | '?')
}

/// The name that `text` starts with, which may hold `%=`, `%?`, `%0`, `\argument` and `\()`, and what follows it.
pub fn first_word(text: &str) -> (&str, &str) {
    let (bytes, mut end) = (text.as_bytes(), 0);
    loop {
        end += match bytes[end..] {
            [byte, ..] if is_name_char(byte.into()) => 1,
            [b'%', b'=' | b'?', ..] => 2,
            [b'\\', b'(', b')', ..] => 3,
            [b'%' | b'\\', ..] => 1,
            _ => return (&text[..end], text[end..].trim_start()),
        };
    }
}

/// What follows the label that the text starts with.
fn after_label(text: &str) -> Option<&str> {
    let after_name = match text.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
        Some((_, rest)) => rest.trim_start(),
        None => first_word(text).1,
    };
    after_name.strip_prefix(':').map(str::trim_start)
}

pub fn without_labels(line: &str) -> &str {
    std::iter::successors(Some(line.trim_start()), |rest| after_label(rest)).last().unwrap_or_default()
}

pub fn lower_case(word: &str) -> Cow<'_, str> {
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        word.to_ascii_lowercase().into()
    } else {
        word.into()
    }
}

pub fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(text)
}
