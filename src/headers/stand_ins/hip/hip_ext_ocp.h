// The storage types of ROCm 7's small floats. Their conversions work on every GPU.
#pragma once
#include <hip/hip_common.h>
#if HIP_VERSION_MAJOR >= 7

typedef uint8_t __amd_fp8_storage_t, __amd_fp4x2_storage_t;
typedef uint16_t __amd_fp8x2_storage_t;
typedef uint32_t __amd_fp4x8_storage_t;
typedef int8_t __amd_scale_t;
typedef __bf16 __amd_bf16_storage_t;
typedef _Float16 __amd_fp16_storage_t;

#define __HIP_STORAGE(name, T, N) typedef T __amd_##name##x##N##_storage_t __attribute__((ext_vector_type(N)));
#define __HIP_STORAGES(name, T) __HIP_STORAGE(name, T, 2) __HIP_STORAGE(name, T, 8) __HIP_STORAGE(name, T, 32)
__HIP_STORAGES(float, float) __HIP_STORAGES(bf16, __bf16) __HIP_STORAGES(fp16, _Float16)
__HIP_STORAGE(float, float, 16) __HIP_STORAGE(uint, unsigned, 2) __HIP_STORAGE(fp8, uint8_t, 8)

#ifdef __gfx950__
#define HIP_ENABLE_GFX950_OCP_BUILTINS 1
#else
#define HIP_ENABLE_GFX950_OCP_BUILTINS 0
#endif

namespace fcbx {
enum class Encoding : size_t { E2M1, E2M3, E3M2, E4M3, E4M3Mx, E4M3Nanoo, E5M2, E5M2Mx, E5M2Nanoo };
template <class T, Encoding, bool Saturates> __host__ __device__ uint32_t from_float(T, int8_t scale);
template <class T, Encoding, bool Saturates> __host__ __device__ T to_float(uint32_t, int8_t scale);
}
#endif
