//! A kernel whose static LDS is more than the GPU has.

mod accesses;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use self::accesses::{Accesses, Survival, Trails};
use super::check::{Check, Construct, File, Output, Rule, Site};
use super::problem::{Phase, Problem};
use super::typed_code::{Piece, name_at};
use crate::findings::{Code, Mark};
use crate::reach::{Certainty, Graph, Liveness, VertexId, Watch};
use crate::sema::{Cause, Declared, Entity, Fail, Kind, Program, Res, Sema, Space, Ty, Variable, Want};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{DeclKind, OpenClSpace, Pos, Span, Specifiers};
use crate::target_set::TargetSet;

const CODE: Code = Code::Named("lds-overflow");
pub const RULE: Rule = Rule::new(CODE, EXPLANATION).checked_by(start);

const EXPLANATION: &str = r"A kernel needs more LDS than a workgroup has on this GPU.

The sum is over the `__shared__` or `local` variables of one instance of the kernel and of all that it calls. Most GPUs
have 64 KiB, and gfx950 has 160 KiB. Memory that is asked for at the launch (`extern __shared__`) is not known here and
does not count. The notes give the largest variables.

The optimiser drops a variable that is never both written and read. Where the kernel fits only if it drops more than
that, the finding is a warning.

Reported on gfx942:

```opencl
kernel void reverse(global float *io, int n) {
  local float tile[20000];
  tile[get_local_id(0)] = io[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  io[get_global_id(0)] = tile[n - get_local_id(0)];
}
```

Fixed:

```opencl
kernel void reverse(global float *io, int n) {
  local float tile[16000];
  tile[get_local_id(0)] = io[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  io[get_global_id(0)] = tile[n - get_local_id(0)];
}
```
";

/// How many of a kernel's variables the notes name.
const LARGEST_PARTS: usize = 3;

/// A variable as it is written.
#[derive(Clone)]
struct Written {
    name: Symbol,
    at: Pos,
    /// Where it can be named.
    within: Span,
    /// That of the kernel that declares it, if one does.
    kernel: Option<Span>,
    /// `None` where only an instance has a size.
    size: Option<u64>,
    /// Whether one kernel can have several instances of it.
    is_repeated: bool,
}

#[derive(Clone)]
struct LdsOverflow<'f> {
    file: &'f File<'f>,
    sites: Vec<Pos>,
    written: Vec<Written>,
    /// By each suspect, the size that its variable has as written.
    followed: FxHashMap<Pos, (Pos, Option<u64>)>,
}

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    let Program { stream, targets, options, outline, .. } = file.program;
    let mut sites = match stream.dialect.is_opencl() {
        true => file.positions_of([sym::LOCAL, sym::LOCAL_RESERVED]),
        false => file.positions_of(["shared", "__shared__"].map(Symbol::identifier)),
    };
    // OpenCL has such variables in kernels alone, and HIP spells them with an attribute.
    sites.retain(|&at| match stream.dialect.is_opencl() {
        true => outline.item(outline.item_at(at)).specifiers.contains(Specifiers::KERNEL),
        false => matches!(stream.symbol_at(at.saturating_sub(1)), sym::L_PAREN | sym::COMMA | sym::SCOPE),
    });
    if options.hip_host_side || targets.iter().all(|target| target.processor().is_none()) {
        sites.clear();
    }
    Box::new(LdsOverflow { file, sites, written: Vec::new(), followed: FxHashMap::default() })
}

