// Logarithms, inverse hyperbolic functions and powers. All split the argument into a fraction and a power of two.

template <class V> INLINE Wide<V> log_wide(Split<V> x) {
    const V f = x.fraction - 1, half = f * splat<V>(0.5);
    const Wide<V> main = add_product(f, -half, f);
    V rest;  // log(1 + f) - f + f^2 / 2, and what `main` rounded away
    if constexpr (IS_FLOAT<V>) {
        rest = fma(f * f * f, polynomial(f, Format<V>::LOG), main.lo);
    } else {
        // A polynomial in f would need 20 terms. With s = f / (2 + f), log(1 + f) = 2 atanh(s), and 2 s = f - s f.
        const V s = f / (2 + f), square = s * s;
        rest = fma(s, fma(square, polynomial(square, Format<V>::ATANH), half * f), main.lo);
    }
    return add_multiple<V>(x.exponent, Format<V>::LN2, {main.hi, rest});
}

// log(x * 2^doublings) for a positive finite x.
template <class V> INLINE V log_of_wide(Wide<V> x, V doublings = V{}) {
    const Split<V> parts = split(x.hi);
    const Wide<V> main = log_wide<V>({parts.fraction, parts.exponent + doublings});
    return main.hi + (main.lo + x.lo / x.hi);
}

// A logarithm of x, given its value where x is positive and finite.
template <class V> INLINE V with_log_limits(V x, V ordinary) {
    const auto special = Bits<V>(x) - 1 >= Bits<V>(infinity<V>()) - 1;
    if (__builtin_expect(!any(special), true)) return ordinary;
    return special ? (x < 0 ? not_a_number<V>() : x == 0 ? -infinity<V>() : x) : ordinary;
}

template <class V> INLINE V log_times(V x, const Scalar<V>* factor) {
    const Wide<V> natural = log_wide(split(x));
    return with_log_limits(x, fma(natural.hi, factor[0], fma(natural.lo, factor[0], natural.hi * factor[1])));
}

template <class V> INLINE V log(V x) { return with_log_limits(x, narrow(log_wide(split(x)))); }
template <class V> INLINE V log2(V x) { return log_times(x, Format<V>::LOG2_E); }
template <class V> INLINE V log10(V x) { return log_times(x, Format<V>::LOG10_E); }

template <class V> INLINE Wide<V> one_plus(V x) { return ordered_sum(greater(splat<V>(1), x), lesser(splat<V>(1), x)); }

template <class V> INLINE V log1p(V x) {
    const Wide<V> sum = one_plus(x);
    return x == 0 ? x : with_log_limits(1 + x, log_of_wide(sum));
}

// Below this, x^2 is lost in rounding beside 1; above its reciprocal, 1 is lost beside x^2.
template <class V> INLINE V negligible() { return by_format<V>(0x1p-13, 0x1p-28); }

// log(larger + smaller), which for a huge x is taken to be log(2 x).
template <class V> INLINE V log_of_sum(V x, Wide<V> larger, Wide<V> smaller) {
    const Wide<V> sum = ordered_sum(larger.hi, smaller.hi);
    const auto huge = x > 1 / negligible<V>();
    const V lo = sum.lo + (larger.lo + smaller.lo);
    const V result = log_of_wide<V>({huge ? x : sum.hi, huge ? V{} : lo}, huge ? splat<V>(1) : V{});
    return x < infinity<V>() ? result : x;
}

template <class V> INLINE V asinh(V x) {
    const V size = abs(x);
    const Wide<V> square = product(size, size), sum = one_plus(square.hi);
    const V result = log_of_sum(size, root(Wide<V>{sum.hi, sum.lo + square.lo}), {size, V{}});
    return size < negligible<V>() ? x : flip_sign(result, sign_bit(x));
}

template <class V> INLINE V acosh(V x) {
    const Wide<V> square = product(x, x), difference = ordered_sum(square.hi, splat<V>(-1));
    const V result = log_of_sum(x, {x, V{}}, root(ordered_sum(difference.hi, difference.lo + square.lo)));
    return x < 1 ? not_a_number<V>() : result;
}

template <class V> INLINE V atanh(V x) {
    const V size = abs(x), one = splat<V>(1);
    const V inside = log_of_wide(quotient(ordered_sum(one, size), ordered_sum(one, -size))) / 2;
    const V result = size < 1 ? inside : size == 1 ? infinity<V>() : not_a_number<V>();
    return size < negligible<V>() ? x : flip_sign(result, sign_bit(x));
}

