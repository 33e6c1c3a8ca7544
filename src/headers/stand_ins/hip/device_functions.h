// A function has a body only where HIP's own reaches a builtin that some GPU lacks. HIP guards the builtins
// in `unsafeAtomicAdd` and `clock`, and leaves `amd_mixed_dot` to a library, so those build everywhere.
#pragma once
#define HIP_INCLUDE_HIP_AMD_DETAIL_DEVICE_FUNCTIONS_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_DEVICE_LIBRARY_DECLS_H
#include <hip/hip_vector_types.h>
#include <hip/warp_functions.h>

typedef unsigned char uchar;
typedef unsigned long long ullong;

__device__ void __syncthreads(), __threadfence(), __threadfence_block(), __threadfence_system(), abort();
__device__ int __syncthreads_and(int), __syncthreads_or(int), __syncthreads_count(int);
__device__ long long clock(), clock64(), __clock(), __clock64(), wall_clock64();
__device__ unsigned __smid();
#define GETREG_IMMED(size, offset, name) (((size) << 11) | ((offset) << 6) | (name))

__device__ int __ffs(int), __ffsll(long long), __clz(int), __clzll(long long),
    __mul24(int, int), __umul24(unsigned, unsigned), __mulhi(int, int),
    __hadd(int, int), __rhadd(int, int), __fns(unsigned, unsigned, int), __fns32(uint64_t, unsigned, int), __fns64(uint64_t, unsigned, int);
__device__ unsigned __popc(unsigned), __popcll(unsigned long long), __brev(unsigned), __umulhi(unsigned, unsigned),
    __uhadd(unsigned, unsigned), __urhadd(unsigned, unsigned), __sad(int, int, unsigned),
    __usad(unsigned, unsigned, unsigned), __byte_perm(unsigned, unsigned, unsigned),
    __funnelshift_l(unsigned, unsigned, unsigned), __funnelshift_lc(unsigned, unsigned, unsigned),
    __funnelshift_r(unsigned, unsigned, unsigned), __funnelshift_rc(unsigned, unsigned, unsigned),
    __bitextract_u32(unsigned, unsigned, unsigned), __bitinsert_u32(unsigned, unsigned, unsigned, unsigned),
    __lastbit_u32_u64(uint64_t);
__device__ long long __mul64hi(long long, long long);
__device__ unsigned long long __brevll(unsigned long long), __umul64hi(unsigned long long, unsigned long long);
__device__ uint64_t __bitextract_u64(uint64_t, unsigned, unsigned), __bitinsert_u64(uint64_t, uint64_t, unsigned, unsigned);

__device__ int __float_as_int(float), __double2hiint(double), __double2loint(double),
    __HIP_ROUNDINGS(__float2int, float), __HIP_ROUNDINGS(__double2int, double);
__device__ unsigned __float_as_uint(float), __HIP_ROUNDINGS(__float2uint, float), __HIP_ROUNDINGS(__double2uint, double);
__device__ long long __double_as_longlong(double), __HIP_ROUNDINGS(__float2ll, float),
    __HIP_ROUNDINGS(__double2ll, double);
__device__ unsigned long long __HIP_ROUNDINGS(__float2ull, float), __HIP_ROUNDINGS(__double2ull, double);
__device__ float __int_as_float(int), __uint_as_float(unsigned), __HIP_ROUNDINGS(__int2float, int),
    __HIP_ROUNDINGS(__uint2float, unsigned), __HIP_ROUNDINGS(__ll2float, long long),
    __HIP_ROUNDINGS(__ull2float, unsigned long long), __HIP_ROUNDINGS(__double2float, double);
__device__ double __longlong_as_double(long long), __hiloint2double(int, int), __int2double_rn(int),
    __uint2double_rn(unsigned), __HIP_ROUNDINGS(__ll2double, long long),
    __HIP_ROUNDINGS(__ull2double, unsigned long long);

__device__ int amd_mixed_dot(short2, short2, int, bool), amd_mixed_dot(char4, char4, int, bool),
    amd_mixed_dot(int, int, int, bool);
__device__ unsigned amd_mixed_dot(ushort2, ushort2, unsigned, bool), amd_mixed_dot(uchar4, uchar4, unsigned, bool),
    amd_mixed_dot(unsigned, unsigned, unsigned, bool);

__device__ void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);
extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ size_t __ockl_get_local_id(unsigned), __ockl_get_group_id(unsigned),
    __ockl_get_local_size(unsigned), __ockl_get_num_groups(unsigned);
extern "C" __device__ bool __ockl_wfany_i32(int), __ockl_wfall_i32(int);
extern "C" __device__ unsigned __ockl_lane_u32(), __ockl_activelane_u32();
template <class T> __device__ T __ldg(const T *);

#define __HIP_ATOMIC(name) template <class T, class U> __device__ T name(T *, U);
#define __HIP_ATOMICS(name) __HIP_ATOMIC(name) __HIP_ATOMIC(name##_system)
__HIP_ATOMICS(atomicAdd) __HIP_ATOMICS(atomicSub) __HIP_ATOMICS(atomicMin) __HIP_ATOMICS(atomicMax)
__HIP_ATOMICS(atomicAnd) __HIP_ATOMICS(atomicOr) __HIP_ATOMICS(atomicXor) __HIP_ATOMICS(atomicExch)
__HIP_ATOMIC(atomicInc) __HIP_ATOMIC(atomicDec)
__HIP_ATOMIC(unsafeAtomicAdd) __HIP_ATOMIC(unsafeAtomicMin) __HIP_ATOMIC(unsafeAtomicMax)
__HIP_ATOMIC(safeAtomicAdd) __HIP_ATOMIC(safeAtomicMin) __HIP_ATOMIC(safeAtomicMax)
template <class T, class U, class V> __device__ T atomicCAS(T *, U, V);
template <class T, class U, class V> __device__ T atomicCAS_system(T *, U, V);
__device__ void atomicAddNoRet(float *, float);
