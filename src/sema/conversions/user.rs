//! Conversions by a constructor or a conversion function.

use super::implicit::{Allow, Conversion, Rank};
use crate::sema::node::Overloads;
use crate::sema::{Declared, Function, Kind, Node, Op, Res, Sema, Ty};
use crate::syntax::ast::Specifiers;

impl<'a> Sema<'a> {
    pub(super) fn user_conversion(
        &mut self,
        from: &'a Node<'a>,
        to: Ty<'a>,
        allow: Allow,
    ) -> Res<'a, Conversion<'a>> {
        if allow == Allow::Standard || !self.is_cpp {
            return self.invalid("there is no conversion");
        }
        let by_function = self.by_conversion_function(from, to, allow);
        let Some(class) = to.class() else { return by_function };
        let by_constructor =
            self.nested(self.probing, |sema| sema.by_constructor(class, &[from], false, Allow::Standard));
        let by_constructor = by_constructor.map(|node| Conversion::new(node, to, Rank::User));
        let is_template =
            |it: &Conversion<'a>| matches!(it.node.op, Op::Call(call) if !call.function.args.is_empty());
        match (by_constructor, by_function) {
            (Ok(first), Ok(second)) => Ok(if is_template(&first) { second } else { first }),
            (Ok(only), Err(_)) | (Err(_), Ok(only)) => Ok(only),
            (Err(first), Err(second)) => Err(if first.is_doubt() { first } else { second }),
        }
    }

    pub(super) fn by_conversion_function(
        &mut self,
        from: &'a Node<'a>,
        to: Ty<'a>,
        allow: Allow,
    ) -> Res<'a, Conversion<'a>> {
        let mut best: Res<'a, (Conversion<'a>, Conversion<'a>, &'a Function<'a>)> =
            self.invalid("there is no conversion");
        let Some(class) = from.ty.class() else { return best.map(|it| it.1) };
        if let (Some(call), Some(Kind::Function(_))) = (class.lambda(), to.pointee().map(Ty::kind)) {
            let declared = Declared::new(call, self.class_scope(class)?);
            let overloads =
                Overloads { candidates: self.arena.alloc_slice_copy(&[declared]), explicit: None };
            let function = self.pick_overload(&overloads, to)?;
            return Ok(Conversion::new(self.prvalue(to, Op::Convert(function)), to, Rank::User));
        }
        for &declared in self.conversion_functions(class)? {
            if declared.has(Specifiers::EXPLICIT) && allow != Allow::Explicit {
                continue;
            }
            match self.through_conversion_function(from, declared, to) {
                Ok(candidate @ (object, second, function)) => {
                    let is_better = best.map_or(true, |(best_object, best_second, best)| {
                        let by_template = function.args.len().min(1).cmp(&best.args.len().min(1));
                        object
                            .compare(&best_object)
                            .then(second.compare(&best_second))
                            .then(by_template)
                            .is_lt()
                    });
                    if is_better {
                        best = Ok(candidate);
                    }
                }
                Err(fail) if fail.is_doubt() => return Err(fail),
                Err(_) => {}
            }
        }
        let (_, second, function) = best?;
        Ok(Conversion { via: Some((function, second.rank)), ..Conversion::new(second.node, to, Rank::User) })
    }

    /// The conversions before and after one conversion function.
    fn through_conversion_function(
        &mut self,
        from: &'a Node<'a>,
        declared: Declared<'a>,
        to: Ty<'a>,
    ) -> Res<'a, (Conversion<'a>, Conversion<'a>, &'a Function<'a>)> {
        let function = match declared.signature() {
            Some(signature) if !declared.params().is_empty() => {
                self.deduce_from_types(declared, &[], None, Some((signature.result, to)))?
            }
            _ => self.function_instance(declared, &[]),
        };
        self.viability(function)?;
        let object = self.object_conversion(from, function)?;
        let call = self.call_node(function, Some(object.node), &[]);
        let second = self.conversion(call, to, Allow::Standard)?;
        if declared.has(Specifiers::EXPLICIT) && second.rank != Rank::Exact {
            return self.invalid("an explicit conversion gives another type");
        }
        Ok((Conversion { rank: Rank::Exact, distance: 0, ..object }, second, function))
    }

    /// The one built-in type that a class converts to, for use as an operand.
    pub fn builtin_operand(&mut self, from: &'a Node<'a>) -> Res<'a, &'a Node<'a>> {
        let Some(class) = from.ty.known()?.class() else { return Ok(from) };
        if let Some(call) = class.lambda().filter(|call| call.heads.is_empty() && self.captures_nothing(call))
        {
            let declared = Declared::new(call, self.class_scope(class)?);
            let function = self.function_instance(declared, &[]);
            let function = self.function_node(function)?;
            let pointer = self.types.pointer(function.ty);
            return Ok(self.prvalue(pointer, Op::Convert(function)));
        }
        let mut found: Option<Ty<'a>> = None;
        for &declared in self.conversion_functions(class)? {
            if declared.has(Specifiers::EXPLICIT) || !declared.params().is_empty() {
                continue;
            }
            let function = self.function_instance(declared, &[]);
            let ty = self.function_result(function)?.without_reference().known()?.unqualified();
            if ty.class().is_none() && found.replace(ty).is_some_and(|other| other != ty) {
                return self.unknown_about("'{}' converts to several built-in types", class.name);
            }
        }
        match found {
            Some(ty) => self.convert(from, ty),
            None => self.invalid_about("'{}' does not convert to a built-in type", class.name),
        }
    }
}
