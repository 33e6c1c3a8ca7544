//! Overload resolution.
//!
//! An argument of unknown type may or may not convert. Since the program is taken to compile, a
//! lone candidate that may be viable is the one; between several, the call stays unresolved.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::candidate::{Candidate, Fit};
use crate::sema::conversions::implicit::Allow;
use crate::sema::declarations::sides::Side;

use crate::sema::memo::Interned;
use crate::sema::names::declare::is_definition;
use crate::sema::templates::arguments::{Given, spelling};
use crate::sema::{
    Call, Category, Cause, Declared, Env, Fail, FailureKind, Function, Kind, Mistake, Node, Op, Res, Sema, Ty,
};
use crate::source::sym;
use crate::syntax::ast::{BodyRef, Init, Specifiers};

pub struct CallSite<'s, 'a> {
    pub explicit: Option<&'s [Given<'a>]>,
    pub object: Option<&'a Node<'a>>,
    pub args: &'s [&'a Node<'a>],
    /// For an operator, a member takes the first argument as its object.
    pub is_operator: bool,
    pub allow: Allow,
    /// Whether a constructor whose `explicit(..)` holds is a candidate.
    pub takes_explicit: bool,
    /// `None` where any side may be calling.
    pub caller: Option<Env<'a>>,
}

impl<'s, 'a> CallSite<'s, 'a> {
    pub fn new(args: &'s [&'a Node<'a>], caller: Option<Env<'a>>) -> Self {
        Self {
            explicit: None,
            object: None,
            args,
            is_operator: false,
            allow: Allow::Implicit,
            takes_explicit: true,
            caller,
        }
    }

    /// The object and the arguments, as a function takes them.
    pub(super) fn operands_for(&self, function: Declared<'a>) -> (Option<&'a Node<'a>>, &'s [&'a Node<'a>]) {
        match self.args {
            [object, args @ ..] if self.is_operator && function.class().is_some() => (Some(*object), args),
            args => (self.object, args),
        }
    }
}

/// All that the choice among overloads depends on.
#[derive(PartialEq, Eq, Hash)]
pub struct Question<'a> {
    candidates: Interned,
    explicit: Option<Interned>,
    /// The object if there is one, and the arguments.
    operands: SmallVec<[Operand<'a>; 2]>,
    has_object: bool,
    is_operator: bool,
    allow: Allow,
    takes_explicit: bool,
    caller: Option<Side>,
    probing: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct Operand<'a> {
    ty: Ty<'a>,
    category: Category,
    is_null: bool,
}

impl<'a> Operand<'a> {
    /// `None` where more than these facts decide what the node converts to.
    fn of(node: &Node<'a>) -> Option<Self> {
        let is_plain =
            node.ty.doubt().is_none() && node.ty.kind() != Kind::Pending && !matches!(node.op, Op::String(_));
        is_plain.then(|| Self { ty: node.ty, category: node.category, is_null: node.is_null_constant() })
    }
}

/// The function that a call chooses, and why it may not be viable.
pub type Choice<'a> = (&'a Function<'a>, Option<Fail<'a>>);

