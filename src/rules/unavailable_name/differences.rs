//! The names whose declarations differ by GPU or release, and where they are used.

use std::cell::Cell;
use std::ops::Range;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarators::{Declarator, declared_in, enumerators_in};
use super::varying::{Reach, Varying, guard_of_macro};
use crate::findings::Note;
use crate::options::Language;
use crate::preprocess::{Dependence, Guard, is_device_word};
use crate::rules::check::File;
use crate::rules::typed_code::{Piece, TypedCode};
use crate::sema::{Cause, FailureKind, Program, Sema, may_be_macro};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{DeclKind, ItemId, Pos, Span, Specifiers};
use crate::syntax::{Item, ItemKind, Outline};
use crate::target_set::TargetSet;

pub const WHOLE_FILE: Span = Span { start: 0, end: Pos::MAX };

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
    /// It is a type or a variable with the attribute `unavailable`.
    Unavailable,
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
    pub varying: Varying<'f>,
}

impl<'f> Differences<'f> {
    pub fn of(file: &'f File<'f>) -> Self {
        let (by_name, suspect_on) = (FxHashMap::default(), FxHashMap::default());
        let mut all = Self {
            file,
            by_name,
            uses: Vec::new(),
            declarations: Vec::new(),
            suspect_on,
            varying: Varying::new(file),
        };
        let keywords = &file.keywords;
        let is_literal = |name| {
            file.program.stream.dialect.language != Language::C && matches!(name, sym::TRUE | sym::FALSE)
        };
        let is_keyword = |name| keywords.is_reserved(name) || is_literal(name);
        for guard in file.guards().all.iter().filter(|guard| !guard.targets.is_empty()) {
            // A keyword keeps a meaning without its macro, as `true` does.
            for &name in guard.defines.iter().filter(|&&name| !is_keyword(name)) {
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
            all.varying.add_guard(guard);
        }
        let dependent = dependent_items(file);
        all.add_non_constants(&dependent);
        for &id in &dependent {
            all.add_unusable(id);
            all.varying.add_item(id);
        }
        all.varying.finish();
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
        let in_branch = |(index, tokens): (usize, &'f Vec<Symbol>)| {
            let mut all = read(tokens);
            all.extend(guard.written_headers(index).flat_map(declared_in));
            all.extend(declared_by_macros(outline, guard, tokens).map(Declarator::named));
            all
        };
        let declared: Vec<Vec<Declarator>> =
            guard.written_branches().iter().enumerate().map(in_branch).collect();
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
        let keywords = &self.file.keywords;
        let mut missing: FxHashMap<Symbol, TargetSet> = FxHashMap::default();
        for declarator in found.keys() {
            // Where a whole class is missing, its name is the suspect.
            let targets =
                lacking(declarator) - declarator.owner().map_or(TargetSet::EMPTY, |it| lacking(&it));
            if targets.is_empty() {
                continue;
            }
            if declarator.name == sym::OPERATOR {
                self.varying.add_operands_of(declarator.signature(), guard);
            }
            for name in names_brought_by(outline, *declarator) {
                if !keywords.is_reserved(name) && (!guard.is_in_system_header || is_hips(name)) {
                    *missing.entry(name).or_default() |= targets;
                }
            }
        }
        for (name, mut targets) in missing {
            // A namespace is opened many times, and one is enough.
            let namespaces =
                outline.named(name).map(|id| outline.item(id)).filter(|it| it.kind == ItemKind::Namespace);
            namespaces.for_each(|it| targets = targets - it.targets);
            if targets.is_empty() {
                continue;
            }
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
                if guard.is_none_or(|it| it.is_in_system_header) {
                    self.varying.add(name, WHOLE_FILE, None, Reach::OutsideTemplates);
                }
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

    /// A `const` variable, a `constexpr` function or template, or a template with a default argument.
    fn derived_at(&self, at: Pos) -> Option<(Symbol, Span)> {
        let Program { outline, stream, .. } = self.file.program;
        let id = outline.item_at(at);
        let (item, &name) = (outline.item(id), outline.names(id).first().filter(|it| it.is_identifier())?);
        let before = &stream.tokens[item.span.start as usize..at as usize];
        let is_default = item.is_template && before.iter().all(|it| it.sym != name);
        let may_wait = item.in_template || item.kind == ItemKind::Function;
        if is_default || may_wait && item.specifiers.contains(Specifiers::CONSTEXPR) {
            return Some((name, WHOLE_FILE));
        }
        let statement =
            before.rsplit(|it| matches!(it.sym, sym::SEMI | sym::L_BRACE | sym::R_BRACE)).next()?;
        let variable = statement.windows(2).rfind(|pair| pair[1].sym == sym::ASSIGN)?[0].sym;
        let within =
            if item.kind == ItemKind::Function { Span { start: at, ..item.span } } else { WHOLE_FILE };
        statement.iter().any(|it| it.sym == sym::CONST).then_some((variable, within))
    }

    /// A declaration that is there, but may not be used.
    fn add_unusable(&mut self, id: ItemId) {
        let Program { outline, stream, options, .. } = self.file.program;
        let item = outline.item(id);
        let Some(&name) = outline.names(id).first() else { return };
        let head = stream.slice(item.header());
        let has_attribute = |names: &[&str]| {
            head.windows(2).any(|pair| {
                pair[0].sym == sym::L_PAREN && names.contains(&pair[1].sym.text().trim_matches('_'))
            }) || head.windows(2).any(|pair| pair[0].sym == sym::SCOPE && names.contains(&pair[1].sym.text()))
        };
        let is_deleted = head.windows(2).any(|pair| pair[0].sym == sym::ASSIGN && pair[1].sym == sym::DELETE);
        let kind = match item.kind {
            ItemKind::Function if is_deleted && name.is_identifier() => Kind::Deleted,
            ItemKind::Function if is_deleted => {
                let words = Vec::from_iter(head.iter().map(|it| it.sym));
                return self
                    .guard_of(item.span)
                    .into_iter()
                    .for_each(|it| self.varying.add_operands_of(&words, it));
            }
            ItemKind::Function => {
                let sides =
                    Specifiers::HOST | Specifiers::DEVICE | Specifiers::KERNEL | Specifiers::UNKNOWN_MACRO;
                let is_host_only = !options.hip_host_side
                    && (item.specifiers & sides == Specifiers::HOST
                        || !item.specifiers.intersects(sides)
                            && guard_without_device(self.file, item).is_some());
                if (is_host_only || has_attribute(&["unavailable", "error"]))
                    && self.first_use_of(id).is_some()
                {
                    *self.suspect_on.entry(item.span.start).or_default() |= item.targets;
                }
                return;
            }
            _ if has_attribute(&["unavailable"]) => Kind::Unavailable,
            _ => return,
        };
        let (guard, targets) = (self.guard_of(item.span), item.targets);
        let within =
            if kind == Kind::Deleted { WHOLE_FILE } else { Span { start: item.span.end, ..WHOLE_FILE } };
        self.add(name, Difference { kind, guard, targets, within });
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
        let guards = self.file.guards();
        let holds = |guard: &&Guard| guard.branches.iter().any(|branch| branch.contains(&declaration.start));
        let by_macro = || guard_of_macro(self.file, declaration.start..declaration.end);
        let outline = self.file.program.outline;
        let by_gap = || guard_without_device(self.file, outline.item(outline.item_at(declaration.start)));
        guards.all.iter().rfind(holds).or_else(by_macro).or_else(by_gap)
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
        let is_dependent = code.failures.iter().any(|why| {
            why.kind == FailureKind::Dependent || super::missing::waits_for_instance(piece, code, why)
        });
        self.of_name(sema, sema.stream.symbol_at(at), at).iter().any(|it| match it.kind {
            Kind::Unavailable => false,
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

/// Whether the name is of the kind that HIP's headers declare.
pub fn is_hips(name: Symbol) -> bool {
    name.text().starts_with("__") || name.text().starts_with("hip")
}

/// The names that stand or fall with a declaration. For `using namespace a;` they are those in `a`.
fn names_brought_by(outline: &Outline, declarator: Declarator<'_>) -> Vec<Symbol> {
    let (sym::USING, Some(&namespace)) = (declarator.name, declarator.signature().last()) else {
        return vec![declarator.name];
    };
    let namespaces = outline.named(namespace).filter(|&id| outline.item(id).kind == ItemKind::Namespace);
    namespaces.flat_map(|id| outline.children(id)).flat_map(|id| outline.names(id)).copied().collect()
}

/// What the uses of macros in a skipped branch may declare. For `#define LOAD(T) Tile<T> load_##T()`, `LOAD(half)`
/// gives `Tile`, `half` and `load_half`.
fn declared_by_macros(outline: &Outline, guard: &Guard, tokens: &[Symbol]) -> impl Iterator<Item = Symbol> {
    let (mut names, mut depth) = (Vec::new(), 0);
    for (index, &word) in tokens.iter().enumerate() {
        depth += i32::from(word == sym::L_BRACE) - i32::from(word == sym::R_BRACE);
        let starts_line = index == 0 || matches!(tokens[index - 1], sym::SEMI | sym::R_BRACE | sym::R_PAREN);
        let (0, true, [sym::L_PAREN, rest @ ..]) = (depth, starts_line, &tokens[index + 1..]) else {
            continue;
        };
        let body = Vec::from_iter(guard.words_of_macro(word));
        if body.is_empty() && !may_be_macro(word.text()) {
            continue;
        }
        let arguments =
            rest.iter().copied().take_while(|&it| it != sym::R_PAREN).filter(|it| it.text().len() > 1);
        for argument in arguments {
            let pasted =
                body.iter().flat_map(|part| [format!("{part}{argument}"), format!("{argument}{part}")]);
            names.extend(pasted.map(|it| Symbol::identifier(&it)));
            names.extend(
                Some(argument).filter(|&it| it.is_identifier() && outline.named(it).next().is_none()),
            );
        }
        let is_template = |id| outline.item(id).kind == ItemKind::Class && outline.item(id).is_template;
        names.extend(body.into_iter().filter(|&it| outline.named(it).any(is_template)));
    }
    names.into_iter()
}

pub fn overlapping(sorted: &[Range<Pos>], span: Span) -> impl Iterator<Item = &Range<Pos>> {
    sorted[sorted.partition_point(|it| it.end <= span.start)..]
        .iter()
        .take_while(move |it| it.start < span.end)
}

/// The guard of a macro in a declaration's head, or just before it, that is `__device__` for some targets.
fn guard_of_device_macro<'f>(file: &'f File<'f>, item: &Item) -> Option<&'f Guard> {
    let (guards, head) = (file.guards(), item.header());
    let &(at, guard) =
        guards.device_macros.get(guards.device_macros.partition_point(|it| it.0 < head.start))?;
    (at < head.end).then(|| &guards.all[guard])
}

/// Whether a guard leaves a function's or variable's `__device__` out, itself or by emptying a macro.
fn guard_without_device<'f>(file: &'f File<'f>, item: &Item) -> Option<&'f Guard> {
    let (guards, head) = (file.guards(), item.header());
    let is_in_head = |guard: &&Guard| {
        let is_fragment = |words: &Vec<Symbol>| {
            words.iter().copied().any(is_device_word)
                && !words.iter().any(|it| matches!(*it, sym::SEMI | sym::L_BRACE))
        };
        guard.branches.iter().any(|it| head.contains(it.start))
            && guard.written_branches().iter().any(is_fragment)
    };
    guard_of_device_macro(file, item).or_else(|| guards.all.iter().rfind(is_in_head))
}

/// The declarations whose heads stand under a guard, or use a macro that is defined under one.
fn dependent_items(file: &File<'_>) -> Vec<ItemId> {
    let tokens = &file.guards().dependent_tokens;
    let is_dependent = |item: &Item| {
        matches!(item.kind, ItemKind::Function | ItemKind::Variable | ItemKind::Class | ItemKind::Alias)
            && (overlapping(tokens, item.header()).next().is_some()
                || guard_of_device_macro(file, item).is_some())
    };
    let outline = file.program.outline;
    let mut items: Vec<_> =
        outline.items().filter(|(_, item)| is_dependent(item)).map(|(id, _)| id).collect();
    // A guard may hold no more than a word of the declaration that follows it.
    for guard in file.guards().all.iter().filter(|guard| !guard.is_in_system_header) {
        let is_fragment = |words: &Vec<Symbol>| words.last().is_some_and(|it| it.is_identifier());
        let at = guard.branches[0].start;
        if guard.branches.iter().any(Range::is_empty) && guard.written_branches().iter().any(is_fragment) {
            items.extend(outline.items_at(at).filter(|&id| outline.item(id).header().contains(at)));
        }
    }
    items.sort_unstable();
    items.dedup();
    items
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
