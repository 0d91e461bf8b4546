// cast<To>(from): NumPy's conversion between any two element types. The prelude supplies widen_half and narrow_half.

// Rounding to f32 and then to f16 would round twice. Dropping the excess bits and setting the last one if any of
// them was set ("round to odd") leaves the second rounding all that it needs.
RA_INLINE f32 round_to_odd(f64 x) {
    const u64 bits = bit_cast<u64>(x), excess = (1ull << 29) - 1;
    return f32(bit_cast<f64>((bits | ((bits & excess) + excess)) & ~excess));
}

RA_INLINE f32 widen_half(bf16 x) { return bit_cast<f32>(u32(x.bits) << 16); }

// Rounds once, to nearest even. Whatever an f32 cannot hold gets there by rounding to odd.
template <class From> RA_INLINE bf16 narrow_to_bf16(From x) {
    if constexpr (traits::same<From, f64>) {
        // Unlike round_to_odd, this holds for the subnormals of f32, which bf16 shares.
        const f32 near = f32(x);
        const bool inexact = (near < x) | (near > x), beyond = x < 0 ? near < x : near > x;
        return narrow_to_bf16(bit_cast<f32>((bit_cast<u32>(near) - beyond) | inexact));
    } else if constexpr (sizeof(From) == 8) {
        const u64 bits = u64(x), excess = 0x7ff;
        const bool fits = bits + (traits::same<From, i64> ? 1ull << 52 : 0) < 1ull << 53;
        return narrow_to_bf16(f64(From(fits ? bits : (bits | ((bits & excess) + excess)) & ~excess)));
    } else if constexpr (sizeof(From) == 4 && !traits::real<From>) {
        return narrow_to_bf16(f64(x));
    } else {
        const f32 value = f32(x);
        const u32 bits = bit_cast<u32>(value);
        return {u16((value != value ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
    }
}

// C++ leaves NaN and values out of range undefined, and GPUs saturate. This gives the results of x86-64's scalar
// instructions everywhere: the most negative i32 or i64, wrapped to the type asked for.
template <class To, class From> RA_INLINE To truncate_to_integer(From x) {
    if constexpr (traits::same<To, u64>) {
        const bool high = x >= From(0x1p63);
        return u64(truncate_to_integer<i64>(x - (high ? From(0x1p63) : From(0)))) ^ (u64(high) << 63);
    } else {
        using Signed = typename traits::Choice<sizeof(To) == 8 || traits::same<To, u32>, i64, i32>::Type;
        const From limit = sizeof(Signed) == 8 ? From(0x1p63) : From(0x1p31);
        return To(Signed((x > -limit) & (x < limit) ? x : -limit));
    }
}

template <class To, class From> RA_INLINE To cast(From x) {
    if constexpr (traits::same<To, From>) {
        return x;
    } else if constexpr (traits::complex<To> && traits::complex<From>) {
        return {decltype(To::re)(x.re), decltype(To::re)(x.im)};
    } else if constexpr (traits::complex<To>) {
        return {cast<decltype(To::re)>(x), 0};
    } else if constexpr (traits::complex<From>) {
        if constexpr (traits::same<To, bool>) return (x.re != 0) | (x.im != 0);
        else return cast<To>(x.re);
    } else if constexpr (traits::half<From>) {
        return cast<To>(widen_half(x));
    } else if constexpr (traits::same<To, bf16>) {
        return narrow_to_bf16(x);
    } else if constexpr (traits::same<To, f16>) {
        // An integer that f32 rounds is beyond the range of f16 anyway.
        if constexpr (traits::same<From, f64>) return narrow_half(round_to_odd(x));
        else return narrow_half(f32(x));
    } else if constexpr (traits::real<From> && !traits::real<To> && !traits::same<To, bool>) {
        return truncate_to_integer<To>(x);
    } else {
        return To(x);
    }
}
