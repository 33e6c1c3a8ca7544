//! `asm` statements: their constraints, and their text with the operands of each instance filled in.

mod constraint;
mod front_end;
mod operands;
mod scalar_registers;
mod statement;
#[cfg(test)]
mod tests;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

use super::check::{Check, Construct, File, Output, Rule, Site};
use super::problem::{Phase, Problem};
use super::unsupported_instruction;
use crate::assembly::binding::Bindings;
use crate::assembly::{self, Assembler, Syntax};
use crate::findings::Code;
use crate::reach::{AsmInput, Inlined, InputValue, Use, Used};
use crate::sema::{Env, Program, Sema, Side};
use crate::source::sym;
use crate::syntax::ItemKind;
use crate::syntax::ast::{Asm, Pos, StmtKind};
use crate::target_set::TargetSet;
use operands::Operands;
use statement::Statement;

pub const RULE: Rule = Rule::under(Code::UnsupportedInstruction, start);

const TARGET_ATTRIBUTE: &str = "its function has a 'target' attribute, whose features may provide it";

/// The assembler's problems, each with its line in the template.
type Assembled = Vec<(usize, assembly::Problem)>;

struct InlineAssembly<'a> {
    /// The `asm` keywords.
    sites: Vec<Pos>,
    program: Program<'a>,
    assembler: Assembler<'a>,
    /// By template, by whether that has operands, and by what they are.
    assembled: FxHashMap<(String, bool, Bindings), Assembled>,
    /// The sites of this pass about which no instance can tell more than the code as written.
    settled: FxHashSet<Pos>,
}

fn start<'a>(file: &'a File<'a>) -> Box<dyn Check<'a> + 'a> {
    let (program, outline) = (file.program, file.program.outline);
    let mut sites = file.positions_of([sym::ASM, sym::ASM_GNU, sym::ASM_GNU_SHORT]);
    // After a declarator, `asm` only gives the symbol its name, or the variable its register.
    let is_label = |at: Pos| {
        let item = outline.item(outline.item_at(at));
        let before = program.stream.tokens[at.saturating_sub(1) as usize].sym;
        let follows_name = at > 0 && before.is_identifier() && !matches!(before, sym::ELSE | sym::DO);
        let is_one_word = || !Statement::new(program, at, |_| true).template.joined.contains(' ');
        item.kind == ItemKind::Function && item.body.is_none() || follows_name && is_one_word()
    };
    sites.retain(|&at| !program.options.hip_host_side && !is_label(at));
    // Any statement may define a macro for the others.
    let mut assembler = Assembler::new(program.toolchain);
    for statement in sites.iter().map(|&at| Statement::new(program, at, |_| true)) {
        assembler.learn_macros(&statement.template.joined, statement.syntax);
    }
    let (assembled, settled) = (FxHashMap::default(), FxHashSet::default());
    Box::new(InlineAssembly { sites, program, assembler, assembled, settled })
}

impl<'a> Check<'a> for InlineAssembly<'a> {
    fn sites(&self) -> &[Pos] {
        &self.sites
    }

    fn reads_syntax(&self) -> bool {
        true
    }

    fn start_pass(&mut self) {
        self.settled.clear();
    }

    fn as_written<'s>(&mut self, sema: &mut Sema<'s>, construct: Construct<'s>, out: &mut Output) {
        let Construct::Statement(statement, scope) = construct else { return };
        let StmtKind::Asm(asm) = statement.kind else { return };
        let side = scope.function().map(|function| sema.side(function.declared));
        // In a function for both sides, Clang holds its errors back until the function is emitted.
        if matches!(side, Some(Side::Device | Side::Kernel))
            && let Some(problem) = self.front_end_problem(sema, &self.statement(sema, asm.at))
        {
            out.report(Problem { phase: Phase::Semantic, ..problem });
            self.settled.insert(asm.at);
            return;
        }
        let (problems, is_incomplete) = self.problems(sema, asm, scope, &[]);
        if side == Some(Side::Host) || problems.is_empty() && !is_incomplete {
            self.settled.insert(asm.at);
        }
    }

    fn at_site<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        if self.settled.contains(&site.at) {
            return;
        }
        let statement = self.statement(sema, site.at);
        if statement.operands().next().is_some()
            || !self.problems_of_any_instance(sema, &statement).is_empty()
        {
            out.follow(site.at, Phase::BackEnd);
        }
    }

    fn in_instance<'s>(&mut self, sema: &mut Sema<'s>, used: Use<'s>, out: &mut Output) {
        let Used::Asm(asm, scope) = used.what else { return };
        if used.inlined.is_empty() {
            out.problems.extend(self.problems(sema, asm, scope, &[]).0);
        }
        for inlined in used.inlined {
            for mut problem in self.problems(sema, asm, scope, inlined.inputs).0 {
                problem.notes.extend(notes_on_inputs(asm, inlined));
                // The analysis grades a problem by the surest way, and this one may be less sure.
                let is_in_doubt = !inlined.is_kept && used.inlined.iter().any(|other| other.is_kept);
                out.report(if is_in_doubt { problem.unless_optimised_away() } else { problem });
            }
        }
    }

    fn if_reached<'s>(&mut self, sema: &mut Sema<'s>, site: Site<'s>, out: &mut Output) {
        let statement = self.statement(sema, site.at);
        out.problems.extend(self.problems_of_any_instance(sema, &statement));
    }
}

