//! Which instances an explicit specialisation or instantiation names.

use smallvec::SmallVec;

use crate::sema::failure::unless_invalid;
use crate::sema::names::declare::is_definition;
use crate::sema::names::lookup::Want;
use crate::sema::{Class, Declared, Entity, Function, Res, Sema, Ty, address, all, has_attribute, name_of};
use crate::syntax::ItemKind;
use crate::syntax::ast::{Decl, DeclKind, ItemId, Specifiers};

/// What an explicit instantiation names: one function, or a class and its members.
#[derive(Clone, Copy)]
pub struct Instantiated<'a> {
    pub class: Option<&'a Class<'a>>,
    pub functions: &'a [&'a Function<'a>],
}

impl<'a> Sema<'a> {
    /// Whether the explicit specialisation or instantiation `other` is of this instance.
    pub(in crate::sema) fn specializes(
        &mut self,
        other: Declared<'a>,
        function: &'a Function<'a>,
    ) -> Res<'a, bool> {
        let plain = self.function_instance(other, &[]);
        if !self.same_parameters(plain, function)? {
            return Ok(false);
        }
        let home = function.declared.home;
        let templates: SmallVec<[_; 4]> = self
            .decls_named(home, function.name())
            .iter()
            .map(|decl| Declared::new(decl, home))
            .filter(|it| !it.params().is_empty())
            .collect();
        self.instance_named_by(other, function.declared)
            .and_then(|own| {
                let best =
                    if templates.len() > 1 { self.best_instance_named_by(other, &templates)? } else { own };
                let is_own = !self.compare_functions([(best, 0), (own, 0)], usize::MAX).is_gt()
                    && own.declared.decl.span.start <= other.decl.span.start;
                Ok(is_own && all(own.args.iter().zip(function.args).map(|(a, b)| a.same(*b)))?)
            })
            .or_else(|fail| if fail.is_doubt() { Err(fail) } else { Ok(false) })
    }

    /// Of the templates declared before a specialisation or instantiation, the most specialised that fits.
    fn best_instance_named_by(
        &mut self,
        written: Declared<'a>,
        templates: &[Declared<'a>],
    ) -> Res<'a, &'a Function<'a>> {
        let mut best = self.unknown_about("no template matches the instantiation of '{}'", written.name());
        for &template in templates.iter().filter(|it| it.decl.span.start <= written.decl.span.start) {
            match (self.instance_named_by(written, template), best) {
                (Ok(new), Ok(old)) if !self.compare_functions([(new, 0), (old, 0)], usize::MAX).is_gt() => {}
                (Ok(new), _) if new.scope.in_template() => best = Ok(new),
                (Err(fail), _) if fail.is_doubt() => return Err(fail),
                _ => {}
            }
        }
        best
    }

    fn instance_named_by(
        &mut self,
        written: Declared<'a>,
        template: Declared<'a>,
    ) -> Res<'a, &'a Function<'a>> {
        let plain = self.function_instance(written, &[]);
        let explicit = self.givens(written.written_args().unwrap_or_default(), written.home)?;
        let params: SmallVec<[Ty<'a>; 8]> = self.parameter_types(plain)?;
        let own_result = written.signature().and_then(|it| self.resolve_type(it.result, written.home).ok());
        let result = template.signature().map(|it| it.result).zip(own_result);
        let instance = self.deduce_from_types(template, &explicit, Some(&params), result)?;
        if self.same_parameters(instance, plain)? {
            Ok(instance)
        } else {
            self.invalid("the parameters differ")
        }
    }

    pub fn instantiated_by(&mut self, item: ItemId, decl: &'a Decl<'a>) -> Res<'a, Instantiated<'a>> {
        self.memoized(
            |memo| &mut memo.instantiations,
            address(decl),
            |sema| sema.find_instantiated(item, decl),
        )
    }

    fn find_instantiated(&mut self, item: ItemId, decl: &'a Decl<'a>) -> Res<'a, Instantiated<'a>> {
        let lexical = self.scope_inside(self.outline.item(item).parent)?;
        let Some(name) = decl.name else {
            return self.unknown("an explicit instantiation was not understood");
        };
        Ok(match self.resolve(name, lexical, Want::Any)? {
            Entity::Type(ty) if let Some(class) = ty.known()?.class() => {
                let members = self.members_to_instantiate(class)?;
                Instantiated { class: Some(class), functions: self.arena.alloc_slice_copy(&members) }
            }
            Entity::Functions(templates) => {
                let function = self.best_instance_named_by(Declared::new(decl, lexical), templates)?;
                Instantiated { class: None, functions: self.arena.alloc([function]) }
            }
            _ => return self.unknown_about("the instantiation of '{}' is not followed", name_of(decl)),
        })
    }

    /// The functions of a class and of the classes in it, other than templates.
    fn members_to_instantiate(&mut self, class: &'a Class<'a>) -> Res<'a, Vec<&'a Function<'a>>> {
        let (scope, mut members) = (self.class_scope(class)?, Vec::new());
        for decl in self.member_decls(scope, |item| {
            matches!(item.kind, ItemKind::Function | ItemKind::Class)
                && !item.is_template
                && !item.specifiers.contains(Specifiers::FRIEND)
        }) {
            let declared = Declared::new(decl, scope);
            if has_attribute(decl, "exclude_from_explicit_instantiation") {
                continue;
            } else if declared.signature().is_some() {
                let member = self.function_instance(declared, &[]);
                if unless_invalid(self.viability(member))?.is_some() {
                    members.push(member);
                }
            } else if matches!(decl.kind, DeclKind::Class(_)) && is_definition(decl) {
                let inner = self.plain_class(declared);
                members.extend(self.nested(false, |sema| sema.members_to_instantiate(inner))?);
            }
        }
        Ok(members)
    }
}
