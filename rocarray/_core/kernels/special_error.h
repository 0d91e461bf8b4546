// The error function's relatives and the normal distribution, for f32 and f64.

#include "special_math.h"
#include "special_error_fits.h"

namespace special::error {

constexpr f64 ROOT_2 = 1.4142135623730951;

template <class T> RA_INLINE T erf(T x) { return special::erf(x); }
template <class T> RA_INLINE T erfc(T x) { return special::erfc(x); }

// exp(scale x^2), for a scale that is a power of two. The square's rounding error would be magnified by x^2.
template <class T> RA_INLINE T gaussian(T x, T scale) {
    const T size = math::minimum(math::fabs(x), T(64)), square = size * size;
    return math::exp(scale * square) * (1 + scale * math::fma(size, size, -square));
}

template <class T> RA_INLINE T erfcx_of_magnitude(T x) {
    const T size = math::fabs(x), t = math::is_inf(x) ? 1 : size / (size + 4);
    return multiply_add(t, fits::scaled(t), T(0.5)) / (size + T(0.5));
}

template <class T> RA_INLINE T erfcx(T x) {
    const T mirrored = erfcx_of_magnitude(x);
    return x < 0 ? 2 * gaussian(x, T(1)) - mirrored : mirrored;
}

// The normal distribution's mass beyond |x|, over exp(-x^2 / 2). Unlike erfc, it does not mind x / sqrt(2) rounded.
template <class T> RA_INLINE T scaled_tail(T x) { return erfcx_of_magnitude(x * T(ROOT_2 / 2)) / 2; }

template <class T> RA_INLINE T ndtr(T x) {
    const T tail = scaled_tail(x) * gaussian(x, T(-0.5));
    return x < 0 ? tail : 1 - tail;
}

template <class T> RA_INLINE T log_ndtr(T x) {
    const T scaled = scaled_tail(x);
    return x < 0 ? math::log(scaled) - x / 2 * x : math::log1p(-scaled * gaussian(x, T(-0.5)));
}

// erfinv(x), given also q = 1 - |x|, which holds the digits that x has lost when it is near 1 or -1.
template <class T> RA_INLINE T inverse(T x, T q) {
    const T t = -math::log(q * (2 - q));
    if (t < T(6.25)) return x * fits::centre(t);
    const T w = -math::log(q);
    return math::copysign(q == 0 ? w : math::sqrt(w) * fits::tail(math::log(w)), x);
}

template <class T> RA_INLINE T erfinv(T x) { return inverse(x, 1 - math::fabs(x)); }
template <class T> RA_INLINE T erfcinv(T q) { return inverse(1 - q, math::minimum(q, 2 - q)); }
template <class T> RA_INLINE T ndtri(T p) { return T(ROOT_2) * inverse(2 * p - 1, 2 * math::minimum(p, 1 - p)); }

}  // namespace special::error
