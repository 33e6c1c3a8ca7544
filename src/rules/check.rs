//! The interface between a rule and the analysis.
//!
//! A check names the tokens that it is about, its *sites*. For each group of targets that read the file alike, it is
//! shown the code around them as written. It reports what is wrong there, and picks the *suspects*: the sites whose
//! verdict depends on what is instantiated or emitted. It is then shown each instance of those. A check says only what
//! would be wrong, and in which [`Phase`]; the analysis turns that into an error, a doubt or nothing.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::problem::{Phase, Problem};
use crate::findings::{Code, Finding};
use crate::preprocess::{self, Guards, Input, Unit, Workspace};
use crate::reach::{Certainty, Graph, Mentions, Use, VertexId, Watch, launchers};
use crate::sema::{BuiltinCall, Declared, Env, Function, Program, Sema};
use crate::source::{Symbol, TokenKind};
use crate::syntax::Keywords;
use crate::syntax::ast::{Body, Pos, Span, Stmt};
use crate::toolchain::BUILTIN_PREFIX;

/// Makes the check for one file and all its targets.
pub type Start = for<'a> fn(&'a File<'a>) -> Box<dyn Check<'a> + 'a>;

/// Checks a whole `.s` or `.S` file, and adds the files that it includes to the unit's.
pub type AssemblyCheck = fn(&Workspace, &Input<'_>, &mut Unit) -> Result<Vec<Finding>, preprocess::Error>;

pub struct Rule {
    pub code: Code,
    /// One of the rules that share a code has it. Its examples are run as tests.
    pub explanation: Option<&'static str>,
    pub check: Option<Start>,
    pub assembly_check: Option<AssemblyCheck>,
}

impl Rule {
    pub const fn new(code: Code, explanation: &'static str) -> Self {
        Self { code, explanation: Some(explanation), check: None, assembly_check: None }
    }

    /// One that reports under the code of another.
    pub const fn under(code: Code, start: Start) -> Self {
        Self { code, explanation: None, check: Some(start), assembly_check: None }
    }

    pub const fn checked_by(self, start: Start) -> Self {
        Self { check: Some(start), ..self }
    }

    pub const fn checked_in_assembly_by(self, check: AssemblyCheck) -> Self {
        Self { assembly_check: Some(check), ..self }
    }
}

/// The hooks, in the order in which they are called. The arena of `'s` lives for one batch of sites.
pub trait Check<'a> {
    /// Sorted, and the same for all targets.
    fn sites(&self) -> &[Pos];

    /// Whether [`Self::as_written`] needs the code around the sites to be parsed.
    fn reads_syntax(&self) -> bool {
        false
    }

    /// The next group of targets starts.
    fn start_pass(&mut self) {}

    /// Code around one of the sites, before any instantiation, and whether or not anything uses it.
    fn as_written<'s>(&mut self, _: &mut Sema<'s>, _: Construct<'s>, _: &mut Output) {}

    /// Each site that the targets see.
    fn at_site<'s>(&mut self, _: &mut Sema<'s>, _: Site<'s>, _: &mut Output) {}

    /// A copy of the check, if the hooks below rely on what it has noted of the code as written. Every group of
    /// targets is shown that code before any is shown an instance.
    fn with_notes(&self) -> Option<Box<dyn Check<'a> + 'a>> {
        None
    }

    /// One of the suspects in one instance.
    fn in_instance<'s>(&mut self, _: &mut Sema<'s>, _: Use<'s>, _: &mut Output) {}

    /// One of the suspects, which code that was not resolved may reach in an instance that is not known.
    fn if_reached<'s>(&mut self, _: &mut Sema<'s>, _: Site<'s>, _: &mut Output) {}

    /// For what no single instance shows. Each problem comes with where it is, and how surely that is reached.
    fn in_graph<'s>(
        &mut self,
        _: &mut Sema<'s>,
        _: &Graph<'_, 's>,
    ) -> Vec<(Problem, VertexId, Certainty<'s>)> {
        Vec::new()
    }
}

#[derive(Clone, Copy)]
pub enum Construct<'a> {
    /// Or a lambda's call operator. The body is left out if it holds no site of any check.
    Function(&'a Function<'a>, Option<&'a Body<'a>>),
    /// Any other.
    Declaration(Declared<'a>),
    Statement(&'a Stmt<'a>, Env<'a>),
    /// After the calls in its arguments.
    BuiltinCall(WrittenCall<'a>),
    /// The name of a builtin, known or not, that is not called. `is_invocable` may be asking about it.
    BuiltinName {
        at: Pos,
        scope: Env<'a>,
        is_queried: bool,
    },
}

#[derive(Clone, Copy)]
pub struct WrittenCall<'a> {
    pub call: &'a BuiltinCall<'a>,
    /// Whether it gives a value that is not used.
    pub drops_result: bool,
    pub starts_statement: bool,
    /// The innermost block around it.
    pub block: Span,
}

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub at: Pos,
    pub name: Symbol,
    pub form: Form<'a>,
}

