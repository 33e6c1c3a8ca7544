//! What names stand for. Instantiating a template copies no syntax: it pairs the template's
//! declaration with a scope that binds its parameters.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use super::Cause;
use super::declarations::record::Record;
use super::failure::{Fail, Res};
use super::memo::Lazy;
use super::node::Node;
use super::types::Ty;
use super::value::{Place, Value};
use crate::source::{Symbol, sym};
use crate::syntax::Outline;
use crate::syntax::ast::{self, Decl, DeclKind, ItemId, Pos, Specifiers, TemplateHead, TemplateParam};

pub type Env<'a> = &'a Scope<'a>;

pub struct Scope<'a> {
    pub parent: Option<Env<'a>>,
    /// The nearest scope around this one that is not a plain declaration in a block.
    pub past_block: Option<Env<'a>>,
    pub locals: LocalRun<'a>,
    pub kind: ScopeKind<'a>,
}

/// A few locals in a row, up to this scope. A kernel can have hundreds, and a lookup passes over most of them.
#[derive(Clone, Copy, Default)]
pub struct LocalRun<'a> {
    /// One bit for each of their names.
    names: u64,
    /// The scope before the first. `None` unless this scope is a local.
    before: Option<Env<'a>>,
}

impl<'a> LocalRun<'a> {
    const MOST_NAMES: u32 = 8;

    pub(super) fn new(parent: Env<'a>, kind: &ScopeKind<'a>) -> Self {
        match (kind, parent.locals) {
            (ScopeKind::Local(local), run) if local.name != sym::USING => {
                let goes_on = run.before.is_some() && run.names.count_ones() < Self::MOST_NAMES;
                let run = if goes_on { run } else { Self { names: 0, before: Some(parent) } };
                Self { names: run.names | Self::bit(local.name), ..run }
            }
            _ => Self::default(),
        }
    }

    fn bit(name: Symbol) -> u64 {
        1 << (name.index() % 64)
    }

    /// Where a lookup goes on, if none of them has that name.
    pub(super) fn skip(self, name: Symbol) -> Option<Env<'a>> {
        self.before.filter(|_| self.names & Self::bit(name) == 0)
    }
}

pub enum ScopeKind<'a> {
    Namespace(ItemId),
    Class(&'a Class<'a>),
    Enum(&'a Enum<'a>),
    /// A slot is empty until its parameter is given or deduced.
    Template(&'a [TemplateParam<'a>], &'a [Cell<Option<Arg<'a>>>]),
    Function(&'a Function<'a>),
    Local(Local<'a>),
    /// One turn of a pack expansion. Looking a pack up tells `length`.
    Element {
        index: usize,
        length: Cell<Option<usize>>,
    },
}

/// A parameter, or a name declared in a block.
pub struct Local<'a> {
    pub name: Symbol,
    pub decl: Option<&'a Decl<'a>>,
    /// Where a parameter starts to be visible, which is after a leading result type.
    pub since: Pos,
    pub entity: Lazy<'a, Entity<'a>>,
}

impl<'a> Scope<'a> {
    /// This scope and those around it.
    pub fn chain(&'a self) -> impl Iterator<Item = Env<'a>> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }

