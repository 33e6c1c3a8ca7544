// Tensors, devices and streams. This is host code: it matters for the types that it hands to a kernel's launch.
#pragma once
#include <ATen/Dispatch.h>
#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace c10 {
using std::nullopt; using std::optional; using std::string_view;

template <class T> struct ArrayRef {
  ArrayRef();
  ArrayRef(const T &);
  ArrayRef(const T *, size_t);
  ArrayRef(std::initializer_list<T>);
  ArrayRef(const std::vector<T> &);
  const T &operator[](size_t) const, &front() const, &back() const, *data() const, *begin() const, *end() const;
  size_t size() const;
  bool empty() const, operator==(ArrayRef) const, operator!=(ArrayRef) const;
  ArrayRef slice(size_t, size_t = 0) const;
  std::vector<T> vec() const;
};
using IntArrayRef = ArrayRef<int64_t>;
struct SymInt { SymInt(int64_t = 0); };
using SymIntArrayRef = ArrayRef<SymInt>;
template <class T> struct intrusive_ptr { T *get() const, *operator->() const, &operator*() const; };
template <class T> ArrayRef<T> irange(T);
template <class T, class U> ArrayRef<U> irange(T, U);

enum class DeviceType : int8_t { CPU, CUDA, HIP = 6, Meta = 9 };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA, kHIP = DeviceType::HIP, kMeta = DeviceType::Meta;
using DeviceIndex = int8_t;
struct Device {
  Device(DeviceType, DeviceIndex = -1);
  DeviceType type() const;
  DeviceIndex index() const;
  bool is_cuda() const, is_cpu() const, is_meta() const, operator==(const Device &) const, operator!=(const Device &) const;
};
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };

struct Scalar {
  template <class T> Scalar(T);
  template <class T> T to() const;
  double toDouble() const;
  float toFloat() const;
  int toInt() const;
  int64_t toLong() const;
};
struct TypeMeta {
  operator ScalarType() const;
  ScalarType toScalarType() const, scalarType() const;
  size_t itemsize() const;
  bool is_cuda() const;
};
struct TensorOptions {
  template <class... From> TensorOptions(From...);
  template <class... To> TensorOptions device(To...) const;
  template <class To> TensorOptions dtype(To) const;
  TensorOptions requires_grad(bool) const, pinned_memory(bool) const, memory_format(MemoryFormat) const;
};
TensorOptions dtype(ScalarType), device(Device);

struct DeviceGuard {
  template <class... On> DeviceGuard(On...);
};
using OptionalDeviceGuard = DeviceGuard;

// A source may name CUDA, which the build rewrites, or HIP.
namespace hip {
struct HIPStream {
  operator hipStream_t() const;
  hipStream_t stream() const;
  DeviceIndex device_index() const;
  void synchronize() const;
};
using CUDAStream = HIPStream;
using HIPStreamMasqueradingAsCUDA = HIPStream;
using CUDAGuard = DeviceGuard;
using OptionalCUDAGuard = DeviceGuard;
using CUDAStreamGuard = DeviceGuard;
using HIPGuard = DeviceGuard;
using OptionalHIPGuard = DeviceGuard;
using HIPGuardMasqueradingAsCUDA = DeviceGuard;
using OptionalHIPGuardMasqueradingAsCUDA = DeviceGuard;
HIPStream getCurrentCUDAStream(DeviceIndex = -1), getDefaultCUDAStream(DeviceIndex = -1),
    getCurrentHIPStream(DeviceIndex = -1), getDefaultHIPStream(DeviceIndex = -1),
    getCurrentHIPStreamMasqueradingAsCUDA(DeviceIndex = -1);
DeviceIndex current_device(), device_count();
}
namespace cuda {
using namespace hip;
}
}

namespace at {
struct PhiloxCudaState {
  union Payload { uint64_t val; int64_t *ptr; } seed_, offset_;
  uint64_t offset_intragraph_;
  bool captured_;
};
namespace cuda {
namespace philox {
__host__ __device__ std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState);
}
using namespace c10::hip;
hipDeviceProp_t *getCurrentDeviceProperties(), *getDeviceProperties(DeviceIndex);
int warp_size();
template <class T> __host__ __device__ T ATenCeilDiv(T, T);
}
template <class T> __host__ __device__ T ceil_div(T, T);

