//! A header of HIP's that the release being checked does not have. Clang stops there, so no stand-in makes up for it.

use super::search::{Header, HeaderName, Search};
use crate::headers;
use crate::source::{Symbol, TokenKind};

/// For a header that was not found on the machine.
pub fn is_absent(search: &Search<'_>, header: HeaderName, includer: &Header) -> bool {
    let (name, options) = (header.name.text(), search.input.options);
    let is_hips = name.starts_with("hip/hip") || name.starts_with("hip/amd_detail/");
    if !is_hips || includer.is_stand_in {
        return false;
    }
    let runtime = Symbol::intern(TokenKind::Other, "hip/hip_runtime.h");
    let runtime = search.find(HeaderName { name: runtime, is_angled: true, is_next: false }, includer);
    match runtime.ok().and_then(|lookup| lookup.found).filter(|it| !it.is_stand_in) {
        // Only a compile command says for sure which installation a build reads, and that it reads no other.
        Some(real) => {
            let mut named = options.include_dirs.iter().chain(&options.system_dirs).chain(&options.rocm_path);
            !options.inferred.lacks_command && named.any(|folder| real.file.path().starts_with(folder))
        }
        None => headers::is_newer_than_release(name, options),
    }
}
