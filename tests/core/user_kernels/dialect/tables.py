"""Expressions in CUDA C++, each beside what NumPy or Python makes of it. Every table is one kernel."""

import math
import statistics
from fractions import Fraction
from typing import NamedTuple

import numpy
from numpy import float32, float64

DIRECTIONS = ("rn", "rz", "ru", "rd")


class Table(NamedTuple):
    """The expressions are of `a`, `b` and `c`, which have the type `operand`, and are stored as `result`."""

    start: str
    operand: str
    result: str
    rows: dict

    @property
    def source(self):
        lines = "".join(f"    out[{row} * n + i] = {expression};\n" for row, expression in enumerate(self.rows))
        return (
            f"{self.start}\nusing T = {self.operand};\n"
            f'extern "C" __global__ void table(const T* in, {self.result}* out, int n) {{\n'
            "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n    if (i >= n) return;\n"
            f"    const T a = in[i], b = in[n + i], c = in[2 * n + i];\n    T t, u;\n    int k;\n{lines}}}\n"
        )


def each(function):
    """A function of Python's numbers, for arrays."""
    return lambda *arrays: [function(*values) for values in zip(*(array.tolist() for array in arrays), strict=True)]


def bessel_j(order, x):
    """From Bessel's integral, for which the midpoint rule converges geometrically."""
    angles = (numpy.arange(200) + 0.5) * math.pi / 200
    return numpy.cos(order * angles - x[:, None] * numpy.sin(angles)).mean(axis=1)


