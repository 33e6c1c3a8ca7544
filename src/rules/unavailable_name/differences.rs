//! The names whose declarations differ by GPU or release, and where they are used.

use std::cell::Cell;
use std::ops::Range;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarators::{Declarator, declared_in, enumerators_in};
use crate::findings::Note;
use crate::preprocess::{Dependence, Guard};
use crate::rules::check::File;
use crate::rules::typed_code::{Piece, TypedCode};
use crate::sema::{Cause, FailureKind, Program, Sema};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{DeclKind, ItemId, Pos, Span, Specifiers};
use crate::syntax::{Item, ItemKind, Keywords};
use crate::target_set::TargetSet;

const WHOLE_FILE: Span = Span { start: 0, end: Pos::MAX };

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A guard leaves out its `#define`.
    Undefined,
    /// A guard leaves out one of its declarations.
    Missing,
    /// It is a variable that has no constant value.
    NotConstant,
    /// Its declaration uses such a variable: `const int half = warpSize / 2;`.
    Derived,
    Deleted,
}

pub struct Difference<'f> {
    pub kind: Kind,
    /// `warpSize` has none, since it differs from one release's headers to the next.
    pub guard: Option<&'f Guard>,
    targets: TargetSet,
    /// Where the name has this meaning.
    within: Span,
}

pub struct Differences<'f> {
    pub file: &'f File<'f>,
    by_name: FxHashMap<Symbol, Vec<Difference<'f>>>,
    /// Outside system headers; sorted.
    pub uses: Vec<Pos>,
    /// A token of each declaration that leads to a failure without being named: a function that some targets cannot
    /// call, or a class template that lacks a specialisation. Sorted.
    pub declarations: Vec<Pos>,
    /// For each of those, the targets on which it does.
    suspect_on: FxHashMap<Pos, TargetSet>,
}

impl<'f> Differences<'f> {
    pub fn of(file: &'f File<'f>) -> Self {
        let (by_name, suspect_on) = (FxHashMap::default(), FxHashMap::default());
        let mut all = Self { file, by_name, uses: Vec::new(), declarations: Vec::new(), suspect_on };
        for guard in file.guards().all.iter().filter(|guard| !guard.targets.is_empty()) {
            for &name in &guard.defines {
                all.add(
                    name,
                    Difference {
                        kind: Kind::Undefined,
                        guard: Some(guard),
                        targets: guard.targets,
                        within: WHOLE_FILE,
                    },
                );
            }
            all.add_missing(guard);
        }
        let dependent = dependent_items(file);
        all.add_non_constants(&dependent);
        dependent.iter().for_each(|&id| all.add_unusable_function(id));
        all.uses.sort_unstable();
        all.uses.dedup();
        all.declarations = all.suspect_on.keys().copied().collect();
        all.declarations.sort_unstable();
        all
    }

    /// Returns the uses that it makes suspects of.
    fn add(&mut self, name: Symbol, difference: Difference<'f>) -> Vec<Pos> {
        let uses: Vec<_> = self.own_mentions(name).filter(|&at| difference.within.contains(at)).collect();
        if !uses.is_empty() {
            self.uses.extend(&uses);
            self.by_name.entry(name).or_default().push(difference);
        }
        uses
    }

