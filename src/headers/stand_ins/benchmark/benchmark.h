// Google Benchmark. A function that is registered is instantiated, and may launch kernels.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace benchmark {
enum TimeUnit { kNanosecond, kMicrosecond, kMillisecond, kSecond };
struct State {
  const int *begin(), *end();
  bool KeepRunning();
  int64_t range(size_t = 0) const, iterations() const;
  void PauseTiming(), ResumeTiming(), SetIterationTime(double), SetBytesProcessed(int64_t), SetItemsProcessed(int64_t),
      SetLabel(const std::string &), SkipWithError(const std::string &);
};

namespace internal {
struct Benchmark {
#define __BENCHMARK_SETTING(name)                  \
  Benchmark *name(const std::vector<int64_t> &);   \
  template <class... To> Benchmark *name(To...);
  __BENCHMARK_SETTING(Arg) __BENCHMARK_SETTING(Args) __BENCHMARK_SETTING(Range) __BENCHMARK_SETTING(RangeMultiplier)
  __BENCHMARK_SETTING(DenseRange) __BENCHMARK_SETTING(Apply) __BENCHMARK_SETTING(Unit) __BENCHMARK_SETTING(Iterations)
  __BENCHMARK_SETTING(MinTime) __BENCHMARK_SETTING(Name) __BENCHMARK_SETTING(UseManualTime) __BENCHMARK_SETTING(UseRealTime)
};
}

internal::Benchmark *RegisterBenchmark(const std::string &, void (*)(State &));
template <class Function, class... With>
internal::Benchmark *RegisterBenchmark(const std::string &, Function &&function, With &&...with) {
  State state;
  function(state, with...);
  return nullptr;
}
template <class T> void DoNotOptimize(T &&);
void Initialize(int *, char **), Shutdown(), ClobberMemory(), AddCustomContext(const std::string &, const std::string &);
size_t RunSpecifiedBenchmarks();
}

#define __BENCHMARK_JOIN(a, b) a##b
#define __BENCHMARK_NAME(number) __BENCHMARK_JOIN(__benchmark_, number)
#define BENCHMARK(...) \
  [[maybe_unused]] static auto *__BENCHMARK_NAME(__COUNTER__) = ::benchmark::RegisterBenchmark("", __VA_ARGS__)
#define BENCHMARK_TEMPLATE(function, ...) BENCHMARK(function<__VA_ARGS__>)
#define BENCHMARK_CAPTURE(function, name, ...) BENCHMARK([](::benchmark::State &state) { function(state, __VA_ARGS__); })
#define BENCHMARK_MAIN() static_assert(true)
