//! The assembler's integer expressions, whose precedence is not C's and whose comparisons give -1 for true.

use super::binding::starts_with_placeholder;
use super::messages::INVALID_OPERAND;
use super::modifier_names::is_listed;
use super::statements::{first_word, is_name_char};

const NESTING_LIMIT: usize = 64;

/// With their precedence; an operator comes before the shorter ones that it starts with.
const OPERATORS: [(&str, u8); 20] = [
    ("||", 1),
    ("&&", 2),
    ("<<", 6),
    (">>", 6),
    ("==", 3),
    ("!=", 3),
    ("<>", 3),
    ("<=", 3),
    (">=", 3),
    ("<", 3),
    (">", 3),
    ("+", 4),
    ("-", 4),
    ("|", 5),
    ("^", 5),
    ("&", 5),
    ("!", 5),
    ("*", 6),
    ("/", 6),
    ("%", 6),
];

/// The assembler's own functions, whose values are left open here.
const FUNCTIONS: &str = "alignto extrasgprs instprefsize max min occupancy or totalnumvgprs";

/// What an expression comes to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Known(i64),
    /// The assembler may know it.
    Unknown,
    /// It needs a name that nothing so far defines.
    Undefined,
}

impl Number {
    pub fn known(self) -> Option<i64> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    fn map(self, change: fn(i64) -> i64) -> Self {
        self.known().map_or(self, |value| Self::Known(change(value)))
    }
}

/// The symbols of the text so far.
pub trait Symbols {
    fn value(&mut self, name: &str) -> Number;
    fn is_defined(&self, name: &str) -> bool;
}

/// `None` if the text is malformed or needs a symbol whose value is not known.
pub fn evaluate(text: &str, symbols: &mut dyn Symbols) -> Option<i64> {
    prefix(text, symbols).ok().filter(|(_, rest)| rest.trim().is_empty())?.0.known()
}

/// The expression that `text` starts with and what follows it, or the assembler's error.
pub fn prefix<'a>(text: &'a str, symbols: &mut dyn Symbols) -> Result<(Number, &'a str), &'static str> {
    let mut reader = Reader { rest: text, symbols };
    Ok((reader.binary(0, 0)?, reader.rest))
}

struct Reader<'a, 's> {
    rest: &'a str,
    symbols: &'s mut dyn Symbols,
}

type Parsed = Result<Number, &'static str>;

impl Reader<'_, '_> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.trim_start().strip_prefix(text).inspect(|rest| self.rest = rest).is_some()
    }

    fn operator(&self) -> Option<(&'static str, u8)> {
        let rest = self.rest.trim_start();
        if !rest.starts_with(['|', '&', '<', '>', '=', '!', '+', '-', '^', '*', '/', '%']) {
            return None;
        }
        OPERATORS
            .into_iter()
            .find(|(operator, _)| rest.starts_with(operator) && !starts_with_placeholder(rest))
    }

    fn binary(&mut self, above: u8, depth: usize) -> Parsed {
        let mut left = self.unary(depth)?;
        while let Some((operator, precedence)) = self.operator().filter(|&(_, it)| it > above) {
            self.eat(operator);
            left = match (left, self.binary(precedence, depth)?) {
                (Number::Known(left), Number::Known(right)) => {
                    apply(operator, left, right).map_or(Number::Unknown, Number::Known)
                }
                (Number::Undefined, _) | (_, Number::Undefined) => Number::Undefined,
                _ => Number::Unknown,
            };
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Parsed {
        let text = self.rest.trim_start();
        let Some(rest) = text.strip_prefix(['(', '[', '-', '+', '~', '!']) else { return self.primary() };
        if depth == NESTING_LIMIT {
            self.rest = "";
            return Ok(Number::Unknown);
        }
        self.rest = rest;
        match text.as_bytes()[0] {
            b'(' => self.enclosed(")", "expected ')'", depth),
            b'[' => self.enclosed("]", "expected ']' in brackets expression", depth),
            b'-' => Ok(self.unary(depth + 1)?.map(i64::wrapping_neg)),
            b'~' => Ok(self.unary(depth + 1)?.map(|value| !value)),
            b'!' => Ok(self.unary(depth + 1)?.map(|value| i64::from(value == 0))),
            _ => self.unary(depth + 1),
        }
    }

    /// A relocation may follow, as in `(table + 4)@rel32@lo`.
    fn enclosed(&mut self, closer: &str, error: &'static str, depth: usize) -> Parsed {
        let value = self.binary(0, depth + 1)?;
        if !self.eat(closer) && (value != Number::Unknown || !self.rest.is_empty()) {
            return Err(error);
        }
        if self.rest.starts_with('@') {
            self.rest = self.rest.trim_start_matches(is_name_char);
        }
        Ok(value)
    }

    /// A number, a character, a symbol, an operand of an `asm` statement, or a call such as `max(a, b)`.
    fn primary(&mut self) -> Parsed {
        let text = self.rest.trim_start();
        if let Some(quote @ ('"' | '\'')) = text.chars().next() {
            let (inner, rest) = text[1..].split_once(quote).ok_or("unterminated string constant")?;
            self.rest = rest;
            return Ok(match inner.as_bytes() {
                &[byte] if quote == '\'' => Number::Known(byte.into()),
                _ => Number::Unknown,
            });
        }
        self.rest = text.trim_start_matches(is_name_char);
        // `v%?` is one word, whatever the operand turns out to be.
        if text.starts_with('%') || starts_with_placeholder(self.rest) {
            let word;
            (word, self.rest) = first_word(text);
            return Ok(if word.contains('@') { Number::Undefined } else { Number::Unknown });
        }
        let word = &text[..text.len() - self.rest.len()];
        if word.is_empty() {
            return Err("unknown token in expression");
        }
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            return number(word);
        }
        if !self.rest.trim_start().starts_with('(') || !is_listed(FUNCTIONS, word) {
            return Ok(self.symbols.value(word));
        }
        let mut depth = 0;
        let closes = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0 && c == ')'
        };
        self.rest = self.rest.split_once(closes).ok_or("expected ')'")?.1;
        Ok(Number::Unknown)
    }
}

