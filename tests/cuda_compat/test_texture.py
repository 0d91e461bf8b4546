"""Textures against padding and interpolation in NumPy."""

import itertools
from pathlib import Path

import numpy
import pytest

import rocarray.cuda_compat as cp
from rocarray.cuda_compat.cuda import runtime, texture

KERNELS = cp.RawModule(code=(Path(__file__).parents[1] / "core/user_kernels/dialect/kernels/textures.cu").read_text())
PADDING = {"Wrap": "wrap", "Clamp": "edge", "Mirror": "symmetric", "Border": "constant"}
MARGIN = 20


def channels_of(dtype, count):
    bits = [8 * numpy.dtype(dtype).itemsize] * count + [0] * (4 - count)
    return texture.ChannelFormatDescriptor(*bits, "iuf".index(numpy.dtype(dtype).kind))


def stored(host, count=1):
    extents = (host.shape[-1] // count, *host.shape[-2::-1])
    array = texture.CUDAarray(channels_of(host.dtype, count), *extents)
    array.copy_from(host)
    return texture.ResourceDescriptor(runtime.cudaResourceTypeArray, array)


def expected_sample(values, place, mode, interpolates):
    padded = numpy.pad(values, [(MARGIN, MARGIN)] * len(place) + [(0, 0)], PADDING[mode])
    if not interpolates:
        return padded[tuple(numpy.floor(place).astype(int) + MARGIN)]
    first, fraction = numpy.divmod(place - 0.5, 1)
    return sum(
        numpy.where(corner, fraction, 1 - fraction).prod() * padded[tuple(first.astype(int) + corner + MARGIN)]
        for corner in itertools.product([0, 1], repeat=len(place))
    )


@pytest.mark.parametrize("mode", PADDING)
def test_samples_at_any_place(device, mode):
    random = numpy.random.default_rng(0)
    for shape, interpolates, dtype in zip([(5,), (3, 4), (2, 3, 4)] * 2, [0, 0, 0, 1, 1, 1], "fbHefh", strict=True):
        host = random.uniform(0 if dtype == "H" else -100, 100, (*shape, 2)).astype(dtype)
        scaled = host.dtype.kind != "f"
        values = host / (numpy.iinfo(dtype).max if scaled else numpy.float64(1))
        modes = [getattr(runtime, f"cudaAddressMode{mode}")] * 3
        reading = texture.TextureDescriptor(modes, interpolates, int(scaled), normalizedCoords=1)
        bound = texture.TextureObject(stored(host.reshape(*shape[:-1], -1), 2), reading)
        places, out = random.uniform(-2, 3, (64, 3)).astype("f"), cp.empty((64, 2), "f")
        KERNELS.get_function("sample")((1,), (64,), (bound, len(shape), cp.asarray(places), out))
        expected = [expected_sample(values, at[: len(shape)][::-1] * shape, mode, interpolates) for at in places]
        cp.testing.assert_allclose(out, expected, atol=1e-5 * abs(values).max())


def test_a_texture_on_an_array_sees_later_work_on_it(device):
    a, out = cp.arange(3, dtype="i"), cp.empty(5, "i")
    resource = texture.ResourceDescriptor(runtime.cudaResourceTypeLinear, None, a, channels_of("i", 1), a.nbytes)
    bound = texture.TextureObject(resource, texture.TextureDescriptor())
    with cp.cuda.Stream():
        a -= 2**30 + 1
    KERNELS.get_function("fetch")((1,), (5,), (bound, out))
    assert out.tolist() == [0, -(2**30) - 1, -(2**30), -(2**30) + 1, 0]


def test_surfaces_are_read_and_written(device):
    host, back = numpy.arange(6, dtype="f").reshape(2, 3), numpy.empty((2, 3), "f")
    source, target = texture.SurfaceObject(stored(host)), texture.SurfaceObject(stored(0 * host))
    KERNELS.get_function("add_row_above")((1,), (3, 2), (source, target))
    target.ResDesc.cuArr.copy_to(back)
    assert back.tolist() == [[1, 2, 2], [4, 6, 7]]


def test_descriptions_that_would_read_other_memory_are_refused():
    a, floats = cp.zeros((2, 4), "f"), channels_of("f", 1)
    for width, height, pitch, words in [
        (4, 3, 16, "allocation of 32"),
        (4, 2, 8, "no texture"),
        (2, 2, 10, "multiple"),
    ]:
        with pytest.raises(ValueError, match=words):
            texture.ResourceDescriptor(runtime.cudaResourceTypePitch2D, None, a, floats, 0, width, height, pitch)
    with pytest.raises(ValueError, match="1, 2 or 4"):
        texture.CUDAarray(channels_of("f", 3), 4)
    with pytest.raises(ValueError, match=r"shape \(4,\)"):
        texture.CUDAarray(floats, 4).copy_from(a)
