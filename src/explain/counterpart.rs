//! The builtin that does the same job on a GPU that lacks another.

use super::fleet::Fleet;
use crate::toolchain::{Builtin, Target};

/// Builtins that do one job under unrelated names; the second of a pair can stand in for the first.
const REPLACEMENTS: &[(&str, &str)] = &[
    ("sdot4", "sudot4"),
    ("sudot4", "sdot4"),
    ("sdot8", "sudot8"),
    ("sudot8", "sdot8"),
    ("fdot2c_f32_bf16", "fdot2_f32_bf16"),
    ("s_memrealtime", "s_sendmsg_rtnl"),
    ("s_barrier_signal", "s_barrier"),
    ("s_barrier_wait", "s_barrier"),
    ("global_load_lds", "load_to_lds"),
    ("global_load_lds", "global_load_async_to_lds_b32"),
    ("global_load_async_to_lds_b32", "global_load_lds"),
    ("flat_atomic_fadd_f32", "global_atomic_fadd_f32"),
    ("buffer_wbinvl1", "fence"),
    ("buffer_wbinvl1_vol", "fence"),
    ("permlane16", "ds_bpermute"),
    ("permlanex16", "ds_bpermute"),
];

/// The most alike of the builtins that `target` can build.
pub fn counterpart<'a>(builtin: &Builtin, target: &Target, fleet: &Fleet<'a>) -> Option<&'a Builtin> {
    let name = builtin.short_name();
    let matrix = Matrix::parse(name);
    let distance = |other: &str| {
        if REPLACEMENTS.contains(&(name, other)) || stem(name).eq(stem(other)) {
            return Some(0);
        }
        Some(1 + matrix.as_ref()?.distance(&Matrix::parse(other)?)?)
    };
    let others = fleet.toolchain.builtins().iter().filter(|other| other.name != builtin.name);
    let related = others.filter_map(|other| Some((distance(other.short_name())?, other)));
    let usable = related.filter(|(_, other)| fleet.toolchain.builds(other, target));
    usable.min_by_key(|(distance, other)| (*distance, other.name.len())).map(|(_, other)| other)
}

/// The words of a name, without those that only tell wave sizes and generations apart.
fn stem(name: &str) -> impl Iterator<Item = &str> {
    let words = name.split('_').filter(|word| !matches!(*word, "w32" | "w64" | "gfx12" | "1k" | "tied"));
    // A lane's share of a vector, as in `v8f16`, follows the wave size.
    words.map(|word| word.strip_prefix('v').map_or(word, |rest| rest.trim_start_matches(char::is_numeric)))
}

/// The element type of A, if the name is that of a dense matrix multiplication.
pub fn matrix_input(name: &str) -> Option<String> {
    Matrix::parse(name).filter(|matrix| !matrix.is_sparse)?.types.into_iter().nth(1)
}

/// A matrix multiplication such as `mfma_f32_16x16x16f16`.
struct Matrix {
    is_sparse: bool,
    /// The accumulator's, then the inputs'.
    types: Vec<String>,
    shape: [u32; 3],
}

impl Matrix {
    fn parse(name: &str) -> Option<Self> {
        let mut words = stem(name);
        let is_sparse = match words.next()? {
            "mfma" | "wmma" => false,
            "smfmac" | "swmmac" => true,
            _ => return None,
        };
        let (mut types, mut shape) = (Vec::new(), None);
        for word in words {
            let kind = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == 'x');
            let sizes = word[..word.len() - kind.len()].split('x').map(|size| size.parse().ok());
            match sizes.collect::<Option<Vec<u32>>>() {
                Some(sizes) => {
                    shape = sizes.try_into().ok();
                    if !kind.is_empty() {
                        types.push(kind.to_owned());
                    }
                }
                // `iu8` takes either sign.
                None => types.push(word.replace("iu", "i")),
            }
        }
        Some(Self { is_sparse, types, shape: shape? })
    }

    /// `None` if they multiply different things. The result's shape matters more than the depth.
    fn distance(&self, other: &Self) -> Option<u32> {
        const DEEPEST: u32 = 256;
        let [rows, columns, depth] = [0, 1, 2].map(|axis| self.shape[axis].abs_diff(other.shape[axis]));
        (self.is_sparse == other.is_sparse && self.types == other.types)
            .then_some((rows + columns) * DEEPEST + depth)
    }
}
