// The special functions that GPUs' math libraries have and standard C lacks, in double precision.

namespace __ra {

constexpr double PI = 3.141592653589793, ROOT_PI = 1.772453850905516, ROOT_TWO = 1.4142135623730951;

// The C library has these, but not every compiler knows them.
double host_j0(double x) asm("j0");
double host_j1(double x) asm("j1");
double host_y0(double x) asm("y0");
double host_y1(double x) asm("y1");

inline double host_sinpi(double x) {
    const double turn = __builtin_remainder(x, 2), size = __builtin_fabs(turn);
    const double sine = __builtin_sin(PI * (size > 0.5 ? 1 - size : size));
    return __builtin_copysign(sine, sine == 0 ? x : turn);
}

inline double host_cospi(double x) { return __builtin_sin(PI * (0.5 - __builtin_fabs(__builtin_remainder(x, 2)))); }

inline double host_erfcx(double x) {
    if (!(x > 20)) {
        const double square = x * x, growth = __builtin_exp(square);
        return __builtin_isinf(growth) ? growth : growth * (1 + __builtin_fma(x, x, -square)) * __builtin_erfc(x);
    }
    double series = 1;  // asymptotic
    for (int k = 12; k > 0; k--) series = 1 - series * (2 * k - 1) / (2 * x * x);
    return series / ROOT_PI / x;
}

// Newton's method on erf, for |y| up to a half.
inline double central_erfinv(double y) {
    double x = y * ROOT_PI / 2;
    for (int step = 0; step < 5 && x != 0; step++) x -= (__builtin_erf(x) - y) * ROOT_PI / 2 * __builtin_exp(x * x);
    return x;
}

inline double host_erfcinv(double y) {
    if (y > 1.5) return -host_erfcinv(2 - y);
    if (y >= 0.5) return central_erfinv(1 - y);
    if (!(y > 0)) return y == 0 ? __builtin_inf() : __builtin_nan("");
    // Newton's method on the logarithm of erfc, which is concave and does not underflow.
    const double goal = __builtin_log(y);
    double x = __builtin_sqrt(-goal);
    for (int step = 0; step < 7; step++) {
        const double scaled = host_erfcx(x);
        x += (__builtin_log(scaled) - x * x - goal) * scaled * ROOT_PI / 2;
    }
    return x;
}

inline double host_erfinv(double y) {
    return __builtin_fabs(y) <= 0.5 ? central_erfinv(y) : __builtin_copysign(host_erfcinv(1 - __builtin_fabs(y)), y);
}

inline double host_normcdf(double x) {
    if (!(x < -1 && x > -40)) return __builtin_erfc(-x / ROOT_TWO) / 2;
    const double square = x * x;  // in the tail, erfc would magnify the rounding of its argument
    return host_erfcx(-x / ROOT_TWO) / 2 * (1 - __builtin_fma(x, x, -square) / 2) * __builtin_exp(-square / 2);
}

inline double host_normcdfinv(double p) { return 0 - ROOT_TWO * host_erfcinv(2 * p); }

// For x of 0 or more: the power series, or past 20 the asymptotic one.
inline double modified_bessel(int order, double x) {
    double sum = 1;
    if (!(x > 20)) {
        for (int k = 45; k > 0; k--) sum = 1 + sum * x * x / (4 * k * (k + order));
        return order ? sum * x / 2 : sum;
    }
    for (int k = 25; k > 0; k--) sum = 1 + sum * ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * x);
    const double root = __builtin_exp(x / 2);
    return __builtin_isinf(root) ? root : sum * root / __builtin_sqrt(2 * PI * x) * root;
}

inline double host_cyl_bessel_i0(double x) { return modified_bessel(0, __builtin_fabs(x)); }
inline double host_cyl_bessel_i1(double x) { return __builtin_copysign(modified_bessel(1, __builtin_fabs(x)), x); }

}  // namespace __ra
