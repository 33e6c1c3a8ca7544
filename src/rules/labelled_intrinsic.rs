//! A call of an LLVM intrinsic that is declared with an assembler label. Clang's front end checks nothing about it.
//!
//! ```cpp
//! __device__ float load(int4 resource, int, int, int policy) __asm("llvm.amdgcn.raw.buffer.load.f32");
//! ```

use rustc_hash::FxHashSet;

use super::backend_unsupported::{Argument, Call as BackEndCall};
use super::bad_argument::operand_of;
use super::check::{Check, Construct, File, Output, Rule, Site};
use super::problem::{Phase, Problem};
use super::typed_code::{Piece, TypedCode};
use crate::findings::{Code, Level, Subject};
use crate::reach::{Usage, Use, Used, Watch};
use crate::sema::{Call, FailureKind, Function, Node, Op, Program, Sema, Storage};
use crate::source::{Symbol, sym};
use crate::syntax::ItemKind;
use crate::syntax::ast::{ExprKind, Pos, TypeOrExpr};
use crate::target_set::TargetSet;
use crate::toolchain::{BackendFailure, INTRINSIC_NAME, INTRINSIC_PREFIX, Intrinsic, Trigger, overload_name};

pub const RULE: Rule = Rule::under(Code::BackendUnsupported, start);

/// What LLVM's verifier says. The driver turns that off, and the back end then fails in any of several ways.
const NOT_IMMEDIATE: &str = "immarg operand has non-immediate parameter";

#[derive(Clone)]
struct Labels<'f> {
    file: &'f File<'f>,
    /// The `asm` of each label, with the name of its function. Sorted.
    labels: Vec<(Pos, Symbol)>,
    /// Those, and the mentions of the functions.
    sites: Vec<Pos>,
    /// The calls that are right as they are written, whatever instantiates them.
    sound: FxHashSet<Pos>,
}

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    let Program { stream, outline, options, toolchain, .. } = file.program;
    let labelled = |at: Pos| {
        stream.symbol_at(at + 2).text().strip_prefix('"')?.strip_prefix(INTRINSIC_PREFIX)?;
        let item = Some(outline.item_at(at)).filter(|&it| outline.item(it).kind == ItemKind::Function)?;
        Some((at, *outline.names(item).first()?))
    };
    let keywords = file.positions_of([sym::ASM, sym::ASM_GNU, sym::ASM_GNU_SHORT]);
    let mut labels: Vec<_> = keywords.into_iter().filter_map(labelled).collect();
    if !labels.is_empty() && (options.hip_host_side || !toolchain.knows_intrinsics()) {
        labels.clear();
    }
    let mut sites = file.positions_of(FxHashSet::from_iter(labels.iter().map(|&(_, name)| name)));
    sites.extend(labels.iter().map(|&(at, _)| at));
    sites.sort_unstable();
    Box::new(Labels { file, labels, sites, sound: FxHashSet::default() })
}

impl Labels<'_> {
    fn name_at(&self, site: Pos) -> Option<Symbol> {
        self.labels.binary_search_by_key(&site, |&(at, _)| at).ok().map(|index| self.labels[index].1)
    }

    /// The mentions of a function that may be calls which fail.
    fn open_calls(&self, sema: &Sema<'_>, name: Symbol) -> Vec<Pos> {
        let is_declarator = |at| sema.outline.names(sema.outline.item_at(at)).first() == Some(&name);
        let mentions = self.file.mentions.of(name);
        mentions
            .filter(|&at| !self.sound.contains(&at) && !is_declarator(at) && sema.split_by_token(at))
            .collect()
    }
}

impl<'f> Check<'f> for Labels<'f> {
    fn sites(&self) -> &[Pos] {
        &self.sites
    }

    fn reads_syntax(&self) -> bool {
        true
    }

    fn start_pass(&mut self) {
        self.sound.clear();
    }

    fn with_notes(&self) -> Option<Box<dyn Check<'f> + 'f>> {
        Some(Box::new(self.clone()))
    }

    /// Libraries reach their buffer loads through many templates, so only a call that may fail is followed.
    fn as_written<'s>(&mut self, sema: &mut Sema<'s>, construct: Construct<'s>, _: &mut Output) {
        let Some(piece) = Piece::written(sema, construct).filter(|piece| piece.owns_any(sema, &self.sites))
        else {
            return;
        };
        for call in TypedCode::of(sema, piece).calls() {
            if let Some(labelled) = Labelled::of(sema, call.function)
                && labelled.is_sound_as_written(sema, call)
            {
                self.sound.insert(call.at);
            }
        }
    }

    fn at_site<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        if self.name_at(site.at).is_some_and(|name| !self.open_calls(sema, name).is_empty()) {
            out.watch(site.at, Watch::CALLERS | Watch::CALLS | Watch::OPTIMIZATION);
        }
    }

    fn in_instance<'s>(&mut self, sema: &mut Sema<'s>, used: Use<'s>, out: &mut Output) {
        if let Used::Call(call, usage) = used.what
            && let Some(labelled) = Labelled::of(sema, call.function)
        {
            out.problems.extend(labelled.problems(sema, call.at, call.args, usage));
        }
    }

    fn if_reached<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        let (Some(name), item) = (self.name_at(site.at), sema.outline.item_at(site.at)) else { return };
        for decl in sema.declarations(item) {
            let Ok(declared) = sema.declared_by(item, decl) else { continue };
            let function = sema.function_instance(declared, &[]);
            if let (Some(labelled), Some(&at)) =
                (Labelled::of(sema, function), self.open_calls(sema, name).last())
            {
                out.problems.extend(labelled.problems(sema, at, &[], Usage::default()));
            }
        }
    }
}

