"""Every loop of every ufunc gives NumPy's values, on edge values and on random ones."""

import numpy
import pytest
from core.codegen.catalogue import NUMPY_FLOATS, any_values, as_complex, moderate_values, operands
from support import assert_same

import rocarray
from rocarray._core.codegen import scalar
from rocarray._core.codegen.ops import CONSTANT_POWERS, OPS
from rocarray._core.codegen.types import COMPLEX, NUMPY_CHARS, SIGNED
from rocarray._core.window.policy import fusing_eagerly

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# Errors are in units in the last place, from NumPy's result in a wider type, rounded. block_math stays within 1.5 of
# the true value. The loosest bounds that CUDA and the C library document for the real functions are 4.
REAL_ULP = {"cpu": 2, "gpu": 4}
# A complex function is a product or quotient of up to four real ones.
COMPLEX_ULP = {"cpu": 8, "gpu": 14}
WIDER = {"e": "d", "f": "d", "d": "g", "F": "D", "D": "G"}

# Complex operations that round more than once, by a formula that NumPy shares.
ROUNDED_STEPS = {"multiply", "square", "divide", "reciprocal", "absolute", "sign"}
# NumPy's own choice between 0 and -0 depends on the processor, or on where in the array they are.
EITHER_ZERO = {"minimum", "maximum", "fmin", "fmax", "nextafter", "_clip"}
# These lose digits to cancellation, in NumPy too, and have tests of their own below.
ILL_CONDITIONED = {"logaddexp", "logaddexp2"}
ILL_CONDITIONED_COMPLEX = {"power", "float_power", "exp2", "expm1", "log1p"}

PRIVATE = {"_where": "where", "_clip": "clip"}
LOOPS_PER_KERNEL = 24


def kind_of(device):
    return "cpu" if device == rocarray.Device("cpu") else "gpu"


def call(xp, name, arrays):
    return getattr(xp, PRIVATE.get(name, name))(*arrays)


def in_wider_type(name, arrays):
    result = call(numpy, name, [array.astype(WIDER[array.dtype.char]) for array in arrays])
    return result.astype(arrays[0].dtype)


def is_library_function(loop):
    """Whether IEEE 754 leaves the last places of the result open."""
    if loop.inputs[0] in COMPLEX:
        return loop.name == "sqrt" or scalar.block_routine(loop._replace(outputs="d")) is not None
    return loop.name == "hypot" or scalar.block_routine(loop) is not None


def inputs_for(loop, arrays):
    """The shared operands, less any for which NumPy has no answer that holds on every machine."""
    char = loop.inputs[0]
    if loop.name == "power" and char in SIGNED:
        return [arrays[0], arrays[1] & numpy.iinfo(char).max]
    if loop.name == "reciprocal" and char not in NUMPY_FLOATS + COMPLEX:
        return [numpy.where(arrays[0] == 0, 1, arrays[0]).astype(char)]
    if loop.name == "sign" and char in COMPLEX:  # NumPy's overflows
        return [numpy.where(numpy.isfinite(arrays[0]) & numpy.isinf(abs(arrays[0])), 1, arrays[0])]
    return arrays


def check(loop, actual, arrays, device):
    char, where = loop.inputs[0], f"{loop.name} for {loop.inputs}"
    if not is_library_function(loop):
        ulp = 4 if char in COMPLEX and loop.name in ROUNDED_STEPS else 0
        expected = call(numpy, loop.name, arrays)
        assert_same(actual, expected, ulp=ulp, signed_zeros=loop.name not in EITHER_ZERO, where=where)
    elif char in COMPLEX:
        actual, expected = actual.get(), in_wider_type(loop.name, arrays)
        has_nan = numpy.isnan(expected)  # beside a NaN, C leaves the sign of a zero open
        assert_same(actual[has_nan], expected[has_nan], ulp=2, signed_zeros=False, where=where)
        assert_same(actual[~has_nan], expected[~has_nan], ulp=COMPLEX_ULP[kind_of(device)], where=where)
    else:
        ulp = 1 if char == "e" else REAL_ULP[kind_of(device)]
        assert_same(actual, in_wider_type(loop.name, arrays), ulp=ulp, where=where)


