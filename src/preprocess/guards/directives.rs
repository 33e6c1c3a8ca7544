//! The conditionals and `#define`s of one file, in all branches. They are read from the text alone, so they are the
//! same whichever GPUs a run is for.

use std::ops::Range;
use std::sync::OnceLock;

use super::Dependence;
use crate::preprocess::search::HeaderName;
use crate::source::lexer::Lexer;
use crate::source::{Symbol, TokenKind, sym};

#[derive(Debug, Default)]
pub struct Directives {
    /// The outer ones before the inner.
    pub conditionals: Vec<Conditional>,
    /// An `#undef` counts as one with no body.
    pub defines: Vec<Define>,
    /// Each with the offset of its `#`.
    pub includes: Vec<(u32, HeaderName)>,
    /// The tokens of the whole file, once something has asked for them.
    pub tokens: OnceLock<Vec<Symbol>>,
}

/// From an `#if` to its `#endif`.
#[derive(Debug, Default)]
pub struct Conditional {
    /// The first line.
    pub head: Range<u32>,
    /// The text between each directive and the next.
    pub branches: Vec<Range<u32>>,
    pub has_else: bool,
    /// What its conditions name.
    pub tested: Names,
    /// The tokens of each branch, once something has asked for them.
    pub tokens: OnceLock<Vec<Vec<Symbol>>>,
}

#[derive(Debug)]
pub struct Define {
    pub name: Symbol,
    pub body: Names,
    /// The conditionals around it, the outermost first.
    pub within: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Names {
    /// By the compiler's and HIP's own macros among them.
    pub dependence: Option<Dependence>,
    pub others: Vec<Symbol>,
}

impl Names {
    fn add_line(&mut self, lexer: &mut Lexer<'_>) {
        for name in lexer.rest_of_line().map(|it| it.sym).filter(|it| it.is_identifier()) {
            match Dependence::of_macro(name.text()) {
                None => self.others.push(name),
                dependence => self.dependence = self.dependence.max(dependence),
            }
        }
    }
}

impl Directives {
    pub fn read(mut lexer: Lexer<'_>) -> Self {
        let (mut all, mut open) = (Self::default(), Vec::new());
        let first = lexer.moved_to(0).next_token();
        let mut next = if first.sym == sym::HASH { Some(first.start) } else { lexer.skip_to_directive() };
        while let Some(hash) = next {
            lexer = lexer.moved_to(hash);
            lexer.next_in_line();
            match lexer.next_in_line().sym {
                sym::IF | sym::IFDEF | sym::IFNDEF => {
                    open.push(all.conditionals.len());
                    let conditional = all.conditionals.push_mut(Conditional::default());
                    conditional.start_branch(hash, &mut lexer);
                    conditional.head = hash..lexer.at as u32;
                }
                word @ (sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ELSE)
                    if let Some(&index) = open.last() =>
                {
                    all.conditionals[index].has_else = word == sym::ELSE;
                    all.conditionals[index].start_branch(hash, &mut lexer);
                }
                sym::ENDIF if let Some(index) = open.pop() => all.conditionals[index].end_branch(hash),
                sym::INCLUDE if let Some((name, is_angled)) = lexer.header_name() => {
                    let name = Symbol::intern(TokenKind::Other, name);
                    all.includes.push((hash, HeaderName { name, is_angled, is_next: false }));
                }
                sym::DEFINE | sym::UNDEF => {
                    let name = lexer.next_in_line().sym;
                    let define = Define { name, body: Names::default(), within: open.clone() };
                    all.defines.push_mut(define).body.add_line(&mut lexer);
                }
                _ => {}
            }
            next = lexer.skip_to_directive();
        }
        all
    }
}

impl Conditional {
    fn start_branch(&mut self, hash: u32, lexer: &mut Lexer<'_>) {
        self.end_branch(hash);
        self.tested.add_line(lexer);
        self.branches.push(lexer.at as u32..lexer.text.len() as u32);
    }

    fn end_branch(&mut self, hash: u32) {
        if let Some(last) = self.branches.last_mut() {
            last.end = hash;
        }
    }
}

/// The tokens in a part of the text, without the directives among them.
pub fn tokens_in(lexer: Lexer<'_>, text: &Range<u32>) -> Vec<Symbol> {
    let (mut lexer, mut tokens) = (lexer.moved_to(text.start), Vec::new());
    loop {
        match lexer.next_token() {
            token if token.start >= text.end || token.sym == sym::EOF => return tokens,
            token if token.starts_line && token.sym == sym::HASH => lexer.skip_line(),
            token => tokens.push(token.sym),
        }
    }
}
