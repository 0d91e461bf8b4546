"""The CPU's vectorized math routines, for each instruction set that this processor can run."""

import ctypes

import numpy
import pytest
from core.codegen.catalogue import LOOPS, any_values, edge_values

from rocarray._core import block_math
from rocarray._core.codegen import scalar

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

ROUTINES = {
    scalar.block_routine(loop): loop
    for loop in LOOPS
    if scalar.block_routine(loop) and loop.outputs in "fd" and loop.name != "float_power"
}
OUR_ULP = 1.5
C_LIBRARY_ULP = 4  # the "scalar" routines are its; glibc documents this much for cbrt


@pytest.fixture(params=block_math.instruction_sets())
def instruction_set(request):
    block_math.load()
    block_math.select(request.param)
    yield request.param
    block_math.select(block_math.instruction_sets()[0])


def call(symbol, *arrays):
    count = len(arrays[0])
    out = numpy.full(count + 16, 7, arrays[0].dtype)
    ctypes.CDLL(None)[symbol](*(array.ctypes for array in arrays), out.ctypes, ctypes.c_long(count))
    assert (out[count:] == 7).all(), "the routine wrote past the end"
    return out[:count]


def hard_values(char, count, random):
    """Every magnitude, and more densely where a routine overflows, cancels or changes its method."""
    limits, signs = numpy.finfo(char), random.choice([-1, 1], (3, count))
    parts = [
        any_values(char, count, random),
        *(random.uniform(-reach, reach, count) for reach in (1, 2, 8, 1.2 * numpy.log(limits.max), 2e5)),
        signs[0] * 2 ** random.uniform(-60, 45, count),
        signs[1] * (1 + signs[2] * 2 ** random.uniform(-limits.nmant, 0, count)),
        numpy.rint(2 ** random.uniform(0, 42, count)) * (numpy.pi / 2),
    ]
    return numpy.concatenate(parts).astype(char)


def arguments(loop, count):
    random, char = numpy.random.default_rng(count), loop.outputs
    edges = numpy.append(edge_values(char), numpy.array([1, -1], char) * (2 ** numpy.finfo(char).nmant + 1))
    arrays = [hard_values(char, count, random) for _ in loop.inputs]
    if loop.name == "power":  # results over the whole range, and whole exponents for negative bases
        base, exponent = arrays
        reach = random.uniform(-1.2, 1.05, len(base)) * numpy.log(numpy.finfo(char).max)
        exponent[::2] = (reach / numpy.log(abs(base)))[::2]
        exponent[::6] = numpy.rint(exponent[::6])
    return [
        numpy.append(array, grid) for array, grid in zip(arrays, numpy.meshgrid(*[edges] * len(arrays)), strict=True)
    ]


@pytest.mark.parametrize("count", [2000, pytest.param(60_000, marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize("symbol", ROUTINES)
def test_accuracy_and_special_values(instruction_set, symbol, count):
    loop = ROUTINES[symbol]
    arrays, limits = arguments(loop, count), numpy.finfo(loop.outputs)
    actual = call(symbol, *arrays)
    exact = getattr(numpy, loop.name)(*(array.astype("d" if loop.outputs == "f" else "g") for array in arrays))
    rounded = exact.astype(loop.outputs)
    finite = numpy.isfinite(rounded)
    numpy.testing.assert_array_equal(actual[~finite], rounded[~finite])
    numpy.testing.assert_array_equal(numpy.signbit(actual[finite]), numpy.signbit(rounded[finite]))
    size = numpy.maximum(abs(exact), limits.tiny)
    errors = (abs(actual - exact) / numpy.ldexp(exact.dtype.type(limits.eps), numpy.frexp(size)[1] - 1))[finite]
    worst = [array[finite][errors.argmax()] for array in arrays]
    assert errors.max() <= (C_LIBRARY_ULP if instruction_set == "scalar" else OUR_ULP), f"at {worst}"


@pytest.mark.parametrize("symbol", ROUTINES)
def test_a_result_does_not_depend_on_its_position_or_neighbours(instruction_set, symbol):
    arrays = arguments(ROUTINES[symbol], 100)
    together = call(symbol, *arrays)
    order = numpy.random.default_rng(0).permutation(len(together))
    for chosen in numpy.split(order, numpy.arange(40).cumsum()):
        apart = call(symbol, *(array[chosen] for array in arrays))
        assert apart.tobytes() == together[chosen].tobytes()


@pytest.mark.parametrize(("char", "suffix", "digits"), [("f", "f32", 10), ("d", "f64", 22)])
def test_results_that_can_be_exact_are(instruction_set, char, suffix, digits):
    def apply(name, *arrays):
        return call(f"rocarray_{name}_{suffix}", *(numpy.array(array, char) for array in arrays)).tolist()

    limits = numpy.finfo(char)
    exponents = list(range(limits.minexp - limits.nmant, limits.maxexp))
    assert apply("exp2", exponents) == [2.0**k for k in exponents]
    assert apply("log2", [2.0**k for k in exponents]) == exponents
    assert apply("log10", [float(10**k) for k in range(digits + 1)]) == list(range(digits + 1))
    pairs = [(n, k) for n in range(-40, 41) for k in range(30) if abs(n**k) < 2**limits.nmant]
    assert apply("pow", *zip(*pairs, strict=True)) == [n**k for n, k in pairs]
    if instruction_set != "scalar":  # glibc's cbrt misses some
        assert apply("cbrt", [n**3 for n in range(-200, 201)]) == list(range(-200, 201))


def test_an_unknown_instruction_set_is_refused():
    with pytest.raises(ValueError, match="no instruction set 'mmx'"):
        block_math.select("mmx")
