//! Answers that are worked out once and shared between targets.
//!
//! While an answer is worked out, `alike` records which targets see the same tokens and earlier
//! answers as it reads. It then serves all of those, so a second GPU pays only for what differs.

use std::cell::Cell;
use std::hash::Hash;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::entity::{Arg, Class, Declared, Entity, Enum, Env, Function, Template, Variable};
use super::expressions::overload::{Choice, Question};
use super::names::lookup::Want;
use super::names::members::Member;
use super::node::Node;
use super::templates::pattern::Pattern;
use super::{Demands, Instantiated, Res, Sema, Value};
use crate::source::Symbol;
use crate::syntax::ast::{Body, Decl, ItemId, Pos};
use crate::target_set::TargetSet;

struct Answer<'a, T> {
    holds_for: Cell<TargetSet>,
    /// `None` while it is being worked out.
    value: Cell<Option<Res<'a, T>>>,
    demands: Cell<Option<&'a Demands<'a>>>,
    next: Option<&'a Answer<'a, T>>,
}

/// An answer for each group of targets that has asked so far.
pub struct Lazy<'a, T>(Cell<Option<&'a Answer<'a, T>>>);

impl<T> Default for Lazy<'_, T> {
    fn default() -> Self {
        Self(Cell::new(None))
    }
}

impl<'a, T: Copy> Lazy<'a, T> {
    fn all(&self) -> impl Iterator<Item = &'a Answer<'a, T>> + use<'a, T> {
        std::iter::successors(self.0.get(), |answer| answer.next)
    }

    pub(super) fn is_busy(&self, target: usize) -> bool {
        self.all().any(|answer| answer.holds_for.get().contains(target) && answer.value.get().is_none())
    }

    /// The answers of any target so far.
    pub fn answers(&self) -> impl Iterator<Item = Res<'a, T>> + use<'a, T> {
        self.all().filter_map(|answer| answer.value.get())
    }
}

/// A table of answers that those who use `Sema` work out, each with the targets that it holds for.
pub struct Shared<K, V>(FxHashMap<K, SmallVec<[(TargetSet, V); 1]>>);

impl<K, V> Default for Shared<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Eq + Hash, V: Clone> Shared<K, V> {
    pub fn get(&self, sema: &Sema<'_>, key: &K) -> Option<V> {
        let (holds_for, value) = self.0.get(key)?.iter().rfind(|(it, _)| it.contains(sema.target))?;
        sema.split_by(*holds_for);
        Some(value.clone())
    }

    /// Takes what [`Sema::tracked`] gives, and returns the value. It hides any earlier one for the same targets.
    pub fn insert(&mut self, key: K, (holds_for, value): (TargetSet, V)) -> V {
        let answers = self.0.entry(key).or_default();
        answers.retain(|(it, _)| !holds_for.includes(*it));
        answers.push((holds_for, value.clone()));
        value
    }
}

/// Stands for a list in a key. Equal lists get the same one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Interned(u32);

pub(super) struct Lists<'a, T>(FxHashMap<&'a [T], Interned>);

impl<T> Default for Lists<'_, T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<'a, T: Copy + Eq + Hash> Lists<'a, T> {
    pub fn intern(&mut self, arena: &'a Bump, list: &[T]) -> Interned {
        self.0.get(list).copied().unwrap_or_else(|| {
            let next = Interned(self.0.len() as u32);
            *self.0.entry(arena.alloc_slice_copy(list)).or_insert(next)
        })
    }
}

/// The addresses of a declaration and of its scope.
type Key = (usize, usize);
type Answers<'a, K, T> = FxHashMap<K, &'a Lazy<'a, T>>;

/// What is not kept in an entity. A plain map is for what no target can see differently.
#[derive(Default)]
pub(super) struct Memo<'a> {
    pub declarations: Answers<'a, ItemId, &'a [&'a Decl<'a>]>,
    pub bodies: Answers<'a, ItemId, &'a Body<'a>>,
    pub nominated: Answers<'a, ItemId, &'a [(Env<'a>, Pos)]>,
    pub declaring: Answers<'a, (ItemId, Symbol), &'a [(Env<'a>, Pos)]>,
    pub class_items: Answers<'a, ItemId, Env<'a>>,
    pub members: Answers<'a, (Env<'a>, Symbol, Want), &'a Member<'a>>,
    pub elsewhere: Answers<'a, (Symbol, Env<'a>), &'a [Declared<'a>]>,
    pub exprs: Answers<'a, (usize, Env<'a>), &'a Node<'a>>,
    pub instantiations: Answers<'a, usize, Instantiated<'a>>,
    pub patterns: Answers<'a, Key, &'a [Pattern<'a>]>,
    pub instances: Answers<'a, (&'a Template<'a>, &'a [Arg<'a>]), Entity<'a>>,
    /// The same by the arguments as written, and by whether validity is the question.
    pub spellings: Answers<'a, (&'a Template<'a>, Interned, bool), Entity<'a>>,
    pub choices: Answers<'a, Question<'a>, Choice<'a>>,
    /// By the arguments, and by whether a constant is required.
    pub calls: Answers<'a, (&'a Function<'a>, SmallVec<[i128; 4]>, bool), Value<'a>>,
    pub spelled_args: Lists<'a, Arg<'a>>,
    pub overload_sets: Lists<'a, Declared<'a>>,
    pub nominated_so_far: FxHashMap<ItemId, &'a [(Env<'a>, Pos)]>,
    pub namespaces: FxHashMap<ItemId, Env<'a>>,
    pub apart: FxHashMap<Symbol, &'a [ItemId]>,
    /// Every name that a block has declared so far.
    pub local_names: FxHashSet<Symbol>,
    pub locals: FxHashMap<(usize, Env<'a>), Env<'a>>,
    pub classes: FxHashMap<Key, &'a Class<'a>>,
    pub implicit_classes: FxHashMap<Symbol, &'a Decl<'a>>,
    pub templates: FxHashMap<Key, &'a Template<'a>>,
    pub enums: FxHashMap<Key, &'a Enum<'a>>,
    pub variables: FxHashMap<Key, &'a Variable<'a>>,
    pub functions: FxHashMap<(Key, &'a [Arg<'a>]), &'a Function<'a>>,
}

