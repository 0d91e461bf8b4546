"""bfloat16, the type from ml_dtypes: as ml_dtypes computes it, or else as float32 rounded once."""

import copy
import pickle
import pickletools
from fractions import Fraction

import ml_dtypes
import numpy
import pytest
from support import ALL_DTYPES, ALL_LAYOUTS, assert_same, cpu_only, like_numpy, run_script

import rocarray
from rocarray._core.codegen.ops import OPS
from rocarray._core.codegen.scalar import block_routine
from rocarray._core.window.policy import fusing_eagerly

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

current_rules = pytest.mark.skipif(
    numpy.lib.NumpyVersion(ml_dtypes.__version__) < "0.7.0", reason="earlier releases convert and promote otherwise"
)

BF16 = numpy.dtype(ml_dtypes.bfloat16)
EVERY_VALUE = numpy.arange(2**16, dtype="H").view(BF16)
FINITE = EVERY_VALUE[:0x7F80]  # from zero up
EDGES = numpy.array([0, 2.0**-133, 2.0**-126, 0.5, 1, 2, 2.5, 3, FINITE[-1], numpy.inf], BF16)
LOOPS = [loop for op in OPS.values() for loop in op.loops() if loop.inputs[0] == "E" and op.name[0] != "_"]
EITHER_ZERO = {"minimum", "maximum", "fmin", "fmax", "nextafter"}


def nearest(number):
    """The bfloat16 nearest to an integer, in exact arithmetic. Python rounds halves to even."""
    unit = 2 ** max(abs(number).bit_length() - 8, 0)
    return float(round(Fraction(number, unit)) * unit)


def test_every_value_widens_exactly_and_comes_back(device):
    wide = rocarray.asarray(EVERY_VALUE).astype("f")
    assert_same(wide, (EVERY_VALUE.view("H").astype("I") << 16).view("f"))
    assert_same(wide.astype(BF16), EVERY_VALUE)


@pytest.mark.parametrize("source", "fd")
def test_floats_round_once_to_even(device, source):
    steps = numpy.append(FINITE.astype("d"), 2.0**128)
    ties, below = ((steps[:-1] + steps[1:]) / 2).astype(source), numpy.arange(len(FINITE), dtype="H")
    values = numpy.concatenate([ties, numpy.nextafter(ties, 0), -numpy.nextafter(ties, numpy.inf)])
    expected = numpy.concatenate([below + below % 2, below, below + 0x8001]).view(BF16)
    assert_same(rocarray.asarray(values).astype(BF16), expected)


def test_no_nan_rounds_to_infinity_and_no_huge_number_to_less(device):
    nans = numpy.array([0x7F800001, 0x7FFFFFFF, 0xFFFFFFFF], "I").view("f")
    assert rocarray.isnan(rocarray.asarray(nans).astype(BF16)).all()
    values = rocarray.asarray([1e300, -numpy.inf, numpy.nan, -1e-300]).astype(BF16)
    assert_same(values, numpy.array([numpy.inf, -numpy.inf, numpy.nan, -0.0], BF16))


@pytest.mark.parametrize("source", "hiIlL")
def test_integers_round_once_to_even(device, source):
    limits = numpy.iinfo(source)
    near_ties = [sign * (odd << shift) + off for sign in (1, -1) for odd in (257, 259, 511) for shift in range(56)
                 for off in (-1, 0, 1)]  # fmt: skip
    numbers = [number for number in (*near_ties, 0, limits.min, limits.max) if limits.min <= number <= limits.max]
    assert rocarray.array(numbers, source).astype(BF16).tolist() == [*map(nearest, numbers)]


@like_numpy(raises=False)
def test_casts_from_and_to_every_type(xp, sample):
    ours = sample(40, BF16, low=0, high=100)
    return [(ours.astype(dtype), sample(40, dtype).astype(BF16)) for dtype in ALL_DTYPES]


@pytest.mark.parametrize("start", range(0, len(LOOPS), 24))
def test_loops_give_the_values_of_ml_dtypes(device, start):
    random, edges = numpy.random.default_rng(start), numpy.concatenate([EDGES, -EDGES, EVERY_VALUE[0x7FC0:0x7FC1]])
    numbers = EVERY_VALUE[~numpy.isnan(EVERY_VALUE)]
    first, second = (
        numpy.concatenate([grid.ravel(), random.uniform(-4, 4, 2000).astype(BF16), random.choice(numbers, 2000)])
        for grid in numpy.meshgrid(edges, edges)
    )
    doublings = random.integers(-270, 270, len(first))
    seconds = {"E": second, "i": doublings.astype("i"), "l": doublings}
    uploaded = {id(array): rocarray.asarray(array) for array in (first, *seconds.values())}
    cases = [(loop, [first, *map(seconds.get, loop.inputs[1:])]) for loop in LOOPS[start : start + 24]]
    with fusing_eagerly():
        results = [getattr(rocarray, loop.name)(*(uploaded[id(each)] for each in given)) for loop, given in cases]
    for (loop, given), result in zip(cases, results, strict=True):
        ulp = 1 if block_routine(loop) or loop.name.startswith(("hypot", "logadd")) else 0
        expected = getattr(numpy, loop.name)(*given)
        assert_same(result, expected, ulp=ulp, signed_zeros=loop.name not in EITHER_ZERO, where=loop.name)