impl<'a> Sema<'a> {
    pub(in crate::sema) fn call_best(
        &mut self,
        candidates: &[Declared<'a>],
        site: &CallSite<'_, 'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let best = self.best_candidate(candidates, site)?;
        if let Some(caller) = site.caller {
            self.check_call_access(best.function, site.object, caller)?;
        }
        self.call_candidate(&best)
    }

    /// Templates repeat a call with the same types many times, so its outcome is remembered.
    pub(in crate::sema) fn best_candidate(
        &mut self,
        candidates: &[Declared<'a>],
        site: &CallSite<'_, 'a>,
    ) -> Res<'a, Candidate<'a>> {
        let Some(question) = self.question(candidates, site) else { return self.choose(candidates, site) };
        let cell = self.cell(|memo| &mut memo.choices, question);
        if cell.is_busy(self.target) {
            return self.choose(candidates, site);
        }
        let mut fresh = None;
        let choice = self.track(cell, |sema| {
            let best = fresh.insert(sema.choose(candidates, site)?);
            Ok((best.function, best.doubt))
        });
        match (fresh, choice) {
            (Some(best), _) => Ok(best),
            (None, Ok((function, doubt))) => self.fit_arguments(function, doubt, site),
            // The failure was first met at another call.
            (None, Err(fail)) if !fail.is_doubt() => Err(self.failure_by(fail.kind, fail.cause, fail.name)),
            (None, Err(fail)) => Err(fail),
        }
    }

    /// `None` where the choice is too quick, or depends on too much, to be worth remembering.
    fn question(&mut self, candidates: &[Declared<'a>], site: &CallSite<'_, 'a>) -> Option<Question<'a>> {
        if candidates.len() < 2 && candidates.iter().all(|it| it.params().is_empty()) {
            return None;
        }
        let CallSite { object, args, is_operator, allow, takes_explicit, .. } = *site;
        let operands = object.iter().chain(args).map(|node| Operand::of(node)).collect::<Option<_>>()?;
        let explicit = match site.explicit {
            Some(givens) => Some(self.memo.spelled_args.intern(self.arena, &spelling(givens)?)),
            None => None,
        };
        Some(Question {
            candidates: self.memo.overload_sets.intern(self.arena, candidates),
            explicit,
            operands,
            has_object: object.is_some(),
            is_operator,
            allow,
            takes_explicit,
            caller: site.caller.and_then(|scope| self.calling_side(scope)),
            probing: self.probing,
        })
    }

    fn choose(&mut self, candidates: &[Declared<'a>], site: &CallSite<'_, 'a>) -> Res<'a, Candidate<'a>> {
        let name = candidates.first().map_or(sym::EMPTY, |it| it.name());
        let mut viable = SmallVec::<[Candidate<'a>; 2]>::new();
        let (mut not_constant, mut for_count) = (None, !candidates.is_empty());
        for &declared in candidates {
            match self.candidate(declared, site) {
                Ok(candidate) => viable.push(candidate),
                Err(why) if why.is_doubt() => return Err(why),
                Err(why) if matches!(why.cause, Cause::NotConstant) => not_constant = Some(why.name),
                Err(why) => for_count &= matches!(why.cause, Cause::ArgumentCount),
            }
        }
        let caller = site.caller.filter(|_| viable.len() > 1).and_then(|scope| self.calling_side(scope));
        if let Some(caller) = caller
            && viable.iter().any(|it| it.doubt.is_none() && self.side_preference(caller, it.function) > 0)
        {
            viable.retain(|it| self.side_preference(caller, it.function) > 0);
        }
        if viable.is_empty() {
            return match not_constant {
                Some(culprit) => self.invalid_by(Cause::NoConstantForTemplate, culprit),
                None => self.invalid_by(Cause::NoViableOverload { for_count }, name),
            };
        }
        let best = self.winner(&viable, caller)?;
        let best = viable.swap_remove(best);
        match best.doubt {
            Some(fail) if self.probing => Err(fail),
            _ if matches!(best.function.body_ref(), BodyRef::Deleted) => {
                self.invalid_by(Cause::Deleted, name)
            }
            _ => Ok(best),
        }
    }

    /// The index of the candidate that is better than all the others.
    fn winner(&mut self, viable: &[Candidate<'a>], caller: Option<Side>) -> Res<'a, usize> {
        let mut best = 0;
        for index in 1..viable.len() {
            if self.compare_candidates(&viable[index], &viable[best], caller) == Some(Ordering::Greater) {
                best = index;
            }
        }
        let mut to_call = best;
        for (index, other) in viable.iter().enumerate().filter(|&(index, _)| index != best) {
            if self.is_same_function(&viable[best], other) {
                // Only this lookup leads to the body of a template's friend.
                if other.function.has(Specifiers::FRIEND) && is_definition(other.function.declared.decl) {
                    to_call = index;
                }
                continue;
            }
            let order = self.compare_candidates(&viable[best], other, caller);
            match (viable[best].doubt, other.doubt) {
                (None, _) if order == Some(Ordering::Greater) => {}
                (Some(fail), _) | (_, Some(fail)) => return Err(fail),
                (None, None) => {
                    // The order of templates is not followed in full, so a tie among them may be our own.
                    let is_sure = viable.iter().all(|it| it.function.args.is_empty());
                    let kind =
                        if is_sure && self.probing { FailureKind::Invalid } else { FailureKind::Unknown };
                    let name = other.function.name();
                    let cause = match is_sure && name.is_identifier() {
                        true => Cause::Mistake(self.arena.alloc(Mistake::Ambiguous(name))),
                        false => Cause::Other("a call of '{}' is ambiguous"),
                    };
                    return Err(self.failure_by(kind, cause, name));
                }
            }
        }
        Ok(to_call)
    }

    pub(in crate::sema) fn call_candidate(&mut self, candidate: &Candidate<'a>) -> Res<'a, &'a Node<'a>> {
        let converted = |sema: &Self, fit: &Fit<'a>| match *fit {
            Fit::Any => None,
            Fit::Known(conversion) => Some(conversion.node),
            Fit::Unknown(arg, to, why) => Some(sema.unclear(to, &[arg], why)),
        };
        let (object, fits) = candidate.fits.split_at(candidate.has_object_fit.into());
        let mut args: SmallVec<[_; 8]> = fits.iter().filter_map(|fit| converted(self, fit)).collect();
        let function = candidate.function;
        for param in self.parameters(function)?.list.iter().skip(args.len()) {
            if let Some(default) = param.default {
                args.push(self.deferred(param.ty, Init::Copy(default), default.span, function.scope));
            }
        }
        let object = object.first().and_then(|fit| converted(self, fit));
        let node = self.call_node(function, object, &args);
        if self.probing {
            node.ty.known()?;
        }
        Ok(node)
    }

    pub(in crate::sema) fn call_node(
        &mut self,
        function: &'a Function<'a>,
        object: Option<&'a Node<'a>>,
        args: &[&'a Node<'a>],
    ) -> &'a Node<'a> {
        let call = self.arena.alloc(Call { function, object, args: self.nodes(args), at: self.at });
        let ty = match function.class() {
            Some(class) if function.name() == sym::CONSTRUCTOR => self.class_type(class),
            _ => self.result_or_unknown(function),
        };
        self.result_node(ty, Op::Call(call))
    }
}
