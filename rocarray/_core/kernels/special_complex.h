// The special functions of a complex argument, all computed in c128. On the real axis most are the real function.

#include "complex_math.h"
#include "special_error.h"
#include "special_gamma.h"
#include "special_complex_fits.h"

namespace special::complex {

constexpr c128 ONE = {1, 0};

RA_INLINE c128 not_a_number() { return {math::not_a_number<f64>(), math::not_a_number<f64>()}; }
RA_INLINE c128 square(c128 z) { return {(z.re - z.im) * (z.re + z.im), 2 * z.re * z.im}; }

RA_INLINE c128 times_exp(c128 factor, c128 z) {
    if (z.re < -1500) return {0, 0};  // whatever the phase, which may have overflowed
    return math::times_exp(factor * c128{math::cos(z.im), math::sin(z.im)}, z.re);
}

// ---- The error function

// erfcx of whichever of z and -z is in the right half of the plane.
RA_LARGE c128 erfcx_on_the_right(c128 z) {
    const c128 right = z.re < 0 ? -z : z, pole = {fits::POLE, 0}, r = ONE / (pole + right);
    if (math::is_inf(z)) return {0, 0};
    if (math::squared_length(z) < 0.25) return times_exp(ONE - right * fits::erf_series(square(z)), square(z));
    return (fits::weideman((pole - right) * r) * r + c128{0.5641895835477563, 0}) * r;
}

RA_INLINE c128 erfcx(c128 z) {
    if (z.im == 0) return {error::erfcx(z.re), -z.im};
    return z.re < 0 ? times_exp({2, 0}, square(z)) - erfcx_on_the_right(z) : erfcx_on_the_right(z);
}

RA_LARGE c128 erfc(c128 z) {
    if (z.im == 0) return {special::erfc(z.re), -z.im};
    const c128 tail = times_exp(erfcx_on_the_right(z), -square(z));
    return {z.re == 0 ? 1 : z.re < 0 ? 2 - tail.re : tail.re, z.re < 0 ? -tail.im : tail.im};
}

RA_INLINE c128 erf(c128 z) {
    if (z.im == 0) return {special::erf(z.re), z.im};
    return math::squared_length(z) <= 1 ? z * fits::erf_series(square(z)) : ONE - erfc(z);
}

RA_INLINE c128 ndtr(c128 z) { return z.im == 0 ? c128{error::ndtr(z.re), z.im} : erfc(z / -error::ROOT_2) / 2.0; }

RA_INLINE c128 log_ndtr(c128 z) {
    if (z.im == 0) return {error::log_ndtr(z.re), z.im};
    const c128 exponent = square(z) / -2.0, scaled = erfcx_on_the_right(z / error::ROOT_2) / (z.re < 0 ? 2.0 : -2.0);
    if (z.re >= 0 && exponent.re < 64) return math::log1p(times_exp(scaled, exponent));
    return math::log(times_exp(scaled, {0, exponent.im})) + c128{exponent.re, 0};
}

// ---- The gamma function

// For Re z >= 0 and Im z >= 0. The recurrence moves z out to where Stirling's series holds.
RA_INLINE c128 loggamma_in_first_quadrant(c128 z) {
    c128 product = ONE;
    f64 turns = 0;
    for (; z.re < gamma::STIRLING_FROM && z.im < gamma::STIRLING_FROM; z.re += 1) {
        const c128 next = product * z;
        turns += math::sign_bit(next.im) && !math::sign_bit(product.im);
        product = next;
    }
    const c128 r = ONE / z, constant = {gamma::LOG_2_PI / 2, -2 * math::PI * turns};
    const c128 stirling = (z - c128{0.5, 0}) * math::log(z) - z + gamma::fits::stirling(r * r) * r;
    return stirling - math::log(product) + constant;
}

// The branch that is continuous off the negative real axis. For Im z >= 0, the reflection formula's sine is
// i/2 e^(-i pi z) (1 - e^(2 i pi z)), and the logarithm of each factor is continuous.
RA_LARGE c128 loggamma(c128 z) {
    if (!math::is_finite(z) || (z.im == 0 && gamma::is_pole(z.re))) return not_a_number();
    if (z.im == 0 && z.re > 0) return {lgamma(z.re), z.im};
    const f64 height = math::fabs(z.im), side = math::copysign(1.0, z.im);
    c128 result = loggamma_in_first_quadrant({z.re < 0 ? 1 - z.re : z.re, height});
    if (z.re < 0) {
        const c128 periodic = -math::expm1(c128{-height, z.re - math::rint(z.re)} * (2 * math::PI));
        const c128 linear = {gamma::LOG_2_PI - math::PI * height, math::PI * (z.re - 0.5)};
        result = linear - math::log(periodic) - c128{result.re, -result.im};
    }
    return {result.re, side * result.im};
}

RA_INLINE c128 gamma(c128 z) {
    const bool plain = z.im == 0 && math::is_finite(z.re) && !gamma::is_pole(z.re);
    return plain ? c128{gamma::gamma(z.re), z.im} : math::exp(loggamma(z));
}

RA_INLINE c128 rgamma(c128 z) {
    return z.im == 0 && math::is_finite(z.re) ? c128{gamma::rgamma(z.re), z.im} : math::exp(-loggamma(z));
}

RA_LARGE c128 psi(c128 z) {
    if (z.im == 0) return gamma::is_pole(z.re) ? not_a_number() : c128{gamma::psi(z.re), z.im};
    c128 sum = {0, 0};
    if (z.re < 0) {
        sum = c128{math::PI, 0} / math::tan(c128{z.re - math::rint(z.re), z.im} * math::PI);
        z = ONE - z;
    }
    for (; z.re < gamma::STIRLING_FROM; z.re += 1) sum = sum + ONE / z;
    const c128 r = ONE / z;
    return math::log(z) - r * (c128{0.5, 0} + r * gamma::fits::digamma_series(r * r)) - sum;
}

// ---- Products with logarithms

RA_INLINE bool vanishes(c128 x, c128 y) { return x.re == 0 && x.im == 0 && !math::is_nan(y); }
RA_INLINE c128 xlogy(c128 x, c128 y) { return vanishes(x, y) ? c128{0, 0} : x * math::log(y); }
RA_INLINE c128 xlog1py(c128 x, c128 y) { return vanishes(x, y) ? c128{0, 0} : x * math::log1p(y); }

}  // namespace special::complex
