// CuPy's float16: it is stored as a half, and is a float in every expression.

#include "half_names.h"

inline namespace __ra_cuda {

struct float16 {
    __ra::u16 __x;

    float16() = default;
    template <class T, __ra::If<__ra::number<T> || __ra::same<T, __half>> = 0> float16(T x) : __x(__half(x).__x) {}
    operator float() const { return __ra::widen_half(__x); }
    template <class T, __ra::If<__ra::same<T, __half>> = 0> explicit operator T() const { return __half_raw{__x}; }

    template <class T> float16& operator+=(T b) { return *this = float(*this) + b; }
    template <class T> float16& operator-=(T b) { return *this = float(*this) - b; }
    template <class T> float16& operator*=(T b) { return *this = float(*this) * b; }
    template <class T> float16& operator/=(T b) { return *this = float(*this) / b; }
};

template <class = void> __RA_INLINE float16 atomicAdd(float16* at, float16 value) {
    return __ra::atomic_update(at, [=](float16 old) { return old + value; });
}

}  // namespace __ra_cuda