    /// Those outside system headers, the last first.
    pub fn own_mentions(&self, name: Symbol) -> impl Iterator<Item = Pos> + use<'f> {
        let File { program, mentions, .. } = self.file;
        mentions.of(name).filter(|&at| !program.unit.in_system_header(at))
    }

    /// What a branch declares is missing for the targets that take no branch which declares it.
    fn add_missing(&mut self, guard: &'f Guard) {
        let outline = self.file.program.outline;
        let taking: Vec<_> = guard.branches.iter().map(|it| viewers(self.file.program, it)).collect();
        if taking.iter().all(|targets| targets.includes(guard.targets)) {
            return;
        }
        let at = guard.branches[0].start;
        let around = outline.items_at(at).map(|id| outline.item(id)).find(|item| item.span.start < at);
        let (read, within): (fn(_) -> _, _) = match around.map(|item| (item.kind, item.span)) {
            Some((ItemKind::Enum, _)) => (enumerators_in, WHOLE_FILE),
            Some((ItemKind::Function | ItemKind::Variable, span)) => {
                (declared_in, Span { start: at, ..span })
            }
            _ => (declared_in, WHOLE_FILE),
        };
        let declared: Vec<Vec<Declarator>> =
            guard.written_branches().iter().map(|tokens| read(tokens)).collect();
        // For each declarator, how many branches have it, and the targets that take one of those.
        let mut found: FxHashMap<Declarator, (usize, TargetSet)> = FxHashMap::default();
        for (all, &targets) in declared.iter().zip(&taking) {
            for &declarator in FxHashSet::from_iter(all) {
                let (branches, having) = found.entry(declarator).or_default();
                *branches += 1;
                *having |= targets;
            }
        }
        let lacking = |it: &Declarator| match found.get(it) {
            Some(&(branches, _)) if guard.has_else() && branches == declared.len() => TargetSet::EMPTY,
            Some(&(_, having)) => guard.targets - having,
            None => guard.targets,
        };
        let keywords = Keywords::new(self.file.program.stream.dialect);
        let mut missing: FxHashMap<Symbol, TargetSet> = FxHashMap::default();
        for declarator in found.keys() {
            // Where a whole class is missing, its name is the suspect.
            let targets =
                lacking(declarator) - declarator.owner().map_or(TargetSet::EMPTY, |it| lacking(&it));
            let name = declarator.name;
            if !targets.is_empty()
                && !keywords.is_reserved(name)
                && (!guard.is_in_system_header || is_hips(name))
            {
                *missing.entry(name).or_default() |= targets;
            }
        }
        for (name, targets) in missing {
            let uses =
                self.add(name, Difference { kind: Kind::Missing, guard: Some(guard), targets, within });
            if uses.is_empty() || within != WHOLE_FILE {
                continue;
            }
            let is_primary =
                |item: &&Item| item.kind == ItemKind::Class && item.is_template && !item.is_specialization;
            for primary in outline.named(name).map(|id| outline.item(id)).filter(is_primary) {
                *self.suspect_on.entry(primary.span.start).or_default() |= targets;
            }
        }
    }

    fn add_non_constants(&mut self, dependent: &[ItemId]) {
        let program @ Program { outline, .. } = self.file.program;
        let mut variables: Vec<_> =
            outline.named(Symbol::identifier("warpSize")).chain(dependent.iter().copied()).collect();
        variables.retain(|&id| {
            let item = outline.item(id);
            let is_field = outline.item(item.parent).kind == ItemKind::Class
                && !item.specifiers.contains(Specifiers::STATIC);
            matches!(item.kind, ItemKind::Variable | ItemKind::Class)
                && !item.in_template
                && !is_field
                && outline.names(id).iter().any(|&name| self.own_mentions(name).next().is_some())
        });
        variables.sort_unstable();
        variables.dedup();
        let (arena, alike) = (Bump::new(), Cell::new(TargetSet::all(program.targets.len())));
        let mut sema = Sema::new(program, &arena, &alike);
        for id in variables {
            let (targets, guard) = (outline.item(id).targets, self.guard_of(outline.item(id).span));
            sema.turn_to(targets);
            for name in non_constants(&mut sema, id) {
                let uses = self
                    .add(name, Difference { kind: Kind::NotConstant, guard, targets, within: WHOLE_FILE });
                self.add_derived(uses, targets);
            }
        }
    }

    /// Follows the declarations that pass on what is not constant, and fail only where a constant is asked of them.
    fn add_derived(&mut self, mut uses: Vec<Pos>, targets: TargetSet) {
        let mut seen = FxHashSet::default();
        while let Some(at) = uses.pop() {
            if let Some((name, within)) = self.derived_at(at).filter(|&derived| seen.insert(derived)) {
                uses.extend(self.add(name, Difference { kind: Kind::Derived, guard: None, targets, within }));
            }
        }
    }

    /// A `const` variable, a `constexpr` template, or a template with a default argument.
    fn derived_at(&self, at: Pos) -> Option<(Symbol, Span)> {
        let Program { outline, stream, .. } = self.file.program;
        let id = outline.item_at(at);
        let (item, &name) = (outline.item(id), outline.names(id).first().filter(|it| it.is_identifier())?);
        let before = &stream.tokens[item.span.start as usize..at as usize];
        let is_default = item.is_template && before.iter().all(|it| it.sym != name);
        if is_default || item.in_template && item.specifiers.contains(Specifiers::CONSTEXPR) {
            return Some((name, WHOLE_FILE));
        }
        let statement =
            before.rsplit(|it| matches!(it.sym, sym::SEMI | sym::L_BRACE | sym::R_BRACE)).next()?;
        let variable = statement.windows(2).rfind(|pair| pair[1].sym == sym::ASSIGN)?[0].sym;
        let within =
            if item.kind == ItemKind::Function { Span { start: at, ..item.span } } else { WHOLE_FILE };
        statement.iter().any(|it| it.sym == sym::CONST).then_some((variable, within))
    }

    fn add_unusable_function(&mut self, id: ItemId) {
        let Program { outline, stream, options, .. } = self.file.program;
        let item = outline.item(id);
        let (ItemKind::Function, Some(&name)) = (item.kind, outline.names(id).first()) else { return };
        let head = &stream.tokens[head_of(item).start as usize..head_of(item).end as usize];
        let sides = Specifiers::HOST | Specifiers::DEVICE | Specifiers::KERNEL | Specifiers::UNKNOWN_MACRO;
        let is_host_only = item.specifiers & sides == Specifiers::HOST && !options.hip_host_side;
        if head.windows(2).any(|pair| pair[0].sym == sym::ASSIGN && pair[1].sym == sym::DELETE)
            && name.is_identifier()
        {
            let guard = self.guard_of(item.span);
            self.add(
                name,
                Difference { kind: Kind::Deleted, guard, targets: item.targets, within: WHOLE_FILE },
            );
        } else if (is_host_only || head.iter().any(|it| is_unavailable_word(it.sym)))
            && self.first_use_of(id).is_some()
        {
            *self.suspect_on.entry(item.span.start).or_default() |= item.targets;
        }
    }

    /// Where the user's code first names a function, or the class of one that has no name.
    pub fn first_use_of(&self, function: ItemId) -> Option<Pos> {
        let outline = self.file.program.outline;
        let named = |id| outline.names(id).first().copied().filter(|name| name.is_identifier());
        let (own, class) = (outline.item(function), outline.item(function).parent);
        let (name, declaration) = match named(function) {
            Some(name) => (name, own.span),
            None => (named(class)?, outline.item(class).span),
        };
        self.own_mentions(name).filter(|&at| !declaration.contains(at)).last()
    }

    /// The innermost guard around the start of a declaration, or else that of a macro in it.
    pub fn guard_of(&self, declaration: Span) -> Option<&'f Guard> {
        let (guards, unit) = (self.file.guards(), self.file.program.unit);
        let holds = |guard: &&Guard| guard.branches.iter().any(|branch| branch.contains(&declaration.start));
        let by_macro = || {
            let tokens = overlapping(&guards.macro_uses, declaration).flat_map(Range::clone);
            let macros: FxHashSet<_> =
                tokens.flat_map(|at| unit.origin(at).macros).map(|(name, _)| name).collect();
            guards.all.iter().rfind(|guard| guard.defines.iter().any(|name| macros.contains(name)))
        };
        guards.all.iter().rfind(holds).or_else(by_macro)
    }

    /// How the name differs on `sema`'s target, where it stands at `at`.
    pub fn of_name(&self, sema: &Sema<'_>, name: Symbol, at: Pos) -> Vec<&Difference<'f>> {
        let all = self.by_name.get(&name).into_iter().flatten();
        all.filter(|it| it.within.contains(at) && sema.split_by(it.targets)).collect()
    }

    pub fn is_use(&self, sema: &Sema<'_>, at: Pos) -> bool {
        !self.of_name(sema, sema.stream.symbol_at(at), at).is_empty()
    }

    pub fn is_suspect_declaration(&self, sema: &Sema<'_>, at: Pos) -> bool {
        self.suspect_on.get(&at).is_some_and(|&targets| sema.split_by(targets))
    }

    /// Whether a use in a template can fail in an instance although it does not fail as written.
    pub fn depends_on_instance<'s>(
        &self,
        sema: &mut Sema<'s>,
        piece: Piece<'s>,
        code: &TypedCode<'s>,
        at: Pos,
    ) -> bool {
        let is_dependent = code.failures.iter().any(|it| it.kind == FailureKind::Dependent);
        self.of_name(sema, sema.stream.symbol_at(at), at).iter().any(|it| match it.kind {
            Kind::Undefined | Kind::Missing | Kind::Deleted => {
                is_dependent || code.failures.iter().any(|it| matches!(it.cause, Cause::NotFoundByArguments))
            }
            Kind::NotConstant | Kind::Derived => super::constants::may_be_required(sema, piece, at),
        })
    }
}

