// What the headers of every target start with.
//
// Each target's header supplies the same few primitives in `__ra`. The names that users know are written once on top
// of those, in the inline namespace `__ra_cuda`. No function says where it runs: every target compiles unmarked
// functions for the device.

#define __RA_INLINE inline __attribute__((always_inline))

namespace __ra {

using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using Size = decltype(sizeof 0);

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T, class... Set> constexpr bool among = (same<T, Set> || ...);
template <class T> constexpr bool real = among<T, float, double, long double>;
template <class T> constexpr bool integer = among<T, bool, char, signed char, unsigned char, short, u16, int, u32, long,
                                                  unsigned long, long long, u64>;
template <class T> constexpr bool number = real<T> || integer<T>;

template <bool first, class A, class B> struct Choice { using Type = A; };
template <class A, class B> struct Choice<false, A, B> { using Type = B; };
template <bool first, class A, class B> using Either = typename Choice<first, A, B>::Type;
template <class T> using Bits = Either<sizeof(T) == 2, u16, Either<sizeof(T) == 4, u32, u64>>;

template <bool allowed, class T> struct Permit {};
template <class T> struct Permit<true, T> { using Type = T; };
template <bool allowed, class T = int> using If = typename Permit<allowed, T>::Type;

template <class T> constexpr T largest_integer = T(-1) < T(1) ? T(~0ull >> (65 - 8 * sizeof(T))) : T(-1);

template <class To, class From> __RA_INLINE To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __RA_COPY(&to, &from, sizeof to);
    return to;
}

}  // namespace __ra

#define HIP_DYNAMIC_SHARED(type, name) __RA_DYNAMIC_SHARED type __RA_DYNAMIC_NAME(name)[] __RA_DYNAMIC_PLACE;
