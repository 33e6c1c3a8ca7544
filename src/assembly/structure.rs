//! The directives that give a text its structure, and the errors in that which do not depend on the GPU.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::modifier_names::is_listed;
use super::statements::{DATA_BLOCKS, is_name_char};
use crate::toolchain::Toolchain;
use crate::toolchain::table::{Table, embedded};

static DIRECTIVES: Table<2> = embedded!("directives");

const STRUCTURAL: &str = ".else .elseif .endif .macro .endm .endmacro .exitm .rep .rept .irp .irpc .endr .end .abort \
                          .amdhsa_kernel .amdgpu_metadata .amdgpu_pal_metadata";

/// They belong to code object version 2.
const OBSOLETE: &str = ".amd_amdgpu_hsa_metadata .amd_kernel_code_t .amdgpu_hsa_kernel .hsa_code_object_isa \
                        .hsa_code_object_version";

/// Whether the directive changes how the lines after it are read. The table of directives has only the others.
pub fn is_structural(directive: &str) -> bool {
    directive.starts_with(".if") || is_listed(STRUCTURAL, directive)
}

/// For the HSA ABI, with the version's default code object.
pub fn is_directive(toolchain: &Toolchain, word: &str) -> bool {
    static VERSIONS: LazyLock<FxHashMap<&str, &str>> =
        LazyLock::new(|| DIRECTIVES.rows().map(|[directive, versions]| (directive, versions)).collect());
    VERSIONS.get(word).is_some_and(|versions| toolchain.has_rows_of(versions)) || is_structural(word)
}

/// Whether other ABIs, or older versions of the code object, have it.
pub fn is_obsolete(directive: &str) -> bool {
    is_listed(OBSOLETE, directive) || directive.strip_prefix('.').is_some_and(|it| DATA_BLOCKS.contains(&it))
}

/// Errors that hold only if the whole file was run exactly as the assembler runs it.
#[derive(Default)]
pub struct Structure {
    labels: FxHashSet<String>,
    /// The labels that were not yet defined when a branch named them.
    forward_branches: Vec<(String, Range<usize>)>,
    errors: Vec<(Range<usize>, String)>,
    /// Some statement or name was not known for sure.
    pub is_inexact: bool,
}

impl Structure {
    pub fn fail(&mut self, place: Range<usize>, message: impl Into<String>) {
        self.errors.push((place, message.into()));
    }

    pub fn define_label(&mut self, name: &str, place: Range<usize>) {
        // Each use of a macro has its own `\@`, which is left as it is here.
        let is_unique = name.contains("\\@") || name.starts_with(|c: char| c.is_ascii_digit());
        if is_unique {
            return;
        }
        self.is_inexact |= !name.chars().all(is_name_char);
        if !self.labels.insert(name.to_owned()) {
            self.fail(place, format!("symbol '{name}' is already defined"));
        }
    }

    pub fn branch_to(&mut self, name: &str, place: Range<usize>) {
        if !self.labels.contains(name) && name.chars().all(is_name_char) {
            self.forward_branches.push((name.to_owned(), place));
        }
    }

    /// At the end of the file.
    pub fn errors(self, is_symbol: impl Fn(&str) -> bool) -> Vec<(Range<usize>, String)> {
        let Self { labels, forward_branches, mut errors, is_inexact } = self;
        if is_inexact {
            return Vec::new();
        }
        for (name, place) in forward_branches {
            if !labels.contains(&name) && !is_symbol(&name) {
                errors.push((place, format!("undefined label '{name}'")));
            }
        }
        errors
    }
}
