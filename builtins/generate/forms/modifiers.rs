//! The modifiers to try on each family of instructions.

use gfxlint::assembly::modifier_position;

use super::seed::{Gpu, Name};

const MEMORY: &str = "buffer_ tbuffer_ flat_ global_ scratch_ cluster_ tensor_ image_ s_load s_store s_buffer s_atomic \
                      s_scratch s_prefetch s_dcache s_atc";
const MATRIX: &str = "v_mfma v_smfmac v_wmma v_swmmac";

/// Families of mnemonics, and a sample of each modifier that they may take.
const OPTIONAL: [(&str, &str); 10] = [
    (MEMORY, "offset:0 glc slc dlc scc sc0 sc1 nt nv scale_offset scope:SCOPE_SE"),
    (MEMORY, "th:TH_LOAD_NT th:TH_STORE_NT th:TH_ATOMIC_NT th:TH_ATOMIC_RETURN"),
    ("buffer_ tbuffer_ global_ scratch_", "lds tfe swz"),
    ("tbuffer_", "format:1"),
    ("ds_ lds_", "offset:0 offset0:0 offset1:0 gds wait_vdst:0 wait_va_vdst:0 wait_vm_vsrc:0"),
    ("image_ tensor_", "unorm da r128 a16 tfe lwe d16"),
    ("exp", "done compr vm row_en"),
    ("v_interp", "high wait_exp:0"),
    (MATRIX, "cbsz:0 abid:0 blgp:0 neg:[0,0,0] index_key:0 matrix_a_reuse matrix_b_reuse"),
    (
        "v_wmma",
        "matrix_a_fmt:0 matrix_b_fmt:0 matrix_a_scale:0 matrix_b_scale:0 matrix_a_scale_fmt:0 matrix_b_scale_fmt:0",
    ),
];

const OF_VOP3: &str = "clamp mul:2 op_sel:[0] op_sel_hi:[0] neg_lo:[0] neg_hi:[0]";

pub fn optional(name: &Name) -> Vec<&'static str> {
    let is_long = name.is_vector_alu() && name.encoding != "dpp" && name.encoding != "e32";
    let by_encoding = [
        (OF_VOP3, is_long || name.starts_with("v_interp v_dot v_fma_mix")),
        ("byte_sel:0 scale_sel:0", is_long && name.starts_with("v_cvt")),
        ("bound_ctrl:1 fi:1", name.starts_with("v_permlane")),
        ("bitop3:0", name.starts_with("v_bitop3")),
        ("dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0 src1_sel:BYTE_0", name.encoding == "sdwa"),
        ("row_mask:0 bank_mask:0 bound_ctrl:1 fi:1", name.encoding.ends_with("dpp")),
    ];
    let by_family = OPTIONAL.map(|(families, samples)| (samples, name.starts_with(families)));
    let groups = by_family.into_iter().chain(by_encoding).filter(|(_, applies)| *applies);
    groups.flat_map(|(samples, _)| samples.split(' ')).collect()
}

/// The sets of modifiers that a form may require, each after its subsets.
pub fn required_choices(name: &Name, gpu: Gpu) -> Vec<Vec<&'static str>> {
    let returns = match gpu.generation {
        9 => "|glc|sc0",
        ..12 => "|glc",
        _ => "|th:TH_ATOMIC_RETURN",
    };
    let is_buffer = name.starts_with("buffer_ tbuffer_");
    let is_image = name.starts_with("image_");
    let alternatives = [
        (
            "quad_perm:[0,1,2,3]|row_newbcast:1|row_share:1|dpp8:[0,1,2,3,4,5,6,7]",
            name.encoding.ends_with("dpp"),
        ),
        ("|offen|idxen|idxen offen|addr64", is_buffer),
        ("|lds|tfe", is_buffer && !name.mnemonic.contains("atomic")),
        ("|lds", name.starts_with("global_load scratch_load")),
        (returns, name.mnemonic.contains("atomic")),
        ("|gds", name.starts_with("ds_")),
        // Some GPUs take a scalar source only if its upper half is not selected.
        ("op_sel_hi:[0,0,0]", name.starts_with("v_pk_") && name.mnemonic.ends_with("_f32")),
        ("dmask:1|dmask:3", is_image),
        ("dim:SQ_RSRC_IMG_1D|dim:SQ_RSRC_IMG_2D_MSAA", is_image && gpu.generation >= 10),
    ];
    let mut choices = vec![Vec::new()];
    for (options, _) in alternatives.into_iter().filter(|(_, applies)| *applies) {
        let with = |choice: &Vec<&'static str>, option: &'static str| {
            choice.iter().copied().chain(option.split_whitespace()).collect()
        };
        choices = choices.iter().flat_map(|choice| options.split('|').map(|it| with(choice, it))).collect();
    }
    choices
}

/// Its place in the order in which the assembler wants modifiers.
pub fn position(sample: &str) -> Option<usize> {
    modifier_position(sample.split(':').next().unwrap_or_default())
}
