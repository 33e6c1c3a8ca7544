//! A call that the front end accepts and the back end cannot compile.

use super::check::{Check, File, Form, Output, Rule, Site};
use super::problem::{Phase, Problem};
use super::risky_builtins::RiskyBuiltins;
use super::struct_operand::{self, Repair};
use super::{bad_argument, missing_feature};
use crate::findings::{Code, Level, Subject};
use crate::reach::{Usage, Use, Used};
use crate::sema::{BuiltinCall, Node, Program, Sema};
use crate::syntax::ast::Pos;
use crate::target_set::TargetSet;
use crate::toolchain::{ADDED_FEATURES, BackendFailure, Builtin, Operand, Target, Toolchain, Trigger};

pub const RULE: Rule = Rule::new(Code::BackendUnsupported, EXPLANATION).checked_by(start);

const EXPLANATION: &str = r#"Clang's front end accepts the call, but its back end cannot compile it for the GPU.

The build then fails at its very end, with "Cannot select" or "Illegal instruction detected" and often no line. The
cause is a builtin whose features are looser than the hardware, an operand type that Clang leaves unchecked, an
immediate such as a DPP control that the GPU lacks, or a run-time value in place of an immediate. `__has_builtin` is
true in these cases, so guard the call with GPU macros. Where optimisation could remove the call first, or make the
value a constant, the finding is a warning. A load or store through a generic pointer on gfx6 fails in the same way.

Reported on gfx1100:

```opencl
kernel void flush(void) {
  __builtin_amdgcn_s_dcache_wb();
}
```

Fixed:

```opencl
kernel void flush(void) {
#if defined(__GFX8__) || defined(__GFX9__)
  __builtin_amdgcn_s_dcache_wb();
#endif
}
```
"#;

const MAY_BECOME_CONSTANT: &str = "optimisation may make the argument a constant";
const MAY_BECOME_VECTOR: &str = "optimisation may turn the struct into a vector";
const MAY_GET_OTHER_REGISTERS: &str = "LLVM notices only for some choices of registers";
const WRONG_REGISTER_CLASS: &str = "Operand has incorrect register class.";

struct BackEndFailures(RiskyBuiltins);

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    let Program { toolchain, targets, .. } = file.program;
    Box::new(BackEndFailures(RiskyBuiltins::of(file, |builtin, support| {
        support.may_have.filter(|index| may_fail(toolchain, &targets[index], builtin))
    })))
}

impl Check<'_> for BackEndFailures {
    fn sites(&self) -> &[Pos] {
        &self.0.sites
    }

    fn at_site<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        let is_suspect = self.0.is_risky(sema, site.name)
            && match site.form {
                Form::BuiltinCall(call) => may_fail_as_written(sema, call),
                Form::BuiltinName => false,
                Form::Token => true,
            };
        if is_suspect {
            out.follow(site.at, Phase::BackEnd);
        }
    }

    fn in_instance<'s>(&mut self, sema: &mut Sema<'s>, used: Use<'s>, out: &mut Output) {
        if let (Used::Builtin(call, usage), true) = (used.what, used.certainty.may_be_emitted()) {
            out.problems.extend(problems(sema, call, usage));
        }
    }

    fn if_reached<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        if let Some(call) = site.call() {
            out.problems.extend(problems(sema, call, Usage::default()));
        }
    }
}

/// An argument, as far as the back end cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Argument {
    /// Any value will do.
    Free,
    Constant(i128),
    /// Not a constant as it is written, but perhaps after optimisation.
    Variable,
    /// Not a constant even then.
    RunTime,
    Unknown,
}

impl Argument {
    /// For one that the back end needs as a constant.
    pub fn of<'a>(sema: &mut Sema<'a>, node: &'a Node<'a>, usage: Usage, index: usize) -> Self {
        let is_open = sema.options.optimize == Some(false) || usage.open_arguments & 1 << index != 0;
        match sema.fold_integer(node) {
            Ok(value) => Self::Constant(value),
            Err(why) if why.is_doubt() => Self::Unknown,
            Err(_) if is_open => Self::RunTime,
            Err(_) => Self::Variable,
        }
    }
}

/// What is known of a call of a builtin whose features the target has, or of an intrinsic.
pub(super) struct Call<'b> {
    name: &'b str,
    arguments: Vec<Argument>,
    is_discarded: bool,
    is_const: bool,
    /// The type of the last argument, which matters where Clang does not check it.
    last_operand: Option<Operand>,
    struct_repair: Repair,
}

/// What it is about a call that fails, since Clang's message seldom even names the builtin.
struct Cause {
    note: String,
    subject: Subject,
    /// Why the call may build after all.
    doubt: Option<&'static str>,
}