/// Points at the guard's first line. `{}` in the text stands for the GPU or the release.
pub fn guard_note(guard: &Guard, text: &str) -> Note {
    let subject = if guard.dependence == Dependence::Gpu { "GPU" } else { "release" };
    Note { message: text.replace("{}", subject), place: Some(guard.place()) }
}

pub fn is_unavailable_word(word: Symbol) -> bool {
    matches!(word.text(), "unavailable" | "__unavailable__")
}

/// Whether the name is of the kind that HIP's headers declare.
pub fn is_hips(name: Symbol) -> bool {
    name.text().starts_with("__") || name.text().starts_with("hip")
}

fn head_of(item: &Item) -> Span {
    Span { end: item.body.map_or(item.span.end, |body| body.start), ..item.span }
}

fn overlapping(sorted: &[Range<Pos>], span: Span) -> impl Iterator<Item = &Range<Pos>> {
    sorted[sorted.partition_point(|it| it.end <= span.start)..]
        .iter()
        .take_while(move |it| it.start < span.end)
}

/// The declarations whose heads stand under a guard, or use a macro that is defined under one.
fn dependent_items(file: &File<'_>) -> Vec<ItemId> {
    let tokens = &file.guards().dependent_tokens;
    let is_dependent = |item: &Item| {
        matches!(item.kind, ItemKind::Function | ItemKind::Variable | ItemKind::Class)
            && overlapping(tokens, head_of(item)).next().is_some()
    };
    file.program.outline.items().filter(|(_, item)| is_dependent(item)).map(|(id, _)| id).collect()
}

