// Functions of thrust::complex. The inverse functions follow Kahan, so that the sign of a zero picks the side of a cut.

#include "complex.h"

inline namespace __ra_cuda {
namespace thrust {

__RA_COMPLEX T real(complex<T> z) { return z.real(); }
__RA_COMPLEX T imag(complex<T> z) { return z.imag(); }
__RA_COMPLEX T abs(complex<T> z) { return ::hypot(z.real(), z.imag()); }
__RA_COMPLEX T arg(complex<T> z) { return ::atan2(z.imag(), z.real()); }
__RA_COMPLEX T norm(complex<T> z) { return z.real() * z.real() + z.imag() * z.imag(); }
__RA_COMPLEX complex<T> conj(complex<T> z) { return {z.real(), -z.imag()}; }
__RA_COMPLEX complex<T> rint(complex<T> z) { return {::rint(z.real()), ::rint(z.imag())}; }
__RA_COMPLEX bool isnan(complex<T> z) { return ::isnan(z.real()) || ::isnan(z.imag()); }
__RA_COMPLEX bool isinf(complex<T> z) { return ::isinf(z.real()) || ::isinf(z.imag()); }
__RA_COMPLEX bool isfinite(complex<T> z) { return ::isfinite(z.real()) && ::isfinite(z.imag()); }
__RA_COMPLEX complex<T> min(complex<T> a, complex<T> b) { return isnan(b) || b < a ? b : a; }
__RA_COMPLEX complex<T> max(complex<T> a, complex<T> b) { return isnan(b) || a < b ? b : a; }
__RA_COMPLEX complex<T> proj(complex<T> z) { return isinf(z) ? complex<T>(abs(z), ::copysign(T(0), z.imag())) : z; }

template <class T, class U = T, class R = decltype(T() * U())> __RA_INLINE complex<R> polar(T size, U angle = U()) {
    return {size * ::cos(R(angle)), size * ::sin(R(angle))};
}

__RA_COMPLEX complex<T> exp(complex<T> z) {
    if (z.imag() == 0) return {::exp(z.real()), z.imag()};
    if (!(z.real() > 80)) return polar(::exp(z.real()), z.imag());
    const T root = ::exp(z.real() / 2);  // the whole may overflow where the parts do not
    return polar(root, z.imag()) * root;
}

__RA_COMPLEX complex<T> log(complex<T> z) {
    const T size = abs(z), large = ::fmax(::fabs(z.real()), ::fabs(z.imag()));
    const T small = ::fmin(::fabs(z.real()), ::fabs(z.imag()));
    const bool near_one = size > T(0.7) && size < T(1.4);
    return {near_one ? ::log1p((large - 1) * (large + 1) + small * small) / 2 : ::log(size), arg(z)};
}

__RA_COMPLEX complex<T> log10(complex<T> z) { return log(z) * T(0.4342944819032518); }

__RA_COMPLEX complex<T> sqrt(complex<T> z) {
    if (::isinf(z.imag())) return {::fabs(z.imag()), z.imag()};
    const T scale = ::fabs(z.real()) > 1 || ::fabs(z.imag()) > 1 ? T(0.25) : T(4);
    const T large = ::sqrt((::fabs(z.real() * scale) + abs(z * scale)) / 2) * (scale < 1 ? 2 : T(0.5));
    const T small = large == 0 ? 0 : ::fabs(z.imag()) / large / 2;
    return {z.real() < 0 ? small : large, ::copysign(z.real() < 0 ? large : small, z.imag())};
}

__RA_MIXED complex<R> pow(complex<T> a, complex<U> b) {
    if (b == 0) return R(1);
    if (a == 0 && b.real() > 0) return R(0);
    if (b.imag() != 0 || b.real() != ::rint(b.real()) || ::fabs(b.real()) > 100) return exp(log(complex<R>(a)) * b);
    complex<R> power(1), factor(a);
    for (int n = int(::fabs(b.real())); n; n /= 2, factor *= factor)
        if (n % 2) power *= factor;
    return b.real() < 0 ? 1 / power : power;
}

__RA_MIXED complex<R> pow(complex<T> a, U b) { return pow(a, complex<R>(b)); }
__RA_MIXED complex<R> pow(U a, complex<T> b) { return pow(complex<R>(a), b); }

__RA_COMPLEX complex<T> sinh(complex<T> z) {
    return {::sinh(z.real()) * ::cos(z.imag()), z.imag() == 0 ? z.imag() : ::cosh(z.real()) * ::sin(z.imag())};
}

__RA_COMPLEX complex<T> cosh(complex<T> z) {
    return {::cosh(z.real()) * ::cos(z.imag()), z.imag() == 0 ? z.imag() : ::sinh(z.real()) * ::sin(z.imag())};
}

__RA_COMPLEX complex<T> tanh(complex<T> z) {
    const T x = z.real(), y = z.imag();
    if (::fabs(x) > 20) return {::copysign(T(1), x), 4 * ::sin(y) * ::cos(y) * ::exp(-2 * ::fabs(x))};
    const T size = ::sinh(x) * ::sinh(x) + ::cos(y) * ::cos(y);
    return {::sinh(x) * ::cosh(x) / size, ::sin(y) * ::cos(y) / size};
}

__RA_COMPLEX complex<T> asin(complex<T> z) {
    const complex<T> a = sqrt(1 - z), b = sqrt(1 + z);
    return {::atan2(z.real(), (a * b).real()), ::asinh((conj(a) * b).imag())};
}

__RA_COMPLEX complex<T> acos(complex<T> z) {
    const complex<T> a = sqrt(1 - z), b = sqrt(1 + z);
    return {2 * ::atan2(a.real(), b.real()), ::asinh((conj(b) * a).imag())};
}

__RA_COMPLEX complex<T> acosh(complex<T> z) {
    const complex<T> a = sqrt(z - 1), b = sqrt(z + 1);
    return {::asinh((conj(a) * b).real()), 2 * ::atan2(a.imag(), b.real())};
}

__RA_COMPLEX complex<T> atanh(complex<T> z) {
    const T x = ::fabs(z.real()), y = z.imag(), distance = ::hypot(1 - x, y);
    return {::copysign(::log1p(4 * x / distance / distance) / 4, z.real()),
            ::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

// f(z) = -i g(iz)
#define __RA_TURNED(f, g)                                        \
    __RA_COMPLEX complex<T> f(complex<T> z) {                    \
        const complex<T> w = g(complex<T>(-z.imag(), z.real())); \
        return {w.imag(), -w.real()};                            \
    }
__RA_TURNED(sin, sinh) __RA_TURNED(tan, tanh) __RA_TURNED(asinh, asin) __RA_TURNED(atan, atanh)
__RA_COMPLEX complex<T> cos(complex<T> z) { return cosh(complex<T>(-z.imag(), z.real())); }

}  // namespace thrust
}  // namespace __ra_cuda