    /// The same without the declarations in blocks, of which a function can have very many.
    pub fn outer_chain(&'a self) -> impl Iterator<Item = Env<'a>> {
        std::iter::successors(Some(self), |scope| scope.past_block)
    }

    pub fn function(&'a self) -> Option<&'a Function<'a>> {
        self.outer_chain()
            .find_map(|scope| if let ScopeKind::Function(it) = scope.kind { Some(it) } else { None })
    }

    /// The class that this scope is, behind any template parameters.
    pub fn class(&'a self) -> Option<&'a Class<'a>> {
        match self.kind {
            ScopeKind::Class(class) => Some(class),
            ScopeKind::Template(..) => self.parent?.class(),
            _ => None,
        }
    }

    /// Whether this is the scope that a block's declaration opens.
    pub fn declares(&self, decl: &Decl<'a>) -> bool {
        matches!(self.kind, ScopeKind::Local(Local { decl: Some(own), .. }) if std::ptr::eq(own, decl))
    }

    pub fn namespace(&'a self) -> ItemId {
        let found = self
            .outer_chain()
            .find_map(|it| if let ScopeKind::Namespace(id) = it.kind { Some(id) } else { None });
        found.unwrap_or(Outline::ROOT)
    }

    pub fn in_template(&'a self) -> bool {
        self.outer_chain()
            .any(|scope| matches!(scope.kind, ScopeKind::Template(params, _) if !params.is_empty()))
    }

    /// Why one of the template arguments in force is unknown.
    pub fn doubt(&'a self) -> Option<Fail<'a>> {
        self.outer_chain().find_map(|scope| match scope.kind {
            ScopeKind::Template(_, slots) => slots.iter().find_map(|slot| slot.get()?.doubt()),
            _ => None,
        })
    }
}

#[derive(Clone, Copy)]
pub enum Entity<'a> {
    Namespace(ItemId),
    Type(Ty<'a>),
    /// Of a class, an alias, a variable or a concept.
    Template(&'a Template<'a>),
    Variable(&'a Variable<'a>),
    /// An enumerator, a template's value parameter or a structured binding.
    Expr(&'a Node<'a>),
    Functions(&'a [Declared<'a>]),
    /// A function parameter pack.
    Pack(&'a [&'a Variable<'a>]),
}

/// A template argument.
#[derive(Clone, Copy)]
pub enum Arg<'a> {
    Type(Ty<'a>),
    Value(Ty<'a>, Value<'a>),
    Template(&'a Template<'a>),
    Pack(&'a [Arg<'a>]),
    Unknown(Fail<'a>),
}

impl<'a> Arg<'a> {
    pub fn doubt(self) -> Option<Fail<'a>> {
        match self {
            Arg::Type(ty) | Arg::Value(ty, _) => ty.doubt(),
            Arg::Template(_) => None,
            Arg::Pack(args) => args.iter().find_map(|arg| arg.doubt()),
            Arg::Unknown(fail) => Some(fail),
        }
    }

    /// Whether two arguments are the same, where that can be told. Values of different integer
    /// types compare by value, as they do after conversion to one parameter's type.
    pub fn same(self, other: Self) -> Res<'a, bool> {
        match (self, other) {
            (Arg::Unknown(fail), _) | (_, Arg::Unknown(fail)) => Err(fail),
            (Arg::Type(a), Arg::Type(b)) => a.same(b),
            (Arg::Value(_, a), Arg::Value(_, b)) => Ok(a == b),
            (Arg::Pack(a), Arg::Pack(b)) if a.len() == b.len() => {
                all(a.iter().zip(b).map(|(a, b)| a.same(*b)))
            }
            _ => Ok(self == other),
        }
    }

    /// The elements of a pack, or else the argument alone.
    pub fn elements(&self) -> &[Self] {
        if let Arg::Pack(args) = self { args } else { std::slice::from_ref(self) }
    }
}

/// Three-valued "and": one sure `false` outweighs any doubt.
pub fn all<'a>(answers: impl IntoIterator<Item = Res<'a, bool>>) -> Res<'a, bool> {
    let mut result = Ok(true);
    for answer in answers {
        match answer {
            Ok(false) => return Ok(false),
            Ok(true) => {}
            Err(_) => result = result.and(answer),
        }
    }
    result
}

impl PartialEq for Arg<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Arg::Type(a), Arg::Type(b)) => a == b,
            (Arg::Value(a, x), Arg::Value(b, y)) => a == b && x == y,
            (Arg::Template(a), Arg::Template(b)) => a == b,
            (Arg::Pack(a), Arg::Pack(b)) => a == b,
            // An instance keeps the reason, which a rule may report at its place.
            (Arg::Unknown(a), Arg::Unknown(b)) => {
                a.kind == b.kind
                    && (matches!(a.cause, Cause::Other(_)) && matches!(b.cause, Cause::Other(_))
                        || a.at == b.at)
            }
            _ => false,
        }
    }
}

impl Eq for Arg<'_> {}

impl Hash for Arg<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Arg::Type(ty) => ty.hash(state),
            Arg::Value(_, value) => value.hash(state),
            Arg::Template(template) => template.hash(state),
            Arg::Pack(args) => args.hash(state),
            Arg::Unknown(_) => {}
        }
    }
}

/// A declaration, and the scope in which its names are looked up.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub decl: &'a Decl<'a>,
    pub home: Env<'a>,
    /// Its own, as opposed to those of the classes that qualify its name.
    pub head: Option<&'a TemplateHead<'a>>,
}

impl PartialEq for Declared<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Declared<'_> {}

impl Hash for Declared<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl<'a> Declared<'a> {
    pub fn new(decl: &'a Decl<'a>, home: Env<'a>) -> Self {
        Self { decl, home, head: decl.heads.last() }
    }

