// The element types, and what templates need to know about them.

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned int;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

// Storage formats only: arithmetic happens in f32.
struct f16 {
    u16 bits;
};
struct bf16 {  // the upper half of an f32
    u16 bits;
};

template <class T> struct Complex {
    T re, im;
};
using c64 = Complex<f32>;
using c128 = Complex<f64>;

namespace traits {

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T> constexpr bool half = same<T, f16> || same<T, bf16>;
template <class T> constexpr bool real = same<T, f32> || same<T, f64>;
template <class T> constexpr bool complex = same<T, c64> || same<T, c128>;
template <class T> constexpr bool signed_integer = same<T, i8> || same<T, i16> || same<T, i32> || same<T, i64>;

template <bool first, class A, class B> struct Choice { using Type = A; };
template <class A, class B> struct Choice<false, A, B> { using Type = B; };

// The unsigned type of at least 32 bits that holds the bits of T.
template <class T> using Word = typename Choice<sizeof(T) <= 4, u32, u64>::Type;

}  // namespace traits
