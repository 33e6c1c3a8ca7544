//! The types and expressions that are passed as arguments.

pub const PRELUDE: &str = "
#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define __fp16 half
#endif
#ifdef HAS_SIDES
#define DEVICE __attribute__((device))
#else
#define DEVICE
#endif
#ifdef __cplusplus
enum class Scoped { one = 1 };
struct Number { DEVICE constexpr operator int() const { return 1; } };
struct Runtime { DEVICE operator float() const; };
struct Explicit { DEVICE explicit operator int() const; };
struct Plain { int value; };
template <class T, int N> struct Array { T data[N]; static constexpr int size = N; };
constexpr int twice(int n) { return 2 * n; }
#endif
#define EXT(n) __attribute__((ext_vector_type(n)))
#define SIZED(n) __attribute__((vector_size(n)))
typedef unsigned u32;
typedef int *pointer;
typedef float f4 EXT(4), f3 EXT(3), f16 EXT(16), sized_f4 SIZED(16), sized_f1 SIZED(4);
typedef f4 other_f4;
typedef int i2 EXT(2), i4 EXT(4), sized_i4 SIZED(16);
typedef u32 u4 EXT(4);
typedef short s2 EXT(2), sized_s2 SIZED(4);
typedef unsigned short us2 EXT(2);
typedef __fp16 h2 EXT(2), h4 EXT(4), sized_h4 SIZED(8);
typedef _Float16 x2 EXT(2), x4 EXT(4), x8 EXT(8), sized_x4 SIZED(8);
typedef struct { int a; } unnamed;
typedef struct named { int a; f4 v; } c_tag;
typedef enum colour { red, green } c_colour;
#ifdef __cplusplus
typedef named tag;
typedef colour colour_t;
#else
typedef c_tag tag;
typedef c_colour colour_t;
#endif
DEVICE int function(void);
";

/// Declared as `TYPE v`.
pub const TYPES: &str = "bool, char, unsigned char, short, int, u32, const int, long, unsigned long, float, double, \
    _Float16, _Complex float, colour_t, f4, const f4, f3, f16, other_f4, sized_f4, sized_f1, i2, i4, u4, sized_i4, s2, us2, sized_s2, \
    h2, h4, sized_h4, x2, x4, x8, sized_x4, unnamed, tag, pointer, void *, const void *, char *, const char *, \
    unsigned char *, int *, const int *, volatile u32 *, long *, unsigned long *, float *, float *const, double *, \
    int **, colour_t *, tag *, f3 *, i2 *, i4 *, u4 *, sized_i4 *, h4 *, x4 *, GLOBAL void *, GLOBAL int *, \
    GLOBAL const int *, GLOBAL u32 *, GLOBAL float *, GLOBAL char *, GLOBAL i4 *, GLOBAL sized_i4 *, LOCAL void *, \
    LOCAL int *, LOCAL u32 *, LOCAL float *, LOCAL volatile float *, LOCAL h4 *, LOCAL x4 *, CONSTANT int *, \
    CONSTANT char *";

pub const CPP_TYPES: &[&str] =
    &["Scoped", "Number", "Runtime", "Explicit", "Plain", "const Plain &", "f4 &", "int *&"];

/// Declarations or a parameter, `|`, and the argument.
#[rustfmt::skip]
pub const EXPRESSIONS: &[&str] = &[
    "|0", "|1", "|'a'", "|1.0f", "|1.5", "|0L", "|1 - 1", "|green", "|red", "|\"text\"", "|(void *)0",
    "|(int *)0", "|(void)0", "|function()", "int v;|&v", "float v;|&v", "float v[4];|v", "int v[4];|v",
    "const int v[2] = {0};|v", "int v[2][3];|v", "f4 v;|v + v", "f4 v;|v.xyz", "us2 v;|v.xyx", "f4 v;|v.x", "f4 v;|v * 2.0f",
    "i4 u, v;|u < v", "f4 *v;|*v", "int *v;|*v", "int *v;|v + 1", "GLOBAL f4 *v;|v[1]",
    "GLOBAL int *v;|&v[1]", "tag v;|v.v", "tag *v;|v->v", "tag v;|&v.a", "int v;|(v)", "short v;|v + v",
    "int v;|v ? 1.0f : 2", "int v;|v = 1", "int v;|v++", "|(f4){0, 1, 2, 3}", "float v;|(f4)v",
    "|__builtin_amdgcn_dispatch_ptr()", "|__builtin_amdgcn_s_memrealtime()",
    "f4 v;|__builtin_amdgcn_mfma_f32_4x4x1f32(1, 1, v, 0, 0, 0)", "f4 v;|__builtin_shufflevector(v, v, 0, 1)",
    "f4 v;|__builtin_convertvector(v, i4)",
];

