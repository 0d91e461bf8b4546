// Operations that mean much the same for every kind of number. Conditions are joined with & and |, which unlike
// && and || leave no branch in the way of the CPU's vectorizer.

namespace math {

template <class A, class B = A> struct Pair {
    A first;
    B second;
};

// Integers become unsigned, and no narrower than int, so that their arithmetic wraps instead of being undefined.
template <class T> RA_INLINE traits::Word<T> wrapping(T a) { return traits::Word<T>(a); }

template <class T> RA_INLINE bool is_nan(T a) {
    if constexpr (traits::complex<T>) return (a.re != a.re) | (a.im != a.im);
    else if constexpr (traits::real<T>) return a != a;
    else return false;
}

// `condition ? a : b`, by member: a choice between whole structures would stay a branch.
template <class T> RA_INLINE T select(bool condition, T a, T b) {
    if constexpr (traits::complex<T>) return {condition ? a.re : b.re, condition ? a.im : b.im};
    else if constexpr (traits::half<T>) return {condition ? a.bits : b.bits};
    else return condition ? a : b;
}

// minimum and maximum pass a NaN on; fmin and fmax pass it over.
template <class T> RA_INLINE T minimum(T a, T b) { return select((a < b) | is_nan(a), a, b); }
template <class T> RA_INLINE T maximum(T a, T b) { return select((a > b) | is_nan(a), a, b); }
template <class T> RA_INLINE T fmin(T a, T b) { return select((a <= b) | is_nan(b), a, b); }
template <class T> RA_INLINE T fmax(T a, T b) { return select((a >= b) | is_nan(b), a, b); }
template <class T> RA_INLINE T clip(T a, T low, T high) { return minimum(maximum(a, low), high); }

}  // namespace math
