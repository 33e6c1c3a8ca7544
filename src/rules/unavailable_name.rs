//! A name that is missing, unusable or no constant on this GPU or release, although it serves on others.
//!
//! A declaration that depends on the GPU or the release makes suspects of its uses ([`differences`]). The code around
//! each is typed, and a failure is reported if `sema` proves it and it is about that name. Where a type or a value
//! differs ([`varying`]) no name need be at fault, so any failure counts ([`ill_formed`]) that cannot be one of our own
//! [`gaps`].

mod callees;
mod constants;
mod declarators;
mod differences;
mod gaps;
mod ill_formed;
mod missing;
mod values;
mod varying;

use self::differences::Differences;
use super::check::{Check, Construct, File, Output, Rule, Site};
use super::problem::{Phase, Problem};
use super::typed_code::{Piece, TypedCode, is_type_dependent};
use crate::findings::Code;
use crate::reach::{Certainty, Graph, Use, Used, VertexId, Watch, within};
use crate::sema::{Call, Sema};
use crate::syntax::ast::Pos;

pub const CODE: Code = Code::Named("unavailable-name");
pub const RULE: Rule = Rule::new(CODE, EXPLANATION).checked_by(start);

const EXPLANATION: &str = r#"A name that serves on other GPUs or releases does not serve on this one.

It is a macro, function, type, member or specialisation that is declared only under a guard which leaves this GPU out;
or a function that is `unavailable`, deleted or only for the host here; or it is used as a constant and is none here,
as `warpSize` is from ROCm 7; or a guard gives it a type or a value that its use does not allow. A note points at the
guard.

Give the guard a branch for this GPU, or put the use under the same guard. Where a header that was not read could
declare the name, the finding is `undecided`.

Reported on gfx1100:

```hip
#if defined(__gfx90a__) || defined(__gfx942__)
#define LANES 64
#endif
__global__ void count(int *lanes) { *lanes = LANES; }
```

Fixed:

```hip
#if defined(__GFX9__)
#define LANES 64
#else
#define LANES 32
#endif
__global__ void count(int *lanes) { *lanes = LANES; }
```
"#;

struct UnavailableNames<'f> {
    differences: Differences<'f>,
    sites: Vec<Pos>,
}

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    let differences = Differences::of(file);
    let mut sites = [&differences.uses[..], &differences.declarations, &differences.varying.sites].concat();
    sites.sort_unstable();
    sites.dedup();
    Box::new(UnavailableNames { differences, sites })
}

/// Takes out of `sites` those that this rule answers for.
pub fn leave_out_uses<'a>(file: &'a File<'a>, sites: &mut Vec<Pos>) {
    if !sites.is_empty() {
        let Differences { uses, .. } = Differences::of(file);
        sites.retain(|at| uses.binary_search(at).is_err());
    }
}

impl UnavailableNames<'_> {
    /// The uses in a piece itself of the names that differ on this target.
    fn uses_in<'s>(&self, sema: &mut Sema<'s>, piece: Piece<'s>) -> Vec<Pos> {
        let all = within(&self.sites, piece.span()).iter().copied();
        all.filter(|&at| {
            piece.owns(sema, at)
                && sema.split_by_token(at)
                && (self.differences.varying.is_site(at) || self.differences.is_use(sema, at))
        })
        .collect()
    }

    fn check<'s>(&self, sema: &mut Sema<'s>, piece: Piece<'s>, uses: &[Pos], out: &mut Output) {
        let (code, earlier) = (TypedCode::in_context(sema, piece), out.problems.len());
        out.problems.extend(missing::problems(sema, &self.differences, piece, &code, uses));
        out.problems.extend(constants::problems(sema, &self.differences, piece, &code, uses));
        // What is left for a GPU can be the host's overload.
        let is_bound = |call: &Call<'s>| {
            piece.scope().doubt().is_none()
                || !call.object.iter().chain(call.args).copied().any(is_type_dependent)
        };
        for call in code.calls().filter(|call| uses.contains(&call.at) && is_bound(call)) {
            let caller = piece.scope().function();
            let problem = callees::problem(sema, &self.differences, call, caller);
            out.problems.extend(problem.filter(|it| it.phase == Phase::Semantic));
        }
        if piece.scope().doubt().is_some() {
            for &at in uses.iter().filter(|&&at| self.differences.depends_on_instance(sema, piece, &code, at))
            {
                out.watch(at, Watch::CALLERS | Watch::CONSTRUCT);
            }
        } else if out.problems.len() == earlier {
            out.problems.extend(ill_formed::problem(sema, &self.differences, piece, &code, uses));
        }
    }
}

impl<'f> Check<'f> for UnavailableNames<'f> {
    fn sites(&self) -> &[Pos] {
        &self.sites
    }

    fn reads_syntax(&self) -> bool {
        true
    }

    fn as_written<'s>(&mut self, sema: &mut Sema<'s>, construct: Construct<'s>, out: &mut Output) {
        let Some(piece) = Piece::written(sema, construct) else { return };
        let mut uses = self.uses_in(sema, piece);
        // Whether what varies is used rightly in a template, only an instance can tell.
        if !uses.is_empty() && piece.scope().doubt().is_some() {
            let followed = uses.iter().find(|&&at| self.differences.varying.is_site(at));
            followed.inspect(|&&at| out.watch(at, Watch::CALLERS | Watch::CONSTRUCT));
            uses.retain(|&at| self.differences.is_use(sema, at));
        }
        if !uses.is_empty() {
            self.check(sema, piece, &uses, out);
        }
    }

    fn at_site<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        if self.differences.is_suspect_declaration(sema, site.at) {
            let head = sema.tokens(sema.outline.item(sema.outline.item_at(site.at)).header());
            let is_refused = head.iter().any(|it| it.sym.text().trim_matches('_') == "error");
            let late = if is_refused { Watch::OPTIMIZATION } else { Watch::empty() };
            out.watch(site.at, Watch::CALLERS | Watch::CALLS | late);
        }
        out.problems.extend(ill_formed::redefinition(sema, &self.differences, site.at));
    }

    fn in_instance<'s>(&mut self, sema: &mut Sema<'s>, used: Use<'s>, out: &mut Output) {
        if let Used::Call(call, _) = used.what {
            out.problems.extend(callees::problem(sema, &self.differences, call, used.function));
        } else if let Some(piece) = Piece::used(used) {
            self.check(sema, piece, &[used.site], out);
        }
    }

    fn if_reached<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        out.problems.extend(match self.differences.is_suspect_declaration(sema, site.at) {
            true => callees::if_called(sema, &self.differences, site.at),
            false => missing::if_instantiated(sema, &self.differences, site.at),
        });
    }

    /// A missing specialisation fails where its class is used, which an alias can put far from its name.
    fn in_graph<'s>(
        &mut self,
        sema: &mut Sema<'s>,
        graph: &Graph<'_, 's>,
    ) -> Vec<(Problem, VertexId, Certainty<'s>)> {
        let proved = |(vertex, why, certainty)| {
            let in_guarded_instance = || ill_formed::in_instance(sema, &self.differences, graph, vertex, why);
            let problem = missing::in_class(sema, &self.differences, why).or_else(in_guarded_instance)?;
            Some((problem, vertex, certainty))
        };
        graph.escapes().filter_map(proved).collect()
    }
}
