"""`vectorize` runs on the device where it can, and gives NumPy's result either way."""

import functools
import math
import pickle
import random
import types
import warnings

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, nvrtc, rocm_packages
from support.fusion import fused_launches

import rocarray
from rocarray._core.codegen import gpu
from rocarray._core.codegen.description import Apply, Description, Load, Operand, Skeleton, Stepping, Store
from rocarray._core.drivers.target import Target
from rocarray._routines.arguments import warn_once

SCALE = 2.0
SETTINGS = types.SimpleNamespace(offset=1)


def host_runs(action):
    """The result of `action()`, and what it said of running on the host."""
    warn_once.cache_clear()
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        result = action()
    return result, [str(each.message) for each in seen if "on the host" in str(each.message)]


def compare(function, *arguments, reason=None, rtol=0, **options):
    """Check against NumPy. `reason` is that for running on the host, if there should be one."""
    expected, _ = host_runs(lambda: numpy.vectorize(function, **options)(*arguments))
    ours = [rocarray.asarray(each) if isinstance(each, numpy.ndarray) else each for each in arguments]
    result, said = host_runs(lambda: rocarray.vectorize(function, **options)(*ours))
    assert len(said) == (reason is not None) and all(reason in each for each in said), said
    assert_same(result, expected, rtol=rtol)


def draw(shape, dtype, low=-9, high=9, seed=0):
    return numpy.random.default_rng(seed).uniform(low, high, shape).astype(dtype)


def collatz(n):
    steps = 0
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps


def escape(c, limit=30):
    z = 0
    for count in range(limit):  # noqa: B007
        z = z * z + c
        if z.real * z.real + z.imag * z.imag > 4:
            break
    return count


def checked_root(x):
    if x < 0:
        raise KeyError("negative")
    return math.sqrt(x)