impl<'f> Check<'f> for LdsOverflow<'f> {
    fn sites(&self) -> &[Pos] {
        &self.sites
    }

    fn reads_syntax(&self) -> bool {
        true
    }

    fn start_pass(&mut self) {
        self.written.clear();
        self.followed.clear();
    }

    fn with_notes(&self) -> Option<Box<dyn Check<'f> + 'f>> {
        Some(Box::new(self.clone()))
    }

    fn as_written<'s>(&mut self, sema: &mut Sema<'s>, construct: Construct<'s>, _: &mut Output) {
        let Some(Piece::Declaration(decl, scope)) = Piece::written(sema, construct) else { return };
        let DeclKind::Variable(_) = decl.kind else { return };
        let variable = sema.variable(Declared::new(decl, scope));
        if is_static_lds(sema, variable) {
            let function = scope.function().map(|it| it.declared.decl);
            let kernel = function.filter(|it| it.specifiers.contains(Specifiers::KERNEL)).map(|it| it.span);
            let at = name_at(decl);
            self.written.push(Written {
                name: variable.name,
                at,
                within: Span { start: at + 1, end: function.map_or(Pos::MAX, |it| it.span.end) },
                kernel,
                size: size_of(sema, variable).ok(),
                is_repeated: kernel.is_none() && scope.in_template(),
            });
        }
    }

    /// All variables have been seen by the first site. Only those that could add up to too much are followed.
    fn at_site<'s>(&mut self, sema: &mut Sema<'s>, _: Site<'s>, out: &mut Output) {
        let written = std::mem::take(&mut self.written);
        let Some(limit) =
            limits(sema).into_iter().map(|(limit, _)| limit).min().filter(|_| !written.is_empty())
        else {
            return;
        };
        let most = |kernel: Option<Span>| {
            let own = written.iter().filter(|it| it.kernel == kernel);
            own.fold(0u64, |sum, it| {
                sum.saturating_add(it.size.filter(|_| !it.is_repeated).unwrap_or(u64::MAX))
            })
        };
        let in_helpers = most(None);
        let may_overflow = |kernel: Option<Span>| {
            sema.options.measures_lds
                || in_helpers.saturating_add(if kernel.is_some() { most(kernel) } else { 0 }) > limit
        };
        let any_may_overflow = written.iter().any(|it| may_overflow(it.kernel));
        for variable in written
            .iter()
            .filter(|it| if it.kernel.is_some() { may_overflow(it.kernel) } else { any_may_overflow })
        {
            for at in self.file.mentions.of(variable.name).filter(|&at| variable.within.contains(at)) {
                out.watch(at, Watch::CALLERS | Watch::CONSTRUCT | Watch::OPTIMIZATION);
                self.followed.insert(at, (variable.at, variable.size));
            }
        }
    }

    /// Without an instance, only a variable that is too large by itself is a reason for doubt.
    fn if_reached<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        let Some(&(at, Some(size))) = self.followed.get(&site.at) else { return };
        for (limit, targets) in limits(sema).into_iter().filter(|&(limit, _)| size > limit) {
            out.report(Problem {
                phase: Phase::BackEnd,
                ..Problem::error(at, CODE, exceeds(size, limit), targets)
            });
        }
    }

    fn in_graph<'s>(
        &mut self,
        sema: &mut Sema<'s>,
        graph: &Graph<'_, 's>,
    ) -> Vec<(Problem, VertexId, Certainty<'s>)> {
        let mut by_kernel: FxHashMap<VertexId, Vec<Mention<'s>>> = FxHashMap::default();
        for (vertex, used) in graph.uses().filter(|(_, used)| self.followed.contains_key(&used.site)) {
            if used.certainty.may_be_emitted()
                && let Some(variable) =
                    Piece::used(used).and_then(|piece| variable_at(sema, piece, used.site))
            {
                let kernels = graph.kernel_vertices_reaching([vertex]);
                let mention = Mention {
                    variable,
                    at: used.site,
                    vertex,
                    certainty: used.certainty,
                    is_shared: kernels.len() > 1,
                };
                kernels.into_iter().for_each(|kernel| by_kernel.entry(kernel).or_default().push(mention));
            }
        }
        let (mut problems, mut trails) = (Vec::new(), Trails::default());
        for (kernel, mentions) in by_kernel {
            let found = judge(sema, graph, &mut trails, kernel, &mentions).into_iter();
            problems.extend(found.map(|problem| (problem, kernel, graph.vertex(kernel).certainty)));
        }
        problems
    }
}

/// A variable's name in one instance of a function.
#[derive(Clone, Copy)]
struct Mention<'a> {
    variable: &'a Variable<'a>,
    at: Pos,
    vertex: VertexId,
    certainty: Certainty<'a>,
    /// Whether several kernels lead to it.
    is_shared: bool,
}

/// The variables of one kernel that the optimiser may keep.
struct Sum<'a> {
    /// The largest first.
    parts: Vec<(u64, Survival, &'a Variable<'a>)>,
    unknown: Option<(Symbol, Fail<'a>)>,
}

impl<'a> Sum<'a> {
    fn of(sema: &mut Sema<'a>, trails: &mut Trails, mentions: &[(Mention<'a>, Liveness)]) -> Self {
        let mut variables: FxHashMap<&Variable<'a>, Accesses> = FxHashMap::default();
        for &(Mention { variable, at, .. }, liveness) in
            mentions.iter().filter(|it| it.1 != Liveness::Removed)
        {
            let rank = std::iter::successors(sema.variable_type(variable).ok().and_then(Ty::element), |ty| {
                ty.element()
            })
            .count();
            variables.entry(variable).or_default().add(sema, trails, at, rank, liveness == Liveness::Live);
        }
        let mut variables = Vec::from_iter(variables);
        variables.sort_by_key(|(variable, _)| variable.decl.map(name_at));
        let mut sum = Self { parts: Vec::new(), unknown: None };
        for (variable, accesses) in variables {
            let survival = if sema.is_optimizing() { accesses.survival(sema) } else { Survival::Kept };
            match size_of(sema, variable) {
                _ if survival == Survival::Dropped => {}
                // A length that is no constant is an error of its own.
                Err(_) if has_variable_length(sema, variable) => {}
                Ok(size) => sum.parts.push((size, survival, variable)),
                Err(why) => sum.unknown = Some((variable.name, why)),
            }
        }
        sum.parts.sort_by_key(|&(size, ..)| Reverse(size));
        sum
    }

    fn bytes(&self, least: Survival) -> u64 {
        self.parts.iter().filter(|part| part.1 >= least).fold(0, |sum, part| sum.saturating_add(part.0))
    }
}

