//! What in a unit depends on the GPU or on the release, also where a run is for one GPU and one release.
//!
//! ```c
//! #if defined(__gfx1100__)   // a guard, since it tests a GPU's macro
//! #define RDNA3              // so this macro depends on the GPU
//! #endif
//! #ifdef RDNA3               // and this is a guard too
//! ```

mod directives;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::memmem;
use rustc_hash::FxHashMap;

use self::directives::{Conditional, Define, Directives, Names, tokens_in};
use super::Input;
use super::file::File;
use super::search::{Header, Lookup, Search};
use super::stale_guard::resembles_processor_macro;
use super::stretch::EventKind;
use super::unit::Unit;
use crate::source::lexer::Lexer;
use crate::source::lexicon::Lexicon;
use crate::source::{Place, Symbol};
use crate::target_set::TargetSet;
use crate::toolchain::BUILTIN_PREFIX;

/// A system header is only read if it has one of these. That leaves out the C and C++ libraries.
const SIGNS_OF_GUARDS: [&str; 4] = ["__gfx", "__GFX", "_WAVEFRONT_SIZE", "_IMAGE_SUPPORT"];
/// How many headers are looked into for one branch.
const MAX_HEADERS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    /// Of Clang or of ROCm.
    Release,
    /// And perhaps the release too.
    Gpu,
}

impl Dependence {
    /// Of a macro that the compiler or HIP defines, or of the operand of `__has_builtin`.
    fn of_macro(name: &str) -> Option<Self> {
        const GPU: [&str; 7] = [
            BUILTIN_PREFIX,
            "__amdgcn_",
            "__AMDGCN_WAVE",
            "__AMDGCN_CUMODE",
            "__HIP_NO_IMAGE",
            "__SPIRV",
            "FP_FAST_",
        ];
        const RELEASE: [&str; 4] = ["__clang_m", "HIP_VERSION", "HIP_PACKAGE_VERSION", "ROCM_VERSION"];
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        if starts_with_any(&GPU) || resembles_processor_macro(name) {
            return Some(Self::Gpu);
        }
        starts_with_any(&RELEASE).then_some(Self::Release)
    }
}

/// A conditional that depends on the GPU or the release, in one inclusion of its file.
pub struct Guard {
    pub dependence: Dependence,
    /// Those that come to it. In a system header, all that read the file.
    pub targets: TargetSet,
    pub is_in_system_header: bool,
    /// The positions of each branch's tokens; empty where no target takes it.
    pub branches: Vec<Range<u32>>,
    /// The macros that any of its branches defines.
    pub defines: Vec<Symbol>,
    /// For each branch, the project's headers that it includes, directly or not.
    headers: Vec<Vec<Arc<File>>>,
    file: Arc<File>,
    index: usize,
    lexicon: Lexicon,
}

impl Guard {
    fn conditional(&self) -> &Conditional {
        &directives_of(&self.file, self.lexicon).conditionals[self.index]
    }

    /// The line of its `#if`.
    pub fn place(&self) -> Place {
        self.file.spliced.place(self.conditional().head.clone())
    }

    pub fn has_else(&self) -> bool {
        self.conditional().has_else
    }

    /// The tokens of each branch as they are written, whether or not a target takes it.
    pub fn written_branches(&self) -> &[Vec<Symbol>] {
        let (conditional, lexer) = (self.conditional(), Lexer::new(self.file.spliced.text(), self.lexicon));
        conditional
            .tokens
            .get_or_init(|| conditional.branches.iter().map(|text| tokens_in(lexer, text)).collect())
    }

    /// The same for the headers that one branch includes.
    pub fn written_headers(&self, branch: usize) -> impl Iterator<Item = &[Symbol]> {
        self.headers[branch].iter().map(|file| {
            let text = file.spliced.text();
            let read = || tokens_in(Lexer::new(text, self.lexicon), &(0..text.len() as u32));
            &directives_of(file, self.lexicon).tokens.get_or_init(read)[..]
        })
    }

    /// The names in every definition of a macro in the guard's file.
    pub fn words_of_macro(&self, name: Symbol) -> impl Iterator<Item = Symbol> {
        let defines = directives_of(&self.file, self.lexicon).defines.iter();
        defines.filter(move |it| it.name == name).flat_map(|it| it.body.others.iter().copied())
    }
}

#[derive(Default)]
pub struct Guards {
    /// Within a file, the outer ones come before the inner.
    pub all: Vec<Guard>,
    /// The outermost macro uses in which a dependent macro is expanded. Sorted and disjoint.
    pub macro_uses: Vec<Range<u32>>,
    /// Where a macro is named that a guard may define as `__device__`, by the next token, since it may also be empty.
    /// Each with the index of the guard. Sorted.
    pub device_macros: Vec<(u32, usize)>,
    /// `macro_uses`, and the tokens under a guard. Sorted and disjoint.
    pub dependent_tokens: Vec<Range<u32>>,
}

