//! Whether the optimiser can drop a variable in LDS, going by the tokens around its name.
//!
//! ```cpp
//! tile[i].x = 1;        // a store
//! sum += tile[j].x;     // a load
//! float *p = tile;      // whatever is done through p
//! reduce(tile);         // whatever reduce does through its parameter
//! ```

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::sema::Sema;
use crate::source::{Symbol, sym};
use crate::syntax::ast::{DeclKind, Pos, Span};

/// Through how many pointers and calls a variable is followed. Past that, it is taken to be written and read.
const MAX_HANDOVERS: u8 = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Survival {
    Dropped,
    Unsure,
    Kept,
}

#[derive(Clone, Copy)]
struct Access {
    /// The name, with its subscripts and members.
    tokens: Span,
    stores: bool,
    loads: bool,
    /// Whether optimisation leaves the code that it is in.
    is_live: bool,
}

/// What each mention does, through the pointers and calls that it leads to. Every instance of a kernel asks again.
#[derive(Default)]
pub struct Trails(FxHashMap<(Pos, usize, u8), Rc<[Access]>>);

#[derive(Default)]
pub struct Accesses(Vec<Access>);

impl Trails {
    /// For the mention at `at` of a variable with so many dimensions.
    fn of(&mut self, sema: &mut Sema<'_>, at: Pos, rank: usize, handovers: u8) -> Rc<[Access]> {
        if let Some(known) = self.0.get(&(at, rank, handovers)) {
            return known.clone();
        }
        let trail = Rc::from(self.follow(sema, at, rank, handovers));
        self.0.insert((at, rank, handovers), Rc::clone(&trail));
        trail
    }

    fn follow(&mut self, sema: &mut Sema<'_>, at: Pos, rank: usize, handovers: u8) -> Vec<Access> {
        let word = |at| sema.stream.symbol_at(at);
        let (end, subscripts) = path_from(sema, at);
        let tokens = Span { start: at, end };
        let is_address = subscripts < rank
            || word(end - 1) != sym::R_BRACKET
            || word(at - 1) == sym::AMP
            || word(at - 1) == sym::ASSIGN
                && matches!(word(at.saturating_sub(3)), sym::STAR | sym::AMP)
                && declares(sema, at - 2);
        let (stores, loads) = match [word(at.saturating_sub(2)), word(at - 1), word(tokens.end)] {
            [sym::SIZEOF | sym::DECLTYPE, sym::L_PAREN, _]
            | [_, sym::SIZEOF, _]
            | [sym::VOID, sym::R_PAREN, sym::SEMI] => return Vec::new(),
            [_, _, sym::ASSIGN] => (true, false),
            [_, _, next]
                if next.text().ends_with('=')
                    && !matches!(next, sym::EQ | sym::NOT_EQ | sym::LESS_EQ | sym::GREATER_EQ) =>
            {
                (true, true)
            }
            [_, sym::PLUS_PLUS | sym::MINUS_MINUS, _]
            | [_, _, sym::PLUS_PLUS | sym::MINUS_MINUS | sym::L_PAREN] => (true, true),
            _ if is_address => match receiver(sema, at).filter(|_| handovers > 0) {
                Some(mentions) => {
                    let mut all = Vec::new();
                    for at in mentions {
                        all.extend_from_slice(&self.of(sema, at, 1, handovers - 1));
                    }
                    all.sort_unstable_by_key(|it| (it.tokens.start, it.stores, it.loads));
                    all.dedup_by_key(|it| (it.tokens.start, it.stores, it.loads));
                    return all;
                }
                None => (true, true),
            },
            // The parameter may be a reference.
            [_, sym::L_PAREN | sym::COMMA, sym::R_PAREN | sym::COMMA] => {
                return maybe_written(tokens).into();
            }
            _ => (false, true),
        };
        vec![Access { tokens, stores, loads, is_live: true }]
    }
}

impl Accesses {
    /// Takes in the mention at `at` of a variable with so many dimensions.
    pub fn add(&mut self, sema: &mut Sema<'_>, trails: &mut Trails, at: Pos, rank: usize, is_live: bool) {
        let trail = trails.of(sema, at, rank, MAX_HANDOVERS);
        self.0.extend(trail.iter().map(|&it| Access { is_live: is_live && it.is_live, ..it }));
    }

