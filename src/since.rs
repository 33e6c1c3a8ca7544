//! The changes in Clang that the code has to know of, each as the first version in which it holds.
//!
//! All that can be derived from a compiler is in the tables instead. Two lists have their own columns of versions: the
//! standards in `project::flags`, and the releases of ROCm in `project::versions`.

/// The size of a ray's address is held against `a16`.
pub const CHECKS_RAY_AGAINST_A16: u8 = 17;
/// The last attribute to interpolate is `attr32`. Before, it is `attr63`.
pub const HAS_33_ATTRIBUTES: u8 = 17;
/// HIP is C++17 by default. Before, it is C++14.
pub const HIP_DEFAULTS_TO_CPP17: u8 = 17;

/// The older spelling of a target, `gfx906+xnack`, is gone.
pub const DROPS_CODE_OBJECT_3: u8 = 18;
/// The packed atomics outside LDS call an intrinsic that takes any type.
pub const PACKED_ATOMICS_TAKE_ANY_TYPE: u8 = 18;
/// An inline constant fills a packed operand once. Before, both halves may hold one.
pub const PACKED_CONSTANTS_HAVE_32_BITS: u8 = 18;
/// `v0.l` is half a register. Before, it is the name of a symbol.
pub const READS_HALF_REGISTERS: u8 = 18;
/// Too large an offset for LDS or a buffer has a message of its own.
pub const WORDS_BUFFER_OFFSETS: u8 = 18;

/// Code generation goes on after a warning that counts as an error.
pub const EMITS_PAST_RAISED_WARNINGS: u8 = 19;
/// `__has_embed` exists.
pub const HAS_EMBED: u8 = 19;
/// The triple `spirv64-amd-amdhsa` exists.
pub const HAS_PORTABLE_TRIPLE: u8 = 19;
/// GNU C has raw string literals.
pub const HAS_RAW_STRINGS_IN_C: u8 = 19;
/// A hardware register may be given as `{id: 1}`.
pub const HAS_STRUCTURED_IMMEDIATES: u8 = 19;
/// `m0` as the lane of `v_writelane_b32` does not count on the constant bus.
pub const LANE_SELECT_IS_OFF_THE_BUS: u8 = 19;
/// An image instruction without `dim` has a message of its own.
pub const NAMES_MISSING_DIM: u8 = 19;
/// A suggestion alone does not declare a builtin beforehand.
pub const NOTES_ONLY_EARLIER_USES: u8 = 19;
/// The bits of 1.0 are no inline constant for a 16-bit integer.
pub const SHORTS_TAKE_NO_FLOAT_BITS: u8 = 19;
/// `-cc1` refuses two actions, such as `-S -emit-llvm`.
pub const TAKES_ONE_ACTION: u8 = 19;

/// The registers in the braces of a constraint must be a tuple of the operand's size.
pub const CHECKS_NAMED_TUPLES: u8 = 20;
/// A use of `__AMDGCN_WAVEFRONT_SIZE` gets a warning.
pub const DEPRECATES_WAVE_SIZE_MACROS: u8 = 20;
/// The flat address space holds the other numbered ones, which only the GPU knows.
pub const FLAT_HOLDS_OTHERS: u8 = 20;
/// The optimiser knows the wave size. Before, only instruction selection does.
pub const FOLDS_WAVE_SIZE: u8 = 20;
/// The front end's messages about `asm` spell out "cannot".
pub const FRONT_END_SPELLS_OUT_CANNOT: u8 = 20;
/// A copy to LDS may have 12 or 16 bytes.
pub const HAS_WIDE_COPIES: u8 = 20;
/// Comparisons and conversions have forms with halves of registers too.
pub const MOST_FORMS_HAVE_HALVES: u8 = 20;
/// The packed atomics become `atomicrmw`, and not calls of an intrinsic.
pub const PACKED_ATOMICS_USE_ATOMICRMW: u8 = 20;
/// A function's features are settled at any builtin in it.
pub const SETTLES_FEATURES_EARLY: u8 = 20;