def real_math(real):
    """For operands between 0.05 and 0.95."""
    f = "f" if real == "float" else ""
    same = "sin cos tan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p sqrt cbrt"
    rows = {f"{name}{f}(a)": lambda a, b, c, name=name: getattr(numpy, name)(a) for name in same.split()}
    for name in ("asin", "acos", "atan", "asinh", "atanh", "erf", "erfc", "lgamma"):
        rows[f"{name}(a)"] = each(lambda a, b, c, name=name: getattr(math, name)(a))
    for name in ("floor", "ceil", "trunc", "rint", "fabs"):
        rows[f"{name}{f}(a * 8 - 4)"] = lambda a, b, c, name=name: getattr(numpy, name)(a * 8 - 4)
    for name in ("hypot", "fmod", "fmin", "fmax", "pow", "atan2"):
        rows[f"{name}{f}(a, b)"] = lambda a, b, c, name=name: getattr(numpy, name)(a, b)
    for name in ("sin", "tan", "asin", "atan", "sinh", "tanh", "expm1", "log1p", "cbrt", "erf", "j1", "cyl_bessel_i1"):
        rows[f"copysign(T(1), {name}{f}(a * T(-0.0)))"] = lambda a, b, c: a * 0 - 1
    normal = statistics.NormalDist()
    rows |= {
        "acosh(a + 1)": lambda a, b, c: numpy.arccosh(a + 1),
        "tgamma(a)": each(lambda a, b, c: math.gamma(a)),
        f"rsqrt{f}(a) + rcbrt{f}(b) + exp10{f}(c)": lambda a, b, c: a**-0.5 + 1 / numpy.cbrt(b) + 10**c,
        f"(sincos{f}(a, &t, &u), t + 2 * u)": lambda a, b, c: numpy.sin(a) + 2 * numpy.cos(a),
        f"(sincospi{f}(-8 * a, &t, &u), t + 2 * u)": lambda a, b, c: (
            numpy.sin(-8 * a % 2 * math.pi) + 2 * numpy.cos(8 * a % 2 * math.pi)
        ),
        "(t = frexp(a, &k), t + k)": lambda a, b, c: sum(numpy.frexp(a)),
        "(t = modf(-8 * a, &u), t - 2 * u)": lambda a, b, c: numpy.modf(-8 * a)[0] - 2 * numpy.trunc(-8 * a),
        "(t = remquo(-4 * a, b, &k), t + k % 8)": each(
            lambda a, b, c: math.remainder(-4 * a, b) - round(4 * a / b) % 8
        ),
        "ldexp(a, 3) + scalbn(b, -1) + ilogb(c)": lambda a, b, c: 8 * a + b / 2 + numpy.floor(numpy.log2(c)),
        "lround(8 * a) + llrint(8 * b) + round(-8 * c)": lambda a, b, c: (
            numpy.rint(8 * a) + numpy.rint(8 * b) - numpy.rint(8 * c)
        ),
        "fma(a, b, c) + fdim(a, b) + copysign(a, -b)": lambda a, b, c: a * b + c + numpy.maximum(a - b, 0) - a,
        "pow(a, 3) + pow(2, b) + sqrt(4)": lambda a, b, c: a**3 + 2**b + 2,
        "min(a, b) + 2 * max(a, T(NAN)) + abs(-c)": lambda a, b, c: numpy.minimum(a, b) + 2 * a + c,
        "isnan(log(-a)) + 2 * isinf(a / T(0)) + 4 * isfinite(a) + 8 * !!signbit(-a)": lambda a, b, c: a * 0 + 15,
        f"norm3d{f}(a, b, c) + rhypot{f}(a, b)": lambda a, b, c: (a * a + b * b + c * c) ** 0.5 + 1 / numpy.hypot(a, b),
        f"normcdf{f}(-8 * a)": each(lambda a, b, c: math.erfc(8 * a / math.sqrt(2)) / 2),
        f"normcdfinv{f}(a / 1024)": each(lambda a, b, c: normal.inv_cdf(a / 1024)),
        f"erfinv{f}(-a)": each(lambda a, b, c: normal.inv_cdf((1 - a) / 2) / math.sqrt(2)),
        f"erfcinv{f}(2 * a)": each(lambda a, b, c: -normal.inv_cdf(a) / math.sqrt(2)),
        f"erfcx{f}(a + 21) * 32": each(
            lambda a, b, c: 32 / math.sqrt(math.pi) / _fraction(a + 21, [k / 2 for k in range(1, 30)])
        ),
        f"cyl_bessel_i0{f}(32 * a)": lambda a, b, c: numpy.i0(32 * a),
        f"cyl_bessel_i1{f}(-32 * a)": lambda a, b, c: -bessel_i1(32 * a),
        f"j0{f}(4 * a) + j1{f}(4 * b)": lambda a, b, c: bessel_j(0, 4 * a) + bessel_j(1, 4 * b),
        f"jn{f}(5, 8 * a)": lambda a, b, c: bessel_j(5, 8 * a),
        f"(t = a + 2, jn{f}(3, t) * yn{f}(2, t) - jn{f}(2, t) * yn{f}(3, t))": lambda a, b, c: 2 / math.pi / (a + 2),
    }
    return Table("#include <math.h>", real, real, rows)


def _fraction(x, numerators):
    return x + numerators[0] / _fraction(x, numerators[1:]) if numerators else x


def bessel_i1(x):
    return sum((x / 2) ** (2 * k + 1) / float(math.factorial(k) * math.factorial(k + 1)) for k in range(80))


FAST_MATH = Table(
    "",
    "float",
    "float",
    {
        "__expf(a) + __exp10f(b)": lambda a, b, c: numpy.exp(a) + 10**b,
        "__logf(a) + __log2f(b) + __log10f(c)": lambda a, b, c: numpy.log(a) + numpy.log2(b) + numpy.log10(c),
        "(__sincosf(a, &t, &u), t + 2 * u + __tanf(b))": lambda a, b, c: numpy.sin(a) + 2 * numpy.cos(a) + numpy.tan(b),
        "__powf(a, b) + __fdividef(a, c)": lambda a, b, c: a**b + a / c,
        "__saturatef(3 * a - 1)": lambda a, b, c: numpy.clip(3 * a - 1, 0, 1),
    },
)


