"""No public routine loses a gradient: each gives the right one, gives a kind that has none, or raises."""

import importlib
import itertools
import re

import pytest
from routines.catalogue import CALLS, call, operands
from support import assert_same, cpu_only, one_gpu
from support.gradients import assert_differentiates, inexact_parts

import rocarray
from rocarray import nn

pytestmark = pytest.mark.filterwarnings("ignore")

# What raises for its call in the catalogue. Everything else must agree with finite differences.
WITHOUT_DERIVATIVE = re.compile(
    r"""
    i0|from_dlpack|sort_complex|astype|convolve|correlate|interp|bincount|histogram.*|unique.*|\w+1d(?<!ediff1d|east_1d)
    |insert|put|place|fill_diagonal|piecewise|flatiter|apply_along_axis|vectorize|pad|vander|roots|poly(mul|div|fit|)
    |\w+Kernel|RawModule|kernel|ufunc\.(reduce|accumulate|reduceat)|lib\.stride_tricks\.as_strided
    |ndarray\.(put|resize|view|byteswap|getfield|setfield|dumps?|is_integer)
    |linalg\.(eig.*|pinv|qr|svd|lstsq)|fft\.i?[rh]?fft[2n]?|emath\.(arc.*|log\d*|sqrt)|random\..*|polynomial\..*
    """,
    re.VERBOSE,
)
ADJUSTED = {"acosh": 1, "arccosh": 1}  # by how much their operands must move to be in the domain
LEFT_OUT = re.compile(r"errstate|ndarray\.is_integer|polynomial\.(leg|lag|herm)")  # 1/0; a scalar's; as Chebyshev's
NAMES = {path: sorted(set(re.findall(r"\b[vwmtxs]\b", text))) for path, text in CALLS.items()}
PATHS = [path for path, names in NAMES.items() if names and not LEFT_OUT.match(path)]


def in_its_tier(path):
    in_submodule = "." in path and not path.startswith(("ndarray.", "ufunc."))
    return pytest.param(path, marks=[pytest.mark.exhaustive] * in_submodule)


def call_with(path, names, *arrays):
    """Make the catalogue's call with other operands. A method is that of the array that it is called on."""
    given = operands(rocarray) | dict(zip(names, arrays, strict=True))
    owner, _, name = path.partition(".")
    if owner == "ndarray":
        given["f"] = lambda array, *arguments, **keywords: getattr(array, name)(*arguments, **keywords)
        given["f"].__name__ = name
    return call(rocarray, path, given)


def check(path, names):
    given = operands(rocarray)
    arrays = [given[name] + ADJUSTED.get(path, 0) for name in names]
    try:
        assert_differentiates(lambda *tensors: call_with(path, names, *tensors), *arrays)
    except RuntimeError as error:
        assert re.search("no derivative|would lose it|only a leaf|in place", str(error))
        return False
    return True


@cpu_only
@pytest.mark.parametrize("path", [in_its_tier(path) for path in PATHS])
def test_a_routine_differentiates_or_is_known_to_raise(device, path):
    assert check(path, NAMES[path]) or WITHOUT_DERIVATIVE.fullmatch(path)


@pytest.mark.exhaustive
@one_gpu
@pytest.mark.parametrize("path", [path for path in PATHS if not WITHOUT_DERIVATIVE.fullmatch(path)][::4])
def test_a_sample_differentiates_on_a_gpu(device, path):
    assert check(path, NAMES[path])


@pytest.mark.exhaustive
@cpu_only
def test_no_operand_loses_its_gradient_when_it_is_the_only_tensor(device):
    cases = [(path, name) for path in PATHS if len(NAMES[path]) > 1 for name in NAMES[path]]
    assert sum(check(path, [name]) for path, name in cases) > 150


