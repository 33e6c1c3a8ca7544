//! Guesses what tokens declare that no target parses. A wrong guess only makes a suspect too many.

use std::hash::{Hash, Hasher};

use crate::source::{Symbol, TokenKind, sym};

/// Two that are equal declare the same thing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Declarator<'t> {
    pub name: Symbol,
    /// What tells overloads and specialisations apart, up to the body. Empty for other things.
    signature: Signature<'t>,
    /// The name and signature of the class that it is a member of.
    owner: Option<(Symbol, Signature<'t>)>,
}

/// Compares without the names of parameters, as far as those are plain to see: `int lane` and `T *out`.
#[derive(Clone, Copy)]
struct Signature<'t>(&'t [Symbol]);

impl Signature<'_> {
    fn tokens(self) -> impl Iterator<Item = Symbol> {
        let is_parameter_name = move |at: usize| match self.0[at.saturating_sub(1)..] {
            [before, name, sym::COMMA | sym::R_PAREN, ..] if at > 0 => {
                matches!(before, sym::INT | sym::FLOAT | sym::BOOL | sym::STAR | sym::AMP)
                    && name.is_identifier()
                    && !is_trailing_word(name)
            }
            _ => false,
        };
        (0..self.0.len()).filter(move |&at| !is_parameter_name(at)).map(move |at| self.0[at])
    }
}

impl PartialEq for Signature<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.tokens().eq(other.tokens())
    }
}

impl Eq for Signature<'_> {}

impl Hash for Signature<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.tokens().for_each(|token| token.hash(state));
    }
}

impl<'t> Declarator<'t> {
    pub fn named(name: Symbol) -> Self {
        Self { name, signature: Signature(&[]), owner: None }
    }

    /// The words before the body of a function or a specialisation.
    pub fn signature(self) -> &'t [Symbol] {
        self.signature.0
    }

    /// The class that it is a member of, unless that is a member itself.
    pub fn owner(self) -> Option<Self> {
        self.owner.map(|(name, signature)| Self { name, signature, owner: None })
    }
}

pub fn declared_in(tokens: &[Symbol]) -> Vec<Declarator<'_>> {
    let mut all = Vec::new();
    add_declarations(tokens, None, &mut all);
    all
}

/// `a, b = 2`
pub fn enumerators_in(tokens: &[Symbol]) -> Vec<Declarator<'_>> {
    let names =
        tokens.split(|&it| it == sym::COMMA).filter_map(|it| it.first().filter(|it| it.is_identifier()));
    names.copied().map(Declarator::named).collect()
}

fn add_declarations<'t>(
    mut tokens: &'t [Symbol],
    owner: Option<Declarator<'t>>,
    all: &mut Vec<Declarator<'t>>,
) {
    let owner = owner.map(|it| (it.name, it.signature));
    while !tokens.is_empty() {
        let mut end = 0;
        while end < tokens.len() && !matches!(tokens[end], sym::SEMI | sym::L_BRACE | sym::R_BRACE) {
            end += group_length(&tokens[end..]);
        }
        let (head, rest) = tokens.split_at(end);
        let (group, after) = rest.split_at(group_length(rest));
        let body = group.get(1..group.len().saturating_sub(1)).unwrap_or_default();
        let has_word = |word| head.contains(&word);
        tokens = after;
        match *head {
            [sym::USING, sym::NAMESPACE, ..] => {
                all.push(Declarator { name: sym::USING, signature: Signature(head), owner: None });
                continue;
            }
            [sym::USING, .., sym::SCOPE, name] if !has_word(sym::ASSIGN) => {
                all.push(Declarator { name, signature: Signature(head), owner });
                continue;
            }
            [sym::NAMESPACE, name, ..] | [sym::INLINE, sym::NAMESPACE, name] => {
                all.push(Declarator::named(name))
            }
            _ => {}
        }
        if has_word(sym::NAMESPACE) || matches!(head, [sym::EXTERN, it] if it.kind() == TokenKind::String) {
            crate::deep(|| add_declarations(body, None, all));
            continue;
        }
        let declared = names_in(head).into_iter().map(|(name, has_signature)| Declarator {
            name,
            signature: Signature(if has_signature { head } else { &[] }),
            owner,
        });
        let first = all.len();
        all.extend(declared);
        let is_class = [sym::STRUCT, sym::CLASS, sym::UNION].into_iter().any(has_word)
            && head.last() != Some(&sym::R_PAREN);
        match all[first..].last().copied() {
            _ if has_word(sym::ENUM) => all.extend(enumerators_in(body)),
            Some(class) if is_class && !has_parameters(head, class.name) => {
                crate::deep(|| add_declarations(body, Some(class), all));
            }
            _ => {}
        }
    }
}

