// Has the compiler write each kernel's parameter types into the compiled code, where signatures.py finds them.
// Users' macros may have any ordinary name, so every name here is a reserved one.

constexpr unsigned __ra_other = 'o', __ra_pointer = 'p', __ra_const_pointer = 'c', __ra_integer = 'i', __ra_real = 'f';

template <class __T> struct __ra_parameter {
    static constexpr unsigned __size = sizeof(__T) < 1 << 23 ? sizeof(__T) : 1 << 23;  // more would not fit the word
    static constexpr unsigned __word = __size << 8 | (__is_enum(__T) ? __ra_integer : __ra_other);
};
template <class __T> struct __ra_parameter<__T*> { static constexpr unsigned __word = 8 << 8 | __ra_pointer; };
template <class __T> struct __ra_parameter<const __T*> {
    static constexpr unsigned __word = 8 << 8 | __ra_const_pointer;
};
template <class __T> struct __ra_parameter<__T&> : __ra_parameter<__T*> {};

#define __RA_PARAMETER(__T, __kind) \
    template <> struct __ra_parameter<__T> { static constexpr unsigned __word = sizeof(__T) << 8 | __kind; };
#define __RA_INTEGERS(__T) __RA_PARAMETER(signed __T, __ra_integer) __RA_PARAMETER(unsigned __T, __ra_integer)
__RA_INTEGERS(char) __RA_INTEGERS(short) __RA_INTEGERS(int) __RA_INTEGERS(long) __RA_INTEGERS(long long)
__RA_PARAMETER(bool, __ra_integer) __RA_PARAMETER(char, __ra_integer)
__RA_PARAMETER(float, __ra_real) __RA_PARAMETER(double, __ra_real)

// The mark, the kernel's number, a word for each parameter, and an end that no compiler trims as it would zeros.
template <unsigned __number, class... __Ts> struct __ra_signature {
    unsigned __words[sizeof...(__Ts) + 5] = {
        0x9d2c5680, 0x61636f72, 0x79617272, __number, __ra_parameter<__Ts>::__word..., 0xffffffff};
};

template <unsigned __number, class... __Ts>
__RA_ON_DEVICE __ra_signature<__number, __Ts...> __ra_signature_of(void (*)(__Ts...));
