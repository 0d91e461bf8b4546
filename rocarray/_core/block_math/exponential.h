// Exponentials and hyperbolic functions. All reduce the argument to x = k ln(2) + r, with |r| <= ln(2) / 2.

template <class V> struct Reduced {
    V k;
    Wide<V> r;
};

// Keeps NaN. Beyond these bounds every result has overflowed or underflowed.
template <class V> INLINE V exp_limit() { return by_format<V>(110, 750); }
template <class V> INLINE V clamp(V x, V limit) { return lesser(limit, greater(-limit, x)); }

template <class V> INLINE Reduced<V> reduce_by_ln2(V x) {
    const V k = rounded_product(x, M_LOG2E);
    return {k, {fma(k, -Format<V>::LN2[0], x), k * -Format<V>::LN2[1]}};  // the first part is exact
}

// e^r - 1 - r.hi
template <class V> INLINE V exp_tail(Wide<V> r) {
    const V x = narrow(r);
    return fma(x * x, polynomial(x, Format<V>::EXP), r.lo);
}

template <class V> INLINE V exp_reduced(Reduced<V> x) { return scale(1 + (x.r.hi + exp_tail(x.r)), x.k); }

template <class V> INLINE V exp(V x) { return exp_reduced(reduce_by_ln2(clamp(x, exp_limit<V>()))); }

template <class V> INLINE V exp2(V x) {
    x = clamp(x, by_format<V>(160, 1080));
    const V k = rounded_product(x, 1);
    return exp_reduced<V>({k, product(Wide<V>{splat<V>(Format<V>::LN2[0]), splat<V>(Format<V>::LN2[1])}, x - k)});
}

// 2^k e^r - 1, where 2^k is a normal number.
template <class V> INLINE Wide<V> expm1_reduced(V k, Wide<V> r) {
    const V power = power_of_two(k);
    const Wide<V> main = add_product(power - 1, power, r.hi);
    return {main.hi, fma(power, exp_tail(r), main.lo)};
}

// From 2^60 on, the 1 in expm1 and the e^-x in sinh and cosh are lost in rounding. These compute as if k were no
// larger and scale by the rest, so that nothing overflows before the result does.
template <class V> INLINE V capped(V k) { return lesser(splat<V>(60), k); }

template <class V> INLINE V expm1(V x) {
    const auto [k, r] = reduce_by_ln2(lesser(exp_limit<V>(), greater(splat<V>(-45), x)));
    return flip_sign(abs(scale(narrow(expm1_reduced(capped(k), r)), k - capped(k))), sign_bit(x));
}

template <class V> INLINE V tanh(V x) {
    const auto [k, r] = reduce_by_ln2(2 * lesser(by_format<V>(10, 20), abs(x)));
    const Wide<V> above = normalized(expm1_reduced(k, r));
    const Wide<V> below = ordered_sum(greater(splat<V>(2), above.hi), lesser(splat<V>(2), above.hi));
    return flip_sign(narrow(quotient(above, {below.hi, below.lo + above.lo})), sign_bit(x));
}

// With s = 1 for cosh and -1 for sinh, f(k ln(2) + r) = (2^k + s 2^-k) cosh(r) / 2 + (2^k - s 2^-k) sinh(r) / 2.
template <int s, class V> INLINE V hyperbolic(V size) {
    const auto [k, r] = reduce_by_ln2(lesser(exp_limit<V>(), size));
    const V up = power_of_two(capped(k) - 1), down = s * power_of_two(-1 - capped(k));
    const Wide<V> even = ordered_sum(up, down);
    const V odd = up - down, x = narrow(r), square = x * x;
    const V cosh_tail = square * polynomial(square, Format<V>::COSH);
    const V sinh_tail = fma(square * x, polynomial(square, Format<V>::SINH), r.lo);
    const Wide<V> main = add_product(even.hi, odd, r.hi);
    return scale(main.hi + fma(even.hi, cosh_tail, fma(odd, sinh_tail, main.lo + even.lo)), k - capped(k));
}

template <class V> INLINE V sinh(V x) { return flip_sign(hyperbolic<-1>(abs(x)), sign_bit(x)); }
template <class V> INLINE V cosh(V x) { return hyperbolic<1>(abs(x)); }
