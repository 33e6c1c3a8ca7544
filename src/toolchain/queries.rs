//! The answers to `__has_builtin` and its relatives.

use std::borrow::Cow;

use super::table::{Table, embedded};
use super::{Target, Toolchain};
use crate::options::CompileOptions;
use crate::since;

static QUERIES: Table<8> = embedded!("queries");

/// An operator of the preprocessor that asks about the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// `__has_builtin`, for all but `__builtin_amdgcn_*`.
    Builtin,
    ConstexprBuiltin,
    Attribute,
    /// The name may have a scope: `clang::fallthrough`.
    CppAttribute,
    CAttribute,
    Feature,
    Extension,
    /// 1 where `__is_identifier` gives 0.
    Keyword,
}

impl Query {
    pub const ALL: [Self; 8] = [
        Self::Builtin,
        Self::ConstexprBuiltin,
        Self::Attribute,
        Self::CppAttribute,
        Self::CAttribute,
        Self::Feature,
        Self::Extension,
        Self::Keyword,
    ];

    /// As `builtins/queries.tsv` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Builtin => "builtin",
            Self::ConstexprBuiltin => "constexpr_builtin",
            Self::Attribute => "attribute",
            Self::CppAttribute => "cpp_attribute",
            Self::CAttribute => "c_attribute",
            Self::Feature => "feature",
            Self::Extension => "extension",
            Self::Keyword => "keyword",
        }
    }
}

impl Toolchain {
    /// The value of `__has_QUERY(name)`.
    pub fn query(&self, query: Query, name: &str, options: &CompileOptions) -> u32 {
        let name = match query {
            Query::Builtin | Query::ConstexprBuiltin | Query::Keyword => name.into(),
            _ => without_reserved_spelling(name),
        };
        let is_turned_off =
            options.no_exceptions && name == "cxx_exceptions" || options.no_rtti && name == "cxx_rtti";
        if is_turned_off {
            return 0;
        }
        let mut rows = QUERIES.find(&name).filter(|[_, asked, ..]| *asked == query.name()).peekable();
        let Some(mode) = rows.peek().map(|_| self.mode(options)) else { return 0 };
        rows.find(|[_, _, _, conditions @ ..]| mode.meets(conditions))
            .and_then(|[_, _, value, ..]| value.parse().ok())
            .unwrap_or(0)
    }

    /// The value of `__has_builtin(name)`, for any name.
    pub fn has_builtin(&self, name: &str, target: &Target, options: &CompileOptions) -> bool {
        match self.builtin(name) {
            // A host that sees the builtins of the GPU still has none of its features.
            Some(builtin) if options.hip_host_side => {
                self.version < since::HIDES_BUILTINS_FROM_HOST && builtin.features.is_empty()
            }
            Some(builtin) => builtin.features.satisfied_by(&target.features),
            None => self.query(Query::Builtin, name, options) != 0,
        }
    }
}

/// `__gnu__::__cold__` means `gnu::cold`.
fn without_reserved_spelling(name: &str) -> Cow<'_, str> {
    fn plain(word: &str) -> &str {
        word.strip_prefix("__").and_then(|word| word.strip_suffix("__")).unwrap_or(word)
    }
    match name.split_once("::") {
        Some(("_Clang", name)) => format!("clang::{}", plain(name)).into(),
        Some((scope, name)) => format!("{}::{}", plain(scope), plain(name)).into(),
        None => plain(name).into(),
    }
}
