//! Where each spelling occurs in a file.

use crate::source::{Symbol, Token};
use crate::syntax::ast::Pos;

pub struct Mentions {
    /// By symbol, its last position plus one; 0 for none.
    last: Vec<Pos>,
    /// By position, the same for the occurrence before it.
    previous: Vec<Pos>,
}

impl Mentions {
    pub fn new(tokens: &[Token]) -> Self {
        let mut last = vec![0; Symbol::count()];
        let link = |(token, next): (&Token, Pos)| std::mem::replace(&mut last[token.sym.index()], next);
        Self { previous: tokens.iter().zip(1..).map(link).collect(), last }
    }

    /// The last position of each spelling.
    pub fn last_of_each(&self) -> impl Iterator<Item = Pos> {
        self.last.iter().filter_map(|next| next.checked_sub(1))
    }

    /// From the end of the file backwards.
    pub fn of(&self, name: Symbol) -> impl Iterator<Item = Pos> {
        let last = self.last.get(name.index()).and_then(|next| next.checked_sub(1));
        std::iter::successors(last, |&at| self.previous[at as usize].checked_sub(1))
    }
}
