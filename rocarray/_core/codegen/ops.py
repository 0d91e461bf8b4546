"""The table of elementwise operations: one row for each numeric ufunc of NumPy, and a few private ones."""

import math

from rocarray._core.codegen.definitions import Loop
from rocarray._core.codegen.op import Op
from rocarray._core.codegen.types import COMPLEX, FLOATS, HALVES, INTEGERS
from rocarray._core.codegen.types import TYPE_CHARS as ALL

__all__ = ["CONSTANT_POWERS", "FURTHER_OPS", "OPS", "Op", "copy_loop"]

EXACT = "?" + INTEGERS
INEXACT = FLOATS + COMPLEX
REAL = INTEGERS + FLOATS
NUMBERS = INTEGERS + INEXACT


def _each(pattern: str, chars: str) -> str:
    """The loops that `pattern` gives with each of these types in place of T."""
    return " ".join([pattern.replace("T", char) for char in chars])


def _unary(chars: str) -> str:
    return _each("T->T", chars)


def _binary(chars: str) -> str:
    return _each("TT->T", chars)


def _wrapping(operator: str) -> str:
    return f"math::wrapping(a) {operator} math::wrapping(b)"


def _first_if(condition: str) -> str:
    return f"math::select(({condition}) | math::is_nan(a), a, b)"


def _comparison(name: str, operator: str) -> Op:
    types = f"{_each('TT->?', EXACT)} lL->? Ll->? {_each('TT->?', INEXACT)}"
    plain = f"a {operator} b"
    return Op(name, types, {"l": plain, "L": plain, "lL": f"math::compare(a, b) {operator} 0", ALL: plain})


def _logical(name: str, operator: str, identity: bool) -> Op:
    return Op(name, _each("TT->?", ALL), f"cast<bool>(a) {operator} cast<bool>(b)", identity=identity)


def _rounding(name: str) -> Op:
    return Op(name, _unary(EXACT + FLOATS), {EXACT: "a", FLOATS: f"math::{name}(a)"})


def _function(name: str, function: str, cost: int) -> Op:
    return Op(name, _unary(INEXACT), f"math::{function}(a)", cost=cost)


def _division(name: str, pattern: str, member: str) -> Op:
    bodies = {INTEGERS: f"math::integer_divmod(a, b){member}", FLOATS: f"math::divmod(a, b){member}"}
    return Op(name, _each(pattern, REAL), bodies, cost=30)


_TO_RADIANS = "a * (T(math::PI) / 180)"
_TO_DEGREES = "a * (180 / T(math::PI))"
_SQUARE = {INTEGERS: "math::wrapping(a) * math::wrapping(a)", INEXACT: "a * a"}
# ml_dtypes keeps the sign of a zero, and NumPy does not.
_SIGN = {INTEGERS: "(a > 0) - math::is_negative(a)", "E": "a == 0 ? a : math::sign(a)", INEXACT: "math::sign(a)"}
# The sign of a 16-bit float is handled on its stored bits: NVIDIA's conversions drop that of a NaN.
_HALF_NEGATIVE = "decltype(stored_a){u16(stored_a.bits ^ 0x8000)}"
_HALF_COPYSIGN = "decltype(stored_a){u16((stored_a.bits & 0x7fff) | (stored_b.bits & 0x8000))}"
_FABS = {HALVES: "decltype(stored_a){u16(stored_a.bits & 0x7fff)}", "fd": "math::fabs(a)"}

