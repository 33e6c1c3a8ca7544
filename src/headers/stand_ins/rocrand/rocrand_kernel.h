// rocRAND's generators for device code, on the same terms as hipRAND's.
#pragma once
#include <hip/hip_runtime.h>

struct rocrand_state_xorwow { unsigned __words[6]; };
struct rocrand_state_mrg32k3a { unsigned __words[6]; };
struct rocrand_state_philox4x32_10 { unsigned __words[11]; };

template <class State> __device__ void rocrand_init(unsigned long long, unsigned long long, unsigned long long, State *);
#define __ROCRAND_DRAW(Result, name) template <class State> __device__ Result name(State *);
__ROCRAND_DRAW(unsigned, rocrand) __ROCRAND_DRAW(uint4, rocrand4)
__ROCRAND_DRAW(float, rocrand_uniform) __ROCRAND_DRAW(float2, rocrand_uniform2) __ROCRAND_DRAW(float4, rocrand_uniform4)
__ROCRAND_DRAW(float, rocrand_normal) __ROCRAND_DRAW(float2, rocrand_normal2) __ROCRAND_DRAW(float4, rocrand_normal4)
__ROCRAND_DRAW(double, rocrand_uniform_double) __ROCRAND_DRAW(double, rocrand_normal_double)
