// A function has a body only where HIP's own reaches a builtin that some GPU lacks. HIP guards the builtins
// in `unsafeAtomicAdd` and `clock`, and leaves `amd_mixed_dot` to a library, so those build everywhere.
#pragma once
#include <hip/hip_vector_types.h>

// Clang 22 has no macro for the wave size, but only wave32 has this builtin.
#if __has_builtin(__builtin_amdgcn_ballot_w32) && __AMDGCN_WAVEFRONT_SIZE != 64
__device__ static constexpr int warpSize = 32;
#else
__device__ static constexpr int warpSize = 64;
#endif

__device__ void __syncthreads(), __threadfence(), __threadfence_block(), __threadfence_system(), abort(),
    __syncwarp(unsigned long long = ~0ull);
__device__ int __syncthreads_and(int), __syncthreads_or(int), __syncthreads_count(int), __all(int), __any(int),
    __all_sync(unsigned long long, int), __any_sync(unsigned long long, int);
__device__ unsigned long long __ballot(int), __ballot64(int), __ballot_sync(unsigned long long, int),
    __activemask(), __lanemask_lt(), __lanemask_gt(), __lanemask_eq();
__device__ long long clock64(), wall_clock64();
__device__ unsigned __lane_id(), __smid();

__device__ int __clz(int), __clzll(long long), __mul24(int, int), __mulhi(int, int);
__device__ unsigned __popc(unsigned), __popcll(unsigned long long), __ffs(int), __ffsll(long long), __brev(unsigned),
    __umul24(unsigned, unsigned), __umulhi(unsigned, unsigned), __byte_perm(unsigned, unsigned, unsigned),
    __funnelshift_l(unsigned, unsigned, unsigned), __funnelshift_r(unsigned, unsigned, unsigned);
__device__ unsigned long long __brevll(unsigned long long), __umul64hi(unsigned long long, unsigned long long);

__device__ int __float_as_int(float), __float2int_rn(float), __float2int_rz(float), __float2int_rd(float),
    __float2int_ru(float), __double2int_rn(double), __double2hiint(double), __double2loint(double);
__device__ unsigned __float_as_uint(float), __float2uint_rn(float), __float2uint_rz(float);
__device__ float __int_as_float(int), __uint_as_float(unsigned), __int2float_rn(int), __uint2float_rn(unsigned),
    __double2float_rn(double);
__device__ long long __double_as_longlong(double);
__device__ double __longlong_as_double(long long), __hiloint2double(int, int);

__device__ int amd_mixed_dot(short2, short2, int, bool), amd_mixed_dot(char4, char4, int, bool),
    amd_mixed_dot(int, int, int, bool);
__device__ unsigned amd_mixed_dot(ushort2, ushort2, unsigned, bool), amd_mixed_dot(uchar4, uchar4, unsigned, bool),
    amd_mixed_dot(unsigned, unsigned, unsigned, bool);

__device__ void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);
extern "C" __device__ int printf(const char *, ...);
template <class T> __device__ T __ldg(const T *);

#define __HIP_ATOMIC(name) template <class T, class U> __device__ T name(T *, U);
__HIP_ATOMIC(atomicAdd) __HIP_ATOMIC(atomicSub) __HIP_ATOMIC(atomicMin) __HIP_ATOMIC(atomicMax)
__HIP_ATOMIC(atomicAnd) __HIP_ATOMIC(atomicOr) __HIP_ATOMIC(atomicXor) __HIP_ATOMIC(atomicExch)
__HIP_ATOMIC(atomicInc) __HIP_ATOMIC(atomicDec) __HIP_ATOMIC(atomicAdd_system) __HIP_ATOMIC(atomicAddNoRet)
__HIP_ATOMIC(unsafeAtomicAdd) __HIP_ATOMIC(unsafeAtomicMin) __HIP_ATOMIC(unsafeAtomicMax)
__HIP_ATOMIC(safeAtomicAdd)
template <class T, class U, class V> __device__ T atomicCAS(T *, U, V);

#define __HIP_SHUFFLE(name)                                                       \
  template <class T> __device__ T name(T value, int lane, int = warpSize) {       \
    (void)__builtin_amdgcn_ds_bpermute(lane, 0);                                  \
    return value;                                                                 \
  }                                                                               \
  template <class T> __device__ T name##_sync(unsigned long long, T value, int lane, int = warpSize) { \
    return name(value, lane);                                                     \
  }
__HIP_SHUFFLE(__shfl) __HIP_SHUFFLE(__shfl_up) __HIP_SHUFFLE(__shfl_down) __HIP_SHUFFLE(__shfl_xor)

__device__ inline unsigned __hip_ds_bpermute(int index, unsigned value) {
  return __builtin_amdgcn_ds_bpermute(index, value);
}
__device__ inline unsigned __hip_ds_permute(int index, unsigned value) {
  return __builtin_amdgcn_ds_permute(index, value);
}
__device__ inline float __hip_ds_bpermutef(int index, float value) { return __hip_ds_bpermute(index, value); }
__device__ inline float __hip_ds_permutef(int index, float value) { return __hip_ds_permute(index, value); }
template <int> __device__ unsigned __hip_ds_swizzle_N(unsigned);
template <int> __device__ float __hip_ds_swizzlef_N(float);
#define __hip_ds_swizzle(value, pattern) __hip_ds_swizzle_N<(pattern)>(value)
#define __hip_ds_swizzlef(value, pattern) __hip_ds_swizzlef_N<(pattern)>(value)

template <int Control, int Rows, int Banks, bool Bound> __device__ inline int __hip_move_dpp_N(int value) {
  return __builtin_amdgcn_mov_dpp(value, Control, Rows, Banks, Bound);
}
// Not through the template, so that a control which the GPU lacks is reported in a file that the user has.
#define __hip_move_dpp(value, control, rows, banks, bound) \
  __builtin_amdgcn_mov_dpp(static_cast<int>(value), control, rows, banks, bound)