impl<'a> Site<'a> {
    pub fn call(self) -> Option<&'a BuiltinCall<'a>> {
        if let Form::BuiltinCall(call) = self.form { Some(call) } else { None }
    }
}

/// What a site is as it is written.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    BuiltinCall(&'a BuiltinCall<'a>),
    /// A builtin's name that calls nothing.
    BuiltinName,
    /// Any other token, or a builtin's call in syntax that was not understood.
    Token,
}

/// What a hook has found.
#[derive(Default)]
pub struct Output {
    pub problems: Vec<Problem>,
    pub suspects: Vec<(Pos, Watch)>,
    /// The calls with an argument that is not understood.
    pub unchecked: Vec<Pos>,
}

impl Output {
    pub fn report(&mut self, problem: Problem) -> &mut Problem {
        self.problems.push_mut(problem)
    }

    /// Makes a suspect of a site that may have a problem in this phase.
    pub fn follow(&mut self, at: Pos, phase: Phase) {
        let optimization = if phase == Phase::BackEnd { Watch::OPTIMIZATION } else { Watch::empty() };
        self.watch(at, Watch::CALLERS | optimization);
    }

    /// Makes a suspect of any token, or asks for more about one.
    pub fn watch(&mut self, at: Pos, watch: Watch) {
        self.suspects.push((at, watch));
    }
}

/// A skimmed file, in which checks look for their sites.
pub struct File<'a> {
    pub program: Program<'a>,
    pub mentions: Mentions,
    pub keywords: Keywords,
    /// Each pragma, and each name that starts with `__`, once.
    special_words: Vec<Symbol>,
    builtins: OnceCell<Vec<Pos>>,
    guards: OnceCell<Guards>,
    launchers: OnceCell<FxHashSet<Symbol>>,
}

impl<'a> File<'a> {
    pub fn new(program: Program<'a>) -> Self {
        let tokens = program.stream.tokens;
        let mentions = Mentions::new(tokens);
        let is_special = |word: &Symbol| match word.kind() {
            TokenKind::Identifier => word.text().starts_with("__"),
            kind => kind == TokenKind::Pragma,
        };
        let words = mentions.last_of_each().map(|at| tokens[at as usize].sym);
        Self {
            program,
            special_words: words.filter(is_special).collect(),
            mentions,
            keywords: Keywords::new(program.stream.dialect),
            builtins: OnceCell::new(),
            guards: OnceCell::new(),
            launchers: OnceCell::new(),
        }
    }

    /// What depends on the GPU or the release.
    pub fn guards(&self) -> &Guards {
        let Program { unit, options, toolchain, targets, .. } = self.program;
        self.guards.get_or_init(|| {
            Guards::of(unit, &Input { path: &unit.files[0].path, options, toolchain, targets })
        })
    }

    /// Whether the name may lead to a kernel template.
    pub fn may_launch(&self, name: Symbol) -> bool {
        self.launchers.get_or_init(|| launchers(self.program, &self.mentions)).contains(&name)
    }

    pub fn pragmas(&self) -> impl Iterator<Item = Symbol> {
        self.special_words.iter().copied().filter(|word| word.is_pragma())
    }

    /// The names in the file that start with `__`.
    pub fn reserved_names(&self) -> impl Iterator<Item = Symbol> {
        self.special_words.iter().copied().filter(|word| word.is_identifier())
    }

    /// The names in the file that look like a builtin's.
    pub fn builtin_names(&self) -> impl Iterator<Item = Symbol> {
        self.reserved_names().filter(|name| name.text().starts_with(BUILTIN_PREFIX))
    }

    /// Where they stand, sorted.
    pub fn builtins(&self) -> &[Pos] {
        self.builtins.get_or_init(|| self.positions_of(self.builtin_names()))
    }

    /// Sorted.
    pub fn positions_of(&self, words: impl IntoIterator<Item = Symbol>) -> Vec<Pos> {
        let mut positions: Vec<_> = words.into_iter().flat_map(|word| self.mentions.of(word)).collect();
        positions.sort_unstable();
        positions
    }
}