fn number(word: &str) -> Parsed {
    let bare = word.trim_end_matches(['l', 'L']).trim_end_matches(['u', 'U']);
    let (digits, radix) = match bare.as_bytes() {
        [b'0', b'x' | b'X', _, ..] => (&bare[2..], 16),
        [b'0', b'b' | b'B', _, ..] => (&bare[2..], 2),
        [b'0', ..] => (bare, 8),
        _ => (bare, 10),
    };
    if let Ok(value) = u64::from_str_radix(digits, radix) {
        return Ok(Number::Known(value.cast_signed()));
    }
    // `1b` and `1f` are labels. A float stands for its bits.
    let is_label = word.strip_suffix(['b', 'f']).is_some_and(|it| it.parse::<u32>().is_ok());
    let is_float = word.trim_end_matches(['e', 'E']).parse::<f64>().is_ok() && word.contains(['.', 'e', 'E'])
        || radix == 16 && word.contains(['p', 'P']);
    match word.parse::<f64>() {
        Ok(float) if is_float => Ok(Number::Known(float.to_bits().cast_signed())),
        _ if is_label || is_float => Ok(Number::Unknown),
        _ => Err(INVALID_OPERAND),
    }
}

fn apply(operator: &str, left: i64, right: i64) -> Option<i64> {
    let truth = |holds: bool| -i64::from(holds);
    Some(match operator {
        "||" => i64::from(left != 0 || right != 0),
        "&&" => i64::from(left != 0 && right != 0),
        "==" => truth(left == right),
        "!=" | "<>" => truth(left != right),
        "<" => truth(left < right),
        "<=" => truth(left <= right),
        ">" => truth(left > right),
        ">=" => truth(left >= right),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "|" => left | right,
        "!" => left | !right,
        "^" => left ^ right,
        "&" => left & right,
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        "<<" => left.checked_shl(right.try_into().ok()?)?,
        _ => left.cast_unsigned().checked_shr(right.try_into().ok()?)?.cast_signed(),
    })
}
