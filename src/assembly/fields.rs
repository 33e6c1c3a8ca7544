//! The operands whose fields are written by name: `vmcnt(0)`, `hwreg(…)`, `sendmsg(…)`, `swizzle(…)` and their like.

use std::ops::RangeInclusive;

use super::modifier_names::is_listed;
use super::operands::{Reader, Value};
use super::statements::first_word;
use super::words;
use crate::since;

const CLOSING: &str = "expected a closing parenthesis";
const COMMA: &str = "expected a comma";

const GS_OPERATIONS: [&str; 4] = ["GS_OP_NOP", "GS_OP_CUT", "GS_OP_EMIT", "GS_OP_EMIT_CUT"];
/// They are numbered from 1.
const SYSTEM_OPERATIONS: [&str; 4] =
    ["SYSMSG_OP_ECC_ERR_INTERRUPT", "SYSMSG_OP_REG_RD", words::HOST_TRAP_ACK, "SYSMSG_OP_TTRACE_PC"];

const DEPENDENCIES: &str = "NO_DEP VALU_DEP_1 VALU_DEP_2 VALU_DEP_3 VALU_DEP_4 TRANS32_DEP_1 TRANS32_DEP_2 \
                            TRANS32_DEP_3 FMA_ACCUM_CYCLE_1 SALU_CYCLE_1 SALU_CYCLE_2 SALU_CYCLE_3";
const SKIPS: &str = "SAME NEXT SKIP_1 SKIP_2 SKIP_3 SKIP_4";

/// An operand that is one number, however it is written.
#[derive(Clone, Copy)]
pub enum Packed {
    Counters,
    Delay,
    HardwareRegister,
    Message,
    IndexMode,
    ExitCode,
}

impl Packed {
    /// What the instruction has in that slot.
    pub fn of(mnemonic: &str, slot: usize) -> Option<Self> {
        Some(match (mnemonic.strip_prefix("s_")?.trim_end_matches("_e32"), slot) {
            ("waitcnt" | "waitcnt_depctr" | "wait_alu", 0) => Self::Counters,
            ("delay_alu", 0) => Self::Delay,
            ("endpgm", 0) => Self::ExitCode,
            ("getreg_b32", 1) | ("setreg_b32" | "setreg_imm32_b32", 0) => Self::HardwareRegister,
            ("sendmsg" | "sendmsghalt", 0) | ("sendmsg_rtn_b32" | "sendmsg_rtn_b64", 1) => Self::Message,
            ("set_gpr_idx_mode", 0) | ("set_gpr_idx_on", 1) => Self::IndexMode,
            _ => return None,
        })
    }
}

