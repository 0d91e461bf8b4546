// What half and bfloat16 share: a 16-bit float, and a pair of them.
//
// Arithmetic is done in float and rounded, which gives the correctly rounded result. The functions are friends, so
// their bodies are compiled only when called. A Format has widen() and narrow(), between its bits and float.

#include "rounding.h"
#include "vectors.h"
#include "atomics.h"

namespace __ra {

struct alignas(2) RawNarrow {
    u16 x;
};

struct alignas(4) RawPair {
    u16 x, y;
};

// Calls a macro with the name of each function for one value, its name for a pair, and its definition.
#define __RA_NARROW_UNARY(each)                                                                     \
    each(__hneg, __hneg2, -a) each(__habs, __habs2, ::fabsf(a)) each(hsqrt, h2sqrt, ::sqrtf(a))     \
    each(hrsqrt, h2rsqrt, ::rsqrtf(a)) each(hrcp, h2rcp, 1 / a) each(hexp, h2exp, ::expf(a))        \
    each(hexp2, h2exp2, ::exp2f(a)) each(hexp10, h2exp10, ::exp10f(a)) each(hlog, h2log, ::logf(a)) \
    each(hlog2, h2log2, ::log2f(a)) each(hlog10, h2log10, ::log10f(a)) each(hsin, h2sin, ::sinf(a)) \
    each(hcos, h2cos, ::cosf(a)) each(htanh, h2tanh, ::tanhf(a)) each(hceil, h2ceil, ::ceilf(a))    \
    each(hfloor, h2floor, ::floorf(a)) each(hrint, h2rint, ::rintf(a)) each(htrunc, h2trunc, ::truncf(a))
#define __RA_NARROW_BINARY(each)                                                                             \
    each(__hadd, __hadd2, a + b) each(__hsub, __hsub2, a - b) each(__hmul, __hmul2, a * b)                   \
    each(__hadd_rn, __hadd2_rn, a + b) each(__hsub_rn, __hsub2_rn, a - b) each(__hmul_rn, __hmul2_rn, a * b) \
    each(__hadd_sat, __hadd2_sat, saturated(a + b)) each(__hsub_sat, __hsub2_sat, saturated(a - b))          \
    each(__hmul_sat, __hmul2_sat, saturated(a * b)) each(__hdiv, __h2div, a / b)                             \
    each(__hmax, __hmax2, ::fmaxf(a, b)) each(__hmin, __hmin2, ::fminf(a, b))                                \
    each(__hmax_nan, __hmax2_nan, a != a || a > b ? a : b) each(__hmin_nan, __hmin2_nan, a != a || a < b ? a : b)
#define __RA_NARROW_TESTS(each)                                                                                  \
    each(eq, a == b) each(ne, a < b || a > b) each(lt, a < b) each(le, a <= b) each(gt, a > b) each(ge, a >= b)  \
    each(equ, !(a < b || a > b)) each(neu, a != b) each(ltu, !(a >= b)) each(leu, !(a > b)) each(gtu, !(a <= b)) \
    each(geu, !(a < b))

// NVRTC's shuffles and hinted loads take only its own types. Elsewhere they take any.
#ifdef __RA_NVIDIA
#define __RA_NARROW_SHUFFLE(N, name)                                                                     \
    friend N name(unsigned mask, N value, int by, int width = 32) {                                      \
        return __ra::bit_cast<N>(Bits<N>(::name(mask, u32(__ra::bit_cast<Bits<N>>(value)), by, width))); \
    }
#define __RA_NARROW_LOAD(N, name) friend N name(const N* at) { return __ra::bit_cast<N>(::name((const Bits<N>*)at)); }
#define __RA_NARROW_MOVES(N)                                                         \
    __RA_NARROW_SHUFFLE(N, __shfl_sync) __RA_NARROW_SHUFFLE(N, __shfl_up_sync)       \
    __RA_NARROW_SHUFFLE(N, __shfl_down_sync) __RA_NARROW_SHUFFLE(N, __shfl_xor_sync) \
    __RA_NARROW_LOAD(N, __ldg) __RA_NARROW_LOAD(N, __ldca) __RA_NARROW_LOAD(N, __ldcg) __RA_NARROW_LOAD(N, __ldcs)
#else
#define __RA_NARROW_MOVES(N)
#endif

__RA_INLINE float saturated(float x) { return x > 0 ? ::fminf(x, 1) : 0; }

template <class Format> struct Narrow {
    u16 __x;

    Narrow() = default;
    constexpr Narrow(RawNarrow raw) : __x(raw.x) {}
    template <class T, If<number<T>> = 0> Narrow(T value) : __x(Format::narrow(to_odd_float(value))) {}
    template <class Other> explicit Narrow(Narrow<Other> other) : Narrow(float(other)) {}
    template <class T, If<same<T, RawNarrow>> = 0> operator T() const { return {__x}; }
    operator float() const { return Format::widen(__x); }

    template <class T> static Narrow rounded(T exact, Direction direction) {
        const float value = to_odd_float(exact);
        const u16 nearest = Format::narrow(value);
        return RawNarrow{redirect(nearest, compare(value, Format::widen(nearest)), direction)};
    }

    // With any other type, the value converts to float and the built-in operator applies.
#define __RA_OPERATOR(op)                                                                                            \
    template <class T, If<same<T, Narrow>> = 0> friend Narrow operator op(T a, T b) { return float(a) op float(b); } \
    template <class T> Narrow& operator op##=(T b) { return *this = float(*this) op b; }
    __RA_OPERATOR(+) __RA_OPERATOR(-) __RA_OPERATOR(*) __RA_OPERATOR(/)
#undef __RA_OPERATOR
    Narrow operator-() const { return RawNarrow{u16(__x ^ 0x8000)}; }
    Narrow operator+() const { return *this; }
    Narrow& operator++() { return *this += 1; }
    Narrow& operator--() { return *this -= 1; }
    Narrow operator++(int) { const Narrow old = *this; return ++*this, old; }
    Narrow operator--(int) { const Narrow old = *this; return --*this, old; }

#define __RA_ONE(name, paired, value) friend Narrow name(Narrow x) { const float a = x; return value; }
#define __RA_TWO(name, paired, value) friend Narrow name(Narrow x, Narrow y) { const float a = x, b = y; return value; }
#define __RA_HOLDS(name, value) friend bool __h##name(Narrow x, Narrow y) { const float a = x, b = y; return value; }
    __RA_NARROW_UNARY(__RA_ONE) __RA_NARROW_BINARY(__RA_TWO) __RA_NARROW_TESTS(__RA_HOLDS) __RA_NARROW_MOVES(Narrow)
#undef __RA_ONE
#undef __RA_TWO
#undef __RA_HOLDS

    friend Narrow __hfma(Narrow a, Narrow b, Narrow c) { return Format::multiply_add(a.__x, b.__x, c.__x); }
    friend Narrow __hfma_sat(Narrow a, Narrow b, Narrow c) { return saturated(__hfma(a, b, c)); }
    friend Narrow __hfma_relu(Narrow a, Narrow b, Narrow c) { return __hmax_nan(__hfma(a, b, c), Narrow(0)); }
    friend bool __hisnan(Narrow a) { return float(a) != float(a); }
    friend int __hisinf(Narrow a) { return ::isinf(float(a)) ? compare(float(a), 0.0f) : 0; }

    template <class T, If<same<T, Narrow>> = 0> friend Narrow atomicAdd(T* at, If<true, T> value) {
        return atomic_update(at, [=](Narrow old) { return old + value; });
    }
};

// One rounding: the product is exact in double, and so is the sum wherever it could be near a tie.
template <class Format> __RA_INLINE float wide_multiply_add(u16 a, u16 b, u16 c) {
    return to_odd_float(double(Format::widen(a)) * Format::widen(b) + Format::widen(c));
}

template <class Format> struct alignas(4) Pair {
    using One = Narrow<Format>;
    One x, y;

    Pair() = default;
    constexpr Pair(One x, One y) : x(x), y(y) {}
    constexpr Pair(RawPair raw) : x(RawNarrow{raw.x}), y(RawNarrow{raw.y}) {}
    operator RawPair() const { return {x.__x, y.__x}; }

#define __RA_OPERATOR(op)                                                        \
    friend Pair operator op(Pair a, Pair b) { return {a.x op b.x, a.y op b.y}; } \
    Pair& operator op##=(Pair b) { return *this = *this op b; }
    __RA_OPERATOR(+) __RA_OPERATOR(-) __RA_OPERATOR(*) __RA_OPERATOR(/)
#undef __RA_OPERATOR
    Pair operator-() const { return {-x, -y}; }
    Pair operator+() const { return *this; }

#define __RA_ONE(name, paired, value) friend Pair paired(Pair a) { return {name(a.x), name(a.y)}; }
#define __RA_TWO(name, paired, value) friend Pair paired(Pair a, Pair b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define __RA_THREE(name, paired) \
    friend Pair paired(Pair a, Pair b, Pair c) { return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)}; }
