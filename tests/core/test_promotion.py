"""Result types and type errors, swept in full. The arrays are empty, so no kernel is compiled."""

import itertools
import warnings

import numpy
import pytest
from support import ALL_DTYPES, INTEGERS, ONE_OF_EACH_KIND, cpu_only, like_numpy

import rocarray
from rocarray._core.ufuncs.ufunc import UFUNCS

PYTHON_SCALARS = (True, 3, -3, 300, 2**63, 2.5, 1j)
NUMPY_SCALARS = tuple(dtype.type(1) for dtype in ALL_DTYPES)
UNARY = [name for name, function in UFUNCS.items() if function.nin == 1]
BINARY = [name for name, function in UFUNCS.items() if function.nin == 2]
CASTINGS = ("no", "safe", "same_kind", "unsafe")
COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")

since_numpy_2_1 = pytest.mark.skipif(
    numpy.lib.NumpyVersion(numpy.__version__) < "2.1.0", reason="NumPy 2.0 has other rules for these Python scalars"
)


def outcome(xp, name, operands, keywords):
    """The result's dtypes, or the kind of error. A dtype among the arguments stands for an empty array."""

    def build(value):
        return xp.empty(0, value) if isinstance(value, numpy.dtype) else value

    keywords = {key: build(value) if key == "out" else value for key, value in keywords.items()}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            results = getattr(xp, name)(*map(build, operands), **keywords)
    except (TypeError, OverflowError, ValueError) as error:
        return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    return [result.dtype for result in (results if isinstance(results, tuple) else [results])]


def check(name, cases, **keywords):
    for operands in cases:
        ours, expected = (outcome(xp, name, operands, keywords) for xp in (rocarray, numpy))
        assert ours == expected, f"{name}{operands} with {keywords}"


@pytest.mark.parametrize("name", UNARY)
def test_every_dtype(name):
    check(name, [(dtype,) for dtype in ALL_DTYPES])


@pytest.mark.parametrize("name", BINARY)
def test_every_pair_of_dtypes(name):
    check(name, itertools.product(ALL_DTYPES, repeat=2))


@pytest.mark.parametrize("name", BINARY)
def test_every_dtype_with_every_kind_of_scalar(name):
    # NumPy's logical functions overflow on an integer past int64, whose truth is plain enough.
    scalars = [value for value in PYTHON_SCALARS if not (name.startswith("logical") and value == 2**63)]
    pairs = list(itertools.product(ALL_DTYPES, [*scalars, *NUMPY_SCALARS, numpy.array(2, "float32")]))
    check(name, pairs + [pair[::-1] for pair in pairs])


@pytest.mark.parametrize("name", ["add", "divide", "less", "ldexp", "logical_and", "left_shift"])
@pytest.mark.parametrize("casting", CASTINGS)
def test_casting_into_every_out(name, casting):
    for out in ALL_DTYPES:
        check(name, itertools.product(ONE_OF_EACH_KIND, repeat=2), out=out, casting=casting)


def test_the_default_rule_for_out_is_same_kind():
    for out in ALL_DTYPES:
        check("maximum", [(dtype, dtype) for dtype in ALL_DTYPES], out=out)


@pytest.mark.parametrize("name", ["add", "divide", "less", "divmod", "power"])
@pytest.mark.parametrize("casting", CASTINGS)
@since_numpy_2_1
def test_every_chosen_dtype(name, casting):
    for dtype in ALL_DTYPES:
        cases = itertools.product(ONE_OF_EACH_KIND, [*ONE_OF_EACH_KIND, 3, 2.5])
        check(name, cases, dtype=dtype, casting=casting)


@pytest.mark.parametrize(
    "signature", ["dd->d", "ll->l", "qq->q", ("f4", None, None), (None, None, "c16"), "d", "df->d"]
)
def test_signature(signature):
    check("add", itertools.product(ALL_DTYPES, repeat=2), signature=signature)


@since_numpy_2_1
def test_where_and_clip_promote_all_their_operands():
    values = [*ALL_DTYPES, True, 3, 300, -3, 2.5, 1j, numpy.float32(1)]
    check("where", itertools.product([numpy.dtype(bool), numpy.dtype("f4")], values, values))
    check("clip", itertools.product(ALL_DTYPES, [*values, None], [*values, None]))


@pytest.mark.parametrize("name", [name for name in BINARY if UFUNCS[name].identity is not None] + ["minimum", "fmax"])
def test_the_type_of_every_reduction(name):
    def result_type(xp, dtype, chosen, out):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                target = None if out is None else xp.empty(0, out)
                return getattr(xp, name).reduce(xp.empty((2, 0), dtype), dtype=chosen, out=target).dtype
        except TypeError:
            return "TypeError"

    optional = (None, *ONE_OF_EACH_KIND)
    for case in itertools.product(ALL_DTYPES, optional, optional):
        assert str(result_type(rocarray, *case)) == str(result_type(numpy, *case)), case


@cpu_only
@like_numpy(dtypes=ALL_DTYPES, chosen=[None, "int64", "float32", "complex128"])
@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
def test_the_types_of_the_moments(xp, dtype, chosen):
    array = xp.empty((2, 0), dtype)
    return array.mean(0, chosen), array.var(0, chosen), array.std(0, None if chosen == "int64" else chosen)


@cpu_only
@like_numpy(operands=[(1, 2), (1, 2.5), (True, 2), (1j, numpy.float32(2)), (2**70, 1.0), (2**63, 1)])
def test_scalars_alone(xp, operands):
    return xp.add(*operands)


@cpu_only
@like_numpy(value=[3, 2**63, 2.5, True])
def test_a_lone_python_scalar_is_not_weak(xp, value):
    return xp.negative(value)


@like_numpy(dtypes=["uint8", "int64"], name=["less", "not_equal"], raises=False)
def test_comparing_with_an_integer_out_of_range(xp, sample, dtype, name):
    array, limits = sample(40, special=True), numpy.iinfo(dtype)
    values = (limits.min - 1, limits.min, limits.max, limits.max + 1, 10**400, -(10**400))
    return [getattr(xp, name)(*operands) for value in values for operands in ((array, value), (value, array))]


@pytest.mark.exhaustive
@cpu_only
@like_numpy(dtypes=INTEGERS, name=COMPARISONS, raises=False)
def test_comparing_every_integer_type_at_its_limits(xp, sample, dtype, name):
    array, limits = sample(40, special=True), numpy.iinfo(dtype)
    return [getattr(xp, name)(array, value) for value in (limits.min - 1, limits.min, limits.max, limits.max + 1)]


@cpu_only
@like_numpy(raises=False)
def test_comparing_two_python_integers(xp):
    return [xp.less(left, right) for left, right in ((1, 2), (2**70, 2**70 + 1), (2**70, 1), (-(2**70), 1))]


@like_numpy(raises=False)
def test_true_division_and_logic_take_any_integer(xp, sample):
    array = sample(9, "uint8")
    return array / 1000, array / 2**70, xp.logical_and(array, 256), xp.logical_or(array, 1e-320)


@cpu_only
@like_numpy(value=[3.5, 300.5, numpy.int64(300), numpy.complex64(2 + 1j)], raises=False)
@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@since_numpy_2_1
def test_a_scalar_is_cast_unsafely_as_an_array_would_be(xp, sample, value):
    return xp.add(sample(5, "uint8"), value, dtype="uint8", casting="unsafe")
