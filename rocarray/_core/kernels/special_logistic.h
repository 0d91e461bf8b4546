// The logistic function and its relatives, and the products with logarithms that entropies are made of.

#include "real_math.h"

namespace special::logistic {

template <class T> RA_INLINE T expit(T x) { return 1 / (1 + math::exp(-x)); }

template <class T> RA_INLINE T log_expit(T x) {
    const T rest = math::log1p(math::exp(-math::fabs(x)));
    return x < 0 ? x - rest : -rest;
}

// Around 1/2 the odds are near 1, so what they exceed 1 by is computed instead. 2p - 1 is exact there.
template <class T> RA_INLINE T logit(T p) {
    return p < T(0.25) ? math::log(p / (1 - p)) : math::log1p((2 * p - 1) / (1 - p));
}

template <class T> RA_INLINE T xlogy(T x, T y) { return x == 0 && y == y ? 0 : x * math::log(y); }
template <class T> RA_INLINE T xlog1py(T x, T y) { return x == 0 && y == y ? 0 : x * math::log1p(y); }
template <class T> RA_INLINE T entr(T x) { return x == 0 ? 0 : x < 0 ? -math::infinity<T>() : -x * math::log(x); }

}  // namespace special::logistic
