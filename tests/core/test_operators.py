"""Python's operators on arrays: scalars, powers, and operands of other libraries."""

import operator
from fractions import Fraction

import numpy
import pytest
from support import assert_same, cpu_only, like_numpy

import rocarray
from rocarray._core.codegen.ops import CONSTANT_POWERS

ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "and_", "or_", "xor")


@cpu_only
@like_numpy(name=[*ARITHMETIC, "lt", "le", "eq", "ne", "gt", "ge"], raises=False)
def test_each_binary_operator_and_its_reflection(xp, sample, name):
    a, b = (sample(20, "int64", low=1, high=6) for _ in range(2))
    apply = getattr(operator, name)
    return apply(a, b), apply(5, b), apply(numpy.int64(5), b)


@cpu_only
@like_numpy(name=ARITHMETIC)
def test_each_operator_in_place(xp, sample, name):
    a, b = (sample(20, "int64", low=1, high=6) for _ in range(2))
    result = getattr(operator, "i" + name.rstrip("_"))(a, b)
    return a, result is a


@like_numpy(raises=False)
def test_unary_operators_and_divmod(xp, sample):
    a = sample(20, "int64")
    return -a, +a, abs(a), ~a, divmod(a, 7), divmod(700, a)


@like_numpy(raises=False)
def test_python_scalars_are_weak(xp, sample):
    small, single = sample(5, "uint8"), sample(5, "float32")
    return small + 200, single * 0.1, single * numpy.float64(0.1), single * 1j


@like_numpy(raises=False)
def test_a_0d_result_is_a_scalar_that_in_place_operators_rebind(xp):
    total = xp.array(2.0) + 1
    kept = total
    total += 1
    grown = kept
    grown += xp.ones(2)
    return total, kept, grown, xp.isscalar(kept), xp.isscalar(xp.where(kept > 0, kept, 0))


@like_numpy(raises=False)
def test_a_true_0d_array_changes_in_place(xp):
    array = xp.array(2.0)
    alias = array
    array += 1
    return alias


@cpu_only
@like_numpy(raises=False)
def test_an_integer_scalar_repeats_a_sequence(xp):
    count = xp.array([1, 2]).sum()
    return [0] * count, count * "ab", count * (1,), xp.array(3) * [1, 2]


@pytest.mark.parametrize("exponent", CONSTANT_POWERS)
@like_numpy(dtypes=["float32"], ulp=2)
def test_constant_powers(xp, sample, exponent):
    return sample(200, special=True) ** exponent


@cpu_only
@like_numpy(dtypes=["int8", "float64", "complex128"], exponent=[2, 3.0, 0.5, numpy.int8(4), 5], rtol=1e-14)
def test_constant_powers_keep_the_type_of_power(xp, sample, exponent):
    return sample(20, low=1) ** exponent


def test_a_constant_power_is_the_same_however_it_is_called(device):
    a = rocarray.array(numpy.linspace(0.1, 9, 300))
    expected = (a * a * a).get()
    for result in (a**3, rocarray.power(a, 3.0, dtype=float), rocarray.power(a, numpy.array(3), out=a.copy())):
        assert_same(result, expected)


@cpu_only
@pytest.mark.skipif(numpy.lib.NumpyVersion(numpy.__version__) < "2.3.0", reason="NumPy has changed this")
@like_numpy(raises=False)
def test_squaring_booleans(xp, sample):
    flags = sample(5, bool)
    return flags**2, xp.power(flags, 2), flags[0] ** 2


@like_numpy(case=range(5), raises=ValueError)
def test_a_negative_integer_power_is_refused(xp, case):
    base, exponents = xp.array([1, 2, 3]), xp.array([1, 0, -1])
    return [
        lambda: base**-1,
        lambda: base ** numpy.int8(-1),
        lambda: 2**exponents,
        lambda: base ** [1, -2, 1],
        lambda: xp.power(base, exponents, out=base, where=[False, False, True]),
    ][case]()


def test_a_refused_power_changes_nothing(device):
    base = rocarray.array([2, 3])
    with pytest.raises(ValueError, match="negative integer powers"):
        base **= rocarray.array([2, -1])
    assert base.tolist() == [2, 3]


