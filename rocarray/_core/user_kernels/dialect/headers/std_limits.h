// <limits>, for the built-in types.

namespace std {

template <class T> struct numeric_limits {
    static constexpr bool is_specialized = __ra::integer<T>, is_integer = is_specialized, is_exact = is_specialized;
    static constexpr bool is_signed = __ra::among<T, char, signed char, short, int, long, long long>;
    static constexpr bool has_infinity = false, has_quiet_NaN = false, is_iec559 = false;
    static constexpr int radix = 2, digits = __ra::same<T, bool> ? 1 : 8 * sizeof(T) - is_signed;
    static constexpr int digits10 = digits * 3 / 10;

    static constexpr T max() {
        static_assert(is_specialized, "std::numeric_limits knows only the built-in types here");
        return __ra::largest_integer<T>;
    }

    static constexpr T min() { return T(-max() * is_signed - is_signed); }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return T(); }
    static constexpr T infinity() { return T(); }
    static constexpr T quiet_NaN() { return T(); }
};

template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

#define __RA_LIMITS(T, bits, decimals, powers, most, least, tiniest, gap)                                    \
    template <> struct numeric_limits<T> {                                                                   \
        static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true, is_iec559 = true;                   \
        static constexpr int radix = 2, digits = bits, digits10 = decimals;                                  \
        static constexpr int max_exponent = powers, min_exponent = 3 - powers;                               \
        static constexpr T max() { return most; }                                                            \
        static constexpr T min() { return least; }                                                           \
        static constexpr T lowest() { return -most; }                                                        \
        static constexpr T denorm_min() { return tiniest; }                                                  \
        static constexpr T epsilon() { return gap; }                                                         \
        static constexpr T infinity() { return __RA_INFINITY; }                                              \
        static constexpr T quiet_NaN() { return __RA_NAN; }                                                  \
    };
__RA_LIMITS(float, 24, 6, 128, 0x1.fffffep127f, 0x1p-126f, 0x1p-149f, 0x1p-23f)
__RA_LIMITS(double, 53, 15, 1024, 0x1.fffffffffffffp1023, 0x1p-1022, 0x1p-1074, 0x1p-52)

}  // namespace std