impl<'a> Sema<'a> {
    /// A cell whose answer is known from the start, for every target.
    pub(super) fn ready<T: Copy>(&self, value: Res<'a, T>) -> Lazy<'a, T> {
        let answer = Answer {
            holds_for: Cell::new(self.all_targets),
            value: Cell::new(Some(value)),
            demands: Cell::new(None),
            next: None,
        };
        Lazy(Cell::new(Some(self.arena.alloc(answer))))
    }

    /// The cell's answer for this target, if it has been worked out.
    pub fn recall<T: Copy>(&self, cell: &Lazy<'a, T>) -> Option<Res<'a, T>> {
        let answer = cell.all().find(|answer| answer.holds_for.get().contains(self.target))?;
        let value = answer.value.get()?;
        self.split_by(answer.holds_for.get());
        self.trail.borrow_mut().repeat(answer.demands.get());
        Some(value)
    }

    /// Fills the cell with something that the work under way has found out.
    pub(super) fn remember<T: Copy>(&mut self, cell: &Lazy<'a, T>, value: Res<'a, T>) -> Res<'a, T> {
        let so_far = self.alike.get();
        self.track(cell, |sema| {
            sema.alike.set(so_far);
            value
        })
    }

    /// The cell's answer. What is behind such a cell is outside any substitution under way.
    pub(super) fn force<T: Copy>(
        &mut self,
        cell: &Lazy<'a, T>,
        work: impl FnOnce(&mut Self) -> Res<'a, T>,
    ) -> Res<'a, T> {
        self.track(cell, |sema| sema.nested(false, work).map_err(|fail| sema.as_doubt(fail)))
    }

    /// The cell's answer, whatever kind of failure that is.
    pub(super) fn track<T: Copy>(
        &mut self,
        cell: &Lazy<'a, T>,
        work: impl FnOnce(&mut Self) -> Res<'a, T>,
    ) -> Res<'a, T> {
        // No target may have two answers, since entities compare by address.
        let mut unanswered = self.all_targets;
        for answer in cell.all() {
            if answer.holds_for.get().contains(self.target) {
                self.split_by(answer.holds_for.get());
                self.trail.get_mut().repeat(answer.demands.get());
                return answer.value.get().unwrap_or_else(|| self.unknown("a declaration depends on itself"));
            }
            unanswered = unanswered - answer.holds_for.get();
        }
        let answer = &*self.arena.alloc(Answer {
            holds_for: Cell::new(unanswered),
            value: Cell::new(None),
            demands: Cell::new(None),
            next: cell.0.get(),
        });
        cell.0.set(Some(answer));
        let question = self.trail.get_mut().open();
        let (holds_for, value) = self.tracked(work);
        answer.demands.set(self.close_question(question));
        answer.holds_for.set(holds_for & unanswered);
        answer.value.set(Some(value));
        self.split_by(unanswered);
        value
    }

    /// Does some work, and tells for which targets it would have come out the same.
    pub fn tracked<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (TargetSet, T) {
        let outer = self.alike.replace(self.all_targets);
        let value = work(self);
        let holds_for = self.alike.get();
        self.alike.set(outer & holds_for);
        (holds_for, value)
    }

    /// Like `track`, for the cell under `key` in one of the tables.
    pub(super) fn memoized<K: Eq + Hash, T: Copy + 'a>(
        &mut self,
        table: impl for<'m> FnOnce(&'m mut Memo<'a>) -> &'m mut Answers<'a, K, T>,
        key: K,
        work: impl FnOnce(&mut Self) -> Res<'a, T>,
    ) -> Res<'a, T> {
        let cell = self.cell(table, key);
        self.track(cell, work)
    }

    pub(super) fn cell<K: Eq + Hash, T: 'a>(
        &mut self,
        table: impl for<'m> FnOnce(&'m mut Memo<'a>) -> &'m mut Answers<'a, K, T>,
        key: K,
    ) -> &'a Lazy<'a, T> {
        table(&mut self.memo).entry(key).or_insert_with(|| self.arena.alloc(Lazy::default()))
    }
}
