//! The term for a call: what its body returns, or an input if the hardware or another file gives the result.

use std::ops::RangeInclusive;

use smallvec::{SmallVec, smallvec};

use super::lower::{Frame, Lowering, Point};
use super::term::{Form, TermId};
use crate::sema::{Call, Env, Function, Node, Op, Ty, Unresolved, Value, address, has_attribute};
use crate::since;
use crate::source::{Symbol, TokenKind, sym};
use crate::syntax::ast::{Span, Specifiers, Stmt, StmtKind};
use crate::target_set::TargetSet;

/// Up to how many tokens LLVM inlines a function for a GPU wherever it is called.
const SMALL_FUNCTION: u32 = 400;

/// The least that any language allows in a work-group unless the kernel says otherwise.
const WORK_GROUP_SIZE: i128 = 256;

impl<'a> Lowering<'_, '_, 'a> {
    /// Any operation that is not plain arithmetic or a part of an object.
    pub fn call(&mut self, node: &'a Node<'a>, point: Point) -> TermId {
        match node.op {
            Op::Builtin(call) if call.name.text().ends_with("_wavefrontsize") => match self.wave_size() {
                Some(size) => {
                    let size = self.terms.add(Form::Constant(Value::Int(size)), node.ty);
                    if self.sema.toolchain.version >= since::FOLDS_WAVE_SIZE {
                        size
                    } else {
                        self.terms.sometimes(size)
                    }
                }
                None => self.unknown(node.ty),
            },
            Op::Builtin(call) => self.opaque(call.name, node, point),
            Op::Intrinsic(name, &[value, ..]) if name.text().starts_with("__builtin_expect") => {
                self.node(value, point)
            }
            Op::Intrinsic(name, _) => self.opaque(name, node, point),
            Op::Call(call) => match self.sema.definition(call.function) {
                Ok(Some(callee)) => self.inline(call, callee, node.ty, point),
                Ok(None) => self.opaque(call.function.name(), node, point),
                Err(_) => self.unknown(node.ty),
            },
            Op::Unresolved(_, &Unresolved { why, .. })
                if let Some(name) = why.undeclared().filter(|_| !self.sema.is_cpp) =>
            {
                self.opaque(name, node, point)
            }
            Op::IndirectCall(..) | Op::Runtime(_) => self.opaque(sym::EMPTY, node, point),
            _ => self.unknown(node.ty),
        }
    }

    /// `threadIdx.x` and its like.
    pub fn position(&mut self, object: &'a Node<'a>, axis: Symbol, ty: Ty<'a>) -> Option<TermId> {
        let Op::Variable(variable) = object.op else { return None };
        let range = self.range_of(variable.name).filter(|_| variable.scope.function().is_none())?;
        Some(
            self.terms.add(Form::Input((address(variable) + axis.index(), SmallVec::new()), Some(range)), ty),
        )
    }

    pub fn is_surely_inlined(&self, function: &Function<'a>) -> bool {
        let decl = function.declared.decl;
        function.has(Specifiers::ALWAYS_INLINE)
            || decl.span.end - decl.span.start <= SMALL_FUNCTION
                && !has_attribute(decl, "noinline")
                && !self.sema.mentions(decl.span, sym::NOINLINE)
    }

    fn wave_size(&mut self) -> Option<i128> {
        let targets = self.sema.targets;
        let size = targets[self.sema.target].wave_size();
        self.sema.split_by(TargetSet::all(targets.len()).filter(|index| targets[index].wave_size() == size));
        size.map(i128::from)
    }

    /// The values that the work-item's position can take, by the name of what gives it.
    fn range_of(&mut self, name: Symbol) -> Option<RangeInclusive<i128>> {
        let is_any = |words: &[&str]| words.iter().any(|word| name.text().contains(word));
        if is_any(&["threadIdx", "workitem_id", "get_local_id"]) {
            Some(0..=self.work_group_size() - 1)
        } else if is_any(&["blockDim", "workgroup_size", "get_local_size"]) {
            Some(1..=self.work_group_size())
        } else if is_any(&["blockIdx", "workgroup_id", "get_group_id", "get_global_id"]) {
            Some(0..=u16::MAX.into())
        } else if is_any(&["gridDim", "grid_size", "get_num_groups", "get_global_size"]) {
            Some(1..=u16::MAX.into())
        } else if is_any(&["mbcnt", "lane_id", "lane_u32", "get_sub_group_local_id"]) {
            Some(0..=self.wave_size().unwrap_or(32) - 1)
        } else {
            None
        }
    }

