// What the kernels of scipy.ndimage share: how an image continues past its ends, and how results are stored.

#ifdef RA_KERNEL
#define RA_UNROLL _Pragma("unroll")
#define RA_ROLLED _Pragma("unroll 1")
#define RA_ACROSS RA_UNROLL  // for the results that one call computes side by side
#else
#define RA_UNROLL
#define RA_ROLLED
// The empty statement keeps GCC from merging turns of an outer loop into this one, after which it does not vectorize.
#define RA_ACROSS asm volatile(""); _Pragma("omp simd")
#endif

// As in ndimage/_arguments.py. Only interpolation knows the last two.
enum Edge : i64 { NEAREST, REFLECT, MIRROR, PERIODIC, FILLED, CUT_OFF, OVERLAPPING };

// The index that stands for one at most a few lengths outside an axis, or -1 if the constant does.
RA_INLINE i64 brought_in(i64 index, i64 length, Edge edge) {
    if (u64(index) < u64(length)) return index;
    if (edge == FILLED) return -1;
    if (edge == NEAREST || length == 1) return index < 0 ? 0 : length - 1;
    const i64 repeated = edge == REFLECT;
    RA_ROLLED do {
        if (edge == PERIODIC) index += index < 0 ? length : -length;
        else index = index < 0 ? -index - repeated : 2 * (length - 1) + repeated - index;
    } while (u64(index) >= u64(length));
    return index;
}

// The same at any distance.
RA_INLINE i64 extended(i64 index, i64 length, Edge edge) {
    if (u64(index + length) >= u64(3 * length) && edge != NEAREST && edge != FILLED && length > 1)
        index %= edge == MIRROR ? 2 * length - 2 : 2 * length;
    return brought_in(index, length, edge);
}

// Takes the last digit off a number in which that digit counts to `base`. GPUs divide far sooner in 32 bits.
RA_INLINE i64 take_digit(i64& number, i64 base) {
    const i64 rest = number < base ? 0 : number >> 32 ? number / base : i64(u32(number) / u32(base));
    const i64 digit = number - rest * base;
    number = rest;
    return digit;
}

RA_INLINE i32 take_digit(i32& number, i32 base) {
    const i32 rest = u32(number) / u32(base), digit = number - rest * base;
    number = rest;
    return digit;
}

// A filter's result is truncated, and a bool is true where a byte would not be zero.
template <class To, class From> RA_INLINE To truncated(From x) {
    if constexpr (traits::same<To, bool>) return cast<u8>(x) != 0;
    else return cast<To>(x);
}

struct Least {
    template <class T> RA_INLINE static T merge(T a, T b) { return b < a ? b : a; }
};
struct Greatest {
    template <class T> RA_INLINE static T merge(T a, T b) { return b > a ? b : a; }
};
