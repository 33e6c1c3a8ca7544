//! Reads what follows a mnemonic: operands, modifiers, and the words in them that only some GPUs know.
//!
//! The reading is the same for every GPU. What cannot be told, such as an operand of an `asm` statement whose type is
//! not known, becomes [`Value::Unknown`], which suits every form.

use std::borrow::Cow;
use std::ops::Range;

use super::expression::{self, Number, Symbols};
use super::fields::Packed;
use super::kind::{File, Kind};
use super::registers::{self, Register};
use super::statements::{first_word, is_name_char, lower_case};
use super::words;
use crate::since;

const WRAPPERS: [&str; 3] = ["neg", "abs", "sext"];

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Register(Register),
    /// `[v0, v3]`, the address of an image.
    List {
        length: usize,
        /// In all its elements, if each is known.
        registers: Option<u32>,
        ends_in_tuple: bool,
        is_consecutive: bool,
    },
    /// `off`, `attr0.x` or the like.
    Keyword(Kind),
    Integer(i64),
    Float(f64),
    /// A number whose value is not known.
    Expression,
    /// An expression with a name that is not defined so far, which is left to the linker.
    Symbol,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub range: Range<usize>,
    pub value: Value,
    /// `neg` for `-v0`, `abs` for `|v0|`, and `sext`.
    pub wrappers: Vec<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Modifier {
    /// Of its name.
    pub range: Range<usize>,
    pub key: String,
    pub has_value: bool,
    /// For a list such as `[0,1]`, its elements as bits.
    pub value: Option<i64>,
}

impl Modifier {
    pub fn new(range: Range<usize>, key: &str, has_value: bool, value: Option<i64>) -> Self {
        Self { range, key: key.to_owned(), has_value, value }
    }
}

/// What is wrong on every GPU.
#[derive(Clone, Debug)]
pub struct Error {
    pub range: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

/// A word to look up in the table of words.
#[derive(Clone, Debug)]
pub struct Word {
    pub range: Range<usize>,
    pub text: String,
    pub value: Option<i64>,
}

/// The ranges are in the text of the statement.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub operands: Vec<Operand>,
    pub modifiers: Vec<Modifier>,
    pub words: Vec<Word>,
    /// The reading ends there.
    pub error: Option<Error>,
    /// Whether the error is that a number is needed, and an undefined name stands for it.
    pub lacks_value: bool,
    /// Some of the text was not understood, so there may be more operands and modifiers.
    pub is_partial: bool,
}

impl Reading {
    pub fn modifier(&self, key: &str) -> Option<&Modifier> {
        self.modifiers.iter().find(|modifier| modifier.key == key)
    }
}

/// Reads the instruction in `text[within]`, as that version of Clang does.
pub fn read(text: &str, within: Range<usize>, symbols: &mut dyn Symbols, version: u8) -> Reading {
    let text = &text[..within.end];
    let (mnemonic, rest) = first_word(text[within.start..].trim_start());
    let mut reader =
        Reader { text, rest, mnemonic: lower_case(mnemonic), symbols, version, reading: Reading::default() };
    let is_read = !rest.contains('\\') && reader.all().is_some();
    Reading { is_partial: !is_read, ..reader.reading }
}

/// Each method that returns `None` has met an error, or text that it does not understand.
pub(super) struct Reader<'a> {
    text: &'a str,
    pub rest: &'a str,
    pub mnemonic: Cow<'a, str>,
    pub symbols: &'a mut dyn Symbols,
    pub version: u8,
    pub reading: Reading,
}

impl<'a> Reader<'a> {
    pub fn at(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.text[..self.at()].trim_end().len().max(start)
    }

