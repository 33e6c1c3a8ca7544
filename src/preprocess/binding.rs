//! What one name means as a macro, for each target, in four bytes.

use std::num::NonZeroU32;
use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::source::Symbol;
use crate::source::interner::{Interner, TAG_BITS};
use crate::source::stable_list::StableList;
use crate::target_set::TargetSet;

/// The interned text of a `#define`, from the name on. It holds no position, so a header's results stay
/// good when a definition that it read moves, or comes from another main file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Definition(NonZeroU32);

static DEFINITIONS: Interner = Interner::new();

// The low bits of a binding say what the rest of it indexes.
const DEFINITION_TAG: u32 = 1;
const VARYING_TAG: u32 = 2;
const BUILTIN_TAG: u32 = 4;

impl Definition {
    /// Stands for every macro that the preprocessor computes, such as `__LINE__`. It has no text.
    pub const BUILTIN: Self = Self(NonZeroU32::new(BUILTIN_TAG).unwrap());

    pub fn new(text: &str) -> Self {
        Self(NonZeroU32::new(DEFINITIONS.intern(DEFINITION_TAG, text)).expect("a tagged id"))
    }

    /// Makes a definition of two others, or their absence, for [`Self::unpair`] to give back.
    pub fn pair(parts: [Option<Self>; 2]) -> Self {
        let [first, second] = parts.map(|part| Binding::from(part).0);
        Self::new(&format!("{first} {second}"))
    }

    pub fn unpair(self) -> [Option<Self>; 2] {
        let ids = self.text().split_once(' ').expect("a pair");
        <[&str; 2]>::from(ids).map(|id| id.parse().ok().map(Self))
    }

    pub fn text(self) -> &'static str {
        DEFINITIONS.text(self.0.get())
    }
}

/// One name's definitions over all targets. Equal meanings are equal bindings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binding(u32);

/// Targets, and the definition on which they agree.
pub type Class = (TargetSet, Option<Definition>);

static VARYING: StableList<Box<[Class]>> = StableList::new();
static VARYING_IDS: LazyLock<Mutex<FxHashMap<&'static [Class], Binding>>> = LazyLock::new(Mutex::default);

impl From<Option<Definition>> for Binding {
    fn from(definition: Option<Definition>) -> Self {
        Self(definition.map_or(0, |definition| definition.0.get()))
    }
}

impl Binding {
    pub const UNDEFINED: Self = Self(0);

    /// The classes must be disjoint and cover all targets.
    pub fn from_classes(classes: impl IntoIterator<Item = Class>) -> Self {
        let mut merged = SmallVec::<[Class; 8]>::new();
        for (targets, definition) in classes.into_iter().filter(|(targets, _)| !targets.is_empty()) {
            match merged.iter_mut().find(|(_, other)| *other == definition) {
                Some((others, _)) => *others |= targets,
                None => merged.push((targets, definition)),
            }
        }
        if let [(_, definition)] = merged[..] {
            return definition.into();
        }
        merged.sort_unstable_by_key(|&(targets, _)| targets);
        let mut ids = VARYING_IDS.lock().expect("no panic under this lock");
        if let Some(&binding) = ids.get(&merged[..]) {
            return binding;
        }
        let index = ids.len() as u32;
        let binding = Self(index << TAG_BITS | VARYING_TAG);
        VARYING.set(index, merged[..].into());
        ids.insert(VARYING.get(index), binding);
        binding
    }

    #[inline]
    fn varying(self) -> Option<&'static [Class]> {
        (self.0 & VARYING_TAG != 0).then(|| &**VARYING.get(self.0 >> TAG_BITS))
    }

    /// The classes among `targets`.
    pub fn classes(self, targets: TargetSet) -> impl Iterator<Item = Class> {
        let uniform = self.varying().is_none().then(|| (targets, NonZeroU32::new(self.0).map(Definition)));
        let varying =
            self.varying().unwrap_or_default().iter().map(move |&(class, it)| (class & targets, it));
        uniform.into_iter().chain(varying).filter(|(class, _)| !class.is_empty())
    }

    /// The definition for the first of `targets`, which shrinks to those that agree with it.
    #[inline]
    pub fn narrow(self, targets: &mut TargetSet) -> Option<Definition> {
        let Some(classes) = self.varying() else { return NonZeroU32::new(self.0).map(Definition) };
        let first = targets.first()?;
        let &(class, definition) = classes.iter().find(|(class, _)| class.contains(first))?;
        *targets &= class;
        definition
    }

    /// Those of `targets` for which the name is a macro.
    pub fn defined_for(self, targets: TargetSet) -> TargetSet {
        let undefined = self.classes(targets).find(|(_, definition)| definition.is_none());
        targets - undefined.map_or(TargetSet::EMPTY, |(class, _)| class)
    }
}

/// Some names with their bindings.
pub type Bindings = Box<[(Symbol, Binding)]>;