_ROWS = (
    # Arithmetic
    Op("add", _binary(ALL), {"?": "a | b", INTEGERS: _wrapping("+"), INEXACT: "a + b"}, identity=0),
    Op("subtract", _binary(NUMBERS), {INTEGERS: _wrapping("-"), INEXACT: "a - b"}),
    Op("multiply", _binary(ALL), {"?": "a & b", INTEGERS: _wrapping("*"), INEXACT: "a * b"}, identity=1),
    Op("divide", _binary(INEXACT), "a / b", cost=6),
    _division("floor_divide", "TT->T", ".first"),
    _division("remainder", "TT->T", ".second"),
    _division("divmod", "TT->TT", ""),
    Op("fmod", _binary(REAL), {INTEGERS: "math::truncated_divmod(a, b).second", FLOATS: "math::fmod(a, b)"}, cost=25),
    Op("power", _binary(NUMBERS), {INTEGERS: "math::integer_power(a, b)", INEXACT: "math::pow(a, b)"}, cost=60),
    Op("float_power", "EE->E dd->d DD->D", "math::pow(a, b)", cost=60),
    Op("positive", _unary(NUMBERS), "stored_a"),
    Op("negative", _unary(NUMBERS), {INTEGERS: "0 - math::wrapping(a)", HALVES: _HALF_NEGATIVE, INEXACT: "-a"}),
    Op("conjugate", _unary(NUMBERS), {COMPLEX: "T{a.re, -a.im}", REAL: "stored_a"}),
    Op("square", _unary(NUMBERS), _SQUARE),
    Op(
        "reciprocal", _unary(NUMBERS), {INTEGERS: "1 / f32(a)", FLOATS: "1 / a", COMPLEX: "math::reciprocal(a)"}, cost=6
    ),
    Op(
        "absolute",
        _unary(EXACT + FLOATS) + " F->f D->d",
        {EXACT: "math::magnitude(a)", **_FABS, COMPLEX: "math::hypot(a.re, a.im)"},
        cost=2,
    ),
    Op("fabs", _unary(FLOATS), _FABS),
    Op("sign", _unary(NUMBERS), _SIGN, cost=3),
    Op("heaviside", _binary(FLOATS), "math::heaviside(a, b)", cost=3),
    Op("gcd", _binary(INTEGERS), "math::gcd(a, b)", identity=0, cost=200),
    Op("lcm", _binary(INTEGERS), "math::lcm(a, b)", cost=200),
    # Roots, exponentials and logarithms
    _function("sqrt", "sqrt", 8),
    Op("cbrt", _unary(FLOATS), "math::cbrt(a)", cost=30),
    Op("hypot", _binary(FLOATS), "math::hypot(a, b)", identity=0, cost=20),
    _function("exp", "exp", 20),
    _function("exp2", "exp2", 20),
    _function("expm1", "expm1", 25),
    _function("log", "log", 25),
    _function("log2", "log2", 25),
    _function("log10", "log10", 25),
    _function("log1p", "log1p", 30),
    Op("logaddexp", _binary(FLOATS), "math::logaddexp(a, b)", identity=-math.inf, cost=55),
    Op("logaddexp2", _binary(FLOATS), "math::logaddexp2(a, b)", identity=-math.inf, cost=55),
    # Trigonometry
    _function("sin", "sin", 30),
    _function("cos", "cos", 30),
    _function("tan", "tan", 40),
    _function("arcsin", "asin", 35),
    _function("arccos", "acos", 35),
    _function("arctan", "atan", 35),
    Op("arctan2", _binary(FLOATS), "math::atan2(a, b)", cost=45),
    _function("sinh", "sinh", 35),
    _function("cosh", "cosh", 35),
    _function("tanh", "tanh", 35),
    _function("arcsinh", "asinh", 50),
    _function("arccosh", "acosh", 50),
    _function("arctanh", "atanh", 45),
    Op("deg2rad", _unary(FLOATS), _TO_RADIANS),
    Op("radians", _unary(FLOATS), _TO_RADIANS),
    Op("rad2deg", _unary(FLOATS), _TO_DEGREES),
    Op("degrees", _unary(FLOATS), _TO_DEGREES),
    # Comparison and logic
    _comparison("equal", "=="),
    _comparison("not_equal", "!="),
    _comparison("less", "<"),
    _comparison("less_equal", "<="),
    _comparison("greater", ">"),
    _comparison("greater_equal", ">="),
    # Between 0 and -0, NumPy's minimum and maximum pick the second, but for float16 and complex numbers the first.
    Op("minimum", _binary(ALL), {"?": "a & b", "eEFD": _first_if("a <= b"), REAL: "math::minimum(a, b)"}),
    Op("maximum", _binary(ALL), {"?": "a | b", "eEFD": _first_if("a >= b"), REAL: "math::maximum(a, b)"}),
    Op("fmin", _binary(ALL), {"?": "a & b", NUMBERS: "math::fmin(a, b)"}),
    Op("fmax", _binary(ALL), {"?": "a | b", NUMBERS: "math::fmax(a, b)"}),
    _logical("logical_and", "&", True),
    _logical("logical_or", "|", False),
    _logical("logical_xor", "^", False),
    Op("logical_not", _each("T->?", ALL), "!cast<bool>(a)"),
    # Bits
    Op("bitwise_and", _binary(EXACT), "a & b", identity=-1),
    Op("bitwise_or", _binary(EXACT), "a | b", identity=0),
    Op("bitwise_xor", _binary(EXACT), "a ^ b", identity=0),
    Op("invert", _unary(EXACT), {"?": "!a", INTEGERS: "~a"}),
    Op("left_shift", _binary(INTEGERS), "math::left_shift(a, b)", cost=3),
    Op("right_shift", _binary(INTEGERS), "math::right_shift(a, b)", cost=3),
    Op("bitwise_count", _each("T->B", INTEGERS), "math::count_bits(math::magnitude(a))", cost=10),
    # Floating-point formats
    _rounding("floor"),
    _rounding("ceil"),
    _rounding("trunc"),
    _function("rint", "rint", 1),
    Op("isnan", _each("T->?", ALL), "math::is_nan(a)"),
    Op("isinf", _each("T->?", ALL), {EXACT: "false", INEXACT: "math::is_inf(a)"}),
    Op("isfinite", _each("T->?", ALL), {EXACT: "true", INEXACT: "math::is_finite(a)"}),
    Op("signbit", _each("T->?", FLOATS), {HALVES: "stored_a.bits >> 15", "fd": "math::sign_bit(a)"}),
    Op("copysign", _binary(FLOATS), {HALVES: _HALF_COPYSIGN, "fd": "math::copysign(a, b)"}),
    Op("nextafter", _binary(FLOATS), "math::nextafter(stored_a, stored_b)", cost=8),
    Op("spacing", _unary(FLOATS), "math::spacing(stored_a)", cost=8),
    Op("modf", _each("T->TT", FLOATS), "math::modf(a)", cost=4),
    Op("frexp", _each("T->Ti", FLOATS), "math::frexp(a)", cost=10),
    Op("ldexp", "ei->e fi->f el->e fl->f di->d dl->d Ei->E El->E", "math::ldexp(a, b)", cost=20),
    # Private
    Op("_where", _each("?TT->T", ALL), "math::select(a, stored_b, stored_c)"),
    Op("_clip", _each("TTT->T", ALL), {HALVES: "math::minimum(c, math::maximum(b, a))", ALL: "math::clip(a, b, c)"}),
)
FURTHER_OPS: dict[str, Op] = {}  # those that NumPy lacks, which their own modules add


