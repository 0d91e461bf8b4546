// Integer intrinsics.

namespace __ra {

// Swaps the bits that `chosen` marks with those `distance` above them.
constexpr u32 swap_bits(u32 x, u32 chosen, int distance) { return (x & chosen) << distance | (x >> distance & chosen); }
constexpr long long joined(u32 low, u32 high) { return u64(high) << 32 | low; }

template <class Part, class T> __RA_INLINE T dot_of_parts(u32 a, u32 b, T sum) {
    constexpr int BITS = 8 * sizeof(Part);
    using Byte = Either<same<T, int>, signed char, unsigned char>;
    for (int i = 0; i < 32 / BITS; i++) sum = u32(sum) + u32(Part(a >> BITS * i) * Byte(b >> 8 * i));
    return sum;
}

}  // namespace __ra

inline namespace __ra_cuda {

__RA_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
__RA_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__RA_INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__RA_INLINE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__RA_INLINE int __ffs(int x) { return x ? __builtin_ctz(x) + 1 : 0; }
__RA_INLINE int __ffsll(long long x) { return x ? __builtin_ctzll(x) + 1 : 0; }

__RA_INLINE unsigned __brev(unsigned x) {
    using __ra::swap_bits;
    return __builtin_bswap32(swap_bits(swap_bits(swap_bits(x, 0x55555555, 1), 0x33333333, 2), 0x0f0f0f0f, 4));
}

__RA_INLINE unsigned long long __brevll(unsigned long long x) { return __ra::joined(__brev(x >> 32), __brev(x)); }

__RA_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= unsigned(__ra::joined(low, high) >> 8 * (selectors >> 4 * i & 7) & 255) << 8 * i;
    return result;
}

// The place of the offset-th set bit, counting up or down from `base`.
inline unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) return mask >> base & 1 ? base : ~0u;
    for (const int step = offset > 0 ? 1 : -1; base < 32; base += step)
        if (mask >> base & 1 && (offset -= step) == 0) return base;
    return ~0u;
}

#define __RA_FUNNEL(name, shifted)                                        \
    __RA_INLINE unsigned name(unsigned low, unsigned high, unsigned by) { \
        return __ra::u64(__ra::joined(low, high)) shifted;                \
    }
__RA_FUNNEL(__funnelshift_l, << (by & 31) >> 32) __RA_FUNNEL(__funnelshift_lc, << (by < 32 ? by : 32) >> 32)
__RA_FUNNEL(__funnelshift_r, >> (by & 31)) __RA_FUNNEL(__funnelshift_rc, >> (by < 32 ? by : 32))

__RA_INLINE int __mul24(int a, int b) { return unsigned(int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8); }
__RA_INLINE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__RA_INLINE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__RA_INLINE unsigned __umulhi(unsigned a, unsigned b) { return __ra::u64(a) * b >> 32; }
__RA_INLINE long long __mul64hi(long long a, long long b) { return __int128(a) * b >> 64; }
__RA_INLINE __ra::u64 __umul64hi(__ra::u64 a, __ra::u64 b) { return (unsigned __int128)a * b >> 64; }
__RA_INLINE int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
__RA_INLINE int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
__RA_INLINE unsigned __uhadd(unsigned a, unsigned b) { return (__ra::u64(a) + b) >> 1; }
__RA_INLINE unsigned __urhadd(unsigned a, unsigned b) { return (__ra::u64(a) + b + 1) >> 1; }
__RA_INLINE unsigned __sad(int a, int b, unsigned sum) { return sum + (a < b ? unsigned(b) - a : unsigned(a) - b); }
__RA_INLINE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a < b ? b - a : a - b); }

#define __RA_DOT(name, Part, T, shift) \
    __RA_INLINE T name(T a, T b, T sum) { return __ra::dot_of_parts<Part>(a, unsigned(b) >> shift, sum); }
__RA_DOT(__dp4a, signed char, int, 0) __RA_DOT(__dp4a, unsigned char, unsigned, 0)
__RA_DOT(__dp2a_lo, short, int, 0) __RA_DOT(__dp2a_lo, unsigned short, unsigned, 0)
__RA_DOT(__dp2a_hi, short, int, 16) __RA_DOT(__dp2a_hi, unsigned short, unsigned, 16)

}  // namespace __ra_cuda
