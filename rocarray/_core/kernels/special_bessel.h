// Bessel functions of orders 0 and 1, for f32 and f64. Each is a polynomial near 0, once its singular terms are taken
// out, and far from 0 a polynomial in a reciprocal, once its growth or oscillation is.

#include "real_math.h"
#include "special_bessel_fits.h"

namespace special::bessel {

// J and Y, for x >= 4. The phase is in the polynomials, since subtracting it from x would round.
template <int N, class T> RA_INLINE math::Pair<T> oscillation(T x) {
    const T t = 1 / x, cosine = math::cos(x), sine = math::sin(x), root = math::sqrt(x);
    const T re = N ? fits::h1_real(t) : fits::h0_real(t), im = N ? fits::h1_imaginary(t) : fits::h0_imaginary(t);
    return {multiply_add(re, cosine, -im * sine) / root, multiply_add(re, sine, im * cosine) / root};
}

template <int N, class T> RA_INLINE T j_near(T x) {
    const T t = x * x;
    return N ? x / 2 * multiply_add(t, fits::j1_near(t), T(1)) : multiply_add(t, fits::j0_near(t), T(1));
}

template <int N, class T> RA_INLINE T i_near(T x) {
    const T t = x * x;
    return N ? x / 2 * multiply_add(t, fits::i1_near(t), T(1)) : multiply_add(t, fits::i0_near(t), T(1));
}

template <int N, class T> RA_INLINE T j(T x) {
    return math::fabs(x) < 4 ? j_near<N>(x) : (N && x < 0 ? -1 : 1) * oscillation<N>(math::fabs(x)).first;
}

template <int N, class T> RA_INLINE T y(T x) {
    if (x == 0) return -math::infinity<T>();
    if (x >= 4) return oscillation<N>(x).second;
    const T weight = T(2 / math::PI), logarithmic = weight * math::log(x) * j_near<N>(x);
    return N ? multiply_add(x, fits::y1_near(x * x), logarithmic) - weight / x : logarithmic + fits::y0_near(x * x);
}

template <int N, bool SCALED, class T> RA_INLINE T i(T x) {
    const T size = math::fabs(x);
    if (size < 8) return SCALED ? i_near<N>(x) * math::exp(-size) : i_near<N>(x);
    const T scaled = (N ? math::copysign(fits::i1_far(1 / size), x) : fits::i0_far(1 / size)) / math::sqrt(size);
    if (SCALED) return scaled;
    const T root = math::exp(size / 2);  // e^x overflows before the result does
    return scaled * root * root;
}

template <int N, bool SCALED, class T> RA_INLINE T k(T x) {
    if (x == 0) return math::infinity<T>();
    if (x > 1) {
        const T t = 1 / math::sqrt(x), scaled = t * (N ? fits::k1_far(t) : fits::k0_far(t));
        return SCALED ? scaled : scaled * math::exp(-x);
    }
    const T logarithmic = math::log(x) * i_near<N>(x);
    const T plain = N ? multiply_add(x, fits::k1_near(x * x), logarithmic) + 1 / x : fits::k0_near(x * x) - logarithmic;
    return SCALED ? plain * math::exp(x) : plain;
}

template <class T> RA_INLINE T j0(T x) { return j<0>(x); }
template <class T> RA_INLINE T j1(T x) { return j<1>(x); }
template <class T> RA_INLINE T y0(T x) { return y<0>(x); }
template <class T> RA_INLINE T y1(T x) { return y<1>(x); }
template <class T> RA_INLINE T i0(T x) { return i<0, false>(x); }
template <class T> RA_INLINE T i1(T x) { return i<1, false>(x); }
template <class T> RA_INLINE T i0e(T x) { return i<0, true>(x); }
template <class T> RA_INLINE T i1e(T x) { return i<1, true>(x); }
template <class T> RA_INLINE T k0(T x) { return k<0, false>(x); }
template <class T> RA_INLINE T k1(T x) { return k<1, false>(x); }
template <class T> RA_INLINE T k0e(T x) { return k<0, true>(x); }
template <class T> RA_INLINE T k1e(T x) { return k<1, true>(x); }

}  // namespace special::bessel