#define __RA_HOLDS(name, value)                                                                      \
    __RA_TWO(__h##name, __h##name##2, )                                                              \
    friend bool __hb##name##2(Pair a, Pair b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
    friend u32 __h##name##2_mask(Pair a, Pair b) {                                                   \
        return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000;                     \
    }
#define __RA_COMPARE(op, test) friend bool operator op(Pair a, Pair b) { return test(a, b); }
    __RA_NARROW_UNARY(__RA_ONE) __RA_NARROW_BINARY(__RA_TWO) __RA_NARROW_TESTS(__RA_HOLDS) __RA_NARROW_MOVES(Pair)
    __RA_ONE(__hisnan, __hisnan2, )
    __RA_THREE(__hfma, __hfma2) __RA_THREE(__hfma_sat, __hfma2_sat) __RA_THREE(__hfma_relu, __hfma2_relu)
    __RA_COMPARE(==, __hbeq2) __RA_COMPARE(!=, __hbneu2) __RA_COMPARE(<, __hblt2) __RA_COMPARE(<=, __hble2)
    __RA_COMPARE(>, __hbgt2) __RA_COMPARE(>=, __hbge2)

    friend float __low2float(Pair a) { return a.x; }
    friend float __high2float(Pair a) { return a.y; }
    friend Pair __lowhigh2highlow(Pair a) { return {a.y, a.x}; }

    friend Pair atomicAdd(Pair* at, Pair value) {
        return atomic_update(at, [=](Pair old) { return old + value; });
    }
};

}  // namespace __ra

