//! Pack expansions and folds.

use std::cell::Cell;

use smallvec::SmallVec;

use crate::sema::{Arg, Entity, Env, FailureKind, Node, Res, ScopeKind, Sema};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Expr, Span};

/// How long a pack may be.
const MAX_PACK: usize = 1 << 14;

impl<'a> Sema<'a> {
    /// Runs `turn` once for each element of the packs that the pattern at `span` names.
    pub fn expand<T>(
        &mut self,
        span: Span,
        scope: Env<'a>,
        mut turn: impl FnMut(&mut Self, Env<'a>) -> Res<'a, T>,
    ) -> Res<'a, SmallVec<[T; 4]>> {
        let first_turn = self.scope(scope, ScopeKind::Element { index: 0, length: Cell::new(None) });
        let first = turn(self, first_turn);
        let met = if let ScopeKind::Element { length, .. } = &first_turn.kind { length.get() } else { None };
        let length = match (met, &first) {
            (Some(length), _) => length,
            (None, Err(fail)) if fail.kind == FailureKind::Unbound => return Err(fail),
            // The pack is in a part that is looked at later, such as a lambda's body.
            (None, _) => self.first_pack_length(span, scope)?,
        };
        let mut results = SmallVec::with_capacity(self.check_pack_length(length)?);
        if length > 0 {
            results.push(first?);
        }
        for index in 1..length {
            let element = self.scope(scope, ScopeKind::Element { index, length: Cell::new(Some(length)) });
            results.push(turn(self, element)?);
        }
        Ok(results)
    }

    fn first_pack_length(&mut self, span: Span, scope: Env<'a>) -> Res<'a, usize> {
        let tokens = self.tokens(span);
        let is_counted =
            |at: usize| at >= 2 && tokens[at - 2].sym == sym::ELLIPSIS && tokens[at - 1].sym == sym::L_PAREN;
        let is_expanded = |at: usize| at + 2 < tokens.len() && tokens[at + 1].sym == sym::ELLIPSIS;
        let names = (0..tokens.len())
            .filter(|&at| tokens[at].sym.is_identifier() && !is_counted(at) && !is_expanded(at));
        let found = names.filter_map(|at| pack_length(tokens[at].sym, scope)).next();
        found.unwrap_or_else(|| self.unknown("an expansion names no pack"))
    }

    pub(in crate::sema) fn check_pack_length(&mut self, length: usize) -> Res<'a, usize> {
        if length <= MAX_PACK {
            return Ok(length);
        }
        self.pass_limit(format!("a pack passes the limit of {MAX_PACK} elements"));
        self.unknown("a limit was passed")
    }

    pub(in crate::sema) fn fold(
        &mut self,
        op: Symbol,
        before: Option<&'a Expr<'a>>,
        after: Option<&'a Expr<'a>>,
        span: Span,
        scope: Env<'a>,
    ) -> Res<'a, &'a Node<'a>> {
        let mut expand = |pattern: &'a Expr<'a>| {
            self.expand(pattern.span, scope, |sema, scope| sema.operand(pattern, scope))
        };
        let (mut operands, from_left) = match (before, after) {
            (Some(pattern), None) => (expand(pattern)?, false),
            (None, Some(pattern)) => (expand(pattern)?, true),
            (Some(before), Some(after)) => match expand(before) {
                Ok(mut operands) => {
                    operands.push(self.operand(after, scope)?);
                    (operands, false)
                }
                Err(_) => {
                    let mut operands = expand(after)?;
                    operands.insert(0, self.operand(before, scope)?);
                    (operands, true)
                }
            },
            (None, None) => return self.unknown("a fold was not understood"),
        };
        if !from_left {
            operands.reverse();
        }
        let Some((&first, rest)) = operands.split_first() else {
            return Ok(match op {
                sym::AND_AND | sym::OR_OR => self.boolean(op == sym::AND_AND),
                _ => self.void(),
            });
        };
        rest.iter().try_fold(first, |so_far, &next| {
            let pair = if from_left { [so_far, next] } else { [next, so_far] };
            let result = self.binary(op, pair[0], pair[1], scope);
            self.or_unresolved(result, &pair, span, scope)
        })
    }
}

/// The length of the pack called `name`, if there is one.
pub fn pack_length<'a>(name: Symbol, scope: Env<'a>) -> Option<Res<'a, usize>> {
    for scope in scope.chain() {
        match &scope.kind {
            ScopeKind::Local(local) if local.name == name => {
                return if let Ok(Entity::Pack(pack)) = local.entity.answers().next()? {
                    Some(Ok(pack.len()))
                } else {
                    None
                };
            }
            ScopeKind::Template(params, slots) => {
                let Some(index) = params.iter().position(|param| param.name == name) else { continue };
                return match slots[index].get()? {
                    Arg::Pack(pack) => Some(Ok(pack.len())),
                    Arg::Unknown(fail) if params[index].is_pack => Some(Err(fail)),
                    _ => None,
                };
            }
            _ => {}
        }
    }
    None
}
