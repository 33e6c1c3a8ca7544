//! Reads the modifiers that follow an instruction's operands: `glc`, `offset:16`, `op_sel:[0,1]`.

use super::modifier_names::{is_cache_policy, is_flag, modifier_key, named_values, value_error};
use super::operands::{Modifier, Reader};
use super::statements::first_word;
use crate::since;

impl Reader<'_> {
    /// Reads one, and says whether one was there.
    pub fn modifier(&mut self) -> Option<bool> {
        let (name, after) = first_word(self.rest);
        if !name.starts_with(char::is_alphabetic) {
            return Some(false);
        }
        if after.starts_with(':') {
            self.modifier_with_value(name)?;
        } else if self.is_flag_here(name) {
            self.flag(name)?;
        } else if name.strip_prefix("no").is_some_and(|name| self.is_flag_here(name)) {
            self.eat(name);
        } else {
            return Some(false);
        }
        Some(true)
    }

    /// A flag's name may be a register's too (`a16`, `scc`), or a symbol's (`s_branch done`).
    fn is_flag_here(&self, name: &str) -> bool {
        let may_be_operand = || {
            let is_first =
                self.reading.operands.is_empty() && !(name == "gds" && self.mnemonic.starts_with("ds_"));
            is_first || self.follows_comma()
        };
        let may_be_other = || {
            matches!(name, "a16" | "scc" | "done" | "high" | "lds" | "nt" | "nv" | "da" | "vm")
                || self.mnemonic.contains("branch")
                || self.symbols.is_defined(name)
        };
        is_flag(name) && !(may_be_operand() && may_be_other())
    }

    fn flag(&mut self, name: &str) -> Option<()> {
        let start = self.at();
        self.eat(name);
        let key = modifier_key(name, "");
        if self.reading.modifier(key).is_some() && is_cache_policy(name) {
            return self.fail(start, "duplicate cache policy modifier");
        }
        self.reading.modifiers.push(Modifier::new(self.since(start), key, false, None));
        Some(())
    }

    fn modifier_with_value(&mut self, name: &str) -> Option<()> {
        let range = self.at()..self.at() + name.len();
        self.eat(name);
        self.eat(":");
        let word = first_word(self.rest).0;
        if name.contains('%') || name == "th" && word.contains('%') {
            return None;
        }
        let value = match name {
            "format" if self.rest.starts_with('[') => self.format_names()?,
            "offset" if self.mnemonic.starts_with("ds_swizzle") && self.eat_call("swizzle") => {
                self.swizzle().map(|()| None)?
            }
            "quad_perm" => self.lanes(4, "expected a 2-bit value")?,
            "dpp8" => self.lanes(8, "expected a 3-bit value")?,
            "op_sel" | "op_sel_hi" | "neg_lo" | "neg_hi" | "neg" => self.bits(name)?,
            _ if let Some(names) = named_values(name) => self.named_value(name, names, range.start)?,
            _ => self.absolute()?,
        };
        if let Some(message) = value_error(name, value) {
            return self.fail(range.start, &message);
        }
        let key = match name {
            // The default is taken wherever a cache policy is.
            _ if word == "TH_DEFAULT" => "scope",
            "inst_offset" if !self.mnemonic.contains("buffer") && !self.mnemonic.starts_with("ds_") => {
                "offset"
            }
            _ => modifier_key(name, word),
        };
        self.reading.modifiers.push(Modifier::new(range, key, true, value));
        Some(())
    }

    /// `WORD_1`, which gives its place among the names. Most such modifiers take a number too.
    fn named_value(&mut self, name: &str, names: &str, start: usize) -> Option<Option<i64>> {
        let word = first_word(self.rest).0;
        let short = if name == "dim" { word.trim_start_matches("SQ_RSRC_IMG_") } else { word };
        let is_of_other_version =
            word == if self.version < since::SHORTENS_TH_STORE_WB { "TH_STORE_WB" } else { "TH_STORE_RT_WB" };
        let index = names.split(' ').position(|it| it == short && !is_of_other_version);
        if index.is_none() && !matches!(name, "dim" | "th") && !word.starts_with(char::is_alphabetic) {
            return self.absolute();
        }
        self.eat(word);
        if index.is_none() && !word.contains('%') {
            let help = format!("it may be {}", names.replace(' ', ", "));
            return self.fail_with_help(start, &format!("invalid {name} value"), help);
        }
        Some(index.map(|index| index as i64))
    }

    /// `[0,1,1]`, which gives 6.
    fn bits(&mut self, name: &str) -> Option<Option<i64>> {
        self.expect("[", "expected a left square bracket")?;
        let mut bits = Some(0);
        for index in 0..4 {
            if index > 0 {
                self.expect(",", "expected a comma")?;
            }
            let element = self.within(0..=1, &format!("invalid {name} value."))?;
            bits = bits.zip(element).map(|(bits, element)| bits | element << index);
            if self.eat("]") {
                return Some(bits);
            }
        }
        self.malformed(self.at(), "expected a closing square bracket")
    }

    /// `[3,2,1,0]`: for each of `count` lanes, the one that it reads.
    fn lanes(&mut self, count: i64, message: &str) -> Option<Option<i64>> {
        self.expect("[", "expected an opening square bracket")?;
        for lane in 0..count {
            if lane > 0 {
                self.expect(",", "expected a comma")?;
            }
            self.within(0..=count - 1, message)?;
        }
        self.expect("]", "expected a closing square bracket").map(|()| None)
    }

    /// `[BUF_DATA_FORMAT_32, BUF_NUM_FORMAT_FLOAT]`
    fn format_names(&mut self) -> Option<Option<i64>> {
        let start = self.at();
        let Some((list, rest)) = self.rest[1..].split_once(']') else {
            return self.malformed(start, "expected a closing square bracket");
        };
        self.rest = rest.trim_start();
        let mut names: Vec<_> = list.split(',').map(str::trim).collect();
        names.sort_unstable();
        if !list.contains('%') {
            self.note_word(start, &names.join(","), None);
        }
        Some(None)
    }
}
