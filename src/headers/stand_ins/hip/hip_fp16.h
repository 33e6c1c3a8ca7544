#pragma once
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP16_H
#include <hip/small_float.h>

#if defined(__HIP_PRELUDE_HAS_LIBRARY) && HIP_VERSION_MAJOR < 7
template <> struct std::is_floating_point<_Float16> : std::true_type {};
#endif

typedef _Float16 _Float16_2 __attribute__((ext_vector_type(2)));
struct __half_raw {
  union { _Float16 data; unsigned short x; };
};
struct __half2_raw {
  union { struct { __half_raw x, y; }; _Float16_2 data; };
};

struct __half {
  __half() = default;
  __host__ __device__ __half(const __half_raw &);
  __host__ __device__ operator __half_raw() const;
#ifndef __HIP_NO_HALF_OPERATORS__
  __HIP_OPERATORS(__half)
#endif
#ifndef __HIP_NO_HALF_CONVERSIONS__
  __host__ __device__ __half(_Float16);
  __host__ __device__ __half(float);
  __host__ __device__ __half(double);
  template <class T, class = char[__is_class(T) ? -1 : 1], class = decltype(T() % 1)> __host__ __device__ __half(T);
  // A template, as in HIP, so that mixed arithmetic has one best operator.
  template <class T, class = char[__is_class(T) || __is_union(T) ? -1 : 1], class = decltype(T() * 1)>
  __host__ __device__ operator T() const;
#endif

protected:
  union { _Float16 data; unsigned short __x; };
};

struct __half2 {
  union { struct { __half x, y; }; _Float16_2 data; };
  __half2() = default;
  __host__ __device__ __half2(const __half2_raw &);
  __host__ __device__ __half2(_Float16_2);
  __host__ __device__ __half2(const __half &, const __half &);
  __host__ __device__ operator _Float16_2() const;
  __host__ __device__ operator __half2_raw() const;
#ifndef __HIP_NO_HALF_OPERATORS__
  __HIP_OPERATORS(__half2)
#endif
};
typedef __half half;
typedef __half2 half2;

__HIP_SMALL_FLOAT_FUNCTIONS(__half, __half2)
__host__ __device__ __half __float2half(float), __short_as_half(short), __ushort_as_half(unsigned short),
    __low2half(__half2), __high2half(__half2), __hmax_nan(__half, __half), __hmin_nan(__half, __half),
    __hadd_sat(__half, __half), __hsub_sat(__half, __half), __hmul_sat(__half, __half), __ldcg(const __half *),
    __ldca(const __half *), __ldcs(const __half *), __HIP_ROUNDINGS(__float2half, float),
    __HIP_ROUNDINGS(__int2half, int), __HIP_ROUNDINGS(__uint2half, unsigned), __HIP_ROUNDINGS(__short2half, short),
    __HIP_ROUNDINGS(__ushort2half, unsigned short), __HIP_ROUNDINGS(__ll2half, long long),
    __HIP_ROUNDINGS(__ull2half, unsigned long long), __hfma_sat(__half, __half, __half);
__host__ __device__ __half2 make_half2(__half, __half), __halves2half2(__half, __half), __half2half2(__half),
    __float2half2_rn(float), __floats2half2_rn(float, float), __float22half2_rn(float2), __low2half2(__half2),
    __high2half2(__half2), __lows2half2(__half2, __half2), __highs2half2(__half2, __half2), __ldcg(const __half2 *),
    __ldca(const __half2 *), __ldcs(const __half2 *), __hadd2_sat(__half2, __half2), __hsub2_sat(__half2, __half2),
    __hmul2_sat(__half2, __half2), __hfma2_sat(__half2, __half2, __half2), __hisinf2(__half2);
__host__ __device__ bool __hisinf(__half);
__host__ __device__ float __half2float(__half), amd_mixed_dot(__half2, __half2, float, bool);
__host__ __device__ float2 __half22float2(__half2);
__host__ __device__ int __HIP_ROUNDINGS(__half2int, __half);
__host__ __device__ unsigned __HIP_ROUNDINGS(__half2uint, __half);
__host__ __device__ long long __HIP_ROUNDINGS(__half2ll, __half);
__host__ __device__ unsigned long long __HIP_ROUNDINGS(__half2ull, __half);
__host__ __device__ short __half_as_short(__half), __HIP_ROUNDINGS(__half2short, __half);
__host__ __device__ unsigned short __half_as_ushort(__half), __HIP_ROUNDINGS(__half2ushort, __half);