/// A function that stands for an intrinsic.
struct Labelled<'a> {
    label: &'a str,
    /// `None` if this LLVM has none of that name.
    intrinsic: Option<Intrinsic>,
    /// Those that it is overloaded on. LLVM goes by the declaration's, whatever the label's suffix says.
    types: String,
    is_probed: bool,
}

impl<'a> Labelled<'a> {
    fn of(sema: &mut Sema<'a>, function: &'a Function<'a>) -> Option<Self> {
        let attribute = function.declared.decl.attributes.iter().find(|it| it.name == sym::ASM)?;
        let [TypeOrExpr::Expr(text)] = attribute.args else { return None };
        let ExprKind::String(text) = text.kind else { return None };
        let label = str::from_utf8(text).ok().filter(|it| it.starts_with(INTRINSIC_PREFIX))?;
        let intrinsic = sema.toolchain.intrinsic(label);
        let (mut operands, mut is_known) = (Vec::new(), true);
        for place in intrinsic.into_iter().flat_map(Intrinsic::overloaded_places) {
            let ty = match place.checked_sub(1) {
                None => sema.function_result(function).ok(),
                Some(index) => sema.parameters(function).ok().and_then(|all| Some(all.list.get(index)?.ty)),
            };
            is_known &= ty.is_some_and(|ty| ty.doubt().is_none());
            operands.push(ty.and_then(|ty| operand_of(sema, ty)));
        }
        let types = overload_name(&operands);
        let is_probed = is_known && intrinsic.is_some_and(|it| it.is_probed_with(&types));
        Some(Self { label, intrinsic, types, is_probed })
    }

    fn is_sound_as_written(&self, sema: &mut Sema<'a>, call: &Call<'a>) -> bool {
        let Some(intrinsic) = self.intrinsic else { return false };
        let (toolchain, targets) = (sema.toolchain, sema.targets);
        let reads_values = sema.alike.get().iter().any(|index| {
            let mut failures = toolchain.intrinsic_failures(intrinsic, &self.types, &targets[index]);
            failures.any(|failure| matches!(failure.trigger, Trigger::Argument { .. }))
        });
        let mut immediates = intrinsic.immediates().filter_map(|index| call.args.get(index));
        immediates.all(|arg| match sema.fold_integer(arg) {
            Ok(_) => true,
            Err(why) => why.kind == FailureKind::Dependent && !reads_values && !reads_run_time_value(arg),
        }) && self.problems(sema, call.at, call.args, Usage::default()).is_empty()
    }

    fn problems(&self, sema: &mut Sema<'a>, at: Pos, args: &[&'a Node<'a>], usage: Usage) -> Vec<Problem> {
        let (toolchain, targets, label) = (sema.toolchain, sema.targets, self.label);
        let among = sema.alike.get().filter(|index| targets[index].processor().is_some());
        let late = |message| Problem {
            phase: Phase::BackEnd,
            ..Problem::error(at, Code::BackendUnsupported, message, among)
        };
        let Some(intrinsic) = self.intrinsic else {
            let note = format!(
                "LLVM {} has no such intrinsic, so it is left for the linker to find",
                toolchain.version
            );
            // HIP's driver links the GPU's code within the compile. Elsewhere the object may be all that is asked for.
            let stops_at_object = !sema.is_hip && sema.options.is_compiled_alone();
            return vec![Problem {
                level: if stops_at_object { Level::Warning } else { Level::Error },
                notes: vec![(at, note)],
                ..late(format!("undefined hidden symbol: {label}"))
            }];
        };
        let mut arguments = vec![Argument::Free; args.len()];
        for index in intrinsic.immediates().filter(|&index| index < args.len()) {
            arguments[index] = Argument::of(sema, args[index], usage, index);
        }
        let name = format!("{INTRINSIC_PREFIX}{}", intrinsic.short_name);
        let call = BackEndCall::plain(&name, arguments, usage);
        let on_target = |index: usize| {
            let immediates = intrinsic
                .immediates()
                .map(|index| BackendFailure { trigger: Trigger::RunTime { index }, message: NOT_IMMEDIATE });
            let failures =
                toolchain.intrinsic_failures(intrinsic, &self.types, &targets[index]).chain(immediates);
            let problem = call.problem(
                failures,
                toolchain.has_added_features(&targets[index]),
                at,
                TargetSet::only(index),
            )?;
            Some(Problem {
                message: problem.message.replace(INTRINSIC_NAME, &name),
                subject: Subject::None,
                ..problem
            })
        };
        let mut problems: Vec<_> = among.iter().filter_map(on_target).collect();
        if !self.is_probed && problems.is_empty() && !among.is_empty() {
            let message = format!("it is not known on which GPUs '{label}' builds with these types");
            problems.push(Problem { code: Code::Undecided, level: Level::Warning, ..late(message) });
        }
        problems
    }
}

/// Whether an expression in a template reads more than template parameters and constants.
fn reads_run_time_value(node: &Node<'_>) -> bool {
    let mut reads = match node.op {
        Op::Variable(variable) => variable.storage == Storage::Parameter || !node.ty.quals.is_const,
        Op::Call(_) | Op::This | Op::Deferred(_) => true,
        _ => false,
    };
    node.for_each_operand(|operand| reads = reads || crate::deep(|| reads_run_time_value(operand)));
    reads
}
