// PyTorch's build rewrites CUDA's names to HIP's in the text of every source. These macros do the same.
#pragma once
#include <__clang_hip_runtime_wrapper.h>
#include <hip/hip_runtime.h>

#define __CUDACC__ __HIPCC__
namespace hipcub {}
namespace cub = hipcub;

#define cudaError_t hipError_t
#define cudaSuccess hipSuccess
#define cudaErrorNotReady hipErrorNotReady
#define cudaErrorInvalidValue hipErrorInvalidValue
#define cudaStream_t hipStream_t
#define cudaEvent_t hipEvent_t
#define cudaGraph_t hipGraph_t
#define cudaGraphExec_t hipGraphExec_t
#define cudaStreamPerThread hipStreamPerThread
#define cudaStreamNonBlocking hipStreamNonBlocking
#define cudaGetLastError hipGetLastError
#define cudaPeekAtLastError hipPeekAtLastError
#define cudaGetErrorString hipGetErrorString
#define cudaGetErrorName hipGetErrorName
#define cudaGetDevice hipGetDevice
#define cudaSetDevice hipSetDevice
#define cudaGetDeviceCount hipGetDeviceCount
#define cudaGetDeviceProperties hipGetDeviceProperties
#define cudaDeviceSynchronize hipDeviceSynchronize
#define cudaMalloc hipMalloc
#define cudaFree hipFree
#define cudaMemcpy hipMemcpy
#define cudaMemcpyAsync hipMemcpyAsync
#define cudaMemset hipMemset
#define cudaMemsetAsync hipMemsetAsync
#define cudaMemcpyKind hipMemcpyKind
#define cudaMemcpyHostToDevice hipMemcpyHostToDevice
#define cudaMemcpyDeviceToHost hipMemcpyDeviceToHost
#define cudaMemcpyDeviceToDevice hipMemcpyDeviceToDevice
#define cudaMemcpyDefault hipMemcpyDefault
#define cudaStreamCreate hipStreamCreate
#define cudaStreamCreateWithFlags hipStreamCreateWithFlags
#define cudaStreamSynchronize hipStreamSynchronize
#define cudaStreamDestroy hipStreamDestroy
#define cudaEventCreate hipEventCreate
#define cudaEventCreateWithFlags hipEventCreateWithFlags
#define cudaEventRecord hipEventRecord
#define cudaEventSynchronize hipEventSynchronize
#define cudaEventElapsedTime hipEventElapsedTime
#define cudaEventDestroy hipEventDestroy
#define cudaFuncSetAttribute hipFuncSetAttribute
#define cudaFuncAttributeMaxDynamicSharedMemorySize hipFuncAttributeMaxDynamicSharedMemorySize
#define cudaFuncAttributePreferredSharedMemoryCarveout hipFuncAttributePreferredSharedMemoryCarveout
#define cudaOccupancyMaxActiveBlocksPerMultiprocessor hipOccupancyMaxActiveBlocksPerMultiprocessor
#define cudaLaunchKernel hipLaunchKernel
#define cudaLaunchCooperativeKernel hipLaunchCooperativeKernel
#define cudaTextureObject_t hipTextureObject_t
#define cudaSurfaceObject_t hipSurfaceObject_t
#define cudaIpcMemHandle_t hipIpcMemHandle_t
#define cudaPitchedPtr hipPitchedPtr
#define cudaExtent hipExtent
#define cudaDeviceProp hipDeviceProp_t

#define nv_bfloat16 __hip_bfloat16
#define __nv_bfloat16 __hip_bfloat16
#define __nv_bfloat16_raw __hip_bfloat16_raw
#define nv_bfloat162 __hip_bfloat162
#define __nv_bfloat162 __hip_bfloat162
#define __nv_bfloat162_raw __hip_bfloat162_raw
#define __nv_fp8_storage_t __hip_fp8_storage_t
#define __nv_fp8x2_storage_t __hip_fp8x2_storage_t
#define __nv_fp8_interpretation_t __hip_fp8_interpretation_t

#define cuComplex hipComplex
#define cuFloatComplex hipFloatComplex
#define cuDoubleComplex hipDoubleComplex
#define make_cuFloatComplex make_hipFloatComplex
#define make_cuDoubleComplex make_hipDoubleComplex
#define cuCrealf hipCrealf
#define cuCimagf hipCimagf
#define cuCreal hipCreal
#define cuCimag hipCimag
#define cuCaddf hipCaddf
#define cuCadd hipCadd
#define cuCmulf hipCmulf
#define cuCmul hipCmul
#define cuConjf hipConjf
#define cuConj hipConj
#define CUDART_INF HIP_INF
#define CUDART_NAN HIP_NAN
#define CUDART_PI HIP_PI
#define CUDART_INF_F HIP_INF_F
#define CUDART_NAN_F HIP_NAN_F
#define CUDART_PI_F HIP_PI_F

#define curand hiprand
#define curand4 hiprand4
#define curandState hiprandState
#define curandState_t hiprandState_t
#define curandStateXORWOW_t hiprandStateXORWOW_t
#define curandStatePhilox4_32_10_t hiprandStatePhilox4_32_10_t
#define curand_init hiprand_init
#define curand_uniform hiprand_uniform
#define curand_uniform4 hiprand_uniform4
#define curand_uniform_double hiprand_uniform_double
#define curand_normal hiprand_normal
#define curand_normal2 hiprand_normal2
#define curand_normal4 hiprand_normal4
#define curand_normal_double hiprand_normal_double
