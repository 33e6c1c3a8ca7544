//! What a file's directives say, read without evaluating any condition.

use std::sync::Arc;

use memchr::memmem;

use crate::options::{Dialect, Language};
use crate::project::platform::{is_cuda_header, is_nvidia_only_header};
use crate::project::signs::contains_any;
use crate::source::lexer::Lexer;
use crate::source::spliced::Spliced;
use crate::source::{SourceFile, Symbol, sym};

/// PTX joins an instruction's types and state spaces to it with dots, as in `cvt.rn.f16.f32`.
const PTX_SUFFIXES: [&str; 12] =
    [".b16", ".b32", ".b64", ".u32", ".u64", ".s32", ".f16", ".f32", ".shared", ".global", ".sync", ".async"];

const RUNTIME_NAMES: [&str; 4] = ["threadIdx.", "blockIdx.", "__syncthreads", "_as_float("];
const OWN_RUNTIME_SIGNS: [&str; 4] = ["define threadIdx", " threadIdx;", "void __syncthreads", "struct dim3"];

pub struct IncludeLine {
    pub name: String,
    pub is_angled: bool,
    /// Whether it stands in a branch that may not be taken.
    pub is_conditional: bool,
}

#[derive(Default)]
pub struct Digest {
    pub includes: Vec<IncludeLine>,
    pub defined: Vec<Symbol>,
    /// Those that stand for `__global__`.
    pub kernel_macros: Vec<Symbol>,
    /// The names in conditions.
    pub tested: Vec<Symbol>,
    /// Each macro that alone opens a branch with HIP's headers, in a group that has another with CUDA's.
    pub hip_selectors: Vec<Symbol>,
    /// In code that is sure to be read.
    pub has_ptx: bool,
    pub has_concepts: bool,
    /// Whether it has the commonest names of HIP's runtime, and whether it seems to declare them itself.
    pub uses_runtime: bool,
    pub has_own_runtime: bool,
}

/// An open `#if`.
#[derive(Default)]
struct Group {
    /// Whether every compile for an AMD GPU takes the current branch, as it does that of an include guard.
    is_taken: bool,
    /// Whether it starts with `defined(__CUDA_ARCH__)`, so that its `#else` is taken.
    is_for_cuda: bool,
    /// The macro whose definition selects the current branch, and that which selects the `#else`.
    selectors: [Option<Symbol>; 2],
    hip_selector: Option<Symbol>,
    includes_cuda: bool,
}

impl Digest {
    pub fn of(file: Arc<SourceFile>) -> Self {
        let spliced = Spliced::new(file);
        let text = spliced.text();
        let mut lexer = Lexer::new(text, Dialect::default_for(Language::Hip).into());
        let mut digest = Self {
            has_concepts: has_concepts(text),
            uses_runtime: contains_any(text, &RUNTIME_NAMES),
            has_own_runtime: contains_any(text, &OWN_RUNTIME_SIGNS),
            ..Self::default()
        };
        let mut groups: Vec<Group> = Vec::new();
        let mut is_first = true;
        loop {
            let is_conditional = groups.iter().any(|group| !group.is_taken);
            let code_start = lexer.at;
            let directive = lexer.next_directive();
            digest.has_ptx |= !is_conditional && has_ptx(&text[code_start..lexer.at.min(text.len())]);
            let Some(directive) = directive else { return digest };
            match directive {
                sym::INCLUDE => digest.add_include(lexer.header_name(), is_conditional, groups.last_mut()),
                sym::DEFINE => {
                    let (name, body) = (lexer.next_in_line().sym, lexer.at);
                    lexer.skip_line();
                    digest.defined.push(name);
                    if text[body..lexer.at].trim_end().ends_with("__global__") {
                        digest.kernel_macros.push(name);
                    }
                }
                sym::IF | sym::IFDEF | sym::IFNDEF => {
                    let condition = text[lexer.at..].lines().next().unwrap_or_default();
                    let is_for_cuda = condition.trim_start().starts_with("defined(__CUDA_ARCH__)")
                        && !condition.contains("||");
                    let selectors = digest.add_condition(directive, &mut lexer);
                    let mut ahead = lexer;
                    let defines_it = ahead.next_directive() == Some(sym::DEFINE)
                        && Some(ahead.next_in_line().sym) == selectors[1];
                    groups.push(Group {
                        is_taken: is_first && defines_it,
                        is_for_cuda,
                        selectors,
                        ..Group::default()
                    });
                    is_first = false;
                }
                sym::ELIF | sym::ELIFDEF | sym::ELSE if let Some(group) = groups.last_mut() => {
                    group.is_taken = std::mem::take(&mut group.is_for_cuda) && directive == sym::ELSE;
                    group.selectors = match directive {
                        sym::ELSE => [group.selectors[1], None],
                        _ => digest.add_condition(directive, &mut lexer),
                    };
                }
                sym::ENDIF => {
                    let closed = groups.pop().filter(|group| group.includes_cuda);
                    digest.hip_selectors.extend(closed.and_then(|group| group.hip_selector));
                }
                _ => {}
            }
        }
    }

