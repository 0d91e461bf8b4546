// The continuous distributions. A sampler returns for any parameters, valid or not: see Stream::has_more.

#include "random_stream.h"

namespace draw {

// Marsaglia and Tsang's method, for a shape of at least 1.
RA_LARGE f64 gamma_from_one(Stream& s, f64 shape) {
    if (shape < 1 || !math::is_finite(shape)) return shape;
    const f64 d = shape - 1.0 / 3, c = 1 / (3 * math::sqrt(d));
    while (s.has_more()) {
        const f64 x = standard_normal<f64>(s), t = c * x, square = x * x, u = open_pair(s).first;
        if (t <= -1) continue;
        // The test is in terms of t, and not of (1 + t)^3, which for a large shape would cancel to noise.
        if (u < 1 - 0.0331 * square * square ||
            portable_log(u) < square / 2 + d * (3 * (math::log1p(t) - t) - t * t * (3 + t))) {
            return d * ((1 + t) * (1 + t) * (1 + t));
        }
    }
    return shape;
}

// A gamma variate as `body * exp(-decay / shape)`. The product underflows for small shapes, and the parts do not.
struct GammaParts {
    f64 body, decay;
};

RA_INLINE GammaParts gamma_parts(Stream& s, f64 shape) {
    const f64 body = gamma_from_one(s, shape < 1 ? shape + 1 : shape);
    return {body, shape < 1 ? standard_exponential<f64>(s) : 0};
}

RA_INLINE f64 standard_gamma(Stream& s, f64 shape) {
    const GammaParts x = gamma_parts(s, shape);
    return shape < 1 ? x.body * math::exp(-x.decay / shape) : x.body;
}

// `unit` times the logarithm of a gamma variate, which is finite for any shape that is not far below `unit`.
RA_INLINE f64 scaled_log_gamma(Stream& s, f64 shape, f64 unit) {
    const GammaParts x = gamma_parts(s, shape);
    return unit * math::log(x.body) - x.decay * (unit / shape);
}

RA_INLINE f64 gamma(Stream& s, f64 shape, f64 scale) { return scale * standard_gamma(s, shape); }
RA_INLINE f64 chisquare(Stream& s, f64 df) { return 2 * standard_gamma(s, df / 2); }

RA_INLINE f64 beta(Stream& s, f64 a, f64 b) {
    const GammaParts x = gamma_parts(s, a), y = gamma_parts(s, b);
    const f64 least = a < b ? a : b, exponent = (x.decay * (least / a) - y.decay * (least / b)) / least;
    return 1 / (1 + y.body / x.body * (least < 1 ? math::exp(exponent) : 1));
}

RA_INLINE f64 f(Stream& s, f64 dfnum, f64 dfden) {
    const f64 above = chisquare(s, dfnum) / dfnum;
    return above / (chisquare(s, dfden) / dfden);
}

RA_INLINE f64 standard_t(Stream& s, f64 df) {
    const f64 z = standard_normal<f64>(s);
    return z * math::sqrt(df / chisquare(s, df));
}

RA_INLINE f64 standard_cauchy(Stream& s) { return math::tan(math::PI * (open_pair(s).first - 0.5)); }
RA_INLINE f64 lognormal(Stream& s, f64 mean, f64 sigma) { return math::exp(normal(s, mean, sigma)); }
RA_INLINE f64 pareto(Stream& s, f64 a) { return math::expm1(standard_exponential<f64>(s) / a); }
RA_INLINE f64 power(Stream& s, f64 a) { return math::exp(-standard_exponential<f64>(s) / a); }
RA_INLINE f64 weibull(Stream& s, f64 a) { return a == 0 ? 0 : math::pow(standard_exponential<f64>(s), 1 / a); }

RA_INLINE f64 gumbel(Stream& s, f64 loc, f64 scale) {
    return loc - scale * portable_log(standard_exponential<f64>(s));
}

RA_INLINE f64 laplace(Stream& s, f64 loc, f64 scale) {
    const math::Pair<f64> u = open_pair(s);
    return loc + (u.second < 0.5 ? scale : -scale) * portable_log(u.first);
}

RA_INLINE f64 logistic(Stream& s, f64 loc, f64 scale) {
    const f64 u = open_pair(s).first;
    return loc + scale * portable_log(u / (1 - u));
}

RA_INLINE f64 triangular(Stream& s, f64 left, f64 mode, f64 right) {
    const f64 u = random<f64>(s), width = right - left, rising = (mode - left) / width;
    const f64 distance = width * math::sqrt(u < rising ? u * rising : (1 - u) * ((right - mode) / width));
    return u < rising ? left + distance : right - distance;
}

// Michael, Schucany and Haas's method. The two roots are the mean over, and times, one factor.
RA_INLINE f64 wald(Stream& s, f64 mean, f64 scale) {
    const f64 z = standard_normal<f64>(s), y = mean / scale * (z * z / 2);
    const f64 factor = 1 + y + math::sqrt(y) * math::sqrt(y + 2);
    return random<f64>(s) * (1 + factor) <= factor ? mean / factor : mean * factor;
}

// Best and Fisher's method, in terms of the tangent of half the angle, which stays accurate for every kappa.
RA_LARGE f64 vonmises(Stream& s, f64 mu, f64 kappa) {
    if (!(kappa >= 0)) return kappa;
    const f64 gap = 0.5 + 0.25 / (math::hypot(0.5, kappa) + kappa), narrowing = math::sqrt(gap / (gap + 2 * kappa));
    f64 t = 0;
    while (narrowing > 0 && s.has_more()) {
        const math::Pair<f64> u = open_pair(s);
        t = narrowing * math::tan(math::PI * (u.first - 0.5));
        const f64 c = gap + kappa * (2 * t * t / (1 + t * t));
        if (u.second <= c * (2 - c) || u.second <= c * math::exp(1 - c)) break;
    }
    const f64 angle = math::fmod(mu, 2 * math::PI) + 2 * math::atan(t);
    return math::clip(angle - 2 * math::PI * math::rint(angle / (2 * math::PI)), -math::PI, math::PI);
}

}  // namespace draw
