// The regularized incomplete gamma functions P(a, x) and Q(a, x) = 1 - P(a, x), and their inverses in x.
// A tail that may be small is computed directly, and the other one from it. DLMF chapter 8 has the formulas.

#include "special_error.h"
#include "special_gamma.h"
#include "special_incomplete_fits.h"

namespace special::incomplete {

using gamma::Scaled;

constexpr f64 EPSILON = 0x1p-53;
constexpr int MOST_TERMS = 256;  // twice what any argument needs

// r - 1 - log(r), where r = x / a. Near r = 1, the logarithm is 2 atanh(s), whose first term cancels exactly.
RA_INLINE f64 deviance(f64 a, f64 x) {
    const f64 excess = (x - a) / a, s = excess / (2 + excess);
    return s * s < 0.125 ? s * (excess - 2 * s * s * fits::atanh_rest(s * s)) : excess - math::log(x / a);
}

// x^a e^-x / gamma(a + 1). Times a, it is the derivative of P by log(x).
RA_INLINE Scaled leading_term(f64 a, f64 x) {
    if (a >= gamma::STIRLING_FROM) {
        return {math::exp(-gamma::stirling_rest(a) - gamma::LOG_2_PI / 2) / math::sqrt(a), -a * deviance(a, x)};
    }
    const f64 factorial = a < 1 ? tgamma(a + 1) : a * tgamma(a);
    return x < 0x1p64 ? Scaled{math::pow(x, a) / factorial, -x} : Scaled{1, -x};
}

// P over the leading term.
RA_INLINE f64 lower_series(f64 a, f64 x) {
    f64 term = 1, sum = 0;
    for (int n = 1; n < MOST_TERMS && term > EPSILON / 4; n++) sum += term *= x / (a + n);
    return 1 + sum;
}

// Q over the leading term, for x > a: Legendre's continued fraction, as the sum of its convergents' differences.
RA_INLINE f64 upper_fraction(f64 a, f64 x) {
    const f64 first = x - a + 1;
    f64 ratio = 0, term = 1, sum = 0;
    for (int n = 1; n < MOST_TERMS && math::fabs(term) > EPSILON / 8; n++) {
        const f64 numerator = n * ((a - n) / (first + 2 * n - 2)) / (first + 2 * n) * (1 + ratio);
        ratio = -numerator / (1 + numerator);
        sum += term *= ratio;
    }
    return a / first * (1 + sum);
}

// Q for a < 1 and x <= 1, where P may be as near 1 as it likes.
RA_INLINE f64 upper_near_zero(f64 a, f64 x) {
    f64 term = 1, sum = 0;
    for (int n = 1; n < MOST_TERMS && math::fabs(term) > EPSILON; n++) sum += (term *= -x / n) / (a + n);
    const f64 less_one = math::expm1(a * (math::log(x) - fits::log_factorial(a)));
    return -less_one - (1 + less_one) * a * sum;
}

// The smaller tail over exp(exponent), for a >= 32 and x within a factor of 2 of it: Temme's uniform expansion.
RA_INLINE f64 uniform_expansion(f64 a, f64 x, f64 exponent) {
    using namespace fits;
    const f64 side = x > a ? 1 : -1, y = math::sqrt(-exponent), t = side * y * math::sqrt(2 / a);
    const f64 sum = polynomial(1 / a, c0(t), c1(t), c2(t), c3(t), c4(t), c5(t), c6(t), c7(t), c8(t), c9(t));
    return error::erfcx_of_magnitude(y) / 2 + side * sum / (math::sqrt(2 * math::PI) * math::sqrt(a));
}

struct Tail {
    Scaled mass;
    f64 slope;  // the magnitude of the derivative of log(mass) by log(x)
};

// For finite a and x above 0.
RA_LARGE Tail tail(f64 a, f64 x, bool upper) {
    const Scaled leading = leading_term(a, x);
    const bool beyond = x > a && x > 1;
    f64 mass;
    if (upper && a < 1 && !beyond) {
        mass = upper_near_zero(a, x);
    } else {
        const bool central = a >= 32 && x >= a / 2 && x / 2 <= a;
        const f64 ratio = central  ? uniform_expansion(a, x, leading.exponent) / leading.factor
                          : beyond ? upper_fraction(a, x)
                                   : lower_series(a, x);
        const Scaled direct = {leading.factor * ratio, leading.exponent};
        if (upper == beyond) return {direct, a / ratio};
        mass = 1 - gamma::value_of(direct);
    }
    return {{mass, 0}, a / mass * gamma::value_of(leading)};
}

RA_INLINE f64 ratio(f64 a, f64 x, bool upper) {
    const bool none = x == 0 || math::is_inf(a), all = a == 0 || math::is_inf(x);
    if (!(a >= 0 && x >= 0) || (none && all && a == x)) return math::not_a_number<f64>();
    if (none || all) return none == upper;
    return math::minimum(gamma::value_of(tail(a, x, upper).mass), 1.0);
}

// The larger of a bound, from P < x^a / gamma(a + 1), and Wilson and Hilferty's approximation.
RA_INLINE f64 first_guess(f64 a, f64 mass, bool upper) {
    const f64 log_lower = upper ? math::log1p(-mass) : math::log(mass);
    if (a < 1) return math::exp(log_lower / a + fits::log_factorial(a));
    const f64 root = 1 - 1 / (9 * a) + (upper ? -1 : 1) * error::ndtri(mass) / (3 * math::sqrt(a));
    return math::maximum(a * root * root * root, a < 0x1p64 ? math::exp((log_lower + lgamma(a + 1)) / a) : 0);
}

// Newton's method for log(mass) in log(x). That function is concave, so the steps close in from one side.
RA_LARGE f64 inverse(f64 a, f64 mass, bool upper) {
    if (!(a >= 0 && mass >= 0 && mass <= 1)) return math::not_a_number<f64>();
    if (mass == 0 || mass == 1) return (mass == 0) == upper ? math::infinity<f64>() : 0;
    if (a == 0 || math::is_inf(a)) return math::not_a_number<f64>();
    if (mass > 0.5) mass = 1 - mass, upper = !upper;
    const f64 sharpness = 1 + math::sqrt(a), longest = math::minimum(16 / sharpness, 1.0);
    f64 x = first_guess(a, mass, upper);
    for (int n = 0; n < 64 && x >= 0x1p-1022; n++) {
        const Tail found = tail(a, x, upper);
        const f64 value = gamma::value_of(found.mass), quotient = value / mass;
        const bool in_range = value > 0x1p-1000 && math::is_finite(quotient);
        const f64 excess = in_range ? math::log(quotient) : gamma::logarithm_of(found.mass) - math::log(mass);
        const f64 step = math::clip((upper ? excess : -excess) / found.slope, -longest, longest);
        x += x * math::expm1(step);
        if (step * step * sharpness < EPSILON / 16 || math::fabs(step) < 4 * EPSILON) break;
    }
    return x;
}

RA_INLINE f64 gammainc(f64 a, f64 x) { return ratio(a, x, false); }
RA_INLINE f64 gammaincc(f64 a, f64 x) { return ratio(a, x, true); }
RA_INLINE f64 gammaincinv(f64 a, f64 p) { return inverse(a, p, false); }
RA_INLINE f64 gammainccinv(f64 a, f64 q) { return inverse(a, q, true); }

}  // namespace special::incomplete
