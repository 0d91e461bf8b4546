"""A GPU's radix sort gives NumPy's stable order, bit for bit."""

import ml_dtypes
import numpy
import pytest
from support import BOOL, REALS, Sampler, assert_same, one_gpu

import rocarray
from rocarray._core.primitives import blocks, radix_sort

pytestmark = pytest.mark.every_gpu

TYPES = [pytest.param(each.name, marks=() if each.char in "bd" else pytest.mark.exhaustive) for each in BOOL + REALS]


def check(values):
    array, order = rocarray.asarray(values), values.argsort(stable=True)
    assert_same(radix_sort.radix_sort(array, True), order)
    assert radix_sort.radix_sort(array, False).get().tobytes() == numpy.take_along_axis(values, order, -1).tobytes()


def any_bits(shape, dtype):
    """Special values, and random bits: NaNs among them have either sign and any payload."""
    sample = Sampler(numpy, dtype)
    if sample.dtype == bool:
        return sample(shape)
    bits = sample.random.integers(0, 256, (*shape, sample.dtype.itemsize), "u1").view(dtype)[..., 0]
    return numpy.where(sample(shape, bool), bits, sample(shape, special=True))


@pytest.mark.parametrize("shape", [(2, 4096), (1, 8191), (1, 8192), (3, 8193), (1, 24_576)])
def test_rows_that_fit_a_block_and_longer_ones(gpu, shape):
    check(any_bits(shape, "float32"))


@one_gpu
@pytest.mark.parametrize("dtype", TYPES)
def test_each_type(device, dtype):
    check(any_bits((1, 9000), dtype))
    check(any_bits((2, 2100), dtype))


@one_gpu
def test_bfloat16(device):
    values = any_bits((9000,), "float32").view("u2")[1::2].copy().view(ml_dtypes.bfloat16)
    with numpy.errstate(invalid="ignore"):
        order = values.astype("float32").argsort(stable=True)
    assert rocarray.sort(rocarray.asarray(values)).get().tobytes() == values[order].tobytes()


@one_gpu
@pytest.mark.parametrize("varying", [0, 0xFF, 0xFF00, 0x3000F0, 0x01010100, 0x80000000])
@pytest.mark.parametrize("length", [3000, 8300])
def test_digits_on_which_all_keys_agree(device, varying, length):
    bits = numpy.random.default_rng(varying).integers(0, 2**32, length, "u4") & varying ^ 0x12345678
    check(bits.view("int32"))


@one_gpu
@pytest.mark.parametrize("length", [3000, 8300])
def test_small_integers_of_both_signs_and_one_outlier(device, length):
    values = numpy.random.default_rng(0).integers(-200, 200, (2, length), "int32")
    check(values)
    values[-1, -1] = -70_000
    check(values)


@one_gpu
def test_the_paths_of_huge_arrays(device, monkeypatch):
    """Shares of several tiles, 64-bit indices between passes, and more blocks than one launch takes."""
    monkeypatch.setattr(radix_sort, "compute_units", lambda device: 1)
    monkeypatch.setattr(radix_sort, "_SHARES_PER_UNIT", 6)
    monkeypatch.setattr(radix_sort, "_MOST_NARROW_INDICES", 0)
    monkeypatch.setattr(blocks, "_MOST_BLOCKS", 5)
    values = any_bits((2, 8 * 4096 - 5), "int16")
    assert_same(rocarray.argsort(rocarray.asarray(values)), values.argsort(stable=True))


@pytest.mark.exhaustive
@one_gpu
def test_a_row_of_many_shares(device, monkeypatch):
    monkeypatch.setattr(radix_sort, "_SHARES_PER_UNIT", 1000)
    check(any_bits((70 * 8192 + 1,), "uint8"))