    fn add_include(&mut self, header: Option<(&str, bool)>, is_conditional: bool, group: Option<&mut Group>) {
        let Some((name, is_angled)) = header else { return };
        if let Some(group) = group {
            group.includes_cuda |= is_cuda_header(name) || is_nvidia_only_header(name);
            if name.starts_with("hip/") {
                group.hip_selector = group.selectors[0];
            }
        }
        self.includes.push(IncludeLine { name: name.into(), is_angled, is_conditional });
    }

    /// Gives the [`Group::selectors`] of a condition on a single macro.
    fn add_condition(&mut self, directive: Symbol, lexer: &mut Lexer) -> [Option<Symbol>; 2] {
        let words = lexer.rest_of_line().map(|lexeme| lexeme.sym);
        let words: Vec<_> =
            words.filter(|word| !matches!(*word, sym::DEFINED | sym::L_PAREN | sym::R_PAREN)).collect();
        self.tested.extend(words.iter().filter(|word| word.is_identifier()));
        match words[..] {
            [name] if directive == sym::IFNDEF => [None, Some(name)],
            [sym::BANG, name] => [None, Some(name)],
            [name] if name.is_identifier() => [Some(name), None],
            _ => [None, None],
        }
    }
}

/// What stands before and after a word on its line, wherever that is not a comment.
fn lines_with<'a>(text: &'a str, word: &'static str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let uses = memmem::find_iter(text.as_bytes(), word).map(move |at| {
        let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        (text[line_start..at].trim(), &text[at + word.len()..])
    });
    uses.filter(|(before, _)| !before.contains("//") && !before.contains("/*") && !before.starts_with('*'))
}

fn has_ptx(code: &str) -> bool {
    lines_with(code, "asm").any(|(_, rest)| {
        let Some((opening, template)) = rest.split_once('"') else { return false };
        let first_line = template.split('"').next().unwrap_or_default();
        opening.trim_end().ends_with('(') && PTX_SUFFIXES.iter().any(|suffix| first_line.contains(suffix))
    })
}

/// Whether a line starts with `concept Name =`, or with `requires` and a constraint, as only C++20 allows.
fn has_concepts(text: &str) -> bool {
    let leads = |before: &str| before.is_empty() || before.starts_with("template") && before.ends_with('>');
    let after_name = |rest: &str| {
        let rest = rest.trim_start().trim_start_matches(|it: char| it.is_alphanumeric() || "_:".contains(it));
        rest.trim_start().chars().next()
    };
    lines_with(text, "concept ").any(|(before, rest)| leads(before) && after_name(rest) == Some('='))
        || lines_with(text, "requires ")
            .any(|(before, rest)| leads(before) && matches!(after_name(rest), Some('<' | '(')))
}
