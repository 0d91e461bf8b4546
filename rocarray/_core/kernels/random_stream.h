// Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and the draws that are the same on every device.
// These use only integer arithmetic and operations whose rounding IEEE 754 fixes, and no math library.

#include "real_math.h"

namespace draw {

struct Block {
    u32 w0, w1, w2, w3;
    RA_INLINE u64 first() const { return u64(w1) << 32 | w0; }
    RA_INLINE u64 second() const { return u64(w3) << 32 | w2; }
};

template <int rounds = 10> RA_INLINE Block philox(Block x, u32 key0, u32 key1) {
    if constexpr (rounds == 0) {
        return x;
    } else {
        const u64 p = u64(0xD2511F53u) * x.w0, q = u64(0xCD9E8D57u) * x.w2;
        const Block mixed{u32(q >> 32) ^ x.w1 ^ key0, u32(q), u32(p >> 32) ^ x.w3 ^ key1, u32(p)};
        return philox<rounds - 1>(mixed, key0 + 0x9E3779B9u, key1 + 0xBB67AE85u);
    }
}

// The blocks that belong to one element. However many it takes, no other element is affected.
struct Stream {
    u64 key, position, taken;

    RA_INLINE Block next() {
        const Block counter{u32(position), u32(position >> 32), u32(taken), u32(taken >> 32)};
        ++taken;
        return philox(counter, u32(key), u32(key >> 32));
    }
    // A GPU also computes lanes that are past the end of an array, on parameters that nobody has checked. So every
    // rejection loop stops at this limit, which valid parameters reach with a probability below 2^-300.
    RA_INLINE bool has_more() const { return taken < 1024; }
    RA_INLINE Stream& borrowed() { return *this; }  // lets an expression pass a temporary to a sampler
};

// A multiple of 2^-24 or 2^-53 in [0, 1). Conversions are from i32, the only ones that every CPU vectorizes.
template <class T> RA_INLINE T fraction(u32 low, u32 high) {
    if constexpr (sizeof(T) == 4) return f32(i32(high >> 8)) * 0x1p-24f;
    else return f64(i32(high >> 1)) * 0x1p-31 + f64(i32((high & 1) << 21 | low >> 11)) * 0x1p-53;
}

// A number in (0, 1). For f32 it has all 64 bits' resolution near 0, so that the tails made from it are not cut short.
template <class T> RA_INLINE T open_fraction(u32 low, u32 high) {
    if constexpr (sizeof(T) == 8) {
        return fraction<f64>(low | 1 << 11, high);
    } else {
        const f32 x = f32(i32(high >> 1)) * 0x1p-31f + f32(i32(low >> 1 | 1)) * 0x1p-62f;
        return x < 1 ? x : 0x1.fffffep-1f;
    }
}

RA_INLINE math::Pair<f64> open_pair(Stream& s) {
    const Block x = s.next();
    return {open_fraction<f64>(x.w0, x.w1), open_fraction<f64>(x.w2, x.w3)};
}

// 1/n + x/(n + 2) + x^2/(n + 4) + ...
template <int n, int terms, class T> RA_INLINE T atanh_series(T x) {
    if constexpr (terms == 1) return T(1.0 / n);
    else return T(1.0 / n) + x * atanh_series<n + 2, terms - 1>(x);
}

// The logarithm of a positive normal number, as twice the atanh of (m - 1) / (m + 1) for m within sqrt(2) of 1.
template <class T> RA_INLINE T portable_log(T x) {
    using Word = traits::Word<T>;
    constexpr int shift = sizeof(T) == 4 ? 23 : 52, bias = sizeof(T) == 4 ? 127 : 1023;
    const Word bits = bit_cast<Word>(x), one = Word(bias) << shift;
    const Word exponent = (bits + one - bit_cast<Word>(T(0.7071067811865476))) >> shift;
    const T m = bit_cast<T>(Word(bits + one - (exponent << shift))), t = (m - 1) / (m + 1);
    return T(i32(exponent) - bias) * T(math::LN2) + 2 * t * atanh_series<1, sizeof(T) == 4 ? 5 : 10>(t * t);
}

// Taylor's series in x^2 for cos x (n = 1), or for sin x / x (n = 2).
template <int n, int terms, class T> RA_INLINE T circular_series(T square) {
    if constexpr (terms == 1) return 1;
    else return 1 - square * T(1.0 / (n * (n + 1))) * circular_series<n + 2, terms - 1>(square);
}

RA_INLINE u64 raw(Stream& s) { return s.next().first(); }

template <class T> RA_INLINE T random(Stream& s) {
    const Block x = s.next();
    return fraction<T>(x.w0, x.w1);
}

template <class T> RA_INLINE T standard_exponential(Stream& s) {
    const Block x = s.next();
    return -portable_log(open_fraction<T>(x.w0, x.w1));
}

// Box and Muller's method. The angle is within one octant, and two spare bits choose among the others.
template <class T> RA_INLINE T standard_normal(Stream& s) {
    constexpr int terms = sizeof(T) == 4 ? 5 : 9;
    const Block x = s.next();
    const T radius = math::sqrt(-2 * portable_log(open_fraction<T>(x.w0, x.w1)));
    const T angle = open_fraction<T>(x.w2 & ~3u, x.w3) * T(math::PI / 4), square = angle * angle;
    const T cosine = circular_series<1, terms>(square), sine = angle * circular_series<2, terms>(square);
    return (x.w2 & 1 ? -radius : radius) * (x.w2 & 2 ? sine : cosine);
}

RA_INLINE f64 uniform(Stream& s, f64 low, f64 high) { return low + (high - low) * random<f64>(s); }
RA_INLINE f64 normal(Stream& s, f64 loc, f64 scale) { return loc + scale * standard_normal<f64>(s); }
RA_INLINE f64 exponential(Stream& s, f64 scale) { return scale * standard_exponential<f64>(s); }
RA_INLINE f64 rayleigh(Stream& s, f64 scale) { return scale * math::sqrt(2 * standard_exponential<f64>(s)); }

RA_INLINE u64 upper_product(u64 a, u64 b) {
    const u64 a0 = u32(a), a1 = a >> 32, b0 = u32(b), b1 = b >> 32;
    const u64 middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + u32(middle);
    return a1 * b1 + (middle >> 32) + (other >> 32);
}

// Lemire's method, which has no bias. Both ends are included, and signed ones are given modulo 2^64.
RA_INLINE u64 integers(Stream& s, u64 low, u64 last) {
    const u64 count = last - low + 1;
    for (;;) {
        const u64 bits = raw(s), rest = bits * count;
        if (count == 0) return low + bits;
        if (rest >= count || rest >= (0 - count) % count) return low + upper_product(bits, count);
    }
}

}  // namespace draw
