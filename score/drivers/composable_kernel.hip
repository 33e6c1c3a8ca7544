// Uses the wrappers of inline assembly in Composable Kernel and CK Tile.
#include <hip/hip_runtime.h>

#include "ck/ck.hpp"
#include "ck/utility/amd_gemm_dpp.hpp"
#include "ck/utility/amd_inline_asm.hpp"
#include "ck/utility/flush_icache.hpp"
#include "ck/utility/inner_product.hpp"
#include "ck/utility/synchronization.hpp"
#include "ck_tile/core.hpp"

#ifdef MISUSE
constexpr int OFFSET = 70000, COUNT = 70;
#else
constexpr int OFFSET = 2048, COUNT = 20;
#endif

__global__ void products(float *f, ck::half2_t *h, ck::int8x4_t *b, int *i) {
  ck::amd_assembly_outer_product_1x2(f[0], f[1], f[2], f[3], f[4]);
  ck::amd_assembly_outer_product_1x4(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8]);
  ck::amd_assembly_outer_product_1x2(h[0], h[1], h[2], f[9], f[10]);
  ck::amd_assembly_outer_product_1x4(h[0], h[1], h[2], h[3], h[4], f[11], f[12], f[13], f[14]);
  ck::amd_assembly_outer_product_1x2(b[0], b[1], b[2], i[0], i[1]);
  ck::amd_assembly_outer_product_1x4(b[0], b[1], b[2], b[3], b[4], i[2], i[3], i[4], i[5]);
  ck::inner_product(f[15], f[16], f[17]);
  ck::dpp8::inline_v_dot2c_dpp8_instr<0>(h[5], h[6], f[18]);
  ck::dpp8::inline_v_dot2c_dpp8_instr<7>(h[5], h[6], f[19]);
}

__global__ void barriers() {
  ck::block_sync_lds();
  ck::block_sync_lds_direct_load();
  ck::s_nop();
  ck_tile::block_sync_lds_direct_load();
  ck_tile::s_nop(3);
}

template <class T> __global__ void buffers(T *data, int is_valid) {
  const auto buffer = ck_tile::make_wave_buffer_resource(data, 4096);
  constexpr int SIZE = sizeof(T);
  std::conditional_t<(SIZE < 4), int, T> loaded{};
  const int offset = threadIdx.x * SIZE;
  ck_tile::buffer_load<SIZE>{}(loaded, buffer, offset, 0, OFFSET);
  ck_tile::buffer_load<SIZE, true>{}(loaded, buffer, offset, 0, 16);
  ck_tile::buffer_load_if<SIZE>{}(loaded, buffer, offset, 0, 32, is_valid);
  ck_tile::buffer_load_fence(COUNT);
  ck_tile::buffer_store<SIZE>{}(data[1], buffer, offset, 0, OFFSET);
  ck_tile::buffer_store_fence();
}
template __global__ void buffers(ck_tile::fp32x4_t *, int);
template __global__ void buffers(ck_tile::fp32x2_t *, int);
template __global__ void buffers(float *, int);
template __global__ void buffers(short *, int);

__global__ void copies(float *data, unsigned *bits) {
  __shared__ float tile[64];
  const auto buffer = ck_tile::make_wave_buffer_resource(data, 4096);
  ck_tile::m0_set_with_memory(0);
  ck_tile::async_buffer_load_dword_v(tile, buffer, threadIdx.x, 0, OFFSET);
  ck_tile::m0_inc_with_memory(256);
  ck_tile::async_buffer_load_fence(1);
  ck_tile::buffer_store_if<4>{}(tile[1], buffer, threadIdx.x, 0, 8, bits[0]);
  bits[1] = ck_tile::sad_u32(bits[2], bits[3], 0);
  bits[4] = ck_tile::float_to_bf16_rtn_asm(data[0]);
}
