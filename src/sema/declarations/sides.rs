//! Whether a function is for the host or the device, and how that weighs in overload resolution.

use super::class::is_user_provided;
use crate::sema::{Declared, Env, Function, Sema};
use crate::syntax::ast::Specifiers;

/// Which processor a function is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Host,
    Device,
    Both,
    Kernel,
}

impl<'a> Sema<'a> {
    pub fn side_for(&self, specifiers: Specifiers) -> Side {
        match (specifiers.contains(Specifiers::HOST), specifiers.contains(Specifiers::DEVICE)) {
            _ if specifiers.contains(Specifiers::KERNEL) => Side::Kernel,
            _ if !self.is_hip => Side::Device,
            (true, true) => Side::Both,
            (false, true) => Side::Device,
            (false, false) if specifiers.contains(Specifiers::CONSTEXPR) => Side::Both,
            (_, false) => Side::Host,
        }
    }

    pub fn side(&self, declared: Declared<'a>) -> Side {
        let is_implicit = declared.decl.name.is_none() || !is_user_provided(declared.decl);
        match self.side_for(declared.decl.specifiers) {
            Side::Host if is_implicit && !declared.has(Specifiers::HOST) => Side::Both,
            side => side,
        }
    }

    pub(in crate::sema) fn calling_side(&self, scope: Env<'a>) -> Option<Side> {
        let own = scope.function().filter(|_| self.is_cpp).map(|function| self.side(function.declared));
        Some(match own? {
            Side::Host => Side::Host,
            Side::Both if self.options.hip_host_side => Side::Host,
            _ => Side::Device,
        })
    }

    /// 0 for a function of the other side.
    pub(in crate::sema) fn side_preference(&self, caller: Side, callee: &Function<'a>) -> u8 {
        match self.side(callee.declared) {
            Side::Both => 1,
            side if side == caller || side == Side::Kernel => 2,
            _ => 0,
        }
    }
}
