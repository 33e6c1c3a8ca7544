//! Which calls are checked, and when: as they are written, or in each instance.

use rustc_hash::{FxHashMap, FxHashSet};

use super::typos::Typos;
use super::{Checked, check, start_of_call};
use crate::findings::Code;
use crate::reach::{Use, Used};
use crate::rules::check::{Check, Construct, File, Form, Output, Site, WrittenCall};
use crate::rules::problem::{Phase, Problem};
use crate::rules::{unknown_builtin, warning_flags};
use crate::sema::{BuiltinCall, Env, Sema, Want, address};
use crate::syntax::ast::Pos;

#[derive(Clone)]
struct Calls<'a> {
    sites: &'a [Pos],
    typos: Typos,
    /// The latest name that Clang has given up on in each function, by the function's address.
    rejected: FxHashMap<usize, Pos>,
    /// The calls in templates that can only be checked in each instance.
    dependent: FxHashSet<Pos>,
}

pub fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    let (rejected, dependent) = (FxHashMap::default(), FxHashSet::default());
    Box::new(Calls { sites: file.builtins(), typos: Typos::default(), rejected, dependent })
}

impl<'a> Check<'a> for Calls<'a> {
    fn sites(&self) -> &[Pos] {
        self.sites
    }

    fn reads_syntax(&self) -> bool {
        true
    }

    fn start_pass(&mut self) {
        self.typos = Typos::default();
        self.rejected.clear();
        self.dependent.clear();
    }

    fn with_notes(&self) -> Option<Box<dyn Check<'a> + 'a>> {
        Some(Box::new(self.clone()))
    }

    fn as_written<'s>(&mut self, sema: &mut Sema<'s>, construct: Construct<'s>, out: &mut Output) {
        match construct {
            Construct::BuiltinCall(written) => self.call(sema, written, out),
            Construct::BuiltinName { at, scope, is_queried } => self.name(sema, at, scope, is_queried, out),
            _ => {}
        }
    }

    /// A call in syntax that was not understood is judged by its name alone.
    fn at_site<'s>(&mut self, sema: &mut Sema<'s>, Site { at, name, form }: Site<'s>, out: &mut Output) {
        let Form::Token = form else { return };
        if sema.outline.item(sema.outline.item_at(at)).in_template {
            self.leave_to_instances(at, out);
        } else if sema.toolchain.builtin(name.text()).is_some() {
            out.unchecked.push(at);
        } else {
            out.report(unknown_builtin::problem(sema, name, at, Some(usize::MAX)));
        }
    }

    fn in_instance<'s>(&mut self, sema: &mut Sema<'s>, used: Use<'s>, out: &mut Output) {
        let Used::Builtin(call, _) = used.what else { return };
        let Checked { problems, is_complete, .. } = check(sema, call);
        let is_dependent = self.dependent.contains(&call.at);
        if is_dependent && !is_complete {
            out.unchecked.push(call.at);
        }
        // The others were found where the call is written.
        out.problems.extend(problems.into_iter().filter(|it| is_dependent || it.phase > Phase::Semantic));
    }

    fn if_reached<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        if self.dependent.contains(&site.at) {
            out.unchecked.push(site.at);
        }
        if let Some(call) = site.call() {
            let is_unknown = sema.toolchain.builtin(site.name.text()).is_none();
            if is_unknown && self.dependent.contains(&site.at) {
                out.report(unknown_builtin::problem(sema, site.name, site.at, Some(call.args.len())));
            } else {
                out.problems
                    .extend(check(sema, call).problems.into_iter().filter(|it| it.phase > Phase::Semantic));
            }
        }
    }
}

impl Calls<'_> {
    fn call<'s>(&mut self, sema: &mut Sema<'s>, written: WrittenCall<'s>, out: &mut Output) {
        let call = written.call;
        let holds_rejected =
            self.rejected.get(&function_of(call.scope)).is_some_and(|&at| call.span.contains(at));
        if holds_rejected && sema.toolchain.builtin(call.name.text()).is_some() {
            return;
        }
        self.typos.note_use(call);
        let Checked { problems, is_complete, is_rejected } = check(sema, call);
        for problem in problems {
            if problem.phase > Phase::Semantic {
                out.follow(call.at, problem.phase);
            } else if problem.code == Code::UnknownBuiltin {
                self.typos.report(sema, written, problem, out);
            } else {
                out.report(problem);
            }
        }
        let in_template = call.scope.doubt().is_some();
        if is_rejected {
            self.rejected.insert(function_of(call.scope), call.at);
            return;
        }
        if !is_complete && in_template {
            self.leave_to_instances(call.at, out);
        } else if !is_complete {
            out.unchecked.push(call.at);
        }
        if written.drops_result {
            unused_result(sema, call, in_template, out);
        }
    }

    fn leave_to_instances(&mut self, at: Pos, out: &mut Output) {
        self.dependent.insert(at);
        out.follow(at, Phase::Semantic);
    }

    fn name<'s>(&mut self, sema: &mut Sema<'s>, at: Pos, scope: Env<'s>, is_queried: bool, out: &mut Output) {
        let name = sema.stream.symbol_at(at);
        if !matches!(sema.find(name, at, scope, Want::Any), Ok(None)) {
            return;
        }
        if sema.toolchain.builtin(name.text()).is_none() {
            out.report(unknown_builtin::problem(sema, name, at, None));
        } else if is_queried {
            return;
        } else {
            let message = "builtin functions must be directly called".to_owned();
            out.report(Problem::error(at, Code::BadArgument, message, sema.alike.get()));
        }
        self.rejected.insert(function_of(scope), at);
    }
}

fn function_of(scope: Env<'_>) -> usize {
    scope.function().map_or(0, address)
}

fn unused_result<'s>(sema: &mut Sema<'s>, call: &'s BuiltinCall<'s>, in_template: bool, out: &mut Output) {
    let is_pure = sema.toolchain.builtin(call.name.text()).is_some_and(|it| it.is_const());
    let is_dependent = in_template && call.args.iter().any(|(arg, _)| arg.ty.doubt().is_some());
    if is_pure && !is_dependent {
        let message = "ignoring return value of function declared with const attribute".to_owned();
        let problem = Problem::error(start_of_call(sema, call), Code::BadArgument, message, sema.alike.get());
        out.report(problem).warn(warning_flags::UNUSED_VALUE).only_for_verify = true;
    }
}