// The conversions, whose names hold the format's.
#define __RA_NARROW_FROM(suffix, direction, name, One, T) \
    __RA_INLINE One name##suffix(T x) { return One::rounded(x, direction); }
#define __RA_NARROW_TO(suffix, direction, name, One, T) \
    __RA_INLINE T name##suffix(One x) { return __ra::to_integer<T>(float(x), direction); }
#define __RA_NARROW_INTEGER(to, from, One, T) \
    __RA_DIRECTIONS(__RA_NARROW_TO, to, One, T) __RA_DIRECTIONS(__RA_NARROW_FROM, from, One, T)
#define __RA_NARROW_CONVERSIONS(format, One, Two)                                          \
    __RA_DIRECTIONS(__RA_NARROW_FROM, __float2##format, One, float)                        \
    __RA_NARROW_INTEGER(__##format##2short, __short2##format, One, short)                  \
    __RA_NARROW_INTEGER(__##format##2ushort, __ushort2##format, One, unsigned short)       \
    __RA_NARROW_INTEGER(__##format##2int, __int2##format, One, int)                        \
    __RA_NARROW_INTEGER(__##format##2uint, __uint2##format, One, unsigned)                 \
    __RA_NARROW_INTEGER(__##format##2ll, __ll2##format, One, long long)                    \
    __RA_NARROW_INTEGER(__##format##2ull, __ull2##format, One, unsigned long long)         \
    __RA_INLINE One __float2##format(float x) { return x; }                                \
    __RA_INLINE One __double2##format(double x) { return x; }                              \
    __RA_INLINE float __##format##2float(One x) { return x; }                              \
    __RA_INLINE short __##format##_as_short(One x) { return x.__x; }                       \
    __RA_INLINE unsigned short __##format##_as_ushort(One x) { return x.__x; }             \
    __RA_INLINE One __ushort_as_##format(unsigned short x) { return __ra::RawNarrow{x}; }  \
    __RA_INLINE One __short_as_##format(short x) { return __ra::RawNarrow{__ra::u16(x)}; } \
    __RA_INLINE Two make_##format##2(One x, One y) { return {x, y}; }                      \
    __RA_INLINE Two __halves2##format##2(One x, One y) { return {x, y}; }                  \
    __RA_INLINE Two __##format##2##format##2(One x) { return {x, x}; }                     \
    __RA_INLINE Two __float2##format##2_rn(float x) { return {x, x}; }                     \
    __RA_INLINE Two __floats2##format##2_rn(float x, float y) { return {x, y}; }           \
    __RA_INLINE Two __float22##format##2_rn(float2 v) { return {v.x, v.y}; }               \
    __RA_INLINE float2 __##format##22float2(Two v) { return {v.x, v.y}; }                  \
    __RA_INLINE One __low2##format(Two v) { return v.x; }                                  \
    __RA_INLINE One __high2##format(Two v) { return v.y; }                                 \
    __RA_INLINE Two __low2##format##2(Two v) { return {v.x, v.x}; }                        \
    __RA_INLINE Two __high2##format##2(Two v) { return {v.y, v.y}; }                       \
    __RA_INLINE Two __lows2##format##2(Two a, Two b) { return {a.x, b.x}; }                \
    __RA_INLINE Two __highs2##format##2(Two a, Two b) { return {a.y, b.y}; }