/// An OpenCL kernel's body waits for the end of the file.
pub const DEFERS_OPENCL_KERNELS: u8 = 21;
/// `TH_STORE_RT_WB` is called `TH_STORE_WB`.
pub const SHORTENS_TH_STORE_WB: u8 = 21;
/// A pointee's sign is checked before its qualifiers.
pub const SIGN_COMES_FIRST: u8 = 21;
/// The driver passes over an empty item in a list of GPUs.
pub const TAKES_TRAILING_COMMA: u8 = 21;

/// A pointer is cast to its parameter's address space on the host's side too.
pub const CASTS_POINTERS_ON_HOST: u8 = 22;
/// Some problems are held back until their function is compiled for the GPU.
pub const DEFERS_DEVICE_PROBLEMS: u8 = 22;
/// The back end has the scope "cluster".
pub const HAS_CLUSTERS: u8 = 22;
/// The back end for gfx1250 is whole. The version before has only part of one.
pub const HAS_GFX1250_BACK_END: u8 = 22;
/// On the host's side, `__has_builtin` is false for the builtins of the GPU.
pub const HIDES_BUILTINS_FROM_HOST: u8 = 22;
/// `__AMDGCN_WAVEFRONT_SIZE` is not defined.
pub const LACKS_WAVE_SIZE_MACROS: u8 = 22;
/// A memory instruction has separate forms for accumulators.
pub const MEMORY_FORMS_TELL_ACCUMULATORS: u8 = 22;
/// OpenCL passes vectors of `half` for those of `_Float16`.
pub const MIXES_HALF_VECTORS: u8 = 22;
/// Messages call the type of `sizeof` by a name.
pub const NAMES_SIZE_TYPE: u8 = 22;
/// In C, a pointer to another type is an error.
pub const REFUSES_OTHER_POINTEES: u8 = 22;
/// A shuffle to another length still gives an `ext_vector_type` vector.
pub const SHUFFLE_KEEPS_VECTOR_KIND: u8 = 22;

/// The back end's messages about `asm` spell out "cannot" and "could not".
pub const BACK_END_SPELLS_OUT_CANNOT: u8 = 23;
/// The value of an image's mask of channels is checked.
pub const CHECKS_IMAGE_MASK: u8 = 23;
/// The size of a copy to LDS is read only in an instantiation.
pub const DEFERS_COPY_SIZE: u8 = 23;
/// Builtins other than the cooperative atomics need a global pointer too.
pub const DEMANDS_GLOBAL_POINTERS: u8 = 23;
/// SPIR-V needs a guard around a builtin. Before, any that the target has may be called.
pub const DEMANDS_GUARDS: u8 = 23;
/// Both halves of a dual issue may read the same VGPR on every gfx12.
pub const DUAL_ISSUE_SHARES_SOURCES: u8 = 23;
/// A triple may start with `amdgpu`.
pub const HAS_AMDGPU_TRIPLES: u8 = 23;
/// The operand of `s_setreg` is limited, and some builtins refuse their flags of negation.
pub const LIMITS_MORE_IMMEDIATES: u8 = 23;
/// The monitor loads take a memory order and a scope.
pub const ORDERS_MONITOR_LOADS: u8 = 23;
/// The later notes of a chain of callers start with "which is".
pub const SAYS_WHICH_IS_CALLED: u8 = 23;
/// An `"s"` input that differs between lanes is read from the first. Before, it stays in its VGPR.
pub const SCALAR_INPUTS_READ_ONE_LANE: u8 = 23;
/// Clang tries to fill a vector with a complex number.
pub const SPREADS_COMPLEX_NUMBERS: u8 = 23;
/// `.amdgcn_target` chooses `xnack` and `sramecc`. Before, it must match them.
pub const TARGET_DIRECTIVE_SETS_FEATURES: u8 = 23;
