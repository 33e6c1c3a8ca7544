//! Whether making, copying or destroying an object runs any of the user's code.

use crate::sema::declarations::class::is_user_provided;
use crate::sema::objects::init::copies_own_class;
use crate::sema::{Declared, Kind, Res, Sema, Ty, Variable, all};
use crate::source::{Symbol, sym};

impl<'a> Sema<'a> {
    /// Whether copying and destroying an object, and if asked making one, runs none of the user's code.
    pub(super) fn is_trivial(&mut self, ty: Ty<'a>, also_to_make: bool) -> Res<'a, bool> {
        let class = match ty.known()?.kind() {
            Kind::Array(element, _) => return self.is_trivial(element, also_to_make),
            Kind::Class(class) if class.lambda().is_some() => {
                return self.unknown("what a lambda captures is not known");
            }
            Kind::Class(class) => class,
            _ => return Ok(true),
        };
        let constructors = self.own_functions(class, sym::CONSTRUCTOR)?;
        let mut copies = constructors
            .iter()
            .chain(self.own_functions(class, sym::ASSIGN)?)
            .filter(|it| copies_own_class(class, **it));
        let is_default = |it: &&Declared<'a>| {
            it.signature().is_some_and(|it| it.params.is_empty()) && !is_user_provided(it.decl)
        };
        let has_initializer = |it: &&Variable<'a>| it.syntax().is_some_and(|it| !it.init.exprs().is_empty());
        let is_made_trivially = (constructors.is_empty() || constructors.iter().any(|it| is_default(&it)))
            && !self.fields(class)?.iter().any(has_initializer);
        if copies.any(|it| is_user_provided(it.decl))
            || also_to_make && !is_made_trivially
            || self.is_polymorphic(class)?
            || !self.lacks_own(ty, &[sym::DESTRUCTOR])?
        {
            return Ok(false);
        }
        let parts = self.part_types(class)?;
        self.nested(false, |sema| all(parts.into_iter().map(|part| sema.is_trivial(part, also_to_make))))
    }

    /// Whether no class in the type provides a member function of one of these names.
    pub(super) fn lacks_own(&mut self, ty: Ty<'a>, names: &[Symbol]) -> Res<'a, bool> {
        let class = match ty.known()?.kind() {
            Kind::Array(element, _) => return self.lacks_own(element, names),
            Kind::Class(class) => class,
            _ => return Ok(true),
        };
        for &name in names {
            if self.own_functions(class, name)?.iter().any(|it| is_user_provided(it.decl)) {
                return Ok(false);
            }
        }
        let parts = self.part_types(class)?;
        self.nested(false, |sema| all(parts.into_iter().map(|part| sema.lacks_own(part, names))))
    }
}