// log(x) with 11 bits to spare, which a product as large as the logarithm of the largest number uses up.
template <class V> INLINE Wide<V> log_precise(V x) {
    using F = Format<V>;
    const auto [fraction, exponent] = split(x);
    const Wide<V> s = quotient<V>({fraction - 1, V{}}, ordered_sum(splat<V>(1), fraction));
    const Wide<V> rounded = product(s.hi, s.hi), square = {rounded.hi, fma(s.hi + s.hi, s.lo, rounded.lo)};
    const V tail = polynomial(square.hi, F::ATANH_TAIL);
    const Wide<V> series = add_product(splat<V>(F::TWO_THIRDS[0]), narrow(square), tail);
    const Wide<V> cubic = product(product(square, s), Wide<V>{series.hi, series.lo + F::TWO_THIRDS[1]});
    const Wide<V> sum = ordered_sum(s.hi + s.hi, cubic.hi);
    return add_multiple<V>(exponent, F::LN2, {sum.hi, sum.lo + fma(s.lo, 2, cubic.lo)});
}

template <class V> INLINE auto is_whole(V size) {
    const V limit = by_format<V>(0x1p23, 0x1p52);  // no number from here on has a fraction
    return (size < limit ? (size + limit) - limit : size) == size;
}

// The special cases of C's pow, given |x|^y where x and y are finite and x is not zero.
template <class V> INLINE V with_pow_limits(V x, V y, V ordinary) {
    const V size = abs(x), extent = abs(y), one = splat<V>(1), inf = infinity<V>();
    const V growth = (size - 1) * (y > 0 ? one : y < 0 ? -one : y);
    const V limit = growth > 0 ? inf : growth < 0 ? V{} : growth == 0 ? one : growth;
    const V finite = is_whole(extent) ? ordinary : x < 0 ? not_a_number<V>() : ordinary;
    const V magnitude = ((size > 0) & (size < inf) & (extent < inf)) ? finite : limit;
    const V result = (is_whole(extent) & ~is_whole(extent / 2)) ? flip_sign(magnitude, sign_bit(x)) : magnitude;
    return ((y == 0) | (x == 1)) ? one : result;
}

template <class V> INLINE V pow(V x, V y) {
    const Wide<V> exponent = product(log_precise(abs(x)), y);
    auto [k, r] = reduce_by_ln2(clamp(exponent.hi, exp_limit<V>()));
    r.lo += abs(exponent.hi) < exp_limit<V>() ? exponent.lo : V{};
    const Wide<V> main = ordered_sum(splat<V>(1), r.hi);
    const V result = scale(main.hi + (main.lo + exp_tail(r)), k);
    // The branch only saves time: with_pow_limits leaves the lanes that do not need it as they are.
    return any(~((x > 0) & (x + abs(y) < infinity<V>()))) ? with_pow_limits(x, y, result) : result;
}

template <class V> INLINE V cbrt(V x) {
    const V size = abs(x);
    const auto [fraction, exponent] = split(size);
    const V third = rounded_product(exponent, 1.0 / 3), rest = fma(third, -3, exponent);  // rest is -1, 0 or 1
    const V w = fraction * power_of_two(rest);
    V inverse = polynomial(fraction, Format<V>::INVERSE_CBRT);  // of the cube root of w, once scaled by 2^(-rest/3)
    inverse *= rest > 0 ? splat<V>(0.7937005259840998) : rest < 0 ? splat<V>(1.2599210498948732) : splat<V>(1);
    if constexpr (!IS_FLOAT<V>) inverse = fma(fma(-w * inverse, inverse * inverse, 1), inverse * (1.0 / 3), inverse);
    // The last Newton step is on the root itself, with an exact residual.
    const V slope = inverse * inverse, guess = w * slope;
    const Wide<V> square = product(guess, guess);
    const V residual = fma(-square.lo, guess, fma(-square.hi, guess, w));
    const V result = fma(residual, slope * splat<V>(1.0 / 3), guess) * power_of_two(third);
    return size > 0 ? (size < infinity<V>() ? flip_sign(result, sign_bit(x)) : x) : x;
}
