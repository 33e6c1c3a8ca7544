//! Follows `public:`, `protected:` and `private:`, which targets may see differently.

use crate::syntax::ast::Specifiers;
use crate::target_set::TargetSet;

/// Each target's access, as far as it has got in a scope.
#[derive(Default)]
pub(super) struct Access {
    private: TargetSet,
    protected: TargetSet,
}

impl Access {
    pub fn set(&mut self, group: TargetSet, access: Specifiers) {
        let update = |targets: TargetSet, own| if access == own { targets | group } else { targets - group };
        self.private = update(self.private, Specifiers::PRIVATE);
        self.protected = update(self.protected, Specifiers::PROTECTED);
    }

    /// That of the first of `group`, which shrinks to those that agree with it.
    pub fn narrow(&self, group: &mut TargetSet) -> Specifiers {
        if group.side_with_first(self.private) {
            Specifiers::PRIVATE
        } else if group.side_with_first(self.protected) {
            Specifiers::PROTECTED
        } else {
            Specifiers::empty()
        }
    }
}
