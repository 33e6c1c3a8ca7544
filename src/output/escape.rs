//! Keeps users' text from acting as anything but text. Each format adds the escapes of its own markup.

use std::borrow::Cow;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

/// Spells out the characters that would move a terminal's cursor or reorder its text.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Nearly all text is plain, and without an early exit this loop is vectorised.
    let is_plain = text.bytes().fold(true, |so_far, byte| so_far & matches!(byte, b' '..=b'~'));
    if is_plain || !text.contains(is_unprintable) {
        return text.into();
    }
    let spell = |c: char| if is_unprintable(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
}

fn is_unprintable(character: char) -> bool {
    let breaks_or_reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    breaks_or_reorders || (character.is_control() && character != '\t')
}

/// [`printable`] text for a log. The runner of GitHub Actions takes `##[` for a command anywhere in a line.
pub fn log_line(text: &str) -> String {
    printable(text).replace("##[", "##\\[")
}

pub fn escape_markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '!' | '$' | '@' | ':' => format!("\\{c}"),
        _ => c.to_string(),
    };
    printable(text).chars().map(escape).collect()
}

/// A `file:` URI for an absolute path, and a relative reference for any other.
pub fn file_uri(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes();
    uri_of_names(bytes.split(|&byte| std::path::is_separator(byte.into())), path.is_absolute())
}

/// `names` are the parts of a path between its separators, so two empty ones precede a server.
fn uri_of_names<'a>(names: impl Iterator<Item = &'a [u8]>, is_absolute: bool) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

    let location = names.map(|name| percent_encode(name, ESCAPED).to_string()).collect::<Vec<_>>().join("/");
    match location.as_bytes() {
        _ if !is_absolute => location,
        [b'/', b'/', ..] => format!("file:{location}"),
        [b'/', ..] => format!("file://{location}"),
        _ => format!("file:///{}", location.replacen("%3A", ":", 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_become_uris() {
        let uri = |path: &str| uri_of_names(path.as_bytes().split(|&byte| byte == b'\\'), true);
        assert_eq!(uri(r"C:\my src\k.hip"), "file:///C:/my%20src/k.hip");
        assert_eq!(uri(r"\\host\share\k.hip"), "file://host/share/k.hip");
    }

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(printable("é\x1b[2J\n\u{202e}\t"), "é\\u{1b}[2J\\n\\u{202e}\t");
    }
}
