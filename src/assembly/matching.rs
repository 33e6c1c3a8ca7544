//! Holds a statement against one form.

use super::constants::{INLINE_INTEGERS, Source};
use super::forms::{Class, Form};
use super::kind::{File, Kind};
use super::modifier_names::{ANY_DPP_CONTROL, is_out_of_order};
use super::operands::{Modifier, Operand, Reading, Value};
use super::registers::Identity;
use crate::since;

/// Why a form does not suit. The later a variant, the nearer the statement came. A number is an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    /// Past the statement's last operand, there are too few.
    Operand(usize),
    Modifier(usize),
    Missing(&'static str),
    /// The modifier belongs before the one that precedes it.
    Order(usize),
    /// The operand is a number, as it should be.
    Number(usize),
    ModifierValue(usize),
    SecondLiteral(usize),
    ConstantBus(usize),
}

pub fn mismatch(mnemonic: &str, reading: &Reading, form: &Form, version: u8) -> Option<Mismatch> {
    let Reading { operands, modifiers, .. } = reading;
    let slots = || operands.iter().zip(&form.operands);
    // `v_div_fmas` reads `vcc` anyway, so that may be a source where no other scalar register may.
    let is_read_anyway = |operand: &Operand, class: &Class| {
        operand.may_be(Kind::Word("vcc")) && class.integers.is_some() && mnemonic == "v_div_fmas_f64"
    };
    if let Some(index) = slots().position(|(it, class)| !is_of_class(it, class) && !is_read_anyway(it, class))
    {
        return Some(Mismatch::Operand(index));
    }
    if operands.len() != form.operands.len() {
        return Some(Mismatch::Operand(operands.len().min(form.operands.len())));
    }
    if let Some(index) = modifiers.iter().position(|it| !takes(form, it)) {
        return Some(Mismatch::Modifier(index));
    }
    let mut required = form.modifiers.iter().filter(|allowed| allowed.is_required);
    if let Some(missing) = required.find(|allowed| !modifiers.iter().any(|it| is(it, allowed.key))) {
        return Some(Mismatch::Missing(missing.key));
    }
    if let Some(index) =
        modifiers.windows(2).position(|pair| is_out_of_order(mnemonic, &pair[0].key, &pair[1].key))
    {
        return Some(Mismatch::Order(index + 1));
    }
    // `v_madak_f32` may repeat its constant in a source, where no other literal is taken.
    let is_repeated = |operand: &Operand| {
        slots().any(|(other, class)| is_constant_slot(mnemonic, class) && other.value == operand.value)
    };
    let source = |class: &Class| Source::of(mnemonic, class, version);
    let is_wrong = |(operand, class): (&Operand, &Class)| {
        !is_in_range(mnemonic, &operand.value, class, source)
            && (is_constant_slot(mnemonic, class) || !is_repeated(operand))
    };
    (slots().position(is_wrong).map(Mismatch::Number))
        .or_else(|| modifiers.iter().position(|it| !has_allowed_value(it, form)).map(Mismatch::ModifierValue))
        .or_else(|| second_literal(mnemonic, reading, form, source).map(Mismatch::SecondLiteral))
        .or_else(|| past_the_bus(mnemonic, reading, form, version).map(Mismatch::ConstantBus))
}

pub fn takes(form: &Form, modifier: &Modifier) -> bool {
    form.modifiers.iter().any(|allowed| is(modifier, allowed.key))
}

fn is(modifier: &Modifier, key: &str) -> bool {
    modifier.key == key || key == ANY_DPP_CONTROL && matches!(&*modifier.key, "row_newbcast" | "row_share")
}

fn is_constant_slot(mnemonic: &str, class: &Class) -> bool {
    class.kinds == [Kind::FLOAT] && ["ak_f", "mk_f"].iter().any(|name| mnemonic.contains(name))
}

pub fn is_of_class(operand: &Operand, class: &Class) -> bool {
    match &operand.value {
        Value::Register(register) => {
            class.has(register.kind)
                && operand.wrappers.iter().all(|&wrapper| class.has(Kind::Word(wrapper)))
                && !(class.has(Kind::LOW_ONLY) && is_vector(register.kind) && register.first >= Some(128))
        }
        Value::List { .. } => class.has(Kind::LIST),
        // Where a number is taken, a keyword is the name of a symbol.
        Value::Keyword(kind) => class.has(*kind) || class.integers.is_some(),
        Value::Integer(_) | Value::Float(_) | Value::Expression | Value::Symbol => class.integers.is_some(),
        Value::Unknown => true,
    }
}

fn is_vector(kind: Kind) -> bool {
    matches!(kind, Kind::HALF | Kind::Registers(File::Vector | File::Accumulator, _))
}

