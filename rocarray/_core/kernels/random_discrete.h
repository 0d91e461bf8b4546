// The discrete distributions. A sampler returns for any parameters, valid or not: see Stream::has_more.

#include "random_stream.h"

namespace draw {

RA_INLINE i64 saturated(f64 count) { return count < 0x1p63 ? i64(count) : 0x7fffffffffffffffll; }

// The logarithm of Poisson's probability of k. Stirling's series is arranged around k - mean, so that nothing large
// cancels (Loader, 2000). The binomial and hypergeometric probabilities are products of these.
RA_LARGE f64 log_poisson(f64 k, f64 mean) {
    if (k < 16) {
        f64 term = 1;
        for (f64 i = 1; i <= k; ++i) term *= mean / i;
        return math::log(term) - mean;
    }
    const f64 r = 1 / k, q = r * r, excess = k - mean;
    const f64 correction = r * (1.0 / 12 - q * (1.0 / 360 - q * (1.0 / 1260 - q * (1.0 / 1680 - q / 1188))));
    const f64 log_ratio = k < mean / 2 ? portable_log(k / mean) : math::log1p(excess / mean);
    return excess - k * log_ratio - portable_log(2 * math::PI * k) / 2 - correction;
}

// The logarithm of the binomial probability of k, plus log_poisson(n, n).
RA_INLINE f64 log_binomial_weight(f64 k, f64 n, f64 p) {
    return log_poisson(k, n * p) + log_poisson(n - k, n * (1 - p));
}

// A law on 0 to `last`. `log_weight` is right up to a constant, and `ratio(k)` is P(k + 1) / P(k).
struct Poisson {
    f64 mean, last;
    RA_INLINE f64 variance() const { return mean; }
    RA_INLINE f64 mode() const { return math::floor(mean); }
    RA_INLINE f64 log_of_zero() const { return -mean; }
    RA_INLINE f64 ratio(f64 k) const { return mean / (k + 1); }
    RA_INLINE f64 log_weight(f64 k) const { return log_poisson(k, mean); }
};

struct Binomial {
    f64 mean, last, p;
    RA_INLINE f64 variance() const { return mean * (1 - p); }
    RA_INLINE f64 mode() const { return math::floor(mean + p); }
    RA_INLINE f64 log_of_zero() const { return last * math::log1p(-p); }
    RA_INLINE f64 ratio(f64 k) const { return (last - k) * p / ((k + 1) * (1 - p)); }
    RA_INLINE f64 log_weight(f64 k) const { return log_binomial_weight(k, last, p); }
};

struct Hypergeometric {
    f64 mean, last, good, bad, sample, total;
    RA_INLINE f64 variance() const { return mean * (bad / total) * ((total - sample) / (total - 1)); }
    RA_INLINE f64 mode() const { return math::floor((sample + 1) * (good + 1) / (total + 2)); }
    RA_INLINE f64 ratio(f64 k) const { return (good - k) * (sample - k) / ((k + 1) * (bad - sample + k + 1)); }
    RA_INLINE f64 log_weight(f64 k) const {
        return log_binomial_weight(k, good, sample / total) + log_binomial_weight(sample - k, bad, sample / total);
    }
    RA_INLINE f64 log_of_zero() const {
        const f64 p = sample / total;
        const f64 none_good = good * math::log1p(-p), all_bad = log_binomial_weight(sample, bad, p);
        const f64 any = log_binomial_weight(sample, total, p) - log_poisson(total, total);
        return none_good + all_bad - log_poisson(bad, bad) - any;
    }
};

// Inversion for a small mean, and otherwise Stadlober's ratio of uniforms, whose one hat covers all three laws.
template <class Law> RA_INLINE f64 count(Stream& s, const Law law) {
    if (!(law.mean > 0)) return 0;
    if (law.mean < 16) {
        const f64 of_zero = math::exp(law.log_of_zero());
        while (s.has_more()) {  // again only if rounding left the probabilities' sum below u
            f64 u = random<f64>(s), mass = of_zero;
            for (f64 k = 0; k < 128 && mass > 0; ++k) {
                if (u < mass) return k;
                u -= mass;
                mass *= law.ratio(k);
            }
        }
    }
    // 2 sqrt(2 / e), and 3 - 2 sqrt(3 / e).
    const f64 width = 1.7155277699214135 * math::sqrt(law.variance() + 0.5) + 0.8989161620588988;
    const f64 peak = law.log_weight(law.mode());
    while (s.has_more()) {
        const math::Pair<f64> u = open_pair(s);
        const f64 k = math::floor(law.mean + (0.5 + width * (u.second - 0.5) / u.first));
        if (k >= 0 && k <= law.last && 2 * portable_log(u.first) <= law.log_weight(k) - peak) return k;
    }
    return 0;
}

// Beyond 2^110 the standard deviation is below the spacing of f64.
RA_LARGE f64 poisson_count(Stream& s, f64 mean) { return mean < 0x1p110 ? count(s, Poisson{mean, 0x1p200}) : mean; }
RA_INLINE i64 poisson(Stream& s, f64 mean) { return saturated(poisson_count(s, mean)); }

RA_LARGE i64 binomial(Stream& s, i64 n, f64 p) {
    const f64 rarer = p > 0.5 ? 1 - p : p;
    const i64 k = saturated(count(s, Binomial{f64(n) * rarer, f64(n), rarer}));
    return p > 0.5 ? n - k : k;
}

// By symmetry, this counts the rarer kind among the fewer of those taken and those left.
RA_LARGE i64 hypergeometric(Stream& s, i64 good, i64 bad, i64 sample) {
    const i64 total = good + bad, rare = math::minimum(good, bad), few = math::minimum(sample, total - sample);
    const f64 mean = rare == 0 ? 0 : f64(few) * f64(rare) / f64(total), last = f64(math::minimum(rare, few));
    const i64 k = i64(count(s, Hypergeometric{mean, last, f64(rare), f64(total - rare), f64(few), f64(total)}));
    const i64 good_among_few = good > bad ? few - k : k;
    return few == sample ? good_among_few : good - good_among_few;
}

// The trials up to the first success, given the logarithm of the chance of a failure.
RA_INLINE i64 trials(Stream& s, f64 log_failure) {
    return saturated(1 + math::floor(standard_exponential<f64>(s) / math::fabs(log_failure)));
}

RA_INLINE i64 geometric(Stream& s, f64 p) { return trials(s, math::log1p(-p)); }

// Kemp's mixture: geometric, with a chance of success of (1 - p)^u.
RA_INLINE i64 logseries(Stream& s, f64 p) {
    const f64 x = math::log1p(-p) * open_pair(s).first;
    return trials(s, x < -1 ? math::log1p(-math::exp(x)) : math::log(math::fabs(math::expm1(x))));
}

// Devroye's rejection from a Pareto law, which is cut off at the largest i64.
RA_LARGE i64 zipf(Stream& s, f64 a) {
    const f64 tail = a - 1;
    if (!(tail > 0 && tail < 1000)) return 1;
    const f64 covered = -math::expm1(-63 * math::LN2 * tail), at_one = -math::expm1(-math::LN2 * tail);
    while (s.has_more()) {
        const math::Pair<f64> u = open_pair(s);
        const f64 k = math::floor(math::exp(-math::log1p(-u.first * covered) / tail));
        if (k < 0x1p63 && u.second * k * -math::expm1(-tail * math::log1p(1 / k)) <= at_one) return i64(k);
    }
    return 1;
}

}  // namespace draw
