//! The memory orders, scopes and pointers of fences and atomic builtins.

use std::ops::RangeInclusive;

use super::constant_forms::points_into_frame;
use super::constants::Constant;
use super::fit::{FLAT, GLOBAL, lanes, space_number};
use super::{Check, Step, Stop};
use crate::findings::Code;
use crate::rules::problem::Phase;
use crate::rules::warning_flags::ATOMIC_MEMORY_ORDERING;
use crate::sema::{Op, Space, without_parens};
use crate::since;
use crate::syntax::ast::ExprKind;

/// The values of `__ATOMIC_*`.
const RELAXED: i128 = 0;
const ACQUIRE: i128 = 2;
const RELEASE: i128 = 3;
const ACQ_REL: i128 = 4;
const SEQ_CST: i128 = 5;

/// The values of `__MEMORY_SCOPE_*`.
const MEMORY_SCOPES: RangeInclusive<i128> = 0..=5;

const NOT_A_STRING: &str = "expression is not a string literal";

#[derive(Clone, Copy)]
pub enum Access {
    Load,
    Store,
}

impl Check<'_, '_> {
    /// An order, a scope, and then any number of address spaces.
    pub(super) fn fence(&mut self) -> Step {
        self.order_and_scope(0, ACQUIRE..=SEQ_CST)?;
        for (space, _) in &self.call.args[2..] {
            if matches!(space.op, Op::Variable(_)) && !space.ty.quals.is_const {
                let message = "expected an address space name as a string literal";
                self.report(self.start, message).phase = Phase::CodeGeneration;
            }
        }
        Ok(())
    }

    /// A pointer, a limit, an order and a scope.
    pub(super) fn increment(&mut self) -> Step {
        self.order_and_scope(2, RELAXED..=SEQ_CST)
    }

    /// A pointer, the value of a store, an order and a scope. Clang checks each whatever it made of the others.
    pub(super) fn cooperative_atomic(&mut self, access: Access) -> Step {
        let scope = self.call.args.len() - 1;
        let pointer = self.global_pointer();
        let order = self.access_order(scope - 1, access);
        if !matches!(without_parens(self.argument(scope).syntax).kind, ExprKind::String(_)) {
            return self.reject(self.start, NOT_A_STRING);
        }
        pointer.and(order)
    }

    /// A pointer, the value of a store, and a scope.
    pub(super) fn scoped_access(&mut self) -> Step {
        self.global_pointer()?;
        self.numbered_scope()
    }

    /// A pointer, an order and a scope, which is checked after a bad order too.
    pub(super) fn monitor_load(&mut self) -> Step {
        let order = self.access_order(1, Access::Load);
        self.numbered_scope().and(order)
    }

    /// Code generation takes a pointer and a value for granted.
    pub(super) fn unchecked_atomic(&mut self) -> Step {
        if let [(address, _), _, ..] = self.call.args
            && !address.ty.is_number()
            && lanes(address.ty).1.is_none()
        {
            return Ok(());
        }
        let targets = self.targets_with(self.builtin.features.text());
        let message =
            format!("Clang crashes on a call of '{}' without a pointer and a value", self.builtin.name);
        let problem = self.report(self.call.at, message);
        problem.code = Code::BackendUnsupported;
        problem.phase = Phase::BackEnd;
        problem.targets = targets;
        Ok(())
    }

    /// A memory order, and after it the name of a scope.
    fn order_and_scope(&mut self, order: usize, valid: RangeInclusive<i128>) -> Step {
        match self.folded(order) {
            Constant::Is(value) if !valid.contains(&value) => return self.invalid_order(order),
            Constant::IsNot | Constant::Dependent => {
                let at = self.caret_of(order);
                return self.reject(at, "used type 'unsigned int' where integer is required");
            }
            Constant::Is(_) | Constant::Unknown => {}
        }
        let scope = order + 1;
        // Any constant pointer will do, so its value is of no interest.
        let pointer = self.evaluate(scope, |check, node| {
            check.sema.required_constant(node).map(|_| (!points_into_frame(node)).then_some(0))
        });
        if matches!(pointer, Constant::IsNot | Constant::Dependent) {
            let at = self.caret_of(scope);
            return self.reject(at, NOT_A_STRING);
        }
        self.scope_name(scope);
        Ok(())
    }

    /// Only the back end reads the name.
    fn scope_name(&mut self, index: usize) {
        let Op::String(name) = self.argument(index).node.op else { return };
        let name = String::from_utf8_lossy(name);
        if is_known_scope(&name, self.version()) {
            return;
        }
        let note = format!("the back end knows no scope '{name}'; that of the whole system is \"\"");
        let note = (self.start_of(index), note);
        let kind = if self.builtin.short_name() == "fence" { "" } else { "non-inclusive " };
        let problem = self.report(self.call.at, format!("Unsupported {kind}atomic synchronization scope"));
        (problem.code, problem.phase) = (Code::BackendUnsupported, Phase::BackEnd);
        problem.notes.push(note);
    }

    fn access_order(&mut self, index: usize, access: Access) -> Step {
        let wrong_way = match access {
            Access::Load => RELEASE,
            Access::Store => ACQUIRE,
        };
        let is_valid = |order| (RELAXED..=SEQ_CST).contains(&order) && order != ACQ_REL && order != wrong_way;
        match self.folded(index) {
            Constant::Is(order) if !is_valid(order) => self.invalid_order(index),
            _ => Ok(()),
        }
    }

    /// Only a warning, but Clang drops the call.
    fn invalid_order(&mut self, index: usize) -> Step {
        let message = "memory order argument to atomic operation is invalid";
        self.report(self.start_of(index), message).warn(ATOMIC_MEMORY_ORDERING);
        self.drop_call()
    }

    fn global_pointer(&mut self) -> Step {
        let space = self.parameter_type(0).pointee().ok_or(Stop)?.quals.space;
        let is_shared_check = self.version() >= since::DEMANDS_GLOBAL_POINTERS;
        let default_is_private =
            self.sema.stream.dialect.is_opencl() && !self.sema.has_generic_space && !is_shared_check;
        let is_private = space == Space::Default && default_is_private;
        if matches!(space_number(space), FLAT | GLOBAL) && !is_private {
            return Ok(());
        }
        let subject = if is_shared_check { "builtin" } else { "cooperative atomic" };
        self.reject(self.start, format!("{subject} requires a global or generic pointer"))
    }

    /// The last argument, as one of `__MEMORY_SCOPE_*`.
    fn numbered_scope(&mut self) -> Step {
        let last = self.call.args.len() - 1;
        match self.constant(last) {
            Constant::Is(scope) if !MEMORY_SCOPES.contains(&scope) => self
                .reject(self.start_of(last), "synchronization scope argument to atomic operation is invalid"),
            _ => Ok(()),
        }
    }
}

fn is_known_scope(name: &str, version: u8) -> bool {
    match name.strip_suffix("-one-as").unwrap_or(name) {
        "singlethread" | "wavefront" | "workgroup" | "agent" => true,
        "cluster" => version >= since::HAS_CLUSTERS,
        _ => matches!(name, "" | "one-as"),
    }
}
