#pragma once
#include <hip/small_float.h>

struct __hip_bfloat16_raw { unsigned short x; };
struct alignas(4) __hip_bfloat162_raw { unsigned short x, y; };

struct __hip_bfloat16 {
  __HIP_OPERATORS(__hip_bfloat16)
  __hip_bfloat16() = default;
  __host__ __device__ __hip_bfloat16(const __hip_bfloat16_raw &);
  __host__ __device__ __hip_bfloat16(double);
  __host__ __device__ operator __hip_bfloat16_raw() const;
  __host__ __device__ operator float() const;

protected:
  unsigned short __x;
};

struct alignas(4) __hip_bfloat162 {
  __hip_bfloat16 x, y;
  __HIP_OPERATORS(__hip_bfloat162)
  __hip_bfloat162() = default;
  __host__ __device__ __hip_bfloat162(const __hip_bfloat162_raw &);
  __host__ __device__ __hip_bfloat162(const __hip_bfloat16 &, const __hip_bfloat16 &);
  __host__ __device__ operator __hip_bfloat162_raw() const;
  __host__ __device__ operator float2() const;
};

__HIP_SCALAR_FUNCTIONS(__hip_bfloat16)
__HIP_PAIR_FUNCTIONS(__hip_bfloat162)
__host__ __device__ __hip_bfloat16 __float2bfloat16(float), __double2bfloat16(double), __short_as_bfloat16(short),
    __ushort_as_bfloat16(unsigned short), __low2bfloat16(__hip_bfloat162), __high2bfloat16(__hip_bfloat162);
__host__ __device__ __hip_bfloat162 __float22bfloat162_rn(float2), __bfloat162bfloat162(__hip_bfloat16),
    __halves2bfloat162(__hip_bfloat16, __hip_bfloat16);
__host__ __device__ float __bfloat162float(__hip_bfloat16);
__host__ __device__ float2 __bfloat1622float2(__hip_bfloat162);
__host__ __device__ short __bfloat16_as_short(__hip_bfloat16);
__host__ __device__ unsigned short __bfloat16_as_ushort(__hip_bfloat16);