@current_rules
@like_numpy(raises=False)
def test_promotion(xp, sample):
    ours = sample(3, BF16)
    others = [*(sample(3, dtype) for dtype in ALL_DTYPES), True, 2, 0.1, 1j, numpy.float32(2), BF16.type(2)]
    return [((ours * other).dtype, (other < ours).dtype, xp.where(ours > 0, ours, other).dtype) for other in others], [
        xp.concatenate([ours, other]).dtype for other in others[: len(ALL_DTYPES)]
    ]


@like_numpy([BF16], ALL_LAYOUTS, raises=False)
def test_each_operation_rounds(xp, sample):
    a, b = sample((5, 67)), sample((5, 67))
    a *= 0.3
    return a * b / (a + 7) - b, a.copy(), a.T.tolist(), a.view("H"), a.byteswap()


@current_rules
@like_numpy([BF16], raises=False)
def test_creation_and_assignment(xp, dtype):
    a = xp.zeros(6, dtype)
    a[0], a[1], a[2:4], a[[4]] = 0.1, 257, [1e-40, -3], dtype.type(7)
    made = xp.ones(2, "bfloat16"), xp.full(2, 0.1, dtype.type), xp.eye(2, dtype=dtype), xp.array([0.1, 2**70], dtype)
    ranges = xp.arange(9, dtype=dtype), xp.linspace(0, 1, 7, dtype=dtype)
    return a, made, ranges, xp.asarray(dtype.type(0.1)), xp.array([a[0], a[1]]), xp.full_like(a, -2), a[0].item()


@like_numpy([BF16], raises=False)
def test_at_and_the_keywords_of_ufuncs(xp, sample, dtype):
    a, b = sample(6), sample(6)
    xp.add.at(a, [0, 0, 5], b[:3])
    narrowed = xp.multiply(sample(6, "f"), b, dtype=dtype), xp.add(sample(6, "f"), 1, out=xp.zeros(6, dtype))
    return a, narrowed, xp.subtract(a, b, out=xp.ones(6, dtype), where=b > 0), xp.subtract.accumulate(b)


@like_numpy([BF16], raises=TypeError)
def test_it_has_no_bitwise_operations(xp, sample):
    return sample(3) & sample(3)


@cpu_only
@like_numpy([BF16], raises=False)
def test_text_and_limits(xp, sample):
    a, limits = sample(2000), (ml_dtypes if xp is numpy else xp).finfo
    texts = [(repr(each), str(each)) for each in (a, a[:4], a[0], a[:0])], f"{a[0]:.3f}", float(a[0]), int(a[1])
    return texts, [(limits(each).eps, limits(each).max) for each in (BF16, BF16.type, "bfloat16")]


def test_pickles_name_the_type(device):
    a = rocarray.asarray(EVERY_VALUE.reshape(256, 256)).T
    for restored in (pickle.loads(pickle.dumps(a, 4)), pickle.loads(pickle.dumps(a, 5)), copy.deepcopy(a)):
        assert restored.dtype == BF16
        assert_same(restored.view("H"), EVERY_VALUE.reshape(256, 256).T.view("H"))
    assert "bfloat16" in [argument for _, argument, _ in pickletools.genops(pickle.dumps(a))]


def test_a_saved_array_comes_back_through_a_view(device, tmp_path):
    rocarray.save(tmp_path / "a.npy", rocarray.asarray(FINITE))
    assert_same(rocarray.asarray(rocarray.load(tmp_path / "a.npy").view(rocarray.bfloat16)), FINITE)


def test_sums_do_not_stall_at_256_as_those_of_ml_dtypes_do(device):
    ones = rocarray.ones((3000, 2), BF16)
    assert_same(ones.sum(), BF16.type(6000))
    assert_same(ones.mean(axis=0), numpy.ones(2, BF16))
    assert_same(ones[:, 0].cumsum(), numpy.arange(1, 3001).astype(BF16))


@pytest.mark.parametrize("dtype", [ml_dtypes.float8_e5m2, ml_dtypes.int4, "V2"])
def test_other_small_types_are_refused(dtype):
    with pytest.raises(TypeError, match="is not supported"):
        rocarray.asarray(numpy.zeros(2, dtype))


@pytest.mark.parametrize(
    "first_use",
    [
        "rocarray.ones(2, 'bfloat16')",
        "rocarray.ones(2, rocarray.bfloat16)",
        "rocarray.ones(2, 'int8') * __import__('ml_dtypes').bfloat16(1)",
        f"pickle.loads({pickle.dumps(rocarray.ones(2, BF16, device='cpu'))})",
    ],
    ids=["name", "attribute", "scalar", "pickle"],
)
def test_ml_dtypes_is_imported_at_first_use(first_use):
    script = f"""
        import pickle, sys, rocarray
        from rocarray import *
        assert sort(ones(2, "f")).sum() == 2 and "ml_dtypes" not in sys.modules
        a = {first_use}
        print(a.dtype, (a + a).tolist())
    """
    assert run_script(script).stdout == "bfloat16 [2.0, 2.0]\n"


def test_without_ml_dtypes_the_error_names_the_extra():
    script = """
        import sys
        sys.modules["ml_dtypes"] = None
        import rocarray
        assert not hasattr(rocarray, "bfloat16") and rocarray.arange(4.0).std() > 0
        try:
            rocarray.ones(2, "bfloat16")
        except TypeError as error:
            print(error)
    """
    assert "pip install rocarray[bfloat16]" in run_script(script).stdout
