// Arithmetic and order of complex numbers, with NumPy's handling of infinities and NaN.

// a * b. Even under -ffp-contract=off, GCC 12 merges a pair of products with a subtraction from one and an addition
// to the other into one vfmaddsub, wherever it happens to see them together. It leaves this form alone.
template <class T> RA_INLINE T rounded_product(T a, T b) { return ON_GPU ? a * b : multiply_add(a, b, T(-0.0)); }

template <class T> RA_INLINE Complex<T> operator-(Complex<T> a) { return {-a.re, -a.im}; }
template <class T> RA_INLINE Complex<T> operator+(Complex<T> a, Complex<T> b) { return {a.re + b.re, a.im + b.im}; }
template <class T> RA_INLINE Complex<T> operator-(Complex<T> a, Complex<T> b) { return {a.re - b.re, a.im - b.im}; }
template <class T> RA_INLINE Complex<T> operator/(Complex<T> a, T b) { return {a.re / b, a.im / b}; }

template <class T> RA_INLINE Complex<T> operator*(Complex<T> a, T b) {
    return {rounded_product(a.re, b), rounded_product(a.im, b)};
}

template <class T> RA_INLINE Complex<T> operator*(Complex<T> a, Complex<T> b) {
    return {multiply_add(a.re, b.re, -(a.im * b.im)), multiply_add(a.re, b.im, a.im * b.re)};
}

// Smith's method: dividing through by the larger part of b keeps |b|^2 from overflowing.
template <class T> RA_INLINE Complex<T> operator/(Complex<T> a, Complex<T> b) {
    const bool wide = (b.re < 0 ? -b.re : b.re) >= (b.im < 0 ? -b.im : b.im), zero = (b.re == 0) & (b.im == 0);
    const T large = wide ? b.re : b.im, small = wide ? b.im : b.re;
    const T ratio = small / large, scale = 1 / (zero ? T(0) : large + small * ratio);
    const Complex<T> part = a * ratio;
    const T re = wide ? a.re + part.im : part.re + a.im, im = wide ? a.im - part.re : part.im - a.re;
    return Complex<T>{zero ? a.re : re, zero ? a.im : im} * scale;
}

template <class T> RA_INLINE bool operator==(Complex<T> a, Complex<T> b) { return (a.re == b.re) & (a.im == b.im); }
template <class T> RA_INLINE bool operator!=(Complex<T> a, Complex<T> b) { return !(a == b); }

// By real part, then by imaginary part. A NaN anywhere makes every comparison false.
template <class T> RA_INLINE bool operator<(Complex<T> a, Complex<T> b) {
    return ((a.re < b.re) & (a.im == a.im) & (b.im == b.im)) | ((a.re == b.re) & (a.im < b.im));
}
template <class T> RA_INLINE bool operator<=(Complex<T> a, Complex<T> b) { return (a < b) | (a == b); }
template <class T> RA_INLINE bool operator>(Complex<T> a, Complex<T> b) { return b < a; }
template <class T> RA_INLINE bool operator>=(Complex<T> a, Complex<T> b) { return b <= a; }