CASES = {
    "float32 is computed in double": (lambda x, y: (x + 1e-9) * y - x * y, draw((5, 7), "f"), draw(7, "f", seed=1)),
    "int8 does not wrap on the way": (lambda x: x * 100 // 101 + x % -4, draw(50, "b")),
    "the first element decides the type": (lambda x: 0 if x < 0 else x, numpy.array([-1.5, 2.5])),
    "another first element": (lambda x: 0 if x < 0 else x, numpy.array([2.5, -1.5], "f")),
    "bools add as ints": (lambda x, y: (x + y) * 1.0 + (x & y), draw(9, "d") > 0, True),
    "several results": (lambda x, y: (x // y, x > y, x / y), draw((4, 3), "l").T, 4),
    "a loop that ends only for real elements": (collatz, numpy.arange(1, 300)),
    "a counter after its loop": (escape, draw(40, "d", -2, 1) + 1j * draw(40, "d", -1, 1, seed=1)),
    "min and max with NaN": (lambda x: max(x, 1) + min(0.5, x), numpy.array([3, numpy.nan, -2])),
    "numpy's scalars": (lambda x: numpy.float32(x) / 3 + numpy.sqrt(abs(x)), draw(20, "e")),
    "an untaken raise": (checked_root, draw(20, "d", 0)),
    "a table": (lambda k: (1, 2.5, 4)[k] * 1.0, draw(20, "h", -3, 3)),
}


@cpu_and_one_gpu
@pytest.mark.parametrize("name", CASES)
def test_a_translated_function_gives_numpy_s_result(name, device):
    compare(*CASES[name])


@cpu_only
def test_library_functions_and_other_callables(device):
    a = draw(20, "d", 0.1, 3)
    compare(lambda x: math.erf(x) + math.lgamma(x + 2) * math.exp(-x) + x**0.3 + round(x), a, rtol=1e-14)
    compare(math.floor, a)
    compare(functools.partial(escape, limit=3), a)
    compare(lambda x, y: x + y, 1, [1.5, 2])
    compare(lambda x, y: x + y, 1, 1.5)
    compare(lambda x, y: x + y, numpy.zeros((0, 2), int), 1.5, otypes=[float])
    compare(lambda x, table, n: table[0] * x + n, a, [2, 3], numpy.float32(0.1), excluded=[1, 2], otypes="f")


@cpu_only
@pytest.mark.parametrize(
    ("function", "values", "reason"),
    [
        (lambda x: x**3 // 2**62 + 0 * x, [1, 2**22], "more than 64 bits"),
        (lambda x: x > 2.0**53, [0, 2**53 + 1], "more than 64 bits"),
        (lambda x: (1 if x else 0.5) * x % 10, [1, 2**53 + 1], "more than 64 bits"),
        (lambda x: x // 2, numpy.array([1, 2**63], "L"), "more than 64 bits"),
        (lambda x: abs(x**0.5), [1.0, -4.0], "raises an exception"),
        (lambda x: x + random.random() * 0, [1.0], "random cannot be called on a device"),
        (lambda x: len([x, x]), [1.0], f'a list is not supported in code for a device (File "{__file__}", line'),
    ],
)
def test_what_only_python_can_compute_goes_to_the_host_with_a_reason(function, values, reason, device):
    compare(function, numpy.asarray(values), reason=reason)


@cpu_and_one_gpu
@pytest.mark.parametrize(
    ("function", "values", "error"),
    [
        (lambda x: 1 / x, [1.0, 0.0], ZeroDivisionError),
        (lambda x: math.log(x), [1.0, -1.0], ValueError),
        (lambda x: x * 2, numpy.array([1, 100], "b"), OverflowError),
        (checked_root, [1.0, -1.0], KeyError),
        (lambda x: x**-1, [1, 2], ValueError),
        (lambda x: x, numpy.zeros(0), ValueError),
    ],
)
def test_errors_are_numpy_s(function, values, error, device):
    for xp in (numpy, rocarray):
        with pytest.raises(error):
            host_runs(lambda: xp.vectorize(function)(xp.asarray(values)))  # noqa: B023


@cpu_only
def test_changes_outside_the_function_are_seen_without_a_compile_each(device, monkeypatch):
    weights = [1]

    def function(x):
        return x * SCALE + SETTINGS.offset + weights[0] + shift

    ours, a = rocarray.vectorize(function), numpy.arange(4.0)

    def agrees():
        result, said = host_runs(lambda: ours(rocarray.asarray(a)))
        return not said and result.tolist() == numpy.vectorize(function)(a).tolist()

    for shift in range(5):
        monkeypatch.setitem(globals(), "SCALE", shift / 2)
        monkeypatch.setattr(SETTINGS, "offset", -shift)
        weights[0] = 3 * shift
        assert agrees()
        if shift == 1:
            settled = dict(ours._on_device._codes.entries)
    assert ours._on_device._codes.entries == settled
    shift = 1j
    assert agrees()


@cpu_only
@pytest.mark.parametrize("function", [lambda x, y: x + y, lambda x, y: [x + y][0]], ids=["device", "host"])
def test_a_scalar_keeps_its_type_and_a_0_d_array_does_not(function, device):
    def results(xp):
        tiny, add = xp.full(1, 1e-9, "f"), xp.vectorize(function, otypes="d")
        return [add(xp.ones(2), each) for each in (numpy.float32(1e-9), tiny[0], tiny[0, ...], 1e-9)]

    assert_same(host_runs(lambda: results(rocarray))[0], results(numpy))


@cpu_only
def test_lambdas_on_one_line_are_told_apart(device):
    for function in [lambda x: x + 1, lambda x: x + 2, (lambda k: lambda x: x - k)(3)]:
        compare(function, numpy.arange(3.0))


def test_it_fuses_with_its_neighbours(device):
    leaky = rocarray.vectorize(lambda x: x if x > 0 else x / 8)
    a = rocarray.arange(-500.0, 500.0)
    a.get()
    result, launches = fused_launches(lambda: (leaky(a * 2) + leaky(a)).get())
    assert len(launches) == 1
    assert_same(result, numpy.where(a.get() > 0, 3, 3 / 8) * a.get())


@cpu_only
def test_it_can_be_pickled_after_use(device):
    function = rocarray.vectorize(collatz)
    assert function(6).item() == pickle.loads(pickle.dumps(function))(6).item() == 8


def one_kernel_of_all(target):
    """The source of a kernel that fuses the loops of many functions."""
    functions = [collatz, escape, checked_root, lambda x: math.gamma(x) + math.erfc(x) + x**x + numpy.float16(x) // 3]
    loops = []
    for function in map(rocarray.vectorize, functions):
        function(rocarray.ones(1, int, device="cpu"))
        entries = function._on_device._codes.entries.values()
        loops += [operation.definition for code, _ in entries for operation in code.operations]
    chars = "".join(loop.outputs for loop in loops)
    operands = tuple(Operand(char, False, Stepping.STRIDED, 0, None) for char in "l" + chars)
    steps = (Load(0), *(Apply(loop, (0,)) for loop in loops), *(Store(k + 1, k + 1) for k in range(len(chars))))
    return gpu.generate(Description(operands, steps, (), Skeleton.ELEMENTS, 1, 0, 1, 2, 0, False, False), target)


COMPILE_WITH_HIPRTC = """
    import sys
    from rocarray._core.drivers import registry
    from rocarray._core.drivers.target import Target

    print(registry.new_compiler("hip").compile(sys.argv[1], Target("hip", "gfx90a", 64))[1:4])
"""


@pytest.mark.exhaustive
@pytest.mark.parametrize("version", rocm_packages.VERSIONS)
def test_hiprtc_compiles_translated_loops(version):
    source = one_kernel_of_all(Target("hip", "gfx90a", 64))
    assert rocm_packages.require(version).run_script(COMPILE_WITH_HIPRTC, source).stdout == "b'ELF'\n"


@pytest.mark.exhaustive
def test_nvrtc_compiles_translated_loops():
    assert nvrtc.build(one_kernel_of_all(nvrtc.TARGET))[1:4] == b"ELF"


def random_expression(chooser, depth):
    if depth == 0:
        return chooser.choice(["x", "y", "k", "k", "2", "-3", "0.5", "True"])
    a, b, c = (random_expression(chooser, chooser.randrange(depth)) for _ in range(3))
    operators = [f"({a} {sign} {b})" for sign in ("+", "-", "*", "/", "//", "%", "<", "==", "and", "or")]
    others = [f"({a} if {c} else {b})", f"min({a}, {b})", f"abs({a})", f"int({a})", f"(not {a})", f"({a} < {b} <= {c})"]
    return chooser.choice([*operators, *others, f"(int({a}) << (int({b}) & 7))", f"({a}) ** 2"])


@cpu_only
@pytest.mark.parametrize("seed", [*range(8), *(pytest.param(n, marks=pytest.mark.exhaustive) for n in range(8, 60))])
def test_random_expressions(seed, tmp_path, device):
    chooser, path = random.Random(seed), tmp_path / "random.py"
    path.write_text(f"f = lambda x, y, k: {random_expression(chooser, 4)} + {random_expression(chooser, 4)}\n")
    scope = {}
    exec(compile(path.read_text(), path, "exec"), scope)
    arguments = draw(60, chooser.choice("efd"), seed=seed), draw(60, "d", seed=99), draw(60, chooser.choice("bil"), 1)

    def outcome(xp):
        try:
            return host_runs(lambda: xp.vectorize(scope["f"])(*map(xp.asarray, arguments)))
        except (ArithmeticError, TypeError, ValueError) as error:
            return type(error), []

    (result, said), (expected, _) = outcome(rocarray), outcome(numpy)
    assert all("more than 64 bits" in each for each in said)
    if isinstance(expected, type):
        assert result is expected
    else:
        assert_same(result, expected, signed_zeros=False, ulp=2)