    /// The largest number in `__launch_bounds__(64)` or its like. If a name gives it, only one work-item is sure.
    fn work_group_size(&self) -> i128 {
        let Some(kernel) = self.root else { return WORK_GROUP_SIZE };
        let Some(bound) =
            kernel.declared.decl.attributes.iter().find(|it| it.name.text().ends_with("work_group_size"))
        else {
            return WORK_GROUP_SIZE;
        };
        let rest = self.sema.tokens(Span { start: bound.at + 2, ..kernel.declared.decl.span });
        let arguments = rest.iter().map(|it| it.sym).take_while(|&it| it != sym::R_PAREN);
        let numbers =
            arguments.filter(|it| it.kind() == TokenKind::Number).filter_map(|it| it.text().parse().ok());
        numbers.max().unwrap_or(1).max(1)
    }

    /// A function without a body gives an input, unless it may be folded for constant arguments.
    fn opaque(&mut self, name: Symbol, node: &'a Node<'a>, point: Point) -> TermId {
        let mut operands = smallvec![];
        node.for_each_operand(|operand| operands.push(self.node(operand, point)));
        let source = name.index();
        if let Some(range) = self.range_of(name) {
            return self.terms.add(Form::Input((source, operands), Some(range)), node.ty);
        }
        let is_constant = |&it: &TermId| !self.terms[it].has_input;
        let is_external = matches!(node.op, Op::Call(_) | Op::Unresolved(..));
        if !is_external && !operands.is_empty() && operands.iter().all(is_constant) {
            return self.unknown(node.ty);
        }
        // A count of bits, say, is small.
        let range = (matches!(node.op, Op::Intrinsic(..)) && node.ty.is_integer()).then_some(0..=8);
        let input = self.terms.add(Form::Input((source, operands), range), node.ty);
        self.terms.sometimes(input)
    }

    fn inline(&mut self, call: &'a Call<'a>, callee: &'a Function<'a>, ty: Ty<'a>, point: Point) -> TermId {
        let (Some(body), Ok(parameters)) = (self.sema.body(callee), self.sema.parameters(callee)) else {
            return self.unknown(ty);
        };
        self.frames.push(Frame { function: Some(callee), caller: Some((point.frame, Some(call))) });
        let unknown = self.unknown(ty);
        let result = self.returned(body.statements, parameters.scope, self.frames.len() - 1, unknown);
        if self.is_surely_inlined(callee) { result } else { self.terms.sometimes(result) }
    }

    /// What the statements return, given what is returned `after` them.
    fn returned(
        &mut self,
        statements: &'a [Stmt<'a>],
        mut scope: Env<'a>,
        frame: usize,
        after: TermId,
    ) -> TermId {
        for (index, statement) in statements.iter().enumerate() {
            if self.sema.mentions(statement.span, sym::RETURN)
                && !matches!(statement.kind, StmtKind::Decls(_))
            {
                let after = crate::deep(|| self.returned(&statements[index + 1..], scope, frame, after));
                return self.returned_by(statement, scope, frame, after);
            }
            scope = self.sema.scope_after(statement, scope);
        }
        after
    }

    fn returned_by(
        &mut self,
        statement: &'a Stmt<'a>,
        scope: Env<'a>,
        frame: usize,
        after: TermId,
    ) -> TermId {
        let (point, ty) = (Point::new(frame, statement.span.start), self.terms[after].ty);
        match statement.kind {
            StmtKind::Return(Some(value)) => {
                let node = self.sema.returned(value, scope);
                self.node(node, point)
            }
            StmtKind::Block(statements) => self.returned(statements, scope, frame, after),
            StmtKind::If { condition, then, otherwise, .. } => {
                let condition = self.sema.condition(condition, scope);
                let test = self.node(condition, point);
                let known = if let Form::Constant(Value::Int(value)) = self.terms[test].form {
                    Some(value != 0)
                } else {
                    None
                };
                let mut arm = |arm: Option<&'a Stmt<'a>>| {
                    self.returned(arm.map_or(&[], std::slice::from_ref), scope, frame, after)
                };
                match known {
                    Some(holds) => arm(if holds { Some(then) } else { otherwise }),
                    None => {
                        let form = Form::Select(test, arm(Some(then)), arm(otherwise));
                        self.terms.add(form, ty)
                    }
                }
            }
            _ => self.unknown(ty),
        }
    }
}
