//! Looks for inputs under which conditions hold, by changing one input at a time while that does no harm.

use super::term::{Form, Term, TermId, Terms};
use crate::sema::{Value, arithmetic};

/// How many changes are tried.
const TRIES: usize = 600;

struct Trial<'t, 'a> {
    terms: &'t Terms<'a>,
    /// The terms that are inputs.
    inputs: Vec<usize>,
    /// Values at which some comparison is likely to turn.
    candidates: Vec<i128>,
    /// By term: what an input is set to, and then what each term comes to.
    given: Vec<i128>,
    values: Vec<Option<Value<'a>>>,
    random: fastrand::Rng,
}

/// Whether some inputs make all the conditions true.
pub fn satisfies(conditions: &[TermId], terms: &Terms<'_>) -> bool {
    let mut trial = Trial::new(terms);
    // Each part of `a && b` counts, so that getting one right is progress.
    let conditions: Vec<_> = conditions.iter().flat_map(|&it| terms.consequences(it, true)).collect();
    let score = |trial: &Trial<'_, '_>| {
        conditions.iter().filter(|(term, holds)| truth(trial.values[term.0]) == Some(*holds)).count()
    };
    let mut best = score(&trial);
    for _ in 0..TRIES {
        if best == conditions.len() {
            break;
        }
        let Some((input, old)) = trial.change() else { break };
        match score(&trial) {
            worse if worse < best => trial.given[input] = old,
            no_worse => best = no_worse,
        }
    }
    best == conditions.len()
}

/// The value of a term that has no input.
pub fn constant<'a>(term: TermId, terms: &Terms<'a>) -> Option<Value<'a>> {
    Trial::new(terms).values[term.0]
}

/// Whether the term has two values for different inputs.
pub fn varies(term: TermId, terms: &Terms<'_>) -> bool {
    let mut trial = Trial::new(terms);
    let first = trial.values[term.0];
    first.is_some()
        && (0..TRIES / 10)
            .any(|_| trial.change().is_some() && trial.values[term.0].is_some_and(|it| Some(it) != first))
}

fn truth(value: Option<Value<'_>>) -> Option<bool> {
    match value? {
        Value::Int(value) => Some(value != 0),
        Value::Float(value) => Some(value != 0.0),
        _ => None,
    }
}

impl<'t, 'a> Trial<'t, 'a> {
    fn new(terms: &'t Terms<'a>) -> Self {
        let inputs =
            (0..terms.all.len()).filter(|&index| matches!(terms.all[index].form, Form::Input(..))).collect();
        let candidates = vec![2, 1 << 20];
        let given = vec![0; terms.all.len()];
        let mut trial = Self {
            terms,
            inputs,
            candidates,
            given,
            values: Vec::new(),
            random: fastrand::Rng::with_seed(1),
        };
        trial.evaluate();
        for value in &trial.values {
            let whole = match *value {
                Some(Value::Int(value)) => value,
                Some(Value::Float(value)) => value as i128,
                _ => continue,
            };
            trial.candidates.extend([whole.saturating_sub(1), whole, whole.saturating_add(1)]);
        }
        trial.candidates.sort_unstable();
        trial.candidates.dedup();
        trial
    }

    /// Sets one input anew, and returns it with its old value.
    fn change(&mut self) -> Option<(usize, i128)> {
        let (&input, &value) = (self.random.choice(&self.inputs)?, self.random.choice(&self.candidates)?);
        let old = std::mem::replace(&mut self.given[input], value);
        self.evaluate();
        Some((input, old))
    }

    fn evaluate(&mut self) {
        self.values.clear();
        for (term, &given) in self.terms.all.iter().zip(&self.given) {
            self.values.push(self.value_of(term, given));
        }
    }

    fn value_of(&self, &Term { ref form, ty, .. }: &Term<'a>, given: i128) -> Option<Value<'a>> {
        let value = |id: TermId| self.values[id.0];
        match *form {
            Form::Constant(value) => Some(value),
            Form::Input(_, Some(ref range)) => Some(Value::Int(given.clamp(*range.start(), *range.end()))),
            Form::Input(..) if ty.is_floating() => Some(Value::Float(given as f64)),
            Form::Input(..) => Some(Value::Int(arithmetic::wrap(given, ty))),
            Form::Sometimes(inner) => value(inner),
            Form::Unary(op, inner) => arithmetic::unary(op, value(inner)?, ty),
            Form::Binary(op, left, right) => arithmetic::binary(op, value(left)?, value(right)?, ty),
            Form::Convert(inner) if ty.is_number() => arithmetic::convert(value(inner)?, ty),
            Form::Convert(inner) => value(inner),
            Form::Select(test, then, otherwise) => match truth(value(test)) {
                Some(holds) => value(if holds { then } else { otherwise }),
                None => value(then).filter(|&it| value(otherwise) == Some(it)),
            },
            Form::Address(_) => Some(Value::Int(1)),
            Form::Unknown | Form::Aggregate(_) => None,
        }
    }
}
