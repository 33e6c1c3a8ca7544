//! From typed expressions to terms, as they stand once the calls on a way are inlined.

use smallvec::smallvec;

use super::Step;
use super::term::{Form, TermId, Terms};
use crate::reach::Graph;
use crate::reach::certainty::{Guard, Outcome};
use crate::sema::{Call, Function, Node, Op, Sema, Ty, Value, Variable, address};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Pos, Scalar};

/// How many nodes are looked at for one way.
const MAX_NODES: usize = 4096;

/// One call of a function.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub function: Option<&'a Function<'a>>,
    /// The frame that made the call, and the call if it was written out. A root has neither.
    pub caller: Option<(usize, Option<&'a Call<'a>>)>,
}

/// Where an expression is evaluated.
#[derive(Clone, Copy)]
pub struct Point {
    pub frame: usize,
    pub at: Pos,
    /// Whether only the first turn of the loop that starts there counts.
    pub enters_loop: bool,
}

impl Point {
    pub fn new(frame: usize, at: Pos) -> Self {
        Self { frame, at, enters_loop: false }
    }
}

pub struct Lowering<'l, 'h, 'a> {
    pub graph: &'l Graph<'h, 'a>,
    pub sema: &'l mut Sema<'a>,
    pub terms: Terms<'a>,
    /// Those of the way come first, in its order.
    pub frames: Vec<Frame<'a>>,
    /// The function at the start of the way.
    pub root: Option<&'a Function<'a>>,
    /// What the innermost assignment changes.
    target: Option<TermId>,
    nodes_left: usize,
}