    pub fn name(self) -> Symbol {
        name_of(self.decl)
    }

    pub fn params(self) -> &'a [TemplateParam<'a>] {
        self.head.map_or(&[], |head| head.params)
    }

    /// The arguments after the name of a specialisation.
    pub fn written_args(self) -> Option<&'a [ast::TemplateArg<'a>]> {
        self.decl.name?.parts.last()?.args
    }

    pub fn signature(self) -> Option<&'a ast::Signature<'a>> {
        match self.decl.kind {
            DeclKind::Function(function) => Some(function.signature),
            DeclKind::DeductionGuide(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn has(self, specifiers: Specifiers) -> bool {
        self.decl.specifiers.intersects(specifiers)
    }

    pub fn trailing_requires(self) -> Option<&'a ast::Expr<'a>> {
        if let DeclKind::Function(function) = self.decl.kind { function.requires } else { None }
    }

    /// The class that it is a member of.
    pub fn class(self) -> Option<&'a Class<'a>> {
        self.home.class().filter(|_| !self.has(Specifiers::FRIEND))
    }

    /// `template <> ..`
    pub fn is_explicit_specialization(self) -> bool {
        self.head.is_some_and(|head| head.params.is_empty())
    }

    /// `a::f`
    pub fn is_out_of_line(self) -> bool {
        self.decl.name.is_some_and(|name| name.parts.len() > 1)
    }

    pub(super) fn key(self) -> (usize, usize) {
        (address(self.decl), address(self.home))
    }
}

pub fn name_of(decl: &Decl<'_>) -> Symbol {
    let unnamed = if matches!(decl.kind, DeclKind::Function(_)) { sym::L_PAREN } else { sym::EMPTY };
    decl.name.and_then(|name| name.parts.last()).map_or(unnamed, |part| part.id)
}

pub fn has_attribute(decl: &Decl<'_>, name: &str) -> bool {
    decl.attributes.iter().any(|attribute| attribute.name.text() == name)
}

pub fn address<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

pub struct Template<'a> {
    pub name: Symbol,
    /// The definition if there is one.
    pub primary: Declared<'a>,
    /// Any of which may give default arguments.
    pub declarations: &'a [Declared<'a>],
    pub specializations: Lazy<'a, &'a [Declared<'a>]>,
}

pub struct Class<'a> {
    pub name: Symbol,
    pub declared: Declared<'a>,
    pub template: Option<&'a Template<'a>>,
    /// One for each of the template's parameters.
    pub args: &'a [Arg<'a>],
    pub doubt: Option<Fail<'a>>,
    pub facts: ClassFacts<'a>,
}

#[derive(Default)]
pub struct ClassFacts<'a> {
    pub ty: Cell<Option<Ty<'a>>>,
    /// `None` for a class that is only declared.
    pub definition: Lazy<'a, Option<ClassDefinition<'a>>>,
    pub bases: Lazy<'a, &'a [Ty<'a>]>,
    pub fields: Lazy<'a, &'a [&'a Variable<'a>]>,
    pub constructors: Lazy<'a, &'a [Declared<'a>]>,
    pub conversions: Lazy<'a, &'a [Declared<'a>]>,
    pub overriders: Lazy<'a, &'a [Declared<'a>]>,
    pub associated: Lazy<'a, &'a [Env<'a>]>,
    pub record: Lazy<'a, &'a Record<'a>>,
    pub is_stateless: Lazy<'a, bool>,
    pub has_trivial_destructor: Lazy<'a, bool>,
    pub default_members: Lazy<'a, &'a [&'a Node<'a>]>,
}

#[derive(Clone, Copy)]
pub struct ClassDefinition<'a> {
    pub decl: &'a Decl<'a>,
    pub syntax: &'a ast::Class<'a>,
    /// The class's own scope, inside that of its template parameters.
    pub scope: Env<'a>,
}

impl ClassDefinition<'_> {
    pub fn has_virtual_base(&self) -> bool {
        self.syntax.base_specifiers.iter().any(|it| it.contains(Specifiers::VIRTUAL))
    }
}

impl<'a> Class<'a> {
    pub(super) fn plain(declared: Declared<'a>, name: Symbol, doubt: Option<Fail<'a>>) -> Self {
        Self { name, declared, template: None, args: &[], doubt, facts: ClassFacts::default() }
    }

    pub fn is_union(&self) -> bool {
        matches!(self.declared.decl.kind, DeclKind::Class(syntax) if syntax.tag == ast::Tag::Union)
    }

    /// Empty for a class that is no lambda's.
    pub fn captures(&self) -> &'a [ast::Capture] {
        if let DeclKind::Function(call) = self.declared.decl.kind { call.captures } else { &[] }
    }

    pub fn has_captures(&self) -> bool {
        !self.captures().is_empty()
    }

    /// The call operator of a lambda's type.
    pub fn lambda(&self) -> Option<&'a Decl<'a>> {
        matches!(self.declared.decl.kind, DeclKind::Function(_)).then_some(self.declared.decl)
    }
}

pub struct Enum<'a> {
    pub declared: Declared<'a>,
    pub definition: &'a ast::Enum<'a>,
    pub underlying: Lazy<'a, Ty<'a>>,
    pub values: &'a [Lazy<'a, i128>],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storage<'a> {
    Automatic,
    Parameter,
    Static,
    Field(&'a Class<'a>),
}

