"""rocarray.scipy.fft against SciPy."""

import inspect

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy
from support.peers import need

import rocarray
from rocarray.scipy import fft

CLOSE = {"atol": {"f": 1e-4, "d": 1e-12}, "order": False, "signed_zeros": False}
FOURIER = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
TRIGONOMETRIC = ["dct", "dst", "idct", "idst"]


def signal(xp, shape, dtype="d"):
    values = numpy.random.default_rng(shape).uniform(-1, 1, (2, *shape))
    dtype = numpy.dtype(dtype)
    return xp.asarray((values[0] + 1j * values[1] if dtype.kind == "c" else 3 * values[0]).astype(dtype))


@cpu_and_one_gpu
@like_numpy(name=FOURIER, **CLOSE)
def test_fourier_transforms(xp, sp, name):
    x = signal(xp, (3, 4, 6), "d" if name in ("rfft", "ihfft") else "D")
    one, two, many = (getattr(sp.fft, name + ending) for ending in ("", "2", "n"))
    norms = [two(x, norm=norm) for norm in (None, "ortho", "forward")]
    return one(x), one(x, 5, 1, "ortho", True, 2), *norms, many(x), many(x, (-1, 7)), many(x, 3, 0)


@cpu_only
@like_numpy("?hef", name=["fft", "irfft", "hfftn", "dct"], **CLOSE)
def test_precision(xp, sp, name, dtype):
    return getattr(sp.fft, name)(signal(xp, (6,), dtype))


@cpu_and_one_gpu
@pytest.mark.gpus_later
@like_numpy(name=["dct", "dst"], type=[1, 2, 3, 4], **CLOSE)
def test_cosine_and_sine_transforms_of_each_length(xp, sp, name, type):
    return [getattr(sp.fft, name)(signal(xp, (n,)), type) for n in (1, 2, 3, 4, 5, 16, 31) if n > 1 or type > 1]


@cpu_only
@like_numpy(name=TRIGONOMETRIC, type=[1, 2, 3, 4], **CLOSE)
def test_norms(xp, sp, name, type):
    transform, x = getattr(sp.fft, name), signal(xp, (7,))
    norms = (None, "backward", "ortho", "forward")
    return [transform(x, type, norm=norm, orthogonalize=flag) for norm in norms for flag in (None, False, True)]


@pytest.mark.exhaustive
@cpu_and_one_gpu
@like_numpy("F", type=[1, 2, 3, 4], **CLOSE)
def test_several_axes_cut_and_padded(xp, sp, dtype, type):
    x = signal(xp, (5, 3, 8), dtype)
    return (
        sp.fft.dctn(x, type, (7, 5), (0, 2), "ortho"),
        sp.fft.idstn(x[:0], type, axes=1),
        sp.fft.dstn(x, type, axes=()),
    )


@pytest.mark.exhaustive
@cpu_and_one_gpu
@like_numpy(name=["fht", "ifht"], order=False, atol=1e-11)
def test_hankel_transforms(xp, sp, name):
    cases = [(16, 0.5, 0, 0), (15, 2, 0.3, 0.4), (8, -2.5, 0, 0.25), (8, -3, 0, 0)]
    return [getattr(sp.fft, name)(signal(xp, (2, n)), 0.2, *rest) for n, *rest in cases]


@pytest.mark.exhaustive
@cpu_only
def test_hankel_offset_and_singularity(device):
    assert fft.fhtoffset(0.1, 2, 0.3, 0.4) == pytest.approx(need("scipy.fft").fhtoffset(0.1, 2, 0.3, 0.4), rel=1e-12)
    x = signal(numpy, (8,))
    for name, bias in (("fht", -1.5), ("ifht", 1.5)):
        with pytest.warns(UserWarning, match="singular"):
            expected = getattr(need("scipy.fft"), name)(x, 0.2, 0.5, bias=bias)
        with pytest.warns(UserWarning, match="singular"):
            assert_same(getattr(fft, name)(x, 0.2, 0.5, bias=bias), expected, **CLOSE)


@cpu_only
@like_numpy(
    raises=(ValueError, TypeError, IndexError, NotImplementedError),
    call=[
        lambda fft, x: fft.fft(x, 0),
        lambda fft, x: fft.fft(x, axis=2),
        lambda fft, x: fft.fft(x, norm="both"),
        lambda fft, x: fft.fft(x, workers=0),
        lambda fft, x: fft.fft(x, plan=object()),
        lambda fft, x: fft.rfft(x * 1j),
        lambda fft, x: fft.fftn(x, axes=(0, -2)),
        lambda fft, x: fft.fftn(x, axes=(0, 2)),
        lambda fft, x: fft.fftn(x, (2, 2, 2)),
        lambda fft, x: fft.fftn(x, (2, 2.5)),
        lambda fft, x: fft.fftn(x, (2, 2), 0),
        lambda fft, x: fft.rfftn(x, axes=()),
        lambda fft, x: fft.dct(x, 5),
        lambda fft, x: fft.dct(x, n=0),
        lambda fft, x: fft.dstn(x, s=(-2, 1)),
        lambda fft, x: fft.idct(x, norm="both"),
        lambda fft, x: fft.next_fast_len(-1),
        lambda fft, x: fft.next_fast_len(2.5),
    ],
)
def test_bad_input(xp, sp, call):
    return call(sp.fft, xp.ones((2, 3)))


@cpu_only
@like_numpy(name=["next_fast_len", "prev_fast_len"], real=[False, True])
def test_fast_lengths(sp, name, real):
    return [getattr(sp.fft, name)(n, real) for n in (*range(300), 10**6 + 1, 2**40 - 1)]


@pytest.mark.parametrize("name", [name for name in fft.__all__ if "freq" not in name])
def test_parameters_are_scipys(name):
    def parameters(module):
        return [(each.name, each.default) for each in inspect.signature(getattr(module, name)).parameters.values()]

    assert parameters(fft) == parameters(need("scipy.fft"))


@cpu_and_one_gpu
def test_as_a_backend(device):
    scipy_fft, x = need("scipy.fft"), signal(numpy, (16,))
    with scipy_fft.set_backend(fft):
        ours, theirs = scipy_fft.dct(rocarray.asarray(x), type=3), scipy_fft.dct(x, type=3)
    with scipy_fft.set_backend(fft, coerce=True):
        coerced = scipy_fft.dct(x, 3)
    assert (type(ours), type(theirs), type(coerced)) == (rocarray.ndarray, numpy.ndarray, rocarray.ndarray)
    assert_same([ours, coerced], [theirs, theirs], **CLOSE)
