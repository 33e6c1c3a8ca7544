//! `v_dual_mul_f32 v0, v1, v2 :: v_dual_add_f32 v3, v4, v5`: two instructions that run together.
//!
//! gfx1250 and later have a second, longer encoding. It has more instructions and fewer rules, but no literal.

use super::constants::Source;
use super::kind::{File, Kind};
use super::messages::{BUS, INVALID_OPERAND, NOT_AN_OPERAND, OF_ANOTHER_GPU, SECOND_LITERAL, TOO_FEW};
use super::operands::{Operand, Reading, Value};
use super::registers::Identity;
use super::verdict::Fault;
use super::wording::as_written;
use crate::since;
use crate::toolchain::IsaVersion;

/// A mnemonic and what follows it.
type Half<'a> = (&'a str, &'a Reading);

struct Pair<'a> {
    text: &'a str,
    halves: [Half<'a>; 2],
    /// Such as (12, 5).
    generation: (u32, u32),
    version: u8,
}

pub fn fault(text: &str, halves: [Half; 2], isa: IsaVersion, version: u8) -> Option<Fault> {
    let pair = Pair { text, halves, generation: (isa.major, isa.minor.unwrap_or(0)), version };
    if halves.iter().any(|(_, reading)| reading.is_partial) {
        return None;
    }
    (halves.iter().find_map(|&half| pair.shape_fault(half)))
        .or_else(|| pair.encoding_fault())
        .or_else(|| pair.scalar_fault())
        .or_else(|| pair.result_fault())
        .or_else(|| pair.bank_fault())
}