fn is_in_range(mnemonic: &str, value: &Value, class: &Class, source: impl Fn(&Class) -> Source) -> bool {
    let Some(range) = &class.integers else { return true };
    let is_source = class.has(Kind::FLOAT) && range.contains(INLINE_INTEGERS.start());
    match *value {
        Value::Integer(integer) => {
            range.contains(&integer) || is_source && source(class).may_be_inline(value)
        }
        Value::Float(_) if *range == INLINE_INTEGERS => is_source && source(class).may_be_inline(value),
        Value::Float(float) if is_source => source(class).takes_float(float),
        Value::Float(float) => float == 0.0,
        Value::Keyword(kind) if class.has(kind) => true,
        Value::Symbol | Value::Keyword(_) => match is_source {
            true => *range.end() == i64::MAX || *range != INLINE_INTEGERS && source(class).may_take_symbol(),
            false => is_branch(mnemonic) || *range.end() >= u32::MAX.into(),
        },
        _ => true,
    }
}

/// Whether its number may be a label.
pub fn is_branch(mnemonic: &str) -> bool {
    ["s_branch", "s_cbranch", "s_call", "s_subvector_loop"].iter().any(|start| mnemonic.starts_with(start))
}

fn has_allowed_value(modifier: &Modifier, form: &Form) -> bool {
    let allowed = form.allowed(&modifier.key).zip(modifier.value);
    allowed.is_none_or(|(allowed, value)| allowed.values.contains(&value) && value & !allowed.bits == 0)
}

/// The operands that may be a scalar register or a number, with their indices.
fn sources<'a>(reading: &'a Reading, form: &'a Form) -> impl Iterator<Item = (usize, &'a Operand)> {
    let is_source = |class: &Class| {
        class.integers.is_some()
            && class.kinds.iter().any(|kind| matches!(kind, Kind::Registers(File::Scalar, _)))
    };
    reading.operands.iter().enumerate().filter(move |&(index, _)| is_source(&form.operands[index]))
}

fn second_literal(
    mnemonic: &str,
    reading: &Reading,
    form: &Form,
    source: impl Fn(&Class) -> Source,
) -> Option<usize> {
    let literal = |(index, (operand, class)): (usize, (&Operand, &Class))| {
        let is_number =
            matches!(operand.value, Value::Integer(_) | Value::Float(_)) && operand.wrappers.is_empty();
        let is_source = class.kinds.iter().any(|kind| matches!(kind, Kind::Registers(..)));
        let is_counted =
            is_number && class.has(Kind::FLOAT) && (is_source || is_constant_slot(mnemonic, class));
        Some((index, is_counted.then(|| source(class).literal(&operand.value))??))
    };
    let mut literals = reading.operands.iter().zip(&form.operands).enumerate().filter_map(literal);
    let (_, first) = literals.next()?;
    literals.find(|&(_, value)| value != first).map(|(index, _)| index)
}

fn past_the_bus(mnemonic: &str, reading: &Reading, form: &Form, version: u8) -> Option<usize> {
    let limit = form.bus?;
    let scalar = |operand: &Operand| {
        operand.register().filter(|it| !is_vector(it.kind)).map(|it| (it.identity, it.kind))
    };
    // What the instruction reads anyway is counted in the limit: a mask of lanes in its last operand, `vcc` or `m0`.
    let is_mask = |index: usize| index > 1 && form.operands[index].integers.is_none();
    let mask = reading.operands.iter().enumerate().next_back().filter(|&(index, _)| is_mask(index));
    let limit = limit + usize::from(mask.is_some_and(|(_, mask)| mask.may_be(Kind::Word("null"))));
    let is_free = |register: (Identity, Kind)| match register.0 {
        Identity::Named("null") => true,
        Identity::Named("vcc" | "vcc_lo") if mask.is_none() || form.encoding != "e64" => {
            ["fmas", "cndmask", "addc", "subb", "_ci_"].iter().any(|name| mnemonic.contains(name))
        }
        Identity::Named("m0") if mnemonic.contains("writelane") => {
            version >= since::LANE_SELECT_IS_OFF_THE_BUS
        }
        Identity::Named("m0") => ["movrel", "interp"].iter().any(|name| mnemonic.contains(name)),
        _ => mask.is_some_and(|(_, mask)| scalar(mask) == Some(register)),
    };
    let (mut registers, mut has_literal) = (Vec::new(), false);
    for (index, operand) in sources(reading, form) {
        let is_number = matches!(operand.value, Value::Integer(_) | Value::Float(_));
        has_literal |=
            is_number && !Source::of(mnemonic, &form.operands[index], version).may_be_inline(&operand.value);
        if let Some(register) = scalar(operand).filter(|it| !is_free(*it) && !registers.contains(it)) {
            registers.push(register);
        }
        if registers.len() + usize::from(has_literal) > limit {
            return Some(index);
        }
    }
    None
}