class _Table(dict[str, Op]):
    def __missing__(self, name: str) -> Op:
        return FURTHER_OPS[name]


OPS: dict[str, Op] = _Table({op.name: op for op in _ROWS})  # it lists only the rows above


def _whole_power(exponent: int, product: str, cost: int) -> Op:
    bodies = {
        INTEGERS: product.replace("a", "math::wrapping(a)"),
        FLOATS: product,
        COMPLEX: f"math::whole_power(a, {exponent})",
    }
    return Op(f"_power_{exponent}", _unary(NUMBERS), bodies, cost=cost)


# What stands in for `power` with a constant exponent, for the types that it has a loop for. Each keeps the special
# values of `pow`, except that for 2, 0.5 and -1 it is what NumPy's `**` itself does instead.
CONSTANT_POWERS: dict[float, Op] = {
    1: Op("_power_1", _unary(FLOATS), "a"),  # a GPU's pow(3.0, 1.0) may be a last place short
    2: OPS["square"],
    3: _whole_power(3, "a * a * a", 2),
    4: _whole_power(4, "(a * a) * (a * a)", 2),
    0.5: OPS["sqrt"],
    1.5: Op("_power_1.5", _unary(FLOATS), "math::fabs(a) * math::power_root(a)", cost=10),
    -0.5: Op("_power_-0.5", _unary(FLOATS), "1 / math::power_root(a)", cost=15),
    -1: Op("_power_-1", _unary(INEXACT), {FLOATS: "1 / a", COMPLEX: "math::reciprocal(a)"}, cost=6),
    -1.5: Op("_power_-1.5", _unary(FLOATS), "math::reciprocal_of_product(math::fabs(a), math::power_root(a))", cost=18),
    -2: Op("_power_-2", _unary(FLOATS), "math::reciprocal_of_product(a, a)", cost=9),
}


def copy_loop(char: str) -> Loop:
    """The loop that passes a value on with its bits unchanged."""
    return Loop("copy", char, char, "stored_a", 0)
