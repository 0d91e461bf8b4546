// The running values of the reductions that carry more than a number.

#include "basic_math.h"

namespace state {

// ---- argmin and argmax: NaN beats every number, and the earlier of two equals wins

// A signed integer that is greater for a better candidate, and equal for the two zeros.
template <bool HIGHEST, class T> RA_INLINE auto merit(T a) {
    using Merit = typename traits::Choice<sizeof(T) <= 4, i32, i64>::Type;
    constexpr Merit BEST = Merit(~traits::Word<T>(0) >> 1);
    Merit rising;
    if constexpr (traits::real<T>) {
        const Merit bits = bit_cast<Merit>(a + T(0));
        rising = bits ^ (bits >> (8 * sizeof(T) - 1) & BEST);
    } else {
        rising = traits::signed_integer<T> ? Merit(a) : Merit(a) ^ ~BEST;
    }
    return math::is_nan(a) ? BEST : HIGHEST ? rising : ~rising;
}

// A 32-bit merit above a 32-bit position, so that the winner is a plain maximum.
RA_INLINE i64 entry(i32 merit, i64 position) { return i64((u64(u32(merit)) << 32) + (0xffffffff - position)); }
RA_INLINE i64 position_of(i64 entry) { return u32(~entry); }

template <class T> struct Candidate {
    T value;
    i64 position;
};

template <class T> RA_INLINE Candidate<T> winner(Candidate<T> a, Candidate<T> b, bool b_is_better) {
    const bool a_nan = math::is_nan(a.value), b_nan = math::is_nan(b.value);
    const bool tied = (a.value == b.value) | (a_nan & b_nan);
    const bool b_wins = b_is_better | (b_nan & !a_nan) | (tied & (b.position < a.position));
    return {math::select(b_wins, b.value, a.value), b_wins ? b.position : a.position};
}

// ---- the variance in one pass

// The sums of the elements' distances from one of them, and of their squares. No element is more than sqrt(n) standard
// deviations from the mean, so cancellation costs at most log2(n) bits. f64 has 29 more than f32 has.
struct Moments {
    f64 first, second;
};

RA_INLINE Moments moments(f64 distance) { return {distance, distance * distance}; }
RA_INLINE Moments sum(Moments a, Moments b) { return {a.first + b.first, a.second + b.second}; }
RA_INLINE f64 variance(Moments sums, f64 share) {
    const f64 mean = sums.first * share;
    return math::maximum(sums.second * share - mean * mean, 0.0);
}

}  // namespace state