    pub fn follows_comma(&self) -> bool {
        self.text[..self.at()].trim_end().ends_with(',')
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).inspect(|rest| self.rest = rest.trim_start()).is_some()
    }

    pub fn is_at_call(&self) -> bool {
        let (name, after) = first_word(self.rest);
        name.starts_with(char::is_alphabetic) && after.starts_with('(')
    }

    /// Reads `name(`.
    pub fn eat_call(&mut self, name: &str) -> bool {
        let is_there = self.rest.strip_prefix(name).is_some_and(|rest| rest.trim_start().starts_with('('));
        is_there && self.eat(name) && self.eat("(")
    }

    pub fn expect(&mut self, text: &str, error: &str) -> Option<()> {
        if self.eat(text) { Some(()) } else { self.malformed(self.at(), error) }
    }

    pub fn name(&mut self, error: &str) -> Option<&'a str> {
        let name = first_word(self.rest).0;
        if !name.starts_with(char::is_alphabetic) {
            return self.malformed(self.at(), error);
        }
        self.eat(name);
        Some(name)
    }

    pub fn note_word(&mut self, start: usize, text: &str, value: Option<i64>) {
        self.reading.words.push(Word { range: self.since(start), text: text.to_owned(), value });
    }

    pub fn fail<T>(&mut self, start: usize, message: &str) -> Option<T> {
        self.reading.error =
            Some(Error { range: self.since(start), message: message.to_owned(), help: None });
        None
    }

    pub fn fail_with_help<T>(&mut self, start: usize, message: &str, help: String) -> Option<T> {
        self.reading.error =
            Some(Error { range: self.since(start), message: message.to_owned(), help: Some(help) });
        None
    }

    /// An error in the syntax, which counts only if no part of the text is unknown.
    pub fn malformed<T>(&mut self, start: usize, message: &str) -> Option<T> {
        let is_register =
            |after_percent: &str| after_percent.trim_start_matches(char::is_numeric).starts_with('@');
        if self.text.split('%').skip(1).all(is_register) { self.fail(start, message) } else { None }
    }

    fn expression(&mut self) -> Option<Number> {
        match expression::prefix(self.rest, self.symbols) {
            Ok((value, rest)) => {
                self.rest = rest.trim_start();
                Some(value)
            }
            Err(message) => self.malformed(self.at(), message),
        }
    }

    /// A number that the assembler must know at once. The inner `None` is for one that is not known here.
    pub fn absolute(&mut self) -> Option<Option<i64>> {
        self.absolute_or("expected absolute expression")
    }

    pub fn absolute_or(&mut self, error: &str) -> Option<Option<i64>> {
        let (start, name) = (self.at(), first_word(self.rest).0);
        let is_register = !name.is_empty() && !name.contains('%') && registers::starts_with_one(self.rest);
        if is_register && !self.symbols.is_defined(name) {
            self.eat(name);
            return self.fail_with_help(start, error, "this takes a number, and no register".to_owned());
        }
        let number = self.expression()?;
        if number != Number::Undefined {
            return Some(number.known());
        }
        if self.text[start..self.at()].contains('%') {
            let help = "this takes a number, so its constraint must be \"n\" or \"i\"".to_owned();
            return self.fail_with_help(start, error, help);
        }
        self.reading.lacks_value = true;
        self.fail(start, error)
    }

    fn all(&mut self) -> Option<()> {
        while !self.rest.is_empty() {
            if !self.modifier()? {
                let (start, mut wrappers) = (self.at(), Vec::new());
                let value = match Packed::of(&self.mnemonic, self.reading.operands.len()) {
                    Some(packed) => self.packed(packed)?,
                    None => self.wrapped_value(&mut wrappers)?,
                };
                self.reading.operands.push(Operand { range: self.since(start), value, wrappers });
            }
            self.eat(",");
        }
        Some(())
    }

    /// `-|v0|`, `sext(v0)`
    fn wrapped_value(&mut self, wrappers: &mut Vec<&'static str>) -> Option<Value> {
        let negated = self.rest.strip_prefix('-').map(str::trim_start);
        if negated.is_some_and(|rest| rest.starts_with('-')) && self.mnemonic.ends_with("f32") {
            return self.malformed(self.at(), "invalid syntax, expected 'neg' modifier");
        }
        let negates = negated.is_some_and(|rest| {
            rest.starts_with('|') || first_word(rest).0 == "abs" || registers::starts_with_one(rest)
        });
        let (wrapper, closer, error) = match WRAPPERS.into_iter().find(|name| self.eat_call(name)) {
            _ if wrappers.len() > WRAPPERS.len() => {
                return self.malformed(self.at(), "failed parsing operand.");
            }
            Some(name) => (name, ")", "expected closing parentheses"),
            None if negates && self.eat("-") => ("neg", "", ""),
            None if self.eat("|") => ("abs", "|", "expected vertical bar"),
            None => return self.value(wrappers.last() == Some(&"abs")),
        };
        wrappers.push(wrapper);
        let value = self.wrapped_value(wrappers)?;
        self.expect(closer, error).map(|()| value)
    }

    /// Between bars, `|` ends a number.
    fn value(&mut self, may_be_between_bars: bool) -> Option<Value> {
        let (start, name) = (self.at(), first_word(self.rest).0);
        if self.mnemonic.starts_with("exp") && self.reading.operands.is_empty() {
            return self.export_target(name);
        }
        let is_unknown_half =
            self.version < since::READS_HALF_REGISTERS && name.contains('.') && !name.contains('%');
        if registers::starts_with_one(self.rest) && !is_unknown_half {
            return registers::read(self);
        }
        if let Some(kind) = keyword(name) {
            self.eat(name);
            if let Some(message) = attribute_error(name, self.version).filter(|_| kind == Kind::ATTRIBUTE) {
                return self.malformed(start, message);
            }
            return Some(Value::Keyword(kind));
        }
        if let Some((value, rest)) = float(self.rest) {
            self.rest = rest.trim_start();
            return Some(Value::Float(value));
        }
        if let Some(function) = words::LITERAL_FUNCTIONS.into_iter().find(|name| self.eat_call(name)) {
            return self.forced_literal(start, function);
        }
        let is_placeholder = name.contains('%') || self.rest.starts_with("-%");
        let number = match self.rest.split_once('|').filter(|_| may_be_between_bars) {
            Some((inner, _)) if !inner.contains(')') => {
                self.eat(inner);
                expression::evaluate(inner, self.symbols).map_or(Number::Unknown, Number::Known)
            }
            _ => self.expression()?,
        };
        Some(match number {
            Number::Known(value) => Value::Integer(value),
            Number::Unknown if is_placeholder => Value::Unknown,
            Number::Unknown => Value::Expression,
            Number::Undefined => Value::Symbol,
        })
    }

    fn export_target(&mut self, name: &str) -> Option<Value> {
        let start = self.at();
        self.eat(name);
        let target = if name == "pos4" { name } else { name.trim_end_matches(char::is_numeric) };
        let count = match target {
            "mrtz" | "null" | "prim" | "pos4" => None,
            "mrt" => Some(8),
            "pos" => Some(4),
            "param" => Some(32),
            "dual_src_blend" => Some(2),
            _ => Some(0),
        };
        if count.is_some_and(|count| !name[target.len()..].parse::<u8>().is_ok_and(|it| it < count)) {
            return self.malformed(start, "invalid exp target");
        }
        self.note_word(start, &format!("exp {target}"), None);
        Some(Value::Keyword(Kind::Word("mrt0")))
    }

    /// What follows `lit(`.
    fn forced_literal(&mut self, start: usize, function: &str) -> Option<Value> {
        // A scalar instruction passes over `lit64` where the GPU lacks it.
        self.note_word(start, if self.mnemonic.starts_with("s_") { "lit" } else { function }, None);
        match float(self.rest) {
            Some((_, rest)) => self.rest = rest.trim_start(),
            None if registers::starts_with_one(self.rest) => {
                return self.fail(self.at(), "expected immediate with lit modifier");
            }
            None => drop(self.expression()?),
        }
        self.expect(")", "expected closing parentheses").map(|()| Value::Expression)
    }
}

