"""Convolutions, derivatives, integrals, windows and polynomials."""

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy

import rocarray

pytestmark = [cpu_and_one_gpu, pytest.mark.filterwarnings("ignore:cross")]

ROUNDING = {"rtol": {"f2": 2e-3, "f4": 2e-6, "f8": 1e-13}, "atol": {"f2": 2e-2, "f4": 1e-5, "f8": 1e-13}}
MODES = ["valid", "same", "full"]


@like_numpy(["int16", "complex128"], ["reversed"], raises=False, mode=MODES, **ROUNDING)
def test_convolve_and_correlate(xp, sample, mode):
    a, v = sample(70), sample(6)
    return xp.convolve(a, v, mode), xp.correlate(v, a, mode)


@cpu_only
@like_numpy(["bool", "float16", "float32"], raises=False, **ROUNDING)
def test_convolve_in_other_types(xp, sample):
    return xp.convolve(sample(9), sample(3)), xp.convolve(sample(()), sample(3))


@cpu_only
@pytest.mark.parametrize("mode", MODES)
def test_every_pair_of_lengths_with_infinite_taps(device, mode):
    random = numpy.random.default_rng(8)
    for lengths in numpy.ndindex(6, 6):
        a, v = (random.choice([1.0, 2, 3, 5, 7, numpy.inf], length + 1) for length in lengths)
        assert_same(rocarray.convolve(a, v, mode), numpy.convolve(a, v, mode))
        assert_same(rocarray.correlate(a, v, mode), numpy.correlate(a, v, mode))


@pytest.mark.parametrize("mode", MODES)
def test_lengths_around_the_edges_of_a_run(device, mode):
    random = numpy.random.default_rng(9)
    for lengths in [(64, 1), (66, 3), (127, 64), (129, 65), (200, 130), (300, 300), (700, 40)]:
        a, v = (random.integers(-9, 9, length) for length in lengths)
        assert_same(rocarray.correlate(a, v, mode), numpy.correlate(a, v, mode))


@like_numpy(["uint8", "float32"], ["F"], raises=False, edge_order=[1, 2], **ROUNDING)
def test_gradient(xp, sample, edge_order):
    a, uneven = sample((3, 5)), xp.array([0, 1, 3, 4, 8])
    spacings = [(), (0.5,), (2, uneven), ([2, 4, 6], uneven[2])]
    return [xp.gradient(a, *given, edge_order=edge_order) for given in spacings], xp.gradient(a, uneven, axis=-1)


@like_numpy(["int16", "float64"], raises=False, **ROUNDING)
def test_differences_and_integrals(xp, sample):
    a = sample((3, 5))
    integrals = xp.trapezoid(a), xp.trapezoid(a, [0, 1, 4], axis=0), xp.trapezoid(a, a), xp.trapezoid(a[0], dx=0.1)
    return (
        integrals,
        xp.ediff1d(a),
        xp.ediff1d(a, [1, 2], a[0, 0]),
        xp.ediff1d(a[:0], to_begin=4),
        xp.trapezoid(a[:, :1]),
    )


@like_numpy(["int64", "float64"], raises=False, **ROUNDING)
def test_unwrap(xp, sample):
    a = sample((3, 9), low=-20, high=20)
    by_period = [xp.unwrap(a, period=period) for period in (4, 5)]
    return xp.unwrap(a), xp.unwrap(a, 5, 0), by_period, xp.unwrap([0, 2, 0, -2, 4], period=4), xp.unwrap(a[:, :1])


@like_numpy(["int16", "float64"], raises=False)
def test_cross(xp, sample):
    a, b = sample((4, 3)), sample((2, 1, 3))
    return xp.cross(a, b), xp.cross(a.T, a[::-1].T, axis=0), xp.cross(a.T, [1, 2, 3], 0, axisc=0), xp.cross(a[0], a[1])


@cpu_only
@pytest.mark.filterwarnings("default:cross")
def test_cross_of_plane_vectors(device):
    with pytest.warns(DeprecationWarning):
        products = [
            rocarray.cross(a, b).tolist() for a, b in (([1, 2], [4, 5]), ([1, 2], [4, 5, 6]), ([4, 5, 6], [1, 2]))
        ]
    assert products == [-3, [12, -6, -3], [-12, 6, 3]]


@like_numpy(raises=False, rtol=1e-14, atol=1e-15, length=[-1, 0, 1, 2, 12, 4.5])
def test_windows(xp, length):
    return [getattr(xp, name)(length) for name in ("bartlett", "blackman", "hamming", "hanning")], xp.kaiser(length, 14)


@like_numpy(raises=False, rtol={"f4": 1e-6, "f8": 4e-15})
def test_i0(xp):
    x = xp.array(numpy.concatenate([numpy.linspace(-40, 40, 801), [1e-200, 300, 709, 800, numpy.inf, numpy.nan]]))
    return xp.i0(x), xp.i0(x[:801].astype("f4")), xp.i0(3), xp.i0([[1, 2]])


@like_numpy(["int16", "float64"], raises=False, **ROUNDING)
def test_polynomials(xp, sample):
    p, q = sample(5, low=1), sample(3, low=1)
    values = xp.polyval(p, sample((2, 3))), xp.polyval([1, 2, 3], q), xp.polyval(p, 2), xp.polyval([], q)
    sums = xp.polyadd(p, q), xp.polysub(q, p), xp.polyadd(p, 1), xp.polymul(p, [0, 0, 1, 2]), xp.polymul([0, 0], q)
    quotients = xp.polydiv(p, q), xp.polydiv(q, p), xp.polydiv([1, 3, 2], [1, 1])
    derivatives = [xp.polyder(p, m) for m in (0, 2, 6)], xp.polyint(p), xp.polyint(p, 2, [1, 2]), xp.polyint(p, 3, 4)
    return values, sums, quotients, derivatives, xp.vander(q), xp.vander(q, 5, True), xp.vander(q, 1), xp.vander(q, 0)


@cpu_only
@like_numpy(
    raises=True,
    call=[
        lambda xp, a: xp.convolve(a, [1]),
        lambda xp, a: xp.convolve([], [1]),
        lambda xp, a: xp.correlate([1], [1], "middle"),
        lambda xp, a: xp.gradient(a, 1, 2, 3),
        lambda xp, a: xp.gradient(a, edge_order=2),
        lambda xp, a: xp.gradient(a, [1, 2], axis=1),
        lambda xp, a: xp.ediff1d([1, 2], to_end=0.5),
        lambda xp, a: xp.cross(a, a),
        lambda xp, a: xp.cross(1, [1, 2, 3]),
        lambda xp, a: xp.i0(a * 1j),
        lambda xp, a: xp.polyder([1, 2], -1),
        lambda xp, a: xp.polyint([1, 2], 3, [1, 2]),
        lambda xp, a: xp.polymul(a, a),
        lambda xp, a: xp.polyadd(a, [1, 2, 3]),
        lambda xp, a: xp.polyder(3),
        lambda xp, a: xp.unwrap(a.astype("u1"), period=4),
        lambda xp, a: xp.vander(a),
    ],
)
def test_bad_arguments(xp, sample, call):
    return call(xp, sample((2, 4)))
