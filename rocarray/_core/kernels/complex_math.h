// Functions of a complex number. Branch cuts, signed zeros, infinities and NaN follow annex G of the C standard,
// as NumPy's do, and no intermediate value overflows or cancels where the result does not.

#include "complex.h"
#include "real_math.h"

namespace math {

template <class T> RA_INLINE Complex<T> times_i(Complex<T> z) { return {-z.im, z.re}; }
template <class T> RA_INLINE Complex<T> over_i(Complex<T> z) { return {z.im, -z.re}; }
template <class T> RA_INLINE Complex<T> rint(Complex<T> z) { return {rint(z.re), rint(z.im)}; }
template <class T> RA_INLINE T squared_length(Complex<T> z) { return z.re * z.re + z.im * z.im; }
template <class T> RA_INLINE T largest_part(Complex<T> z) { return fmax(fabs(z.re), fabs(z.im)); }

// Beyond this size, 1 is lost in rounding beside z^2.
template <class T> RA_INLINE bool is_huge(Complex<T> z) { return largest_part(z) > by_format<T>(0x1p13f, 0x1p28); }

template <class T> RA_INLINE Complex<T> reciprocal(Complex<T> z) {
    const bool wide = fabs(z.im) <= fabs(z.re);
    const T large = wide ? z.re : z.im, small = wide ? z.im : z.re;
    const T ratio = small / large, divisor = large + small * ratio;
    return {(wide ? 1 : ratio) / divisor, -(wide ? ratio : 1) / divisor};
}

template <class T> RA_INLINE Complex<T> sign(Complex<T> z) {
    const T length = hypot(z.re, z.im);
    if (is_inf(z.re) && is_inf(z.im)) return {not_a_number<T>(), not_a_number<T>()};
    if (is_inf(z.re)) return {sign(z.re), 0};
    if (is_inf(z.im)) return {0, sign(z.im)};
    if (is_inf(length)) return z * T(0.5) / hypot(z.re / 2, z.im / 2);
    return length == 0 ? Complex<T>{0, 0} : z / length;
}

// Unlike maximum and minimum, NumPy's clip does not look at the imaginary part of a bound whose real part decides.
template <class T> RA_INLINE Complex<T> clip(Complex<T> z, Complex<T> low, Complex<T> high) {
    z = select(is_nan(z) | (z.re == low.re ? z.im > low.im : z.re > low.re), z, low);
    return select(is_nan(z) | (z.re == high.re ? z.im < high.im : z.re < high.re), z, high);
}

template <class T> RA_INLINE Complex<T> sqrt(Complex<T> z) {
    if (is_inf(z.im)) return {infinity<T>(), z.im};
    if (z.re == 0 && z.im == 0) return {0, z.im};
    const T size = largest_part(z), scale = size > T(0x1p64) ? T(0x1p-2) : size < T(0x1p-64) ? T(0x1p32) : T(1);
    const T x = z.re * (scale * scale), y = z.im * (scale * scale);
    const T large = sqrt((fabs(x) + hypot(x, y)) / 2) / scale, small = fabs(z.im) / (2 * large);
    return z.re < 0 ? Complex<T>{small, copysign(large, z.im)} : Complex<T>{large, copysign(small, z.im)};
}

// ---- Exponentials

// z * e^x, finite wherever the product is, although e^x may not be.
template <class T> RA_INLINE Complex<T> times_exp(Complex<T> z, T x) {
    const T step = by_format<T>(88, 709), growth = by_format<T>(1.6516362549940018e38f, 8.218407461554972e307);
    for (int i = 0; i < 2 && x > step; i++) {
        z = z * growth;
        x -= step;
    }
    return z * exp(x);
}

template <class T> RA_LARGE Complex<T> exp(Complex<T> z) {
    if (is_inf(z.re) && !is_finite(z.im)) {
        return z.re < 0 ? Complex<T>{0, copysign(T(0), z.im)} : Complex<T>{z.re, not_a_number<T>()};
    }
    const Complex<T> result = times_exp(Complex<T>{cos(z.im), sin(z.im)}, z.re);
    return {result.re, z.im == 0 ? z.im : result.im};
}

template <class T> RA_INLINE Complex<T> exp2(Complex<T> z) { return exp(z * T(LN2)); }

template <class T> RA_LARGE Complex<T> expm1(Complex<T> z) {
    const T half_sine = sin(z.im / 2);  // cos(y) - 1 is -2 sin(y / 2)^2, with nothing cancelled
    return {expm1(z.re) * cos(z.im) - 2 * half_sine * half_sine, exp(z.re) * sin(z.im)};
}

// {cosh(x) * weights.re, sinh(x) * weights.im}
template <class T> RA_INLINE Complex<T> weighted_cosh_sinh(T x, Complex<T> weights) {
    if (!(fabs(x) > 40)) return {rounded_product(cosh(x), weights.re), rounded_product(sinh(x), weights.im)};
    const T half_growth = T(1.1769263341851e17);  // e^40 / 2
    return times_exp(Complex<T>{weights.re, x < 0 ? -weights.im : weights.im} * half_growth, fabs(x) - 40);
}

template <class T> RA_LARGE Complex<T> cosh(Complex<T> z) {
    if (is_inf(z.re) && !is_finite(z.im)) return {infinity<T>(), not_a_number<T>()};
    if (z.re == 0 && !is_finite(z.im)) return {not_a_number<T>(), 0};
    const Complex<T> result = weighted_cosh_sinh(z.re, Complex<T>{cos(z.im), sin(z.im)});
    return {result.re, z.im == 0 ? z.im * copysign(T(1), z.re) : result.im};
}

template <class T> RA_LARGE Complex<T> sinh(Complex<T> z) {
    if ((z.re == 0 || is_inf(z.re)) && !is_finite(z.im)) return {fabs(z.re), not_a_number<T>()};
    const Complex<T> swapped = weighted_cosh_sinh(z.re, Complex<T>{sin(z.im), cos(z.im)});
    return {swapped.im, z.im == 0 ? z.im : swapped.re};
}

template <class T> RA_LARGE Complex<T> tanh(Complex<T> z) {
    if (is_inf(z.re) && !is_finite(z.im)) return {sign(z.re), copysign(T(0), z.im)};
    if (z.re == 0 && !is_finite(z.im)) return {z.re, not_a_number<T>()};
    if (is_nan(z)) return {not_a_number<T>(), z.im == 0 ? z.im : not_a_number<T>()};
    const T sine = sin(z.im), cosine = cos(z.im);
    if (fabs(z.re) > 20 && is_finite(z.im)) {
        const T decay = exp(-fabs(z.re));
        return {sign(z.re), 4 * sine * cosine * decay * decay};
    }
    const T rise = sinh(z.re);
    return Complex<T>{rise * cosh(z.re), sine * cosine} / (rise * rise + cosine * cosine);
}

template <class T> RA_INLINE Complex<T> cos(Complex<T> z) { return cosh(times_i(z)); }
template <class T> RA_INLINE Complex<T> sin(Complex<T> z) { return times_i(sinh(over_i(z))); }
template <class T> RA_INLINE Complex<T> tan(Complex<T> z) { return over_i(tanh(times_i(z))); }

// ---- Logarithms and powers

// A sum and its rounding error.
template <class T> RA_INLINE Pair<T> exact_sum(T a, T b) {
    const T sum = a + b, b_part = sum - a;
    return {sum, (a - (sum - b_part)) + (b - b_part)};
}

// |z|^2 + offset, accurate where the terms cancel.
template <class T> RA_INLINE T squared_length_plus(Complex<T> z, T offset) {
    const T xx = z.re * z.re, yy = z.im * z.im;
    const Pair<T> partial = exact_sum(xx, offset), total = exact_sum(partial.first, yy);
    const Pair<T> lost = exact_sum(fma(z.re, z.re, -xx), fma(z.im, z.im, -yy));
    return (total.first + partial.second) + lost.first + (total.second + lost.second);
}

template <class T> RA_INLINE T log_length(Complex<T> z) {
    const T size = largest_part(z);
    if (size > T(0.5) && size < 2) return log1p(squared_length_plus(z, T(-1))) / 2;
    const T doublings = size > T(0x1p64) ? -2 : size < T(0x1p-64) ? 60 : 0;
    const T scale = doublings < 0 ? T(0x1p-2) : doublings > 0 ? T(0x1p60) : T(1);
    return log(hypot(z.re * scale, z.im * scale)) - doublings * T(LN2);
}

template <class T> RA_LARGE Complex<T> log(Complex<T> z) { return {log_length(z), atan2(z.im, z.re)}; }
template <class T> RA_INLINE Complex<T> log2(Complex<T> z) { return log(z) * T(LOG2_E); }
template <class T> RA_INLINE Complex<T> log10(Complex<T> z) { return log(z) * T(LOG10_E); }

template <class T> RA_LARGE Complex<T> log1p(Complex<T> z) {
    const Complex<T> moved = {z.re + 1, z.im};
    const bool rounded = fabs(z.re) < T(0.5) && fabs(z.im) < 2;  // the addition lost bits that matter
    return {rounded ? log1p(squared_length_plus(z, 2 * z.re)) / 2 : log_length(moved), atan2(moved.im, moved.re)};
}

// The product as C and NumPy's power have it, with every step rounded. It overflows differently from operator*.
template <class T> RA_INLINE Complex<T> times(Complex<T> a, Complex<T> b) { return b * a.re + times_i(b * a.im); }

template <class T> RA_INLINE Complex<T> power_of_zero(bool positive) {
    return positive ? Complex<T>{0, 0} : Complex<T>{not_a_number<T>(), not_a_number<T>()};
}

// For 0 < |exponent| < 100 NumPy multiplies, which is exact for Gaussian integers.
template <class T> RA_INLINE Complex<T> whole_power(Complex<T> z, i32 exponent) {
    if (z.re == 0 && z.im == 0) return power_of_zero<T>(exponent > 0);
    if (exponent == 1) return z;
    if (exponent == 2) return times(z, z);
    if (exponent == 3) return times(z, times(z, z));
    Complex<T> result = {1, 0};
    for (i32 rest = exponent < 0 ? -exponent : exponent; rest != 0; rest >>= 1, z = times(z, z)) {
        if (rest & 1) result = times(result, z);
    }
    return exponent < 0 ? Complex<T>{1, 0} / result : result;
}

// The direction of an infinite z, or a finite z with its NaN parts as zeros.
template <class T> RA_INLINE Complex<T> direction(Complex<T> z) {
    if (is_inf(z)) return {copysign(T(is_inf(z.re)), z.re), copysign(T(is_inf(z.im)), z.im)};
    return {is_nan(z.re) ? 0 : z.re, is_nan(z.im) ? 0 : z.im};
}

template <class T> RA_LARGE Complex<T> pow(Complex<T> z, Complex<T> w) {
    if (w.re == 0 && w.im == 0) return {1, 0};
    if (z.re == 0 && z.im == 0) return power_of_zero<T>(w.re > 0);
    if (w.im == 0 && fabs(w.re) < 100 && w.re == trunc(w.re)) return whole_power(z, i32(w.re));
    const Complex<T> logarithm = log(z);
    Complex<T> product = times(w, logarithm);
    if (is_nan(product.re) && is_nan(product.im)) {  // C recovers an infinite product
        const Complex<T> heading = times(direction(w), direction(logarithm));
        if (is_inf(w) || is_inf(logarithm) || is_inf(heading)) product = heading * infinity<T>();
    }
    return exp(product);
}

// ---- Inverse functions. The products of square roots are from W. Kahan, "Branch Cuts for Complex Elementary
// Functions" (1987): each root carries one cut, and no sum in them cancels.

template <class T> RA_LARGE Complex<T> asin(Complex<T> z) {
    if (is_huge(z)) return {atan2(z.re, fabs(z.im)), copysign(log_length(z) + T(LN2), z.im)};
    if (z.re == 0 && is_nan(z.im)) return z;
    const Complex<T> left = sqrt(Complex<T>{1 + z.re, z.im}), right = sqrt(Complex<T>{1 - z.re, -z.im});
    const T rise = asinh(right.re * left.im - right.im * left.re);
    return {atan2(z.re, right.re * left.re - right.im * left.im), copysign(rise, z.im)};
}

template <class T> RA_LARGE Complex<T> acos(Complex<T> z) {
    if (is_huge(z)) return {atan2(fabs(z.im), z.re), -copysign(log_length(z) + T(LN2), z.im)};
    if (z.re == 0 && is_nan(z.im)) return {T(PI / 2), z.im};
    const Complex<T> left = sqrt(Complex<T>{1 + z.re, z.im}), right = sqrt(Complex<T>{1 - z.re, -z.im});
    return {2 * atan2(right.re, left.re), -copysign(asinh(left.re * right.im - left.im * right.re), z.im)};
}

template <class T> RA_INLINE Complex<T> acosh(Complex<T> z) {
    const Complex<T> angle = acos(z);
    return {fabs(angle.im), copysign(angle.re, z.im)};
}

template <class T> RA_LARGE Complex<T> atanh(Complex<T> z) {
    const T x = fabs(z.re), y = z.im;
    if (is_inf(z)) return {copysign(T(0), z.re), is_nan(y) ? y : copysign(T(PI / 2), y)};
    if (x == 0 && is_nan(y)) return z;
    if (is_huge(z)) {
        const Complex<T> inverse = reciprocal(z * T(0.5)) * T(0.5);
        return {copysign(inverse.re, z.re), copysign(T(PI / 2), y) + inverse.im};
    }
    const T angle = atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    if (x == 1 && fabs(y) < T(0x1p-30)) return {copysign((T(LN2) - log(fabs(y))) / 2, z.re), angle};
    return {copysign(log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, z.re), angle};
}

// Mirroring serves where a rotation would negate a part: negating a NaN leaves its sign open on NVIDIA GPUs.
template <class T> RA_INLINE Complex<T> mirrored(Complex<T> z) { return {z.im, z.re}; }
template <class T> RA_INLINE Complex<T> asinh(Complex<T> z) { return mirrored(asin(mirrored(z))); }
template <class T> RA_INLINE Complex<T> atan(Complex<T> z) { return mirrored(atanh(mirrored(z))); }

}  // namespace math
