//! Headers that are not the project's own: where the machine keeps them, and the embedded ones.
//!
//! An include is looked for in the project's directories, then in [`compiler_header`] and [`hipified`], then in
//! [`system_dirs`], and last in [`stand_in`].

mod compiler;
mod discovery;
mod hipify;
mod prelude;
mod stand_ins;

pub(crate) use compiler::compiler_header;
pub(crate) use discovery::system_dirs;
pub(crate) use hipify::hipified;
pub use prelude::prelude;
pub(crate) use stand_ins::{is_newer_than_release, may_define, stand_in};

/// A header that is built into gfxlint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Embedded {
    pub name: &'static str,
    pub text: &'static str,
}

/// A header that is known to exist, and that declares nothing a verdict could rest on.
const EMPTY: Embedded = Embedded { name: "empty.h", text: "" };

/// Embeds the named files of a folder beside this file.
macro_rules! embed {
    ($folder:literal: $($name:literal)*) => {
        [$(Embedded { name: $name, text: include_str!(concat!($folder, "/", $name)) }),*]
    };
}
use embed;

fn find(headers: &[Embedded], name: &str) -> Option<Embedded> {
    headers.iter().find(|header| header.name == name).copied()
}