def signed(x, bits=32):
    return (x + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def _parts(x, bits, is_signed):
    parts = [x >> at & (2**bits - 1) for at in range(0, 32, bits)]
    return [signed(part, bits) for part in parts] if is_signed else parts


def _dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=False))


def _nth_bit(mask, base, count):
    places = [at for at in range(base, 32) if mask >> at & 1]
    return places[count - 1] if len(places) >= count else 2**32 - 1


_INTEGERS = {
    "__popc(a) + 100 * __popcll(W)": lambda a, b, c: a.bit_count() + 100 * (a << 32 | b).bit_count(),
    "__clz(a) + 100 * __clzll(W)": lambda a, b, c: 32 - a.bit_length() + 100 * (64 - (a << 32 | b).bit_length()),
    "__ffs(a) + 100 * __ffsll(W)": lambda a, b, c: (a & -a).bit_length() + 100 * ((w := a << 32 | b) & -w).bit_length(),
    "__brev(a)": lambda a, b, c: int(f"{a:032b}"[::-1], 2),
    "__brevll(W)": lambda a, b, c: signed(int(f"{a:032b}{b:032b}"[::-1], 2), 64),
    "__byte_perm(b, a, c & 0x7777)": lambda a, b, c: sum(
        ((a << 32 | b) >> 8 * (c >> 4 * k & 7) & 255) << 8 * k for k in range(4)
    ),
    "__fns(a, b % 32, c % 4 + 1)": lambda a, b, c: _nth_bit(a, b % 32, c % 4 + 1),
    "__funnelshift_l(b, a, c)": lambda a, b, c: ((a << 32 | b) << c % 32 >> 32) % 2**32,
    "__funnelshift_rc(b, a, c % 40)": lambda a, b, c: ((a << 32 | b) >> min(c % 40, 32)) % 2**32,
    "__mul24(a, b)": lambda a, b, c: signed(signed(a, 24) * signed(b, 24)),
    "__umul24(a, b)": lambda a, b, c: a % 2**24 * (b % 2**24) % 2**32,
    "__mulhi(a, b)": lambda a, b, c: signed(a) * signed(b) >> 32,
    "__umulhi(a, b)": lambda a, b, c: a * b >> 32,
    "__mul64hi(W, W + c)": lambda a, b, c: signed(a << 32 | b, 64) * signed((a << 32 | b) + c, 64) >> 64,
    "__umul64hi(W, c)": lambda a, b, c: (a << 32 | b) * c >> 64,
    "__hadd(int(a), int(b))": lambda a, b, c: signed(a) + signed(b) >> 1,
    "__urhadd(a, b)": lambda a, b, c: a + b + 1 >> 1,
    "__sad(a, b, c)": lambda a, b, c: (abs(signed(a) - signed(b)) + c) % 2**32,
    "__usad(a, b, c)": lambda a, b, c: (abs(a - b) + c) % 2**32,
    "__dp4a(int(a), int(b), int(c))": lambda a, b, c: signed(_dot(_parts(a, 8, True), _parts(b, 8, True)) + c),
    "__dp2a_hi(a, b, c)": lambda a, b, c: (_dot(_parts(a, 16, False), _parts(b, 8, False)[2:]) + c) % 2**32,
    "min(int(a), b) + (long long)max(int(a), int(c))": lambda a, b, c: min(a, b) + max(signed(a), signed(c)),
    "__double_as_longlong(__hiloint2double(a / 4, b))": lambda a, b, c: a // 4 << 32 | b,
    "__float_as_int(__uint_as_float(a / 4))": lambda a, b, c: a // 4,
}
INTEGERS = Table(
    "#define W ((unsigned long long)a << 32 | b)",
    "unsigned",
    "long long",
    {expression: each(value) for expression, value in _INTEGERS.items()},
)


