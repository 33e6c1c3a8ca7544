// The device's math library. No function here needs a feature that some GPU lacks.
#pragma once

__device__ float acosf(float), acoshf(float), asinf(float), asinhf(float), atanf(float), atanhf(float),
    cbrtf(float), ceilf(float), cosf(float), coshf(float), erff(float), erfcf(float), expf(float), exp2f(float),
    expm1f(float), fabsf(float), floorf(float), lgammaf(float), logf(float), log10f(float), log1pf(float),
    log2f(float), logbf(float), nearbyintf(float), rintf(float), roundf(float), sinf(float), sinhf(float),
    sqrtf(float), tanf(float), tanhf(float), tgammaf(float), truncf(float), cospif(float), erfcinvf(float),
    erfcxf(float), erfinvf(float), exp10f(float), j0f(float), j1f(float), normcdff(float), normcdfinvf(float),
    rcbrtf(float), rsqrtf(float), sinpif(float), y0f(float), y1f(float), atan2f(float, float),
    copysignf(float, float), fdimf(float, float), fmaxf(float, float), fminf(float, float), fmodf(float, float),
    hypotf(float, float), nextafterf(float, float), powf(float, float), remainderf(float, float),
    fmaf(float, float, float), ldexpf(float, int), scalbnf(float, int), frexpf(float, int *), modff(float, float *),
    powif(float, int), fdividef(float, float), nanf(const char *);
__device__ double acos(double), acosh(double), asin(double), asinh(double), atan(double), atanh(double),
    cbrt(double), ceil(double), cos(double), cosh(double), erf(double), erfc(double), exp(double), exp2(double),
    expm1(double), fabs(double), floor(double), lgamma(double), log(double), log10(double), log1p(double),
    log2(double), logb(double), nearbyint(double), rint(double), round(double), sin(double), sinh(double),
    sqrt(double), tan(double), tanh(double), tgamma(double), trunc(double), cospi(double), erfcinv(double),
    erfcx(double), erfinv(double), exp10(double), j0(double), j1(double), normcdf(double), normcdfinv(double),
    rcbrt(double), rsqrt(double), sinpi(double), y0(double), y1(double), atan2(double, double),
    copysign(double, double), fdim(double, double), fmax(double, double), fmin(double, double),
    fmod(double, double), hypot(double, double), nextafter(double, double), pow(double, double),
    remainder(double, double), fma(double, double, double), ldexp(double, int), scalbn(double, int),
    frexp(double, int *), modf(double, double *), powi(double, int), nan(const char *);
__device__ float acos(float), acosh(float), asin(float), asinh(float), atan(float), atanh(float), cbrt(float),
    ceil(float), cos(float), cosh(float), erf(float), erfc(float), exp(float), exp2(float), expm1(float),
    fabs(float), floor(float), lgamma(float), log(float), log10(float), log1p(float), log2(float), logb(float),
    nearbyint(float), rint(float), round(float), sin(float), sinh(float), sqrt(float), tan(float), tanh(float),
    tgamma(float), trunc(float), atan2(float, float), copysign(float, float), fdim(float, float),
    fmax(float, float), fmin(float, float), fmod(float, float), hypot(float, float), nextafter(float, float),
    pow(float, float), remainder(float, float), fma(float, float, float), ldexp(float, int), scalbn(float, int),
    frexp(float, int *), modf(float, float *);
__device__ float __cosf(float), __exp10f(float), __expf(float), __log10f(float), __log2f(float), __logf(float),
    __saturatef(float), __sinf(float), __tanf(float), __frcp_rn(float), __frsqrt_rn(float), __fsqrt_rn(float),
    __fadd_rn(float, float), __fdiv_rn(float, float), __fdividef(float, float), __fmul_rn(float, float),
    __fsub_rn(float, float), __powf(float, float), __fmaf_rn(float, float, float);
__device__ double __drcp_rn(double), __dsqrt_rn(double), __dadd_rn(double, double), __ddiv_rn(double, double),
    __dmul_rn(double, double), __dsub_rn(double, double), __fma_rn(double, double, double);
__device__ float rhypotf(float, float), norm3df(float, float, float), rnorm3df(float, float, float),
    norm4df(float, float, float, float), remquof(float, float, int *), jnf(int, float), ynf(int, float),
    cyl_bessel_i0f(float), cyl_bessel_i1f(float), rnorm4df(float, float, float, float),
    normf(int, const float *), rnormf(int, const float *), scalblnf(float, long);
