"""Kernels written in Python compute what Python and NumPy would, on threads that can work together."""

import math
import pickle

import numpy
import pytest
from core.user_kernels import python_programs as programs
from support import assert_same, cpu_and_one_gpu, cpu_only, nvrtc, rocm_packages

import rocarray
from rocarray import kernel
from rocarray._core.drivers import registry
from rocarray._core.user_kernels import program
from rocarray._core.user_kernels.python.launches import OPTIONS

OFFSET = 1


def draw(shape, dtype, seed=0):
    random = numpy.random.default_rng(seed)
    if numpy.dtype(dtype).kind in "iu":
        return random.integers(numpy.iinfo(dtype).min, numpy.iinfo(dtype).max, shape, dtype, endpoint=True)
    values = random.normal(0, 3, shape)
    return (values + 1j * random.normal(0, 3, shape) if dtype in "FD" else values).astype(dtype)


@cpu_and_one_gpu
@pytest.mark.parametrize("function", programs.SERIAL, ids=lambda function: function.__name__)
def test_one_thread_gets_what_python_gets(function, device):
    (shape, dtype), *inputs = programs.SERIAL[function]
    compiled = kernel(function)
    for seed in range(5):
        arrays = [numpy.zeros(shape, dtype), *(draw(*each, seed=10 * seed + k) for k, each in enumerate(inputs))]
        ours = [rocarray.asarray(array) for array in arrays]
        compiled[1, 1](*ours)
        with numpy.errstate(all="ignore"):
            function(*arrays)
        assert_same(ours[0], arrays[0])


@cpu_only
def test_names_of_cpp_are_free_to_use(device):
    out = rocarray.zeros(3)
    kernel(programs.names_of_cpp)[1, 1](out, v1=0.5, threadIdx=rocarray.arange(3))
    assert out.tolist() == [7.5, 9.5, 11.5]


def test_shared_memory_and_strided_arrays(device):
    a = draw((42, 13), "f")
    out = rocarray.zeros((21, 13), "f").T
    programs.transpose[(2, 3), (8, 8)](out, rocarray.asarray(a)[::-2, ::-1])
    assert_same(out, a[::-2, ::-1].T, order=False)


def test_shuffles_and_dynamic_shared_memory(device):
    a, out = draw(1000, "i"), rocarray.zeros((), "l")
    programs.total[3, 128, 4 * 8](out, rocarray.asarray(a) + 0)
    assert out.item() == a.sum()


def test_lanes_see_each_other(device):
    a, out, votes = draw(128, "d"), rocarray.zeros((128, 3)), rocarray.zeros(128, "L")
    programs.lanes[2, 64](out, votes, rocarray.asarray(a))
    size = int(out[0, 2])
    waves = a.reshape(-1, size)
    assert_same(out[:, 0].copy(), waves[:, 3].repeat(size))
    assert_same(out[:, 1].copy(), numpy.hstack([waves[:, :2], waves[:, :-2]]).ravel())
    assert_same(votes, ((waves > 0) << numpy.arange(size, dtype="L")).sum(axis=1).repeat(size))


@cpu_and_one_gpu
def test_atomics_lose_no_update(device):
    a = draw(192, "h")
    bits = rocarray.array([0, 0, -1, 0, 0, 0, 0, 0, 0, 0])
    reals, halves, tickets = rocarray.zeros((2, 2)), rocarray.zeros(3, "e"), rocarray.zeros(192, int)
    programs.atomics[3, 64](bits, reals, halves, tickets, rocarray.asarray(a))
    found = bits.tolist()
    assert found[:5] == [a.min(), a.max(), 5, 12, numpy.bitwise_xor.reduce(a)]
    assert (found[5] + found[6], *found[7:]) == (a.sum(), 1, 1, 192)
    assert sorted(tickets.tolist()) == list(range(192))
    assert (reals.tolist(), halves.tolist()) == ([[0, a.min()], [a.sum(), 0]], [64, 64, 64])


@cpu_and_one_gpu
def test_local_arrays(device):
    a, out = draw((70, 5), "f"), rocarray.zeros(70, "f")
    programs.medians[2, 64](out, rocarray.asarray(a))
    assert_same(out, numpy.median(a, axis=1))