/// What only the callers tell about the operands.
fn notes_on_inputs(asm: &Asm<'_>, inlined: &Inlined<'_>) -> Vec<(Pos, String)> {
    let mut notes = Vec::new();
    for (index, (input, AsmInput { value, .. })) in
        (asm.outputs.len()..).zip(asm.inputs.iter().zip(inlined.inputs))
    {
        match (value, inlined.call) {
            (InputValue::Constant(value), Some(call)) => {
                notes.push((call, format!("with this call, operand {index} is {value}")));
            }
            (InputValue::Divergent, _) if input.constraint == b"s" => {
                let note = format!(
                    "operand {index} differs between lanes; '__builtin_amdgcn_readfirstlane' makes it scalar"
                );
                notes.push((input.value.span.start, note));
            }
            _ => {}
        }
    }
    notes
}

impl InlineAssembly<'_> {
    fn statement(&self, sema: &Sema<'_>, at: Pos) -> Statement {
        Statement::new(self.program, at, |at| sema.split_by_token(at))
    }

    fn gpus(&self, sema: &Sema<'_>) -> TargetSet {
        sema.alike.get().filter(|index| self.program.targets[index].processor().is_some())
    }

    fn front_end_problem(&self, sema: &Sema<'_>, statement: &Statement) -> Option<Problem> {
        let is_judged = statement.syntax == Syntax::Template && !self.gpus(sema).is_empty();
        let ((at, offset), message) = front_end::error(self.program, statement).filter(|_| is_judged)?;
        let mut problem = Problem::error(at, Code::UnsupportedInstruction, message, self.gpus(sema));
        problem.notes.extend(assembly::ptx_help(&statement.template.joined).map(|help| (at, help)));
        Some(Problem { offset, phase: Phase::CodeGeneration, ..problem })
    }

    fn problems_of_any_instance(&mut self, sema: &Sema<'_>, statement: &Statement) -> Vec<Problem> {
        match self.front_end_problem(sema, statement) {
            Some(problem) => vec![problem],
            None => self.assembler_problems(statement, Bindings::default(), self.gpus(sema), None),
        }
    }

    /// With whether another scope could tell more about the operands.
    fn problems<'s>(
        &mut self,
        sema: &mut Sema<'s>,
        asm: &'s Asm<'s>,
        scope: Env<'s>,
        inlined: &[AsmInput],
    ) -> (Vec<Problem>, bool) {
        let statement = self.statement(sema, asm.at);
        if let Some(problem) = self.front_end_problem(sema, &statement) {
            return (vec![problem], false);
        }
        if let Some((at, message)) = types::error(sema, asm, scope, &statement.template.joined) {
            let problem = Problem::error(at, Code::UnsupportedInstruction, message, self.gpus(sema));
            return (vec![Problem { phase: Phase::CodeGeneration, ..problem }], false);
        }
        let Operands { bindings, mut problems, is_incomplete, .. } = Operands::new(sema, asm, scope, inlined);
        if let Some(message) =
            bindings.letter_error(&statement.template.joined).filter(|_| !bindings.0.is_empty())
        {
            let problem =
                Problem::error(asm.text.span.start, Code::UnsupportedInstruction, message, self.gpus(sema));
            problems.push(Problem { phase: Phase::BackEnd, ..problem });
        }
        problems.extend(scalar_registers::past_the_limit(sema, &statement, scope));
        let mut left = self.gpus(sema);
        for problem in &mut problems {
            problem.targets &= left;
            left = left - problem.targets;
        }
        problems.retain(|problem| !problem.targets.is_empty());
        let attribute = scope.function().and_then(|function| sema.target_attribute(function));
        problems.extend(self.assembler_problems(
            &statement,
            bindings,
            left,
            attribute.map(|_| TARGET_ATTRIBUTE),
        ));
        (problems, is_incomplete)
    }

    fn assembler_problems(
        &mut self,
        statement: &Statement,
        bindings: Bindings,
        among: TargetSet,
        doubt: Option<&'static str>,
    ) -> Vec<Problem> {
        let (program, template) = (self.program, &statement.template);
        let key = (template.joined.clone(), statement.syntax == Syntax::Template, bindings);
        let assembled = self.assembled.entry(key).or_insert_with_key(|(.., bindings)| {
            self.assembler.check_statement(&template.joined, statement.syntax, bindings, program.targets)
        });
        let placed = |(line, problem): &(usize, assembly::Problem)| {
            let (targets, doubt) = (problem.targets & among, problem.doubt.or(doubt));
            let place = template.place_of_line(program, *line).filter(|_| !targets.is_empty())?;
            let problem = assembly::Problem { targets, doubt, ..problem.clone() };
            Some(unsupported_instruction::in_statement(place, problem, program.targets))
        };
        assembled.iter().filter_map(placed).collect()
    }
}