impl Reader<'_> {
    pub fn packed(&mut self, packed: Packed) -> Option<Value> {
        let start = self.at();
        match packed {
            Packed::Counters if self.is_at_call() => self.counters()?,
            Packed::Delay if self.is_at_call() => self.delay()?,
            Packed::Counters | Packed::Delay => drop(self.absolute()?),
            Packed::ExitCode => drop(self.within(0..=0xffff, "expected a 16-bit value")?),
            Packed::HardwareRegister if self.eat_call("hwreg") => self.hardware_register()?,
            Packed::HardwareRegister if self.eat("{") => self.hardware_register_in_braces(start)?,
            Packed::Message if self.eat_call("sendmsg") => self.message()?,
            Packed::HardwareRegister if self.version < since::HAS_STRUCTURED_IMMEDIATES => {
                self.short("a hwreg macro")?
            }
            Packed::HardwareRegister => self.short("a hwreg macro, structured immediate")?,
            Packed::Message => self.short("a sendmsg macro")?,
            Packed::IndexMode if self.eat_call("gpr_idx") => self.index_modes()?,
            Packed::IndexMode => drop(self.within(0..=15, "invalid immediate: only 4-bit values are legal")?),
        }
        Some(Value::Expression)
    }

    /// A number that must be in a range.
    pub fn within(&mut self, range: RangeInclusive<i64>, message: &str) -> Option<Option<i64>> {
        let (start, value) = (self.at(), self.absolute()?);
        self.in_range(start, value, range, message)
    }

    /// Sixteen bits, given as a number and not in the other way.
    fn short(&mut self, other_way: &str) -> Option<()> {
        let start = self.at();
        let value = self.absolute_or(&format!("expected {other_way} or an absolute expression"))?;
        self.in_range(start, value, 0..=0xffff, "invalid immediate: only 16-bit values are legal").map(drop)
    }

    fn in_range(
        &mut self,
        start: usize,
        value: Option<i64>,
        range: RangeInclusive<i64>,
        message: &str,
    ) -> Option<Option<i64>> {
        if value.is_some_and(|value| !range.contains(&value)) {
            let help = format!("it may be from {} to {}", range.start(), range.end());
            return self.fail_with_help(start, message, help);
        }
        Some(value)
    }

    /// `vmcnt(0) & lgkmcnt(1)`
    fn counters(&mut self) -> Option<()> {
        let mut seen = Vec::new();
        loop {
            let (start, name) = (self.at(), self.name("expected a counter name")?);
            self.expect("(", "expected a left parenthesis")?;
            let value = self.absolute()?;
            // With `_sat`, a value that is too large stands for the largest.
            let (counter, value) = name.strip_suffix("_sat").map_or((name, value), |counter| (counter, None));
            let is_known = if self.mnemonic.starts_with("s_waitcnt_d") || self.mnemonic.contains("alu") {
                counter.starts_with("depctr_")
            } else {
                matches!(counter, "vmcnt" | "expcnt" | "lgkmcnt")
            };
            if !is_known {
                return self.malformed(start, &format!("invalid counter name {name}"));
            }
            if counter.starts_with("depctr_") && seen.contains(&counter) {
                return self.fail(start, &format!("duplicate counter name {name}"));
            }
            seen.push(counter);
            self.expect(")", CLOSING)?;
            self.note_word(start, counter, value);
            if !self.eat("&") && !self.eat(",") && self.rest.is_empty() {
                return Some(());
            }
        }
    }

    /// `instid0(VALU_DEP_1) | instskip(NEXT)`
    fn delay(&mut self) -> Option<()> {
        loop {
            let (start, field) = (self.at(), self.name("expected a field name")?);
            self.expect("(", "expected a left parenthesis")?;
            let (value_start, value) = (self.at(), self.name("expected a value name")?);
            self.expect(")", "expected a right parenthesis")?;
            let values = match field {
                "instid0" | "instid1" => DEPENDENCIES,
                "instskip" => SKIPS,
                _ => return self.malformed(start, &format!("invalid field name {field}")),
            };
            if !is_listed(values, value) {
                return self.malformed(value_start, &format!("invalid value name {value}"));
            }
            if !self.eat("|") {
                return Some(());
            }
        }
    }

    /// Reads a name that only the table of words can judge, unless a symbol has it.
    fn name_of_family(&mut self, family: &str) -> Option<&str> {
        let (start, name) = (self.at(), first_word(self.rest).0);
        if !name.starts_with(family) || name.contains('%') || self.symbols.is_defined(name) {
            return None;
        }
        self.eat(name);
        self.note_word(start, name, None);
        Some(name)
    }

    /// `HW_REG_MODE, 0, 4)`
    fn hardware_register(&mut self) -> Option<()> {
        if self.name_of_family("HW_REG_").is_none() {
            self.hardware_register_field("id")?;
        }
        if self.eat(")") {
            return Some(());
        }
        self.expect(",", "expected a comma or a closing parenthesis")?;
        self.hardware_register_field("offset")?;
        self.expect(",", COMMA)?;
        self.hardware_register_field("size")?;
        self.expect(")", CLOSING)
    }

    /// `id: 1, offset: 0, size: 4}`
    fn hardware_register_in_braces(&mut self, start: usize) -> Option<()> {
        self.note_word(start, words::HWREG_IN_BRACES, None);
        if self.eat("}") {
            return Some(());
        }
        let mut seen = Vec::new();
        loop {
            let (start, field) = (self.at(), self.name("field name expected")?);
            self.expect(":", "colon expected")?;
            if seen.contains(&field) {
                return self.fail(start, "duplicate field");
            }
            seen.push(field);
            self.hardware_register_field(field)?;
            if !self.eat(",") {
                return self.expect("}", "comma or closing brace expected");
            }
        }
    }

    fn hardware_register_field(&mut self, field: &str) -> Option<Option<i64>> {
        let start = self.at();
        match field {
            "id" => {
                let id = self.absolute_or("expected a register name or an absolute expression")?;
                self.note_word(start, words::HWREG_NUMBER, id);
                Some(id)
            }
            "offset" => self.within(0..=31, "invalid bit offset: only 5-bit values are legal"),
            "size" => self.within(1..=32, "invalid bitfield width: only values from 1 to 32 are legal"),
            _ => self.malformed(start, "unknown field"),
        }
    }

    /// `MSG_GS, GS_OP_EMIT, 1)`. A message that is given by its number may have any operation and stream.
    fn message(&mut self) -> Option<()> {
        let start = self.at();
        let name = self.name_of_family("MSG_").map(str::to_owned);
        if name.is_none() {
            let id = self.absolute_or("expected a message name or an absolute expression")?;
            self.note_word(start, words::MESSAGE_NUMBER, id);
        }
        let operations = match name.as_deref() {
            None => Some(0..=7),
            Some("MSG_GS") => Some(1..=3),
            Some("MSG_GS_DONE") => Some(0..=3),
            Some("MSG_SYSMSG") => Some(1..=4),
            Some(_) => None,
        };
        if !self.eat(",") {
            self.expect(")", CLOSING)?;
            let needs_one = name.is_some() && operations.is_some();
            return if needs_one { self.fail(start, "missing message operation") } else { Some(()) };
        }
        let start = self.at();
        let operation = self.operation(name.as_deref())?;
        let Some(operations) = operations else {
            return self.fail(start, "message does not support operations");
        };
        if operation.is_some_and(|it| !operations.contains(&it)) {
            return self.fail(start, "invalid operation id");
        }
        if self.eat(",") {
            if name.is_some_and(|name| name == "MSG_SYSMSG" || operation == Some(0)) {
                return self.fail(self.at(), "message operation does not support streams");
            }
            self.within(0..=3, "invalid message stream id")?;
        }
        self.expect(")", CLOSING)
    }

    fn operation(&mut self, message: Option<&str>) -> Option<Option<i64>> {
        let (start, name) = (self.at(), first_word(self.rest).0);
        let number_in =
            |names: [&str; 4], first: i64| Some(first + names.iter().position(|it| *it == name)? as i64);
        let number = match message {
            Some("MSG_SYSMSG") => number_in(SYSTEM_OPERATIONS, 1),
            Some(_) => number_in(GS_OPERATIONS, 0),
            None => number_in(SYSTEM_OPERATIONS, 1).or(number_in(GS_OPERATIONS, 0)),
        };
        if number.is_none() {
            return self.absolute_or("expected an operation name or an absolute expression");
        }
        self.eat(name);
        self.note_word(start, name, None);
        Some(number)
    }

    /// `SRC0, DST)`
    fn index_modes(&mut self) -> Option<()> {
        let mut seen = Vec::new();
        while !self.eat(")") {
            if !seen.is_empty() {
                self.expect(",", "expected a comma or a closing parenthesis")?;
            }
            let (start, mode) = (self.at(), first_word(self.rest).0);
            self.eat(mode);
            if !is_listed("SRC0 SRC1 SRC2 DST", mode) {
                let or_end = if seen.is_empty() { " or a closing parenthesis" } else { "" };
                return self.malformed(start, &format!("expected a VGPR index mode{or_end}"));
            }
            if seen.contains(&mode) {
                return self.fail(start, "duplicate VGPR index mode");
            }
            seen.push(mode);
        }
        Some(())
    }

    /// What follows `offset:swizzle(`, such as `SWAP, 16)`.
    pub fn swizzle(&mut self) -> Option<()> {
        let (start, mode) = (self.at(), first_word(self.rest).0);
        self.eat(mode);
        match mode {
            "QUAD_PERM" => {
                for _ in 0..4 {
                    self.swizzle_argument(0..=3, "expected a 2-bit lane id")?;
                }
            }
            "BITMASK_PERM" => self.swizzle_mask()?,
            "BROADCAST" => {
                let lanes = 0..=self.swizzle_group(2, 32)?.unwrap_or(32) - 1;
                self.swizzle_argument(lanes, "lane id must be in the interval [0,group size - 1]")?;
            }
            "SWAP" => drop(self.swizzle_group(1, 16)?),
            "REVERSE" => drop(self.swizzle_group(2, 32)?),
            "FFT" => {
                self.note_word(start, words::SWIZZLE_FFT, None);
                self.swizzle_argument(0..=31, "FFT swizzle must be in the interval [0,31]")?;
            }
            "ROTATE" => {
                self.note_word(start, words::SWIZZLE_ROTATE, None);
                self.swizzle_argument(0..=1, "direction must be 0 (left) or 1 (right)")?;
                self.swizzle_argument(0..=31, "number of threads to rotate must be in the interval [0,31]")?;
            }
            _ => return self.malformed(start, "expected a swizzle mode"),
        }
        self.expect(")", "expected a closing parentheses")
    }

    fn swizzle_argument(&mut self, range: RangeInclusive<i64>, message: &str) -> Option<Option<i64>> {
        self.expect(",", COMMA)?;
        self.within(range, message)
    }

    fn swizzle_group(&mut self, least: i64, most: i64) -> Option<Option<i64>> {
        let (start, message) = (self.at(), format!("group size must be in the interval [{least},{most}]"));
        match self.swizzle_argument(least..=most, &message)? {
            Some(size) if size.count_ones() != 1 => self.fail(start, "group size must be a power of two"),
            size => Some(size),
        }
    }

    /// `, "01pip"`
    fn swizzle_mask(&mut self) -> Option<()> {
        self.expect(",", COMMA)?;
        let start = self.at();
        let Some((mask, rest)) = self.rest.strip_prefix('"').and_then(|rest| rest.split_once('"')) else {
            return self.malformed(start, "expected a string");
        };
        self.rest = rest.trim_start();
        if mask.len() != 5 {
            return self.malformed(start, "expected a 5-character mask");
        }
        if mask.contains(|c| !"01pi".contains(c)) { self.malformed(start, "invalid mask") } else { Some(()) }
    }
}
