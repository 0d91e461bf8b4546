"""Making index arrays, the bracket notations, inserting and deleting, and interpolation."""

import numpy
import pytest
from support import cpu_and_one_gpu, like_numpy

import rocarray

pytestmark = cpu_and_one_gpu

CALLS = """
    a[xp.ix_(i, [True, False, True, True])]; xp.ix_([], i); xp.ix_(a); list(xp.ndindex(2, 3))
    xp.unravel_index(a, (2, 3, 2)); xp.unravel_index(a, (4, 3), "F"); xp.unravel_index(a.argmax(), a.shape)
    xp.unravel_index(a, 11); xp.unravel_index(-1, 3); xp.unravel_index(0, ()); xp.unravel_index([0], ())
    xp.unravel_index(i * 1.0, 9); xp.unravel_index(i[:0], (0, 2)); xp.unravel_index(i, 9, "K")
    xp.ravel_multi_index((i[:, None], a), (3, 12)); xp.ravel_multi_index((i, i), (3, 4), order="F")
    xp.ravel_multi_index(a - 5, (2, 3, 4), ("wrap", "clip", "wrap")); xp.ravel_multi_index((1, 2), (3, 4))
    xp.ravel_multi_index((i, i), (2, 4)); xp.ravel_multi_index((i,), (3, 4)); xp.ravel_multi_index((i * 1.0,), 3)
    xp.ravel_multi_index((i,), 0, "wrap"); xp.ravel_multi_index((i, i), (2**40, 2**40))
    xp.diag_indices(3, 3); xp.diag_indices_from(a); xp.diag_indices_from(a[:, 1:]); xp.diag_indices_from(i)
    xp.tril_indices(4, -1, 3); xp.triu_indices(3, 1); xp.tril_indices(0); xp.triu_indices_from(a, -1)
    xp.tril_indices_from(a, 2); xp.tril_indices_from(i); xp.mask_indices(3, xp.triu, 1)
    xp.fill_diagonal(a, [7, 8]); xp.fill_diagonal(a.T, i); xp.fill_diagonal(a.reshape(6, 2), i, True)
    xp.fill_diagonal(i, 1); xp.fill_diagonal(a.reshape(2, 2, 3), 1); xp.fill_diagonal(a[:2].reshape(2, 2, 2), 2.5)
    xp.r_[1:4, 0, i]; xp.r_[0:1:5j, 2]; xp.r_[i.astype("i1"), 3]; xp.r_[i.astype("f4"), 0.5, i[0]]; xp.r_[a, a]
    xp.r_["1", a, a]; xp.r_["0,2", i, i]; xp.r_["1,2,0", i, :3]; xp.r_["0,3,1", i, i]; xp.r_["-1,3,-2", i, i]
    xp.r_["x", i]; xp.r_[i, "0"]; xp.r_[a, i]; xp.r_[: i[2]]; xp.c_[i, i]; xp.c_[a, i, 1:4]; xp.c_[1, 2.5]; xp.c_[i]
    xp.mgrid[:3]; xp.mgrid[-1:1:5j]; xp.mgrid[:2, 1:7:2]; xp.mgrid[0:1:0.3, 0:2:3j]; xp.mgrid[:0, :2]; xp.mgrid[0:5:1j,]
    xp.ogrid[:2, 1:2:4j]; xp.ogrid[1:5:2]; xp.ogrid[3:0, :2]; xp.mgrid[3:0, :2]; xp.mgrid[: i[2], :2]
    xp.delete(a, 3, 0); xp.delete(a, [0, 9], 1); xp.delete(a, [True], 0); xp.delete(a, [0.5, 1]); xp.delete(a, True)
    xp.delete(a[0, 0], 0); xp.delete(a, 0, 2); xp.delete(a, i[:, None], 1); xp.delete(a, i[0], 0)
    xp.insert(a, 1, i, 1); xp.insert(a, [1], i[:, None], 1); xp.insert(a, 1, [i, i], 1); xp.insert(a, 5, 0, 1)
    xp.insert(a, [[1]], 0); xp.insert(a, 1.5, 0); xp.insert(a, [0, 13], 0); xp.insert(i, 3, [7.5, 8])
    xp.trim_zeros(i * (i < 2)); xp.trim_zeros(a[0], "B"); xp.trim_zeros(a[0], "f"); xp.trim_zeros(i * 0, "f")
    xp.trim_zeros([0, 1, 0]); xp.trim_zeros(i[:0]); xp.r_[True]; xp.insert(a, i, a[0])
    xp.interp(1.5, a[0], a[1]); xp.interp(a, [3], [4], -1, -2); xp.interp(a, [], []); xp.interp(a, i, a[0])
    xp.interp(a, a, a); xp.interp(a * 1j, [0], [1]); xp.interp(a, i, i, period=0); xp.interp(i[:0], i, i)
"""


@like_numpy(call=[call.strip() for line in CALLS.strip().splitlines() for call in line.split(";")], order=False)
def test_examples_edges_and_bad_arguments(xp, call):
    a = xp.arange(12).reshape(3, 4)
    return eval(call, {"xp": xp, "a": a, "i": xp.array([1, 0, 2])}), a


PLACES = [0, -1, [2], [], [3, 0, -1, 0], slice(1, 3), slice(None, None, -2), slice(2, 2), slice(3, 0, -1)]


@like_numpy(dtypes=["int64"], layouts=["C", "F"], axis=[None, 0, -1], raises=False)
def test_delete_and_insert(xp, sample, axis):
    a = sample((4, 2, 5))
    mask = sample(a.size if axis is None else a.shape[axis], "bool")
    deleted = [xp.delete(a, place, axis) for place in [*PLACES, mask]]
    return deleted, [xp.insert(a, place, 7, axis) for place in PLACES]


@like_numpy(dtypes=["int64"], raises=False)
def test_values_inserted_at_one_place_keep_their_order(xp, sample):
    return xp.insert(sample(9), sample(40, low=-9, high=10), sample(40))


def test_zeros_are_trimmed_from_the_given_axes(device):
    a = rocarray.zeros((4, 5), int)
    a[1, 2] = a[2, 3] = 1
    assert rocarray.trim_zeros(a).tolist() == [[1, 0], [0, 1]]
    assert rocarray.trim_zeros(a, "f", axis=1).shape == (4, 3)
    assert rocarray.trim_zeros(a * 0).shape == (0, 0)


@like_numpy(dtypes=["float32", "complex128"], options=[{}, {"left": -9, "right": 9}, {"period": -3}], atol=1e-14)
def test_interp(xp, sample, options):
    points = xp.arange(-6, 6) / 2.25
    return xp.interp(xp.concatenate([sample(60, "float64"), points]).reshape(8, 9).T, points, sample(12), **options)


@like_numpy(raises=False)
def test_interp_with_special_values(xp, sample):
    x = xp.concatenate([xp.arange(-2, 82) / 2, sample(20, special=True)])
    return xp.interp(x, xp.arange(40), sample(40, special=True)), xp.interp(x, [0, 1, 2], [numpy.inf, numpy.inf, 1])


def test_a_matrix_directive_is_refused():
    with pytest.raises(ValueError, match=r"numpy\.matrix"):
        rocarray.r_["r", 1, 2]


@like_numpy(name=["mgrid", "ogrid"])
def test_limits_of_a_grid_that_are_arrays_broadcast(xp, name):
    grid, low, high = getattr(xp, name), xp.zeros((4, 1)), xp.arange(4.0)[:, None]
    return grid[low:high:4j], *grid[low:high:4j, low:high:4j]
