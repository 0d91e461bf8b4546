// Unsigned integers that are in the order of the numbers that they stand for. NaN is the greatest.

template <class T>
using KeyOf = typename traits::Choice<sizeof(T) <= 2, typename traits::Choice<sizeof(T) == 1, u8, u16>::Type,
                                      traits::Word<T>>::Type;

template <class T> constexpr KeyOf<T> TOP_BIT = KeyOf<T>(1) << (8 * sizeof(T) - 1);

template <class T> RA_INLINE KeyOf<T> key_of(T x) {
    using Key = KeyOf<T>;
    const Key bits = bit_cast<Key>(x);
    if constexpr (traits::real<T>) return x != x ? ~Key(0) : bits ^ (bits & TOP_BIT<T> ? ~Key(0) : TOP_BIT<T>);
    else return traits::signed_integer<T> ? bits ^ TOP_BIT<T> : bits;
}

template <class T> RA_INLINE T value_of(KeyOf<T> key) {
    using Key = KeyOf<T>;
    if constexpr (traits::real<T>) return bit_cast<T>(key ^ (key & TOP_BIT<T> ? TOP_BIT<T> : ~Key(0)));
    else return T(traits::signed_integer<T> ? key ^ TOP_BIT<T> : key);
}