template <class T> struct DefaultPtrTraits { typedef T *PtrType; };
template <class T> struct RestrictPtrTraits { typedef T *__restrict__ PtrType; };
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct TensorAccessor {
  C10_HOST_DEVICE std::conditional_t<N == 1, T &, TensorAccessor<T, N - 1, Traits, Index>> operator[](Index) const;
  C10_HOST_DEVICE Index size(Index) const, stride(Index) const;
  C10_HOST_DEVICE T *data() const;
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct GenericPackedTensorAccessor : TensorAccessor<T, N, Traits, Index> {
  T *data_;
  Index sizes_[N], strides_[N];
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;

// The functions that give a tensor take a list of sizes, or anything else.
#define __AT_METHOD(name)                             \
  Tensor name(IntArrayRef) const;                     \
  template <class... With> Tensor name(With...) const;
#define __AT_FUNCTION(name)                                       \
  template <class... With> Tensor name(IntArrayRef, With...);     \
  template <class... With> Tensor name(const Tensor &, With...);

struct Tensor {
  void *data_ptr() const, *mutable_data_ptr() const;
  const void *const_data_ptr() const;
  template <class T> T *data_ptr() const;
  template <class T> T *data() const;
  template <class T> T *mutable_data_ptr() const;
  template <class T> const T *const_data_ptr() const;
  template <class T> T item() const;
  Scalar item() const;
  template <class T, size_t N> TensorAccessor<T, N> accessor() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor32<T, N, Traits> packed_accessor32() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor64<T, N, Traits> packed_accessor64() const;

  int64_t size(int64_t) const, stride(int64_t) const, dim() const, ndimension() const, numel() const,
      element_size() const, storage_offset() const;
  size_t itemsize() const, nbytes() const;
  IntArrayRef sizes() const, strides() const;
  ScalarType scalar_type() const;
  TypeMeta dtype() const, type() const;
  TensorOptions options() const;
  Device device() const;
  DeviceIndex get_device() const;
  bool defined() const, is_cuda() const, is_cpu() const, is_floating_point() const, requires_grad() const,
      is_contiguous(MemoryFormat = MemoryFormat::Contiguous) const;

  Tensor operator[](int64_t) const;
  __AT_METHOD(view) __AT_METHOD(reshape) __AT_METHOD(permute) __AT_METHOD(expand) __AT_METHOD(sum) __AT_METHOD(to)
  __AT_METHOD(resize_) __AT_METHOD(contiguous) __AT_METHOD(clone) __AT_METHOD(flatten) __AT_METHOD(transpose)
  __AT_METHOD(squeeze) __AT_METHOD(unsqueeze) __AT_METHOD(slice) __AT_METHOD(narrow) __AT_METHOD(select)
  __AT_METHOD(cpu) __AT_METHOD(cuda) __AT_METHOD(t) __AT_METHOD(zero_) __AT_METHOD(fill_) __AT_METHOD(copy_)
  template <class... With> Tensor new_empty(IntArrayRef, With...) const;
  template <class... With> Tensor new_zeros(IntArrayRef, With...) const;
};
using TensorBase = Tensor;
using TensorList = ArrayRef<Tensor>;
std::optional<Device> device_of(const Tensor &);
__AT_FUNCTION(empty) __AT_FUNCTION(zeros) __AT_FUNCTION(ones) __AT_FUNCTION(full) __AT_FUNCTION(rand)
__AT_FUNCTION(randn) __AT_FUNCTION(empty_like) __AT_FUNCTION(zeros_like) __AT_FUNCTION(ones_like)
__AT_FUNCTION(full_like)
template <class... With> Tensor from_blob(void *, IntArrayRef, With...);
}

template <class T, class U> __device__ T gpuAtomicAdd(T *, U);
template <class T, class U> __device__ T gpuAtomicMul(T *, U);
template <class T, class U> __device__ T gpuAtomicMax(T *, U);
template <class T, class U> __device__ T gpuAtomicMin(T *, U);
template <class T, class U> __device__ void gpuAtomicAddNoReturn(T *, U);
template <class T> __device__ T WARP_SHFL(T, int, int = warpSize, unsigned = 0);
template <class T> __device__ T WARP_SHFL_XOR(T, int, int = warpSize, unsigned = 0);
template <class T> __device__ T WARP_SHFL_UP(T, unsigned, int = warpSize, unsigned = 0);
template <class T> __device__ T WARP_SHFL_DOWN(T, unsigned, int = warpSize, unsigned = 0);
__device__ unsigned long long WARP_BALLOT(int);
__device__ unsigned ACTIVE_MASK();
__device__ void WARP_SYNC(unsigned = 0);
template <class T> __device__ T doLdg(const T *);

namespace torch {
using Dtype = ScalarType;
constexpr Dtype kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong, kFloat16 = kHalf,
                kFloat32 = kFloat, kFloat64 = kDouble, kU8 = kByte, kI8 = kChar, kI16 = kShort, kI32 = kInt,
                kI64 = kLong, kF16 = kHalf, kF32 = kFloat, kF64 = kDouble;

// A function that is registered here is instantiated by being named.
struct Library {
  template <class... With> Library &def(With &&...);
  template <class... With> Library &impl(With &&...);
};
}
#define __TORCH_JOIN(a, b) a##b
#define __TORCH_REGISTRATION(line, m) [[maybe_unused]] static void __TORCH_JOIN(__torch_library_, line)(::torch::Library & m)
#define TORCH_LIBRARY(space, m) __TORCH_REGISTRATION(__LINE__, m)
#define TORCH_LIBRARY_FRAGMENT(space, m) __TORCH_REGISTRATION(__LINE__, m)
#define TORCH_LIBRARY_IMPL(space, key, m) __TORCH_REGISTRATION(__LINE__, m)
#define TORCH_FN(...) (__VA_ARGS__)
#define TORCH_SELECTIVE_NAME(name) name
#define TORCH_SELECTIVE_SCHEMA(schema) schema