fn has_parameters(head: &[Symbol], name: Symbol) -> bool {
    head.windows(2).any(|pair| pair == [name, sym::L_PAREN])
}

/// How many tokens the first takes, with all up to its partner if it opens a bracket.
fn group_length(tokens: &[Symbol]) -> usize {
    let mut depth = 0;
    for (index, &token) in tokens.iter().enumerate() {
        match token {
            sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE => depth += 1,
            sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return index + 1;
        }
    }
    tokens.len()
}

/// A declared name follows another word, and ends its declarator: `T a = 1, *b[2]`, `int f(int)`, `struct S<1> : B`.
/// Each comes with whether it has parameters or template arguments.
fn names_in(head: &[Symbol]) -> Vec<(Symbol, bool)> {
    if head.first().is_some_and(|&first| starts_statement(first)) {
        return Vec::new();
    }
    let (mut names, mut latest) = (Vec::<(Symbol, bool)>::new(), None);
    let (mut words, mut angles, mut is_past_name, mut at) = (0, 0, false, 0);
    while let Some(&token) = head.get(at) {
        let is_joined = at > 0 && matches!(head[at - 1], sym::SCOPE | sym::DOT | sym::ARROW);
        match token {
            sym::COMMA if angles == 0 => {
                names.extend(latest.take());
                is_past_name = names.is_empty() || has_parameters(head, names[names.len() - 1].0);
            }
            sym::LESS => {
                latest = latest.map(|(name, had)| (name, had || angles == 0));
                angles += 1;
            }
            sym::GREATER if angles > 0 => angles -= 1,
            sym::SHR if angles > 1 => angles -= 2,
            _ if angles > 0 || is_past_name => {}
            sym::OPERATOR => return vec![(sym::OPERATOR, true)],
            sym::TEMPLATE | sym::ATTRIBUTE => names.extend(latest.take()),
            sym::L_PAREN => names.extend(latest.take().map(|(name, _)| (name, true))),
            sym::L_BRACKET => names.extend(latest.take()),
            _ if is_joined => latest = None,
            _ if token.is_identifier() && !is_trailing_word(token) => {
                words += 1;
                latest = (words > 1).then_some((token, false));
            }
            sym::STAR | sym::AMP | sym::AND_AND | sym::SCOPE => latest = None,
            _ if token.is_identifier() => {}
            _ => {
                names.extend(latest.take());
                is_past_name = true;
            }
        }
        at += group_length(&head[at..]);
    }
    names.extend(latest);
    names.retain(|&(name, _)| !matches!(name, sym::DECLTYPE | sym::ALIGNAS | sym::ASM | sym::REQUIRES));
    names
}

fn starts_statement(word: Symbol) -> bool {
    matches!(
        word,
        sym::IF | sym::ELSE | sym::FOR | sym::WHILE | sym::DO | sym::SWITCH | sym::CASE | sym::RETURN
    ) || matches!(word, sym::GOTO | sym::ASM | sym::ASM_GNU | sym::ASM_GNU_SHORT | sym::THROW | sym::DELETE)
}

/// One that can follow a declarator, and so is no sign of a name.
fn is_trailing_word(word: Symbol) -> bool {
    matches!(word, sym::CONST | sym::VOLATILE | sym::NOEXCEPT | sym::OVERRIDE | sym::FINAL)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::{Dialect, Language};
    use crate::source::lexer::lex;

    fn names(text: &str) -> String {
        let tokens = lex(text, Dialect::default_for(Language::Hip));
        Vec::from_iter(declared_in(&tokens).iter().map(|it| it.name.text())).join(" ")
    }

    #[test]
    fn finds_what_is_declared() {
        assert_eq!(
            names("const a::vec<int, 2> x = f(y), *z[2]; typedef int word; using T = U<1>;"),
            "x z word T"
        );
        assert_eq!(names("template <class T, int N = 1> T f(T t) const { int local; } int g();"), "f g");
        assert_eq!(
            names("namespace n { template <> struct S<1> : B { int m; }; enum E { A, B = A }; }"),
            "n S m E A B"
        );
        assert_eq!(names("using a::b; using namespace c; inline S operator+(S a);"), "b using operator");
    }

    #[test]
    fn overloads_differ_by_types_and_not_by_the_names_of_parameters() {
        let tokens = lex(
            "int f(int lane, T *out); int f(int, T *p); int f(float lane, T *out);",
            Dialect::default_for(Language::Hip),
        );
        let all = declared_in(&tokens);
        assert!(all[0] == all[1] && all[0] != all[2]);
    }

    #[test]
    fn passes_over_statements() {
        assert_eq!(names("x = y; a::f(b, c); p->m = 1; return r; if (c) { int inner; } n += k;"), "");
    }
}
