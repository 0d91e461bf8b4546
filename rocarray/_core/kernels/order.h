// NumPy's order for sorting. The two zeros are equal, and so are all NaNs, which come after every number.

template <class T> RA_INLINE bool precedes(T a, T b) {
    if constexpr (traits::half<T>) {
        return precedes(widen_half(a), widen_half(b));
    } else if constexpr (traits::complex<T>) {
        // Numbers come first, then those with a NaN in the imaginary part, in the real part, and in both.
        const int a_kind = 2 * (a.re != a.re) + (a.im != a.im), b_kind = 2 * (b.re != b.re) + (b.im != b.im);
        const bool by_parts = precedes(a.re, b.re) | (!precedes(b.re, a.re) & precedes(a.im, b.im));
        return (a_kind < b_kind) | ((a_kind == b_kind) & by_parts);
    } else if constexpr (traits::real<T>) {
        return !(a >= b) & (a == a);
    } else {
        return a < b;
    }
}

// A value that precedes no other.
template <class T> RA_INLINE T last_in_order() {
    if constexpr (traits::complex<T>) return {last_in_order<decltype(T::re)>(), last_in_order<decltype(T::re)>()};
    else if constexpr (traits::real<T> || traits::half<T>) return cast<T>(bit_cast<f32>(0x7fc00000u));
    else if constexpr (traits::signed_integer<T>) return T(~0ull >> (65 - 8 * sizeof(T)));
    else return T(~0ull);
}