__device__ double rhypot(double, double), norm3d(double, double, double), rnorm3d(double, double, double),
    norm4d(double, double, double, double), remquo(double, double, int *), jn(int, double), yn(int, double),
    cyl_bessel_i0(double), cyl_bessel_i1(double), rnorm4d(double, double, double, double),
    norm(int, const double *), rnorm(int, const double *), scalbln(double, long);
__device__ void sincospi(double, double *, double *), sincosf(float, float *, float *), __sincosf(float, float *, float *),
    sincospif(float, float *, float *), sincos(double, double *, double *);
__device__ float __ocml_exp_f32(float), __ocml_exp2_f32(float), __ocml_log_f32(float), __ocml_log2_f32(float),
    __ocml_rsqrt_f32(float), __ocml_sqrt_f32(float), __ocml_tanh_f32(float), __ocml_sin_f32(float),
    __ocml_cos_f32(float), __ocml_erf_f32(float), __ocml_fabs_f32(float), __ocml_rint_f32(float),
    __ocml_native_exp_f32(float), __ocml_native_exp2_f32(float), __ocml_native_log_f32(float),
    __ocml_fmin_f32(float, float), __ocml_fmax_f32(float, float), __ocml_pow_f32(float, float),
    __ocml_fma_f32(float, float, float);
__device__ bool isfinite(float), isfinite(double), isinf(float), isinf(double), isnan(float), isnan(double),
    signbit(float), signbit(double), isnormal(float), isnormal(double), __isnanf(float), __isinff(float),
    __finitef(float), __isnan(double), __isinf(double), __finite(double), __signbitf(float), __signbit(double);
__device__ int abs(int), ilogbf(float), ilogb(double), min(int, int), max(int, int);
__device__ long abs(long), labs(long), lrintf(float), lrint(double), lroundf(float), lround(double);
__device__ long long abs(long long), llabs(long long), llrintf(float), llrint(double), llroundf(float),
    llround(double);
__device__ float abs(float), min(float, float), max(float, float);
__device__ double abs(double), min(double, double), max(double, double);
template <class T> __device__ T min(T, T);
template <class T> __device__ T max(T, T);
__host__ int min(int, int), max(int, int);

// What HIP's half-precision functions call.
typedef _Float16 __2f16 __attribute__((ext_vector_type(2)));
typedef short __2i16 __attribute__((ext_vector_type(2)));
#define __HALF_FUNCTION(name)                                                                                    \
  __device__ _Float16 __ocml_##name##_f16(_Float16);                                                             \
  __device__ __2f16 __ocml_##name##_2f16(__2f16);
extern "C" {
__HALF_FUNCTION(ceil) __HALF_FUNCTION(cos) __HALF_FUNCTION(exp) __HALF_FUNCTION(exp10) __HALF_FUNCTION(exp2)
__HALF_FUNCTION(fabs) __HALF_FUNCTION(floor) __HALF_FUNCTION(log) __HALF_FUNCTION(log10) __HALF_FUNCTION(log2)
__HALF_FUNCTION(rint) __HALF_FUNCTION(rsqrt) __HALF_FUNCTION(sin) __HALF_FUNCTION(sqrt) __HALF_FUNCTION(trunc)
__device__ _Float16 __ocml_fma_f16(_Float16, _Float16, _Float16), __ocml_pown_f16(_Float16, int);
__device__ _Float16 __ocml_fmax_f16(_Float16, _Float16), __ocml_fmin_f16(_Float16, _Float16);
__device__ _Float16 __ocml_cvtrtn_f16_f32(float), __ocml_cvtrtp_f16_f32(float), __ocml_cvtrtz_f16_f32(float);
__device__ int __ocml_isinf_f16(_Float16), __ocml_isnan_f16(_Float16);
__device__ __2f16 __ocml_fma_2f16(__2f16, __2f16, __2f16), __ocml_pown_2f16(__2f16, __2i16);
__device__ __2i16 __ocml_isinf_2f16(__2f16), __ocml_isnan_2f16(__2f16);
__device__ float __ockl_fdot2(__2f16, __2f16, float, bool);
}
#undef __HALF_FUNCTION
