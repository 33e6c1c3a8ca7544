//! Evaluates `ifeq` and its like, for a HIP build on Linux.

use super::first_word;
use super::variables::{Variables, split_outside_brackets};
use crate::project::build::{Truth, UNKNOWN, is_true};
use crate::project::platform::Platform;

/// An empty condition is that of a plain `else`.
pub fn evaluate(condition: &str, variables: &Variables) -> Truth {
    let (keyword, rest) = first_word(condition);
    let is_defined = || !compare(&format!("$({rest})"), "", variables);
    let is_equal = || operands(rest).map_or(Truth::Maybe, |(left, right)| compare(left, right, variables));
    match keyword {
        "ifdef" => is_defined(),
        "ifndef" => !is_defined(),
        "ifeq" => is_equal(),
        "ifneq" => !is_equal(),
        _ => Truth::Yes,
    }
}

/// From `(a, b)` or `"a" "b"`.
fn operands(text: &str) -> Option<(&str, &str)> {
    match text.strip_prefix('(') {
        Some(inner) => split_outside_brackets(inner.strip_suffix(')')?, &[',']),
        None => text.split_once(' '),
    }
}

/// A choice such as `($(GPU), hip)` or `($(USE_CUDA), 1)` is made for HIP, whatever its default.
fn compare(left: &str, right: &str, variables: &Variables) -> Truth {
    let [left, right] = [left, right].map(|side| side.trim().trim_matches(['"', '\'']));
    let (variable, value) = if left.contains('$') { (left, right) } else { (right, left) };
    if let Some(platform) = Platform::named(value) {
        return (platform == Platform::Amd).into();
    }
    if value == "Linux" {
        return Truth::Yes;
    }
    let name = variable.trim_start_matches("$(strip ").trim_matches(['$', '(', ')', '{', '}']);
    let is_switch = !name.contains(' ') && (!is_true(value) || is_on(value));
    if let Some(platform) = Platform::switched_on_by(name).filter(|_| is_switch) {
        return ((platform == Platform::Amd) == is_on(value)).into();
    }
    let [left, right] = [left, right].map(|side| variables.expand(side));
    if left.contains(UNKNOWN) || right.contains(UNKNOWN) {
        Truth::Maybe
    } else {
        (left.trim() == right.trim()).into()
    }
}

fn is_on(value: &str) -> bool {
    ["1", "on", "true", "y", "yes"].iter().any(|word| value.eq_ignore_ascii_case(word))
}
