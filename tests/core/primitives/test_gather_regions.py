"""A gather by regions of the source gives what a plain one does. The regions are made small here."""

import numpy
import pytest
from support import assert_same

import rocarray
from rocarray._core.primitives import gather_regions

pytestmark = pytest.mark.every_gpu


@pytest.fixture(autouse=True)
def small_regions(monkeypatch):
    monkeypatch.setattr(gather_regions, "_SPANS", range(1000, 10**9))
    monkeypatch.setattr(gather_regions, "_REGION_BYTES", 1024)


@pytest.mark.parametrize(("dtype", "index", "extent"), [("float32", "int32", 3000), ("int64", "int64", 40_000)])
@pytest.mark.parametrize("step", [1, -2])
def test_scattered_and_orderly_indices(gpu, dtype, index, extent, step):
    random = numpy.random.default_rng(0)
    scattered = random.integers(-extent, extent, 20_001)
    indices = numpy.concatenate([scattered[:9000], numpy.sort(scattered), scattered, [7] * 9000]).astype(index)
    values = random.permutation(extent * abs(step)).astype(dtype)
    with rocarray.rocm.profiler.profile() as profile:
        assert_same(rocarray.asarray(values)[::step][rocarray.asarray(indices)], values[::step][indices])
    assert "fetch_regions" in str(profile)


@pytest.mark.parametrize("culprit", [3000, -3001, 2**32 + 1])
def test_an_index_out_of_range(gpu, culprit):
    indices = numpy.random.default_rng(0).integers(0, 3000, 9000)
    indices[-1] = culprit
    with pytest.raises(IndexError, match=f"index {culprit} is out of bounds"):
        rocarray.zeros(3000)[rocarray.asarray(indices)]