impl<'b> Call<'b> {
    fn of<'a>(sema: &mut Sema<'a>, builtin: &'b Builtin, call: &BuiltinCall<'a>, usage: Usage) -> Self {
        Self {
            is_const: builtin.is_const(),
            last_operand: bad_argument::last_operand(sema, call),
            struct_repair: struct_operand::repair(sema, call),
            ..Self::plain(&builtin.name, arguments(sema, builtin, call, usage), usage)
        }
    }

    pub fn plain(name: &'b str, arguments: Vec<Argument>, usage: Usage) -> Self {
        let is_discarded = usage.is_discarded;
        Self {
            name,
            arguments,
            is_discarded,
            is_const: false,
            last_operand: None,
            struct_repair: Repair::Never,
        }
    }

    /// `None` if the trigger does not describe this call.
    fn cause(&self, trigger: &Trigger, message: &str) -> Option<Cause> {
        let name = self.name;
        let plain = |note| Cause { note, subject: Subject::Builtin(name.to_string()), doubt: None };
        // A call without side effects is dropped along with its result, before anything looks at its arguments.
        let is_dropped = self.is_discarded && self.is_const;
        let argument = |index: usize| self.arguments.get(index).copied().filter(|_| !is_dropped);
        Some(match *trigger {
            Trigger::Always => plain(format!("the back end has no instruction for '{name}' on this GPU")),
            Trigger::ResultUsed if !self.is_discarded => plain(format!(
                "the back end has no instruction that gives the result of '{name}' on this GPU"
            )),
            Trigger::Argument { index, ref values }
                if let Some(Argument::Constant(value)) = argument(index)
                    && values.contains(&value) =>
            {
                let position = index + 1;
                Cause {
                    note: format!(
                        "this GPU does not take {value} ({value:#x}) as argument {position} of '{name}'"
                    ),
                    subject: Subject::Immediate { builtin: name.to_string(), index, value },
                    doubt: None,
                }
            }
            Trigger::RunTime { index }
                if let Some(given @ (Argument::Variable | Argument::RunTime)) = argument(index) =>
            {
                Cause {
                    note: format!("the back end needs a constant as argument {} of '{name}'", index + 1),
                    subject: Subject::None,
                    doubt: (given == Argument::Variable).then_some(MAY_BECOME_CONSTANT),
                }
            }
            Trigger::Operand(ref operand)
                if self.last_operand.is_some_and(|given| given.to_string() == *operand) =>
            {
                // Only the verifier's refusal can be escaped. A crash comes before the optimiser.
                let doubt = match self.struct_repair {
                    Repair::Always if message.starts_with("Broken") => return None,
                    Repair::Sometimes if message.starts_with("Broken") => Some(MAY_BECOME_VECTOR),
                    _ => None,
                };
                let note = format!(
                    "Clang does not check the operand of '{name}', and its back end cannot take '{operand}'"
                );
                Cause { doubt, ..plain(note) }
            }
            _ => return None,
        })
    }

    /// The first of one target's failures that describes this call. A certain one goes before one in doubt.
    pub fn problem(
        &self,
        failures: impl Iterator<Item = BackendFailure>,
        has_added_features: bool,
        at: Pos,
        target: TargetSet,
    ) -> Option<Problem> {
        let met = failures
            .filter_map(|failure| Some((failure.message, self.cause(&failure.trigger, failure.message)?)));
        let (message, Cause { note, subject, doubt }) = met.min_by_key(|(_, cause)| cause.doubt.is_some())?;
        let doubt = doubt.or(message.ends_with(WRONG_REGISTER_CLASS).then_some(MAY_GET_OTHER_REGISTERS));
        let doubt = doubt.or(has_added_features.then_some(ADDED_FEATURES));
        let notes = [note].into_iter().chain(doubt.map(|doubt| format!("this may build after all: {doubt}")));
        Some(Problem {
            level: if doubt.is_some() { Level::Warning } else { Level::Error },
            notes: notes.map(|note| (at, note)).collect(),
            subject,
            phase: Phase::BackEnd,
            ..Problem::error(at, Code::BackendUnsupported, message.into(), target)
        })
    }
}

fn arguments<'a>(
    sema: &mut Sema<'a>,
    builtin: &Builtin,
    call: &BuiltinCall<'a>,
    usage: Usage,
) -> Vec<Argument> {
    let unmarked: Vec<_> = sema.toolchain.unmarked_immediates(&builtin.name).collect();

    let mut arguments = Vec::new();
    for (index, (&(node, _), param)) in call.args.iter().zip(&builtin.signature().params).enumerate() {
        if !param.constant && !unmarked.contains(&index) {
            arguments.push(Argument::Free);
            continue;
        }
        arguments.push(match Argument::of(sema, node, usage, index) {
            // The front end has refused it.
            Argument::RunTime | Argument::Variable if param.constant => Argument::Unknown,
            argument => argument,
        });
    }
    arguments
}

/// Whether some call of the builtin fails on the target.
fn may_fail(toolchain: &Toolchain, target: &Target, builtin: &Builtin) -> bool {
    toolchain.backend_failures(builtin, target).next().is_some()
}