/// What is kept of a file from one unit to the next.
#[derive(Debug, Default)]
pub(super) struct GuardCache {
    has_sign: OnceLock<bool>,
    directives: OnceLock<Directives>,
}

/// The macros whose definition depends on the GPU or the release.
#[derive(Default)]
struct DependentMacros(FxHashMap<Symbol, Dependence>);

impl DependentMacros {
    fn dependence_of(&self, names: &Names) -> Option<Dependence> {
        names.others.iter().filter_map(|name| self.0.get(name).copied()).max().max(names.dependence)
    }

    /// Adds the macros of one file, and tells whether any is new.
    fn learn(&mut self, directives: &Directives) -> bool {
        let mut has_grown = false;
        for define in &directives.defines {
            let around = define.within.iter().map(|&index| &directives.conditionals[index].tested);
            let dependence = around.chain([&define.body]).filter_map(|names| self.dependence_of(names)).max();
            if let Some(dependence) = dependence.filter(|it| Some(it) > self.0.get(&define.name)) {
                self.0.insert(define.name, dependence);
                has_grown = true;
            }
        }
        has_grown
    }
}

impl Guards {
    /// The dependent tokens, without those under a guard that only tests the release.
    pub fn tokens_by_gpu(&self) -> Vec<Range<u32>> {
        let by_gpu = self.all.iter().filter(|guard| guard.dependence == Dependence::Gpu);
        joined(by_gpu.flat_map(|guard| &guard.branches).chain(&self.macro_uses).cloned().collect())
    }

    pub fn of(unit: &Unit, input: &Input<'_>) -> Self {
        let mut spans_by_inclusion = vec![Vec::new(); unit.inclusions.len()];
        for (index, span) in unit.spans.iter().enumerate() {
            spans_by_inclusion[span.inclusion as usize].push(index);
        }
        spans_by_inclusion.retain(|spans| spans.last().is_some_and(|&last| may_have_guards(unit, last)));
        let directives = |spans: &Vec<usize>| directives_of(unit.file_of(spans[0]), unit.lexicon);

        let mut macros = DependentMacros::default();
        while spans_by_inclusion.iter().filter(|spans| macros.learn(directives(spans))).count() > 0 {}

        let all: Vec<_> =
            spans_by_inclusion.iter().flat_map(|spans| guards_in(unit, input, spans, &macros)).collect();
        let macro_uses = joined(macro_uses(unit, &macros));
        let device_macros = device_macros(unit, &spans_by_inclusion, &all);
        let guarded = all.iter().flat_map(|guard| &guard.branches);
        Self {
            dependent_tokens: joined(guarded.chain(&macro_uses).cloned().collect()),
            macro_uses,
            device_macros,
            all,
        }
    }
}

fn may_have_guards(unit: &Unit, span: usize) -> bool {
    let file = unit.file_of(span);
    let has_sign = |sign: &&str| memmem::find(file.spliced.text().as_bytes(), sign.as_bytes()).is_some();
    !unit.spans[span].stretch.end.is_system
        || *file.guard_cache.has_sign.get_or_init(|| SIGNS_OF_GUARDS.iter().any(has_sign))
}

fn directives_of(file: &File, lexicon: Lexicon) -> &Directives {
    file.guard_cache.directives.get_or_init(|| Directives::read(Lexer::new(file.spliced.text(), lexicon)))
}

/// Those of the inclusion that has these spans.
fn guards_in(unit: &Unit, input: &Input<'_>, spans: &[usize], macros: &DependentMacros) -> Vec<Guard> {
    let inclusion = &unit.inclusions[unit.spans[spans[0]].inclusion as usize];
    let directives = directives_of(&inclusion.file, unit.lexicon);
    let position = |offset| position_in(unit, spans, offset);
    let skipping = |offset: u32| {
        let events = spans.iter().flat_map(|&span| &unit.spans[span].stretch.events);
        let skips = events
            .filter(|it| matches!(it.kind, EventKind::Skipped { end } if (it.at..end).contains(&offset)));
        skips.fold(TargetSet::EMPTY, |all, skip| all | skip.targets)
    };
    let mut guards = Vec::new();
    for (index, conditional) in directives.conditionals.iter().enumerate() {
        let Some(dependence) = macros.dependence_of(&conditional.tested) else { continue };
        let defines = directives.defines.iter().filter(|define| define.within.contains(&index));
        let is_in_system_header = unit.spans[spans[0]].stretch.end.is_system;
        let headers_in = |text: &Range<u32>| match dependence == Dependence::Gpu && !is_in_system_header {
            true => included_headers(unit, input, &inclusion.file, text),
            false => Vec::new(),
        };
        let headers: Vec<_> = conditional.branches.iter().map(headers_in).collect();
        let in_headers = headers.iter().flatten().flat_map(|file| &directives_of(file, unit.lexicon).defines);
        guards.push(Guard {
            dependence,
            targets: inclusion.targets - skipping(conditional.head.start),
            is_in_system_header,
            branches: conditional
                .branches
                .iter()
                .map(|text| position(text.start)..position(text.end))
                .collect(),
            defines: defines.chain(in_headers).map(|define| define.name).collect(),
            headers,
            file: inclusion.file.clone(),
            index,
            lexicon: unit.lexicon,
        });
    }
    guards
}

