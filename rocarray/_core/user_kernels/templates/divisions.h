// Makes a division of integers fail to compile. fusing.py writes `a / __ra_probe() / b` for `a / b`, which keeps its
// precedence, and `a /= __ra_probe() = b` for `a /= b`.

template <class A> struct __ra_dividend {
    A value;

    template <class B> constexpr auto operator/(B divisor) const {
        static_assert(!__ra::integer<decltype(value / divisor)>);
        return value / divisor;
    }
};

struct __ra_probe {
    template <class B> constexpr B operator=(B divisor) const {
        static_assert(!__ra::integer<B> && !__is_enum(B));
        return divisor;
    }
};

template <class A> constexpr __ra_dividend<A> operator/(A value, __ra_probe) { return {value}; }
