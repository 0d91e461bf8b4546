// The common part of <type_traits>.

namespace std {

using nullptr_t = decltype(nullptr);

template <class T, T constant> struct integral_constant {
    static constexpr T value = constant;
    using value_type = T;
    using type = integral_constant;
    constexpr operator T() const { return value; }
    constexpr T operator()() const { return value; }
};
template <bool value> using bool_constant = integral_constant<bool, value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class...> using void_t = void;
template <class T> T&& declval();

template <bool allowed, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool allowed, class T = void> using enable_if_t = typename enable_if<allowed, T>::type;
template <bool first, class A, class B> struct conditional { using type = __ra::Either<first, A, B>; };
template <bool first, class A, class B> using conditional_t = __ra::Either<first, A, B>;

#define __RA_CHANGE(name, ...)                                    \
    template <class T> struct name { using type = __VA_ARGS__; }; \
    template <class T> using name##_t = typename name<T>::type;
#define __RA_STRIP(name, form) template <class T> struct name<form> { using type = T; };
__RA_CHANGE(remove_const, T) __RA_STRIP(remove_const, const T)
__RA_CHANGE(remove_volatile, T) __RA_STRIP(remove_volatile, volatile T)
__RA_CHANGE(remove_reference, T) __RA_STRIP(remove_reference, T&) __RA_STRIP(remove_reference, T&&)
__RA_CHANGE(remove_pointer, T) __RA_STRIP(remove_pointer, T*) __RA_STRIP(remove_pointer, T* const)
__RA_CHANGE(remove_cv, remove_const_t<remove_volatile_t<T>>)
__RA_CHANGE(remove_cvref, remove_cv_t<remove_reference_t<T>>)
__RA_CHANGE(add_const, const T) __RA_CHANGE(add_pointer, remove_reference_t<T>*)
template <class T> T __by_value(T);
__RA_CHANGE(decay, decltype(std::__by_value(std::declval<T>())))
__RA_CHANGE(underlying_type, __underlying_type(T))

template <class T, class Char, class Short, class Int, class Long, class LongLong>
using __by_size = conditional_t<sizeof(T) < 4, conditional_t<sizeof(T) == 1, Char, Short>,
    conditional_t<sizeof(T) == 4, Int, conditional_t<__ra::among<T, long, unsigned long>, Long, LongLong>>>;
__RA_CHANGE(make_signed, __by_size<T, signed char, short, int, long, long long>)
__RA_CHANGE(make_unsigned, __by_size<T, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long>)

template <class T, class... Rest> struct common_type { using type = decay_t<T>; };
template <class A, class B, class... Rest>
struct common_type<A, B, Rest...> : common_type<decltype(true ? std::declval<A>() : std::declval<B>()), Rest...> {};
template <class... Types> using common_type_t = typename common_type<Types...>::type;

#define __RA_HOLDS_OF(name, ...)                              \
    template <class T> constexpr bool name##_v = __VA_ARGS__; \
    template <class T> struct name : bool_constant<name##_v<T>> {};
__RA_HOLDS_OF(is_void, __ra::same<remove_cv_t<T>, void>)
__RA_HOLDS_OF(is_integral, __ra::integer<remove_cv_t<T>>)
__RA_HOLDS_OF(is_floating_point, __ra::real<remove_cv_t<T>>)
__RA_HOLDS_OF(is_arithmetic, __ra::number<remove_cv_t<T>>)
__RA_HOLDS_OF(is_unsigned,
              __ra::among<remove_cv_t<T>, bool, unsigned char, __ra::u16, unsigned, unsigned long, __ra::u64>)
__RA_HOLDS_OF(is_signed, is_arithmetic_v<T> && !is_unsigned_v<T>)
__RA_HOLDS_OF(is_const, !__ra::same<T, remove_const_t<T>>)
__RA_HOLDS_OF(is_reference, !__ra::same<T, remove_reference_t<T>>)
__RA_HOLDS_OF(is_pointer, !__ra::same<remove_cv_t<T>, remove_pointer_t<remove_cv_t<T>>>)
__RA_HOLDS_OF(is_enum, __is_enum(T)) __RA_HOLDS_OF(is_class, __is_class(T))
__RA_HOLDS_OF(is_trivially_copyable, __is_trivially_copyable(T))

template <class To> void __accept(To);
template <class From, class To, class = void> constexpr bool __converts = false;
template <class From, class To>
constexpr bool __converts<From, To, decltype(std::__accept<To>(std::declval<From>()))> = true;

#define __RA_HOLDS_BETWEEN(name, ...)                                  \
    template <class A, class B> constexpr bool name##_v = __VA_ARGS__; \
    template <class A, class B> struct name : bool_constant<name##_v<A, B>> {};
__RA_HOLDS_BETWEEN(is_same, __ra::same<A, B>)
__RA_HOLDS_BETWEEN(is_base_of, __is_base_of(A, B))
__RA_HOLDS_BETWEEN(is_convertible, __converts<A, B>)

}  // namespace std
