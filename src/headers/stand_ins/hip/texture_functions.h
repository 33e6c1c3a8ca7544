// Textures and surfaces, which a GPU without an image unit cannot use.
#pragma once
#include <hip/hip_vector_types.h>

#if !defined(__HIP_NO_IMAGE_SUPPORT) && \
    (defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__))
#define __HIP_NO_IMAGE_SUPPORT 1
#endif
#if __HIP_NO_IMAGE_SUPPORT
#define __HIP_IMAGE __device__ __attribute__((unavailable("The image/texture API not supported on the device")))
#else
#define __HIP_IMAGE __device__
#endif

typedef struct __hip_texture *hipTextureObject_t;
typedef struct __hip_surface *hipSurfaceObject_t;
enum hipTextureReadMode { hipReadModeElementType, hipReadModeNormalizedFloat };
enum hipSurfaceBoundaryMode { hipBoundaryModeZero, hipBoundaryModeTrap, hipBoundaryModeClamp };
#define hipTextureType1D 1
#define hipTextureType2D 2
#define hipTextureType3D 3
template <class T, int = hipTextureType1D, hipTextureReadMode = hipReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture {
  hipTextureObject_t textureObject;
};

// A call names the type that it reads, unless a texture reference does. The coordinates do not matter here.
template <class T, class Source> struct __texel { using type = T; };
template <class T, int N, hipTextureReadMode Mode> struct __texel<void, texture<T, N, Mode>> { using type = T; };
template <class T, int N> struct __texel<void, texture<T, N, hipReadModeNormalizedFloat>> { using type = float; };
#define __HIP_TEXTURE(name) \
  template <class T = void, class Source, class... At> __HIP_IMAGE typename __texel<T, Source>::type name(Source, At...);
#define __HIP_TEXTURES(name) __HIP_TEXTURE(name) __HIP_TEXTURE(name##Lod) __HIP_TEXTURE(name##Grad)
__HIP_TEXTURES(tex1D) __HIP_TEXTURES(tex2D) __HIP_TEXTURES(tex3D) __HIP_TEXTURE(tex1Dfetch) __HIP_TEXTURE(tex2Dgather)
__HIP_TEXTURES(tex1DLayered) __HIP_TEXTURES(tex2DLayered) __HIP_TEXTURES(texCubemap) __HIP_TEXTURES(texCubemapLayered)

#define __HIP_SURFACE(name)                                                                    \
  template <class T, class... At> __HIP_IMAGE void name##read(T *, hipSurfaceObject_t, At...); \
  template <class T, class... At> __HIP_IMAGE void name##write(T, hipSurfaceObject_t, At...);
__HIP_SURFACE(surf1D) __HIP_SURFACE(surf2D) __HIP_SURFACE(surf3D) __HIP_SURFACE(surf1DLayered)
__HIP_SURFACE(surf2DLayered) __HIP_SURFACE(surfCubemap) __HIP_SURFACE(surfCubemapLayered)
