// Uses the wrappers of inline assembly in aiter. Without USE_ROCM, those for halves are PTX.
#include <hip/hip_runtime.h>

#include "dtype_float16.cuh"
#include "fused/op_lds.hpp"
#include "opus/opus.hpp"
#include "quick_all_reduce_base.h"

__global__ void halves(uint32_t *pairs, uint16_t *singles, float *f) {
  f[0] = vllm::half_to_float(singles[0]);
  singles[1] = vllm::float_to_half(f[1]);
  singles[2] = vllm::add(singles[3], singles[4]);
  singles[5] = vllm::mul<uint16_t>(singles[6], singles[7]);
#ifdef USE_ROCM // Clang stops at the constraints of the others, before it assembles these.
  pairs[0] = vllm::add(pairs[1], pairs[2]);
  pairs[3] = vllm::mul<uint32_t>(pairs[4], pairs[5]);
  pairs[6] = vllm::fma(pairs[7], pairs[8], pairs[9]);
#endif
}

__global__ void packed(int *i, aiter::int32x4_t *quads) {
  aiter::set_fp16_ovfl(i[0]);
  aiter::packed_assign_add<half>(quads, quads + 1);
  i[1] = aiter::packed_max<half>(i[2], i[3]);
  i[4] = aiter::packed_min<half>(i[5], i[6]);
  i[7] = aiter::packed_add<half>(i[8], i[9]);
  i[10] = aiter::packed_add<int16_t>(i[11], i[12]);
  i[13] = aiter::packed_sub<half>(i[14], i[15]);
  i[16] = aiter::packed_mul<half>(i[17], i[18]);
}

__global__ void waits() {
  s_waitcnt_vmcnt(20);
  s_waitcnt_vmcnt_0();
  s_waitcnt_lgkmcnt_1();
  async_load_fence(3);
}

__global__ void conversions(float *f, opus::bf16_t *rounded) {
  *rounded = opus::fp32_to_bf16_rtn_asm(*f);
}
