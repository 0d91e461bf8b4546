// thrust::complex and its arithmetic.

#include "math.h"

inline namespace __ra_cuda {
namespace thrust {

template <class T> class alignas(2 * sizeof(T)) complex {
public:
    using value_type = T;

    complex() = default;
    constexpr complex(T re, T im = T()) : re_(re), im_(im) {}
    template <class U> constexpr complex(const complex<U>& z) : re_(T(z.real())), im_(T(z.imag())) {}

    constexpr T real() const { return re_; }
    constexpr T imag() const { return im_; }
    T real() const volatile { return re_; }
    T imag() const volatile { return im_; }
    void real(T re) { re_ = re; }
    void imag(T im) { im_ = im; }

    template <class U> complex& operator+=(const U& b) { return *this = *this + b; }
    template <class U> complex& operator-=(const U& b) { return *this = *this - b; }
    template <class U> complex& operator*=(const U& b) { return *this = *this * b; }
    template <class U> complex& operator/=(const U& b) { return *this = *this / b; }

private:
    T re_, im_;
};

// With a real operand of any type that multiplies with T, R is the type of the product.
#define __RA_MIXED template <class T, class U, class R = decltype(T() * U()), __ra::If<__ra::number<R>> = 0> __RA_INLINE
#define __RA_COMPLEX template <class T> __RA_INLINE

__RA_COMPLEX complex<T> operator+(complex<T> a) { return a; }
__RA_COMPLEX complex<T> operator-(complex<T> a) { return {-a.real(), -a.imag()}; }
__RA_MIXED complex<R> operator+(complex<T> a, complex<U> b) { return {a.real() + b.real(), a.imag() + b.imag()}; }
__RA_MIXED complex<R> operator-(complex<T> a, complex<U> b) { return {a.real() - b.real(), a.imag() - b.imag()}; }

__RA_MIXED complex<R> operator*(complex<T> a, complex<U> b) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// Smith's method: dividing through by the larger part of b keeps |b|^2 from overflowing.
__RA_MIXED complex<R> operator/(complex<T> a, complex<U> b) {
    const R x = a.real(), y = a.imag(), u = b.real(), v = b.imag();
    if (v == 0) return {x / u, y / u};
    const bool wide = (u < 0 ? -u : u) >= (v < 0 ? -v : v);
    const R ratio = wide ? v / u : u / v, size = wide ? u + v * ratio : v + u * ratio;
    return {(wide ? x + y * ratio : x * ratio + y) / size, (wide ? y - x * ratio : y * ratio - x) / size};
}

__RA_MIXED complex<R> operator+(complex<T> a, U b) { return {a.real() + b, a.imag()}; }
__RA_MIXED complex<R> operator-(complex<T> a, U b) { return {a.real() - b, a.imag()}; }
__RA_MIXED complex<R> operator*(complex<T> a, U b) { return {a.real() * b, a.imag() * b}; }
__RA_MIXED complex<R> operator/(complex<T> a, U b) { return {a.real() / b, a.imag() / b}; }
__RA_MIXED complex<R> operator+(U a, complex<T> b) { return b + a; }
__RA_MIXED complex<R> operator-(U a, complex<T> b) { return {a - b.real(), -b.imag()}; }
__RA_MIXED complex<R> operator*(U a, complex<T> b) { return b * a; }
__RA_MIXED complex<R> operator/(U a, complex<T> b) { return complex<R>(a) / b; }

// The order is NumPy's: by real part, then by imaginary part.
#define __RA_COMPLEX_TEST(op, holds)                                              \
    __RA_MIXED bool operator op(complex<T> a, complex<U> b) { return holds; }     \
    __RA_MIXED bool operator op(complex<T> a, U b) { return a op complex<R>(b); } \
    __RA_MIXED bool operator op(U a, complex<T> b) { return complex<R>(a) op b; }
__RA_COMPLEX_TEST(==, a.real() == b.real() && a.imag() == b.imag())
__RA_COMPLEX_TEST(!=, !(a == b))
__RA_COMPLEX_TEST(<, a.real() == b.real() ? a.imag() < b.imag()
                                          : a.real() < b.real() && a.imag() == a.imag() && b.imag() == b.imag())
__RA_COMPLEX_TEST(<=, a < b || a == b) __RA_COMPLEX_TEST(>, b < a) __RA_COMPLEX_TEST(>=, b <= a)

}  // namespace thrust
}  // namespace __ra_cuda
