// min, max and abs, with CUDA's overloads.

#define __RA_EXTREMES(least, greatest, R, A, B)                       \
    constexpr R least(A a, B b) { return (R)b < (R)a ? (R)b : (R)a; } \
    constexpr R greatest(A a, B b) { return (R)a < (R)b ? (R)b : (R)a; }
#define __RA_INTEGER_EXTREMES(T)                                \
    __RA_EXTREMES(min, max, T, T, T)                            \
    __RA_EXTREMES(min, max, unsigned T, unsigned T, unsigned T) \
    __RA_EXTREMES(min, max, unsigned T, T, unsigned T)          \
    __RA_EXTREMES(min, max, unsigned T, unsigned T, T)          \
    constexpr T abs(T x) { return x < 0 ? 0ull - x : x; }
#define __RA_REAL_EXTREMES(R, suffix, A, B)                              \
    __RA_INLINE R min(A a, B b) { return __builtin_fmin##suffix(a, b); } \
    __RA_INLINE R max(A a, B b) { return __builtin_fmax##suffix(a, b); }

inline namespace __ra_cuda {

__RA_INTEGER_EXTREMES(int) __RA_INTEGER_EXTREMES(long) __RA_INTEGER_EXTREMES(long long)
__RA_EXTREMES(umin, umax, unsigned, unsigned, unsigned)
__RA_EXTREMES(llmin, llmax, long long, long long, long long)
__RA_EXTREMES(ullmin, ullmax, __ra::u64, __ra::u64, __ra::u64)
__RA_REAL_EXTREMES(float, f, float, float) __RA_REAL_EXTREMES(double, , double, double)
__RA_REAL_EXTREMES(double, , float, double) __RA_REAL_EXTREMES(double, , double, float)
__RA_INLINE float abs(float x) { return __builtin_fabsf(x); }
__RA_INLINE double abs(double x) { return __builtin_fabs(x); }
constexpr long labs(long x) { return abs(x); }
constexpr long long llabs(long long x) { return abs(x); }

}  // namespace __ra_cuda
