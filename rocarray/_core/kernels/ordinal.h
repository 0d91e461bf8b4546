// Turns real keys into unsigned integers that are in the same order, for any device.
// The source defines `Raw`, the unsigned type of a key's size; SIGNED; and INFINITE, a float's bits for infinity or 0.

using Word = traits::Word<Raw>;

constexpr Word ALL_ONES = Raw(~0ull), TOP_BIT = ALL_ONES / 2 + 1;
constexpr Word LAST_KEY = SIGNED ? TOP_BIT - 1 : ALL_ONES;  // its ordinal is ALL_ONES

RA_INLINE bool is_nan_key(Word key) {
    if constexpr (INFINITE == 0x7f800000) return bit_cast<f32>(u32(key)) != bit_cast<f32>(u32(key));
    else return (key & ~TOP_BIT) > INFINITE;
}

// All NaNs are equal and last. The two zeros are equal too, unless the key is to be recovered by `key_of`.
template <bool RECOVERABLE = false> RA_INLINE Word ordinal(Word key) {
    if constexpr (INFINITE != 0) {
        const Word number = key & TOP_BIT ? (RECOVERABLE ? ~key : 0 - key) & ALL_ONES : key | TOP_BIT;
        return is_nan_key(key) ? ALL_ONES : number;
    } else {
        return SIGNED ? key ^ TOP_BIT : key;
    }
}

RA_INLINE Raw key_of(Word place) {
    if constexpr (INFINITE != 0) return Raw(place & TOP_BIT ? place ^ TOP_BIT : ~place);
    else return Raw(SIGNED ? place ^ TOP_BIT : place);
}