def rounded(exact, direction, bits, powers):
    """A Fraction as a float with a significand of `bits`, below 2**powers."""
    if exact == 0:
        return 0.0
    power = exact.numerator.bit_length() - exact.denominator.bit_length()
    power += abs(exact) >= Fraction(2) ** power
    unit = Fraction(2) ** (max(power, 3 - powers) - bits)
    value = to_integer(exact / unit, direction) * unit
    if abs(value) < 2**powers:
        return float(value)
    outwards = direction in ("rn", "ru" if exact > 0 else "rd")
    return (math.inf if outwards else float((2**bits - 1) * 2 ** (powers - bits))) * (1 if exact > 0 else -1)


def to_integer(exact, direction):
    return {"rn": round, "rz": math.trunc, "ru": math.ceil, "rd": math.floor}[direction](exact)


def _root(x):
    """Exact, or closer to the true root than to any double."""
    scaled = int(x * 4**1200)
    return Fraction(2 * math.isqrt(scaled) + (math.isqrt(scaled) ** 2 != scaled), 2**1201)


FORMATS = {"float": (24, 128), "double": (53, 1024), "half": (11, 16), "bfloat16": (8, 128)}
_ARITHMETIC = {
    "add_{}(a, b)": lambda a, b: a + b,
    "sub_{}(a, b)": lambda a, b: a - b,
    "mul_{}(a, b)": lambda a, b: a * b,
    "div_{}(a, b)": lambda a, b: a / b,
    "rcp_{}(a)": lambda a, b: 1 / a,
    "sqrt_{}(fabs(a))": lambda a, b: _root(abs(a)),
}


def directed(real):
    """For finite operands other than 0, of any size."""
    rows = {}
    for way in DIRECTIONS:
        for form, exact in _ARITHMETIC.items():
            rows[f"__{real[0]}{form.format(way)}"] = each(
                lambda a, b, c, exact=exact, way=way: rounded(exact(Fraction(a), Fraction(b)), way, *FORMATS[real])
            )
        for name, low, high in (("int", -(2**31), 2**31 - 1), ("uint", 0, 2**32 - 1), ("ll", -(2**63), 2**63 - 1)):
            rows[f"__{name}2float_{way}(__{real}2{name}_{way}(c))"] = each(
                lambda a, b, c, way=way, low=low, high=high: rounded(
                    Fraction(min(max(to_integer(c, way), low), high)), way, *FORMATS["float"]
                )
            )
        rows[f"__double2float_{way}(a)"] = each(lambda a, b, c, way=way: rounded(Fraction(a), way, *FORMATS["float"]))
    return Table("", real, "double", rows)


