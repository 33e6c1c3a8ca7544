// hipCUB's algorithms for a block or a wave. Each body calls the caller's operator, which may hold a builtin.
// Each `TempStorage` is no larger than the library's, so that a kernel's LDS is never overstated.
#pragma once
#include <float.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <hip/shared_macros.h>

#define HIPCUB_HOST_DEVICE __host__ __device__
#define HIPCUB_DEVICE __device__
#define HIPCUB_DEVICE_WARP_THREADS __HIP_LANES

namespace hipcub {
struct NullType {};
template <class K, class V> struct KeyValuePair {
  using Key = K;
  using Value = V;
  K key;
  V value;
  KeyValuePair() = default;
  __host__ __device__ KeyValuePair(const K &key_, const V &value_) : key(key_), value(value_) {}
};

#define __CUB_OPERATOR(name, result)                                                                  \
  struct name {                                                                                       \
    template <class T> __host__ __device__ T operator()(const T &a, const T &b) const { return result; } \
  };
__CUB_OPERATOR(Sum, a + b) __CUB_OPERATOR(Max, a < b ? b : a) __CUB_OPERATOR(Min, b < a ? b : a)
__CUB_OPERATOR(ArgMax, a.value < b.value ? b : a) __CUB_OPERATOR(ArgMin, b.value < a.value ? b : a)

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};

#define __CUB_COLLECTIVE(name, T, count)                                      \
  struct TempStorage { alignas(T) char __bytes[sizeof(T) * (count)]; };       \
  __device__ name() {}                                                        \
  __device__ explicit name(TempStorage &) {}

template <class T> struct __reduction {
  template <class Op> __device__ T Reduce(T value, Op op, int = 0) { return op(value, value); }
  template <int N, class Op> __device__ T Reduce(T (&values)[N], Op op) { return op(values[0], values[0]); }
  __device__ T Sum(T value, int = 0) { return value + value; }
  template <int N> __device__ T Sum(T (&values)[N]) { return values[0] + values[0]; }
};
template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 1>
struct BlockReduce : __reduction<T> {
  __CUB_COLLECTIVE(BlockReduce, T, (X * Y * Z + 63) / 64)
};
template <class T, int = __HIP_LANES, int = 1> struct WarpReduce : __reduction<T> {
  __CUB_COLLECTIVE(WarpReduce, char, 1)
};

// The last argument of a scan, if any, receives the total or is a callback that is given it.
template <class T> struct __scan {
  __device__ static void __finish() {}
  __device__ static void __finish(T &) {}
  template <class Callback> __device__ static void __finish(Callback &callback) { callback(*__value); }
  static constexpr T *__value = nullptr;

  template <class In, class Out, class... Last> __device__ void InclusiveSum(In &&, Out &, Last &...last) {
    *__value = *__value + *__value;
    __finish(last...);
  }
  template <class In, class Out, class... Last> __device__ void ExclusiveSum(In &&in, Out &out, Last &...last) {
    InclusiveSum(in, out, last...);
  }
  template <class In, class Out, class Op, class... Last>
  __device__ void InclusiveScan(In &&, Out &, Op op, Last &...last) {
    *__value = op(*__value, *__value);
    __finish(last...);
  }
  template <class In, class Out, class Op, class... Last>
  __device__ auto ExclusiveScan(In &&in, Out &out, Op op, Last &...last) -> decltype(void(op(*__value, *__value))) {
    InclusiveScan(in, out, op, last...);
  }
  template <class In, class Out, class Op, class... Last>
  __device__ void ExclusiveScan(In &&in, Out &out, T, Op op, Last &...last) {
    InclusiveScan(in, out, op, last...);
  }
};
template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, int = 1>
struct BlockScan : __scan<T> {
  __CUB_COLLECTIVE(BlockScan, T, (X * Y * Z + 63) / 64)
};
template <class T, int = __HIP_LANES, int = 1> struct WarpScan : __scan<T> {
  __CUB_COLLECTIVE(WarpScan, char, 1)
};

template <class T, int X, int Items, BlockLoadAlgorithm How = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1, int = 1>
struct BlockLoad {
  __CUB_COLLECTIVE(BlockLoad, T, How >= BLOCK_LOAD_TRANSPOSE ? X * Y * Z * Items : 1)
  template <class In, class... Bounds> __device__ void Load(In from, T (&items)[Items], Bounds...) { items[0] = from[0]; }
};
template <class T, int X, int Items, BlockStoreAlgorithm How = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1, int = 1>
struct BlockStore {
  __CUB_COLLECTIVE(BlockStore, T, How >= BLOCK_STORE_TRANSPOSE ? X * Y * Z * Items : 1)
  template <class Out> __device__ void Store(Out to, T (&items)[Items], int = 0) { to[0] = items[0]; }
};

#define __CUB_SORT(name) template <class... Rest> __device__ void name(Key (&)[Items], Rest &&...) {}
template <class Key, int X, int Items, class Value = NullType, int = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS>
struct BlockRadixSort {
  __CUB_COLLECTIVE(BlockRadixSort, Key, X * Items)
  __CUB_SORT(Sort) __CUB_SORT(SortDescending) __CUB_SORT(SortBlockedToStriped) __CUB_SORT(SortDescendingBlockedToStriped)
};

#define __CUB_EXCHANGE(name) template <class... Rest> __device__ void name(T (&)[Items], Rest &&...) {}
template <class T, int X, int Items, bool = false, int Y = 1, int Z = 1, int = 1> struct BlockExchange {
  __CUB_COLLECTIVE(BlockExchange, T, Items)
  __CUB_EXCHANGE(BlockedToStriped) __CUB_EXCHANGE(StripedToBlocked) __CUB_EXCHANGE(BlockedToWarpStriped)
  __CUB_EXCHANGE(WarpStripedToBlocked) __CUB_EXCHANGE(ScatterToBlocked) __CUB_EXCHANGE(ScatterToStriped)
};
template <class T, int Threads, int = 1> struct BlockRakingLayout {
  enum {
    SHARED_ELEMENTS = Threads,
    MAX_RAKING_THREADS = Threads < __HIP_LANES ? Threads : __HIP_LANES,
    SEGMENT_LENGTH = (Threads + MAX_RAKING_THREADS - 1) / MAX_RAKING_THREADS,
    RAKING_THREADS = (Threads + SEGMENT_LENGTH - 1) / SEGMENT_LENGTH,
    UNGUARDED = Threads % RAKING_THREADS == 0
  };
  struct TempStorage { alignas(T) char __bytes[sizeof(T) * Threads]; };
  __device__ static T *PlacementPtr(TempStorage &, unsigned), *RakingPtr(TempStorage &, unsigned);
};

template <class T> struct Uninitialized {
  alignas(T) char __bytes[sizeof(T)];
  __host__ __device__ T &Alias();
};
template <int N> struct Int2Type { enum { VALUE = N }; };
template <int N> struct Log2 { enum { VALUE = N > 1 ? 32 - __builtin_clz(N - 1) : 0 }; };
template <int N> struct PowerOfTwo { enum { VALUE = (N & (N - 1)) == 0 }; };
template <int Lanes> __device__ uint64_t WarpMask(unsigned);
template <int Lanes, class T> __device__ T ShuffleIndex(T, int, unsigned);
template <int Lanes, class T> __device__ T ShuffleUp(T, int, int, unsigned);
template <int Lanes, class T> __device__ T ShuffleDown(T, int, int, unsigned);
__device__ unsigned LaneId(), WarpId();
__device__ int RowMajorTid(int, int, int);
}
