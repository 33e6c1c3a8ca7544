//! Typed expressions: names looked up, overloads chosen and conversions spelt out.

use super::Sema;
use super::entity::{Declared, Env, Function, Variable};
use super::failure::Fail;
use super::memo::Lazy;
use super::templates::arguments::Given;
use super::types::{Kind, Ty};
use super::value::Value;
use crate::source::Symbol;
use crate::syntax::ast::{Expr, Init, Pos, RefKind, Scalar, Span, Stmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Category {
    Lvalue,
    Xvalue,
    Prvalue,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// Never a reference.
    pub ty: Ty<'a>,
    pub category: Category,
    pub op: Op<'a>,
}

pub type Nodes<'a> = &'a [&'a Node<'a>];

#[derive(Clone, Copy)]
pub enum Op<'a> {
    Constant(Value<'a>),
    String(&'a [u8]),
    Variable(&'a Variable<'a>),
    Function(&'a Function<'a>),
    This,
    Field(&'a Node<'a>, &'a Variable<'a>),
    /// `object.*pointer`
    PointedMember(&'a Node<'a>, &'a Node<'a>),
    /// The object's Nth direct base.
    Base(&'a Node<'a>, usize),
    /// The object that the operand is a base of, this many levels up.
    Derived(&'a Node<'a>, usize),
    /// Of an array or a vector.
    Element(&'a Node<'a>, &'a Node<'a>),
    Deref(&'a Node<'a>),
    AddressOf(&'a Node<'a>),
    /// The same object or value, under another category or other qualifiers.
    Same(&'a Node<'a>),
    /// A conversion between values of built-in types.
    Convert(&'a Node<'a>),
    /// A class object from another of its type.
    Copy(&'a Node<'a>),
    BitCast(&'a Node<'a>),
    Unary(Symbol, &'a Node<'a>),
    /// Both operands have been converted.
    Binary(Symbol, &'a Node<'a>, &'a Node<'a>),
    /// `&&` stops at `false`, `||` at `true`.
    Logical {
        stops_at: bool,
        left: &'a Node<'a>,
        right: &'a Node<'a>,
    },
    Comma(&'a Node<'a>, &'a Node<'a>),
    Conditional(&'a Node<'a>, &'a Node<'a>, &'a Node<'a>),
    /// For `+=`, `++` and the like, `value` reads `Op::Target`.
    Assign {
        target: &'a Node<'a>,
        value: &'a Node<'a>,
        yields_old: bool,
    },
    Target,
    Call(&'a Call<'a>),
    /// Through a pointer.
    IndirectCall(&'a Node<'a>, Nodes<'a>),
    /// An AMD GPU builtin, known or not.
    Builtin(&'a BuiltinCall<'a>),
    /// Any other builtin that has a constant form.
    Intrinsic(Symbol, Nodes<'a>),
    /// An array's, vector's or class's parts in order; those left out are zero.
    Aggregate(Nodes<'a>),
    /// An object that no constructor of the user's initialises.
    Default {
        zeroed: bool,
    },
    /// A lambda, with the variables of its captures that have an initialiser.
    Closure(Nodes<'a>),
    /// A `new` expression: what it takes to find the memory, and what is made there.
    New {
        operands: Nodes<'a>,
        object: &'a Node<'a>,
    },
    /// A static member, named through an object.
    Static(&'a Node<'a>, &'a Node<'a>),
    Statements(&'a [Stmt<'a>], Env<'a>),
    /// An object made from written arguments, which are not looked at until something needs them.
    Deferred(&'a Deferred<'a>),
    /// A braced list that has not been given a type.
    List(Nodes<'a>),
    /// `.field = value` in a list.
    Designated(Symbol, &'a Node<'a>),
    Overloads(&'a Overloads<'a>),
    /// A run-time operation on these operands that calls nothing.
    Runtime(Nodes<'a>),
    /// An operation on these operands whose meaning is not known.
    Unclear(Nodes<'a>, Fail<'a>),
    /// The same, where some tokens name something that could not be resolved.
    Unresolved(Nodes<'a>, &'a Unresolved<'a>),
}

/// Large files have millions of nodes.
const _: () = assert!(size_of::<Node<'_>>() <= 64);

pub struct Unresolved<'a> {
    pub span: Span,
    pub scope: Env<'a>,
    pub why: Fail<'a>,
}

/// A call of a function or a constructor.
pub struct Call<'a> {
    pub function: &'a Function<'a>,
    pub object: Option<&'a Node<'a>>,
    /// Converted, with the defaults.
    pub args: Nodes<'a>,
    pub at: Pos,
}

pub struct BuiltinCall<'a> {
    pub name: Symbol,
    /// The name's token.
    pub at: Pos,
    /// The whole call.
    pub span: Span,
    pub scope: Env<'a>,
    /// As written, before any conversion; a pack gives several with one syntax.
    pub args: &'a [(&'a Node<'a>, &'a Expr<'a>)],
    /// The value of `processor_is` or `is_invocable`.
    pub predicate: Option<bool>,
}

pub struct Deferred<'a> {
    pub ty: Ty<'a>,
    pub init: Init<'a>,
    pub scope: Env<'a>,
    pub span: Span,
    pub resolved: Lazy<'a, &'a Node<'a>>,
}

pub struct Overloads<'a> {
    pub candidates: &'a [Declared<'a>],
    pub explicit: Option<&'a [Given<'a>]>,
}

impl<'a> Node<'a> {
    pub fn is_lvalue(&self) -> bool {
        self.category == Category::Lvalue
    }

    pub fn is_null_constant(&self) -> bool {
        self.ty.kind() == Kind::Null || self.ty.is_integer() && matches!(self.op, Op::Constant(Value::Int(0)))
    }

    /// What the node is a copy of, or else the node itself.
    pub fn copy_source(&'a self) -> &'a Self {
        if let Op::Copy(source) = self.op { source } else { self }
    }

    /// Visits the operands, evaluated or not. A deferred node has none yet.
    pub fn for_each_operand(&self, mut visit: impl FnMut(&'a Node<'a>)) {
        match self.op {
            Op::Field(a, _) | Op::Base(a, _) | Op::Derived(a, _) | Op::Deref(a) | Op::AddressOf(a) => {
                visit(a)
            }
            Op::Same(a) | Op::Convert(a) | Op::Copy(a) | Op::BitCast(a) => visit(a),
            Op::Unary(_, a) | Op::Designated(_, a) => visit(a),
            Op::Element(a, b)
            | Op::PointedMember(a, b)
            | Op::Binary(_, a, b)
            | Op::Comma(a, b)
            | Op::Static(a, b) => [a, b].into_iter().for_each(visit),
            Op::Logical { left: a, right: b, .. } | Op::Assign { target: b, value: a, .. } => {
                [a, b].into_iter().for_each(visit);
            }
            Op::Conditional(a, b, c) => [a, b, c].into_iter().for_each(visit),
            Op::Call(call) => call.object.iter().chain(call.args).copied().for_each(visit),
            Op::IndirectCall(callee, args) => [callee].iter().chain(args).copied().for_each(visit),
            Op::New { operands, object } => operands.iter().chain([&object]).copied().for_each(visit),
            Op::Builtin(call) => call.args.iter().for_each(|&(arg, _)| visit(arg)),
            Op::Intrinsic(_, all)
            | Op::Aggregate(all)
            | Op::List(all)
            | Op::Runtime(all)
            | Op::Closure(all)
            | Op::Unclear(all, _)
            | Op::Unresolved(all, _) => all.iter().copied().for_each(visit),
            Op::Constant(_) | Op::String(_) | Op::Variable(_) | Op::Function(_) | Op::This | Op::Target => {}
            Op::Default { .. } | Op::Statements(..) | Op::Deferred(_) => {}
            Op::Overloads(_) => {}
        }
    }
}

impl<'a> Sema<'a> {
    pub(super) fn node(&self, ty: Ty<'a>, category: Category, op: Op<'a>) -> &'a Node<'a> {
        self.arena.alloc(Node { ty, category, op })
    }

    pub(super) fn prvalue(&self, ty: Ty<'a>, op: Op<'a>) -> &'a Node<'a> {
        self.node(if ty.class().is_some() { ty } else { ty.unqualified() }, Category::Prvalue, op)
    }

    /// A node for something declared with the type `ty`, such as a call or a cast.
    pub(super) fn result_node(&self, ty: Ty<'a>, op: Op<'a>) -> &'a Node<'a> {
        match ty.reference() {
            Some((target, RefKind::Rvalue)) if !matches!(target.kind(), Kind::Function(_)) => {
                self.node(target, Category::Xvalue, op)
            }
            Some((target, _)) => self.node(target, Category::Lvalue, op),
            None => self.prvalue(ty, op),
        }
    }

    pub(super) fn integer(&mut self, value: i128, scalar: Scalar) -> &'a Node<'a> {
        let ty = self.types.scalar(scalar);
        self.prvalue(ty, Op::Constant(Value::Int(value)))
    }

    pub(super) fn boolean(&mut self, value: bool) -> &'a Node<'a> {
        self.integer(value.into(), Scalar::Bool)
    }

    pub(super) fn nodes(&self, nodes: &[&'a Node<'a>]) -> Nodes<'a> {
        self.arena.alloc_slice_copy(nodes)
    }

    pub(super) fn unclear(&self, ty: Ty<'a>, operands: &[&'a Node<'a>], why: Fail<'a>) -> &'a Node<'a> {
        self.result_node(ty, Op::Unclear(self.nodes(operands), why))
    }

    /// What `std::declval<T>()` gives.
    pub(super) fn declval(&mut self, ty: Ty<'a>) -> &'a Node<'a> {
        let ty = self.types.reference(ty, RefKind::Rvalue);
        self.result_node(ty, Op::Runtime(&[]))
    }

    /// The node's type as `decltype((x))` gives it.
    pub(super) fn type_with_category(&mut self, node: &Node<'a>) -> Ty<'a> {
        match node.category {
            Category::Lvalue => self.types.reference(node.ty, RefKind::Lvalue),
            Category::Xvalue => self.types.reference(node.ty, RefKind::Rvalue),
            Category::Prvalue => node.ty,
        }
    }
}