/// The project's headers that a part of a file includes, directly or not, and that the unit may never have read.
fn included_headers(unit: &Unit, input: &Input<'_>, file: &Arc<File>, text: &Range<u32>) -> Vec<Arc<File>> {
    let (mut found, mut pending) = (Vec::<Arc<File>>::new(), vec![(file.clone(), text.clone())]);
    while let (Some((file, text)), Some(workspace)) = (pending.pop(), &unit.workspace) {
        for &(_, name) in directives_of(&file, unit.lexicon).includes.iter().filter(|it| text.contains(&it.0))
        {
            let snapshot = &workspace.snapshot();
            let search = Search { snapshot, path: &snapshot.search_path(input.options), input };
            let lookup = search.find(name, &Header::outside_search_path(file.clone()));
            if let Ok(Lookup { found: Some(header @ Header { is_system: false, .. }), .. }) = lookup
                && found.len() < MAX_HEADERS
                && !found.iter().any(|it| Arc::ptr_eq(it, &header.file))
            {
                pending.push((header.file.clone(), 0..u32::MAX));
                found.push(header.file);
            }
        }
    }
    found
}

/// A macro with an empty body leaves no trace among the tokens, so the text is searched.
fn device_macros(unit: &Unit, spans_by_inclusion: &[Vec<usize>], guards: &[Guard]) -> Vec<(u32, usize)> {
    let mut mentions = Vec::new();
    for (index, guard) in guards.iter().enumerate().filter(|(_, guard)| !guard.is_in_system_header) {
        let defines = directives_of(&guard.file, unit.lexicon).defines.iter();
        let for_device = |it: &&Define| {
            it.within.contains(&guard.index) && it.body.others.iter().copied().any(is_device_word)
        };
        for define in defines.filter(for_device) {
            for spans in spans_by_inclusion.iter().filter(|spans| !spans.is_empty()) {
                let span = &unit.spans[spans[0]];
                if !span.stretch.end.is_system {
                    let text = unit.inclusions[span.inclusion as usize].file.spliced.text();
                    let offsets = memmem::find_iter(text.as_bytes(), define.name.text());
                    mentions.extend(offsets.map(|offset| (position_in(unit, spans, offset as u32), index)));
                }
            }
        }
    }
    mentions.sort_unstable();
    mentions
}

/// In `__device__` or `__attribute__((device))`.
pub fn is_device_word(word: Symbol) -> bool {
    matches!(word.text(), "__device__" | "device")
}

/// The first token from an offset on, in the inclusion that has these spans.
fn position_in(unit: &Unit, spans: &[usize], offset: u32) -> u32 {
    let ends_earlier = |&span: &usize| {
        unit.spans[span].stretch.include.as_ref().is_some_and(|it| it.name_range.start < offset)
    };
    position_at(unit, spans[spans.partition_point(ends_earlier).min(spans.len() - 1)], offset)
}

fn macro_uses(unit: &Unit, macros: &DependentMacros) -> Vec<Range<u32>> {
    let mut is_dependent = FxHashMap::default();
    let mut uses = Vec::new();
    for (index, span) in unit.spans.iter().enumerate().filter(|&(index, _)| may_have_guards(unit, index)) {
        for expansion in &span.stretch.expansions {
            let by_name = || {
                let name = unit.macro_name(expansion.definition);
                macros.0.contains_key(&name) || Dependence::of_macro(name.text()).is_some()
            };
            if !*is_dependent.entry(expansion.definition).or_insert_with(by_name) {
                continue;
            }
            let (outermost, first) = (&span.stretch.uses, unit.span_starts[index]);
            // A use that targets expand differently is there once for each.
            let from_here = &outermost[outermost.partition_point(|it| it.text.end <= expansion.offset)..];
            for around in from_here.iter().take_while(|it| it.text.start <= expansion.offset) {
                uses.push(first + around.tokens.start..first + around.tokens.end);
            }
        }
    }
    uses
}

/// The first token of a span that is written at `offset` or later, or else the span's end.
fn position_at(unit: &Unit, span: usize, offset: u32) -> u32 {
    let start = unit.span_starts[span];
    let end = unit.span_starts.get(span + 1).map_or(unit.tokens.len() - 1, |&next| next as usize);
    let stretch = &unit.spans[span].stretch;
    start
        + unit.tokens[start as usize..end].partition_point(|token| stretch.offset(token.loc) < offset) as u32
}

fn joined(mut ranges: Vec<Range<u32>>) -> Vec<Range<u32>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    ranges
}