#[rustfmt::skip]
pub const CONSTANTS: &[&str] = &[
    "|1", "|-1", "|'a'", "|1u", "|1L", "|70000", "|40000", "|0xffff", "|0xffffffff", "|0x100000000",
    "|4294967295", "|-40000", "|1 << 20", "|1.0f", "|1.5", "|-2.5f", "|(int)1.5f", "|(int)(1.5f + 1)",
    "|(int)-1.5f", "|green", "|green + 1", "|sizeof(int)", "|sizeof(f4) / 4", "|(1)", "|!0", "|~0 & 3",
    "|1 / 0", "|(1, 2)", "|1 < 2", "|1.0 < 2", "|1 ? 2 : 3", "|\"ab\"[0]", "|function()",
    "|__builtin_popcount(3)", "|__builtin_expect(1, 1)", "|__builtin_choose_expr(1, 2, 3.0)",
    "|__builtin_amdgcn_workitem_id_x()", "int v = 1;|v", "int v = 1;|v * 0", "int v = 1;|1 ? 2 : v",
    "int v = 1;|0 ? 2 : v", "int v = 1;|v ? 1 : 1", "int v = 1;|0 && v", "int v = 1;|1 || v",
    "int v = 1;|v && 0", "int v = 1;|sizeof v", "int v = 1;|v = 1", "const int v = 1;|v",
    "const int v = 1;|v + 1", "const int u = 1, v = u + 1;|v", "const int v = 1.0f;|v",
    "const int v = {1};|v", "int u = 1; const int v = u;|v", "const int v = function();|v",
    "const volatile int v = 1;|v", "const float v = 1;|(int)v", "const float v = 1;|v",
    "const colour_t v = green;|v", "const bool v = 1;|v", "enum { v = 3 };|v",
];

/// Not for a memory order, which need only fold: gfxlint does not fold these as Clang does.
pub const STRICT_CONSTANTS: &[&str] = &[
    "|({ 1; })",
    "const unnamed v = {1};|v.a",
    "const i2 v = {1, 2};|v.x",
    "const int v[1] = {1};|v[0]",
    "const int u = 1, *const v = &u;|*v",
];

#[rustfmt::skip]
pub const CPP_CONSTANTS: &[&str] = &[
    "|true", "|nullptr", "|twice(1)", "|Number{}", "|Scoped::one", "|static_cast<int>(Scoped::one)",
    "|int(1.5)", "|int{1}", "|Array<int, 2>::size", "|[] { return 1; }()", "|Plain{1}.value", "|{1}", "|{}",
    "int v = 1;|twice(v)", "Number v;|v", "Runtime v;|v", "Array<int, 2> v;|v.size", "constexpr int v = 1;|v",
    "constexpr float v = 1;|v", "constexpr Plain v{1};|v.value", "constexpr int v[] = {1, 2};|v[1]",
    "static const int v = 1;|v", "const auto v = twice(1);|v", "auto v = twice(1);|v",
    "static const int &v = 1;|v", "static const int u = 1; const int &v = u;|v",
];

/// Likewise not for a memory order.
pub const STRICT_CPP_CONSTANTS: &[&str] = &[
    "const int &v = 1;|v",
    "const int u = 1, &v = u;|v",
    "int v = 1;|__builtin_constant_p(v)",
    "int v = 1;|__builtin_constant_p(v) ? v : 1",
    "const int v = 1;|__builtin_constant_p(v) ? v : 1",
];

/// A template's head, its parameters, the argument, and the template arguments of one instance.
pub const IN_TEMPLATES: &[[&str; 4]] = &[
    ["int N", "", "N", "4"],
    ["int N", "", "N", "3"],
    ["int N", "", "N", "17"],
    ["int N", "", "N + 1", "1"],
    ["int N", "", "twice(N)", "2"],
    ["int N", "int v", "v", "1"],
    ["int N", "int v", "N + v", "1"],
    ["int N", "int v", "N ? 4 : v", "1"],
    ["int N", "int v", "N ? 4 : v", "0"],
    ["auto N", "", "N", "4"],
    ["class T", "T v", "v", "int"],
    ["class T", "T v", "v", "f4"],
    ["class T", "T v", "v", "const int *"],
    ["class T", "T v", "v", "Number"],
    ["class T", "const T &v", "v", "x4"],
    ["class T", "T *v", "v", "i4"],
    ["class T", "T v", "v", "Array<float, 4>"],
    ["class T", "", "sizeof(T)", "int"],
    ["class T", "", "T::size", "Array<int, 4>"],
    ["class T", "f4 v", "v", "int"],
    ["class... T", "T... v", "v...", "int, int"],
];
