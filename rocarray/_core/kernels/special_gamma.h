// The gamma function, its logarithmic derivative, and the beta function.

#include "special_math.h"
#include "special_gamma_fits.h"

namespace special::gamma {

constexpr f64 LOG_2_PI = 1.8378770664093456;
constexpr f64 STIRLING_FROM = 10;

template <class T> RA_INLINE bool is_pole(T x) { return x <= 0 && x == math::floor(x); }

// At 0 the sign of the zero says which side is meant. The other poles have no sign.
template <class T> RA_INLINE T gammasgn(T x) {
    if (x >= 0) return math::copysign(T(1), x);
    if (x != x || is_pole(x)) return math::not_a_number<T>();
    const T half = math::floor(x) / 2;
    return half == math::floor(half) ? 1 : -1;
}

// The factorials that f64 holds are exact, which no library promises.
template <class T> RA_INLINE T gamma(T x) {
    if (x != math::floor(x) || x == 0 || x > 23) return tgamma(x);
    f64 factorial = 1;
    for (; x > 2; x -= 1) factorial *= x - 1;
    return x < 0 ? math::not_a_number<T>() : T(factorial);
}

// Left of 0 the reflection formula's terms cancel, which costs a GPU's library several digits of an f32.
template <class T> RA_INLINE T gammaln(T x) {
    if (!math::is_finite(x)) return x;
    return traits::same<T, f32> && x < 0 ? T(lgamma(f64(x))) : lgamma(x);
}

template <class T> RA_INLINE T loggamma(T x) { return x < 0 ? math::not_a_number<T>() : lgamma(x); }

template <class T> RA_INLINE T rgamma(T x) {
    return math::fabs(x) < T(0x1p-60) ? x : is_pole(x) ? 0 : 1 / gamma(x);
}

template <class T> RA_INLINE T digamma_of_positive(T x) {
    const T t = 1 / x;
    if (x > 2) return math::log(x) - t * multiply_add(t, fits::digamma_far(t), T(0.5));
    const T zero = math::by_format<T>(fits::ZERO_32[0], fits::ZERO_64[0]);
    const T moved = x < 1 ? x + 1 : x, distance = moved - zero - math::by_format<T>(fits::ZERO_32[1], fits::ZERO_64[1]);
    return distance * fits::digamma_near(moved) - (x < 1 ? t : 0);
}

template <class T> RA_INLINE T psi(T x) {
    const T mirrored = digamma_of_positive(x < 0 ? 1 - x : x);
    if (!(x < 0)) return mirrored;
    return is_pole(x) ? math::not_a_number<T>() : mirrored - T(math::PI) / math::tan(T(math::PI) * (x - math::rint(x)));
}

// What log gamma(x) exceeds Stirling's formula by, from STIRLING_FROM on.
RA_INLINE f64 stirling_rest(f64 x) { return fits::stirling(1 / (x * x)) / x; }

// factor * exp(exponent), which may be far outside the range of f64.
struct Scaled {
    f64 factor, exponent;
};

// Stirling's formula is put in for each large argument, and its leading terms are cancelled by hand.
RA_LARGE Scaled scaled_beta(f64 a, f64 b) {
    f64 low = math::minimum(a, b), high = math::maximum(a, b), sign = 1;
    if (is_pole(low)) {  // a pole of gamma(a + b) can cancel this one
        const bool cancels = high > 0 && high <= -low && high == math::floor(high) && math::is_finite(low);
        if (!cancels) return {math::infinity<f64>(), 0};
        sign = gammasgn(0.5 - high);
        const f64 mirrored = 1 - low - high;
        low = math::minimum(high, mirrored), high = math::maximum(high, mirrored);
    }
    const f64 sum = low + high;
    if (is_pole(high)) return {math::infinity<f64>(), 0};
    if (is_pole(sum)) return {0, 0};
    if (math::is_inf(high)) return {gammasgn(low), -low * high};

    const f64 rests = stirling_rest(high) - stirling_rest(sum), growth = math::log1p(low / high);
    if (low >= STIRLING_FROM) {
        const f64 exponent = rests + stirling_rest(low) - low * math::log1p(high / low) - high * growth;
        return {sign * math::sqrt(2 * math::PI * (1 / low + 1 / high)), exponent};
    }
    Scaled result = {sign, 0};  // first for gamma(high) / gamma(sum), and then times gamma(low)
    const bool large = high >= STIRLING_FROM && sum >= STIRLING_FROM;
    if (large) {
        result.exponent = rests + (low - (high - 0.5) * growth) - low * math::log(sum);
    } else {  // near a pole, gamma magnifies the sum's rounding error
        const f64 lost = high >= -low ? low - (sum - high) : high - (sum - low);
        if (lost != 0) result.factor /= 1 + lost * psi(sum);
    }
    for (int i = 0; i < (large ? 1 : 3); i++) {
        const f64 x = i == 0 ? low : i == 1 ? sum : high;
        const bool in_range = math::fabs(x) < 64 && math::fabs(x) > 0x1p-256;
        const f64 factor = in_range ? tgamma(x) : gammasgn(x), exponent = in_range ? 0 : lgamma(x);
        result.factor = i == 1 ? result.factor / factor : result.factor * factor;
        result.exponent += i == 1 ? -exponent : exponent;
    }
    return result;
}

RA_INLINE f64 value_of(Scaled number) {
    const f64 root = math::exp(number.exponent / 2);  // its square alone could be out of range
    return number.factor * root * root;
}

RA_INLINE f64 logarithm_of(Scaled number) { return math::log(math::fabs(number.factor)) + number.exponent; }

RA_INLINE f64 beta(f64 a, f64 b) { return value_of(scaled_beta(a, b)); }
RA_INLINE f64 betaln(f64 a, f64 b) { return logarithm_of(scaled_beta(a, b)); }

}  // namespace special::gamma
