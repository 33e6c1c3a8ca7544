// What half and bfloat16, and their pairs, have in common.
#pragma once
#include <hip/hip_runtime.h>
#include <hip/shared_macros.h>

// As friends, the operators stay out of the way of other types that convert to these.
#define __HIP_BINARY(T, op)                                       \
  friend __host__ __device__ T operator op(const T &, const T &); \
  friend __host__ __device__ T &operator op##=(T &, const T &);
#define __HIP_COMPARISON(T, op) friend __host__ __device__ bool operator op(const T &, const T &);
#define __HIP_OPERATORS(T)                                                                      \
  __HIP_BINARY(T, +) __HIP_BINARY(T, -) __HIP_BINARY(T, *) __HIP_BINARY(T, /)                   \
  __HIP_COMPARISON(T, ==) __HIP_COMPARISON(T, !=) __HIP_COMPARISON(T, <) __HIP_COMPARISON(T, >) \
  __HIP_COMPARISON(T, <=) __HIP_COMPARISON(T, >=)                                               \
  friend __host__ __device__ T operator-(const T &);

#define __HIP_RELATIONS(prefix, suffix, T)                                                                    \
  prefix##eq##suffix(T, T), prefix##ne##suffix(T, T), prefix##lt##suffix(T, T), prefix##le##suffix(T, T),     \
      prefix##gt##suffix(T, T), prefix##ge##suffix(T, T)
#define __HIP_MATH(prefix, T)                                                                                 \
  prefix##exp(T), prefix##exp2(T), prefix##exp10(T), prefix##log(T), prefix##log2(T), prefix##log10(T),       \
      prefix##sqrt(T), prefix##rsqrt(T), prefix##rcp(T), prefix##sin(T), prefix##cos(T), prefix##ceil(T),     \
      prefix##floor(T), prefix##rint(T), prefix##trunc(T)

#define __HIP_SMALL_FLOAT_FUNCTIONS(T, Pair)                                                                  \
  __host__ __device__ bool __HIP_RELATIONS(__h, , T), __HIP_RELATIONS(__h, u, T), __hisnan(T),                \
      __HIP_RELATIONS(__hb, 2, Pair), __HIP_RELATIONS(__hb, u2, Pair);                                              \
  __host__ __device__ T __hadd(T, T), __hsub(T, T), __hmul(T, T), __hdiv(T, T), __hfma(T, T, T), __hneg(T),   \
      __habs(T), __hmax(T, T), __hmin(T, T), __HIP_MATH(h, T);                                                \
  __host__ __device__ Pair __hadd2(Pair, Pair), __hsub2(Pair, Pair), __hmul2(Pair, Pair), __h2div(Pair, Pair), \
      __hfma2(Pair, Pair, Pair), __hneg2(Pair), __habs2(Pair), __hisnan2(Pair), __lowhigh2highlow(Pair),      \
      __HIP_RELATIONS(__h, 2, Pair), __HIP_RELATIONS(__h, u2, Pair), __HIP_MATH(h2, Pair);                    \
  __host__ __device__ float __low2float(Pair), __high2float(Pair);