    pub fn survival(&self, sema: &Sema<'_>) -> Survival {
        let is_used = |all: &[&Access]| all.iter().any(|it| it.stores) && all.iter().any(|it| it.loads);
        if !is_used(&Vec::from_iter(&self.0)) {
            return Survival::Dropped;
        }
        let live: Vec<_> = self.0.iter().filter(|it| it.is_live).collect();
        let path = |it: &Access| sema.tokens(it.tokens).iter().skip(1).map(|token| token.sym);
        // With constant subscripts alone, the array is split into the elements that are used.
        let may_be_split = live
            .iter()
            .all(|it| path(it).next() == Some(sym::L_BRACKET) && !path(it).any(Symbol::is_identifier));
        // A load takes its value from a store to the same element, unless a call such as a barrier comes between.
        let (start, end) =
            (live.iter().map(|it| it.tokens.end).min(), live.iter().map(|it| it.tokens.start).max());
        let between = sema.tokens(Span { start: start.unwrap_or(0), end: end.unwrap_or(0) });
        let may_be_forwarded = live.iter().all(|it| it.stores != it.loads && path(it).eq(path(live[0])))
            && !between.windows(2).any(|pair| pair[0].sym.is_identifier() && pair[1].sym == sym::L_PAREN);
        if is_used(&live) && !may_be_split && !may_be_forwarded { Survival::Kept } else { Survival::Unsure }
    }
}

/// A load for sure, and perhaps a store.
fn maybe_written(tokens: Span) -> [Access; 2] {
    [
        Access { tokens, stores: false, loads: true, is_live: true },
        Access { tokens, stores: true, loads: false, is_live: false },
    ]
}

/// The end of `name[i].member[j]`, and how many subscripts it has.
fn path_from(sema: &Sema<'_>, name: Pos) -> (Pos, usize) {
    let (mut end, mut depth, mut subscripts) = (name + 1, 0, 0);
    loop {
        match sema.stream.symbol_at(end) {
            sym::EOF => return (end, subscripts),
            sym::L_BRACKET => {
                subscripts += usize::from(depth == 0);
                depth += 1;
            }
            sym::R_BRACKET if depth > 0 => depth -= 1,
            sym::DOT | sym::ARROW if depth == 0 => end += 1,
            _ if depth == 0 => return (end, subscripts),
            _ => {}
        }
        end += 1;
    }
}

/// Tells the `p` of `T *p = ..` and `auto p = ..` from that of `*p = ..`.
fn declares(sema: &Sema<'_>, name: Pos) -> bool {
    let [ty, mark] = [2, 1].map(|back| sema.stream.symbol_at(name.saturating_sub(back)));
    mark == sym::AUTO || matches!(mark, sym::STAR | sym::AMP) && (ty.is_identifier() || ty == sym::GREATER)
}

/// The mentions of the local variable or the parameter that the address at `at` is handed to, if it is plain which.
fn receiver(sema: &mut Sema<'_>, at: Pos) -> Option<Vec<Pos>> {
    let word = |at| sema.stream.symbol_at(at);
    let (mut depth, mut argument) = (0, 0);
    for before in (2..at).rev() {
        match word(before) {
            sym::R_PAREN => depth += 1,
            sym::L_PAREN if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            sym::COMMA => argument += 1,
            sym::L_PAREN if word(before - 1).is_identifier() => {
                return parameter(sema, word(before - 1), argument);
            }
            sym::ASSIGN if declares(sema, before - 1) && argument == 0 => {
                let function = sema.outline.item(sema.outline.item_at(at)).span;
                return Some(mentions(sema, word(before - 1), Span { start: at + 1, ..function }));
            }
            sym::L_PAREN if word(before - 1) != sym::GREATER => {}
            sym::L_PAREN | sym::ASSIGN | sym::SEMI | sym::L_BRACE | sym::R_BRACE | sym::L_BRACKET => {
                return None;
            }
            _ => {}
        }
    }
    None
}

/// The mentions of that parameter in each of the project's functions of that name.
fn parameter(sema: &mut Sema<'_>, function: Symbol, index: usize) -> Option<Vec<Pos>> {
    let (outline, mut all) = (sema.outline, None);
    for id in outline.named(function) {
        let Some(body) = outline
            .item(id)
            .body
            .filter(|it| !sema.unit.in_system_header(it.start) && sema.split_by_item(id))
        else {
            continue;
        };
        let DeclKind::Function(syntax) = sema.declarations(id).first()?.kind else { return None };
        let name = syntax.signature.params.get(index).filter(|it| !it.is_pack)?.name;
        all.get_or_insert_with(Vec::new).extend(mentions(sema, name, body));
    }
    all
}

fn mentions(sema: &Sema<'_>, name: Symbol, span: Span) -> Vec<Pos> {
    (span.start..span.end)
        .filter(|&at| sema.stream.symbol_at(at) == name && sema.split_by_token(at))
        .collect()
}
