// SIMD vectors of VECTOR_BYTES bytes, and the few operations on them that C++ has no operator for.
// Like the algorithms, this is included once for each instruction set, in a namespace of its own.

typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef double Doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t FloatBits __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t DoubleBits __attribute__((vector_size(VECTOR_BYTES)));

template <class V> struct Format;

template <> struct Format<Floats> : Constants<float> {
    using Scalar = float;
    using Bits = FloatBits;
    static constexpr int FRACTION_BITS = 23, BIAS = 127;
};

template <> struct Format<Doubles> : Constants<double> {
    using Scalar = double;
    using Bits = DoubleBits;
    static constexpr int FRACTION_BITS = 52, BIAS = 1023;
};

template <class V> using Scalar = typename Format<V>::Scalar;
template <class V> using Bits = typename Format<V>::Bits;
template <class V> constexpr bool IS_FLOAT = sizeof(Scalar<V>) == 4;
template <class V> constexpr int LANES = VECTOR_BYTES / sizeof(Scalar<V>);

// `fused` rounds once. `lesser` and `greater` give their second argument if that is NaN.
#if VECTOR_BYTES == 16
INLINE Floats fused(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
INLINE Doubles fused(Doubles a, Doubles b, Doubles c) { return vfmaq_f64(c, a, b); }
INLINE Floats root(Floats a) { return vsqrtq_f32(a); }
INLINE Doubles root(Doubles a) { return vsqrtq_f64(a); }
template <class V> INLINE V lesser(V a, V b) { return a < b ? a : b; }
template <class V> INLINE V greater(V a, V b) { return a > b ? a : b; }
template <class Mask> INLINE bool any(Mask mask) { return vmaxvq_u32(uint32x4_t(mask)) != 0; }
#else
#if VECTOR_BYTES == 32
#define INTRINSIC(name) _mm256_##name
template <class Mask> INLINE bool any(Mask mask) { return _mm256_movemask_epi8(__m256i(mask)) != 0; }
#else
#define INTRINSIC(name) _mm512_##name
template <class Mask> INLINE bool any(Mask mask) {
    return sizeof(mask[0]) == 4 ? _mm512_movepi32_mask(__m512i(mask)) : _mm512_movepi64_mask(__m512i(mask));
}
#endif
INLINE Floats fused(Floats a, Floats b, Floats c) { return INTRINSIC(fmadd_ps)(a, b, c); }
INLINE Doubles fused(Doubles a, Doubles b, Doubles c) { return INTRINSIC(fmadd_pd)(a, b, c); }
INLINE Floats root(Floats a) { return INTRINSIC(sqrt_ps)(a); }
INLINE Doubles root(Doubles a) { return INTRINSIC(sqrt_pd)(a); }
INLINE Floats lesser(Floats a, Floats b) { return INTRINSIC(min_ps)(a, b); }
INLINE Doubles lesser(Doubles a, Doubles b) { return INTRINSIC(min_pd)(a, b); }
INLINE Floats greater(Floats a, Floats b) { return INTRINSIC(max_ps)(a, b); }
INLINE Doubles greater(Doubles a, Doubles b) { return INTRINSIC(max_pd)(a, b); }
#undef INTRINSIC
#endif

// A vector as it is, or a number in every lane.
template <class V> INLINE V splat(V a) { return a; }
template <class V> INLINE V splat(double a) { return Scalar<V>(a) - V{}; }
template <class V> INLINE V by_format(double single, double twice) { return splat<V>(IS_FLOAT<V> ? single : twice); }
template <class V> INLINE V infinity() { return splat<V>(__builtin_inf()); }
template <class V> INLINE V not_a_number() { return splat<V>(__builtin_nan("")); }
template <class V, class B, class C> INLINE V fma(V a, B b, C c) { return fused(a, splat<V>(b), splat<V>(c)); }

template <class V> INLINE Bits<V> sign_bit(V a) { return Bits<V>(a) & Bits<V>(splat<V>(-0.0)); }
template <class V> INLINE V abs(V a) { return V(Bits<V>(a) & ~Bits<V>(splat<V>(-0.0))); }
template <class V> INLINE V flip_sign(V a, Bits<V> sign) { return V(Bits<V>(a) ^ sign); }

// Adding this to a small number rounds it to an integer, and leaves that integer in the low bits of the sum.
template <class V> INLINE V shifter() { return by_format<V>(0x1.8p23, 0x1.8p52); }
template <class V> INLINE V rounded_product(V a, double b) { return fma(a, b, shifter<V>()) - shifter<V>(); }

// 2^k, for an integer k in the range of normal numbers.
template <class V> INLINE V power_of_two(V k) {
    return V(Bits<V>(k + (shifter<V>() + Format<V>::BIAS)) << Format<V>::FRACTION_BITS);
}

// A positive finite number as fraction * 2^exponent, with the fraction between sqrt(1/2) and sqrt(2).
template <class V> struct Split {
    V fraction, exponent;
};

// `scale` gives a * 2^k, rounded once, for an integer k that may be up to twice as far out as a normal exponent.
#if VECTOR_BYTES == 64
INLINE Floats scale(Floats a, Floats k) { return _mm512_scalef_ps(a, k); }
INLINE Doubles scale(Doubles a, Doubles k) { return _mm512_scalef_pd(a, k); }

template <class V> INLINE Split<V> split(V a) {
    V fraction, exponent;
    if constexpr (IS_FLOAT<V>) {
        fraction = _mm512_getmant_ps(a, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero), exponent = _mm512_getexp_ps(a);
    } else {
        fraction = _mm512_getmant_pd(a, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero), exponent = _mm512_getexp_pd(a);
    }
    const auto high = fraction >= splat<V>(M_SQRT2);
    return {high ? fraction / 2 : fraction, high ? exponent + 1 : exponent};
}
#else
template <class V> INLINE V scale(V a, V k) {
    const V half = rounded_product(k, 0.5);
    return a * power_of_two(half) * power_of_two(k - half);
}

template <class V> INLINE Split<V> split(V a) {
    constexpr int shift = Format<V>::FRACTION_BITS;
    const auto tiny = a < splat<V>(0x1p-100);
    const Bits<V> lowest = Bits<V>(splat<V>(M_SQRT1_2)), one = Bits<V>(splat<V>(1));
    const Bits<V> moved = Bits<V>(tiny ? a * splat<V>(0x1p60) : a) + (one - lowest), field = moved >> shift;
    const V exponent = V(field + Bits<V>(shifter<V>())) - (shifter<V>() + Format<V>::BIAS);
    return {V(moved - (field << shift) + lowest), tiny ? exponent - 60 : exponent};
}
#endif

// Horner's rule. A long polynomial takes its terms in pairs, which halves the chain of dependent instructions.
template <class V, int N> INLINE V polynomial(V x, const Scalar<V> (&c)[N]) {
    if constexpr (N <= 6) {
        V sum = splat<V>(c[N - 1]);
#pragma GCC unroll 8
        for (int i = N - 2; i >= 0; i--) sum = fma(sum, x, c[i]);
        return sum;
    } else {
        V sum = N % 2 ? fma(x, c[N - 1], c[N - 2]) : splat<V>(c[N - 1]);
#pragma GCC unroll 8
        for (int i = N - 3 - N % 2; i >= 1; i -= 2) sum = fma(sum, x * x, fma(x, c[i + 1], c[i]));
        return fma(sum, x, c[0]);
    }
}

// ---- Numbers of about twice the precision, as the unevaluated sum of two

template <class V> struct Wide {
    V hi, lo;
};

template <class V> INLINE V narrow(Wide<V> a) { return a.hi + a.lo; }

// Exact if |a| >= |b| or a is zero.
template <class V> INLINE Wide<V> ordered_sum(V a, V b) {
    const V sum = a + b;
    return {sum, (a - sum) + b};
}

template <class V> INLINE Wide<V> normalized(Wide<V> a) { return ordered_sum(a.hi, a.lo); }

// a * b + c, where the product is the smaller term or c is zero.
template <class V> INLINE Wide<V> add_product(V c, V a, V b) {
    const V sum = fma(a, b, c);
    return {sum, fma(a, b, c - sum)};
}

// k * constant + a, for a small integer k and a constant in two parts, where the product is the larger term or zero.
template <class V> INLINE Wide<V> add_multiple(V k, const Scalar<V>* constant, Wide<V> a) {
    const V sum = fma(k, constant[0], a.hi);
    return {sum, (fma(k, constant[0], -sum) + a.hi) + fma(k, constant[1], a.lo)};
}

template <class V> INLINE Wide<V> product(V a, V b) {
    const V hi = a * b;
    return {hi, fma(a, b, -hi)};
}

template <class V> INLINE Wide<V> product(Wide<V> a, V b) {
    const Wide<V> main = product(a.hi, b);
    return {main.hi, fma(a.lo, b, main.lo)};
}

// In these three, the low parts must be far smaller than the high ones.
template <class V> INLINE Wide<V> product(Wide<V> a, Wide<V> b) {
    const Wide<V> main = product(a, b.hi);
    return {main.hi, fma(a.hi, b.lo, main.lo)};
}

template <class V> INLINE Wide<V> quotient(Wide<V> a, Wide<V> b) {
    const V inverse = 1 / b.hi, hi = a.hi * inverse;
    return {hi, (fma(-hi, b.hi, a.hi) + fma(-hi, b.lo, a.lo)) * inverse};
}

template <class V> INLINE Wide<V> root(Wide<V> a) {
    const V hi = root(a.hi);
    return {hi, (fma(-hi, hi, a.hi) + a.lo) / greater(splat<V>(0x1p-100), hi + hi)};
}