/// Whether a call could fail, going by what is known of it before any instantiation.
fn may_fail_as_written<'a>(sema: &mut Sema<'a>, call: &BuiltinCall<'a>) -> bool {
    let Some(builtin) = sema.toolchain.builtin(call.name.text()) else { return false };
    let is_operand_unknown =
        builtin.has_custom_type_check() && bad_argument::last_operand(sema, call).is_none();
    is_operand_unknown
        || arguments(sema, builtin, call, Usage::default()).contains(&Argument::Unknown)
        || !problems(sema, call, Usage::default()).is_empty()
}

/// The problems of an emitted call, on the targets whose front end accepts it.
fn problems<'a>(sema: &mut Sema<'a>, call: &BuiltinCall<'a>, usage: Usage) -> Vec<Problem> {
    let toolchain = sema.toolchain;
    let Some(builtin) = toolchain.builtin(call.name.text()) else { return Vec::new() };
    let (targets, alike) = (missing_feature::targets_in(sema, call.scope.function()), sema.alike.get());
    let among = (alike - missing_feature::lacking(builtin, &targets, alike))
        .filter(|index| may_fail(toolchain, &targets[index], builtin));
    if among.is_empty() {
        return Vec::new();
    }
    let known = Call::of(sema, builtin, call, usage);
    let on_target = |index: usize| {
        let (target, only) = (&targets[index], TargetSet::only(index));
        known.problem(
            toolchain.backend_failures(builtin, target),
            toolchain.has_added_features(target),
            call.at,
            only,
        )
    };
    among.iter().filter_map(on_target).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::{self, Job};
    use crate::options::{CompileOptions, Language};
    use crate::preprocess::Workspace;

    const GPUS: [&str; 6] = ["none", "gfx906", "gfx90a", "gfx942", "gfx1100", "gfx1201"];

    /// The GPUs on which the back end fails for a kernel with this body, each with `?` if it is a warning.
    fn failing_with(optimize: Option<bool>, body: &str) -> String {
        let text = format!(
            "#define B(name) __builtin_amdgcn_##name
             typedef _Float16 pair __attribute__((ext_vector_type(2)));
             struct halves {{ _Float16 low, high; }};
             __global__ void k(int *i, float *f, pair *p, halves *h, int n) {{ {body}; }}"
        );
        let (workspace, toolchain) = (Workspace::default(), Toolchain::get(22).unwrap());
        let path = std::env::temp_dir().join("unsaved.hip");
        workspace.set_buffer(&path, text);
        let targets = GPUS.map(|name| toolchain.target(name, &[]).unwrap()).to_vec();
        let options = CompileOptions { optimize, ..CompileOptions::new(Language::Hip) };
        let report = analysis::check(&workspace, &Job { path, options, toolchain, targets }).unwrap();
        let mut failing = Vec::new();
        for finding in report.findings.iter().filter(|it| it.code == Code::BackendUnsupported) {
            let mark = if finding.level == Level::Warning { "?" } else { "" };
            failing.extend(finding.targets.iter().map(|index| format!("{}{mark}", GPUS[index])));
        }
        failing.join(",")
    }

    fn failing(body: &str) -> String {
        failing_with(None, body)
    }

    #[test]
    fn builtins_without_an_instruction() {
        assert_eq!(failing("B(s_dcache_wb)()"), "gfx1100,gfx1201");
        assert_eq!(failing("*f = B(trig_preopf)(*f, n)"), "gfx906,gfx90a,gfx942,gfx1100,gfx1201");
        assert_eq!(failing("B(trig_preopf)(*f, n)"), "");
        assert_eq!(failing("*i = B(sdot4)(n, n, n, false)"), "");
    }

    #[test]
    fn dpp_controls() {
        let with = |control| failing(&format!("*i = B(update_dpp)(0, n, {control}, 15, 15, false)"));
        assert_eq!(with(0x142), "gfx1100,gfx1201");
        assert_eq!(with(0x151), "gfx906");
        assert_eq!(with(0x161), "gfx906,gfx90a,gfx942");
        assert_eq!(with(0x111), "");
        assert_eq!(failing("B(update_dpp)(0, n, 0x142, 15, 15, false)"), "");
    }

    #[test]
    fn unchecked_operands() {
        assert_eq!(failing("B(global_atomic_fadd_v2f16)(h, *h)"), "gfx90a,gfx942,gfx1201");
        assert_eq!(failing("B(global_atomic_fadd_v2f16)(p, *p)"), "");
    }

    #[test]
    fn immediates_that_the_signature_does_not_mark() {
        let on_gfx906 = |optimize, body| {
            failing_with(optimize, body).split(',').find(|it| it.starts_with("gfx906")).map(String::from)
        };
        let through_a_variable = "int channel = 1; *f = B(interp_p1)(*f, channel, 0, n)";
        assert_eq!(on_gfx906(None, "*f = B(interp_p1)(*f, 1, 0, n)"), None);
        assert_eq!(on_gfx906(None, "*f = B(interp_p1)(*f, n, 0, 0)").as_deref(), Some("gfx906"));
        assert_eq!(on_gfx906(None, through_a_variable).as_deref(), Some("gfx906?"));
        assert_eq!(on_gfx906(Some(false), through_a_variable).as_deref(), Some("gfx906"));
    }
}