pub struct Variable<'a> {
    pub name: Symbol,
    pub decl: Option<&'a Decl<'a>>,
    pub scope: Env<'a>,
    pub storage: Storage<'a>,
    pub ty: Lazy<'a, Ty<'a>>,
    pub init: Lazy<'a, Option<&'a Node<'a>>>,
    /// What a constant expression finds under its name.
    pub place: Lazy<'a, Place<'a>>,
    pub value: Lazy<'a, Value<'a>>,
}

impl<'a> Variable<'a> {
    pub fn has(&self, specifiers: Specifiers) -> bool {
        self.decl.is_some_and(|decl| decl.specifiers.intersects(specifiers))
    }

    /// A bit-field without a name, which takes no initialiser.
    pub fn is_padding(&self) -> bool {
        self.name == sym::EMPTY && self.syntax().is_some_and(|it| it.bit_width.is_some())
    }

    pub fn has_initializer(&self) -> bool {
        self.syntax().is_some_and(|it| !matches!(it.init, ast::Init::None))
    }

    pub fn syntax(&self) -> Option<&'a ast::Variable<'a>> {
        match self.decl?.kind {
            DeclKind::Variable(syntax) | DeclKind::Bindings(_, syntax) => Some(syntax),
            _ => None,
        }
    }
}

/// A function, or an instance of a function template.
pub struct Function<'a> {
    pub declared: Declared<'a>,
    pub args: &'a [Arg<'a>],
    /// `declared.home`, extended by the template arguments.
    pub scope: Env<'a>,
    pub facts: FunctionFacts<'a>,
}

#[derive(Default)]
pub struct FunctionFacts<'a> {
    pub parameters: Lazy<'a, Parameters<'a>>,
    /// Set when substitution checks it, or when it is first needed.
    pub result: Lazy<'a, Ty<'a>>,
    /// Whether the signature is valid and the constraints hold.
    pub viability: Lazy<'a, ()>,
    pub definition: Lazy<'a, Option<&'a Function<'a>>>,
    pub member_inits: Lazy<'a, &'a [&'a Node<'a>]>,
}

#[derive(Clone, Copy)]
pub struct Parameters<'a> {
    /// With packs expanded.
    pub list: &'a [Parameter<'a>],
    /// The scope of the body.
    pub scope: Env<'a>,
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub variable: &'a Variable<'a>,
    pub ty: Ty<'a>,
    pub default: Option<&'a ast::Expr<'a>>,
}

impl<'a> Function<'a> {
    pub fn name(&self) -> Symbol {
        self.declared.name()
    }

    pub fn has(&self, specifiers: Specifiers) -> bool {
        self.declared.has(specifiers)
    }

    /// The class that it is a member of.
    pub fn class(&self) -> Option<&'a Class<'a>> {
        self.declared.class()
    }

    pub fn is_lambda(&self) -> bool {
        self.declared.decl.name.is_none()
    }

    /// Whether a call needs an object.
    pub fn takes_object(&self) -> bool {
        self.class().is_some() && !self.has(Specifiers::STATIC) && self.name() != sym::CONSTRUCTOR
    }

    pub fn body_ref(&self) -> ast::BodyRef<'a> {
        if let DeclKind::Function(syntax) = self.declared.decl.kind {
            syntax.body
        } else {
            ast::BodyRef::None
        }
    }
}

macro_rules! compare_by_address {
    ($($name:ident),*) => {$(
        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $name<'_> {}

        impl Hash for $name<'_> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                state.write_usize(address(self));
            }
        }
    )*};
}

compare_by_address!(Scope, Template, Class, Enum, Variable, Function);