def batches():
    for char in NUMPY_CHARS:
        skipped = ILL_CONDITIONED_COMPLEX if char in COMPLEX else ILL_CONDITIONED
        loops = [
            loop
            for op in OPS.values()
            for loop in op.loops()
            if loop.inputs[op.name == "_where"] == char and op.name not in skipped
        ]
        marks = () if char in "?bLefdD" else pytest.mark.exhaustive
        for start in range(0, len(loops), LOOPS_PER_KERNEL):
            batch = loops[start : start + LOOPS_PER_KERNEL]
            yield pytest.param(batch, id=f"{numpy.dtype(char)}-{batch[0].name}-to-{batch[-1].name}", marks=marks)


@pytest.mark.parametrize("loops", list(batches()))
def test_loops_give_numpys_values(device, loops):
    shared = {chars: operands(chars) for chars in {loop.inputs for loop in loops}}
    inputs = [inputs_for(loop, shared[loop.inputs]) for loop in loops]
    uploaded = {id(array): rocarray.asarray(array) for arrays in inputs for array in arrays}
    with fusing_eagerly():
        results = [
            call(rocarray, loop.name, [uploaded[id(array)] for array in arrays])
            for loop, arrays in zip(loops, inputs, strict=True)
        ]
    for loop, result, arrays in zip(loops, results, inputs, strict=True):
        check(loop, result, arrays, device)


def assert_within(actual, expected, allowed):
    """Finite results differ by at most `allowed`, an array, and the others not at all."""
    actual, finite = actual.get(), numpy.isfinite(expected) & numpy.isfinite(allowed)
    assert finite.mean() > 0.3
    assert (abs(actual - expected) <= allowed)[finite].all()
    rest = ~numpy.isfinite(expected)
    assert_same(actual[rest], expected[rest], signed_zeros=False, rtol=1e-5)


@pytest.mark.parametrize("char", NUMPY_FLOATS)
def test_logaddexp_is_accurate_to_the_size_of_its_terms(device, char):
    arrays = operands(char * 2)
    a, b = map(rocarray.asarray, arrays)
    with fusing_eagerly():
        results = {name: call(rocarray, name, [a, b]) for name in sorted(ILL_CONDITIONED)}
    for name, result in results.items():
        allowed = 4 * numpy.finfo(char).eps * numpy.maximum(abs(numpy.maximum(*arrays)), 1)
        assert_within(result, in_wider_type(name, arrays), allowed)


@pytest.mark.parametrize("char", COMPLEX)
def test_complex_exp2_and_expm1_follow_numpy(device, char):
    (z,) = operands(char)
    on_device = rocarray.asarray(z)
    with fusing_eagerly():
        exp2, expm1 = rocarray.exp2(on_device), rocarray.expm1(on_device)
    assert_same(exp2, numpy.exp2(z), ulp=COMPLEX_ULP[kind_of(device)], signed_zeros=False)
    assert_same(expm1, numpy.expm1(z), ulp=COMPLEX_ULP[kind_of(device)])


@pytest.mark.parametrize("char", COMPLEX)
def test_complex_log1p_keeps_the_digits_of_small_arguments(device, char):
    (z,) = operands(char)
    x, y = z.real.astype("g"), z.imag.astype("g")
    # NumPy forms 1 + z, and so loses a small real part.
    log_length = numpy.where(abs(z) < 0.5, numpy.log1p(2 * x + x * x + y * y) / 2, numpy.log(numpy.hypot(1 + x, y)))
    expected = as_complex(log_length, numpy.arctan2(y, 1 + x)).astype(char)
    assert_same(rocarray.log1p(rocarray.asarray(z)), expected, ulp=COMPLEX_ULP[kind_of(device)], signed_zeros=False)