/// The targets that see any of the tokens.
fn viewers(program: Program<'_>, tokens: &Range<Pos>) -> TargetSet {
    let variations = program.stream.variations;
    let (mut viewers, mut next) = (TargetSet::EMPTY, tokens.start);
    for variation in &variations[variations.partition_point(|it| it.tokens.end <= tokens.start)..] {
        if next >= tokens.end || variation.tokens.start > next {
            break;
        }
        (viewers, next) = (viewers | variation.targets, variation.tokens.end);
    }
    if next < tokens.end { TargetSet::all(program.targets.len()) } else { viewers }
}

/// The variables of an item that have a number's meaning and no constant value.
fn non_constants(sema: &mut Sema<'_>, id: ItemId) -> Vec<Symbol> {
    let mut names = Vec::new();
    for decl in sema.declarations(id).iter().filter(|decl| matches!(decl.kind, DeclKind::Variable(_))) {
        let Ok(declared) = sema.declared_by(id, decl) else { continue };
        let variable = sema.variable(declared);
        let node = sema.variable_node(variable);
        let is_number = sema.builtin_operand(node).is_ok_and(|it| it.ty.is_number());
        if is_number && sema.required_integer(node).is_err_and(|why| why.kind == FailureKind::NotConstant) {
            names.push(variable.name);
        }
    }
    names
}
