//! What gfxlint works out about a compile for itself, beyond the flags.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{CompileOptions, Language, MacroFlag};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inferred {
    /// Where to look for the headers that the search path lacks.
    pub checkout: Option<SharedCheckout>,
    /// No compile command gave the flags, so they may be incomplete.
    pub lacks_command: bool,
    /// No flag of the user's defines a macro either.
    pub lacks_definitions: bool,
    /// The main file is a header that is checked without an includer, which might declare, define or instantiate more.
    pub is_lone_header: bool,
    /// The main file has kernels and launches none, so a host program may compile it at run time.
    pub has_only_kernels: bool,
    /// The string literals of the main file, by number, whose text is checked in its place.
    pub literal: Option<Range<usize>>,
}

impl CompileOptions {
    /// Whether a host program compiles the HIP source while it runs, and so may put text before it.
    pub fn is_run_time_hip(&self) -> bool {
        let Inferred { checkout, has_only_kernels, .. } = &self.inferred;
        *has_only_kernels
            && checkout.as_ref().is_some_and(|it| it.0.compiles_at_run_time(self.dialect.language))
    }

    /// Whether a file that includes the main one may declare and define what that lacks.
    pub fn may_have_includer(&self, main: &Path) -> bool {
        let Inferred { checkout, lacks_command, is_lone_header, .. } = &self.inferred;
        *is_lone_header || *lacks_command && checkout.as_ref().is_some_and(|it| it.0.is_included(main))
    }

    /// Whether a name is a macro of the build files, which no compile command stands in for.
    pub fn is_left_to_build(&self, name: &str) -> bool {
        let Inferred { checkout, lacks_command, .. } = &self.inferred;
        *lacks_command && checkout.as_ref().is_some_and(|it| it.0.build_mentions(name))
    }

    /// Whether the last flag about a macro is a `-D`.
    pub fn defines_macro(&self, name: &str) -> bool {
        matches!(self.last_flag_about(name), Some(MacroFlag::Define(_)))
    }

    /// Whether a `-D` or `-U` settles a macro.
    pub fn mentions_macro(&self, name: &str) -> bool {
        self.last_flag_about(name).is_some()
    }

    fn last_flag_about(&self, name: &str) -> Option<&MacroFlag> {
        let is_about = |text: &str| text.split(['=', '(']).next() == Some(name);
        self.macros.iter().rfind(|(MacroFlag::Define(text) | MacroFlag::Undefine(text))| is_about(text))
    }
}

/// What the preprocessor can ask about the project around the main file.
pub trait Checkout: Send + Sync {
    fn find_header(&self, name: &str, is_angled: bool, includer: &Path, main: &Path) -> Option<Located>;

    /// Whether the build files may define a macro, depending on what only a build finds out.
    fn build_may_define(&self, macro_name: &str) -> bool;

    /// Whether they define it for some files, or with some option.
    fn build_mentions(&self, macro_name: &str) -> bool;

    /// Whether another file includes a source, which then may never be compiled alone.
    fn is_included(&self, source: &Path) -> bool;

    /// Whether a macro's name shows that only a build for other GPUs or systems defines it.
    fn is_other_platform(&self, macro_name: &str) -> bool;

    /// Whether some program in it compiles kernels of a language while it runs.
    fn compiles_at_run_time(&self, language: Language) -> bool;
}

/// What a checkout has by a header's name.
#[derive(Clone, Debug)]
pub enum Located {
    /// With the folder in which its name starts.
    File {
        path: PathBuf,
        folder: PathBuf,
    },
    Generated(Arc<Generated>),
    /// Different files, none of which is likelier than the others.
    Several {
        paths: Vec<String>,
        has_gpu_code: bool,
    },
}

/// A header as the build would make it from a template such as `config.h.in`.
#[derive(Debug)]
pub struct Generated {
    pub template: PathBuf,
    /// Line for line as the template.
    pub text: String,
    /// The macros that the text leaves out, since only the build knows their values.
    pub unknown_macros: Vec<String>,
}

/// Equal only to its own clones.
#[derive(Clone)]
pub struct SharedCheckout(pub Arc<dyn Checkout>);

impl PartialEq for SharedCheckout {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SharedCheckout {}

impl Hash for SharedCheckout {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).addr().hash(state);
    }
}

impl fmt::Debug for SharedCheckout {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("SharedCheckout")
    }
}