impl Pair<'_> {
    fn has_long_encoding(&self) -> bool {
        self.generation >= (12, 5)
    }

    /// Whether this pair can be written in it.
    fn may_be_long(&self) -> bool {
        let is_short = |&(mnemonic, reading): &Half| {
            mnemonic.contains("k_f32")
                || has_implicit_mask((mnemonic, reading))
                || reading.operands.iter().any(|it| source(mnemonic).literal(&it.value).is_some())
        };
        self.has_long_encoding() && !self.halves.iter().any(is_short)
    }

    fn refuse(&self, operand: &Operand, message: &str, help: &str) -> Option<Fault> {
        let help = format!("{} {help}", as_written(&self.text[operand.range.clone()]));
        Some(Fault::new(Some(operand.range.clone()), message, Some(help)))
    }

    fn shape_fault(&self, half @ (mnemonic, reading): Half) -> Option<Fault> {
        if let Some(modifier) =
            reading.modifiers.iter().find(|it| it.key != "bitop3" || !mnemonic.contains("bitop"))
        {
            let help = "a dual issue takes no modifier".to_owned();
            return Some(Fault::new(Some(modifier.range.clone()), NOT_AN_OPERAND, Some(help)));
        }
        let count = operand_count(mnemonic);
        if reading.operands.len() < count {
            return Some(Fault::new(None, TOO_FEW, Some(format!("'{mnemonic}' takes {count} operands"))));
        }
        let has_mask = mnemonic.contains("cndmask");
        if let Some(operand) = reading.operands.get(count + usize::from(has_mask && self.has_long_encoding()))
        {
            let message =
                if has_mask && !self.has_long_encoding() { OF_ANOTHER_GPU } else { INVALID_OPERAND };
            return self.refuse(operand, message, "is one operand too many");
        }
        self.class_fault(half).or_else(|| self.wrapper_fault(half))
    }

    fn class_fault(&self, (mnemonic, reading): Half) -> Option<Fault> {
        let (width, vectors) = if mnemonic.ends_with("64") { (2, "two VGPRs") } else { (1, "one VGPR") };
        let [first, second, third] = sources(mnemonic, reading);
        let is_no_vector = |it: &&Operand| !it.may_be(Kind::Registers(File::Vector, width));
        if let Some(operand) =
            [reading.operands.first(), second, third].into_iter().flatten().find(is_no_vector)
        {
            return self.refuse(operand, INVALID_OPERAND, &format!("must be {vectors}"));
        }
        let suits = match first?.register().map(|it| it.kind) {
            Some(Kind::Registers(file, count)) => count == width && file != File::Accumulator,
            Some(Kind::Word("vcc" | "exec")) => width == 2,
            kind => kind != Some(Kind::HALF),
        };
        if !suits {
            return self.refuse(
                first?,
                INVALID_OPERAND,
                &format!("must be {vectors}, as many SGPRs, or a number"),
            );
        }
        let constant = reading.operands.get(if mnemonic.contains("fmamk") { 2 } else { 3 })?;
        let is_misplaced = mnemonic.contains("k_f32") && matches!(constant.value, Value::Register(_));
        self.refuse(constant, INVALID_OPERAND, "must be a number").filter(|_| is_misplaced)
    }

    fn wrapper_fault(&self, (mnemonic, reading): Half) -> Option<Fault> {
        let is_float = mnemonic.ends_with("f32") && !mnemonic.contains("k_f32")
            || mnemonic.ends_with("f64")
            || mnemonic.contains("dot2");
        let may_negate = (is_float || mnemonic.contains("cndmask")) && self.has_long_encoding();
        let operand =
            reading.operands.iter().find(|it| it.wrappers.iter().any(|&it| it != "neg" || !may_negate))?;
        if may_negate {
            return self.refuse(operand, "ABS not allowed in VOPD3 instructions", "can only be negated");
        }
        self.refuse(operand, NOT_AN_OPERAND, "can be neither negated nor made absolute in this dual issue")
    }

    /// One part of the pair needs the long encoding, and another the short one.
    fn encoding_fault(&self) -> Option<Fault> {
        const HELP: &str = "this pair needs the long encoding, which has no literal and no implicit mask";
        let needs_long = |&(mnemonic, reading): &Half| {
            ["fma_", "f64", "bitop"].iter().any(|part| mnemonic.contains(part))
                || mnemonic.contains("cndmask") && reading.operands.len() > 3
                || reading.operands.iter().any(|it| !it.wrappers.is_empty())
        };
        let starts_with_integers =
            ["u32", "i32", "rev_b32"].iter().any(|end| self.halves[0].0.ends_with(end));
        let is_long =
            self.has_long_encoding() && (starts_with_integers || self.halves.iter().any(needs_long));
        (is_long && !self.may_be_long()).then(|| Fault::new(None, INVALID_OPERAND, Some(HELP.to_owned())))
    }

    /// A second literal, or a source past the constant bus.
    fn scalar_fault(&self) -> Option<Fault> {
        const HELP: &str = "is one too many: the halves share two scalar sources, and one literal";
        let (mut registers, mut literal) = (Vec::new(), None);
        if self.halves.iter().any(|&half| has_implicit_mask(half)) {
            registers.push(Identity::Named("vcc_lo"));
        }
        for (mnemonic, reading) in self.halves {
            for operand in &reading.operands[1..] {
                if let Some(value) = source(mnemonic).literal(&operand.value)
                    && *literal.get_or_insert(value) != value
                {
                    return self.refuse(operand, SECOND_LITERAL, HELP);
                }
                let scalar = operand
                    .register()
                    .filter(|it| !matches!(it.kind, Kind::Registers(File::Vector, _) | Kind::Word("null")));
                if let Some(register) = scalar.filter(|it| !registers.contains(&it.identity)) {
                    registers.push(register.identity);
                }
                if registers.len() + usize::from(literal.is_some()) > 2 {
                    return self.refuse(operand, BUS, HELP);
                }
            }
        }
        None
    }

    fn result_fault(&self) -> Option<Fault> {
        let [own, other] = self.halves.map(|(_, reading)| &reading.operands[0]);
        let ((first, count), (second, _)) = (own.vectors()?, other.vectors()?);
        if self.may_be_long() {
            let fault = self.refuse(other, "dst registers must be distinct", "is a result of the first half");
            return fault.filter(|_| (first..first + count).contains(&second));
        }
        let message = "one dst register must be even and the other odd";
        self.refuse(other, message, "has the parity of the first result").filter(|_| first % 2 == second % 2)
    }

    fn bank_fault(&self) -> Option<Fault> {
        let banks = [4, 4, if self.may_be_long() { 4 } else { 2 }];
        // From gfx1170 on, the second of two moves reads through another port.
        let moves_twice = self.generation >= (11, 7) && self.halves.iter().all(|(it, _)| it.contains("mov"));
        let may_share = self.has_long_encoding()
            || self.generation.0 >= 12 && self.version >= since::DUAL_ISSUE_SHARES_SOURCES;
        let [own, other] = self.halves.map(|(mnemonic, reading)| sources(mnemonic, reading));
        // In the long encoding the assembler takes other operands of a dot product for its sources.
        let is_free =
            moves_twice || self.may_be_long() && self.halves.iter().any(|(it, _)| it.contains("dot2"));
        let is_clash = |&slot: &usize| {
            let clash = |((first, count), (second, _)): ((u32, u32), (u32, u32))| {
                (first..first + count).any(|it| {
                    it % banks[slot] == second % banks[slot] && !(may_share && count == 1 && it == second)
                })
            };
            !is_free
                && own[slot]
                    .and_then(Operand::vectors)
                    .zip(other[slot].and_then(Operand::vectors))
                    .is_some_and(clash)
        };
        let slot = (0..banks.len()).find(is_clash)?;
        let help = format!("must differ from the first half's in its number modulo {}", banks[slot]);
        self.refuse(other[slot]?, &format!("src{slot} operands must use different VGPR banks"), &help)
    }
}

fn has_implicit_mask((mnemonic, reading): Half) -> bool {
    mnemonic.contains("cndmask") && reading.operands.len() == 3
}

fn source(mnemonic: &str) -> Source {
    match mnemonic {
        _ if mnemonic.ends_with("16") => Source::Unsure,
        _ if mnemonic.ends_with("64") => Source::Double,
        _ => Source::Bits32,
    }
}

/// `v_dual_fmamk_f32` has a constant for its second source, and an accumulation has its result for the third.
fn sources<'a>(mnemonic: &str, reading: &'a Reading) -> [Option<&'a Operand>; 3] {
    let operand = |index| reading.operands.get(index);
    match mnemonic {
        _ if mnemonic.contains("fmamk") => [operand(1), None, operand(3)],
        _ if mnemonic.contains("fma_") => [operand(1), operand(2), operand(3)],
        _ => [
            operand(1),
            operand(2),
            operand(0).filter(|_| mnemonic.contains("fmac") || mnemonic.contains("acc")),
        ],
    }
}

fn operand_count(mnemonic: &str) -> usize {
    match mnemonic {
        "v_dual_mov_b32" => 2,
        "v_dual_fmaak_f32" | "v_dual_fmamk_f32" | "v_dual_fma_f32" | "v_dual_fma_f64" => 4,
        _ => 3,
    }
}
