//! Expressions, and the readings of those that have two.

use super::{C, HIP, OPENCL, Unit, check};

#[test]
fn operators() {
    let cases = r#"
        a = b += c ? a, b : c = 1 ==> (a = (b += (c ? (a , b) : (c = 1))))
        a || b && c | a ^ b & c == a < b <=> c << a + b * c .* a
            ==> (a || (b && (c | (a ^ (b & (c == (a < (b <=> (c << (a + (b * (c .* a))))))))))))
        a - b - c >> 1 >= 2, a >>= 1 ==> (((((a - b) - c) >> 1) >= 2) , (a >>= 1))
        not a and b or compl c bitand a ==> (((! a) && b) || ((~ c) & a))
        -*&a++ + !--b[1]->x.y(1, 2) ?: c ==> (((- (* (& (a ++)))) + (! (-- b[1]->x.y(1, 2)))) ? : c)
        sizeof a + sizeof(a) + sizeof(int[2]) + alignof(int) + sizeof(a)[1] + sizeof(missing)
            ==> (((((sizeof(=a) + sizeof(=paren(a))) + sizeof([2]Int)) + alignof(Int)) + sizeof(=paren(a)[1])) + sizeof(missing))
        new (a) int *[2]{1}, ::delete[] b, throw c, noexcept(a)
            ==> (((new(a; [2]*Int {1}) , delete(b)) , throw(c)) , noexcept(a))
        k<1><<<a, b >> 1>>>(c) ==> launch(k<=1>; a, (b >> 1); c)
        k<<<a, t<int>>>>(c) ==> launch(k; a, t<Int>; c)
        static_cast<const int &>(a) + unsigned(b) + decltype(a){}
            ==> ((Static(&const Int, a) + make(UnsignedInt (b))) + make(decltype(a) {}))
        __builtin_bit_cast(float, a) + __is_same(int *, T) + __builtin_offsetof(T, x.y[1]) + __builtin_convertvector(a, T)
            ==> (((__builtin_bit_cast!(Float, =a) + __is_same!(*Int, T)) + offsetof(T, .x.y[1])) + __builtin_convertvector!(=a, T))
        a.~T(), a.operator()(1), operator>>(a, b), a->T::f()
            ==> (((a.<destructor>() , a.((1)) , >>(a, b)) , a->T::f())
    "#;
    check(HIP, Unit::Expression, "int a, b, c;", cases);
}

#[test]
fn literals() {
    let cases = r#"
        f(0, 017, 0b11, 1'000u, 2147483648, 0x80000000, 1ll, 1UL, 0xffffffffffffffff)
            ==> f(0, 15, 3, 1000UnsignedInt, 2147483648Long, 2147483648UnsignedInt, 1LongLong, 1UnsignedLong, 18446744073709551615UnsignedLong)
        f(1., .5f, 1e3L, 0x1.8p1, 0x1p-1074, 1.5f16, 08.5)
            ==> f(1.0Double, 0.5Float, 1000.0LongDouble, 3.0Double, 5e-324Double, 1.5Float16, 8.5Double)
        f('a', '\n', '\xff', 'ab', L'x', u8'a', true, nullptr)
            ==> f(97Char, 10Char, 18446744073709551615Char, 24930, 120WideChar, 97Char8, 1Bool, null)
        f("a\t" "\x41\101\u00e9", R"x(a\n)")x") ==> f("a\tAA\xc3\xa9", "a\\n)\"")
        f(1_I, 0x1f_I, 1.5_h, "a"_s)
            ==> f(_I[1](1UnsignedLongLong), _I[0x1f](31UnsignedLongLong), _h[1.5](1.5LongDouble), _s["a"]("a"))
        f(99999999999999999999, "%" PRIu64 "\n") ==> f(?expr, ?expr)
    "#;
    check(HIP, Unit::Expression, "", cases);
}