fn judge<'s>(
    sema: &mut Sema<'s>,
    graph: &Graph<'_, 's>,
    trails: &mut Trails,
    kernel: VertexId,
    mentions: &[Mention<'s>],
) -> Vec<Problem> {
    let (Some(function), limits) = (graph.function(kernel), limits(sema)) else { return Vec::new() };
    let mut sum = Sum::of(sema, trails, &Vec::from_iter(mentions.iter().map(|&it| (it, Liveness::Live))));
    // To ask what optimisation keeps takes time, and matters only past the limit.
    if limits.iter().any(|&(limit, _)| sum.bytes(Survival::Unsure) > limit) {
        let weighed: Vec<_> = mentions.iter().map(|&it| (it, liveness(sema, graph, kernel, it))).collect();
        sum = Sum::of(sema, trails, &weighed);
    }
    let (at, name, bytes) = (name_at(function.declared.decl), function.name(), sum.bytes(Survival::Unsure));
    let mut problems = Vec::new();
    for (limit, targets) in limits {
        let late = |message| Problem { phase: Phase::BackEnd, ..Problem::error(at, CODE, message, targets) };
        if bytes > limit {
            let mut problem =
                late(format!("{} in '{}'", exceeds(bytes, limit), sema.function_label(function)));
            for &(size, _, variable) in sum.parts.iter().take(LARGEST_PARTS) {
                problem.notes.extend(
                    variable.decl.map(|it| (name_at(it), format!("'{}' takes {size} bytes", variable.name))),
                );
            }
            problems.push(if sum.bytes(Survival::Kept) > limit {
                problem
            } else {
                problem.unless_optimised_away()
            });
        } else if let Some((variable, why)) = sum.unknown {
            // A size that is no constant, or names what nothing declares, is an error of its own.
            if why.undeclared().is_none() && !matches!(why.cause, Cause::NotConstant) {
                let message =
                    format!("the size of '{variable}' is not known, so '{name}' may need too much LDS");
                problems.push(late(message).stopped_by(why));
            }
        } else if sema.options.measures_lds {
            problems.push(Problem {
                mark: Some(Mark::Lds(bytes)),
                ..late(format!("'{name}' takes {bytes} bytes of LDS"))
            });
        }
    }
    problems
}

/// What optimisation keeps for one kernel, it may remove from another that calls the same function.
fn liveness<'s>(
    sema: &mut Sema<'s>,
    graph: &Graph<'_, 's>,
    kernel: VertexId,
    mention: Mention<'s>,
) -> Liveness {
    if !sema.is_optimizing() || !mention.certainty.is_emitted() {
        return if mention.certainty.is_emitted() { Liveness::Live } else { Liveness::Unsure };
    }
    match graph.after_optimization(sema, mention.vertex, mention.certainty) {
        Liveness::Live if mention.is_shared && !graph.always_reaches(kernel, mention.vertex) => {
            Liveness::Removable
        }
        liveness => liveness,
    }
}

fn exceeds(size: u64, limit: u64) -> String {
    format!("local memory ({size}) exceeds limit ({limit})")
}

/// Each limit among the targets that are alike, with those that have it.
fn limits(sema: &Sema<'_>) -> Vec<(u64, TargetSet)> {
    let mut limits: BTreeMap<u64, TargetSet> = BTreeMap::new();
    for index in sema.alike.get().iter() {
        if let Some(limit) = sema.toolchain.lds_limit(&sema.targets[index]) {
            *limits.entry(limit).or_default() |= TargetSet::only(index);
        }
    }
    limits.into_iter().collect()
}

fn variable_at<'s>(sema: &mut Sema<'s>, piece: Piece<'s>, at: Pos) -> Option<&'s Variable<'s>> {
    let is_member = matches!(sema.stream.symbol_at(at - 1), sym::DOT | sym::ARROW);
    match sema.find(sema.stream.symbol_at(at), at, piece.scope(), Want::Any) {
        Ok(Some(Entity::Variable(variable))) if !is_member && is_static_lds(sema, variable) => Some(variable),
        _ => None,
    }
}

fn is_static_lds<'s>(sema: &mut Sema<'s>, variable: &'s Variable<'s>) -> bool {
    if !sema.stream.dialect.is_opencl() {
        return variable.has(Specifiers::SHARED) && !variable.has(Specifiers::EXTERN);
    }
    match sema.variable_type(variable) {
        Ok(ty) => ty.quals.space == Space::OpenCl(OpenClSpace::Local),
        Err(_) => variable
            .decl
            .is_some_and(|decl| !sema.mentions(Span { end: name_at(decl), ..decl.span }, sym::STAR)),
    }
}

fn has_variable_length<'s>(sema: &mut Sema<'s>, variable: &'s Variable<'s>) -> bool {
    let mut dimensions = std::iter::successors(sema.variable_type(variable).ok(), |ty| ty.element());
    dimensions.any(|ty| matches!(ty.kind(), Kind::Array(_, None)))
}

fn size_of<'s>(sema: &mut Sema<'s>, variable: &'s Variable<'s>) -> Res<'s, u64> {
    let ty = sema.variable_type(variable)?;
    Ok(sema.layout(ty)?.size)
}
