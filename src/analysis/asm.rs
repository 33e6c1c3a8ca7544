//! The text of `asm` statements, and where in it Clang reports a problem.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::assembly::{self, Assembler, Syntax};
use crate::sema::{Program, Sema};
use crate::source::literal::Quoted;
use crate::source::{TokenKind, sym};
use crate::syntax::ast::Pos;
use crate::target_set::TargetSet;

/// A problem in the text of an `asm` statement, with the string literal and the byte in it where Clang reports it.
pub type AsmProblems = Vec<((Pos, u32), assembly::Problem)>;

pub struct InlineAssembly<'a> {
    program: Program<'a>,
    assembler: Assembler<'a>,
    /// By text, and by whether it has operands.
    assembled: RefCell<FxHashMap<(String, bool), Vec<assembly::Problem>>>,
}

/// The joined strings of a statement.
struct Text {
    joined: String,
    /// Where each literal starts in it.
    starts: Vec<(usize, Pos)>,
    syntax: Syntax,
}

impl<'a> InlineAssembly<'a> {
    /// Any of the `statements` may define a macro for the others.
    pub fn new(program: Program<'a>, statements: &[Pos]) -> Self {
        let mut assembler = Assembler::new(program.toolchain);
        for text in statements.iter().map(|&at| Text::new(program, at, |_| true)) {
            assembler.learn_macros(&text.joined, text.syntax);
        }
        Self { program, assembler, assembled: RefCell::default() }
    }

    /// What is wrong on any target with the statement at `at`, as `sema`'s target sees it.
    pub fn problems(&self, sema: &Sema<'_>, at: Pos) -> AsmProblems {
        let (text, targets) = (Text::new(self.program, at, |at| sema.sees_token(at)), self.program.targets);
        let mut assembled = self.assembled.borrow_mut();
        let problems =
            assembled.entry((text.joined.clone(), text.syntax == Syntax::Template)).or_insert_with(|| {
                self.assembler.check(&text.joined, text.syntax, targets, TargetSet::all(targets.len()))
            });
        let place = |offset| {
            text.place_of_line(self.program, offset).unwrap_or((text.starts.first().map_or(at, |it| it.1), 0))
        };
        problems.iter().map(|problem| (place(problem.range.start), problem.clone())).collect()
    }
}

impl Text {
    fn new(program: Program<'_>, at: Pos, sees: impl Fn(Pos) -> bool) -> Self {
        let tokens =
            program.stream.tokens[at as usize + 1..].iter().zip(at + 1..).filter(|&(_, at)| sees(at));
        let (mut bytes, mut starts, mut syntax) = (Vec::new(), Vec::new(), Syntax::Plain);
        for (token, at) in tokens.skip_while(|(token, _)| token.sym.is_identifier()).skip(1) {
            if token.sym.kind() != TokenKind::String {
                syntax = if token.sym == sym::R_PAREN { Syntax::Plain } else { Syntax::Template };
                break;
            }
            starts.push((bytes.len(), at));
            Quoted::new(token.sym.text(), '"').decode_into(&mut bytes);
        }
        Self { joined: String::from_utf8_lossy(&bytes).into_owned(), starts, syntax }
    }

    /// Clang points after the line break that comes before `offset`. `None` on the first line.
    fn place_of_line(&self, program: Program<'_>, offset: usize) -> Option<(Pos, u32)> {
        let line_start = self.joined[..offset].rfind('\n')? + 1;
        let &(start, literal) = self.starts.iter().rfind(|&&(start, _)| start <= line_start)?;
        let breaks = memchr::memchr_iter(b'\n', &self.joined.as_bytes()[start..line_start]).count();
        Some((literal, after_line_breaks(program.stream.tokens[literal as usize].sym.text(), breaks)))
    }
}

/// Where in a literal's spelling its value goes on after that many line breaks.
fn after_line_breaks(spelling: &str, breaks: usize) -> u32 {
    let content = spelling.find('"').map_or(0, |quote| quote + 1);
    let cuts: Vec<_> = (content..spelling.len()).filter(|&cut| spelling.is_char_boundary(cut)).collect();
    let has_too_few = |&cut: &usize| {
        let mut value = Vec::new();
        Quoted::new(&format!("{}\"", &spelling[..cut]), '"').decode_into(&mut value);
        memchr::memchr_iter(b'\n', &value).count() < breaks
    };
    cuts.get(cuts.partition_point(has_too_few)).map_or(0, |&cut| cut as u32)
}
