// Trigonometric functions and their inverses.

// The sine and cosine of r, where an angle is quadrant * pi / 2 + r.
template <class V> struct Quadrant {
    Bits<V> number;  // in the low bits
    Wide<V> sine, cosine;
};

template <class V> INLINE Quadrant<V> reduce_angle(V size) {
    using F = Format<V>;
    const V shifted = fma(size, M_2_PI, shifter<V>()), k = shifted - shifter<V>();
    const Wide<V> second = product(k, splat<V>(-F::HALF_PI[1]));
    const Wide<V> sum = ordered_sum(fma(k, -F::HALF_PI[0], size), second.hi);
    const V r = sum.hi, lo = fma(k, -F::HALF_PI[2], sum.lo + second.lo), square = r * r;
    const Wide<V> cosine = add_product(splat<V>(1), r * splat<V>(-0.5), r);
    return {
        Bits<V>(shifted),
        {r, fma(square * r, polynomial(square, F::SIN), lo * cosine.hi)},
        {cosine.hi, fma(square * square, polynomial(square, F::COS), fma(-r, lo, cosine.lo))},
    };
}

// Three parts of pi / 2 are too few for huge angles. Those lanes, and only those, go to the C library.
template <class V> __attribute__((noinline, cold)) V redo_lanes(V x, V result, V limit, double (*function)(double)) {
    for (int i = 0; i < LANES<V>; i++) {
        if (__builtin_fabs(x[i]) > limit[i]) result[i] = function(x[i]);
    }
    return result;
}

template <class V> INLINE V with_huge_angles(V x, V result, double (*function)(double)) {
    const V limit = by_format<V>(0x1p17, 0x1p40);
    return any(abs(x) > limit) ? redo_lanes(x, result, limit, function) : result;
}

// Bit `bit` of a quadrant's number, as a sign.
template <class V> INLINE Bits<V> as_sign(Bits<V> number, int bit) {
    return sign_bit(V(number << (8 * int(sizeof(Scalar<V>)) - 1 - bit)));
}

template <class V> INLINE V sine_in(const Quadrant<V>& angle, Bits<V> number) {
    return flip_sign((number & 1) == 0 ? narrow(angle.sine) : narrow(angle.cosine), as_sign<V>(number, 1));
}

template <class V> INLINE V sin(V x) {
    const Quadrant<V> angle = reduce_angle(abs(x));
    return with_huge_angles(x, flip_sign(sine_in(angle, angle.number), sign_bit(x)), ::sin);
}

template <class V> INLINE V cos(V x) {
    const Quadrant<V> angle = reduce_angle(abs(x));
    return with_huge_angles(x, sine_in(angle, angle.number + 1), ::cos);
}

template <class V> INLINE V tan(V x) {
    const Quadrant<V> angle = reduce_angle(abs(x));
    const Wide<V> sine = normalized(angle.sine), cosine = normalized(angle.cosine);
    const auto even = (angle.number & 1) == 0;
    const Wide<V> above = {even ? sine.hi : cosine.hi, even ? sine.lo : cosine.lo};
    const Wide<V> below = {even ? cosine.hi : sine.hi, even ? cosine.lo : sine.lo};
    const V result = flip_sign(narrow(quotient(above, below)), as_sign<V>(angle.number, 0) ^ sign_bit(x));
    return with_huge_angles(x, result, ::tan);
}

// right_angles * pi / 2 + factor * asin(s). Up to 1/2, s is `size`; beyond, it is sqrt((1 - size) / 2), which
// serves because asin(size) = pi / 2 - 2 asin(s).
template <class V> INLINE V arc(V size, V right_angles, V factor) {
    const auto near_one = size > splat<V>(0.5);
    const V square = near_one ? fma(size, -0.5, 0.5) : size * size, s = factor * (near_one ? root(square) : size);
    const Wide<V> angle = {s, s * square * polynomial(square, Format<V>::ASIN)};
    return narrow(add_multiple(right_angles, Format<V>::HALF_PI, angle));
}

template <class V> INLINE V asin(V x) {
    const auto near_one = abs(x) > splat<V>(0.5);
    return flip_sign(arc(abs(x), near_one ? splat<V>(1) : V{}, near_one ? splat<V>(-2) : splat<V>(1)), sign_bit(x));
}

template <class V> INLINE V acos(V x) {
    const auto near_one = abs(x) > splat<V>(0.5);
    const V right_angles = near_one ? (x < 0 ? splat<V>(2) : V{}) : splat<V>(1);
    return arc(abs(x), right_angles, flip_sign(near_one ? splat<V>(2) : splat<V>(-1), sign_bit(x)));
}

// right_angles * pi / 2 + factor * atan(smaller / larger), where factor is 1 or -1.
template <class V> INLINE V arc_of_ratio(V smaller, V larger, V right_angles, V factor) {
    // For a ratio above 1/2, atan(ratio) = pi / 4 + atan((ratio - 1) / (ratio + 1)), and the difference is exact.
    const auto steep = smaller + smaller > larger;
    const V above = factor * (steep ? smaller - larger : smaller);
    const Wide<V> t = quotient<V>({above, V{}}, ordered_sum(larger, steep ? smaller : V{}));
    const V square = t.hi * t.hi;
    const Wide<V> angle = {t.hi, fma(square, fma(t.hi, polynomial(square, Format<V>::ATAN), -t.lo), t.lo)};
    return narrow(add_multiple(steep ? fma(factor, 0.5, right_angles) : right_angles, Format<V>::HALF_PI, angle));
}

template <class V> INLINE V atan(V x) {
    const V size = lesser(splat<V>(0x1p60), abs(x)), one = splat<V>(1);
    const V angle = arc_of_ratio(lesser(one, size), greater(one, size), size > 1 ? one : V{}, size > 1 ? -one : one);
    return flip_sign(angle, sign_bit(x));
}

template <class V> INLINE V atan2(V y, V x) {
    const V one = splat<V>(1), inf = infinity<V>(), direction = flip_sign(one, sign_bit(x));
    const auto upright = abs(y) > abs(x);
    V smaller = upright ? abs(x) : abs(y), larger = upright ? abs(y) : abs(x);
    // Move both to where the sum and its reciprocal are normal numbers; zeros and infinities stand for directions.
    const V factor = larger > splat<V>(0x1p60) ? splat<V>(0x1p-10) : splat<V>(0x1p60);
    smaller = larger == inf ? (smaller == inf ? one : V{}) : smaller * factor;
    larger = larger == inf ? one : larger == 0 ? one : larger * factor;
    const V angle = arc_of_ratio(smaller, larger, upright ? one : 1 - direction, upright ? -direction : direction);
    return y == y ? flip_sign(angle, sign_bit(y)) : y;
}
