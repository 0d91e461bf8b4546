// Types and constants from the standard headers and from math_constants.h, one to a line.
//
// A source gets only the lines whose names it uses and does not declare itself.

using int8_t = signed char;
using uint8_t = unsigned char;
using int16_t = short;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned int;
using int64_t = long long;
using uint64_t = unsigned long long;
using int_least8_t = signed char;
using uint_least8_t = unsigned char;
using int_least16_t = short;
using uint_least16_t = unsigned short;
using int_least32_t = int;
using uint_least32_t = unsigned int;
using int_least64_t = long long;
using uint_least64_t = unsigned long long;
using int_fast8_t = signed char;
using uint_fast8_t = unsigned char;
using int_fast16_t = short;
using uint_fast16_t = unsigned short;
using int_fast32_t = int;
using uint_fast32_t = unsigned int;
using int_fast64_t = long long;
using uint_fast64_t = unsigned long long;
using intmax_t = long long;
using uintmax_t = unsigned long long;
using intptr_t = long;
using uintptr_t = unsigned long;
using ssize_t = long;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;

#define NULL nullptr
#define offsetof(type, member) ((size_t)&((type*)0)->member)

#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-9223372036854775807L - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-9223372036854775807LL - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define SIZE_MAX 18446744073709551615UL

#define INT8_MIN (-127 - 1)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32767 - 1)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-9223372036854775807LL - 1)
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 18446744073709551615ULL
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_C(n) n##LL
#define UINT64_C(n) n##ULL

#define FLT_RADIX 2
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_TRUE_MIN 0x1p-149f
#define FLT_EPSILON 0x1p-23f
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_TRUE_MIN 0x1p-1074
#define DBL_EPSILON 0x1p-52

#define INFINITY __RA_INFINITY
#define NAN __RA_NAN
#define HUGE_VAL double(__RA_INFINITY)
#define HUGE_VALF __RA_INFINITY
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

// Each of these is also there as a float with the suffix _F, and with HIP_ in place of CUDART_.
#define CUDART_INF double(__RA_INFINITY)
#define CUDART_NAN double(__RA_NAN)
#define CUDART_ZERO 0.0
#define CUDART_NEG_ZERO (-0.0)
#define CUDART_ONE 1.0
#define CUDART_THIRD 0.3333333333333333
#define CUDART_TWOTHIRD 0.6666666666666666
#define CUDART_SQRT_TWO 1.4142135623730951
#define CUDART_SQRT_HALF 0.7071067811865476
#define CUDART_PI 3.141592653589793
#define CUDART_PIO2 1.5707963267948966
#define CUDART_PIO4 0.7853981633974483
#define CUDART_3PIO4 2.356194490192345
#define CUDART_2_OVER_PI 0.6366197723675814
#define CUDART_SQRT_2PI 2.5066282746310007
#define CUDART_SQRT_PIO2 1.2533141373155003
#define CUDART_SQRT_2OPI 0.7978845608028654
#define CUDART_SQRT_2_OVER_PI 0.7978845608028654
#define CUDART_L2E 1.4426950408889634
#define CUDART_L2T 3.321928094887362
#define CUDART_LG2 0.3010299956639812
#define CUDART_LGE 0.4342944819032518
#define CUDART_LN2 0.6931471805599453
#define CUDART_LNT 2.302585092994046
#define CUDART_LNPI 1.1447298858494002

#define CUDART_MIN_DENORM 0x1p-1074
#define CUDART_MIN_DENORM_F 0x1p-149f
#define CUDART_MAX_NORMAL_F 0x1.fffffep127f
#define CUDART_NORM_HUGE_F 0x1.fffffep127f
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
