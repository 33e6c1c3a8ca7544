//! What OpenMP offloads: `target` regions, and what `declare target` covers. All else is the host's.
//!
//! ```c
//! #pragma omp begin declare target
//! int dot(int a);                     // compiled for the GPU, called or not
//! #pragma omp end declare target
//! void run(int *p) {
//! #pragma omp target teams map(p[:1])
//!   p[0] = helper(1);                 // and so is this statement, with `helper`
//! }
//! ```

use rustc_hash::FxHashSet;

use super::Certainty;
use crate::sema::Sema;
use crate::source::{Symbol, lex};
use crate::syntax::ast::{ItemId, Pos, Span};
use crate::target_set::TargetSet;

pub struct Offloading {
    /// The first token of each `target` region.
    regions: FxHashSet<Pos>,
    declared: Vec<Span>,
    /// The names in `declare target enter(..)` and its like.
    listed: FxHashSet<Symbol>,
    /// Each `begin declare variant` block, and whether its selector may match an AMD GPU.
    variants: Vec<(Span, bool)>,
    /// The targets that see the same pragmas.
    holds_for: TargetSet,
}

impl Offloading {
    /// `None` unless the file is compiled as OpenMP for the GPU.
    pub fn of(sema: &mut Sema<'_>) -> Option<Self> {
        sema.options.openmp_offload.then_some(())?;
        let (stream, pragmas) = (sema.stream, sema.outline.pragma_positions().iter().copied());
        let (holds_for, seen) =
            sema.tracked(|sema| Vec::from_iter(pragmas.filter(|&at| sema.split_by_token(at))));
        let mut found = Self {
            regions: FxHashSet::default(),
            declared: Vec::new(),
            listed: FxHashSet::default(),
            variants: Vec::new(),
            holds_for,
        };
        let (mut open_targets, mut open_variants) = (Vec::new(), Vec::new());
        for at in seen {
            let symbols = lex(stream.symbol_at(at).text(), stream.dialect);
            let words: Vec<_> = symbols.iter().map(|it| it.text()).collect();
            let is_hosts = words.windows(3).any(|it| it == ["device_type", "(", "host"]);
            match words[..] {
                ["omp", "begin", "declare", "target", ..] | ["omp", "declare", "target"] => {
                    open_targets.push((at, is_hosts))
                }
                ["omp", "declare", "target", ..] if !is_hosts => found.listed.extend(&symbols[3..]),
                ["omp", "end", "declare", "target", ..] if let Some((start, false)) = open_targets.pop() => {
                    found.declared.push(Span { start, end: at });
                }
                ["omp", "begin", "declare", "variant", ref selector @ ..] => {
                    open_variants.push((at, may_select_amd(selector)))
                }
                ["omp", "end", "declare", "variant", ..]
                    if let Some((start, may_match)) = open_variants.pop() =>
                {
                    found.variants.push((Span { start, end: at }, may_match));
                }
                ["omp", "target", "data" | "update" | "enter" | "exit", ..] => {}
                ["omp", "target" | "metadirective", ..] if words.contains(&"target") => {
                    found.regions.extend((at..).find(|&at| !stream.symbol_at(at).is_pragma()));
                }
                _ => {}
            }
        }
        Some(found)
    }

    pub fn starts_region(&self, sema: &Sema<'_>, at: Pos) -> bool {
        sema.split_by(self.holds_for) && self.regions.contains(&at)
    }

    /// What holds for a declaration that would have this certainty if all code were the GPU's.
    pub fn as_root<'a>(&self, sema: &Sema<'a>, id: ItemId, certainty: Certainty<'a>) -> Certainty<'a> {
        let at = sema.outline.item(id).span.start;
        let names = sema.outline.names(id);
        let is_declared =
            |id| self.declared.iter().any(|span| span.contains(sema.outline.item(id).span.start));
        // A prototype under `declare target` covers the definition.
        let is_offloaded = is_declared(id)
            || names.iter().any(|&name| {
                self.listed.contains(&name)
                    || sema.outline.lookup(sema.outline.item(id).parent, name).any(is_declared)
            });
        match self.in_variant(sema, at, Certainty::SURE) {
            variant if !variant.is_emitted() => variant,
            _ if is_offloaded => certainty,
            _ => Certainty::DEAD,
        }
    }

    /// What holds for the code at a token, given that which variant of a function a call takes is not followed.
    pub fn in_variant<'a>(&self, sema: &Sema<'a>, at: Pos, certainty: Certainty<'a>) -> Certainty<'a> {
        let mut around = self.variants.iter().filter(|(span, _)| span.contains(at));
        match around.clone().next() {
            None => certainty,
            Some(_) if around.any(|&(_, may_match)| !may_match) => Certainty::DEAD,
            Some((span, _)) => {
                certainty.unsure(sema.doubt_at(span.start, "'declare variant' is not followed"))
            }
        }
    }
}

/// Whether `match(device = {arch(..), kind(..)})` names no other device alone.
fn may_select_amd(selector: &[&str]) -> bool {
    let names_any = |starts: &[&str]| {
        selector.iter().any(|word| starts.iter().any(|start| word.trim_matches('"').starts_with(start)))
    };
    names_any(&["amdgcn", "gfx", "nohost", "gpu", "match_none"])
        || !names_any(&["arch", "isa", "host", "cpu"])
}
