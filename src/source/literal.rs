//! The values of numeric, character and string literals.

/// An integer literal taken apart.
pub struct IntegerLiteral<'t> {
    /// `None` if it has no digits, or does not fit.
    pub value: Option<u64>,
    pub radix: u32,
    pub suffix: &'t str,
}

/// `None` for a floating-point literal.
pub fn integer(spelling: &str) -> Option<IntegerLiteral<'_>> {
    let (radix, rest) = match spelling.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &spelling[2..]),
        [b'0', b'b' | b'B', ..] => (2, &spelling[2..]),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    let (digits, suffix) = split_digits(rest, radix.max(10));
    if suffix.starts_with(['.', 'e', 'E', 'p', 'P']) {
        return None;
    }
    let value = digits.chars().filter(|&digit| digit != '\'').try_fold(0u64, |value, digit| {
        value.checked_mul(radix.into())?.checked_add(digit.to_digit(radix)?.into())
    });
    Some(IntegerLiteral { value: value.filter(|_| !digits.is_empty()), radix, suffix })
}

/// The value and suffix of a floating-point literal.
pub fn float(spelling: &str) -> Option<(f64, &str)> {
    let hex = spelling.strip_prefix("0x").or_else(|| spelling.strip_prefix("0X"));
    let (radix, markers) = if hex.is_some() { (16, ['p', 'P']) } else { (10, ['e', 'E']) };
    let (whole, rest) = split_digits(hex.unwrap_or(spelling), radix);
    let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), |rest| split_digits(rest, radix));
    let (exponent, suffix) = match rest.strip_prefix(markers) {
        Some(signed) => {
            let (_, suffix) = split_digits(signed.trim_start_matches(['+', '-']), 10);
            (&signed[..signed.len() - suffix.len()], suffix)
        }
        None => ("0", rest),
    };
    if hex.is_none() {
        return Some((spelling[..spelling.len() - suffix.len()].replace('\'', "").parse().ok()?, suffix));
    }
    let digits = whole.chars().chain(fraction.chars()).filter_map(|digit| digit.to_digit(16));
    let mantissa = digits.fold(0.0, |value, digit| value * 16.0 + f64::from(digit));
    let fraction_bits = 4 * fraction.chars().filter(char::is_ascii_hexdigit).count() as i32;
    let power = exponent.parse::<i32>().ok()?.saturating_sub(fraction_bits);
    // In two steps, as the power alone may be out of range.
    Some((mantissa * 2f64.powi(power / 2) * 2f64.powi(power - power / 2), suffix))
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.find(|it: char| !it.is_digit(radix) && it != '\'').unwrap_or(text.len()))
}

/// A character or string literal taken apart: `prefix"content"suffix`.
pub struct Quoted<'t> {
    pub prefix: &'t str,
    content: &'t str,
    pub suffix: &'t str,
}

impl<'t> Quoted<'t> {
    pub fn new(spelling: &'t str, quote: char) -> Self {
        let (prefix, rest) = spelling.split_once(quote).unwrap_or_default();
        let (content, suffix) = rest.rsplit_once(quote).unwrap_or((rest, ""));
        Self { prefix, content, suffix }
    }

    /// The value of a character literal.
    pub fn character(&self) -> i64 {
        let codes: Vec<u32> = self.units().map(|(code, _)| code).collect();
        match (self.prefix, &codes[..]) {
            ("", &[code]) => i64::from(code as i8),
            ("", _) => codes.iter().fold(0, |bits: i32, &code| bits << 8 | i32::from(code as u8)).into(),
            ("L", &[.., code]) => i64::from(code as i32),
            _ => codes.last().map_or(0, |&code| code.into()),
        }
    }

    /// Appends the bytes of a string literal.
    pub fn decode_into(&self, bytes: &mut Vec<u8>) {
        if self.prefix.ends_with('R') {
            let (delimiter, rest) = self.content.split_once('(').unwrap_or_default();
            let text = rest.strip_suffix(delimiter).and_then(|rest| rest.strip_suffix(')')).unwrap_or(rest);
            return bytes.extend(text.replace("\r\n", "\n").bytes());
        }
        for (code, is_byte) in self.units() {
            match char::from_u32(code).filter(|_| !is_byte) {
                Some(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                None => bytes.push(code as u8),
            }
        }
    }

    /// Each character's code, and whether an octal or `\x` escape gave it.
    fn units(&self) -> impl Iterator<Item = (u32, bool)> {
        let mut rest = self.content.chars().peekable();
        std::iter::from_fn(move || {
            let first = rest.next()?;
            if first != '\\' {
                return Some((first.into(), false));
            }
            let (radix, most_digits, is_byte) = match rest.next_if(|it| !it.is_digit(8)) {
                None => (8, 3, true),
                Some('x') => (16, 8, true),
                Some('u') => (16, 4, false),
                Some('U') => (16, 8, false),
                Some(letter) => return Some((escaped(letter).into(), false)),
            };
            let digits = std::iter::from_fn(|| rest.next_if(|it| it.is_digit(radix))?.to_digit(radix));
            Some((digits.take(most_digits).fold(0, |code, digit| code * radix + digit), is_byte))
        })
    }
}

/// What a backslash makes of a letter.
fn escaped(letter: char) -> char {
    match letter {
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        _ => letter,
    }
}
