//! LLVM's own intrinsics, which a declaration can name with `__asm("llvm.amdgcn...")`.

use super::table::{Table, embedded};
use super::{BackendFailure, Operand, Target, Toolchain, Trigger};

pub const INTRINSIC_PREFIX: &str = "llvm.amdgcn.";
/// Stands for the intrinsic's name in a message.
pub const INTRINSIC_NAME: &str = "{name}";
/// Stands for the type of an intrinsic that is overloaded on no numbers.
const NO_OPERAND: &str = "-";
const IMAGE_DIMENSIONS: [&str; 8] = ["1d", "2d", "3d", "cube", "1darray", "2darray", "2dmsaa", "2darraymsaa"];

static INTRINSICS: Table<5> = embedded!("intrinsics");
static FAILURES: Table<7> = embedded!("intrinsic-failures");

#[derive(Clone, Copy, Debug)]
pub struct Intrinsic {
    /// Without the prefix, and without the suffixes that spell its types.
    pub short_name: &'static str,
    overloaded_at: &'static str,
    immediates: &'static str,
    probed_types: &'static str,
}

impl Intrinsic {
    /// The indices, from 0, of the arguments that must be constants.
    pub fn immediates(self) -> impl Iterator<Item = usize> {
        self.immediates.split(',').filter_map(|place| place.parse::<usize>().ok()?.checked_sub(1))
    }

    /// Where the overloaded types stand that decide whether it builds: 0 for the result, and from 1 for the parameters.
    pub fn overloaded_places(self) -> impl Iterator<Item = usize> {
        self.overloaded_at.split(',').filter_map(|place| place.parse().ok())
    }

    /// Whether the tables know where a call builds that has these types, as [`overload_name`] spells them.
    pub fn is_probed_with(self, types: &str) -> bool {
        self.probed_types.split(',').any(|it| it == types)
    }
}

/// `8 x f32/16 x f16`. A type that is no number has no operand.
pub fn overload_name(operands: &[Option<Operand>]) -> String {
    let names = operands.iter().map(|operand| operand.map_or(NO_OPERAND.to_owned(), |it| it.to_string()));
    if operands.is_empty() { NO_OPERAND.to_owned() } else { Vec::from_iter(names).join("/") }
}

/// The short name without an image's dimensions, which make no difference to where it builds.
pub fn intrinsic_family(short_name: &str) -> String {
    let is_dimension = |part: &&str| short_name.starts_with("image.") && IMAGE_DIMENSIONS.contains(part);
    Vec::from_iter(short_name.split('.').filter(|part| !is_dimension(part))).join(".")
}

impl Toolchain {
    /// Whether this version has been probed.
    pub fn knows_intrinsics(&self) -> bool {
        INTRINSICS.rows().any(|[.., clang]| self.is_among(clang))
    }

    /// The intrinsic that LLVM takes a label for. Any suffix may follow the name of an overloaded one.
    pub fn intrinsic(&self, label: &str) -> Option<Intrinsic> {
        let whole = label.strip_prefix(INTRINSIC_PREFIX)?;
        let mut stems = std::iter::successors(Some(whole), |name| Some(name.rsplit_once('.')?.0));
        let [short_name, overloaded_at, immediates, probed_types, _] =
            stems.find_map(|stem| INTRINSICS.find(stem).find(|[.., clang]| self.is_among(clang)))?;
        let intrinsic = Intrinsic { short_name, overloaded_at, immediates, probed_types };
        (short_name == whole || !overloaded_at.is_empty()).then_some(intrinsic)
    }

    /// Empty for a target without a processor.
    pub fn intrinsic_failures(
        &self,
        intrinsic: Intrinsic,
        types: &str,
        target: &Target,
    ) -> impl Iterator<Item = BackendFailure> {
        let rows = Vec::from_iter(FAILURES.find(&intrinsic_family(intrinsic.short_name)));
        let rows = rows.into_iter().filter(move |&[_, ty, .., clang, on, waves]| {
            ty == types && self.applies([clang, on, waves], target)
        });
        rows.filter_map(|[_, _, trigger, message, ..]| {
            Some(BackendFailure { trigger: Trigger::parse(trigger)?, message })
        })
    }
}
