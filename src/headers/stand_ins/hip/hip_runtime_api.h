// The host's types, and the calls that take a kernel. Other host calls cannot change a verdict.
#pragma once
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
#include <hip/hip_common.h>

struct dim3 {
  uint32_t x, y, z;
  constexpr dim3(uint32_t x_ = 1, uint32_t y_ = 1, uint32_t z_ = 1) : x(x_), y(y_), z(z_) {}
};

typedef enum hipError_t {
  hipSuccess, hipErrorInvalidValue, hipErrorOutOfMemory, hipErrorNotReady = 600, hipErrorUnknown = 999
} hipError_t;
typedef enum hipMemcpyKind {
  hipMemcpyHostToHost, hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice, hipMemcpyDefault
} hipMemcpyKind;
typedef enum hipFuncAttribute {
  hipFuncAttributeMaxDynamicSharedMemorySize = 8, hipFuncAttributePreferredSharedMemoryCarveout
} hipFuncAttribute;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphExec *hipGraphExec_t;
typedef struct hipGraphNode *hipGraphNode_t;
typedef void *hipDeviceptr_t;
typedef int hipDevice_t;
typedef struct { char reserved[64]; } hipIpcMemHandle_t;
typedef struct hipPitchedPtr { void *ptr; size_t pitch, xsize, ysize; } hipPitchedPtr;
typedef struct hipExtent { size_t width, height, depth; } hipExtent;
struct hipDeviceProp_t {
  char name[256], gcnArchName[256];
  size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin, maxSharedMemoryPerMultiProcessor;
  int major, minor, warpSize, multiProcessorCount, maxThreadsPerBlock, maxThreadsPerMultiProcessor, clockRate;
  int maxThreadsDim[3], maxGridSize[3];
};
enum hipDataType { HIP_R_32F, HIP_R_64F, HIP_R_16F, HIP_R_8I, HIP_R_8U = 8, HIP_R_32I = 10, HIP_R_16BF = 14 };
#define hipEventDisableTiming 2
#define hipStreamDefault 0
#define hipStreamNonBlocking 1
#define hipStreamPerThread ((hipStream_t)2)

const char *hipGetErrorString(hipError_t), *hipGetErrorName(hipError_t);
hipError_t hipGetLastError(), hipPeekAtLastError(), hipDeviceSynchronize(), hipGetDevice(int *),
    hipSetDevice(int), hipGetDeviceCount(int *), hipGetDeviceProperties(hipDeviceProp_t *, int), hipFree(void *),
    hipMemcpy(void *, const void *, size_t, hipMemcpyKind), hipMemset(void *, int, size_t),
    hipMemcpyAsync(void *, const void *, size_t, hipMemcpyKind, hipStream_t = nullptr),
    hipMemsetAsync(void *, int, size_t, hipStream_t = nullptr), hipStreamCreate(hipStream_t *),
    hipStreamSynchronize(hipStream_t), hipStreamDestroy(hipStream_t), hipEventCreate(hipEvent_t *),
    hipEventRecord(hipEvent_t, hipStream_t = nullptr), hipEventSynchronize(hipEvent_t),
    hipEventElapsedTime(float *, hipEvent_t, hipEvent_t), hipEventDestroy(hipEvent_t),
    hipEventCreateWithFlags(hipEvent_t *, unsigned), hipStreamCreateWithFlags(hipStream_t *, unsigned),
    hipFuncSetAttribute(const void *, hipFuncAttribute, int);
hipError_t hipMalloc(void **, size_t);
template <class T> hipError_t hipMalloc(T **, size_t);
template <class Kernel> hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *, Kernel, int, size_t);
template <class Kernel> hipError_t hipOccupancyMaxPotentialBlockSize(int *, int *, Kernel, size_t = 0, int = 0);
template <class Kernel> hipError_t hipLaunchCooperativeKernel(Kernel, dim3, dim3, void **, unsigned, hipStream_t);

// Clang lowers `<<<...>>>` to these two.
extern "C" hipError_t __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = nullptr);
extern "C" hipError_t hipLaunchKernel(const void *, dim3, dim3, void **, size_t = 0, hipStream_t = nullptr);

#ifdef HIP_TEMPLATE_KERNEL_LAUNCH
template <class... With, class Kernel = void (*)(With...)>
void hipLaunchKernelGGL(Kernel, const dim3 &, const dim3 &, uint32_t, hipStream_t, With...);
#else
#define hipLaunchKernelGGL(kernel, ...) __HIP_LAUNCH((kernel), __VA_ARGS__)
#define __HIP_LAUNCH(kernel, grid, block, shared, stream, ...) \
  do { kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__); } while (0)
#endif
