//! The symbols of one run of the assembler, and the conditions that read them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Doubt;
use super::conditionals::Truth;
use super::expression::{Number, Symbols, evaluate};
use crate::toolchain::IsaVersion;

#[derive(Default)]
pub struct SymbolTable {
    /// `None` for a symbol that is defined but whose value is not known.
    values: FxHashMap<String, Option<i64>>,
    /// Those that were set in doubt, and may be defined.
    doubtful: FxHashSet<String>,
    /// Whether no symbol comes from elsewhere.
    is_complete: bool,
    isa: Option<IsaVersion>,
    /// Whether a symbol that holds the instruction set's version was read.
    pub depends_on_processor: bool,
    /// The last name that was read and is not defined.
    pub undefined_name: Option<String>,
}

impl SymbolTable {
    pub fn new(processor: Option<&str>, is_complete: bool) -> Self {
        Self { is_complete, isa: processor.map(IsaVersion::of), ..Self::default() }
    }

    pub fn assign(&mut self, name: &str, expression: &str, doubt: Doubt) {
        let value = self.evaluate(expression);
        self.define(name, value, doubt);
    }

    pub fn define(&mut self, name: &str, value: Option<i64>, doubt: Doubt) {
        if doubt.is_some() {
            self.values.remove(name);
            self.doubtful.insert(name.to_owned());
        } else if let Some(known) = self.values.get_mut(name) {
            *known = value;
        } else {
            self.values.insert(name.to_owned(), value);
        }
    }

    /// After statements were passed over that may have set any of them.
    pub fn forget(&mut self) {
        self.values.clear();
        self.is_complete = false;
    }

    pub fn evaluate(&mut self, expression: &str) -> Option<i64> {
        evaluate(expression, self)
    }

    /// `kind` is what follows `.if`.
    pub fn condition(&mut self, kind: &str, operands: &str) -> Truth {
        let is_literal = !operands.contains('%');
        let same_text = || operands.split_once(',').filter(|_| is_literal).map(|(a, b)| a.trim() == b.trim());
        Some(match kind {
            "" | "ne" => self.evaluate(operands)? != 0,
            "eq" => self.evaluate(operands)? == 0,
            "ge" => self.evaluate(operands)? >= 0,
            "gt" => self.evaluate(operands)? > 0,
            "le" => self.evaluate(operands)? <= 0,
            "lt" => self.evaluate(operands)? < 0,
            "b" => operands.is_empty(),
            "nb" => !operands.is_empty(),
            "c" | "eqs" => same_text()?,
            "nc" | "nes" => !same_text()?,
            "def" => self.has(operands)?,
            "ndef" | "notdef" => !self.has(operands)?,
            _ => return None,
        })
    }

    fn has(&mut self, name: &str) -> Truth {
        if self.is_defined(name) {
            Some(true)
        } else {
            (self.missing(name) == Number::Undefined).then_some(false)
        }
    }

    /// What a name stands for that has no entry.
    fn missing(&mut self, name: &str) -> Number {
        // The assembler's own symbols start with a dot, as local labels do, or are the operands of `s_version`.
        let is_predefined =
            name.starts_with('.') && !name.starts_with(".L") || name.starts_with("UC_VERSION_");
        if is_predefined || self.doubtful.contains(name) {
            return Number::Unknown;
        }
        self.undefined_name = Some(name.to_owned());
        if self.is_complete { Number::Undefined } else { Number::Unknown }
    }
}

impl Symbols for SymbolTable {
    fn value(&mut self, name: &str) -> Number {
        let part: fn(IsaVersion) -> Option<u32> = match name {
            ".amdgcn.gfx_generation_number" | ".option.machine_version_major" => |isa| Some(isa.major),
            ".amdgcn.gfx_generation_minor" | ".option.machine_version_minor" => |isa| isa.minor,
            ".amdgcn.gfx_generation_stepping" | ".option.machine_version_stepping" => |isa| isa.stepping,
            _ if let Some(value) = self.values.get(name) => {
                return value.map_or(Number::Unknown, Number::Known);
            }
            _ => return self.missing(name),
        };
        self.depends_on_processor = true;
        self.isa.and_then(part).map_or(Number::Unknown, |it| Number::Known(it.into()))
    }

    fn is_defined(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }
}