fn keyword(name: &str) -> Option<Kind> {
    match name {
        "off" => Some(Kind::Word("off")),
        "p0" | "p10" | "p20" => Some(Kind::Word("p10")),
        _ => {
            (name.starts_with("attr") && name.contains('.') && !name.contains('_')).then_some(Kind::ATTRIBUTE)
        }
    }
}

/// For `attr0.x`.
fn attribute_error(name: &str, version: u8) -> Option<&'static str> {
    let (number, channel) = name.strip_prefix("attr")?.rsplit_once('.')?;
    match number.parse::<u8>() {
        _ if !matches!(channel, "x" | "y" | "z" | "w") => {
            Some("invalid or missing interpolation attribute channel")
        }
        Err(_) => Some("invalid or missing interpolation attribute number"),
        Ok(number) if number <= if version < since::HAS_33_ATTRIBUTES { 63 } else { 32 } => None,
        Ok(_) => Some("out of bounds interpolation attribute number"),
    }
}

/// `-0.5` or `1e-3`, and what follows it.
fn float(text: &str) -> Option<(f64, &str)> {
    let digits = text.strip_prefix('-').unwrap_or(text).trim_start();
    let mut rest = digits.trim_start_matches(is_name_char);
    if digits[..digits.len() - rest.len()].ends_with(['e', 'E']) && rest.starts_with(['-', '+']) {
        rest = rest[1..].trim_start_matches(char::is_numeric);
    }
    let number = &digits[..digits.len() - rest.len()];
    let is_float =
        number.starts_with(|c: char| c.is_ascii_digit() || c == '.') && number.contains(['.', 'e', 'E']);
    let value: f64 = number.parse().ok().filter(|_| is_float)?;
    Some((if text.starts_with('-') { -value } else { value }, rest))
}

impl Operand {
    pub fn register(&self) -> Option<&Register> {
        if let Value::Register(register) = &self.value { Some(register) } else { None }
    }

    pub fn may_be(&self, kind: Kind) -> bool {
        self.value == Value::Unknown || self.register().is_some_and(|register| register.kind == kind)
    }

    /// The first register and how many there are, of vector registers whose numbers are known.
    pub fn vectors(&self) -> Option<(u32, u32)> {
        match *self.register()? {
            Register { kind: Kind::Registers(File::Vector | File::Accumulator, count), first, .. } => {
                Some((first?, count))
            }
            _ => None,
        }
    }
}
