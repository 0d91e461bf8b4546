// The numbers behind the algorithms, for float and for double.
//
// Each polynomial lists its coefficients from the constant term up. It interpolates the function named above it at
// the Chebyshev nodes of the interval given: mpmath.chebyfit(function, interval, count) at 120 digits, rounded to
// nearest. A constant in several parts is its value rounded to nearest, then what is left of it, and so on.

template <class T> struct Constants;

template <> struct Constants<float> {
    static constexpr float LN2[] = {0.6931472f, -1.9046542e-09f};
    static constexpr float LOG2_E[] = {1.442695f, 1.925963e-08f};
    static constexpr float LOG10_E[] = {0.4342945f, -1.010305e-08f};
    static constexpr float HALF_PI[] = {1.5707964f, -4.371139e-08f, -1.7151245e-15f};
    static constexpr float TWO_THIRDS[] = {0.6666667f, -1.9868216e-08f};

    // (e^x - 1 - x) / x^2, on [-0.35, 0.35]
    static constexpr float EXP[] = {0.5f, 0.16666667f, 0.041666456f, 0.0083333105f, 0.0013934532f, 0.0001989197f};
    // (sinh(r) - r) / r^3 with x = r^2, on [0, 0.1225]
    static constexpr float SINH[] = {0.16666667f, 0.0083333105f, 0.0001989197f};
    // (cosh(r) - 1) / r^2 with x = r^2, on [0, 0.1225]
    static constexpr float COSH[] = {0.5f, 0.041666456f, 0.0013934532f};
    // (log(1 + x) - x + x^2 / 2) / x^3, on [-0.293, 0.415]
    static constexpr float LOG[] = {
        0.3333333f, -0.24999997f, 0.20000722f, -0.1666777f, 0.14248821f, -0.124263726f, 0.11688803f, -0.11475789f,
        0.06956225f,
    };
    // 2 (atanh(s) - s - s^3 / 3) / s^5 with x = s^2, on [0, 0.0295]
    static constexpr float ATANH_TAIL[] = {0.4f, 0.2857153f, 0.2220469f, 0.1912243f};
    // x^(-1/3), on [0.707, 1.415]
    static constexpr float INVERSE_CBRT[] = {
        1.9952029f, -2.466138f, 2.7533574f, -1.8605422f, 0.68281513f, -0.10469239f,
    };
    // (sin(r) - r) / r^3 with x = r^2, on [0, 0.63]
    static constexpr float SIN[] = {-0.16666667f, 0.008333332f, -0.00019840036f, 2.724341e-06f};
    // (cos(r) - 1 + r^2 / 2) / r^4 with x = r^2, on [0, 0.63]
    static constexpr float COS[] = {0.041666664f, -0.0013888278f, 2.4542564e-05f};
    // (asin(s) - s) / s^3 with x = s^2, on [0, 0.25]
    static constexpr float ASIN[] = {0.16666666f, 0.07500094f, 0.044599403f, 0.031100662f, 0.017149238f, 0.033690847f};
    // (atan(t) - t) / t^3 with x = t^2, on [0, 0.25]
    static constexpr float ATAN[] = {-0.33333334f, 0.19999875f, -0.142798f, 0.110068806f, -0.08235506f, 0.04225686f};
};

template <> struct Constants<double> {
    static constexpr double LN2[] = {0.6931471805599453, 2.3190468138462996e-17};
    static constexpr double LOG2_E[] = {1.4426950408889634, 2.0355273740931033e-17};
    static constexpr double LOG10_E[] = {0.4342944819032518, 1.098319650216765e-17};
    static constexpr double HALF_PI[] = {1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33};
    static constexpr double TWO_THIRDS[] = {0.6666666666666666, 3.700743415417188e-17};

    // (e^x - 1 - x) / x^2, on [-0.35, 0.35]
    static constexpr double EXP[] = {
        0.5, 0.1666666666666667, 0.04166666666666667, 0.008333333333325551, 0.0013888888888883332,
        0.00019841269876840357, 2.4801587326990047e-05, 2.755725286336732e-06, 2.7557271831538026e-07,
        2.5106262550879078e-08, 2.0915433597513566e-09,
    };
    // (sinh(r) - r) / r^3 with x = r^2, on [0, 0.1225]
    static constexpr double SINH[] = {
        0.16666666666666669, 0.008333333333329796, 0.00019841269864364933, 2.7557266442353424e-06,
        2.5101335854788522e-08,
    };
    // (cosh(r) - 1) / r^2 with x = r^2, on [0, 0.1225]
    static constexpr double COSH[] = {
        0.5, 0.04166666666666668, 0.001388888888887828, 2.4801587338540415e-05, 2.7557261055508104e-07,
        2.0918952345998524e-09,
    };
    // 2 (atanh(s) - s) / s^3 with x = s^2, on [0, 0.0295]
    static constexpr double ATANH[] = {
        0.666666666666667, 0.3999999999989819, 0.28571428626570206, 0.2222221103781659, 0.18182896183483085,
        0.15331487235865734, 0.14619343453512615,
    };
    // 2 (atanh(s) - s - s^3 / 3) / s^5 with x = s^2, on [0, 0.0295]
    static constexpr double ATANH_TAIL[] = {
        0.4, 0.2857142857142938, 0.2222222222164882, 0.1818181833699257, 0.15384594791762352, 0.13334813971292003,
        0.11705988156500907, 0.11725771221811145,
    };
    // x^(-1/3), on [0.707, 1.415]
    static constexpr double INVERSE_CBRT[] = {
        1.995202897408178, -2.466137904586559, 2.753357343040665, -1.8605421815472334, 0.6828151335012066,
        -0.10469238969245553,
    };
    // (sin(r) - r) / r^3 with x = r^2, on [0, 0.63]
    static constexpr double SIN[] = {
        -0.16666666666666666, 0.008333333333333331, -0.00019841269841264534, 2.7557319218930736e-06,
        -2.5052106092079693e-08, 1.6058509605642e-10, -7.585413158756367e-13,
    };
    // (cos(r) - 1 + r^2 / 2) / r^4 with x = r^2, on [0, 0.63]
    static constexpr double COS[] = {
        0.041666666666666664, -0.001388888888888723, 2.480158729851767e-05, -2.755731714444461e-07,
        2.0876120020701785e-09, -1.1380761312687717e-11,
    };
    // (asin(s) - s) / s^3 with x = s^2, on [0, 0.25]
    static constexpr double ASIN[] = {
        0.16666666666666669, 0.07499999999998433, 0.04464285714635543, 0.030381944138531247, 0.02237217294214989,
        0.017352392720869973, 0.013971212973552933, 0.011479177415184906, 0.01032281435018578, 0.005457506718640358,
        0.01740087944269402, -0.014851887071247204, 0.028757851367421566,
    };
    // (atan(t) - t) / t^3 with x = t^2, on [0, 0.25]
    static constexpr double ATAN[] = {
        -0.3333333333333333, 0.19999999999999488, -0.14285714285599188, 0.11111111100917376, -0.09090908620322523,
        0.07692294712540285, -0.06666435677235948, 0.05879578429582425, -0.05240099507994713, 0.04628024868570153,
        -0.03806653672057366, 0.025006503566489507, -0.009215792047089858,
    };
};
