// rocThrust's containers, and the algorithms that run a caller's function on the GPU.
#pragma once
#include <hip/hip_runtime.h>
#include <functional>
#include <tuple>
#include <vector>

namespace thrust {
using std::divides; using std::equal_to; using std::greater; using std::less; using std::minus; using std::multiplies;
using std::plus; using std::get; using std::make_pair; using std::make_tuple; using std::pair; using std::tuple;
template <class T = void> struct maximum {
  constexpr T operator()(const T &a, const T &b) const { return a < b ? b : a; }
};
template <class T = void> struct minimum {
  constexpr T operator()(const T &a, const T &b) const { return b < a ? b : a; }
};
template <class T> struct identity {
  constexpr const T &operator()(const T &a) const { return a; }
};
template <class T = void> struct negate {
  constexpr T operator()(const T &a) const { return -a; }
};
template <class T = void> struct square {
  constexpr T operator()(const T &a) const { return a * a; }
};
template <class Argument, class Result> struct unary_function {};
template <class First, class Second, class Result> struct binary_function {};

template <class T> struct device_ptr {
  T *__pointer;
  device_ptr() = default;
  __host__ __device__ explicit device_ptr(T *);
  __host__ __device__ T *get() const, &operator*() const, &operator[](ptrdiff_t) const;
  __host__ __device__ device_ptr operator+(ptrdiff_t) const, operator-(ptrdiff_t) const;
};
template <class T> __host__ __device__ device_ptr<T> device_pointer_cast(T *);
template <class T> __host__ __device__ T *raw_pointer_cast(device_ptr<T>);
template <class T> __host__ __device__ T *raw_pointer_cast(T *);

template <class T> struct counting_iterator {
  __host__ __device__ explicit counting_iterator(T = T());
  __host__ __device__ T operator*() const, operator[](ptrdiff_t) const;
  __host__ __device__ counting_iterator operator+(ptrdiff_t) const;
};
template <class T> __host__ __device__ counting_iterator<T> make_counting_iterator(T);

template <class T> struct host_vector : std::vector<T> {
  host_vector();
  template <class... From> host_vector(const From &...);
};
template <class T> struct device_vector {
  using value_type = T;
  using iterator = device_ptr<T>;
  device_vector();
  template <class... From> device_vector(const From &...);
  device_ptr<T> begin() const, end() const, data() const;
  T &operator[](size_t) const;
  size_t size() const;
  void resize(size_t);
};

// The algorithms below are chosen only for iterators over the GPU's memory; any other use stays unresolved.
template <class It> struct __on_device {};
template <class T> struct __on_device<device_ptr<T>> { using type = int; };
template <class T> struct __on_device<counting_iterator<T>> { using type = int; };
#define __THRUST_ON_DEVICE(It) typename __on_device<It>::type = 0
template <class F, class... Its> __global__ void __apply(F f, Its... at) { f(*at...); }

template <class It, class F, __THRUST_ON_DEVICE(It)> It for_each(It first, It, F f) {
  __apply<<<1, 1>>>(f, first);
  return first;
}
template <class It, class Out, class F, __THRUST_ON_DEVICE(It)> Out transform(It first, It, Out out, F f) {
  __apply<<<1, 1>>>(f, first);
  return out;
}
template <class It, class Other, class Out, class F, __THRUST_ON_DEVICE(It)>
Out transform(It first, It, Other other, Out out, F f) {
  __apply<<<1, 1>>>(f, first, other);
  return out;
}
template <class It, class T, class F, __THRUST_ON_DEVICE(It)> T reduce(It, It, T start, F f) {
  __apply<<<1, 1>>>(f, &start, &start);
  return start;
}
template <class It, class F, class T, class Combine, __THRUST_ON_DEVICE(It)>
T transform_reduce(It first, It last, F f, T start, Combine combine) {
  return thrust::reduce(thrust::for_each(first, last, f), last, start, combine);
}
template <class It, class Less, __THRUST_ON_DEVICE(It)> void sort(It first, It last, Less less) {
  __apply<<<1, 1>>>(less, first, last);
}
}
