//! What Clang would instantiate and emit, in three values, along the paths that lead to a suspect.
//!
//! [`NameFilter`] finds by name which declarations could lead to a suspect at all. Only those are looked into: [`walk`]
//! turns each function instance into edges and uses, and [`graph`] spreads certainty from the roots. Whatever
//! *escapes* into code that could not be resolved is followed by name again, in [`doubt`]. For the back end,
//! [`optimizer`] tells whether emitted code survives.

mod branch;
mod certainty;
mod demands;
mod doubt;
mod escapes;
mod expression;
mod flow;
mod graph;
mod instance_filter;
mod instantiation;
mod linkage;
mod mentions;
mod name_filter;
mod objects;
mod openmp;
mod optimizer;
mod roots;
mod share;
mod suspects;
mod switch;
mod variables;
mod virtuals;
mod walk;

pub use certainty::{Certainty, Liveness};
pub use doubt::launchers;
pub use graph::{Graph, Link, VertexId, Walks};
pub use mentions::{Mentions, has_any_within, within};
pub use name_filter::NameFilter;
pub use optimizer::{AsmInput, Inlined, InputValue, tests_for_constants};
pub use share::Shares;
pub use suspects::{Suspects, Watch};

use crate::sema::{BuiltinCall, Call, Category, Class, Demands, Env, Fail, Function, Ty, Variable};
use crate::syntax::ast::{Asm, Decl, ItemId, Pos, Span, Stmt};

/// Something that Clang emits as a whole, or not at all.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Emittable<'a> {
    Function(&'a Function<'a>),
    /// The initialiser of one with static storage.
    Variable(&'a Variable<'a>),
    /// What making an object of a class brings, whichever constructor does it.
    Construction(&'a Class<'a>),
    /// A class's table of virtual functions.
    Table(&'a Class<'a>),
    /// The destructors of a class and of its parts.
    Destructors(&'a Class<'a>),
    /// The constructors of a class's parts, where it has none of its own.
    Defaults(&'a Class<'a>),
    /// What makes an object from one of this type and category.
    Copy(Ty<'a>, Category),
    /// What assigns the parts of one.
    Assignment(Ty<'a>, Category),
    /// What instantiating a class's definition instantiates.
    Definition(&'a Class<'a>),
    /// A declaration that no function or variable stands for.
    Item(ItemId),
    /// A class with all the rest of the file in it, for want of a `}`.
    Unclosed(ItemId),
    /// A declaration in a header that nothing includes, which any includer might use.
    ForIncluders(ItemId),
}

impl<'a> Emittable<'a> {
    fn function(self) -> Option<&'a Function<'a>> {
        if let Emittable::Function(function) = self { Some(function) } else { None }
    }

    fn class(self) -> Option<&'a Class<'a>> {
        match self {
            Emittable::Construction(class)
            | Emittable::Table(class)
            | Emittable::Destructors(class)
            | Emittable::Defaults(class)
            | Emittable::Definition(class) => Some(class),
            Emittable::Copy(ty, _) | Emittable::Assignment(ty, _) => ty.class(),
            _ => None,
        }
    }

    fn is_instance(self) -> bool {
        match self {
            Emittable::Function(function) => function.scope.in_template(),
            Emittable::Variable(variable) => variable.scope.in_template(),
            _ => self.class().is_some_and(|class| class.template.is_some()),
        }
    }
}

/// A suspect, met in one instance.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub site: Pos,
    pub what: Used<'a>,
    /// The instance whose code it is in.
    pub function: Option<&'a Function<'a>>,
    pub certainty: Certainty<'a>,
    pub statement: Span,
    /// For an `asm` statement, what its callers make of its inputs.
    pub inlined: &'a [Inlined<'a>],
}

#[derive(Clone, Copy)]
pub enum Used<'a> {
    Builtin(&'a BuiltinCall<'a>, Usage),
    Asm(&'a Asm<'a>, Env<'a>),
    /// Under [`Watch::CALLS`], written or implicit.
    Call(&'a Call<'a>, Usage),
    /// Under [`Watch::CONSTRUCT`]. The site is outside the statements and declarations within.
    Statement(&'a Stmt<'a>, Env<'a>),
    /// Under [`Watch::CONSTRUCT`]. In a function, the site is before the body.
    Declaration(&'a Decl<'a>, Env<'a>),
}

/// What the code around a call does with it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub is_discarded: bool,
    /// A bit for each argument whose value no optimisation can know.
    pub open_arguments: u32,
}

#[derive(Clone, Copy)]
struct Edge<'a> {
    to: Emittable<'a>,
    call: Option<&'a Call<'a>>,
    at: Pos,
    certainty: Certainty<'a>,
}

/// What the questions about one statement have instantiated.
#[derive(Clone, Copy)]
struct Demanded<'a> {
    demands: &'a Demands<'a>,
    at: Pos,
    certainty: Certainty<'a>,
    /// Whether the statement holds a suspect.
    by_suspect: bool,
}

/// A place where the analysis lost track of what may be called.
#[derive(Clone, Copy)]
struct Escape<'a> {
    of: Escaped<'a>,
    why: Fail<'a>,
    certainty: Certainty<'a>,
}

#[derive(Clone, Copy)]
enum Escaped<'a> {
    /// Whatever these tokens name.
    Names(Span),
    /// The classes that these tokens name, but not the functions.
    Types(Span),
    /// An object, which an unknown callee may construct, call or destroy.
    Object(&'a Class<'a>),
}

/// What one emittable refers to.
#[derive(Default)]
struct Facts<'a> {
    edges: Vec<Edge<'a>>,
    demands: Vec<Demanded<'a>>,
    uses: Vec<Use<'a>>,
    escapes: Vec<Escape<'a>>,
}