NUMBER_CALLS = """
    full(3, n); full_like(v, n); linspace(n, 2, 4); logspace(0, 1, 4, base=n); geomspace(n, 2, 4); arange(n, 4)
    arange(0, 4.1, n); clip(v, n, 2); pad(v, 1, constant_values=n); pad(v, 1, 'linear_ramp', end_values=n)
    sum(v, initial=n); prod(v, initial=n); max(v, initial=n + 1); nansum(v, initial=n); var(v, mean=n)
    nanvar(v, mean=n); var(v, ddof=n); quantile(v, n); percentile(v, n); gradient(v, n); trapezoid(v, dx=n)
    nan_to_num(v / 0, posinf=n); diff(v, prepend=n); ediff1d(v, n); insert(v, 0, n); append(v, n); kaiser(5, n)
    select([v > 0.5], [v], n); interp([-1.0], [0, 1], [0, 1], left=n); linalg.norm(v, n); unwrap(9 * v, period=n)
    where(v > 0.5, n, v); where([True, False], n, 0); array([n, 1.0]); asarray([[n], [n]]); fromiter([n, n], float)
    fft.fftfreq(4, n); random.default_rng(0).normal(n); random.default_rng(0).uniform(0, n, 3); power(n, [1, 2])
    piecewise(v, [v > 0.5], [n, 0]); average(v, weights=n * v + 1); cov(v, aweights=v + n); polyval([n, 1], v)
    histogram(v, 3, (0, n)); r_[n, 1]; r_[0:n:3j]; mgrid[0:n:3j]; poly1d([n, 1])(v); eye(2) * n; stack([n, n])
    concatenate([[n], v]); block([n, v]); dot([n, 1], [2, 3]); matmul([n, 1], v[:2]); atleast_2d([n]); sum([n, n])
    ElementwiseKernel('T x, T k', 'T y', 'y = k * x', 'scaled')(v, n); vectorize(lambda a: 2 * a)(n)
"""


@pytest.mark.exhaustive
@cpu_only
@pytest.mark.parametrize("text", re.split(r"; |\n +", NUMBER_CALLS.strip()))
def test_a_tensor_in_place_of_a_number_keeps_its_gradient_or_raises(device, text):
    names = {name: getattr(rocarray, name) for name in rocarray.__all__} | {"v": operands(rocarray)["v"]}
    assert inexact_parts(eval(text, names | {"n": rocarray.asarray(0.7)}))
    try:
        assert_differentiates(lambda n: eval(text, names | {"n": n}), 0.7)
    except (RuntimeError, ValueError) as error:  # `numpy.fromiter` raises its own from ours
        assert re.search("no derivative|would lose it", str(error.__cause__ or error))


SCIPY_CALLS = ("f(v)", "f(s)", "f(s, m)", "f(v, w)", "f(m, 2)", "f(m, [1.0, 2.0], 0)", "f(m, t[:2, :, 0])")


@pytest.mark.exhaustive
@cpu_only
@pytest.mark.parametrize("name", ["fft", "linalg", "ndimage", "signal", "spatial.distance", "special"])
def test_no_function_of_scipys_loses_a_gradient(device, name):
    module, given, checked = importlib.import_module(f"rocarray.scipy.{name}"), operands(rocarray), 0
    given["s"] += given["m"] / 100  # a symmetric matrix has ties, at which a median has no derivative
    for function, text in itertools.product(module.__all__, SCIPY_CALLS):
        names = re.findall(r"\b[vwmts]\b", text)

        def run(*arrays, function=function, text=text, names=names):
            return eval(text, {"f": getattr(module, function), **dict(zip(names, arrays, strict=True))})

        try:
            parts = inexact_parts(run(*(given[name].clone() for name in names)))
        except Exception:  # it takes other arguments
            continue
        if parts and all(rocarray.isfinite(part).all() for part in parts):
            checked += 1
            try:
                assert_differentiates(run, *(given[name] for name in names))
            except RuntimeError as error:
                assert re.search("no derivative|would lose it|in place", str(error)), function
            except AssertionError as error:
                raise AssertionError(f"{function}: {text}") from error
    assert checked


@pytest.mark.exhaustive
@cpu_only
@pytest.mark.parametrize("requires_grad", [False, True])
def test_every_routine_gives_its_usual_answer_when_nothing_is_recorded(device, requires_grad):
    varying = re.compile(r"random\.|array_repr|ndarray\.(resize|setflags)|from_dlpack|isscalar")
    for path in itertools.filterfalse(varying.match, PATHS):
        given = operands(rocarray)
        tensors = [nn.Tensor(given[name].clone(), requires_grad=requires_grad) for name in NAMES[path]]
        with nn.no_grad():
            found = inexact_parts(call_with(path, NAMES[path], *tensors))
        expected = inexact_parts(call(rocarray, path, given))
        assert len(found) == len(expected), path
        for ours, model in zip(found, expected, strict=True):
            assert_same(rocarray.asarray(nn.Tensor(ours)), model.get(), rtol=1e-12, order=False)


@cpu_only
def test_the_check_finds_a_lost_gradient(device):
    with pytest.raises(AssertionError, match="backward gives"):
        assert_differentiates(lambda v: v * v.detach() if isinstance(v, nn.Tensor) else v * v, [1.0, 2.0])