@like_numpy(raises=False)
def test_negative_exponents_that_are_never_used_are_allowed(xp):
    base, exponents = xp.array([1, 2, 3]), xp.array([2, 3, -1])
    return (
        base[:0] ** -1,
        base[:0] ** exponents[2:],
        xp.power(base, exponents, out=base.copy(), where=exponents > 0),
        xp.power(base, -1, out=base.copy(), where=exponents > 9),
    )


@cpu_only
@like_numpy(dtypes=["int16", "float64"], other=[None, "text", numpy.str_("text"), object()], raises=False)
def test_nothing_equals_what_is_no_number(xp, sample, other):
    a = sample((2, 3))
    return a == other, a != other, other == a


@pytest.mark.parametrize("other", [None, "text", object(), {1: 2}], ids=lambda other: type(other).__name__)
def test_arithmetic_with_what_is_no_number_names_its_type(other):
    with pytest.raises(TypeError, match=type(other).__name__):
        rocarray.ones(2) - other


def test_a_number_that_no_device_holds_is_refused_and_not_called_unequal():
    with pytest.raises(TypeError, match="objects"):
        operator.eq(rocarray.array([0.5]), Fraction(1, 2))


class Reflecting:
    def __radd__(self, other):
        return "reflected"


class OptingOut(Reflecting):
    __array_ufunc__ = None


class Outranking(Reflecting):
    __array_priority__ = 100

    def __array__(self, dtype=None, copy=None):
        return numpy.ones(2)


class Claiming:
    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        return type(self).__name__, ufunc, method, len(inputs), sorted(keywords)


class ClaimingFirst(Claiming):
    pass


class Declining:
    def __array_ufunc__(self, *arguments, **keywords):
        return NotImplemented


@pytest.mark.parametrize("kind", [Reflecting, OptingOut, Outranking])
def test_operators_defer_to_a_reflected_method(kind):
    assert rocarray.ones(2) + kind() == "reflected"


def test_a_masked_array_keeps_its_mask():
    result = rocarray.ones(2) + numpy.ma.array([1.0, 2.0], mask=[False, True])
    assert result.tolist() == [2.0, None]


FOREIGN_CALLS = {
    "operator": lambda xp, a: a + Claiming(),
    "reflected": lambda xp, a: Claiming() * a,
    "in place": lambda xp, a: operator.iadd(a, Claiming()),
    "out": lambda xp, a: xp.sqrt(a, Claiming(), dtype=float),
    "outer": lambda xp, a: xp.add.outer(a, Claiming()),
    "subclass first": lambda xp, a: xp.add(Claiming(), ClaimingFirst()),
    "second choice": lambda xp, a: xp.add(Declining(), Claiming()),
    "all decline": lambda xp, a: a + Declining(),
    "opted out": lambda xp, a: xp.add(a, OptingOut()),
    "opted out in place": lambda xp, a: operator.iadd(a, OptingOut()),
    "outranked in place": lambda xp, a: operator.iadd(a, Outranking()),
}


@cpu_only
@like_numpy(case=FOREIGN_CALLS)
def test_other_types_take_over_as_they_do_from_numpy(xp, case):
    return FOREIGN_CALLS[case](xp, xp.ones(2))


def test_integer_powers_are_exact(device):
    assert (rocarray.array([3, 7, -11]) ** rocarray.array([39, 22, 17])).tolist() == [3**39, 7**22, -(11**17)]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_division_by_every_power_of_two_has_numpys_bits(device, dtype):
    """A product stands in for most of these. The reciprocals of the outermost would overflow or be subnormal."""
    info = numpy.finfo(dtype)
    host = numpy.array([0, -1 / 3, 7.1, info.max, info.tiny * 1.7, info.smallest_subnormal * 3, numpy.inf], dtype)
    low, high = info.minexp - info.nmant, info.maxexp - 1
    exponents = [low, *range(info.minexp - 2, info.minexp + 2), -1, 0, 1, 10, high - 2, high - 1, high]
    divisors = [sign * 2.0**exponent for exponent in exponents for sign in (1, -1)] + [3.0, 2 + 2 * float(info.eps)]
    a = rocarray.asarray(host)
    with numpy.errstate(all="ignore"):
        for divisor in divisors:
            assert (a / divisor).get().tobytes() == (host / divisor).tobytes(), divisor