def narrow(name):
    """For half or bfloat16, made from three doubles."""

    def near(exact, way="rn"):
        return rounded(Fraction(exact), way, *FORMATS[name])

    def on_rounded(exact):
        return each(lambda *values: near(exact(*(Fraction(near(value)) for value in values))))

    rows = {
        "A": each(lambda a, b, c: near(a)),
        "A + B": on_rounded(lambda a, b, c: a + b),
        "__hsub(A, B)": on_rounded(lambda a, b, c: a - b),
        "(H(A) *= B)": on_rounded(lambda a, b, c: a * b),
        "__hdiv(-A, B)": on_rounded(lambda a, b, c: -a / b),
        "__hfma(A, B, C)": on_rounded(lambda a, b, c: a * b + c),
        "__hmul_sat(A, B)": on_rounded(lambda a, b, c: min(max(a * b, 0), 1)),
        "__hmax(A, __habs(B))": on_rounded(lambda a, b, c: max(a, abs(b))),
        "hsqrt(__habs(A))": on_rounded(lambda a, b, c: _root(abs(a))),
        "hfloor(A)": on_rounded(lambda a, b, c: math.floor(a)),
        "(A < B) + 2 * __hge(A, C) + 4 * __hisnan(A)": on_rounded(lambda a, b, c: (a < b) + 2 * (a >= c)),
        "__high2float(__hfma2(P(A, B), P(B, C), P(C, A)))": on_rounded(lambda a, b, c: b * c + a),
        f"__{name}22float2(P(A, B) - __lowhigh2highlow(P(A, C))).x": on_rounded(lambda a, b, c: a - c),
        "__hlt2(P(A, B), P(B, C)).y + H(2 * __hbgt2(P(A, B), P(C, C)))": on_rounded(
            lambda a, b, c: (b < c) + 2 * (a > c and b > c)
        ),
        f"__short_as_{name}(__{name}_as_ushort(A) ^ 0x8000)": each(lambda a, b, c: -near(a)),
        "__shfl_sync(__activemask(), P(A, B), threadIdx.x).y": each(lambda a, b, c: near(b)),
    }
    for way in DIRECTIONS:
        rows[f"__float2{name}_{way}(a * b * 16)"] = each(lambda a, b, c, way=way: near(float(float32(a * b * 16)), way))
        rows[f"__int2{name}_{way}(a * 999)"] = each(lambda a, b, c, way=way: near(int(a * 999), way))
        rows[f"__{name}2int_{way}(A)"] = each(lambda a, b, c, way=way: to_integer(near(a), way))
    header, one = ("cuda_fp16.h", "half") if name == "half" else ("cuda_bf16.h", "__nv_bfloat16")
    start = f"#include <{header}>\nusing H = {one};\nusing P = {one}2;\n"
    return Table(start + "".join(f"#define {x.upper()} __double2{name}({x})\n" for x in "abc"), "double", "float", rows)


def complex_math(real):
    """For operands of moderate size."""
    same = "exp log log10 sqrt sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh conj abs real imag"
    rows = {f"{name}(a)": lambda a, b, c, name=name: getattr(numpy, name)(a) for name in same.split()}
    f, name = ("f", "Float") if real == "float" else ("", "Double")
    rows |= {
        "a * b + c / a - (-b)": lambda a, b, c: a * b + c / a + b,
        "2 * a + b * 0.5 - 1.f / c + (3 - a)": lambda a, b, c: a + b / 2 - 1 / c + 3,
        "(t = a, t *= b, t += 1, t /= c, t -= a, t)": lambda a, b, c: (a * b + 1) / c - a,
        "thrust::polar(norm(a), arg(b))": lambda a, b, c: abs(a) ** 2 * b / abs(b),
        "pow(a, b) + pow(b, -3) + pow(2, c)": lambda a, b, c: a**b + b**-3 + 2**c,
        "(a == a) + 2 * (a != b) + 4 * (a < b) + 8 * isnan(a)": lambda a, b, c: 3 + 4 * (a < b),
        "complex<double>(a) * complex<float>(0, 1)": lambda a, b, c: a * 1j,
        "sqrt(T(-4, -0.0)) + log(T(-1, 0))": lambda a, b, c: a * 0 - 2j + math.pi * 1j,
        f"back(cuCfma{f}(C(a), cuConj{f}(C(b)), cuCdiv{f}(C(c), C(a))))": lambda a, b, c: a * b.conj() + c / a,
        f"cuCabs{f}(cuCsub{f}(C(a), C(b)))": lambda a, b, c: abs(a - b),
    }
    start = f"""
        #include <cupy/complex.cuh>
        #include <cuComplex.h>
        #define C(z) make_cu{name}Complex(z.real(), z.imag())
        __device__ complex<{real}> back(cu{name}Complex z) {{ return {{cuCreal{f}(z), z.y}}; }}
    """
    return Table(start, f"complex<{real}>", f"complex<{real}>", rows)


REALS = {"float": float32, "double": float64}
ALL = {
    "fast": FAST_MATH,
    "integers": INTEGERS,
    **{f"{make.__name__}-{real}": make(real) for make in (real_math, directed, complex_math) for real in REALS},
    **{name: narrow(name) for name in ("half", "bfloat16")},
}
