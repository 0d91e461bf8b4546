// The common part of the C math library. Each function has a form for double, one ending in f, and C++'s overloads.

// `from` is the macro that defines one form: __RA_INSTRUCTION, or the target's __RA_LIBRARY or __RA_SPECIAL.
#define __RA_INSTRUCTION(T, name, builtin, special, ocml_name, parameters, arguments) \
    __RA_INLINE T name parameters { return builtin arguments; }
#define __RA_UNARY(from, name, ocml_name)                                                    \
    from(float, name##f, __builtin_##name##f, host_##name, ocml_name "_f32", (float x), (x)) \
    from(double, name, __builtin_##name, host_##name, ocml_name "_f64", (double x), (x))     \
    __RA_INLINE float name(float x) { return name##f(x); }
#define __RA_BINARY(from, name, ocml_name)                                                               \
    from(float, name##f, __builtin_##name##f, host_##name, ocml_name "_f32", (float x, float y), (x, y)) \
    from(double, name, __builtin_##name, host_##name, ocml_name "_f64", (double x, double y), (x, y))    \
    __RA_INLINE float name(float x, float y) { return name##f(x, y); }

// As __RA_LIBRARY, for a function that has its argument's sign. AMD's give +0 for -0.
#define __RA_SIGNED(T, name, ...)             \
    __RA_LIBRARY(T, __ra_##name, __VA_ARGS__) \
    __RA_INLINE T name(T x) { return x == 0 ? x : __ra_##name(x); }

// A function that is written here in terms of others. `parameters` is one of the macros that follow.
#define __RA_COMPOSED(name, parameters, ...)                                    \
    __RA_INLINE auto name parameters(double) { using T = double; __VA_ARGS__; } \
    __RA_INLINE auto name parameters(float) { using T = float; __VA_ARGS__; }   \
    __RA_INLINE auto name##f parameters(float) { using T = float; __VA_ARGS__; }
#define __RA_X(T) (T x)
#define __RA_XY(T) (T x, T y)
#define __RA_XN(T) (T x, int n)
#define __RA_X_TO_INT(T) (T x, int* n)
#define __RA_X_TO_ONE(T) (T x, T* first)
#define __RA_X_TO_TWO(T) (T x, T* first, T* second)

#define __RA_TEST(name, builtin)                          \
    __RA_INLINE bool name(float x) { return builtin(x); } \
    __RA_INLINE bool name(double x) { return builtin(x); }

inline namespace __ra_cuda {

#define __RA_L __RA_LIBRARY
#define __RA_I __RA_INSTRUCTION
__RA_UNARY(__RA_L, sin, "sin") __RA_UNARY(__RA_L, cos, "cos") __RA_UNARY(__RA_L, tan, "tan")
__RA_UNARY(__RA_L, asin, "asin") __RA_UNARY(__RA_L, acos, "acos") __RA_UNARY(__RA_L, atan, "atan")
__RA_UNARY(__RA_L, sinh, "sinh") __RA_UNARY(__RA_L, cosh, "cosh") __RA_UNARY(__RA_L, tanh, "tanh")
__RA_UNARY(__RA_L, asinh, "asinh") __RA_UNARY(__RA_L, acosh, "acosh") __RA_UNARY(__RA_L, atanh, "atanh")
__RA_UNARY(__RA_L, exp, "exp") __RA_UNARY(__RA_L, exp2, "exp2") __RA_UNARY(__RA_SIGNED, expm1, "expm1")
__RA_UNARY(__RA_L, log, "log") __RA_UNARY(__RA_L, log2, "log2") __RA_UNARY(__RA_L, log10, "log10")
__RA_UNARY(__RA_SIGNED, log1p, "log1p") __RA_UNARY(__RA_L, logb, "logb")
__RA_UNARY(__RA_L, sqrt, "sqrt") __RA_UNARY(__RA_L, cbrt, "cbrt")
__RA_UNARY(__RA_L, erf, "erf") __RA_UNARY(__RA_L, erfc, "erfc")
__RA_UNARY(__RA_L, lgamma, "lgamma") __RA_UNARY(__RA_L, tgamma, "tgamma")
__RA_UNARY(__RA_I, fabs, ) __RA_UNARY(__RA_I, floor, ) __RA_UNARY(__RA_I, ceil, ) __RA_UNARY(__RA_I, trunc, )
__RA_UNARY(__RA_I, rint, ) __RA_UNARY(__RA_L, round, "round") __RA_UNARY(__RA_L, nearbyint, "rint")
__RA_BINARY(__RA_L, atan2, "atan2") __RA_BINARY(__RA_L, hypot, "hypot") __RA_BINARY(__RA_L, pow, "pow")
__RA_BINARY(__RA_L, fmod, "fmod") __RA_BINARY(__RA_L, remainder, "remainder") __RA_BINARY(__RA_L, fdim, "fdim")
__RA_BINARY(__RA_L, nextafter, "nextafter")
__RA_BINARY(__RA_I, fmin, ) __RA_BINARY(__RA_I, fmax, ) __RA_BINARY(__RA_I, copysign, )

__RA_L(float, ldexpf, __builtin_ldexpf, , "ldexp_f32", (float x, int n), (x, n))
__RA_L(double, ldexp, __builtin_ldexp, , "ldexp_f64", (double x, int n), (x, n))
__RA_I(float, fmaf, __builtin_fmaf, , , (float x, float y, float z), (x, y, z))
__RA_I(double, fma, __builtin_fma, , , (double x, double y, double z), (x, y, z))
__RA_INLINE float ldexp(float x, int n) { return ldexpf(x, n); }
__RA_INLINE float fma(float x, float y, float z) { return fmaf(x, y, z); }
__RA_INLINE float pow(float x, int n) { return n == 2 ? x * x : powf(x, n); }
__RA_INLINE double pow(double x, int n) { return n == 2 ? x * x : pow(x, double(n)); }
__RA_INLINE float nanf(const char*) { return __builtin_nanf(""); }
__RA_INLINE double nan(const char*) { return __builtin_nan(""); }
__RA_INLINE float fdividef(float x, float y) { return x / y; }

__RA_TEST(isnan, __builtin_isnan) __RA_TEST(isinf, __builtin_isinf) __RA_TEST(isfinite, __builtin_isfinite)
__RA_TEST(signbit, __builtin_signbit)

#ifdef __RA_AMD
__RA_UNARY(__RA_L, rsqrt, "rsqrt") __RA_UNARY(__RA_L, exp10, "exp10")
#else
__RA_COMPOSED(rsqrt, __RA_X, return T(1 / sqrt(double(x)))) __RA_COMPOSED(exp10, __RA_X, return pow(T(10), x))
#endif

__RA_COMPOSED(sincos, __RA_X_TO_TWO, *first = sin(x), *second = cos(x))
__RA_COMPOSED(scalbn, __RA_XN, return ldexp(x, n))
__RA_COMPOSED(lrint, __RA_X, return long(rint(x))) __RA_COMPOSED(llrint, __RA_X, return (long long)rint(x))
__RA_COMPOSED(lround, __RA_X, return long(round(x))) __RA_COMPOSED(llround, __RA_X, return (long long)round(x))
__RA_COMPOSED(modf, __RA_X_TO_ONE, *first = trunc(x); return copysign(isinf(x) ? T(0) : x - *first, x))
__RA_COMPOSED(frexp, __RA_X_TO_INT, *n = x == 0 || !isfinite(x) ? 0 : int(logb(x)) + 1; return ldexp(x, -*n))
__RA_COMPOSED(ilogb, __RA_X, return isinf(x) ? 0x7fffffff : x == 0 || isnan(x) ? -0x7fffffff - 1 : int(logb(x)))

}  // namespace __ra_cuda
