//! The constraint of an `asm` operand, as Clang reads it for an AMD GPU.

use crate::assembly::File;
use crate::assembly::modifier_names::is_listed;

/// Clang takes `{vcc}` and `{scc}` for numbered registers, and refuses them.
const SPECIAL_REGISTERS: &str = "exec exec_lo exec_hi flat_scratch flat_scratch_lo flat_scratch_hi m0 tba tba_lo \
                                 tba_hi tma tma_lo tma_hi";

#[derive(Clone, Copy, Default)]
pub struct Constraint<'t> {
    pub is_output: bool,
    /// It starts with `+`.
    pub is_read_too: bool,
    pub may_be_register: bool,
    pub may_be_memory: bool,
    pub may_be_constant: bool,
    pub alternatives: usize,
    /// The number or the name of the output whose register an input shares.
    pub tied_to: Option<&'t str>,
    /// What is in braces.
    pub named_register: Option<&'t str>,
    /// Without the marks around them.
    pub letters: &'t str,
}

impl<'t> Constraint<'t> {
    /// `None` if Clang refuses it. Some letters of PTX, such as `l` and `f`, are such.
    pub fn parse(text: &'t str) -> Option<Self> {
        let is_output = text.starts_with(['=', '+']);
        let letters = text.trim_matches(['=', '+', '&', '%']);
        let mut this = Self {
            is_output,
            is_read_too: text.starts_with('+'),
            alternatives: 1,
            letters,
            ..Self::default()
        };
        let mut rest = &text[usize::from(is_output)..];
        while !rest.is_empty() {
            rest = this.read(rest)?;
        }
        let is_usable = if is_output { this.may_be_register || this.may_be_memory } else { !text.is_empty() };
        is_usable.then_some(this)
    }

    /// Takes in what `text` starts with, and returns the rest.
    fn read(&mut self, text: &'t str) -> Option<&'t str> {
        let first = text.chars().next()?;
        let mut rest = &text[first.len_utf8()..];
        match first {
            '%' | '*' | '?' | '!' => {}
            '&' if self.is_output => {}
            ',' => {
                self.alternatives += 1;
                rest = rest.strip_prefix(['=', '+']).filter(|_| self.is_output).unwrap_or(rest);
            }
            '#' => rest = rest.trim_start_matches(|c| c != ','),
            'r' => self.may_be_register = true,
            'm' | 'o' | 'V' | '<' | '>' => self.may_be_memory = true,
            'p' if !self.is_output => self.may_be_memory = true,
            'g' => (self.may_be_register, self.may_be_memory, self.may_be_constant) = (true, true, true),
            'X' => (self.may_be_register, self.may_be_constant) = (true, true),
            'i' | 'n' | 'E' | 'F' | 'I' | 'J' | 'A' | 'B' | 'C' => self.may_be_constant = true,
            'D' => (rest, self.may_be_constant) = (rest.strip_prefix(['A', 'B'])?, true),
            // A file of registers can only be the last of several choices.
            'v' | 's' | 'a' if rest.is_empty() => self.may_be_register = true,
            '{' => {
                let is_register =
                    |name: &&str| is_listed(SPECIAL_REGISTERS, name) || numbered(name).is_some();
                self.named_register = Some(rest.strip_suffix('}').filter(is_register)?);
                (rest, self.may_be_register) = ("", true);
            }
            '0'..='9' if !self.is_output => {
                rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
                self.tied_to = Some(&text[..text.len() - rest.len()]);
            }
            '[' if !self.is_output => {
                (self.tied_to, rest) = rest.split_once(']').map(|(it, rest)| (Some(it), rest))?
            }
            _ => return None,
        }
        Some(rest)
    }

    /// Among the outputs with these names.
    pub fn tied_output<'n>(&self, mut names: impl ExactSizeIterator<Item = &'n str>) -> Option<usize> {
        let tied_to = self.tied_to?;
        match tied_to.parse() {
            Ok(number) => (number < names.len()).then_some(number),
            Err(_) => names.position(|name| name == tied_to),
        }
    }
}

/// The file, the first and the count of `v5`, `v[5]` or `v[4:7]`.
pub fn numbered(register: &str) -> Option<(File, u32, u32)> {
    let (file, number) = (File::of(register.chars().next()?)?, &register[1..]);
    let Some(range) = number.strip_prefix('[') else { return Some((file, number.parse().ok()?, 1)) };
    let range = range.strip_suffix(']')?;
    let Some((first, last)) = range.split_once(':') else { return Some((file, range.parse().ok()?, 1)) };
    let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
    (first < last).then(|| (file, first, (last - first).saturating_add(1)))
}
