"""Bits, small predicates, `emath`, and the routines that call a function of the user's."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only, like_numpy, run_script

import rocarray

pytestmark = [cpu_and_one_gpu, pytest.mark.filterwarnings("ignore:.*which is slow")]


@like_numpy(layouts=["C", "F"], raises=False, axis=[None, 0, -1], bitorder=["big", "little"])
def test_packing_bits(xp, sample, axis, bitorder):
    bits, octets = sample((3, 19), "int16", low=-1, high=2), sample((2, 3), "uint8", high=256)
    unpacked = [xp.unpackbits(octets, axis, count, bitorder) for count in (None, 0, 11, -3, 60)]
    return xp.packbits(bits, axis, bitorder), xp.packbits(bits[:0], axis), xp.packbits(True), unpacked


@like_numpy(raises=False, bitorder=["big", "little"])
def test_every_byte_unpacks_and_packs(xp, bitorder):
    bits = xp.unpackbits(xp.arange(256, dtype="uint8"), bitorder=bitorder)
    return bits, xp.packbits(bits, bitorder=bitorder), xp.packbits(bits == 1)


@like_numpy(["uint8", "int32", "complex64"], ["F", "strided"], raises=False)
def test_byteswap(xp, sample):
    a = sample((2, 3))
    return a.byteswap().tobytes(), a[0, 0].byteswap().tobytes(), a.byteswap(True) is a, a.tobytes()


@like_numpy(["float32", "complex128"], ["C", "F"], raises=False)
def test_predicates(xp, sample):
    a = sample((2, 3))
    parts = xp.iscomplex(a), xp.isreal(a), xp.real_if_close(a), xp.real_if_close(a.real + 1e-20j), xp.fix(a.real)
    equal = [xp.array_equiv(a, other) for other in (a[None], a[0], [1, 2])], xp.asarray_chkfinite(a) is a
    types = xp.common_type(a, numpy.ones(1, "i1")), xp.min_scalar_type(a), xp.mintypecode([a, "f"])
    small = xp.min_scalar_type(xp.array([300])[0]), xp.typecodes["Float"], xp.sctypeDict["float32"]
    return parts, equal, types, small, xp.isfortran(a), xp.iterable(a), xp.iterable(a[0, 0]), xp.iterable(3)


@like_numpy(layouts=["C", "F", "strided"], raises=False, wanted=[None, "C", ["fortran"], "OW", ["A", "E"]])
def test_require(xp, sample, wanted):
    a = sample((2, 3))[...]
    result = xp.require(a, None, wanted)
    return result, result is a, xp.require(a, "f4", wanted)


@like_numpy(raises=False)
def test_iterators(xp, sample):
    a = sample((2, 3), layout="F")
    both = xp.broadcast(a[:, :1], a[0])
    facts = both.shape, both.ndim, both.size, both.numiter, [list(flat) for flat in xp.broadcast(a, a[0]).iters]
    pairs, end = list(both), both.index
    both.reset()
    return facts, pairs, end, next(both), list(xp.ndenumerate(a)), list(xp.ndenumerate(a[:0]))


@cpu_only
@like_numpy(raises=False, ulp=8, name=["sqrt", "log", "log2", "log10", "arccos", "arcsin", "arctanh"])
def test_emath_is_complex_only_where_needed(xp, name):
    function = getattr(xp.emath, name)
    return function(xp.array([0.25, 0.5], "f4")), function(xp.array([-2, 3], "i2")), function(xp.array([0.5j], "c8"))


@like_numpy(raises=False, rtol=1e-14, atol=1e-14, signed_zeros=False)
def test_emath_of_two_arguments(xp):
    return xp.emath.logn(2, [-4, 8]), xp.emath.power([2, 4], -2), xp.emath.power([-2, 4], 0.5), xp.emath.sqrt(-1)


@like_numpy(["int16", "float64"], raises=False)
def test_piecewise(xp, sample):
    a = sample((3, 4))
    scaled = xp.piecewise(a, [a < 0, a > 2], [lambda x, k: x * k, 7, lambda x, k: x - x.min()], 3)
    return (
        scaled,
        xp.piecewise(a[0], a[0] > 0, [1]),
        xp.piecewise(a[0, 0], [False, True], [1, abs]),
        xp.piecewise(a, [a > 999], [max]),
    )


@like_numpy(raises=False, rtol=1e-14, axis=[0, 1, -1])
def test_applying_along_and_over_axes(xp, sample, axis):
    a = sample((2, 3, 2), low=1)
    functions = [xp.sum, lambda v: v[::-1], lambda v: xp.outer(v, v), len]
    return [xp.apply_along_axis(f, axis, a) for f in functions], xp.apply_over_axes(xp.sum, a, [axis, 2])


@like_numpy(raises=False)
def test_vectorize(xp, sample):
    @xp.vectorize(otypes="f", excluded=["limit"])
    def capped(x, *, limit):
        """The smaller."""
        return x if x < limit[0] else limit[0]

    a = sample((2, 3))
    results = capped(a, limit=[1]), *xp.vectorize(divmod)(a, 2), xp.vectorize(sum, signature="(n)->()")(a)
    assert all(isinstance(result, xp.ndarray) for result in results)
    return results, capped.__name__, capped.__doc__, xp.vectorize(str)([1, 2]).tolist()


def test_each_slow_path_warns_once():
    script = """
        import warnings, rocarray as np
        with warnings.catch_warnings(record=True) as seen:
            warnings.simplefilter("always")
            for _ in range(2):
                np.vectorize(str)(np.ones(2)), np.apply_along_axis(len, 0, np.ones(2)), np.pad([1], 1, lambda *_: None)
        print(*(str(warning.message).split()[0] for warning in seen))
    """
    assert run_script(script).stdout == "vectorize apply_along_axis pad\n"


def test_vectorize_returns_to_the_device_of_its_arguments(gpu):
    assert rocarray.vectorize(abs)(rocarray.ones(2, device="cpu")).device == rocarray.Device("cpu")


@cpu_only
@like_numpy(
    raises=True,
    call=[
        lambda xp, a: xp.packbits(a),
        lambda xp, a: xp.packbits(a > 0, bitorder="middle"),
        lambda xp, a: xp.packbits(a > 0, 2),
        lambda xp, a: xp.unpackbits(a > 0),
        lambda xp, a: xp.unpackbits(xp.ones(1, "u1"), count=-9),
        lambda xp, a: xp.asarray_chkfinite([1, numpy.inf]),
        lambda xp, a: xp.require(a, None, "CF"),
        lambda xp, a: xp.broadcast(a, [1, 2]),
        lambda xp, a: xp.piecewise(a, [a > 0], [1, 2, 3]),
        lambda xp, a: xp.apply_along_axis(len, 1, a[:0]),
        lambda xp, a: xp.apply_over_axes(lambda x, axis: x.sum(), a, 0),
    ],
)
def test_bad_arguments(xp, sample, call):
    return call(xp, sample((2, 3)))


def test_numpy_hands_over_calls_before_a_namespace_is_loaded():
    script = """
        import numpy, rocarray
        a = rocarray.arange(-1.0, 2.0)
        results = numpy.emath.sqrt(a), numpy.lib.stride_tricks.sliding_window_view(a, 2), numpy.pad(a, 1)
        print([isinstance(result, rocarray.ndarray) for result in results], results[0].tolist())
    """
    assert run_script(script).stdout == "[True, True, True] [1j, 0j, (1+0j)]\n"
