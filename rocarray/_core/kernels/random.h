// All the samplers of the namespace `draw`. Those defined here mix a continuous law with a discrete one.

#include "random_continuous.h"
#include "random_discrete.h"

namespace draw {

RA_INLINE i64 negative_binomial(Stream& s, f64 n, f64 p) {
    return p == 1 ? 0 : poisson(s, standard_gamma(s, n) * (1 - p) / p);
}

RA_INLINE f64 noncentral_chisquare(Stream& s, f64 df, f64 nonc) {
    const f64 shifted = df > 1 ? standard_normal<f64>(s) + math::sqrt(nonc) : 0;
    return shifted * shifted + chisquare(s, df > 1 ? df - 1 : df + 2 * poisson_count(s, nonc / 2));
}

RA_INLINE f64 noncentral_f(Stream& s, f64 dfnum, f64 dfden, f64 nonc) {
    const f64 above = noncentral_chisquare(s, dfnum, nonc) / dfnum;
    return above / (chisquare(s, dfden) / dfden);
}

}  // namespace draw