@cpu_and_one_gpu
def test_math_functions(device):
    a, out = draw(32, "d"), rocarray.zeros((32, 3))
    programs.functions[1, 32](out, rocarray.asarray(a))
    expected = [
        [math.erf(x) + math.gamma(abs(x) + 1) + math.log(abs(x) + 2, 3) + math.atan2(x, 2) for x in a],
        numpy.exp(numpy.sin(a)) + numpy.hypot(a, 1) + abs(a) ** 0.3,
        abs((a + 2j) / (3 - 1j)),
    ]
    assert_same(out, numpy.stack(expected, axis=1), rtol=1e-14, atol=1e-14)


@cpu_and_one_gpu
def test_every_kind_of_argument(device):
    @kernel
    def gather(out, flag, pair, half, z, mean, function, dtype, absent=None):
        out[0], out[1], out[2], out[3], out[4] = flag, pair[0] * pair[1][1], half, z, mean
        out[5] = function(dtype(2.5)) if absent is None else absent

    out, a = rocarray.zeros(6, complex), rocarray.arange(4.0)
    gather[1, 1](out, True, (-(2**40), a), numpy.float16(1.5), 2j, a.mean(), lambda x: x * 3, numpy.int8)
    assert out.tolist() == [1, -(2**40), 1.5, 2j, 1.5, 6]


@cpu_only
def test_changed_globals_and_closures_are_seen(device, monkeypatch):
    scale = 2

    @kernel
    def fill(out):
        out[0] = scale * OFFSET

    out, seen = rocarray.zeros(1), []
    for scale, offset in [(2, 1), (3, 1), (3, -0.5), (2, 1)]:  # noqa: B007
        monkeypatch.setitem(globals(), "OFFSET", offset)
        fill[1, 1](out)
        seen.append(out.item())
    assert seen == [2, 3, -1.5, 2]


@cpu_only
def test_a_second_launch_is_not_translated_again(device):
    out, a, compiled = rocarray.zeros((7, 5)), rocarray.ones((7, 4), "i"), kernel(programs.views)
    compiled[1, 1](out, a)
    entries = dict(compiled._translations.entries)
    compiled[1, 1](out[:3], a[:3])
    assert compiled._translations.entries == entries


def test_a_kernel_is_pickled_by_name():
    assert pickle.loads(pickle.dumps(programs.total)) is programs.total


def sources():
    """One source for each feature of the GPUs."""

    def code(function, *kinds):
        arrays = [rocarray.empty((2,) * int(kind[1:]), kind[0], device="cpu") for kind in kinds]
        return function._prepare(arrays, {})[0].code

    return [
        code(programs.total, "f0", "e1"),
        code(programs.lanes, "d2", "L1", "e1"),
        code(programs.atomics, "l1", "d2", "e1", "l1", "h1"),
        code(programs.functions, "d2", "f1"),
        code(programs.transpose, "F2", "F2"),
        code(kernel(programs.control), "l2", "b1"),
        code(kernel(programs.promotions), "d2", "b1", "f1", "e1", "L1"),
    ]


BUILD_WITH_HIPRTC = """
    import sys
    from rocarray._core.drivers import registry
    from rocarray._core.drivers.target import Target
    from rocarray._core.user_kernels import program
    from rocarray._core.user_kernels.python.launches import OPTIONS

    architecture, width, *sources = sys.argv[1:]
    compiler, target = registry.new_compiler("hip"), Target("hip", architecture, int(width))
    print(sum(program.build(source, OPTIONS, (), compiler, target).code[:4] == b"\\x7fELF" for source in sources))
"""


@pytest.mark.exhaustive
@pytest.mark.parametrize("version", rocm_packages.VERSIONS)
def test_hiprtc_compiles_them(version):
    target = ("gfx1100", 32) if version == rocm_packages.VERSIONS[-1] else ("gfx90a", 64)
    codes = sources()
    assert int(rocm_packages.require(version).run_script(BUILD_WITH_HIPRTC, *target, *codes).stdout) == len(codes)


@pytest.mark.exhaustive
def test_nvrtc_compiles_them():
    nvrtc.build("")
    for source in sources():
        assert program.build(source, OPTIONS, (), registry.new_compiler("cuda"), nvrtc.TARGET).code[:4] == b"\x7fELF"
