//! Parses the text of a `#define`.

use crate::source::lexer::{Lexeme, Lexer};
use crate::source::{Symbol, sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Parameter(u16),
    /// `#`, before a parameter or `__VA_OPT__`.
    Stringify,
    /// `##`.
    Paste,
    /// `__VA_OPT__`, with the index of its closing parenthesis.
    Optional(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct BodyToken {
    pub lexeme: Lexeme,
    pub role: Role,
}

#[derive(Debug)]
pub struct Macro {
    pub name: Symbol,
    /// How many it has, if it is function-like.
    pub parameters: Option<usize>,
    pub is_variadic: bool,
    pub body: Vec<BodyToken>,
    /// Whether the body is copied as it is.
    pub is_plain: bool,
}

/// An offset in the lexer's text, and Clang's message.
pub type Malformed = (u32, &'static str);

/// Few bodies have to grow past this many tokens.
const USUAL_BODY_LENGTH: usize = 16;

impl Macro {
    /// Reads from the name to the end of the line.
    pub fn parse(lexer: &mut Lexer<'_>) -> Result<Self, Malformed> {
        let name = lexer.next_in_line().sym;
        let is_function_like = lexer.text[lexer.at..].starts_with('(');
        let (names, is_variadic) = if is_function_like { parameters(lexer)? } else { Default::default() };
        let mut body = Vec::with_capacity(USUAL_BODY_LENGTH);
        for lexeme in lexer.rest_of_line() {
            let role = match lexeme.sym {
                sym::HASH_HASH => Role::Paste,
                sym::HASH if is_function_like => Role::Stringify,
                sym::VA_OPT if is_variadic => Role::Optional(0),
                word => names
                    .iter()
                    .position(|&it| it == word)
                    .map_or(Role::Plain, |at| Role::Parameter(at as u16)),
            };
            body.push(BodyToken { lexeme, role });
        }
        check_operators(&mut body, lexer.lexicon.assembly)?;
        let is_plain = body.iter().all(|token| token.role == Role::Plain);
        Ok(Self { name, parameters: is_function_like.then_some(names.len()), is_variadic, body, is_plain })
    }
}

/// The names, and whether the last is variadic.
fn parameters(lexer: &mut Lexer<'_>) -> Result<(Vec<Symbol>, bool), Malformed> {
    const UNCLOSED: &str = "missing ')' in macro parameter list";
    const MOST_PARAMETERS: usize = 4096;
    const TOO_MANY: &str = "past the limit of 4096 macro parameters";
    let mut names = Vec::new();
    lexer.next_in_line();
    loop {
        let name = lexer.next_in_line();
        let after = match name.sym {
            sym::R_PAREN if names.is_empty() => return Ok((names, false)),
            sym::R_PAREN => return Err((name.start, "expected identifier in macro parameter list")),
            sym::EOF => return Err((name.start, UNCLOSED)),
            sym::ELLIPSIS => {
                names.push(sym::VA_ARGS);
                name
            }
            _ if !name.sym.is_identifier() => {
                return Err((name.start, "invalid token in macro parameter list"));
            }
            _ if names.contains(&name.sym) => return Err((name.start, "duplicate macro parameter name")),
            _ if names.len() == MOST_PARAMETERS => return Err((name.start, TOO_MANY)),
            _ => {
                names.push(name.sym);
                lexer.next_in_line()
            }
        };
        match after.sym {
            sym::COMMA => {}
            sym::R_PAREN => return Ok((names, false)),
            sym::ELLIPSIS => {
                let close = lexer.next_in_line();
                return if close.sym == sym::R_PAREN {
                    Ok((names, true))
                } else {
                    Err((close.start, UNCLOSED))
                };
            }
            _ => return Err((after.start, "expected comma in macro parameter list")),
        }
    }
}

/// Checks the operands of `#`, `##` and `__VA_OPT__`, and finds where each `__VA_OPT__` ends.
fn check_operators(body: &mut [BodyToken], is_assembly: bool) -> Result<(), Malformed> {
    check_ends(body)?;
    for index in 0..body.len() {
        let start = body[index].lexeme.start;
        match (body[index].role, body.get(index + 1).map(|next| next.role)) {
            (Role::Stringify, Some(Role::Parameter(_) | Role::Optional(_))) => {}
            (Role::Stringify, _) if is_assembly => body[index].role = Role::Plain,
            (Role::Stringify, _) => {
                let operand = body.get(index + 1).map_or(start + 1, |next| next.lexeme.start);
                return Err((operand, "'#' is not followed by a macro parameter"));
            }
            (Role::Optional(_), _) => {
                let close =
                    index + 1 + optional_length(&body[index + 1..]).map_err(|message| (start, message))?;
                check_ends(&body[index + 2..close])?;
                body[index].role = Role::Optional(close as u32);
            }
            _ => {}
        }
    }
    Ok(())
}

fn check_ends(body: &[BodyToken]) -> Result<(), Malformed> {
    match body {
        [BodyToken { role: Role::Paste, lexeme }, ..] => {
            Err((lexeme.start, "'##' cannot appear at start of macro expansion"))
        }
        [.., BodyToken { role: Role::Paste, lexeme }] => {
            Err((lexeme.start, "'##' cannot appear at end of macro expansion"))
        }
        _ => Ok(()),
    }
}

/// The index of the parenthesis that closes the first token.
fn optional_length(tokens: &[BodyToken]) -> Result<usize, &'static str> {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.lexeme.sym {
            sym::L_PAREN => depth += 1,
            _ if depth == 0 => break,
            sym::R_PAREN if depth == 1 => return Ok(index),
            sym::R_PAREN => depth -= 1,
            sym::VA_OPT => return Err("__VA_OPT__ cannot be nested within its own replacement tokens"),
            _ => {}
        }
    }
    Err(if depth == 0 { "missing '(' following __VA_OPT__" } else { "expected ')'" })
}