impl<'l, 'h, 'a> Lowering<'l, 'h, 'a> {
    pub fn new(graph: &'l Graph<'h, 'a>, sema: &'l mut Sema<'a>, way: &[Step<'a>]) -> Self {
        let frame = |(index, step): (usize, &Step<'a>)| Frame {
            function: graph.function(step.vertex),
            caller: way.get(index + 1).map(|caller| (index + 1, caller.call)),
        };
        let frames: Vec<_> = way.iter().enumerate().map(frame).collect();
        let root = frames.last().and_then(|it| it.function);
        Self { graph, sema, terms: Terms::default(), frames, root, target: None, nodes_left: MAX_NODES }
    }

    /// An expression in the function at the end of the way.
    pub fn innermost(&mut self, node: &'a Node<'a>, at: Pos) -> TermId {
        self.node(node, Point::new(0, at))
    }

    /// What is true where control passes the test.
    pub fn guard(&mut self, guard: &Guard<'a>, frame: usize) -> TermId {
        let enters_loop = matches!(guard.outcome, Outcome::EntersLoop);
        let subject = self.node(guard.subject, Point { frame, at: guard.at, enters_loop });
        let mut equals = |value| {
            let value = self.terms.add(Form::Constant(Value::Int(value)), guard.subject.ty);
            self.compare(sym::EQ, subject, value)
        };
        match guard.outcome {
            Outcome::Is(true) | Outcome::EntersLoop => subject,
            Outcome::Is(false) => self.not(subject),
            Outcome::Equals(value) => equals(value),
            Outcome::NoneOf(values) => {
                let cases: Vec<_> = values.iter().map(|&value| equals(value)).collect();
                let (no, yes) = (self.boolean(false), self.boolean(true));
                cases
                    .into_iter()
                    .fold(yes, |rest, case| self.terms.add(Form::Select(case, no, rest), self.terms[yes].ty))
            }
        }
    }

    pub fn unknown(&mut self, ty: Ty<'a>) -> TermId {
        self.terms.add(Form::Unknown, ty)
    }

    /// A value that is read at run time, and may differ the next time.
    pub fn reading(&mut self, source: usize, operands: &[TermId], ty: Ty<'a>) -> TermId {
        let input = self.terms.add(Form::Input((source, operands.into()), None), ty);
        self.terms.sometimes(input)
    }

    pub fn node(&mut self, node: &'a Node<'a>, point: Point) -> TermId {
        if self.nodes_left == 0 {
            return self.unknown(node.ty);
        }
        self.nodes_left -= 1;
        crate::deep(|| self.operation(node, point))
    }

    fn operation(&mut self, node: &'a Node<'a>, point: Point) -> TermId {
        let may_fold = matches!(
            node.op,
            Op::Variable(_)
                | Op::Call(_)
                | Op::Intrinsic(..)
                | Op::Builtin(_)
                | Op::Field(..)
                | Op::Element(..)
        );
        let form = match node.op {
            _ if node.ty.quals.is_volatile => return self.reading(address(node), &[], node.ty),
            _ if may_fold
                && let Ok(value @ (Value::Int(_) | Value::Float(_))) = self.sema.fold_value(node) =>
            {
                Form::Constant(value)
            }
            Op::Constant(Value::Null) => Form::Constant(Value::Int(0)),
            Op::Constant(value) => Form::Constant(value),
            Op::Variable(variable) => return self.variable(variable, node.ty, point),
            Op::This => return self.this(node.ty, point),
            Op::Same(inner) | Op::Copy(inner) | Op::Static(_, inner) | Op::Comma(_, inner) => {
                return self.node(inner, point);
            }
            Op::Convert(inner) => Form::Convert(self.node(inner, point)),
            Op::BitCast(inner) => {
                let inner = self.node(inner, point);
                return if self.terms.is_open(inner) {
                    self.reading(0, &[inner], node.ty)
                } else {
                    self.unknown(node.ty)
                };
            }
            Op::Unary(op, inner) => Form::Unary(op, self.node(inner, point)),
            Op::Binary(op, left, right) => {
                let (left, right) = (self.node(left, point), self.node(right, point));
                return self.binary(op, left, right, node.ty);
            }
            Op::Logical { stops_at, left, right } => {
                let (left, right, stop) =
                    (self.node(left, point), self.node(right, point), self.boolean(stops_at));
                if stops_at { Form::Select(left, stop, right) } else { Form::Select(left, right, stop) }
            }
            Op::Conditional(test, then, otherwise) => {
                Form::Select(self.node(test, point), self.node(then, point), self.node(otherwise, point))
            }
            Op::Assign { target, value, yields_old } => {
                let old = self.node(target, point);
                self.target = Some(old);
                Form::Sometimes(if yields_old { old } else { self.node(value, point) })
            }
            Op::Target if let Some(target) = self.target => return target,
            Op::AddressOf(inner) => Form::Address(self.node(inner, point)),
            Op::Deref(pointer) => {
                let pointer = self.node(pointer, point);
                return self.load(pointer, node.ty);
            }
            Op::Field(object, field) => return self.field(object, field, node.ty, point),
            Op::Base(object, index) => {
                let object = self.node(object, point);
                return self.part(object, Some(index), index, node.ty);
            }
            Op::Element(array, index) => {
                let (array, index) = (self.node(array, point), self.node(index, point));
                return match self.terms[index].form {
                    _ if self.terms.is_open(array) => self.reading(0, &[array, index], node.ty),
                    Form::Constant(Value::Int(index)) => self.part(array, index.try_into().ok(), 0, node.ty),
                    _ => self.unknown(node.ty),
                };
            }
            Op::Aggregate(parts) => {
                Form::Aggregate(parts.iter().map(|part| self.node(part, point)).collect())
            }
            Op::Deferred(deferred) if let Ok(resolved) = self.sema.resolve_deferred(deferred) => {
                return self.node(resolved, point);
            }
            _ => return self.call(node, point),
        };
        self.terms.add(form, node.ty)
    }

    fn boolean(&mut self, value: bool) -> TermId {
        self.terms.add(Form::Constant(Value::Int(value.into())), self.sema.types.scalar(Scalar::Bool))
    }

    fn not(&mut self, term: TermId) -> TermId {
        self.terms.add(Form::Unary(sym::BANG, term), self.sema.types.scalar(Scalar::Bool))
    }

    /// Integers are compared by `<` and `==` alone, so that `a >= b` is known to be the opposite of `a < b`.
    fn binary(&mut self, op: Symbol, left: TermId, right: TermId, ty: Ty<'a>) -> TermId {
        let (op, left, right, is_negated) = match op {
            _ if self.terms[left].ty.is_floating() => {
                return self.terms.add(Form::Binary(op, left, right), ty);
            }
            sym::LESS | sym::EQ => (op, left, right, false),
            sym::GREATER => (sym::LESS, right, left, false),
            sym::GREATER_EQ => (sym::LESS, left, right, true),
            sym::LESS_EQ => (sym::LESS, right, left, true),
            sym::NOT_EQ => (sym::EQ, left, right, true),
            _ => return self.terms.add(Form::Binary(op, left, right), ty),
        };
        let comparison = self.compare(op, left, right);
        if is_negated { self.not(comparison) } else { comparison }
    }

    fn compare(&mut self, op: Symbol, left: TermId, right: TermId) -> TermId {
        let ty = self.sema.types.scalar(Scalar::Bool);
        // In `counter < size`, whatever the counter is, a size that is an input can be on either side of it.
        let is_open = |input, other| {
            matches!(self.terms.plain(input), Form::Input(_, None) | Form::Convert(_))
                && self.terms.is_open(input)
                && self.terms.has_unknown(other)
        };
        if is_open(left, right) || is_open(right, left) {
            let input = self.terms.add(Form::Input((op.index(), smallvec![left, right]), None), ty);
            return self.terms.sometimes(input);
        }
        self.terms.add(Form::Binary(op, left, right), ty)
    }

    fn load(&mut self, pointer: TermId, ty: Ty<'a>) -> TermId {
        match self.terms[pointer].form {
            Form::Address(value) => value,
            Form::Convert(inner) if matches!(self.terms[inner].form, Form::Address(it) if self.terms[it].ty.unqualified() == ty.unqualified()) => {
                self.load(inner, ty)
            }
            Form::Sometimes(inner) => {
                let value = self.load(inner, ty);
                self.terms.sometimes(value)
            }
            _ if self.terms.is_open(pointer) => {
                let zero = self.terms.add(Form::Constant(Value::Int(0)), self.sema.types.scalar(Scalar::Int));
                self.reading(0, &[pointer, zero], ty)
            }
            _ => self.unknown(ty),
        }
    }

    fn field(&mut self, object: &'a Node<'a>, field: &'a Variable<'a>, ty: Ty<'a>, point: Point) -> TermId {
        if let Some(position) = self.position(object, field.name, ty) {
            return position;
        }
        let index = object.ty.class().filter(|class| !class.is_union()).and_then(|class| {
            let among_fields = self.sema.fields(class).ok()?.iter().position(|&it| it == field)?;
            Some(self.sema.bases(class).ok()?.len() + among_fields)
        });
        let object = self.node(object, point);
        self.part(object, index, address(field), ty)
    }

    fn part(&mut self, whole: TermId, index: Option<usize>, source: usize, ty: Ty<'a>) -> TermId {
        match self.terms[whole].form {
            Form::Aggregate(ref parts) if let Some(&part) = index.and_then(|index| parts.get(index)) => part,
            Form::Input(..) => self.terms.add(Form::Input((source, smallvec![whole]), None), ty),
            Form::Sometimes(inner) => {
                let part = self.part(inner, index, source, ty);
                self.terms.sometimes(part)
            }
            _ => self.unknown(ty),
        }
    }
}
