"""Every fold gives NumPy's reduction, however its merges are grouped and whichever operand comes first."""

import ctypes
import functools

import numpy
import pytest
from core.codegen.catalogue import FOLDS as EVERY_FOLD
from core.codegen.catalogue import edge_values, moderate_values
from support import assert_same

from rocarray._core.codegen import folds, scalar
from rocarray._core.codegen.source import assemble
from rocarray._core.codegen.types import C_TYPES, COMPLEX, FLOATS
from rocarray._core.drivers import host_compiler, registry
from rocarray._core.drivers.target import Target

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

FOLDS = [fold for fold in EVERY_FOLD if "E" not in fold.inputs]  # bfloat16 has tests of its own
HOST = Target("host", "", 1)
# Element i goes to the running value lanes[i], from the left or the right; then the seven running values merge.
RUNNER = """
template <class Fold, class Lift> auto run(const u8* lanes, long n, f64 divisor, Lift lift) {
    typename Fold::State states[7], total = Fold::start();
    for (auto& state : states) state = Fold::start();
    for (long i = 0; i < n; i++) {
        auto& state = states[lanes[i] % 7];
        state = lanes[i] & 1 ? Fold::merge(state, lift(i)) : Fold::merge(lift(i), state);
    }
    for (auto& state : states) total = Fold::merge(state, total);
    return Fold::finish(total, divisor);
}
"""


@functools.cache
def library():
    lines = [*(f'#include "{header}"' for header in scalar.headers(FOLDS, "")), RUNNER]
    for k, fold in enumerate(FOLDS):
        elements = ", ".join(f"(({C_TYPES[char]}**)inputs)[{j}][i]" for j, char in enumerate(fold.inputs))
        divisor = "1.0 / n" if fold.state == "state::Moments" else "n"
        lines.append(scalar.fold_struct(fold, f"Fold{k}"))
        lines.append(
            f'extern "C" void fold{k}(void* inputs, const u8* lanes, long n, {C_TYPES[fold.outputs]}* out) {{'
            f" *out = run<Fold{k}>(lanes, n, {divisor}, [=](long i) {{ return Fold{k}::lift({elements}); }}); }}"
        )
    code = registry.new_compiler("host").compile(assemble(HOST, "\n".join(lines)), HOST)
    return ctypes.CDLL("folds", handle=host_compiler.load_shared_object(code))


def run(fold, *arrays):
    lanes, out = numpy.random.default_rng(0).integers(0, 14, len(arrays[0]), "u1"), numpy.empty(1, fold.outputs)
    inputs = (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))
    function = library()[f"fold{FOLDS.index(fold)}"]
    function(inputs, lanes.ctypes, ctypes.c_long(len(lanes)), out.ctypes)
    return out[0]


def expected(fold, a, b=None):
    """In a wider type where there is rounding, so that NumPy's own order of merging does not matter."""
    if a.dtype.char in FLOATS + COMPLEX and fold.name not in ("argmin", "argmax"):
        a = a.astype("G" if a.dtype.char in COMPLEX else "g")
    match fold.name:
        case "argmin" | "argmax" | "mean":
            result = getattr(numpy, fold.name)(a)
        case "var" | "std" if fold.state == "state::Moments":
            result = getattr(numpy, fold.name)(a)
        case "var" | "std":
            result = (abs(a - b) ** 2).mean() ** (0.5 if fold.name == "std" else 1)
        case "sum_of_products":
            result = a @ b
        case _:
            result = getattr(numpy, fold.name).reduce(a, dtype=a.dtype)
    return result.astype(fold.outputs)


def label(fold):
    return f"{fold.name}-{numpy.dtype(fold.inputs[0])}"


def with_second_input(fold, a, random):
    if fold.name in ("argmin", "argmax"):
        return [a, numpy.arange(len(a))]
    if fold.state == "state::Moments":
        return [a, numpy.full_like(a, a[0])]
    return [a, *(moderate_values(char, len(a), random) for char in fold.inputs[1:])]


@pytest.mark.parametrize("fold", FOLDS, ids=label)
def test_folds_of_random_values(fold):
    random, char = numpy.random.default_rng(1), fold.inputs[0]
    for count in (1, 2, 3, 11):
        arrays = with_second_input(fold, moderate_values(char, count, random), random)
        cancelled = 16 * count * numpy.finfo(char).eps if char in FLOATS + COMPLEX else 0
        atol = cancelled if fold.name in ("add", "mean", "sum_of_products", "logaddexp", "logaddexp2") else 0
        assert_same(run(fold, *arrays), expected(fold, *arrays), ulp=count + 1, atol=atol)


@pytest.mark.parametrize("fold", [fold for fold in FOLDS if "min" in fold.name or "max" in fold.name], ids=label)
def test_extremes_among_ties_limits_and_nan(fold):
    random, edges = numpy.random.default_rng(2), edge_values(fold.inputs[0])
    repeated = [numpy.repeat(value, 9) for value in edges]
    for values in [*repeated, *(random.choice(random.choice(edges, 3), 20) for _ in range(100))]:
        arrays = with_second_input(fold, values, random)
        actual, wanted = run(fold, *arrays), expected(fold, *arrays)
        # Which of several complex NaNs comes out depends on the order.
        assert actual == wanted or (numpy.isnan(actual) and numpy.isnan(wanted)), values


@pytest.mark.parametrize(
    "fold",
    [fold for fold in FOLDS if fold.name in folds.REORDERABLE and getattr(numpy, fold.name).identity is not None],
    ids=label,
)
def test_folding_nothing_gives_the_identity(fold):
    nothing = numpy.empty(0, fold.inputs)
    assert_same(run(fold, nothing), expected(fold, nothing))


@pytest.mark.parametrize("char", "efF")
def test_long_sums_do_not_stall_or_drift(char):
    values = numpy.full(30_000 if char == "e" else 3_000_000, 0.1, char)
    fold = folds.reduction("add", char)
    assert_same(run(fold, values), expected(fold, values), ulp=1)
