// Conversions with a chosen rounding, and reinterpretations of bits.

#include "rounding.h"

#define __RA_CONVERT(suffix, direction, name, how, To, From) \
    __RA_INLINE To name##suffix(From x) { return __ra::how<To>(x, direction); }
#define __RA_CONVERSIONS(real, name, T)                                   \
    __RA_DIRECTIONS(__RA_CONVERT, __##real##2##name, to_integer, T, real) \
    __RA_DIRECTIONS(__RA_CONVERT, __##name##2##real, to_real, real, T)
#define __RA_REINTERPRET(name, To, From) __RA_INLINE To name(From x) { return __ra::bit_cast<To>(x); }

inline namespace __ra_cuda {

__RA_CONVERSIONS(float, int, int) __RA_CONVERSIONS(float, uint, unsigned)
__RA_CONVERSIONS(float, ll, long long) __RA_CONVERSIONS(float, ull, unsigned long long)
__RA_CONVERSIONS(double, int, int) __RA_CONVERSIONS(double, uint, unsigned)
__RA_CONVERSIONS(double, ll, long long) __RA_CONVERSIONS(double, ull, unsigned long long)
__RA_DIRECTIONS(__RA_CONVERT, __double2float, to_real, float, double)

__RA_REINTERPRET(__float_as_int, int, float) __RA_REINTERPRET(__int_as_float, float, int)
__RA_REINTERPRET(__float_as_uint, unsigned, float) __RA_REINTERPRET(__uint_as_float, float, unsigned)
__RA_REINTERPRET(__double_as_longlong, long long, double) __RA_REINTERPRET(__longlong_as_double, double, long long)
__RA_INLINE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__RA_INLINE int __double2loint(double x) { return __double_as_longlong(x); }

__RA_INLINE double __hiloint2double(int high, int low) {
    return __longlong_as_double(__ra::u64(high) << 32 | unsigned(low));
}

}  // namespace __ra_cuda