@pytest.mark.parametrize(("name", "char"), [("power", "F"), ("power", "D"), ("float_power", "D")])
def test_complex_power_is_accurate_to_the_size_of_its_exponent(device, name, char):
    random = numpy.random.default_rng(1)
    parts = numpy.array([0, -0.0, 0.5, 1, -1, 2, 3, -4, numpy.inf, -numpy.inf, numpy.nan], char.lower())
    edges = as_complex(*numpy.meshgrid(parts, parts))
    z, w = (numpy.append(grid, moderate_values(char, 8000, random)) for grid in numpy.meshgrid(edges, edges))
    expected = call(numpy, name, [z, w])
    exponent = numpy.nan_to_num(abs(w * numpy.log(z)), posinf=0)
    allowed = COMPLEX_ULP[kind_of(device)] * numpy.finfo(char).eps * (1 + exponent) * abs(expected)
    assert_within(call(rocarray, name, [rocarray.asarray(z), rocarray.asarray(w)]), expected, allowed)


@pytest.mark.parametrize("char", COMPLEX)
def test_each_part_is_accurate_near_branch_points_and_the_unit_circle(device, char):
    random, limits = numpy.random.default_rng(2), numpy.finfo(char)
    steps = random.choice([-1, 1], (2, 3000)) * 2.0 ** random.uniform(-limits.nmant, -1, (2, 3000))
    near_points = random.choice([1, -1, 1j, -1j, 0], 3000) + steps[0] + 1j * steps[1]
    z = numpy.concatenate([near_points, (1 + steps[0]) * numpy.exp(2j * numpy.pi * random.random(3000))]).astype(char)
    on_device = rocarray.asarray(z)
    with fusing_eagerly():
        results = {name: call(rocarray, name, [on_device]) for name in ("sqrt", "log", "arcsin", "arccos", "arctanh")}
    for name, result in results.items():
        actual, expected = result.get().view(limits.dtype), in_wider_type(name, [z]).view(limits.dtype)
        assert_same(actual, expected, ulp=COMPLEX_ULP[kind_of(device)], where=name)


@pytest.mark.parametrize("char", NUMPY_FLOATS)
def test_constant_powers_keep_the_values_of_pow(device, char):
    (x,) = operands(char)
    on_device = rocarray.asarray(x)
    with fusing_eagerly():
        results = {exponent: on_device**exponent for exponent in CONSTANT_POWERS}
    for exponent, result in results.items():
        expected = numpy.sqrt(x) if exponent == 0.5 else in_wider_type("power", [x, numpy.full_like(x, exponent)])
        assert_same(result, expected, ulp=2, where=f"x ** {exponent}")


@pytest.mark.parametrize("char", "bHlD")
def test_constant_powers_of_integers_and_complex_numbers(device, char):
    (x,) = operands(char)
    on_device = rocarray.asarray(x)
    exponents = (2, 3, 4, 0.5, -1) if char in COMPLEX else (2, 3, 4)
    with fusing_eagerly():
        results = {exponent: on_device**exponent for exponent in exponents}
    for exponent, result in results.items():
        assert_same(result, x**exponent, ulp=4, where=f"x ** {exponent}")


@pytest.mark.parametrize("char", COMPLEX)
def test_complex_arithmetic_has_the_same_bits_fused_or_not(device, char):
    """GCC merges the two products of a complex number with the sum and difference that follow, if it can."""
    random = numpy.random.default_rng(3)
    a, b, c = (rocarray.asarray(moderate_values(char, 1001, random)) for _ in "abc")
    for operation in (rocarray.multiply, rocarray.divide):
        first = operation(a, b)
        first.get()
        conjugate = c.conj()
        conjugate.get()
        apart = (first - conjugate).get()
        with fusing_eagerly():
            together = operation(a, b) - c.conj()
        assert_same(together, apart)


@pytest.mark.parametrize("char", NUMPY_FLOATS)
def test_ldexp_rounds_once_over_the_whole_range(device, char):
    random, limits = numpy.random.default_rng(4), numpy.finfo(char)
    span = limits.maxexp - limits.minexp + limits.nmant + 2
    x, doublings = any_values(char, 40_000, random), random.integers(-span, span, 40_000, "i")
    assert_same(rocarray.ldexp(rocarray.asarray(x), rocarray.asarray(doublings)), numpy.ldexp(x, doublings))


def test_float16_rounds_after_every_operation(device):
    a, b, c = (any_values("e", 5000, numpy.random.default_rng(seed)) for seed in range(3))
    x, y, z = map(rocarray.asarray, (a, b, c))
    with fusing_eagerly():
        result = x * y / z + x
    assert_same(result, a * b / c + a)
