//! Tells the modifiers among an instruction's operands from symbols of the same name.

use super::statements::is_name_char;

/// The modifiers without a value that some GPU lacks.
const FLAGS: [&str; 9] = ["dlc", "glc", "lds", "nt", "row_half_mirror", "row_mirror", "sc0", "sc1", "slc"];

/// Flags that are likely names for a symbol too. After a comma, where either can stand, they count as one.
const AMBIGUOUS_FLAGS: [&str; 2] = ["lds", "nt"];

/// Each modifier's name, with its offset.
pub fn modifiers(operands: &str) -> impl Iterator<Item = (usize, &str)> {
    let (mut next, mut depth) = (0, 0);
    operands.split_inclusive(|c| !is_name_char(c)).filter_map(move |piece| {
        let (start, word, is_outermost) = (next, piece.trim_end_matches(|c| !is_name_char(c)), depth == 0);
        next += piece.len();
        depth += i32::from(piece.ends_with(['[', '('])) - i32::from(piece.ends_with([']', ')']));
        let (before, after) = (&operands[..start], &operands[start + word.len()..]);
        (is_outermost && word.starts_with(char::is_alphabetic) && is_modifier(before, word, after))
            .then_some((start, word))
    })
}

fn is_modifier(before: &str, word: &str, after: &str) -> bool {
    let has_value = after.trim_start().starts_with(':');
    if !has_value && !FLAGS.contains(&word) {
        return false;
    }
    match before.trim_end().chars().next_back() {
        None | Some(',') => !AMBIGUOUS_FLAGS.contains(&word),
        // `|` closes an absolute value.
        Some('|') => has_value || word.ends_with("_mirror"),
        Some(last) => is_name_char(last) || matches!(last, ']' | ')'),
    }
}
