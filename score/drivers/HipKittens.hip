// Uses the wrappers of inline assembly in HipKittens, with registers of both files.
#include "kittens.cuh"

using namespace kittens;

template <int R> __global__ void pinned_registers(void *data, unsigned offset, unsigned long mask) {
  buffer_resource buffer = make_buffer_resource((unsigned long)data, 1024, 0x20000);
  macros::clobber_gpr<R>();
  macros::ds_read_b128<R>(offset, 4096);
  macros::ds_read_b64_tr_b16<R>(offset, 64);
  macros::ds_write_b64<R>(offset, R == 101 ? 65536 : 128);
  macros::buffer_store_dword<R>(buffer, offset);
  macros::buffer_store_dwordx2<R>(buffer, offset);
  macros::buffer_store_dwordx4<R>(buffer, offset);
  macros::buffer_load_dwordx2<R>(buffer, offset);
  macros::buffer_load_dwordx4<R>(buffer, offset);
  macros::buffer_atomic_pk_add_bf16<R>(buffer, offset);
  macros::mfma_f32_16x16x32_bf16<8, R, R + 32, R + 32>();
  macros::mfma_f32_32x32x16_bf16<R, 8, 64, R + 32>();
  macros::mfma_f32_16x16x32_bf16_zero_accum<R, R + 4, 32>();
  macros::mfma_f32_32x32x16_bf16_zero_accum<8, R, R + 32>();
}
template __global__ void pinned_registers<100>(void *, unsigned, unsigned long);
template __global__ void pinned_registers<300>(void *, unsigned, unsigned long);
#ifdef MISUSE
template __global__ void pinned_registers<101>(void *, unsigned, unsigned long);
#endif

__global__ void arithmetic(float scale, unsigned value, unsigned long mask) {
  macros::v_subrev_f32_dpp<10, 20, 30>();
  macros::v_cvt_pk_bf16_f32<10, 11, 12>();
  macros::v_permlane16_swap_b32_e32<10, 11>();
  macros::v_accvgpr_read_b32<10, 300>();
  macros::v_mov_b32_e32<10, 11>();
  macros::v_cndmask_b32_e64<10, 11, 12>(mask);
  macros::mul::op<10, 11>(scale);
  macros::mul::op<10, 11, 12>();
  macros::exp2::op<10, 11>();
  macros::zero::op<10, 10>();
}

__global__ void vectors(float2 *pairs, float4 *quads, unsigned offset) {
  store_shared_vec(offset, load_global_vec2(pairs));
  *pairs = load_shared_vec(offset);
  *quads = load_global_vec4(quads + 1);
}

__global__ void tiles() {
  __shared__ st_bf<64, 64, st_16x32_s> for_rows;
  __shared__ st_bf<64, 64, st_32x16_s> for_columns;
  rt_bf<32, 64, row_l, rt_16x32_s> rows;
  rt_bf<64, 32, col_l, rt_32x16_s> columns;
  load(rows, subtile_inplace<32, 64>(for_rows, {0, 0}));
  load(columns, subtile_inplace<64, 32>(for_columns, {0, 0}));
}