#[test]
fn less_or_template() {
    let cases = r#"
        f(a < b, c > (a)) ==> f((a < b), (c > paren(a)))
        f(t < b, c > (a)) ==> f(t<b, c>(a))
        t<t<1>(2)>(3) < 4 ==> (t<=t<=1>(2)>(3) < 4)
        s.n < 1 && b > (c) ==> ((s.n < 1) && (b > paren(c)))
        s.get<1>() + s.template other<2>(3) ==> (s.get<=1>() + s.other<=2>(3))
        missing<int>(a) + missing::v<1, 2> + missing<a || b, c>()
            ==> ((missing<Int>(a) + missing::v<=1, =2>) + missing<=(a || b), c>())
        missing < a && b > c ==> ((missing < a) && (b > c))
        missing < a >> b ==> (missing < (a >> b))
    "#;
    check(
        HIP,
        Unit::Expression,
        "int a, b, c; template <int> int t(int); struct S { int n; template <int> int get(); } s;",
        cases,
    );
}

#[test]
fn cast_or_parentheses() {
    let cases = r#"
        (T)(v) + (v)(v) ==> (CStyle(T, paren(v)) + paren(v)(v))
        (T) - v + (v) - v ==> ((CStyle(T, (- v)) + paren(v)) - v)
        (T) * v + (v) & v ==> ((CStyle(T, (* v)) + paren(v)) & v)
        (T()) + (T(v)) + (T{}) + (int(v) + 1)
            ==> (((paren(T()) + paren(T(v))) + paren(make(T {}))) + paren((make(Int (v)) + 1)))
        (missing)v + (missing *)(v) + (missing) - v + (missing)(v) + (uint8_t)(v)
            ==> (((((CStyle(missing, v) + CStyle(*missing, paren(v))) + paren(missing)) - v) + paren(missing)(v)) + CStyle(uint8_t, paren(v)))
        (T){1}.x + (void (*)(int))v ==> (make(T {1}).x + CStyle(*fn(_: Int) -> Void, v))
    "#;
    check(HIP, Unit::Expression, "struct T; int v;", cases);
}

#[test]
fn lambdas_and_packs() {
    let cases = r#"
        [] {} ==> [] fn _() const -> auto {}
        [&, a = 1, &b = c, this]<int N>(auto x, int y = N < 2) mutable noexcept -> int { return x < y; }
            ==> [let a: auto = 1, let b: &auto = c] <N: Int, auto:1> &_ =a &b &this fn _(x: auto:1, y: Int = (N < 2)) noexcept(1Bool) -> Int {return (x < y);}
        [=] __attribute__((device)) (auto... xs) constexpr { return f(xs...) + sizeof...(xs); }
            ==> [] <...auto:1> constexpr device =_ fn _(...xs: auto:1) const -> auto {return (f(xs...) + sizeof...(xs));}
        (a + ...) + (... && b) + (f(c), ..., d) + (e >> ...)
            ==> (((fold(+; a;) + fold(&&;; b)) + fold(,; f(c); d)) + fold(>>; e;))
        T{.a = 1, .b{2}, [] {}, c...} ==> make(T {.a = 1, .b = {2}, [] fn _() const -> auto {}, c...})
    "#;
    check(HIP, Unit::Expression, "", cases);
}

#[test]
fn c_extensions() {
    let cases = r#"
        ({ int T = 1; T * v; }) + (T) * v ==> (({let T: Int = 1; (T * v);}) + CStyle(T, (* v)))
        (struct s){.a.b = 1, [2 ... 3] = {4}, c: 5}
            ==> make(Struct s {.a = .b = 1, [(2 ... 3)] = {4}, .c = 5})
        _Generic(v, T *: 1, default: 'a') ==> generic(v, *T: 1, : 97)
        __extension__ __real__ v + &&label + __builtin_va_arg(v, T) + v.T
            ==> ((((__real__ v) + (&& label)) + __builtin_va_arg!(=v, T)) + v.T)
    "#;
    check(C, Unit::Expression, "typedef int T; int v;", cases);
}

#[test]
fn opencl() {
    let cases = r#"
        (float4)(1, (float4)(v), v.xy).s01 + (int)(1, 2)
            ==> (make(float4 (1, CStyle(float4, paren(v)), v.xy)).s01 + CStyle(Int, paren((1 , 2))))
        (global int *)v + vec_step(float4) + __builtin_astype(v, float4) + 1.0h
            ==> (((CStyle(*Global Int, v) + vec_step!(float4)) + __builtin_astype!(=v, float4)) + 1.0Half)
        ^(int x) { return x; } ==> [] =_ fn _(x: Int) -> auto {return x;}
    "#;
    check(OPENCL, Unit::Expression, "typedef float float4; int v;", cases);
}
